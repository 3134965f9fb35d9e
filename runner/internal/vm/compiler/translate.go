package compiler

import (
	"slices"

	"github.com/pulsereport/pulsereport/runner/internal/vm/machine"

	isa "github.com/pulsereport/pulsereport/kernels/vm"
)

// A recursion gains nothing from inlining here: each level would take as many dispatches.
var tunedInlining = inlining{recursion: 0, growth: 4096}

// Translate turns stack code into register code. Inputs start in registers.
func Translate(p *isa.Program) RegisterCode {
	f := newFlow(p, tunedInlining)
	var inputs []int32
	for heap := range int32(2) {
		reads := func(n node) bool {
			return n.reached() && !n.inRoutine && n.op == isa.ParallelGLoadIndexed && n.word == heap && n.atOwnIndex()
		}
		if !p.Writes[heap] && slices.ContainsFunc(f, reads) {
			inputs = append(inputs, heap)
		}
	}
	return translateFlow(p, f, inputs)
}

// translateFlow takes one basic block at a time. It runs the stack symbolically: a push costs nothing
// until the value is used, and only the end of a block needs each unknown value in its own register.
func translateFlow(p *isa.Program, f flow, inputs []int32) RegisterCode {
	t := translator{flow: f, inputs: inputs, labels: labels(f)}
	index := make([]int, len(f)) // of the instruction that each label became
	for at := range f {
		if !f[at].reached() {
			continue
		}
		if t.labels[at] {
			if t.open {
				t.jump(exit{target: at})
			}
			index[at] = len(t.code)
		}
		if t.at, t.node = at, &f[at]; t.labels[at] {
			t.startBlock()
		}
		if t.open {
			t.step(t.node.op)
		}
	}
	for i := range t.code {
		for _, target := range t.code[i].targets() {
			*target = index[*target]
		}
	}
	code := simplify(p, t.code)
	return RegisterCode{code, inputs, allocate(code, len(inputs))}
}

// labels finds the nodes at which basic blocks start.
func labels(f flow) map[int]bool {
	starts := map[int]bool{0: true}
	for at := range f {
		n := &f[at]
		if !n.reached() || !n.jumps() || fallsThrough(f, at) {
			continue
		}
		starts[n.target] = true
		if closesLoop(f, at) {
			starts[f[at+1].target] = true
		} else if n.goesOn() {
			starts[at+1] = true
		}
	}
	return starts
}

// fallsThrough reports whether a jump always goes to the next node, and for nothing.
func fallsThrough(f flow, at int) bool {
	return !f[at].goesOn() && f[at].target == at+1 && f[at].cost == 0
}

// closesLoop reports whether a forward conditional branch is followed by BR, as
// at the foot of a loop. The pair then becomes one jump with two targets.
func closesLoop(f flow, at int) bool {
	return (f[at].op == isa.BrT || f[at].op == isa.BrF) && f[at].target > at && f[at+1].op == isa.Br
}

type translator struct {
	flow flow
	// inputs are the heaps whose own elements lie in the registers below the main program's slots.
	inputs []int32
	labels map[int]bool
	// node is being translated, and at is its place in the flow.
	node *node
	at   int
	code []instruction
	// block is where the current block starts in code; it is open until it has an exit.
	block int
	open  bool
	// stack says where the value of each register is. A value in a register is in its
	// own, or in a lower one that holds its own value.
	stack []operand
}

// offset gives the register of a slot.
func (t *translator) offset(slot int) int {
	if t.node.inRoutine {
		return slot
	}
	return len(t.inputs) + slot
}

// own gives the work item's element of a heap.
func (t *translator) own(heap int32) operand {
	if at := slices.Index(t.inputs, heap); at >= 0 && !t.node.inRoutine {
		return register(at)
	}
	return operand{fromOwn, heap}
}

func (t *translator) startBlock() {
	t.block, t.open, t.stack = len(t.code), true, t.stack[:0]
	for offset := range t.offset(0) {
		t.push(register(offset))
	}
	for _, known := range t.node.stack {
		switch {
		case known == unknown:
			t.push(register(len(t.stack)))
		case known.from == fromOwn:
			t.push(t.own(known.value))
		default:
			t.push(known)
		}
	}
}

func (t *translator) push(o operand) { t.stack = append(t.stack, o) }

func (t *translator) pop() operand {
	top := t.stack[len(t.stack)-1]
	t.stack = t.stack[:len(t.stack)-1]
	return top
}

func (t *translator) step(op isa.Op) {
	switch op {
	case isa.IConst, isa.FConst:
		t.push(constant(t.node.word))
	case isa.IConst1:
		t.push(constant(1))
	case isa.ThreadID:
		t.push(operand{from: fromItem})
	case isa.Pop:
		t.pop()
	case isa.Dup:
		t.copy(len(t.stack) - 1)
	case isa.Load:
		t.copy(t.offset(t.node.slot))
	case isa.Store:
		t.store(t.offset(t.node.slot))
	case isa.Print:
		t.emit(instruction{Op: op, a: t.pop(), result: noRegister})
	case isa.LShift:
		t.arithmetic(isa.IMul, t.pop(), constant(2))
	case isa.RShift, isa.IToF, isa.FToI:
		t.compute(instruction{Op: op, a: t.pop()})
	case isa.GLoad, isa.GLoadIndexed, isa.ParallelGLoadIndexed:
		t.loadHeap(op)
	case isa.GStore, isa.GStoreIndexed, isa.ParallelGStoreIndexed:
		t.storeHeap(op)
	case isa.Br, isa.BrT, isa.BrF, isa.Call, isa.Ret, isa.Halt, opEnter, opLeave:
		t.leave(op)
	default:
		a, b := t.pop(), t.pop()
		t.settleBeforeTest()
		t.arithmetic(op, a, b)
	}
}

