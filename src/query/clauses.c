/* Binding each clause in turn, and listing the columns of the result. */
#include "query/clauses.h"

#include "base/number_text.h"
#include "core/type.h"

/* Columns side by side, each with a name and a step. */
typedef struct column_list {
    vector fields;
    vector steps; /* of named_step */
} column_list;

typedef struct planning {
    plan *out;
    scope in; /* of the result's values: rows or groups */
    const syntax *lists[CLAUSE_COUNT];
    vector held;
    vector names;        /* what later expressions may refer to */
    column_list grouped; /* the keys, then the items of `agg` */
    column_list result;
} planning;

static named_step column_at(const column_list *list, int64_t index)
{
    return ((const named_step *)list->steps.items)[index];
}

static nock_status add_column(planning *work, column_list *list, const nock_field *field,
                              int64_t step, nock_error *err)
{
    named_step added = {field->name, step};
    CHECK(handles_push(work->in.ctx, &list->fields, nock_field_retain(field), err));
    return vector_append(work->in.ctx, &list->steps, &added, 1, sizeof added, err);
}

/* The column of the source that an item merely names, or NULL. */
static const nock_field *named_field(const planning *work, const syntax *item, int64_t step)
{
    const nock_type *columns = work->in.schema->type;
    int64_t index = 0;
    if (item->kind != SYNTAX_COLUMN || find_field(columns, item->text, &index) != 1)
        return NULL;
    if (!work->in.groups)
        return columns->fields[index];

    /* Among groups the name may be one that `as` gave to something else. */
    const syntax *const *keys = work->in.groups->columns.items;
    int64_t key = program_step_column(work->in.target, step);
    int64_t source = 0;
    bool is_same = key >= 0 && keys[key]->kind == SYNTAX_COLUMN &&
                   find_field(columns, keys[key]->text, &source) == 1 && source == index;
    return is_same ? columns->fields[index] : NULL;
}

static nock_status add_item(planning *work, column_list *list, const syntax *item, int64_t step,
                            nock_error *err)
{
    nock_context *ctx = work->in.ctx;
    const nock_field *same = named_field(work, item, step);
    const char *name = item->label;
    nock_field *field = NULL;

    if (!item->has_alias && item->kind == SYNTAX_COLUMN)
        name = same ? same->name : item->text;
    nock_status status =
        nock_field_create(ctx, name, program_step_type(work->in.target, step),
                          !same || same->nullable, same ? same->metadata : NULL, &field, err);
    CHECK(point_at(item->whole, status, err));
    CHECK(handles_push(ctx, &work->held, field, err));
    CHECK(add_column(work, list, field, step, err));

    /* A column or a key is already known by its own name. */
    named_step known = {field->name, step};
    int64_t earlier = 0;
    if ((!item->has_alias && item->kind == SYNTAX_COLUMN) ||
        (list == &work->result && find_name(&work->grouped.steps, name, &earlier) > 0))
        return NOCK_OK;
    return vector_append(ctx, &work->names, &known, 1, sizeof known, err);
}

/* A whole number among keys stands for one of `count` columns, from 1. */
static nock_status read_position(const syntax *item, int64_t count, int64_t *index, nock_error *err)
{
    if (!parse_int64(item->text, (int64_t)strlen(item->text), index) || *index < 1 ||
        *index > count)
        return MISTAKE(item->at, NOCK_ERROR_ARGUMENT,
                       "a number here stands for a selected column, counted from 1, and there %s "
                       "%" PRId64,
                       count == 1 ? "is" : "are", count);
    --*index;
    return NOCK_OK;
}

/* As in SQL, a key may give the position or the name of an item of `select`. */
static nock_status find_selected(const planning *work, const syntax **key, nock_error *err)
{
    const syntax *given = *key;
    const syntax *item = work->lists[SELECT];
    int64_t index = 0;

    if (given->kind == SYNTAX_NUMBER) {
        CHECK(read_position(given, syntax_count(item), &index, err));
        while (index-- > 0)
            item = item->next;
        *key = item;
    } else if (given->kind == SYNTAX_COLUMN &&
               find_field(work->in.schema->type, given->text, &index) == 0) {
        while (item &&
               !(item->has_alias && spells(given->text, (int64_t)strlen(given->text), item->label)))
            item = item->next;
        *key = item ? item : given;
    }
    return NOCK_OK;
}

