/* Common types. */
#include "compute/common_type.h"

static bool is_number(const nock_type *type)
{
    return type_is_integer(type) || type->family == NOCK_FAMILY_FLOAT;
}

static int log2_width(const nock_type *type)
{
    return __builtin_ctz(type->width);
}

nock_type *common_number_type(const nock_type *a, const nock_type *b)
{
    if (a->family == b->family)
        return nock_type_simple(a->width > b->width ? a->id : b->id);
    if (a->family == NOCK_FAMILY_FLOAT || b->family == NOCK_FAMILY_FLOAT)
        return nock_type_simple(a->family == NOCK_FAMILY_FLOAT ? a->id : b->id);
    int64_t a_step = log2_width(a) + (a->family == NOCK_FAMILY_UNSIGNED);
    int64_t b_step = log2_width(b) + (b->family == NOCK_FAMILY_UNSIGNED);
    return nock_type_simple(NOCK_TYPE_INT8 + (int)min_int64(max_int64(a_step, b_step), 3));
}

int32_t integer_digits(const nock_type *type)
{
    static const int32_t digits[] = {3, 5, 10, 19};
    return digits[log2_width(type)] + (type->id == NOCK_TYPE_UINT64);
}

static nock_status common_decimal(nock_context *ctx, const nock_type *types[2], nock_type **out,
                                  nock_error *err)
{
    nock_type_id id = NOCK_TYPE_DECIMAL32;
    int64_t whole = INT32_MIN;
    int64_t scale = max_int64(types[0]->scale, types[1]->scale);
    for (int i = 0; i < 2; i++) {
        bool is_decimal = types[i]->family == NOCK_FAMILY_DECIMAL;
        whole = max_int64(whole, is_decimal ? (int64_t)types[i]->precision - types[i]->scale
                                            : integer_digits(types[i]));
        id = is_decimal && types[i]->id > id ? types[i]->id : id;
    }
    while (id < NOCK_TYPE_DECIMAL256 && whole + scale > decimal_max_precision(type_rows[id].width))
        id++;
    return nock_type_decimal(ctx, id, (int32_t)min_int64(whole + scale, INT32_MAX), (int32_t)scale,
                             out, err);
}

static nock_time_unit unit_of(const nock_type *type)
{
    return type->id == NOCK_TYPE_DATE64 ? NOCK_UNIT_MILLI : type->unit;
}

/* `a` is of the later family. */
static nock_status common_temporal(nock_context *ctx, const nock_type *a, const nock_type *b,
                                   nock_type **out, nock_error *err)
{
    nock_time_unit unit = (nock_time_unit)max_int64(unit_of(a), unit_of(b));
    if (a->family == NOCK_FAMILY_TIMESTAMP && b->family == NOCK_FAMILY_DATE)
        return nock_type_timestamp(ctx, unit, a->timezone, out, err);
    if (a->family != b->family)
        return NOCK_OK;
    if (a->family == NOCK_FAMILY_DATE)
        *out = nock_type_simple(NOCK_TYPE_DATE64);
    else if (a->family == NOCK_FAMILY_TIME)
        return nock_type_time(ctx, unit, out, err);
    else if (a->family == NOCK_FAMILY_DURATION)
        return nock_type_duration(ctx, unit, out, err);
    else if (a->timezone && b->timezone ? strcmp(a->timezone, b->timezone) == 0
                                        : a->timezone == b->timezone)
        return nock_type_timestamp(ctx, unit, a->timezone, out, err);
    return NOCK_OK;
}

static nock_type *common_bytes(const nock_type *a, const nock_type *b)
{
    bool is_string = a->family == NOCK_FAMILY_STRING && b->family == NOCK_FAMILY_STRING;
    bool is_large = (a->layout == NOCK_LAYOUT_BINARY && a->width == 8) ||
                    (b->layout == NOCK_LAYOUT_BINARY && b->width == 8);
    return nock_type_simple((is_string ? NOCK_TYPE_STRING : NOCK_TYPE_BINARY) + is_large);
}

nock_status common_type(nock_context *ctx, const nock_type *a, const nock_type *b, nock_type **out,
                        nock_error *err)
{
    *out = NULL;
    if (a->family < b->family)
        return common_type(ctx, b, a, out, err);

    if (b->id == NOCK_TYPE_NULL || nock_type_equals(a, b, false))
        *out = nock_type_retain(a);
    else if (a->storage || b->storage)
        return NOCK_OK;
    else if (is_number(a) && is_number(b))
        *out = common_number_type(a, b);
    else if (a->family == NOCK_FAMILY_DECIMAL && b->family == NOCK_FAMILY_FLOAT)
        *out = nock_type_simple(NOCK_TYPE_FLOAT64);
    else if (a->family == NOCK_FAMILY_DECIMAL && b->family >= NOCK_FAMILY_SIGNED)
        return common_decimal(ctx, (const nock_type *[]){a, b}, out, err);
    else if (type_is_bytes(a) && type_is_bytes(b))
        *out = common_bytes(a, b);
    else if (b->family >= NOCK_FAMILY_DATE && a->family <= NOCK_FAMILY_DURATION)
        return common_temporal(ctx, a, b, out, err);
    return NOCK_OK;
}
