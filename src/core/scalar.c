/* Scalars. */
#include <nock/scalar.h>

#include "core/datum.h"
#include "core/span.h"

DEFINE_RETAIN_RELEASE(nock_scalar)

static void clear_scalar(void *self)
{
    nock_scalar *scalar = self;
    nock_array_release(scalar->array);
    nock_type_release(scalar->datum.type);
}

nock_status scalar_adopt(nock_context *ctx, nock_array *array, nock_scalar **out, nock_error *err)
{
    *out =
        datum_create(ctx, sizeof **out, NOCK_DATUM_SCALAR, array->datum.type, 1, clear_scalar, err);
    if (!*out) {
        nock_array_release(array);
        return NOCK_ERROR_MEMORY;
    }
    (*out)->array = array;
    return NOCK_OK;
}

nock_status nock_scalar_from_array(nock_context *ctx, const nock_array *array, int64_t row,
                                   nock_scalar **out, nock_error *err)
{
    nock_array *value;
    *out = NULL;
    CHECK(check_index("row", row, array->datum.length, err));
    CHECK(nock_array_slice(ctx, array, row, 1, &value, err));
    return scalar_adopt(ctx, value, out, err);
}

static nock_status put_copy(nock_context *ctx, nock_array *array, int64_t index, const void *bytes,
                            int64_t size, nock_error *err)
{
    nock_buffer *copy;
    CHECK(nock_buffer_copy(ctx, bytes, size, &copy, err));
    array_adopt_buffer(array, index, copy);
    return NOCK_OK;
}

static nock_status put_value(nock_context *ctx, nock_array *array, const void *bytes, int64_t size,
                             nock_error *err)
{
    const nock_type *type = array->datum.type;
    if (array->buffer_count <= BUFFER_EXTRA && type->layout != NOCK_LAYOUT_VIEW)
        return put_copy(ctx, array, BUFFER_VALUES, bytes, size, err);

    /* Two offsets of either width, or a view. */
    int32_t entry[4] = {0};
    if (type->layout == NOCK_LAYOUT_VIEW) {
        entry[0] = (int32_t)size;
        if (size > 0)
            memcpy(entry + 1, bytes, size <= NOCK_VIEW_INLINE_SIZE ? size : 4);
    } else {
        memcpy((char *)entry + type->width, &size, type->width);
    }
    CHECK(put_copy(ctx, array, BUFFER_VALUES, entry, layout_buffer_size(type, BUFFER_VALUES, 1),
                   err));
    if (array->buffer_count > BUFFER_EXTRA)
        return put_copy(ctx, array, BUFFER_EXTRA, bytes, size, err);
    return NOCK_OK;
}

static nock_status check_value(const nock_type *type, const void *bytes, int64_t size,
                               nock_error *err)
{
    if (size < 0 || (!bytes && size))
        return ERROR(NOCK_ERROR_ARGUMENT, "a value cannot be NULL or have a negative size");
    if (type->layout == NOCK_LAYOUT_FIXED) {
        if (size != type->width)
            return ERROR(NOCK_ERROR_INVALID, "a value of %s has %d bytes, not %" PRId64,
                         TYPE_NAME(type), type->width, size);
        return NOCK_OK;
    }
    if (!type_is_bytes(type))
        return ERROR(NOCK_ERROR_TYPE, "a value of %s cannot be made from bytes", TYPE_NAME(type));
    if (size > INT32_MAX && type->width != 8)
        return ERROR(NOCK_ERROR_OVERFLOW, "a value of %" PRId64 " bytes needs the type large_%s",
                     size, type->family == NOCK_FAMILY_STRING ? "string" : "binary");
    if (type->family == NOCK_FAMILY_STRING && size &&
        simd()->utf8_check(bytes, size) == UTF8_INVALID)
        return ERROR(NOCK_ERROR_INVALID, "the string is not valid UTF-8");
    return NOCK_OK;
}

static nock_status make_scalar(nock_context *ctx, const nock_type *type, const void *bytes,
                               int64_t size, nock_scalar **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_array *array = NULL;
    *out = NULL;

    TRY(array_new(ctx, type, 1, size > NOCK_VIEW_INLINE_SIZE, &array, err));
    TRY(put_value(ctx, array, bytes, size, err));
    atomic_init(&array->null_count, 0);
    TRY(scalar_adopt(ctx, MOVE(array), out, err));
done:
    nock_array_release(array);
    return status;
}

nock_status nock_scalar_from_bytes(nock_context *ctx, const nock_type *type, const void *bytes,
                                   int64_t size, nock_scalar **out, nock_error *err)
{
    *out = NULL;
    CHECK(check_value(type, bytes, size, err));
    return make_scalar(ctx, type, bytes, size, out, err);
}

nock_status nock_scalar_null(nock_context *ctx, const nock_type *type, nock_scalar **out,
                             nock_error *err)
{
    nock_array *value;
    *out = NULL;
    CHECK(nock_array_nulls(ctx, type, 1, &value, err));
    return scalar_adopt(ctx, value, out, err);
}

nock_status nock_scalar_from_bool(nock_context *ctx, bool value, nock_scalar **out, nock_error *err)
{
    return make_scalar(ctx, nock_type_simple(NOCK_TYPE_BOOL), &value, sizeof value, out, err);
}

nock_status nock_scalar_from_int64(nock_context *ctx, int64_t value, nock_scalar **out,
                                   nock_error *err)
{
    return make_scalar(ctx, nock_type_simple(NOCK_TYPE_INT64), &value, sizeof value, out, err);
}

nock_status nock_scalar_from_float64(nock_context *ctx, double value, nock_scalar **out,
                                     nock_error *err)
{
    return make_scalar(ctx, nock_type_simple(NOCK_TYPE_FLOAT64), &value, sizeof value, out, err);
}

nock_status nock_scalar_from_string(nock_context *ctx, const char *value, nock_scalar **out,
                                    nock_error *err)
{
    return nock_scalar_from_bytes(ctx, nock_type_simple(NOCK_TYPE_STRING), value,
                                  value ? (int64_t)strlen(value) : -1, out, err);
}

nock_type *nock_scalar_type(const nock_scalar *scalar)
{
    return scalar->datum.type;
}

bool nock_scalar_is_valid(const nock_scalar *scalar)
{
    nock_span value = nock_scalar_span(scalar);
    int64_t row = 0;
    return nock_span_resolve(&value, &row);
}

nock_array *nock_scalar_array(const nock_scalar *scalar)
{
    return scalar->array;
}

nock_span nock_scalar_span(const nock_scalar *scalar)
{
    return nock_array_span(scalar->array);
}
