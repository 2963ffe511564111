/* Casts to and from decimals. Each has a quick way for ordinary values, and an exact one for all.
 */
#include <math.h>

#include "base/decimal.h"
#include "compute/kernels/cast/converter.h"
#include "compute/widen.h"

#define INT128_DIGITS 38
#define INT64_DIGITS 18

static __int128 power_of_ten(int64_t digits)
{
    __int128 power = 1;
    while (digits-- > 0)
        power *= 10;
    return power;
}

/* What the type holds, or as much of that as 128 bits do. */
static integer_range quick_range(const nock_type *type)
{
    if (type_is_integer(type))
        return integer_range_of(type);
    __int128 most = power_of_ten(min_int64(type->precision, INT128_DIGITS)) - 1;
    return (integer_range){-most, most};
}

/* Returns false if the value needs more than 128 bits. `width` repeats the span's. */
ALWAYS_INLINE bool load_unscaled(const nock_span *span, int32_t width, int64_t row, __int128 *out)
{
    const uint8_t *bytes = (const uint8_t *)span->values + row * width;
    if (width < 16) {
        int64_t value = nock_span_integer(span, row);
        *out = span->family == NOCK_FAMILY_UNSIGNED ? (__int128)(uint64_t)value : value;
        return true;
    }
    __int128 high;
    memcpy(out, bytes, 16);
    if (width == 16)
        return true;
    memcpy(&high, bytes + 16, 16);
    return high == *out >> 127;
}

static int256 load_wide(const nock_span *span, int64_t row)
{
    __int128 value;
    if (load_unscaled(span, span->width, row, &value))
        return int256_from(value);
    return int256_load((const uint8_t *)span->values + row * span->width, span->width);
}

static bool type_holds(const nock_type *type, int256 value)
{
    if (!type_is_integer(type))
        return int256_fits_digits(value, type->precision);
    integer_range range = integer_range_of(type);
    return int256_compare(value, int256_from(range.least)) >= 0 &&
           int256_compare(value, int256_from(range.most)) <= 0;
}

/* Leave to drop digits after the point is not leave to drop those before it. */
static bool may_overflow(const converter *how)
{
    return how->options.allow_int_overflow &&
           (type_is_integer(how->to) || how->options.allow_decimal_truncate);
}

static nock_status rescale_exactly(const cast_rows *rows, int64_t row, uint8_t *out,
                                   nock_error *err)
{
    const converter *how = rows->converter;
    int64_t shift = (int64_t)how->to->scale - how->from->scale;
    int256 value = bits_get(rows->wanted, row) ? load_wide(&rows->span, row) : int256_from(0);
    bool fits = shift <= 0 || int256_scale_up(&value, shift);
    bool is_exact = true;
    for (; shift < 0 && !int256_is_zero(value); shift += INT64_DIGITS)
        is_exact &= !int256_divide(&value, (uint64_t)power_of_ten(min_int64(-shift, INT64_DIGITS)));

    if (!is_exact && !how->options.allow_decimal_truncate)
        return cast_fault(rows, row, TOO_FINE, err);
    if (!may_overflow(how) && !(fits && type_holds(how->to, value)))
        return cast_fault(rows, row, OUT_OF_RANGE, err);
    int256_store(value, out + row * how->to->width, how->to->width);
    return NOCK_OK;
}

/* Values within `range` need only be multiplied by `factor`. The widths repeat the types'. */
ALWAYS_INLINE nock_status scale_up(const cast_rows *rows, int32_t width, int32_t target_width,
                                   __int128 factor, integer_range range, uint8_t *out,
                                   nock_error *err)
{
    const nock_span span = rows->span;
    for (int64_t row = 0; row < span.length; row++) {
        __int128 value;
        if (LIKELY(load_unscaled(&span, width, row, &value) && value >= range.least &&
                   value <= range.most))
            store_unscaled(out, target_width, row, value * factor);
        else
            CHECK(rescale_exactly(rows, row, out, err));
    }
    return NOCK_OK;
}

static nock_status scale_down(const cast_rows *rows, __int128 divisor, integer_range range,
                              uint8_t *out, nock_error *err)
{
    const nock_span span = rows->span;
    int32_t target_width = rows->converter->to->width;
    bool may_truncate = rows->converter->options.allow_decimal_truncate;
    for (int64_t row = 0; row < span.length; row++) {
        __int128 value;
        bool is_loaded = load_unscaled(&span, span.width, row, &value);
        __int128 quotient = value == (int64_t)value && divisor <= INT64_MAX
                                ? (int64_t)value / (int64_t)divisor
                                : value / divisor;
        if (LIKELY(is_loaded && quotient >= range.least && quotient <= range.most &&
                   (may_truncate || quotient * divisor == value)))
            store_unscaled(out, target_width, row, quotient);
        else
            CHECK(rescale_exactly(rows, row, out, err));
    }
    return NOCK_OK;
}

