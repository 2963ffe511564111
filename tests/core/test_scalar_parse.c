/* Reading one value from text. */
#include <stdlib.h>

#include "core/datum.h"
#include "core/text/value_text.h"
#include "support/generator.h"
#include "support/shorthand.h"

#define NEW_YORK make_timestamp(NOCK_UNIT_SECOND, "America/New_York")
#define UUID make_extension("arrow.uuid", make_fixed_binary(16), "")

static bool is_nested(const nock_type *type)
{
    return type_decoded(type)->field_count > 0 ||
           type_decoded(type)->family == NOCK_FAMILY_STRUCT ||
           type_decoded(type)->family == NOCK_FAMILY_UNION;
}

static void check_reads_back(const nock_array *array, int64_t row)
{
    nock_span span = nock_array_span(array);
    nock_scalar *expected;
    nock_scalar *found;
    text written = text_growing(NULL);
    value_write(&written, &span, row);
    OK(nock_scalar_from_array(NULL, array, row, &expected, &test_error));
    OK(nock_scalar_parse(NULL, span.type, written.data, written.length, &found, &test_error));
    assert_true(nock_type_equals(nock_scalar_type(found), span.type, true));

    /* A string has no text for a null, and bool8 has one text for many values. */
    if (type_is_extension(span.type, "arrow.bool8"))
        assert_string_equal(text_of_row(nock_scalar_array(found), 0), written.data);
    else if (type_decoded(span.type)->family != NOCK_FAMILY_STRING ||
             nock_scalar_is_valid(expected))
        ASSERT_SAME_VALUES(nock_scalar_datum(found), nock_scalar_datum(expected));
    nock_scalar_release(found);
    nock_scalar_release(expected);
    text_clear(&written);
}

TEST(what_is_written_reads_back_in_every_type)
{
    for (int64_t i = 0; i < catalogue_count(); i++) {
        if (is_nested(catalogue_type(i)))
            continue;
        column_spec spec = {catalogue_type(i), test_is_full() ? 5000 : 100, (uint64_t)i};
        nock_array *array = keep(generate_array(spec));
        for (int64_t row = 0; row < spec.length; row++)
            check_reads_back(array, row);
    }
}

