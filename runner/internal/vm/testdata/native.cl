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
    heap2[i] = (int4)(table[x.x], table[x.y], table[x.z], table[x.w]) -
               (int4)(table[h.x], table[h.y], table[h.z], table[h.w]) + x;
}

static inline uint sum_of_digits(uint n) {
    uint sum = 0;
    for (; n != 0; n /= 10) sum += n % 10;
    return sum;
}

NATIVE(digits, uint4) {
    size_t i = get_global_id(0);
    uint4 n = heap0[i] * heap1[i];
    heap2[i] = (uint4)(sum_of_digits(n.x), sum_of_digits(n.y), sum_of_digits(n.z), sum_of_digits(n.w));
}

NATIVE(root, float4) {
    size_t i = get_global_id(0);
    float4 square = heap0[i] + heap1[i], guess = 4;
    for (int round = 0; round < 6; round++) guess = (square / guess + guess) * 0.5f;
    heap2[i] = guess;
}

// The benchmarks' sizes are whole work-groups, so the last work item holds the last element.
NATIVE(slope, int4) {
    size_t i = get_global_id(0);
    int4 x = heap0[i];
    int next = i + 1 < get_global_size(0) ? ((__global const int *)heap0)[4 * i + 4] : x.w;
    heap2[i] = ((int4)(x.yzw, next) - x) * heap1[i];
}

static inline int rounds_to_escape(float real, float imaginary) {
    float x = 0, y = 0;
    int rounds = 0;
    for (; rounds < 32 && x * x + y * y < 4; rounds++) {
        float next = x * x - y * y + real;
        y = (x + x) * y + imaginary;
        x = next;
    }
    return rounds;
}

NATIVE(escape, float4) {
    size_t i = get_global_id(0);
    float4 x = heap0[i] * 0.04f - 2, y = heap1[i] * 0.02f;
    heap2[i] = as_float4((int4)(rounds_to_escape(x.x, y.x), rounds_to_escape(x.y, y.y),
                                rounds_to_escape(x.z, y.z), rounds_to_escape(x.w, y.w)));
}

NATIVE(median, int4) {
    size_t i = get_global_id(0);
    int4 x = heap0[i], y = heap1[i];
    heap2[i] = max(min(x, y), min(max(x, y), 500));
}

static inline uint by_squaring(uint square, uint exponent) {
    uint product = 1;
    for (; exponent != 0; exponent >>= 1, square *= square) {
        if (exponent & 1) product *= square;
    }
    return product;
}

NATIVE(power, uint4) {
    size_t i = get_global_id(0);
    uint4 x = heap0[i], y = heap1[i];
    heap2[i] = (uint4)(by_squaring(x.x, y.x), by_squaring(x.y, y.y), by_squaring(x.z, y.z), by_squaring(x.w, y.w));
}
