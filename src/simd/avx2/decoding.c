/* The AVX2 routines for reading Parquet. Its gathers beat no plain loads. */
#include "simd/decoding.h"

#include "simd/avx2/primitives.h"

#define STREAM _mm256_stream_si256

ALWAYS_INLINE vec bits_at(vec packed, vec positions)
{
    uint32_lanes word = (uint32_lanes)positions >> 5;
    uint32_lanes shift = (uint32_lanes)positions & 31;
    return _mm256_srlv_epi32(_mm256_permutevar8x32_epi32(packed, (vec)word), (vec)shift) |
           _mm256_sllv_epi32(_mm256_permutevar8x32_epi32(packed, (vec)(word + 1)),
                             (vec)(32 - shift));
}

#include "simd/vector/unpack_template.h"

#include "simd/shared/decoding_template.h"

static uint32_t crc32(uint32_t crc, const uint8_t *bytes, int64_t size)
{
    return __builtin_cpu_supports("vpclmulqdq") ? simd_avx2_wide_crc32(crc, bytes, size)
                                                : simd_avx2_crc32(crc, bytes, size);
}

static uint32_t copy_crc32(uint32_t crc, uint8_t *out, const uint8_t *bytes, int64_t size)
{
    return __builtin_cpu_supports("vpclmulqdq") ? simd_avx2_wide_copy_crc32(crc, out, bytes, size)
                                                : simd_avx2_copy_crc32(crc, out, bytes, size);
}

const simd_decoding simd_avx2_decoding = {DECODING_ROUTINES, .crc32 = crc32,
                                          .copy_crc32 = copy_crc32,
                                          .expand_snappy = simd_scalar_snappy};
