/* The NEON routines for reading Parquet. */
#include "simd/decoding.h"

#include <arm_neon.h>
#include <sys/auxv.h>

#include "simd/levels.h"

/* Eight values take a whole number of bytes, so their positions are the same at each step. */
#define STEP_VALUES 8
#define STEP_BYTES 32

/* Gives each lane the 32 bits from its bit position on. Bytes past the table read as zeros. */
ALWAYS_INLINE uint32x4_t bits_at(uint8x16x2_t packed, uint32x4_t positions)
{
    uint32x4_t places = (positions >> 3) * 0x01010101 + 0x03020100;
    int32x4_t shift = (int32x4_t)(positions & 7);
    uint32x4_t low = (uint32x4_t)vqtbl2q_u8(packed, (uint8x16_t)places);
    uint32x4_t high = (uint32x4_t)vqtbl2q_u8(packed, (uint8x16_t)(places + 0x04040404));
    return vshlq_u32(low, -shift) | vshlq_u32(high, 32 - shift);
}

ALWAYS_INLINE void unpack_values(const uint8_t *bytes, const uint8_t *end, int64_t bit, int width,
                                 int64_t count, uint32_t *out)
{
    uint32x4_t first = (uint32x4_t){0, 1, 2, 3} * (uint32_t)width + (uint32_t)(bit & 7);
    uint32x4_t second = first + 4 * (uint32_t)width;
    uint32_t mask = (uint32_t)low_bits(width);
    int64_t done = 0;

    for (int64_t at = bit >> 3; done < count && end - bytes - at >= STEP_BYTES; at += width) {
        uint8x16x2_t packed = {{vld1q_u8(bytes + at), vld1q_u8(bytes + at + 16)}};
        vst1q_u32(out + done, bits_at(packed, first) & mask);
        vst1q_u32(out + done + 4, bits_at(packed, second) & mask);
        done += STEP_VALUES;
    }
    for (; done < count; done++)
        out[done] = (uint32_t)unpack_one(bytes, end, bit + done * width, width);
}

ALWAYS_INLINE void repeat_value(uint32_t value, int64_t count, uint32_t *out)
{
    for (int64_t i = 0; i < count; i += 4)
        vst1q_u32(out + i, vdupq_n_u32(value));
}

static void write_through(uint8_t *out, const uint8_t *bytes, int64_t size)
{
    memcpy(out, bytes, size);
}

static uint32_t crc32(uint32_t crc, const uint8_t *bytes, int64_t size)
{
    return getauxval(AT_HWCAP) & HWCAP_CRC32 ? simd_neon_crc32(crc, bytes, size)
                                             : simd_scalar_crc32(crc, bytes, size);
}

static uint32_t copy_crc32(uint32_t crc, uint8_t *out, const uint8_t *bytes, int64_t size)
{
    return crc32(crc, memcpy(out, bytes, size), size);
}

#include "simd/shared/decoding_template.h"

const simd_decoding simd_neon_decoding = {DECODING_ROUTINES, .crc32 = crc32,
                                          .copy_crc32 = copy_crc32,
                                          .expand_snappy = simd_scalar_snappy};
