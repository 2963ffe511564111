/* Casts among strings and binary values of every layout. Only those from views copy the data. */
#include "base/pool.h"
#include "compute/gather.h"
#include "compute/kernels/cast/converter.h"

/* Where a row starts in the data of a span with offsets or of a fixed size. */
ALWAYS_INLINE int64_t start_of(const nock_span *span, int64_t row)
{
    return span->layout == NOCK_LAYOUT_FIXED ? row * span->width : nock_span_integer(span, row);
}

static buffer_ref data_of(const nock_span *span)
{
    bool is_fixed = span->layout == NOCK_LAYOUT_FIXED;
    const uint8_t *data = is_fixed ? span->values : span->extra;
    int64_t first = start_of(span, 0);
    return (buffer_ref){data + first, start_of(span, span->length) - first,
                        span->array->buffers[is_fixed ? BUFFER_VALUES : BUFFER_EXTRA].owner};
}

/* Whether one pass over the data shows that every row is UTF-8. */
static bool is_all_text(const nock_span *span)
{
    if (span->layout == NOCK_LAYOUT_VIEW)
        return false;
    buffer_ref data = data_of(span);
    utf8_verdict verdict = simd()->utf8_check(data.data, data.size);
    return verdict == UTF8_ASCII ||
           (verdict == UTF8_VALID && span->layout == NOCK_LAYOUT_BINARY &&
            simd()->utf8_rows_whole[span->width == 8](span->values, span->extra, span->length));
}

static bool is_short_ascii_view(const nock_span *span, int64_t row)
{
    const uint32_t *view = (const uint32_t *)span->values + 4 * row;
    return span->layout == NOCK_LAYOUT_VIEW && view[0] <= NOCK_VIEW_INLINE_SIZE &&
           !((view[1] | view[2] | view[3]) & 0x80808080U);
}

/* Sets the flag at `state` if a row that is valid, but not wanted, is not UTF-8. */
static nock_status check_text(const cast_rows *block, void *state, nock_error *err)
{
    const nock_span *span = &block->span;
    if (is_all_text(span))
        return NOCK_OK;
    for (int64_t row = 0; row < span->length; row++) {
        int64_t size;
        if (!nock_span_is_valid(span, row) || is_short_ascii_view(span, row))
            continue;
        const uint8_t *bytes = nock_span_bytes(span, row, &size);
        if (simd()->utf8_check(bytes, size) != UTF8_INVALID)
            continue;
        if (bits_get(block->wanted, row))
            return cast_fault(block, row, "it is not UTF-8", err);
        atomic_store((atomic_bool *)state, true);
    }
    return NOCK_OK;
}

static nock_status write_offsets(const cast_rows *block, void *state, nock_error *err)
{
    const nock_array *result = state;
    const nock_span *span = &block->span;
    int32_t width = result->datum.type->width;
    void *offsets = (uint8_t *)result->buffers[BUFFER_VALUES].data + (block->first_row + 1) * width;
    (void)err;
    if (span->layout == NOCK_LAYOUT_FIXED) {
        for (int64_t i = 0; i < span->length; i++)
            store_integer(offsets, width, i, (block->first_row + i + 1) * span->width);
    } else {
        int64_t first = result->buffers[BUFFER_EXTRA].data - (const uint8_t *)span->extra;
        rebase_offsets((const uint8_t *)span->values + span->width, span->width, span->length,
                       first, offsets, width);
    }
    return NOCK_OK;
}

void rebase_offsets(const void *offsets, int32_t width, int64_t count, int64_t first,
                    void *restrict out, int32_t out_width)
{
    const int32_t *narrow = offsets;
    const int64_t *wide = offsets;
    for (int64_t i = 0; width == 4 && out_width == 4 && i < count; i++)
        ((int32_t *)out)[i] = narrow[i] - (int32_t)first;
    for (int64_t i = 0; width == 4 && out_width == 8 && i < count; i++)
        ((int64_t *)out)[i] = narrow[i] - first;
    for (int64_t i = 0; width == 8 && out_width == 4 && i < count; i++)
        ((int32_t *)out)[i] = (int32_t)(wide[i] - first);
    for (int64_t i = 0; width == 8 && out_width == 8 && i < count; i++)
        ((int64_t *)out)[i] = wide[i] - first;
}