nock_status fill_rescaled(const cast_rows *rows, uint8_t *out, nock_error *err)
{
    const converter *how = rows->converter;
    int64_t shift = (int64_t)how->to->scale - how->from->scale;
    integer_range range = quick_range(how->to);
    int32_t from = rows->span.width;
    int32_t to = how->to->width;
    if (shift > INT128_DIGITS || shift < -INT128_DIGITS)
        return scale_up(rows, from, to, 0, (integer_range){0, 0}, out, err);
    if (shift < 0)
        return scale_down(rows, power_of_ten(-shift), range, out, err);

    __int128 factor = power_of_ten(shift);
    range = (integer_range){range.least / factor, range.most / factor};
    if (from == 16 && to == 32 && shift == 0)
        return scale_up(rows, 16, 32, 1, range, out, err);
    if (from == 16 && to == 16)
        return scale_up(rows, 16, 16, factor, range, out, err);
    return scale_up(rows, from, to, factor, range, out, err);
}

static nock_status round_exactly(const cast_rows *rows, int64_t row, double value, uint8_t *out,
                                 nock_error *err)
{
    const nock_type *to = rows->converter->to;
    int256 rounded = {{0}};
    if (bits_get(rows->wanted, row) &&
        !decimal_from_double(value, to->precision, to->scale, &rounded) &&
        !may_overflow(rows->converter))
        return cast_fault(rows, row, isnan(value) ? "it is not a number" : OUT_OF_RANGE, err);
    int256_store(rounded, out + row * to->width, to->width);
    return NOCK_OK;
}

nock_status fill_decimal_from_float(const cast_rows *rows, uint8_t *out, nock_error *err)
{
    /* Adding this leaves no bits for a fraction, and so rounds to even. */
    const double rounder = 0x1.8p52;
    const nock_span *span = &rows->span;
    const nock_type *to = rows->converter->to;
    int32_t width = to->width;
    double wide[WIDEN_ROWS];
    double factor = 0;
    bool is_quick = to->scale >= 0 && scale_in_one_step(1, to->scale, &factor);
    double limit = is_quick ? fmin((double)quick_range(to).most, 0x1p50) : 0;

    for (int64_t start = 0; start < span->length; start += WIDEN_ROWS) {
        int64_t count = min_int64(span->length - start, WIDEN_ROWS);
        widen_to_double(span, start, count, wide);
        for (int64_t i = 0; i < count; i++) {
            double product = wide[i] * factor;
            double nearest = (product + rounder) - rounder;
            /* Rounding the product may have made a tie, but cannot have passed one. */
            if (LIKELY(fabs(product) < limit && fabs(product - nearest) < 0.5))
                store_unscaled(out, width, start + i, (int64_t)nearest);
            else
                CHECK(round_exactly(rows, start + i, wide[i], out, err));
        }
    }
    return NOCK_OK;
}

static void store_by_way_of_text(const nock_span *span, int64_t row, int32_t width, uint8_t *out)
{
    char digits[DECIMAL_TEXT_SIZE];
    int64_t size = format_decimal(digits, load_wide(span, row), span->type->scale) - digits;
    if (width == 4)
        parse_float32(digits, size, (float *)out + row);
    else
        parse_float16(digits, size, (uint16_t *)out + row);
}

nock_status fill_float_from_decimal(const cast_rows *rows, uint8_t *out, nock_error *err)
{
    const int64_t exact_limit = INT64_C(1) << 53;
    const nock_span span = rows->span;
    int32_t scale = span.type->scale;
    int32_t width = rows->converter->to->width;
    double divisor = 1;
    bool is_quick = scale >= 0 && scale_in_one_step(1, scale, &divisor);
    (void)err;

    for (int64_t row = 0; row < span.length; row++) {
        __int128 small;
        double value;
        if (LIKELY(load_unscaled(&span, span.width, row, &small) && is_quick &&
                   small > -exact_limit && small < exact_limit))
            value = (double)(int64_t)small / divisor;
        else
            value = decimal_to_double(load_wide(&span, row), scale);

        if (width == 8)
            ((double *)out)[row] = value;
        else if (width == 4 && rounds_again_to_float(value))
            ((float *)out)[row] = (float)value;
        else
            store_by_way_of_text(&span, row, width, out);
    }
    return NOCK_OK;
}
