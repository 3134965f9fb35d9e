package vm

import isa "github.com/pulsereport/pulsereport/kernels/vm"

// These add to the block being translated, folding work into the instructions
// that are already there where they can. Their operands have just been popped.

// last returns the block's latest instruction, or nil.
func (t *translator) last() *instruction {
	if len(t.code) == t.block {
		return nil
	}
	return &t.code[len(t.code)-1]
}

// producer returns the latest instruction if o is its result, or nil.
func (t *translator) producer(o operand) *instruction {
	if in := t.last(); in != nil && o == register(int(in.result)) {
		return in
	}
	return nil
}

// spent is like producer, but only if nothing on the stack still holds the result.
func (t *translator) spent(o operand) *instruction {
	if int(o.value) < len(t.stack) {
		return nil
	}
	return t.producer(o)
}

func (t *translator) emit(in instruction) {
	for _, o := range []operand{in.a, in.b} {
		if before := t.spent(o); before != nil {
			before.transient = true
		}
	}
	in.address, in.toHeap, in.keepB, in.starts = t.node.address, noHeap, noRegister, t.last() == nil
	t.code = append(t.code, in)
}

// compute pushes the result of an operation.
func (t *translator) compute(in instruction) {
	in.result = int32(len(t.stack))
	if !t.fuseAddend(in) && !t.fuseRemainder(in) {
		t.emit(in)
	}
	t.push(register(len(t.stack)))
}

// move writes a value to a register.
func (t *translator) move(offset int, value operand) {
	if in := t.spent(value); in != nil {
		in.result = int32(offset)
		return
	}
	// A loop that shifts its variables, as in (x, y) = (y, f(x, y)), copies what it has just fetched.
	if in := t.last(); in != nil && in.b == value && value.from == fromRegister && in.keepB == noRegister &&
		in.result != value.value && in.result != int32(offset) {
		in.keepB = int32(offset)
		return
	}
	t.emit(instruction{op: opMove, a: value, result: int32(offset)})
}

// yield makes the latest instruction leave a value in the accumulator, and returns it.
func (t *translator) yield(value operand) *instruction {
	if in := t.spent(value); in != nil {
		in.result = noRegister
	} else if t.producer(value) == nil {
		t.emit(instruction{op: opMove, a: value, result: noRegister})
	}
	return t.last()
}

// product returns the latest instruction if o is its result and it may be changed.
func (t *translator) product(o operand) *instruction {
	if in := t.spent(o); in != nil && in.op == opMultiplyAdd && in.toHeap == noHeap {
		return in
	}
	return nil
}

// fuseAddend folds the addition of a constant into the multiplication before it.
func (t *translator) fuseAddend(add instruction) bool {
	addend, other := add.a, add.b
	if addend.from != fromConstant {
		addend, other = other, addend
	}
	multiply := t.product(other)
	if add.op != isa.IAdd || addend.from != fromConstant || multiply == nil {
		return false
	}
	multiply.constant += addend.value
	multiply.result = add.result
	return true
}

// fuseRemainder recognises x − (x ÷ y) × y, for which stack code has no instruction.
func (t *translator) fuseRemainder(subtract instruction) bool {
	multiply := t.product(subtract.b)
	if subtract.op != isa.ISub || multiply == nil || multiply.constant != 0 || multiply.starts || multiply.keepB != noRegister {
		return false
	}
	divide := &t.code[len(t.code)-2]
	x, y, quotient := divide.a, divide.b, register(int(divide.result))
	factors := [2]operand{multiply.a, multiply.b}
	if divide.op != isa.IDiv || !divide.transient || divide.toHeap != noHeap || divide.keepB != noRegister || subtract.a != x ||
		(factors != [2]operand{quotient, y} && factors != [2]operand{y, quotient}) ||
		x == quotient || y == quotient || x == subtract.b {
		return false
	}
	divide.op, divide.result, divide.transient = opRemainder, subtract.result, false
	t.code = t.code[:len(t.code)-1]
	return true
}
