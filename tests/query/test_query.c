/* What each clause of a query gives, on every layout. */
#include <stdlib.h>

#include "query/queries.h"
#include "support/generator.h"

TEST(clauses_apply_in_order)
{
    source rows = {7, 3};
    assert_string_equal(answer(&rows, (clauses){"id in (10, 20, 30)"}),
                        "10,null,true;20,null,true;");
    assert_string_equal(answer(&rows, (clauses){.limit = "1"}), "0,null,true;");
    assert_string_equal(answer(&rows, (clauses){"flag", "count(*), sum(id), count(value)", "5"}),
                        "11,110,8;");
    assert_string_equal(answer(&rows, (clauses){NULL, "count(*)", "0"}), "");
}

TEST(aggregates_take_expressions_and_give_them)
{
    source rows = {7, 3};
    clauses given = {.agg = "any(id = 20), all(id < 20), max(id) between 1 and 20, min_max(id), "
                            "count(value, mode=only_null), sum(2), count(1), count(null), 'x'"};
    assert_string_equal(answer(&rows, given), "true,false,true,{min: 0, max: 20},3,42,21,0,x;");
}

TEST(select_computes_columns_and_sees_earlier_names)
{
    source rows = {7, 3};
    clauses given = {"id > 18", .select = "id * 2 as twice, twice + 1, *", .order_by = "2 desc"};
    assert_string_equal(answer(&rows, (clauses){.select = "'a', -id", .limit = "2"}), "a,0;a,-1;");
    assert_int_equal(rows.selected_count, 1);
    given.limit = "1";
    assert_string_equal(answer(&rows, given), "40,41,20,null,true;");
    given = (clauses){.select = "-id as id", .order_by = "flag, id", .limit = "2"};
    assert_string_equal(answer(&rows, given), "-19;-17;");
}

TEST(after_grouping_select_sees_keys_and_aggregates)
{
    source rows = {7, 3};
    clauses given = {.group_by = "flag", .agg = "count(*) as n, sum(id) / n"};
    assert_string_equal(answer(&rows, given), "true,11,10;false,10,10;");
    given.select = "n * 2, not FLAG, max(id), *";
    given.order_by = "min(id) desc";
    assert_string_equal(answer(&rows, given), "20,true,19,false,10,10;22,false,20,true,11,10;");

    given = (clauses){.group_by = "id // 10", .select = "ID//10 * 10, count(distinct flag)"};
    assert_string_equal(answer(&rows, given), "0,2;10,2;20,1;");
    given = (clauses){.group_by = "k, 2", .select = "id % 2 as k, id > 19, count(*)"};
    assert_string_equal(answer(&rows, given), "0,false,10;1,false,10;0,true,1;");
    assert_string_equal(answer(&rows, (clauses){.group_by = "id % 3 as k", .order_by = "-k"}),
                        "2;1;0;");
    assert_string_equal(answer(&rows, (clauses){.select = "max(id) - min(id)"}), "20;");
    assert_string_equal(answer(&rows, (clauses){"false", "sum(id)", .group_by = "flag"}), "");
}

TEST(a_sort_under_a_limit_is_the_start_of_the_whole_stable_sort)
{
    static const char *const orders[] = {"flag", "value desc", "value nulls first, id desc",
                                         "id % 100 desc, flag", "id desc"};
    static const char *const limits[] = {"1", "700", "5000"};
    source rows = {1500, 12};

    for (int64_t i = 0; i < COUNT_OF(orders); i++) {
        nock_table *whole = NULL;
        OK(run_query(NULL, open_source(NULL, &rows), (clauses){.order_by = orders[i]}, &whole,
                     &test_error));
        for (int64_t k = 0; k < COUNT_OF(limits); k++) {
            clauses given = {.order_by = orders[i], .limit = limits[k]};
            nock_table *best = NULL;
            nock_table *start = NULL;
            OK(run_query(NULL, open_source(NULL, &rows), given, &best, &test_error));
            OK(nock_table_slice(NULL, whole, 0, strtol(limits[k], NULL, 10), &start, &test_error));
            ASSERT_SAME_VALUES(nock_table_datum(best), nock_table_datum(start));
            nock_table_release(best);
            nock_table_release(start);
        }
        nock_table_release(whole);
    }
    clauses given = {.select = "id", .order_by = "flag", .limit = "3"};
    assert_string_equal(answer(&rows, given), "1;3;5;");
    given = (clauses){"false", .order_by = "id"};
    assert_string_equal(answer(&rows, given), "");
}

