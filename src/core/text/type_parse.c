/* Reading a type from the text that we write for it, from pyarrow's aliases, or from SQL. */
#include "base/context.h"
#include "base/scanner.h"
#include "base/vector.h"
#include "core/text/escape.h"
#include "core/type.h"

typedef struct type_alias {
    const char *name;
    nock_type_id id;
} type_alias;

/* A name comes before any that it starts with. */
static const type_alias aliases[] = {
    {"boolean", NOCK_TYPE_BOOL},
    {"i1", NOCK_TYPE_INT8},
    {"i2", NOCK_TYPE_INT16},
    {"i4", NOCK_TYPE_INT32},
    {"i8", NOCK_TYPE_INT64},
    {"u1", NOCK_TYPE_UINT8},
    {"u2", NOCK_TYPE_UINT16},
    {"u4", NOCK_TYPE_UINT32},
    {"u8", NOCK_TYPE_UINT64},
    {"tinyint", NOCK_TYPE_INT8},
    {"smallint", NOCK_TYPE_INT16},
    {"int", NOCK_TYPE_INT32},
    {"integer", NOCK_TYPE_INT32},
    {"bigint", NOCK_TYPE_INT64},
    {"f2", NOCK_TYPE_FLOAT16},
    {"f4", NOCK_TYPE_FLOAT32},
    {"f8", NOCK_TYPE_FLOAT64},
    {"float16", NOCK_TYPE_FLOAT16},
    {"float32", NOCK_TYPE_FLOAT32},
    {"float64", NOCK_TYPE_FLOAT64},
    {"real", NOCK_TYPE_FLOAT32},
    {"double precision", NOCK_TYPE_FLOAT64},
    {"decimal", NOCK_TYPE_DECIMAL128},
    {"numeric", NOCK_TYPE_DECIMAL128},
    {"date", NOCK_TYPE_DATE32},
    {"time", NOCK_TYPE_TIME64},
    {"datetime", NOCK_TYPE_TIMESTAMP},
    {"timestamptz", NOCK_TYPE_TIMESTAMP},
    {"timestamp with time zone", NOCK_TYPE_TIMESTAMP},
    {"timestamp without time zone", NOCK_TYPE_TIMESTAMP},
    {"interval", NOCK_TYPE_MONTH_DAY_NANO_INTERVAL},
    {"blob", NOCK_TYPE_BINARY},
    {"bytea", NOCK_TYPE_BINARY},
    {"varbinary", NOCK_TYPE_BINARY},
    {"str", NOCK_TYPE_STRING},
    {"utf8", NOCK_TYPE_STRING},
    {"text", NOCK_TYPE_STRING},
    {"varchar", NOCK_TYPE_STRING},
    {"character varying", NOCK_TYPE_STRING},
    {"large_str", NOCK_TYPE_LARGE_STRING},
    {"large_utf8", NOCK_TYPE_LARGE_STRING},
    {"utf8_view", NOCK_TYPE_STRING_VIEW},
};

typedef struct type_reader {
    nock_context *ctx;
    scanner in;
    int64_t depth;
} type_reader;

static nock_status read_type(type_reader *reader, nock_type **out, nock_error *err);

static bool at_word_character(const scanner *in)
{
    if (scan_is_done(in))
        return false;
    char lower = (char)(*in->next | 0x20);
    return is_digit(*in->next) || *in->next == '_' || (lower >= 'a' && lower <= 'z');
}

static bool take(scanner *in, char mark)
{
    scan_white_space(in);
    return scan_character(in, mark);
}

/* Whole words in any case, with any blanks between them. */
static bool take_words(scanner *in, const char *words)
{
    scanner ahead = *in;
    scan_white_space(&ahead);
    for (; *words; words++) {
        if (*words == ' ' && !at_word_character(&ahead))
            scan_white_space(&ahead);
        else if (scan_is_done(&ahead) || !is_word(ahead.next++, 1, (char[]){*words, 0}))
            return false;
    }
    if (at_word_character(&ahead))
        return false;
    *in = ahead;
    return true;
}

