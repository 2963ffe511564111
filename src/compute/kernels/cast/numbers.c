/* Casts among booleans, integers and floats. */
#include <math.h>

#include "base/float16.h"
#include "compute/kernels/cast/converter.h"
#include "compute/widen.h"
#include "simd/shared/small_integers.h"

/* Rows that are checked and then converted while they are in the first-level cache. */
#define CHECKED_ROWS 2048

integer_range integer_range_of(const nock_type *type)
{
    __int128 count = (__int128)1 << (8 * type->width);
    __int128 least = type->family == NOCK_FAMILY_UNSIGNED ? 0 : -count / 2;
    return (integer_range){least, least + count - 1};
}

#define CONVERT_FROM(kind, name, type)                                                             \
    case kind:                                                                                     \
        for (int64_t i = 0; i < count; i++)                                                        \
            out[i] = (__typeof__(*out))((const type *)values)[i];                                  \
        break;

#define DEFINE_CONVERT(name, type, SOURCES)                                                        \
    static void convert_to_##name(int from, const void *values, int64_t count, type *restrict out) \
    {                                                                                              \
        switch (from) {                                                                            \
            SOURCES(CONVERT_FROM)                                                                  \
        default:                                                                                   \
            break;                                                                                 \
        }                                                                                          \
    }

/* NOLINTBEGIN(bugprone-signed-char-misuse): an int8 is a number here. */
DEFINE_CONVERT(8_bits, uint8_t, INTEGER_KINDS)
DEFINE_CONVERT(16_bits, uint16_t, INTEGER_KINDS)
DEFINE_CONVERT(32_bits, uint32_t, INTEGER_KINDS)
DEFINE_CONVERT(64_bits, uint64_t, INTEGER_KINDS)
DEFINE_CONVERT(float, float, NUMBER_KINDS)
DEFINE_CONVERT(double, double, NUMBER_KINDS)
/* NOLINTEND(bugprone-signed-char-misuse) */

void convert_numbers(number_kind from, const void *values, int64_t count, number_kind to, void *out)
{
    if (to == NUMBER_INT8 || to == NUMBER_UINT8)
        convert_to_8_bits(from, values, count, out);
    else if (to == NUMBER_INT16 || to == NUMBER_UINT16)
        convert_to_16_bits(from, values, count, out);
    else if (to == NUMBER_INT32 || to == NUMBER_UINT32)
        convert_to_32_bits(from, values, count, out);
    else if (to == NUMBER_INT64 || to == NUMBER_UINT64)
        convert_to_64_bits(from, values, count, out);
    else if (to == NUMBER_FLOAT32)
        convert_to_float(from, values, count, out);
    else
        convert_to_double(from, values, count, out);
}

static bool is_within(const nock_span *span, int64_t row, integer_range range)
{
    __int128 value = nock_span_integer(span, row);
    if (span->family == NOCK_FAMILY_UNSIGNED)
        value = (uint64_t)value;
    return value >= range.least && value <= range.most;
}

/* Returns false, with the results void, if a value is too large to convert by an addition. Below
 * AVX-512 no vector instruction converts 64-bit integers. */
static bool convert_small_to_double(const uint64_t *restrict values, int64_t count,
                                    double *restrict out)
{
    enum { STEP = 64, LINE = 8, BITS = 51 };
    uint64_t spilled = 0;
    for (int64_t start = 0; start < count; start += STEP) {
        for (int line = 0; line < STEP; line += LINE) {
            __builtin_prefetch((const char *)(values + start + line) + PREFETCH_BYTES);
            __builtin_prefetch((char *)(out + start + line) + PREFETCH_BYTES, 1);
        }
        for (int64_t i = start; i < min_int64(start + STEP, count); i++) {
            spilled |= values[i] + (UINT64_C(1) << (BITS - 1));
            out[i] = small_to_double(values[i]);
        }
    }
    return spilled >> BITS == 0;
}

/* `range` is what the wanted rows must lie in, or NULL. It holds 0. */
static nock_status fill_within(const cast_rows *rows, const integer_range *range,
                               const char *reason, uint8_t *out, nock_error *err)
{
    const nock_span *span = &rows->span;
    const nock_type *to = rows->converter->to;
    number_kind kind = span->type->number;
    bool are_small = kind == NUMBER_INT64 && to->number == NUMBER_FLOAT64;
    if (range) {
        integer_range own = integer_range_of(span->type);
        range = own.least < range->least || own.most > range->most ? range : NULL;
    }

    for (int64_t start = 0; start < span->length; start += CHECKED_ROWS) {
        int64_t count = min_int64(span->length - start, CHECKED_ROWS);
        const uint8_t *values = (const uint8_t *)span->values + start * span->width;
        are_small = are_small &&
                    convert_small_to_double((const uint64_t *)values, count, (double *)out + start);
        if (are_small)
            continue;
        convert_numbers(kind, values, count, to->number, out + start * to->width);
        if (!range)
            continue;

        int64_t storage[2] = {0};
        nock_span extremes = *span;
        extremes.values = storage;
        simd()->min_max[kind](values, bits_skip(rows->wanted, start), count, storage);
        if (is_within(&extremes, 0, *range) && is_within(&extremes, 1, *range))
            continue;
        while (!bits_get(rows->wanted, start) || is_within(span, start, *range))
            start++;
        return cast_fault(rows, start, reason, err);
    }
    return NOCK_OK;
}

nock_status fill_integers(const cast_rows *rows, uint8_t *out, nock_error *err)
{
    integer_range range = integer_range_of(rows->converter->to);
    bool may_wrap = rows->converter->options.allow_int_overflow;
    return fill_within(rows, may_wrap ? NULL : &range, OUT_OF_RANGE, out, err);
}

