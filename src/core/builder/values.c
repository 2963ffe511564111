/* Appending values that are not nested: bytes, and C arrays of them. */
#include "core/builder/builder.h"

#define HIGH_BITS UINT64_C(0x8080808080808080)

/* Past this size, the library's copy and the SIMD check beat one pass of words. */
#define INLINE_COPY_MAX 64

static void bitmap_from_bools(uint8_t *bitmap, int64_t index, const bool *values, int64_t count)
{
    static const uint8_t zero = 0;
    const uint8_t *bytes = (const uint8_t *)values;
    int64_t row = 0;

    for (; row < count && ((index + row) & 7); row++)
        bitmap_set(bitmap, index + row, bytes[row]);
    int64_t whole = (count - row) & ~INT64_C(7);
    if (whole > 0)
        simd()->compare[NUMBER_UINT8](COMPARE_NOT_EQUAL, bytes + row, &zero, true, whole,
                                      bitmap + (index + row) / 8);
    for (row += whole; row < count; row++)
        bitmap_set(bitmap, index + row, bytes[row]);
}

void builder_pack(nock_builder *builder)
{
    int64_t packed = builder->packed;
    if (packed == builder->head.length)
        return;
    bitmap_from_bools(builder->buffers[BUFFER_VALUES]->data, packed,
                      (const bool *)builder->head.values + packed, builder->head.length - packed);
    builder->packed = builder->head.length;
}

/* The bytes are made only here, so a builder that is fed in bulk never has them. */
static nock_status write_bool(nock_builder *builder, bool value, nock_error *err)
{
    if (builder->head.length >= builder->head.capacity) {
        /* Once all rows are bits, the old bytes need not be copied. */
        nock_buffer *bytes;
        CHECK(buffer_allocate(builder->ctx, builder->capacity, &bytes, err));
        builder_pack(builder);
        nock_buffer_release(builder->buffers[BUFFER_EXTRA]);
        builder->buffers[BUFFER_EXTRA] = bytes;
        builder->head.values = bytes->data;
        builder->head.capacity = builder->capacity;
    }
    ((bool *)builder->head.values)[builder->head.length] = value;
    return NOCK_OK;
}

/* Copies at most INLINE_COPY_MAX bytes, and tells whether all are ASCII. */
ALWAYS_INLINE bool copy_is_ascii(uint8_t *out, const uint8_t *bytes, int64_t size)
{
    uint64_t seen = 0;
    for (; size > SHORT_BYTES_MAX; size -= 16, bytes += 16, out += 16) {
        short_bytes words = short_bytes_load(bytes, 16);
        memcpy(out, &words, 16);
        seen |= words.first | words.last;
    }

    short_bytes words = short_bytes_load(bytes, size);
    if (size >= 8) {
        memcpy(out, &words.first, 8);
        memcpy(out + size - 8, &words.last, 8);
    } else if (size >= 4) {
        memcpy(out, &words.first, 4);
        memcpy(out + size - 4, &words.last, 4);
    } else if (size > 0) {
        out[0] = (uint8_t)words.first;
        out[size >> 1] = (uint8_t)(words.first >> 8);
        out[size - 1] = (uint8_t)words.last;
    }
    return ((seen | words.first | words.last) & HIGH_BITS) == 0;
}

static bool is_utf8(const uint8_t *bytes, int64_t size)
{
    if (size <= SHORT_BYTES_MAX) {
        short_bytes words = short_bytes_load(bytes, size);
        if (((words.first | words.last) & HIGH_BITS) == 0)
            return true;
    }
    return simd()->utf8_check(bytes, size) != UTF8_INVALID;
}

static nock_status check_bytes(const nock_builder *builder, const uint8_t *bytes, int64_t size,
                               nock_error *err)
{
    if (builder->layout == NOCK_LAYOUT_FIXED && size != builder->width)
        return ERROR(NOCK_ERROR_INVALID, "a value of type %s has %d bytes, not %" PRId64,
                     TYPE_NAME(builder->type), builder->width, size);
    if (builder->is_string && !is_utf8(bytes, size))
        return ERROR(NOCK_ERROR_INVALID, "the string is not valid UTF-8");
    return NOCK_OK;
}

nock_status builder_put_bytes(nock_builder *builder, const uint8_t *bytes, int64_t size,
                              nock_error *err)
{
    int64_t row = builder->head.length;
    if (builder->layout == NOCK_LAYOUT_DICTIONARY)
        return dictionary_put_bytes(builder, bytes, size, err);
    if (builder->layout == NOCK_LAYOUT_RUN_END)
        return run_end_put_bytes(builder, bytes, size, err);

    CHECK(builder_make_room(builder, 1, err));
    if (builder->layout == NOCK_LAYOUT_BINARY)
        CHECK(builder_make_data_room(builder, size, err));
    CHECK(check_bytes(builder, bytes, size, err));

    if (builder->layout == NOCK_LAYOUT_BITS) {
        CHECK(write_bool(builder, *bytes, err));
    } else if (builder->layout == NOCK_LAYOUT_VIEW) {
        CHECK(view_write(builder, bytes, size, err));
    } else if (builder->layout == NOCK_LAYOUT_BINARY) {
        memcpy(builder->data + builder->data_size, bytes, (size_t)size);
        builder->data_size += size;
        entry_store(builder->head.values, builder->width, row + 1, builder->data_size);
    } else {
        memcpy((uint8_t *)builder->head.values + row * size, bytes, (size_t)size);
    }
    builder->head.length = row + 1;
    return NOCK_OK;
}

