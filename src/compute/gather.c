/* Gathering an array's own buffers. Its children are in gather_nested.c. */
#include "compute/gather.h"

#include "base/pool.h"
#include "compute/widen.h"

/* How many rows ahead a value is asked for: enough to cover a trip to memory. */
#define PREFETCH_ROWS 48

/* Bitmaps are gathered between blocks of this many values, while the next are on their way. */
#define INTERLEAVED_ROWS 64

#define LONG_ROW UINT8_MAX

typedef struct gather_job {
    const nock_span *source;
    row_list list;
    uint8_t *validity;
    uint8_t *values;
    uint8_t *extra;
    int64_t *ends; /* for offsets: where each task's items end, after a 0 */
    /* For binary: each row's size, up to LONG_ROW. Its start in the source waits where its end
     * offset belongs, so that both are fetched once. */
    uint8_t *sizes;
} gather_job;

/* A row that can be read in place of NULL_ROW, if the source has any. */
ALWAYS_INLINE int64_t readable_row(int64_t row)
{
    return row & ~(row >> 63);
}

/* The bits of up to 64 rows. The source is not read if all are NULL_ROW, since it may be empty. */
ALWAYS_INLINE uint64_t gather_word(bits source, const int64_t *rows, int64_t count)
{
    int64_t signs = 0;
    uint64_t word = 0;
    for (int64_t i = 0; i < count; i++)
        signs |= rows[i];
    if (signs >= 0 && source.data) {
        /* A mask from a table costs less than a shift by a variable. */
        static const uint8_t masks[] = {1, 2, 4, 8, 16, 32, 64, 128};
#pragma GCC unroll 4
        for (int64_t i = count - 1; i >= 0; i--) {
            uint64_t bit = (uint64_t)(source.offset + rows[i]);
            word = 2 * word + ((source.data[bit / 8] & masks[bit % 8]) != 0);
        }
        return word;
    }

    uint64_t wanted = 0;
    for (int64_t i = count - 1; i >= 0; i--)
        wanted = 2 * wanted + (rows[i] >= 0);
    if (!source.data || !wanted)
        return wanted;
    for (int64_t i = count - 1; i >= 0; i--)
        word = 2 * word + bits_get(source, readable_row(rows[i]));
    return word & wanted;
}

void gather_bits(bits source, const int64_t *rows, int64_t count, uint8_t *out)
{
    for (int64_t start = 0; start < count; start += 64) {
        int64_t length = min_int64(count - start, 64);
        bits_store(out, start, length, gather_word(source, rows + start, length));
    }
}

/* The rows from `start` up to `end`, of a list of `count`. */
ALWAYS_INLINE void gather_width(const uint8_t *values, int64_t width, const int64_t *rows,
                                int64_t start, int64_t end, int64_t count, uint8_t *out)
{
    static const uint8_t zeros[32];
    /* Chosen by index, so that a null costs no branch. */
    const uint8_t *sources[] = {values ? values : zeros, zeros};
    const int64_t *ahead = end + PREFETCH_ROWS <= count ? rows + PREFETCH_ROWS : rows;
    int64_t signs = 0;
    for (int64_t i = start; i < end; i++)
        signs |= rows[i];
    if (signs >= 0 && width <= 16) {
#pragma GCC unroll 4
        for (int64_t i = start; i < end; i++) {
            __builtin_prefetch(sources[0] + readable_row(ahead[i]) * width);
            memcpy(out + i * width, sources[0] + rows[i] * width, width);
        }
        return;
    }
    for (int64_t i = start; i < end; i++) {
        __builtin_prefetch(sources[0] + readable_row(ahead[i]) * width);
        if (width > (int64_t)sizeof zeros && rows[i] < 0)
            memset(out + i * width, 0, width);
        else
            memcpy(out + i * width, sources[rows[i] < 0] + readable_row(rows[i]) * width, width);
    }
}

static void gather_range(const void *values, int64_t width, const int64_t *rows, int64_t start,
                         int64_t end, int64_t count, void *out)
{
    switch (width) {
    case 1:
        gather_width(values, 1, rows, start, end, count, out);
        break;
    case 2:
        gather_width(values, 2, rows, start, end, count, out);
        break;
    case 4:
        gather_width(values, 4, rows, start, end, count, out);
        break;
    case 8:
        gather_width(values, 8, rows, start, end, count, out);
        break;
    case 16:
        gather_width(values, 16, rows, start, end, count, out);
        break;
    default:
        gather_width(values, width, rows, start, end, count, out);
    }
}

void gather_values(const void *values, int64_t width, const int64_t *rows, int64_t count, void *out)
{
    int64_t last = max_int64(count - PREFETCH_ROWS, 0);
    if (width == 0)
        return;
    gather_range(values, width, rows, 0, last, count, out);
    gather_range(values, width, rows, last, count, count, out);
}

