/* Comparing numbers and times of any two types by their true values. Nothing is rounded on the way,
 * except that a decimal meets a float as the nearest double, as in Arrow. */
#include <math.h>

#include "base/decimal.h"
#include "compute/kernels/compare/compare.h"
#include "compute/widen.h"

/* What brings two integers to one unit: a factor, or a power of ten, for each. */
typedef struct scaling {
    const nock_span *spans[2];
    uint64_t factors[2];
    int64_t digits[2];
} scaling;

static bool is_float(const nock_span *span)
{
    return span->family == NOCK_FAMILY_FLOAT;
}

static scaling scaling_of(const operand_pair *pair)
{
    const nock_type *a = pair->a.type;
    const nock_type *b = pair->b.type;
    int64_t gap = (int64_t)b->scale - a->scale;
    scaling scales = {{&pair->a, &pair->b}, {1, 1}, {max_int64(gap, 0), max_int64(-gap, 0)}};
    if (a->family >= NOCK_FAMILY_DATE && a->family <= NOCK_FAMILY_DURATION) {
        int64_t finest = max_int64(type_units_per_day(a), type_units_per_day(b));
        scales.factors[0] = finest / type_units_per_day(a);
        scales.factors[1] = finest / type_units_per_day(b);
    }
    return scales;
}

static bool is_unscaled(const scaling *scales)
{
    return scales->factors[0] == scales->factors[1] && scales->digits[0] == scales->digits[1];
}

/* An integer of up to 16 bytes. */
ALWAYS_INLINE __int128 narrow_at(const nock_span *span, int64_t row)
{
    __int128 value;
    if (span->width == 16) {
        memcpy(&value, (const char *)span->values + row * 16, sizeof value);
        return value;
    }
    if (span->storage_id == NOCK_TYPE_UINT64)
        return nock_span_uint64(span, row);
    return nock_span_integer(span, row);
}

static int256 wide_at(const nock_span *span, int64_t row)
{
    if (span->width == 32)
        return int256_load((const char *)span->values + row * 32, 32);
    return int256_from(narrow_at(span, row));
}

ALWAYS_INLINE int order_unscaled(const void *state, int64_t a_row, int64_t b_row)
{
    const operand_pair *pair = state;
    __int128 a = narrow_at(&pair->a, a_row);
    __int128 b = narrow_at(&pair->b, b_row);
    return OUTCOME(a, b);
}

/* Only one side is ever scaled, so one that overflows is the further from zero. */
static int order_wide(const void *state, int64_t a_row, int64_t b_row)
{
    const scaling *scales = state;
    int256 values[] = {wide_at(scales->spans[0], a_row), wide_at(scales->spans[1], b_row)};
    for (int i = 0; i < 2 && !is_unscaled(scales); i++) {
        bool is_negative = int256_is_negative(values[i]);
        if (!int256_multiply(&values[i], scales->factors[i]) ||
            !int256_scale_up(&values[i], scales->digits[i]))
            return is_negative == (i == 0) ? IS_LESS : IS_GREATER;
    }
    int order = int256_compare(values[0], values[1]);
    return OUTCOME(order, 0);
}

/* As order_wide, where the values have at most 16 bytes and the factors hold all the scaling. */
ALWAYS_INLINE int order_scaled(const void *state, int64_t a_row, int64_t b_row)
{
    const scaling *scales = state;
    __int128 a = narrow_at(scales->spans[0], a_row);
    __int128 b = narrow_at(scales->spans[1], b_row);
    if (UNLIKELY(a != (int64_t)a || b != (int64_t)b))
        return order_wide(state, a_row, b_row);
    a *= scales->factors[0];
    b *= scales->factors[1];
    return OUTCOME(a, b);
}

ALWAYS_INLINE int order_floats(double a, double b)
{
    return isunordered(a, b) ? IS_UNORDERED : OUTCOME(a, b);
}

/* Rounding keeps order, so the integer's lost bits matter only in a tie. */
ALWAYS_INLINE int order_float_and_exact(double real, const nock_span *exact, int64_t row)
{
    if (exact->family == NOCK_FAMILY_DECIMAL)
        return order_floats(real, decimal_to_double(wide_at(exact, row), exact->type->scale));
    int64_t word = nock_span_integer(exact, row);
    double rounded = exact->storage_id == NOCK_TYPE_UINT64 ? (double)(uint64_t)word : (double)word;
    if (LIKELY(real != rounded) || fabs(real) < 0x1p53)
        return order_floats(real, rounded);
    return OUTCOME((__int128)real, narrow_at(exact, row));
}

