/* The text of a type, a line break, and the text of a value: numbers, times and the rest. A third
 * line is a format for strptime. */
#include <math.h>
#include <stdlib.h>

#include "base/number_text.h"
#include "fuzz/harness.h"

#define LONGEST_TEXT 4096

/* Each line gets a block of its own, so that a read past its end shows. */
typedef struct line {
    char *text;
    int64_t size;
} line;

static line next_line(fuzz_run *run, int64_t *position)
{
    const uint8_t *start = run->bytes + *position;
    const uint8_t *stop = memchr(start, '\n', run->size - *position);
    int64_t size = stop ? stop - start : run->size - *position;
    nock_buffer *owner;
    char *copy = memcpy(malloc(size), start, size);

    *position += size + (stop != NULL);
    OK(nock_buffer_wrap(NULL, copy, size, free, copy, &owner, &test_error));
    own(run, owner);
    return (line){copy, size};
}

static void check_against_libc(line number)
{
    double wide;
    float narrow;
    char *terminated = strndup(number.text, number.size);

    if (parse_float64(number.text, number.size, &wide) && !isnan(wide))
        REQUIRE(wide == strtod(terminated, NULL));
    if (parse_float32(number.text, number.size, &narrow) && !isnan(narrow))
        REQUIRE(narrow == strtof(terminated, NULL));
    free(terminated);
}

static void parse_value(fuzz_run *run, const nock_type *type, line value)
{
    char text[LONGEST_TEXT];
    nock_scalar *scalar;
    nock_scalar *back;

    if (!succeeds(nock_scalar_parse(run->ctx, type, value.text, value.size, &scalar, &test_error)))
        return;
    own(run, scalar);
    fits(nock_datum_validate(run->ctx, nock_scalar_datum(scalar), NOCK_VALIDATE_FULL, &test_error));

    nock_span span = nock_scalar_span(scalar);
    int64_t size = nock_span_format(&span, 0, text, sizeof text);
    if (size >= LONGEST_TEXT ||
        !fits(nock_scalar_parse(run->ctx, type, text, size, &back, &test_error)))
        return;
    const char *difference =
        values_difference(nock_scalar_datum(own(run, back)), nock_scalar_datum(scalar));
    if (difference)
        fault("the value does not read back: %s", difference);
}

static void call_on_text(fuzz_run *run, const char *function, line value,
                         const nock_options *options)
{
    nock_scalar *scalar;
    nock_datum *result;

    if (!succeeds(nock_scalar_from_bytes(run->ctx, SIMPLE(STRING), value.text, value.size, &scalar,
                                         &test_error)))
        return;
    nock_datum *argument = nock_scalar_datum(own(run, scalar));
    if (succeeds(
            nock_function_call(run->ctx, function, &argument, 1, options, &result, &test_error)))
        fits(nock_datum_validate(run->ctx, own(run, result), NOCK_VALIDATE_FULL, &test_error));
}

static void run_value(fuzz_run *run)
{
    static const char *const units[] = {"unit=s", "unit=ns", NULL};
    int64_t position = 0;
    line spelling = next_line(run, &position);
    line value = next_line(run, &position);
    line format = next_line(run, &position);
    char text[LONGEST_TEXT];
    nock_options *options;
    nock_type *type;

    check_against_libc(value);
    if (format.size > 0) {
        options = choose_options(run, units, 1);
        OK(nock_options_set_bytes(options, "format", format.text, format.size, &test_error));
        call_on_text(run, "strptime", value, options);
    }
    if (!succeeds(nock_type_parse(run->ctx, spelling.text, spelling.size, &type, &test_error)))
        return;
    require_modest_memory(run);
    REQUIRE(nock_type_format(own(run, type), text, sizeof text) > 0);

    parse_value(run, type, value);
    options = choose_options(run, NULL, 0);
    OK(nock_options_set_type(options, "target_type", type, &test_error));
    call_on_text(run, "cast", value, options);
}

static void write_seeds(void)
{
    static const char *const typed[] = {
        "varchar\n2 Jan 24, 3:04:05.25 PM +0100\n%d %b %y, %I:%M:%S.%f %p %z",
        "timestamp\n2024-01-02T03:04:05Z\n%FT%TZ", "decimal(10, 2)\n-1.5e3\n%j",
        "double\n2.4703282292062327208828439643411068618252990130716238221279284125033775362e-324"};

    for (int64_t i = 0; i < 3 * catalogue_count(); i++) {
        char storage[LONGEST_TEXT];
        text lines = text_fixed(storage, sizeof storage);
        nock_type *type = catalogue_type(i / 3);
        nock_array *array = keep(generate_array((column_spec){type, 1, i, NULLS_NONE}));

        text_printf(&lines, "%s\n%s", text_of_type(type), text_of_row(array, 0));
        add_seed(0, storage, (int64_t)strlen(storage));
    }
    for (int64_t i = 0; i < COUNT_OF(typed); i++)
        add_seed(0, typed[i], (int64_t)strlen(typed[i]));
    add_words("e308 e-999999999999 9223372036854775808 23:59:60 +23:59 UTC PM .999999999 %s %Z %U");
}

const fuzz_target this_target = {run_value, write_seeds};
