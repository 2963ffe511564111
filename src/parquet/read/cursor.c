/* Reading and skipping the rows of a column chunk, page by page and a block at a time. */
#include "parquet/read/cursor.h"

#include "base/bitmap.h"
#include "base/context.h"

#define BLOCK_BITMAP_SIZE (PARQUET_BLOCK / 8 + 8)

void parquet_cursor_start(parquet_cursor *column, const parquet_chunk *chunk)
{
    column->chunk = chunk;
    column->values = (value_reader){chunk->file->ctx, chunk->leaf};
    parquet_pages_start(&column->pages, chunk, 0);
    column->page_position = column->pages.position;
}

void parquet_cursor_clear(parquet_cursor *column)
{
    parquet_pages_clear(&column->pages);
    parquet_values_clear(&column->values);
    parquet_dictionary_page_clear(&column->dictionary);
    memory_free(column->ahead);
    memset(column, 0, sizeof *column);
}

static nock_status load_dictionary(parquet_cursor *column, page_cursor *pages, parquet_page *page,
                                   nock_error *err)
{
    if (page)
        CHECK(parquet_pages_load(pages, page, err));
    return parquet_dictionary_page_load(column->values.ctx, column->chunk->leaf, page,
                                        &column->dictionary, err);
}

/* A column that did not start at the chunk's first page goes back for it. */
static nock_status need_dictionary(parquet_cursor *column, nock_error *err)
{
    nock_status status = NOCK_OK;
    page_cursor pages = {0};
    parquet_page page;
    bool found;

    if (column->dictionary.is_loaded)
        return NOCK_OK;
    parquet_pages_start(&pages, column->chunk, 0);
    pages.read_size = 0;
    TRY(parquet_pages_next(&pages, &page, &found, err));
    found = found && page.header.type == PARQUET_DICTIONARY_PAGE;
    TRY(load_dictionary(column, &pages, found ? &page : NULL, err));
done:
    parquet_pages_clear(&pages);
    return status;
}

/* Finds the extent's next data page that has values. */
static nock_status next_page(parquet_cursor *column, parquet_page *page, bool *found,
                             nock_error *err)
{
    for (;;) {
        column->page_position = column->pages.position;
        CHECK(parquet_pages_next(&column->pages, page, found, err));
        if (!*found)
            return NOCK_OK;
        if (page->header.type != PARQUET_DICTIONARY_PAGE) {
            if (page->count > 0)
                return NOCK_OK;
        } else if (page->position != parquet_extent_at(column->chunk, 0)->range.position) {
            return ERROR(NOCK_ERROR_INVALID, "a dictionary is not the first page of its chunk");
        } else if (!column->dictionary.is_loaded) {
            CHECK(load_dictionary(column, &column->pages, page, err));
        }
    }
}

static nock_status enter_page(parquet_cursor *column, parquet_page *page, nock_error *err)
{
    const parquet_leaf *leaf = column->chunk->leaf;
    CHECK(parquet_pages_load(&column->pages, page, err));
    CHECK(parquet_levels_start(leaf, page, &column->repetition, &column->definition, err));
    CHECK(parquet_values_start(&column->values, page, err));
    column->left = page->count;
    if (column->values.encoding == PARQUET_RLE_DICTIONARY || leaf->is_dictionary)
        return need_dictionary(column, err);
    return NOCK_OK;
}

static nock_status too_few_rows(const parquet_cursor *column, nock_error *err)
{
    return ERROR(NOCK_ERROR_INVALID, "the pages end at row %" PRId64 " of %" PRId64, column->row,
                 column->chunk->rows);
}

/* With no sink, here and below, the rows are passed over. */
static nock_status take_values(parquet_cursor *column, int64_t count, int64_t valid,
                               parquet_collector *sink, nock_error *err)
{
    if (sink)
        return parquet_collector_add(sink, &column->values, &column->dictionary, count, valid, err);
    if (valid == 0 || column->chunk->leaf->type->layout == NOCK_LAYOUT_NULL)
        return NOCK_OK;
    return parquet_values_skip(&column->values, valid, err);
}

static nock_status reserve_validity(parquet_collector *sink, int64_t count, nock_error *err)
{
    return parquet_collector_reserve(sink, &sink->validity, bits_byte_count(sink->length + count),
                                     err);
}

static nock_status keep_levels(parquet_collector *sink, nock_buffer **buffer, const uint8_t *levels,
                               int64_t count, nock_error *err)
{
    CHECK(parquet_collector_reserve(sink, buffer, sink->level_count + count, err));
    memcpy((*buffer)->data + sink->level_count, levels, count);
    return NOCK_OK;
}

/* Marks the levels that are at least `least`, and returns how many are. */
static int64_t mark_levels(const uint8_t *levels, int64_t count, int32_t least, uint8_t *out)
{
    uint8_t bound = (uint8_t)least;
    simd()->compare[NUMBER_UINT8](COMPARE_GREATER_EQUAL, levels, &bound, true, count, out);
    return simd()->bits_count((bits){out}, count);
}

