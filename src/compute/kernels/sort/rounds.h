/* Between the files of the sorter: what a round is, and how it turns a key's words into items. */
#ifndef NOCK_COMPUTE_KERNELS_SORT_ROUNDS_H
#define NOCK_COMPUTE_KERNELS_SORT_ROUNDS_H

#include "base/pool.h"
#include "compute/kernels/sort/sorter.h"

#define LARGE_RANGE (2 * TASK_ROWS)
#define MOST_PARTS 64
#define STEP_ITEMS 1024

/* NaN and null each take a code, before or after those of the values. */
#define SPECIAL_CODES 2

typedef struct sorter {
    nock_context *ctx;
    const sort_key *keys;
    int64_t key_count;
    sort_wants wants;
    int row_bits;
    uint64_t *items; /* row numbers, wherever a range is not being sorted */
    /* The first round of a large sort has no scratch: it reads the key again for each pass. Each of
     * its buckets then gets a sorter of its own, whose place 0 is `first_place` of the whole. */
    uint64_t *scratch;
    uint8_t *classes;
    int64_t first_place;
} sorter;

/* One round of sorting: which bytes of which key, and how its words became codes. */
typedef struct sort_round {
    const sorter *all;
    int64_t key;
    int64_t depth;
    int nesting;
    bool is_first; /* `items` is not filled yet */
    uint64_t least;
    int shift;
    uint64_t first_code; /* of the values */
    uint64_t last_code;
    unsigned classes; /* a bit for each that occurs */
} sort_round;

static inline int part_count(const sorter *all, row_range range)
{
    return range.length < LARGE_RANGE
               ? 1
               : (int)min_int64(2 * nock_context_threads(all->ctx), MOST_PARTS);
}

static inline row_range part_of(row_range range, int64_t index, int64_t parts)
{
    int64_t size = divide_up(range.length, parts);
    return (row_range){range.start + index * size, min_int64(size, range.length - index * size)};
}

static inline nock_status run_parts(const sorter *all, int parts, pool_task task, void *state,
                                    nock_error *err)
{
    return parts == 1 ? task(state, 0, err)
                      : pool_run(all->ctx, parts, INT64_MAX, task, state, err);
}

static inline int bit_length(uint64_t value)
{
    return value ? 64 - __builtin_clzll(value) : 0;
}

/* Moves the round's depth past the bytes that all its strings share. */
NOCK_MUST_CHECK nock_status skip_shared_bytes(sort_round *round, row_range range, nock_error *err);

/* Reads the round's words, into the scratch if there is one, and settles their codes. */
NOCK_MUST_CHECK nock_status plan_codes(sort_round *round, row_range range, nock_error *err);

/* Turns the words in the scratch into items. */
NOCK_MUST_CHECK nock_status encode_scratch(const sort_round *round, row_range range,
                                           nock_error *err);

/* For a first round with no scratch: the items of at most STEP_ITEMS rows. */
void read_items(const sort_round *round, row_range rows, uint64_t *out);

#endif
