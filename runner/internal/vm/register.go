package vm

import (
	"fmt"
	"math"
	"slices"
	"strings"

	isa "github.com/pulsereport/pulsereport/kernels/vm"
)

// Register code is what the tuned interpreter runs. A register is a slot of
// the flow, or holds an input.

// Operations of register code, beside those that it shares with stack code.
const (
	opMove        isa.Op = 0
	opMultiplyAdd        = isa.FToI + 1 // a × b + constant
	opRemainder          = isa.FToI + 2
)

// A source is one bit, which is cheaper to test than a number. With none, operand
// a is the last result, which the accumulator still holds.
type source int32

const (
	fromRegister source = 1 << iota
	fromConstant
	fromOwn    // a heap's element at the work item's index, which is always in range
	fromResult // operand b is the last result
	fromItem
)

type operand struct {
	from  source
	value int32 // the register, the constant or the heap
}

func register(offset int) operand  { return operand{fromRegister, int32(offset)} }
func constant(value int32) operand { return operand{fromConstant, value} }

type control int32

const (
	thenNext control = iota
	thenHalt
	thenJump
	thenCall
	thenReturn
	// thenGuard is a jump of which one side returns at once.
	thenGuard
	// These are jumps that always go one way, for nothing: to the next instruction, where other lanes may wait, or further.
	thenJoin
	thenSkip
)

const (
	noRegister = math.MinInt32
	noHeap     = 3
)

// An instruction computes a ∘ b, may write the result to a register and to the
// work item's own element of a heap, and then goes on.
type instruction struct {
	op       isa.Op
	a, b     operand
	constant int32 // an addend, a base address or a heap
	address  int   // in the stack code, for faults

	result int32 // a register, or noRegister
	// transient results are read by the next instruction alone, from the accumulator.
	transient bool
	toHeap    int32
	// keepB is a register that gets operand b before the operation, or noRegister.
	keepB int32

	exit
	// starts is true if control can arrive other than from the instruction before.
	starts bool
	// othersWait is false if no lane can be waiting further on, so that writes need no mask.
	othersWait bool
}

// An exit says where an instruction goes on.
type exit struct {
	then control
	// test is the result that leads to ifEqual, or for a call how far the frame pointer moves.
	test int32
	// The targets are nodes of the flow until translation ends.
	ifEqual, ifNot int
	// shift is the register that becomes the first of a call's frame.
	shift int
	// A guard goes on at ifNot, or with inverted set at ifEqual. The other lanes return their
	// first register, or a constant.
	inverted bool
	returned operand
	// Going to ifEqual spends cost, and going to ifNot a negative one. Either is blamed on exitAddress.
	cost, exitAddress int
}

// registerCode is a program prepared for the tuned interpreter.
type registerCode struct {
	instructions []instruction
	// inputs are the heaps whose own elements start in the first registers.
	inputs []int32
	// registers is how many the interpreter must have: as many as the stack has values if there are calls.
	registers int
}

// forward makes each instruction take from the accumulator what the one before
// has just computed, and drops the writes that this makes needless.
func forward(code []instruction) {
	for i := 1; i < len(code); i++ {
		in, before := &code[i], &code[i-1]
		if in.starts || before.result == noRegister {
			continue
		}
		result := register(int(before.result))
		if in.b == result && in.keepB == noRegister && commutes(in.op) {
			in.a, in.b = in.b, in.a
		}
		if in.a == result {
			in.a = operand{}
		}
		if in.b == result {
			in.b = operand{from: fromResult}
		}
		if before.transient {
			before.result = noRegister
		}
	}
}

func commutes(op isa.Op) bool {
	return slices.Contains([]isa.Op{isa.IAdd, opMultiplyAdd, isa.IEq, isa.FAdd, isa.FMul, isa.FEq}, op)
}

// gatherLoops gives a loop that has several ways back one instruction at its foot, which all of them go through.
// Otherwise the lanes that go back first would run the whole loop ahead of the others.
func gatherLoops(code []instruction) []instruction {
	for head := 0; head < len(code); head++ {
		var ways []int
		for i := head; code[head].starts && i < len(code); i++ {
			if in := &code[i]; in.then == thenJump && (in.ifEqual == head || in.ifNot == head) {
				ways = append(ways, i)
			}
		}
		if len(ways) < 2 {
			continue
		}
		foot := ways[len(ways)-1] + 1
		for i := range code {
			for _, target := range []*int{&code[i].ifEqual, &code[i].ifNot} {
				if *target >= foot {
					*target++
				} else if *target == head && i >= head && code[i].then == thenJump {
					*target = foot
				}
			}
		}
		code = slices.Insert(code, foot, instruction{
			result: noRegister, toHeap: noHeap, keepB: noRegister, starts: true,
			exit: exit{then: thenJump, ifEqual: head, ifNot: head},
		})
	}
	return code
}

// guard folds a block that only returns into the jump before it, which saves a dispatch at each level of a recursion.
func guard(code []instruction) {
	onlyReturns := func(in instruction) bool {
		return in.then == thenReturn && in.op == opMove && in.toHeap == noHeap && in.keepB == noRegister &&
			(in.result == noRegister || in.result == 0 && in.a.from == fromConstant)
	}
	for i := range code {
		in := &code[i]
		if in.then != thenJump || in.cost != 0 || in.ifEqual == in.ifNot {
			continue
		}
		if equal, other := code[in.ifEqual], code[in.ifNot]; onlyReturns(equal) {
			in.then, in.returned = thenGuard, equal.a
		} else if onlyReturns(other) {
			in.then, in.returned, in.inverted = thenGuard, other.a, true
		}
	}
}

