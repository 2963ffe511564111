/* Folders, hints and parameters from C, and what they do when memory runs out. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <nock/nock.h>

#include "base/error.h"
#include "support/literals.h"

#define ROWS INT64_C(200000)

static char root[] = "/tmp/nock-files-XXXXXX";
static const char *const names[] = {"k=1/a.parquet", "k=2/a.parquet", "k=x%20y/a.parquet"};

static const char *in_root(const char *name)
{
    static char path[200];
    snprintf(path, sizeof path, "%s/%s", root, name);
    return path;
}

static void write_file(const char *name, const nock_table *table, const char *settings)
{
    nock_output *output = NULL;
    nock_reader *rows = NULL;
    nock_writer *writer = NULL;

    OK(nock_output_open(NULL, in_root(name), options_of("create_folders=true"), &output,
                        &test_error));
    OK(nock_writer_open(NULL, keep(output), "parquet", nock_table_schema(table),
                        options_of(settings), &writer, &test_error));
    OK(nock_reader_from_table(NULL, table, 0, &rows, &test_error));
    OK(nock_writer_write_all(keep(writer), keep(rows), &test_error));
    OK(nock_writer_finish(writer, &test_error));
}

static int write_files(void **state)
{
    (void)state;
    assert_non_null(mkdtemp(root));
    for (int64_t i = 0; i < COUNT_OF(names); i++) {
        nock_type *type = i == 0 ? SIMPLE(INT32) : SIMPLE(INT64);
        nock_table *table = table_of(chunked_of(type, "1, 3, 5, 7, null, 9"),
                                     chunked_of(SIMPLE(STRING), "aa, ab, b, c, d, e"));
        write_file(names[i], table, "row_group_size=4 max_rows_per_page=2 bloom_filter=true");
    }
    return 0;
}

static int remove_files(void **state)
{
    const char *const folders[] = {"k=1", "k=2", "k=x%20y", ""};
    unlink(in_root("sorted"));
    for (int64_t i = 0; i < COUNT_OF(names); i++)
        unlink(in_root(names[i]));
    for (int64_t i = 0; i < COUNT_OF(folders); i++)
        rmdir(in_root(folders[i]));
    return release_kept(state);
}

typedef struct question {
    const char *path;
    const char *settings;
    const char *where;
    const nock_batch *parameters;
    int64_t rows;
    const char *order_by; /* in place of a condition, with `rows` as the limit */
} question;

static nock_status ask(nock_context *ctx, void *state, nock_error *err)
{
    nock_status status = NOCK_OK;
    const question *asked = state;
    const char *path = in_root(asked->path);
    nock_options *clauses = NULL;
    nock_batch *files = NULL;
    nock_reader *source = NULL;
    nock_reader *rows = NULL;
    nock_table *table = NULL;

    OK(nock_options_create(NULL, &clauses, &test_error));
    if (asked->order_by) {
        OK(nock_options_set_string(clauses, "order_by", asked->order_by, &test_error));
        OK(nock_options_set_int64(clauses, "limit", asked->rows, &test_error));
    } else {
        OK(nock_options_set_string(clauses, "where", asked->where, &test_error));
    }
    if (asked->parameters)
        OK(nock_options_set_datum(clauses, "parameters", nock_batch_datum(asked->parameters),
                                  &test_error));
    TRY(nock_files_find(ctx, &path, 1, NULL, &files, err));
    TRY(nock_reader_from_files(ctx, files, NULL, options_of(asked->settings), NULL, NULL, &source,
                               err));
    TRY(nock_reader_query(ctx, source, clauses, &rows, err));
    TRY(nock_reader_read_all(ctx, rows, &table, err));
    assert_int_equal(nock_table_length(table), asked->rows);
done:
    nock_table_release(table);
    nock_reader_release(rows);
    nock_reader_release(source);
    nock_batch_release(files);
    nock_options_release(clauses);
    return status;
}

static nock_batch *batch_of(const nock_table *table)
{
    nock_reader *reader = NULL;
    nock_batch *batch = NULL;
    OK(nock_reader_from_table(NULL, table, 0, &reader, &test_error));
    OK(nock_reader_next(keep(reader), &batch, &test_error));
    return keep(batch);
}

TEST(a_pruned_folder_survives_each_failed_allocation)
{
    question asked = {"*/a.parq*", "unify=true",
                      "k != '2' and (a in (3, 4) or a + 1 = 8 or b like 'aa%' or a = 2)",
                      .rows = 6};
    assert_true(sweep_allocations(ask, &asked) > 100);
}

TEST(a_wider_type_than_the_first_files_needs_unify)
{
    FAILS(ask(NULL, &(question){"", "unify=false", "true"}, &test_error), NOCK_ERROR_TYPE,
          "k=2/a.parquet: its schema is not that of");
    OK(ask(NULL, &(question){"", "unify=false", "k = '1'", .rows = 6}, &test_error));
    OK(ask(NULL, &(question){"", "unify=true", "k = 'x y'", .rows = 6}, &test_error));
}

TEST(parameters_are_values)
{
    nock_type *list = list_of(NOCK_TYPE_LIST, SIMPLE(INT8));
    question asked = {"k=1", "unify=false", "b = $1 or is_in(a, $2) or starts_with(b, $1)",
                      .rows = 3};
    asked.parameters =
        batch_of(table_of(chunked_of(SIMPLE(STRING), "a"), chunked_of(list, "[9, 4]")));
    assert_true(sweep_allocations(ask, &asked) > 100);

    asked.where = "a = $3";
    FAILS(ask(NULL, &asked, &test_error), NOCK_ERROR_ARGUMENT, "no such parameter");
    asked.parameters =
        batch_of(table_of(chunked_of(SIMPLE(INT8), "1, 2"), chunked_of(SIMPLE(INT8), "1, 2")));
    FAILS(ask(NULL, &asked, &test_error), NOCK_ERROR_ARGUMENT, "a batch of one row");
}

