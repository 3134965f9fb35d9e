// A hand-written kernel for each program here. The benchmarks add them to those of the built-in programs.

NATIVE(arithmetic, uint4) {
    size_t i = get_global_id(0);
    uint4 x = heap0[i], y = heap1[i];
    heap2[i] = (x + y) * (x - y) + x;
}

NATIVE(difference, int4) {
    size_t i = get_global_id(0);
    int4 x = heap0[i], y = heap1[i];
    heap2[i] = x < y ? y - x : x - y;
}

static inline uint steps_to_one(uint n) {
    uint steps = 0;
    for (; n > 1; steps++) n = n & 1 ? 3 * n + 1 : n >> 1;
    return steps;
}

NATIVE(collatz, uint4) {
    size_t i = get_global_id(0);
    uint4 n = heap0[i];
    heap2[i] = (uint4)(steps_to_one(n.x), steps_to_one(n.y), steps_to_one(n.z), steps_to_one(n.w));
}

// The machine rounds after each operation.
#pragma OPENCL FP_CONTRACT OFF

NATIVE(ease, float4) {
    size_t i = get_global_id(0);
    float4 t = min(heap0[i] * 0.02f, 1.0f);
    heap2[i] = (3 - (t + t)) * (t * t) * heap1[i];
}

NATIVE(lookup, int4) {
    size_t i = get_global_id(0);
    __global const int *table = (__global const int *)heap1;
    int4 x = heap0[i], h = x >> 1;
    heap2[i] = (int4)(table[x.x], table[x.y], table[x.z], table[x.w]) - (int4)(table[h.x], table[h.y], table[h.z], table[h.w]) + x;
}
