package vm

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	isa "github.com/pulsereport/pulsereport/kernels/vm"
)

// mostInstructions is how many a place of tuned.cl can tell apart. Only contrived programs come to more.
const mostInstructions = 1<<15 - 1

// An instruction's codes share a word: the operation, the heap to write, and flags.
const opBits, heapShift = 63, 6

const (
	codeFetchesA int32 = 1 << (heapShift + 2 + iota)
	codeFetchesB
	codeConstantB
	// The commonest operations are found sooner by a bit than by a switch.
	codeScales
	codeAddsScaled
	codeMultiplies
	codeWrites
	codeWritesRunning
	codeKeepsB
	codeKeepsBLater
	codeStores
	codeEnds // after its store, every lane has halted
	codeLeaves
	codeGoes
	codeCalls
	codeReturns
)

func (in instruction) codes() int32 {
	writes := in.result != noRegister
	return int32(in.op) | in.toHeap<<heapShift |
		codeFetchesA*truth(in.a.from == fromRegister) | codeFetchesB*truth(in.b.from == fromRegister) |
		codeConstantB*truth(in.b.from == fromConstant && !in.usesConstantInPlace()) |
		codeScales*truth(in.op == opScale) | codeAddsScaled*truth(in.op == opAddScaled) |
		codeMultiplies*truth(in.op == opMultiplyAdd) |
		codeWrites*truth(writes && !in.masked) | codeWritesRunning*truth(writes && in.masked) |
		codeKeepsB*truth(in.keepB != noRegister && !in.keepsLater) | codeKeepsBLater*truth(in.keepsLater) |
		codeStores*truth(in.toHeap != noHeap) |
		codeEnds*truth(in.then == thenHalt && in.alone && !in.leaves) |
		codeLeaves*truth(in.leaves) | codeGoes*truth(in.then != thenNext) |
		codeCalls*truth(in.then == thenCall) | codeReturns*truth(in.then == thenReturn)
}

// usesConstantInPlace reports whether the operation takes a constant b from the instruction, and not from the lanes.
func (in *instruction) usesConstantInPlace() bool {
	divides := in.op == isa.IDiv || in.op == opRemainder
	return in.op == opScale || divides && in.b.from == fromConstant && in.b.value > 1
}

// reciprocal gives the factor that divides any a by a divisor above 1, by the method of Granlund and Montgomery:
// the quotient is (the high word of a × factor, plus a) >> (⌈log₂ divisor⌉ − 1), and 1 more for a negative a.
func reciprocal(divisor int32) int32 {
	return int32(uint64(1)<<(31+bits.Len32(uint32(divisor-1)))/uint64(divisor) + 1)
}

var byConstant = map[isa.Op]isa.Op{isa.IDiv: opDivideByConstant, opRemainder: opRemainderByConstant}

// words lays the code out as the Instruction of tuned.cl.
func (c registerCode) words() []int32 {
	var words []int32
	for _, in := range c.instructions {
		if in.then == thenHalt {
			in.target = -1
		}
		codes := in.codes()
		if op, divides := byConstant[in.op]; divides && in.usesConstantInPlace() {
			codes, in.constant = codes&^opBits|int32(op), reciprocal(in.b.value)
		}
		words = append(words,
			codes, in.a.value|max(in.result, 0)<<9|int32(in.address)<<18, in.b.value, in.constant,
			in.leaving.low, in.leaving.high-in.leaving.low, int32(in.leaveTo|in.target<<16), int32(in.cost),
			in.keepB, int32(in.exitAddress), int32(in.frame), int32(in.shift))
		words = append(words, slices.Repeat([]int32{in.b.value}, 8)...)
	}
	return words
}

func registerDefines() string {
	return defines(
		"OP_BITS", opBits, "HEAP_SHIFT", heapShift, "SPARE_REGISTERS", spareRegisters,
		"OP_MOVE", int32(opMove), "OP_OWN", int32(opOwn), "OP_REMAINDER", int32(opRemainder),
		"OP_DIVIDE_BY_CONSTANT", int32(opDivideByConstant), "OP_REMAINDER_BY_CONSTANT", int32(opRemainderByConstant),
		"A_FROM_REGISTER", codeFetchesA, "B_FROM_REGISTER", codeFetchesB, "B_IS_CONSTANT", codeConstantB,
		"IS_SCALE", codeScales, "IS_ADD_SCALED", codeAddsScaled, "IS_MULTIPLY_ADD", codeMultiplies,
		"WRITES", codeWrites, "WRITES_RUNNING", codeWritesRunning, "KEEPS_B", codeKeepsB, "STORES", codeStores,
		"KEEPS_B_LATER", codeKeepsBLater, "ENDS", codeEnds,
		"LEAVES", codeLeaves, "GOES", codeGoes, "IS_CALL", codeCalls, "RETURNS", codeReturns,
		"DOES_MORE", codeWritesRunning|codeKeepsB|codeStores|codeLeaves|codeGoes)
}

// defines writes pairs of a name and a value for the OpenCL preprocessor.
func defines(pairs ...any) string {
	var b strings.Builder
	for i := 0; i < len(pairs); i += 2 {
		fmt.Fprintf(&b, "#define %v %v\n", pairs[i], pairs[i+1])
	}
	return b.String()
}
