/* CRC-32 by carry-less multiplication: 16 bytes times a power of x leave the same remainder as
 * they would that far ahead, so the input folds onto its own end. */
#include <immintrin.h>

#include "simd/decoding.h"

#define LANES 4
#define STEP (INT64_C(16) * LANES)

ALWAYS_INLINE __m128i take_lane(bool copies, uint8_t *out, const uint8_t *bytes, int64_t at)
{
    __m128i lane = _mm_loadu_si128((const void *)(bytes + at));
    if (copies) {
        __asm__("" : "+x"(lane)); /* or the compiler may load it twice */
        _mm_storeu_si128((void *)(out + at), lane);
    }
    return lane;
}

ALWAYS_INLINE __m128i fold(__m128i value, __m128i powers, __m128i onto)
{
    return _mm_clmulepi64_si128(value, powers, 0x00) ^ _mm_clmulepi64_si128(value, powers, 0x11) ^
           onto;
}

ALWAYS_INLINE uint32_t fold_steps(uint32_t crc, bool copies, uint8_t *out, const uint8_t *bytes,
                                  int64_t size)
{
    /* x^(distance - 32) and x^(distance + 32) modulo the polynomial, reflected and doubled. */
    const __m128i by_512_bits = _mm_set_epi64x(0x1C6E41596, 0x154442BD4);
    const __m128i by_128_bits = _mm_set_epi64x(0x0CCAA009E, 0x1751997D0);
    __m128i lanes[LANES];

    if (size == 0)
        return crc;
    for (int64_t i = 0; i < LANES; i++)
        lanes[i] = take_lane(copies, out, bytes, 16 * i);
    lanes[0] ^= _mm_cvtsi32_si128((int)~crc);
    for (int64_t at = STEP; at < size; at += STEP) {
        if (copies) {
            __builtin_prefetch(bytes + at + PREFETCH_BYTES);
            __builtin_prefetch(out + at + PREFETCH_BYTES, 1);
        }
        for (int64_t i = 0; i < LANES; i++)
            lanes[i] = fold(lanes[i], by_512_bits, take_lane(copies, out, bytes, at + 16 * i));
    }
    __m128i rest = lanes[0];
    for (int i = 1; i < LANES; i++)
        rest = fold(rest, by_128_bits, lanes[i]);
    return simd_scalar_crc32(UINT32_MAX, (const uint8_t *)&rest, 16);
}

uint32_t simd_avx2_crc32(uint32_t crc, const uint8_t *bytes, int64_t size)
{
    int64_t whole = size / STEP * STEP;
    return simd_scalar_crc32(fold_steps(crc, false, NULL, bytes, whole), bytes + whole,
                             size - whole);
}

uint32_t simd_avx2_copy_crc32(uint32_t crc, uint8_t *out, const uint8_t *bytes, int64_t size)
{
    int64_t whole = size / STEP * STEP;
    return simd_scalar_copy_crc32(fold_steps(crc, true, out, bytes, whole), out + whole,
                                  bytes + whole, size - whole);
}
