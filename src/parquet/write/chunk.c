/* A column chunk: pages in order while they use the dictionary, then all the rest in parallel. */
#include "parquet/write/chunk.h"

#include <math.h>

#include "base/context.h"
#include "base/pool.h"
#include "parquet/bloom.h"
#include "parquet/write/dictionary.h"
#include "parquet/write/encode.h"

/* With the page that takes it past this, a dictionary still fits a page of its own. */
#define LARGEST_DICTIONARY (INT64_C(1) << 30)

/* With fewer values, the choice of an encoding changes next to nothing. */
#define FEWEST_TO_JUDGE 1024

/* Later rows are sampled once a dictionary has this share of its limit, and the sample counts if so
 * many repeats were to be expected in it. */
#define SHARE_TO_SAMPLE 0.05
#define FEWEST_REPEATS 16

#define SEED_ROWS 4096

typedef struct chunk_encoder {
    parquet_encoded_chunk *chunk;
    parquet_shredder shredder;
    parquet_dictionary dictionary;
    vector numbers;
    vector seeds; /* the number of each value of each Arrow dictionary */
    vector seed_starts;
    bool is_full;
    bool is_sampled;
    /* Of the pages that use the dictionary. */
    int64_t page_count;
    int64_t value_count;
    int64_t plain_bytes;
    int64_t number_bytes;
} chunk_encoder;

void parquet_encoded_chunk_clear(parquet_encoded_chunk *chunk)
{
    for (int64_t i = 0; i < chunk->pages.count; i++)
        parquet_page_reset(parquet_chunk_page(chunk, i));
    parquet_page_reset(&chunk->dictionary);
    vector_clear(&chunk->pages);
    memory_free(MOVE(chunk->bloom_filter));
}

/* `*out` is NULL when no rows are left. */
static nock_status cut_page(chunk_encoder *self, parquet_page **out, nock_error *err)
{
    parquet_encoded_chunk *chunk = self->chunk;
    int64_t count = chunk->pages.count;
    const parquet_page *before = count ? parquet_chunk_page(chunk, count - 1) : NULL;
    parquet_page page;
    *out = NULL;
    if (before && before->rows.start + before->rows.length == chunk->source.rows->datum.length)
        return NOCK_OK;

    CHECK(context_check_cancelled(chunk->source.ctx, err));
    CHECK(parquet_page_cut(&chunk->source, &self->shredder, before, &page, err));
    CHECK(vector_append(chunk->source.ctx, &chunk->pages, &page, 1, sizeof page, err));
    *out = parquet_chunk_page(chunk, count);
    return NOCK_OK;
}

/* Numbers the shredder's values, unless they would take the dictionary past its limit. */
static nock_status number_values(chunk_encoder *self, nock_error *err)
{
    const parquet_page_source *source = &self->chunk->source;
    const parquet_values *values = &self->shredder.values;
    parquet_values *entries = &self->dictionary.entries;
    parquet_values before = *entries;
    int64_t limit = source->column->keeps_dictionary
                        ? LARGEST_DICTIONARY
                        : min_int64(source->options->dictionary_pagesize_limit, LARGEST_DICTIONARY);

    CHECK(vector_reserve(source->ctx, &self->numbers, values->count + 1, sizeof(uint32_t), err));
    CHECK(parquet_dictionary_add(&self->dictionary, values, self->numbers.items, err));
    self->is_full = parquet_plain_size(source->column, entries) > limit;
    if (self->is_full)
        *entries = (parquet_values){entries->items, before.count, before.bytes};
    return NOCK_OK;
}

static bool is_same_array(const nock_span *a, const nock_span *b)
{
    return a->values == b->values && a->validity == b->validity && a->offset == b->offset &&
           a->length == b->length && a->extra == b->extra &&
           (a->layout != NOCK_LAYOUT_VIEW || a->array == b->array);
}

static nock_status seed_values(chunk_encoder *self, int64_t length, nock_error *err)
{
    for (int64_t done = 0; done < length && !self->is_full; done += SEED_ROWS) {
        row_range rows = {done, min_int64(length - done, SEED_ROWS)};
        CHECK(parquet_shredder_reset(&self->shredder, rows.length, err));
        /* A value that cannot be converted is a fault only in a row that uses it. */
        if (parquet_shred_values(&self->shredder, rows, NULL) != NOCK_OK)
            continue;
        CHECK(number_values(self, err));
        CHECK(vector_append(self->shredder.ctx, &self->seeds, self->numbers.items,
                            self->shredder.values.count, sizeof(uint32_t), err));
    }
    return NOCK_OK;
}