// markWaits finds the instructions that a jump passes over, in either direction. If one of them is a call, lanes
// wait with registers that its frame overlaps. If not, only the first register of a frame can be another lane's: its result.
func markWaits(code []instruction) {
	for i, in := range code {
		if in.then == thenJump {
			for passed := min(i+1, in.ifEqual, in.ifNot); passed < max(i+1, in.ifEqual, in.ifNot); passed++ {
				code[passed].othersWait = true
			}
		}
	}
	calls, overlaps := false, false
	for _, in := range code {
		calls, overlaps = calls || in.then == thenCall, overlaps || in.then == thenCall && in.othersWait
	}
	for i := range code {
		if in := &code[i]; overlaps || calls && (in.result == 0 || in.keepB == 0) {
			in.othersWait = true
		}
	}
}

// allocate numbers the registers without gaps, and counts them. Calls need frames laid out as in the flow.
func allocate(code []instruction, inputs int) int {
	var fields []*int32
	used := []int32{0, 1}[:inputs]
	for i := range code {
		in := &code[i]
		if in.then == thenCall {
			return isa.StackWords
		}
		for _, o := range []*operand{&in.a, &in.b} {
			if o.from == fromRegister {
				fields = append(fields, &o.value)
			}
		}
		for _, field := range []*int32{&in.result, &in.keepB} {
			if *field != noRegister {
				fields = append(fields, field)
			}
		}
	}
	for _, field := range fields {
		if !slices.Contains(used, *field) {
			used = append(used, *field)
		}
		*field = int32(slices.Index(used, *field))
	}
	return len(used)
}

// drifts is the bit by which the interpreter learns that a program branches inside a loop.
const drifts = 1 << 2

func (c registerCode) branchesInALoop() bool {
	jumps := func(in instruction) bool { return in.then == thenJump }
	for i, in := range c.instructions {
		if head := min(in.ifEqual, in.ifNot); jumps(in) && head < i && slices.ContainsFunc(c.instructions[head:i], jumps) {
			return true
		}
	}
	return false
}

// commonest are the operations that have a bit of their own, from firstIsBit up.
var commonest = []isa.Op{isa.IAdd, isa.ISub, opMultiplyAdd, isa.ILt}

const firstIsBit = 1 << 24

// words lays the code out as the Instruction of tuned.cl.
func (c registerCode) words() []int32 {
	var words []int32
	for i, in := range c.instructions {
		if in.then == thenJump && in.ifEqual == in.ifNot && in.cost == 0 {
			if in.then = thenSkip; in.ifEqual == i+1 {
				in.then = thenJoin
			}
		}
		codes := int32(in.op) | truth(in.othersWait)<<7 | int32(in.a.from)<<8 | int32(in.b.from)<<13 | in.toHeap<<18 |
			truth(in.keepB != noRegister)<<20 | int32(in.then)<<21
		if bit := slices.Index(commonest, in.op); bit >= 0 {
			codes |= firstIsBit << bit
		}
		switch in.then {
		case thenCall:
			in.ifNot = in.shift
		case thenGuard:
			if in.exitAddress = in.ifNot; in.inverted {
				in.exitAddress = in.ifEqual
			}
			codes |= truth(in.returned.from == fromConstant) << 6
			in.ifEqual, in.ifNot = int(in.returned.value), -int(truth(in.inverted))
		}
		words = append(words,
			codes, in.a.value, in.b.value, in.result,
			in.constant, int32(in.address), int32(in.exitAddress), int32(in.cost),
			in.test, int32(in.ifEqual), int32(in.ifNot), in.keepB)
	}
	return words
}

func registerDefines() string {
	return defines(
		"OP_MOVE", int32(opMove), "OP_MULTIPLY_ADD", int32(opMultiplyAdd), "OP_REMAINDER", int32(opRemainder),
		"FROM_REGISTER", fromRegister, "FROM_OWN", fromOwn, "FROM_CONSTANT", fromConstant, "FROM_RESULT", fromResult,
		"THEN_NEXT", thenNext, "THEN_HALT", thenHalt, "THEN_JUMP", thenJump, "THEN_RETURN", thenReturn,
		"DRIFTS", drifts, "THEN_CALL", thenCall, "THEN_JOIN", thenJoin, "THEN_SKIP", thenSkip, "THEN_GUARD", thenGuard,
		"RETURNS_CONSTANT", 1<<6,
		"IS_IADD", firstIsBit, "IS_ISUB", firstIsBit<<1, "IS_MULTIPLY_ADD", firstIsBit<<2, "IS_ILT", firstIsBit<<3,
		"NO_REGISTER", "INT_MIN", "NO_HEAP", noHeap, "OTHERS_WAIT", 1<<7, "KEEPS_B", 1<<20)
}

// defines writes pairs of a name and a value for the OpenCL preprocessor.
func defines(pairs ...any) string {
	var b strings.Builder
	for pair := range slices.Chunk(pairs, 2) {
		fmt.Fprintf(&b, "#define %v %v\n", pair...)
	}
	return b.String()
}
