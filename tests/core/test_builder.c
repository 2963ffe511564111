/* Builders of plain and nested types, call by call. */
#include <math.h>
#include <string.h>

#include <nock/validate.h>

#include "core/array.h"
#include "support/literals.h"

static nock_status append_string(nock_builder *builder, const char *string)
{
    return nock_builder_append_bytes(builder, string, (int64_t)strlen(string), &test_error);
}

static void append_array(nock_builder *builder, const nock_array *array)
{
    nock_span span = nock_array_span(array);
    OK(nock_builder_append_span(builder, &span, &test_error));
}

TEST(the_head_keeps_its_layout)
{
    assert_int_equal(sizeof(nock_builder_head), 32);
    assert_int_equal(offsetof(nock_builder_head, length), 8);
    assert_int_equal(offsetof(nock_builder_head, capacity), 16);
    assert_int_equal(offsetof(nock_builder_head, inline_id), 24);
}

TEST(temporal_types_append_inline)
{
    nock_type *timestamp;
    OK(nock_type_timestamp(NULL, NOCK_UNIT_SECOND, NULL, &timestamp, &test_error));
    nock_builder *stamps = builder_of(keep(timestamp));
    nock_builder *dates = builder_of(SIMPLE(DATE32));
    assert_int_equal(((nock_builder_head *)stamps)->inline_id, NOCK_TYPE_INT64);
    assert_int_equal(((nock_builder_head *)dates)->inline_id, NOCK_TYPE_INT32);
    OK(nock_builder_append_int64(stamps, 86401, &test_error));
    OK(nock_builder_append_int32(dates, 1, &test_error));
    ASSERT_ROWS(finished(stamps), "1970-01-02 00:00:01");
    ASSERT_ROWS(finished(dates), "1970-01-02");
}

TEST(a_string_ends_at_its_nul_and_may_be_null)
{
    nock_builder *words = builder_of(SIMPLE(STRING));
    OK(nock_builder_append_string(words, "tea", &test_error));
    OK(nock_builder_append_string(words, NULL, &test_error));
    FAILS(nock_builder_append_string(words, "\xff", &test_error), NOCK_ERROR_INVALID, "UTF-8");
    ASSERT_ROWS(finished(words), "tea, null");
}

TEST(nulls_and_padding_are_zero_through_growth)
{
    nock_builder *builder = builder_of(SIMPLE(INT64));
    for (int64_t row = 0; row < 1003; row++) {
        if (row % 100 == 99)
            OK(nock_builder_append_null(builder, &test_error));
        else
            OK(nock_builder_append_int64(builder, -1, &test_error));
    }
    nock_array *array = finished(builder);
    nock_span span = nock_array_span(array);
    assert_int_equal(nock_array_null_count(array), 10);
    for (int64_t row = 0; row < 1008; row++) {
        bool is_set = row < 1003 && row % 100 != 99;
        assert_int_equal(nock_span_is_valid(&span, row), is_set);
        assert_int_equal(nock_span_int64(&span, row), is_set ? -1 : 0);
    }
}

TEST(a_finished_builder_starts_again_without_a_bitmap)
{
    nock_builder *builder = builder_of(list_of(NOCK_TYPE_LIST, SIMPLE(STRING_VIEW)));
    nock_array *first;
    append_rows(builder, "null, [a value too long to be inline]");
    OK(nock_builder_finish(builder, &first, &test_error));
    assert_int_equal(nock_builder_length(builder), 0);
    append_rows(builder, "[another value of some length]");
    nock_array *second = finished(builder);
    ASSERT_ROWS(keep(first), "null, [\"a value too long to be inline\"]");
    ASSERT_ROWS(second, "[\"another value of some length\"]");
    assert_null(second->buffers[BUFFER_VALIDITY].data);
}

TEST(integers_must_fit_exactly)
{
    nock_builder *builder = builder_of(SIMPLE(INT8));
    OK(nock_builder_append_int64(builder, -128, &test_error));
    OK(nock_builder_append_float64(builder, 127.0, &test_error));
    FAILS(nock_builder_append_int64(builder, -129, &test_error), NOCK_ERROR_OVERFLOW,
          "-129 does not fit int8");
    FAILS(nock_builder_append_uint64(builder, UINT64_MAX, &test_error), NOCK_ERROR_OVERFLOW,
          "18446744073709551615");
    FAILS(nock_builder_append_float64(builder, 1.5, &test_error), NOCK_ERROR_OVERFLOW, "1.5");
    FAILS(nock_builder_append_float32(builder, NAN, &test_error), NOCK_ERROR_OVERFLOW, "nan");
    FAILS(nock_builder_append_bool(builder, true, &test_error), NOCK_ERROR_TYPE, "bool");
    ASSERT_ROWS(finished(builder), "-128, 127");

    builder = builder_of(SIMPLE(UINT64));
    FAILS(nock_builder_append_int8(builder, -1, &test_error), NOCK_ERROR_OVERFLOW, "uint64");
    FAILS(nock_builder_append_float64(builder, 0x1p64, &test_error), NOCK_ERROR_OVERFLOW, "uint64");
    OK(nock_builder_append_float64(builder, 0x1p63, &test_error));
    ASSERT_ROWS(finished(builder), "9223372036854775808");
}

