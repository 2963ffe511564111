/* From the descriptions of FSE tables and Huffman trees to tables for look-up. */
#include "io/zstd/tables.h"

#define OFFSET_CODES 32

typedef struct distribution {
    int log;
    int count;
    int16_t shares[FSE_MOST_SYMBOLS];
} distribution;

static const distribution predefined[] = {
    [LITERAL_LENGTHS] = {6, 36, {4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1,  1,  2,  2,
                                 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, -1, -1, -1, -1}},
    [OFFSETS] = {5, 29, {1, 1, 1, 1, 1, 1, 2, 2, 2, 1,  1,  1,  1,  1, 1,
                         1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1}},
    [MATCH_LENGTHS] = {6, 53, {1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1,  1,  1,  1,  1,  1,  1, 1,
                               1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,  1,  1,  1,  1,  1,  1, 1,
                               1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1}},
};

/* Zeros follow the end. */
static int peek_bits(zstd_bytes in, int64_t at, int count)
{
    return (int)(bits_load((bits){in.next}, at, 8 * in.size - at) & low_bits(count));
}

static bool read_shares(zstd_bytes *in, int most_log, int most_count, distribution *out)
{
    int64_t at = 4;
    *out = (distribution){5 + peek_bits(*in, 0, 4)};
    if (out->log > most_log)
        return false;

    for (int left = 1 << out->log; left > 0;) {
        int width = highest_bit(left + 1);
        int large = left + 2 - (1 << width);
        int word = peek_bits(*in, at, width + 1);
        int value = word & ((1 << width) - 1);
        bool is_long = value >= (1 << width) - large;
        int share = value + (is_long && word != value ? large : 0) - 1;
        if (out->count >= most_count)
            return false;
        at += width + is_long;
        out->shares[out->count++] = (int16_t)share;
        left -= share < 0 ? 1 : share;
        for (int zeros = 3; share == 0 && zeros == 3 && out->count < most_count; at += 2) {
            zeros = peek_bits(*in, at, 2);
            out->count += zeros;
        }
    }
    return zstd_split(in, bits_byte_count(at), &(zstd_bytes){0});
}

/* `meanings` has the base and the extra bits of each symbol. */
static void fill_cells(const distribution *given, const fse_cell *meanings, fse_cell *cells)
{
    uint8_t symbols[1 << FSE_LARGEST_LOG];
    int ranks[FSE_MOST_SYMBOLS];
    int log = given->log;

    zstd_spread_symbols(given->shares, given->count, log, symbols);
    for (int i = 0; i < given->count; i++)
        ranks[i] = given->shares[i] < 0 ? 1 : given->shares[i];
    for (int i = 0; i < 1 << log; i++) {
        int rank = ranks[symbols[i]]++;
        int count = log - highest_bit(rank);
        cells[i] = meanings[symbols[i]];
        cells[i].next = (uint16_t)((rank << count) - (1 << log));
        cells[i].state_bits = (uint8_t)count;
    }
}

bool zstd_read_table(zstd_bytes *in, int mode, int kind, sequence_run *run)
{
    static const int counts[] = {LITERAL_CODES, OFFSET_CODES, MATCH_CODES};
    static const uint32_t firsts[] = {0, 1, SHORTEST_MATCH};
    fse_cell meanings[FSE_MOST_SYMBOLS];
    distribution given = predefined[kind];
    int64_t symbol;

    if (mode == TABLE_SAME)
        return run->logs[kind] >= 0;
    for (uint32_t i = 0, base = firsts[kind]; i < (uint32_t)counts[kind]; i++) {
        uint8_t extra = kind == OFFSETS         ? (uint8_t)i
                        : kind == MATCH_LENGTHS ? zstd_match_extra_bits[i]
                                                : zstd_literal_extra_bits[i];
        meanings[i] = (fse_cell){base, .extra_bits = extra};
        base += UINT32_C(1) << extra;
    }
    if (mode == TABLE_ONE_SYMBOL) {
        if (!zstd_number(in, 1, &symbol) || symbol >= counts[kind])
            return false;
        run->tables[kind][0] = meanings[symbol];
        run->logs[kind] = 0;
        return true;
    }
    if (mode == TABLE_DESCRIBED &&
        !read_shares(in, FSE_LARGEST_LOG - (kind == OFFSETS), counts[kind], &given))
        return false;
    fill_cells(&given, meanings, run->tables[kind]);
    run->logs[kind] = given.log;
    return true;
}