static nock_status start_offsets(const cast_rows *rows, const nock_type *type, int64_t bytes,
                                 nock_array **out, nock_error *err)
{
    CHECK(check_offset_fits(type, bytes, err));
    CHECK(array_with_nulls_of(rows->ctx, &rows->span, type, 0, out, err));
    void *offsets = array_allocate_buffer(rows->ctx, *out, BUFFER_VALUES,
                                          size_multiply(rows->span.length + 1, type->width), err);
    if (!offsets)
        return NOCK_ERROR_MEMORY;
    store_integer(offsets, type->width, 0, 0);
    return NOCK_OK;
}

static nock_status make_other_offsets(const cast_rows *rows, nock_array **out, nock_error *err)
{
    buffer_ref data = data_of(&rows->span);
    CHECK(start_offsets(rows, rows->converter->to, data.size, out, err));
    array_share_buffer(*out, BUFFER_EXTRA, data);
    return for_each_block(rows, write_offsets, *out, err);
}

typedef struct copy_job {
    int64_t *ends; /* of each block's bytes, after a 0 */
    nock_array *result;
} copy_job;

static nock_status measure_block(const cast_rows *block, void *state, nock_error *err)
{
    const nock_span span = block->span;
    int64_t total = 0;
    (void)err;
    for (int64_t row = 0; row < span.length; row++) {
        int64_t size = span.layout == NOCK_LAYOUT_VIEW
                           ? nock_span_int32(&span, 4 * row)
                           : start_of(&span, row + 1) - start_of(&span, row);
        total += size & -(int64_t)bits_get(block->wanted, row);
    }
    ((copy_job *)state)->ends[block->first_row / TASK_ROWS + 1] = total;
    return NOCK_OK;
}

/* Copies views to data[*end] on while there is room before `last`, and returns how many. Short and
 * long values mix at random, so both take the same way: one copy of a fixed size. */
static int64_t copy_views(const cast_rows *block, uint8_t *data, int64_t last, void *offsets,
                          int32_t width, int64_t *end)
{
    enum { COPY = 32 };
    const buffer_ref *buffers = block->span.array->buffers + BUFFER_EXTRA;
    const int32_t *view = block->span.values;
    int64_t count = block->span.length - COPY / 16;
    int64_t next = *end;
    int64_t row = 0;
    for (uint64_t wanted = 0; row < count && next + COPY <= last; row++, view += 4, wanted >>= 1) {
        if (row % 64 == 0)
            wanted = bits_load(block->wanted, row, count - row);
        int64_t size = view[0] & -(int64_t)(wanted & 1);
        int64_t is_stored = (NOCK_VIEW_INLINE_SIZE - size) >> 63;
        /* An array has a slot for one data buffer even if it has none. */
        const buffer_ref *buffer = &buffers[view[2] & is_stored];
        uintptr_t place = (uintptr_t)(view + 1);
        place ^= (place ^ ((uintptr_t)buffer->data + view[3])) & is_stored;
        const void *bytes = (const void *)place; // NOLINT(performance-no-int-to-ptr)
        int64_t spare = (buffer->size - view[3] - COPY) & is_stored;
        if (LIKELY(((COPY - size) | spare) >= 0))
            memcpy(data + next, bytes, COPY);
        else
            memcpy(data + next, bytes, size);
        next += size;
        store_integer(offsets, width, row + 1, next);
    }
    *end = next;
    return row;
}