ALWAYS_INLINE int order_mixed(const void *state, int64_t a_row, int64_t b_row)
{
    const operand_pair *pair = state;
    if (is_float(&pair->a))
        return order_float_and_exact(nock_span_float(&pair->a, a_row), &pair->b, b_row);
    return mirror(order_float_and_exact(nock_span_float(&pair->b, b_row), &pair->a, a_row));
}

/* The scalar as the nearest value of the column's type on one side, and how that stands to it. */
typedef struct stand_in {
    union {
        float float32;
        double float64;
        int256 integer;
    };
    int outcome;
} stand_in;

static stand_in float_stand_in(const operand_pair *pair)
{
    const nock_span *scalar = &pair->b;
    double near;
    stand_in result;
    if (scalar->family == NOCK_FAMILY_DECIMAL)
        near = decimal_to_double(wide_at(scalar, 0), scalar->type->scale);
    else
        widen_to_double(scalar, 0, 1, &near);

    double stored = pair->a.width == 4 ? (float)near : near;
    if (pair->a.width == 4)
        result.float32 = (float)stored;
    else
        result.float64 = stored;
    result.outcome = type_is_integer(scalar->type) ? order_float_and_exact(stored, scalar, 0)
                                                   : order_floats(stored, near);
    return result;
}

/* Rounds the scalar towards zero in the column's unit. Returns false if it is too large for that.
 */
static bool scale_scalar(const scaling *scales, stand_in *result)
{
    int256 *value = &result->integer;
    *value = wide_at(scales->spans[1], 0);
    int towards_zero = int256_is_negative(*value) ? IS_GREATER : IS_LESS;
    result->outcome = towards_zero;
    if (is_unscaled(scales)) {
        result->outcome = IS_EQUAL;
        return true;
    }
    if (!int256_multiply(value, scales->factors[1]) || !int256_scale_up(value, scales->digits[1]))
        return false;

    bool is_exact = int256_divide(value, scales->factors[0]) == 0;
    for (int64_t i = 0; i < scales->digits[0] && !int256_is_zero(*value); i++)
        is_exact &= int256_divide(value, 10) == 0;
    result->outcome = is_exact ? IS_EQUAL : towards_zero;
    return true;
}

static bool truncate_scalar(double real, stand_in *result)
{
    bool fits = fabs(real) < 0x1p100;
    result->integer = int256_from(fits ? (__int128)real : 0);
    result->outcome = order_floats(fits ? trunc(real) : 0, real);
    return fits;
}

/* For a column of at most 8 bytes. A scalar beyond its range becomes the end of that range. */
static stand_in integer_stand_in(const operand_pair *pair, const scaling *scales)
{
    bool is_unsigned = pair->a.family == NOCK_FAMILY_UNSIGNED;
    __int128 most = low_bits(8 * pair->a.width - !is_unsigned);
    int256 highest = int256_from(most);
    int256 lowest = int256_from(is_unsigned ? 0 : -most - 1);
    stand_in result;

    bool fits = is_float(&pair->b) ? truncate_scalar(nock_span_float(&pair->b, 0), &result)
                                   : scale_scalar(scales, &result);
    if (fits ? int256_compare(result.integer, highest) > 0 : result.outcome == IS_LESS)
        return (stand_in){.integer = highest, .outcome = IS_LESS};
    if (fits ? int256_compare(result.integer, lowest) < 0 : result.outcome == IS_GREATER)
        return (stand_in){.integer = lowest, .outcome = IS_GREATER};
    return result;
}

/* No value of the column lies between the stand-in and the scalar, so only the rows that equal the
 * stand-in have another outcome. The column is never converted. */
static void compare_with_stand_in(const operand_pair *pair, const stand_in *value)
{
    int op = (pair->op & ~IS_EQUAL) | (pair->op & value->outcome ? IS_EQUAL : 0);
    if (value->outcome == IS_UNORDERED)
        op = pair->op & IS_UNORDERED ? ANY_OUTCOME : 0;

    if (op == 0 || op == ANY_OUTCOME)
        simd()->bits_logic(op ? LOGIC_AND : LOGIC_XOR, ALL_BITS, ALL_BITS, pair->length, pair->out);
    else
        simd()->compare[pair->a.type->number](op, pair->a.values, value, true, pair->length,
                                              pair->out);
}

