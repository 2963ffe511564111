/* Constants of the Zstandard format, from RFC 8878. */
#ifndef NOCK_IO_ZSTD_FORMAT_H
#define NOCK_IO_ZSTD_FORMAT_H

#include "base/integer.h"
#include "simd/entropy.h"

#define FRAME_MAGIC UINT32_C(0xFD2FB528)
#define BLOCK_BYTES (INT64_C(128) << 10)
#define BLOCK_HEADER_BYTES 3
#define SHORTEST_MATCH 3
#define LITERAL_CODES 36
#define MATCH_CODES 53
#define WEIGHTS_LOG 6
#define LONG_SEQUENCE_COUNT 0x7F00

enum { BLOCK_RAW, BLOCK_REPEATED, BLOCK_COMPRESSED };
enum { LITERALS_RAW, LITERALS_REPEATED, LITERALS_WITH_TREE, LITERALS_SAME_TREE };
enum { TABLE_PREDEFINED, TABLE_ONE_SYMBOL, TABLE_DESCRIBED, TABLE_SAME };

/* By code. Each code's lengths follow on from those of the one before. */
extern const uint8_t zstd_literal_extra_bits[LITERAL_CODES];
extern const uint8_t zstd_match_extra_bits[MATCH_CODES];

static inline int highest_bit(uint64_t value)
{
    return 63 - __builtin_clzll(value);
}

/* The symbol of each of an FSE table's 2^log cells. A share of -1 stands for less than one. */
void zstd_spread_symbols(const int16_t *shares, int count, int log, uint8_t *cells);

#endif
