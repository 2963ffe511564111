/* A query's unit of parallel work: some rows of one batch. */
#ifndef NOCK_QUERY_PIECE_H
#define NOCK_QUERY_PIECE_H

#include <nock/grouping.h>

#include "core/span.h"
#include "query/plan.h"

typedef struct piece {
    nock_batch *batch;
    row_range rows;

    /* The result, once it has run: */
    int64_t passed;
    nock_batch *kept;      /* without aggregates; NULL if no row passed */
    nock_array **columns;  /* with them: what a grouping consumes */
    nock_grouping *groups; /* or in place of those, one that has consumed them */
    nock_error failure;
} piece;

/* Sets the piece's result. It lets go of its batch, unless the result is `groups`: such a piece can
 * be run again without them. */
NOCK_MUST_CHECK nock_status piece_run(nock_context *ctx, const plan *steps, piece *self,
                                      bool groups_apart, nock_error *err);
void piece_clear(const plan *steps, piece *self);

/* The outputs of a program as a batch. */
NOCK_MUST_CHECK nock_status compute_batch(nock_context *ctx, const program *code,
                                          const nock_batch *rows, const nock_schema *schema,
                                          nock_batch **out, nock_error *err);

NOCK_MUST_CHECK nock_status grouping_for_plan(nock_context *ctx, const plan *steps,
                                              nock_grouping **out, nock_error *err);

#endif
