/* How much some rows come to once they are taken apart, judged without doing it. */
#include "base/bitmap.h"
#include "compute/flatten.h"
#include "parquet/write/shred.h"

static void add(parquet_weight *total, parquet_weight part, int64_t times)
{
    total->levels = size_add(total->levels, size_multiply(part.levels, times));
    total->bytes = size_add(total->bytes, size_multiply(part.bytes, times));
}

/* A null, or an empty list. */
static const parquet_weight no_value = {1, 1};

/* The size of each value's bytes, and of its length. */
static int64_t byte_arrays_size(const nock_span *span, row_range rows)
{
    int64_t size = 4 * rows.length;
    if (span->layout == NOCK_LAYOUT_BINARY)
        return size + nock_span_integer(span, rows.start + rows.length) -
               nock_span_integer(span, rows.start);

    const int32_t *views = (const int32_t *)span->values + 4 * rows.start;
    bits validity = bits_skip(span_validity(span), rows.start);
    for (int64_t i = 0; i < rows.length; i++)
        size += views[4 * i] & -(int32_t)bits_get(validity, i);
    return size;
}

static int64_t chosen_size(const nock_span *values, const int64_t *chosen, int64_t count)
{
    const int32_t *narrow = values->values;
    const int64_t *wide = values->values;
    int64_t size = 4 * count;
    for (int64_t i = 0; i < count; i++) {
        int64_t row = chosen[i];
        if (row >= 0)
            size += values->width == 4 ? narrow[row + 1] - narrow[row] : wide[row + 1] - wide[row];
    }
    return size;
}

static parquet_weight weigh(const parquet_shredder *self, int64_t depth, row_range rows);

static parquet_weight weigh_dictionary(const parquet_shredder *self, int64_t depth, row_range rows)
{
    int64_t chosen[PARQUET_BLOCK_ROWS];
    const nock_span *values = &self->spans[depth + 1];
    bool is_last = depth + 2 == self->column->step_count;
    parquet_weight total = {0};

    for (int64_t done = 0; done < rows.length; done += PARQUET_BLOCK_ROWS) {
        int64_t count = min_int64(rows.length - done, PARQUET_BLOCK_ROWS);
        nock_span block = nock_span_slice(&self->spans[depth], rows.start + done, count);
        encoded_rows(&block, chosen);
        if (is_last && values->layout == NOCK_LAYOUT_BINARY && !values->validity) {
            add(&total, (parquet_weight){count, chosen_size(values, chosen, count)}, 1);
            continue;
        }
        for (int64_t i = 0; i < count; i++) {
            int64_t size = 0;
            if (!is_last) {
                add(&total,
                    chosen[i] < 0 ? no_value : weigh(self, depth + 1, (row_range){chosen[i], 1}),
                    1);
                continue;
            }
            if (chosen[i] >= 0 && nock_span_is_valid(values, chosen[i]))
                nock_span_bytes(values, chosen[i], &size);
            add(&total, (parquet_weight){1, 4 + size}, 1);
        }
    }
    return total;
}

static parquet_weight weigh_runs(const parquet_shredder *self, int64_t depth, row_range rows)
{
    parquet_weight total = {0};
    nock_span part = nock_span_slice(&self->spans[depth], rows.start, rows.length);
    for (run_walk run = run_walk_start(&part); run_walk_next(&run);)
        add(&total, weigh(self, depth + 1, (row_range){run.index, 1}), run.length);
    return total;
}

/* Each list counts as if it were empty as well, and what lies under a null is passed over. */
static parquet_weight weigh_lists(const parquet_shredder *self, int64_t depth, row_range rows)
{
    const nock_span *span = &self->spans[depth];
    bits validity = bits_skip(span_validity(span), rows.start);
    parquet_weight total = {0};
    add(&total, no_value, rows.length);

    for (int64_t at = 0, count; (count = bits_next_run(validity, &at, rows.length)); at += count) {
        int64_t together = span->layout == NOCK_LAYOUT_LIST_VIEW ? 1 : count;
        for (int64_t row = rows.start + at; row < rows.start + at + count; row += together) {
            int64_t length;
            int64_t first = nock_span_list(span, row, &length);
            int64_t last = nock_span_list(span, row + together - 1, &length);
            add(&total, weigh(self, depth + 1, (row_range){first, last + length - first}), 1);
        }
    }
    return total;
}

static parquet_weight weigh(const parquet_shredder *self, int64_t depth, row_range rows)
{
    const parquet_column *column = self->column;
    const nock_span *span = &self->spans[depth];
    bool is_single = column->steps[depth].repetition == column->max_repetition;

    if (rows.length == 0 || (is_single && column->physical != PARQUET_BYTE_ARRAY))
        return (parquet_weight){rows.length,
                                size_multiply(rows.length, max_int64(column->width, 1))};
    if (depth + 1 == column->step_count)
        return (parquet_weight){rows.length, byte_arrays_size(span, rows)};
    if (span->layout == NOCK_LAYOUT_STRUCT)
        return weigh(self, depth + 1, rows);
    if (span->layout == NOCK_LAYOUT_DICTIONARY)
        return weigh_dictionary(self, depth, rows);
    if (span->layout == NOCK_LAYOUT_RUN_END)
        return weigh_runs(self, depth, rows);
    return weigh_lists(self, depth, rows);
}

parquet_weight parquet_weigh(const parquet_shredder *shredder, row_range rows)
{
    return weigh(shredder, 0, rows);
}