static nock_status bind_group_by(planning *work, nock_error *err)
{
    for (const syntax *item = work->lists[GROUP_BY]; item; item = item->next) {
        const syntax *key = item;
        int64_t step = 0;
        CHECK(find_selected(work, &key, err));
        CHECK(bind_key(&work->in, key, &step, err));
        CHECK(add_item(work, &work->grouped, key, step, err));
        nock_type *type =
            nock_type_retain(program_output_type(&work->out->rows, work->out->key_types.count));
        CHECK(handles_push(work->in.ctx, &work->out->key_types, type, err));
    }
    return NOCK_OK;
}

static nock_status bind_item(planning *work, column_list *list, const syntax *item, nock_error *err)
{
    int64_t step = 0;
    CHECK(bind_node(&work->in, item, &step, err));
    return add_item(work, list, item, step, err);
}

static nock_status bind_agg(planning *work, nock_error *err)
{
    for (const syntax *item = work->lists[AGG]; item; item = item->next)
        CHECK(bind_item(work, &work->grouped, item, err));
    return NOCK_OK;
}

static nock_status select_all(planning *work, nock_error *err)
{
    const scope *in = &work->in;
    nock_field *const *fields = in->groups ? work->grouped.fields.items : in->schema->type->fields;
    int64_t count = in->groups ? work->grouped.fields.count : in->schema->type->field_count;

    for (int64_t i = 0; i < count; i++) {
        int64_t step = in->groups ? column_at(&work->grouped, i).step : 0;
        if (!in->groups)
            CHECK(program_add_input(in->ctx, in->target, i, fields[i]->type, &step, err));
        CHECK(add_column(work, &work->result, fields[i], step, err));
    }
    return NOCK_OK;
}

/* In `*, x + 1 as x` the last column replaces its namesake among the first `count`. */
static void replace_namesake(column_list *list, int64_t count)
{
    nock_field **fields = list->fields.items;
    int64_t last = list->fields.count - 1;
    int64_t index = 0;
    if (find_field(&(nock_type){.fields = fields, .field_count = count}, fields[last]->name,
                   &index) != 1)
        return;
    nock_field_release(fields[index]);
    fields[index] = fields[last];
    ((named_step *)list->steps.items)[index] = column_at(list, last);
    list->fields.count = list->steps.count = last;
}

static nock_status bind_select(planning *work, nock_error *err)
{
    const scope *in = &work->in;
    const syntax *items = work->lists[SELECT];
    int64_t starred = 0; /* the columns up to the last * */

    if (!items)
        CHECK(select_all(work, err));
    for (const syntax *item = items; item; item = item->next) {
        bool has_rows_only = in->groups && work->grouped.fields.count == 0;
        if (item->kind == SYNTAX_STAR && has_rows_only)
            return MISTAKE(item->at, NOCK_ERROR_ARGUMENT,
                           "an aggregate gives one row, so the columns cannot stand beside it");
        CHECK(item->kind == SYNTAX_STAR ? select_all(work, err)
                                        : bind_item(work, &work->result, item, err));
        if (item->kind == SYNTAX_STAR)
            starred = work->result.fields.count;
        else if (item->has_alias)
            replace_namesake(&work->result, starred);
    }
    for (int64_t i = 0; i < work->result.steps.count; i++)
        CHECK(program_add_output(in->ctx, in->target, column_at(&work->result, i).step, err));
    return nock_schema_create(in->ctx, work->result.fields.items, work->result.fields.count,
                              in->groups ? NULL : in->schema->metadata, &work->out->schema, err);
}

/* Gives the column of the result that a sort key names, or -1. */
static nock_status find_result(const planning *work, const syntax *key, int64_t *column,
                               nock_error *err)
{
    const nock_type *result = work->out->schema->type;
    int64_t index = 0;
    if (key->kind == SYNTAX_NUMBER)
        return read_position(key, result->field_count, column, err);
    *column = key->kind == SYNTAX_COLUMN && find_field(result, key->text, &index) == 1 ? index : -1;
    return NOCK_OK;
}

