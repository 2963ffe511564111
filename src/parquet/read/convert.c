/* From physical values to Arrow's, where their bytes differ. */
#include "parquet/read/convert.h"
#include "base/calendar.h"

#define JULIAN_DAY_OF_1970 2440588
#define MICROS_PER_DAY INT64_C(86400000000)

bool parquet_needs_conversion(const parquet_leaf *leaf)
{
    return leaf->type->layout == NOCK_LAYOUT_FIXED &&
           (leaf->type->width != leaf->physical_width ||
            (leaf->type->family == NOCK_FAMILY_DECIMAL && leaf->physical >= PARQUET_BYTE_ARRAY));
}

static nock_status too_large(const parquet_leaf *leaf, nock_error *err)
{
    return ERROR(NOCK_ERROR_INVALID, "a value does not fit in %s", TYPE_NAME(leaf->type));
}

ALWAYS_INLINE int64_t load_integer(const uint8_t *bytes, int64_t width)
{
    int64_t wide;
    int32_t narrow;
    memcpy(width == 8 ? (void *)&wide : &narrow, bytes, width);
    return width == 8 ? wide : narrow;
}

/* Stores `value` in 8, 16 or 32 bytes. */
ALWAYS_INLINE void store_wide(uint8_t *out, int64_t width, int64_t value)
{
    int64_t words[4] = {value, value >> 63, value >> 63, value >> 63};
    for (int64_t i = 0; i < width / 8; i++)
        ((int64_t *)out)[i] = words[i];
}

ALWAYS_INLINE void widen(const uint8_t *values, int64_t from, int64_t to, int64_t count,
                         uint8_t *out)
{
    for (int64_t i = 0; i < count; i++)
        store_wide(out + i * to, to, load_integer(values + i * from, from));
}

/* Returns whether every value fits. Some writers extend the sign of an unsigned value, so either
 * reading of the narrow bits will do for one. */
ALWAYS_INLINE bool narrow(const uint8_t *restrict values, int64_t from, int64_t to,
                          bool is_unsigned, int64_t count, uint8_t *restrict out)
{
    uint64_t half = UINT64_C(1) << (8 * to - 1);
    uint64_t limit = (is_unsigned ? 3 : 2) * half;
    uint32_t misfits = 0;
    for (int64_t i = 0; i < count; i++) {
        int64_t value = load_integer(values + i * from, from);
        if (from == 4)
            misfits |= (uint32_t)value + (uint32_t)half >= (uint32_t)limit;
        else
            misfits |= (uint64_t)value + half >= limit;
        if (to == 1)
            out[i] = (uint8_t)value;
        else if (to == 2)
            ((uint16_t *)out)[i] = (uint16_t)value;
        else
            ((uint32_t *)out)[i] = (uint32_t)value;
    }
    return !misfits;
}

static bool resize_integers(const nock_type *type, const uint8_t *values, int64_t from,
                            int64_t count, uint8_t *out)
{
    bool is_unsigned = type->family == NOCK_FAMILY_UNSIGNED;
    if (type->width == 1)
        return narrow(values, 4, 1, is_unsigned, count, out);
    if (type->width == 2)
        return narrow(values, 4, 2, is_unsigned, count, out);
    if (type->width == 4)
        return narrow(values, 8, 4, false, count, out);
    if (type->width == 16 && from == 8)
        widen(values, 8, 16, count, out);
    else if (type->width == 16)
        widen(values, 4, 16, count, out);
    else if (from == 8)
        widen(values, 8, type->width, count, out);
    else
        widen(values, 4, type->width, count, out);
    return true;
}

/* One big-endian integer of any width. Returns whether it fits. */
static bool reverse_one(const uint8_t *value, int64_t from, int64_t to, uint8_t *out)
{
    uint8_t sign = from > 0 && value[0] >= 0x80 ? 0xFF : 0;
    bool fits = true;
    for (int64_t i = 0; i < to; i++)
        out[i] = i < from ? value[from - 1 - i] : sign;
    for (int64_t i = 0; i < from - to; i++)
        fits &= value[i] == sign;
    return fits && (out[to - 1] ^ sign) < 0x80;
}

