/* Every format of the registry on several threads, against itself on one. TSan judges these too. */
#include <stdio.h>
#include <sys/stat.h>

#include <nock/nock.h>

#include "base/vector.h"
#include "core/datum.h"
#include "support/generator.h"
#include "support/ipc_bytes.h"
#include "support/literals.h"

#define ROWS 40000
#define QUERY "where=n>0 select=s,d,n"

static nock_context *one;
static nock_context *several;
static nock_table *rows;

static int make_rows(void **cmocka_state)
{
    (void)cmocka_state;
    one = context_with("threads", 1);
    several = context_with("threads", 4);
    rows = mixed_table(ROWS);
    return 0;
}

/* A file's bytes, from a source that cannot go back. */
static nock_status read_stream(void *file, void *bytes, int64_t capacity, int64_t *count,
                               nock_error *err)
{
    *count = (int64_t)fread(bytes, 1, (size_t)capacity, file);
    return ferror(file) ? ERROR(NOCK_ERROR_IO, "cannot read") : NOCK_OK;
}

static nock_table *read_piped(const char *path)
{
    static const nock_input_callbacks callbacks = {sizeof callbacks, read_stream};
    FILE *file = fopen(path, "rb");
    nock_input *input;
    nock_table *table;

    OK(nock_input_create(several, "pipe", &callbacks, file, &input, &test_error));
    OK(nock_table_read(several, input, NULL, NULL, &table, &test_error));
    nock_input_release(input);
    assert_int_equal(fclose(file), 0);
    return table;
}

static void write_rows(nock_context *ctx, const nock_table *table, const char *path,
                       const char *format, const char *settings, int64_t batch_rows)
{
    nock_output *output;
    nock_reader *reader;
    nock_writer *writer;

    OK(nock_output_open(ctx, path, NULL, &output, &test_error));
    OK(nock_reader_from_table(ctx, table, batch_rows, &reader, &test_error));
    OK(nock_writer_open(ctx, output, format, nock_table_schema(table), options_of(settings),
                        &writer, &test_error));
    OK(nock_writer_write_all(writer, reader, &test_error));
    OK(nock_writer_finish(writer, &test_error));
    nock_writer_release(writer);
    handles_release((void *[]){reader, output}, 2);
}

/* It releases the reader. */
static nock_table *read_query(nock_context *ctx, nock_reader *source, const nock_options *clauses)
{
    nock_reader *reader;
    nock_table *table;
    OK(nock_reader_query(ctx, source, clauses, &reader, &test_error));
    OK(nock_reader_read_all(ctx, reader, &table, &test_error));
    handles_release((void *[]){reader, source}, 2);
    return table;
}

/* With no clauses, as a whole table. */
static nock_table *read_rows(nock_context *ctx, const char *path, const char *clauses)
{
    nock_input *input;
    nock_reader *reader;
    nock_table *table;

    OK(nock_input_open(ctx, path, NULL, &input, &test_error));
    if (clauses) {
        OK(nock_reader_open(ctx, input, NULL, NULL, &reader, &test_error));
        table = read_query(ctx, reader, options_of(clauses));
    } else {
        OK(nock_table_read(ctx, input, NULL, NULL, &table, &test_error));
    }
    nock_input_release(input);
    return table;
}

/* It releases both. */
static void assert_alike(nock_table *found, nock_table *expected)
{
    bool is_equal;
    OK(nock_datum_equals(NULL, &found->datum, &expected->datum, NULL, &is_equal, &test_error));
    assert_true(is_equal && nock_table_length(found) > 0);
    handles_release((void *[]){found, expected}, 2);
}