static nock_status bind_order_by(planning *work, nock_error *err)
{
    const scope *in = &work->in;
    for (const syntax *item = work->lists[ORDER_BY]; item; item = item->next) {
        query_sort_key key = {0, item->is_descending, item->has_nulls_first};
        CHECK(find_result(work, item, &key.column, err));
        if (key.column < 0) {
            int64_t step = 0;
            key.column = in->target->outputs.count;
            CHECK(refuse_quoted_column(in, item, err));
            if (item->kind == SYNTAX_STRING)
                return MISTAKE(item->at, NOCK_ERROR_ARGUMENT,
                               "this is text, which orders nothing; a name goes in double quotes");
            CHECK(bind_node(in, item, &step, err));
            CHECK(program_add_output(in->ctx, in->target, step, err));
        }
        CHECK(vector_append(in->ctx, &work->out->sort_keys, &key, 1, sizeof key, err));
    }
    return NOCK_OK;
}

static nock_status bind_where(planning *work, nock_error *err)
{
    scope rows = {work->in.ctx,          work->in.schema,       &work->held,
                  &work->out->condition, "a condition on rows", .parameters = work->in.parameters};
    int64_t step = 0;
    if (!work->lists[WHERE])
        return NOCK_OK;
    CHECK(bind_condition(&rows, work->lists[WHERE], &step, err));
    return program_add_output(rows.ctx, rows.target, step, err);
}

static void choose_stages(planning *work)
{
    const syntax *const *lists = work->lists;
    plan *out = work->out;

    out->filters = lists[WHERE] != NULL;
    out->aggregates = lists[GROUP_BY] || lists[AGG];
    for (const syntax *item = lists[SELECT]; item; item = item->next)
        out->aggregates |= contains_aggregate(item);
    out->computes = out->aggregates || lists[SELECT] || lists[ORDER_BY];
    out->groups.rows = &out->rows;

    work->in.held = &work->held;
    work->in.names = &work->names;
    work->in.role = "the order of rows that are not grouped";
    work->in.target = out->aggregates ? &out->results : &out->rows;
    work->in.groups = out->aggregates ? &out->groups : NULL;
}

nock_status bind_clauses(nock_context *ctx, const char *const texts[CLAUSE_COUNT],
                         const nock_schema *schema, plan *out, clause *at_fault, nock_error *err)
{
    static const struct {
        nock_status (*parse)(nock_context *, const char *, syntax_tree *, nock_error *);
        nock_status (*bind)(planning *, nock_error *);
    } rules[CLAUSE_COUNT] = {[WHERE] = {parse_expression, bind_where},
                             [GROUP_BY] = {parse_list, bind_group_by},
                             [AGG] = {parse_list, bind_agg},
                             [SELECT] = {parse_list, bind_select},
                             [ORDER_BY] = {parse_sort_keys, bind_order_by}};
    nock_status status = NOCK_OK;
    syntax_tree trees[CLAUSE_COUNT] = {0};
    planning work = {out, {ctx, schema, .parameters = out->parameters}};

    for (clause each = WHERE; each < CLAUSE_COUNT; each++) {
        *at_fault = each;
        if (texts[each])
            status = rules[each].parse(ctx, texts[each], &trees[each], err);
        if (status == NOCK_ERROR_ARGUMENT)
            status = blame_missing_quotes(schema, texts[each], status, err);
        TRY(status);
        work.lists[each] = trees[each].root;
    }
    choose_stages(&work);
    for (clause each = WHERE; each < CLAUSE_COUNT; each++) {
        *at_fault = each;
        TRY(rules[each].bind(&work, err));
    }
done:
    for (clause each = WHERE; each < CLAUSE_COUNT; each++)
        syntax_tree_clear(&trees[each]);
    vector_clear(&out->groups.columns);
    handles_clear(&work.held);
    vector_clear(&work.names);
    handles_clear(&work.grouped.fields);
    vector_clear(&work.grouped.steps);
    handles_clear(&work.result.fields);
    vector_clear(&work.result.steps);
    return status;
}
