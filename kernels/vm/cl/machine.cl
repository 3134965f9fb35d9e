// What every interpreter shares: its arguments, faults, printing and addressing.
// The host defines the STATUS_ offsets.

// Each float instruction rounds once, as the reference does.
#pragma OPENCL FP_CONTRACT OFF

// Devices differ in which NaN they make, so every NaN result becomes this one.
#define NAN_BITS 0x7fffffff

// How much budget a work item spends between looks at whether to give up.
#define POLL_WORDS 1024

// In place of a heap's number: the three heaps end to end.
#define WHOLE_HEAP 3

#define INLINE static inline __attribute__((always_inline))

#define MACHINE_PARAMETERS                                                         \
    __global int *heap0, __global int *heap1, __global int *heap2,                 \
    volatile __global int *status, __global int2 *printed,                         \
    int size, int items, int budget, int codeWords, int frameWords

#define HEAP(number) ((number) == 0 ? heap0 : (number) == 1 ? heap1 : heap2)

// Keeps the lowest work item for each instruction and kind of fault, so that the
// error does not depend on the order in which work items ran.
INLINE void report(volatile __global int *status, int item, int address, int overBudget) {
    if (item > status[STATUS_LOWEST]) return;
    atomic_min(status + STATUS_FAULTS + 2 * address + overBudget, item);
    atomic_min(status + STATUS_LOWEST, item);
}

// Once a lower work item has failed, nothing that this one does can matter.
// Without this, each of millions of items in an endless loop would spend its whole budget.
INLINE bool overtaken(volatile __global int *status, int item) {
    return status[STATUS_LOWEST] < item;
}

// The host sorts by item. The count passes the room only to show that output was lost.
INLINE void print_value(volatile __global int *status, __global int2 *printed, int item, int value) {
    int room = status[STATUS_ROOM];
    if (status[STATUS_PRINTED] > room) return;
    int slot = atomic_inc(status + STATUS_PRINTED);
    if (slot < room) printed[slot] = (int2)(item, value);
}

// Turns an address in WHOLE_HEAP into a heap and an index, and checks the range.
INLINE bool locate(int *heap, uint *index, uint size) {
    if (*heap == WHOLE_HEAP) {
        *heap = (*index >= size) + (*index >= 2 * size);
        *index -= *heap * size;
    }
    return *index < size;
}

#ifdef SMALL_DIVISION
// NVIDIA's GPUs have no integer division, but a reciprocal that is right to the last bit but one. For a
// below SMALL_DIVISION and b from 1 up to it, the rounded product is the quotient or one more.
// Adding 2^23 converts between integers and floats without the slow instructions for that.
INLINE int divide_small(int a, int b) {
    const uint bias = 0x4b000000; // other operands give nonsense, but no fault
    float reciprocal, divisor = as_float(b + bias) - 0x1p23f;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(divisor));
    uint quotient = as_uint(fma(as_float(a + bias) - 0x1p23f, reciprocal, 0x1p23f)) - bias;
    return quotient + ((int)(a - quotient * b) >> 31);
}
#endif
