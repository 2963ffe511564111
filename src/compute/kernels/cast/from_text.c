/* Casts of strings and binary values to booleans, numbers and times. White space around a value is
 * ignored. */
#include "base/calendar_text.h"
#include "base/decimal.h"
#include "base/digits.h"
#include "compute/kernels/cast/converter.h"
#include "core/text/value_text.h"

ALWAYS_INLINE scanner untrimmed_text_of(const nock_span *span, int64_t row)
{
    int64_t size;
    const char *bytes = (const char *)nock_span_bytes(span, row, &size);
    return (scanner){bytes, bytes + size};
}

static scanner text_of(const nock_span *span, int64_t row)
{
    scanner in = untrimmed_text_of(span, row);
    scan_trim(&in);
    return in;
}

/* After 0x come the bits of the type, so 0xff is the int8 -1. */
static const char *read_hexadecimal(scanner in, int32_t width, int64_t *out)
{
    uint64_t value = 0;
    bool fits = true;
    for (; in.next < in.end && hex_value(*in.next) >= 0; in.next++) {
        fits &= value >> (8 * width - 4) == 0;
        value = value << 4 | (uint64_t)hex_value(*in.next);
    }
    *out = (int64_t)value;
    return !scan_is_done(&in) ? "expected an integer" : fits ? NULL : OUT_OF_RANGE;
}

/* Returns NULL, or what is wrong with the text. */
static const char *read_integer(scanner in, const nock_type *type, int64_t *out)
{
    if (in.end - in.next > 2 && scan_word(&in, "0x"))
        return read_hexadecimal(in, type->width, out);
    bool negative = scan_sign(&in);
    if (scan_is_done(&in) || scan_digits_ahead(&in) != in.end - in.next)
        return "expected an integer";

    integer_range range = integer_range_of(type);
    __int128 value = 0;
    for (; in.next < in.end && value <= UINT64_MAX; in.next++)
        value = value * 10 + (*in.next - '0');
    value = negative ? -value : value;
    *out = (int64_t)value;
    return value < range.least || value > range.most ? OUT_OF_RANGE : NULL;
}

/* How far before a row's end the quick way may read. It also reads the byte at a row's start. */
#define LOOK_BACK 24

/* Reads up to 64 rows that are a minus perhaps and then digits, `words` times 8 at most, and
 * returns a bit for each that was not, or was out of range. */
ALWAYS_INLINE uint64_t read_words(const char *data, const int64_t *offsets, int64_t count,
                                  int64_t words, integer_range range, int64_t *out)
{
    uint64_t least = (uint64_t)range.least;
    uint64_t spread = (range.most > INT64_MAX ? INT64_MAX : (uint64_t)range.most) - least;
    uint64_t longest = (uint64_t)min_int64(8 * words, WORD_DIGITS);
    uint64_t failed = 0;
    for (int64_t i = count - 1; i >= 0; i--) {
        __builtin_prefetch(data + offsets[i] + 2 * PREFETCH_BYTES);
        uint64_t sign = -(uint64_t)((data[offsets[i]] == '-') & (offsets[i + 1] > offsets[i]));
        uint64_t size = (uint64_t)(offsets[i + 1] - offsets[i]) + sign;
        int64_t kept = min_int64((int64_t)size, LOOK_BACK);
        uint64_t faults = size - 1 >= longest;
        uint64_t magnitude = 0;
        for (int64_t word = words - 1; word >= 0; word--) {
            uint64_t digits = load_last_digits(data + offsets[i + 1] - 8 * word, kept - 8 * word);
            faults |= non_digits(digits);
            magnitude = magnitude * TEN_TO_8 + join_eight_digits(digits);
        }
        uint64_t value = (magnitude ^ sign) - sign;
        faults |= (words > 2 ? magnitude >> 63 : 0) | (value - least > spread);
        out[i] = (int64_t)value;
        failed = 2 * failed + (faults != 0);
    }
    return failed;
}

