/* Tiles of strings, and the matches of a plain pattern in one. */
#include "compute/kernels/search/tile.h"

#include "base/context.h"

#define TILE_BYTES 16384

/* With fewer matches than one in this many rows, finding the row of each costs least. */
#define SPARSE_MATCHES 8

void text_tile_start(text_tile *tile, const kernel_run *run, int64_t first, int64_t bitmap_count)
{
    tile->ctx = run->ctx;
    tile->all = &run->operands[0];
    tile->bitmap_count = bitmap_count;
    tile->first = first;
    tile->rows.length = 0;
    tile->allocated = NULL;
}

nock_status text_tile_next(text_tile *tile, nock_error *err)
{
    CHECK(context_check_cancelled(tile->ctx, err));
    const nock_span *all = tile->all;
    int64_t first = tile->first + tile->rows.length;
    int64_t start = string_offset(all, first);
    int64_t most = min_int64(all->length - first, MOST_TILE_ROWS);
    int64_t count = 64;
    while (count < most &&
           string_offset(all, first + min_int64(count + 64, most)) - start <= TILE_BYTES)
        count += 64;

    tile->first = first;
    tile->rows = nock_span_slice(all, first, min_int64(count, most));
    tile->data = string_data(all) + start;
    tile->size = string_bytes(&tile->rows);
    tile->words = mark_words(tile->size);
    int64_t needed = tile->words * tile->bitmap_count * (int64_t)sizeof(uint64_t);
    if (needed > (tile->allocated ? memory_size(tile->allocated) : (int64_t)sizeof tile->own)) {
        memory_free(tile->allocated);
        tile->allocated = memory_allocate(tile->ctx, needed + needed / 8, err);
        if (!tile->allocated)
            return NOCK_ERROR_MEMORY;
    }
    tile->bitmaps = tile->allocated ? tile->allocated : tile->own;
    return NOCK_OK;
}

static bool may_overlap(const uint8_t *needle, int64_t size)
{
    for (int64_t shift = 1; shift < size; shift++) {
        if (needle[shift] == needle[0] && memcmp(needle, needle + shift, size - shift) == 0)
            return true;
    }
    return false;
}

/* Unmarks each match that runs past the end of its row, or starts inside the one before. */
static void drop_one_by_one(const text_tile *tile, int64_t size, uint64_t *marks)
{
    int64_t first = string_offset(&tile->rows, 0);
    int64_t row = 0;
    int64_t free_from = 0;
    for (int64_t word = 0; word < tile->words; word++) {
        for (uint64_t left = marks[word]; left; left &= left - 1) {
            int64_t place = first + 64 * word + __builtin_ctzll(left);
            row = string_row_at(&tile->rows, row, place);
            if (place >= free_from && place + size <= string_offset(&tile->rows, row + 1))
                free_from = place + size;
            else
                marks[word] ^= left & -left;
        }
    }
}

/* Unmarks each match that has the end of a row before its own last byte. */
static void drop_by_row_ends(const text_tile *tile, int64_t size, uint64_t *restrict marks,
                             uint64_t *restrict ends)
{
    int64_t words = tile->words - 1;
    simd()->marks->row_ends[tile->rows.width == 8](tile->rows.values, tile->rows.length, ends);
    for (int64_t shift = 0; shift < size - 1; shift++) {
        for (int64_t word = 0; word < words; word++)
            marks[word] &= ~(ends[word] >> shift | ends[word + 1] << 1 << (63 - shift));
    }
}

int64_t text_tile_matches(const text_tile *tile, const uint8_t *needle, int64_t size,
                          uint64_t *marks, int64_t *before)
{
    const simd_marks *routines = simd()->marks;
    routines->needle(tile->data, tile->size, needle, size, marks);
    int64_t count = routines->tally(marks, tile->words, before);
    if (count == 0 || size == 1)
        return count;
    if (count < tile->rows.length / SPARSE_MATCHES || may_overlap(needle, size))
        drop_one_by_one(tile, size, marks);
    else
        drop_by_row_ends(tile, size, marks, (uint64_t *)before);
    return routines->tally(marks, tile->words, before);
}
