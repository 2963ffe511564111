/* The streaming plan: what it reads, what it holds, and that its answer is always the same. */
#include <nock/files.h>

#include "base/pool.h"
#include "query/queries.h"
#include "support/generator.h"

static nock_context *context_with_threads(int64_t threads)
{
    nock_context *ctx = NULL;
    OK(nock_context_create(NULL, NULL, NULL, &ctx, &test_error));
    nock_context_set_threads(ctx, threads);
    return ctx;
}

TEST(only_the_needed_columns_are_read)
{
    source rows = {4, 2};
    assert_string_equal(answer(&rows, (clauses){"flag", "max(id)"}), "6;");
    assert_int_equal(rows.selected_count, 2);
    assert_int_equal(rows.selected[1], 2);

    rows = (source){INT64_C(1) << 61, 3};
    assert_string_equal(answer(&rows, (clauses){.agg = "count(*)"}), "6917529027641081856;");
    assert_int_equal(rows.selected_count, 0);

    nock_table *table = NULL;
    rows.batch_count = 4;
    FAILS(run_query(NULL, open_source(NULL, &rows), (clauses){.agg = "count(*)"}, &table,
                    &test_error),
          NOCK_ERROR_OVERFLOW, "more rows");
}

TEST(reading_stops_at_the_limit)
{
    source small = {10, 1000, .fails_at_end = true};
    source large = {20000, 1000};

    answer(&small, (clauses){.limit = "20"});
    assert_int_equal(small.batches_read, 2);
    answer(&small, (clauses){"id >= 25", .limit = "5"});
    assert_int_equal(small.batches_read, 3);
    answer(&small, (clauses){.limit = "0"});
    assert_int_equal(small.batches_read, 0);
    answer(&large, (clauses){"id >= 39998", .limit = "3"});
    assert_int_equal(large.batches_read, 3);
}

TEST(rows_before_a_fault_are_given_before_it)
{
    source rows = {10000, 2, .fails_at_end = true};
    nock_reader *query = NULL;
    nock_batch *batch = NULL;
    nock_table *table = NULL;

    OK(open_query(NULL, open_source(NULL, &rows), (clauses){"flag"}, &query, &test_error));
    for (int i = 0; i < 2; i++) {
        OK(nock_reader_next(query, &batch, &test_error));
        assert_int_equal(nock_batch_length(batch), 5000);
        nock_batch_release(batch);
    }
    FAILS(nock_reader_next(query, &batch, &test_error), NOCK_ERROR_IO, "disk is gone");
    nock_reader_release(query);

    FAILS(
        run_query(NULL, open_source(NULL, &rows), (clauses){.agg = "sum(id)"}, &table, &test_error),
        NOCK_ERROR_IO, "disk is gone");
}

TEST(the_result_has_the_same_bits_on_any_number_of_threads)
{
    static const clauses queries[] = {
        {"not flag", "sum(value), mean(value), count(*)"},
        {"value > 1e6"},
        {.agg = "sum(value), stddev(value)", .group_by = "id % 7"},
        {.agg = "sum(value)", .group_by = "if(id between 65536 and 99999, id % 30000, id % 3)"},
        {.select = "id, value * 2", .order_by = "flag, value desc", .limit = "50"}};
    source shapes[] = {{3 * TASK_ROWS + 17, 1}, {3000, 50}};

    for (int64_t i = 0; i < 2 * COUNT_OF(queries); i++) {
        nock_table *first = NULL;
        for (int64_t threads = 1; threads < 8; threads = 2 * threads + 1) {
            nock_context *ctx = context_with_threads(threads);
            nock_table *table = NULL;
            OK(run_query(ctx, open_source(ctx, &shapes[i % 2]), queries[i / 2], &table,
                         &test_error));
            if (!first)
                first = nock_table_retain(table);
            assert_true(nock_table_length(table) > 0);
            ASSERT_SAME_VALUES(nock_table_datum(table), nock_table_datum(first));
            nock_table_release(table);
            nock_context_release(ctx);
        }
        nock_table_release(first);
    }
}