/* To or from float16. A double holds any value that float16 does not make infinite. */
static void fill_through_doubles(const nock_span *span, const nock_type *to, uint8_t *out)
{
    double wide[WIDEN_ROWS];
    for (int64_t start = 0; start < span->length; start += WIDEN_ROWS) {
        int64_t count = min_int64(span->length - start, WIDEN_ROWS);
        widen_to_double(span, start, count, wide);
        if (to->width > 2)
            convert_numbers(NUMBER_FLOAT64, wide, count, to->number, out + start * to->width);
        for (int64_t i = 0; to->width == 2 && i < count; i++)
            ((uint16_t *)out)[start + i] = float16_from_double(wide[i]);
    }
}

nock_status fill_floats(const cast_rows *rows, uint8_t *out, nock_error *err)
{
    const converter *how = rows->converter;
    if (how->from->number == NUMBER_NONE || how->to->number == NUMBER_NONE) {
        fill_through_doubles(&rows->span, how->to, out);
        return NOCK_OK;
    }
    int64_t limit = INT64_C(1) << (how->to->width == 4 ? 24 : 53);
    integer_range exact = {-limit, limit};
    bool is_checked = type_is_integer(how->from) && !how->options.allow_float_truncate;
    return fill_within(rows, is_checked ? &exact : NULL,
                       "the type does not hold every integer of that size", out, err);
}

/* Modulo 2^64 where an int64 or a uint64 holds the whole part, and the least int64 elsewhere. */
static int64_t truncate_wrapping(double value)
{
    if (fabs(value) < 0x1p63)
        return (int64_t)value;
    return value > 0 && value < 0x1p64 ? (int64_t)(uint64_t)value : INT64_MIN;
}

/* A row that the quick loop could not vouch for. */
static nock_status check_truncated(const cast_rows *rows, int64_t row, double value,
                                   nock_error *err)
{
    const converter *how = rows->converter;
    integer_range range = integer_range_of(how->to);
    double whole = trunc(value);
    bool fits = whole >= (double)range.least && whole < (double)(range.most + 1);
    if (!fits && !how->options.allow_int_overflow)
        return cast_fault(rows, row, isnan(value) ? "it is not a number" : OUT_OF_RANGE, err);
    if (whole != value && !how->options.allow_float_truncate)
        return cast_fault(rows, row, "it is not a whole number", err);
    return NOCK_OK;
}

nock_status fill_truncated(const cast_rows *rows, uint8_t *out, nock_error *err)
{
    const nock_span *span = &rows->span;
    const nock_type *to = rows->converter->to;
    bool is_exact = !rows->converter->options.allow_float_truncate;
    integer_range range = integer_range_of(to);
    double least = (double)range.least;
    double above = fmin((double)(range.most + 1), 0x1p63);
    double wide[WIDEN_ROWS];
    int64_t whole[WIDEN_ROWS];

    for (int64_t start = 0; start < span->length; start += WIDEN_ROWS) {
        int64_t count = min_int64(span->length - start, WIDEN_ROWS);
        const double *values = span->width < 8 ? wide : (const double *)span->values + start;
        int64_t *results = to->width == 8 ? (int64_t *)out + start : whole;
        if (span->width < 8)
            widen_to_double(span, start, count, wide);
        for (int64_t i = 0; i < count; i++) {
            double value = values[i];
            if (LIKELY(value >= least && value < above)) {
                results[i] = (int64_t)value;
                if (LIKELY(!is_exact || (double)results[i] == value))
                    continue;
            }
            results[i] = truncate_wrapping(value);
            if (bits_get(rows->wanted, start + i))
                CHECK(check_truncated(rows, start + i, value, err));
        }
        if (to->width < 8)
            convert_numbers(NUMBER_INT64, whole, count, to->number, out + start * to->width);
    }
    return NOCK_OK;
}

/* Each of 8 bits as a byte of 0 or 1. */
static inline uint64_t spread_bits(uint8_t byte)
{
    uint64_t chosen = (byte * UINT64_C(0x0101010101010101)) & UINT64_C(0x8040201008040201);
    return ((chosen + UINT64_C(0x7f7f7f7f7f7f7f7f)) >> 7) & UINT64_C(0x0101010101010101);
}

nock_status fill_from_bool(const cast_rows *rows, uint8_t *out, nock_error *err)
{
    const uint16_t float16_one = 0x3c00;
    const nock_span *span = &rows->span;
    const nock_type *to = rows->converter->to;
    uint64_t bytes[WIDEN_ROWS / 8] = {0};
    (void)err;
    for (int64_t start = 0; start < span->length; start += WIDEN_ROWS) {
        int64_t count = min_int64(span->length - start, WIDEN_ROWS);
        for (int64_t i = 0; i < count; i += 64) {
            uint64_t word = bits_load(span_bits(span), start + i, count - i);
            for (int64_t part = 0; part < 8; part++)
                bytes[i / 8 + part] = spread_bits((uint8_t)(word >> (8 * part)));
        }
        if (to->number != NUMBER_NONE)
            convert_numbers(NUMBER_UINT8, bytes, count, to->number, out + start * to->width);
        for (int64_t i = 0; to->number == NUMBER_NONE && i < count; i++)
            ((uint16_t *)out)[start + i] = (uint16_t)(((const uint8_t *)bytes)[i] * float16_one);
    }
    return NOCK_OK;
}

nock_status fill_bool(const cast_rows *rows, uint8_t *out, nock_error *err)
{
    static const int64_t zero = 0;
    (void)err;
    simd()->compare[rows->span.type->number](COMPARE_NOT_EQUAL, rows->span.values, &zero, true,
                                             rows->span.length, out);
    return NOCK_OK;
}
