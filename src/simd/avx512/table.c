/* The AVX-512 level. */
#include "simd/avx512/primitives.h"

#include "simd/vector/table_template.h"

#define WINDOW_ROWS 16
#define WINDOW_BYTES 256

/* The low 32 bits of WINDOW_ROWS offsets. */
ALWAYS_INLINE vec load_window_offsets(int width, const uint8_t *offsets)
{
    vec low_halves = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    if (width == 4)
        return load(offsets);
    return _mm512_permutex2var_epi32(load(offsets), low_halves, load(offsets + VECTOR_BYTES));
}

/* Short rows start within four vectors of text, so two permutes gather their first bytes. */
ALWAYS_INLINE bool rows_whole(int width, const uint8_t *offsets, const uint8_t *data, int64_t count)
{
    int64_t last_window = offset_at(offsets, width, count) - WINDOW_BYTES;
    vec lowest = {0};
    for (; count >= WINDOW_ROWS; count -= WINDOW_ROWS, offsets += WINDOW_ROWS * width) {
        int64_t first = offset_at(offsets, width, 0);
        if (first > last_window ||
            offset_at(offsets, width, WINDOW_ROWS - 1) - first >= WINDOW_BYTES)
            break;
        const uint8_t *window = data + first;
        vec places =
            _mm512_sub_epi32(load_window_offsets(width, offsets), broadcast(4, (uint64_t)first));
        vec near = _mm512_permutex2var_epi8(load(window), places, load(window + 64));
        vec far = _mm512_permutex2var_epi8(load(window + 128), places, load(window + 192));
        lowest =
            _mm512_min_epi8(lowest, _mm512_mask_blend_epi8(_mm512_movepi8_mask(places), near, far));
    }
    /* As signed bytes, continuations are the lowest of all. The upper bytes of each place are 0,
     * so they only repeat the window's first row. */
    return !less_lanes(1, false, lowest, broadcast(1, 0xC0)) &&
           portable()->utf8_rows_whole[width == 8](offsets, data, count);
}

static bool rows_whole_32(const void *offsets, const uint8_t *data, int64_t count)
{
    return rows_whole(4, offsets, data, count);
}

static bool rows_whole_64(const void *offsets, const uint8_t *data, int64_t count)
{
    return rows_whole(8, offsets, data, count);
}

void simd_avx512_routines(simd_table *table)
{
    install_vector_routines(table);
#ifndef SIMD_CORE_ONLY
    table->arithmetic = &simd_avx512_arithmetic;
    table->calendar = &simd_avx512_calendar;
    table->records = &simd_avx512_records;
#endif
    table->utf8_rows_whole[0] = rows_whole_32;
    table->utf8_rows_whole[1] = rows_whole_64;
}
