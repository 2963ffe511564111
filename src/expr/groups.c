/* Keys and aggregates: expressions on rows whose results are the inputs of expressions on groups.
 */
#include <nock/grouping.h>

#include "expr/binder.h"

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool same_column(const nock_type *columns, const syntax *a, const syntax *b)
{
    int64_t a_index = 0;
    int64_t b_index = 0;
    return find_field(columns, a->text, &a_index) == 1 &&
           find_field(columns, b->text, &b_index) == 1 && a_index == b_index;
}

static bool starts_with(const nock_type *columns, const syntax *list, const syntax *start,
                        const syntax **rest);

/* Whether two expressions differ in nothing but spaces, brackets and the case of names. */
static bool same_syntax(const nock_type *columns, const syntax *a, const syntax *b)
{
    const syntax *rest = NULL;
    if (a->kind != b->kind)
        return false;
    if (!same_text(a->text, b->text))
        return a->kind == SYNTAX_COLUMN && same_column(columns, a, b);
    return starts_with(columns, a->operands, b->operands, &rest) && !rest;
}

static bool starts_with(const nock_type *columns, const syntax *list, const syntax *start,
                        const syntax **rest)
{
    for (; start; start = start->next, list = list->next) {
        if (!list || !same_text(list->joined_by, start->joined_by) ||
            !same_syntax(columns, list, start))
            return false;
    }
    *rest = list;
    return true;
}

static const syntax *column_syntax(const aggregation *groups, int64_t column)
{
    return ((const syntax **)groups->columns.items)[column];
}

static nock_status add_group_input(const scope *in, int64_t column, int64_t *step, nock_error *err)
{
    const aggregation *groups = in->groups;
    nock_binding *const *bindings = groups->bindings.items;
    const nock_type *type = column < groups->key_count
                                ? program_output_type(groups->rows, column)
                                : nock_binding_type(bindings[column - groups->key_count]);
    /* A grouping gives its keys without runs. */
    while (column < groups->key_count && type->layout == NOCK_LAYOUT_RUN_END)
        type = type_child(type, 1);
    return program_add_input(in->ctx, in->target, column, type, step, err);
}

nock_status bind_known(const scope *in, const syntax *node, int64_t *step, nock_error *err)
{
    *step = UNBOUND;
    for (int64_t i = 0; in->groups && i < in->groups->columns.count; i++) {
        if (same_syntax(in->schema->type, node, column_syntax(in->groups, i)))
            return add_group_input(in, i, step, err);
    }
    return NOCK_OK;
}

nock_status bind_known_start(const scope *in, const syntax *chain, int64_t *step,
                             const syntax **rest, nock_error *err)
{
    for (int64_t i = 0; in->groups && i < in->groups->key_count; i++) {
        const syntax *key = column_syntax(in->groups, i);
        if (key->kind == chain->kind &&
            starts_with(in->schema->type, chain->operands, key->operands, rest))
            return add_group_input(in, i, step, err);
    }
    return NOCK_OK;
}

static nock_status bind_on_rows(const scope *in, const syntax *node, const char *role,
                                nock_type **type, nock_error *err)
{
    scope rows = {in->ctx,          in->schema, in->held,
                  in->groups->rows, role,       .parameters = in->parameters};
    int64_t step = UNBOUND;
    CHECK(refuse_quoted_column(in, node, err));
    CHECK(bind_node(&rows, node, &step, err));
    *type = program_step_type(rows.target, step);
    return program_add_output(in->ctx, rows.target, step, err);
}

static nock_status add_group_column(const scope *in, const syntax *node, int64_t *step,
                                    nock_error *err)
{
    vector *columns = &in->groups->columns;
    CHECK(vector_append(in->ctx, columns, &node, 1, sizeof(void *), err));
    return add_group_input(in, columns->count - 1, step, err);
}

nock_status bind_key(const scope *in, const syntax *node, int64_t *step, nock_error *err)
{
    nock_type *type = NULL;
    CHECK(bind_on_rows(in, node, "a key", &type, err));
    in->groups->key_count++;
    return add_group_column(in, node, step, err);
}

nock_status bind_aggregate(const scope *in, const syntax *call, const char *name, int64_t count,
                           const nock_options *options, int64_t *step, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = in->ctx;
    const syntax *argument = call->operands;
    nock_type **types = NULL;
    nock_binding *binding = NULL;

    TRY(ALLOCATE(types, count));
    for (int64_t i = 0; i < count; i++, argument = argument->next)
        TRY(bind_on_rows(in, argument, "another aggregate", &types[i], err));
    status = nock_grouping_bind(ctx, name, types, count, options, &binding, err);
    /* Nobody typed the prefix of the grouped form. */
    if (status != NOCK_OK && err && strncmp(err->message, "hash_", 5) == 0)
        memmove(err->message, err->message + 5, strlen(err->message + 5) + 1);
    TRY(point_at(call->whole, status, err));
    TRY(handles_push(ctx, &in->groups->bindings, binding, err));
    TRY(add_group_column(in, call, step, err));
done:
    memory_free(types);
    return status;
}
