/* Reading values as words whose unsigned order is that of the values. */
#include <math.h>

#include "base/hash.h"
#include "compute/byte_order.h"
#include "compute/kernels/sort/keys.h"
#include "core/builder/builder.h"
#include "core/compare/rows.h"

#define SIGN_BIT (UINT64_C(1) << 63)

/* A word of a string holds this many bytes, then how many remain, up to one more than that. */
#define WORD_BYTES 7

/* Rows are scattered after the first round, so their values are asked for this far ahead. */
#define LOOK_AHEAD 12

typedef enum word_source {
    FROM_SIGNED,
    FROM_UNSIGNED,
    FROM_FLOAT,
    FROM_BITS,
    FROM_RANKS,
    FROM_WIDE,
    FROM_BYTES
} word_source;

typedef struct load_request {
    int64_t depth;
    const uint64_t *rows;
    int64_t first;
    int64_t count;
    uint64_t *words;
    uint8_t *classes;
} load_request;

bool key_has_words(const sort_key *key)
{
    const nock_type *type = key->values.type;
    return key->ranks || (type->layout <= NOCK_LAYOUT_VIEW &&
                          (type->family != NOCK_FAMILY_INTERVAL || type->number != NUMBER_NONE));
}

int64_t key_next_depth(const sort_key *key, int64_t depth, uint64_t word)
{
    if (key_is_bytes(key))
        return (uint8_t)(key->order.descending ? ~word : word) > WORD_BYTES ? depth + WORD_BYTES
                                                                            : 0;
    return depth + 8 < key->values.width ? depth + 8 : 0;
}

int64_t key_shared_bytes(const sort_key *key, int64_t depth, int64_t model, const uint64_t *rows,
                         row_range range, int64_t limit)
{
    nock_span span = key->values;
    int64_t size;
    int64_t end = range.start + range.length;
    const uint8_t *shared = nock_span_bytes(&span, model, &size);
    limit = min_int64(limit, size - depth);

    for (int64_t i = range.start; i < end && limit > 0; i++) {
        int64_t row = rows ? (int64_t)rows[i] : i;
        if (rows && i + 2 * LOOK_AHEAD < end) {
            int64_t soon = (int64_t)rows[i + LOOK_AHEAD];
            __builtin_prefetch((const char *)span.values + rows[i + 2 * LOOK_AHEAD] * span.width);
            if (bits_get(key->valid, soon))
                __builtin_prefetch(nock_span_bytes(&span, soon, &size) + depth);
        }
        if (!bits_get(key->valid, row))
            continue;
        const uint8_t *bytes = nock_span_bytes(&span, row, &size);
        limit = min_int64(limit, size - depth);
        if (limit > 0 && !bytes_equal(bytes + depth, shared + depth, limit)) {
            for (limit = 0; bytes[depth + limit] == shared[depth + limit];)
                limit++;
        }
    }
    return limit;
}

/* Sign and magnitude, as a distance from the middle: so -0.0 is 0.0. */
ALWAYS_INLINE uint64_t float_word(const nock_span *span, int64_t row, uint8_t *class)
{
    int width = span->width;
    uint64_t infinity = width == 2 ? 0x7c00 : width == 4 ? 0x7f800000 : UINT64_C(0x7ff) << 52;
    int64_t word = nock_span_integer(span, row);
    uint64_t size = (uint64_t)word & low_bits(8 * width - 1);
    *class = size > infinity ? ROW_NAN : ROW_VALUE;
    uint64_t negative = (uint64_t)(word >> 63);
    return SIGN_BIT + ((size ^ negative) - negative);
}

/* From 8 bytes as loaded, and the size of what remains; for a null that may be negative. */
ALWAYS_INLINE uint64_t word_of_bytes(uint64_t loaded, int64_t size)
{
    static const uint64_t kept[WORD_BYTES + 2] = {0,
                                                  ~UINT64_C(0) << 56,
                                                  ~UINT64_C(0) << 48,
                                                  ~UINT64_C(0) << 40,
                                                  ~UINT64_C(0) << 32,
                                                  ~UINT64_C(0) << 24,
                                                  ~UINT64_C(0) << 16,
                                                  ~UINT64_C(0) << 8,
                                                  ~UINT64_C(0) << 8};
    uint64_t remaining = (uint64_t)size < WORD_BYTES + 1 ? (uint64_t)size : WORD_BYTES + 1;
    return (__builtin_bswap64(loaded) & kept[remaining]) | remaining;
}

