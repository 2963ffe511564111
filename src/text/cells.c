/* Rows of one column as text. The usual types have a loop each, and value_write has all others. */
#include "text/cells.h"

#include <math.h>

#include "base/calendar_text.h"
#include "base/decimal.h"
#include "base/digits.h"
#include "base/zone.h"
#include "compute/widen.h"
#include "core/text/value_text.h"
#include "simd/records.h"
#include "text/floats.h"

/* Decimals of more than this scale may need an exponent. */
#define PLAIN_SCALE 6

#define FEW_FLOATS 3

/* The rows to write, and where. Each loop below returns the end of what it wrote. */
typedef struct tile {
    nock_span span;
    uint64_t nulls;
    char *base;
    text_cell *cells;
} tile;

/* A null's text is written too, and then dropped, which needs no branch. */
ALWAYS_INLINE char *end_cell(const tile *rows, int64_t row, char *start, const char *end)
{
    uint32_t size = (uint32_t)(end - start) & (uint32_t)((rows->nulls >> row & 1) - 1);
    rows->cells[row] = (text_cell){(uint32_t)(start - rows->base), size};
    return start + size;
}

/* For cells that were written `stride` bytes apart. */
ALWAYS_INLINE char *list_slots(const tile *rows, char *out, uint32_t stride, const uint32_t *sizes)
{
    uint32_t start = (uint32_t)(out - rows->base);
    for (int64_t row = 0; row < rows->span.length; row++)
        rows->cells[row] = (text_cell){start + stride * (uint32_t)row, sizes[row]};
    for (uint64_t left = rows->nulls; left; left &= left - 1)
        rows->cells[__builtin_ctzll(left)].size = 0;
    return out + stride * rows->span.length;
}

static char *write_integers(tile rows, char *out)
{
    bool is_signed = rows.span.family != NOCK_FAMILY_UNSIGNED;
    int64_t count = rows.span.length;
    int64_t values[CELL_ROWS];
    int64_t extremes[2] = {0};
    widen_to_int64(&rows.span, 0, count, values);
    simd()->min_max[NUMBER_INT64](values, span_validity(&rows.span), count, extremes);

    if (extremes[0] > (is_signed ? -TEN_TO_8 / 10 : -1) && extremes[1] < TEN_TO_8) {
        uint64_t words[CELL_ROWS];
        int64_t sizes[CELL_ROWS];
        simd()->spell_short_integers(values, count, words, sizes);
        memcpy(out, words, sizeof words);
        uint32_t narrow[CELL_ROWS];
        for (int64_t row = 0; row < count; row++)
            narrow[row] = (uint32_t)sizes[row];
        return list_slots(&rows, out, sizeof words[0], narrow);
    }
    for (int64_t row = 0; row < count; row++) {
        uint64_t is_negative = (uint64_t)values[row] >> 63 & is_signed;
        *out = '-';
        uint64_t magnitude = ((uint64_t)values[row] ^ -is_negative) + is_negative;
        out = end_cell(&rows, row, out, write_digits(out + is_negative, magnitude));
    }
    return out;
}

static char *write_booleans(tile rows, char *out)
{
    static const char words[2][8] = {"false", "true"};
    for (int64_t row = 0; row < rows.span.length; row++) {
        bool value = nock_span_bool(&rows.span, row);
        memcpy(out, words[value], sizeof words[0]);
        out = end_cell(&rows, row, out, out + 5 - value);
    }
    return out;
}

/* Whether format_float64 and its twins give digits alone. */
ALWAYS_INLINE bool is_spelt_whole(double value, const char *start, const char *end)
{
    return fabs(value) <= 1e10 && value == (double)(int64_t)value &&
           end[-1 - (end - start > 3) * 3] != 'e';
}

