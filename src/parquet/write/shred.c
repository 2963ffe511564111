/* Repetition and definition levels, by a walk down a column's steps over ranges of rows. */
#include "parquet/write/shred.h"

#include "base/bitmap.h"
#include "compute/flatten.h"
#include "compute/gather.h"

/* The widest Arrow value that is converted. */
#define STAGED_BYTES (PARQUET_BLOCK_ROWS * INT64_C(32))

void parquet_shredder_clear(parquet_shredder *shredder)
{
    memory_free(shredder->spans);
    memory_free(shredder->block);
}

nock_status parquet_shredder_enter(parquet_shredder *shredder, const nock_array *array,
                                   nock_error *err)
{
    nock_context *ctx = shredder->ctx;
    const parquet_column *column = shredder->column;
    if (!shredder->spans)
        CHECK(ALLOCATE(shredder->spans, column->step_count));
    shredder->spans[0] = nock_array_span(array);
    for (int64_t i = 1; i < column->step_count; i++)
        shredder->spans[i] = nock_span_child(&shredder->spans[i - 1], column->steps[i - 1].child);
    return NOCK_OK;
}

nock_status parquet_shredder_reset(parquet_shredder *shredder, int64_t levels, nock_error *err)
{
    const parquet_column *column = shredder->column;
    bool is_boolean = column->physical == PARQUET_BOOLEAN;
    int64_t bitmap = size_align(bits_byte_count(levels), 16);
    int64_t words = size_align(levels * 4, 16);
    int64_t repetitions = column->max_repetition > 0 ? words : 0;
    int64_t definitions = column->max_definition > 1 ? words : column->max_definition * bitmap;
    int64_t staged = column->conversion == PARQUET_COPY ? 0 : STAGED_BYTES;
    int64_t values = is_boolean ? bitmap : levels * parquet_item_size(column);
    int64_t size = repetitions + definitions + staged + values + PARQUET_SPARE_BYTES;

    if (!shredder->block || memory_size(shredder->block) < size) {
        memory_free(shredder->block);
        shredder->block = memory_allocate(shredder->ctx, size, err);
        if (!shredder->block)
            return NOCK_ERROR_MEMORY;
    }
    uint8_t *at = shredder->block;
    shredder->level_count = 0;
    shredder->repetitions = column->max_repetition > 0 ? (uint32_t *)at : NULL;
    at += repetitions;
    shredder->definitions = column->max_definition > 1 ? (uint32_t *)at : NULL;
    shredder->defined = column->max_definition == 1 ? memset(at, 0, bitmap) : NULL;
    shredder->staged = at + definitions;
    shredder->values = (parquet_values){shredder->staged + staged};
    if (is_boolean)
        memset(shredder->values.items, 0, bitmap);
    return NOCK_OK;
}

static void fill(uint32_t *levels, int64_t count, int level)
{
    for (int64_t i = 0; i < count; i++)
        levels[i] = level;
}

static void put_levels(parquet_shredder *self, const parquet_step *step, int definition,
                       int64_t count)
{
    if (self->repetitions)
        fill(self->repetitions + self->level_count, count, step->repetition);
    if (self->definitions)
        fill(self->definitions + self->level_count, count, definition);
    else if (self->defined && definition)
        bitmap_fill(self->defined, self->level_count, count, true);
    self->level_count += count;
}

static nock_status put_nulls(parquet_shredder *self, const parquet_step *step, int64_t count,
                             nock_error *err)
{
    if (count > 0 && step->null_definition < 0)
        return ERROR(NOCK_ERROR_INVALID, "a null in a field that is not nullable");
    put_levels(self, step, step->null_definition, count);
    return NOCK_OK;
}

/* The levels of rows at the last step. */
static nock_status put_validity(parquet_shredder *self, const parquet_step *step, bits validity,
                                int64_t count, nock_error *err)
{
    int64_t first = self->level_count;
    if (validity.data && step->null_definition < 0)
        CHECK(put_nulls(self, step, count - simd()->bits_count(validity, count), err));
    if (!validity.data || step->null_definition < 0) {
        put_levels(self, step, step->definition, count);
    } else if (self->defined) {
        bitmap_copy(self->defined, first, validity, count);
        self->level_count += count;
    } else {
        put_levels(self, step, step->definition, count);
        for (int64_t start = 0; start < count; start += 64) {
            uint64_t nulls = ~bits_load(validity, start, count - start) & low_bits(count - start);
            for (; nulls; nulls &= nulls - 1)
                self->definitions[first + start + __builtin_ctzll(nulls)] = step->null_definition;
        }
    }
    return NOCK_OK;
}

static nock_status shred(parquet_shredder *self, int64_t depth, row_range rows, nock_error *err);

