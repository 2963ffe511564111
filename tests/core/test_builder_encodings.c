/* The dictionary and run-end builders. */
#include "core/array.h"
#include "support/literals.h"

static nock_status append_array(nock_builder *builder, const nock_array *array)
{
    nock_span span = nock_array_span(array);
    return nock_builder_append_span(builder, &span, &test_error);
}

static nock_array *coded(const char *indices, const char *strings)
{
    return encoded_by(array_of(SIMPLE(INT8), indices), array_of(SIMPLE(STRING), strings));
}

static nock_array *counting(int32_t first, int32_t count)
{
    nock_builder *builder = builder_of(SIMPLE(INT32));
    for (int32_t value = first; value < first + count; value++)
        OK(nock_builder_append_int32(builder, value, &test_error));
    return finished(builder);
}

TEST(a_dictionary_stores_each_value_once_in_order_of_arrival)
{
    nock_array *array =
        array_of(make_dictionary(SIMPLE(INT8), SIMPLE(STRING)), "b, a, null, b, c, a");
    ASSERT_ROWS(array, "b, a, null, b, c, a");
    ASSERT_ROWS(nock_array_child(array, 0), "b, a, c");
}

TEST(nested_values_are_hashed_and_leave_nothing_behind)
{
    nock_type *values = struct_of(list_of(NOCK_TYPE_LIST, SIMPLE(BOOL)), SIMPLE(STRING_VIEW));
    nock_array *array = array_of(make_dictionary(SIMPLE(INT8), values),
                                 "{[true], sixteen bytes ok}, {[true, null], x}, "
                                 "{[true], sixteen bytes ok}, {null, x}, {[true, null], x}");
    nock_array *dictionary = nock_array_child(array, 0);
    assert_memory_equal(nock_array_span(array).values, "\0\1\0\2\1", 5);
    ASSERT_ROWS(nock_array_child(nock_array_child(dictionary, 0), 0), "true, true, null");
    assert_int_equal(nock_array_child(dictionary, 1)->buffers[BUFFER_EXTRA].size, 16);
}

TEST(floats_that_differ_in_their_bits_stay_apart)
{
    const uint64_t words[] = {0, UINT64_C(1) << 63, UINT64_C(0x7ff8000000000000),
                              UINT64_C(0x7ff8000000000001), UINT64_C(0x7ff8000000000001)};
    const nock_type *lists = list_of(NOCK_TYPE_LIST, SIMPLE(FLOAT64));
    const nock_type *types[] = {
        make_dictionary(SIMPLE(INT8), SIMPLE(FLOAT64)), make_runs(SIMPLE(INT16), SIMPLE(FLOAT64)),
        make_dictionary(SIMPLE(INT8), lists), make_runs(SIMPLE(INT16), lists)};

    for (int which = 0; which < COUNT_OF(types); which++) {
        nock_builder *builder = builder_of(types[which]);
        nock_builder *leaf = which < 2 ? builder : nock_builder_child(builder, 0);
        for (int row = 0; row < COUNT_OF(words); row++) {
            OK(nock_builder_append_bytes(leaf, &words[row], 8, &test_error));
            if (leaf != builder)
                OK(nock_builder_append_nested(builder, &test_error));
        }
        assert_int_equal(nock_array_length(nock_array_child(finished(builder), which % 2)), 4);
    }
}

TEST(unifying_keeps_order_unused_entries_and_null_values)
{
    nock_array *first = coded("2, null, 0", "z, unused, null");
    nock_builder *builder = builder_of(nock_array_type(first));
    OK(append_array(builder, first));
    OK(append_array(builder, coded("", "from an empty span")));
    OK(append_array(builder, coded("0, 1, 2, null", "y, z, null")));
    append_rows(builder, "y, x");
    nock_array *array = finished(builder);
    ASSERT_ROWS(array, "null, null, z, y, z, null, null, y, x");
    ASSERT_ROWS(nock_array_child(array, 0), "z, unused, null, from an empty span, y, x");
    assert_memory_equal(nock_array_span(array).values, "\2\0\0\4\0\2\0\4\5", 9);
    assert_int_equal(nock_array_null_count(array), 2);
}

TEST(one_dictionary_is_kept_with_its_duplicates_until_another_value_comes)
{
    nock_array *source = coded("2, 1, null", "a, b, a");
    for (int more = 0; more < 2; more++) {
        nock_builder *builder = builder_of(nock_array_type(source));
        OK(nock_builder_append_null(builder, &test_error));
        OK(append_array(builder, source));
        OK(append_array(builder, slice_of(source, 0, 1)));
        append_rows(builder, more ? "c" : "");
        nock_array *array = finished(builder);
        ASSERT_ROWS(array, more ? "null, a, b, null, a, c" : "null, a, b, null, a");
        ASSERT_ROWS(nock_array_child(array, 0), more ? "a, b, c" : "a, b, a");
        assert_true(more || nock_array_child(array, 0) == nock_array_child(source, 0));
    }
}

TEST(a_nested_value_can_follow_a_kept_dictionary)
{
    nock_array *source = encoded_by(array_of(SIMPLE(INT8), "1"),
                                    array_of(list_of(NOCK_TYPE_LIST, SIMPLE(INT8)), "[1], [2]"));
    nock_builder *builder = builder_of(nock_array_type(source));
    OK(append_array(builder, source));
    append_rows(builder, "[3], [1]");
    nock_array *array = finished(builder);
    ASSERT_ROWS(array, "[2], [3], [1]");
    ASSERT_ROWS(nock_array_child(array, 0), "[1], [2], [3]");
}