static char *write_float(char *out, const nock_span *span, int64_t row)
{
    double value = span->width == 8 ? nock_span_float64(span, row) : nock_span_float(span, row);
    char *end = span->width == 8   ? format_float64(out, value)
                : span->width == 4 ? format_float32(out, nock_span_float32(span, row))
                                   : format_float16(out, nock_span_uint16(span, row));
    end[0] = '.';
    end[1] = '0';
    return end + (is_spelt_whole(value, out, end) ? 2 : 0);
}

/* Writes a number under 10^7 that has at most four decimals, as most that people measure do. No
 * other number of so few digits rounds to the same double, so they are its shortest spelling. */
ALWAYS_INLINE char *write_short_float(char *out, double value)
{
    double magnitude = fabs(value);
    if (!(magnitude < 1e7))
        return NULL;
    int64_t scaled = (int64_t)(magnitude * 1e4 + 0.5);
    if ((double)scaled / 1e4 != magnitude)
        return NULL;
    *out = '-';
    out = write_leading_digits(out + (signbit(value) != 0), (uint32_t)((uint64_t)scaled / 10000));
    uint32_t digits = (uint32_t)(split_eight_digits((uint32_t)((uint64_t)scaled % 10000)) >> 32);
    uint64_t word = (uint64_t)(digits | (uint32_t)EIGHT_ZEROS) << 8 | '.';
    memcpy(out, &word, sizeof word);
    return out + 5 - __builtin_clz(digits | 1) / 8;
}

static char *write_floats(tile rows, char *out)
{
    int64_t count = rows.span.length;
    int width = rows.span.width;
    uint32_t sizes[CELL_ROWS] = {0};
    uint64_t left = width == 8
                        ? simd()->records->cells->write_floats(rows.span.values, count, out, sizes)
                        : low_bits(count);

    /* After a few that are not short, the rest of the tile is unlikely to be. */
    left &= ~rows.nulls;
    uint64_t untried = width == 8 ? left : 0;
    for (int misses = 0; untried && misses < FEW_FLOATS; untried &= untried - 1) {
        int64_t row = __builtin_ctzll(untried);
        char *slot = out + row * FLOAT_SLOT_BYTES;
        char *end = write_short_float(slot, nock_span_float64(&rows.span, row));
        misses += !end;
        left ^= (uint64_t)(end != NULL) << row;
        sizes[row] = end ? (uint32_t)(end - slot) : 0;
    }
    if (width > 2 && __builtin_popcountll(left) > count / 4)
        left = text_write_floats(rows.span.values, width, count, out, sizes) & ~rows.nulls;
    for (; left; left &= left - 1) {
        int64_t row = __builtin_ctzll(left);
        char *slot = out + row * FLOAT_SLOT_BYTES;
        sizes[row] = (uint32_t)(write_float(slot, &rows.span, row) - slot);
    }
    return list_slots(&rows, out, FLOAT_SLOT_BYTES, sizes);
}

ALWAYS_INLINE char *write_small_decimal(char *out, int64_t value, int scale)
{
    uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    *out = '-';
    out += value < 0;
    if (magnitude >= TEN_TO_8 || scale == 0) {
        out = write_digits(out, magnitude / word_powers_of_ten[scale]);
        *out = '.';
        return scale ? format_digits(out + 1, magnitude % word_powers_of_ten[scale], scale) : out;
    }
    uint64_t word = split_eight_digits((uint32_t)magnitude);
    int zeros = __builtin_ctzll(word | UINT64_C(1) << 8 * (7 - scale)) / 8;
    uint64_t whole = (word | EIGHT_ZEROS) >> 8 * zeros;
    uint64_t fraction = (word | EIGHT_ZEROS) >> 8 * (8 - scale) << 8 | '.';
    memcpy(out, &whole, sizeof whole);
    memcpy(out + 8 - scale - zeros, &fraction, sizeof fraction);
    return out + 9 - zeros;
}

