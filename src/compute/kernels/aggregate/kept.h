/* Values of any type that the states of a set keep, as its store. They are numbered from 0. */
#ifndef NOCK_COMPUTE_KERNELS_AGGREGATE_KEPT_H
#define NOCK_COMPUTE_KERNELS_AGGREGATE_KEPT_H

#include "compute/aggregate.h"
#include "compute/gather.h"

typedef struct kept_values {
    object object;
    vector chunks; /* flat arrays */
    int64_t length;
    vector notes; /* for the kernel's own use */
} kept_values;

/* The set's store, which this makes if there is none. NULL with `err` filled on failure. */
kept_values *kept_of(state_set *set, nock_error *err);

/* Each adds values after the last. The first copies chosen rows of a span of any layout, the second
 * shares a flat span's memory, and the third that of another store, or of `kept` itself. */
NOCK_MUST_CHECK nock_status kept_copy_rows(kept_values *kept, const nock_span *rows, row_list list,
                                           nock_error *err);
NOCK_MUST_CHECK nock_status kept_share_rows(kept_values *kept, const nock_span *rows,
                                            nock_error *err);
NOCK_MUST_CHECK nock_status kept_share_all(kept_values *kept, const kept_values *other,
                                           nock_error *err);

/* Gathered views share their data, and so would keep a whole batch alive for one value. */
NOCK_MUST_CHECK nock_status copy_views(nock_context *ctx, const nock_span *views, nock_array **out,
                                       nock_error *err);

/* Drops all but the listed values, which get the numbers of their places in the list. */
NOCK_MUST_CHECK nock_status kept_thin_out(kept_values *kept, const nock_type *type, row_list list,
                                          nock_error *err);

/* The listed values as one array. `kept` may be NULL if all are NULL_ROW. */
NOCK_MUST_CHECK nock_status kept_gather(nock_context *ctx, const kept_values *kept,
                                        const nock_type *type, row_list list, nock_array **out,
                                        nock_error *err);

#endif
