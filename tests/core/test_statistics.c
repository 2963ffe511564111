/* Computing, attaching and exchanging statistics. */
#include <math.h>

#include <nock/statistics.h>
#include <nock/validate.h>

#include "core/compare/rows.h"
#include "core/datum.h"
#include "support/generator.h"
#include "support/literals.h"

static nock_statistics *computed(const void *datum, const char *settings)
{
    nock_statistics *statistics;
    OK(nock_statistics_compute(NULL, datum, options_of(settings), &statistics, &test_error));
    return keep(statistics);
}

/* A column's standard statistics in the order of their enum, with - for an absent one. */
static const char *summary(const nock_statistics *statistics, int64_t column)
{
    static char storage[512];
    text out = text_fixed(storage, sizeof storage);
    for (nock_statistic which = 0; which <= NOCK_STATISTIC_MAX_BYTE_WIDTH; which++) {
        nock_scalar *value = nock_statistics_get(statistics, column, which, NULL);
        text_printf(&out, "%s%s", which ? " " : "", value ? rows_text(value) : "-");
    }
    return storage;
}

static void expect_same(const nock_statistics *a, const nock_statistics *b)
{
    assert_int_equal(nock_statistics_count(a), nock_statistics_count(b));
    for (int64_t index = 0; index < nock_statistics_count(a); index++) {
        assert_int_equal(nock_statistics_column(a, index), nock_statistics_column(b, index));
        assert_string_equal(nock_statistics_name(a, index), nock_statistics_name(b, index));
        ASSERT_SAME_VALUES(nock_scalar_datum(nock_statistics_value(a, index)),
                           nock_scalar_datum(nock_statistics_value(b, index)));
    }
}

static nock_batch *nested_batch(void)
{
    nock_type *first = struct_of(SIMPLE(INT32), list_of(NOCK_TYPE_LIST, SIMPLE(INT64)));
    nock_type *second = make_dictionary(SIMPLE(INT8), SIMPLE(STRING));
    nock_array *rows = array_of(struct_of(first, second),
                                "{{1, [20, 30, 40]}, x}, {{2, null}, null}, {{3, [99]}, z}");
    nock_batch *batch;
    OK(nock_batch_from_struct(NULL, rows, NULL, &batch, &test_error));
    return keep(batch);
}

TEST(columns_are_measured)
{
    static const struct {
        nock_type_id id;
        const char *chunks, *expected;
    } cases[] = {
        {NOCK_TYPE_INT64, "1, 1| 2, 0, null", "5 1 3 0 2 8 8"},
        {NOCK_TYPE_STRING, "bb, null| a, bb, cdefg", "5 1 3 a cdefg 2.5 5"},
        {NOCK_TYPE_FLOAT64, "nan, 0.0| -0.0, nan, 1.5", "5 0 3 -0 1.5 8 8"},
        {NOCK_TYPE_FLOAT32, "nan, nan", "2 0 1 - - 4 4"},
        {NOCK_TYPE_FLOAT16, "nan, 2.5, -1.5", "3 0 3 -1.5 2.5 2 2"},
        {NOCK_TYPE_UINT64, "18446744073709551615, 1", "2 0 2 1 18446744073709551615 8 8"},
        {NOCK_TYPE_BOOL, "true| null, false, true", "4 1 2 false true - -"},
        {NOCK_TYPE_NULL, "null, null", "2 2 0 - - - -"},
        {NOCK_TYPE_INT8, "", "0 0 0 - - - -"},
    };
    for (int at = 0; at < COUNT_OF(cases); at++) {
        nock_chunked *column = chunked_of(nock_type_simple(cases[at].id), cases[at].chunks);
        assert_string_equal(summary(computed(column, ""), 0), cases[at].expected);
    }
}

TEST(encoded_columns_are_measured_by_their_rows)
{
    nock_array *values = array_of(SIMPLE(STRING), "a, m, null, b, zzz");
    nock_chunked *column =
        CHUNKS(encoded_by(array_of(SIMPLE(INT8), "1, 3, 2"), values),
               encoded_by(array_of(SIMPLE(INT8), "0"), array_of(SIMPLE(STRING), "z")));
    assert_string_equal(summary(computed(column, ""), 0), "4 1 3 b z 1 1");

    nock_builder *builder = builder_of(make_runs(SIMPLE(INT64), SIMPLE(INT8)));
    append_rows(builder, "4, 4");
    OK(nock_builder_append_nulls(builder, 1000000000000, &test_error));
    assert_string_equal(summary(computed(finished(builder), ""), 0),
                        "1000000000002 1000000000000 1 4 4 1 1");
}

