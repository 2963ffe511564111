/* Building an array of any type, value by value or in bulk.
 *
 * A dictionary, run-end or extension builder takes the calls of its value or storage type: the
 * dictionary builder stores each distinct value once, and the run-end builder merges equal
 * neighbours. A call that fails appends nothing. A value that the type cannot hold exactly is a
 * NOCK_ERROR_OVERFLOW (only float types round, and not to infinity), and a value of the wrong sort
 * a NOCK_ERROR_TYPE.
 *
 * Values appended to a child are pending until nock_builder_append_nested or _append_union makes a
 * row of them. Any other append to the parent, or finishing it, is then a NOCK_ERROR_ARGUMENT. An
 * append that fails drops the values pending below that builder, so the next row starts clean. */
#ifndef NOCK_BUILDER_H
#define NOCK_BUILDER_H

#include <nock/span.h>

NOCK_BEGIN_DECLS

/* The start of every builder, public so that appends can be inline. Only this header reads it. */
typedef struct nock_builder_head {
    void *values;
    int64_t length;
    int64_t capacity;  /* rows that fit; their validity bits are already set */
    int32_t inline_id; /* the nock_type_id of the C type that `values` holds, or -1 */
    int32_t reserved;
} nock_builder_head;

NOCK_FALLIBLE nock_status nock_builder_create(nock_context *ctx, const nock_type *type,
                                              nock_builder **out, nock_error *err);

/* For a root builder only: children go with their parent. */
NOCK_API void nock_builder_release(nock_builder *builder);

NOCK_API nock_type *nock_builder_type(const nock_builder *builder);
NOCK_API int64_t nock_builder_length(const nock_builder *builder);

/* Makes room for `rows` more rows and, for strings and binary, `bytes` more bytes of data. */
NOCK_FALLIBLE nock_status nock_builder_reserve(nock_builder *builder, int64_t rows, int64_t bytes,
                                               nock_error *err);

NOCK_FALLIBLE nock_status nock_builder_append_null(nock_builder *builder, nock_error *err);
NOCK_FALLIBLE nock_status nock_builder_append_nulls(nock_builder *builder, int64_t count,
                                                    nock_error *err);

/* Appends the C value at `value`, whose type `id` is bool, an integer, float32 or float64. Dates,
 * times and durations take their count of units, and decimals their unscaled integer. */
NOCK_FALLIBLE nock_status nock_builder_append_number(nock_builder *builder, nock_type_id id,
                                                     const void *value, nock_error *err);

/* nock_builder_append_bool to nock_builder_append_float64: as nock_builder_append_number, and with
 * no call when the builder stores that C type and has room. */
#define NOCK_DEFINE_APPEND(name, c_type, id)                                                       \
    NOCK_MUST_CHECK static inline nock_status nock_builder_append_##name(                          \
        nock_builder *builder, c_type value, nock_error *err)                                      \
    {                                                                                              \
        nock_builder_head *head = (nock_builder_head *)builder;                                    \
        int64_t row = head->length;                                                                \
        if (__builtin_expect(head->inline_id != (id) || row >= head->capacity, 0)) {               \
            c_type copy = value;                                                                   \
            return nock_builder_append_number(builder, id, &copy, err);                            \
        }                                                                                          \
        ((c_type *)head->values)[row] = value;                                                     \
        head->length = row + 1;                                                                    \
        return NOCK_OK;                                                                            \
    }
NOCK_DEFINE_APPEND(bool, bool, NOCK_TYPE_BOOL)
NOCK_DEFINE_APPEND(int8, int8_t, NOCK_TYPE_INT8)
NOCK_DEFINE_APPEND(int16, int16_t, NOCK_TYPE_INT16)
NOCK_DEFINE_APPEND(int32, int32_t, NOCK_TYPE_INT32)
NOCK_DEFINE_APPEND(int64, int64_t, NOCK_TYPE_INT64)
NOCK_DEFINE_APPEND(uint8, uint8_t, NOCK_TYPE_UINT8)
NOCK_DEFINE_APPEND(uint16, uint16_t, NOCK_TYPE_UINT16)
NOCK_DEFINE_APPEND(uint32, uint32_t, NOCK_TYPE_UINT32)
NOCK_DEFINE_APPEND(uint64, uint64_t, NOCK_TYPE_UINT64)
NOCK_DEFINE_APPEND(float32, float, NOCK_TYPE_FLOAT32)
NOCK_DEFINE_APPEND(float64, double, NOCK_TYPE_FLOAT64)
#undef NOCK_DEFINE_APPEND

/* Appends a string, binary or fixed-width value as nock_span_bytes gives it. A string that is not
 * UTF-8 is a NOCK_ERROR_INVALID. */
NOCK_FALLIBLE nock_status nock_builder_append_bytes(nock_builder *builder, const void *bytes,
                                                    int64_t size, nock_error *err);

/* The same for the bytes before a NUL, or a null if `string` is NULL. */
NOCK_FALLIBLE nock_status nock_builder_append_string(nock_builder *builder, const char *string,
                                                     nock_error *err);

/* Appends `count` fixed-width values from a C array (of `bool` for booleans). `valid`, unless NULL,
 * says which of them are not null. */
NOCK_FALLIBLE nock_status nock_builder_append_many(nock_builder *builder, const void *values,
                                                   const bool *valid, int64_t count,
                                                   nock_error *err);

/* Appends all the rows of a span, so a slice of any array, of the builder's type. A dictionary or
 * run-end builder also takes a span of its value type. Dictionaries are unified: entries keep their
 * order, used or not, and if all spans bring the same dictionary the result shares it. The data
 * buffers of views are shared too. */
NOCK_FALLIBLE nock_status nock_builder_append_span(nock_builder *builder, const nock_span *span,
                                                   nock_error *err);

/* The builder of a list's items, a map's entries, or a struct's or union's field; otherwise NULL.
 */
NOCK_API nock_builder *nock_builder_child(nock_builder *builder, int64_t index);

/* Makes one list, map or struct row of what was appended to the children since the last row: one
 * value for each field of a struct, and its size for a fixed-size list. A null map key is a
 * NOCK_ERROR_INVALID. */
NOCK_FALLIBLE nock_status nock_builder_append_nested(nock_builder *builder, nock_error *err);

/* Makes one union row of the value just appended to child `index`. The other children of a
 * sparse union are padded by this call. */
NOCK_FALLIBLE nock_status nock_builder_append_union(nock_builder *builder, int64_t index,
                                                    nock_error *err);

/* Hands over the rows as an array, and leaves the builder empty and ready for more. */
NOCK_FALLIBLE nock_status nock_builder_finish(nock_builder *builder, nock_array **out,
                                              nock_error *err);

NOCK_END_DECLS

#endif
