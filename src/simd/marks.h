/* Text as bitmaps with a bit, a mark, for each byte: the loops behind searches that often match.
 *
 * The marks of `size` bytes take mark_words(size) words, all of which a routine writes, with no bit
 * set past the text. Where rows come with them, bit 0 is for the byte at the first offset. */
#ifndef NOCK_SIMD_MARKS_H
#define NOCK_SIMD_MARKS_H

#include "simd/simd.h"

/* Checking a candidate costs up to the needle's size, so longer ones need a linear algorithm. */
#define LONGEST_VECTOR_NEEDLE 64

static inline int64_t mark_words(int64_t size)
{
    return size / 64 + 2;
}

/* Any ASCII bytes, and either all the others or none. */
typedef struct byte_set {
    uint8_t columns[16]; /* bit `byte / 16` of entry `byte % 16` */
    bool has_wide;
} byte_set;

static inline bool byte_set_has(const byte_set *set, uint8_t byte)
{
    return byte < 0x80 ? set->columns[byte % 16] >> (byte / 16) & 1 : set->has_wide;
}

typedef struct simd_marks {
    /* Each place where a needle of 1 to LONGEST_VECTOR_NEEDLE bytes starts, overlaps too. */
    void (*needle)(const uint8_t *data, int64_t size, const uint8_t *needle, int64_t needle_size,
                   uint64_t *out);
    void (*members)(const uint8_t *data, int64_t size, const byte_set *set, uint64_t *out);
    /* UTF-8's continuation bytes. Returns whether there are any. */
    bool (*continuations)(const uint8_t *data, int64_t size, uint64_t *out);
    /* The last byte of each row that has one. */
    void (*row_ends[2])(const void *offsets, int64_t count, uint64_t *out);
    /* A bitmap of the rows that hold a mark before their last `margin` bytes. */
    void (*rows_marked[2])(const uint64_t *marks, const void *offsets, int64_t count,
                           int64_t margin, uint8_t *out);
    /* Writes how many marks come before each of the words, and returns how many there are. */
    int64_t (*tally)(const uint64_t *marks, int64_t word_count, int64_t *before);
    /* Adds to each of count + 1 integers of the offsets' width, with wrapping, `weight` for each
     * mark before that offset. `before` is from `tally`. */
    void (*add_ranks[2])(const uint64_t *marks, const int64_t *before, const void *offsets,
                         int64_t count, int64_t weight, void *out);
    /* A step of a sieve, on bitmaps of `count` words. Each mark of `next` on a member moves to the
     * byte after it, or into `ended` if it is on one of the `ends`. With `may_stay` the old marks
     * of both are kept too. Returns whether either has a mark left. */
    bool (*advance)(const uint64_t *members, const uint64_t *ends, bool may_stay, int64_t count,
                    uint64_t *next, uint64_t *ended);
} simd_marks;

#endif
