/* The grouping interface: input in parts, merging, misuse, memory and failed allocations. */
#include <stdio.h>

#include <nock/builder.h>
#include <nock/compare.h>
#include <nock/grouping.h>
#include <nock/options.h>

#include "base/context.h"
#include "base/hash.h"
#include "base/pool.h"
#include "base/vector.h"
#include "core/datum.h"
#include "support/calls.h"
#include "support/shorthand.h"

static const char *const names[] = {"key", "result"};

/* One key column and one aggregate of one column. */
typedef struct job {
    const char *function;
    nock_array *keys;
    nock_array *values;
    nock_table *expected;
} job;

static nock_status start(nock_context *ctx, const nock_array *keys, nock_binding *binding,
                         nock_grouping **out, nock_error *err)
{
    return nock_grouping_create(ctx, &keys->datum.type, 1, &binding, 1, out, err);
}

static nock_status consume_rows(nock_context *ctx, nock_grouping *grouping, const job *work,
                                int64_t first, int64_t count, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_array *columns[2] = {0};
    TRY(nock_array_slice(ctx, work->keys, first, count, &columns[0], err));
    TRY(nock_array_slice(ctx, work->values, first, count, &columns[1], err));
    TRY(nock_grouping_consume(grouping, (nock_datum **)columns, columns[0]->datum.length, err));
done:
    handles_release(columns, 2);
    return status;
}

static nock_binding *bound(const char *function, const nock_array *values)
{
    nock_binding *binding;
    OK(nock_grouping_bind(NULL, function, &values->datum.type, 1, NULL, &binding, &test_error));
    return keep(binding);
}

static nock_table *in_one_call(const job *work)
{
    nock_grouping *grouping;
    nock_table *result;
    OK(start(NULL, work->keys, bound(work->function, work->values), &grouping, &test_error));
    OK(consume_rows(NULL, keep(grouping), work, 0, INT64_MAX, &test_error));
    OK(nock_grouping_finish(grouping, names, &result, &test_error));
    return keep(result);
}

static void assert_same(const nock_table *found, const nock_table *expected)
{
    bool equal;
    OK(nock_datum_equals(NULL, &found->datum, &expected->datum, NULL, &equal, &test_error));
    assert_true(equal);
}

/* Three quarters go to one grouping in three calls, with a look at the result between them, and the
 * rest to another. */
static nock_status in_parts(nock_context *ctx, void *state, nock_error *err)
{
    nock_status status = NOCK_OK;
    const job *work = state;
    int64_t quarter = work->keys->datum.length / 4;
    nock_binding *binding = NULL;
    nock_grouping *parts[2] = {0};
    nock_table *results[2] = {0};

    TRY(nock_grouping_bind(ctx, work->function, &work->values->datum.type, 1, NULL, &binding, err));
    TRY(start(ctx, work->keys, binding, &parts[0], err));
    TRY(start(ctx, work->keys, binding, &parts[1], err));
    TRY(consume_rows(ctx, parts[0], work, 0, quarter, err));
    TRY(nock_grouping_finish(parts[0], names, &results[0], err));
    TRY(consume_rows(ctx, parts[0], work, quarter, quarter, err));
    TRY(consume_rows(ctx, parts[0], work, 2 * quarter, quarter, err));
    TRY(consume_rows(ctx, parts[1], work, 3 * quarter, INT64_MAX, err));
    TRY(nock_grouping_merge(parts[0], parts[1], err));
    TRY(nock_grouping_finish(parts[0], names, &results[1], err));
    assert_same(results[1], work->expected);
done:
    handles_release(results, 2);
    handles_release(parts, 2);
    nock_binding_release(binding);
    return status;
}

/* Random integers from 1 to `most`, a tenth of them null, as values of `type`. */
static nock_array *random_column(const nock_type *type, int64_t length, int64_t most, uint64_t seed)
{
    nock_builder *builder;
    nock_array *column;
    OK(nock_builder_create(NULL, type, &builder, &test_error));
    for (int64_t row = 0; row < length; row++) {
        int64_t value = 1 + random_below(&seed, most);
        char digits[40];
        int size = snprintf(digits, sizeof digits, "%.*" PRId64, (int)(value % 4 * 7), value);
        if (random_below(&seed, 10) == 0)
            OK(nock_builder_append_null(builder, &test_error));
        else if (type_is_bytes(type_decoded(type)))
            OK(nock_builder_append_bytes(builder, digits, size, &test_error));
        else if (type->family == NOCK_FAMILY_FLOAT)
            OK(nock_builder_append_float64(builder, 1e3 / (double)value, &test_error));
        else
            OK(nock_builder_append_int64(builder, value, &test_error));
    }
    OK(nock_builder_finish(builder, &column, &test_error));
    nock_builder_release(builder);
    return keep(column);
}

