/* CRC-32 as in avx2/crc32.c, folding 256 bytes at a step. That file takes what is left. The
 * includer defines `vec`, MULTIPLY_LANES, which is the carry-less product in each 128 bits, and the
 * names CRC32 and COPY_CRC32. */
#include "simd/decoding.h"

#define STEP INT64_C(256)
#define WIDTH ((int64_t)sizeof(vec))
#define LANES (STEP / WIDTH)

ALWAYS_INLINE vec take_lane(bool copies, uint8_t *out, const uint8_t *bytes, int64_t at, int64_t i)
{
    vec lane;
    at += i * WIDTH;
    memcpy(&lane, bytes + at, sizeof lane);
    if (copies) {
        __asm__("" : "+v"(lane)); /* or the compiler may load it twice */
        if (i * WIDTH % 64 == 0) {
            __builtin_prefetch(bytes + at + PREFETCH_BYTES);
            __builtin_prefetch(out + at + PREFETCH_BYTES, 1);
        }
        memcpy(out + at, &lane, sizeof lane);
    }
    return lane;
}

ALWAYS_INLINE uint32_t fold_steps(uint32_t crc, bool copies, uint8_t *out, const uint8_t *bytes,
                                  int64_t size)
{
    vec by_2048_bits;
    vec lanes[LANES];
    if (size == 0)
        return crc;
    for (int i = 0; i < WIDTH / 8; i++)
        by_2048_bits[i] = i % 2 ? 0x1322D1430 : 0x11542778A;

    for (int64_t i = 0; i < LANES; i++)
        lanes[i] = take_lane(copies, out, bytes, 0, i);
    lanes[0] ^= (vec){~crc};
    for (int64_t at = STEP; at < size; at += STEP) {
#pragma GCC unroll 8
        for (int64_t i = 0; i < LANES; i++)
            lanes[i] = MULTIPLY_LANES(lanes[i], by_2048_bits, 0x00) ^
                       MULTIPLY_LANES(lanes[i], by_2048_bits, 0x11) ^
                       take_lane(copies, out, bytes, at, i);
    }
    /* A copy, so that the lanes themselves can stay in registers. */
    vec rest[LANES];
    for (int64_t i = 0; i < LANES; i++)
        rest[i] = lanes[i];
    return simd_avx2_crc32(UINT32_MAX, (const uint8_t *)rest, STEP);
}

uint32_t CRC32(uint32_t crc, const uint8_t *bytes, int64_t size)
{
    int64_t whole = size / STEP * STEP;
    return simd_avx2_crc32(fold_steps(crc, false, NULL, bytes, whole), bytes + whole, size - whole);
}

uint32_t COPY_CRC32(uint32_t crc, uint8_t *out, const uint8_t *bytes, int64_t size)
{
    int64_t to_line = (int64_t)(-(uintptr_t)out % 64); /* a store across two lines is slow */
    int64_t head = size < to_line ? size : to_line;
    int64_t tail = size - (size - head) % STEP;

    crc = simd_scalar_copy_crc32(crc, out, bytes, head);
    crc = fold_steps(crc, true, out + head, bytes + head, tail - head);
    return simd_avx2_copy_crc32(crc, out + tail, bytes + tail, size - tail);
}
