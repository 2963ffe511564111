/* Ordering strings and binary values, mostly by one integer comparison. */
#ifndef NOCK_COMPUTE_BYTE_ORDER_H
#define NOCK_COMPUTE_BYTE_ORDER_H

#include "core/span.h"

/* A value, and its first 8 bytes as a big-endian number padded with zeros. */
typedef struct keyed_bytes {
    uint64_t key;
    const uint8_t *data;
    int64_t size;
} keyed_bytes;

/* Reads a span's values with keys. `end` is where 8-byte loads must stop. */
typedef struct key_reader {
    nock_span span;
    const uint8_t *end;
} key_reader;

static inline key_reader key_reader_of(const nock_span *span)
{
    int64_t size;
    if (span->layout == NOCK_LAYOUT_VIEW)
        return (key_reader){*span, NULL};
    const uint8_t *last = nock_span_bytes(span, span->length - 1, &size);
    return (key_reader){*span, last + size};
}

/* `layout` and `width` repeat the span's, so that a caller can make them constant. A null view
 * reads as empty, since it must not be followed. */
ALWAYS_INLINE keyed_bytes read_keyed(const key_reader *reader, nock_layout layout, int32_t width,
                                     int64_t row)
{
    nock_span span = reader->span;
    keyed_bytes value = {0, span.values, 0};
    span.layout = (uint8_t)layout;
    span.width = width;
    if (layout == NOCK_LAYOUT_VIEW && !nock_span_is_valid(&span, row))
        return value;

    value.data = nock_span_bytes(&span, row, &value.size);
    if (layout == NOCK_LAYOUT_VIEW || LIKELY(reader->end - value.data >= 8)) {
        memcpy(&value.key, value.data, 8);
    } else {
        for (int64_t i = 0; i < value.size; i++)
            value.key |= (uint64_t)value.data[i] << (8 * i);
    }
    /* A mask from memory, since sizes are too mixed for a branch. */
    static const uint64_t masks[2] = {~UINT64_C(0)};
    uint64_t mask;
    memcpy(&mask, (const uint8_t *)masks + 8 - min_int64(value.size, 8), sizeof mask);
    value.key = __builtin_bswap64(value.key & mask);
    return value;
}

/* Negative, zero or positive. */
ALWAYS_INLINE int order_keyed(keyed_bytes a, keyed_bytes b)
{
    if (LIKELY(a.key != b.key))
        return 2 * (a.key > b.key) - 1;
    int64_t common = min_int64(a.size, b.size);
    int order = common > 8 ? memcmp(a.data + 8, b.data + 8, common - 8) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

#endif