static nock_status copy_block(const cast_rows *block, void *state, nock_error *err)
{
    const copy_job *job = state;
    const nock_span span = block->span;
    const bits wanted = block->wanted;
    int32_t width = job->result->datum.type->width;
    void *offsets = (uint8_t *)job->result->buffers[BUFFER_VALUES].data + block->first_row * width;
    uint8_t *data = (uint8_t *)job->result->buffers[BUFFER_EXTRA].data;
    int64_t end = job->ends[block->first_row / TASK_ROWS];
    int64_t last = job->ends[block->first_row / TASK_ROWS + 1];
    (void)err;
    int64_t row = 0;
    if (span.layout == NOCK_LAYOUT_VIEW)
        row = copy_views(block, data, last, offsets, width, &end);
    for (; row < span.length; row++) {
        if (bits_get(wanted, row)) {
            int64_t size;
            const uint8_t *bytes = nock_span_bytes(&span, row, &size);
            memcpy(data + end, bytes, size);
            end += size;
        }
        store_integer(offsets, width, row + 1, end);
    }
    return NOCK_OK;
}

/* Copies the wanted rows to a type with offsets, and leaves the others empty. */
static nock_status make_copy(const cast_rows *rows, const nock_type *type, nock_array **out,
                             nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = rows->ctx;
    int64_t blocks = task_count(rows->span.length);
    copy_job job = {0};
    TRY(ALLOCATE(job.ends, blocks + 1));
    TRY(for_each_block(rows, measure_block, &job, err));
    for (int64_t i = 0; i < blocks; i++)
        job.ends[i + 1] = size_add(job.ends[i], job.ends[i + 1]);

    TRY(start_offsets(rows, type, job.ends[blocks], out, err));
    job.result = *out;
    TRY(array_allocate_buffer(ctx, *out, BUFFER_EXTRA, job.ends[blocks], err) ? NOCK_OK
                                                                              : NOCK_ERROR_MEMORY);
    TRY(for_each_block(rows, copy_block, &job, err));
done:
    memory_free(job.ends);
    return status;
}

typedef struct view_job {
    uint8_t *views;
    buffer_ref data;
    int64_t buffer;
} view_job;

