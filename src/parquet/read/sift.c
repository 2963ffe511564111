/* Narrowing a row group's ranges to where the filter is true, by reading the filter's columns
 * first. That reads them twice, so it is tried only where the others cost much more, and is given
 * up for a while wherever most rows stay. */
#include "base/context.h"
#include "base/pool.h"
#include "core/datum.h"
#include "core/span.h"
#include "expr/hint.h"
#include "parquet/read/group.h"

#define FEWEST_ROWS 4096

/* Reading through a gap of up to this many rows costs less than starting another range. */
#define WIDEST_GAP 256

#define SLICES_PER_THREAD 8
#define MOST_SLICES 64

typedef struct sieve {
    parquet_request tested; /* of the filter's columns alone */
    parquet_group *group;
    vector kept;
    int64_t kept_rows;
    int64_t seen_rows;
    bool starts_small;
    bool has_failed;
} sieve;

static double field_cost(const nock_parquet_file *file, int64_t row_group, int64_t field)
{
    const parquet_node *node = &file->root.children[field];
    double cost = 0;
    for (int64_t leaf = node->first_leaf; leaf < node->first_leaf + node->leaf_count; leaf++) {
        const parquet_column_metadata *chunk = &parquet_chunk_at(file, row_group, leaf)->meta_data;
        cost += (double)chunk->total_uncompressed_size + (double)chunk->num_values;
    }
    return cost;
}

/* Returns their number, or 0 if the file lacks one as the filter knows it. */
static int64_t list_fields(const parquet_request *request, int64_t *fields)
{
    const nock_type *offered = request->file->schema->type;
    int64_t count = 0;
    for (int64_t i = 0; i < hint_column_count(request->filter); i++) {
        const hint_column *column = hint_column_at(request->filter, i);
        if (column->parent || hint_knows(request->filter, column))
            continue;
        int64_t field = find_exact_field(offered, column->name);
        if (field < 0 || !nock_type_equals(type_child(offered, field), column->type, false))
            return 0;
        fields[count++] = field;
    }
    return count;
}

/* Row groups are sifted one after another, while the rest is spread over all the threads. */
static bool would_pay(const parquet_request *request, int64_t row_group, const int64_t *fields,
                      int64_t count)
{
    double tested = 0;
    double all = 0;
    for (int64_t i = 0; i < count; i++)
        tested += field_cost(request->file, row_group, fields[i]);
    for (int64_t i = 0; i < request_field_count(request); i++)
        all += field_cost(request->file, row_group, request->fields[i]);
    return count > 0 &&
           all > tested * (double)max_int64(nock_context_threads(request->file->ctx), 3);
}

static nock_status keep(sieve *self, int64_t start, int64_t end, nock_error *err)
{
    parquet_row_range *kept = self->kept.items;
    int64_t last = self->kept.count - 1;
    if (last >= 0 && start - kept[last].end <= WIDEST_GAP) {
        self->kept_rows += end - kept[last].end;
        kept[last].end = end;
        return NOCK_OK;
    }
    self->kept_rows += end - start;
    return vector_append(self->tested.file->ctx, &self->kept, &(parquet_row_range){start, end}, 1,
                         sizeof *kept, err);
}

/* `truths` starts at the range's first row. */
static nock_status keep_true(sieve *self, parquet_row_range rows, const nock_span *truths,
                             nock_error *err)
{
    for (int64_t at = 0; at < truths->length; at += 64) {
        int64_t count = min_int64(truths->length - at, 64);
        uint64_t word =
            bits_load(span_bits(truths), at, count) & bits_load(span_validity(truths), at, count);
        if (word)
            CHECK(keep(self, rows.start + at + __builtin_ctzll(word),
                       rows.start + at + 64 - __builtin_clzll(word), err));
    }
    return NOCK_OK;
}

