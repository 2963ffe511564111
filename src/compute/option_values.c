/* Reading the options that hold a type, a value or a list. */
#include "compute/option_values.h"

#include "compute/flatten.h"

static nock_status plain_value(nock_context *ctx, option_value value, nock_scalar **out,
                               nock_error *err)
{
    if (value.type == NOCK_OPTION_BOOL)
        return nock_scalar_from_bool(ctx, value.boolean, out, err);
    if (value.type == NOCK_OPTION_INT64)
        return nock_scalar_from_int64(ctx, value.integer, out, err);
    if (value.type == NOCK_OPTION_FLOAT64)
        return nock_scalar_from_float64(ctx, value.real, out, err);
    bool is_text = simd()->utf8_check((const uint8_t *)value.string, value.size) != UTF8_INVALID;
    return nock_scalar_from_bytes(ctx,
                                  nock_type_simple(is_text ? NOCK_TYPE_STRING : NOCK_TYPE_BINARY),
                                  value.string, value.size, out, err);
}

nock_status option_to_array(nock_context *ctx, option_value value, nock_array **out,
                            nock_error *err)
{
    nock_scalar *scalar;
    *out = NULL;
    if (value.type == NOCK_OPTION_DATUM) {
        if (datum_schema(value.handle))
            return ERROR(NOCK_ERROR_TYPE, "an option takes values, not a whole batch or table");
        return column_flatten(ctx, value.handle, out, err);
    }
    CHECK(plain_value(ctx, value, &scalar, err));
    *out = nock_array_retain(scalar->array);
    nock_scalar_release(scalar);
    return NOCK_OK;
}

nock_status option_to_type(nock_context *ctx, option_value value, nock_type **out, nock_error *err)
{
    if (value.type != NOCK_OPTION_TYPE)
        return nock_type_parse(ctx, value.string, value.size, out, err);
    *out = nock_type_retain(value.handle);
    return NOCK_OK;
}
