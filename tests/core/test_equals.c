/* Logical equality, and the row hash and order that go with it. */
#include <nock/compare.h>

#include "core/compare/rows.h"
#include "core/datum.h"
#include "support/generator.h"
#include "support/literals.h"

static bool equals(const void *a, const void *b, const char *settings)
{
    bool forward, backward;
    OK(nock_datum_equals(NULL, a, b, options_of(settings), &forward, &test_error));
    OK(nock_datum_equals(NULL, b, a, options_of(settings), &backward, &test_error));
    assert_int_equal(forward, backward);
    return forward;
}

#define SAME_BITS "nans_equal=true signed_zeros_equal=false ignore_layout=true"

TEST(kinds_and_types_must_match_but_chunks_need_not)
{
    nock_array *array = array_of(SIMPLE(INT32), "1, null, 3");
    assert_true(equals(array, chunked_of(SIMPLE(INT32), "1| | null, 3"), ""));
    assert_false(equals(array, chunked_of(SIMPLE(INT32), "1, 0, 3"), ""));
    assert_false(equals(array, slice_of(array, 0, 2), ""));
    assert_false(equals(array, array_of(SIMPLE(UINT32), "1, null, 3"), "ignore_layout=true"));
    assert_false(equals(slice_of(array, 0, 1), scalar_of(SIMPLE(INT32), "1"), ""));
    assert_true(equals(scalar_of(SIMPLE(INT32), "null"), scalar_of(SIMPLE(INT32), "null"), ""));
    assert_false(equals(array_of(SIMPLE(STRING), "ab, c"), array_of(SIMPLE(STRING), "a, bc"), ""));
}

TEST(floats_follow_the_options_at_any_depth)
{
    static const struct {
        const char *a, *b, *settings;
        bool equal;
    } cases[] = {
        {"[nan]", "[nan]", "", false},
        {"[nan]", "[nan]", "nans_equal=true", true},
        {"[nan]", "[1]", "nans_equal=true absolute_tolerance=inf", false},
        {"[0.0]", "[-0.0]", "", true},
        {"[0.0]", "[-0.0]", "nans_equal=true", true},
        {"[0.0]", "[-0.0]", "signed_zeros_equal=false", false},
        {"[1]", "[1.25]", "absolute_tolerance=0.25", true},
        {"[1]", "[1.5]", "absolute_tolerance=0.25", false},
        {"[100]", "[96]", "relative_tolerance=0.04", true},
        {"[1]", "[2]", "relative_tolerance=0.04", false},
        {"[inf]", "[inf]", "absolute_tolerance=1", true},
        {"[inf]", "[1000]", "relative_tolerance=1", false},
    };
    for (nock_type_id id = NOCK_TYPE_FLOAT16; id <= NOCK_TYPE_FLOAT64; id++) {
        const nock_type *items[] = {nock_type_simple(id),
                                    make_dictionary(SIMPLE(INT8), nock_type_simple(id)),
                                    make_runs(SIMPLE(INT16), nock_type_simple(id))};
        for (int which = 0; which < COUNT_OF(cases) * COUNT_OF(items); which++) {
            nock_type *type = list_of(NOCK_TYPE_LIST, items[which % COUNT_OF(items)]);
            int64_t at = which / COUNT_OF(items);
            assert_int_equal(equals(array_of(type, cases[at].a), array_of(type, cases[at].b),
                                    cases[at].settings),
                             cases[at].equal);
        }
    }
    nock_array *with_nan = array_of(SIMPLE(FLOAT64), "nan");
    assert_false(equals(with_nan, with_nan, ""));
    assert_false(equals(array_of(SIMPLE(FLOAT64), "1.7e308"), array_of(SIMPLE(FLOAT64), "-1.7e308"),
                        "relative_tolerance=1.9"));
}

TEST(bad_options_are_refused)
{
    nock_datum *array = nock_array_datum(array_of(SIMPLE(INT8), ""));
    bool equal;
    FAILS(nock_datum_equals(NULL, array, array, options_of("max_edits=1"), &equal, &test_error),
          NOCK_ERROR_ARGUMENT, "nans_equal");
    FAILS(nock_datum_equals(NULL, array, array, options_of("absolute_tolerance=-1"), &equal,
                            &test_error),
          NOCK_ERROR_ARGUMENT, "negative");
}