TEST(floats_round_but_not_to_infinity)
{
    nock_builder *builder = builder_of(SIMPLE(FLOAT16));
    OK(nock_builder_append_int32(builder, 2049, &test_error));
    OK(nock_builder_append_float64(builder, -INFINITY, &test_error));
    FAILS(nock_builder_append_float64(builder, 70000, &test_error), NOCK_ERROR_OVERFLOW, "70000");
    nock_span span = nock_array_span(finished(builder));
    assert_true(nock_span_float(&span, 0) == 2048 && nock_span_float(&span, 1) == -INFINITY);
}

TEST(decimals_take_unscaled_integers_within_their_precision)
{
    nock_type *type;
    OK(nock_type_decimal(NULL, NOCK_TYPE_DECIMAL256, 4, 2, &type, &test_error));
    nock_builder *builder = builder_of(keep(type));
    OK(nock_builder_append_int32(builder, -1999, &test_error));
    FAILS(nock_builder_append_int32(builder, 10000, &test_error), NOCK_ERROR_OVERFLOW, "10000");
    FAILS(nock_builder_append_bytes(builder, "abc", 3, &test_error), NOCK_ERROR_INVALID,
          "32 bytes, not 3");
    ASSERT_ROWS(finished(builder), "-19.99");
}

TEST(a_bad_byte_is_refused_at_any_place_in_a_string_of_any_size)
{
    const nock_type *types[] = {SIMPLE(STRING), SIMPLE(LARGE_STRING), SIMPLE(STRING_VIEW),
                                make_dictionary(SIMPLE(INT8), SIMPLE(STRING))};
    char letters[80];
    for (int at = 0; at < COUNT_OF(letters); at++)
        letters[at] = (char)('0' + at % 70);

    for (int which = 0; which < COUNT_OF(types); which++) {
        nock_builder *builder = builder_of(types[which]);
        OK(nock_builder_reserve(builder, 80, 4000, &test_error));
        for (int64_t size = 0; size < COUNT_OF(letters); size++) {
            for (int64_t at = 0; at < size; at++) {
                letters[at] ^= (char)0x80;
                FAILS(nock_builder_append_bytes(builder, letters, size, &test_error),
                      NOCK_ERROR_INVALID, "UTF-8");
                letters[at] ^= (char)0x80;
            }
            OK(nock_builder_append_bytes(builder, letters, size, &test_error));
        }
        nock_array *array = finished(builder);
        for (int64_t size = 0; size < COUNT_OF(letters); size++) {
            nock_span span = nock_array_span(array);
            int64_t row = size, found;
            assert_true(nock_span_resolve(&span, &row));
            assert_memory_equal(nock_span_bytes(&span, row, &found), letters, size);
            assert_int_equal(found, size);
        }
    }
}

TEST(calls_of_the_wrong_sort_are_refused)
{
    nock_builder *builder = builder_of(SIMPLE(STRING));
    nock_span numbers = nock_array_span(array_of(SIMPLE(INT32), "1"));
    FAILS(nock_builder_append_int32(builder, 1, &test_error), NOCK_ERROR_TYPE, "number to string");
    FAILS(nock_builder_append_many(builder, "a", NULL, 1, &test_error), NOCK_ERROR_TYPE, "width");
    FAILS(nock_builder_append_nested(builder, &test_error), NOCK_ERROR_TYPE, "string");
    FAILS(nock_builder_append_union(builder, 0, &test_error), NOCK_ERROR_TYPE, "string");
    FAILS(nock_builder_append_span(builder, &numbers, &test_error), NOCK_ERROR_TYPE, "int32");
    FAILS(nock_builder_append_bytes(builder, "a", -1, &test_error), NOCK_ERROR_ARGUMENT, "-1");
    FAILS(nock_builder_append_bytes(builder, NULL, 1, &test_error), NOCK_ERROR_ARGUMENT, "pointer");
    FAILS(nock_builder_append_nulls(builder, -1, &test_error), NOCK_ERROR_ARGUMENT, "-1");
    FAILS(nock_builder_append_nulls(builder, INT64_MAX, &test_error), NOCK_ERROR_OVERFLOW, "rows");
    FAILS(nock_builder_reserve(builder, -1, 0, &test_error), NOCK_ERROR_ARGUMENT, "-1");
    FAILS(nock_builder_reserve(builder, 1, INT64_C(1) << 31, &test_error), NOCK_ERROR_OVERFLOW,
          "use large_string");
    FAILS(nock_builder_append_number(builder, NOCK_TYPE_STRING, "", &test_error),
          NOCK_ERROR_ARGUMENT, "type id");
    assert_null(nock_builder_child(builder, 0));
    OK(nock_builder_append_bytes(builder, NULL, 0, &test_error));
    OK(append_string(builder, "é"));
    ASSERT_ROWS(finished(builder), ", é");
}