/* The values of a nested leaf's levels. Those of null or empty lists take no row of its array. */
static nock_status take_nested(parquet_cursor *column, const uint8_t *definitions, int64_t count,
                               parquet_collector *sink, nock_error *err)
{
    const parquet_leaf *leaf = column->chunk->leaf;
    uint8_t has_value[BLOCK_BITMAP_SIZE];
    uint8_t has_slot[BLOCK_BITMAP_SIZE];
    uint8_t validity[BLOCK_BITMAP_SIZE];
    int64_t valid = mark_levels(definitions, count, leaf->max_definition, has_value);

    if (!sink)
        return take_values(column, valid, valid, NULL, err);
    CHECK(keep_levels(sink, &sink->definitions, definitions, count, err));
    sink->level_count += count;
    int64_t slots = mark_levels(definitions, count, leaf->slot_definition, has_slot);
    CHECK(reserve_validity(sink, slots, err));
    if (valid == slots) {
        bitmap_fill(sink->validity->data, sink->length, slots, true);
    } else {
        simd()->bits_filter((bits){has_value}, (bits){has_slot}, count, validity);
        bitmap_copy(sink->validity->data, sink->length, (bits){validity}, slots);
    }
    return take_values(column, slots, valid, sink, err);
}

/* Rows of the current page, of a leaf that does not repeat. */
static nock_status take_flat(parquet_cursor *column, int64_t count, parquet_collector *sink,
                             nock_error *err)
{
    const parquet_leaf *leaf = column->chunk->leaf;
    uint8_t levels[PARQUET_BLOCK];
    int64_t valid = count;

    if (leaf->max_definition > 0 && (leaf->is_nested || !sink)) {
        CHECK(parquet_levels_read(&column->definition, count, levels, err));
        return take_nested(column, levels, count, sink, err);
    }
    if (leaf->max_definition > 0) {
        CHECK(reserve_validity(sink, count, err));
        CHECK(parquet_levels_read_bits(&column->definition, count, sink->validity->data,
                                       sink->length, &valid, err));
    }
    return take_values(column, count, valid, sink, err);
}

static nock_status advance_flat(parquet_cursor *column, int64_t end, parquet_collector *sink,
                                nock_error *err)
{
    while (column->row < end) {
        int64_t wanted = end - column->row;
        if (column->left == 0) {
            parquet_page page;
            bool found;
            CHECK(next_page(column, &page, &found, err));
            if (!found)
                return too_few_rows(column, err);
            column->left = page.count;
            if (sink || page.count > wanted)
                CHECK(enter_page(column, &page, err));
        }
        int64_t count = column->left;
        if (sink || count > wanted) {
            count = min_int64(min_int64(count, wanted), PARQUET_BLOCK);
            if (sink)
                sink->rows_begun += count;
            CHECK(take_flat(column, count, sink, err));
        }
        column->row += count;
        column->left -= count;
    }
    return NOCK_OK;
}

/* Leaves nothing ahead at the end of the extent. */
static nock_status decode_ahead(parquet_cursor *column, nock_error *err)
{
    nock_context *ctx = column->values.ctx;
    column->ahead_next = column->ahead_count = 0;
    CHECK(context_check_cancelled(ctx, err));
    if (column->left == 0) {
        parquet_page page;
        bool found;
        CHECK(next_page(column, &page, &found, err));
        if (!found)
            return NOCK_OK;
        CHECK(enter_page(column, &page, err));
    }
    if (!column->ahead)
        CHECK(ALLOCATE(column->ahead, INT64_C(2) * PARQUET_BLOCK));

    int64_t count = min_int64(column->left, PARQUET_BLOCK);
    CHECK(parquet_levels_read(&column->repetition, count, column->ahead, err));
    CHECK(parquet_levels_read(&column->definition, count, column->ahead + PARQUET_BLOCK, err));
    if (!column->is_within_rows && column->ahead[0] != 0)
        return ERROR(NOCK_ERROR_INVALID, "the levels begin in the middle of a row");
    column->is_within_rows = true;
    column->ahead_count = count;
    column->left -= count;
    return NOCK_OK;
}

/* The most of these levels that begin no more than `*rows` rows, which it sets to their number. */
static int64_t levels_of_rows(const uint8_t *repetitions, int64_t count, int64_t *rows)
{
    uint8_t repeats[BLOCK_BITMAP_SIZE];
    int64_t begun = count - mark_levels(repetitions, count, 1, repeats);
    if (begun <= *rows) {
        *rows = begun;
        return count;
    }
    int64_t taken = 0;
    for (begun = 0; (begun += repetitions[taken] == 0) <= *rows;)
        taken++;
    return taken;
}