TEST(a_null_is_a_null_wherever_it_is_stored)
{
    nock_array *in_values =
        encoded_by(array_of(SIMPLE(INT8), "0, 1, 0"), array_of(SIMPLE(STRING), "null, p"));
    assert_true(equals(in_values, array_of(nock_array_type(in_values), "null, p, null"), ""));

    nock_type *type = union_of(NOCK_TYPE_DENSE_UNION, SIMPLE(INT8), SIMPLE(INT8));
    assert_true(equals(array_of(type, "0:null"), array_of(type, "1:null"), ""));
    assert_false(equals(array_of(type, "0:1"), array_of(type, "1:1"), ""));
}

TEST(equal_indices_into_different_dictionaries_differ)
{
    nock_type *type = make_dictionary(SIMPLE(INT8), SIMPLE(STRING));
    assert_false(equals(array_of(type, "a, b, a"), array_of(type, "b, a, b"), ""));
}

TEST(only_layout_is_ignored)
{
    nock_array *plain = array_of(list_of(NOCK_TYPE_LIST, SIMPLE(STRING)), "[a, a], null");
    nock_type *items = make_runs(SIMPLE(INT16), SIMPLE(STRING_VIEW));
    nock_type *other = make_dictionary(SIMPLE(INT8), list_of(NOCK_TYPE_LARGE_LIST_VIEW, items));
    assert_false(equals(plain, array_of(other, "[a, a], null"), ""));
    assert_true(equals(plain, array_of(other, "[a, a], null"), "ignore_layout=true"));
    assert_false(equals(plain, array_of(make_fixed_list(SIMPLE(STRING), 2), "[a, a], null"),
                        "ignore_layout=true"));
    assert_false(equals(array_of(SIMPLE(STRING), "null"), array_of(SIMPLE(BINARY), "null"),
                        "ignore_layout=true"));

    nock_type *extension;
    OK(nock_type_extension(NULL, "example.name", SIMPLE(STRING), "", 0, &extension, &test_error));
    assert_false(equals(array_of(keep(extension), "null"), array_of(SIMPLE(STRING), "null"),
                        "ignore_layout=true"));
}

TEST(tables_compare_by_column_and_by_metadata_on_request)
{
    nock_table *table =
        table_of(chunked_of(SIMPLE(INT8), "1| 2"), chunked_of(SIMPLE(STRING), "x, y"));
    nock_array *rows = array_of(struct_of(SIMPLE(INT8), SIMPLE(STRING)), "{1, x}, {2, y}");
    nock_metadata *metadata;
    nock_batch *batch;
    OK(nock_metadata_create(NULL, (const char *[]){"k", "v"}, NULL, 1, &metadata, &test_error));
    OK(nock_batch_from_struct(NULL, rows, keep(metadata), &batch, &test_error));

    assert_true(equals(table, keep(batch), ""));
    assert_false(equals(table, batch, "check_metadata=true"));
    assert_true(equals(batch, batch, "check_metadata=true ignore_layout=true"));
    assert_false(equals(table, rows, ""));
    assert_false(
        equals(table, table_of(table->columns[0], chunked_of(SIMPLE(STRING), "x| z")), ""));
}

TEST(rows_that_take_no_memory_take_no_time)
{
    nock_type *type = make_runs(SIMPLE(INT64), SIMPLE(NULL));
    nock_array *runs, *nulls;
    OK(nock_array_nulls(NULL, type, INT64_C(1) << 60, &runs, &test_error));
    OK(nock_array_nulls(NULL, SIMPLE(NULL), INT64_C(1) << 60, &nulls, &test_error));
    assert_true(equals(keep(runs), keep(nulls), "ignore_layout=true"));
    assert_true(equals(runs, runs, ""));
}

TEST(a_difference_is_found_in_any_block_of_a_long_column)
{
    const nock_type *types[] = {SIMPLE(BOOL), SIMPLE(INT16), SIMPLE(FLOAT64), SIMPLE(STRING),
                                SIMPLE(LARGE_BINARY)};
    for (int which = 0; which < COUNT_OF(types); which++) {
        column_spec spec = {types[which], 3000, 21, .moderate = true};
        nock_array *plain = keep(generate_array(spec));
        nock_chunked *junk = keep(generate_column(spec, FORM_JUNK));
        assert_true(equals(plain, junk, ""));
        for (int64_t row = 1020; row < 2990; row += 171) {
            nock_chunked *changed = CHUNKS(slice_of(plain, 0, row), slice_of(plain, row + 9, 1),
                                           slice_of(plain, row + 1, 3000));
            OK(nock_chunked_combine(NULL, changed, &changed, &test_error));
            assert_int_equal(equals(keep(changed), junk, ""),
                             !values_difference(&changed->datum, &junk->datum));
        }
    }
}

