/* The portable routines for reading Parquet. */
#include "simd/decoding.h"

#include "simd/levels.h"

ALWAYS_INLINE void unpack_values(const uint8_t *bytes, const uint8_t *end, int64_t bit, int width,
                                 int64_t count, uint32_t *out)
{
    for (int64_t i = 0; i < count; i++, bit += width)
        out[i] = (uint32_t)unpack_one(bytes, end, bit, width);
}

ALWAYS_INLINE void repeat_value(uint32_t value, int64_t count, uint32_t *out)
{
    for (int64_t i = 0; i < count; i++)
        out[i] = value;
}

static void write_through(uint8_t *out, const uint8_t *bytes, int64_t size)
{
    memcpy(out, bytes, size);
}

#include "simd/shared/decoding_template.h"

const simd_decoding simd_scalar_decoding = {DECODING_ROUTINES, .crc32 = simd_scalar_crc32,
                                            .copy_crc32 = simd_scalar_copy_crc32,
                                            .expand_snappy = simd_scalar_snappy};
