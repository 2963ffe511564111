/* Checking indices, and widening them where they are not 64-bit numbers already. */
#include "compute/kernels/select/indices.h"

#include "base/pool.h"
#include "compute/flatten.h"

typedef struct index_job {
    nock_context *ctx;
    const nock_datum *column;
    int64_t limit;
    int64_t *rows; /* NULL if the column itself will do */
} index_job;

static nock_status check_indices(const nock_span *indices, const int64_t *rows, int64_t first_row,
                                 int64_t limit, nock_error *err)
{
    /* As unsigned numbers, negative indices are the largest of all. */
    uint64_t range[2] = {0};
    if (indices->layout == NOCK_LAYOUT_NULL)
        return NOCK_OK;
    simd()->min_max[NUMBER_UINT64](rows, span_validity(indices), indices->length, range);

    for (int64_t row = 0; range[1] >= (uint64_t)limit && row < indices->length; row++) {
        if (!nock_span_is_valid(indices, row) || (uint64_t)rows[row] < (uint64_t)limit)
            continue;
        nock_status status =
            indices->family == NOCK_FAMILY_UNSIGNED && rows[row] < 0
                ? ERROR(NOCK_ERROR_INDEX, "index %" PRIu64 " is out of range", (uint64_t)rows[row])
                : check_index("index", rows[row], limit, err);
        error_prefix(err, "row %" PRId64 ": ", first_row + row);
        return status;
    }
    return NOCK_OK;
}

nock_status indices_read_step(nock_context *ctx, const nock_datum *column, int64_t limit,
                              row_range step, int64_t *rows, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_array *flat = NULL;
    for (int64_t done = 0; done < step.length;) {
        nock_span part = column_rows(column, step.start + done, step.length - done);
        TRY(span_flatten(ctx, &part, &flat, err));
        if (rows)
            span_to_rows(&part, rows + done);
        TRY(check_indices(&part, rows ? rows + done : part.values, step.start + done, limit, err));
        done += part.length;
    }
done:
    nock_array_release(flat);
    return status;
}

static nock_status read_task(void *state, int64_t index, nock_error *err)
{
    const index_job *job = state;
    int64_t end = index * TASK_ROWS + task_length(job->column->length, index);
    for (int64_t row = index * TASK_ROWS; row < end; row += INDEX_STEP_ROWS)
        CHECK(indices_read_step(job->ctx, job->column, job->limit,
                                (row_range){row, min_int64(end - row, INDEX_STEP_ROWS)},
                                job->rows ? job->rows + row : NULL, err));
    return NOCK_OK;
}

bool indices_have_nulls(const nock_datum *column)
{
    for (int64_t i = 0; i < datum_chunk_count(column); i++) {
        nock_span chunk = nock_array_span(datum_chunk(column, i));
        if (span_logical_null_count(&chunk) > 0)
            return true;
    }
    return false;
}

nock_status indices_read(nock_context *ctx, const nock_datum *column, int64_t limit, row_list *out,
                         int64_t **storage, nock_error *err)
{
    int64_t bytes = size_multiply(column->length, sizeof **storage);
    *out = (row_list){.count = column->length, .has_nulls = indices_have_nulls(column)};
    *storage = NULL;

    if (datum_chunk_count(column) == 1 && type_is_integer(column->type) &&
        column->type->width == 8 && !out->has_nulls && column->length > 0) {
        out->rows = nock_array_span(datum_chunk(column, 0)).values;
    } else {
        out->rows = *storage = memory_allocate(ctx, bytes, err);
        if (!*storage)
            return NOCK_ERROR_MEMORY;
    }
    index_job job = {ctx, column, limit, *storage};
    return pool_run(ctx, task_count(column->length), bytes, read_task, &job, err);
}
