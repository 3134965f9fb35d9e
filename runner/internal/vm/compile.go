package vm

import (
	"fmt"
	"strings"

	isa "github.com/pulsereport/pulsereport/kernels/vm"
	"github.com/pulsereport/pulsereport/runner/internal/opencl"
	"github.com/pulsereport/pulsereport/runner/internal/taskgraph"
)

// Inlined levels of a recursion keep their frames in registers, and their checks fold into constants.
var compiledInlining = inlining{recursion: 16, growth: 600}

// mostRepeated is the longest flow that is compiled four times over, for accesses of 128 bits.
// Anything longer is not bound by memory, and would only keep the compiler busy.
const mostRepeated = 300

// compiledKernel translates a program to OpenCL C. See compiled.cl for what surrounds it.
func compiledKernel(p *isa.Program, device opencl.Device) kernel {
	c := compiler{program: p, flow: newFlow(p, compiledInlining), waysBack: map[int]int{}}
	lanes, group := 4, groupOf(256, device)
	if p.Items < lanes || len(c.flow) > mostRepeated {
		lanes = 1
	}
	c.chooseHeldHeaps()
	loops := false
	for _, n := range c.flow {
		if n.reached() && n.goesBack() {
			c.waysBack[n.target]++
			loops = loops || !n.inRoutine
		}
	}
	drafted, wide := c.draftLoops(), device.Kind == opencl.CPU && c.suitsAWideDraft()
	if wide {
		lanes, drafted = wideLanes, nil
	}
	layout := defines("LANES", lanes, "GROUP", group, "SIZE", p.Size, "ITEMS", p.Items, "BUDGET", p.Budget,
		"FRAME_WORDS", p.FrameWords, "LOADED", c.loaded, "STORED", c.stored, "SPENDS_MUCH", truth(loops),
		"STATUS_COPIES", statusCopies(p), "COPIES", copies, "COPY_WORDS", copyWords,
		"DRAFTS", truth(wide || len(drafted) > 0), "WIDE", truth(wide), "STRIDE", 1)
	c.functions()
	if wide {
		c.wideDraft()
	} else if len(drafted) > 0 {
		c.draft(drafted)
	}
	text := machineDefines() + deviceDefines(device) + layout + isa.CompiledSource(c.text.String())
	return kernel{
		source: taskgraph.Source{Name: "compiled", Text: text, Options: compilerOptions}, name: "run_program",
		checked: true, workItems: (p.Items + lanes - 1) / lanes, group: group,
	}
}

type compiler struct {
	program *isa.Program
	flow    flow
	// loaded and stored have a bit for each heap whose own element is held in a variable: it is loaded
	// before the program starts, or stored after it ends.
	loaded, stored int
	// waysBack counts the backward jumps to each node.
	waysBack map[int]int
	text     strings.Builder
}

// chooseHeldHeaps holds an element unless the program could also reach it in memory, and either way change it.
func (c *compiler) chooseHeldHeaps() {
	inMemory := 0
	for _, n := range c.flow {
		switch {
		case !n.reached():
		case n.op == isa.GLoad || n.op == isa.GLoadIndexed || n.op == isa.GStore || n.op == isa.GStoreIndexed:
			inMemory = 1<<len(heaps{}) - 1
		case n.op != isa.ParallelGLoadIndexed && n.op != isa.ParallelGStoreIndexed:
		case n.inRoutine || !n.atOwnIndex():
			inMemory |= 1 << n.word
		case n.op == isa.ParallelGLoadIndexed:
			c.loaded |= 1 << n.word
		default:
			c.stored |= 1 << n.word
		}
	}
	for heap, written := range c.program.Writes {
		if bit := 1 << heap; written && inMemory&bit != 0 {
			c.loaded, c.stored = c.loaded&^bit, c.stored&^bit
		}
	}
}

func (c *compiler) line(format string, args ...any) { fmt.Fprintf(&c.text, format+"\n", args...) }

// functions writes the routines as one function, since OpenCL C has no recursion, and then the main program.
func (c *compiler) functions() {
	split := len(c.flow.main())
	if split < len(c.flow) {
		c.routines(split)
	}
	c.line("MAIN_PROGRAM {\nBEGIN_MAIN")
	c.declare(c.flow[:split])
	c.nodes(0, split)
	c.feet(func(head int) bool { return head < split })
	c.line("END_MAIN\n}")
}

