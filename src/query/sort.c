/* Sorting a query's rows. Under a limit, the rows that are held are cut back to it from time to
 * time, and one comparison with the last of them then turns away most rows that come later. A
 * source that takes hints gets that comparison too, and need not read them. */
#include "query/sort.h"

#include <nock/builder.h>

#include "base/number_text.h"
#include "base/pool.h"
#include "core/datum.h"
#include "expr/hint.h"
#include "query/detach.h"
#include "query/records.h"

/* The fewest rows beyond the limit that are worth a sort. */
#define SPARE_ROWS 4096

static const query_sort_key *key_at(const plan *steps, int64_t index)
{
    return (const query_sort_key *)steps->sort_keys.items + index;
}

static nock_status number_columns(nock_context *ctx, const program *code, nock_schema **out,
                                  nock_error *err)
{
    nock_status status = NOCK_OK;
    vector fields = {0};

    for (int64_t i = 0; i < code->outputs.count; i++) {
        char name[NUMBER_TEXT_SIZE];
        nock_field *field = NULL;
        *format_int64(name, i) = '\0';
        TRY(nock_field_create(ctx, name, program_output_type(code, i), true, NULL, &field, err));
        TRY(handles_push(ctx, &fields, field, err));
    }
    TRY(nock_schema_create(ctx, fields.items, fields.count, NULL, out, err));
done:
    handles_clear(&fields);
    return status;
}

/* The option `sort_keys` of sort_indices. */
static nock_status list_keys(nock_context *ctx, const plan *steps, nock_array **out,
                             nock_error *err)
{
    nock_status status = NOCK_OK;
    const nock_type *string = nock_type_simple(NOCK_TYPE_STRING);
    const record_field fields[] = {{"name", string}, {"order", string}, {"null_placement", string}};
    nock_builder *keys = NULL;

    TRY(record_builder(ctx, fields, COUNT_OF(fields), &keys, err));
    for (int64_t i = 0; i < steps->sort_keys.count; i++) {
        const query_sort_key *key = key_at(steps, i);
        TRY(record_put_text(keys, 0, nock_schema_field(steps->unsorted, key->column)->name, err));
        TRY(record_put_text(keys, 1, key->is_descending ? "descending" : "ascending", err));
        TRY(record_put_text(keys, 2, key->has_nulls_first ? "at_start" : "at_end", err));
        TRY(nock_builder_append_nested(keys, err));
    }
    TRY(nock_builder_finish(keys, out, err));
done:
    nock_builder_release(keys);
    return status;
}

nock_status sort_prepare(nock_context *ctx, plan *steps, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_array *keys = NULL;
    nock_options *options = NULL;

    TRY(number_columns(ctx, steps->aggregates ? &steps->results : &steps->rows, &steps->unsorted,
                       err));
    TRY(list_keys(ctx, steps, &keys, err));
    TRY(nock_options_create(ctx, &options, err));
    TRY(nock_options_set_datum(options, "sort_keys", nock_array_datum(keys), err));
    TRY(nock_function_bind(ctx, "sort_indices", &steps->unsorted->type, 1, options, &steps->sort,
                           err));
done:
    nock_options_release(options);
    nock_array_release(keys);
    return status;
}

/* Replaces `*value` by the result of a function of it and `second`, which may be NULL. */
static nock_status apply(nock_context *ctx, const char *function, nock_datum **value,
                         const nock_datum *second, nock_error *err)
{
    nock_datum *arguments[] = {*value, (nock_datum *)second};
    nock_status status =
        nock_function_call(ctx, function, arguments, second ? 2 : 1, NULL, value, err);
    nock_datum_release(arguments[0]);
    return status;
}

/* Hands over the best rows, in order. `schema` describes as many of the columns as are wanted. */
static nock_status take_best(sorter *self, const nock_schema *schema, nock_table **out,
                             nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = self->ctx;
    const plan *steps = self->steps;
    nock_table *all = NULL;
    nock_datum *order = NULL;
    nock_array *best = NULL;

    TRY(nock_table_from_batches(ctx, steps->unsorted, self->batches.items, self->batches.count,
                                &all, err));
    TRY(nock_binding_call(ctx, steps->sort, (nock_datum *[]){nock_table_datum(all)}, &order, err));
    TRY(nock_array_slice(ctx, nock_datum_array(order), 0, steps->limit, &best, err));
    TRY(nock_table_create(ctx, schema, self->rows, all->columns, out, err));
    TRY(apply(ctx, "take", (nock_datum **)out, nock_array_datum(best), err));
    handles_clear(&self->batches);
    self->rows = 0;
done:
    nock_array_release(best);
    nock_datum_release(order);
    nock_table_release(all);
    return status;
}

