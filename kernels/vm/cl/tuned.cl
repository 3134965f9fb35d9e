// The tuned interpreter. It runs register code, which the host makes from any
// verified program, and pays for each dispatch once for all its lanes.
//
// An instruction fetches up to two operands, operates, and may then write a register, write the
// work item's own element of a heap, and jump. The result stays in the accumulator for the next
// instruction. The host defines REGISTERS, the program's stack-size class, and the codes: see encode.go.
//
// A place is a frame and an instruction, and deeper frames sort lower. A lane that has jumped
// waits until the interpreter reaches its place. So lanes join again at no cost, and running lanes share
// one frame. Waiting lanes compute too; the host marks the writes that would harm them.

// What most instructions need lies in one load.
typedef struct {
    int4 work;     // the codes; a's register, the result's and the operation's stack address; b; a constant
    int4 exit;     // the lowest result that leaves, how many above it do too; their target and the jump's; its cost
    int4 rare;     // the register for b, the jump's stack address; how far a call moves the frame and the registers
    int4 splat[2]; // a constant b, ready to load: to spread it would take a branch
} Instruction;

#define REGISTER_A (work.y & 511)
#define RESULT (work.y >> 9 & 511)
#define ADDRESS (work.y >> 18)
#define LEAVE_TO (exit.z & PC_BITS)
#define TARGET (exit.z >> 16 & INT_MAX) // a halt's is -1, which makes STOPPED

// A place holds the machine's frame pointer, the frame's first register, and the instruction.
#define PLACE(fp, base, pc) ((STACK_WORDS - 1 - (fp)) << 23 | (base) << 15 | (pc))
#define FRAME_OF(place) (STACK_WORDS - 1 - ((place) >> 23))
#define BASE_OF(place) ((place) >> 15 & 255)
#define PC_BITS 0x7fff
#define STOPPED INT_MAX
#define RUNNING (resume <= place)

// Threads of a warp that drifted apart would each run on their own, so they keep to one place.
INLINE int lowest_of_all(lanes v) {
    int least = lowest(v);
#ifdef WARPS_AGREE
    asm volatile("redux.sync.min.s32 %0, %0, 0xffffffff;" : "+r"(least));
#endif
    return least;
}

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

// The host works out the factor: see reciprocal in encode.go.
INLINE lanes divide_by_constant(lanes a, int divisor, int factor) {
    const int shift = 31 - clz(divisor - 1);
    return ((mul_hi(a, (lanes)factor) + a) >> shift) - (a >> 31);
}

// These expand inside the kernel.
#define IN_FRAME(number) ((number) + (CALLS ? BASE_OF(place) : 0))
#define READ(number) get(near, far, IN_FRAME(number))
#define WRITE(number, values) set(near, far, IN_FRAME(number), values)
#define WRITE_RUNNING(number, values) WRITE(number, RUNNING ? (values) : READ(number))
#define SPLAT_RUN(run) in->splat[(run) % 2]
#define DIVIDE_SMALL(s) quotient.s = divide_small(a.s, b.s);
#define FAIL(condition, address, overBudget) {                           \
    const lanes failing = (condition);                                   \
    const int offset = lowest(failing ? OFFSETS : (lanes)INT_MAX);       \
    if (offset != INT_MAX) report(status, first + offset, address, overBudget); \
    resume = failing ? (lanes)STOPPED : resume;                          \
}
#define IF_RUNNING(s) if (resume.s <= place)
#define AT_INDEX(s, access) IF_RUNNING(s) { int heap = number; uint index = at.s; locate(&heap, &index, size); access; }
#define GATHER(s) AT_INDEX(s, a.s = HEAP(heap)[index])
#define SCATTER(s) AT_INDEX(s, HEAP(heap)[index] = a.s)
#define LOOK_UP(s) a.s = table[at.s];
#define PRINT(s) IF_RUNNING(s) print_value(status, printed, first + OFFSETS.s, a.s);
#define STORE_LANE(s) IF_RUNNING(s) heap[OFFSETS.s] = a.s;

