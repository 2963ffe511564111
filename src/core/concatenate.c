/* Joining arrays into one, or into as few as their type allows. The sizes are added up first, so
 * that each buffer is allocated once. */
#include "core/concatenate.h"

#include <nock/chunked.h>

#include "base/context.h"
#include "base/pool.h"
#include "core/builder/builder.h"
#include "core/datum.h"

static nock_status plan_span(nock_builder *builder, const nock_span *span, bool exact,
                             nock_error *err);

static nock_status plan_child(nock_builder *builder, const nock_span *span, int64_t index,
                              row_range range, bool exact, nock_error *err)
{
    nock_span child = nock_span_child(span, index);
    nock_span rows = nock_span_slice(&child, range.start, range.length);
    return plan_span(builder->children[index], &rows, exact, err);
}

/* Finding the nulls that are not empty takes a pass, so only an exact plan leaves them out. */
static nock_status plan_offsets(nock_builder *builder, nock_span span, bool exact, nock_error *err)
{
    if (!exact)
        span.validity = NULL;
    for (segment_walk each = segments_of(&span); segment_walk_next(&each);) {
        builder->planned_content = size_add(builder->planned_content, each.content.length);
        if (builder->layout == NOCK_LAYOUT_LIST)
            CHECK(plan_child(builder, &span, 0, each.content, exact, err));
    }
    if (builder->planned_content > builder_offset_limit(builder))
        return offsets_overflow(builder->type, builder->planned_content, err);
    return NOCK_OK;
}

/* Adds what a span will take. Children whose size is not known without doing the work, such as
 * merged runs and unified dictionaries, are left to grow. */
static nock_status plan_span(nock_builder *builder, const nock_span *span, bool exact,
                             nock_error *err)
{
    row_range items;
    builder->planned_rows = size_add(builder->planned_rows, span->length);

    if (builder->layout == NOCK_LAYOUT_BINARY || builder->layout == NOCK_LAYOUT_LIST)
        return plan_offsets(builder, *span, exact, err);
    if (builder->layout == NOCK_LAYOUT_LIST_VIEW && list_view_is_dense(span, &items))
        return plan_child(builder, span, 0, items, exact, err);
    if (layout_classes[builder->layout].children == CHILDREN_ALIGNED) {
        for (int64_t index = 0; index < builder->child_count; index++)
            CHECK(plan_child(builder, span, index, span_child_range(span, index), exact, err));
    }
    return NOCK_OK;
}

static void forget_plan(nock_builder *builder)
{
    builder->planned_rows = builder->planned_content = 0;
    for (int64_t index = 0; index < builder->child_count; index++)
        forget_plan(builder->children[index]);
}

/* Returns how many of the arrays fit the offsets. If not all do, `err` says why. */
static int64_t plan_arrays(nock_builder *builder, nock_array *const *arrays, int64_t count,
                           bool exact, nock_error *err)
{
    forget_plan(builder);
    for (int64_t index = 0; index < count; index++) {
        nock_span span = nock_array_span(arrays[index]);
        if (plan_span(builder, &span, exact, err) != NOCK_OK)
            return index;
    }
    return count;
}

/* Plans for as many of the arrays as fit, and returns that number. */
static int64_t plan(nock_builder *builder, nock_array *const *arrays, int64_t count,
                    nock_error *err)
{
    if (plan_arrays(builder, arrays, count, false, NULL) == count)
        return count;
    int64_t fitting = plan_arrays(builder, arrays, count, true, err);
    return fitting == count ? count : plan_arrays(builder, arrays, fitting, true, NULL);
}

static nock_status reserve_plan(nock_builder *builder, nock_error *err)
{
    CHECK(builder_resize(builder, min_int64(builder->planned_rows, INT64_MAX - 1), err));
    if (builder->layout == NOCK_LAYOUT_BINARY)
        CHECK(builder_make_data_room(builder, builder->planned_content, err));
    for (int64_t index = 0; index < builder->child_count; index++)
        CHECK(reserve_plan(builder->children[index], err));
    return NOCK_OK;
}

/* With fewer rows than this to an array, on average, cutting up the work costs more than it saves.
 */
