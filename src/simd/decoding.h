/* The inner loops of reading Parquet, a set for each level of the SIMD table. */
#ifndef NOCK_SIMD_DECODING_H
#define NOCK_SIMD_DECODING_H

#include "simd/simd.h"

/* Unpacking may write up to this many values more than it is asked for. */
#define UNPACK_SLACK 16

/* Runs of one value, mixed with runs of values packed from the lowest bit up. Start it with `next`,
 * `end` and a `width` from 0 to 32. */
typedef struct hybrid_runs {
    const uint8_t *next; /* the next run's header */
    const uint8_t *end;
    int width;
    uint32_t value;        /* of a repeated run */
    const uint8_t *packed; /* NULL in a repeated run */
    int64_t bit;           /* of the next value in `packed` */
    int64_t left;          /* values in this run */
} hybrid_runs;

/* Moves on to a run that has values, unless the bytes end first. */
ALWAYS_INLINE bool hybrid_next_run(hybrid_runs *runs)
{
    do {
        uint64_t header = 0;
        for (int shift = 0;; shift += 7) {
            if (UNLIKELY(runs->next == runs->end || shift > 28))
                return false;
            uint8_t byte = *runs->next++;
            header |= (uint64_t)(byte & 0x7F) << shift;
            if (LIKELY(byte < 0x80))
                break;
        }
        int64_t count = (int64_t)(header >> 1);
        int64_t available = runs->end - runs->next;
        if (header & 1) {
            int64_t size = count * runs->width;
            /* Some writers leave out the padding of the last run. */
            runs->left = LIKELY(size <= available) ? count * 8 : available * 8 / runs->width;
            runs->packed = runs->next;
            runs->bit = 0;
            runs->next += size <= available ? size : available;
            continue;
        }
        int size = (runs->width + 7) >> 3;
        if (UNLIKELY(size > available))
            return false;
        runs->value = 0;
        for (int i = 0; i < size; i++)
            runs->value |= (uint32_t)*runs->next++ << 8 * i;
        runs->packed = NULL;
        runs->left = count;
    } while (UNLIKELY(runs->left == 0));
    return true;
}

/* The `width` bits, up to 64, from `bit` on. It reads nothing from `end` on. */
ALWAYS_INLINE uint64_t unpack_one(const uint8_t *bytes, const uint8_t *end, int64_t bit, int width)
{
    uint64_t word;
    if (UNLIKELY(width > 56 || end - bytes < (bit >> 3) + 8))
        return bits_load((bits){bytes, bit}, 0, width);
    memcpy(&word, bytes + (bit >> 3), sizeof word);
    return word >> (bit & 7) & ((UINT64_C(1) << width) - 1);
}

typedef struct simd_decoding {
    /* Values of 0 to 32 bits, from `bit` on. It may read any byte before `end`. */
    void (*unpack)(const uint8_t *bytes, const uint8_t *end, int64_t bit, int width, int64_t count,
                   uint32_t *out);
    /* Returns how many values it found: fewer than `count` only if the bytes end. */
    int64_t (*unpack_runs)(hybrid_runs *runs, int64_t count, uint32_t *out);

    /* The greatest value, or 0. */
    uint32_t (*highest)(const uint32_t *values, int64_t count);

    /* The value at each index. Indexed by log2 of a width from 1 to 32. */
    void (*look_up[6])(const void *values, int64_t value_count, const uint32_t *indices,
                       int64_t count, void *out);
    /* The same for strings of at most 8 bytes, each in a word that is padded with zeros, and
     * with no zero byte of its own. Writes the strings side by side, and up to 64 bytes more. */
    void (*look_up_words)(const uint64_t *values, int64_t value_count, const uint32_t *indices,
                          int64_t count, uint8_t *out);
    /* Replaces each value by the sum of `start` and the values up to it. */
    void (*accumulate)(uint32_t *values, int64_t count, uint32_t start);

    /* Moves the first `valid` values to the rows whose validity bit is set, and zeroes the others.
     * Indexed as `look_up` is. */
    void (*spread[6])(void *values, bits validity, int64_t count, int64_t valid);

    /* Byte j of value i comes from streams[j * stride + i]. */
    void (*join_streams)(const uint8_t *streams, int64_t stride, int64_t width, int64_t count,
                         uint8_t *out);

    /* For each set bit of `starts`, how many bits of `items` are set before it. */
    void (*rank)(bits starts, bits items, int64_t count, int32_t *out);

    /* memcpy, past the caches where the level can: it saves reading the lines that it fills. The
     * bytes reach other threads by the next atomic read-modify-write. */
    void (*write_through)(uint8_t *out, const uint8_t *bytes, int64_t size);

    /* The CRC-32 of gzip. `crc` is that of the bytes before these, or 0. */
    uint32_t (*crc32)(uint32_t crc, const uint8_t *bytes, int64_t size);

    /* Copies the bytes in the same pass. If they change meanwhile, it is the CRC of the copy. */
    uint32_t (*copy_crc32)(uint32_t crc, uint8_t *out, const uint8_t *bytes, int64_t size);

    /* Whether Snappy's elements, which follow its declared length, are sound and fill just `out`.
     */
    bool (*expand_snappy)(const uint8_t *bytes, int64_t size, uint8_t *out, int64_t out_size);
} simd_decoding;

extern const simd_decoding simd_scalar_decoding;
extern const simd_decoding simd_avx2_decoding;
extern const simd_decoding simd_avx512_decoding;
extern const simd_decoding simd_neon_decoding;

/* For a level that simd_table_of has. */
static inline const simd_decoding *simd_decoding_of(simd_level level)
{
#ifdef __x86_64__
    if (level != SIMD_SCALAR)
        return level == SIMD_AVX2 ? &simd_avx2_decoding : &simd_avx512_decoding;
#elif defined(__aarch64__)
    if (level == SIMD_NEON)
        return &simd_neon_decoding;
#endif
    (void)level;
    return &simd_scalar_decoding;
}

static inline const simd_decoding *decoding(void)
{
    return simd_decoding_of(simd_current_level());
}

/* Between the levels. */
uint32_t simd_scalar_crc32(uint32_t crc, const uint8_t *bytes, int64_t size);
uint32_t simd_avx2_crc32(uint32_t crc, const uint8_t *bytes, int64_t size);
uint32_t simd_avx2_wide_crc32(uint32_t crc, const uint8_t *bytes, int64_t size);
uint32_t simd_avx512_crc32(uint32_t crc, const uint8_t *bytes, int64_t size);
uint32_t simd_neon_crc32(uint32_t crc, const uint8_t *bytes, int64_t size);
uint32_t simd_scalar_copy_crc32(uint32_t crc, uint8_t *out, const uint8_t *bytes, int64_t size);
uint32_t simd_avx2_copy_crc32(uint32_t crc, uint8_t *out, const uint8_t *bytes, int64_t size);
uint32_t simd_avx2_wide_copy_crc32(uint32_t crc, uint8_t *out, const uint8_t *bytes, int64_t size);
uint32_t simd_avx512_copy_crc32(uint32_t crc, uint8_t *out, const uint8_t *bytes, int64_t size);
bool simd_scalar_snappy(const uint8_t *bytes, int64_t size, uint8_t *out, int64_t out_size);
bool simd_avx512_snappy(const uint8_t *bytes, int64_t size, uint8_t *out, int64_t out_size);

#endif
