/* The pages of a column chunk: which bytes hold the wanted ones, and reading them in turn. */
#ifndef NOCK_PARQUET_READ_PAGES_H
#define NOCK_PARQUET_READ_PAGES_H

#include "io/codec.h"
#include "parquet/prune.h"

/* Pages that lie side by side. */
typedef struct parquet_extent {
    input_range range;
    int64_t first_row;
    buffer_ref bytes; /* if they were read ahead */
} parquet_extent;

/* Fixed once the pages are being read, so that several cursors can share it. */
typedef struct parquet_chunk {
    nock_parquet_file *file;
    const parquet_leaf *leaf;
    const parquet_column_metadata *metadata;
    int64_t row_group;
    int64_t rows;
    codec codec;
    codec_cache *codecs;
    int64_t read_size; /* the least to ask the input for */
    /* With `is_indexed`, the first holds just the dictionary, or nothing, and each page starts a
     * row. Without it, one extent is the whole chunk. */
    vector extents;
    bool is_indexed;
} parquet_chunk;

/* Finds the extents for some ranges of rows. Clear the chunk even after a failure. */
NOCK_MUST_CHECK nock_status parquet_chunk_plan(parquet_chunk *chunk, nock_parquet_file *file,
                                               int64_t row_group, int64_t leaf,
                                               const vector *ranges, nock_error *err);
void parquet_chunk_clear(parquet_chunk *chunk);

static inline parquet_extent *parquet_extent_at(const parquet_chunk *chunk, int64_t index)
{
    return (parquet_extent *)chunk->extents.items + index;
}

typedef struct page_cursor {
    const parquet_chunk *chunk;
    int64_t extent;
    int64_t position; /* of the next header */
    int64_t values;   /* in the data pages before that */
    int64_t read_size;
    buffer_ref window;
    int64_t window_position;
    nock_buffer *expanded;
} page_cursor;

/* Bytes from `next` up to `end`. */
typedef struct byte_range {
    const uint8_t *next;
    const uint8_t *end;
} byte_range;

static inline int64_t bytes_left(byte_range bytes)
{
    return bytes.end - bytes.next;
}

typedef struct parquet_page {
    parquet_page_header header;
    int64_t position;
    int64_t count; /* of levels, or of a dictionary's values */
    int32_t encoding;
    /* Once it is loaded, and until the cursor moves: */
    byte_range levels; /* of a version 2 page */
    byte_range body;
} parquet_page;

/* Puts the cursor, which starts as {0}, at the first page of an extent. */
void parquet_pages_start(page_cursor *cursor, const parquet_chunk *chunk, int64_t extent);
void parquet_pages_clear(page_cursor *cursor);

/* Reads the header of the extent's next data or dictionary page, and passes that page. */
NOCK_MUST_CHECK nock_status parquet_pages_next(page_cursor *cursor, parquet_page *page, bool *found,
                                               nock_error *err);

/* Reads, checks and decompresses the page that was just passed. */
NOCK_MUST_CHECK nock_status parquet_pages_load(page_cursor *cursor, parquet_page *page,
                                               nock_error *err);

#endif
