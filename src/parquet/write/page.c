/* Cutting, encoding and sealing pages. */
#include "parquet/write/page.h"

#include "base/hash.h"
#include "parquet/bloom.h"
#include "parquet/write/encode.h"
#include "parquet/write/runs.h"
#include "simd/decoding.h"

/* A page's sizes are 32-bit, so whatever the options say it is cut well before they are full. */
#define LARGEST_PAGE_TARGET (INT64_C(1) << 29)

/* The first page decides about a dictionary, and lists could put very many values in it. */
#define FIRST_LIST_PAGE (INT64_C(192) << 10)

/* More than any header needs, as ours hold no statistics. */
#define HEADER_ROOM 96

#define SAMPLE_ROWS 512
#define SAMPLE_LEVELS 4096

void parquet_page_reset(parquet_page *page)
{
    memory_free(page->bounds.block);
    memory_free(page->hashes);
    memory_free(page->body);
    memory_free(page->stored);
    *page = (parquet_page){page->array, page->rows, page->weight};
}

static void say_where(const parquet_page_source *source, int64_t row, nock_error *err)
{
    error_prefix(err, "column \"%s\", row %" PRId64 ": ", source->column->path,
                 source->first_row + row);
}

static nock_status refuse_size(const parquet_page_source *source, const parquet_page *page,
                               nock_error *err)
{
    nock_status status = ERROR(NOCK_ERROR_LIMIT, "a row must fit one Parquet page of 2 GiB");
    say_where(source, page->rows.start, err);
    return status;
}

/* The rows from `row` up to `end` that lie in one array, which the shredder is turned to. */
static nock_status enter_rows(const parquet_page_source *source, parquet_shredder *shredder,
                              int64_t *array, int64_t row, int64_t end, row_range *out,
                              nock_error *err)
{
    const int64_t *starts = source->rows->starts;
    while (starts[*array + 1] <= row)
        ++*array;
    *out = (row_range){row - starts[*array], min_int64(end, starts[*array + 1]) - row};
    if (shredder->seeds.starts)
        shredder->seeds.current = shredder->seeds.all + shredder->seeds.starts[*array];
    return parquet_shredder_enter(shredder, source->rows->chunks[*array], err);
}

nock_status parquet_page_cut(const parquet_page_source *source, parquet_shredder *shredder,
                             const parquet_page *before, parquet_page *out, nock_error *err)
{
    int64_t row = before ? before->rows.start + before->rows.length : 0;
    int64_t end =
        min_int64(size_add(row, source->options->max_rows_per_page), source->rows->datum.length);
    int64_t array = before ? before->array : 0;
    int64_t target = min_int64(source->options->data_page_size, LARGEST_PAGE_TARGET);
    if (!before && source->column->max_repetition > 0 && source->column->options.use_dictionary)
        target = min_int64(target, FIRST_LIST_PAGE);
    *out = (parquet_page){.rows = {row, 0}};

    while (row < end) {
        row_range part;
        bool is_first = out->rows.length == 0;
        bool is_cut_short = false;
        int64_t room = target - out->weight.bytes;
        CHECK(enter_rows(source, shredder, &array, row, end, &part, err));
        parquet_weight weight = parquet_weigh(shredder, part);
        while (weight.bytes > room && part.length > is_first) {
            part.length = max_int64(parquet_fewer_rows(part.length, weight.bytes, room), is_first);
            weight = parquet_weigh(shredder, part);
            is_cut_short = true;
        }
        if (is_first)
            out->array = array;
        out->rows.length += part.length;
        out->weight.levels += weight.levels;
        out->weight.bytes += weight.bytes;
        row += part.length;
        if (is_cut_short && parquet_is_nearly_full(part.length, room - weight.bytes, target))
            break;
    }
    return out->weight.bytes > INT32_MAX ? refuse_size(source, out, err) : NOCK_OK;
}

