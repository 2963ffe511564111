/* The loop that takes each value to its state. Values of every type reach it as 8-byte words, a
 * strip at a time, so a kernel needs one loop and not one for each type. */
#ifndef NOCK_COMPUTE_KERNELS_AGGREGATE_ACCUMULATE_H
#define NOCK_COMPUTE_KERNELS_AGGREGATE_ACCUMULATE_H

#include "compute/kernels/aggregate/options.h"
#include "compute/widen.h"

typedef union value_word {
    int64_t integer;
    uint64_t pattern;
    double real;
    const void *address;
} value_word;

/* Gives up to WIDEN_ROWS rows, in `buffer` or where they lie. */
typedef const value_word *(*strip_reader)(const nock_span *rows, int64_t start, int64_t count,
                                          value_word *buffer);

/* Booleans and values of 1, 2, 4 or 8 bytes. Unless they are integers they just keep their bits. */
const value_word *read_integers(const nock_span *rows, int64_t start, int64_t count,
                                value_word *buffer);

/* Integers, floats and decimals. */
const value_word *read_reals(const nock_span *rows, int64_t start, int64_t count,
                             value_word *buffer);

/* Where each fixed-width value lies. */
const value_word *read_addresses(const nock_span *rows, int64_t start, int64_t count,
                                 value_word *buffer);

/* Notes the run's nulls in their tallies, if the options care. */
void tally_nulls(const aggregate_run *run);

/* For a run with no ids: adds it all to the one tally, and returns whether it has a value. */
static inline bool tally_run(const aggregate_run *run)
{
    tally *total = (tally *)run->set->states;
    *total = (*total + (run->length - run->null_count)) | (run->null_count ? TALLY_HAS_NULLS : 0);
    return run->null_count < run->length;
}

/* Adds a value to a state, whose tally does not yet count it. */
typedef void (*value_step)(void *state, value_word value);

/* States that take more than this are not in the nearer caches. */
#define CACHED_STATE_BYTES (512 << 10)

ALWAYS_INLINE void step_rows(char *restrict states, size_t size, const uint32_t *restrict ids,
                             const value_word *restrict values, uint64_t chosen, value_step step)
{
    if (ids && chosen == UINT64_MAX) {
#pragma GCC unroll 2
        for (int row = 0; row < 64; row++) {
            char *state = states + ids[row] * size;
            step(state, values[row]);
            ++*(tally *)state;
        }
        return;
    }
    for (; chosen; chosen &= chosen - 1) {
        int row = __builtin_ctzll(chosen);
        char *state = ids ? states + ids[row] * size : states;
        step(state, values[row]);
        ++*(tally *)state;
    }
}

/* `size` and `step` are constants. */
ALWAYS_INLINE void accumulate(const aggregate_run *run, size_t size, strip_reader read,
                              value_step step)
{
    char *states = run->set->states;
    const uint32_t *ids = run->ids;
    bool prefetches = run->set->count * size > CACHED_STATE_BYTES;
    const char *source = run->columns->values;
    int64_t width = run->columns->width;
    value_word buffer[WIDEN_ROWS];
    tally_nulls(run);

    for (int64_t start = 0; start < run->length && run->null_count < run->length;
         start += WIDEN_ROWS) {
        int64_t end = min_int64(start + WIDEN_ROWS, run->length);
        const value_word *values = read(run->columns, start, end - start, buffer);
        for (int64_t row = start; row < end; row += 64, values += 64) {
            uint64_t valid = bits_load(run->valid, row, end - row);
            for (int64_t line = 0; line < width; line++)
                __builtin_prefetch(source + row * width + PREFETCH_BYTES + 64 * line);
            if (!ids) {
                step_rows(states, size, NULL, values, valid, step);
                continue;
            }
            for (int64_t i = row + 64; prefetches && i < min_int64(row + 128, run->length); i++)
                __builtin_prefetch(states + ids[i] * size, 1);
            step_rows(states, size, ids + row, values, valid, step);
        }
    }
}

#endif