TEST(text_as_people_type_it_is_read)
{
    nock_type *naive = make_timestamp(NOCK_UNIT_MILLI, NULL);
    nock_type *utc = make_timestamp(NOCK_UNIT_SECOND, "UTC");
    const struct {
        const nock_type *type;
        const char *typed;
        const char *meant;
    } cases[] = {
        {SIMPLE(BOOL), " TRUE\n", "true"},
        {SIMPLE(BOOL), "No", "false"},
        {SIMPLE(INT8), " +007 ", "7"},
        {SIMPLE(INT32), "1.50e3", "1500"},
        {SIMPLE(UINT8), "-0", "0"},
        {SIMPLE(INT8), "NULL", "null"},
        {SIMPLE(FLOAT32), "-INF", "-inf"},
        {make_decimal(NOCK_TYPE_DECIMAL64, 5, 2), ".5", "0.50"},
        {SIMPLE(STRING), " a ", " a "},
        {SIMPLE(BINARY), "0xaB01", "AB01"},
        {SIMPLE(DATE32), "2024/2/29", "2024-02-29"},
        {SIMPLE(DATE64), "20240229", "2024-02-29"},
        {SIMPLE(DATE32), "2024-02-29T00:00:00", "2024-02-29"},
        {make_time(NOCK_UNIT_SECOND), "1:05 PM", "13:05:00"},
        {make_time(NOCK_UNIT_SECOND), "12am", "00:00:00"},
        {make_time(NOCK_UNIT_MILLI), "03:04:05,250000000000", "03:04:05.250"},
        {naive, "2024-01-02", "2024-01-02 00:00:00.000"},
        {naive, "2024-01-02t03:04", "2024-01-02 03:04:00.000"},
        {naive, "20240102T030405.5", "2024-01-02 03:04:05.500"},
        {utc, "2024-01-02T03z", "2024-01-02 03:00:00Z"},
        {utc, "2024-01-02  03:04:05 UTC", "2024-01-02 03:04:05Z"},
        {utc, "2024-01-02 03:04:05 -08", "2024-01-02 11:04:05Z"},
        {utc, "2020-01-01T00:00+05:30", "2019-12-31 18:30:00Z"},
        {make_timestamp(NOCK_UNIT_SECOND, "+05:30"), "2020-01-01", "2020-01-01 00:00:00+0530"},
        {NEW_YORK, "2024-07-01 12:00", "2024-07-01 12:00:00-0400"},
        {NEW_YORK, "2025-11-02 06:30Z", "2025-11-02 01:30:00-0500"},
        {make_duration(NOCK_UNIT_SECOND), "1d 1.5h 2 min", "91920"},
        {SIMPLE(MONTH_INTERVAL), "3", "3M"},
        {SIMPLE(DAY_TIME_INTERVAL), "2s", "0d2000ms"},
        {SIMPLE(MONTH_DAY_NANO_INTERVAL), "-1M 1ms", "-1M0d1000000ns"},
        {UUID, "{000102030405060708090A0B0C0D0E0F}", "00010203-0405-0607-0809-0a0b0c0d0e0f"},
        {make_dictionary(SIMPLE(INT8), make_extension("arrow.bool8", SIMPLE(INT8), "")), "Yes",
         "true"},
    };
    for (int64_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(text_of_row(ARRAY_OF(cases[i].type, cases[i].typed), 0),
                            cases[i].meant);
}

TEST(a_refusal_names_its_cause)
{
    const nock_status invalid = NOCK_ERROR_INVALID;
    const nock_status overflow = NOCK_ERROR_OVERFLOW;
    nock_type *nanoseconds = make_timestamp(NOCK_UNIT_NANO, NULL);
    const struct {
        const nock_type *type;
        const char *typed;
        nock_status status;
        const char *words;
    } cases[] = {
        {SIMPLE(INT8), "128", overflow, "cannot read \"128\" as int8: it is out of range"},
        {SIMPLE(INT8), "1\033", invalid, "cannot read \"1\\u001b\" as int8: expected a number"},
        {SIMPLE(INT8), "", invalid, "a number"},
        {SIMPLE(INT64), "1.5", overflow, "more precise"},
        {SIMPLE(UINT64), "-1", overflow, "out of range"},
        {SIMPLE(UINT64), "18446744073709551616", overflow, "out of range"},
        {SIMPLE(NULL), "0", invalid, "expected null"},
        {SIMPLE(BOOL), "2", invalid, "true or false"},
        {SIMPLE(FLOAT64), "1,5", invalid, "a number"},
        {make_decimal(NOCK_TYPE_DECIMAL32, 3, 1), "100", overflow, "out of range"},
        {make_decimal(NOCK_TYPE_DECIMAL32, 3, 1), "0.15", overflow, "more precise"},
        {SIMPLE(STRING), "a\xff", invalid, "\"a\\xff\""},
        {SIMPLE(BINARY), "abc", invalid, "hexadecimal"},
        {make_fixed_binary(3), "abcd", invalid, "it has 2 bytes"},
        {UUID, "0001", invalid, "32 hexadecimal"},
        {SIMPLE(DATE32), "2023-02-29", invalid, "a date that exists"},
        {SIMPLE(DATE32), "01/02/2024", invalid, "year first"},
        {SIMPLE(DATE32), "2024-01-02 03:00", overflow, "more precise"},
        {SIMPLE(DATE64), "2024-01-02 00:00:00.5", overflow, "more precise"},
        {SIMPLE(DATE32), "999999999999-01-01", overflow, "out of range"},
        {make_time(NOCK_UNIT_SECOND), "24:00", invalid, "time of day"},
        {make_time(NOCK_UNIT_SECOND), "13:00 pm", invalid, "time of day"},
        {make_time(NOCK_UNIT_SECOND), "1200", invalid, "time of day"},
        {make_time(NOCK_UNIT_SECOND), "01:00:00.5", overflow, "more precise"},
        {nanoseconds, "2262-04-11 23:47:16.854775808", overflow, "out of range"},
        {nanoseconds, "2024-01-02 00:00:00.0000000001", overflow, "more precise"},
        {nanoseconds, "2024-01-02 03:04Z", invalid, "no time zone"},
        {NEW_YORK, "2025-03-09 02:30", invalid, "skip"},
        {NEW_YORK, "2025-11-02 01:30", invalid, "add the offset -0400 or -0500"},
        {NEW_YORK, "-999999999999-01-01", overflow, "out of range"},
        {make_timestamp(NOCK_UNIT_SECOND, "Mars/Olympus"), "2024-01-02", NOCK_ERROR_NOT_FOUND,
         "no time zone \"Mars/Olympus\""},
        {make_duration(NOCK_UNIT_SECOND), "1500ms", overflow, "more precise"},
        {make_duration(NOCK_UNIT_SECOND), "5m", invalid, "a unit after each number"},
        {make_duration(NOCK_UNIT_SECOND), "5M", invalid, "no fixed length"},
        {make_duration(NOCK_UNIT_NANO), "999999999999999999999999h", overflow, "out of range"},
        {SIMPLE(MONTH_INTERVAL), "1d", overflow, "more precise"},
        {SIMPLE(DAY_TIME_INTERVAL), "2147483648ms", overflow, "out of range"},
        {SIMPLE(MONTH_DAY_NANO_INTERVAL), "2147483648d", overflow, "out of range"},
        {make_fixed_list(SIMPLE(INT8), 1), "[1]", NOCK_ERROR_TYPE, "nested"},
    };
    for (int64_t i = 0; i < COUNT_OF(cases); i++) {
        nock_scalar *scalar;
        FAILS(nock_scalar_parse(NULL, cases[i].type, cases[i].typed,
                                (int64_t)strlen(cases[i].typed), &scalar, &test_error),
              cases[i].status, cases[i].words);
        assert_null(scalar);
    }
}

/* Each start of a text is given in a block of its exact size, with no NUL after it. */
TEST(no_byte_past_the_text_is_read)
{
    const char *texts[] = {
        "-2024-01-02T03:04:05.678 pm +05:30:10",  "-1.5e+3",  "1M2d3.5min",      "0xab01",
        "{00010203-0405-0607-0809-0a0b0c0d0e0f}", "infinity", "\xf0\x9f\x98\x80"};
    for (int64_t i = 0; i < COUNT_OF(texts); i++) {
        for (int64_t size = 1; size <= (int64_t)strlen(texts[i]); size++) {
            char *start = memcpy(malloc(size), texts[i], size);
            for (int64_t j = 0; j < catalogue_count(); j++) {
                nock_scalar *scalar;
                nock_status status =
                    nock_scalar_parse(NULL, catalogue_type(j), start, size, &scalar, &test_error);
                assert_int_equal(status == NOCK_OK, scalar != NULL);
                nock_scalar_release(scalar);
            }
            free(start);
        }
    }
}

static nock_status parse_job(nock_context *ctx, void *type, nock_error *err)
{
    nock_scalar *scalar;
    nock_status status = nock_scalar_parse(ctx, type, "1234", 4, &scalar, err);
    nock_scalar_release(scalar);
    return status;
}

TEST(parsing_survives_each_failed_allocation)
{
    assert_true(sweep_allocations(parse_job, SIMPLE(BINARY)) > 0);
    assert_true(sweep_allocations(parse_job, make_dictionary(SIMPLE(INT8), SIMPLE(INT16))) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_written_reads_back_in_every_type),
        cmocka_unit_test(text_as_people_type_it_is_read),
        cmocka_unit_test(a_refusal_names_its_cause),
        cmocka_unit_test(no_byte_past_the_text_is_read),
        cmocka_unit_test(parsing_survives_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
