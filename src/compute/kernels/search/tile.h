/* Walking a block of strings a tile at a time, with room for bitmaps of each tile's bytes. */
#ifndef NOCK_COMPUTE_KERNELS_SEARCH_TILE_H
#define NOCK_COMPUTE_KERNELS_SEARCH_TILE_H

#include "compute/kernels/string/rows.h"
#include "simd/marks.h"

#define MOST_TILE_ROWS 2048

/* Enough for the bitmaps of a small call, which then allocates nothing. */
#define OWN_TILE_WORDS 1024

/* Whole words of rows whose bytes and bitmaps stay in the first cache, unless the rows are long. */
typedef struct text_tile {
    nock_context *ctx;
    const nock_span *all;
    int64_t bitmap_count;
    int64_t first; /* of `rows`, in `all` */
    nock_span rows;
    const uint8_t *data; /* of the first row */
    int64_t size;
    int64_t words; /* of one bitmap */
    uint64_t *bitmaps;
    uint64_t *allocated;
    uint64_t own[OWN_TILE_WORDS];
} text_tile;

/* Before the tile that starts at row `first`, a multiple of 8. It must be cleared. */
void text_tile_start(text_tile *tile, const kernel_run *run, int64_t first, int64_t bitmap_count);

static inline bool text_tile_has_next(const text_tile *tile)
{
    return tile->first + tile->rows.length < tile->all->length;
}

NOCK_MUST_CHECK nock_status text_tile_next(text_tile *tile, nock_error *err);

static inline void text_tile_clear(text_tile *tile)
{
    memory_free(tile->allocated);
}

static inline uint64_t *text_tile_bitmap(const text_tile *tile, int64_t index)
{
    return tile->bitmaps + index * tile->words;
}

/* Marks where each match of a needle starts, as a search of each row from its start finds them.
 * `before` gets their tally, and the result is how many there are. */
int64_t text_tile_matches(const text_tile *tile, const uint8_t *needle, int64_t size,
                          uint64_t *marks, int64_t *before);

#endif
