/* Reading a column of indices as a list of rows. */
#ifndef NOCK_COMPUTE_KERNELS_SELECT_INDICES_H
#define NOCK_COMPUTE_KERNELS_SELECT_INDICES_H

#include "compute/gather.h"

static inline bool type_holds_indices(const nock_type *flat)
{
    return !flat->storage && (type_is_integer(flat) || flat->id == NOCK_TYPE_NULL);
}

/* An index that is negative, or not below `limit`, is a NOCK_ERROR_INDEX. The list points into the
 * column, or into `*storage`, which the caller frees whether this succeeds or not. */
NOCK_MUST_CHECK nock_status indices_read(nock_context *ctx, const nock_datum *column, int64_t limit,
                                         row_list *out, int64_t **storage, nock_error *err);

bool indices_have_nulls(const nock_datum *column);

/* Few enough to be checked and used while they are still in the first-level cache. */
#define INDEX_STEP_ROWS 2048

/* Checks some of the indices, and writes them to `rows`. Only for 64-bit ones may that be NULL. */
NOCK_MUST_CHECK nock_status indices_read_step(nock_context *ctx, const nock_datum *column,
                                              int64_t limit, row_range step, int64_t *rows,
                                              nock_error *err);

#endif
