/* Edit scripts and their text. */
#include <stdio.h>

#include <nock/buffer.h>
#include <nock/compare.h>

#include "core/datum.h"
#include "support/generator.h"
#include "support/literals.h"

static nock_array *edits_of(const void *a, const void *b, const char *settings)
{
    nock_array *edits;
    OK(nock_datum_diff(NULL, a, b, options_of(settings), &edits, &test_error));
    return keep(edits);
}

static const char *text_of(const void *a, const void *b, const char *settings)
{
    nock_buffer *buffer;
    OK(nock_datum_diff_to_string(NULL, a, b, options_of(settings), &buffer, &test_error));
    const char *lines = (const char *)nock_buffer_data(keep(buffer));
    assert_int_equal(strlen(lines), nock_buffer_size(buffer));
    return lines;
}

static int64_t edit_field(const nock_array *edits, int64_t row, int64_t field)
{
    nock_span span = nock_array_span(nock_array_child(edits, field));
    return nock_span_int64(&span, row);
}

static void append_range(nock_builder *builder, const nock_array *array, int64_t start, int64_t end)
{
    nock_span span = nock_array_span(array);
    assert_true(start <= end && end <= span.length);
    span = nock_span_slice(&span, start, end - start);
    OK(nock_builder_append_span(builder, &span, &test_error));
}

/* Checks that the edits turn `a` into `b`, and returns how many rows they delete and insert. */
static int64_t apply(const nock_array *edits, const nock_array *a, const nock_array *b)
{
    nock_builder *builder = builder_of(nock_array_type(a));
    int64_t done = 0, cost = 0;
    for (int64_t row = 0; row < nock_array_length(edits); row++) {
        int64_t a_start = edit_field(edits, row, 0), b_start = edit_field(edits, row, 2);
        assert_true(row == 0 || a_start > done);
        append_range(builder, a, done, a_start);
        assert_int_equal(nock_builder_length(builder), b_start);
        append_range(builder, b, b_start, b_start + edit_field(edits, row, 3));
        done = a_start + edit_field(edits, row, 1);
        cost += edit_field(edits, row, 1) + edit_field(edits, row, 3);
    }
    append_range(builder, a, done, nock_array_length(a));
    ASSERT_SAME_VALUES(nock_array_datum(finished(builder)), &b->datum);
    return cost;
}

static nock_array *bytes_array(const int8_t *values, int64_t count)
{
    nock_builder *builder = builder_of(SIMPLE(INT8));
    OK(nock_builder_append_many(builder, values, NULL, count, &test_error));
    return finished(builder);
}

TEST(text_is_a_unified_diff)
{
    nock_array *a = array_of(SIMPLE(STRING), "one, two, three");
    nock_chunked *b = chunked_of(SIMPLE(STRING), "two| null, half\n, three");
    assert_string_equal(text_of(a, b, ""),
                        "@@ -0, +0 @@\n-\"one\"\n@@ -2, +1 @@\n+null\n+\"half\\n\"\n");
    assert_string_equal(text_of(a, a, ""), "");
    ASSERT_ROWS(edits_of(a, b, ""), "{a_start: 0, a_length: 1, b_start: 0, b_length: 0}, "
                                    "{a_start: 2, a_length: 0, b_start: 1, b_length: 2}");
}

TEST(different_types_are_named)
{
    nock_array *a = array_of(SIMPLE(INT64), "1"), *b = array_of(SIMPLE(STRING), "a"), *edits;
    assert_string_equal(text_of(a, b, ""), "# Array types differed: int64 vs string\n");
    FAILS(nock_datum_diff(NULL, &a->datum, &b->datum, NULL, &edits, &test_error), NOCK_ERROR_TYPE,
          "int64 against string");
}

TEST(tables_differ_by_whole_rows)
{
    nock_table *a =
        table_of(chunked_of(SIMPLE(INT8), "1| 2, 3"), chunked_of(SIMPLE(STRING), "x, y| z"));
    nock_table *b =
        table_of(chunked_of(SIMPLE(INT8), "1, 2, 3"), chunked_of(SIMPLE(STRING), "x, Y, z"));
    assert_string_equal(text_of(a, b, ""), "@@ -1, +1 @@\n-{a: 2, b: \"y\"}\n+{a: 2, b: \"Y\"}\n");
}

TEST(tolerances_apply)
{
    nock_array *a = array_of(SIMPLE(FLOAT64), "1.5, 2.5, 3.5");
    nock_array *b = array_of(SIMPLE(FLOAT64), "9.5, 1.51, 2.49");
    assert_string_equal(text_of(a, b, "absolute_tolerance=0.1"),
                        "@@ -0, +0 @@\n+9.5\n@@ -2, +3 @@\n-3.5\n");
}

TEST(past_max_edits_the_middle_is_one_replacement)
{
    nock_array *a = array_of(SIMPLE(INT8), "0, 1, 2, 3, 4");
    nock_array *b = array_of(SIMPLE(INT8), "0, 8, 2, 9, 4");
    assert_int_equal(apply(edits_of(a, b, "max_edits=4"), a, b), 4);
    ASSERT_ROWS(edits_of(a, b, "max_edits=3"),
                "{a_start: 1, a_length: 3, b_start: 1, b_length: 3}");
    ASSERT_ROWS(edits_of(a, a, "max_edits=0"), "");
}

TEST(max_rows_shows_both_sides_and_counts_the_rest)
{
    nock_array *a = array_of(SIMPLE(INT8), "1, 2, 3, 0, 4");
    nock_array *b = array_of(SIMPLE(INT8), "7, 8, 9, 0");
    assert_string_equal(text_of(a, b, "max_rows=3"),
                        "@@ -0, +0 @@\n-1\n-2\n+7\n# 4 more rows differ\n");
    assert_string_equal(text_of(a, b, "max_rows=0"), "# 7 more rows differ\n");
}

