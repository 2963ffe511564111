/* The AVX-512 routines for reading Parquet. */
#include "simd/decoding.h"

#include "simd/avx512/primitives.h"

#define WIDE_STEPS
#define STREAM _mm512_stream_si512

ALWAYS_INLINE vec bits_at(vec packed, vec positions)
{
    uint32_lanes word = (uint32_lanes)positions >> 5;
    return _mm512_shrdv_epi32(_mm512_permutexvar_epi32((vec)word, packed),
                              _mm512_permutexvar_epi32((vec)(word + 1), packed), positions);
}

#include "simd/vector/unpack_template.h"

/* Values of 4 or 8 bytes. Those that fit in two registers are looked up there. */
typedef struct value_table {
    const uint8_t *values;
    bool is_small;
    vec low;
    vec high;
} value_table;

ALWAYS_INLINE value_table table_of(const uint8_t *values, int64_t size)
{
    value_table table = {values, size <= INT64_C(2) * VECTOR_BYTES};
    if (table.is_small)
        table.low = _mm512_maskz_loadu_epi8(low_bits(size), values);
    if (table.is_small && size > VECTOR_BYTES)
        table.high = _mm512_maskz_loadu_epi8(low_bits(size - VECTOR_BYTES), values + VECTOR_BYTES);
    return table;
}

ALWAYS_INLINE vec look_up_vector(int64_t width, const value_table *table, const uint32_t *indices)
{
    if (width == 4)
        return table->is_small ? _mm512_permutex2var_epi32(table->low, load(indices), table->high)
                               : _mm512_i32gather_epi32(load(indices), table->values, 4);
    __m256i eight = _mm256_loadu_si256((const void *)indices);
    return table->is_small
               ? _mm512_permutex2var_epi64(table->low, _mm512_cvtepu32_epi64(eight), table->high)
               : _mm512_i32gather_epi64(eight, table->values, 8);
}

ALWAYS_INLINE int64_t look_up_start(int64_t width, const uint8_t *values, int64_t value_count,
                                    const uint32_t *indices, int64_t count, uint8_t *out)
{
    if (width != 4 && width != 8)
        return 0;
    value_table table = table_of(values, value_count * width);
    int64_t row = 0;
    for (; row + VECTOR_BYTES / width <= count; row += VECTOR_BYTES / width) {
        __builtin_prefetch(out + row * width + PREFETCH_BYTES);
        store(out + row * width, look_up_vector(width, &table, indices + row));
    }
    return row;
}

ALWAYS_INLINE int64_t words_start(const uint64_t *values, int64_t value_count,
                                  const uint32_t *indices, int64_t count, uint8_t **out)
{
    value_table table = table_of((const uint8_t *)values, value_count * 8);
    int64_t row = 0;
    for (; row + 8 <= count; row += 8) {
        vec padded = look_up_vector(8, &table, indices + row);
        __mmask64 used = _mm512_test_epi8_mask(padded, padded);
        __builtin_prefetch(*out + PREFETCH_BYTES);
        store(*out, _mm512_maskz_compress_epi8(used, padded));
        *out += __builtin_popcountll(used);
    }
    return row;
}

ALWAYS_INLINE int64_t accumulate_start(uint32_t *values, int64_t count, uint32_t start)
{
    vec before = broadcast(4, start);
    int64_t row = 0;
    for (; row + LANES <= count; row += LANES) {
        vec sums = load(values + row);
        sums = _mm512_add_epi32(sums, _mm512_alignr_epi32(sums, (vec){0}, 15));
        sums = _mm512_add_epi32(sums, _mm512_alignr_epi32(sums, (vec){0}, 14));
        sums = _mm512_add_epi32(sums, _mm512_alignr_epi32(sums, (vec){0}, 12));
        sums = _mm512_add_epi32(sums, _mm512_alignr_epi32(sums, (vec){0}, 8));
        store(values + row, _mm512_add_epi32(sums, before));
        before = _mm512_add_epi32(before, _mm512_permutexvar_epi32(broadcast(4, LANES - 1), sums));
    }
    return row;
}

/* `values` is never after `out`, so a whole vector can be read wherever one is written. */
ALWAYS_INLINE bool spread_word(int64_t width, const uint8_t *values, uint64_t word, uint8_t *out)
{
    if (width > 16)
        return false;
    int64_t rows = VECTOR_BYTES / width;
    for (int64_t row = WORD_ROWS - rows; row >= 0; row -= rows) {
        vec dense = load(values + __builtin_popcountll(word & low_bits(row)) * width);
        uint64_t valid = width == 16 ? double_bits(word >> row) : word >> row;
        store(out + row * width, width == 1   ? _mm512_maskz_expand_epi8(valid, dense)
                                 : width == 2 ? _mm512_maskz_expand_epi16((__mmask32)valid, dense)
                                 : width == 4 ? _mm512_maskz_expand_epi32((__mmask16)valid, dense)
                                              : _mm512_maskz_expand_epi64((__mmask8)valid, dense));
    }
    return true;
}

#include "simd/shared/decoding_template.h"

const simd_decoding simd_avx512_decoding = {DECODING_ROUTINES, .crc32 = simd_avx512_crc32,
                                            .copy_crc32 = simd_avx512_copy_crc32,
                                            .expand_snappy = simd_avx512_snappy};
