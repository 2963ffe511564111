/* Values as text. */
#include <stdlib.h>

#include "core/datum.h"
#include "core/text/value_text.h"
#include "support/generator.h"
#include "support/shorthand.h"

/* The text of the value whose bytes start `value`. */
static const char *text_of_bytes(const nock_type *type, const void *value)
{
    nock_scalar *scalar;
    OK(nock_scalar_from_bytes(NULL, type, value, nock_type_width(type), &scalar, &test_error));
    return text_of_row(nock_scalar_array(keep(scalar)), 0);
}

TEST(each_fixed_width_type_has_its_spelling)
{
    const struct {
        const nock_type *type;
        int64_t value[2];
        const char *text;
    } cases[] = {
        {SIMPLE(INT8), {-128}, "-128"},
        {SIMPLE(UINT64), {-1}, "18446744073709551615"},
        {SIMPLE(FLOAT16), {0x3E00}, "1.5"},
        {make_decimal(NOCK_TYPE_DECIMAL32, 4, 2), {-1999}, "-19.99"},
        {SIMPLE(DATE32), {-719529}, "-0001-12-31"},
        {SIMPLE(DATE32), {INT32_MAX}, "5881580-07-11"},
        {SIMPLE(DATE64), {-1}, "1969-12-31"},
        {make_time(NOCK_UNIT_SECOND), {86399}, "23:59:59"},
        {make_time(NOCK_UNIT_SECOND), {86400}, "<value out of range: 86400>"},
        {make_time(NOCK_UNIT_NANO), {1}, "00:00:00.000000001"},
        {make_time(NOCK_UNIT_NANO), {INT64_MIN}, "<value out of range: -9223372036854775808>"},
        {make_timestamp(NOCK_UNIT_MILLI, NULL), {-1}, "1969-12-31 23:59:59.999"},
        {make_timestamp(NOCK_UNIT_SECOND, "UTC"), {0}, "1970-01-01 00:00:00Z"},
        {make_timestamp(NOCK_UNIT_SECOND, "+05:30"), {0}, "1970-01-01 05:30:00+0530"},
        {make_timestamp(NOCK_UNIT_SECOND, "Mars/Olympus"), {0}, "1970-01-01 00:00:00Z"},
        {make_timestamp(NOCK_UNIT_SECOND, "America/New_York"),
         {4118083200},
         "2100-06-30 20:00:00-0400"},
        {make_timestamp(NOCK_UNIT_SECOND, "America/New_York"),
         {-4000000000},
         "1843-03-31 11:57:18-045602"},
        {make_timestamp(NOCK_UNIT_SECOND, "Asia/Tokyo"),
         {INT64_MAX},
         "292277026596-12-05 00:30:07+0900"},
        {make_duration(NOCK_UNIT_MILLI), {-5}, "-5"},
        {SIMPLE(MONTH_INTERVAL), {-14}, "-14M"},
        {SIMPLE(DAY_TIME_INTERVAL), {INT64_C(2) << 32 | 1}, "1d2ms"},
        {SIMPLE(MONTH_DAY_NANO_INTERVAL), {INT64_C(2) << 32 | 1, -3}, "1M2d-3ns"},
        {make_fixed_binary(2), {0xAB01}, "01AB"},
        {make_extension("arrow.bool8", SIMPLE(INT8), ""), {-7}, "true"},
        {make_extension("arrow.uuid", make_fixed_binary(16), ""),
         {0x0706050403020100, -1},
         "00010203-0405-0607-ffff-ffffffffffff"},
        {make_extension("unknown", SIMPLE(INT8), ""), {7}, "7"},
    };
    for (int64_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(text_of_bytes(cases[i].type, cases[i].value), cases[i].text);
}

TEST(a_string_is_raw_alone_and_escaped_in_a_container)
{
    nock_array *strings = ARRAY_OF(SIMPLE(STRING), "a\"\\\n\033é\xc2\x9b", NULL, "null");
    assert_string_equal(text_of_row(strings, 0), "a\"\\\n\033é\xc2\x9b");
    assert_string_equal(text_of_row(one_list(strings), 0),
                        "[\"a\\\"\\\\\\n\\u001bé\\u009b\", null, \"null\"]");

    nock_array *json = ARRAY_OF(make_extension("arrow.json", SIMPLE(STRING), ""), "{\"a\":\n1}");
    assert_string_equal(text_of_row(one_list(json), 0), "[{\"a\":\\n1}]");
}

TEST(containers_show_their_logical_values)
{
    nock_array *keys = ARRAY_OF(SIMPLE(STRING), "a", "b");
    nock_array *flags = ARRAY_OF(
        make_runs(SIMPLE(INT64), make_dictionary(SIMPLE(INT8), SIMPLE(BOOL))), "true", NULL);
    nock_type *pair = STRUCT_OF(optional_field("k\n", SIMPLE(STRING)),
                                optional_field("v", nock_array_type(flags)));
    assert_string_equal(text_of_row(one_map(keys, flags), 0), "{\"a\": true, \"b\": null}");
    assert_string_equal(
        text_of_row(one_list(make_nested(pair, 2, (nock_array *[]){keys, flags})), 0),
        "[{k\\n: \"a\", v: true}, {k\\n: \"b\", v: null}]");
}

TEST(every_form_has_the_same_text_at_any_capacity)
{
    uint64_t seed = 1;
    for (layout_case each = all_cases(1, 300); next_case(&each);) {
        nock_span reference = nock_array_span(each.reference);
        int64_t chunk = 0;
        for (int64_t i = 0; i < min_int64(reference.length, 100); i++) {
            text expected = text_growing(NULL);
            value_write(&expected, &reference, i);

            int64_t row = nock_chunked_resolve(each.column, i, &chunk);
            nock_span span = nock_array_span(nock_chunked_chunk(each.column, chunk));
            const int64_t capacities[] = {expected.length + 1,
                                          1 + random_below(&seed, expected.length + 1)};
            assert_int_equal(nock_span_format(&span, row, NULL, 0), expected.length);
            for (int j = 0; j < 2; j++) {
                char *found = malloc(capacities[j]);
                assert_int_equal(nock_span_format(&span, row, found, capacities[j]),
                                 expected.length);
                assert_memory_equal(found, expected.data, capacities[j] - 1);
                assert_int_equal(found[capacities[j] - 1], 0);
                free(found);
            }
            text_clear(&expected);
        }
    }
}

TEST(rows_that_take_no_memory_are_counted_without_a_visit)
{
    const int64_t count = INT64_C(1) << 40;
    nock_array *nulls = make_nested(SIMPLE(NULL), 2 * count, NULL);
    nock_array *run_parts[] = {ARRAY_OF(SIMPLE(INT64), "5", "1099511627776"),
                               ARRAY_OF(SIMPLE(INT8), "1", "22")};
    nock_array *runs = make_nested(make_runs(SIMPLE(INT64), SIMPLE(INT8)), count, run_parts);
    nock_type *holder = STRUCT_OF(optional_field("a", nock_array_type(runs)));
    const struct {
        const nock_array *items;
        int64_t length;
    } cases[] = {{nulls, 2 * count * 6},
                 {runs, count * 4 - 5},
                 {make_nested(holder, count, &runs), count * 9 - 5},
                 {make_nested(make_fixed_list(SIMPLE(NULL), 2), count, &nulls), count * 14}};
    for (int64_t i = 0; i < COUNT_OF(cases); i++) {
        char start[40];
        nock_span span = nock_array_span(one_list(cases[i].items));
        assert_int_equal(nock_span_format(&span, 0, start, sizeof start), cases[i].length);
        assert_string_equal(VALUE_TEXT(&span, 0) + VALUE_TEXT_SIZE - 4, "...");
    }
}

TEST(a_cut_text_ends_with_a_whole_character)
{
    char name[301] = {0};
    for (int i = 0; i < 300; i++)
        name[i] = "é"[i % 2];
    nock_span span = nock_array_span(ARRAY_OF(SIMPLE(STRING), name));
    assert_string_equal(VALUE_TEXT(&span, 0) + VALUE_TEXT_SIZE - 7, "é...");
    assert_string_equal(
        TYPE_NAME(STRUCT_OF(optional_field(name, SIMPLE(INT8)))) + TYPE_NAME_SIZE - 7, "é...");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_fixed_width_type_has_its_spelling),
        cmocka_unit_test(a_string_is_raw_alone_and_escaped_in_a_container),
        cmocka_unit_test(containers_show_their_logical_values),
        cmocka_unit_test(every_form_has_the_same_text_at_any_capacity),
        cmocka_unit_test(rows_that_take_no_memory_are_counted_without_a_visit),
        cmocka_unit_test(a_cut_text_ends_with_a_whole_character),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
