/* Comparing strings and binary values, byte by byte as unsigned numbers. */
#include "compute/byte_order.h"
#include "compute/kernels/compare/compare.h"

typedef struct byte_operands {
    key_reader a;
    key_reader b;
    keyed_bytes scalar;
} byte_operands;

ALWAYS_INLINE keyed_bytes read_any(const key_reader *reader, int64_t row)
{
    return read_keyed(reader, reader->span.layout, reader->span.width, row);
}

ALWAYS_INLINE int outcome_of(keyed_bytes a, keyed_bytes b)
{
    /* Tested as one, since a tie of short values, such as nulls, is as likely as any outcome. */
    int order = 2 * ((a.key > b.key) - (a.key < b.key)) + (a.size > b.size) - (a.size < b.size);
    if (UNLIKELY(((a.key ^ b.key) | (uint64_t)((min_int64(a.size, b.size) - 9) >> 63)) == 0))
        order = order_keyed(a, b);
    return 1 << ((order >= 0) + (order > 0));
}

ALWAYS_INLINE int order_columns(const void *state, int64_t a_row, int64_t b_row)
{
    const byte_operands *operands = state;
    return outcome_of(read_any(&operands->a, a_row), read_any(&operands->b, b_row));
}

ALWAYS_INLINE int order_plain_columns(const void *state, int64_t a_row, int64_t b_row)
{
    const byte_operands *operands = state;
    return outcome_of(read_keyed(&operands->a, NOCK_LAYOUT_BINARY, 4, a_row),
                      read_keyed(&operands->b, NOCK_LAYOUT_BINARY, 4, b_row));
}

ALWAYS_INLINE int order_with_scalar(const void *state, int64_t row, int64_t unused)
{
    const byte_operands *operands = state;
    (void)unused;
    return outcome_of(read_any(&operands->a, row), operands->scalar);
}

ALWAYS_INLINE int order_plain_with_scalar(const void *state, int64_t row, int64_t unused)
{
    const byte_operands *operands = state;
    (void)unused;
    return outcome_of(read_keyed(&operands->a, NOCK_LAYOUT_BINARY, 4, row), operands->scalar);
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

static bool is_plain(const nock_span *span)
{
    return span->layout == NOCK_LAYOUT_BINARY && span->width == 4;
}

void compare_bytes(const operand_pair *pair)
{
    byte_operands operands = {key_reader_of(&pair->a), key_reader_of(&pair->b)};
    bool is_equality = pair->op == COMPARE_EQUAL || pair->op == COMPARE_NOT_EQUAL;

    if (!pair->b_is_scalar) {
        if (is_plain(&pair->a) && is_plain(&pair->b))
            compare_rows(pair, &operands, order_plain_columns);
        else
            compare_rows(pair, &operands, order_columns);
        return;
    }
    operands.scalar = read_any(&operands.b, 0);
    if (is_equality && match_scalar(pair, operands.scalar))
        return;
    if (is_equality && pair->a.layout == NOCK_LAYOUT_VIEW)
        compare_rows(pair, &operands, match_long_view);
    else if (is_plain(&pair->a))
        compare_rows(pair, &operands, order_plain_with_scalar);
    else
        compare_rows(pair, &operands, order_with_scalar);
}