static bool take_type_name(scanner *in, type_alias *out)
{
    for (int64_t i = 0; i < COUNT_OF(aliases) + NOCK_TYPE_EXTENSION + 1; i++) {
        nock_type_id id = (nock_type_id)max_int64(i - COUNT_OF(aliases), 0);
        *out = i < COUNT_OF(aliases) ? aliases[i] : (type_alias){type_rows[id].name, id};
        if (take_words(in, out->name))
            return true;
    }
    return false;
}

static nock_status expected(const scanner *in, const char *what, nock_error *err)
{
    char storage[100];
    text shown = text_fixed(storage, sizeof storage);
    if (scan_is_done(in))
        return ERROR(NOCK_ERROR_ARGUMENT, "expected %s at the end", what);
    escape_write(&shown, in->next, in->end - in->next, '"', 30);
    return ERROR(NOCK_ERROR_ARGUMENT, "expected %s at %s", what, mark_if_cut(&shown));
}

static nock_status expect(scanner *in, char mark, nock_error *err)
{
    return take(in, mark) ? NOCK_OK : expected(in, (char[]){'"', mark, '"', 0}, err);
}

static nock_status read_int32(scanner *in, int32_t *out, nock_error *err)
{
    int64_t value;
    scan_white_space(in);
    scanner start = *in;
    bool negative = scan_sign(in);
    *out = 0;
    if (!scan_number(in, 1, 18, &value) || value > (int64_t)INT32_MAX + negative)
        return expected(&start, "a 32-bit integer", err);
    *out = (int32_t)(negative ? -value : value);
    return NOCK_OK;
}

/* [16] or (16). */
static nock_status read_size(scanner *in, int32_t *out, nock_error *err)
{
    bool is_round = take(in, '(');
    CHECK(is_round ? NOCK_OK : expect(in, '[', err));
    CHECK(read_int32(in, out, err));
    return expect(in, is_round ? ')' : ']', err);
}

static nock_status read_decimal(type_reader *reader, type_alias name, nock_type **out,
                                nock_error *err)
{
    scanner *in = &reader->in;
    int32_t precision;
    int32_t scale = 0;
    if (!take(in, '('))
        return expected(in, "a precision and a scale, such as (10, 2),", err);
    CHECK(read_int32(in, &precision, err));
    if (take(in, ','))
        CHECK(read_int32(in, &scale, err));
    CHECK(expect(in, ')', err));
    if (name.name != type_rows[name.id].name && precision > decimal_max_precision(16))
        name.id = NOCK_TYPE_DECIMAL256;
    return nock_type_decimal(reader->ctx, name.id, precision, scale, out, err);
}

static nock_status read_unit(scanner *in, nock_time_unit *out, nock_error *err)
{
    static const char *const names[] = {"s", "ms", "us", "ns"};
    for (*out = NOCK_UNIT_SECOND; *out <= NOCK_UNIT_NANO; ++*out) {
        if (take_words(in, names[*out]))
            return NOCK_OK;
    }
    return expected(in, "s, ms, us or ns", err);
}

static scanner trimmed(const char *start, const char *end)
{
    scanner part = {start, end};
    scan_trim(&part);
    return part;
}

/* `*out` is freed by the caller. */
static nock_status copy_name(nock_context *ctx, scanner name, char **out, nock_error *err)
{
    if (memchr(name.next, 0, name.end - name.next))
        return ERROR(NOCK_ERROR_ARGUMENT, "a name cannot hold a NUL");
    *out = memory_copy_string(ctx, name.next, name.end - name.next, err);
    return *out ? NOCK_OK : NOCK_ERROR_MEMORY;
}

static nock_status read_zone(type_reader *reader, char **out, nock_error *err)
{
    scanner *in = &reader->in;
    if (take_words(in, "tz"))
        CHECK(expect(in, '=', err));
    const char *start = in->next;
    while (!scan_is_done(in) && *in->next != ']')
        in->next++;
    return copy_name(reader->ctx, trimmed(start, in->next), out, err);
}

