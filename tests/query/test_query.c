/* The streaming plan: what it reads, what it holds, and that its answer is always the same. */
#include <stdlib.h>

#include <nock/builder.h>
#include <nock/files.h>
#include <nock/text.h>

#include "base/pool.h"
#include "core/datum.h"
#include "support/generator.h"

/* A source of the columns id (int64, counting from 0), value (float64) and flag (bool). */
typedef struct source {
    int64_t batch_rows;
    int64_t batch_count;
    bool fails_at_end;

    nock_context *ctx;
    nock_schema *schema;
    int64_t batches_read;
    int64_t selected[3];
    int64_t selected_count;
} source;

static const char *const names[] = {"id", "value", "flag"};
static const nock_type_id ids[] = {NOCK_TYPE_INT64, NOCK_TYPE_FLOAT64, NOCK_TYPE_BOOL};

static nock_status append_cell(nock_builder *builder, int64_t column, int64_t id, nock_error *err)
{
    uint64_t seed = (uint64_t)id;
    if (column == 0)
        return nock_builder_append_int64(builder, id, err);
    if (column == 2)
        return nock_builder_append_bool(builder, id % 2 == 0, err);
    if (id % 10 == 0)
        return nock_builder_append_null(builder, err);
    /* Of such different sizes that the order of a sum shows in its bits. */
    return nock_builder_append_float64(builder, 1e9 / (double)(1 + random_below(&seed, 99999)),
                                       err);
}

static nock_status source_next(void *state, nock_batch **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    source *self = state;
    nock_array *columns[3] = {0};
    nock_builder *builder = NULL;
    nock_schema *schema = NULL;

    if (self->batches_read == self->batch_count)
        return self->fails_at_end ? ERROR(NOCK_ERROR_IO, "the disk is gone") : NOCK_OK;
    int64_t first = self->batches_read++ * self->batch_rows;
    for (int64_t i = 0; i < self->selected_count; i++) {
        TRY(nock_builder_create(self->ctx, nock_type_simple(ids[self->selected[i]]), &builder,
                                err));
        for (int64_t id = first; id < first + self->batch_rows; id++)
            TRY(append_cell(builder, self->selected[i], id, err));
        TRY(nock_builder_finish(builder, &columns[i], err));
        nock_builder_release(MOVE(builder));
    }
    TRY(nock_schema_select(self->ctx, self->schema, self->selected, self->selected_count, &schema,
                           err));
    TRY(nock_batch_create(self->ctx, schema, self->batch_rows, columns, out, err));
done:
    for (int64_t i = 0; i < 3; i++)
        nock_array_release(columns[i]);
    nock_builder_release(builder);
    nock_schema_release(schema);
    return status;
}

static nock_status source_select(void *state, const int64_t *indices, int64_t count,
                                 nock_error *err)
{
    source *self = state;
    (void)err;
    for (int64_t i = 0; i < count; i++)
        self->selected[i] = indices[i];
    self->selected_count = count;
    return NOCK_OK;
}

static void source_release(void *state)
{
    nock_schema_release(MOVE(((source *)state)->schema));
}

static nock_reader *open_source(nock_context *ctx, source *self)
{
    static const nock_reader_callbacks callbacks = {sizeof callbacks, source_next, source_release,
                                                    source_select};
    nock_field *fields[3];
    nock_reader *reader = NULL;

    for (int64_t i = 0; i < 3; i++) {
        OK(nock_field_create(NULL, names[i], nock_type_simple(ids[i]), true, NULL, &fields[i],
                             &test_error));
        self->selected[i] = i;
    }
    self->ctx = ctx;
    self->batches_read = 0;
    self->selected_count = 3;
    OK(nock_schema_create(NULL, fields, 3, NULL, &self->schema, &test_error));
    OK(nock_reader_create(NULL, self->schema, &callbacks, self, &reader, &test_error));
    for (int64_t i = 0; i < 3; i++)
        nock_field_release(fields[i]);
    return reader;
}