TEST(parts_that_are_merged_equal_the_whole_and_survive_failed_allocations)
{
    static const char *const functions[] = {"count", "min_max",  "first_last",
                                            "list",  "distinct", "count_distinct",
                                            "sum",   "product",  "tdigest"};
    nock_type *words = make_dictionary(SIMPLE(INT8), SIMPLE(STRING));
    nock_array *keys[] = {random_column(words, 160, 2, 1),
                          random_column(SIMPLE(INT32), 160, 45, 2)};
    nock_array *values[] = {random_column(SIMPLE(INT8), 160, 2, 3), random_column(words, 160, 9, 4),
                            random_column(SIMPLE(STRING_VIEW), 160, 9, 5)};
    for (int64_t i = 0; i < COUNT_OF(functions); i++) {
        for (int64_t k = 0; k < (i < 6 ? COUNT_OF(values) : 1); k++) {
            job work = {functions[i], keys[(i + k) % 2], values[k]};
            work.expected = in_one_call(&work);
            assert_true(sweep_allocations(in_parts, &work) > 20);
        }
    }
}

/* Small inputs wait, and are then numbered along with the keys that are known. */
static nock_status in_small_batches(nock_context *ctx, void *state, nock_error *err)
{
    nock_status status = NOCK_OK;
    const job *work = state;
    nock_grouping *grouping = NULL;
    nock_table *result = NULL;

    TRY(start(ctx, work->keys, bound(work->function, work->values), &grouping, err));
    for (int64_t row = 0; row < work->keys->datum.length; row += 20000)
        TRY(consume_rows(ctx, grouping, work, row, 20000, err));
    TRY(nock_grouping_finish(grouping, names, &result, err));
    assert_same(result, work->expected);
done:
    nock_table_release(result);
    nock_grouping_release(grouping);
    return status;
}

TEST(many_keys_in_parts_equal_the_whole)
{
    static const char *const functions[] = {"sum", "first", "count_distinct"};
    const nock_type *types[] = {SIMPLE(INT64), SIMPLE(STRING_VIEW), SIMPLE(FLOAT64)};
    int64_t length = 10 * TASK_ROWS + 5;
    nock_array *values = random_column(SIMPLE(FLOAT64), length, 2718, 1);
    for (int64_t i = 0; i < COUNT_OF(types); i++) {
        job work = {functions[i], random_column(types[i], length, length, 2), values};
        work.expected = in_one_call(&work);
        OK(in_parts(NULL, &work, &test_error));
        OK(in_small_batches(NULL, &work, &test_error));
    }
}

static nock_status count_keys(nock_context *ctx, void *keys, nock_error *err)
{
    nock_datum *count;
    CHECK(nock_function_call(ctx, "count_distinct", (nock_datum **)&keys, 1, NULL, &count, err));
    int64_t found = *(const int64_t *)nock_array_span(datum_chunk(count, 0)).values;
    nock_datum_release(count);
    assert_int_equal(found, ((const nock_datum *)keys)->length - 1);
    return NOCK_OK;
}

TEST(many_keys_survive_failed_allocations_and_a_value_that_hashes_as_null)
{
    for (int kind = 0; kind < 3; kind++) {
        nock_builder *builder;
        nock_array *keys;
        OK(nock_builder_create(NULL, SIMPLE(INT64), &builder, &test_error));
        OK(nock_builder_append_null(builder, &test_error));
        for (int64_t row = 0; row < 2 * TASK_ROWS; row++)
            OK(nock_builder_append_int64(builder, row * (kind ? 1000 : 1), &test_error));
        OK(nock_builder_append_int64(builder, kind == 2 ? (int64_t)hash_process_seed() : -1,
                                     &test_error));
        OK(nock_builder_finish(builder, &keys, &test_error));
        nock_builder_release(builder);
        OK(count_keys(NULL, keep(keys), &test_error));
        if (kind < 2)
            assert_true(sweep_allocations(count_keys, keys) > 10);
    }
}