static char *write_decimals(tile rows, char *out)
{
    int32_t scale = rows.span.type->scale;
    int32_t width = rows.span.width;
    for (int64_t row = 0; row < rows.span.length; row++) {
        const uint8_t *bytes = (const uint8_t *)rows.span.values + row * width;
        int64_t words[2] = {0, 1};
        if (width == 16) {
            memcpy(words, bytes, sizeof words);
        } else if (width < 16) {
            words[0] = nock_span_integer(&rows.span, row);
            words[1] = words[0] >> 63;
        }
        bool is_small = words[1] == words[0] >> 63 && scale >= 0 && scale <= PLAIN_SCALE;
        out = end_cell(&rows, row, out,
                       is_small ? write_small_decimal(out, words[0], scale)
                                : format_decimal(out, int256_load(bytes, width), scale));
    }
    return out;
}

static char *write_dates(tile rows, char *out)
{
    for (int64_t row = 0; row < rows.span.length; row++)
        out = end_cell(&rows, row, out, format_date(out, nock_span_int32(&rows.span, row)));
    return out;
}

static char *write_timestamps(tile rows, char *out)
{
    const nock_type *type = rows.span.type;
    zone_period period = {.first = 1, .last = 0};
    time_zone zone;
    bool has_offset = type->timezone && strcmp(type->timezone, "UTC") != 0 &&
                      zone_find_if_known(type->timezone, &zone);

    for (int64_t row = 0; row < rows.span.length; row++) {
        int64_t value = rows.nulls >> row & 1 ? 0 : nock_span_int64(&rows.span, row);
        int64_t seconds = has_offset ? floor_divide(value, units_per_second(type->unit)) : 0;
        if (has_offset && (seconds < period.first || seconds > period.last))
            period = zone_period_at(zone, seconds);
        char *end = format_timestamp(out, value, type->unit, period.offset);
        *end = 'Z';
        end = has_offset ? format_offset(end, period.offset) : end + (type->timezone != NULL);
        out = end_cell(&rows, row, out, end);
    }
    return out;
}

typedef char *(*fixed_writer)(tile rows, char *out);

static fixed_writer writer_for(const nock_type *type)
{
    if (type->storage || type->layout == NOCK_LAYOUT_DICTIONARY)
        return NULL;
    if (type_is_integer(type))
        return write_integers;
    if (type->family == NOCK_FAMILY_BOOL)
        return write_booleans;
    if (type->family == NOCK_FAMILY_FLOAT)
        return write_floats;
    if (type->family == NOCK_FAMILY_DECIMAL)
        return write_decimals;
    if (type->id == NOCK_TYPE_DATE32)
        return write_dates;
    return type->family == NOCK_FAMILY_TIMESTAMP ? write_timestamps : NULL;
}

/* Strings with offsets lie side by side, so one copy takes them all. */
static void write_strings(const tile *rows, int64_t limit, text *out)
{
    const nock_span *span = &rows->span;
    int64_t count = span->length;
    int64_t first = nock_span_integer(span, 0);
    int64_t size = nock_span_integer(span, count) - first;
    uint32_t shift = (uint32_t)(out->length - first);
    char *room = out->length + size <= limit ? text_reserve(out, size) : NULL;
    out->length += size;
    if (!room)
        return;

    memcpy(room, size > 0 ? (const char *)span->extra + first : "", (size_t)size);
    /* The low half of an offset is enough. */
    const uint32_t *offsets = span->values;
    for (int64_t row = 0; span->width == 4 && row < count; row++)
        rows->cells[row] = (text_cell){offsets[row] + shift, offsets[row + 1] - offsets[row]};
    for (int64_t row = 0; span->width == 8 && row < count; row++)
        rows->cells[row] =
            (text_cell){offsets[2 * row] + shift, offsets[2 * row + 2] - offsets[2 * row]};
    for (uint64_t left = rows->nulls; left; left &= left - 1)
        rows->cells[__builtin_ctzll(left)].size = 0;
}

/* Whether the values, below any dictionary or runs, are stored as they are, with no extension. */
static bool is_bare(const nock_type *type)
{
    while (!type->storage && type->family == NOCK_FAMILY_ENCODED)
        type = nock_type_value_type(type);
    return !type->storage && type->family != NOCK_FAMILY_UNION;
}

