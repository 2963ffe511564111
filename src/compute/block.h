/* Running an elementwise kernel on one block of rows, for elementwise.c. */
#ifndef NOCK_COMPUTE_BLOCK_H
#define NOCK_COMPUTE_BLOCK_H

#include "compute/function.h"

/* The results for the values of a run's one dictionary or run-end operand, which stand in for the
 * kernel. */
typedef struct lookup {
    nock_array *results; /* NULL for none */
    int64_t first_value; /* the row of the values that results[0] is for */
    int64_t operand;
} lookup;

static inline bool nulls_propagate(const elementwise_kernel *kernel)
{
    return kernel->nulls == NULLS_PROPAGATE || kernel->nulls == NULLS_PROPAGATE_AND_MORE;
}

/* binding_call_span for rows that error messages count from `first_row`. */
NOCK_MUST_CHECK nock_status binding_call_part(nock_context *ctx, const nock_binding *binding,
                                              const nock_span *rows, int64_t first_row,
                                              nock_array **out, nock_error *err);

/* Makes an operand flat and promoted, as the binding asks. `*holder` owns any copy. */
NOCK_MUST_CHECK nock_status operand_prepare(nock_context *ctx, const nock_binding *binding,
                                            int64_t index, int64_t first_row, nock_span *operand,
                                            nock_array **holder, nock_error *err);

/* Both take a run whose scalars are prepared and whose columns are not, and change its operands.
 * The first is for a kernel with `run`, the second for one with `make`. */
NOCK_MUST_CHECK nock_status block_fill(kernel_run *run, const lookup *table, nock_error *err);
NOCK_MUST_CHECK nock_status block_make(kernel_run *run, const lookup *table, nock_array **out,
                                       nock_error *err);

typedef nock_status (*array_maker)(const kernel_run *run, nock_array **out, nock_error *err);

/* For a shortcut whose nulls propagate: runs `make` on all its rows, and adds the nulls. `*out`
 * stays NULL if `make` leaves it so, or outgrows its offsets. */
NOCK_MUST_CHECK nock_status block_make_whole(const kernel_run *run, array_maker make,
                                             nock_array **out, nock_error *err);

#endif
