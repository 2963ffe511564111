/* A bit for each value of a set of single words, which stays in cache where a table would not. */
#ifndef NOCK_COMPUTE_KERNELS_HASH_WORD_FILTER_H
#define NOCK_COMPUTE_KERNELS_HASH_WORD_FILTER_H

#include "compute/grouper.h"

/* Start as {0}. Values that lie close together have a bit each, and others share by hash. */
typedef struct word_filter {
    uint64_t *bits; /* NULL if the set has no filter */
    uint64_t least;
    uint64_t factor; /* 1 if the filter is exact */
    uint64_t size;
    int shift;
} word_filter;

/* For a grouper of one column of numbers, with at least two keys. Free `bits` afterwards. */
NOCK_MUST_CHECK nock_status word_filter_create(const grouper *set, word_filter *out,
                                               nock_error *err);

/* Marks which of at most TASK_ROWS flat rows are in the set. A null gets either bit. */
NOCK_MUST_CHECK nock_status word_filter_find(const word_filter *filter, const grouper *set,
                                             const nock_span *rows, uint8_t *out, nock_error *err);

#endif
