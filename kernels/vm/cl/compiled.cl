// What surrounds a program that the host has translated to OpenCL C. The host defines SIZE, ITEMS,
// BUDGET and FRAME_WORDS, so that checks fold into constants, and the layout: an OpenCL work item
// runs LANES (1 or 4) of the machine's in turn, or if WIDE all at once.
// LOADED and STORED have a bit for each heap whose own elements it loads before them, or stores
// after them, in one access. SPENDS_MUCH says that the main program has a loop, and DRAFTS that
// there is a draft to run in its place: see draft.go and wide.go.

typedef struct {
    int heap0, heap1, heap2;
    bool written0, written1, written2;
} Own;

// A slot of the stack holds its value twice, and the compiler keeps the form that is used.
// So a float that only goes into other floats never has its NaN made the machine's.
typedef struct {
    int bits;
    float real;
} Slot;

#define SET(slot, value) { slot.bits = (value); slot.real = as_float(slot.bits); }
#define SET_REAL(slot, value) { slot.real = (value); slot.bits = float_bits(slot.real); }

// Why code stopped. From 0 on it is a fault: twice its address, and 1 more for a spent budget.
#define RETURNED -1
#define HALTED -2
#define STOP(why) { stop = (why); goto stopped; }

#define SPEND(cost, address) if ((left -= (cost)) < 0) STOP(2 * (address) + 1)

// Once a lower work item has failed, the others need not start: each might spend its whole budget.
// Looking at that in a loop would double its time, and looking at one word would crowd a GPU's memory,
// so there are copies of it.
#define LOWEST_COPY(n) status[STATUS_COPIES + (n) % COPIES * COPY_WORDS]
#define OVERTAKEN(item) (LOWEST_COPY(get_group_id(0)) < (item))

// These leave a ÷ b in the slot b.
#define DIVIDE(a, b, address) {                                          \
    if (b.bits == 0) STOP(2 * (address))                                 \
    SET(b, b.bits == -1 ? (int)(0u - (uint)a.bits) : a.bits / b.bits)    \
}
#ifdef SMALL_DIVISION
#define DIVIDE_BY_VARIABLE(a, b, address) {                              \
    int quotient = divide_small(a.bits, b.bits);                         \
    if (((uint)a.bits | ((uint)b.bits - 1)) >= SMALL_DIVISION) {         \
        DIVIDE(a, b, address)                                            \
        quotient = b.bits;                                               \
    }                                                                    \
    SET(b, quotient)                                                     \
}
#else
#define DIVIDE_BY_VARIABLE DIVIDE
#endif

#define ELEMENT HEAP(heap)[index]
#define AT(number, where, address, access) {                             \
    int heap = (number);                                                 \
    uint index = (where);                                                \
    if (!locate(&heap, &index, SIZE)) STOP(2 * (address))                \
    access;                                                              \
}

#define CHECK_CALL(frame, cost, address)                                 \
    if (fp + (frame) + 1 + FRAME_WORDS > STACK_WORDS) STOP(2 * (address)) \
    SPEND(cost, address)

#define SHARED_PARAMETERS                                                \
    __global int *heap0, __global int *heap1, __global int *heap2,       \
    volatile __global int *status, __global int2 *printed, int *stack
#define SHARED_ARGUMENTS heap0, heap1, heap2, status, printed, stack

// The routines take their arguments from the start of the stack.
#define ROUTINES static __attribute__((noinline)) int4 routines(SHARED_PARAMETERS, int item, int caller, int fp, int left)
#define BEGIN_ROUTINES int sp = 0, result = 0, stop = RETURNED; if (OVERTAKEN(item)) STOP(HALTED)
#define END_ROUTINES stopped: return (int4)(result, stop, left, 0);
#define CALL_ROUTINE(result, caller, frame) {                            \
    int4 outcome = routines(SHARED_ARGUMENTS, item, caller, frame, left); \
    if (outcome.y != RETURNED) STOP(outcome.y)                           \
    SET(result, outcome.x)                                               \
    left = outcome.z;                                                    \
}