/* Some rows of the last step, among which NULL_ROW is a null. */
static nock_status shred_chosen(parquet_shredder *self, int64_t depth, int64_t *rows, int64_t count,
                                nock_error *err)
{
    uint64_t valid[PARQUET_BLOCK_ROWS / 64];
    const nock_span *span = &self->spans[depth];
    int64_t signs = 0;
    for (int64_t i = 0; i < count; i++)
        signs |= rows[i];

    int64_t kept = signs >= 0 && !span->validity && span->layout != NOCK_LAYOUT_NULL ? count : 0;
    for (int64_t start = kept; start < count; start += 64) {
        uint64_t word = 0;
        for (int64_t i = start; i < min_int64(start + 64, count); i++) {
            bool is_valid = rows[i] >= 0 && nock_span_is_valid(span, rows[i]);
            word |= (uint64_t)is_valid << (i - start);
            rows[kept] = rows[i];
            kept += is_valid;
        }
        valid[start / 64] = word;
    }
    bits validity = kept < count ? (bits){(const uint8_t *)valid} : ALL_BITS;
    CHECK(put_validity(self, &self->column->steps[depth], validity, count, err));
    if (self->seeds.starts)
        gather_values(self->seeds.current, sizeof(uint32_t), rows, kept,
                      self->seeds.out + self->values.count);
    return kept ? parquet_shred_chosen(self, rows, kept, err) : NOCK_OK;
}

static nock_status shred_encoded(parquet_shredder *self, int64_t depth, row_range rows,
                                 nock_error *err)
{
    int64_t chosen[PARQUET_BLOCK_ROWS];
    for (int64_t done = 0; done < rows.length; done += PARQUET_BLOCK_ROWS) {
        int64_t count = min_int64(rows.length - done, PARQUET_BLOCK_ROWS);
        nock_span block = nock_span_slice(&self->spans[depth], rows.start + done, count);
        encoded_rows(&block, chosen);
        if (depth + 2 == self->column->step_count) {
            CHECK(shred_chosen(self, depth + 1, chosen, count, err));
            continue;
        }
        for (int64_t i = 0; i < count; i++) {
            if (chosen[i] < 0)
                CHECK(put_nulls(self, &self->column->steps[depth], 1, err));
            else
                CHECK(shred(self, depth + 1, (row_range){chosen[i], 1}, err));
        }
    }
    return NOCK_OK;
}

/* Lists that are not null. An item's first level repeats at the item's depth, so that of each
 * list's first item is then lowered to the list's. */
static nock_status shred_lists(parquet_shredder *self, int64_t depth, row_range rows,
                               nock_error *err)
{
    const nock_span *span = &self->spans[depth];
    const parquet_step *step = &self->column->steps[depth];
    bool is_innermost = step->repetition + 1 == self->column->max_repetition;
    int64_t end = rows.start + rows.length;

    for (int64_t row = rows.start; row < end;) {
        row_range items;
        items.start = nock_span_list(span, row, &items.length);
        if (items.length == 0) {
            put_levels(self, step, step->definition, 1);
            row++;
            continue;
        }

        /* With a level for each item, neighbouring lists go down together. */
        int64_t next = row + 1;
        for (int64_t length; is_innermost && next < end; next++, items.length += length) {
            if (nock_span_list(span, next, &length) != items.start + items.length || length == 0)
                break;
        }
        uint32_t *first = self->repetitions + self->level_count;
        CHECK(shred(self, depth + 1, items, err));
        for (int64_t length; row < next; row++)
            first[nock_span_list(span, row, &length) - items.start] = step->repetition;
    }
    return NOCK_OK;
}

static nock_status shred(parquet_shredder *self, int64_t depth, row_range rows, nock_error *err)
{
    const nock_span *span = &self->spans[depth];
    const parquet_step *step = &self->column->steps[depth];
    bits validity = bits_skip(span_validity(span), rows.start);

    if (span->layout == NOCK_LAYOUT_NULL)
        return put_nulls(self, step, rows.length, err);
    if (span->type->family == NOCK_FAMILY_ENCODED)
        return shred_encoded(self, depth, rows, err);
    if (depth + 1 == self->column->step_count) {
        CHECK(put_validity(self, step, validity, rows.length, err));
        return parquet_shred_values(self, rows, err);
    }

    for (int64_t done = 0; done < rows.length;) {
        int64_t first = done;
        int64_t length = bits_next_run(validity, &first, rows.length);
        row_range run = {rows.start + first, length};
        CHECK(put_nulls(self, step, first - done, err));
        if (span->layout != NOCK_LAYOUT_STRUCT)
            CHECK(shred_lists(self, depth, run, err));
        else if (length > 0)
            CHECK(shred(self, depth + 1, run, err));
        done = first + length;
    }
    return NOCK_OK;
}

nock_status parquet_shred(parquet_shredder *shredder, row_range rows, nock_error *err)
{
    return shred(shredder, 0, rows, err);
}
