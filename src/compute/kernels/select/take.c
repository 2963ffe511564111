/* take: the rows at given positions. */
#include "base/pool.h"
#include "compute/function.h"
#include "compute/functions.h"
#include "compute/kernels/select/indices.h"

static const nock_option take_options[] = {
    {"boundscheck", NOCK_OPTION_BOOL, 0, "true",
     "Accepted as in Arrow; indices are always checked"},
    {0},
};

typedef struct table_job {
    nock_context *ctx;
    const nock_datum *table;
    row_list list;
    nock_datum **columns;
} table_job;

static nock_status take_column(void *state, int64_t index, nock_error *err)
{
    const table_job *job = state;
    nock_status status = gather_datum(job->ctx, datum_column(job->table, index), job->list, false,
                                      &job->columns[index], err);
    if (status != NOCK_OK)
        error_prefix(err, "column \"%s\": ", job->table->type->fields[index]->name);
    return status;
}

static nock_status take_columns(nock_context *ctx, const nock_datum *table, row_list list,
                                nock_datum **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    int64_t count = table->type->field_count;
    table_job job = {ctx, table, list};

    TRY(ALLOCATE(job.columns, count));
    TRY(pool_run(ctx, count, size_multiply(list.count, 32 * count), take_column, &job, err));
    TRY(columns_create(ctx, table->kind, datum_schema(table), list.count, job.columns, out, err));
done:
    handles_free(job.columns, count);
    return status;
}

typedef struct slot_job {
    nock_context *ctx;
    const nock_datum *indices;
    nock_span source;
    uint8_t *validity;
    uint8_t *values;
} slot_job;

static nock_status take_slots_of_task(void *state, int64_t index, nock_error *err)
{
    const slot_job *job = state;
    const nock_span *source = &job->source;
    int64_t end = index * TASK_ROWS + task_length(job->indices->length, index);
    int64_t rows[INDEX_STEP_ROWS];
    for (int64_t first = index * TASK_ROWS; first < end; first += INDEX_STEP_ROWS) {
        int64_t count = min_int64(end - first, INDEX_STEP_ROWS);
        CHECK(indices_read_step(job->ctx, job->indices, source->length, (row_range){first, count},
                                rows, err));
        gather_slots(source, rows, count, job->validity ? job->validity + first / 8 : NULL,
                     job->values + first * source->width);
    }
    return NOCK_OK;
}

/* From an array whose rows are each one slot. The indices are used as they are checked, so they are
 * read once and never held in a wider copy. */
static nock_status take_slots(nock_context *ctx, const nock_array *values,
                              const nock_datum *indices, nock_array **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    slot_job job = {ctx, indices, nock_array_span(values)};
    int64_t count = indices->length;
    nock_array *array = NULL;

    TRY(selection_new(ctx, &job.source, count, &array, err));
    job.values = array_allocate_buffer(ctx, array, BUFFER_VALUES,
                                       size_multiply(count, job.source.width), err);
    TRY(job.values ? NOCK_OK : NOCK_ERROR_MEMORY);
    if (job.source.validity || indices_have_nulls(indices)) {
        job.validity =
            array_allocate_buffer(ctx, array, BUFFER_VALIDITY, bits_byte_count(count), err);
        TRY(job.validity ? NOCK_OK : NOCK_ERROR_MEMORY);
    }
    TRY(pool_run(ctx, task_count(count), size_multiply(count, 32), take_slots_of_task, &job, err));
    *out = MOVE(array);
done:
    nock_array_release(array);
    return status;
}

static bool has_slots(const nock_type *type)
{
    return type->layout == NOCK_LAYOUT_VIEW || type->layout == NOCK_LAYOUT_DICTIONARY ||
           (type->layout == NOCK_LAYOUT_FIXED && type->width > 0);
}

static nock_status run_take(nock_context *ctx, const nock_binding *binding,
                            nock_datum *const *arguments, nock_datum **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    const nock_datum *values = arguments[0];
    const nock_datum *indices = arguments[1];
    int64_t *storage = NULL;
    row_list list;

    TRY(expect_rows(binding, values, err));
    TRY(expect_rows(binding, indices, err));
    if (values->kind == NOCK_DATUM_ARRAY && indices->kind == NOCK_DATUM_ARRAY &&
        has_slots(values->type))
        return take_slots(ctx, nock_datum_array(values), indices, (nock_array **)out, err);
    TRY(indices_read(ctx, indices, values->length, &list, &storage, err));
    if (datum_schema(values))
        TRY(take_columns(ctx, values, list, out, err));
    else
        TRY(gather_datum(ctx, values, list, indices->kind == NOCK_DATUM_CHUNKED, out, err));
done:
    memory_free(storage);
    return status;
}

static nock_status bind_take(nock_context *ctx, nock_binding *binding, nock_error *err)
{
    (void)ctx;
    if (!type_holds_indices(binding->flat_types[1]))
        return binding_refuse(binding, "values and integer indices", err);
    binding->type = nock_type_retain(binding->argument_types[0]);
    binding->vector = run_take;
    return NOCK_OK;
}

static const function_definition functions[] = {
    {{"take", "The rows of a column, batch or table at the given indices", take_options},
     NOCK_FUNCTION_VECTOR,
     2,
     bind_take},
    {{"array_take", "Another name for take", take_options}, NOCK_FUNCTION_VECTOR, 2, bind_take},
};

const entry_table take_functions = ENTRY_TABLE(functions);