ALWAYS_INLINE uint64_t bytes_word(const key_reader *reader, const nock_span *span, int64_t row,
                                  int64_t depth)
{
    int64_t size;
    uint64_t word = 0;
    const uint8_t *bytes = nock_span_bytes(span, row, &size) + depth;
    size -= depth;
    /* A view's first eight bytes can always be read, in the view itself or in its data. */
    bool has_eight =
        span->layout == NOCK_LAYOUT_VIEW ? depth == 0 || size >= 8 : reader->end - bytes >= 8;
    if (LIKELY(has_eight)) {
        memcpy(&word, bytes, sizeof word);
    } else {
        for (int64_t i = 0; i < size; i++)
            word |= (uint64_t)bytes[i] << (8 * i);
    }
    return word_of_bytes(word, size);
}

/* `width` and `layout` repeat the span's, so that a caller can make them constant. */
ALWAYS_INLINE void load_words(const sort_key *key, load_request request, word_source source,
                              int32_t width, nock_layout layout)
{
    nock_span span = key->values;
    key_reader reader = source == FROM_BYTES ? key_reader_of(&span) : (key_reader){0};
    bits valid = key->valid;
    uint64_t flip = key->order.descending ? ~UINT64_C(0) : 0;
    span.width = width;
    span.layout = (uint8_t)layout;
    if (source != FROM_RANKS)
        span.family = source == FROM_UNSIGNED ? NOCK_FAMILY_UNSIGNED : NOCK_FAMILY_SIGNED;

    for (int64_t i = 0; i < request.count; i++) {
        int64_t row = request.rows ? (int64_t)request.rows[i] : request.first + i;
        bool is_valid = bits_get(valid, row);
        uint8_t class = ROW_VALUE;
        uint64_t word = 0;
        if (source == FROM_BYTES && request.rows && i + 2 * LOOK_AHEAD < request.count) {
            __builtin_prefetch((const char *)span.values +
                               request.rows[i + 2 * LOOK_AHEAD] * width);
            if (layout == NOCK_LAYOUT_VIEW &&
                bits_get(valid, (int64_t)request.rows[i + LOOK_AHEAD]))
                __builtin_prefetch(
                    nock_span_bytes(&span, (int64_t)request.rows[i + LOOK_AHEAD], &(int64_t){0}) +
                    request.depth);
            if (layout == NOCK_LAYOUT_BINARY)
                __builtin_prefetch((const char *)span.extra + request.depth +
                                   nock_span_integer(&span, (int64_t)request.rows[i + LOOK_AHEAD]));
        }

        if (source != FROM_BYTES && request.rows && i + 2 * LOOK_AHEAD < request.count)
            __builtin_prefetch((const char *)span.values +
                               request.rows[i + 2 * LOOK_AHEAD] * width);
        if (!request.rows)
            __builtin_prefetch((const char *)span.values + row * width + PREFETCH_BYTES);

        if (source == FROM_SIGNED || source == FROM_UNSIGNED)
            word = (uint64_t)nock_span_integer(&span, row) ^ (source == FROM_SIGNED ? SIGN_BIT : 0);
        else if (source == FROM_FLOAT)
            word = float_word(&span, row, &class);
        else if (source == FROM_BITS)
            word = nock_span_bool(&span, row);
        else if (source == FROM_WIDE)
            word = nock_span_uint64(&span, (row + 1) * (width / 8) - 1 - request.depth / 8) ^
                   (request.depth ? 0 : SIGN_BIT);
        else if (source == FROM_RANKS && is_valid)
            word = key->ranks[nock_span_integer(&span, row)];
        else if (source == FROM_BYTES &&
                 (is_valid || (layout != NOCK_LAYOUT_VIEW && !request.depth)))
            word = bytes_word(&reader, &span, row, request.depth);
        request.words[i] = word ^ flip;
        request.classes[i] = is_valid ? class : ROW_NULL;
    }
}

/* Neighbouring numbers, in a loop that need not look at the bitmap. */
ALWAYS_INLINE void load_run(const sort_key *key, load_request request, word_source source,
                            int32_t width)
{
    nock_span span = nock_span_slice(&key->values, request.first, request.count);
    uint64_t *restrict words = request.words;
    uint8_t *restrict classes = memset(request.classes, ROW_VALUE, request.count);
    uint64_t flip =
        (key->order.descending ? ~UINT64_C(0) : 0) ^ (source == FROM_SIGNED ? SIGN_BIT : 0);
    span.width = width;
    span.family = source == FROM_UNSIGNED ? NOCK_FAMILY_UNSIGNED : NOCK_FAMILY_SIGNED;

    for (int64_t start = 0; start < request.count; start += 16) {
        __builtin_prefetch((const char *)span.values + start * width + PREFETCH_BYTES);
        __builtin_prefetch((const char *)span.values + start * width + PREFETCH_BYTES + 64);
        for (int64_t i = start, end = min_int64(start + 16, request.count); i < end; i++)
            words[i] = flip ^ (source == FROM_FLOAT ? float_word(&span, i, &classes[i])
                                                    : (uint64_t)nock_span_integer(&span, i));
    }
    for (null_walk null = {bits_skip(key->valid, request.first), request.count};
         null_walk_next(&null);)
        classes[null.row] = ROW_NULL;
}