/* Takes rows that failed together one by one, to say which is at fault. */
static nock_status find_fault(const parquet_page_source *source, parquet_shredder *shredder,
                              const parquet_page *page, int64_t row, row_range part,
                              nock_status status, nock_error *err)
{
    int64_t done = 0;
    CHECK(parquet_shredder_reset(shredder, page->weight.levels, err));
    while (done < part.length - 1 &&
           parquet_shred(shredder, (row_range){part.start + done, 1}, err) == NOCK_OK)
        done++;
    say_where(source, row + done, err);
    return status;
}

nock_status parquet_page_shred(const parquet_page_source *source, parquet_shredder *shredder,
                               parquet_page *page, nock_error *err)
{
    const parquet_column *column = source->column;
    int64_t end = page->rows.start + page->rows.length;
    int64_t array = page->array;
    row_range part;

    CHECK(parquet_shredder_reset(shredder, page->weight.levels, err));
    for (int64_t row = page->rows.start; row < end; row += part.length) {
        CHECK(enter_rows(source, shredder, &array, row, end, &part, err));
        nock_status status = parquet_shred(shredder, part, err);
        if (status != NOCK_OK)
            return find_fault(source, shredder, page, row, part, status, err);
    }
    page->level_count = shredder->level_count;
    page->value_count = shredder->values.count;
    page->value_bytes = shredder->values.bytes;
    if (column->options.write_statistics && parquet_column_is_float(column))
        page->nan_count = parquet_count_nans(column, &shredder->values);
    return NOCK_OK;
}

nock_status parquet_page_sample(const parquet_page_source *source, parquet_shredder *shredder,
                                const parquet_page *before, nock_error *err)
{
    int64_t first = before->rows.start + before->rows.length;
    int64_t step = (source->rows->datum.length - first) / SAMPLE_ROWS;
    int64_t array = before->array;

    CHECK(parquet_shredder_reset(shredder, SAMPLE_LEVELS, err));
    for (int64_t i = 0; step > 0 && i < SAMPLE_ROWS; i++) {
        /* Uneven steps, which no period in the data can fall in with. */
        int64_t row = first + i * step + (int64_t)(hash_integer(0, i) % step);
        row_range part;
        CHECK(enter_rows(source, shredder, &array, row, row + 1, &part, err));
        parquet_weight weight = parquet_weigh(shredder, part);
        if (weight.levels > SAMPLE_LEVELS - shredder->level_count)
            break;
        /* A row at fault is reported when its own page comes. */
        if (weight.bytes > source->options->data_page_size ||
            parquet_shred(shredder, part, NULL) != NOCK_OK)
            return parquet_shredder_reset(shredder, 0, err);
    }
    return NOCK_OK;
}

/* Allocates the body with `room` for values, and writes the levels. Each kind has its length before
 * it, which the second form of page leaves out when it is sealed. */
static nock_status start_body(const parquet_shredder *shredder, int64_t room, parquet_page *page,
                              nock_error *err)
{
    const uint32_t *levels[] = {shredder->repetitions, shredder->definitions};
    int widths[] = {parquet_bits_for(shredder->column->max_repetition),
                    parquet_bits_for(shredder->column->max_definition)};
    int64_t count = shredder->level_count;
    for (int i = 0; i < 2; i++)
        room += widths[i] ? 4 + parquet_runs_bound(count, widths[i]) : 0;
    page->body = memory_allocate(shredder->ctx, room, err);
    if (!page->body)
        return NOCK_ERROR_MEMORY;

    for (int i = 0; i < 2; i++) {
        if (!widths[i])
            continue;
        uint8_t *start = page->body + page->body_size + 4;
        uint8_t *end = levels[i] ? parquet_put_runs(start, levels[i], count, widths[i])
                                 : parquet_put_bit_runs(start, shredder->defined, count);
        page->level_sizes[i] = end - start;
        memcpy(start - 4, &page->level_sizes[i], 4);
        page->body_size = end - page->body;
    }
    return NOCK_OK;
}

static nock_status hash_values(nock_context *ctx, const parquet_column *column,
                               const parquet_values *values, parquet_page *page, nock_error *err)
{
    if (!column->options.bloom_filter)
        return NOCK_OK;
    CHECK(ALLOCATE(page->hashes, values->count));
    for (int64_t i = 0; i < values->count; i++) {
        thrift_bytes value = parquet_value_at(column, values->items, i);
        page->hashes[i] = parquet_bloom_hash(value.data, value.size);
    }
    return NOCK_OK;
}

