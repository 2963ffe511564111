/* The executor of elementwise functions. It cuts the arguments into pieces that lie within one
 * chunk of each, and spreads the blocks of those pieces over the pool. */
#include "base/context.h"
#include "base/pool.h"
#include "base/vector.h"
#include "compute/block.h"
#include "compute/flatten.h"
#include "core/concatenate.h"

typedef struct piece {
    nock_span *operands;
    int64_t first_row;
    int64_t length;
    int64_t first_task;
    lookup table;
    nock_array *result; /* for a kernel with `run`, or from a shortcut */
    uint8_t *values;
    uint8_t *validity; /* NULL where there is nothing to write */
} piece;

typedef struct execution {
    nock_context *ctx;
    const nock_binding *binding;
    const bool *is_scalar;
    int64_t only_column; /* the one argument that is not a scalar, or -1 */
    bool wants_chunks;
    piece *pieces;
    int64_t piece_count;
    int64_t task_count;
    int64_t tasks_done;
    int64_t work_bytes;
    vector *made;      /* for a kernel with `make`: the arrays of each task */
    int64_t first_row; /* of a call on spans, for error messages */
    bool streams;
    int64_t short_block; /* its rows, or 0 */
} execution;

static int64_t block_rows(const execution *job)
{
    if (job->binding->elementwise->takes_whole_chunks)
        return INT64_MAX;
    return job->short_block ? job->short_block : TASK_ROWS;
}

/* What one block of text may read, for its result to be still in cache when it is joined. */
#define TEXT_BLOCK_BYTES (INT64_C(512) << 10)

/* Returns 0 if whole blocks will do. */
static int64_t rows_of_text_block(const execution *job, const nock_span *operands, int64_t rows)
{
    int64_t bytes = 0;
    for (int64_t i = 0; i < job->binding->arity; i++) {
        if (!job->is_scalar[i] && operands[i].layout == NOCK_LAYOUT_BINARY)
            bytes = size_add(bytes, nock_span_integer(&operands[i], rows) -
                                        nock_span_integer(&operands[i], 0));
    }
    int64_t most = max_int64(TEXT_BLOCK_BYTES / (bytes / rows + 1) / 64 * 64, 64);
    return most < TASK_ROWS ? most : 0;
}

static int64_t result_bytes(const execution *job, int64_t rows)
{
    return layout_buffer_size(job->binding->type, BUFFER_VALUES, rows);
}

static kernel_run run_of_rows(const execution *job, const piece *part, row_range rows,
                              nock_span *operands)
{
    for (int64_t i = 0; i < job->binding->arity; i++) {
        bool is_whole = job->is_scalar[i] || rows.length == part->length;
        operands[i] = is_whole ? part->operands[i]
                               : nock_span_slice(&part->operands[i], rows.start, rows.length);
    }
    return (kernel_run){job->ctx,       job->binding, operands,
                        job->is_scalar, rows.length,  part->first_row + rows.start};
}

/* A result that outgrows its offsets fits in halves. Any other overflow comes down to one row. */
static nock_status make_rows(const execution *job, const piece *part, row_range rows, vector *made,
                             nock_error *err)
{
    nock_array *array;
    kernel_run run = run_of_rows(job, part, rows, STACK_LIST(nock_span, job->binding->arity));
    nock_status status = block_make(&run, &part->table, &array, err);
    if (status == NOCK_OK)
        return handles_push(job->ctx, made, array, err);
    if (status != NOCK_ERROR_OVERFLOW || !job->wants_chunks || rows.length == 1)
        return status;
    int64_t half = rows.length / 2;
    CHECK(make_rows(job, part, (row_range){rows.start, half}, made, err));
    return make_rows(job, part, (row_range){rows.start + half, rows.length - half}, made, err);
}

