/* FSE tables, Huffman trees, and a block's literals. */
#include "io/zstd/codes.h"

/* Fewer literals seldom repay a tree. */
#define FEWEST_TO_CODE 64

/* So many literals are looked at to tell noise, in which no byte has twice its share. */
#define NOISE_SAMPLE 4096
#define NOISE_PEAK (NOISE_SAMPLE / 128 + 4)

/* A code is used again while its ratio stays this close to the first. */
#define MOST_DRIFT 0.002

#define MOST_PLAIN_WEIGHTS 128

static void share_out(const uint32_t *counts, int symbols, int64_t total, int log, int16_t *shares)
{
    int64_t excess = -(INT64_C(1) << log);
    for (int i = 0; i < symbols; i++) {
        int64_t share = (((int64_t)counts[i] << log) + total / 2) / total;
        shares[i] = (int16_t)max_int64(share, counts[i] > 0);
        excess += shares[i];
    }
    while (excess != 0) {
        int largest = 0;
        for (int i = 1; i < symbols; i++)
            largest = shares[i] > shares[largest] ? i : largest;
        int64_t cut = min_int64(excess, divide_up(shares[largest], 4));
        shares[largest] = (int16_t)(shares[largest] - cut);
        excess -= cut;
    }
}

static void make_states(const int16_t *shares, int symbols, int log, fse_code *code)
{
    uint8_t cells[1 << FSE_LARGEST_LOG];
    int next[FSE_MOST_SYMBOLS];

    code->log = log;
    zstd_spread_symbols(shares, symbols, log, cells);
    for (int i = 0, first = 0; i < symbols; first += shares[i++]) {
        int most_bits = log - highest_bit(shares[i] | 1);
        next[i] = first;
        code->symbols[i].bias = (most_bits << 16) - (shares[i] << most_bits);
        code->symbols[i].place = first - shares[i];
    }
    for (int cell = 0; cell < 1 << log; cell++)
        code->states[next[cells[cell]]++] = (uint16_t)((1 << log) + cell);
    for (int i = 0; i < symbols; i++)
        code->symbols[i].start = shares[i] ? code->states[next[i] - shares[i]] : 0;
}

static uint8_t *put_shares(uint8_t *out, const int16_t *shares, int log)
{
    bit_writer writer = {out};
    bit_writer_add(&writer, log - 5, 4);
    for (int left = 1 << log; left > 0;) {
        int share = *shares++;
        int width = highest_bit(left + 1);
        int large = left + 2 - (1 << width);
        int value = share + 1;
        bit_writer_add(&writer, value < 1 << width ? value : value - large + (1 << width),
                       width + (value >= (1 << width) - large));
        left -= share;
        for (int zeros = 3; share == 0 && zeros == 3;) {
            for (zeros = 0; zeros < 3 && *shares == 0; zeros++)
                shares++;
            bit_writer_add(&writer, zeros, 2);
        }
        bit_writer_flush(&writer);
    }
    return writer.next + (writer.count > 0);
}

uint8_t *zstd_put_table(uint8_t *out, const uint32_t *counts, int symbols, int log, fse_code *code)
{
    int16_t shares[FSE_MOST_SYMBOLS + 1] = {0};
    int64_t total = 0;
    int last = 0;
    for (int i = 0; i < symbols; i++) {
        total += counts[i];
        last = counts[i] ? i : last;
    }
    log = counts[last] == total ? 0 : log;
    share_out(counts, symbols, max_int64(total, 1), log, shares);
    make_states(shares, symbols, log, code);
    *out = (uint8_t)last;
    return log == 0 ? out + 1 : put_shares(out, shares, log);
}

/* Each key is a count above its byte. */
static void sort_keys(uint32_t keys[256], int count)
{
    enum { DIGIT = 6 };
    uint32_t sorted[256];
    for (int shift = 8; shift < 8 + 3 * DIGIT; shift += DIGIT) {
        int starts[(1 << DIGIT) + 1] = {0};
        for (int i = 0; i < count; i++)
            starts[(keys[i] >> shift & low_bits(DIGIT)) + 1]++;
        for (int i = 0; i < 1 << DIGIT; i++)
            starts[i + 1] += starts[i];
        for (int i = 0; i < count; i++)
            sorted[starts[keys[i] >> shift & low_bits(DIGIT)]++] = keys[i];
        memcpy(keys, sorted, count * sizeof *keys);
    }
}

