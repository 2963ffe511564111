/* Choosing each fixed-width value from one of two sources, a vector at a time. */

/* A scalar is read from a word's worth of copies, so that one loop serves every case. */
ALWAYS_INLINE const uint8_t *blend_start(int width, blend_source source, uint8_t *copies)
{
    if (!source.is_scalar)
        return source.values;
    NO_UNROLL
    for (int row = 0; row < WORD_ROWS; row++)
        memcpy(copies + row * width, source.values, width);
    return copies;
}

ALWAYS_INLINE void blend(int width, bool streams, bits mask, blend_source a, blend_source b,
                         int64_t count, uint8_t *out)
{
    _Alignas(VECTOR_BYTES) uint8_t copies[2][WORD_ROWS * 16];
    const uint8_t *chosen = blend_start(width, a, copies[0]);
    const uint8_t *other = blend_start(width, b, copies[1]);
    bit_source source = bit_source_of(mask);
    int lanes = VECTOR_BYTES / width;
    int64_t done = 0;

    for (; count - done > WORD_ROWS; done += WORD_ROWS) {
        uint64_t word = next_word(&source);
        prefetch_ahead(chosen, WORD_ROWS * width);
        prefetch_ahead(other, WORD_ROWS * width);
        if (!streams)
            prefetch_ahead(out, WORD_ROWS * width);
        UNROLL
        for (int row = 0; row < WORD_ROWS; row += lanes) {
            uint64_t picks = width == 16 ? double_bits(word >> row) : word >> row;
            vec blended = load_chosen_or(width == 16 ? 8 : width, chosen + row * width, picks,
                                         load(other + row * width));
            if (streams)
                store_past_caches(out + row * width, blended);
            else
                store(out + row * width, blended);
        }
        chosen += a.is_scalar ? 0 : WORD_ROWS * width;
        other += b.is_scalar ? 0 : WORD_ROWS * width;
        out += WORD_ROWS * width;
    }
    portable()->blend[__builtin_ctz(width)](bits_skip(mask, done), (blend_source){chosen},
                                            (blend_source){other}, count - done, out);
}

#include "simd/shared/blend_template.h"