TEST(a_fault_past_the_limit_does_not_surface)
{
    source rows = {10000, 3};
    nock_table *table = NULL;
    clauses given = {"id % 10000 < 2", .select = "20000 // (20000 - id)", .limit = "4"};
    assert_string_equal(answer(&rows, given), "1;1;2;2;");
    given.limit = "5";
    FAILS(run_query(NULL, open_source(NULL, &rows), given, &table, &test_error), NOCK_ERROR_INVALID,
          "20000 // (20000 - id): ");
    given = (clauses){.select = "case when id % 2 = 1 then 7 // (id % 2) end", .limit = "4"};
    assert_string_equal(answer(&rows, given), "null;7;null;7;");
}

TEST(an_aggregate_of_no_rows_is_one_row)
{
    clauses given = {"id < 0", "count(*), count(id), sum(id), mean(value), min(id)"};
    assert_string_equal(answer(&(source){5, 2}, given), "0,0,null,null,null;");
    assert_string_equal(answer(&(source){0, 3}, given), "0,0,null,null,null;");
    assert_string_equal(answer(&(source){5, 0}, given), "0,0,null,null,null;");
}

TEST(a_constant_condition_keeps_all_or_nothing)
{
    source rows = {7, 3};
    assert_string_equal(answer(&rows, (clauses){"1 = 1", "count(*)"}), "21;");
    assert_string_equal(answer(&rows, (clauses){"null", "count(*)"}), "0;");
    assert_string_equal(answer(&rows, (clauses){"false"}), "");
}

TEST(a_mistake_names_its_clause_and_leaves_the_source_alone)
{
    static const struct {
        clauses given;
        const char *words;
    } cases[] = {{{"flag and", "sum(id)"}, "where: expected"},
                 {{"flag", "id"}, "agg: a column must be inside an aggregate"},
                 {{NULL, "sum(max(id))"}, "another aggregate"},
                 {{NULL, "sum(*)"}, "count(*)"},
                 {{NULL, "sum(id) total"}, "\"as\""},
                 {{NULL, "sum(id),"}, "the text ends"},
                 {{.group_by = "flag", .select = "id"}, "select: a column must be a key"},
                 {{.group_by = "max(id)"}, "group_by: the aggregate max cannot be used in a key"},
                 {{.select = "*, max(id)"}, "one row"},
                 {{.order_by = "4"}, "order_by: a number here stands for a selected column"},
                 {{.order_by = "max(id)"}, "not grouped"},
                 {{.order_by = "id nulls"}, "\"first\" or \"last\""},
                 {{.limit = "-1"}, "limit"}};
    source rows = {1, 1};
    nock_reader *from = open_source(NULL, &rows);
    nock_reader *query = NULL;

    for (int64_t i = 0; i < COUNT_OF(cases); i++) {
        FAILS(open_query(NULL, nock_reader_retain(from), cases[i].given, &query, &test_error),
              NOCK_ERROR_ARGUMENT, cases[i].words);
        assert_null(query);
    }
    assert_int_equal(nock_schema_field_count(nock_reader_schema(from)), 3);
    assert_int_equal(rows.batches_read, 0);
    nock_reader_release(from);
}

static nock_status describe_job(nock_context *ctx, void *state, nock_error *err)
{
    nock_reader *rows = NULL;
    nock_batch *summary = NULL;
    CHECK(
        open_query(ctx, open_source(ctx, state), (clauses){.select = "*, id::string"}, &rows, err));
    nock_status status = nock_reader_describe(ctx, rows, &summary, err);
    nock_batch_release(summary);
    nock_reader_release(rows);
    return status;
}

TEST(a_description_survives_each_failed_allocation)
{
    assert_true(sweep_allocations(describe_job, &(source){5, 2}) > 50);
}

static nock_table *query_column(const nock_datum *column, clauses given)
{
    nock_chunked *chunks = nock_chunked_retain(nock_datum_chunked(column));
    nock_array *array = nock_datum_array(column);
    nock_field *field = NULL;
    nock_schema *schema = NULL;
    nock_table *table = NULL;
    nock_reader *reader = NULL;

    if (array)
        OK(nock_chunked_create(NULL, column->type, &array, 1, &chunks, &test_error));
    OK(nock_field_create(NULL, "x", column->type, true, NULL, &field, &test_error));
    OK(nock_schema_create(NULL, &field, 1, NULL, &schema, &test_error));
    OK(nock_table_create(NULL, schema, column->length, &chunks, &table, &test_error));
    OK(nock_reader_from_table(NULL, table, 0, &reader, &test_error));
    nock_table_release(table);
    OK(run_query(NULL, reader, given, &table, &test_error));
    nock_chunked_release(chunks);
    nock_field_release(field);
    nock_schema_release(schema);
    return table;
}

