/* Numbering the distinct values of a whole column, on several threads. */
#ifndef NOCK_COMPUTE_KERNELS_HASH_NUMBERING_H
#define NOCK_COMPUTE_KERNELS_HASH_NUMBERING_H

#include "base/vector.h"
#include "core/datum.h"

typedef struct numbering_request {
    uint32_t *ids; /* NULL, or room for the id of each row */
    /* The null is not among the keys, and a null row gets id 0. */
    bool sets_null_apart;
    bool wants_keys;
    bool wants_counts;
    bool wants_first_rows;
} numbering_request;

/* The vectors have an int64_t for each id, if they were asked for. */
typedef struct numbering {
    int64_t count;
    nock_chunked *keys; /* as grouper_keys gives them */
    vector counts;
    vector first_rows;
} numbering;

/* Ids follow the order of first appearance, whatever the number of threads. `*out` must be cleared,
 * whether this succeeds or not. */
NOCK_MUST_CHECK nock_status number_column(nock_context *ctx, const nock_datum *column,
                                          numbering_request request, numbering *out,
                                          nock_error *err);
void numbering_clear(numbering *result);

#endif