/* Arrow dictionaries go in whole and in order, so that a reader can give them back as they were. */
static nock_status seed_dictionary(chunk_encoder *self, nock_error *err)
{
    const parquet_page_source *source = &self->chunk->source;
    nock_span values = {0};
    int64_t start = 0;
    int64_t total = 0;
    for (int64_t i = 0; i < source->rows->count && !self->is_full; i++) {
        CHECK(parquet_shredder_enter(&self->shredder, source->rows->chunks[i], err));
        if (!is_same_array(&values, &self->shredder.spans[source->column->step_count - 1])) {
            values = self->shredder.spans[source->column->step_count - 1];
            start = total;
            total += values.length;
            CHECK(seed_values(self, values.length, err));
        }
        CHECK(vector_append(source->ctx, &self->seed_starts, &start, 1, sizeof start, err));
    }
    /* A null, or a value that was passed over, has no number. */
    if (total > 0 && self->seeds.count == total)
        self->shredder.seeds = (parquet_seeds){self->seed_starts.items, self->seeds.items};
    return NOCK_OK;
}

static nock_status shred_and_number(chunk_encoder *self, parquet_page *page, nock_error *err)
{
    const parquet_page_source *source = &self->chunk->source;
    parquet_seeds *seeds = &self->shredder.seeds;
    if (seeds->starts) {
        CHECK(vector_reserve(source->ctx, &self->numbers, page->weight.levels + 1, sizeof(uint32_t),
                             err));
        seeds->out = self->numbers.items;
    }
    CHECK(parquet_page_shred(source, &self->shredder, page, err));
    return seeds->starts ? NOCK_OK : number_values(self, err);
}

/* Ends early a dictionary that is sure to overflow. If all values fitted, those so far would make
 * up at least the share of the later rows that they do of the limit. */
static nock_status look_ahead(chunk_encoder *self, const parquet_page *page, nock_error *err)
{
    const parquet_page_source *source = &self->chunk->source;
    const parquet_values *entries = &self->dictionary.entries;
    double share = (double)parquet_plain_size(source->column, entries) /
                   (double)source->options->dictionary_pagesize_limit;
    int64_t known = entries->count;
    if (self->is_sampled || source->column->keeps_dictionary || share < SHARE_TO_SAMPLE ||
        known < self->value_count * 3 / 4)
        return NOCK_OK;

    self->is_sampled = true;
    CHECK(parquet_page_sample(source, &self->shredder, page, err));
    CHECK(number_values(self, err));
    int64_t count = self->shredder.values.count;
    double repeats = (double)(count - (entries->count - known));
    double expected = share * (double)count;
    self->is_full |= expected >= FEWEST_REPEATS && repeats < expected / 3;
    return NOCK_OK;
}

static nock_status encode_with_dictionary(chunk_encoder *self, nock_error *err)
{
    const parquet_page_source *source = &self->chunk->source;
    parquet_page *page;
    if (source->column->keeps_dictionary)
        CHECK(seed_dictionary(self, err));

    while (!self->is_full) {
        CHECK(cut_page(self, &page, err));
        if (!page)
            break;
        CHECK(shred_and_number(self, page, err));
        if (self->is_full)
            break;
        self->page_count++;
        self->value_count += page->value_count;
        self->plain_bytes += parquet_plain_size(source->column, &self->shredder.values);
        CHECK(parquet_page_encode_numbers(&self->shredder, &self->dictionary.entries,
                                          self->numbers.items, page, err));
        self->number_bytes += page->body_size - page->level_sizes[0] - page->level_sizes[1];
        CHECK(look_ahead(self, page, err));
    }
    self->shredder.seeds.starts = NULL;
    return NOCK_OK;
}

/* Tries the middle page both plain and as deltas. `*cost` is the stored bytes for each value. */
static nock_status try_deltas(chunk_encoder *self, double *cost, nock_error *err)
{
    static const int encodings[] = {PARQUET_PLAIN, PARQUET_DELTA_BINARY_PACKED};
    nock_status status = NOCK_OK;
    parquet_encoded_chunk *chunk = self->chunk;
    const parquet_page *middle = parquet_chunk_page(chunk, (chunk->pages.count - 1) / 2);
    parquet_page trial = {middle->array, middle->rows, middle->weight};
    int64_t least = INT64_MAX;

    TRY(parquet_page_shred(&chunk->source, &self->shredder, &trial, err));
    for (int64_t i = 0; i < COUNT_OF(encodings) && self->shredder.values.count > 0; i++) {
        parquet_page_reset(&trial);
        TRY(parquet_page_encode(&self->shredder, encodings[i], &trial, err));
        TRY(parquet_page_seal(&chunk->source, &trial, err));
        if (trial.stored_size < least) {
            least = trial.stored_size;
            chunk->encoding = encodings[i];
            *cost = (double)least / (double)self->shredder.values.count;
        }
    }
done:
    parquet_page_reset(&trial);
    return status;
}

/* Chooses the encoding for the pages that the dictionary does not cover, and drops a dictionary
 * that takes more room than it saves. */