ALWAYS_INLINE int64_t load_big_endian(const uint8_t *bytes)
{
    return (int64_t)__builtin_bswap64(load_integer(bytes, 8));
}

static bool reverse_integers(const uint8_t *values, int64_t from, int64_t to, int64_t count,
                             uint8_t *out)
{
    int64_t i = 0;
    if (to == 16 && from > 8 && from <= 16) {
        for (; i < count; i++) {
            ((int64_t *)out)[2 * i] = load_big_endian(values + (i + 1) * from - 8);
            ((int64_t *)out)[2 * i + 1] = load_big_endian(values + i * from) >> 8 * (16 - from);
        }
    } else if (to == 16 && from > 0 && from <= 8) {
        for (; i + 8 <= count; i++)
            store_wide(out + i * 16, 16, load_big_endian(values + i * from) >> 8 * (8 - from));
    } else if (to <= 8 && from > 0 && from <= to) {
        for (; i + 8 <= count; i++) {
            int64_t value = load_big_endian(values + i * from) >> 8 * (8 - from);
            memcpy(out + i * to, &value, sizeof value);
        }
    }
    bool fits = true;
    for (; i < count; i++)
        fits &= reverse_one(values + i * from, from, to, out + i * to);
    return fits;
}

/* An INT96 is the nanoseconds of a day, then that day's Julian number. */
ALWAYS_INLINE bool convert_int96(const uint8_t *values, int64_t nanos_per_unit, int64_t count,
                                 int64_t *out)
{
    bool fits = true;
    for (int64_t i = 0; i < count; i++, values += 12) {
        int64_t nanos = load_integer(values, 8);
        int64_t days = load_integer(values + 8, 4) - JULIAN_DAY_OF_1970;
        __int128 time = (__int128)days * (MICROS_PER_DAY * 1000 / nanos_per_unit) +
                        floor_divide(nanos, nanos_per_unit);
        /* Spark counts microseconds from the first Julian day in 64 bits, so that its latest times
         * wrap round to before the earliest. */
        if (UNLIKELY(days < INT64_MIN / MICROS_PER_DAY - 1) && nanos_per_unit > 1) {
            __int128 micros = (__int128)days * MICROS_PER_DAY + floor_divide(nanos, 1000);
            if (days + JULIAN_DAY_OF_1970 >= INT64_MIN / MICROS_PER_DAY)
                time = floor_divide((int64_t)(uint64_t)micros, nanos_per_unit / 1000);
        }
        out[i] = (int64_t)time;
        fits &= out[i] == time;
    }
    return fits;
}

static nock_status convert_timestamps(const parquet_leaf *leaf, const uint8_t *values,
                                      int64_t count, int64_t *out, nock_error *err)
{
    static const int64_t nanos_per_unit[] = {1000000000, 1000000, 1000};
    nock_time_unit unit = leaf->type->unit;
    if (unit == NOCK_UNIT_NANO ? convert_int96(values, 1, count, out)
                               : convert_int96(values, nanos_per_unit[unit], count, out))
        return NOCK_OK;
    return ERROR(NOCK_ERROR_INVALID,
                 "an INT96 time is out of the range of %s; set coerce_int96_timestamp_unit to a "
                 "coarser unit, such as %s",
                 TYPE_NAME(leaf->type), unit == NOCK_UNIT_NANO ? "us" : "ms");
}

nock_status parquet_to_arrow(const parquet_leaf *leaf, const uint8_t *values, int64_t width,
                             int64_t count, uint8_t *out, nock_error *err)
{
    if (leaf->physical == PARQUET_INT96)
        return convert_timestamps(leaf, values, count, (int64_t *)out, err);
    bool fits = leaf->physical >= PARQUET_BYTE_ARRAY
                    ? reverse_integers(values, width, leaf->type->width, count, out)
                    : resize_integers(leaf->type, values, width, count, out);
    return fits ? NOCK_OK : too_large(leaf, err);
}