#define MAIN_PROGRAM INLINE int main_program(SHARED_PARAMETERS, int item, Own *own)
#define DRAFT_PROGRAM INLINE int draft_program(SHARED_PARAMETERS, int item, Own *own)
#define BEGIN_MAIN const int fp = 0; int stop, left = BUDGET;
#define END_MAIN stopped: return stop;

// The host puts the translated program here.

// The host pads the heaps, so a whole vector can always be loaded.
#if LANES == 4
#define LOAD(n) if (LOADED >> n & 1) {                                   \
    int4 v = ((__global const int4 *)heap##n)[id];                       \
    a.heap##n = v.x, b.heap##n = v.y, c.heap##n = v.z, d.heap##n = v.w;  \
}
#define STORE(n) if (STORED >> n & 1) {                                  \
    if (a.written##n & b.written##n & c.written##n & d.written##n) {     \
        ((__global int4 *)heap##n)[id] = (int4)(a.heap##n, b.heap##n, c.heap##n, d.heap##n); \
    } else {                                                             \
        STORE_LANE(n, a, 0) STORE_LANE(n, b, 1) STORE_LANE(n, c, 2) STORE_LANE(n, d, 3) \
    }                                                                    \
}
#else
#define LOAD(n) if (LOADED >> n & 1) a.heap##n = heap##n[id];
#define STORE(n) STORE_LANE(n, a, 0)
#endif
#define STORE_LANE(n, own, lane) if (own.written##n) heap##n[first + lane] = own.heap##n;
#define LOAD_LANE(n, own, lane) if (LOADED >> n & 1) own.heap##n = heap##n[first + lane];
#if DRAFTS
#define FIRST_TRY draft_program
#else
#define FIRST_TRY main_program
#endif
#define RUN(own, lane)                                                   \
    if (stop < 0 && lane < LANES && (ITEMS % LANES == 0 || first + lane < ITEMS)) \
        stop = FIRST_TRY(SHARED_ARGUMENTS, item = first + lane, &own);

__kernel void run_program(__global int *restrict heap0, __global int *restrict heap1, __global int *restrict heap2,
                          volatile __global int *status, __global int2 *printed) {
    const size_t id = get_global_id(0);
    const int first = id * LANES;
    if (ITEMS % (LANES * GROUP) != 0 && first >= ITEMS) return;
    int stack[STACK_WORDS];
#if WIDE
    if (SPENDS_MUCH && OVERTAKEN(first)) return;
    if (wide_draft(heap0, heap1, heap2, first)) return;
    int item, stop;
#else
    Own a = {0}, b = {0}, c = {0}, d = {0};
    LOAD(0) LOAD(1) LOAD(2)
    if (SPENDS_MUCH && OVERTAKEN(first)) return;
    int item, stop = HALTED;
    RUN(a, 0) RUN(b, 1) RUN(c, 2) RUN(d, 3)
    if (stop < 0) {
        STORE(0) STORE(1) STORE(2)
        return;
    }
#endif
#if DRAFTS
    // Nothing has been stored yet, so these work items can start again.
    stop = HALTED;
#pragma nounroll
    for (int lane = 0; stop < 0 && lane < LANES && first + lane < ITEMS; lane++) {
        Own own = {0};
        LOAD_LANE(0, own, lane) LOAD_LANE(1, own, lane) LOAD_LANE(2, own, lane)
        stop = main_program(SHARED_ARGUMENTS, item = first + lane, &own);
        STORE_LANE(0, own, lane) STORE_LANE(1, own, lane) STORE_LANE(2, own, lane)
    }
    if (stop < 0) return;
#endif
    if (overtaken(status, item)) return;
    report(status, item, stop / 2, stop % 2);
#pragma nounroll
    for (int n = 0; n < COPIES; n++) atomic_min(&LOWEST_COPY(n), item);
}