nock_status parquet_page_encode(const parquet_shredder *shredder, int encoding, parquet_page *page,
                                nock_error *err)
{
    const parquet_column *column = shredder->column;
    const parquet_values *values = &shredder->values;
    page->encoding = encoding;
    CHECK(start_body(shredder, parquet_encoded_bound(column, encoding, values), page, err));
    page->body_size =
        parquet_encode(page->body + page->body_size, column, encoding, values) - page->body;
    if (column->options.write_statistics)
        CHECK(parquet_bounds_find(shredder->ctx, column, values, &page->bounds, err));
    return hash_values(shredder->ctx, column, values, page, err);
}

/* Replaces the values with one of each. */
static nock_status keep_distinct(parquet_shredder *shredder, const parquet_values *entries,
                                 const uint32_t *numbers, nock_error *err)
{
    nock_context *ctx = shredder->ctx;
    parquet_values *values = &shredder->values;
    int64_t size = parquet_item_size(shredder->column);
    bool *is_used;
    CHECK(ALLOCATE(is_used, entries->count));
    for (int64_t i = 0, count = values->count; i < count; i++)
        is_used[numbers[i]] = true;
    values->count = 0;
    for (int64_t i = 0; i < entries->count; i++) {
        uint8_t *next = values->items + values->count * size;
        if (size == sizeof(parquet_bytes))
            memcpy(next, entries->items + i * size, sizeof(parquet_bytes));
        else
            memcpy(next, entries->items + i * size, size);
        values->count += is_used[i];
    }
    memory_free(is_used);
    return NOCK_OK;
}

nock_status parquet_page_encode_numbers(parquet_shredder *shredder, const parquet_values *entries,
                                        const uint32_t *numbers, parquet_page *page,
                                        nock_error *err)
{
    const parquet_column *column = shredder->column;
    int64_t count = shredder->values.count;
    int width = parquet_bits_for(max_int64(entries->count - 1, 1));
    page->encoding = PARQUET_RLE_DICTIONARY;
    CHECK(start_body(shredder, 1 + parquet_runs_bound(count, width), page, err));
    page->body[page->body_size++] = (uint8_t)width;
    page->body_size =
        parquet_put_runs(page->body + page->body_size, numbers, count, width) - page->body;

    if (!column->options.write_statistics)
        return NOCK_OK;
    /* Numbers are searched by SIMD faster than their repeats are dropped. */
    if (column->order != PARQUET_ORDER_NUMBER && entries->count < count)
        CHECK(keep_distinct(shredder, entries, numbers, err));
    return parquet_bounds_find(shredder->ctx, column, &shredder->values, &page->bounds, err);
}

nock_status parquet_page_encode_dictionary(const parquet_page_source *source,
                                           const parquet_values *entries, parquet_page *page,
                                           nock_error *err)
{
    const parquet_column *column = source->column;
    page->is_dictionary = true;
    page->encoding = PARQUET_PLAIN;
    page->value_count = entries->count;
    page->body =
        memory_allocate(source->ctx, parquet_encoded_bound(column, PARQUET_PLAIN, entries), err);
    if (!page->body)
        return NOCK_ERROR_MEMORY;
    page->body_size = parquet_encode(page->body, column, PARQUET_PLAIN, entries) - page->body;
    return hash_values(source->ctx, column, entries, page, err);
}

/* Moves the levels up against the values, over their lengths. Returns where they then start. */
static uint8_t *drop_level_lengths(const parquet_column *column, parquet_page *page)
{
    int64_t lengths = 4 * (int64_t)((column->max_repetition > 0) + (column->max_definition > 0));
    if (column->max_repetition > 0)
        memmove(page->body + lengths, page->body + 4, page->level_sizes[0]);
    page->body_size -= lengths;
    return page->body + lengths;
}