#define LEAST_SPREAD_ROWS 256

/* Up to TASK_ROWS rows of a flat array, and where they go. */
typedef struct flat_piece {
    nock_span rows;
    int64_t first_row;
    int64_t first_byte;
    int64_t bytes; /* of the valid rows, if they have offsets */
} flat_piece;

typedef struct flat_job {
    const nock_builder *builder;
    flat_piece *pieces;
    bool streams;
} flat_job;

static int64_t bytes_with_nulls(const nock_span *rows)
{
    return entry_load(rows->values, rows->width, rows->length) -
           entry_load(rows->values, rows->width, 0);
}

static nock_status measure_piece(void *state, int64_t index, nock_error *err)
{
    flat_piece *piece = &((flat_job *)state)->pieces[index];
    const nock_span *rows = &piece->rows;
    (void)err;
    piece->bytes = rows->validity ? simd()->filter_binary_size[rows->width == 8](
                                        rows->values, span_validity(rows), rows->length)
                                  : bytes_with_nulls(rows);
    return NOCK_OK;
}

/* Copies a piece that has nothing to leave out or to clear, past the caches. */
static void stream_piece(const nock_builder *builder, const flat_piece *piece)
{
    enum { STEP = 256 };
    const nock_span own = piece->rows;
    const nock_span *rows = &own;
    int32_t width = rows->width;
    uint8_t *out = (uint8_t *)builder->head.values + piece->first_row * width;
    if (builder->layout == NOCK_LAYOUT_FIXED) {
        simd()->stream(out, rows->values, rows->length * width);
    } else {
        int64_t start = entry_load(rows->values, width, 0);
        int64_t shift = piece->first_byte - start;
        int64_t ends[STEP];
        for (int64_t row = 1, count; row <= rows->length; row += count) {
            /* Steps end on a cache line of the result. */
            count = STEP - (int64_t)((uintptr_t)(out + row * width) % 64) / width;
            count = min_int64(count, rows->length + 1 - row);
            for (int64_t i = 0; width == 4 && i < count; i++)
                entry_store(ends, 4, i, entry_load(rows->values, 4, row + i) + shift);
            for (int64_t i = 0; width == 8 && i < count; i++)
                entry_store(ends, 8, i, entry_load(rows->values, 8, row + i) + shift);
            simd()->stream(out + row * width, ends, count * width);
        }
        if (piece->bytes > 0)
            simd()->stream(builder->data + piece->first_byte, (const uint8_t *)rows->extra + start,
                           piece->bytes);
    }
    atomic_thread_fence(memory_order_seq_cst);
}

/* Runs the builder's own copy, on a stand-in that has no bitmap and ends where the piece begins.
 * The room is there already, so the buffers that they share stay put. */
static nock_status copy_piece(void *state, int64_t index, nock_error *err)
{
    const flat_job *job = state;
    flat_piece piece = job->pieces[index];
    nock_builder stand_in = *job->builder;
    stand_in.head.length = piece.first_row;
    stand_in.data_size = piece.first_byte;
    if (stand_in.layout == NOCK_LAYOUT_BINARY && piece.bytes == bytes_with_nulls(&piece.rows))
        piece.rows.validity = NULL;
    if (job->streams && !piece.rows.validity) {
        stream_piece(job->builder, &piece);
    } else if (job->streams && stand_in.layout == NOCK_LAYOUT_FIXED &&
               (stand_in.width == 4 || stand_in.width == 8)) {
        static const int64_t zero = 0;
        simd()->blend_streaming[stand_in.width == 8](
            span_validity(&piece.rows), (blend_source){piece.rows.values},
            (blend_source){&zero, true}, piece.rows.length,
            (uint8_t *)stand_in.head.values + piece.first_row * stand_in.width);
        atomic_thread_fence(memory_order_seq_cst);
    } else {
        return builder_copy_rows(&stand_in, &piece.rows, err);
    }
    return NOCK_OK;
}

