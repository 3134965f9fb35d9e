// What a wide draft is written in: see wide.go. It returns false, having stored nothing, if it has failed.
// A mask is -1 for the lanes that it holds. The others compute anything, and those past the last work item store it.

#define WIDE_DRAFT INLINE bool wide_draft(__global int *heap0, __global int *heap1, __global int *heap2, int first)
#define BEGIN_WIDE lanes failed = 0; long left = BUDGET;
#define PRESENT (ITEMS % LANES == 0 ? (lanes)-1 : first + OFFSETS < ITEMS)
#define AGAIN(mask, head) if (bits_of_any(mask)) { if (left < 0) return false; goto head; }

INLINE lanes divide_lanes(lanes a, lanes b, lanes mask, lanes *failed) {
    *failed |= mask & (b == 0);
    a = b == -1 ? SIGNED(-UNSIGNED(a)) : a;
    b = b == 0 || b == -1 ? (lanes)1 : b;
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
    // Doubles give every quotient of 32 bits exactly, and a CPU divides a vector of them at once.
    return TO_INTEGERS(JOIN(convert_double, LANES)(a) / JOIN(convert_double, LANES)(b));
#else
    return a / b;
#endif
}

#define GATHER(s) { int heap = number; uint index = at.s; locate(&heap, &index, SIZE); values.s = HEAP(heap)[index]; }

INLINE lanes gather(__global int *heap0, __global int *heap1, __global int *heap2, int number, ulanes at, lanes mask,
                    lanes *failed) {
    int heap = number;
    uint index = at.s0;
    if (locate(&heap, &index, SIZE) && index + LANES <= SIZE && !bits_of_any(SIGNED(at - at.s0) ^ OFFSETS)) {
        return JOIN(vload, LANES)(0, HEAP(heap) + index); // neighbours, as in a stencil
    }
    const lanes outside = at >= (number == WHOLE_HEAP ? 3u * SIZE : SIZE);
    *failed |= mask & outside;
    at = mask & ~outside ? at : (ulanes)0;
    lanes values;
    EACH_LANE(GATHER)
    return values;
}