/* Huffman's depths for sorted counts that are raised to `least`. Returns the greatest. */
static int find_depths(const uint32_t *keys, int count, uint32_t least, uint8_t lengths[256])
{
    uint32_t weights[2 * 256];
    uint16_t parents[2 * 256];
    uint8_t depths[2 * 256];
    int root = 2 * count - 2;

    for (int i = 0; i < count; i++)
        weights[i] = (uint32_t)max_int64(keys[i] >> 8, least);
    for (int leaf = 0, inner = count, made = count; made <= root; made++) {
        weights[made] = 0;
        for (int side = 0; side < 2; side++) {
            bool takes_leaf = leaf < count && (inner == made || weights[leaf] <= weights[inner]);
            int child = takes_leaf ? leaf++ : inner++;
            weights[made] += weights[child];
            parents[child] = (uint16_t)made;
        }
    }
    depths[root] = 0;
    for (int i = root - 1; i >= 0; i--)
        depths[i] = depths[parents[i]] + 1;
    for (int i = 0; i < count; i++)
        lengths[keys[i] & 0xFF] = depths[i];
    return depths[0];
}

/* Returns the length of the longest word, or 0 if there are not two different bytes. */
static int make_code(const uint32_t counts[256], int64_t total, huffman_code *code)
{
    uint32_t keys[256];
    int next[HUFFMAN_LONGEST + 2] = {0};
    int count = 0;
    int longest = INT32_MAX;

    for (int byte = 0; byte < 256; byte++) {
        keys[count] = counts[byte] << 8 | byte;
        count += counts[byte] > 0;
    }
    if (count < 2)
        return 0;
    sort_keys(keys, count);
    memset(code, 0, sizeof *code);
    for (int64_t least = total >> HUFFMAN_LONGEST; longest > HUFFMAN_LONGEST;
         least += least / 2 + 1)
        longest = find_depths(keys, count, (uint32_t)least, code->lengths);

    /* The longest words come first, and those of one length go in the order of their bytes. */
    for (int byte = 0; byte < 256; byte++)
        next[code->lengths[byte]]++;
    for (int length = longest, first = 0; length > 0; length--) {
        int end = first + next[length];
        next[length] = first;
        first = end / 2;
    }
    for (int byte = 0; byte < 256; byte++)
        code->words[byte] = (uint16_t)next[code->lengths[byte]]++;
    return longest;
}

/* NULL for the few trees that the format cannot describe. */
static uint8_t *put_tree(uint8_t *out, const huffman_code *code, int longest)
{
    uint8_t weights[256] = {0};
    uint32_t counts[HUFFMAN_LONGEST + 1] = {0};
    fse_code table;
    int count = 255; /* the last weight is implied */

    while (code->lengths[count] == 0)
        count--;
    for (int i = 0; i < count; i++) {
        weights[i] = code->lengths[i] ? (uint8_t)(longest + 1 - code->lengths[i]) : 0;
        counts[weights[i]]++;
    }
    if (count <= MOST_PLAIN_WEIGHTS) {
        *out++ = (uint8_t)(127 + count);
        for (int i = 0; i < count; i += 2)
            *out++ = (uint8_t)(weights[i] << 4 | weights[i + 1]);
        return out;
    }

    bit_writer writer = {zstd_put_table(out + 1, counts, COUNT_OF(counts), WEIGHTS_LOG, &table)};
    uint64_t states[2];
    for (int i = count - 1; i >= 0; i--) {
        states[i & 1] = i >= count - 2 ? table.symbols[weights[i]].start
                                       : fse_put(&writer, &table, states[i & 1], weights[i]);
        bit_writer_flush(&writer);
    }
    bit_writer_add(&writer, states[1] & low_bits(table.log), table.log);
    bit_writer_add(&writer, states[0] & low_bits(table.log), table.log);
    uint8_t *end = bit_writer_close(&writer);
    *out = (uint8_t)(end - out - 1);
    return table.log > 0 && end - out <= MOST_PLAIN_WEIGHTS ? end : NULL;
}

