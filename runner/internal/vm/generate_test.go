package vm

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

// A generator writes a random valid program whose work items share nothing that
// they write: heap 0 is only read, and each item has one element of heaps 1 and 2.
// Now and then an instruction may fail.
type generator struct {
	*rand.Rand
	text strings.Builder
	size int
	// Without THREAD_ID there is one work item, which may write anywhere.
	parallel bool
	// mirrored items own the element of heap 2 at size-1-index, in another's work-group.
	mirrored  bool
	arguments []int // of each function
	labels    int
	// roomy is how many values a frame tends to hold, which decides the stack-size class.
	roomy int

	// These describe the frame being written. Values below floor are not popped.
	function, floor, top int
}

const mainProgram = -1

func generate(seed uint64) (text string, size int) {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), function: mainProgram}
	g.size, g.roomy = pick(g, 1, 5, 67, 300, 1100), pick(g, 1, 2, 3, 6, 14)
	g.parallel, g.mirrored = g.IntN(5) > 0, g.IntN(2) == 0
	for range pick(g, 0, 0, 0, 1, 3) {
		g.arguments = append(g.arguments, g.IntN(4))
	}
	g.line(".budget %d", pick(g, 150, 3000, 3000, 60000, 60000))
	if g.IntN(4) == 0 {
		g.line(".floats")
	}
	for range pick(g, 4, 12, 40) {
		g.statement(0)
	}
	if len(g.arguments) > 0 {
		g.call(0)
	}
	for ; g.top > 0; g.top-- {
		g.line("PRINT")
	}
	g.line("HALT")
	for g.function = range g.arguments {
		g.functionBody()
	}
	return g.text.String(), g.size
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) line(format string, args ...any) { fmt.Fprintf(&g.text, format+"\n", args...) }

// emit writes instructions that change the stack's depth by grow.
func (g *generator) emit(grow int, format string, args ...any) {
	g.line(format, args...)
	g.top += grow
}

func (g *generator) label() string {
	g.labels++
	return fmt.Sprint("l", g.labels)
}

func (g *generator) rarely() bool { return g.IntN(25) == 0 }

// slot picks a value or an argument of the frame.
func (g *generator) slot() (offset int, ok bool) {
	var offsets []int
	first := 0
	if g.function != mainProgram {
		first = 1
		for i := range g.arguments[g.function] {
			offsets = append(offsets, -3-i)
		}
	}
	for offset := first; offset < g.top; offset++ {
		offsets = append(offsets, offset)
	}
	if len(offsets) == 0 {
		return 0, false
	}
	return pick(g, offsets...), true
}

// item is the instruction that pushes the work item's index.
func (g *generator) item() string {
	if !g.parallel {
		return fmt.Sprint("ICONST ", g.IntN(g.size))
	}
	return pick(g, "THREAD_ID", "THREAD_ID", "THREAD_ID", "THREAD_ID; LSHIFT; RSHIFT")
}

// ownElement pushes the index of an element that the item may write, and
// returns the rest of an instruction that reaches it.
func (g *generator) ownElement() (prefix string, operand int) {
	heap := 1 + g.IntN(2)
	g.emit(1, "%s", g.item())
	if heap == 2 && g.mirrored {
		g.line("ICONST %d; ISUB", g.size-1)
	}
	switch {
	case g.IntN(4) > 0:
		return "PARALLEL_", heap
	case heap == 2 && g.rarely():
		return "", pick(g, 3*g.size, -g.size, math.MaxInt32)
	}
	return "", heap * g.size
}

// value pushes one value.
func (g *generator) value() {
	offset, ok := g.slot()
	switch choice := g.IntN(12); {
	case choice < 4 && ok:
		g.emit(1, "LOAD %d", offset)
	case choice < 5 && g.top > g.floor:
		g.emit(1, "DUP")
	case choice < 7:
		prefix, operand := g.ownElement()
		g.line("%sGLOAD_INDEXED %d", prefix, operand)
	case choice < 9:
		g.emit(1, "%s; PARALLEL_GLOAD_INDEXED 0", g.item())
	case choice < 10:
		g.emit(1, "%s", pick(g, g.item(), "ICONST1", fmt.Sprint("GLOAD ", g.IntN(g.size))))
	case choice < 11:
		g.emit(1, "ICONST %d", pick(g, 0, -1, 2, 7, -13, math.MinInt32, math.MaxInt32, int(g.Int32())))
	default:
		g.emit(1, "FCONST %s", pick(g, "0", "-0", "1.5", "-3e9", "2147483648", "1e-40", "1e38", "inf", "nan", "0xffc00001"))
	}
}

// need makes sure that n values can be popped.
func (g *generator) need(n int) {
	for g.top-g.floor < n {
		g.value()
	}
}

// small turns the top into its remainder by n, which may be negative.
func (g *generator) small(n int) {
	g.line("ICONST %d; LOAD %d; IDIV; ICONST %[1]d; IMUL; LOAD %[2]d; ISUB; STORE %[2]d", n, g.top-1)
}

func (g *generator) statement(nesting int) {
	switch choice := g.IntN(20); {
	case g.top-g.floor > g.roomy || choice < 3:
		g.consume()
	case choice < 9:
		g.value()
	case choice < 17 || nesting > 2:
		g.arithmetic()
	case choice < 18 && g.function+1 < len(g.arguments):
		g.call(g.function + 1 + g.IntN(len(g.arguments)-g.function-1))
	case choice < 19:
		g.choose(nesting + 1)
	default:
		g.loop(nesting + 1)
	}
}