static int64_t edit_distance(const int8_t *a, int64_t a_length, const int8_t *b, int64_t b_length)
{
    int64_t common[41][41] = {{0}};
    for (int64_t x = 0; x < a_length; x++) {
        for (int64_t y = 0; y < b_length; y++)
            common[x + 1][y + 1] =
                a[x] == b[y] ? common[x][y] + 1 : max_int64(common[x][y + 1], common[x + 1][y]);
    }
    return a_length + b_length - 2 * common[a_length][b_length];
}

TEST(scripts_are_the_shortest)
{
    uint64_t seed = 31;
    for (int round = 0; round < 3000; round++) {
        int8_t values[2][40];
        int64_t lengths[2], alphabet = 2 + random_below(&seed, 6);
        for (int side = 0; side < 2; side++) {
            lengths[side] = random_below(&seed, random_below(&seed, 2) ? 41 : 6);
            for (int row = 0; row < 40; row++)
                values[side][row] = (int8_t)random_below(&seed, alphabet);
        }
        nock_array *a = bytes_array(values[0], lengths[0]), *b = bytes_array(values[1], lengths[1]);
        int64_t distance = edit_distance(values[0], lengths[0], values[1], lengths[1]);
        char just_enough[32];
        snprintf(just_enough, sizeof just_enough, "max_edits=%d", (int)distance);
        assert_int_equal(apply(edits_of(a, b, just_enough), a, b), distance);
    }
}

TEST(data_that_repeats_itself_still_gets_a_true_script)
{
    static int8_t values[2][20000];
    uint64_t seed = 32;
    for (int mark = 0; mark < 300; mark++)
        values[mark % 2][random_below(&seed, 20000)] = (int8_t)(1 + mark % 2);
    nock_array *a = bytes_array(values[0], 20000), *b = bytes_array(values[1], 20000);
    assert_in_range(apply(edits_of(a, b, "max_edits=400"), a, b), 290, 40000);
    assert_in_range(apply(edits_of(a, b, ""), a, b), 290, 300);
}

TEST(long_runs_are_not_expanded)
{
    nock_array *arrays[2];
    for (int side = 0; side < 2; side++) {
        nock_builder *builder = builder_of(make_runs(SIMPLE(INT64), SIMPLE(INT8)));
        OK(nock_builder_append_nulls(builder, 1000000000000, &test_error));
        append_rows(builder, side ? "2" : "1");
        OK(nock_builder_append_nulls(builder, 1000000000000, &test_error));
        arrays[side] = finished(builder);
    }
    assert_string_equal(text_of(arrays[0], arrays[1], ""),
                        "@@ -1000000000000, +1000000000000 @@\n-1\n+2\n");
}

TEST(the_edits_between_any_forms_give_the_second)
{
    const char *settings = "nans_equal=true signed_zeros_equal=false ignore_layout=true";
    uint64_t seed = 33;
    for (layout_case each = all_cases(seed, 300); next_case(&each);) {
        const nock_array *a = each.reference;
        int64_t length = each.spec.length;
        nock_builder *builder = builder_of(each.spec.type);
        for (int piece = 0; piece < 3; piece++) {
            int64_t start = random_below(&seed, length + 1);
            append_range(builder, a, start, start + random_below(&seed, length - start + 1));
        }
        nock_array *b = finished(builder);
        apply(edits_of(each.column, b, settings), a, b);
        assert_int_equal(nock_array_length(edits_of(each.column, a, settings)), 0);
    }
}

static nock_status diff_job(nock_context *ctx, void *state, nock_error *err)
{
    nock_datum *const *tables = state;
    nock_array *edits;
    nock_buffer *lines;
    CHECK(nock_datum_diff(ctx, tables[0], tables[1], NULL, &edits, err));
    nock_array_release(edits);
    CHECK(nock_datum_diff_to_string(ctx, tables[0], tables[1], NULL, &lines, err));
    nock_buffer_release(lines);
    return NOCK_OK;
}

TEST(failed_allocations_and_cancelling_end_cleanly)
{
    nock_chunked *a = chunked_of(SIMPLE(INT8), "1, 2| 3"), *b = chunked_of(SIMPLE(INT8), "2| 4, 1");
    nock_datum *tables[] = {&table_of(a, a)->datum, &table_of(b, b)->datum};
    assert_true(sweep_allocations(diff_job, tables) > 20);

    nock_context *ctx;
    OK(nock_context_create(NULL, NULL, NULL, &ctx, &test_error));
    nock_context_set_cancelled(ctx, true);
    FAILS(diff_job(ctx, tables, &test_error), NOCK_ERROR_CANCELLED, "cancelled");
    nock_context_release(ctx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_a_unified_diff),
        cmocka_unit_test(different_types_are_named),
        cmocka_unit_test(tables_differ_by_whole_rows),
        cmocka_unit_test(tolerances_apply),
        cmocka_unit_test(past_max_edits_the_middle_is_one_replacement),
        cmocka_unit_test(max_rows_shows_both_sides_and_counts_the_rest),
        cmocka_unit_test(scripts_are_the_shortest),
        cmocka_unit_test(data_that_repeats_itself_still_gets_a_true_script),
        cmocka_unit_test(long_runs_are_not_expanded),
        cmocka_unit_test(the_edits_between_any_forms_give_the_second),
        cmocka_unit_test(failed_allocations_and_cancelling_end_cleanly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