/* Returns the greatest count. Four tables keep a run of one byte from waiting on itself. */
static uint32_t count_bytes(const uint8_t *bytes, int64_t size, uint32_t counts[256])
{
    uint32_t lanes[4][256] = {0};
    uint32_t peak = 0;
    int64_t at = 0;
    for (; at + 8 <= size; at += 8) {
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++)
            lanes[i % 4][bytes[at + i]]++;
    }
    for (; at < size; at++)
        lanes[0][bytes[at]]++;
    for (int byte = 0; byte < 256; byte++) {
        counts[byte] = lanes[0][byte] + lanes[1][byte] + lanes[2][byte] + lanes[3][byte];
        peak = counts[byte] > peak ? counts[byte] : peak;
    }
    return peak;
}

static bool is_noise(const uint8_t *literals, int64_t count)
{
    uint32_t counts[256];
    return count >= 8 * NOISE_SAMPLE && count_bytes(literals, NOISE_SAMPLE, counts) <= NOISE_PEAK &&
           count_bytes(literals + count - NOISE_SAMPLE, NOISE_SAMPLE, counts) <= NOISE_PEAK;
}

static uint8_t *put_plain(uint8_t *out, int kind, const uint8_t *literals, int64_t count)
{
    uint64_t header = count < 32 ? kind | count << 3 : kind | 3 << 2 | count << 4;
    memcpy(out, &header, sizeof header);
    return mempcpy(out + (count < 32 ? 1 : 3), literals, kind == LITERALS_RAW ? count : 1);
}

#define CODED_HEADER_BYTES 5

/* Writes four streams from `next` on, and then the header at `out`. */
static uint8_t *put_coded(uint8_t *out, uint8_t *next, const huffman_code *code,
                          const uint8_t *literals, int64_t count)
{
    int kind = next > out + CODED_HEADER_BYTES ? LITERALS_WITH_TREE : LITERALS_SAME_TREE;
    int64_t quarter = divide_up(count, 4);
    uint8_t *sizes = next;

    next += 3 * sizeof(uint16_t);
    for (int64_t i = 0; i < 4; i++) {
        uint8_t *end = entropy()->put_literals(next, code, literals + i * quarter,
                                               min_int64(quarter, count - i * quarter));
        if (i < 3)
            memcpy(sizes + i * sizeof(uint16_t), &(int64_t){end - next}, sizeof(uint16_t));
        next = end;
    }
    uint64_t header = kind | 3 << 2 | count << 4 | (next - out - CODED_HEADER_BYTES) << 22;
    memcpy(out, &header, CODED_HEADER_BYTES);
    return next;
}

uint8_t *zstd_put_literals(uint8_t *out, literal_coder *coder, const uint8_t *literals,
                           int64_t count)
{
    uint32_t counts[256];
    uint8_t *end;
    if (count < FEWEST_TO_CODE)
        return put_plain(out, LITERALS_RAW, literals, count);

    if (coder->ratio > 0) {
        end = put_coded(out, out + CODED_HEADER_BYTES, &coder->code, literals, count);
        double drift = (double)(end - out) / (double)count / coder->ratio - 1;
        if (drift < MOST_DRIFT && drift > -4 * MOST_DRIFT)
            return end;
        coder->has_drifted = true;
        coder->ratio = 0;
    }
    if (is_noise(literals, count))
        return put_plain(out, LITERALS_RAW, literals, count);
    if (count_bytes(literals, count, counts) == count)
        return put_plain(out, LITERALS_REPEATED, literals, count);

    int longest = make_code(counts, count, &coder->code);
    int64_t bit_count = 0;
    for (int byte = 0; byte < 256; byte++)
        bit_count += (int64_t)counts[byte] * coder->code.lengths[byte];
    end = put_tree(out + CODED_HEADER_BYTES, &coder->code, longest);
    /* Plain literals are far quicker to read, which is worth a little room. */
    if (!end || (end - out) + bit_count / 8 + 10 > count - count / 64)
        return put_plain(out, LITERALS_RAW, literals, count);

    end = put_coded(out, end, &coder->code, literals, count);
    if (!coder->has_drifted && !memchr(coder->code.lengths, 0, sizeof coder->code.lengths))
        coder->ratio = (double)(end - out) / (double)count;
    return end;
}