static nock_status run_task(void *state, int64_t task, nock_error *err)
{
    const execution *job = state;
    const piece *part = job->pieces;
    task += job->tasks_done;
    for (int64_t rest = job->piece_count; rest > 1; rest -= rest / 2)
        part += part[rest / 2].first_task <= task ? rest / 2 : 0;
    int64_t start = (task - part->first_task) * block_rows(job);
    row_range rows = {start, min_int64(part->length - start, block_rows(job))};
    if (job->made)
        return make_rows(job, part, rows, &job->made[task], err);

    kernel_run run = run_of_rows(job, part, rows, STACK_LIST(nock_span, job->binding->arity));
    run.values = part->values + result_bytes(job, start);
    run.validity = part->validity ? part->validity + start / 8 : NULL;
    run.streams = job->streams;
    nock_status status = block_fill(&run, &part->table, err);
    if (job->streams)
        atomic_thread_fence(memory_order_seq_cst);
    return status;
}

static nock_status run_on_spans(execution job, nock_span *operands, int64_t rows, nock_array **out,
                                nock_error *err);

/* Runs the kernel once for each value of a dictionary or run, and not once a row. */
static nock_status prepare_lookup(const execution *job, piece *part, nock_error *err)
{
    const elementwise_kernel *kernel = job->binding->elementwise;
    int64_t index = job->only_column;
    if (index < 0 || !nulls_propagate(kernel) || kernel->keeps_encoding ||
        part->operands[index].type->family != NOCK_FAMILY_ENCODED)
        return NOCK_OK;

    const nock_span *encoded = &part->operands[index];
    int64_t child = encoded->type->field_count - 1;
    row_range used = span_child_range(encoded, child);
    part->table = (lookup){NULL, used.start, index};
    if (part > job->pieces && encoded->layout == NOCK_LAYOUT_DICTIONARY &&
        part[-1].operands[index].array->children[0] == encoded->array->children[0])
        part->table.results = nock_array_retain(part[-1].table.results);
    if (part->table.results || used.length > encoded->length)
        return NOCK_OK;

    nock_span *operands = STACK_LIST(nock_span, job->binding->arity);
    memcpy(operands, part->operands, job->binding->arity * sizeof *operands);
    operands[index] = span_of_rows(encoded->array->children[child], used.start, used.length);
    nock_status status = run_on_spans(*job, operands, used.length, &part->table.results, err);
    /* The fault may be in a value that no row refers to. Row by row, it shows only if one does. */
    return status == NOCK_ERROR_MEMORY || status == NOCK_ERROR_CANCELLED ? status : NOCK_OK;
}

static nock_status prepare_validity(const execution *job, piece *part, nock_error *err)
{
    null_policy policy = job->binding->elementwise->nulls;
    int64_t nullable_count = 0;
    int64_t nullable = 0;
    for (int64_t i = 0; i < job->binding->arity && policy != NULLS_NEVER; i++) {
        if (part->operands[i].validity || span_has_hidden_nulls(&part->operands[i])) {
            nullable = i;
            nullable_count++;
        }
    }
    if (nullable_count == 0 && policy != NULLS_PROPAGATE_AND_MORE &&
        policy != NULLS_BY_KERNEL_AND_MORE) {
        atomic_init(&part->result->null_count, 0);
        return NOCK_OK;
    }

    const nock_span *source = &part->operands[nullable];
    int64_t size = bits_byte_count(part->length);
    if (policy == NULLS_PROPAGATE && nullable_count == 1 && !job->is_scalar[nullable] &&
        source->offset % 8 == 0 && type_flattened(source->type)->layout != NOCK_LAYOUT_NULL &&
        !span_has_hidden_nulls(source)) {
        nock_buffer *owner = source->array->buffers[BUFFER_VALIDITY].owner;
        array_share_buffer(part->result, BUFFER_VALIDITY,
                           (buffer_ref){source->validity + source->offset / 8, size, owner});
        return NOCK_OK;
    }
    part->validity = array_allocate_buffer(job->ctx, part->result, BUFFER_VALIDITY, size, err);
    return part->validity ? NOCK_OK : NOCK_ERROR_MEMORY;
}