static nock_status cut_into_pieces(const nock_builder *builder, nock_array *const *arrays,
                                   int64_t count, vector *pieces, int64_t *rows, nock_error *err)
{
    *rows = 0;
    for (int64_t index = 0; index < count; index++) {
        int64_t length = arrays[index]->datum.length;
        for (int64_t task = 0; task < task_count(length); task++) {
            flat_piece piece = {
                span_of_rows(arrays[index], task * TASK_ROWS, task_length(length, task)),
                builder->head.length + *rows};
            CHECK(vector_append(builder->ctx, pieces, &piece, 1, sizeof piece, err));
            *rows += piece.rows.length;
        }
    }
    return NOCK_OK;
}

/* Pieces may share a byte of the bitmap, so one thread writes all of that. */
static nock_status copy_validity(nock_builder *builder, const flat_piece *piece, nock_error *err)
{
    int64_t nulls = span_null_count(&piece->rows);
    if (nulls == 0)
        return NOCK_OK;
    CHECK(builder_need_validity(builder, err));
    bitmap_copy(builder->validity, piece->first_row, span_validity(&piece->rows),
                piece->rows.length);
    builder->null_count += nulls;
    return NOCK_OK;
}

static bool is_flat(const nock_type *type)
{
    return type->layout == NOCK_LAYOUT_BINARY ||
           (type->layout == NOCK_LAYOUT_FIXED && type->width > 0);
}

/* Appends all of the arrays or none, spread over the pool. */
static nock_status append_flat(nock_builder *builder, nock_array *const *arrays, int64_t count,
                               nock_error *err)
{
    nock_status status = NOCK_OK;
    vector pieces = {0};
    int64_t rows;
    int64_t bytes = 0;

    TRY(cut_into_pieces(builder, arrays, count, &pieces, &rows, err));
    flat_job job = {builder, pieces.items};
    int64_t slot_bytes = size_multiply(rows, builder->width);
    TRY(builder_make_room(builder, rows, err));
    if (builder->layout == NOCK_LAYOUT_BINARY) {
        TRY(pool_run(builder->ctx, pieces.count, slot_bytes, measure_piece, &job, err));
        for (int64_t index = 0; index < pieces.count; index++) {
            job.pieces[index].first_byte = size_add(builder->data_size, bytes);
            bytes = size_add(bytes, job.pieces[index].bytes);
        }
        TRY(builder_make_data_room(builder, bytes, err));
    }
    job.streams = max_int64(size_add(slot_bytes, bytes), builder->data_capacity) >= STREAMED_BYTES;
    TRY(pool_run(builder->ctx, pieces.count, size_add(slot_bytes, bytes), copy_piece, &job, err));
    for (int64_t index = 0; index < pieces.count; index++)
        TRY(copy_validity(builder, &job.pieces[index], err));
    builder->data_size += bytes;
    builder_commit(builder, rows);
done:
    vector_clear(&pieces);
    return status;
}

/* A guess from few rows is trusted only this far. */
#define MOST_EXTRAPOLATION 2048

nock_status concatenate_onto(nock_builder *builder, nock_array *const *arrays, int64_t count,
                             int64_t final_rows, nock_error *err)
{
    int64_t rows = builder->head.length;
    int64_t bytes = builder->data_size;
    for (int64_t index = 0; index < count; index++) {
        nock_span span = nock_array_span(arrays[index]);
        rows += span.length;
        bytes = size_add(bytes, span.length > 0 ? bytes_with_nulls(&span) : 0);
    }
    CHECK(builder_resize(builder, final_rows, err));
    if (bytes > builder->data_capacity && bytes <= builder_offset_limit(builder)) {
        int64_t sixteenths =
            min_int64(size_multiply(final_rows, 17) / rows + 1, 16 * MOST_EXTRAPOLATION);
        int64_t guess =
            min_int64(size_multiply(bytes / 16 + 1, sixteenths), builder_offset_limit(builder));
        /* If the guess cannot be had, what is really needed is asked for below. */
        nock_status guessed = builder_make_data_room(builder, guess - builder->data_size, NULL);
        (void)guessed;
    }
    return append_flat(builder, arrays, count, err);
}

