/* Choosing each fixed-width value from one of two sources, with no branch. */
#include "simd/levels.h"

ALWAYS_INLINE void blend(int width, bool streams, bits mask, blend_source a, blend_source b,
                         int64_t count, uint8_t *out)
{
    int part = width < 8 ? width : 8;
    int64_t a_step = a.is_scalar ? 0 : width;
    int64_t b_step = b.is_scalar ? 0 : width;
    uint64_t word = 0;
    (void)streams;

    NO_UNROLL
    for (int64_t row = 0; row < count; row++, word >>= 1) {
        if (row % WORD_ROWS == 0)
            word = simd_load_bits(mask, row, count);
        for (int done = 0; done < width; done += part) {
            uint64_t chosen = 0;
            uint64_t other = 0;
            memcpy(&chosen, (const uint8_t *)a.values + row * a_step + done, part);
            memcpy(&other, (const uint8_t *)b.values + row * b_step + done, part);
            other ^= (chosen ^ other) & -(word & 1);
            memcpy(out + row * width + done, &other, part);
        }
    }
}

#include "simd/shared/blend_template.h"

static void copy_bytes(void *out, const void *bytes, int64_t size)
{
    memcpy(out, bytes, (size_t)size);
}

void simd_scalar_blends(simd_table *table)
{
    table->stream = copy_bytes;
    install_blends(table);
}