static nock_status try_shortcut(const execution *job, piece *part, nock_error *err)
{
    const nock_binding *binding = job->binding;
    if (!binding->elementwise->shortcut || part->length <= TASK_ROWS)
        return NOCK_OK;
    for (int64_t i = 0; i < binding->arity; i++) {
        if (!job->is_scalar[i] && binding->flat_types[i] != binding->argument_types[i])
            return NOCK_OK;
    }
    kernel_run run =
        run_of_rows(job, part, (row_range){0, part->length}, STACK_LIST(nock_span, binding->arity));
    return binding->elementwise->shortcut(&run, &part->result, err);
}

static nock_status prepare_piece(execution *job, piece *part, nock_error *err)
{
    part->first_task = job->task_count;
    CHECK(try_shortcut(job, part, err));
    if (part->result)
        return NOCK_OK;
    job->task_count += divide_up(part->length, block_rows(job));
    if (job->binding->elementwise->run) {
        CHECK(array_new(job->ctx, job->binding->type, part->length, 0, &part->result, err));
        part->values = array_allocate_buffer(job->ctx, part->result, BUFFER_VALUES,
                                             result_bytes(job, part->length), err);
        if (!part->values)
            return NOCK_ERROR_MEMORY;
        CHECK(prepare_validity(job, part, err));
    }
    return prepare_lookup(job, part, err);
}

static nock_status prepare_pieces(execution *job, int64_t rows, nock_error *err)
{
    nock_context *ctx = job->ctx;
    int64_t bytes = work_bytes(job->binding->type, rows);
    job->streams = bytes >= STREAMED_BYTES;
    for (int64_t i = 0; i < job->binding->arity; i++) {
        if (!job->is_scalar[i])
            bytes = size_add(bytes, work_bytes(job->binding->argument_types[i], rows));
    }
    for (int64_t i = 0; i < job->piece_count; i++)
        CHECK(prepare_piece(job, &job->pieces[i], err));
    if (job->binding->elementwise->make && job->task_count > 0)
        CHECK(ALLOCATE(job->made, job->task_count));
    job->work_bytes = bytes;
    return NOCK_OK;
}

/* Runs the next `count` tasks. Their results are then in the pieces, or in `made`. */
static nock_status run_tasks(execution *job, int64_t count, nock_error *err)
{
    CHECK(pool_run(job->ctx, count, job->work_bytes, run_task, job, err));
    job->tasks_done += count;
    return NOCK_OK;
}

#define WAVE_TASKS_A_THREAD 2

/* Makes one array of strings a few blocks at a time, so that each block is joined to the result
 * while it is in cache, and the result is never held twice. */
static nock_status run_in_waves(execution *job, int64_t rows, nock_array **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    int64_t threads = nock_context_threads(job->ctx);
    int64_t wave = threads > 1 ? size_multiply(threads, WAVE_TASKS_A_THREAD) : 1;
    nock_builder *builder = NULL;
    vector blocks = {0};

    TRY(nock_builder_create(job->ctx, job->binding->type, &builder, err));
    while (job->tasks_done < job->task_count) {
        int64_t first = job->tasks_done;
        TRY(run_tasks(job, min_int64(wave, job->task_count - first), err));
        for (int64_t i = first; i < job->tasks_done; i++)
            TRY(vector_append(job->ctx, &blocks, job->made[i].items, job->made[i].count,
                              sizeof(void *), err));
        TRY(concatenate_onto(builder, blocks.items, blocks.count, rows, err));
        blocks.count = 0;
        for (int64_t i = first; i < job->tasks_done; i++)
            handles_clear(&job->made[i]);
    }
    TRY(nock_builder_finish(builder, out, err));
done:
    vector_clear(&blocks);
    nock_builder_release(builder);
    return status;
}

