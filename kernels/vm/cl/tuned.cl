// The tuned interpreter. It runs register code, which the host makes from any
// verified program, and pays for each dispatch once for all its lanes.
//
// An instruction fetches up to two operands, operates, and may then write a
// register, write the work item's own element of a heap, and jump. The result stays
// in the accumulator for the next instruction. The host defines the FROM_, THEN_
// and extra OP_ codes, and REGISTERS, the program's stack-size class. The codes
// share a word: the operation, OTHERS_WAIT, the sources of a and b from bits 8 and 13,
// the heap to write from bit 18, KEEPS_B, how to go on from bit 21, and an IS_ bit for
// each of the commonest operations, which are found sooner so than by a switch.
//
// Each lane has a place: its frame and its instruction. The lanes at the lowest
// place run and the others wait. Deeper frames sort lower, so lanes that part at a
// branch or call join again as soon as they can, and running lanes share one frame.

typedef struct {
    int4 work;  // the codes, operand a, operand b, the register to write
    int4 check; // a constant, the stack addresses of the operation and of the jump, the jump's cost
                // A cost is that of the target if equal, and a negative one that of the other.
    int4 jump;  // the value to test for, the targets if equal and if not, the register for b
                // A call has how far the frame pointer moves, its target, and how far the registers move.
                // A guard has the value to test for, the constant to return, and -1 to return if they differ.
                // Where the other lanes go on stands in place of its address.
} Instruction;

// A place holds the machine's frame pointer, the frame's first register, and the instruction.
#define PLACE(fp, base, pc) ((STACK_WORDS - 1 - (fp)) << 23 | (base) << 15 | (pc))
#define FRAME_OF(place) (STACK_WORDS - 1 - ((place) >> 23))
#define BASE_OF(place) ((place) >> 15 & 255)
#define PC_BITS 0x7fff
#define RUNNING AMONG(running)

// Only the class as large as the stack has calls. On a GPU the first NEAR registers lie in local memory,
// which an index reaches without a branch, and which leaves hardware registers for more threads.
#define CALLS (REGISTERS == STACK_WORDS)
#define IS_NEAR(r) (NEAR > 0 && (!CALLS || (r) < NEAR))
#define NEAR_RUN(run) near[(r * (LANES / 4) + (run)) * STRIDE]
#define SET_NEAR_RUN(run, part) NEAR_RUN(run) = values.part;

INLINE lanes get(__local int4 *near, lanes *far, int r) {
    if (IS_NEAR(r)) return RUNS(NEAR_RUN);
    return far[r];
}

INLINE void set(__local int4 *near, lanes *far, int r, lanes values) {
    if (IS_NEAR(r)) { EACH_RUN(SET_NEAR_RUN) }
    else far[r] = values;
}

// These expand inside the kernel. FROM_RESULT and FROM_ITEM add their value, which is 0:
// otherwise the compiler copies them ahead of time, for instructions that never ask.
#define IN_FRAME(number) ((number) + (CALLS ? BASE_OF(place) : 0))
#define READ(number) get(near, far, IN_FRAME(number))
#define WRITE_AMONG(chosen, number, values)                              \
    set(near, far, IN_FRAME(number), AMONG(chosen) ? (values) : READ(number));
#define WRITE(number, values)                                            \
    if (work.x & OTHERS_WAIT) {                                          \
        WRITE_AMONG(running, number, values)                             \
    } else set(near, far, IN_FRAME(number), values);
#define FETCH(to, from, value)                                           \
    if ((from) & FROM_REGISTER) to = READ(value);                        \
    else if (from) {                                                     \
        if ((from) & FROM_CONSTANT) to = (lanes)(value);                 \
        else if ((from) & FROM_RESULT) to = a + (value);                 \
        else if ((from) & FROM_OWN) to = load_own(HEAP(value) + first);  \
        else to = first + (value) + OFFSETS;                             \
    }
#define DIVIDE_SMALL(s) quotient.s = divide_small(a.s, b.s);
#define FAIL(chosen, address, overBudget) {                              \
    const int failed = (chosen);                                         \
    if (failed != 0) report(status, first + first_offset(failed), address, overBudget); \
    running &= ~failed;                                                  \
}
#define IF_RUNNING(s) if (running & LANE_BITS.s)
#define AT_INDEX(s, access) IF_RUNNING(s) { int heap = number; uint index = b.s; locate(&heap, &index, size); access; }
#define GATHER(s) AT_INDEX(s, a.s = HEAP(heap)[index])
#define SCATTER(s) AT_INDEX(s, HEAP(heap)[index] = a.s)
#define PRINT(s) IF_RUNNING(s) print_value(status, printed, b.s, a.s);
#define STORE_LANE(s) IF_RUNNING(s) heap[OFFSETS.s] = a.s;