func (c *compiler) declare(nodes flow) {
	slots := 0
	for _, n := range nodes {
		slots = max(slots, len(n.stack))
	}
	c.line("int cost;")
	for slot := range slots + 1 {
		c.line("int s%d = 0;", slot)
	}
}

// routines keeps the newest frame in variables. A call saves the rest of its frame on a stack, and its own number.
func (c *compiler) routines(first int) {
	c.line("ROUTINES {\nBEGIN_ROUTINES")
	c.declare(c.flow[first:])
	c.line("switch (caller) {")
	for at, n := range c.flow[:first] {
		if n.reached() && n.op == isa.Call {
			c.line("case %d:", at)
			for slot := range len(n.stack) - n.slot {
				c.line("s%d = stack[%[1]d];", slot)
			}
			c.line("goto n%d;", n.target)
		}
	}
	c.line("}")
	c.nodes(first, len(c.flow))
	c.feet(func(head int) bool { return head >= first })
	c.line("returned: if (sp > 0) switch (stack[--sp]) {")
	for at, n := range c.flow {
		if n.reached() && n.op == isa.Call && n.inRoutine {
			c.line("case %d: fp -= %d; s%d = result;", at, n.frame, n.slot)
			for slot := n.slot - 1; slot >= 0; slot-- {
				c.line("s%d = stack[--sp];", slot)
			}
			c.line("goto n%d;", at+1)
		}
	}
	c.line("}\nEND_ROUTINES\n}")
}

func (c *compiler) nodes(from, to int) {
	for at := from; at < to; at++ {
		if n := &c.flow[at]; n.reached() {
			c.line("n%d: %s", at, c.statement(at, n, c.jumpFrom))
		}
	}
}

// feet writes the foot of each wanted loop that has several ways back.
func (c *compiler) feet(wanted func(head int) bool) {
	for at := range c.flow {
		if c.waysBack[at] > 1 && wanted(at) {
			// The cost tells which jump it was.
			c.line("foot%d: SPEND(cost, cost + %d) goto n%[1]d;", at, c.flow[at].address-isa.Br.Words())
		}
	}
}

// expressions give the result of an operation on a, the top, and b below it.
var expressions = map[isa.Op]string{
	isa.IAdd: "(uint)a + (uint)b", isa.ISub: "(uint)a - (uint)b", isa.IMul: "(uint)a * (uint)b",
	isa.ILt: "a < b", isa.IEq: "a == b",
	isa.FAdd: "float_bits(as_float(a) + as_float(b))", isa.FSub: "float_bits(as_float(a) - as_float(b))",
	isa.FMul: "float_bits(as_float(a) * as_float(b))", isa.FDiv: "float_bits(as_float(a) / as_float(b))",
	isa.FLt: "as_float(a) < as_float(b)", isa.FEq: "as_float(a) == as_float(b)",
	isa.LShift: "(uint)a << 1", isa.RShift: "a >> 1", isa.IToF: "as_int((float)a)", isa.FToI: "truncate_float(as_float(a))",
}

func (c *compiler) statement(at int, n *node, jump func(*node) string) string {
	top := len(n.stack) - 1
	switch n.op {
	case isa.IConst, isa.FConst:
		return fmt.Sprintf("s%d = %s;", top+1, literal(n.word))
	case isa.IConst1:
		return fmt.Sprintf("s%d = 1;", top+1)
	case isa.ThreadID:
		return fmt.Sprintf("s%d = item;", top+1)
	case isa.Dup:
		return assign(top+1, top)
	case isa.Load:
		return assign(top+1, n.slot)
	case isa.Store:
		return assign(n.slot, top)
	case isa.Pop:
		return ";"
	case isa.Print:
		return fmt.Sprintf("print_value(status, printed, item, s%d);", top)
	case isa.Halt:
		return "STOP(HALTED)"
	case isa.Br, opEnter:
		return jump(n)
	case isa.BrT, isa.BrF:
		return fmt.Sprintf("if (s%d == %d) { %s }", top, jumpsOn(n.op), jump(n))
	case opLeave:
		return assign(n.slot, top) + jump(n)
	case isa.Ret:
		return fmt.Sprintf("result = s%d; goto returned;", top)
	case isa.Call:
		return callFrom(at, n)
	case isa.IDiv:
		if n.stack[top-1].from == fromConstant {
			return fmt.Sprintf("DIVIDE(s%d, s%d, %d)", top, top-1, n.address)
		}
		return fmt.Sprintf("DIVIDE_BY_VARIABLE(s%d, s%d, %d)", top, top-1, n.address)
	case isa.GLoad, isa.GLoadIndexed, isa.ParallelGLoadIndexed, isa.GStore, isa.GStoreIndexed, isa.ParallelGStoreIndexed:
		return c.access(n)
	case isa.LShift, isa.RShift, isa.IToF, isa.FToI:
		return fmt.Sprintf("{ int a = s%d; s%[1]d = %s; }", top, expressions[n.op])
	}
	return fmt.Sprintf("{ int a = s%d, b = s%d; s%[2]d = %s; }", top, top-1, expressions[n.op])
}