/* With no unit it is SQL's, the microsecond, or for time32 the millisecond. */
static nock_status read_timed(type_reader *reader, type_alias name, nock_type **out,
                              nock_error *err)
{
    nock_status status = NOCK_OK;
    scanner *in = &reader->in;
    nock_time_unit unit = name.id == NOCK_TYPE_TIME32 ? NOCK_UNIT_MILLI : NOCK_UNIT_MICRO;
    bool is_utc = strstr(name.name, "tz") || strstr(name.name, "with ");
    char *zone = NULL;
    if (take(in, '[')) {
        TRY(read_unit(in, &unit, err));
        if (name.id == NOCK_TYPE_TIMESTAMP && take(in, ','))
            TRY(read_zone(reader, &zone, err));
        TRY(expect(in, ']', err));
    }

    if (name.id == NOCK_TYPE_TIMESTAMP)
        TRY(nock_type_timestamp(reader->ctx, unit, !zone && is_utc ? "UTC" : zone, out, err));
    else if (name.id == NOCK_TYPE_DURATION)
        TRY(nock_type_duration(reader->ctx, unit, out, err));
    else if (strcmp(name.name, "time") == 0 ||
             (name.id == NOCK_TYPE_TIME32) == (unit <= NOCK_UNIT_MILLI))
        TRY(nock_type_time(reader->ctx, unit, out, err));
    else
        FAIL(NOCK_ERROR_ARGUMENT, "time32 has the unit s or ms, and time64 us or ns");
done:
    memory_free(zone);
    return status;
}

static bool starts_with_type(scanner in)
{
    type_alias name;
    return take_type_name(&in, &name) && !take(&in, ':');
}

/* A name may hold any character, so it ends at the first colon that a type follows. */
static nock_status read_field_name(scanner *in, scanner *out, nock_error *err)
{
    const char *first = memchr(in->next, ':', in->end - in->next);
    const char *colon = first;
    while (colon && !starts_with_type((scanner){colon + 1, in->end}))
        colon = memchr(colon + 1, ':', in->end - colon - 1);
    colon = colon ? colon : first;
    if (!colon)
        return expected(in, "a name, a colon and a type", err);
    *out = trimmed(in->next, colon);
    in->next = colon + 1;
    return NOCK_OK;
}

/* In a map, " ('name')" follows a field whose name is not the usual one. */
static void read_unusual_name(scanner *in, scanner *name)
{
    scanner ahead = *in;
    if (!take(&ahead, '(') || !scan_character(&ahead, '\''))
        return;
    const char *end = memmem(ahead.next, ahead.end - ahead.next, "')", 2);
    if (end) {
        *name = (scanner){ahead.next, end};
        in->next = end + 2;
    }
}

static nock_status push_field(nock_context *ctx, scanner name, const nock_type *type, bool nullable,
                              vector *fields, nock_error *err)
{
    char *copy = NULL;
    nock_field *field;
    CHECK(copy_name(ctx, name, &copy, err));
    nock_status status = nock_field_create(ctx, copy, type, nullable, NULL, &field, err);
    memory_free(copy);
    return status == NOCK_OK ? handles_push(ctx, fields, field, err) : status;
}

static scanner scanner_of(const char *string)
{
    return (scanner){string, string + strlen(string)};
}

/* The name may be left out if there is a `usual` one. */
static nock_status read_field(type_reader *reader, const char *usual, bool nullable, vector *fields,
                              nock_error *err)
{
    scanner *in = &reader->in;
    scanner name = scanner_of(usual ? usual : "");
    nock_type *type;
    if (!usual || (!starts_with_type(*in) && memchr(in->next, ':', in->end - in->next)))
        CHECK(read_field_name(in, &name, err));
    CHECK(read_type(reader, &type, err));
    read_unusual_name(in, &name);
    nullable &= !take_words(in, "not null");
    nock_status status = push_field(reader->ctx, name, type, nullable, fields, err);
    nock_type_release(type);
    return status;
}

static nock_status read_list(type_reader *reader, nock_type_id id, vector *fields, nock_type **out,
                             nock_error *err)
{
    int32_t size;
    CHECK(read_field(reader, "item", true, fields, err));
    CHECK(expect(&reader->in, '>', err));
    const nock_field *item = *(nock_field **)fields->items;
    if (id != NOCK_TYPE_FIXED_SIZE_LIST)
        return nock_type_list(reader->ctx, id, item, out, err);
    CHECK(read_size(&reader->in, &size, err));
    return nock_type_fixed_size_list(reader->ctx, item, size, out, err);
}

