/* Reading a time from text by a strptime format. Most formats start with numbers that most texts
 * have at fixed places; that part is checked a word at a time, and the rest step by step. */
#include "compute/kernels/time/time_parser.h"

#include "base/calendar_text.h"
#include "base/object.h"
#include "compute/kernels/time/pattern.h"
#include "simd/bits.h"

typedef enum time_field {
    /* Any format fills these, and the first six may have fixed places. */
    FIELD_YEAR,
    FIELD_MONTH,
    FIELD_DAY,
    FIELD_HOUR,
    FIELD_MINUTE,
    FIELD_SECOND,
    FIELD_NANOSECOND,
    FIELD_OFFSET,
    /* These are read only if the format has them. */
    FIELD_CENTURY,
    FIELD_SHORT_YEAR,
    FIELD_WEEK_YEAR,
    FIELD_SHORT_WEEK_YEAR,
    FIELD_DAY_OF_YEAR,
    FIELD_ISO_WEEK,
    FIELD_SUNDAY_WEEK,
    FIELD_MONDAY_WEEK,
    FIELD_WEEKDAY, /* Sunday is 0 or 7 */
    FIELD_HALF_DAY_HOUR,
    FIELD_IS_AFTERNOON,
    FIELD_EPOCH_SECONDS,
    FIELD_IGNORED,
    FIELD_COUNT
} time_field;

#define PLACED_FIELDS FIELD_NANOSECOND

/* A specifier, or with a `code` of 0 a byte of other text. A number has `digits`. */
typedef struct parse_step {
    char code;
    uint8_t field;
    uint8_t digits;
    uint8_t least;
    int16_t most;
    char literal;
} parse_step;

static const parse_step specifiers[] = {
    {'Y', FIELD_YEAR, 4, 0, 9999},
    {'m', FIELD_MONTH, 2, 1, 12},
    {'d', FIELD_DAY, 2, 1, 31},
    {'e', FIELD_DAY, 2, 1, 31},
    {'H', FIELD_HOUR, 2, 0, 23},
    {'k', FIELD_HOUR, 2, 0, 23},
    {'M', FIELD_MINUTE, 2, 0, 59},
    {'S', FIELD_SECOND, 2, 0, 59},
    {'C', FIELD_CENTURY, 2, 0, 99},
    {'y', FIELD_SHORT_YEAR, 2, 0, 99},
    {'G', FIELD_WEEK_YEAR, 4, 0, 9999},
    {'g', FIELD_SHORT_WEEK_YEAR, 2, 0, 99},
    {'j', FIELD_DAY_OF_YEAR, 3, 1, 366},
    {'V', FIELD_ISO_WEEK, 2, 1, 53},
    {'U', FIELD_SUNDAY_WEEK, 2, 0, 53},
    {'W', FIELD_MONDAY_WEEK, 2, 0, 53},
    {'u', FIELD_WEEKDAY, 1, 1, 7},
    {'w', FIELD_WEEKDAY, 1, 0, 6},
    {'I', FIELD_HALF_DAY_HOUR, 2, 1, 12},
    {'l', FIELD_HALF_DAY_HOUR, 2, 1, 12},
    {'b', FIELD_MONTH},
    {'B', FIELD_MONTH},
    {'a', FIELD_WEEKDAY},
    {'A', FIELD_WEEKDAY},
    {'p', FIELD_IS_AFTERNOON},
    {'P', FIELD_IS_AFTERNOON},
    {'f', FIELD_NANOSECOND},
    {'s', FIELD_EPOCH_SECONDS},
    {'z', FIELD_OFFSET},
    {'Z', FIELD_IGNORED},
};

#define MOST_PLACED_BYTES 32

/* The leading steps, where every number has all its digits. */
typedef struct fixed_start {
    int64_t step_count; /* 0 if it is too short to be of use */
    int64_t size;
    int8_t places[PLACED_FIELDS];        /* -1 for a field that it lacks */
    uint8_t model[MOST_PLACED_BYTES];    /* the text, with '0' for each digit */
    uint8_t headroom[MOST_PLACED_BYTES]; /* 127 less how far a byte may differ from the model */
} fixed_start;

struct time_parser {
    object object;
    int64_t per_second;
    nock_time_unit unit;
    uint32_t fields; /* a bit for each that the format has */
    fixed_start start;
    int64_t step_count;
    parse_step steps[];
};

static const char no_match[] = "does not match the format";

static inline bool has(const time_parser *parser, time_field field)
{
    return parser->fields >> field & 1;
}

static inline char lower_case(char character)
{
    return (char)(character >= 'A' && character <= 'Z' ? character | 0x20 : character);
}