TEST(a_dictionary_that_extends_the_last_keeps_its_indices)
{
    nock_builder *builder = builder_of(make_dictionary(SIMPLE(INT8), SIMPLE(STRING)));
    append_rows(builder, "b");
    OK(append_array(builder, coded("0", "a")));
    OK(append_array(builder, coded("1, 0", "a, b")));
    OK(append_array(builder, coded("2, 1, 0", "a, b, c")));
    OK(append_array(builder, coded("0", "c, b, a")));
    ASSERT_ROWS(finished(builder), "b, a, b, a, c, b, a, c");
}

TEST(index_overflow_leaves_the_dictionary_as_it_was)
{
    nock_array *zero = array_of(SIMPLE(INT8), "0");
    nock_builder *builder = builder_of(make_dictionary(SIMPLE(INT8), SIMPLE(INT32)));
    OK(append_array(builder, encoded_by(zero, counting(0, 100))));
    FAILS(append_array(builder, encoded_by(zero, counting(100, 29))), NOCK_ERROR_OVERFLOW,
          "int8 indices holds at most 128 values");
    OK(append_array(builder, encoded_by(zero, counting(500, 28))));
    FAILS(nock_builder_append_int32(builder, 100, &test_error), NOCK_ERROR_OVERFLOW, "128");
    OK(nock_builder_append_int32(builder, 527, &test_error));
    nock_array *array = finished(builder);
    ASSERT_ROWS(array, "0, 500, 527");
    assert_int_equal(nock_array_length(nock_array_child(array, 0)), 128);

    builder = builder_of(make_dictionary(SIMPLE(UINT8), SIMPLE(INT32)));
    OK(append_array(builder, counting(0, 256)));
    FAILS(nock_builder_append_int32(builder, 256, &test_error), NOCK_ERROR_OVERFLOW, "256 values");
    ASSERT_ROWS(slice_of(finished(builder), 254, 9), "254, 255");
}

TEST(runs_merge_across_every_kind_of_append)
{
    nock_type *type = make_runs(SIMPLE(INT16), SIMPLE(INT64));
    nock_builder *builder = builder_of(type);
    append_rows(builder, "7");
    OK(append_array(builder, slice_of(array_of(type, "7, 7, 8, 8, 8, 9"), 1, 3)));
    OK(append_array(builder, array_of(SIMPLE(INT64), "8, null")));
    OK(nock_builder_append_nulls(builder, 2, &test_error));
    OK(nock_builder_append_int8(builder, 0, &test_error));
    nock_array *array = finished(builder);
    ASSERT_ROWS(nock_array_child(array, 0), "2, 5, 8, 9");
    ASSERT_ROWS(nock_array_child(array, 1), "7, 8, null, 0");
}

TEST(nested_neighbours_merge)
{
    nock_type *values = list_of(NOCK_TYPE_LIST, make_dictionary(SIMPLE(INT8), SIMPLE(INT8)));
    nock_array *array = array_of(make_runs(SIMPLE(INT32), values), "[1], [1], [1, 2], [], [], [1]");
    ASSERT_ROWS(nock_array_child(array, 0), "2, 3, 5, 6");
    ASSERT_ROWS(nock_array_child(array, 1), "[1], [1, 2], [], [1]");
}

TEST(run_end_overflow_appends_nothing)
{
    nock_builder *builder = builder_of(make_runs(SIMPLE(INT16), SIMPLE(INT8)));
    OK(nock_builder_append_nulls(builder, 32766, &test_error));
    FAILS(nock_builder_append_many(builder, "\1\2", NULL, 2, &test_error), NOCK_ERROR_OVERFLOW,
          "int16 run ends reach at most 32767 rows");
    FAILS(nock_builder_append_nulls(builder, 2, &test_error), NOCK_ERROR_OVERFLOW, "32767");
    append_rows(builder, "3");
    nock_array *array = finished(builder);
    ASSERT_ROWS(nock_array_child(array, 0), "32766, 32767");
    ASSERT_ROWS(nock_array_child(array, 1), "null, 3");
}

TEST(runs_are_copied_as_runs)
{
    nock_type *type = make_runs(SIMPLE(INT64), SIMPLE(STRING));
    nock_array *source;
    OK(nock_array_nulls(NULL, type, INT64_C(1) << 50, &source, &test_error));
    nock_builder *builder = builder_of(type);
    OK(append_array(builder, keep(source)));
    OK(append_array(builder, source));
    ASSERT_ROWS(nock_array_child(finished(builder), 0), "2251799813685248");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dictionary_stores_each_value_once_in_order_of_arrival),
        cmocka_unit_test(nested_values_are_hashed_and_leave_nothing_behind),
        cmocka_unit_test(floats_that_differ_in_their_bits_stay_apart),
        cmocka_unit_test(unifying_keeps_order_unused_entries_and_null_values),
        cmocka_unit_test(one_dictionary_is_kept_with_its_duplicates_until_another_value_comes),
        cmocka_unit_test(a_nested_value_can_follow_a_kept_dictionary),
        cmocka_unit_test(a_dictionary_that_extends_the_last_keeps_its_indices),
        cmocka_unit_test(index_overflow_leaves_the_dictionary_as_it_was),
        cmocka_unit_test(runs_merge_across_every_kind_of_append),
        cmocka_unit_test(nested_neighbours_merge),
        cmocka_unit_test(run_end_overflow_appends_nothing),
        cmocka_unit_test(runs_are_copied_as_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