// inputs has a bit for each of heaps 0 and 1 whose own elements start in the first registers, and DRIFTS.
__kernel void interpret(MACHINE_PARAMETERS, __global const Instruction *restrict code, int inputs, __local int4 *file) {
    __local int4 *const near = file + get_local_id(0);
    lanes far[REGISTERS + 2];
#if CALLS
    int returns[STACK_WORDS / 3 + 1];
#endif
    const int first = first_item();
    if (first >= items) return;
    if ((inputs & 3) == 3) { // both loads in flight at once
        const lanes x = load_own(heap0 + first), y = load_own(heap1 + first);
        set(near, far, 0, x);
        set(near, far, 1, y);
    } else if (inputs & 3) {
        set(near, far, 0, load_own(HEAP((inputs & 3) - 1) + first));
    }
    int place = PLACE(0, 0, 0), pc = 0;
    int running = first + first_offset(1 << (LANES - 1)) < items ? ALL_LANES : WHERE(OFFSETS < items - first);
    Waiting waiting = {{STOPPED, 0}, 0};
    Party parties[LANES];
    lanes left = budget;
    // No lane has less than floor left, so until it is negative none needs checking.
    int floor = budget, poll = max(budget - POLL_WORDS, 0);

    for (;;) {
#ifdef WARPS_AGREE
        // Threads that recurse, or branch inside a loop, would drift apart, and the warp would run each on its own.
        if (CALLS || (inputs & DRIFTS)) {
            int warpPlace;
            asm volatile("redux.sync.min.s32 %0, %1, 0xffffffff;" : "=r"(warpPlace) : "r"(place));
            if (warpPlace != place) continue;
        }
#endif
        __global const Instruction *in;
        int codes, then;
        lanes a = 0;
        do { // one basic block
            in = code + pc++;
            const int4 work = in->work;
            const int op = work.x & 63, toHeap = work.x >> 18 & 3;
            codes = work.x, then = work.x >> 21 & 7;

            lanes b; // every operation that uses it has a source for it
            if ((work.x >> 8 & work.x >> 13) & FROM_OWN) { // both loads in flight at once
                a = load_own(HEAP(work.y) + first);
                b = load_own(HEAP(work.z) + first);
            } else {
                FETCH(b, work.x >> 13 & 31, work.z)
                FETCH(a, work.x >> 8 & 31 & ~FROM_RESULT, work.y)
            }
            if (work.x & KEEPS_B) { WRITE(in->jump.w, b) }

            if (work.x & (IS_IADD | IS_ISUB)) a = SIGNED(UNSIGNED(a) + UNSIGNED(b) * (work.x & IS_IADD ? 1u : ~0u));
            else if (work.x & IS_MULTIPLY_ADD) a = SIGNED(UNSIGNED(a) * UNSIGNED(b) + (uint)in->check.x);
            else if (work.x & IS_ILT) a = (a < b) & 1;
            else if (op != OP_MOVE) switch (op) {
            case OP_IDIV:
            case OP_REMAINDER: {
#ifdef SMALL_DIVISION
                if ((uint)bits_of_any(RUNNING ? a | SIGNED(UNSIGNED(b) - 1) : (lanes)0) < SMALL_DIVISION) {
                    lanes quotient;
                    EACH_LANE(DIVIDE_SMALL)
                    a = op == OP_IDIV ? quotient : SIGNED(UNSIGNED(a) - UNSIGNED(quotient) * UNSIGNED(b));
                    break;
                }
#endif
                // Waiting lanes hold anything, and neither 0 nor -1 may reach the hardware.
                b = RUNNING ? b : (lanes)1;
                if (lowest(b) > 0 && lowest(a) >= 0) { // unsigned division is the cheaper
                    if (op == OP_IDIV) a = SIGNED(UNSIGNED(a) / UNSIGNED(b));
                    else a = SIGNED(UNSIGNED(a) % UNSIGNED(b));
                    break;
                }
                FAIL(WHERE(b == 0), in->check.y, 0)
                a = b == -1 ? SIGNED(-UNSIGNED(a)) : a;
                b = b == 0 || b == -1 ? (lanes)1 : b;
                a = op == OP_IDIV ? a / b : a % b;
                break;
            }
            case OP_IEQ: a = (a == b) & 1; break;
            case OP_LSHIFT: a = SIGNED(UNSIGNED(a) << 1); break;
            case OP_RSHIFT: a >>= 1; break;
            case OP_FADD: a = float_bits(FLOATS(a) + FLOATS(b)); break;
            case OP_FSUB: a = float_bits(FLOATS(a) - FLOATS(b)); break;
            case OP_FMUL: a = float_bits(FLOATS(a) * FLOATS(b)); break;
            case OP_FDIV: a = float_bits(FLOATS(a) / FLOATS(b)); break;
            case OP_FLT: a = (FLOATS(a) < FLOATS(b)) & 1; break;
            case OP_FEQ: a = (FLOATS(a) == FLOATS(b)) & 1; break;
            case OP_I2F: a = SIGNED(TO_FLOATS(a)); break;
            case OP_F2I: a = truncate_floats(FLOATS(a)); break;
            case OP_PRINT: EACH_LANE(PRINT) break;
            default: { // the four indexed instructions: b is the index, and a the value to store
                const bool whole = op == OP_GLOAD_INDEXED || op == OP_GSTORE_INDEXED;
                const int number = whole ? WHOLE_HEAP : in->check.x;
                b = SIGNED(UNSIGNED(b) + (uint)(whole ? in->check.x : 0));
                FAIL(running & WHERE(UNSIGNED(b) >= (uint)(whole ? 3 * size : size)), in->check.y, 0)
                if (op == OP_GLOAD_INDEXED || op == OP_PARALLEL_GLOAD_INDEXED) { EACH_LANE(GATHER) }
                else { EACH_LANE(SCATTER) }
            }
            }

            if (work.w != NO_REGISTER) { WRITE(work.w, a) }
            if (toHeap != NO_HEAP) {
                __global int *heap = HEAP(toHeap) + first;
                if (running == ALL_LANES) store_own(heap, a);
                else { EACH_LANE(STORE_LANE) }
            }
        } while (then == THEN_NEXT);

        // The running lanes go on at place, and some may part from them.
        Party parting = {0, 0};
        const int frame = CALLS ? place & ~PC_BITS : PLACE(0, 0, 0);
        if (then == THEN_JOIN) {
            place = frame | pc;
            if (waiting.head.place == place) running |= stop_waiting(&waiting, parties).lanes;
            continue;
        } else if (then == THEN_SKIP) {
            place = frame | in->jump.y;
        } else if (then == THEN_HALT) {
            if (waiting.head.place == STOPPED) return;
            running = 0;
#if CALLS
        } else if (then == THEN_RETURN) {
            place = returns[FRAME_OF(place) / 3];
        } else if (then == THEN_GUARD) {
            const int4 jump = in->jump;
            parting.place = returns[FRAME_OF(place) / 3];
            parting.lanes = running & (WHERE(a == jump.x) ^ jump.z);
            if (codes & RETURNS_CONSTANT) { WRITE_AMONG(parting.lanes, 0, (lanes)jump.y) }
            running &= ~parting.lanes;
            place = frame | in->check.z;
#endif
        } else {
            const int4 jump = in->jump, check = in->check;
            int paying = running;
            if (!CALLS || then == THEN_JUMP) {
                if (jump.y != jump.z) {
                    const int equal = WHERE(a == jump.x);
                    paying &= check.w > 0 ? equal : ~equal;
                    parting.place = frame | max(jump.y, jump.z);
                    parting.lanes = running & (jump.y > jump.z ? equal : ~equal);
                }
                place = frame | min(jump.y, jump.z);
            }
#if CALLS
            else {
                const int callee = FRAME_OF(place) + jump.x;
                if (callee + 1 + frameWords > STACK_WORDS) {
                    FAIL(running, check.z, 0)
                    paying = 0;
                } else {
                    returns[callee / 3] = frame | pc;
                    place = PLACE(callee, BASE_OF(place) + jump.z, jump.y);
                }
            }
#endif
            if (check.w != 0) {
                const int cost = abs(check.w);
                left = AMONG(paying) ? left - cost : left;
                if ((floor -= cost) < poll) {
                    FAIL(WHERE(left < 0), check.z, 1)
                    if (overtaken(status, first)) return;
                    left = left < 0 ? (lanes)budget : left;
                    parting.lanes &= running;
                    floor = lowest(left);
                    poll = max(floor - POLL_WORDS, 0);
                }
            }
            if (CALLS && then == THEN_CALL && paying != 0) { // nobody waits in a frame so deep
                pc = jump.y;
                continue;
            }
            running &= ~parting.lanes;
        }
        if (parting.lanes != 0) wait_in(&waiting, parties, parting);
        const Party moved = {place, running}, next = next_to_run(&waiting, parties, moved);
        if (next.place == STOPPED) return;
        place = next.place, running = next.lanes, pc = place & PC_BITS;
    }
}
