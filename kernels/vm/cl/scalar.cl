// Float instructions on single values.

INLINE int float_bits(float f) { return f != f ? NAN_BITS : as_int(f); }

INLINE int truncate_float(float f) {
    return f != f ? 0 : f >= 0x1p31f ? INT_MAX : f <= -0x1p31f ? INT_MIN : (int)f;
}
