/* Running a query's plan on pushed batches, and the two operators that need no more than that. */
#include "flow/batch_query.h"

#include <nock/operator.h>

#include "compute/flatten.h"
#include "core/datum.h"

static nock_status give_nothing(void *state, nock_batch **out, nock_error *err)
{
    (void)state;
    (void)out;
    (void)err;
    return NOCK_OK;
}

static nock_status note_columns(void *state, const int64_t *indices, int64_t count, nock_error *err)
{
    batch_query *query = state;
    query->is_narrowed = true;
    return vector_append(query->ctx, &query->read, indices, count, sizeof *indices, err);
}

static nock_status flatten_schema(nock_context *ctx, const nock_schema *schema, nock_schema **out,
                                  nock_error *err)
{
    nock_status status = NOCK_OK;
    int64_t count = schema->type->field_count;
    nock_field **fields = NULL;

    TRY(ALLOCATE(fields, count));
    for (int64_t i = 0; i < count; i++) {
        const nock_field *field = schema->type->fields[i];
        const nock_type *flat = type_flattened(field->type);
        TRY(nock_field_create(ctx, field->name, flat, field->nullable || flat != field->type,
                              field->metadata, &fields[i], err));
    }
    TRY(nock_schema_create(ctx, fields, count, NULL, out, err));
done:
    handles_free(fields, count);
    return status;
}

nock_status batch_query_make(nock_context *ctx, const nock_schema *schema, bool flattens,
                             const nock_options *clauses, batch_query *out, nock_error *err)
{
    static const nock_reader_callbacks callbacks = {
        .size = sizeof callbacks, .next = give_nothing, .select = note_columns};
    nock_status status = NOCK_OK;
    nock_schema *flat = NULL;
    nock_reader *source = NULL;

    out->ctx = ctx;
    if (flattens)
        TRY(flatten_schema(ctx, schema, &flat, err));
    TRY(nock_reader_create(ctx, flattens ? flat : schema, &callbacks, out, &source, err));
    TRY(plan_make(ctx, source, clauses, &out->steps, err));
    if (flattens)
        out->flat = nock_schema_retain(nock_reader_schema(source));
done:
    nock_reader_release(source);
    nock_schema_release(flat);
    return status;
}

static nock_status flatten_batch(const batch_query *query, nock_batch **batch, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = query->ctx;
    nock_batch *encoded = MOVE(*batch);
    int64_t count = encoded->datum.type->field_count;
    nock_array **columns = NULL;

    TRY(ALLOCATE(columns, count));
    for (int64_t i = 0; i < count; i++)
        TRY(column_flatten(ctx, &encoded->columns[i]->datum, &columns[i], err));
    TRY(nock_batch_create(ctx, query->flat, encoded->datum.length, columns, batch, err));
done:
    handles_free(columns, count);
    nock_batch_release(encoded);
    return status;
}

nock_status batch_query_run(const batch_query *query, const nock_batch *batch, piece *out,
                            nock_error *err)
{
    out->rows.length = batch->datum.length;
    if (query->is_narrowed)
        CHECK(nock_batch_select(query->ctx, batch, query->read.items, query->read.count,
                                &out->batch, err));
    else
        out->batch = nock_batch_retain(batch);
    if (query->flat)
        CHECK(flatten_batch(query, &out->batch, err));
    return piece_run(query->ctx, &query->steps, out, false, err);
}

void batch_query_clear(batch_query *query)
{
    query_plan_clear(&query->steps);
    vector_clear(&query->read);
    nock_schema_release(query->flat);
}

static nock_status run_query(void *state, nock_operator *self, const nock_batch *batch,
                             nock_error *err)
{
    const batch_query *query = state;
    piece result = {0};

    nock_status status = batch_query_run(query, batch, &result, err);
    if (status == NOCK_OK && result.kept)
        status = nock_operator_emit(self, result.kept, err);
    piece_clear(&query->steps, &result);
    return status;
}

static void release_query(void *state)
{
    if (state)
        batch_query_clear(state);
    memory_free(state);
}

static nock_status query_operator(nock_context *ctx, const nock_schema *input, const char *clause,
                                  const char *words, nock_operator **out, nock_error *err)
{
    static const nock_operator_callbacks callbacks = {
        .size = sizeof callbacks, .batch = run_query, .release = release_query};
    nock_status status = NOCK_OK;
    nock_options *clauses = NULL;
    batch_query *query = NULL;
    *out = NULL;

    TRY(ALLOCATE(query, 1));
    TRY(nock_options_create(ctx, &clauses, err));
    TRY(nock_options_set_string(clauses, clause, words, err));
    TRY(batch_query_make(ctx, input, false, clauses, query, err));
    if (query->steps.aggregates)
        FAIL(NOCK_ERROR_ARGUMENT, "an aggregate of a stream needs nock_operator_window");

    const nock_schema *output = query->steps.schema;
    TRY(nock_operator_create(ctx, input, output, &callbacks, MOVE(query), out, err));
done:
    release_query(query);
    nock_options_release(clauses);
    return status;
}

nock_status nock_operator_filter(nock_context *ctx, const nock_schema *input, const char *condition,
                                 nock_operator **out, nock_error *err)
{
    return query_operator(ctx, input, "where", condition, out, err);
}

nock_status nock_operator_project(nock_context *ctx, const nock_schema *input,
                                  const char *expressions, nock_operator **out, nock_error *err)
{
    return query_operator(ctx, input, "select", expressions, out, err);
}
