/* Every format of the registry, written and read with each fault in turn. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <nock/files.h>
#include <nock/path.h>

#include "core/datum.h"
#include "support/drawn_options.h"
#include "support/events.h"
#include "support/generator.h"
#include "support/ipc_bytes.h"
#include "support/sweep.h"

#define OLD_BYTES "the old file"
#define OLD_MODE 0640

typedef enum route { BY_PATH, BY_MAPPING, BY_DESCRIPTOR, BY_PIPE } route;

typedef struct transfer {
    const char *format;
    const nock_table *table;
    const nock_options *write_options;
    const nock_options *read_options;
    route way;
    bool is_durable;
    bool streams;
    const char *clauses;

    const char *path;
    nock_buffer *bytes;   /* what a write gives with no fault */
    nock_table *expected; /* what a read does */
    nock_table *found;
    int ends[2];
} transfer;

static nock_status write_table(nock_context *ctx, const transfer *self, nock_output *output,
                               nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_reader *reader = NULL;
    nock_writer *writer = NULL;

    TRY(nock_reader_from_table(NULL, self->table, 0, &reader, err));
    TRY(nock_writer_open(ctx, output, self->format, nock_table_schema(self->table),
                         self->write_options, &writer, err));
    TRY(nock_writer_write_all(writer, reader, err));
    TRY(nock_writer_finish(writer, err));
done:
    /* A writer that failed must not go on to publish a part of the rows. */
    if (writer && status != NOCK_OK)
        assert_int_equal(nock_writer_finish(writer, NULL), status);
    nock_writer_release(writer);
    nock_reader_release(reader);
    return status;
}

static void prepare_write(void *state)
{
    transfer *self = state;
    write_file(self->path, OLD_BYTES, self->way == BY_PATH ? sizeof OLD_BYTES : 0);
    assert_int_equal(chmod(self->path, OLD_MODE), 0);
    if (self->way == BY_PIPE) {
        assert_int_equal(pipe(self->ends), 0);
    } else {
        self->ends[0] = -1;
        self->ends[1] = open(self->path, O_WRONLY);
    }
}

static nock_status run_write(nock_context *ctx, void *state, nock_error *err)
{
    const transfer *self = state;
    const nock_options *options = options_of(self->is_durable ? "durable=true" : "");
    nock_output *output;

    if (self->way == BY_PATH)
        CHECK(nock_output_open(ctx, self->path, options, &output, err));
    else
        CHECK(nock_output_from_descriptor(ctx, self->ends[1], self->path, &output, err));
    nock_status status = write_table(ctx, self, output, err);
    nock_output_release(output);
    return status;
}

static void check_write(void *state, bool succeeded)
{
    const transfer *self = state;
    int64_t whole = nock_buffer_size(self->bytes);
    int source = self->way == BY_PIPE ? self->ends[0] : open(self->path, O_RDONLY);
    char *found = test_malloc(whole + sizeof OLD_BYTES);
    struct stat about;

    close(self->ends[1]);
    int64_t size = read(source, found, whole + sizeof OLD_BYTES);
    close(source);
    bool is_old = size == sizeof OLD_BYTES && memcmp(found, OLD_BYTES, size) == 0;
    bool is_prefix = size <= whole && memcmp(found, nock_buffer_data(self->bytes), size) == 0;
    test_free(found);

    /* The folder is synced after the file is replaced, and that can fail too. */
    if (succeeded || (self->is_durable && !is_old))
        assert_true(is_prefix && size == whole);
    else
        assert_true(self->way == BY_PATH ? is_old : is_prefix);
    assert_int_equal(stat(self->path, &about), 0);
    assert_int_equal(about.st_mode & 0777, OLD_MODE);
}

static void prepare_read(void *state)
{
    transfer *self = state;
    int64_t size = nock_buffer_size(self->bytes);
    if (self->way == BY_PIPE) {
        assert_int_equal(pipe2(self->ends, O_NONBLOCK), 0);
        assert_int_equal(write(self->ends[1], nock_buffer_data(self->bytes), size), size);
        close(self->ends[1]);
    } else {
        self->ends[0] = open(self->path, O_RDONLY);
    }
}

static nock_status open_input(nock_context *ctx, const transfer *self, nock_input **out,
                              nock_error *err)
{
    if (self->way == BY_DESCRIPTOR || self->way == BY_PIPE)
        return nock_input_from_descriptor(ctx, self->ends[0], self->path, NULL, out, err);
    return nock_input_open(ctx, self->path, options_of(self->way == BY_MAPPING ? "mmap=true" : ""),
                           out, err);
}