/* For string views, and for a dictionary of any strings. */
static uint64_t gather_strings(const tile *rows, const nock_span *values, int64_t limit, text *out)
{
    const nock_span *span = &rows->span;
    const uint8_t *starts[CELL_ROWS];
    int64_t places[CELL_ROWS];
    uint64_t nulls = rows->nulls;
    int64_t end = out->length;
    if (span->layout == NOCK_LAYOUT_DICTIONARY)
        widen_to_int64(span, 0, span->length, places);

    for (int64_t row = 0; row < span->length; row++) {
        int64_t place = span->layout == NOCK_LAYOUT_DICTIONARY ? places[row] : row;
        int64_t size = 0;
        starts[row] = (const uint8_t *)"";
        if (!(nulls >> row & 1) && nock_span_is_valid(values, place))
            starts[row] = nock_span_bytes(values, place, &size);
        else
            nulls |= UINT64_C(1) << row;
        rows->cells[row] = (text_cell){(uint32_t)end, (uint32_t)size};
        end = size_add(end, size);
    }
    bool has_room = end <= limit && text_reserve(out, end - out->length + NOCK_VIEW_INLINE_SIZE);
    out->length = end;

    char *base = out->data;
    bool has_views = values->layout == NOCK_LAYOUT_VIEW;
    for (int64_t row = 0; has_room && row < span->length; row++) {
        text_cell cell = rows->cells[row];
        if (cell.size == 0)
            continue;
        if (has_views && cell.size <= NOCK_VIEW_INLINE_SIZE)
            memcpy(base + cell.start, starts[row], NOCK_VIEW_INLINE_SIZE);
        else
            memcpy(base + cell.start, starts[row], cell.size);
    }
    return nulls;
}

static uint64_t write_any(const tile *rows, int64_t limit, text *out)
{
    const nock_span *span = &rows->span;
    bool is_plain = is_bare(span->type);
    uint64_t nulls = 0;

    for (int64_t row = 0; row < span->length && out->length <= limit && !out->failed; row++) {
        nock_span stored = *span;
        int64_t place = row;
        int64_t start = out->length;
        char digits[NUMBER_TEXT_SIZE];
        if (!nock_span_resolve(&stored, &place))
            nulls |= UINT64_C(1) << row;
        else if (is_plain && stored.family == NOCK_FAMILY_FLOAT)
            text_append(out, digits, write_float(digits, &stored, place) - digits);
        else
            value_write(out, span, row);
        rows->cells[row] = (text_cell){(uint32_t)start, (uint32_t)(out->length - start)};
    }
    return nulls;
}

uint64_t text_write_cells(const nock_span *column, int64_t first, int64_t count, int64_t limit,
                          text *out, text_cell *cells)
{
    tile rows = {nock_span_slice(column, first, count), .cells = cells};
    fixed_writer write = writer_for(column->type);
    nock_span values =
        column->layout == NOCK_LAYOUT_DICTIONARY ? nock_span_child(column, 0) : rows.span;
    bool has_strings =
        values.family == NOCK_FAMILY_STRING && !values.type->storage && !column->type->storage;
    rows.nulls = ~bits_load(span_validity(&rows.span), 0, count) & low_bits(count);

    if (write) {
        char *room = text_reserve(out, CELL_ROWS * (int64_t)DECIMAL_TEXT_SIZE);
        rows.base = out->data;
        out->length += room ? write(rows, room) - room : 0;
    } else if (has_strings && column->layout == NOCK_LAYOUT_BINARY) {
        write_strings(&rows, limit, out);
    } else if (has_strings) {
        rows.nulls = gather_strings(&rows, &values, limit, out);
    } else {
        rows.nulls = write_any(&rows, limit, out);
    }
    char *slack = out->length <= limit ? text_reserve(out, CELL_SLACK) : NULL;
    if (slack)
        memset(slack, 0, CELL_SLACK);
    return rows.nulls;
}
