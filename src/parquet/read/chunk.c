/* Which bytes of a column chunk hold the wanted rows. */
#include "parquet/read/pages.h"

/* Before 1.2.9, parquet-mr left the header of the dictionary page out of a chunk's size. */
#define MISSING_HEADER_SIZE 100

static nock_status choose_codec(int32_t stored, codec *out, nock_error *err)
{
    static const codec codecs[] = {
        [PARQUET_UNCOMPRESSED] = CODEC_NONE, [PARQUET_SNAPPY] = CODEC_SNAPPY,
        [PARQUET_GZIP] = CODEC_GZIP,         [PARQUET_BROTLI] = CODEC_BROTLI,
        [PARQUET_LZ4] = CODEC_LZ4_HADOOP,    [PARQUET_ZSTD] = CODEC_ZSTD,
        [PARQUET_LZ4_RAW] = CODEC_LZ4_RAW,
    };
    if (!range_fits(stored, 1, COUNT_OF(codecs)) || stored == PARQUET_LZO)
        return ERROR(NOCK_ERROR_UNSUPPORTED, "the compression %d (%s) is not supported", stored,
                     parquet_codec_name(stored));
    *out = codecs[stored];
    return *out == CODEC_NONE ? NOCK_OK : codec_check(*out, 0, err);
}

static bool omits_dictionary_header(const nock_parquet_file *file)
{
    return parquet_written_by(file, "parquet-mr") &&
           (!parquet_written_by(file, "parquet-mr version") ||
            parquet_written_by(file, "parquet-mr version 1.0.") ||
            parquet_written_by(file, "parquet-mr version 1.1.") ||
            parquet_written_by(file, "parquet-mr version 1.2."));
}

static nock_status find_bytes(const parquet_chunk *chunk, input_range *out, nock_error *err)
{
    const parquet_column_metadata *metadata = chunk->metadata;
    int64_t length = chunk->file->input->length;

    /* Some writers put 0 for the offset of a dictionary that they do not have. */
    *out = (input_range){metadata->data_page_offset, metadata->total_compressed_size};
    if (metadata->dictionary_page_offset > 0 && metadata->dictionary_page_offset < out->position)
        out->position = metadata->dictionary_page_offset;
    if (!range_fits(out->position, out->size, length))
        return ERROR(NOCK_ERROR_INVALID,
                     "its %" PRId64 " bytes from %" PRId64 " on are outside a file of %" PRId64,
                     out->size, out->position, length);
    if (omits_dictionary_header(chunk->file))
        out->size = min_int64(out->size + MISSING_HEADER_SIZE, length - out->position);
    return NOCK_OK;
}

static nock_status add_extent(parquet_chunk *chunk, input_range range, int64_t first_row,
                              nock_error *err)
{
    parquet_extent extent = {range, first_row};
    return vector_append(chunk->file->ctx, &chunk->extents, &extent, 1, sizeof extent, err);
}

static nock_status add_wanted_pages(parquet_chunk *chunk, input_range whole,
                                    const parquet_offset_index *index, const vector *ranges,
                                    nock_error *err)
{
    const parquet_page_location *pages = index->page_locations.items;
    const parquet_row_range *range = ranges->items;
    const parquet_row_range *last = range + ranges->count - 1;
    int64_t count = index->page_locations.count;
    bool follows = false;

    if (pages[0].offset < whole.position ||
        pages[count - 1].offset + pages[count - 1].compressed_page_size >
            whole.position + whole.size)
        return ERROR(NOCK_ERROR_INVALID, "its offset index has pages outside it");
    chunk->is_indexed = true;
    CHECK(
        add_extent(chunk, (input_range){whole.position, pages[0].offset - whole.position}, 0, err));
    for (int64_t i = 0; i < count && pages[i].first_row_index < last->end; i++) {
        int64_t end = i + 1 < count ? pages[i + 1].first_row_index : chunk->rows;
        while (range->end <= pages[i].first_row_index)
            range++;
        bool is_wanted = range->start < end;
        input_range bytes = {pages[i].offset, pages[i].compressed_page_size};
        input_range *before = &parquet_extent_at(chunk, chunk->extents.count - 1)->range;
        if (is_wanted && follows)
            before->size = bytes.position + bytes.size - before->position;
        else if (is_wanted)
            CHECK(add_extent(chunk, bytes, pages[i].first_row_index, err));
        follows = is_wanted;
    }
    return NOCK_OK;
}

nock_status parquet_chunk_plan(parquet_chunk *chunk, nock_parquet_file *file, int64_t row_group,
                               int64_t leaf, const vector *ranges, nock_error *err)
{
    nock_status status = NOCK_OK;
    const parquet_column_chunk *stored = parquet_chunk_at(file, row_group, leaf);
    const parquet_row_range *first = ranges->items;
    parquet_page_index index = {0};
    input_range whole;

    chunk->file = file;
    chunk->row_group = row_group;
    chunk->leaf = &file->leaves[leaf];
    chunk->metadata = &stored->meta_data;
    chunk->rows = file->metadata.row_groups.items[row_group].num_rows;
    if (stored->crypto_metadata.kind)
        FAIL(NOCK_ERROR_UNSUPPORTED, "it is encrypted, and nock does not decrypt");
    if (stored->file_path.size > 0)
        FAIL(NOCK_ERROR_UNSUPPORTED, "its pages are in another file; open that one");
    TRY(choose_codec(chunk->metadata->codec, &chunk->codec, err));
    TRY(find_bytes(chunk, &whole, err));

    if (first->start > 0 || first->end < chunk->rows)
        status = parquet_page_index_load(file, row_group, leaf, false, &index, err);
    /* A read of all the rows would not have met a damaged index. */
    if (status == NOCK_ERROR_INVALID)
        parquet_page_index_clear(&index);
    else
        TRY(status);
    if (index.offsets.page_locations.count > 0)
        TRY(add_wanted_pages(chunk, whole, &index.offsets, ranges, err));
    else
        TRY(add_extent(chunk, whole, 0, err));
done:
    parquet_page_index_clear(&index);
    return status;
}

void parquet_chunk_clear(parquet_chunk *chunk)
{
    for (int64_t i = 0; i < chunk->extents.count; i++)
        nock_buffer_release(parquet_extent_at(chunk, i)->bytes.owner);
    vector_clear(&chunk->extents);
}