typedef struct clauses {
    const char *where;
    const char *agg;
    const char *limit;
    const char *group_by;
    const char *select;
    const char *order_by;
} clauses;

/* Takes over `from`. */
static nock_status open_query(nock_context *ctx, nock_reader *from, clauses given,
                              nock_reader **out, nock_error *err)
{
    nock_options *options = NULL;
    OK(nock_options_create(NULL, &options, &test_error));
    const char *const texts[][2] = {{"where", given.where},   {"agg", given.agg},
                                    {"limit", given.limit},   {"group_by", given.group_by},
                                    {"select", given.select}, {"order_by", given.order_by}};
    for (int64_t i = 0; i < COUNT_OF(texts); i++) {
        if (texts[i][1])
            OK(nock_options_set_string(options, texts[i][0], texts[i][1], &test_error));
    }

    nock_status status = nock_reader_query(ctx, from, options, out, err);
    nock_options_release(options);
    nock_reader_release(from);
    return status;
}

static nock_status run_query(nock_context *ctx, nock_reader *from, clauses given, nock_table **out,
                             nock_error *err)
{
    nock_reader *query = NULL;
    CHECK(open_query(ctx, from, given, &query, err));
    nock_status status = nock_reader_read_all(ctx, query, out, err);
    nock_reader_release(query);
    return status;
}

/* The result as "a,b;c,d;", in storage that the next call reuses. */
static const char *answer(source *from, clauses given)
{
    static char storage[500];
    text out = text_fixed(storage, sizeof storage);
    nock_table *table = NULL;

    OK(run_query(NULL, open_source(NULL, from), given, &table, &test_error));
    int64_t column_count = table->datum.type->field_count;
    for (int64_t cell = 0; cell < table->datum.length * column_count; cell++) {
        const nock_chunked *column = table->columns[cell % column_count];
        int64_t chunk = 0;
        int64_t row = nock_chunked_resolve(column, cell / column_count, &chunk);
        nock_span span = nock_array_span(column->chunks[chunk]);
        char value[100];
        nock_span_format(&span, row, value, sizeof value);
        text_printf(&out, "%s%c", value, (cell + 1) % column_count ? ',' : ';');
    }
    nock_table_release(table);
    return storage;
}

static nock_context *context_with_threads(int64_t threads)
{
    nock_context *ctx = NULL;
    OK(nock_context_create(NULL, NULL, NULL, &ctx, &test_error));
    nock_context_set_threads(ctx, threads);
    return ctx;
}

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clauses_apply_in_order),
        cmocka_unit_test(aggregates_take_expressions_and_give_them),
        cmocka_unit_test(an_aggregate_of_no_rows_is_one_row),
        cmocka_unit_test(a_constant_condition_keeps_all_or_nothing),
        cmocka_unit_test(only_the_needed_columns_are_read),
        cmocka_unit_test(reading_stops_at_the_limit),
        cmocka_unit_test(rows_before_a_fault_are_given_before_it),
        cmocka_unit_test(a_mistake_names_its_clause_and_leaves_the_source_alone),
        cmocka_unit_test(the_result_has_the_same_bits_on_any_number_of_threads),
        cmocka_unit_test(ten_times_the_input_takes_the_same_memory),
        cmocka_unit_test(select_computes_columns_and_sees_earlier_names),
        cmocka_unit_test(after_grouping_select_sees_keys_and_aggregates),
        cmocka_unit_test(a_sort_under_a_limit_is_the_start_of_the_whole_stable_sort),
        cmocka_unit_test(a_fault_past_the_limit_does_not_surface),
        cmocka_unit_test(chained_sources_are_opened_one_at_a_time_and_narrowed),
        cmocka_unit_test(a_description_survives_each_failed_allocation),
        cmocka_unit_test(a_query_can_be_cancelled),
        cmocka_unit_test(every_layout_gives_the_same_answer),
        cmocka_unit_test(queries_survive_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
