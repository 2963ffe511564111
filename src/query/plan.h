/* What a query does to each batch, settled once from its clauses and the source's schema. */
#ifndef NOCK_QUERY_PLAN_H
#define NOCK_QUERY_PLAN_H

#include <nock/options.h>
#include <nock/reader.h>

#include "expr/bind.h"

typedef struct query_sort_key {
    int64_t column;
    bool is_descending;
    bool has_nulls_first;
} query_sort_key;

/* Start as {0}. It does not change once it is made. */
typedef struct plan {
    nock_options *clauses;        /* the text that the programs point into */
    const nock_batch *parameters; /* among the clauses, or NULL */
    nock_schema *schema;          /* of the result */
    int64_t limit;

    bool filters;
    program condition; /* on the source's batches */
    int64_t *carried;  /* the source's columns that are needed after the condition */
    int64_t carried_count;

    bool computes; /* otherwise the carried columns are the result */
    program rows;  /* on the carried columns; gives the unsorted rows, or what `groups` consumes */

    bool aggregates;
    aggregation groups;
    vector key_types;
    program results; /* from the keys and aggregates to the unsorted rows */

    /* The result's columns, then any other sort keys. If there is a sort, each is named by its
     * number. */
    nock_schema *unsorted;
    vector sort_keys;
    nock_binding *sort; /* sort_indices for a table of unsorted rows, or NULL */
} plan;

/* count(*) needs no column at all. */
static inline bool plan_only_counts(const plan *self)
{
    return self->aggregates && self->rows.outputs.count == 0;
}

/* Also narrows `source` to the columns that the plan reads, and hints its condition. Clear the plan
 * after a failure too. */
NOCK_MUST_CHECK nock_status plan_make(nock_context *ctx, nock_reader *source,
                                      const nock_options *clauses, plan *out, nock_error *err);
void query_plan_clear(plan *self);

#endif