ALWAYS_INLINE uint64_t load_word(const uint8_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static nock_status write_views(const cast_rows *block, void *state, nock_error *err)
{
    const view_job job = *(const view_job *)state;
    const nock_span span = block->span;
    (void)err;
    for (int64_t row = 0; row < span.length; row++) {
        int64_t size;
        const uint8_t *bytes = nock_span_bytes(&span, row, &size);
        int64_t offset = bytes - job.data.data;
        uint8_t padded[NOCK_VIEW_INLINE_SIZE];
        if (UNLIKELY(job.data.size - offset < NOCK_VIEW_INLINE_SIZE))
            bytes = memcpy(memset(padded, 0, sizeof padded), bytes, size);

        /* No branch on the size, which is hard to predict. */
        static const int32_t masks[6] = {-1, -1, -1};
        const uint8_t *mask =
            (const uint8_t *)masks + sizeof padded - min_int64(size, sizeof padded);
        uint64_t head = load_word(bytes) & load_word(mask);
        uint64_t tail = load_word(bytes + 4) & load_word(mask + 4);
        uint64_t is_long = -(uint64_t)(size > NOCK_VIEW_INLINE_SIZE);
        uint64_t place = (uint64_t)job.buffer | (uint64_t)offset << 32;
        uint64_t *view = (uint64_t *)job.views + 2 * (block->first_row + row);
        view[0] = (uint64_t)size | head << 32;
        view[1] = (place & is_long) | (tail & ~is_long);
    }
    return NOCK_OK;
}

/* How many rows from `start` on one data buffer of views can reach. */
static int64_t rows_in_reach(const nock_span *span, int64_t start)
{
    int64_t low = start;
    int64_t high = span->length;
    while (low < high) {
        int64_t middle = high - (high - low) / 2;
        if (start_of(span, middle) - start_of(span, start) <= INT32_MAX)
            low = middle;
        else
            high = middle - 1;
    }
    return low - start;
}

static nock_status make_views(const cast_rows *rows, nock_array **out, nock_error *err)
{
    const nock_span *span = &rows->span;
    view_job job = {0};
    int64_t buffers = 0;
    for (int64_t start = 0, count; start < span->length; start += count, buffers++) {
        count = rows_in_reach(span, start);
        if (count == 0)
            return cast_fault(rows, start, "a view holds less than 2 GiB", err);
    }
    CHECK(array_with_nulls_of(rows->ctx, span, rows->converter->to, buffers, out, err));
    job.views =
        array_allocate_buffer(rows->ctx, *out, BUFFER_VALUES, size_multiply(span->length, 16), err);
    if (!job.views)
        return NOCK_ERROR_MEMORY;

    for (cast_rows part = *rows; job.buffer < buffers; job.buffer++) {
        part.span = nock_span_slice(span, part.first_row, rows_in_reach(span, part.first_row));
        job.data = data_of(&part.span);
        array_share_buffer(*out, BUFFER_EXTRA + job.buffer, job.data);
        CHECK(for_each_block(&part, write_views, &job, err));
        part.first_row += part.span.length;
    }
    return NOCK_OK;
}

static nock_status copy_fixed(const cast_rows *block, void *values, nock_error *err)
{
    int32_t width = block->converter->to->width;
    uint8_t *out = (uint8_t *)values + block->first_row * width;
    for (int64_t row = 0; row < block->span.length; row++, out += width) {
        int64_t size;
        if (!bits_get(block->wanted, row)) {
            memset(out, 0, width);
            continue;
        }
        const uint8_t *bytes = nock_span_bytes(&block->span, row, &size);
        if (size != width)
            return cast_fault(block, row, "it has another number of bytes", err);
        memcpy(out, bytes, width);
    }
    return NOCK_OK;
}

static nock_status make_fixed(const cast_rows *rows, nock_array **out, nock_error *err)
{
    const nock_span *span = &rows->span;
    const nock_type *type = rows->converter->to;
    bool is_regular = span->layout == NOCK_LAYOUT_BINARY;
    for (int64_t row = 0; is_regular && row < span->length; row++)
        is_regular = start_of(span, row + 1) - start_of(span, row) == type->width;

    CHECK(array_with_nulls_of(rows->ctx, span, type, 0, out, err));
    if (is_regular) {
        array_share_buffer(*out, BUFFER_VALUES, data_of(span));
        return NOCK_OK;
    }
    void *values = array_allocate_buffer(rows->ctx, *out, BUFFER_VALUES,
                                         size_multiply(span->length, type->width), err);
    return values ? for_each_block(rows, copy_fixed, values, err) : NOCK_ERROR_MEMORY;
}

static nock_status change_layout(const cast_rows *rows, nock_array **out, nock_error *err)
{
    const nock_type *to = rows->converter->to;
    if (rows->span.layout == to->layout && rows->span.width == to->width)
        return make_shared(rows, out, err);
    if (to->layout == NOCK_LAYOUT_FIXED)
        return make_fixed(rows, out, err);
    if (to->layout == NOCK_LAYOUT_VIEW)
        return make_views(rows, out, err);
    if (rows->span.layout == NOCK_LAYOUT_VIEW)
        return make_copy(rows, to, out, err);
    return make_other_offsets(rows, out, err);
}

nock_status make_bytes(const cast_rows *rows, nock_array **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    const converter *how = rows->converter;
    nock_array *cleaned = NULL;
    cast_rows clean = *rows;
    atomic_bool hides_bad_text = false;
    if (how->from->family == NOCK_FAMILY_BINARY && how->to->family == NOCK_FAMILY_STRING &&
        !how->options.allow_invalid_utf8)
        TRY(for_each_block(rows, check_text, &hides_bad_text, err));
    if (hides_bad_text) {
        TRY(make_copy(rows, nock_type_simple(NOCK_TYPE_LARGE_BINARY), &cleaned, err));
        clean.span = nock_array_span(cleaned);
    }
    TRY(change_layout(&clean, out, err));
done:
    nock_array_release(cleaned);
    return status;
}
