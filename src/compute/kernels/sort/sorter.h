/* The stable sort behind every function that orders rows. */
#ifndef NOCK_COMPUTE_KERNELS_SORT_SORTER_H
#define NOCK_COMPUTE_KERNELS_SORT_SORTER_H

#include "compute/kernels/sort/keys.h"

/* What of the order is needed. Start as {0} for all of it. */
typedef struct sort_wants {
    /* Only these places, in ascending order, need their true rows. Every other row still lies on
     * the right side of each. */
    const row_range *places;
    int64_t place_count;
    /* Unless NULL, gets a byte for each place: whether its row ties with the one before. */
    uint8_t *ties;
    /* Unless NULL, the rows to sort, in ascending order, in place of the first `count`. */
    const uint64_t *rows;
} sort_wants;

/* A uint64 array of the numbers of `count` rows, in the order of their keys. */
NOCK_MUST_CHECK nock_status sort_rows(nock_context *ctx, const key_list *keys, int64_t count,
                                      sort_wants wants, nock_array **out, nock_error *err);

/* The same for one column. */
NOCK_MUST_CHECK nock_status sort_column(nock_context *ctx, const nock_datum *column,
                                        key_order order, sort_wants wants, nock_array **out,
                                        nock_error *err);

/* The first `wanted` row numbers in that order, from 0 to `count`. Rows that cannot be among them
 * are never sorted. */
NOCK_MUST_CHECK nock_status sort_first_rows(nock_context *ctx, const key_list *keys, int64_t count,
                                            int64_t wanted, nock_array **out, nock_error *err);

/* Fills `rows` and sets `*is_done` if the first key alone shows that the rows are in order, or in
 * the opposite order. */
NOCK_MUST_CHECK nock_status sort_if_presorted(nock_context *ctx, const key_list *keys,
                                              int64_t count, bool allows_ties, uint64_t *rows,
                                              bool *is_done, nock_error *err);

/* An array of `length` fixed-width values with no nulls, for its maker to fill. */
NOCK_MUST_CHECK nock_status result_new(nock_context *ctx, const nock_type *type, int64_t length,
                                       nock_array **out, nock_error *err);

static inline void *values_of(const nock_array *array)
{
    return (void *)array->buffers[BUFFER_VALUES].data;
}

#endif