// copy pushes the value at an offset again, reading a heap only once.
func (t *translator) copy(offset int) {
	if t.stack[offset].from == fromOwn {
		t.settle(offset)
	}
	t.push(t.stack[offset])
}

func (t *translator) store(offset int) {
	value := t.pop()
	for other, o := range t.stack {
		if o == register(offset) && other != offset {
			t.settle(other)
		}
	}
	t.move(offset, value)
	t.stack[offset] = register(offset)
}

// settle puts the value at an offset in its own register.
func (t *translator) settle(offset int) {
	if o := t.stack[offset]; o != register(offset) {
		t.emit(instruction{Op: opMove, a: o, result: int32(offset)})
		t.stack[offset] = register(offset)
	}
}

// settleFor settles the values that a block which may come next expects in registers.
func (t *translator) settleFor(targets ...int) {
	for slot := range len(t.stack) - t.offset(0) {
		if slices.ContainsFunc(targets, func(at int) bool { return t.flow[at].stack[slot] == unknown }) {
			t.settle(t.offset(slot))
		}
	}
}

func (t *translator) loadHeap(op isa.Op) {
	if op == isa.GLoad {
		op = isa.GLoadIndexed
		t.push(constant(0))
	}
	index := t.pop()
	if op == isa.ParallelGLoadIndexed && index.from == fromItem {
		t.push(t.own(t.node.word))
		return
	}
	t.compute(instruction{Op: op, a: index, constant: t.node.word})
}

func (t *translator) storeHeap(op isa.Op) {
	value, index := t.pop(), constant(0)
	if op == isa.GStore {
		op = isa.GStoreIndexed
	} else {
		index = t.pop()
	}
	for offset, o := range t.stack {
		if o.from == fromOwn { // must be read before the store can change it
			t.settle(offset)
		}
	}
	if op != isa.ParallelGStoreIndexed || index.from != fromItem {
		t.emit(instruction{Op: op, a: value, b: index, constant: t.node.word, result: noRegister})
		return
	}
	if in := t.producer(value); in != nil && in.ToHeap != noHeap {
		t.emit(instruction{Op: opMove, a: value, result: noRegister})
		t.last().ToHeap = t.node.word
		return
	}
	t.yield(value).ToHeap = t.node.word
}

// leave ends the block, unless the way leads straight on.
func (t *translator) leave(op isa.Op) {
	n := t.node
	switch op {
	case isa.Halt:
		t.close(exit{Then: thenHalt})
	case isa.Ret:
		t.keepResult()
		t.settle(0)
		t.close(exit{Then: ThenReturn})
	case isa.Call:
		base := t.offset(n.slot)
		arguments := len(t.stack) - base
		for offset := base; offset < len(t.stack); offset++ {
			t.settle(offset)
		}
		t.stack = t.stack[:base]
		t.settleFor(t.at + 1)
		e := branch(n)
		e.Then, e.frame, e.shift, e.arguments = thenCall, n.frame, base, arguments
		t.close(e)
	case isa.Br, opEnter, opLeave:
		if op == opLeave {
			t.keepResult()
		}
		if !fallsThrough(t.flow, t.at) {
			t.jump(branch(n))
		}
	default:
		t.choose(span{machine.JumpsOn(op), machine.JumpsOn(op)})
	}
}

// settleBeforeTest does now what a branch on the coming result would do, so that the result need not be put aside.
func (t *translator) settleBeforeTest() {
	if next := &t.flow[t.at+1]; !t.labels[t.at+1] && (next.op == isa.BrT || next.op == isa.BrF) {
		t.settleFor(next.target, t.at+2)
	}
}

// choose ends the block with a conditional branch, which lanes take if the top lies in taken.
func (t *translator) choose(taken span) {
	e := exit{target: t.at + 1, leaving: taken, LeaveTo: t.node.target}
	if closesLoop(t.flow, t.at) {
		e = branch(&t.flow[t.at+1])
		e.leaving, e.LeaveTo = taken, t.node.target
	} else if t.node.target <= t.at {
		e = branch(t.node)
		e.leaving, e.LeaveTo = taken.others(), t.at+1
	}
	condition := t.pop()
	t.settleFor(e.target, e.LeaveTo)
	t.yield(condition)
	e.Leaves, e.Then = true, thenJump
	t.close(e)
}

// keepResult replaces a function's frame with its top value.
func (t *translator) keepResult() {
	value, offset := t.pop(), t.offset(t.node.slot)
	t.stack = t.stack[:offset]
	if value.from == fromRegister && int(value.value) > offset {
		t.move(offset, value)
		value = register(offset)
	}
	t.push(value)
}

// branch is the exit that always takes a node's jump.
func branch(n *node) exit {
	return exit{target: n.target, cost: n.cost, exitAddress: n.address}
}

func (t *translator) jump(e exit) {
	t.settleFor(e.target)
	e.Then = thenJump
	t.close(e)
}

func (t *translator) close(e exit) {
	if t.last() == nil {
		t.emit(instruction{Op: opMove, result: noRegister})
	}
	t.last().exit, t.open = e, false
}