#ifdef CANONICAL_NAN
#define ARITHMETIC_BITS SIGNED
#else
#define ARITHMETIC_BITS bits_of_floats
#endif

// inputs has a bit for each of heaps 0 and 1 whose own elements start in the first registers.
__kernel void interpret(MACHINE_PARAMETERS, __global const Instruction *restrict code, int inputs, __local int4 *file) {
    __local int4 *const near = file + get_local_id(0);
    lanes far[REGISTERS + SPARE_REGISTERS];
#if CALLS
    int returns[STACK_WORDS / 3 + 1];
#endif
    const int first = first_item();
    if (inputs == 3) { // both loads in flight at once
        const lanes x = load_own(heap0 + first), y = load_own(heap1 + first);
        set(near, far, 0, x);
        set(near, far, 1, y);
    } else if (inputs) {
        set(near, far, 0, load_own(HEAP(inputs - 1) + first));
    }
    int place = PLACE(0, 0, 0);
    // A lane runs while the interpreter is at this place or past it.
    lanes resume = OFFSETS < items - first ? (lanes)0 : (lanes)STOPPED;
    lanes left = budget, a = 0, b = 0;
    // No lane has less than floor left, so until it is negative none needs checking.
    int floor = budget, poll = max(budget - POLL_WORDS, 0);

    for (;;) {
        __global const Instruction *const in = code + (place & PC_BITS);
        const int4 work = in->work;
        const int codes = work.x, scalar = work.w;
        if (codes & A_FROM_REGISTER) a = READ(REGISTER_A);
        if (codes & B_FROM_REGISTER) b = READ(work.z);
        if (codes & B_IS_CONSTANT) b = RUNS(SPLAT_RUN);

        const int op = codes & OP_BITS;
        if (codes & IS_SCALE) a = SIGNED(UNSIGNED(a) * (uint)work.z + (uint)scalar);
        else if (codes & IS_ADD_SCALED) a = SIGNED(UNSIGNED(a) + UNSIGNED(b) * (uint)scalar);
        else if (codes & IS_MULTIPLY_ADD) a = SIGNED(UNSIGNED(a) * UNSIGNED(b) + (uint)scalar);
        else if (op != OP_MOVE) switch (op) {
        case OP_THREAD_ID: a = first + scalar + OFFSETS; break;
        case OP_OWN: a = load_own(HEAP(scalar) + first); break;
        case OP_ILT: a = a < b ? (lanes)1 : (lanes)0; break;
        case OP_IEQ: a = a == b ? (lanes)1 : (lanes)0; break;
        case OP_RSHIFT: a >>= 1; break;
        case OP_FADD: a = ARITHMETIC_BITS(FLOATS(a) + FLOATS(b)); break;
        case OP_FSUB: a = ARITHMETIC_BITS(FLOATS(a) - FLOATS(b)); break;
        case OP_FMUL: a = ARITHMETIC_BITS(FLOATS(a) * FLOATS(b)); break;
        case OP_FDIV: a = bits_of_floats(FLOATS(a) / FLOATS(b)); break;
        case OP_FLT: a = FLOATS(a) < FLOATS(b) ? (lanes)1 : (lanes)0; break;
        case OP_FEQ: a = FLOATS(a) == FLOATS(b) ? (lanes)1 : (lanes)0; break;
        case OP_I2F: a = SIGNED(TO_FLOATS(a)); break;
        case OP_F2I: a = truncate_floats(FLOATS(a)); break;
        case OP_PRINT: EACH_LANE(PRINT) break;
        case OP_DIVIDE_BY_CONSTANT: a = divide_by_constant(a, work.z, scalar); break;
        case OP_REMAINDER_BY_CONSTANT:
            a = SIGNED(UNSIGNED(a) - UNSIGNED(divide_by_constant(a, work.z, scalar)) * (uint)work.z);
            break;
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
            lanes divisor = RUNNING ? b : (lanes)1;
            if (lowest(divisor) <= 0) {
                FAIL(divisor == 0, ADDRESS, 0)
                a = divisor == -1 ? SIGNED(-UNSIGNED(a)) : a;
                divisor = divisor == 0 || divisor == -1 ? (lanes)1 : divisor;
            }
            const lanes quotient = a / divisor;
            a = op == OP_IDIV ? quotient : SIGNED(UNSIGNED(a) - UNSIGNED(quotient) * UNSIGNED(divisor));
            break;
        }
        case OP_PARALLEL_GLOAD_INDEXED: {
            __global const int *const table = HEAP(scalar);
            ulanes at = UNSIGNED(RUNNING ? a : (lanes)0);
            if (highest_index(at) >= size) {
                FAIL(at >= (uint)size, ADDRESS, 0)
                at = min(at, (uint)size - 1);
            }
            EACH_LANE(LOOK_UP)
            break;
        }
        default: { // the other indexed instructions: a store has its index in b
            const bool whole = op != OP_PARALLEL_GSTORE_INDEXED;
            const int number = whole ? WHOLE_HEAP : scalar;
            const ulanes at = UNSIGNED(op == OP_GLOAD_INDEXED ? a : b) + (uint)(whole ? scalar : 0);
            FAIL(RUNNING && at >= (uint)(whole ? 3 * size : size), ADDRESS, 0)
            if (op == OP_GLOAD_INDEXED) { EACH_LANE(GATHER) }
            else { EACH_LANE(SCATTER) }
        }
        }

        if (codes & WRITES) WRITE(RESULT, a);
        if (!(codes & DOES_MORE)) {
            place++;
            continue;
        }
        if (codes & WRITES_RUNNING) WRITE_RUNNING(RESULT, a);
        if (codes & KEEPS_B) WRITE_RUNNING(in->rare.x, b);
        if (codes & STORES) {
            __global int *const heap = HEAP(codes >> HEAP_SHIFT & 3) + first;
            if (highest(resume) <= place) store_own(heap, a);
            else { EACH_LANE(STORE_LANE) }
            if (codes & ENDS) return;
        }
        if (!(codes & (LEAVES | GOES))) {
            place++;
            continue;
        }

        const int frame = CALLS ? place & ~PC_BITS : PLACE(0, 0, 0);
        const int4 exit = in->exit;
        if (codes & LEAVES) {
            resume = RUNNING && UNSIGNED(a) - (uint)exit.x <= (uint)exit.y ? (lanes)(frame | LEAVE_TO) : resume;
            if (codes & KEEPS_B_LATER) WRITE_RUNNING(in->rare.x, b);
        }
        if (!(codes & GOES)) {
            place = max(place + 1, lowest_of_all(resume));
        } else {
            int target = frame | TARGET;
#if CALLS
            if (codes & RETURNS) target = returns[FRAME_OF(place) / 3];
            if (codes & IS_CALL) {
                const int4 rare = in->rare;
                const int callee = FRAME_OF(place) + rare.z;
                if (callee + 1 + frameWords > STACK_WORDS) FAIL(RUNNING, in->rare.y, 0)
                else returns[callee / 3] = place + 1, target = PLACE(callee, BASE_OF(place) + rare.w, TARGET);
            }
#endif
            if (exit.w != 0) {
                left = RUNNING ? left - exit.w : left;
                if ((floor -= exit.w) < poll) {
                    FAIL(left < 0, in->rare.y, 1)
                    if (overtaken(status, first)) resume = STOPPED;
                    left = left < 0 ? (lanes)budget : left;
                    floor = lowest_of_all(left);
                    poll = max(floor - POLL_WORDS, 0);
                }
            }
            resume = RUNNING ? (lanes)target : resume;
            place = lowest_of_all(resume);
        }
        if (place == STOPPED) return;
    }
}