TEST(nested_columns_are_numbered_as_ipc_nodes)
{
    nock_statistics *statistics = computed(nested_batch(), "nested=true");
    assert_string_equal(summary(statistics, NOCK_STATISTICS_WHOLE), "3 - - - - - -");
    assert_string_equal(summary(statistics, 0), "- 0 3 - - - -");
    assert_string_equal(summary(statistics, 1), "- 0 3 1 3 4 4");
    assert_string_equal(summary(statistics, 2), "- 1 2 - - - -");
    assert_string_equal(summary(statistics, 3), "- 0 4 20 99 8 8");
    assert_string_equal(summary(statistics, 4), "- 1 2 x z 1 1");

    statistics = computed(nested_batch(), "distinct=none");
    assert_string_equal(summary(statistics, 1), "- - - - - - -");
    assert_string_equal(summary(statistics, 4), "- 1 - x z 1 1");
}

TEST(estimates_are_within_four_standard_errors)
{
    nock_builder *numbers = builder_of(SIMPLE(INT64));
    nock_builder *strings = builder_of(SIMPLE(BINARY));
    for (int64_t row = 0; row < 400000; row++) {
        int64_t value = row / 2;
        OK(nock_builder_append_int64(numbers, value, &test_error));
        OK(nock_builder_append_bytes(strings, &value, 5, &test_error));
    }
    nock_array *columns[] = {finished(numbers), finished(strings)};
    const int64_t counts[] = {0, 1, 100, 5000, 40000, 200000};

    for (int at = 0; at < 2 * COUNT_OF(counts); at++) {
        int64_t count = counts[at / 2];
        bool exact = true;
        nock_statistics *statistics =
            computed(slice_of(columns[at % 2], 0, 2 * count), "distinct=approximate");
        nock_span estimate = nock_scalar_span(
            nock_statistics_get(statistics, 0, NOCK_STATISTIC_DISTINCT_COUNT, &exact));
        assert_false(exact);
        assert_true(fabs(nock_span_float64(&estimate, 0) - (double)count) <= 0.033 * (double)count);
    }
}

static int64_t count_distinct_slowly(const nock_array *array)
{
    nock_span span = nock_array_span(array);
    int64_t count = 0;
    for (int64_t row = 0; row < span.length; row++) {
        nock_span value = span;
        int64_t value_row = row;
        bool is_new = nock_span_resolve(&value, &value_row);
        for (int64_t other = 0; is_new && other < row; other++)
            is_new = rows_order(&span, row, &span, other) != 0;
        count += is_new;
    }
    return count;
}

TEST(every_form_gives_the_same_statistics_and_exchanges_them)
{
    for (layout_case each = all_cases(41, 400); next_case(&each);) {
        nock_statistics *found = computed(each.column, "");
        expect_same(found, computed(each.reference, ""));
        expect_same(computed(each.column, "distinct=approximate"),
                    computed(each.reference, "distinct=approximate"));
        nock_span distinct =
            nock_scalar_span(nock_statistics_get(found, 0, NOCK_STATISTIC_DISTINCT_COUNT, NULL));
        if (each.spec.length < 100)
            assert_int_equal(nock_span_int64(&distinct, 0), count_distinct_slowly(each.reference));

        nock_array *array;
        nock_statistics *back;
        found = computed(each.column, "nested=true");
        OK(nock_statistics_to_array(NULL, found, &array, &test_error));
        OK(nock_datum_validate(NULL, keep(array), NOCK_VALIDATE_FULL, &test_error));
        OK(nock_statistics_from_array(NULL, array, &back, &test_error));
        expect_same(keep(back), found);
    }
}

TEST(children_are_measured_without_what_lies_under_null_parents)
{
    for (container kind = IN_STRUCT; kind < CONTAINER_COUNT; kind++) {
        column_spec spec = {keep(type_in_container(SIMPLE(STRING), kind)), 60, 42};
        nock_statistics *expected = computed(keep(generate_array(spec)), "nested=true");
        for (layout_form form = FORM_SLICED; form <= FORM_CHUNKED_SLICES; form++)
            expect_same(computed(keep(generate_column(spec, form)), "nested=true"), expected);
    }
}

