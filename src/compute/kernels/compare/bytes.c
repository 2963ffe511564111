/* Comparing strings and binary values, byte by byte as unsigned numbers. */
#include "compute/byte_order.h"
#include "compute/kernels/compare/compare.h"
#include "compute/kernels/string/rows.h"

typedef struct byte_operands {
    key_reader a;
    key_reader b;
    keyed_bytes scalar;
    int64_t rows_with_heads;
} byte_operands;

ALWAYS_INLINE keyed_bytes read_any(const key_reader *reader, int64_t row)
{
    return read_keyed(reader, reader->span.layout, reader->span.width, row);
}

/* A row's key is its first bytes as a big-endian number, over a last byte that holds its size, up
 * to one more than those. Keys settle every pair of rows but the longer ones that start alike. */
#define KEY_ROWS 256
#define KEY_BYTES 7
#define VIEW_KEY_BYTES 4

ALWAYS_INLINE uint64_t key_of(uint64_t first_bytes, int64_t size, int64_t key_bytes)
{
    static const uint64_t masks[] = {0,
                                     0xff,
                                     0xffff,
                                     0xffffff,
                                     0xffffffff,
                                     0xffffffffff,
                                     0xffffffffffff,
                                     0xffffffffffffff,
                                     0xffffffffffffff};
    int64_t kept = min_int64(size, key_bytes + 1);
    return __builtin_bswap64(first_bytes & masks[kept] & masks[key_bytes]) | (uint64_t)kept;
}

ALWAYS_INLINE void write_offset_keys(nock_span rows, int32_t width, int64_t first, int64_t count,
                                     int64_t key_bytes, uint64_t *restrict keys)
{
    rows.width = width;
    for (int64_t i = 0; i < count; i++) {
        int64_t start = string_offset(&rows, first + i);
        uint64_t word;
        memcpy(&word, (const uint8_t *)rows.extra + start, sizeof word);
        keys[i] = key_of(word, string_offset(&rows, first + i + 1) - start, key_bytes);
    }
}

static void write_keys(const key_reader *reader, int64_t first, int64_t count, int64_t key_bytes,
                       uint64_t *restrict keys)
{
    const nock_span *rows = &reader->span;
    if (rows->layout == NOCK_LAYOUT_VIEW) {
        const uint32_t *views = (const uint32_t *)rows->values + 4 * first;
        for (int64_t i = 0; i < count; i++)
            keys[i] = key_of(views[4 * i + 1], views[4 * i], VIEW_KEY_BYTES);
    } else if (rows->layout == NOCK_LAYOUT_BINARY &&
               string_offset(rows, rows->length) - string_offset(rows, first + count) >= 8) {
        if (rows->width == 4)
            write_offset_keys(*rows, 4, first, count, key_bytes, keys);
        else
            write_offset_keys(*rows, 8, first, count, key_bytes, keys);
    } else {
        for (int64_t i = 0; i < count; i++) {
            keyed_bytes value = read_any(reader, first + i);
            keys[i] = key_of(__builtin_bswap64(value.key), value.size, key_bytes);
        }
    }
}

static int outcome_of(keyed_bytes a, keyed_bytes b)
{
    int order = order_keyed(a, b);
    return 1 << ((order >= 0) + (order > 0));
}

/* Corrects the results of the marked rows, of the 64 from `first` on. */
static uint64_t settle_ties(const operand_pair *pair, const byte_operands *operands, int64_t first,
                            uint64_t ties, uint64_t results)
{
    for (results &= ~ties; ties; ties &= ties - 1) {
        int64_t row = first + __builtin_ctzll(ties);
        keyed_bytes b = pair->b_is_scalar ? operands->scalar : read_any(&operands->b, row);
        bool holds = outcome_of(read_any(&operands->a, row), b) & pair->op;
        results |= ties & -ties & -(uint64_t)holds;
    }
    return results;
}

static void compare_by_keys(const operand_pair *pair, const byte_operands *operands)
{
    bool has_views = pair->a.layout == NOCK_LAYOUT_VIEW || pair->b.layout == NOCK_LAYOUT_VIEW;
    int64_t key_bytes = has_views ? VIEW_KEY_BYTES : KEY_BYTES;
    uint64_t long_size = (uint64_t)key_bytes + 1;
    uint64_t a[KEY_ROWS];
    uint64_t b[KEY_ROWS];
    uint8_t ties[KEY_ROWS / 8];
    __auto_type compare = simd()->compare[NUMBER_UINT64];
    if (pair->b_is_scalar)
        write_keys(&operands->b, 0, 1, key_bytes, b);

    for (int64_t first = 0; first < pair->length; first += KEY_ROWS) {
        int64_t count = min_int64(pair->length - first, KEY_ROWS);
        uint8_t *out = pair->out + first / 8;
        write_keys(&operands->a, first, count, key_bytes, a);
        if (!pair->b_is_scalar)
            write_keys(&operands->b, first, count, key_bytes, b);
        compare(pair->op, a, b, pair->b_is_scalar, count, out);
        /* Only a long row can still be equal to the other. */
        for (int64_t i = 0; i < count; i++)
            a[i] |= ((a[i] & 0xff) - long_size) & 0x80;
        compare(COMPARE_EQUAL, a, b, pair->b_is_scalar, count, ties);
        for (int64_t done = 0; done < count; done += 64) {
            uint64_t tied = bits_load((bits){ties, 0}, done, count - done);
            if (tied)
                bits_store(out, done, count - done,
                           settle_ties(pair, operands, first + done, tied,
                                       bits_load((bits){out, 0}, done, count - done)));
        }
    }
}