/* A struct or a union. */
static nock_status read_members(type_reader *reader, nock_type_id id, vector *fields,
                                nock_type **out, nock_error *err)
{
    scanner *in = &reader->in;
    int8_t codes[INT8_MAX + 1];
    while (!take(in, '>')) {
        if (fields->count > 0 && !take(in, ','))
            return expected(in, "\",\" or \">\"", err);
        CHECK(read_field(reader, NULL, true, fields, err));
        if (id == NOCK_TYPE_STRUCT)
            continue;
        int32_t code = (int32_t)fields->count - 1;
        if (take(in, '='))
            CHECK(read_int32(in, &code, err));
        if (code < 0 || code > INT8_MAX || fields->count > COUNT_OF(codes))
            return ERROR(NOCK_ERROR_ARGUMENT, "a union has distinct type codes from 0 to 127");
        codes[fields->count - 1] = (int8_t)code;
    }
    if (id == NOCK_TYPE_STRUCT)
        return nock_type_struct(reader->ctx, fields->items, fields->count, out, err);
    return nock_type_union(reader->ctx, id, fields->items, codes, fields->count, out, err);
}

static nock_status read_map(type_reader *reader, vector *fields, nock_type **out, nock_error *err)
{
    scanner *in = &reader->in;
    scanner name = scanner_of("entries");
    nock_type *entries;
    CHECK(read_field(reader, "key", false, fields, err));
    CHECK(expect(in, ',', err));
    CHECK(read_field(reader, "value", true, fields, err));
    bool is_sorted = take(in, ',');
    if (is_sorted && !take_words(in, "keys_sorted"))
        return expected(in, "keys_sorted", err);
    read_unusual_name(in, &name);
    CHECK(expect(in, '>', err));

    CHECK(nock_type_struct(reader->ctx, fields->items, 2, &entries, err));
    nock_status status = push_field(reader->ctx, name, entries, false, fields, err);
    nock_type_release(entries);
    CHECK(status);
    return nock_type_map(reader->ctx, ((nock_field **)fields->items)[2], is_sorted, out, err);
}

static nock_status read_runs(type_reader *reader, vector *fields, nock_type **out, nock_error *err)
{
    CHECK(read_field(reader, "run_ends", false, fields, err));
    CHECK(expect(&reader->in, ',', err));
    CHECK(read_field(reader, "values", true, fields, err));
    CHECK(expect(&reader->in, '>', err));
    nock_field **both = fields->items;
    return nock_type_run_end_encoded(reader->ctx, both[0], both[1], out, err);
}

static nock_status expect_setting(scanner *in, const char *name, nock_error *err)
{
    return take_words(in, name) ? expect(in, '=', err) : expected(in, name, err);
}

static nock_status read_dictionary(type_reader *reader, nock_type **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    scanner *in = &reader->in;
    nock_type *values = NULL;
    nock_type *indices = NULL;
    int32_t ordered = 0;
    TRY(expect_setting(in, "values", err));
    TRY(read_type(reader, &values, err));
    TRY(expect(in, ',', err));
    TRY(expect_setting(in, "indices", err));
    TRY(read_type(reader, &indices, err));
    if (take(in, ',')) {
        TRY(expect_setting(in, "ordered", err));
        TRY(read_int32(in, &ordered, err));
    }
    TRY(expect(in, '>', err));
    TRY(nock_type_dictionary(reader->ctx, indices, values, ordered != 0, out, err));
done:
    nock_type_release(values);
    nock_type_release(indices);
    return status;
}

/* The text of an extension leaves out its storage, so only those that imply it can be read. */
static nock_status read_extension(type_reader *reader, nock_type **out, nock_error *err)
{
    scanner *in = &reader->in;
    const char *name = "arrow.uuid";
    nock_type *storage = NULL;
    if (take_words(in, name))
        CHECK(nock_type_fixed_size_binary(reader->ctx, 16, &storage, err));
    else if (take_words(in, name = "arrow.bool8"))
        storage = nock_type_simple(NOCK_TYPE_INT8);
    else if (take_words(in, name = "arrow.json"))
        storage = nock_type_simple(NOCK_TYPE_STRING);
    else
        return expected(in, "arrow.uuid, arrow.bool8 or arrow.json", err);
    nock_status status = expect(in, '>', err);
    if (status == NOCK_OK)
        status = nock_type_extension(reader->ctx, name, storage, NULL, 0, out, err);
    nock_type_release(storage);
    return status;
}

