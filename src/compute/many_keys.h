/* Numbering whole columns that have too many distinct keys for one table to stay in cache.
 *
 * It finds the row where each key first appears. Those rows are the distinct keys, and their ranks
 * the ids, so the result is a grouper's; but every step runs on the pool. */
#ifndef NOCK_COMPUTE_MANY_KEYS_H
#define NOCK_COMPUTE_MANY_KEYS_H

#include "core/datum.h"

/* With fewer rows a grouper is always used. */
#define MANY_KEYS_FEWEST_ROWS (INT64_C(1) << 17)

typedef struct many_keys_request {
    nock_datum *const *columns; /* arrays or chunked arrays of one length */
    int64_t column_count;
    /* NULL, or for each column the keys that have ids already, as grouper_keys gives them. They
     * count as rows that come before the others. */
    nock_chunked *const *known;
    uint32_t *ids; /* NULL, or room for the id of each row */
    bool wants_ids;
    bool wants_keys;
} many_keys_request;

typedef struct many_keys {
    int64_t count;       /* 0 if these columns are better left to a grouper */
    uint32_t *own_ids;   /* if ids were wanted and no room was given */
    nock_chunked **keys; /* if wanted, each column's as grouper_keys gives them */
    int64_t column_count;
} many_keys;

/* `*out` must be cleared, whether this succeeds or not. */
NOCK_MUST_CHECK nock_status many_keys_number(nock_context *ctx, many_keys_request request,
                                             many_keys *out, nock_error *err);
void many_keys_clear(many_keys *found);

#endif