static nock_status create_one(int64_t column, const char *name, nock_scalar *value)
{
    nock_statistics *statistics;
    nock_status status =
        nock_statistics_create(NULL, &column, &name, &value, 1, &statistics, &test_error);
    nock_statistics_release(statistics);
    return status;
}

TEST(entries_made_by_hand_are_checked)
{
    nock_scalar *five = scalar_of(SIMPLE(INT64), "5");
    FAILS(create_one(0, "ARROW:null_count:approximate", five), NOCK_ERROR_INVALID,
          "must be double, not int64");
    FAILS(create_one(0, "ARROW:row_count:exact", scalar_of(SIMPLE(INT64), "-1")),
          NOCK_ERROR_INVALID, "cannot be -1");
    FAILS(create_one(0, "ARROW:average_byte_width:exact", scalar_of(SIMPLE(FLOAT64), "nan")),
          NOCK_ERROR_INVALID, "cannot be");
    FAILS(create_one(0, "\033x", scalar_of(SIMPLE(INT64), "null")), NOCK_ERROR_INVALID,
          "\"\\u001bx\" is null");
    FAILS(create_one(-2, "x", five), NOCK_ERROR_INVALID, "-2 is not a column number");
    FAILS(create_one(0, "\xff", five), NOCK_ERROR_INVALID, "UTF-8");
    OK(create_one(0, "ARROW:from_a_later_version:exact", five));

    nock_statistics *statistics;
    FAILS(nock_statistics_create(NULL, NULL, (const char *[]){"x", "y", "x"},
                                 (nock_scalar *[]){five, five, five}, 3, &statistics, &test_error),
          NOCK_ERROR_INVALID, "\"x\" twice");
    assert_null(nock_statistic_standard_name((nock_statistic)7, true));
    assert_null(nock_statistics_name(NULL, 0));
}

TEST(the_exchanged_array_follows_the_schema_and_keeps_unknown_names)
{
    const int64_t columns[] = {1, NOCK_STATISTICS_WHOLE, 1};
    const char *names[] = {"MINE:mode:exact", "ARROW:row_count:exact", "ARROW:max_value:exact"};
    nock_scalar *values[] = {scalar_of(SIMPLE(STRING), "x"), scalar_of(SIMPLE(INT64), "5"),
                             scalar_of(SIMPLE(INT64), "2")};
    nock_statistics *statistics, *back;
    nock_array *array;
    OK(nock_statistics_create(NULL, columns, names, values, 3, &statistics, &test_error));
    OK(nock_statistics_to_array(NULL, keep(statistics), &array, &test_error));
    ASSERT_ROWS(keep(array), "{column: null, statistics: {\"ARROW:row_count:exact\": 5}}, "
                             "{column: 1, statistics: {\"MINE:mode:exact\": \"x\", "
                             "\"ARROW:max_value:exact\": 2}}");

    const nock_type *entries = type_child(type_child(nock_array_type(array), 1), 0);
    assert_true(nock_type_equals(type_child(entries, 0),
                                 make_dictionary(SIMPLE(INT32), SIMPLE(STRING)), false));
    assert_int_equal(type_child(entries, 1)->id, NOCK_TYPE_DENSE_UNION);
    assert_false(entries->fields[1]->nullable);

    OK(nock_statistics_from_array(NULL, slice_of(array, 1, 1), &back, &test_error));
    assert_int_equal(nock_statistics_count(keep(back)), 2);
    ASSERT_ROWS(nock_statistics_find(back, 1, "MINE:mode:exact"), "x");

    OK(nock_statistics_to_array(NULL, NULL, &array, &test_error));
    OK(nock_statistics_from_array(NULL, keep(array), &back, &test_error));
    assert_int_equal(nock_statistics_count(keep(back)), 0);
}

static nock_status read_rows(nock_context *ctx, const char *rows)
{
    nock_type *map = make_map(make_dictionary(SIMPLE(INT32), SIMPLE(STRING)),
                              union_of(NOCK_TYPE_DENSE_UNION, SIMPLE(INT64), SIMPLE(STRING)));
    nock_field *fields[] = {optional_field("column", SIMPLE(INT32)),
                            required_field("statistics", map)};
    nock_type *type;
    nock_statistics *statistics;
    OK(nock_type_struct(NULL, fields, 2, &type, &test_error));
    nock_status status =
        nock_statistics_from_array(ctx, array_of(keep(type), rows), &statistics, &test_error);
    nock_statistics_release(statistics);
    return status;
}