static nock_status judge_dictionary(chunk_encoder *self, nock_error *err)
{
    const parquet_column *column = self->chunk->source.column;
    const parquet_values *entries = &self->dictionary.entries;
    bool is_in_doubt = !column->keeps_dictionary && self->value_count >= FEWEST_TO_JUDGE &&
                       entries->count > self->value_count / 8;
    double with = (double)(self->number_bytes + parquet_plain_size(column, entries));
    double without = (double)self->plain_bytes;
    double cost = 0;

    if ((self->is_full || is_in_doubt) && parquet_column_is_integer(column) &&
        column->encoding == PARQUET_AUTO_ENCODING)
        CHECK(try_deltas(self, &cost, err));
    if (cost > 0) {
        with = (double)self->number_bytes + cost * (double)entries->count;
        without = cost * (double)self->value_count;
    }
    if (entries->count == 0 || (is_in_doubt && with > without)) {
        for (; self->page_count > 0; self->page_count--)
            parquet_page_reset(parquet_chunk_page(self->chunk, self->page_count - 1));
    }
    return NOCK_OK;
}

static nock_status start_pages(chunk_encoder *self, nock_error *err)
{
    parquet_encoded_chunk *chunk = self->chunk;
    bool uses_dictionary = chunk->source.column->options.use_dictionary;
    parquet_page *page;

    if (uses_dictionary)
        CHECK(encode_with_dictionary(self, err));
    do
        CHECK(cut_page(self, &page, err));
    while (page);
    if (uses_dictionary)
        CHECK(judge_dictionary(self, err));
    if (self->page_count == 0)
        return NOCK_OK;
    return parquet_page_encode_dictionary(&chunk->source, &self->dictionary.entries,
                                          &chunk->dictionary, err);
}

/* The dictionary is page -1. */
static parquet_page *page_or_dictionary(parquet_encoded_chunk *chunk, int64_t index)
{
    return index < 0 ? &chunk->dictionary : parquet_chunk_page(chunk, index);
}

static nock_status finish_page(void *state, int64_t index, nock_error *err)
{
    nock_status status = NOCK_OK;
    parquet_encoded_chunk *chunk = state;
    parquet_page *page = page_or_dictionary(chunk, index - 1);
    parquet_shredder shredder = {chunk->source.ctx, chunk->source.column};

    if (!page->body && index > 0) {
        TRY(parquet_page_shred(&chunk->source, &shredder, page, err));
        TRY(parquet_page_encode(&shredder, chunk->encoding, page, err));
    }
    if (page->body)
        TRY(parquet_page_seal(&chunk->source, page, err));
done:
    parquet_shredder_clear(&shredder);
    return status;
}

static nock_status fill_filter(parquet_encoded_chunk *chunk, int64_t size, nock_error *err)
{
    nock_context *ctx = chunk->source.ctx;
    memory_free(chunk->bloom_filter);
    chunk->bloom_filter_size = size;
    CHECK(ALLOCATE(chunk->bloom_filter, size));
    for (int64_t i = -1; i < chunk->pages.count; i++) {
        const parquet_page *page = page_or_dictionary(chunk, i);
        for (int64_t j = 0; page->hashes && j < page->value_count; j++)
            parquet_bloom_insert(chunk->bloom_filter, size, page->hashes[j]);
    }
    return NOCK_OK;
}

/* Sized for the distinct values, which the share of bits that a first filter has set tells. */
static nock_status make_bloom_filter(parquet_encoded_chunk *chunk, nock_error *err)
{
    double rate = chunk->source.column->options.bloom_filter_fpp;
    int64_t count = 0;
    for (int64_t i = -1; i < chunk->pages.count; i++)
        count +=
            page_or_dictionary(chunk, i)->hashes ? page_or_dictionary(chunk, i)->value_count : 0;

    int64_t size = parquet_bloom_size(count, rate);
    CHECK(fill_filter(chunk, size, err));
    int64_t set = simd()->bits_count((bits){chunk->bloom_filter}, 8 * size);
    double distinct = -log1p(-(double)set / (double)(8 * size)) * (double)size;
    int64_t enough =
        distinct < (double)count ? parquet_bloom_size((int64_t)distinct + 1, rate) : size;
    return enough < size ? fill_filter(chunk, enough, err) : NOCK_OK;
}

nock_status parquet_chunk_encode(parquet_encoded_chunk *chunk, nock_error *err)
{
    nock_context *ctx = chunk->source.ctx;
    const parquet_column *column = chunk->source.column;
    chunk_encoder self = {chunk, {ctx, column}, {ctx, column}};
    chunk->encoding = column->encoding == PARQUET_AUTO_ENCODING ? PARQUET_PLAIN : column->encoding;

    nock_status status = start_pages(&self, err);
    parquet_shredder_clear(&self.shredder);
    parquet_dictionary_clear(&self.dictionary);
    vector_clear(&self.numbers);
    vector_clear(&self.seeds);
    vector_clear(&self.seed_starts);
    CHECK(status);

    int64_t work = 0;
    for (int64_t i = 0; i < chunk->pages.count; i++)
        work += parquet_chunk_page(chunk, i)->weight.bytes;
    CHECK(pool_run(ctx, 1 + chunk->pages.count, work, finish_page, chunk, err));
    return column->options.bloom_filter ? make_bloom_filter(chunk, err) : NOCK_OK;
}
