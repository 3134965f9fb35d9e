package vm

import (
	"fmt"
	"slices"
	"strings"

	isa "github.com/pulsereport/pulsereport/kernels/vm"
)

// A wide draft is for CPUs, which guess about half of the branches that depend on data wrongly. It has none: it
// computes both sides of each for a vector of work items, and chooses where they meet. Like any draft it leaves
// no mark, and the exact translation runs for the vector if one of them meets a fault or a call that was not inlined.

// wideLanes is how many work items a wide draft runs at once.
const wideLanes = 16

// mostWide is the longest main program of which every vector may run all, whatever its branches say.
const mostWide = 800

// suitsAWideDraft reports whether the main program has no loop, cannot spend its budget, and keeps to the elements
// that it holds. It must also branch or compute floats: the driver makes good vectors of the rest by itself.
func (c *compiler) suitsAWideDraft() bool {
	main := c.flow.main()
	gainers := []isa.Op{isa.BrT, isa.BrF, isa.FAdd, isa.FSub, isa.FMul, isa.FDiv, isa.FToI}
	loads := []isa.Op{isa.GLoad, isa.GLoadIndexed, isa.ParallelGLoadIndexed}
	gains, cost := false, 0
	for _, n := range main {
		if !n.reached() {
			continue
		}
		if n.goesBack() || n.op != isa.Call && c.leavesAMark(n) || slices.Contains(loads, n.op) && !c.held(&n) {
			return false
		}
		gains, cost = gains || slices.Contains(gainers, n.op), cost+n.cost
	}
	return gains && len(main) <= mostWide && cost <= int(c.program.Budget) && c.program.Items >= wideLanes
}

// A way is some lanes at one node: the C names of their mask, of their slots' values and of their own elements.
type way struct {
	mask  string
	slots []string
	own   [len(heaps{})]string
}

type widener struct {
	*compiler
	values int
	// arriving holds the ways into each node. After the last node come those that have halted.
	arriving [][]way
}

// wideDraft writes the function, each value in a constant of its own.
func (c *compiler) wideDraft() {
	main := c.flow.main()
	w := widener{compiler: c, arriving: make([][]way, len(main)+1)}
	c.line("WIDE_DRAFT {\nlanes failed = 0;")
	start := way{mask: w.let("-1")}
	for heap := range start.own {
		start.own[heap] = w.let("load_own(heap%d + first)", heap) // the compiler drops those that go unused
	}
	w.arriving[0] = []way{start}
	for at := range main {
		if len(w.arriving[at]) > 0 {
			w.step(at, w.join(w.arriving[at]))
		}
	}
	c.line("if (any(failed)) return false;")
	if halted := w.arriving[len(main)]; len(halted) > 0 {
		for heap, value := range w.join(halted).own {
			if c.stored>>heap&1 != 0 {
				c.line("store_own(heap%d + first, %s);", heap, value)
			}
		}
	}
	c.line("return true;\n}")
}

// let declares a value, and returns its name.
func (w *widener) let(format string, args ...any) string {
	w.values++
	w.line("const lanes v%d = %s;", w.values, fmt.Sprintf(format, args...))
	return fmt.Sprint("v", w.values)
}

// join makes one way of several, whose lanes are distinct.
func (w *widener) join(ways []way) way {
	joined := ways[0]
	joined.slots = slices.Clone(joined.slots)
	for _, other := range ways[1:] {
		choose := func(values, others []string) {
			for i := range values {
				if values[i] != others[i] {
					values[i] = w.let("%s ? %s : %s", other.mask, others[i], values[i])
				}
			}
		}
		choose(joined.slots, other.slots)
		choose(joined.own[:], other.own[:])
		joined.mask = w.let("%s | %s", joined.mask, other.mask)
	}
	return joined
}

func (here *way) push(value string) { here.slots = append(here.slots, value) }

func (here *way) pop() string {
	top := here.slots[len(here.slots)-1]
	here.slots = here.slots[:len(here.slots)-1]
	return top
}

func (w *widener) goTo(at int, here way) { w.arriving[at] = append(w.arriving[at], here) }

// step writes one node, and sends its lanes on.
func (w *widener) step(at int, here way) {
	switch n := &w.flow[at]; n.op {
	case isa.Halt:
		w.goTo(len(w.arriving)-1, way{mask: here.mask, own: here.own})
	case isa.Call:
		w.line("failed |= %s;", here.mask)
	case isa.Br, opEnter:
		w.goTo(n.target, here)
	case opLeave:
		here.slots = append(here.slots[:n.slot], here.slots[len(here.slots)-1])
		w.goTo(n.target, here)
	case isa.BrT, isa.BrF:
		taken := w.let("%s == %d", here.pop(), jumpsOn(n.op))
		w.goTo(n.target, way{w.let("%s & %s", here.mask, taken), here.slots, here.own})
		w.goTo(at+1, way{w.let("%s & ~%s", here.mask, taken), here.slots, here.own})
	default:
		w.compute(n, &here)
		w.goTo(at+1, here)
	}
}

// wideExpressions are those of expressions, for vectors.
var wideExpressions = map[isa.Op]string{
	isa.IAdd: "SIGNED(UNSIGNED($a) + UNSIGNED($b))", isa.ISub: "SIGNED(UNSIGNED($a) - UNSIGNED($b))",
	isa.IMul: "SIGNED(UNSIGNED($a) * UNSIGNED($b))", isa.ILt: "($a < $b) & 1", isa.IEq: "($a == $b) & 1",
	isa.FAdd: "bits_of_floats(FLOATS($a) + FLOATS($b))", isa.FSub: "bits_of_floats(FLOATS($a) - FLOATS($b))",
	isa.FMul: "bits_of_floats(FLOATS($a) * FLOATS($b))", isa.FDiv: "bits_of_floats(FLOATS($a) / FLOATS($b))",
	isa.FLt: "(FLOATS($a) < FLOATS($b)) & 1", isa.FEq: "(FLOATS($a) == FLOATS($b)) & 1",
	isa.LShift: "SIGNED(UNSIGNED($a) << 1)", isa.RShift: "$a >> 1", isa.IToF: "SIGNED(TO_FLOATS($a))",
	isa.FToI: "truncate_floats(FLOATS($a))", isa.IDiv: "divide_lanes($a, $b, $mask, &failed)",
}

func (w *widener) compute(n *node, here *way) {
	top := len(here.slots) - 1
	switch n.op {
	case isa.IConst, isa.FConst:
		here.push(w.let("%s", literal(n.word)))
	case isa.IConst1:
		here.push(w.let("1"))
	case isa.ThreadID:
		here.push(w.let("first + OFFSETS"))
	case isa.Dup:
		here.push(here.slots[top])
	case isa.Load:
		here.push(here.slots[n.slot])
	case isa.Store:
		here.slots[n.slot] = here.slots[top]
		here.pop()
	case isa.Pop:
		here.pop()
	case isa.ParallelGStoreIndexed:
		here.own[n.word] = here.pop()
		here.pop()
	case isa.ParallelGLoadIndexed:
		here.slots[top] = here.own[n.word]
	default:
		expression := strings.NewReplacer("$a", here.pop(), "$mask", here.mask).Replace(wideExpressions[n.op])
		if strings.Contains(expression, "$b") {
			expression = strings.ReplaceAll(expression, "$b", here.pop())
		}
		here.push(w.let("%s", expression))
	}
}