static uint64_t read_plain_integers(const char *data, const int64_t *offsets, int64_t count,
                                    integer_range range, int64_t *out)
{
    uint64_t words[64];
    int64_t sizes[64];
    int64_t short_room = 0; /* each is negative if a text is longer than that */
    int64_t medium_room = 0;
    for (int64_t i = 0; i < count; i++) {
        sizes[i] = offsets[i + 1] - offsets[i];
        short_room |= 8 - sizes[i];
        medium_room |= 16 - sizes[i];
    }
    if (medium_room < 0)
        return read_words(data, offsets, count, 3, range, out);
    if (short_room < 0)
        return read_words(data, offsets, count, 2, range, out);

    const int64_t bounds[2] = {range.least < -TEN_TO_8 ? -TEN_TO_8 : (int64_t)range.least,
                               range.most > TEN_TO_8 ? TEN_TO_8 : (int64_t)range.most};
    uint64_t outside[2] = {0};
    for (int64_t i = 0; i < count; i++)
        memcpy(&words[i], data + offsets[i + 1] - 8, 8);
    simd()->read_short_integers(words, sizes, count, out);
    simd()->compare[NUMBER_INT64](COMPARE_LESS, out, &bounds[0], true, count, (uint8_t *)outside);
    if (bounds[1] < TEN_TO_8)
        simd()->compare[NUMBER_INT64](COMPARE_GREATER, out, &bounds[1], true, count,
                                      (uint8_t *)&outside[1]);
    return outside[0] | outside[1];
}

/* Room for 64 rows of the longest integers, with what is read around them. */
#define LONGEST (WORD_DIGITS + 1)
#define COPIED_BYTES (LOOK_BACK + 64 * LONGEST + NOCK_VIEW_INLINE_SIZE)

/* The same for the rows of any layout, by way of a padded copy. */
static uint64_t read_copied_integers(const nock_span *span, int64_t first, uint64_t wanted,
                                     int64_t count, integer_range range, int64_t *out)
{
    char data[COPIED_BYTES];
    int64_t offsets[65];
    memset(data, 0, LOOK_BACK);
    offsets[0] = LOOK_BACK;
    for (int64_t i = 0; i < count; i++) {
        const int32_t *view = span->layout == NOCK_LAYOUT_VIEW
                                  ? (const int32_t *)span->values + 4 * (first + i)
                                  : NULL;
        int64_t size = 0;
        if (view && (uint32_t)view[0] <= NOCK_VIEW_INLINE_SIZE) {
            size = view[0];
            memcpy(data + offsets[i], view + 1, NOCK_VIEW_INLINE_SIZE);
        } else if (wanted >> i & 1) {
            const uint8_t *bytes = nock_span_bytes(span, first + i, &size);
            size = size > LONGEST ? 0 : size;
            memcpy(data + offsets[i], bytes, size);
        }
        offsets[i + 1] = offsets[i] + size;
    }
    data[offsets[count]] = 0;
    return read_plain_integers(data, offsets, count, range, out);
}

/* The same for rows with offsets, which need a copy only at the ends of the data. */
static uint64_t read_adjacent_integers(const nock_span *span, int64_t first, uint64_t wanted,
                                       int64_t count, integer_range range, int64_t *out)
{
    char copy[COPIED_BYTES];
    int64_t offsets[65];
    const char *data = span->extra;
    int64_t start = nock_span_integer(span, first);
    int64_t size = nock_span_integer(span, first + count) - start;
    bool is_inner = start >= LOOK_BACK && start + size < nock_span_integer(span, span->length);
    if (!is_inner && (size == 0 || size >= COPIED_BYTES - LOOK_BACK))
        return read_copied_integers(span, first, wanted, count, range, out);

    if (!is_inner) {
        memset(copy, 0, LOOK_BACK);
        *(char *)mempcpy(copy + LOOK_BACK, data + start, size) = 0;
    }
    rebase_offsets((const uint8_t *)span->values + first * span->width, span->width, count + 1,
                   is_inner ? 0 : start - LOOK_BACK, offsets, 8);
    return read_plain_integers(is_inner ? data : copy, offsets, count, range, out);
}

