/* Frames and blocks. Literals do not depend on earlier output, so two blocks' are decoded at once.
 */
#include "io/zstd/expand.h"

#include "base/memory.h"
#include "io/zstd/sequences.h"

#define LARGEST_WINDOW_LOG 31
#define FEWEST_FOR_FOUR_STREAMS 6

/* About what we gain on libzstd, in cycles. It takes two short codes with one look-up. It is
 * quicker on sequences too, unless new and repeated offsets mix, which makes it mispredict its
 * branches. */
#define GAIN_ON_LONG_CODE 1.0
#define GAIN_ON_SHORT_CODE (-0.3)
#define GAIN_ON_REPEAT 10.0
#define GAIN_ON_SEQUENCE (-8.0)
#define GAIN_ON_EVEN_MIX 13.0
#define GAIN_ON_BLOCK (-2000.0)

typedef struct block {
    zstd_bytes rest; /* what follows the count of sequences */
    int literal_kind;
    int64_t literal_count;
    zstd_bytes literals;
    int stream_count; /* 0 unless the literals are coded */
    int64_t sequence_count;
    bool is_last;
} block;

struct zstd_expander {
    const simd_expansion *loops;
    const uint8_t *end; /* of the input */
    int64_t largest_block;
    const huffman_table *tree; /* the frame's latest, or NULL */
    sequence_run run;
    literal_lanes lanes[2];
    uint8_t literals[BLOCK_BYTES + LITERAL_SLACK];
};

zstd_expander *zstd_expander_create(nock_context *ctx, nock_error *err)
{
    zstd_expander *self = memory_allocate(ctx, sizeof *self, err);
    if (self)
        self->run.out = NULL;
    return self;
}

static bool open_streams(zstd_expander *self, const block *each, literal_lanes *lanes)
{
    zstd_bytes in = each->literals;
    int64_t sizes[4];
    int64_t share = divide_up(each->literal_count, each->stream_count);

    if (each->stream_count == 4 && each->literal_count < FEWEST_FOR_FOUR_STREAMS)
        return false;
    if (each->literal_kind == LITERALS_WITH_TREE ? !zstd_read_tree(&in, &lanes->table)
                                                 : !self->tree)
        return false;
    if (each->literal_kind == LITERALS_SAME_TREE && self->tree != &lanes->table)
        lanes->table = *self->tree;
    self->tree = &lanes->table;
    lanes->done = 0;

    for (int i = 0; i + 1 < each->stream_count; i++) {
        if (!zstd_number(&in, 2, &sizes[i]))
            return false;
    }
    for (int i = 0; i < each->stream_count; i++) {
        zstd_bytes stream;
        lanes->counts[i] = min_int64(share, each->literal_count - i * share);
        if (lanes->counts[i] <= 0 ||
            !zstd_split(&in, i + 1 < each->stream_count ? sizes[i] : in.size, &stream) ||
            !zstd_open_stream(stream, &lanes->streams[i]))
            return false;
    }
    return true;
}

static bool open_literals(const zstd_expander *self, block *each)
{
    static const int plain_sizes[] = {1, 2, 1, 3};
    static const int coded_widths[] = {10, 10, 14, 18};
    int64_t header;
    if (each->rest.size == 0)
        return false;
    int form = *each->rest.next >> 2 & 3;
    int width = coded_widths[form];
    each->literal_kind = *each->rest.next & 3;
    bool is_coded = each->literal_kind >= LITERALS_WITH_TREE;

    if (!zstd_number(&each->rest, is_coded ? (4 + 2 * width) / 8 : plain_sizes[form], &header))
        return false;
    each->literal_count =
        is_coded ? (int64_t)(header >> 4 & low_bits(width)) : header >> (3 + form % 2);
    each->stream_count = !is_coded ? 0 : form == 0 ? 1 : 4;
    int64_t size = is_coded                             ? header >> (4 + width)
                   : each->literal_kind == LITERALS_RAW ? each->literal_count
                                                        : 1;
    return each->literal_count <= self->largest_block &&
           zstd_split(&each->rest, size, &each->literals);
}

static bool read_sequence_count(zstd_bytes *in, int64_t *out)
{
    int64_t first;
    int64_t more;
    if (!zstd_number(in, 1, &first) || !zstd_number(in, (first >= 128) + (first == 255), &more))
        return false;
    *out = first < 128    ? first
           : first == 255 ? more + LONG_SEQUENCE_COUNT
                          : ((first - 128) << 8) + more;
    return (*out > 0) == (in->size > 0);
}

/* A raw or repeated block is taken as literals of that kind. */
static bool open_block(const zstd_expander *self, zstd_bytes *in, block *out)
{
    int64_t header;
    if (!zstd_number(in, BLOCK_HEADER_BYTES, &header) || header >> 3 > self->largest_block)
        return false;
    int kind = (int)(header >> 1 & 3);
    *out = (block){.literal_kind = kind, .literal_count = header >> 3, .is_last = header & 1};
    if (kind < BLOCK_COMPRESSED)
        return zstd_split(in, kind == BLOCK_REPEATED ? 1 : header >> 3, &out->literals);
    return kind == BLOCK_COMPRESSED && zstd_split(in, header >> 3, &out->rest) &&
           open_literals(self, out) && read_sequence_count(&out->rest, &out->sequence_count);
}