TEST(bools_mix_single_and_bulk_appends_at_any_bit)
{
    bool values[3000], valid[3000];
    uint64_t seed = 5;
    for (int row = 0; row < COUNT_OF(values); row++) {
        values[row] = random_below(&seed, 2);
        valid[row] = random_below(&seed, 5) > 0;
    }
    nock_builder *builder = builder_of(SIMPLE(BOOL));
    OK(nock_builder_append_many(builder, values, valid, COUNT_OF(values), &test_error));
    nock_array *whole = finished(builder);

    builder = builder_of(SIMPLE(BOOL));
    for (int64_t row = 0, count; row < COUNT_OF(values); row += count) {
        int64_t way = random_below(&seed, 12);
        count = way > 1 ? 1 : min_int64(random_below(&seed, 40), COUNT_OF(values) - row);
        if (way == 0)
            OK(nock_builder_append_many(builder, values + row, valid + row, count, &test_error));
        else if (way == 1)
            append_array(builder, slice_of(whole, row, count));
        else if (valid[row])
            OK(nock_builder_append_bool(builder, values[row], &test_error));
        else
            OK(nock_builder_append_null(builder, &test_error));
    }
    nock_span span = nock_array_span(finished(builder));
    for (int row = 0; row < COUNT_OF(values); row++) {
        assert_int_equal(nock_span_is_valid(&span, row), valid[row]);
        assert_int_equal(nock_span_bool(&span, row), valid[row] && values[row]);
    }
}

TEST(append_many_zeroes_nulls_and_feeds_encodings)
{
    const int16_t values[] = {7, 7, 99, 8};
    const bool valid[] = {true, true, false, true};
    const nock_type *types[] = {SIMPLE(INT16), make_dictionary(SIMPLE(INT8), SIMPLE(INT16)),
                                make_runs(SIMPLE(INT32), SIMPLE(INT16))};
    for (int which = 0; which < COUNT_OF(types); which++) {
        nock_builder *builder = builder_of(types[which]);
        OK(nock_builder_append_many(builder, values, NULL, 1, &test_error));
        OK(nock_builder_append_many(builder, values, valid, 4, &test_error));
        nock_span span = nock_array_span(finished(builder));
        ASSERT_ROWS(span.array, "7, 7, 7, null, 8");
        assert_true(which == 2 || nock_span_integer(&span, 3) == 0);
    }
}

TEST(a_short_struct_row_is_refused_and_dropped)
{
    nock_builder *builder = builder_of(struct_of(SIMPLE(STRING), SIMPLE(INT32)));
    append_rows(builder, "{x, 1}");
    OK(append_string(nock_builder_child(builder, 0), "lost"));
    FAILS(nock_builder_append_nested(builder, &test_error), NOCK_ERROR_ARGUMENT,
          "child \"b\" has 0 pending values, but this struct row takes 1");
    append_rows(builder, "{y, 2}");
    ASSERT_ROWS(finished(builder), "{a: \"x\", b: 1}, {a: \"y\", b: 2}");

    builder = builder_of(make_fixed_list(SIMPLE(INT8), 2));
    append_rows(nock_builder_child(builder, 0), "1, null, 3");
    FAILS(nock_builder_append_nested(builder, &test_error), NOCK_ERROR_ARGUMENT, "takes 2");
    append_rows(builder, "[4, 5]");
    nock_array *array = finished(builder);
    ASSERT_ROWS(array, "[4, 5]");
    assert_int_equal(nock_array_null_count(nock_array_child(array, 0)), 0);
}

