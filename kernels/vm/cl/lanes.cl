// One OpenCL work item of the tuned interpreter or a wide draft carries LANES (4, 8 or 16) of the
// machine's work items in a vector. They come in runs of four, STRIDE runs apart:
// with STRIDE as the group size, a GPU's neighbouring threads load neighbouring
// 128-bit words; with STRIDE 1, a CPU loads one whole vector.

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)

typedef JOIN(int, LANES) lanes;
typedef JOIN(uint, LANES) ulanes;
typedef JOIN(float, LANES) flanes;

#define SIGNED(v) JOIN(as_int, LANES)(v)
#define UNSIGNED(v) JOIN(as_uint, LANES)(v)
#define FLOATS(v) JOIN(as_float, LANES)(v)
#define TO_FLOATS(v) JOIN(convert_float, LANES)(v)
#define TO_INTEGERS(v) JOIN(convert_int, LANES)(v)

// RUNS builds a vector from f(run). EACH_RUN and EACH_LANE repeat a statement with
// fixed components, since an index known only at run time would put the vector in memory.
#if LANES == 4
#define RUNS(f) (f(0))
#define EACH_RUN(f) f(0, s0123)
#define EACH_LANE(f) f(s0) f(s1) f(s2) f(s3)
#elif LANES == 8
#define RUNS(f) (lanes)(f(0), f(1))
#define EACH_RUN(f) f(0, s0123) f(1, s4567)
#define EACH_LANE(f) f(s0) f(s1) f(s2) f(s3) f(s4) f(s5) f(s6) f(s7)
#else
#define RUNS(f) (lanes)(f(0), f(1), f(2), f(3))
#define EACH_RUN(f) f(0, s0123) f(1, s4567) f(2, s89ab) f(3, scdef)
#define EACH_LANE(f) f(s0) f(s1) f(s2) f(s3) f(s4) f(s5) f(s6) f(s7) f(s8) f(s9) f(sa) f(sb) f(sc) f(sd) f(se) f(sf)
#endif

INLINE int first_item(void) {
    uint id = get_global_id(0);
    return id / STRIDE * STRIDE * LANES + id % STRIDE * 4;
}

// How far each lane's item is from the first.
#define RUN_OFFSETS(run) ((run) * STRIDE * 4 + (int4)(0, 1, 2, 3))
#define OFFSETS RUNS(RUN_OFFSETS)

#define FOLD4(f, v) f(f((v).x, (v).y), f((v).z, (v).w))
#define FOLD8(f, v) FOLD4(f, f((v).lo, (v).hi))
#define FOLD16(f, v) FOLD8(f, f((v).lo, (v).hi))

INLINE int lowest(lanes v) { return JOIN(FOLD, LANES)(min, v); }
INLINE int highest(lanes v) { return JOIN(FOLD, LANES)(max, v); }
INLINE uint highest_index(ulanes v) { return JOIN(FOLD, LANES)(max, v); }

// This also stands in for any() and all(), which are slow in PoCL.
#define EITHER(x, y) ((x) | (y))
INLINE int bits_of_any(lanes v) { return JOIN(FOLD, LANES)(EITHER, v); }

// The host pads the heaps to whole work-groups, so this needs no range check.
INLINE lanes load_own(__global const int *heap) {
#if STRIDE == 1
    return *(__global const lanes *)heap;
#else
#define LOAD_RUN(run) ((__global const int4 *)heap)[(run) * STRIDE]
    return RUNS(LOAD_RUN);
#endif
}

INLINE void store_own(__global int *heap, lanes values) {
#if STRIDE == 1
    *(__global lanes *)heap = values;
#else
#define STORE_RUN(run, part) ((__global int4 *)heap)[(run) * STRIDE] = values.part;
    EACH_RUN(STORE_RUN)
#endif
}

INLINE lanes bits_of_floats(flanes f) { return f != f ? (lanes)NAN_BITS : SIGNED(f); }

INLINE lanes truncate_floats(flanes f) {
    lanes inRange = TO_INTEGERS(f > -0x1p31f && f < 0x1p31f ? f : (flanes)0);
    return f >= 0x1p31f ? (lanes)INT_MAX : f <= -0x1p31f ? (lanes)INT_MIN : inRange;
}