static const void *widened(const nock_span *span, number_kind kind, int64_t start, int64_t count,
                           void *storage)
{
    if (span->width == 8 && is_float(span) == (kind == NUMBER_FLOAT64))
        return (const int64_t *)span->values + start;
    if (kind == NUMBER_FLOAT64)
        widen_to_double(span, start, count, storage);
    else
        widen_to_int64(span, start, count, storage);
    return storage;
}

static void compare_widened(const operand_pair *pair, number_kind kind)
{
    _Alignas(64) int64_t storage[2][WIDEN_ROWS];
    for (int64_t start = 0; start < pair->length; start += WIDEN_ROWS) {
        int64_t count = min_int64(pair->length - start, WIDEN_ROWS);
        const void *a = widened(&pair->a, kind, start, count, storage[0]);
        const void *b = pair->b_is_scalar ? widened(&pair->b, kind, 0, 1, storage[1])
                                          : widened(&pair->b, kind, start, count, storage[1]);
        simd()->compare[kind](pair->op, a, b, pair->b_is_scalar, count, pair->out + start / 8);
    }
}

static bool fits_double(const nock_span *span)
{
    return is_float(span) || (type_is_integer(span->type) && span->width < 8);
}

/* Whether a double holds every value of a column, even those under nulls. */
static bool is_exact_as_double(const nock_span *span)
{
    int64_t range[2] = {0};
    if (span->storage_id != NOCK_TYPE_INT64)
        return fits_double(span);
    simd()->min_max[NUMBER_INT64](span->values, ALL_BITS, span->length, range);
    return range[0] >= -(INT64_C(1) << 53) && range[1] <= INT64_C(1) << 53;
}

static bool fits_int64(const nock_span *span)
{
    return span->width <= 8 && span->storage_id != NOCK_TYPE_UINT64;
}

/* Moves the powers of ten into the factors, if they fit there. */
static bool fold_digits(scaling *scales)
{
    if (scales->digits[0] + scales->digits[1] > 18)
        return false;
    for (int i = 0; i < 2; i++) {
        for (; scales->digits[i] > 0; scales->digits[i]--)
            scales->factors[i] *= 10;
    }
    return true;
}

static void compare_integers(const operand_pair *pair, scaling scales)
{
    bool is_narrow = pair->a.width <= 16 && pair->b.width <= 16;
    if (is_narrow && is_unscaled(&scales)) {
        if (fits_int64(&pair->a) && fits_int64(&pair->b))
            compare_widened(pair, NUMBER_INT64);
        else if (pair->a.family == NOCK_FAMILY_UNSIGNED && pair->b.family == NOCK_FAMILY_UNSIGNED)
            compare_widened(pair, NUMBER_UINT64);
        else
            compare_rows(pair, pair, order_unscaled);
    } else if (is_narrow && fold_digits(&scales)) {
        compare_rows(pair, &scales, order_scaled);
    } else {
        compare_rows(pair, &scales, order_wide);
    }
}

void compare_numbers(const operand_pair *pair)
{
    number_kind kind = pair->a.type->number;
    scaling scales = scaling_of(pair);
    bool rounds_column = pair->a.family == NOCK_FAMILY_DECIMAL && is_float(&pair->b);

    if (kind != NUMBER_NONE && kind == pair->b.type->number && is_unscaled(&scales)) {
        simd()->compare[kind](pair->op, pair->a.values, pair->b.values, pair->b_is_scalar,
                              pair->length, pair->out);
    } else if (kind != NUMBER_NONE && pair->b_is_scalar && !rounds_column) {
        stand_in value =
            is_float(&pair->a) ? float_stand_in(pair) : integer_stand_in(pair, &scales);
        compare_with_stand_in(pair, &value);
    } else if (!is_float(&pair->a) && !is_float(&pair->b)) {
        compare_integers(pair, scales);
    } else if (is_exact_as_double(&pair->a) && is_exact_as_double(&pair->b)) {
        compare_widened(pair, NUMBER_FLOAT64);
    } else {
        compare_rows(pair, pair, order_mixed);
    }
}