static nock_status query(nock_context *ctx, transfer *self, nock_reader *source, nock_error *err)
{
    nock_reader *reader;
    CHECK(nock_reader_query(ctx, source, options_of(self->clauses ? self->clauses : ""), &reader,
                            err));
    nock_status status = nock_reader_read_all(ctx, reader, &self->found, err);
    nock_reader_release(reader);
    return status;
}

static nock_status run_read(nock_context *ctx, void *state, nock_error *err)
{
    nock_status status = NOCK_OK;
    transfer *self = state;
    nock_input *input = NULL;
    nock_reader *reader = NULL;

    TRY(open_input(ctx, self, &input, err));
    if (self->streams) {
        TRY(nock_reader_open(ctx, input, NULL, self->read_options, &reader, err));
        TRY(query(ctx, self, reader, err));
    } else {
        TRY(nock_table_read(ctx, input, NULL, self->read_options, &self->found, err));
    }
done:
    nock_reader_release(reader);
    nock_input_release(input);
    return status;
}

static void check_found(void *state, bool succeeded)
{
    transfer *self = state;
    assert_int_equal(self->found != NULL, succeeded);
    if (succeeded)
        ASSERT_SAME_VALUES(&self->found->datum, &self->expected->datum);
    nock_table_release(MOVE(self->found));
}

static void check_read(void *state, bool succeeded)
{
    close(((transfer *)state)->ends[0]);
    check_found(state, succeeded);
}

static const swept_job writing = {prepare_write, run_write, check_write, "/rows"};
static const swept_job reading = {prepare_read, run_read, check_read, "/rows"};

/* Each does the job with no fault, and says whether the format takes the table and the options. */
static bool can_write(transfer *self)
{
    nock_output *output;
    self->path = scratch_path("rows");
    OK(nock_output_to_memory(NULL, &output, &test_error));
    if (write_table(NULL, self, keep(output), &test_error) != NOCK_OK)
        return false;
    OK(nock_output_buffer(output, &self->bytes, &test_error));
    keep(self->bytes);
    return true;
}

static bool can_read(transfer *self)
{
    write_file(self->path, nock_buffer_data(self->bytes), nock_buffer_size(self->bytes));
    prepare_read(self);
    nock_status status = run_read(NULL, self, &test_error);
    close(self->ends[0]);
    self->expected = keep(MOVE(self->found));
    return status == NOCK_OK;
}

static nock_table *draw_table(uint64_t *seed)
{
    container kind = (container)(random_below(seed, 2) * random_below(seed, CONTAINER_COUNT));
    nock_type *type =
        type_in_container(catalogue_type(random_below(seed, catalogue_count())), kind);
    column_spec spec = {keep(type), 12, random_next(seed), NULLS_SOME, true};
    nock_chunked *column;
    while (!(column = generate_column(spec, (layout_form)random_below(seed, FORM_COUNT))))
        continue;
    return table_of_column(keep(column));
}

TEST(a_write_by_any_route_is_whole_or_an_error)
{
    const nock_entry *format;
    for (int64_t i = 0; (format = nock_registry_entry(NOCK_ENTRY_FORMAT, i)); i++) {
        transfer self = {nock_entry_name(format), mixed_table(20)};
        note_case(self.format);
        assert_true(can_write(&self));
        assert_true(sweep_all_faults(&writing, &self) >= 6);
        self.is_durable = true;
        assert_true(sweep_system_calls(&writing, &self) >= 9);
        self.is_durable = false;
        for (self.way = BY_DESCRIPTOR; self.way <= BY_PIPE; self.way++)
            assert_true(sweep_system_calls(&writing, &self) >= 3);
        note_case(NULL);
    }
}

TEST(a_read_by_any_route_is_whole_or_an_error)
{
    const nock_entry *format;
    for (int64_t i = 0; (format = nock_registry_entry(NOCK_ENTRY_FORMAT, i)); i++) {
        transfer self = {nock_entry_name(format), mixed_table(20)};
        note_case(self.format);
        for (int streams = 0; streams < 2; streams++) {
            self.streams = streams;
            self.way = BY_PATH;
            self.clauses = "where=n>0 select=s,n";
            assert_true(can_write(&self) && can_read(&self));
            for (self.way = BY_PATH; self.way <= BY_PIPE; self.way++)
                assert_true(sweep_all_faults(&reading, &self) >= 4);
        }
        note_case(NULL);
    }
}

/* Large enough for threads, and for reads and writes in several pieces. */
TEST(a_large_file_is_whole_or_an_error)
{
    const nock_table *table = mixed_table(test_is_full() ? 60000 : 15000);
    const nock_entry *format;
    for (int64_t i = 0; (format = nock_registry_entry(NOCK_ENTRY_FORMAT, i)); i++) {
        transfer self = {nock_entry_name(format), table};
        note_case(self.format);
        assert_true(can_write(&self));
        assert_true(sweep_system_calls(&writing, &self) >= 6);
        assert_true(can_read(&self));
        assert_true(sweep_system_calls(&reading, &self) >= 4);
        note_case(NULL);
    }
}