/* Finishes the lanes, and joins them at `out`. */
static bool take_coded(const zstd_expander *self, const block *each, literal_lanes *lanes,
                       uint8_t *out)
{
    if (each->stream_count == 4)
        self->loops->take_literals(lanes, 1);
    for (int i = 0; i < each->stream_count; i++) {
        backward_stream stream = lanes->streams[i];
        out = mempcpy(out, lanes->out[i], lanes->done);
        for (int64_t left = lanes->counts[i] - lanes->done; left > 0; left--) {
            if (stream.left <= 0)
                return false;
            uint64_t index = backward_peek(stream) >> (64 - HUFFMAN_LONGEST);
            *out++ = lanes->table.bytes[index];
            stream.left -= lanes->table.lengths[index];
        }
        if (stream.left != 0)
            return false;
    }
    return true;
}

static bool take_literals(const zstd_expander *self, const block *each, literal_lanes *lanes,
                          uint8_t *out)
{
    if (each->stream_count > 0)
        return take_coded(self, each, lanes, out);
    if (each->literal_kind == LITERALS_RAW)
        memcpy(out, each->literals.next, each->literal_count);
    else
        memset(out, *each->literals.next, each->literal_count);
    return true;
}

static bool expand_block(zstd_expander *self, const block *each, literal_lanes *lanes)
{
    sequence_run *run = &self->run;
    const uint8_t *start = run->out;
    int64_t count = each->sequence_count;

    if (each->literal_count > run->out_end - run->out)
        return false;
    if (count == 0) {
        run->out += each->literal_count;
        return take_literals(self, each, lanes, run->out - each->literal_count);
    }

    bool can_stay =
        each->literal_kind == LITERALS_RAW && self->end - each->rest.next >= LITERAL_SLACK;
    run->literals = can_stay ? each->literals.next : self->literals;
    run->literals_end = run->literals + each->literal_count;
    return (can_stay || take_literals(self, each, lanes, self->literals)) &&
           zstd_run_sequences(run, each->rest, count) && run->out - start <= self->largest_block;
}

/* `*size` is -1 where the frame does not say. */
static bool open_frame(zstd_expander *self, zstd_bytes *in, int64_t *size)
{
    int64_t magic;
    int64_t flags;
    int64_t window;
    /* The low five flags are for a dictionary, a checksum, and later versions. */
    if (!zstd_number(in, 4, &magic) || magic != FRAME_MAGIC || !zstd_number(in, 1, &flags) ||
        (flags & 31) != 0)
        return false;
    bool is_one_segment = flags >> 5 & 1;
    int64_t width = flags >> 6 ? 1 << (flags >> 6) : is_one_segment;
    if (!zstd_number(in, !is_one_segment, &window) || !zstd_number(in, width, size) || *size < 0 ||
        10 + (window >> 3) >= LARGEST_WINDOW_LOG)
        return false;
    *size = width == 0 ? -1 : *size + (width == 2 ? 256 : 0);
    window = is_one_segment ? *size : (8 + (window & 7)) << (7 + (window >> 3));

    self->largest_block = min_int64(window, BLOCK_BYTES);
    self->tree = NULL;
    self->run.frame = self->run.out;
    memcpy(self->run.offsets, (uint64_t[]){1, 4, 8}, sizeof self->run.offsets);
    memset(self->run.logs, -1, sizeof self->run.logs);
    return true;
}

static double gain_on(const block *each)
{
    bool has_long_codes = 3 * each->literals.size > 2 * each->literal_count;
    bool has_one_offset =
        each->sequence_count > 0 && (*each->rest.next >> 4 & 3) == TABLE_ONE_SYMBOL;
    double repeats = each->sequence_count > 0 ? zstd_share_of_repeats(each->rest) : -1;
    double mixed =
        GAIN_ON_SEQUENCE + (repeats < 0 ? 0 : GAIN_ON_EVEN_MIX * 4 * repeats * (1 - repeats));
    return GAIN_ON_BLOCK +
           (each->stream_count ? (double)each->literal_count : 0) *
               (has_long_codes ? GAIN_ON_LONG_CODE : GAIN_ON_SHORT_CODE) +
           (double)each->sequence_count * (has_one_offset ? GAIN_ON_REPEAT : mixed);
}

bool zstd_expander_gains(zstd_expander *self, const uint8_t *bytes, int64_t size)
{
    zstd_bytes in = {bytes, size};
    double gain = 0;
    while (in.size > 0) {
        if (!open_frame(self, &in, &size))
            return false;
        for (block each = {0}; !each.is_last; gain += gain_on(&each)) {
            if (!open_block(self, &in, &each))
                return false;
        }
    }
    return gain > 0;
}

static bool expand_frame(zstd_expander *self, zstd_bytes *in)
{
    int64_t size;
    if (!open_frame(self, in, &size))
        return false;

    for (bool is_last = false; !is_last;) {
        block blocks[2];
        int count = 0;
        for (; count < 2 && !is_last; count++) {
            block *each = &blocks[count];
            if (!open_block(self, in, each) ||
                (each->stream_count > 0 && !open_streams(self, each, &self->lanes[count])))
                return false;
            is_last = each->is_last;
        }
        if (count == 2 && blocks[0].stream_count == 4 && blocks[1].stream_count == 4)
            self->loops->take_literals(self->lanes, 2);
        for (int i = 0; i < count; i++) {
            if (!expand_block(self, &blocks[i], &self->lanes[i]))
                return false;
        }
    }
    return size < 0 || size == self->run.out - self->run.frame;
}

bool zstd_expand(zstd_expander *self, const uint8_t *bytes, int64_t size, uint8_t *out,
                 int64_t out_size)
{
    zstd_bytes in = {bytes, size};
    self->loops = expansion();
    self->end = bytes + size;
    self->run.out = out;
    self->run.out_end = out + out_size;
    do {
        if (!self->loops || !expand_frame(self, &in))
            return false;
    } while (in.size > 0);
    return self->run.out == self->run.out_end;
}