func (g *generator) arithmetic() {
	switch g.IntN(9) {
	case 0:
		g.need(1)
		g.line("%s", pick(g, "LSHIFT", "RSHIFT", "I2F", "F2I", "DUP; IMUL", "ICONST 3; IMUL; ICONST 9; IADD"))
	case 1:
		g.divide()
	case 2:
		g.need(1)
		g.small(g.size)
		if !g.rarely() { // a negative index becomes 0
			g.line("DUP; ICONST -1; ILT; IMUL")
		}
		g.line("PARALLEL_GLOAD_INDEXED 0")
	case 4:
		g.need(2)
		x, _ := g.slot()
		y, _ := g.slot()
		g.line("LOAD %d; LOAD %d; %s; LOAD %[1]d; STORE %[2]d; STORE %[1]d", y, x, pick(g, "IADD", "ISUB", "IMUL"))
	case 3:
		g.need(2)
		g.emit(-1, "%s", pick(g, "FADD", "FSUB", "FMUL", "FDIV", "FLT", "FEQ"))
	default:
		g.need(2)
		g.emit(-1, "%s", pick(g, "IADD", "IADD", "ISUB", "IMUL", "IMUL", "ILT", "IEQ"))
	}
}

// divide writes a quotient, a remainder, or something that only looks like one.
func (g *generator) divide() {
	g.need(2)
	x, y := g.top-1, g.top-2
	if !g.rarely() { // a divisor of 0 becomes -1
		g.line("LOAD %d; ICONST 0; IEQ; LOAD %[1]d; ISUB; STORE %[1]d", y)
	}
	switch g.IntN(4) {
	case 0:
		g.emit(-1, "IDIV")
	case 1:
		g.emit(-1, "IDIV; DUP; IMUL; DUP; ISUB")
	default:
		g.emit(1, "LOAD %d; LOAD %d; IDIV; LOAD %d; IMUL; LOAD %d; ISUB", y, x, pick(g, y, y, x), pick(g, x, x, y))
	}
}

// consume pops one value.
func (g *generator) consume() {
	g.need(1)
	g.top--
	offset, ok := g.slot()
	g.top++
	switch choice := g.IntN(10); {
	case choice < 4 && ok:
		g.emit(-1, "STORE %d", offset)
	case choice < 5 && !g.parallel:
		g.emit(-1, "GSTORE %d", g.IntN(3*g.size))
	case choice < 8:
		prefix, operand := g.ownElement()
		g.value()
		if g.IntN(2) == 0 {
			g.line("LOAD %d; IADD", g.top-3)
		}
		g.emit(-2, "%sGSTORE_INDEXED %d", prefix, operand)
		g.emit(-1, "%s", pick(g, "POP", "PRINT"))
	default:
		g.emit(-1, "%s", pick(g, "PRINT", "PRINT", "POP"))
	}
}

// block writes statements that leave grow more values than they found.
func (g *generator) block(nesting, grow int) {
	outer := g.floor
	g.floor = g.top
	for range g.IntN(5) {
		g.statement(nesting)
	}
	for g.top-g.floor > grow {
		g.consume()
	}
	g.need(grow)
	g.floor = outer
}

func (g *generator) choose(nesting int) {
	otherwise, end, grow := g.label(), g.label(), g.IntN(2)
	g.value()
	g.small(3)
	g.emit(-1, "%s %s", pick(g, "BRT", "BRF"), otherwise)
	g.block(nesting, grow)
	switch leaves := g.IntN(5) == 0; {
	case leaves && g.function != mainProgram:
		g.line("ICONST 5; RET")
	case leaves:
		g.line("HALT")
	}
	g.emit(-grow, "BR %s\n%s:", end, otherwise)
	g.block(nesting, grow)
	g.line("%s:", end)
}

// loop counts down from a small number. The body may change the counter and never end.
func (g *generator) loop(nesting int) {
	start, end := g.label(), g.label()
	g.value()
	g.small(5)
	const decrement, positive = "ICONST -1; IADD", "DUP; ICONST 0; ILT"
	g.line("%s:", start)
	foot := pick(g, positive+"; BRT "+start, positive+"; BRF "+end+"; BR "+start, "")
	if foot == "" {
		g.line("%s; BRF %s", positive, end)
		foot = "BR " + start
	}
	g.block(nesting, 0)
	if g.IntN(3) == 0 { // a second way back, for even counters
		odd := g.label()
		g.line("DUP; DUP; RSHIFT; LSHIFT; IEQ; LOAD %d; ICONST 0; ILT; IMUL; BRF %s; %s; BR %s\n%[2]s:", g.top-1, odd,
			decrement, start)
	}
	g.line("%s; %s\n%s:", decrement, foot, end)
}

func (g *generator) call(function int) {
	n := g.arguments[function]
	g.need(n)
	if n > 0 && g.IntN(4) > 0 {
		g.small(4)
	}
	g.emit(1-n, "CALL f%d %d", function, n)
}

// functionBody recurses as deep as its last argument says.
func (g *generator) functionBody() {
	g.floor, g.top = 1, 1
	g.line("f%d:", g.function)
	g.block(1, g.IntN(2))
	if n := g.arguments[g.function]; n > 0 {
		bottom, top := g.label(), g.top
		g.line("LOAD -3; ICONST 0; ILT; BRF %s", bottom)
		g.block(2, n-1)
		g.emit(2-n, "ICONST1; LOAD -3; ISUB; CALL f%d %d", g.function, n)
		g.block(2, 1)
		g.line("IADD; RET\n%s:", bottom)
		g.top = top
	}
	g.block(1, 1)
	if g.rarely() {
		g.line("HALT")
	}
	g.line("RET")
}