static nock_status advance_repeated(parquet_cursor *column, int64_t end, parquet_collector *sink,
                                    nock_error *err)
{
    for (;;) {
        if (column->ahead_next == column->ahead_count)
            CHECK(decode_ahead(column, err));
        if (column->ahead_count == 0)
            return column->row < end ? too_few_rows(column, err) : NOCK_OK;

        const uint8_t *repetitions = column->ahead + column->ahead_next;
        int64_t rows = end - column->row;
        int64_t count =
            levels_of_rows(repetitions, column->ahead_count - column->ahead_next, &rows);
        if (sink) {
            sink->rows_begun += rows;
            CHECK(keep_levels(sink, &sink->repetitions, repetitions, count, err));
        }
        CHECK(take_nested(column, repetitions + PARQUET_BLOCK, count, sink, err));
        column->row += rows;
        column->ahead_next += count;
        if (column->ahead_next < column->ahead_count)
            return NOCK_OK;
    }
}

static nock_status advance(parquet_cursor *column, int64_t end, parquet_collector *sink,
                           nock_error *err)
{
    return column->chunk->leaf->max_repetition > 0 ? advance_repeated(column, end, sink, err)
                                                   : advance_flat(column, end, sink, err);
}

/* Moves to the extent that holds `row`, if that is a later one. */
static void jump(parquet_cursor *column, int64_t row)
{
    const parquet_chunk *chunk = column->chunk;
    int64_t extent = column->pages.extent;
    while (extent + 1 < chunk->extents.count &&
           parquet_extent_at(chunk, extent + 1)->first_row <= row)
        extent++;
    if (extent == column->pages.extent)
        return;
    parquet_pages_start(&column->pages, chunk, extent);
    column->row = parquet_extent_at(chunk, extent)->first_row;
    column->left = column->ahead_next = column->ahead_count = 0;
    column->is_within_rows = false;
}

nock_status parquet_cursor_read(parquet_cursor *column, parquet_row_range rows,
                                parquet_collector *sink, nock_error *err)
{
    nock_status status = NOCK_OK;

    jump(column, rows.start);
    if (column->row < rows.start)
        TRY(advance(column, rows.start, NULL, err));
    TRY(advance(column, rows.end, sink, err));
    if (column->row == column->chunk->rows &&
        (column->left > 0 || column->ahead_next < column->ahead_count))
        FAIL(NOCK_ERROR_INVALID, "the pages hold more than the row group's %" PRId64 " rows",
             column->row);
done:
    if (status != NOCK_OK)
        error_prefix(err, "column \"%s\", page at byte %" PRId64 ": ", column->chunk->leaf->path,
                     column->page_position);
    return status;
}

/* These two find the page that holds `row`. */
static bool find_by_headers(const parquet_cursor *column, int64_t row, parquet_page_location *out)
{
    page_cursor walk = {column->chunk, 0, column->pages.position, column->pages.values};
    bool found;
    do {
        parquet_page page;
        *out = (parquet_page_location){.offset = walk.position, .first_row_index = walk.values};
        if (parquet_pages_next(&walk, &page, &found, NULL) != NOCK_OK)
            found = false;
    } while (found && walk.values <= row);
    parquet_pages_clear(&walk);
    return found && out->first_row_index <= row;
}

static bool find_by_index(const parquet_chunk *chunk, int64_t row, parquet_page_location *out)
{
    input_range whole = parquet_extent_at(chunk, 0)->range;
    parquet_page_index index = {0};
    bool found = false;
    if (parquet_page_index_load(chunk->file, chunk->row_group, chunk->leaf - chunk->file->leaves,
                                false, &index, NULL) == NOCK_OK) {
        const parquet_page_location *pages = index.offsets.page_locations.items;
        for (int64_t i = 0;
             i < index.offsets.page_locations.count && pages[i].first_row_index <= row; i++) {
            *out = pages[i];
            found = range_fits(out->offset - whole.position, 1, whole.size);
        }
    }
    parquet_page_index_clear(&index);
    return found;
}

/* The batches of a chunk share one dictionary, whichever cursor reads them. */
static bool share_dictionary(parquet_cursor *column, parquet_dictionary_page *out)
{
    if (need_dictionary(column, NULL) != NOCK_OK) {
        parquet_dictionary_page_clear(&column->dictionary);
        return false;
    }
    *out = (parquet_dictionary_page){.is_loaded = true,
                                     .values.length = column->dictionary.values.length,
                                     .array = nock_array_retain(column->dictionary.array)};
    return true;
}

/* A fault is left for the reading of those pages to report. */
bool parquet_cursor_fork(parquet_cursor *column, int64_t since, int64_t row, parquet_cursor *out)
{
    const parquet_chunk *chunk = column->chunk;
    bool repeats = chunk->leaf->max_repetition > 0;
    parquet_page_location page;

    if (chunk->is_indexed || (repeats && input_is_remote(chunk->file->input)) ||
        !(repeats ? find_by_index(chunk, row, &page) : find_by_headers(column, row, &page)) ||
        row - page.first_row_index > (row - since) / 2 ||
        (chunk->leaf->is_dictionary && !share_dictionary(column, &out->dictionary)))
        return false;
    parquet_cursor_start(out, chunk);
    out->pages.position = page.offset;
    out->pages.values = out->row = page.first_row_index;
    return true;
}