/* Lists the results in order, without taking them over. */
static nock_status list_results(const execution *job, vector *out, nock_error *err)
{
    for (int64_t i = 0; i < job->piece_count; i++) {
        const piece *part = &job->pieces[i];
        int64_t end = i + 1 < job->piece_count ? part[1].first_task : job->task_count;
        if (part->result)
            CHECK(vector_append(job->ctx, out, &part->result, 1, sizeof(void *), err));
        for (int64_t task = part->first_task; job->made && task < end; task++)
            CHECK(vector_append(job->ctx, out, job->made[task].items, job->made[task].count,
                                sizeof(void *), err));
    }
    return NOCK_OK;
}

static void clear_pieces(execution *job)
{
    for (int64_t i = 0; i < job->piece_count; i++) {
        nock_array_release(job->pieces[i].result);
        nock_array_release(job->pieces[i].table.results);
    }
    for (int64_t i = 0; job->made && i < job->task_count; i++)
        handles_clear(&job->made[i]);
    memory_free(job->made);
}

static nock_status run_on_spans(execution job, nock_span *operands, int64_t rows, nock_array **out,
                                nock_error *err)
{
    nock_status status = NOCK_OK;
    vector blocks = {0};
    piece part = {.operands = operands, .first_row = job.first_row, .length = rows};
    job = (execution){job.ctx, job.binding, job.is_scalar, job.only_column, false, &part, 1};
    if (rows == 0)
        return nock_array_nulls(job.ctx, job.binding->type, 0, out, err);

    if (rows > TASK_ROWS && job.binding->type->layout == NOCK_LAYOUT_BINARY)
        job.short_block = rows_of_text_block(&job, operands, rows);
    if (rows <= TASK_ROWS && job.binding->elementwise->make) {
        kernel_run run = run_of_rows(&job, &part, (row_range){0, rows},
                                     STACK_LIST(nock_span, job.binding->arity));
        TRY(context_check_cancelled(job.ctx, err));
        TRY(prepare_lookup(&job, &part, err));
        status = block_make(&run, &part.table, out, err);
        goto done;
    }

    TRY(prepare_pieces(&job, rows, err));
    if (job.task_count > 1 && job.binding->type->layout == NOCK_LAYOUT_BINARY) {
        status = run_in_waves(&job, rows, out, err);
        goto done;
    }
    if (job.task_count > 0)
        TRY(run_tasks(&job, job.task_count, err));
    if (!job.made) {
        *out = MOVE(part.result);
    } else if (job.task_count == 1) {
        *out = nock_array_retain(*(nock_array **)job.made[0].items);
    } else {
        TRY(list_results(&job, &blocks, err));
        TRY(nock_array_concatenate(job.ctx, blocks.items, blocks.count, out, err));
    }
done:
    vector_clear(&blocks);
    clear_pieces(&job);
    return status;
}

nock_status binding_call_part(nock_context *ctx, const nock_binding *binding, const nock_span *rows,
                              int64_t first_row, nock_array **out, nock_error *err)
{
    static const bool is_scalar = false;
    nock_span operand = *rows;
    *out = NULL;
    execution job = {ctx, binding, &is_scalar, .first_row = first_row};
    return run_on_spans(job, &operand, rows->length, out, err);
}

nock_status binding_call_span(nock_context *ctx, const nock_binding *binding, const nock_span *rows,
                              nock_array **out, nock_error *err)
{
    return binding_call_part(ctx, binding, rows, 0, out, err);
}