TEST(columns_can_be_chosen_after_reading_has_begun)
{
    const char *path = in_root("k=[2x]*");
    nock_batch *files = NULL;
    nock_reader *reader = NULL;
    nock_batch *first = NULL;
    nock_table *rest = NULL;

    OK(nock_files_find(NULL, &path, 1, NULL, &files, &test_error));
    ASSERT_ROWS(nock_array_child(nock_batch_column(keep(files), 2), 0), "2, x y");
    OK(nock_reader_from_files(NULL, files, NULL, NULL, NULL, NULL, &reader, &test_error));
    OK(nock_reader_select(keep(reader), (int64_t[]){2, 0}, 2, &test_error));
    OK(nock_reader_next(reader, &first, &test_error));
    ASSERT_ROWS(nock_batch_column(keep(first), 1), "1, 3, 5, 7");
    OK(nock_reader_select(reader, (int64_t[]){1}, 1, &test_error));
    OK(nock_reader_read_all(NULL, reader, &rest, &test_error));
    ASSERT_ROWS(nock_table_column(keep(rest), 0), "null, 9, 1, 3, 5, 7, null, 9");
}

static nock_status describe(nock_context *ctx, void *state, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_input *input = NULL;
    nock_parquet_file *file = NULL;
    nock_batch *footer = NULL;
    nock_batch *chunks = NULL;
    (void)state;

    TRY(nock_input_open(ctx, in_root(names[0]), NULL, &input, err));
    TRY(nock_parquet_file_open(ctx, input, NULL, &file, err));
    TRY(nock_parquet_file_describe(file, &footer, err));
    TRY(nock_parquet_file_describe_column(file, 0, &chunks, err));
    int64_t last = nock_schema_field_count(nock_batch_schema(chunks)) - 1;
    ASSERT_ROWS(nock_batch_column(chunks, last), "7, 9");
done:
    nock_batch_release(chunks);
    nock_batch_release(footer);
    nock_parquet_file_release(file);
    nock_input_release(input);
    return status;
}

TEST(describing_a_footer_survives_each_failed_allocation)
{
    assert_true(sweep_allocations(describe, NULL) > 50);
}

static int64_t bytes_read_for(question asked)
{
    nock_context *ctx = NULL;
    OK(nock_context_create(NULL, NULL, NULL, &ctx, &test_error));
    nock_context_set_threads(ctx, 2); /* with more, reading a column twice pays less often */
    OK(ask(ctx, &asked, &test_error));
    int64_t count = nock_context_bytes_read(ctx);
    nock_context_release(ctx);
    return count;
}

/* Column a counts the rows, and b has 40 bytes in each. */
static void write_sorted(int64_t rows)
{
    nock_builder *numbers = builder_of(SIMPLE(INT64));
    nock_builder *notes = builder_of(make_fixed_binary(40));
    for (int64_t i = 0; i < rows; i++) {
        OK(nock_builder_append_int64(numbers, i, &test_error));
        OK(nock_builder_append_bytes(notes, (int64_t[5]){i}, 40, &test_error));
    }
    write_file("sorted", table_of(CHUNKS(finished(numbers)), CHUNKS(finished(notes))),
               "compression=none column_encoding=plain max_rows_per_page=2000");
}

TEST(a_selective_query_reads_little)
{
    write_sorted(ROWS);
    int64_t whole = bytes_read_for((question){"sorted", "unify=false", "a >= 0", .rows = ROWS});
    assert_in_range(whole, ROWS * 48, ROWS * 54);
    assert_in_range(bytes_read_for((question){"sorted", "unify=false", "a < 10", .rows = 10}), 1,
                    whole / 20);

    /* No statistics tell of these, so all of a is read, but little of b. */
    question scattered = {"sorted", "unify=false", "a % 70000 in (1999, 2000)", .rows = 6};
    assert_in_range(bytes_read_for(scattered), ROWS * 8, whole / 3);
    question most = {"sorted", "unify=false", "a % 4 > 0", .rows = ROWS / 4 * 3};
    assert_in_range(bytes_read_for(most), whole, whole + whole / 10);
    question guarded = {"sorted", "unify=false", "a > 0 and 6 // a = 1", .rows = 3};
    OK(ask(NULL, &guarded, &test_error));
}

TEST(a_sort_that_hints_survives_each_failed_allocation)
{
    write_sorted(5000);
    question first = {"sorted", "unify=false", .rows = 3, .order_by = "a nulls first"};
    assert_true(sweep_allocations(ask, &first) > 100);
}

TEST(reading_the_filters_columns_first_survives_each_failed_allocation)
{
    write_sorted(5000);
    question scattered = {"sorted", "unify=false", "a % 2000 = 7", .rows = 3};
    assert_true(sweep_allocations(ask, &scattered) > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pruned_folder_survives_each_failed_allocation),
        cmocka_unit_test(a_wider_type_than_the_first_files_needs_unify),
        cmocka_unit_test(parameters_are_values),
        cmocka_unit_test(columns_can_be_chosen_after_reading_has_begun),
        cmocka_unit_test(describing_a_footer_survives_each_failed_allocation),
        cmocka_unit_test(a_selective_query_reads_little),
        cmocka_unit_test(a_sort_that_hints_survives_each_failed_allocation),
        cmocka_unit_test(reading_the_filters_columns_first_survives_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, write_files, remove_files);
}
