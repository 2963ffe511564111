/* A block's matches are a mask with a bit for each byte, and all have the same offset, which then
 * costs no bits. */
#include "io/zstd/values.h"

#include "base/hash.h"
#include "base/memory.h"
#include "io/zstd/codes.h"

#define BLOCK_WORDS (BLOCK_BYTES / 64)
#define MOST_SEQUENCES (BLOCK_BYTES / (1 + SHORTEST_MATCH) + 1)

/* The mask is turned into positions by pieces that stay in the first cache. */
#define PIECE_BYTES 2048

/* Lengths below this are looked up, and each code above it covers a power of two. */
#define LISTED_LENGTHS 128

/* If giving all values of a block the same literal bytes adds no more than this part of them, the
 * sequences are all alike and cost nothing. */
#define UNIFORM_SHARE 8

#define RECURRENCE_SAMPLES 512
#define RECURRENCE_SPAN (INT64_C(512) << 10)
#define FEWEST_RECURRENCES 6

typedef struct length_codes {
    const uint8_t *extra_bits;
    int count;
    uint8_t listed[LISTED_LENGTHS];
    uint32_t bases[FSE_MOST_SYMBOLS];
    uint32_t counts[FSE_MOST_SYMBOLS];
    fse_code code;
} length_codes;

struct zstd_values {
    length_codes literal_lengths;
    length_codes match_lengths; /* less SHORTEST_MATCH */
    literal_coder coder;
    uint64_t is_literal[BLOCK_WORDS + 2];
    int64_t edges[PIECE_BYTES + 1];
    coded_sequence sequences[MOST_SEQUENCES];
    uint8_t literals[BLOCK_BYTES];
    uint8_t block[LITERALS_ROOM + 7 * MOST_SEQUENCES];
};

static void list_lengths(length_codes *codes, const uint8_t *extra_bits, int count)
{
    codes->extra_bits = extra_bits;
    codes->count = count;
    for (uint32_t code = 0, base = 0; code < (uint32_t)count; base += 1 << extra_bits[code++]) {
        codes->bases[code] = base;
        if (base < LISTED_LENGTHS)
            memset(codes->listed + base, (int)code, (size_t)1 << extra_bits[code]);
    }
}

zstd_values *zstd_values_create(nock_context *ctx, nock_error *err)
{
    zstd_values *self = memory_allocate(ctx, sizeof *self, err);
    if (self) {
        list_lengths(&self->literal_lengths, zstd_literal_extra_bits, LITERAL_CODES);
        list_lengths(&self->match_lengths, zstd_match_extra_bits, MATCH_CODES);
    }
    return self;
}

ALWAYS_INLINE uint8_t code_of(const length_codes *codes, uint32_t length)
{
    return LIKELY(length < LISTED_LENGTHS) ? codes->listed[length]
                                           : (uint8_t)(codes->count - 17 + highest_bit(length));
}

ALWAYS_INLINE coded_sequence code_sequence(const zstd_values *self, uint32_t literals,
                                           uint32_t match)
{
    uint8_t first = code_of(&self->literal_lengths, literals);
    uint8_t second = code_of(&self->match_lengths, match - SHORTEST_MATCH);
    uint32_t extra = match - SHORTEST_MATCH - self->match_lengths.bases[second];
    extra =
        extra << zstd_literal_extra_bits[first] | (literals - self->literal_lengths.bases[first]);
    return (coded_sequence){extra, first, second};
}

/* Marks the bytes that are in no match, and returns their number. The first always is one, since a
 * sequence without literals means another offset. `known` bytes before these may be read. */