/* `scalars` has an entry for each argument, of which only the scalars' count. */
static nock_status run_on_chunks(execution job, nock_datum *const *arguments,
                                 const nock_span *scalars, int64_t rows, nock_chunked **out,
                                 nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = job.ctx;
    int64_t arity = job.binding->arity;
    chunk_cursor *cursors = STACK_LIST(chunk_cursor, arity);
    vector operands = {0};
    vector chunks = {0};
    int64_t columns = 0;
    int64_t most_pieces = 0;
    for (int64_t i = 0; i < arity; i++) {
        if (!job.is_scalar[i]) {
            cursors[columns++] = (chunk_cursor){.column = arguments[i]};
            most_pieces += datum_chunk_count(arguments[i]);
        }
    }

    TRY(ALLOCATE(job.pieces, most_pieces));
    for (int64_t row = 0, length; row < rows; row += length) {
        chunk_cursor *cursor = cursors;
        length = chunk_cursors_available(cursors, columns, rows);
        job.pieces[job.piece_count++] = (piece){.first_row = row, .length = length};
        for (int64_t i = 0; i < arity; i++) {
            nock_span operand = job.is_scalar[i] ? scalars[i] : chunk_cursor_take(cursor++, length);
            TRY(vector_append(ctx, &operands, &operand, 1, sizeof operand, err));
        }
    }
    for (int64_t i = 0; i < job.piece_count; i++)
        job.pieces[i].operands = (nock_span *)operands.items + i * arity;

    TRY(prepare_pieces(&job, rows, err));
    TRY(run_tasks(&job, job.task_count, err));
    TRY(list_results(&job, &chunks, err));
    TRY(nock_chunked_create(ctx, job.binding->type, chunks.items, chunks.count, out, err));
done:
    clear_pieces(&job);
    memory_free(job.pieces);
    vector_clear(&operands);
    vector_clear(&chunks);
    return status;
}

/* Finds the length of the columns, which is -1 if there are none, and what sort of result fits. */
static nock_status survey(execution *job, nock_datum *const *arguments, int64_t *rows,
                          nock_error *err)
{
    *rows = -1;
    job->only_column = -1;
    for (int64_t i = 0; i < job->binding->arity; i++) {
        CHECK(expect_column(job->binding, arguments[i], err));
        if (arguments[i]->kind == NOCK_DATUM_SCALAR)
            continue;
        if (*rows >= 0)
            CHECK(expect_same_length(job->binding, *rows, arguments[i]->length, err));
        job->only_column = *rows < 0 ? i : -1;
        job->wants_chunks |= arguments[i]->kind == NOCK_DATUM_CHUNKED;
        *rows = arguments[i]->length;
    }
    return NOCK_OK;
}

nock_status run_elementwise(nock_context *ctx, const nock_binding *binding,
                            nock_datum *const *arguments, nock_datum **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    int64_t arity = binding->arity;
    bool *is_scalar = STACK_LIST(bool, arity);
    nock_span *operands = STACK_LIST(nock_span, arity);
    nock_array **holders = memset(STACK_LIST(nock_array *, arity), 0, arity * sizeof *holders);
    execution job = {ctx, binding, is_scalar};
    int64_t rows;
    CHECK(survey(&job, arguments, &rows, err));

    /* Scalars alone are columns of one row. */
    for (int64_t i = 0; i < arity; i++) {
        is_scalar[i] = rows >= 0 && arguments[i]->kind == NOCK_DATUM_SCALAR;
        if (arguments[i]->kind != NOCK_DATUM_CHUNKED)
            operands[i] = nock_array_span(datum_chunk(arguments[i], 0));
        if (is_scalar[i])
            TRY(operand_prepare(ctx, binding, i, 0, &operands[i], &holders[i], err));
    }
    if (job.wants_chunks) {
        TRY(run_on_chunks(job, arguments, operands, rows, (nock_chunked **)out, err));
    } else if (rows >= 0) {
        TRY(run_on_spans(job, operands, rows, (nock_array **)out, err));
    } else {
        nock_array *result = NULL;
        TRY(run_on_spans(job, operands, 1, &result, err));
        TRY(scalar_adopt(ctx, result, (nock_scalar **)out, err));
    }
done:
    handles_release(holders, arity);
    return status;
}
