/* Calling other functions from the kernels of this folder. */
#ifndef NOCK_COMPUTE_KERNELS_SORT_CALL_H
#define NOCK_COMPUTE_KERNELS_SORT_CALL_H

#include "compute/cast_to.h"
#include "compute/function.h"

/* The rows of `array` at the uint64 `rows`. */
NOCK_MUST_CHECK nock_status take_rows(nock_context *ctx, const nock_array *array,
                                      const uint64_t *rows, int64_t count, nock_array **out,
                                      nock_error *err);

/* Logical nulls. */
int64_t column_null_count(const nock_datum *column);

#endif
