/* CRC-32 as in avx2/crc32.c, folding 256 bytes at a step. That file takes what is left. */
#include <immintrin.h>

#include "simd/decoding.h"

#define LANES 4
#define STEP (INT64_C(64) * LANES)

ALWAYS_INLINE __m512i take_lane(bool copies, uint8_t *out, const uint8_t *bytes, int64_t at)
{
    __m512i lane = _mm512_loadu_si512(bytes + at);
    if (copies) {
        __asm__("" : "+v"(lane)); /* or the compiler may load it twice */
        __builtin_prefetch(bytes + at + PREFETCH_BYTES);
        __builtin_prefetch(out + at + PREFETCH_BYTES, 1);
        _mm512_storeu_si512(out + at, lane);
    }
    return lane;
}

ALWAYS_INLINE uint32_t fold_steps(uint32_t crc, bool copies, uint8_t *out, const uint8_t *bytes,
                                  int64_t size)
{
    const __m512i by_2048_bits = _mm512_broadcast_i32x4(_mm_set_epi64x(0x1322D1430, 0x11542778A));
    __m512i lanes[LANES];

    if (size == 0)
        return crc;
    for (int64_t i = 0; i < LANES; i++)
        lanes[i] = take_lane(copies, out, bytes, 64 * i);
    lanes[0] ^= _mm512_maskz_set1_epi32(1, (int)~crc);
    for (int64_t at = STEP; at < size; at += STEP) {
        for (int64_t i = 0; i < LANES; i++)
            lanes[i] = _mm512_clmulepi64_epi128(lanes[i], by_2048_bits, 0x00) ^
                       _mm512_clmulepi64_epi128(lanes[i], by_2048_bits, 0x11) ^
                       take_lane(copies, out, bytes, at + 64 * i);
    }
    const __m512i rest[LANES] = {lanes[0], lanes[1], lanes[2], lanes[3]};
    return simd_avx2_crc32(UINT32_MAX, (const uint8_t *)rest, STEP);
}

uint32_t simd_avx512_crc32(uint32_t crc, const uint8_t *bytes, int64_t size)
{
    int64_t whole = size / STEP * STEP;
    return simd_avx2_crc32(fold_steps(crc, false, NULL, bytes, whole), bytes + whole, size - whole);
}

uint32_t simd_avx512_copy_crc32(uint32_t crc, uint8_t *out, const uint8_t *bytes, int64_t size)
{
    int64_t to_line = (int64_t)(-(uintptr_t)out % 64); /* a store across two lines is slow */
    int64_t head = size < to_line ? size : to_line;
    int64_t tail = size - (size - head) % STEP;

    crc = simd_scalar_copy_crc32(crc, out, bytes, head);
    crc = fold_steps(crc, true, out + head, bytes + head, tail - head);
    return simd_avx2_copy_crc32(crc, out + tail, bytes + tail, size - tail);
}