static nock_status sift_batch(sieve *self, const row_hint *filter, parquet_slice slice,
                              const nock_batch *batch, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_array *truths = NULL;

    CHECK(hint_test_rows(self->tested.file->ctx, filter, batch, &truths, err));
    self->has_failed |= !truths;
    for (int64_t rows = slice.rows; truths && rows > 0;) {
        int64_t first = slice.rows - rows;
        parquet_row_range range = parquet_group_take(self->group, &slice.start, &rows);
        nock_span span = span_of_rows(truths, first, range.end - range.start);
        TRY(keep_true(self, range, &span, err));
    }
    self->seen_rows += slice.rows;
done:
    nock_array_release(truths);
    return status;
}

static nock_status sift_round(sieve *self, const row_hint *filter, int64_t most, nock_error *err)
{
    nock_status status = NOCK_OK;
    parquet_group *group = self->group;
    int64_t batch_rows = parquet_batch_rows(&self->tested, group);
    parquet_slice slices[MOST_SLICES];
    nock_batch *batches[MOST_SLICES] = {0};
    int64_t count = 0;

    for (; count < most && group->rows_left > 0; count++)
        slices[count] = parquet_group_slice(group, min_int64(batch_rows, TASK_ROWS));
    TRY(parquet_round_run(&self->tested, slices, count, batches, err));
    for (int64_t i = 0; i < count; i++)
        TRY(sift_batch(self, filter, slices[i], batches[i], err));
done:
    handles_release(batches, count);
    return status;
}

/* Whatever is wrong with the data is left for the real reading to report. */
static nock_status sift(sieve *self, const row_hint *filter, int64_t row_group, vector *ranges,
                        nock_error *err)
{
    nock_context *ctx = self->tested.file->ctx;
    int64_t threads = nock_context_threads(ctx);
    int64_t later =
        threads > 1 ? min_int64(size_multiply(threads, SLICES_PER_THREAD), MOST_SLICES) : 1;
    nock_status status = parquet_group_of_rows(&self->tested, row_group, ranges, &self->group, err);

    for (int64_t most = self->starts_small ? 1 : later;
         status == NOCK_OK && !self->has_failed && self->group->rows_left > 0; most = later) {
        status = sift_round(self, filter, most, err);
        self->has_failed |= self->kept_rows > self->seen_rows / 2;
    }
    self->has_failed |= status != NOCK_OK;
    return status == NOCK_ERROR_MEMORY || status == NOCK_ERROR_CANCELLED ? status : NOCK_OK;
}

nock_status parquet_sift(parquet_request *request, int64_t row_group, vector *ranges,
                         nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_parquet_file *file = request->file;
    nock_context *ctx = file->ctx;
    sieve self = {{file, .codecs = request->codecs}, .starts_small = !request->sift_paid};
    int64_t rows = 0;

    for (int64_t i = 0; i < ranges->count; i++) {
        parquet_row_range range = ((const parquet_row_range *)ranges->items)[i];
        rows += range.end - range.start;
    }
    if (rows < FEWEST_ROWS || request->sifts_to_skip-- > 0)
        return NOCK_OK;
    request->sifts_to_skip = 0;
    TRY(ALLOCATE(self.tested.fields, hint_column_count(request->filter)));
    int64_t count = list_fields(request, self.tested.fields);
    if (!would_pay(request, row_group, self.tested.fields, count))
        goto done;

    TRY(nock_schema_select(ctx, file->schema, self.tested.fields, count, &self.tested.schema, err));
    TRY(sift(&self, request->filter, row_group, ranges, err));
    request->sift_pause = self.has_failed ? 2 * request->sift_pause + 1 : 0;
    request->sifts_to_skip = request->sift_pause;
    request->sift_paid = !self.has_failed;
    if (!self.has_failed) {
        vector_clear(ranges);
        *ranges = self.kept;
        self.kept = (vector){0};
    }
done:
    object_release(self.group);
    vector_clear(&self.kept);
    nock_schema_release(self.tested.schema);
    memory_free(self.tested.fields);
    return status;
}