void gather_slots(const nock_span *source, const int64_t *rows, int64_t count, uint8_t *validity,
                  void *values)
{
    for (int64_t i = 0; source->length > 0 && i < min_int64(count, PREFETCH_ROWS); i++)
        __builtin_prefetch((const uint8_t *)source->values + readable_row(rows[i]) * source->width);
    for (int64_t first = 0; first < count; first += INTERLEAVED_ROWS) {
        int64_t end = min_int64(first + INTERLEAVED_ROWS, count);
        if (validity)
            gather_bits(span_validity(source), rows + first, end - first, validity + first / 8);
        gather_range(source->length ? source->values : NULL, source->width, rows, first, end, count,
                     values);
    }
}

void span_to_rows(const nock_span *span, int64_t *out)
{
    if (span->layout == NOCK_LAYOUT_NULL) {
        memset(out, 0xff, span->length * sizeof *out);
        return;
    }
    widen_to_int64(span, 0, span->length, out);
    for (int64_t start = 0; span->validity && start < span->length; start += 64) {
        int64_t rest = span->length - start;
        uint64_t nulls = ~bits_load(span_validity(span), start, rest) & low_bits(rest);
        for (; nulls; nulls &= nulls - 1)
            out[start + __builtin_ctzll(nulls)] = NULL_ROW;
    }
}

nock_status selection_new(nock_context *ctx, const nock_span *source, int64_t length,
                          nock_array **out, nock_error *err)
{
    const nock_array *from = source->array;
    CHECK(array_new(ctx, source->type, length, from->buffer_count - BUFFER_EXTRA, out, err));
    for (int64_t i = BUFFER_EXTRA; source->layout == NOCK_LAYOUT_VIEW && i < from->buffer_count;
         i++)
        array_share_buffer(*out, i, from->buffers[i]);
    if (source->layout == NOCK_LAYOUT_DICTIONARY || source->layout == NOCK_LAYOUT_LIST_VIEW)
        (*out)->children[0] = nock_array_retain(from->children[0]);
    return NOCK_OK;
}

nock_status check_offset_fits(const nock_type *type, int64_t end, nock_error *err)
{
    if (end <= (type->width == 4 ? INT32_MAX : INT64_MAX - 1))
        return NOCK_OK;
    const char *name = type_rows[type->storage_id].name;
    if (type->family == NOCK_FAMILY_MAP || type->width == 8)
        return ERROR(NOCK_ERROR_OVERFLOW, "the result is too large for one %s array", name);
    return ERROR(NOCK_ERROR_OVERFLOW, "the result is too large for one %s array; use large_%s",
                 name, name);
}

static bool has_offsets(const nock_span *span)
{
    return span->layout == NOCK_LAYOUT_BINARY || span->layout == NOCK_LAYOUT_LIST;
}

/* Writes each row's length, in `sizes` or else where its end offset belongs, and returns their sum.
 * Null rows become empty. */
ALWAYS_INLINE int64_t write_lengths(const gather_job *job, int64_t first, int64_t end,
                                    int32_t width)
{
    static const int64_t no_offsets[2];
    nock_span offsets = {.values = job->source->length ? job->source->values : no_offsets,
                         .width = width};
    const int64_t *rows = job->list.rows;
    const int64_t *ahead = end + PREFETCH_ROWS <= job->list.count ? rows + PREFETCH_ROWS : rows;
    uint64_t valid = bits_load((bits){job->validity, 0}, first, end - first);
    void *lengths = job->values;
    uint8_t *sizes = job->sizes;
    int64_t total = 0;

    for (int64_t i = first; i < end; i++, valid >>= 1) {
        int64_t row = readable_row(rows[i]);
        int64_t start = nock_span_integer(&offsets, row);
        int64_t length = (nock_span_integer(&offsets, row + 1) - start) & -(int64_t)(valid & 1);
        __builtin_prefetch((const uint8_t *)offsets.values + readable_row(ahead[i]) * width);
        store_integer(lengths, width, i + 1, sizes ? start : length);
        if (sizes)
            sizes[i] = (uint8_t)min_int64(length, LONG_ROW);
        total = width == 4 ? total + length : size_add(total, length);
    }
    return total;
}

static nock_status gather_buffers(void *state, int64_t index, nock_error *err)
{
    const gather_job *job = state;
    const nock_span *source = job->source;
    const int64_t *rows = job->list.rows;
    int64_t count = job->list.count;
    int64_t last = index * TASK_ROWS + task_length(count, index);
    int64_t total = 0;
    (void)err;

    for (int64_t first = index * TASK_ROWS; first < last; first += INTERLEAVED_ROWS) {
        int64_t end = min_int64(first + INTERLEAVED_ROWS, last);
        if (job->validity)
            gather_bits(span_validity(source), rows + first, end - first,
                        job->validity + first / 8);
        if (has_offsets(source))
            total = size_add(total, source->width == 4 ? write_lengths(job, first, end, 4)
                                                       : write_lengths(job, first, end, 8));
        else if (source->layout == NOCK_LAYOUT_BITS)
            gather_bits(span_bits(source), rows + first, end - first, job->values + first / 8);
        else if (job->values)
            gather_range(source->values, source->width, rows, first, end, count, job->values);
        if (source->layout == NOCK_LAYOUT_LIST_VIEW)
            gather_range(source->extra, source->width, rows, first, end, count, job->extra);
    }
    if (job->ends)
        job->ends[index + 1] = total;
    return NOCK_OK;
}

