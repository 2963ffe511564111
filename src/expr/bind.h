/* From syntax to a program: looking up columns and functions, and settling every type. */
#ifndef NOCK_EXPR_BIND_H
#define NOCK_EXPR_BIND_H

#include <nock/schema.h>

#include "expr/program.h"
#include "expr/syntax.h"

/* The keys and aggregates of a query that groups its rows. Start as {0}. */
typedef struct aggregation {
    program *rows;   /* its outputs are the keys, then the columns of each aggregate in turn */
    vector bindings; /* of the aggregates, for a grouping */
    vector columns;  /* while binding: the syntax of each key, then of each aggregate */
    int64_t key_count;
} aggregation;

/* A value that later expressions may use by name. */
typedef struct named_step {
    const char *name;
    int64_t step;
} named_step;

/* Where an expression stands. */
typedef struct scope {
    nock_context *ctx;
    const nock_schema *schema;
    vector *held; /* handles that binding makes; whoever made the scope clears it */
    program *target;
    const char *role; /* for messages about rows: "a condition" */
    /* NULL where values are rows. Otherwise they are groups, and the inputs of `target` are the
     * keys and then the aggregates. */
    aggregation *groups;
    /* Of named_step, or NULL. Among rows a column of the same name wins. */
    const vector *names;
    int64_t guard;
    const nock_batch *parameters; /* of one row, or NULL */
} scope;

/* Adds the steps of an expression to the target, and sets `*step` to the last. */
NOCK_MUST_CHECK nock_status bind_node(const scope *in, const syntax *node, int64_t *step,
                                      nock_error *err);

/* The same, for an expression that must be true or false. The step has the plain bool type. */
NOCK_MUST_CHECK nock_status bind_condition(const scope *in, const syntax *node, int64_t *step,
                                           nock_error *err);

/* Adds a key to `in->groups`, which has no aggregate yet. `*step` is its value in a group. */
NOCK_MUST_CHECK nock_status bind_key(const scope *in, const syntax *node, int64_t *step,
                                     nock_error *err);

bool contains_aggregate(const syntax *node);

/* Each counts the fields or names that match `name`, exactly or else in any letter case, and gives
 * one of them. */
int64_t find_field(const nock_type *parent, const char *name, int64_t *index);
int64_t find_name(const vector *names, const char *name, int64_t *step);

/* For places where a constant makes no sense: fails if `node` is text that spells a column's name,
 * and has no `as`. */
NOCK_MUST_CHECK nock_status refuse_quoted_column(const scope *in, const syntax *node,
                                                 nock_error *err);

/* The same for the subject of a `test` whose other operands are values. Any other node passes. */
NOCK_MUST_CHECK nock_status refuse_quoted_subject(const scope *in, const syntax *test,
                                                  nock_error *err);

/* Returns the parser's failure `status`. A bare name with a space in `source` is its cause. */
nock_status blame_missing_quotes(const nock_schema *schema, const char *source, nock_status status,
                                 nock_error *err);

#endif