static int64_t mark_literals(zstd_values *self, const uint8_t *bytes, int64_t size, int64_t known,
                             int distance)
{
    uint64_t *words = self->is_literal;
    int64_t count = divide_up(size, 64);
    int64_t first = known >= distance ? 0 : min_int64(64, size);

    words[0] = words[count - 1] = words[count] = 0;
    for (int64_t at = distance; at < first; at++)
        words[0] |= (uint64_t)(bytes[at] == bytes[at - distance]) << at;
    if (first < size)
        simd()->compare[NUMBER_UINT8](COMPARE_EQUAL, bytes + first, bytes + first - distance, false,
                                      size - first, (uint8_t *)(words + first / 64));
    words[0] &= ~UINT64_C(1);

    uint64_t before = 0;
    for (int64_t i = 0; i < count; i++) {
        uint64_t same = words[i];
        uint64_t next = words[i + 1];
        uint64_t starts = same & (same >> 1 | next << 63) & (same >> 2 | next << 62);
        words[i] = ~(starts | starts << 1 | before >> 63 | starts << 2 | before >> 62);
        before = starts;
    }
    words[count] = ~UINT64_C(0);
    return simd()->bits_count((bits){(const uint8_t *)words}, size);
}

/* How many low bytes of each value hold all the literals. */
static int literal_lanes(const zstd_values *self, int64_t size, int width)
{
    uint64_t any = 0;
    for (int64_t i = 0; i < size / 64; i++)
        any |= self->is_literal[i];
    any |= self->is_literal[size / 64] & low_bits(size % 64);
    for (int shift = 32; shift >= width; shift /= 2)
        any |= any >> shift;
    return highest_bit((any & low_bits(width)) | 1) + 1;
}

static void make_uniform(zstd_values *self, int64_t size, int width, int lanes)
{
    uint64_t word = low_bits(lanes);
    for (int shift = width; shift < 64; shift *= 2)
        word |= word << shift;
    for (int64_t i = 0; i < divide_up(size, 64); i++)
        self->is_literal[i] = word;
}

/* Lists and counts the sequences of the mask, whose bit after the last is set. */
static int64_t list_sequences(zstd_values *self, int64_t size)
{
    coded_sequence *next = self->sequences;
    uint64_t changes[PIECE_BYTES / 64];
    uint64_t before = 1;
    int64_t end = 0;     /* of the last match */
    int64_t pending = 0; /* 1 while a match has begun */

    for (int64_t at = 0; at <= size; at += PIECE_BYTES) {
        int64_t count = min_int64(size + 1 - at, PIECE_BYTES);
        for (int64_t i = 0; i < divide_up(count, 64); i++) {
            uint64_t word = self->is_literal[at / 64 + i];
            changes[i] = word ^ (word << 1 | before);
            before = word >> 63;
        }
        bits mask = {(const uint8_t *)changes};
        int64_t found = simd()->bits_count(mask, count);
        if (found == 0)
            continue;
        simd()->mask_to_rows(mask, count, found, at, self->edges + pending);
        found += pending;
        for (const int64_t *edge = self->edges; edge + 1 < self->edges + found; edge += 2) {
            coded_sequence sequence =
                code_sequence(self, (uint32_t)(edge[0] - end), (uint32_t)(edge[1] - edge[0]));
            self->literal_lengths.counts[sequence.literals]++;
            self->match_lengths.counts[sequence.match]++;
            *next++ = sequence;
            end = edge[1];
        }
        pending = found % 2;
        self->edges[0] = self->edges[found - 1];
    }
    return next - self->sequences;
}

static uint8_t *put_lengths_table(uint8_t *out, length_codes *codes, int64_t count, int *mode)
{
    int log = count < 1024 ? 7 : FSE_LARGEST_LOG;
    out = zstd_put_table(out, codes->counts, codes->count, log, &codes->code);
    for (int i = 0; i < codes->count; i++)
        codes->code.symbols[i].extra_bits = codes->extra_bits[i];
    *mode = codes->code.log ? TABLE_DESCRIBED : TABLE_ONE_SYMBOL;
    return out;
}

/* Only the first `listed` sequences take any bits. An `offset` of 0 repeats the last one; any other
 * is for a lone sequence. */
