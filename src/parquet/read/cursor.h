/* A place among the rows of a column chunk, which only moves forward. */
#ifndef NOCK_PARQUET_READ_CURSOR_H
#define NOCK_PARQUET_READ_CURSOR_H

#include "parquet/read/collector.h"

typedef struct parquet_cursor {
    const parquet_chunk *chunk;
    page_cursor pages;
    int64_t page_position;
    int64_t row;  /* the next */
    int64_t left; /* levels of the page that are not decoded yet */
    level_reader repetition;
    level_reader definition;
    value_reader values;
    parquet_dictionary_page dictionary;
    /* A row of a repeated leaf ends only where the next begins, so its levels are decoded ahead:
     * PARQUET_BLOCK repetition levels, then as many definition levels. */
    uint8_t *ahead;
    int64_t ahead_next;
    int64_t ahead_count;
    bool is_within_rows; /* a level has been seen since the start of the extent */
} parquet_cursor;

/* `column` starts as {0}, and clearing makes it so again. */
void parquet_cursor_start(parquet_cursor *column, const parquet_chunk *chunk);
void parquet_cursor_clear(parquet_cursor *column);

/* Adds rows that the chunk was planned for to a sink, or with none passes over them. */
NOCK_MUST_CHECK nock_status parquet_cursor_read(parquet_cursor *column, parquet_row_range rows,
                                                parquet_collector *sink, nock_error *err);

/* Starts `out` at the page that holds a later `row`, so that another thread can go on from there.
 * Returns false, and leaves it {0}, if that page cannot be found by headers or by an offset index,
 * or if reaching the row would repeat much of the work of reading there from `since`. */
bool parquet_cursor_fork(parquet_cursor *column, int64_t since, int64_t row, parquet_cursor *out);

/* Where a cursor of a repeated leaf stands in the file. An offset index can lie, so a fork must be
 * seen to stand where the cursor before it ends. */
typedef struct parquet_footing {
    int64_t page_end;
    int64_t levels_left;
} parquet_footing;

static inline parquet_footing parquet_cursor_footing(const parquet_cursor *column)
{
    return (parquet_footing){column->pages.position,
                             column->left + column->ahead_count - column->ahead_next};
}

/* assemble.c: the array of a node, from the sinks and the columns of its leaves. */
NOCK_MUST_CHECK nock_status parquet_assemble(nock_context *ctx, const parquet_node *node,
                                             parquet_collector *sinks,
                                             const parquet_cursor *columns, nock_array **out,
                                             nock_error *err);

#endif
