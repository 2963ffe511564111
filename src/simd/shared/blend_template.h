/* The blend of each width, for a level that has defined `blend`. */

#define DEFINE_BLEND(width)                                                                        \
    static void blend_##width(bits mask, blend_source a, blend_source b, int64_t count, void *out) \
    {                                                                                              \
        blend(width, false, mask, a, b, count, out);                                               \
    }
DEFINE_BLEND(1)
DEFINE_BLEND(2)
DEFINE_BLEND(4)
DEFINE_BLEND(8)
DEFINE_BLEND(16)

/* The first few rows bring `out` to the start of a cache line. */
ALWAYS_INLINE void blend_streaming(int width, bits mask, blend_source a, blend_source b,
                                   int64_t count, uint8_t *out)
{
    int64_t head = (int64_t)(-(uintptr_t)out % 64) / width;
    head = head < count ? head : count;
    (width == 8 ? blend_8 : blend_4)(mask, a, b, head, out);
    a.values = (const uint8_t *)a.values + (a.is_scalar ? 0 : head * width);
    b.values = (const uint8_t *)b.values + (b.is_scalar ? 0 : head * width);
    blend(width, true, bits_skip(mask, head), a, b, count - head, out + head * width);
}

static void blend_streaming_4(bits mask, blend_source a, blend_source b, int64_t count, void *out)
{
    blend_streaming(4, mask, a, b, count, out);
}

static void blend_streaming_8(bits mask, blend_source a, blend_source b, int64_t count, void *out)
{
    blend_streaming(8, mask, a, b, count, out);
}

static void install_blends(simd_table *table)
{
    table->blend[0] = blend_1;
    table->blend[1] = blend_2;
    table->blend[2] = blend_4;
    table->blend[3] = blend_8;
    table->blend[4] = blend_16;
    table->blend_streaming[0] = blend_streaming_4;
    table->blend_streaming[1] = blend_streaming_8;
}