/* The reference with one row taken from elsewhere in it. */
static nock_array *with_row_replaced(const nock_array *reference, int64_t row, int64_t source)
{
    nock_array *parts[3], *changed;
    OK(nock_array_slice(NULL, reference, 0, row, &parts[0], &test_error));
    OK(nock_array_slice(NULL, reference, source, 1, &parts[1], &test_error));
    OK(nock_array_slice(NULL, reference, row + 1, INT64_MAX, &parts[2], &test_error));
    OK(nock_array_concatenate(NULL, parts, 3, &changed, &test_error));
    for (int part = 0; part < 3; part++)
        nock_array_release(parts[part]);
    return changed;
}

TEST(every_form_equals_its_reference_until_one_row_changes)
{
    uint64_t seed = 22;
    int64_t differences = 0;
    for (layout_case each = all_cases(seed, 800); next_case(&each);) {
        assert_true(equals(each.column, each.reference, SAME_BITS));
        assert_true(!FORM_KEEPS_TYPE(each.form) ||
                    equals(each.column, each.reference, "nans_equal=true"));
        for (int round = 0; round < 4 && each.spec.length > 0; round++) {
            nock_array *changed =
                with_row_replaced(each.reference, random_below(&seed, each.spec.length),
                                  random_below(&seed, each.spec.length));
            bool differs = values_difference(&changed->datum, &each.reference->datum) != NULL;
            assert_int_equal(equals(each.column, changed, SAME_BITS), !differs);
            differences += differs;
            nock_array_release(changed);
        }
    }
    assert_true(differences > 500);
}

TEST(hash_and_order_agree_with_equality_across_forms)
{
    uint64_t seed = 23;
    for (layout_case each = all_cases(seed, 500); next_case(&each);) {
        nock_span plain = nock_array_span(each.reference);
        for (int64_t row = 0, chunk = 0; row < min_int64(plain.length, 40); row++) {
            int64_t at = nock_chunked_resolve(each.column, row, &chunk);
            nock_span span = nock_array_span(each.column->chunks[chunk]);
            int64_t other = row % 2 ? row : random_below(&seed, plain.length);
            bool equal = rows_equal(&span, at, &plain, other, &equal_keys);
            int order = rows_order(&span, at, &plain, other);

            assert_true(equal || other != row);
            assert_int_equal(order == 0, equal);
            assert_int_equal(order<0, rows_order(&plain, other, &span, at)> 0);
            assert_int_equal(row_hash(&span, at, 1, &equal_keys) ==
                                 row_hash(&plain, other, 1, &equal_keys),
                             equal);
        }
    }
}

TEST(rows_are_ordered_by_value_with_nan_and_null_last)
{
    nock_type *decimal;
    OK(nock_type_decimal(NULL, NOCK_TYPE_DECIMAL128, 30, 0, &decimal, &test_error));
    const nock_array *ascending[] = {
        array_of(SIMPLE(FLOAT32), "-inf, -1, 0, inf, nan, null"),
        array_of(SIMPLE(UINT64), "1, 18446744073709551615"),
        array_of(keep(decimal), "-100000000000000000000, -1, 255, 256"),
        array_of(SIMPLE(STRING_VIEW), "B, a, ab, z, é"),
        array_of(list_of(NOCK_TYPE_LIST, SIMPLE(BOOL)), "[], [false, true], [true], [null], null"),
        array_of(struct_of(SIMPLE(INT8), SIMPLE(INT8)), "{-1, 9}, {0, 1}, {0, 2}"),
    };
    for (int which = 0; which < COUNT_OF(ascending); which++) {
        nock_span span = nock_array_span(ascending[which]);
        for (int64_t row = 1; row < span.length; row++)
            assert_true(rows_order(&span, row - 1, &span, row) < 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kinds_and_types_must_match_but_chunks_need_not),
        cmocka_unit_test(floats_follow_the_options_at_any_depth),
        cmocka_unit_test(bad_options_are_refused),
        cmocka_unit_test(a_null_is_a_null_wherever_it_is_stored),
        cmocka_unit_test(equal_indices_into_different_dictionaries_differ),
        cmocka_unit_test(only_layout_is_ignored),
        cmocka_unit_test(tables_compare_by_column_and_by_metadata_on_request),
        cmocka_unit_test(rows_that_take_no_memory_take_no_time),
        cmocka_unit_test(a_difference_is_found_in_any_block_of_a_long_column),
        cmocka_unit_test(every_form_equals_its_reference_until_one_row_changes),
        cmocka_unit_test(hash_and_order_agree_with_equality_across_forms),
        cmocka_unit_test(rows_are_ordered_by_value_with_nan_and_null_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