TEST(arrays_from_outside_are_checked)
{
    OK(read_rows(NULL, "{0, [{x, 0:1}]}, {null, []}, {0, [{y, 1:text}]}"));
    FAILS(read_rows(NULL, "{0, []}, null"), NOCK_ERROR_INVALID, "row 1: the statistics are null");
    FAILS(read_rows(NULL, "{0, null}"), NOCK_ERROR_INVALID, "are null");
    FAILS(read_rows(NULL, "{-1, []}"), NOCK_ERROR_INVALID, "-1 is not a column number");
    FAILS(read_rows(NULL, "{0, [{x, 1:null}]}"), NOCK_ERROR_INVALID, "\"x\" is null");
    FAILS(read_rows(NULL, "{0, [{x, 0:1}]}, {0, [{x, 0:1}]}"), NOCK_ERROR_INVALID, "twice");
    FAILS(read_rows(NULL, "{0, [{ARROW:null_count:exact, 1:many}]}"), NOCK_ERROR_INVALID,
          "must be int64, not string");

    nock_statistics *statistics;
    FAILS(nock_statistics_from_array(NULL, array_of(struct_of(SIMPLE(INT32), SIMPLE(INT8)), ""),
                                     &statistics, &test_error),
          NOCK_ERROR_TYPE, "not struct<a: int32, b: int8>");

    nock_context *ctx;
    OK(nock_context_create(NULL, NULL, options_of("max_metadata_bytes=10"), &ctx, &test_error));
    FAILS(read_rows(ctx, "{0, [{sixsix, 0:1}]}, {1, [{sixsix, 0:1}]}"), NOCK_ERROR_LIMIT,
          "max_metadata_bytes");
    nock_context_release(ctx);
}

TEST(an_array_carries_statistics_over_the_same_memory)
{
    nock_array *plain = array_of(SIMPLE(INT8), "1, 2"), *carrier;
    nock_statistics *statistics = computed(plain, "");
    OK(nock_array_with_statistics(NULL, plain, statistics, &carrier, &test_error));
    assert_ptr_equal(nock_array_statistics(keep(carrier)), statistics);
    assert_ptr_equal(nock_array_span(carrier).values, nock_array_span(plain).values);
    assert_null(nock_array_statistics(plain));
    assert_null(nock_array_statistics(slice_of(carrier, 1, 1)));
    FAILS(nock_array_with_statistics(NULL, plain, computed(nested_batch(), ""), &carrier,
                                     &test_error),
          NOCK_ERROR_INDEX, "column");
}

static nock_status round_trip_job(nock_context *ctx, void *state, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_statistics *made = NULL, *read = NULL, *gathered = NULL;
    nock_array *array = NULL;
    nock_batch *carrier = NULL;

    TRY(nock_statistics_compute(ctx, state, options_of("nested=true"), &made, err));
    TRY(nock_statistics_to_array(ctx, made, &array, err));
    TRY(nock_statistics_from_array(ctx, array, &read, err));
    TRY(nock_batch_with_statistics(ctx, state, read, &carrier, err));
    TRY(nock_batch_collect_statistics(ctx, carrier, &gathered, err));
    expect_same(gathered, made);
    assert_string_equal(summary(nock_array_statistics(nock_batch_column(carrier, 1)), 0),
                        "- 1 2 x z 1 1");
done:
    nock_statistics_release(gathered);
    nock_batch_release(carrier);
    nock_statistics_release(read);
    nock_array_release(array);
    nock_statistics_release(made);
    return status;
}

TEST(a_batch_shares_out_and_gathers_statistics_under_failing_allocations)
{
    assert_true(sweep_allocations(round_trip_job, nested_batch()) > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_are_measured),
        cmocka_unit_test(encoded_columns_are_measured_by_their_rows),
        cmocka_unit_test(nested_columns_are_numbered_as_ipc_nodes),
        cmocka_unit_test(estimates_are_within_four_standard_errors),
        cmocka_unit_test(every_form_gives_the_same_statistics_and_exchanges_them),
        cmocka_unit_test(children_are_measured_without_what_lies_under_null_parents),
        cmocka_unit_test(entries_made_by_hand_are_checked),
        cmocka_unit_test(the_exchanged_array_follows_the_schema_and_keeps_unknown_names),
        cmocka_unit_test(arrays_from_outside_are_checked),
        cmocka_unit_test(an_array_carries_statistics_over_the_same_memory),
        cmocka_unit_test(a_batch_shares_out_and_gathers_statistics_under_failing_allocations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
