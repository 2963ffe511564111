/* The bit streams of Zstandard (RFC 8878), which are written forwards and read backwards. These
 * loops are plain C that gains much from BMI2's shifts. Each may spoil 8 bytes after its end. */
#ifndef NOCK_SIMD_ENTROPY_H
#define NOCK_SIMD_ENTROPY_H

#include "simd/simd.h"

#define HUFFMAN_LONGEST 11
#define FSE_LARGEST_LOG 9
#define FSE_MOST_SYMBOLS 53

typedef struct bit_writer {
    uint8_t *next;
    uint64_t word;
    uint64_t count;
} bit_writer;

/* `value` has no bit beyond `count`. At most 56 bits may be added between flushes. */
ALWAYS_INLINE void bit_writer_add(bit_writer *writer, uint64_t value, uint64_t count)
{
    writer->word |= value << writer->count;
    writer->count += count;
}

ALWAYS_INLINE void bit_writer_flush(bit_writer *writer)
{
    memcpy(writer->next, &writer->word, sizeof writer->word);
    writer->next += writer->count >> 3;
    writer->word >>= writer->count & 56;
    writer->count &= 7;
}

/* A last set bit shows a reader where to start. */
ALWAYS_INLINE uint8_t *bit_writer_close(bit_writer *writer)
{
    bit_writer_add(writer, 1, 1);
    bit_writer_flush(writer);
    return writer->next + (writer->count > 0);
}

typedef struct huffman_code {
    uint16_t words[256];
    uint8_t lengths[256];
} huffman_code;

/* A state is from 2^log up to twice that. */
typedef struct fse_code {
    int log;
    struct fse_symbol {
        int32_t bias;        /* (state + bias) >> 16 is how many of the state's bits go out */
        int32_t place;       /* plus what is left of the state, an index in `states` */
        uint16_t start;      /* a state to begin with */
        uint16_t extra_bits; /* that follow this symbol */
    } symbols[FSE_MOST_SYMBOLS];
    uint16_t states[1 << FSE_LARGEST_LOG];
} fse_code;

ALWAYS_INLINE uint64_t fse_put(bit_writer *writer, const fse_code *code, uint64_t state,
                               uint8_t symbol)
{
    const struct fse_symbol *entry = &code->symbols[symbol];
    uint64_t count = (state + entry->bias) >> 16;
    bit_writer_add(writer, state & ((UINT64_C(1) << count) - 1), count);
    return code->states[(int64_t)(state >> count) + entry->place];
}

/* Some literals, and then a match at the offset of the one before. */
typedef struct coded_sequence {
    uint32_t extra; /* the bits that complete the first code, and above them the second's */
    uint8_t literals;
    uint8_t match;
} coded_sequence;

typedef struct simd_entropy {
    /* Both write a whole stream and return its end. */
    uint8_t *(*put_literals)(uint8_t *out, const huffman_code *code, const uint8_t *literals,
                             int64_t count);
    uint8_t *(*put_sequences)(uint8_t *out, const fse_code *literals, const fse_code *matches,
                              const coded_sequence *sequences, int64_t count);
} simd_entropy;

extern const simd_entropy simd_scalar_entropy;
extern const simd_entropy simd_avx2_entropy;

static inline const simd_entropy *simd_entropy_of(simd_level level)
{
#ifdef __x86_64__
    if (level != SIMD_SCALAR)
        return &simd_avx2_entropy;
#endif
    (void)level;
    return &simd_scalar_entropy;
}

static inline const simd_entropy *entropy(void)
{
    return simd_entropy_of(simd_current_level());
}

#endif