static void assert_same_answer(const layout_case *each, clauses given)
{
    nock_table *found = query_column(nock_chunked_datum(each->column), given);
    nock_table *expected = query_column(nock_array_datum(each->reference), given);
    ASSERT_SAME_VALUES(nock_table_datum(found), nock_table_datum(expected));
    nock_table_release(found);
    nock_table_release(expected);
}

TEST(every_layout_gives_the_same_answer)
{
    static const struct {
        nock_type_id id;
        clauses given;
    } cases[] = {
        {NOCK_TYPE_INT16, {"x > 3.5 or x is null", "count(*), sum(x), min(x), mean(x)"}},
        {NOCK_TYPE_FLOAT64, {"x not between -1 and 1", "count(*), sum(x), max(x)"}},
        {NOCK_TYPE_STRING, {"x >= 'b' or x in ('', 'a')", "count(x), min_max(x)"}},
        {NOCK_TYPE_DATE32, {"x < '2000-01-01 12:00'"}},
        {NOCK_TYPE_INT16, {.select = "case when x % 2 <> 0 then 9 // (x % 2) else x end"}},
        {NOCK_TYPE_STRING, {.select = "x || 'a', x", .order_by = "x desc", .limit = "9"}},
        {NOCK_TYPE_BOOL, {"x", "count(*), all(x)"}},
    };
    for (int64_t i = 0; i < COUNT_OF(cases); i++) {
        column_spec spec = {nock_type_simple(cases[i].id), 300, (uint64_t)i, .moderate = true};
        for (layout_case each = forms_of(spec); next_case(&each);)
            assert_same_answer(&each, cases[i].given);
    }
    for (layout_case each = all_cases(5, 200); next_case(&each);) {
        assert_same_answer(&each, (clauses){"x is not null", .limit = "40"});
        assert_same_answer(&each, (clauses){"x is null", "count(*), count(x)"});
        assert_same_answer(&each, (clauses){.group_by = "x", .agg = "count(*)"});
        assert_same_answer(&each, (clauses){.order_by = "x is null", .limit = "150"});
    }
}

static nock_status query_job(nock_context *ctx, void *state, nock_error *err)
{
    source rows = {9, 2};
    nock_table *table = NULL;
    nock_status status = run_query(ctx, open_source(ctx, &rows), *(clauses *)state, &table, err);
    nock_table_release(table);
    return status;
}

TEST(queries_survive_each_failed_allocation)
{
    clauses queries[] = {{"flag and id > 2", "count(*), mean(value) as m, sum(1), max(id) > 3"},
                         {"not flag", .limit = "6"},
                         {.group_by = "flag", .select = "*, sum(id)", .order_by = "2 desc"},
                         {.select = "id::string::string_view", .order_by = "value", .limit = "3"},
                         {.limit = "12"}};
    for (int64_t i = 0; i < COUNT_OF(queries); i++)
        assert_true(sweep_allocations(query_job, &queries[i]) > 10);
}

/* A full piece, whose keys are so many that the short one after it must run again. */
static nock_status stepped_job(nock_context *ctx, void *state, nock_error *err)
{
    clauses given = {"id % 9 = 0", "sum(id + 1)", .group_by = "id"};
    nock_reader *rows = NULL;
    nock_table *table = NULL;
    CHECK(nock_reader_from_table(ctx, state, 0, &rows, err));
    nock_status status = run_query(ctx, rows, given, &table, err);
    assert_true(!table || nock_table_length(table) == 10000);
    nock_table_release(table);
    return status;
}

TEST(steps_and_a_second_run_survive_each_failed_allocation)
{
    source rows = {90000, 1};
    nock_table *table = NULL;
    OK(run_query(NULL, open_source(NULL, &rows), (clauses){.select = "id"}, &table, &test_error));
    assert_true(sweep_allocations(stepped_job, table) > 10);
    nock_table_release(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clauses_apply_in_order),
        cmocka_unit_test(aggregates_take_expressions_and_give_them),
        cmocka_unit_test(an_aggregate_of_no_rows_is_one_row),
        cmocka_unit_test(a_constant_condition_keeps_all_or_nothing),
        cmocka_unit_test(a_mistake_names_its_clause_and_leaves_the_source_alone),
        cmocka_unit_test(select_computes_columns_and_sees_earlier_names),
        cmocka_unit_test(after_grouping_select_sees_keys_and_aggregates),
        cmocka_unit_test(a_sort_under_a_limit_is_the_start_of_the_whole_stable_sort),
        cmocka_unit_test(a_fault_past_the_limit_does_not_surface),
        cmocka_unit_test(a_description_survives_each_failed_allocation),
        cmocka_unit_test(every_layout_gives_the_same_answer),
        cmocka_unit_test(queries_survive_each_failed_allocation),
        cmocka_unit_test(steps_and_a_second_run_survive_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