TEST(every_format_gives_on_many_threads_what_it_does_on_one)
{
    static const char *const settings[] = {"compression=none", "compression=zstd"};
    const char *paths[] = {scratch_path("one"), scratch_path("several")};
    const nock_entry *entry;

    for (int64_t i = 0; (entry = nock_registry_entry(NOCK_ENTRY_FORMAT, i)); i++) {
        write_rows(one, rows, paths[0], nock_entry_name(entry), "", 0);
        nock_table *whole = keep(read_rows(one, paths[0], NULL));
        nock_table *chosen = keep(read_rows(one, paths[0], QUERY));
        for (int64_t at = 0; at < COUNT_OF(settings); at++) {
            write_rows(several, rows, paths[1], nock_entry_name(entry), settings[at], at * 5000);
            assert_alike(read_rows(several, paths[1], NULL), nock_table_retain(whole));
            assert_alike(read_rows(several, paths[1], QUERY), nock_table_retain(chosen));
        }
        assert_alike(read_piped(paths[0]), nock_table_retain(whole));
    }
}

/* One field, so that all the parallel work lies within it. */
TEST(one_long_column_is_shared_out_too)
{
    static const char *const formats[] = {"arrow", "parquet"};
    const char *path = scratch_path("long");
    nock_type *pair = struct_of(SIMPLE(INT64), SIMPLE(STRING));
    nock_array *part = keep(generate_array((column_spec){pair, 20000}));
    nock_array *parts[16] = {0};
    nock_table *whole;

    for (int64_t i = 0; i < COUNT_OF(parts) - 1; i++)
        parts[i] = part;
    OK(nock_table_combine(several, table_of_chunks(parts), &whole, &test_error));
    for (int64_t i = 0; i < COUNT_OF(formats); i++) {
        write_rows(several, whole, path, formats[i], "compression=zstd", 0);
        assert_alike(read_rows(several, path, NULL), nock_table_retain(whole));
    }
    nock_table_release(whole);
}

static nock_table *read_folder(nock_context *ctx, const char *folder)
{
    nock_batch *files;
    nock_reader *reader;
    OK(nock_files_find(ctx, &folder, 1, NULL, &files, &test_error));
    OK(nock_reader_from_files(ctx, keep(files), NULL, NULL, NULL, NULL, &reader, &test_error));
    return read_query(ctx, reader, options_of(QUERY));
}

TEST(small_files_that_are_read_ahead_keep_their_order)
{
    const char *folder = scratch_path("folder");
    const nock_entry *entry;
    char name[32];

    assert_int_equal(mkdir(folder, 0777), 0);
    for (int64_t i = 0; (entry = nock_registry_entry(NOCK_ENTRY_FORMAT, i)); i++) {
        for (int file = 0; file < 12; file++) {
            nock_table *part;
            (void)snprintf(name, sizeof name, "folder/%d", file);
            OK(nock_table_slice(NULL, rows, file * INT64_C(500), 500, &part, &test_error));
            write_rows(one, keep(part), scratch_path(name), nock_entry_name(entry), "", 0);
        }
        assert_alike(read_folder(several, folder), read_folder(one, folder));
    }
}

typedef struct shared_file {
    nock_parquet_file *file;
    const nock_options *clauses;
    nock_table *found[TEST_THREADS];
} shared_file;

static void read_shared_file(void *state, int thread)
{
    shared_file *self = state;
    nock_reader *reader;
    OK(nock_parquet_file_read(self->file, NULL, 0, &reader, &test_error));
    self->found[thread] = read_query(several, reader, self->clauses);
}

TEST(the_readers_of_one_parquet_file_may_each_have_a_thread)
{
    const char *path = scratch_path("shared");
    shared_file self;
    nock_input *input;

    write_rows(several, rows, path, "parquet", "row_group_size=9000 bloom_filter=true", 0);
    OK(nock_input_open(several, path, NULL, &input, &test_error));
    OK(nock_parquet_file_open(several, keep(input), NULL, &self.file, &test_error));
    self.clauses = options_of(QUERY);
    run_on_threads(read_shared_file, &self);
    nock_parquet_file_release(self.file);
    for (int i = 0; i < TEST_THREADS; i++)
        assert_alike(self.found[i], read_rows(one, path, QUERY));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_gives_on_many_threads_what_it_does_on_one),
        cmocka_unit_test(one_long_column_is_shared_out_too),
        cmocka_unit_test(small_files_that_are_read_ahead_keep_their_order),
        cmocka_unit_test(the_readers_of_one_parquet_file_may_each_have_a_thread),
    };
    return cmocka_run_group_tests(tests, make_rows, release_kept);
}