// literal is in bits, since C has no literal for the lowest integer.
func literal(value int32) string { return fmt.Sprintf("(int)%#xu", uint32(value)) }

func assign(to, from int) string { return fmt.Sprintf("s%d = s%d; ", to, from) }

// jumpFrom leads all ways back into a loop through one foot. A compiler would make nested loops of them, in
// which a GPU's threads wait for each other.
func (c *compiler) jumpFrom(n *node) string {
	if n.goesBack() && c.waysBack[n.target] > 1 {
		return fmt.Sprintf("cost = %d; goto foot%d;", n.cost, n.target)
	}
	if n.cost == 0 {
		return fmt.Sprintf("goto n%d;", n.target)
	}
	return fmt.Sprintf("SPEND(%d, %d) goto n%d;", n.cost, n.address, n.target)
}

func callFrom(at int, n *node) string {
	var b strings.Builder
	fmt.Fprintf(&b, "CHECK_CALL(%d, %d, %d) ", n.frame, n.cost, n.address)
	if !n.inRoutine {
		for slot := n.slot; slot < len(n.stack); slot++ {
			fmt.Fprintf(&b, "stack[%d] = s%d; ", slot-n.slot, slot)
		}
		return b.String() + fmt.Sprintf("CALL_ROUTINE(s%d, %d, %d)", n.slot, at, n.frame)
	}
	for slot := range n.slot {
		fmt.Fprintf(&b, "stack[sp++] = s%d; ", slot)
	}
	for slot := n.slot; slot < len(n.stack); slot++ {
		b.WriteString(assign(slot-n.slot, slot))
	}
	return b.String() + fmt.Sprintf("stack[sp++] = %d; fp += %d; goto n%d;", at, n.frame, n.target)
}

// held reports whether a node reads or writes an element that is held in a variable.
func (c *compiler) held(n *node) bool {
	return !n.inRoutine && n.atOwnIndex() && (c.loaded|c.stored)>>n.word&1 != 0
}

func (c *compiler) access(n *node) string {
	top, held := len(n.stack)-1, c.held(n)
	switch {
	case held && n.op == isa.ParallelGLoadIndexed:
		return fmt.Sprintf("s%d = own->heap%d;", top, n.word)
	case held:
		return fmt.Sprintf("own->heap%d = s%d; own->written%[1]d = true;", n.word, top)
	case n.op == isa.GLoad:
		return fmt.Sprintf("AT(WHOLE_HEAP, %s, %d, s%d = ELEMENT)", literal(n.word), n.address, top+1)
	case n.op == isa.GStore:
		return fmt.Sprintf("AT(WHOLE_HEAP, %s, %d, ELEMENT = s%d)", literal(n.word), n.address, top)
	case n.op == isa.GLoadIndexed:
		return fmt.Sprintf("AT(WHOLE_HEAP, (uint)s%d + %s, %d, s%[1]d = ELEMENT)", top, literal(n.word), n.address)
	case n.op == isa.GStoreIndexed:
		return fmt.Sprintf("AT(WHOLE_HEAP, (uint)s%d + %s, %d, ELEMENT = s%d)", top-1, literal(n.word), n.address, top)
	case n.op == isa.ParallelGLoadIndexed:
		return fmt.Sprintf("AT(%d, s%d, %d, s%[2]d = ELEMENT)", n.word, top, n.address)
	}
	return fmt.Sprintf("AT(%d, s%d, %d, ELEMENT = s%d)", n.word, top-1, n.address, top)
}
