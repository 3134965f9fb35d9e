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