static uint8_t *put_sequences(uint8_t *out, zstd_values *self, int64_t count, int64_t listed,
                              int offset)
{
    int modes[2];
    if (count >= LONG_SEQUENCE_COUNT) {
        *out++ = 255;
        out = mempcpy(out, &(int64_t){count - LONG_SEQUENCE_COUNT}, sizeof(uint16_t));
    } else {
        *out = (uint8_t)(128 + (count >> 8));
        out += count >= 128;
        *out++ = (uint8_t)count;
    }
    if (count == 0)
        return out;

    uint8_t *next = put_lengths_table(out + 1, &self->literal_lengths, count, &modes[0]);
    int offset_code = offset ? highest_bit(offset + 3) : 0;
    *next++ = (uint8_t)offset_code;
    next = put_lengths_table(next, &self->match_lengths, count, &modes[1]);
    *out = (uint8_t)(modes[0] << 6 | TABLE_ONE_SYMBOL << 4 | modes[1] << 2);
    if (!offset)
        return entropy()->put_sequences(next, &self->literal_lengths.code,
                                        &self->match_lengths.code, self->sequences, listed);

    bit_writer writer = {next};
    bit_writer_add(&writer, self->sequences->extra,
                   zstd_literal_extra_bits[self->sequences->literals] +
                       zstd_match_extra_bits[self->sequences->match]);
    bit_writer_add(&writer, (offset + 3) & low_bits(offset_code), offset_code);
    return bit_writer_close(&writer);
}

static int64_t find_bit(const uint64_t *words, int64_t from, int64_t size, bool wanted)
{
    uint64_t flip = wanted ? 0 : ~UINT64_C(0);
    for (int64_t at = from; at < size; at = (at | 63) + 1) {
        uint64_t word = (words[at / 64] ^ flip) >> at % 64;
        if (word)
            return min_int64(at + __builtin_ctzll(word), size);
    }
    return size;
}

/* Ends the block at the value where its first match does, and returns its new size. */
static int64_t keep_first_match(zstd_values *self, int64_t size, int width, int64_t *literals)
{
    int64_t start = find_bit(self->is_literal, 0, size, false);
    int64_t end = find_bit(self->is_literal, start, size, true);
    size = min_int64(size_align(end, width), size);
    self->is_literal[end / 64] |= ~UINT64_C(0) << end % 64;
    self->is_literal[end / 64 + 1] = ~UINT64_C(0);
    *literals = size - (end - start);
    return size;
}

typedef struct frame_writer {
    const uint8_t *bytes;
    int64_t size;
    int width;
    int distance;
    int64_t done;
    bool knows_distance; /* a reader has it as its last offset */
} frame_writer;

/* Fills `self->block` from some of the next `*size` bytes, and returns its length. */
static int64_t compress_block(zstd_values *self, frame_writer *frame, int64_t *size)
{
    const uint8_t *bytes = frame->bytes + frame->done;
    int width = frame->width;
    int64_t literals = mark_literals(self, bytes, *size, frame->done, frame->distance);
    int64_t count = *size / width;
    int64_t listed = 1;
    bool is_first = !frame->knows_distance && literals < *size;

    memset(self->literal_lengths.counts, 0, sizeof self->literal_lengths.counts);
    memset(self->match_lengths.counts, 0, sizeof self->match_lengths.counts);
    if (is_first)
        *size = keep_first_match(self, *size, width, &literals);

    int lanes = literal_lanes(self, *size, width);
    if (!is_first && count > 0 && lanes + SHORTEST_MATCH <= width && lanes < 16 &&
        count * lanes <= literals + literals / UNIFORM_SHARE) {
        make_uniform(self, *size, width, lanes);
        literals = count * lanes;
        self->sequences[0] = code_sequence(self, lanes, width - lanes);
        self->literal_lengths.counts[self->sequences->literals] = 1;
        self->match_lengths.counts[self->sequences->match] = 1;
    } else {
        count = listed = literals < *size ? list_sequences(self, *size) : 0;
    }
    if (count > 0) {
        simd()->filter[0](bytes, (bits){(const uint8_t *)self->is_literal}, *size, literals,
                          self->literals);
        bytes = self->literals;
    }
    uint8_t *end = zstd_put_literals(self->block, &self->coder, bytes, literals);
    end = put_sequences(end, self, count, listed, is_first ? frame->distance : 0);

    /* The short block that sets the offset is kept even though it grows, as RFC 8878 allows. */
    int64_t length = end - self->block;
    if (length >= min_int64(*size + (is_first ? 32 : 0), BLOCK_BYTES)) {
        self->coder.ratio = 0;
        return 0;
    }
    frame->knows_distance |= is_first;
    return length;
}

