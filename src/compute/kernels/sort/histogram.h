/* Counting each integer of a column whose values lie close together. */
#ifndef NOCK_COMPUTE_KERNELS_SORT_HISTOGRAM_H
#define NOCK_COMPUTE_KERNELS_SORT_HISTOGRAM_H

#include "core/datum.h"

/* The distinct values in ascending order, without the null, and their int64 counts. Both are NULL
 * unless the column is long and of plain integers within a small range. */
NOCK_MUST_CHECK nock_status count_close_integers(nock_context *ctx, const nock_datum *column,
                                                 nock_array **values, nock_array **counts,
                                                 nock_error *err);

#endif