#define HEAD_BYTES 32

/* For two columns with offsets. The heads of two rows are compared whole, under a mask. */
ALWAYS_INLINE int match_columns(const void *state, int64_t row, int64_t unused)
{
    typedef uint64_t half __attribute__((vector_size(HEAD_BYTES / 2), may_alias, aligned(1)));
    static const int64_t masks[2 * HEAD_BYTES / 8] = {-1, -1, -1, -1};
    const byte_operands *operands = state;
    int64_t a_start = string_offset(&operands->a.span, row);
    int64_t b_start = string_offset(&operands->b.span, row);
    int64_t size = string_offset(&operands->a.span, row + 1) - a_start;
    uint64_t differs = (uint64_t)(size ^ (string_offset(&operands->b.span, row + 1) - b_start));
    const uint8_t *a = string_data(&operands->a.span) + a_start;
    const uint8_t *b = string_data(&operands->b.span) + b_start;
    (void)unused;
    if (UNLIKELY(row >= operands->rows_with_heads))
        return differs || memcmp(a, b, size) != 0 ? IS_LESS : IS_EQUAL;

    const half *mask =
        (const half *)((const uint8_t *)masks + HEAD_BYTES - min_int64(size, HEAD_BYTES));
    half heads = ((((const half *)a)[0] ^ ((const half *)b)[0]) & mask[0]) |
                 ((((const half *)a)[1] ^ ((const half *)b)[1]) & mask[1]);
    differs |= heads[0] | heads[1];
    if (UNLIKELY(size > HEAD_BYTES) && !differs)
        differs = memcmp(a + HEAD_BYTES, b + HEAD_BYTES, size - HEAD_BYTES) != 0;
    return IS_EQUAL - (differs != 0);
}

ALWAYS_INLINE int match_narrow_columns(const void *state, int64_t row, int64_t unused)
{
    byte_operands operands = *(const byte_operands *)state;
    operands.a.span.width = operands.b.span.width = 4;
    return match_columns(&operands, row, unused);
}

/* How many of the rows have HEAD_BYTES bytes that can be read from their start. */
static int64_t rows_with_heads(const nock_span *rows)
{
    int64_t count = rows->length;
    while (count > 0 &&
           string_offset(rows, rows->length) - string_offset(rows, count - 1) < HEAD_BYTES)
        count--;
    return count;
}

static void compare_heads(operand_pair pair, byte_operands operands)
{
    operands.rows_with_heads = min_int64(rows_with_heads(&pair.a), rows_with_heads(&pair.b));
    if (operands.a.span.width == 4 && operands.b.span.width == 4)
        compare_rows(&pair, &operands, match_narrow_columns);
    else
        compare_rows(&pair, &operands, match_columns);
}

/* A long view starts with its size and first four bytes, which rule out nearly every row. */
ALWAYS_INLINE int match_long_view(const void *state, int64_t row, int64_t unused)
{
    const byte_operands *operands = state;
    const keyed_bytes *needle = &operands->scalar;
    uint64_t head = (uint64_t)needle->size | __builtin_bswap64(needle->key) << 32;
    (void)unused;
    if (LIKELY(nock_span_uint64(&operands->a.span, 2 * row) != head))
        return IS_LESS;
    return outcome_of(read_keyed(&operands->a, NOCK_LAYOUT_VIEW, 16, row), *needle);
}

/* Returns false if there is no vector routine for the case. */
static bool match_scalar(const operand_pair *pair, keyed_bytes needle)
{
    const nock_span *rows = &pair->a;
    if (rows->layout == NOCK_LAYOUT_BINARY) {
        simd()->equal_binary[rows->width == 8](rows->values, rows->extra, pair->length, needle.data,
                                               needle.size, pair->out);
    } else if (rows->layout == NOCK_LAYOUT_VIEW && needle.size <= NOCK_VIEW_INLINE_SIZE) {
        uint8_t view[16] = {(uint8_t)needle.size};
        memcpy(view + 4, needle.data, needle.size);
        simd()->equal_16(rows->values, view, pair->length, pair->out);
    } else if (rows->layout == NOCK_LAYOUT_FIXED && rows->width == 16 && needle.size == 16) {
        simd()->equal_16(rows->values, needle.data, pair->length, pair->out);
    } else {
        return false;
    }
    if (pair->op == COMPARE_NOT_EQUAL)
        simd()->bits_logic(LOGIC_XOR, (bits){pair->out, 0}, ALL_BITS, pair->length, pair->out);
    return true;
}

void compare_bytes(const operand_pair *pair)
{
    byte_operands operands = {key_reader_of(&pair->a), key_reader_of(&pair->b)};
    bool is_equality = pair->op == COMPARE_EQUAL || pair->op == COMPARE_NOT_EQUAL;

    if (pair->b_is_scalar) {
        operands.scalar = read_any(&operands.b, 0);
        if (is_equality && match_scalar(pair, operands.scalar))
            return;
    }
    if (is_equality && pair->b_is_scalar && pair->a.layout == NOCK_LAYOUT_VIEW)
        compare_rows(pair, &operands, match_long_view);
    else if (is_equality && !pair->b_is_scalar && pair->a.layout == NOCK_LAYOUT_BINARY &&
             pair->b.layout == NOCK_LAYOUT_BINARY)
        compare_heads(*pair, operands);
    else
        compare_by_keys(pair, &operands);
}