/* A few rows must not keep alive the large batch that they came from. */
static nock_status hold_rows(sorter *self, const nock_batch *batch, bool are_few, nock_error *err)
{
    nock_batch *held = NULL;
    if (are_few)
        CHECK(batch_detach(self->ctx, batch, &held, err));
    else
        held = nock_batch_retain(batch);
    self->rows += batch->datum.length;
    return handles_push(self->ctx, &self->batches, held, err);
}

/* Whether the comparison functions order this type as the sort does, NaN apart. */
static bool is_comparable(const nock_type *type)
{
    type = type_decoded(type);
    return !type->storage && type->family >= NOCK_FAMILY_BOOL &&
           type->family <= NOCK_FAMILY_STRING && type->family != NOCK_FAMILY_INTERVAL;
}

static nock_status set_cutoff(sorter *self, nock_error *err)
{
    const nock_batch *last = ((nock_batch **)self->batches.items)[self->batches.count - 1];
    const nock_array *key = last->columns[key_at(self->steps, 0)->column];

    nock_scalar_release(MOVE(self->cutoff));
    if (!is_comparable(key->datum.type))
        return NOCK_OK;
    CHECK(nock_scalar_from_array(self->ctx, key, key->datum.length - 1, &self->cutoff, err));
    if (!nock_scalar_is_valid(self->cutoff))
        nock_scalar_release(MOVE(self->cutoff));
    return NOCK_OK;
}

static nock_status cut_back(sorter *self, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_table *best = NULL;
    nock_reader *reader = NULL;
    nock_batch *batch = NULL;

    TRY(take_best(self, self->steps->unsorted, &best, err));
    TRY(nock_reader_from_table(self->ctx, best, 0, &reader, err));
    for (;;) {
        TRY(nock_reader_next(reader, &batch, err));
        if (!batch)
            break;
        TRY(hold_rows(self, batch, true, err));
        nock_batch_release(MOVE(batch));
    }
    TRY(set_cutoff(self, err));
done:
    nock_batch_release(batch);
    nock_reader_release(reader);
    nock_table_release(best);
    return status;
}

/* The comparison of a first key with the cutoff that rules its row out. A tie loses to the earlier
 * row, unless another key can break it. */
static const char *losing_comparison(const plan *steps)
{
    static const char *const losing[2][2] = {{"greater_equal", "greater"}, {"less_equal", "less"}};
    return losing[key_at(steps, 0)->is_descending][steps->sort_keys.count > 1];
}

/* Replaces `*rows` by those whose first key may come before the cutoff. */
static nock_status drop_hopeless(const sorter *self, nock_batch **rows, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = self->ctx;
    const query_sort_key *key = key_at(self->steps, 0);
    const nock_datum *values = nock_array_datum((*rows)->columns[key->column]);
    nock_datum *mask = nock_datum_retain(values);
    nock_datum *nulls = nock_datum_retain(values);

    TRY(apply(ctx, losing_comparison(self->steps), &mask, nock_scalar_datum(self->cutoff), err));
    TRY(apply(ctx, "invert", &mask, NULL, err));
    if (key->has_nulls_first) {
        TRY(apply(ctx, "is_null", &nulls, NULL, err));
        TRY(apply(ctx, "or_kleene", &mask, nulls, err));
    }
    TRY(apply(ctx, "filter", (nock_datum **)rows, mask, err));
done:
    nock_datum_release(mask);
    nock_datum_release(nulls);
    return status;
}