TEST(floats_are_the_same_bits_at_every_level_and_thread_count)
{
    static const char *const functions[] = {"sum", "kurtosis", "product"};
    static const int64_t key_counts[] = {5, 7000, 30000};
    int64_t length = 5 * TASK_ROWS + 77;
    nock_array *values = random_column(SIMPLE(FLOAT64), length, 2718, 1);
    for (int64_t i = 0; i < COUNT_OF(key_counts); i++) {
        job work = {functions[i], random_column(SIMPLE(INT32), length, key_counts[i], 2), values};
        work.expected = in_one_call(&work);
        for (int setting = 0; next_setting(&setting);)
            assert_same(in_one_call(&work), work.expected);
    }
}

static int64_t peak_memory(const job *work, int64_t calls)
{
    nock_context *ctx;
    nock_grouping *grouping;
    OK(nock_context_create(NULL, NULL, NULL, &ctx, &test_error));
    nock_context_set_threads(ctx, 1);
    OK(start(ctx, work->keys, bound(work->function, work->values), &grouping, &test_error));
    for (int64_t i = 0; i < calls; i++)
        OK(consume_rows(ctx, grouping, work, 0, INT64_MAX, &test_error));
    int64_t peak = ctx->peak;
    nock_grouping_release(grouping);
    nock_context_release(ctx);
    return peak;
}

TEST(ten_times_the_rows_need_no_more_memory)
{
    static const char *const functions[] = {"last", "max", "distinct"};
    nock_array *keys = random_column(SIMPLE(INT64), 2000, 300, 1);
    nock_array *values = random_column(SIMPLE(STRING_VIEW), 2000, 50, 2);
    for (int64_t i = 0; i < COUNT_OF(functions); i++) {
        job work = {functions[i], keys, values};
        assert_in_range(peak_memory(&work, 100), 1, peak_memory(&work, 10) * 21 / 20);
    }
}

TEST(a_scalar_stands_for_every_row_and_no_keys_make_one_group)
{
    nock_scalar *three;
    nock_grouping *grouping;
    nock_table *result;
    OK(nock_scalar_from_int64(NULL, 3, &three, &test_error));
    nock_binding *sum = bound("hash_sum", ((nock_scalar *)keep(three))->array);
    for (int64_t keys = 0; keys <= 1; keys++) {
        OK(nock_grouping_create(NULL, &three->datum.type, keys, &sum, 1, &grouping, &test_error));
        OK(nock_grouping_finish(keep(grouping), names, &result, &test_error));
        assert_int_equal(nock_table_length(keep(result)), 1 - keys);

        OK(nock_grouping_consume(grouping, (nock_datum *[]){&three->datum, &three->datum}, 40000,
                                 &test_error));
        OK(nock_grouping_finish(grouping, names, &result, &test_error));
        assert_int_equal(nock_table_length(keep(result)), 1);
        assert_string_equal(text_of_row(result->columns[keys]->chunks[0], 0), "120000");
    }
}

TEST(misuse_is_named_and_adds_nothing)
{
    nock_array *numbers = ARRAY_OF(SIMPLE(INT64), "1", "2");
    nock_array *words = ARRAY_OF(SIMPLE(STRING), "a", "b");
    nock_type **type = &words->datum.type;
    nock_binding *binding;
    nock_grouping *groupings[2];
    nock_table *result;

    FAILS(nock_grouping_bind(NULL, "sum", type, 1, NULL, &binding, &test_error), NOCK_ERROR_TYPE,
          "takes numbers, not string");
    FAILS(nock_grouping_bind(NULL, "sum", NULL, 0, NULL, &binding, &test_error),
          NOCK_ERROR_ARGUMENT, "sum takes 1 column, not 0");
    FAILS(nock_grouping_bind(NULL, "is_null", type, 1, NULL, &binding, &test_error),
          NOCK_ERROR_ARGUMENT, "cannot be computed by group");
    OK(nock_function_bind(NULL, "min", type, 1, NULL, &binding, &test_error));
    FAILS(start(NULL, words, keep(binding), &groupings[0], &test_error), NOCK_ERROR_ARGUMENT,
          "nock_grouping_bind");

    for (int i = 0; i < 2; i++) {
        OK(start(NULL, words, bound("sum", numbers), &groupings[i], &test_error));
        keep(groupings[i]);
    }
    nock_datum *columns[] = {&numbers->datum, &words->datum, &numbers->datum};
    FAILS(nock_grouping_consume(groupings[0], columns, 2, &test_error), NOCK_ERROR_TYPE,
          "key 0 must be string, not int64");
    FAILS(nock_grouping_consume(groupings[0], columns + 1, 3, &test_error), NOCK_ERROR_INVALID,
          "has 2 rows, not 3");
    FAILS(nock_grouping_merge(groupings[0], groupings[1], &test_error), NOCK_ERROR_ARGUMENT,
          "same key types and bindings");
    FAILS(nock_grouping_finish(groupings[0], NULL, &result, &test_error), NOCK_ERROR_ARGUMENT,
          "has no name");
    OK(nock_grouping_finish(groupings[0], names, &result, &test_error));
    assert_int_equal(nock_table_length(keep(result)), 0);
}