static int64_t peak_bytes(int64_t batch_count, clauses given)
{
    nock_context *ctx = context_with_threads(1);
    source rows = {8192, batch_count};
    nock_reader *query = NULL;
    nock_batch *batch = NULL;

    OK(open_query(ctx, open_source(ctx, &rows), given, &query, &test_error));
    do {
        nock_batch_release(batch);
        OK(nock_reader_next(query, &batch, &test_error));
    } while (batch);
    nock_reader_release(query);

    int64_t peak = nock_context_peak_bytes(ctx);
    assert_int_equal(rows.batches_read, batch_count);
    assert_int_equal(nock_context_bytes_in_use(ctx), 0);
    nock_context_release(ctx);
    return peak;
}

TEST(ten_times_the_input_takes_the_same_memory)
{
    static const clauses queries[] = {
        {"flag", "mean(id), max(id)"},
        {"flag"},
        {"flag", "count(*), mean(id)", .group_by = "id % 1000"},
        {.select = "id, flag", .order_by = "id % 9973 desc", .limit = "100"},
        {.select = "id", .order_by = "id desc", .limit = "100"}};
    for (int64_t i = 0; i < COUNT_OF(queries); i++) {
        int64_t small = peak_bytes(40, queries[i]);
        assert_true(peak_bytes(400, queries[i]) <= small + small / 20);
    }
}

/* Opens `state` again. Under the name "narrow" it has only its last column. */
static nock_status open_named(void *state, const char *name, nock_reader **out, nock_error *err)
{
    source *rows = state;
    assert_null(rows->schema);
    *out = open_source(NULL, rows);
    return strcmp(name, "narrow") == 0 ? nock_reader_select(*out, (int64_t[]){2}, 1, err) : NOCK_OK;
}

static nock_status open_chain(nock_context *ctx, const char *const *paths, int64_t count,
                              source *rows, nock_reader **out, nock_error *err)
{
    static const nock_files_callbacks named = {sizeof named, open_named};
    nock_batch *files = NULL;
    CHECK(nock_files_find(ctx, paths, count, NULL, &files, err));
    nock_status status =
        nock_reader_from_files(ctx, files, NULL, NULL, rows ? &named : NULL, rows, out, err);
    nock_batch_release(files);
    return status;
}

static nock_status chain_job(nock_context *ctx, void *paths, nock_error *err)
{
    source rows = {4, 2};
    nock_reader *chain = NULL;
    nock_table *table = NULL;

    CHECK(open_chain(ctx, paths, 3, &rows, &chain, err));
    CHECK(run_query(ctx, chain, (clauses){.select = "flag"}, &table, err));
    assert_int_equal(nock_table_length(table), 24);
    assert_int_equal(rows.selected_count, 1);
    nock_table_release(table);
    return NOCK_OK;
}

TEST(chained_sources_are_opened_one_at_a_time_and_narrowed)
{
    const char *const flights[] = {"examples/data/flights.arrow", "examples/data/flights.arrow"};
    nock_reader *chain = NULL;
    nock_table *table = NULL;

    assert_true(sweep_allocations(chain_job, (const char *[]){"a", "b", "c"}) > 10);
    FAILS(chain_job(NULL, (const char *[]){"narrow", "b", "c"}, &test_error), NOCK_ERROR_TYPE,
          "b: its schema is not that of narrow: it has another column");

    OK(open_chain(NULL, flights, 2, NULL, &chain, &test_error));
    OK(run_query(NULL, chain, (clauses){.select = "dest"}, &table, &test_error));
    assert_int_equal(nock_table_length(table), 2 * 6736);
    nock_table_release(table);
}

TEST(a_query_can_be_cancelled)
{
    nock_context *ctx = context_with_threads(2);
    source endless = {10, INT64_MAX};
    nock_table *table = NULL;

    nock_context_set_cancelled(ctx, true);
    FAILS(run_query(ctx, open_source(NULL, &endless), (clauses){"false"}, &table, &test_error),
          NOCK_ERROR_CANCELLED, "");
    nock_context_release(ctx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_needed_columns_are_read),
        cmocka_unit_test(reading_stops_at_the_limit),
        cmocka_unit_test(rows_before_a_fault_are_given_before_it),
        cmocka_unit_test(the_result_has_the_same_bits_on_any_number_of_threads),
        cmocka_unit_test(ten_times_the_input_takes_the_same_memory),
        cmocka_unit_test(chained_sources_are_opened_one_at_a_time_and_narrowed),
        cmocka_unit_test(a_query_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