nock_status sorter_add(sorter *self, nock_batch *batch, nock_error *err)
{
    nock_status status = NOCK_OK;
    int64_t limit = self->steps->limit;
    int64_t most_rows = size_add(limit, max_int64(limit, SPARE_ROWS));

    self->batches_added++;
    if (self->cutoff)
        TRY(drop_hopeless(self, &batch, err));
    int64_t length = batch->datum.length;
    if (length > 0)
        TRY(hold_rows(self, batch, limit < INT64_MAX && length < SPARE_ROWS, err));
    if (self->rows >= most_rows)
        TRY(cut_back(self, err));
done:
    nock_batch_release(batch);
    return status;
}

/* The source's column that is the first key, or -1 if no row may be skipped. Which rows a hint
 * reaches depends on the threads, so nothing that can fail may be computed from them. */
static int64_t hinted_column(const plan *steps)
{
    const program *rows = &steps->rows;
    if (steps->aggregates || steps->filters || !program_only_selects(rows))
        return -1;
    int64_t key = ((const int64_t *)rows->outputs.items)[key_at(steps, 0)->column];
    return steps->carried[program_step_column(rows, key)];
}

/* Replaces `*step` by a call of it and `second`, which may be -1. */
static nock_status add_call(nock_context *ctx, program *code, const char *function, int64_t *step,
                            int64_t second, nock_error *err)
{
    int64_t arguments[] = {*step, second};
    int64_t count = second < 0 ? 1 : 2;
    nock_type *types[2] = {0};
    nock_binding *binding = NULL;

    for (int64_t i = 0; i < count; i++)
        types[i] = program_step_type(code, arguments[i]);
    CHECK(nock_function_bind(ctx, function, types, count, NULL, &binding, err));
    nock_status status =
        program_add_call(ctx, code, binding, (call_site){0}, arguments, count, step, err);
    nock_binding_release(binding);
    return status;
}

/* What drop_hopeless keeps, as a condition on the source. */
static nock_status write_condition(const sorter *self, int64_t column, program *out,
                                   nock_error *err)
{
    nock_context *ctx = self->ctx;
    const query_sort_key *key = key_at(self->steps, 0);
    const nock_type *type = program_output_type(&self->steps->rows, key->column);
    int64_t nulls = 0;
    int64_t cutoff = 0;

    CHECK(program_add_input(ctx, out, column, type, &nulls, err));
    CHECK(program_add_constant(ctx, out, self->cutoff, &cutoff, err));
    int64_t mask = nulls;
    CHECK(add_call(ctx, out, losing_comparison(self->steps), &mask, cutoff, err));
    CHECK(add_call(ctx, out, "invert", &mask, -1, err));
    if (key->has_nulls_first) {
        CHECK(add_call(ctx, out, "is_null", &nulls, -1, err));
        CHECK(add_call(ctx, out, "or_kleene", &mask, nulls, err));
    }
    return program_add_output(ctx, out, mask, err);
}

nock_status sorter_hint(sorter *self, nock_reader *source, nock_error *err)
{
    nock_status status = NOCK_OK;
    program condition = {0};
    row_hint *hint = NULL;

    if (!self->cutoff || self->batches_added < self->next_hint || !reader_takes_hints(source))
        return NOCK_OK;
    /* Each hint is tested on all that is left of the source, so they come ever more seldom. */
    self->next_hint = self->batches_added + divide_up(self->batches_added, 2);
    int64_t column = hinted_column(self->steps);
    if (column < 0)
        return NOCK_OK;
    /* Few rows pass a cutoff, so it would be long before they brought a better one. */
    if (self->rows > self->steps->limit && self->steps->limit <= SPARE_ROWS)
        CHECK(cut_back(self, err));
    if (!self->cutoff)
        return NOCK_OK;
    TRY(write_condition(self, column, &condition, err));
    TRY(hint_create(self->ctx, &condition, nock_reader_schema(source), &hint, err));
    TRY(reader_hint(source, hint, err));
done:
    object_release(hint);
    program_clear(&condition);
    return status;
}

nock_status sorter_finish(sorter *self, nock_reader **out, nock_error *err)
{
    nock_table *best = NULL;
    CHECK(take_best(self, self->steps->schema, &best, err));
    nock_status status = nock_reader_from_table(self->ctx, best, TASK_ROWS, out, err);
    nock_table_release(best);
    return status;
}

void sorter_clear(sorter *self)
{
    handles_clear(&self->batches);
    nock_scalar_release(self->cutoff);
}