TEST(a_grouping_that_was_cut_short_gives_no_result)
{
    nock_array *numbers = random_column(SIMPLE(INT64), 100, 5, 1);
    nock_datum *columns[] = {&numbers->datum, &numbers->datum};
    nock_context *ctx;
    nock_grouping *grouping;
    nock_table *result;
    OK(nock_context_create(NULL, NULL, NULL, &ctx, &test_error));
    OK(start(ctx, numbers, bound("sum", numbers), &grouping, &test_error));
    ctx->cancelled = true;
    FAILS(nock_grouping_consume(grouping, columns, 100, &test_error), NOCK_ERROR_CANCELLED, "");
    ctx->cancelled = false;
    FAILS(nock_grouping_finish(grouping, names, &result, &test_error), NOCK_ERROR_CANCELLED, "");
    nock_grouping_release(grouping);
    nock_context_release(ctx);
}

/* A plain aggregate that consumes its values, merges with itself, and so has seen them twice. */
static nock_status doubled(nock_context *ctx, void *state, nock_error *err)
{
    nock_status status = NOCK_OK;
    const job *work = state;
    nock_binding *binding = NULL;
    nock_aggregate *aggregates[2] = {0};
    nock_scalar *results[2] = {0};
    char merged[200];

    TRY(nock_function_bind(ctx, work->function, &work->values->datum.type, 1, NULL, &binding, err));
    for (int i = 0; i < 2; i++) {
        TRY(nock_aggregate_create(ctx, binding, &aggregates[i], err));
        TRY(nock_aggregate_consume(aggregates[i], &work->values->datum, err));
    }
    TRY(nock_aggregate_merge(aggregates[0], aggregates[0], err));
    TRY(nock_aggregate_consume(aggregates[1], &work->values->datum, err));
    for (int i = 0; i < 2; i++)
        TRY(nock_aggregate_finish(aggregates[i], &results[i], err));
    (void)snprintf(merged, sizeof merged, "%s", text_of_row(results[0]->array, 0));
    assert_string_equal(merged, text_of_row(results[1]->array, 0));
done:
    handles_release(results, 2);
    handles_release(aggregates, 2);
    nock_binding_release(binding);
    return status;
}

TEST(an_aggregate_merges_with_itself)
{
    static const char *const functions[] = {"first_last", "min_max",  "count_distinct",
                                            "product",    "variance", "approximate_median"};
    nock_array *words = ARRAY_OF(SIMPLE(STRING), NULL, "more than eight bytes", "b", "b", NULL);
    nock_array *numbers = ARRAY_OF(SIMPLE(INT16), "-1", NULL, "7", "2", "4");
    for (int64_t i = 0; i < COUNT_OF(functions); i++)
        assert_true(
            sweep_allocations(doubled, &(job){functions[i], NULL, i < 3 ? words : numbers}) > 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_that_are_merged_equal_the_whole_and_survive_failed_allocations),
        cmocka_unit_test(many_keys_in_parts_equal_the_whole),
        cmocka_unit_test(many_keys_survive_failed_allocations_and_a_value_that_hashes_as_null),
        cmocka_unit_test(floats_are_the_same_bits_at_every_level_and_thread_count),
        cmocka_unit_test(ten_times_the_rows_need_no_more_memory),
        cmocka_unit_test(a_scalar_stands_for_every_row_and_no_keys_make_one_group),
        cmocka_unit_test(misuse_is_named_and_adds_nothing),
        cmocka_unit_test(a_grouping_that_was_cut_short_gives_no_result),
        cmocka_unit_test(an_aggregate_merges_with_itself),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