static parquet_page_header describe(const parquet_page *page, bool is_second_form)
{
    parquet_page_header header = {.uncompressed_page_size = (int32_t)page->body_size};
    if (page->is_dictionary) {
        header.type = PARQUET_DICTIONARY_PAGE;
        header.has_dictionary_page_header = true;
        header.dictionary_page_header =
            (parquet_dictionary_page_header){(int32_t)page->value_count, page->encoding};
    } else if (is_second_form) {
        header.type = PARQUET_DATA_PAGE_V2;
        header.has_data_page_header_v2 = true;
        header.data_page_header_v2 = (parquet_data_page_header_v2){
            .num_values = (int32_t)page->level_count,
            .num_nulls = (int32_t)(page->level_count - page->value_count),
            .num_rows = (int32_t)page->rows.length,
            .encoding = page->encoding,
            .definition_levels_byte_length = (int32_t)page->level_sizes[1],
            .repetition_levels_byte_length = (int32_t)page->level_sizes[0],
            .has_is_compressed = true,
        };
    } else {
        header.type = PARQUET_DATA_PAGE;
        header.has_data_page_header = true;
        header.data_page_header = (parquet_data_page_header){
            (int32_t)page->level_count, page->encoding, PARQUET_RLE, PARQUET_RLE};
    }
    return header;
}

/* Joins the header, the levels that are not compressed and the rest. */
static nock_status store(const parquet_page_source *source, parquet_page_header *header,
                         thrift_bytes levels, thrift_bytes rest, parquet_page *page,
                         nock_error *err)
{
    char storage[HEADER_ROOM];
    text encoded = text_fixed(storage, sizeof storage);
    int64_t size = levels.size + rest.size;
    if (max_int64(size, page->body_size) > INT32_MAX - HEADER_ROOM)
        return refuse_size(source, page, err);

    header->compressed_page_size = (int32_t)size;
    header->has_crc = source->options->write_page_checksum;
    if (header->has_crc) {
        uint32_t crc = decoding()->crc32(0, levels.data, levels.size);
        header->crc = (int32_t)decoding()->crc32(crc, rest.data, rest.size);
    }
    thrift_write(&encoded, &parquet_page_header_table, header);

    page->header_size = encoded.length;
    page->stored_size = encoded.length + size;
    page->stored = memory_allocate(source->ctx, page->stored_size, err);
    if (!page->stored)
        return NOCK_ERROR_MEMORY;
    memcpy(page->stored, storage, encoded.length);
    memcpy(page->stored + encoded.length, levels.data, levels.size);
    memcpy(page->stored + encoded.length + levels.size, rest.data, rest.size);
    return NOCK_OK;
}

nock_status parquet_page_seal(const parquet_page_source *source, parquet_page *page,
                              nock_error *err)
{
    nock_status status = NOCK_OK;
    const parquet_column *column = source->column;
    bool is_second_form = source->options->data_page_version && !page->is_dictionary;
    uint8_t *compressed = NULL;
    thrift_bytes levels = {page->body, 0};
    if (is_second_form)
        levels = (thrift_bytes){drop_level_lengths(column, page),
                                page->level_sizes[0] + page->level_sizes[1]};
    thrift_bytes rest = {levels.data + levels.size, page->body_size - levels.size};
    parquet_page_header header = describe(page, is_second_form);

    if (column->codec != CODEC_NONE) {
        int64_t size = codec_compressed_bound(column->codec, rest.size);
        compressed = memory_allocate(source->ctx, size, err);
        if (!compressed)
            return NOCK_ERROR_MEMORY;
        codec_part part = {rest.data, rest.size,
                           page->encoding == PARQUET_PLAIN ? column->width : 0};
        TRY(codec_compress_part(source->codecs, column->codec,
                                (int)column->options.compression_level, &part, compressed, &size,
                                err));
        header.data_page_header_v2.is_compressed = size < rest.size;
        if (size < rest.size || !is_second_form)
            rest = (thrift_bytes){compressed, size};
    }
    TRY(store(source, &header, levels, rest, page, err));
done:
    memory_free(compressed);
    memory_free(MOVE(page->body));
    return status;
}