ALWAYS_INLINE void load_numbers(const sort_key *key, load_request request, word_source source)
{
    if (!request.rows && key->values.width == 8)
        load_run(key, request, source, 8);
    else if (!request.rows && key->values.width == 4)
        load_run(key, request, source, 4);
    else if (key->values.width == 8)
        load_words(key, request, source, 8, NOCK_LAYOUT_FIXED);
    else if (key->values.width == 4)
        load_words(key, request, source, 4, NOCK_LAYOUT_FIXED);
    else
        load_words(key, request, source, key->values.width, NOCK_LAYOUT_FIXED);
}

/* Neighbouring strings with offsets, in a loop with no test. Returns how many rows it could do. */
ALWAYS_INLINE int64_t load_string_run(const sort_key *key, load_request request, int32_t width)
{
    nock_span span = nock_span_slice(&key->values, request.first, request.count);
    uint64_t *restrict words = request.words;
    uint64_t flip = key->order.descending ? ~UINT64_C(0) : 0;
    const uint8_t *end = key_reader_of(&key->values).end;
    int64_t count = request.count;
    int64_t size;
    span.layout = NOCK_LAYOUT_BINARY;
    span.width = width;
    while (count > 0 && end - nock_span_bytes(&span, count - 1, &size) < request.depth + 8)
        count--;

    for (int64_t i = 0; i < count; i++) {
        const uint8_t *bytes = nock_span_bytes(&span, i, &size) + request.depth;
        __builtin_prefetch(bytes + PREFETCH_BYTES);
        memcpy(&words[i], bytes, sizeof *words);
        words[i] = flip ^ word_of_bytes(words[i], size - request.depth);
    }
    memset(request.classes, ROW_VALUE, count);
    for (null_walk null = {bits_skip(key->valid, request.first), count}; null_walk_next(&null);)
        request.classes[null.row] = ROW_NULL;
    return count;
}

void key_load(const sort_key *key, int64_t depth, const uint64_t *rows, int64_t first,
              int64_t count, uint64_t *words, uint8_t *classes)
{
    const nock_span *span = &key->values;
    load_request request = {depth, rows, first, count, words, classes};
    if (!rows && span->layout == NOCK_LAYOUT_BINARY) {
        int64_t done =
            span->width == 4 ? load_string_run(key, request, 4) : load_string_run(key, request, 8);
        request =
            (load_request){depth, NULL, first + done, count - done, words + done, classes + done};
    }
    if (key->ranks)
        load_words(key, request, FROM_RANKS, span->width, NOCK_LAYOUT_DICTIONARY);
    else if (span->layout == NOCK_LAYOUT_BITS)
        load_words(key, request, FROM_BITS, 0, NOCK_LAYOUT_BITS);
    else if (span->layout == NOCK_LAYOUT_BINARY && span->width == 4)
        load_words(key, request, FROM_BYTES, 4, NOCK_LAYOUT_BINARY);
    else if (span->layout == NOCK_LAYOUT_VIEW)
        load_words(key, request, FROM_BYTES, 16, NOCK_LAYOUT_VIEW);
    else if (type_is_bytes(span->type))
        load_words(key, request, FROM_BYTES, span->width, span->layout);
    else if (span->width > 8)
        load_words(key, request, FROM_WIDE, span->width, NOCK_LAYOUT_FIXED);
    else if (span->family == NOCK_FAMILY_FLOAT)
        load_numbers(key, request, FROM_FLOAT);
    else if (span->family == NOCK_FAMILY_UNSIGNED)
        load_numbers(key, request, FROM_UNSIGNED);
    else
        load_numbers(key, request, FROM_SIGNED);
}

row_class key_class(const sort_key *key, int64_t row)
{
    if (!bits_get(key->valid, row))
        return ROW_NULL;
    bool is_nan =
        key->values.family == NOCK_FAMILY_FLOAT && isnan(nock_span_float(&key->values, row));
    return is_nan ? ROW_NAN : ROW_VALUE;
}

int key_compare(const sort_key *a, int64_t a_row, const sort_key *b, int64_t b_row)
{
    int a_class = key_class(a, a_row);
    int b_class = key_class(b, b_row);
    if (a_class != ROW_VALUE || b_class != ROW_VALUE)
        return a->order.nulls_first ? b_class - a_class : a_class - b_class;
    if (a->ranks) {
        uint64_t left = a->ranks[nock_span_integer(&a->values, a_row)];
        uint64_t right = b->ranks[nock_span_integer(&b->values, b_row)];
        return (left > right) - (left < right);
    }
    if (a == b && key_is_bytes(a))
        return key_compare_bytes(a, a_row, b_row);
    return a->order.descending ? rows_order(&b->values, b_row, &a->values, a_row)
                               : rows_order(&a->values, a_row, &b->values, b_row);
}