/* Kept out of line, so that the common case below needs no stack frame. */
__attribute__((noinline)) static nock_status
append_any_bytes(nock_builder *builder, const uint8_t *bytes, int64_t size, nock_error *err)
{
    const nock_builder *decoded = builder_decoded(builder);
    int64_t length = builder->head.length;
    nock_status status;

    if (UNLIKELY(size < 0 || (!bytes && size > 0)))
        status = ERROR(NOCK_ERROR_ARGUMENT, "a value of %" PRId64 " bytes needs %s", size,
                       size < 0 ? "a size that is not negative" : "a pointer to them");
    else if (UNLIKELY(!layout_has_bytes(decoded->layout)))
        status = ERROR(NOCK_ERROR_TYPE, "cannot append bytes to %s", TYPE_NAME(builder->type));
    else if (builder->layout == NOCK_LAYOUT_DICTIONARY)
        status = dictionary_put_bytes(builder, bytes ? bytes : (const uint8_t *)"", size, err);
    else
        status = builder_put_bytes(builder, bytes ? bytes : (const uint8_t *)"", size, err);
    return builder_conclude(builder, length, status);
}

nock_status nock_builder_append_string(nock_builder *builder, const char *string, nock_error *err)
{
    return string ? nock_builder_append_bytes(builder, string, (int64_t)strlen(string), err)
                  : nock_builder_append_null(builder, err);
}

nock_status nock_builder_append_bytes(nock_builder *builder, const void *bytes, int64_t size,
                                      nock_error *err)
{
    int64_t row = builder->head.length;
    int64_t start = builder->data_size;

    if (builder->layout == NOCK_LAYOUT_BINARY && bytes && (uint64_t)size <= INLINE_COPY_MAX &&
        row < builder->capacity && size <= builder->data_capacity - start &&
        (copy_is_ascii(builder->data + start, bytes, size) || !builder->is_string)) {
        if (builder->width == 4)
            ((int32_t *)builder->head.values)[row + 1] = (int32_t)(start + size);
        else
            ((int64_t *)builder->head.values)[row + 1] = start + size;
        builder->data_size = start + size;
        builder->head.length = row + 1;
        return NOCK_OK;
    }
    return append_any_bytes(builder, bytes, size, err);
}

static nock_status put_each(nock_builder *builder, const uint8_t *values, int32_t width,
                            const bool *valid, int64_t count, nock_error *err)
{
    for (int64_t row = 0; row < count; row++) {
        if (valid && !valid[row])
            CHECK(builder_put_blanks(builder, 1, true, err));
        else
            CHECK(builder_put_bytes(builder, values + row * width, width, err));
    }
    return NOCK_OK;
}

static nock_status put_many(nock_builder *builder, const uint8_t *values, const bool *valid,
                            int64_t count, nock_error *err)
{
    int64_t length = builder->head.length;
    bits validity = ALL_BITS;

    CHECK(builder_make_room(builder, count, err));
    if (valid && memchr(valid, 0, (size_t)count)) {
        CHECK(builder_need_validity(builder, err));
        bitmap_from_bools(builder->validity, length, valid, count);
        validity = (bits){builder->validity, length};
        builder->null_count += count - simd()->bits_count(validity, count);
    }

    if (builder->layout == NOCK_LAYOUT_BITS) {
        uint8_t *bitmap = builder->buffers[BUFFER_VALUES]->data;
        builder_pack(builder);
        bitmap_from_bools(bitmap, length, (const bool *)values, count);
        for (null_walk null = {validity, count}; null_walk_next(&null);)
            bitmap_set(bitmap, length + null.row, false);
        builder->packed = length + count;
    } else {
        builder_copy_slots(builder, values, validity, count);
    }
    builder->head.length += count;
    return NOCK_OK;
}

nock_status nock_builder_append_many(nock_builder *builder, const void *values, const bool *valid,
                                     int64_t count, nock_error *err)
{
    const nock_builder *decoded = builder_decoded(builder);
    bool is_bool = decoded->layout == NOCK_LAYOUT_BITS;
    int64_t length = builder->head.length;
    nock_status status = NOCK_OK;

    if (!is_bool && decoded->layout != NOCK_LAYOUT_FIXED)
        FAIL(NOCK_ERROR_TYPE, "cannot append a C array to %s, whose values have no fixed width",
             TYPE_NAME(builder->type));
    if (count < 0 || (count > 0 && !values))
        FAIL(NOCK_ERROR_ARGUMENT, "cannot append %" PRId64 " values%s", count,
             values ? "" : " from a null pointer");
    if (decoded != builder)
        TRY(put_each(builder, values, is_bool ? 1 : decoded->width, valid, count, err));
    else if (count > 0)
        TRY(put_many(builder, values, valid, count, err));
done:
    return builder_conclude(builder, length, status);
}