static nock_status read_nested(type_reader *reader, nock_type_id id, nock_type **out,
                               nock_error *err)
{
    nock_status status;
    vector fields = {0};
    int64_t limit = limits_of(reader->ctx)->max_nesting;
    CHECK(expect(&reader->in, '<', err));
    if (id == NOCK_TYPE_EXTENSION)
        return read_extension(reader, out, err);
    if (reader->depth > limit)
        return ERROR(NOCK_ERROR_LIMIT, "it is nested deeper than max_nesting, %" PRId64, limit);

    reader->depth++;
    if (type_rows[id].family == NOCK_FAMILY_LIST)
        status = read_list(reader, id, &fields, out, err);
    else if (id == NOCK_TYPE_MAP)
        status = read_map(reader, &fields, out, err);
    else if (id == NOCK_TYPE_DICTIONARY)
        status = read_dictionary(reader, out, err);
    else if (id == NOCK_TYPE_RUN_END_ENCODED)
        status = read_runs(reader, &fields, out, err);
    else
        status = read_members(reader, id, &fields, out, err);
    reader->depth--;
    handles_clear(&fields);
    return status;
}

static bool starts_with_size(scanner in)
{
    bool is_opened = take(&in, '(') || take(&in, '[');
    scan_white_space(&in);
    return is_opened && scan_digits_ahead(&in) > 0;
}

static nock_status read_type(type_reader *reader, nock_type **out, nock_error *err)
{
    scanner *in = &reader->in;
    type_alias name;
    int32_t size;
    *out = NULL;
    scan_white_space(in);
    if (!take_type_name(in, &name))
        return expected(in, "a type, such as int64, double, string, date32 or timestamp[ms],", err);

    nock_family family = type_rows[name.id].family;
    if (name.id >= NOCK_TYPE_LIST)
        return read_nested(reader, name.id, out, err);
    if (family == NOCK_FAMILY_DECIMAL)
        return read_decimal(reader, name, out, err);
    if (family >= NOCK_FAMILY_TIME && family <= NOCK_FAMILY_DURATION)
        return read_timed(reader, name, out, err);
    if (name.id == NOCK_TYPE_FIXED_SIZE_BINARY ||
        (strcmp(name.name, "binary") == 0 && starts_with_size(*in))) {
        CHECK(read_size(in, &size, err));
        return nock_type_fixed_size_binary(reader->ctx, size, out, err);
    }

    /* SQL's varchar(n) has a greatest length, which Arrow does not keep. */
    if (strstr(name.name, "var") && starts_with_size(*in))
        CHECK(read_size(in, &size, err));
    if (family == NOCK_FAMILY_DATE && take(in, '[')) {
        const char *unit = name.id == NOCK_TYPE_DATE32 ? "day" : "ms";
        CHECK(take_words(in, unit) ? expect(in, ']', err) : expected(in, unit, err));
    }
    *out = nock_type_simple(name.id);
    return NOCK_OK;
}

nock_status nock_type_parse(nock_context *ctx, const char *text_in, int64_t size, nock_type **out,
                            nock_error *err)
{
    const char *string = size > 0 ? text_in : "";
    *out = NULL;
    if (size < 0)
        return ERROR(NOCK_ERROR_ARGUMENT, "a text cannot have %" PRId64 " bytes", size);

    type_reader reader = {ctx, {string, string + size}};
    nock_status status = read_type(&reader, out, err);
    scan_white_space(&reader.in);
    if (status == NOCK_OK && !scan_is_done(&reader.in))
        status = expected(&reader.in, "nothing more", err);
    if (status == NOCK_OK)
        return NOCK_OK;

    char storage[200];
    text shown = text_fixed(storage, sizeof storage);
    escape_write(&shown, string, size, '"', 100);
    error_prefix(err, "%s is not a type: ", mark_if_cut(&shown));
    nock_type_release(MOVE(*out));
    return status;
}