int64_t zstd_values_compress(zstd_values *self, const uint8_t *bytes, int64_t size, int width,
                             int distance, uint8_t *out)
{
    /* The size takes four bytes, and the window is one block. */
    static const uint8_t descriptors[] = {2 << 6, (17 - 10) << 3};
    frame_writer frame = {bytes, size, width, distance, .knows_distance = distance == 1};
    uint8_t *next = mempcpy(out, &(uint32_t){FRAME_MAGIC}, sizeof(uint32_t));
    next = mempcpy(next, descriptors, sizeof descriptors);
    next = mempcpy(next, &size, sizeof(uint32_t));

    self->coder.ratio = 0;
    self->coder.has_drifted = false;
    while (frame.done < size) {
        int64_t left = size - frame.done;
        int64_t taken = left % width ? left % width : min_int64(left, BLOCK_BYTES);
        int64_t length = compress_block(self, &frame, &taken);
        const uint8_t *content = length ? self->block : bytes + frame.done;
        int kind = length ? BLOCK_COMPRESSED : BLOCK_RAW;
        length = length ? length : taken;
        frame.done += taken;
        next = mempcpy(next, &(int64_t){(frame.done == size) | kind << 1 | length << 3},
                       BLOCK_HEADER_BYTES);
        next = mempcpy(next, content, length);
    }
    return next - out;
}

/* Small numbers of either sign have runs of one byte, and others share bytes with the last. */
int zstd_values_distance(zstd_values *self, const uint8_t *bytes, int64_t size, int width)
{
    int64_t by_byte = mark_literals(self, bytes, size, 0, 1);
    return by_byte < mark_literals(self, bytes, size, 0, width) ? 1 : width;
}

static uint64_t hash_stretch(const uint8_t *bytes, int64_t length)
{
    uint64_t hash = 0;
    for (int64_t at = 0; at < length; at += 8) {
        uint64_t word;
        memcpy(&word, bytes + at, sizeof word);
        hash = hash_integer(hash, word & low_bits(8 * (length - at)));
    }
    return hash;
}

/* Among a sample, by the birthday effect. Runs and the zeros under nulls need no search. */
bool zstd_values_recur(const uint8_t *bytes, int64_t size, int width, int64_t length)
{
    uint32_t seen[8 * RECURRENCE_SAMPLES] = {0};
    int64_t step = (min_int64(size, RECURRENCE_SPAN) - length - 8) / width / RECURRENCE_SAMPLES;
    int64_t found = 0;

    for (int64_t i = 1; step > 0 && i < RECURRENCE_SAMPLES; i++) {
        int64_t row = i * step + (int64_t)((uint32_t)hash_integer(0, i) * (uint64_t)step >> 32);
        const uint8_t *stretch = bytes + row * width;
        uint64_t hash = hash_stretch(stretch, length);
        uint32_t *slot = &seen[hash % COUNT_OF(seen)];
        if (*slot == hash >> 32 && memcmp(stretch, stretch - width, length) != 0 &&
            memcmp(stretch, stretch + 1, length - 1) != 0)
            found++;
        *slot = (uint32_t)(hash >> 32);
    }
    return found >= FEWEST_RECURRENCES;
}