/* Stops where no further digit could be in range, so that %H%M reads 930. */
static inline bool read_number(scanner *in, const parse_step *step, int64_t *out)
{
    const char *first = in->next;
    const char *end = first + min_int64(in->end - first, step->digits);
    int64_t value = 0;
    while (in->next < end && is_digit(*in->next) && value * 10 <= step->most)
        value = value * 10 + (*in->next++ - '0');
    *out = value;
    return in->next > first && value >= step->least && value <= step->most;
}

/* A name or its first three letters, in any case. The first is 1. */
static bool read_name(scanner *in, const char (*names)[NAME_SIZE], int64_t count, int64_t *out)
{
    for (int64_t i = 0; i < count; i++) {
        const char *name = names[i];
        int64_t same = 0;
        while (name[same] && same < in->end - in->next &&
               (in->next[same] | 0x20) == (name[same] | 0x20))
            same++;
        if (same >= 3) {
            in->next += name[same] ? 3 : same;
            *out = i + 1;
            return true;
        }
    }
    return false;
}

/* A digit past the ninth that is not 0 gives -1, which no unit holds. */
static bool read_fraction(scanner *in, int64_t *out)
{
    time_of_day time = {0};
    bool found = scan_fraction(in, &time);
    *out = time.is_finer ? -1 : time.nanoseconds;
    return found;
}

static bool read_word(scanner *in, time_field field, int64_t *out)
{
    const char *first = in->next;
    switch ((int)field) {
    case FIELD_MONTH:
        return read_name(in, month_names, 12, out);
    case FIELD_WEEKDAY:
        return read_name(in, weekday_names, 7, out);
    case FIELD_IS_AFTERNOON:
        *out = scan_word(in, "pm");
        return *out || scan_word(in, "am");
    case FIELD_NANOSECOND:
        return read_fraction(in, out);
    case FIELD_OFFSET: {
        int32_t offset;
        bool found = scan_offset(in, &offset);
        *out = offset;
        return found;
    }
    case FIELD_EPOCH_SECONDS:
        scan_sign(in);
        in->next += scan_digits_ahead(in);
        return parse_int64(first, in->next - first, out);
    default:
        while (in->next < in->end && !is_space(*in->next))
            in->next++;
        return true;
    }
}

static bool read_steps(const time_parser *parser, int64_t first_step, scanner in, int64_t *fields)
{
    for (int64_t i = first_step; i < parser->step_count; i++) {
        const parse_step *step = &parser->steps[i];
        if (step->code || is_space(step->literal))
            scan_white_space(&in);
        if (step->digits) {
            if (!read_number(&in, step, &fields[step->field]))
                return false;
        } else if (step->code) {
            if (!read_word(&in, step->field, &fields[step->field]))
                return false;
        } else if (!is_space(step->literal)) {
            if (scan_is_done(&in) || lower_case(*in.next++) != lower_case(step->literal))
                return false;
        }
    }
    scan_white_space(&in);
    return scan_is_done(&in);
}

