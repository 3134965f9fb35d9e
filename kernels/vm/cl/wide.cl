// What a wide draft is written in: see wide.go. It returns false, having stored nothing, if a lane has failed.
// Lanes outside a mask hold anything, and so do those past the last work item, which can only cause a second try.

#define WIDE_DRAFT INLINE bool wide_draft(__global int *heap0, __global int *heap1, __global int *heap2, int first)

INLINE lanes divide_lanes(lanes a, lanes b, lanes mask, lanes *failed) {
    *failed |= mask & (b == 0);
    return (b == -1 ? SIGNED(-UNSIGNED(a)) : a) / (b == 0 || b == -1 ? (lanes)1 : b);
}
