/* Reading Zstandard's entropy tables. Each routine moves `in` past its table, and gives false if
 * that is not sound. */
#ifndef NOCK_IO_ZSTD_TABLES_H
#define NOCK_IO_ZSTD_TABLES_H

#include "io/zstd/format.h"
#include "simd/expansion.h"

/* Part of a frame, after its first 8 bytes. */
typedef struct zstd_bytes {
    const uint8_t *next;
    int64_t size;
} zstd_bytes;

/* Splits off the first `size` bytes, if there are so many. */
static inline bool zstd_split(zstd_bytes *in, int64_t size, zstd_bytes *out)
{
    if (size > in->size)
        return false;
    *out = (zstd_bytes){in->next, size};
    *in = (zstd_bytes){in->next + size, in->size - size};
    return true;
}

/* A little-endian number of up to 8 bytes. */
static inline bool zstd_number(zstd_bytes *in, int64_t size, int64_t *out)
{
    zstd_bytes digits;
    *out = 0;
    if (!zstd_split(in, size, &digits))
        return false;
    *out = (int64_t)bits_load((bits){digits.next}, 0, 8 * size);
    return true;
}

static inline bool zstd_open_stream(zstd_bytes in, backward_stream *out)
{
    if (in.size == 0 || in.next[in.size - 1] == 0)
        return false;
    *out = (backward_stream){in.next, 8 * (in.size - 1) + highest_bit(in.next[in.size - 1])};
    return true;
}

bool zstd_read_tree(zstd_bytes *in, huffman_table *out);

/* The part of a block's sequences that repeat an offset, by its tables at `in`; -1 if it has no
 * table of its own for offsets. */
double zstd_share_of_repeats(zstd_bytes in);

/* One of the run's three tables. A `log` of -1 says that a frame has not given it yet. */
bool zstd_read_table(zstd_bytes *in, int mode, int kind, sequence_run *run);

#endif