ALWAYS_INLINE uint64_t load_word(const void *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

ALWAYS_INLINE uint64_t mismatches(const fixed_start *start, const char *text, int64_t place)
{
    uint64_t difference = load_word(text + place) ^ load_word(start->model + place);
    return difference | (difference + load_word(start->headroom + place));
}

ALWAYS_INLINE int64_t two_digits(const char *text)
{
    return text[0] * 10 + text[1] - '0' * 11;
}

ALWAYS_INLINE int64_t placed_pair(const fixed_start *start, const char *text, time_field field,
                                  int64_t otherwise)
{
    return start->places[field] < 0 ? otherwise : two_digits(text + start->places[field]);
}

/* Succeeds only where read_steps would read the same from these bytes. */
ALWAYS_INLINE bool read_fixed_start(const fixed_start *start, const char *text, int64_t size,
                                    int64_t *fields)
{
    if (start->step_count == 0 || size < start->size)
        return false;
    uint64_t wrong = mismatches(start, text, start->size - 8);
    for (int64_t place = 0; place < start->size - 8; place += 8)
        wrong |= mismatches(start, text, place);
    if (wrong & UINT64_C(0x8080808080808080))
        return false;

    fields[FIELD_YEAR] = placed_pair(start, text, FIELD_YEAR, 19) * 100 +
                         placed_pair(start, text + 2, FIELD_YEAR, 0);
    fields[FIELD_MONTH] = placed_pair(start, text, FIELD_MONTH, 1);
    fields[FIELD_DAY] = placed_pair(start, text, FIELD_DAY, 1);
    fields[FIELD_HOUR] = placed_pair(start, text, FIELD_HOUR, 0);
    fields[FIELD_MINUTE] = placed_pair(start, text, FIELD_MINUTE, 0);
    fields[FIELD_SECOND] = placed_pair(start, text, FIELD_SECOND, 0);
    return (uint64_t)(fields[FIELD_MONTH] - 1) < 12 && (uint64_t)(fields[FIELD_DAY] - 1) < 31 &&
           fields[FIELD_HOUR] < 24 && fields[FIELD_MINUTE] < 60 && fields[FIELD_SECOND] < 60;
}

/* POSIX puts 69 to 99 in the 1900s. */
static int64_t year_from_short(int64_t year)
{
    return year + (year < 69 ? 2000 : 1900);
}

/* The first day from `day` on that is this weekday. */
static int64_t next_weekday(int64_t day, int64_t weekday)
{
    return day + floor_modulo(weekday - weekday_from_days(day), 7);
}

static bool find_iso_day(const time_parser *parser, const int64_t *fields, int64_t *day)
{
    int64_t year = has(parser, FIELD_WEEK_YEAR) ? fields[FIELD_WEEK_YEAR]
                                                : year_from_short(fields[FIELD_SHORT_WEEK_YEAR]);
    int64_t thursday = next_weekday(days_from_civil((civil_date){year, 1, 1}), 4) +
                       7 * (fields[FIELD_ISO_WEEK] - 1);
    *day = next_weekday(thursday - 3, has(parser, FIELD_WEEKDAY) ? fields[FIELD_WEEKDAY] : 1);
    return civil_from_days(thursday).year == year;
}

ALWAYS_INLINE bool find_civil_day(const int64_t *fields, int64_t *day)
{
    civil_date date = {fields[FIELD_YEAR], (int32_t)fields[FIELD_MONTH],
                       (int32_t)fields[FIELD_DAY]};
    *day = days_from_civil(date);
    return date.day <= 28 || date.day <= days_in_month(date.year, date.month);
}

/* For a format with other ways to tell the day or the hour. A month and a day come first. */
static bool combine_fields(const time_parser *parser, int64_t *fields, int64_t *day)
{
    if (has(parser, FIELD_HALF_DAY_HOUR))
        fields[FIELD_HOUR] = fields[FIELD_HALF_DAY_HOUR] % 12 + 12 * fields[FIELD_IS_AFTERNOON];
    if (has(parser, FIELD_CENTURY) && !has(parser, FIELD_YEAR))
        fields[FIELD_YEAR] = 100 * fields[FIELD_CENTURY] + fields[FIELD_SHORT_YEAR];
    else if (has(parser, FIELD_SHORT_YEAR) && !has(parser, FIELD_YEAR))
        fields[FIELD_YEAR] = year_from_short(fields[FIELD_SHORT_YEAR]);

    if (has(parser, FIELD_MONTH) && has(parser, FIELD_DAY))
        return find_civil_day(fields, day);
    int64_t new_year = days_from_civil((civil_date){fields[FIELD_YEAR], 1, 1});
    if (has(parser, FIELD_DAY_OF_YEAR)) {
        *day = new_year + fields[FIELD_DAY_OF_YEAR] - 1;
        return fields[FIELD_DAY_OF_YEAR] <= 365 + is_leap_year(fields[FIELD_YEAR]);
    }
    if (has(parser, FIELD_ISO_WEEK) &&
        (has(parser, FIELD_WEEK_YEAR) || has(parser, FIELD_SHORT_WEEK_YEAR)))
        return find_iso_day(parser, fields, day);
    bool from_monday = has(parser, FIELD_MONDAY_WEEK);
    if (has(parser, FIELD_WEEKDAY) && (from_monday || has(parser, FIELD_SUNDAY_WEEK))) {
        int64_t week = fields[from_monday ? FIELD_MONDAY_WEEK : FIELD_SUNDAY_WEEK];
        *day = next_weekday(next_weekday(new_year, from_monday) + 7 * (week - 1),
                            fields[FIELD_WEEKDAY]);
        return true;
    }
    return find_civil_day(fields, day);
}

static int64_t fraction_in_unit(int64_t nanoseconds, nock_time_unit unit)
{
    if (unit == NOCK_UNIT_NANO || unit == NOCK_UNIT_SECOND)
        return unit == NOCK_UNIT_NANO ? nanoseconds : 0;
    return unit == NOCK_UNIT_MICRO ? nanoseconds / 1000 : nanoseconds / 1000000;
}

const char *time_parser_read(const time_parser *parser, const char *text, int64_t size,
                             int64_t *out)
{
    static const int64_t defaults[PLACED_FIELDS] = {1900, 1, 1};
    const fixed_start *start = &parser->start;
    int64_t fields[FIELD_COUNT];
    scanner in = {text, text + size};
    const bool is_plain = parser->fields >> FIELD_CENTURY == 0;
    if (!is_plain)
        memset(fields + FIELD_CENTURY, 0, (FIELD_COUNT - FIELD_CENTURY) * sizeof *fields);
    fields[FIELD_NANOSECOND] = 0;
    fields[FIELD_OFFSET] = 0;
    if (LIKELY(read_fixed_start(start, text, size, fields))) {
        in.next += start->size;
        if ((start->step_count < parser->step_count || size > start->size) &&
            !read_steps(parser, start->step_count, in, fields))
            return no_match;
    } else {
        memcpy(fields, defaults, sizeof defaults);
        scan_white_space(&in);
        if (!read_steps(parser, 0, in, fields))
            return no_match;
    }

    int64_t day;
    if (!(is_plain ? find_civil_day(fields, &day) : combine_fields(parser, fields, &day)))
        return "names a day that the calendar lacks";
    int64_t seconds = day * SECONDS_PER_DAY + fields[FIELD_HOUR] * 3600 +
                      fields[FIELD_MINUTE] * 60 + fields[FIELD_SECOND] - fields[FIELD_OFFSET];
    int64_t fraction = fraction_in_unit(fields[FIELD_NANOSECOND], parser->unit);
    if (fields[FIELD_NANOSECOND] < 0 ||
        fraction * units_per_second(NOCK_UNIT_NANO - parser->unit) != fields[FIELD_NANOSECOND])
        return "is more precise than the unit";
    if (!is_plain && has(parser, FIELD_EPOCH_SECONDS)) {
        seconds = fields[FIELD_EPOCH_SECONDS];
        fraction = seconds < 0 ? -fraction : fraction;
    }

    __int128 value = (__int128)seconds * parser->per_second + fraction;
    if (value != (int64_t)value)
        return "is out of the unit's range";
    *out = (int64_t)value;
    return NULL;
}

static void plan_fixed_start(time_parser *parser)
{
    fixed_start *start = &parser->start;
    int64_t size = 0;
    memset(start->places, -1, sizeof start->places);
    for (int64_t i = 0; i < parser->step_count; i++) {
        const parse_step *step = &parser->steps[i];
        int64_t width = step->code ? step->digits : 1;
        bool is_placed = step->digits && step->field < PLACED_FIELDS;
        if (size + width > MOST_PLACED_BYTES ||
            (step->code && (!is_placed || start->places[step->field] >= 0)))
            break;
        memset(start->model + size, step->code ? '0' : step->literal, width);
        memset(start->headroom + size, step->code ? 127 - 9 : 127, width);
        if (step->code)
            start->places[step->field] = (int8_t)size;
        size += width;
        /* It ends with a number, since a space in the format may stand for several. */
        if (step->code && size >= 8) {
            start->step_count = i + 1;
            start->size = size;
        }
    }
}

static nock_status add_step(time_parser *parser, pattern_token token, nock_error *err)
{
    parse_step *step = &parser->steps[parser->step_count++];
    step->literal = token.literal;
    if (!token.code)
        return NOCK_OK;
    for (int64_t i = 0; i < COUNT_OF(specifiers); i++) {
        if (specifiers[i].code == token.code) {
            *step = specifiers[i];
            parser->fields |= UINT32_C(1) << step->field;
            return NOCK_OK;
        }
    }
    return ERROR(NOCK_ERROR_ARGUMENT, "strptime has no specifier %%%c",
                 token.code > ' ' && token.code <= '~' ? token.code : '?');
}

nock_status time_parser_create(nock_context *ctx, const char *format, nock_time_unit unit,
                               time_parser **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    int64_t tokens;
    *out = NULL;
    CHECK(pattern_count(format, &tokens, err));
    time_parser *parser =
        object_create(ctx, (int64_t)(sizeof *parser + tokens * sizeof(parse_step)), NULL, err);
    if (!parser)
        return NOCK_ERROR_MEMORY;

    parser->unit = unit;
    parser->per_second = units_per_second(unit);
    for (pattern_walk walk = {format}; pattern_next(&walk);)
        TRY(add_step(parser, walk.token, err));
    plan_fixed_start(parser);
    *out = MOVE(parser);
done:
    object_release(parser);
    return status;
}

bool time_parser_has_offset(const time_parser *parser)
{
    return has(parser, FIELD_OFFSET);
}