TEST(values_pending_at_any_depth_are_caught)
{
    nock_type *type = list_of(NOCK_TYPE_LIST_VIEW, list_of(NOCK_TYPE_LIST, SIMPLE(INT8)));
    nock_builder *builder = builder_of(type);
    nock_builder *leaf = nock_builder_child(nock_builder_child(builder, 0), 0);
    nock_span span = nock_array_span(array_of(type, "[]"));
    nock_array *array;

    append_rows(builder, "[[1]]");
    append_rows(leaf, "9");
    FAILS(nock_builder_append_nested(builder, &test_error), NOCK_ERROR_ARGUMENT, "1 pending");
    append_rows(leaf, "9");
    FAILS(nock_builder_append_null(builder, &test_error), NOCK_ERROR_ARGUMENT, "1 pending");
    append_rows(leaf, "9");
    FAILS(nock_builder_append_span(builder, &span, &test_error), NOCK_ERROR_ARGUMENT, "1 pending");
    append_rows(leaf, "9");
    FAILS(nock_builder_finish(builder, &array, &test_error), NOCK_ERROR_ARGUMENT, "1 pending");
    FAILS(nock_builder_finish(leaf, &array, &test_error), NOCK_ERROR_ARGUMENT, "with its parent");
    append_rows(builder, "[[2], []]");
    ASSERT_ROWS(finished(builder), "[[1]], [[2], []]");
}

TEST(null_map_keys_are_refused_however_they_are_stored)
{
    const nock_type *keys[] = {SIMPLE(INT8), make_dictionary(SIMPLE(INT8), SIMPLE(INT8)),
                               make_runs(SIMPLE(INT16), SIMPLE(INT8))};
    for (int which = 0; which < COUNT_OF(keys); which++) {
        nock_builder *builder = builder_of(make_map(keys[which], SIMPLE(INT8)));
        append_rows(builder, "[{1, null}]");
        append_rows(nock_builder_child(builder, 0), "{1, 2}, {null, 3}");
        FAILS(nock_builder_append_nested(builder, &test_error), NOCK_ERROR_INVALID, "key cannot");
        append_rows(nock_builder_child(builder, 0), "null");
        FAILS(nock_builder_append_nested(builder, &test_error), NOCK_ERROR_INVALID, "entry cannot");
        append_rows(builder, "null, [{4, 5}]");
        ASSERT_ROWS(finished(builder), "{1: null}, null, {4: 5}");
    }
}

TEST(union_rows_take_the_declared_codes)
{
    for (nock_type_id id = NOCK_TYPE_SPARSE_UNION; id <= NOCK_TYPE_DENSE_UNION; id++) {
        nock_builder *builder = builder_of(union_of(id, SIMPLE(INT32), SIMPLE(STRING)));
        append_rows(builder, "0:10, 1:b, null");
        append_rows(nock_builder_child(builder, 0), "99");
        FAILS(nock_builder_append_union(builder, 1, &test_error), NOCK_ERROR_ARGUMENT, "takes 0");
        FAILS(nock_builder_append_union(builder, 2, &test_error), NOCK_ERROR_INDEX, "field");
        append_rows(builder, "1:null");
        nock_span span = nock_array_span(finished(builder));
        ASSERT_ROWS(span.array, "10, b, null, null");
        assert_memory_equal(span.values, "\5\7\5\7", 4);
    }
}

TEST(a_null_struct_puts_no_null_in_a_field_that_forbids_it)
{
    nock_field *fields[] = {
        required_field("text", SIMPLE(STRING)),
        required_field("coded", make_dictionary(SIMPLE(INT8), SIMPLE(STRING))),
        required_field("runs", make_runs(SIMPLE(INT16), SIMPLE(BOOL))),
    };
    nock_type *type;
    nock_array *array;
    OK(nock_type_struct(NULL, fields, COUNT_OF(fields), &type, &test_error));
    OK(nock_array_nulls(NULL, keep(type), 2, &array, &test_error));
    OK(nock_datum_validate(NULL, keep(array), NOCK_VALIDATE_FULL, &test_error));
    ASSERT_ROWS(array, "null, null");
    ASSERT_ROWS(nock_array_child(array, 1), ", ");
    ASSERT_ROWS(nock_array_child(array, 2), "false, false");
}

TEST(list_offsets_overflow_names_the_large_type)
{
    const char *advice[] = {"use large_list", "use large_list_view"};
    for (int which = 0; which < 2; which++) {
        nock_builder *builder =
            builder_of(list_of(which ? NOCK_TYPE_LIST_VIEW : NOCK_TYPE_LIST, SIMPLE(NULL)));
        nock_builder *items = nock_builder_child(builder, 0);
        OK(nock_builder_append_nulls(items, INT32_MAX, &test_error));
        OK(nock_builder_append_nested(builder, &test_error));
        OK(nock_builder_append_null(items, &test_error));
        FAILS(nock_builder_append_nested(builder, &test_error), NOCK_ERROR_OVERFLOW, advice[which]);
        append_rows(builder, "[]");
        assert_int_equal(nock_array_length(nock_array_child(finished(builder), 0)), INT32_MAX);
    }
}

