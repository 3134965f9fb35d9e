// Kernels that show the most a device can do. The host defines WIDTH, the floats that its arithmetic takes at once.

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
typedef JOIN(float, WIDTH) floats;

// Memory that was never written, or holds zeros, can be faster than real data.
__kernel void fill(__global uint4 *to) {
    uint i = get_global_id(0);
    to[i] = (i * 4 + (uint4)(1, 2, 3, 4)) * 2654435761u;
}

__kernel void copy(__global const uint4 *restrict from, __global uint4 *restrict to) {
    size_t i = get_global_id(0);
    to[i] = from[i];
}

// Memory is often fastest where most of the traffic is reading.
__kernel void add(__global const uint4 *restrict from, __global uint4 *restrict to) {
    size_t i = get_global_id(0), half_way = get_global_size(0);
    to[i] = from[i] + from[half_way + i];
}

// Six chains that do not wait for each other keep the arithmetic units full. A round is 8 × 6 × WIDTH × 2 operations.
#define TURN a = a * x + y; b = b * x + y; c = c * x + y; d = d * x + y; e = e * x + y; f = f * x + y;
__kernel void multiply_add(__global floats *data, float x, float y, int rounds) {
    size_t i = get_global_id(0);
    floats a = JOIN(convert_float, WIDTH)(JOIN(as_int, WIDTH)(data[i]) & 1023);
    floats b = a + 1, c = a + 2, d = a + 3, e = a + 4, f = a + 5;
    for (int round = 0; round < rounds; round++) { TURN TURN TURN TURN TURN TURN TURN TURN }
    data[i] = a + b + c + d + e + f;
}
