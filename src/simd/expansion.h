/* The inner loops of expanding Zstandard (RFC 8878). They need AVX2; elsewhere libzstd does all the
 * work. Streams are read backwards, and the 8 bytes before each must be readable. */
#ifndef NOCK_SIMD_EXPANSION_H
#define NOCK_SIMD_EXPANSION_H

#include "simd/entropy.h"

/* So many bytes after a block's literals must be readable. */
#define LITERAL_SLACK 32

/* The lanes differ by more than whole pages, which would crowd one set of the cache. */
#define LANE_BYTES ((32 << 10) + 320)

typedef struct backward_stream {
    const uint8_t *start;
    int64_t left; /* bits; negative after too many were taken */
} backward_stream;

/* The next 56 bits or more, from the top down. `left` may not be negative. */
ALWAYS_INLINE uint64_t backward_peek(backward_stream stream)
{
    uint64_t word;
    memcpy(&word, stream.start + (stream.left >> 3) - 7, sizeof word);
    return word << (8 - (stream.left & 7));
}

/* Up to 56 bits, which mean nothing if the stream has fewer. */
ALWAYS_INLINE uint64_t backward_take(backward_stream *stream, int count)
{
    uint64_t value = stream->left < 0 ? 0 : backward_peek(*stream) >> 1 >> (63 - count);
    stream->left -= count;
    return value;
}

/* Indexed by the next HUFFMAN_LONGEST bits. */
typedef struct huffman_table {
    uint8_t lengths[1 << HUFFMAN_LONGEST];
    uint8_t bytes[1 << HUFFMAN_LONGEST];
} huffman_table;

/* The coded literals of one block. */
typedef struct literal_lanes {
    huffman_table table;
    backward_stream streams[4];
    int64_t counts[4]; /* the last is the least */
    int64_t done;      /* in each lane */
    uint8_t out[4][LANE_BYTES];
} literal_lanes;

typedef struct fse_cell {
    uint32_t base;      /* of a length or an offset's number */
    uint16_t next;      /* the base of the next state */
    uint8_t state_bits; /* to add to `next` */
    uint8_t extra_bits; /* to add to `base` */
} fse_cell;

enum { LITERAL_LENGTHS, OFFSETS, MATCH_LENGTHS };

/* What the blocks of a frame share, and the state of one of them. */
typedef struct sequence_run {
    fse_cell tables[3][1 << FSE_LARGEST_LOG];
    int logs[3];
    uint64_t offsets[3]; /* the latest first */
    uint64_t states[3];
    backward_stream stream;
    const uint8_t *frame; /* the first byte that a match may copy */
    uint8_t *out;
    uint8_t *out_end; /* any byte before this may be spoilt */
    const uint8_t *literals;
    const uint8_t *literals_end;
} sequence_run;

typedef struct simd_expansion {
    /* Decodes all but a few of the literals of one block, or with `count` 2 those that two blocks
     * with equal `done` both have. Eight streams hide the wait for each look-up better than four.
     */
    void (*take_literals)(literal_lanes *lanes, int count);
    /* Carries out up to `count` sequences, none of them a block's last, and returns how many. It
     * may stop at any, and does so near the ends and at one that is not sound. */
    int64_t (*run_sequences)(sequence_run *run, int64_t count);
} simd_expansion;

extern const simd_expansion simd_avx2_expansion;

/* NULL at a level that has none. */
static inline const simd_expansion *expansion(void)
{
#ifdef __x86_64__
    if (simd_current_level() != SIMD_SCALAR)
        return &simd_avx2_expansion;
#endif
    return NULL;
}

#endif
