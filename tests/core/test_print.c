/* Schemas and data laid out for a person to read. */
#include <nock/options.h>

#include "core/datum.h"
#include "support/generator.h"
#include "support/shorthand.h"

static const char *kept_text(nock_buffer *buffer)
{
    const char *string = (const char *)nock_buffer_data(keep(buffer));
    assert_int_equal(strlen(string), nock_buffer_size(buffer));
    return string;
}

/* With one option set, unless `name` is NULL. */
static const char *print(const void *datum, const char *name, int64_t value)
{
    nock_options *options;
    nock_buffer *buffer;
    OK(nock_options_create(NULL, &options, &test_error));
    if (name)
        OK(nock_options_set_int64(options, name, value, &test_error));
    OK(nock_datum_to_string(NULL, datum, options, &buffer, &test_error));
    nock_options_release(options);
    return kept_text(buffer);
}

static nock_batch *sample_batch(void)
{
    const char *pairs[] = {"k\t", "it's \xff"};
    nock_metadata *metadata;
    nock_field *fields[2];
    nock_schema *schema;
    nock_batch *batch;
    nock_array *columns[] = {ARRAY_OF(SIMPLE(INT8), "1"),
                             one_list(ARRAY_OF(SIMPLE(STRING), "x", NULL))};
    OK(nock_metadata_create(NULL, pairs, NULL, 1, &metadata, &test_error));
    OK(nock_field_create(NULL, "a\033", SIMPLE(INT8), false, keep(metadata), &fields[0],
                         &test_error));
    keep(fields[0]);
    fields[1] = optional_field("b", nock_array_type(columns[1]));
    OK(nock_schema_create(NULL, fields, 2, metadata, &schema, &test_error));
    OK(nock_batch_create(NULL, keep(schema), 1, columns, &batch, &test_error));
    return keep(batch);
}

TEST(an_array_has_a_line_for_each_row_in_the_window)
{
    nock_array *array = ARRAY_OF(SIMPLE(INT8), "1", NULL, "3", "4", "5");
    assert_string_equal(print(array, "window", 2), "[\n  1,\n  null,\n  3,\n  4,\n  5\n]");
    assert_string_equal(print(array, "window", 1), "[\n  1,\n  ...\n  5\n]");
    assert_string_equal(print(array, "window", 0), "[\n  ...\n]");
    assert_string_equal(print(array, "window", INT64_MAX), print(array, NULL, 0));
    assert_string_equal(print(one_list(array), "window", 1), "[\n  [1, ..., 5]\n]");
    assert_string_equal(print(parse_array(SIMPLE(INT8), NULL, 0), NULL, 0), "[]");
}

TEST(chunks_are_indented)
{
    nock_array *chunks[] = {ARRAY_OF(SIMPLE(INT8), "1", "2"), parse_array(SIMPLE(INT8), NULL, 0)};
    nock_chunked *chunked;
    OK(nock_chunked_create(NULL, SIMPLE(INT8), chunks, 2, &chunked, &test_error));
    assert_string_equal(print(keep(chunked), "indent", 1), "[\n [\n  1,\n  2\n ],\n []\n]");
}

TEST(a_long_value_is_cut_between_characters)
{
    nock_scalar *scalar;
    OK(nock_scalar_from_string(NULL, "a\né", &scalar, &test_error));
    assert_string_equal(print(keep(scalar), "element_size_limit", 4), "\"a\\né\"");
    assert_string_equal(print(scalar, "element_size_limit", 3), "\"a\\n\"...");
    assert_string_equal(print(ARRAY_OF(SIMPLE(BINARY), "010203"), "element_size_limit", 2),
                        "[\n  0102...\n]");
}

TEST(a_schema_shows_children_and_metadata)
{
    nock_buffer *buffer;
    OK(nock_schema_to_string(NULL, nock_batch_schema(sample_batch()), NULL, &buffer, &test_error));
    assert_string_equal(kept_text(buffer), "a\\u001b: int8 not null\n"
                                           "  -- field metadata --\n"
                                           "  k\\t: 'it\\'s \\xff'\n"
                                           "b: large_list<item: string>\n"
                                           "  child 0, item: string\n"
                                           "-- schema metadata --\n"
                                           "k\\t: 'it\\'s \\xff'");
}

TEST(a_table_has_a_line_for_each_column)
{
    nock_batch *batches[] = {sample_batch(), sample_batch()};
    nock_table *table;
    OK(nock_table_from_batches(NULL, nock_batch_schema(batches[0]), batches, 2, &table,
                               &test_error));
    assert_string_equal(print(keep(table), NULL, 0), "a\\u001b: int8 not null\n"
                                                     "b: large_list<item: string>\n"
                                                     "  child 0, item: string\n"
                                                     "----\n"
                                                     "a\\u001b: [[1],[1]]\n"
                                                     "b: [[[\"x\", null]],[[\"x\", null]]]");
    assert_non_null(strstr(print(batches[0], NULL, 0), "\nb: [[\"x\", null]]"));
}

TEST(no_control_character_is_printed_in_any_form)
{
    for (layout_case each = all_cases(2, 200); next_case(&each);) {
        nock_buffer *buffer;
        OK(nock_datum_to_string(NULL, nock_chunked_datum(each.column), NULL, &buffer, &test_error));
        const uint8_t *bytes = nock_buffer_data(buffer);
        for (int64_t i = 0; i < nock_buffer_size(buffer); i++)
            assert_true((bytes[i] >= ' ' && bytes[i] != 0x7F) || bytes[i] == '\n');
        assert_int_not_equal(simd()->utf8_check(bytes, nock_buffer_size(buffer)), UTF8_INVALID);
        nock_buffer_release(buffer);
    }
}

TEST(deep_lists_do_not_multiply_the_window)
{
    int64_t length = INT64_C(1) << 60;
    nock_array *array = make_nested(SIMPLE(NULL), length, NULL);
    while (length > 1) {
        length /= 16;
        array = make_nested(make_fixed_list(nock_array_type(array), 16), length, &array);
    }
    assert_in_range(strlen(print(array, NULL, 0)), 1000, 1000000);
}

static nock_status print_job(nock_context *ctx, void *batch, nock_error *err)
{
    nock_buffer *buffer;
    CHECK(nock_schema_to_string(ctx, nock_batch_schema(batch), NULL, &buffer, err));
    nock_buffer_release(buffer);
    CHECK(nock_datum_to_string(ctx, batch, NULL, &buffer, err));
    nock_buffer_release(buffer);
    return NOCK_OK;
}

TEST(printing_survives_each_failed_allocation)
{
    assert_true(sweep_allocations(print_job, sample_batch()) > 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_array_has_a_line_for_each_row_in_the_window),
        cmocka_unit_test(chunks_are_indented),
        cmocka_unit_test(a_long_value_is_cut_between_characters),
        cmocka_unit_test(a_schema_shows_children_and_metadata),
        cmocka_unit_test(a_table_has_a_line_for_each_column),
        cmocka_unit_test(no_control_character_is_printed_in_any_form),
        cmocka_unit_test(deep_lists_do_not_multiply_the_window),
        cmocka_unit_test(printing_survives_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
