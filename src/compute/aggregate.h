/* What the kernel of an aggregate sees. One kernel serves both `sum` and `hash_sum`: a plain
 * aggregate is a set of one state, whose rows come with no group ids. */
#ifndef NOCK_COMPUTE_AGGREGATE_H
#define NOCK_COMPUTE_AGGREGATE_H

#include "compute/function.h"

/* The first member of every state. The low 63 bits count the values that the kernel has consumed,
 * and the top bit says that it has met a null. */
typedef uint64_t tally;

#define TALLY_HAS_NULLS (UINT64_C(1) << 63)

static inline int64_t tally_values(const void *state)
{
    return (int64_t)(*(const tally *)state & ~TALLY_HAS_NULLS);
}

#define MOST_STATE_BYTES 72
#define MOST_AGGREGATE_COLUMNS 2
#define GROUPED_PREFIX "hash_"

/* A state for each group. States start as zeros, are aligned to 8, and may be moved. The set itself
 * may not. */
typedef struct state_set {
    nock_context *ctx;
    const nock_binding *binding;
    char *states;
    int64_t count;
    int64_t capacity;
    int64_t rows;     /* consumed or merged before the present call of the kernel */
    void *store;      /* a counted object for what the states share, which the kernel may make */
    int64_t distinct; /* for a kernel that keeps the distinct values, about how many it has */
    _Alignas(8) char only[MOST_STATE_BYTES];
} state_set;

/* At least one row, and at most TASK_ROWS unless they are all null or the kernel asks for more. */
typedef struct aggregate_run {
    state_set *set;
    const nock_span *columns;
    const uint32_t *ids; /* the state of each row; NULL if the set is not grouped */
    int64_t length;
    int64_t null_count; /* the logical nulls of the last column */
    bits valid;         /* its other rows; only for up to TASK_ROWS rows */
} aggregate_run;

struct aggregate_kernel {
    int32_t state_size;
    /* Adds the rows to their states, tallies included. */
    nock_status (*consume)(const aggregate_run *run, nock_error *err);

    /* A kernel has one of these two, or neither if it keeps only tallies. `later` holds rows that
     * follow, and the executor adds up the tallies afterwards. In the second, state i of `later`
     * goes to state ids[i], or to i if `ids` is NULL, and `later` may be `set` itself. */
    void (*merge)(const nock_binding *binding, void *state, const void *later);
    nock_status (*merge_sets)(state_set *set, const state_set *later, const uint32_t *ids,
                              nock_error *err);

    /* An array with a row for each of these groups. One that ends in NOCK_ERROR_OVERFLOW is tried
     * again in halves. */
    nock_status (*finish)(const state_set *set, row_range groups, nock_array **out,
                          nock_error *err);
    void (*clear)(void *state); /* optional */

    /* Rows go to one set, in order, rather than to several at once that are then merged. */
    bool is_sequential;
    /* Has `merge_sets`, yet keeps nothing outside each state. */
    bool has_no_store;
    /* Wants its columns as they are, not flat. Where there are no ids it gets whole chunks, in
     * order, and no `valid`. */
    bool keeps_encoding;
    /* For a plain function: all that `finish` makes is the result, which is then not a scalar. */
    bool gives_array;
};

static inline bool binding_is_grouped(const nock_binding *binding)
{
    return binding->function->kind == NOCK_FUNCTION_GROUPED;
}

/* The arguments, without the group id. */
static inline int64_t binding_columns(const nock_binding *binding)
{
    return binding->arity - binding_is_grouped(binding);
}

static inline void *state_at(const state_set *set, int64_t group)
{
    return set->states + group * set->binding->aggregate->state_size;
}

/* The entry of a list of ids that may be NULL, for a row of a run and for a state in a merge. */
static inline int64_t group_of_row(const aggregate_run *run, int64_t row)
{
    return run->ids ? run->ids[row] : 0;
}

static inline int64_t merged_group(const uint32_t *ids, int64_t group)
{
    return ids ? ids[group] : group;
}

/* For a run-end span: a row for each of its runs. */
static inline nock_span values_of_runs(const nock_span *rows)
{
    row_range runs = span_child_range(rows, 1);
    nock_span values = nock_span_child(rows, 1);
    return nock_span_slice(&values, runs.start, runs.length);
}

/* The first row of one of those runs. */
static inline int64_t start_of_run(const nock_span *rows, int64_t run)
{
    nock_span ends = nock_span_child(rows, 0);
    return run ? nock_span_integer(&ends, span_find_run(rows, 0) + run - 1) - rows->offset : 0;
}

/* Starts a set of 0 states or 1, which takes no memory. Clearing a zeroed set does nothing. */
void states_start(state_set *set, nock_context *ctx, const nock_binding *binding, int64_t count);
void states_clear(state_set *set);

/* After a failure of any of these four, the set can only be cleared. */
NOCK_MUST_CHECK nock_status states_grow(state_set *set, int64_t count, nock_error *err);
NOCK_MUST_CHECK nock_status states_merge(state_set *set, const state_set *later,
                                         const uint32_t *ids, nock_error *err);

/* Adds one run of rows, in any layout. */
NOCK_MUST_CHECK nock_status states_consume(state_set *set, const nock_span *columns,
                                           const uint32_t *ids, int64_t length, nock_error *err);

/* Adds whole columns of `length` rows to a set of one state, on the pool. */
NOCK_MUST_CHECK nock_status states_consume_columns(state_set *set, nock_datum *const *columns,
                                                   int64_t length, nock_error *err);

#endif