TEST(every_type_and_option_survives_each_fault)
{
    static const listed_value values[] = {
        {"row_group_size", "5"}, {"max_rows_per_page", "3"}, {"dictionary_pagesize_limit", "20"},
        {"batch_size", "4"},     {"block_size", "64"},       {"sample_bytes", "64"},
        {"max_rows", "5"},       {"encoding", "latin1"},     {NULL},
    };
    const nock_entry *format;
    char settings[2][256];
    char name[1024];
    uint64_t seed = 1;

    for (int64_t i = 0; (format = nock_registry_entry(NOCK_ENTRY_FORMAT, i)); i++) {
        int64_t written = 0;
        int64_t read = 0;
        for (; written < (test_is_full() ? 300 : 25); written++) {
            transfer self = {nock_entry_name(format), .streams = random_below(&seed, 2)};
            do {
                self.table = draw_table(&seed);
                self.write_options =
                    keep(draw_options(&seed, format, nock_entry_write_option, values, settings[0]));
            } while (!can_write(&self));
            self.read_options =
                keep(draw_options(&seed, format, nock_entry_option, values, settings[1]));
            (void)snprintf(name, sizeof name, "%s%s, read with%s: %s", self.format, settings[0],
                           settings[1], text_of_type(self.table->datum.type));
            note_case(name);
            sweep_all_faults(&writing, &self);
            self.way = random_below(&seed, 2) ? BY_PATH : BY_PIPE;
            if (can_read(&self))
                read += sweep_all_faults(&reading, &self) > 0;
            note_case(NULL);
        }
        assert_true(read > written / 2);
    }
}

static nock_status read_files(nock_context *ctx, void *state, nock_error *err)
{
    nock_status status = NOCK_OK;
    transfer *self = state;
    nock_batch *files = NULL;
    nock_reader *reader = NULL;

    TRY(nock_files_find(ctx, &self->path, 1, NULL, &files, err));
    TRY(nock_reader_from_files(ctx, files, NULL, NULL, NULL, NULL, &reader, err));
    TRY(query(ctx, self, reader, err));
done:
    nock_reader_release(reader);
    nock_batch_release(files);
    return status;
}

static void write_folder(transfer *self)
{
    static const char *const names[] = {"rows.d", "rows.d/k=1", "rows.d/k=2"};
    assert_true(can_write(self));
    for (int64_t i = 0; i < COUNT_OF(names); i++)
        assert_true(mkdir(scratch_path(names[i]), 0777) == 0 || errno == EEXIST);
    write_file(scratch_path("rows.d/k=1/a"), nock_buffer_data(self->bytes),
               nock_buffer_size(self->bytes));
    write_file(scratch_path("rows.d/k=2/a"), nock_buffer_data(self->bytes),
               nock_buffer_size(self->bytes));
}

TEST(a_folder_or_a_pattern_gives_every_file_or_an_error)
{
    static const swept_job listing = {NULL, read_files, check_found, "/rows.d"};
    const nock_entry *format;
    for (int64_t i = 0; (format = nock_registry_entry(NOCK_ENTRY_FORMAT, i)); i++) {
        transfer self = {nock_entry_name(format), mixed_table(3)};
        note_case(self.format);
        write_folder(&self);
        self.path = scratch_path(i % 2 ? "rows.d" : "rows.d/*/*");
        OK(read_files(NULL, &self, &test_error));
        self.expected = keep(MOVE(self.found));
        assert_int_equal(nock_table_length(self.expected), 6);
        assert_true(sweep_all_faults(&listing, &self) > 10);
        note_case(NULL);
    }
}

/* libc opens a pattern's folders itself, out of the linker's reach. */
TEST(a_pattern_does_not_pass_over_a_folder_that_it_cannot_open)
{
    transfer self = {"arrow", mixed_table(3)};
    struct rlimit usual;
    write_folder(&self);
    self.path = scratch_path("rows.d/*/*");

    assert_int_equal(getrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max}), 0);
    nock_status status = read_files(NULL, &self, &test_error);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &usual), 0);
    assert_refused(status, EMFILE, "cannot list");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_write_by_any_route_is_whole_or_an_error),
        cmocka_unit_test(a_read_by_any_route_is_whole_or_an_error),
        cmocka_unit_test(a_large_file_is_whole_or_an_error),
        cmocka_unit_test(every_type_and_option_survives_each_fault),
        cmocka_unit_test(a_folder_or_a_pattern_gives_every_file_or_an_error),
        cmocka_unit_test(a_pattern_does_not_pass_over_a_folder_that_it_cannot_open),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
