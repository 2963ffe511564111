/* The tables and rules that the Zstandard format fixes. */
#include "io/zstd/format.h"

const uint8_t zstd_literal_extra_bits[LITERAL_CODES] = {[16] = 1, 1, 1, 1,  2,  2,  3,  3,  4,  6,
                                                        7,        8, 9, 10, 11, 12, 13, 14, 15, 16};
const uint8_t zstd_match_extra_bits[MATCH_CODES] = {[32] = 1, 1, 1, 1,  2,  2,  3,  3,  4,  4, 5,
                                                    7,        8, 9, 10, 11, 12, 13, 14, 15, 16};

void zstd_spread_symbols(const int16_t *shares, int count, int log, uint8_t *cells)
{
    int size = 1 << log;
    int step = size / 2 + size / 8 + 3;
    int end = size;
    int at = 0;

    for (int symbol = 0; symbol < count; symbol++) {
        if (shares[symbol] < 0)
            cells[--end] = (uint8_t)symbol;
    }
    for (int symbol = 0; symbol < count; symbol++) {
        for (int i = 0; i < shares[symbol]; i++) {
            cells[at] = (uint8_t)symbol;
            do
                at = (at + step) & (size - 1);
            while (at >= end);
        }
    }
}