double zstd_share_of_repeats(zstd_bytes in)
{
    distribution given;
    int64_t modes;
    int64_t symbol;
    if (!zstd_number(&in, 1, &modes) || (modes >> 4 & 3) != TABLE_DESCRIBED ||
        !zstd_number(&in, modes >> 6 == TABLE_ONE_SYMBOL, &symbol) ||
        (modes >> 6 == TABLE_DESCRIBED &&
         !read_shares(&in, FSE_LARGEST_LOG, LITERAL_CODES, &given)) ||
        !read_shares(&in, FSE_LARGEST_LOG, OFFSET_CODES, &given))
        return -1;
    return (double)(max_int64(given.shares[0], 0) + max_int64(given.shares[1], 0)) /
           (1 << given.log);
}

/* Two states take turns until the bits run out. Returns the number of weights, or 0. */
static int read_coded_weights(zstd_bytes in, uint8_t weights[256])
{
    fse_cell meanings[HUFFMAN_LONGEST + 1];
    fse_cell cells[1 << WEIGHTS_LOG];
    distribution given;
    backward_stream stream;

    if (!read_shares(&in, WEIGHTS_LOG, COUNT_OF(meanings), &given) ||
        !zstd_open_stream(in, &stream))
        return 0;
    for (uint32_t i = 0; i < COUNT_OF(meanings); i++)
        meanings[i] = (fse_cell){i};
    fill_cells(&given, meanings, cells);
    uint64_t state = backward_take(&stream, given.log);
    uint64_t other = backward_take(&stream, given.log);
    for (int count = 0; count < 254 && stream.left >= 0;) {
        fse_cell cell = cells[state];
        weights[count++] = (uint8_t)cell.base;
        state = other;
        other = cell.next + backward_take(&stream, cell.state_bits);
        if (stream.left < 0) {
            weights[count] = (uint8_t)cells[state].base;
            return count + 1;
        }
    }
    return 0;
}

static int read_weights(zstd_bytes *in, uint8_t weights[256])
{
    int64_t header;
    zstd_bytes body;
    if (!zstd_number(in, 1, &header) ||
        !zstd_split(in, header < 128 ? header : (header - 126) / 2, &body))
        return 0;
    if (header < 128)
        return read_coded_weights(body, weights);
    for (int i = 0; i < header - 127; i++)
        weights[i] = body.next[i / 2] >> (i % 2 ? 0 : 4) & 15;
    return (int)header - 127;
}

bool zstd_read_tree(zstd_bytes *in, huffman_table *out)
{
    uint8_t weights[256];
    int starts[16] = {0};
    int total = 0;
    int count = read_weights(in, weights);

    for (int i = 0; i < count; i++)
        total += 1 << weights[i] >> 1;
    if (total == 0 || total >= 1 << HUFFMAN_LONGEST)
        return false;
    int longest = highest_bit(total) + 1;
    int rest = (1 << longest) - total;
    weights[count++] = (uint8_t)(highest_bit(rest) + 1);
    for (int i = 0; i < count; i++)
        starts[weights[i]]++;
    if ((rest & (rest - 1)) != 0 || starts[1] == 0)
        return false;

    int scale = HUFFMAN_LONGEST - longest;
    for (int weight = 1, start = 0; weight <= longest; weight++) {
        int size = starts[weight] << (weight - 1 + scale);
        memset(out->lengths + start, longest + 1 - weight, size);
        starts[weight] = start;
        start += size;
    }
    for (int i = 0; i < count; i++) {
        int size = 1 << weights[i] >> 1 << scale;
        memset(out->bytes + (size ? starts[weights[i]] : 0), i, size);
        starts[weights[i]] += size;
    }
    return true;
}