TEST(views_share_each_buffer_that_they_refer_to_once)
{
    nock_array *first = array_of(SIMPLE(STRING_VIEW), "the first long string, short");
    nock_array *second = array_of(SIMPLE(STRING_VIEW), "the second long string, tiny");
    nock_builder *builder = builder_of(SIMPLE(STRING_VIEW));
    for (int round = 0; round < 2; round++) {
        append_array(builder, first);
        append_array(builder, slice_of(second, 1, 1));
    }
    nock_array *array = finished(builder);
    ASSERT_ROWS(array, "the first long string, short, tiny, the first long string, short, tiny");
    assert_int_equal(nock_array_buffer_count(array), 3);
    assert_ptr_equal(array->view_data[0], first->view_data[0]);
}

TEST(list_views_copy_no_more_than_their_source_holds_or_refers_to)
{
    nock_type *type = list_of(NOCK_TYPE_LIST_VIEW, SIMPLE(INT8));
    nock_array *items = array_of(SIMPLE(INT8), "0, 1, 2, 3, 4, 5, 6, 7");
    nock_buffer *buffers[3] = {NULL};
    nock_array *source;
    OK(nock_buffer_copy(NULL, (const int32_t[]){1, 1, 2, 7, 0}, 20, &buffers[1], &test_error));
    OK(nock_buffer_copy(NULL, (const int32_t[]){2, 2, 1, 1, 1}, 20, &buffers[2], &test_error));
    keep(buffers[1]);
    keep(buffers[2]);
    OK(nock_array_create(NULL, type, 0, 5, buffers, 3, &items, 1, NOCK_VALIDATE_SAFE, &source,
                         &test_error));

    nock_builder *builder = builder_of(type);
    append_array(builder, slice_of(keep(source), 0, 3));
    append_array(builder, slice_of(source, 3, 2));
    nock_array *array = finished(builder);
    ASSERT_ROWS(array, "[1, 2], [1, 2], [2], [7], [0]");
    ASSERT_ROWS(nock_array_child(array, 0), "1, 2, 7, 0");
}

TEST(an_extension_builder_takes_its_storage)
{
    nock_type *type;
    OK(nock_type_extension(NULL, "arrow.bool8", SIMPLE(INT8), "", 0, &type, &test_error));
    nock_builder *builder = builder_of(keep(type));
    OK(nock_builder_append_bool(builder, true, &test_error));
    append_array(builder, array_of(SIMPLE(INT8), "0"));
    nock_span span = nock_array_span(finished(builder));
    assert_ptr_equal(span.type, type);
    assert_memory_equal(span.values, "\1\0", 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_head_keeps_its_layout),
        cmocka_unit_test(temporal_types_append_inline),
        cmocka_unit_test(a_string_ends_at_its_nul_and_may_be_null),
        cmocka_unit_test(nulls_and_padding_are_zero_through_growth),
        cmocka_unit_test(a_finished_builder_starts_again_without_a_bitmap),
        cmocka_unit_test(integers_must_fit_exactly),
        cmocka_unit_test(floats_round_but_not_to_infinity),
        cmocka_unit_test(decimals_take_unscaled_integers_within_their_precision),
        cmocka_unit_test(a_bad_byte_is_refused_at_any_place_in_a_string_of_any_size),
        cmocka_unit_test(calls_of_the_wrong_sort_are_refused),
        cmocka_unit_test(bools_mix_single_and_bulk_appends_at_any_bit),
        cmocka_unit_test(append_many_zeroes_nulls_and_feeds_encodings),
        cmocka_unit_test(a_short_struct_row_is_refused_and_dropped),
        cmocka_unit_test(values_pending_at_any_depth_are_caught),
        cmocka_unit_test(null_map_keys_are_refused_however_they_are_stored),
        cmocka_unit_test(union_rows_take_the_declared_codes),
        cmocka_unit_test(a_null_struct_puts_no_null_in_a_field_that_forbids_it),
        cmocka_unit_test(list_offsets_overflow_names_the_large_type),
        cmocka_unit_test(views_share_each_buffer_that_they_refer_to_once),
        cmocka_unit_test(list_views_copy_no_more_than_their_source_holds_or_refers_to),
        cmocka_unit_test(an_extension_builder_takes_its_storage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