static nock_status read_integers(const cast_rows *rows, int64_t first, int64_t count, int64_t *out,
                                 nock_error *err)
{
    const nock_span *span = &rows->span;
    integer_range range = integer_range_of(rows->converter->to);
    uint64_t wanted = bits_load(rows->wanted, first, count);
    uint64_t failed = span->layout == NOCK_LAYOUT_BINARY
                          ? read_adjacent_integers(span, first, wanted, count, range, out)
                          : read_copied_integers(span, first, wanted, count, range, out);

    for (failed &= wanted; failed; failed &= failed - 1) {
        int64_t i = __builtin_ctzll(failed);
        const char *fault = read_integer(text_of(span, first + i), rows->converter->to, &out[i]);
        if (fault)
            return cast_fault(rows, first + i, fault, err);
    }
    return NOCK_OK;
}

nock_status fill_parsed_integers(const cast_rows *rows, uint8_t *out, nock_error *err)
{
    const nock_type *to = rows->converter->to;
    int64_t wide[64];
    for (int64_t start = 0; start < rows->span.length; start += 64) {
        int64_t count = min_int64(rows->span.length - start, 64);
        CHECK(
            read_integers(rows, start, count, to->width == 8 ? (int64_t *)out + start : wide, err));
        if (to->width < 8)
            convert_numbers(NUMBER_INT64, wide, count, to->number, out + start * to->width);
    }
    return NOCK_OK;
}

/* Each of these reads only ordinary text; read_unusual has the rest, and the reasons to refuse. */
typedef bool (*value_reader)(scanner in, const nock_type *to, void *out);

ALWAYS_INLINE bool read_float(scanner in, const nock_type *to, void *out)
{
    int64_t size = in.end - in.next;
    if (to->width == 8)
        return parse_float64(in.next, size, out);
    return to->width == 4 ? parse_float32(in.next, size, out) : parse_float16(in.next, size, out);
}

ALWAYS_INLINE bool read_decimal(scanner in, const nock_type *to, void *out)
{
    plain_number number;
    if (!read_plain_number(in.next, in.end - in.next, &number))
        return false;
    int64_t zeros = to->scale - number.fraction;
    int64_t room = to->precision - zeros;
    if (zeros < 0 || zeros > WORD_DIGITS || room < 0 ||
        number.digits >= word_powers_of_ten[min_int64(room, WORD_DIGITS)])
        return false;
    __int128 sign = -(__int128)number.negative;
    __int128 magnitude = (__int128)number.digits * word_powers_of_ten[zeros];
    store_unscaled(out, to->width, 0, (magnitude ^ sign) - sign);
    return true;
}

ALWAYS_INLINE bool read_timestamp(scanner in, const nock_type *to, void *value)
{
    int64_t *out = value;
    int64_t per_second = units_per_second(to->unit);
    int64_t seconds;
    date_time found;
    if (!scan_date_time(&in, &found) || !scan_is_done(&in))
        return false;
    int64_t fraction = found.time.nanoseconds * per_second;
    return !found.time.is_finer && found.has_offset == (to->timezone != NULL) &&
           fraction % NANOSECONDS_PER_SECOND == 0 &&
           !__builtin_mul_overflow(found.days, SECONDS_PER_DAY, &seconds) &&
           !__builtin_add_overflow(seconds, found.time.seconds - found.offset, &seconds) &&
           !__builtin_mul_overflow(seconds, per_second, out) &&
           !__builtin_add_overflow(*out, fraction / NANOSECONDS_PER_SECOND, out);
}

ALWAYS_INLINE bool read_date(scanner in, const nock_type *to, void *out)
{
    date_time found;
    if (!scan_date_time(&in, &found) || !scan_is_done(&in) || found.has_offset ||
        found.time.seconds || found.time.nanoseconds || found.time.is_finer)
        return false;
    if (to->width == 4)
        return !__builtin_mul_overflow(found.days, 1, (int32_t *)out);
    return !__builtin_mul_overflow(found.days, SECONDS_PER_DAY * 1000, (int64_t *)out);
}

