/* Running a converter: which rows count, blocks on the pool, and faults. */
#include "base/pool.h"
#include "compute/flatten.h"
#include "compute/kernels/cast/converter.h"
#include "core/text/value_text.h"

void note_fault_row(const cast_rows *rows, int64_t row)
{
    int64_t lowest = atomic_load(rows->fault_row);
    row += rows->first_row;
    while (row < lowest && !atomic_compare_exchange_weak(rows->fault_row, &lowest, row))
        continue;
}

nock_status cast_fault(const cast_rows *rows, int64_t row, const char *reason, nock_error *err)
{
    note_fault_row(rows, row);
    if (reason)
        nock_error_set(err, NOCK_ERROR_INVALID, "%s", reason);
    else if (err)
        err->status = NOCK_ERROR_INVALID;
    error_prefix(err, "cannot cast %s to %s: ", VALUE_TEXT(&rows->span, row),
                 TYPE_NAME(rows->converter->to));
    return NOCK_ERROR_INVALID;
}

typedef struct block_job {
    const cast_rows *rows;
    cast_task task;
    void *state;
} block_job;

static nock_status run_block(void *state, int64_t index, nock_error *err)
{
    const block_job *job = state;
    cast_rows block = *job->rows;
    int64_t start = index * TASK_ROWS;
    block.span = nock_span_slice(&block.span, start, task_length(block.span.length, index));
    block.wanted = bits_skip(block.wanted, start);
    block.first_row += start;
    return job->task(&block, job->state, err);
}

nock_status for_each_block(const cast_rows *rows, cast_task task, void *state, nock_error *err)
{
    int64_t length = rows->span.length;
    block_job job = {rows, task, state};
    if (length <= TASK_ROWS)
        return task(rows, state, err);
    int64_t bytes =
        size_add(work_bytes(rows->span.type, length), work_bytes(rows->converter->to, length));
    return pool_run(rows->ctx, task_count(length), bytes, run_block, &job, err);
}

static nock_status fill_block(const cast_rows *block, void *values, nock_error *err)
{
    int64_t before = layout_buffer_size(block->converter->to, BUFFER_VALUES, block->first_row);
    return block->converter->fill(block, (uint8_t *)values + before, err);
}

static nock_status make_filled(const cast_rows *rows, nock_array **out, nock_error *err)
{
    const nock_type *type = rows->converter->to;
    int64_t size = layout_buffer_size(type, BUFFER_VALUES, rows->span.length);
    CHECK(array_with_nulls_of(rows->ctx, &rows->span, type, 0, out, err));
    void *values = array_allocate_buffer(rows->ctx, *out, BUFFER_VALUES, size, err);
    return values ? for_each_block(rows, fill_block, values, err) : NOCK_ERROR_MEMORY;
}

nock_status make_shared(const cast_rows *rows, nock_array **out, nock_error *err)
{
    if (nock_type_equals(rows->span.type, rows->converter->to, true))
        return array_from_span(rows->ctx, &rows->span, out, err);
    return array_clone(rows->ctx, &rows->span, rows->converter->to, out, err);
}

nock_status make_nulls(const cast_rows *rows, nock_array **out, nock_error *err)
{
    return nock_array_nulls(rows->ctx, rows->converter->to, rows->span.length, out, err);
}

nock_status make_in_two_steps(const cast_rows *rows, nock_array **out, nock_error *err)
{
    const converter_part *steps = rows->converter->parts;
    nock_array *halfway;
    CHECK(convert_rows(rows, steps[0].converter, &rows->span, rows->wanted, &halfway, err));
    nock_span span = nock_array_span(halfway);
    nock_status status = convert_rows(rows, steps[1].converter, &span, rows->wanted, out, err);
    nock_array_release(halfway);
    return status;
}

nock_status make_from_flattened(const cast_rows *rows, nock_array **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_array *flat = NULL;
    nock_span span = rows->span;
    TRY(span_flatten(rows->ctx, &span, &flat, err));
    TRY(convert_rows(rows, rows->converter->parts[0].converter, &span, rows->wanted, out, err));
done:
    nock_array_release(flat);
    return status;
}

nock_status convert_rows(const cast_rows *parent, const converter *how, const nock_span *span,
                         bits reached, nock_array **out, nock_error *err)
{
    nock_context *ctx = parent->ctx;
    cast_rows rows = {ctx, how, *span, reached, 0, parent->fault_row, parent->is_careful};
    uint8_t *both = NULL;
    *out = NULL;
    if (span->length == 0 && how->make != make_shared)
        return make_nulls(&rows, out, err);

    if (!reached.data) {
        rows.wanted = span_validity(span);
    } else if (span->validity) {
        both = memory_allocate(ctx, bits_byte_count(span->length), err);
        if (!both)
            return NOCK_ERROR_MEMORY;
        simd()->bits_logic(LOGIC_AND, reached, span_validity(span), span->length, both);
        rows.wanted = (bits){both, 0};
    }
    nock_status status = how->make ? how->make(&rows, out, err) : make_filled(&rows, out, err);
    if (status != NOCK_OK)
        nock_array_release(MOVE(*out));
    memory_free(both);
    return status;
}
