/* The stable sort at the end of a query. Under a limit it keeps only the best rows so far. */
#ifndef NOCK_QUERY_SORT_H
#define NOCK_QUERY_SORT_H

#include "query/plan.h"

/* Sets `unsorted` and `sort` in a plan that has its programs and sort keys. */
NOCK_MUST_CHECK nock_status sort_prepare(nock_context *ctx, plan *steps, nock_error *err);

/* Start as {ctx, plan}, and clear it after a failure too. */
typedef struct sorter {
    nock_context *ctx;
    const plan *steps;
    vector batches; /* rows that tie are in the order of their arrival */
    int64_t rows;
    nock_scalar *cutoff; /* the first key of the last row that would be given now, or NULL */
    int64_t batches_added;
    int64_t next_hint; /* is due at this many of them */
} sorter;

/* Takes over a batch of unsorted rows. */
NOCK_MUST_CHECK nock_status sorter_add(sorter *self, nock_batch *batch, nock_error *err);

/* Lets the plan's source skip rows that the cutoff would turn away. Call it after any batch. */
NOCK_MUST_CHECK nock_status sorter_hint(sorter *self, nock_reader *source, nock_error *err);

/* A reader of the query's result. */
NOCK_MUST_CHECK nock_status sorter_finish(sorter *self, nock_reader **out, nock_error *err);
void sorter_clear(sorter *self);

#endif