static bool read_truncated_decimal(scanner in, const nock_type *to, void *out)
{
    numeral number;
    int256 value;
    if (!numeral_scan(in.next, in.end - in.next, &number))
        return false;
    int64_t excess = max_int64(-(number.exponent + to->scale), 0);
    number.count = max_int64(number.count - excess, 0);
    number.exponent += excess;
    decimal_fit fit = decimal_from_numeral(&number, to->precision, to->scale, &value);
    int256_store(value, out, to->width);
    return fit == DECIMAL_EXACT;
}

static nock_status read_unusual(const cast_rows *rows, int64_t row, void *out, nock_error *err)
{
    const nock_type *to = rows->converter->to;
    const scanner in = text_of(&rows->span, row);
    scanner rest = in;
    date_time found;
    if (to->family == NOCK_FAMILY_DECIMAL && rows->converter->options.allow_decimal_truncate &&
        read_truncated_decimal(in, to, out))
        return NOCK_OK;
    if (to->timezone && scan_date_time(&rest, &found) && !found.has_offset)
        return cast_fault(rows, row,
                          "it has no UTC offset; cast it to a timestamp with no zone, and then "
                          "use assume_timezone",
                          err);
    if (value_parse(to, in.next, in.end - in.next, out, err) != NOCK_OK)
        return cast_fault(rows, row, NULL, err);
    return NOCK_OK;
}

/* `read` may be NULL. */
ALWAYS_INLINE nock_status read_values(const cast_rows *rows, value_reader read, uint8_t *out,
                                      nock_error *err)
{
    const nock_span span = rows->span;
    const nock_type *to = rows->converter->to;
    if (rows->wanted.data)
        memset(out, 0, span.length * to->width);
    for (int64_t start = 0; start < span.length; start += 64) {
        uint64_t wanted = bits_load(rows->wanted, start, span.length - start);
        for (; wanted; wanted &= wanted - 1) {
            int64_t row = start + __builtin_ctzll(wanted);
            if (!read || UNLIKELY(!read(untrimmed_text_of(&span, row), to, out + row * to->width)))
                CHECK(read_unusual(rows, row, out + row * to->width, err));
        }
    }
    return NOCK_OK;
}

nock_status fill_parsed(const cast_rows *rows, uint8_t *out, nock_error *err)
{
    nock_family family = rows->converter->to->family;
    if (family == NOCK_FAMILY_FLOAT)
        return read_values(rows, read_float, out, err);
    if (family == NOCK_FAMILY_DECIMAL)
        return read_values(rows, read_decimal, out, err);
    if (family == NOCK_FAMILY_TIMESTAMP)
        return read_values(rows, read_timestamp, out, err);
    if (family == NOCK_FAMILY_DATE)
        return read_values(rows, read_date, out, err);
    return read_values(rows, NULL, out, err);
}

/* true or false in any case, with no branch on which. */
ALWAYS_INLINE bool read_usual_bool(scanner in, bool *out)
{
    static const char endings[2][4] = {{'a', 'l', 's', 'e'}, {'t', 'r', 'u', 'e'}};
    uint32_t found;
    uint32_t expected;
    int64_t size = in.end - in.next;
    if (size != 4 && size != 5)
        return false;
    *out = size == 4;
    memcpy(&found, in.end - 4, 4);
    memcpy(&expected, endings[*out], 4);
    return (found | 0x20202020) == expected && (*in.next | 0x20) == "ft"[*out];
}

nock_status fill_parsed_booleans(const cast_rows *rows, uint8_t *out, nock_error *err)
{
    const nock_span span = rows->span;
    for (int64_t start = 0; start < span.length; start += 64) {
        uint64_t wanted = bits_load(rows->wanted, start, span.length - start);
        uint64_t values = 0;
        for (bool value; wanted; wanted &= wanted - 1) {
            int64_t row = start + __builtin_ctzll(wanted);
            if (!read_usual_bool(untrimmed_text_of(&span, row), &value)) {
                scanner in = text_of(&span, row);
                if (!parse_bool(in.next, in.end - in.next, &value))
                    return cast_fault(rows, row, "expected true or false", err);
            }
            values |= (uint64_t)value << (row - start);
        }
        bits_store(out, start, span.length - start, values);
    }
    return NOCK_OK;
}