/* Appends arrays until one fails, and counts those before it. */
static nock_status append_arrays(nock_builder *builder, nock_array *const *arrays, int64_t count,
                                 int64_t *appended, nock_error *err)
{
    *appended = 0;
    CHECK(reserve_plan(builder, err));
    if (is_flat(builder->type) && builder->planned_rows / count >= LEAST_SPREAD_ROWS) {
        CHECK(append_flat(builder, arrays, count, err));
        *appended = count;
    }
    for (; *appended < count; ++*appended) {
        nock_span span = nock_array_span(arrays[*appended]);
        int64_t length = builder->head.length;
        CHECK(context_check_cancelled(builder->ctx, err));
        CHECK(builder_conclude(builder, length, builder_put_span(builder, &span, err)));
    }
    return NOCK_OK;
}

nock_status nock_array_concatenate(nock_context *ctx, nock_array *const *arrays, int64_t count,
                                   nock_array **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_builder *builder = NULL;
    int64_t appended;
    *out = NULL;

    if (count < 1)
        FAIL(NOCK_ERROR_ARGUMENT, "concatenation needs at least one array");
    for (int64_t index = 0; index < count; index++) {
        if (!arrays[index])
            FAIL(NOCK_ERROR_ARGUMENT, "array %" PRId64 " is missing", index);
        if (!nock_type_equals(arrays[index]->datum.type, arrays[0]->datum.type, false))
            FAIL(NOCK_ERROR_TYPE, "cannot concatenate: array %" PRId64 " is %s, but array 0 is %s",
                 index, TYPE_NAME(arrays[index]->datum.type), TYPE_NAME(arrays[0]->datum.type));
    }
    TRY(nock_builder_create(ctx, arrays[0]->datum.type, &builder, err));
    if (plan(builder, arrays, count, err) < count) {
        status = NOCK_ERROR_OVERFLOW;
        goto done;
    }
    TRY(append_arrays(builder, arrays, count, &appended, err));
    TRY(builder_finish(builder, out, err));
done:
    nock_builder_release(builder);
    return status;
}

/* Joins as many of the chunks as fit one array. A chunk that stays alone is shared. Room is
 * reserved for `window` chunks only, since indices or run ends may give out long before the last.
 */
static nock_status join_leading(nock_context *ctx, const nock_type *type, nock_array *const *chunks,
                                int64_t count, int64_t window, int64_t *joined, nock_array **out,
                                nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_builder *builder = NULL;
    nock_error fault;
    *joined = 0;

    TRY(nock_builder_create(ctx, type, &builder, err));
    window = is_flat(type) ? count : min_int64(window, count);
    int64_t fitting = plan(builder, chunks, window, NULL);
    if (fitting < window)
        count = fitting;
    if (count > 1)
        status = append_arrays(builder, chunks, count, joined, &fault);
    if (status != NOCK_OK && status != NOCK_ERROR_OVERFLOW)
        TRY(error_repeat(&fault, err));

    status = NOCK_OK;
    if (*joined > 1) {
        TRY(builder_finish(builder, out, err));
    } else {
        *joined = 1;
        *out = nock_array_retain(chunks[0]);
    }
done:
    nock_builder_release(builder);
    return status;
}

nock_status nock_chunked_combine(nock_context *ctx, const nock_chunked *chunked, nock_chunked **out,
                                 nock_error *err)
{
    nock_status status = NOCK_OK;
    const nock_type *type = chunked->datum.type;
    vector results = {0};
    int64_t window = chunked->count;
    *out = NULL;

    if (chunked->count == 1) {
        *out = nock_chunked_retain(chunked);
        return NOCK_OK;
    }
    if (chunked->count == 0) {
        nock_array *empty;
        TRY(nock_array_nulls(ctx, type, 0, &empty, err));
        TRY(handles_push(ctx, &results, empty, err));
    }
    for (int64_t first = 0; first < chunked->count;) {
        nock_array *array = NULL;
        int64_t joined;
        TRY(join_leading(ctx, type, chunked->chunks + first, chunked->count - first, window,
                         &joined, &array, err));
        TRY(handles_push(ctx, &results, array, err));
        first += joined;
        window = 2 * joined;
    }
    TRY(nock_chunked_create(ctx, type, results.items, results.count, out, err));
done:
    handles_clear(&results);
    return status;
}