/* Turns a task's lengths into offsets, and copies the bytes of a binary layout. */
ALWAYS_INLINE void write_offsets(const gather_job *job, int64_t index, int32_t width)
{
    enum { SHORT = 32 };
    nock_span slots = {.values = job->values, .width = width};
    const uint8_t *sizes = job->sizes;
    const uint8_t *data = job->source->extra;
    int64_t end = job->ends[index];
    uint8_t *out = job->ends[index + 1] > end ? job->extra : NULL;
    int64_t last_source = out ? nock_span_integer(job->source, job->source->length) - SHORT : 0;
    int64_t last_target = job->ends[index + 1] - SHORT;
    int64_t first = index * TASK_ROWS;
    int64_t last = first + task_length(job->list.count, index);

    for (int64_t i = first; i < last; i++) {
        int64_t length = sizes ? sizes[i] : nock_span_integer(&slots, i + 1);
        if (out) {
            int64_t start = nock_span_integer(&slots, i + 1);
            int64_t ahead = nock_span_integer(&slots, min_int64(i + PREFETCH_ROWS, last));
            __builtin_prefetch(data + ahead);
            __builtin_prefetch(data + ahead + SHORT - 1);
            /* A fixed-size copy is a load and a store; the next rows overwrite its excess. */
            if (LIKELY(length <= SHORT && start <= last_source && end <= last_target)) {
                memcpy(out + end, data + start, SHORT);
            } else {
                if (length == LONG_ROW)
                    length = nock_span_integer(job->source, job->list.rows[i] + 1) - start;
                memcpy(out + end, data + start, length);
            }
        }
        end += length;
        store_integer((void *)slots.values, width, i + 1, end);
    }
}

static nock_status finish_offsets(void *state, int64_t index, nock_error *err)
{
    const gather_job *job = state;
    (void)err;
    if (job->source->width == 4)
        write_offsets(job, index, 4);
    else
        write_offsets(job, index, 8);
    return NOCK_OK;
}

static nock_status allocate_buffers(nock_context *ctx, gather_job *job, nock_array *array,
                                    nock_error *err)
{
    const nock_span *source = job->source;
    uint8_t **targets[] = {&job->validity, &job->values, &job->extra};
    for (int64_t i = 0; i < BUFFER_SLOT_COUNT; i++) {
        nock_role role = nock_type_buffer_role(source->type, i);
        if (role == NOCK_ROLE_NONE || role == NOCK_ROLE_DATA ||
            (role == NOCK_ROLE_VALIDITY && !source->validity && !job->list.has_nulls))
            continue;
        int64_t size = max_int64(layout_buffer_size(source->type, i, job->list.count),
                                 role == NOCK_ROLE_OFFSETS ? source->width : 0);
        *targets[i] = array_allocate_buffer(ctx, array, i, size, err);
        if (!*targets[i])
            return NOCK_ERROR_MEMORY;
    }
    return NOCK_OK;
}

nock_status gather(nock_context *ctx, const nock_span *source, row_list list, nock_array **out,
                   nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_array *array = NULL;
    gather_job job = {.source = source, .list = list};
    int64_t tasks = task_count(list.count);
    int64_t bytes = size_multiply(list.count, 32);
    *out = NULL;

    TRY(selection_new(ctx, source, list.count, &array, err));
    TRY(allocate_buffers(ctx, &job, array, err));
    if (has_offsets(source))
        TRY(ALLOCATE(job.ends, tasks + 1));
    if (source->layout == NOCK_LAYOUT_BINARY) {
        job.sizes = memory_allocate(ctx, list.count, err);
        TRY(job.sizes ? NOCK_OK : NOCK_ERROR_MEMORY);
    }
    TRY(pool_run(ctx, tasks, bytes, gather_buffers, &job, err));

    if (job.ends) {
        for (int64_t i = 0; i < tasks; i++)
            job.ends[i + 1] = size_add(job.ends[i], job.ends[i + 1]);
        TRY(check_offset_fits(source->type, job.ends[tasks], err));
        if (source->layout == NOCK_LAYOUT_BINARY) {
            job.extra = array_allocate_buffer(ctx, array, BUFFER_EXTRA, job.ends[tasks], err);
            TRY(job.extra ? NOCK_OK : NOCK_ERROR_MEMORY);
        }
        store_integer(job.values, source->width, 0, 0);
        TRY(pool_run(ctx, tasks, bytes, finish_offsets, &job, err));
    }
    TRY(gather_children(ctx, source, list, array, err));
    *out = MOVE(array);
done:
    memory_free(job.sizes);
    memory_free(job.ends);
    nock_array_release(array);
    return status;
}
