/* The writer: round trips of every form, the same bytes everywhere, failures, and its memory. */
#include <errno.h>
#include <nock/parquet.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "core/type.h"
#include "support/calls.h"
#include "support/generator.h"
#include "support/ipc_bytes.h"

/* Pairs of a name and a value. */
typedef const char *const settings[];
#define SETTINGS(...) ((settings){__VA_ARGS__, NULL})
#define DEFAULTS ((settings){NULL})

static nock_options *options_of(settings pairs)
{
    nock_options *options;
    OK(nock_options_create(NULL, &options, &test_error));
    for (; *pairs; pairs += 2)
        OK(nock_options_set_string(options, pairs[0], pairs[1], &test_error));
    return keep(options);
}

typedef struct job {
    const nock_table *table;
    const nock_options *options;
    int64_t batch_rows; /* 0 for the table's chunks */
    int64_t repeats;    /* beyond the first time */
} job;

static nock_status write_to(nock_context *ctx, job work, nock_output *output, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_writer *writer;
    TRY(nock_writer_open(ctx, output, "parquet", nock_table_schema(work.table), work.options,
                         &writer, err));
    for (int64_t i = 0; i <= work.repeats; i++) {
        nock_reader *reader;
        TRY(nock_reader_from_table(ctx, work.table, work.batch_rows, &reader, err));
        status = nock_writer_write_all(writer, reader, err);
        nock_reader_release(reader);
        TRY(status);
    }
    TRY(nock_writer_finish(writer, err));
done:
    nock_writer_release(writer);
    return status;
}

static nock_status try_write(job work, nock_buffer **out)
{
    nock_output *output;
    OK(nock_output_to_memory(NULL, &output, &test_error));
    CHECK(write_to(NULL, work, keep(output), &test_error));
    OK(nock_output_buffer(output, out, &test_error));
    keep(*out);
    return NOCK_OK;
}

static nock_buffer *written(job work)
{
    nock_buffer *bytes = NULL;
    OK(try_write(work, &bytes));
    return bytes;
}

static bool any_part(const nock_type *type, bool (*test)(const nock_type *type))
{
    for (int64_t i = 0; i < type->field_count; i++) {
        if (any_part(type_child(type, i), test))
            return true;
    }
    return test(type);
}

static bool is_foreign_to_parquet(const nock_type *type)
{
    return type->family == NOCK_FAMILY_UNION || type->family == NOCK_FAMILY_INTERVAL ||
           (type->family == NOCK_FAMILY_STRUCT && type->field_count == 0) ||
           (type->storage_id == NOCK_TYPE_FIXED_SIZE_BINARY && type->width == 0) ||
           type->scale < 0 || type->scale > type->precision;
}

static bool changes_unit(const nock_type *type)
{
    bool has_unit = type->family == NOCK_FAMILY_TIME || type->family == NOCK_FAMILY_TIMESTAMP;
    return type->storage_id == NOCK_TYPE_DATE64 || (has_unit && type->unit == NOCK_UNIT_SECOND);
}

static bool is_dictionary_of_other_than_bytes(const nock_type *type)
{
    if (type->layout != NOCK_LAYOUT_DICTIONARY)
        return false;
    nock_type_id values = type_child(type, 0)->storage_id;
    return values != NOCK_TYPE_STRING && values != NOCK_TYPE_BINARY;
}

static nock_datum *cast_to(nock_datum *column, const nock_type *type)
{
    nock_options *options = options_of(DEFAULTS);
    nock_datum *result;
    OK(nock_options_set_type(options, "target_type", type, &test_error));
    OK(nock_function_call(NULL, "cast", &column, 1, options, &result, &test_error));
    return keep(result);
}

static void check_comes_back(const layout_case *each, const nock_buffer *bytes)
{
    const nock_type *type = nock_chunked_type(each->column);
    nock_chunked *found = nock_table_column(ipc_table(memory_input(bytes)), 0);
    nock_datum *values = nock_chunked_datum(found);

    if (any_part(type, changes_unit))
        values = cast_to(values, each->spec.type);
    else if (!any_part(type, is_dictionary_of_other_than_bytes) &&
             !nock_type_equals(nock_chunked_type(found), type, false))
        fail_msg("the type came back as %s", text_of_type(nock_chunked_type(found)));
    ASSERT_SAME_VALUES(values, nock_array_datum(each->reference));
}

static const nock_options *drawn_options(uint64_t *seed)
{
    static const char *const choices[][8] = {
        {"compression", "zstd", "none", "none", "snappy", "lz4", "gzip"},
        {"column_encoding", "auto", "auto", "rle", "delta_binary_packed", "delta_byte_array",
         "byte_stream_split"},
        {"column_encoding", "auto", "delta_length_byte_array", "plain"},
        {"data_page_version", "1.0", "2.0"},
        {"max_rows_per_page", "1", "7", "64", "9999", "9999"},
        {"data_page_size", "50", "999999", "999999"},
        {"dictionary_pagesize_limit", "40", "999999"},
        {"row_group_size", "33", "9999", "9999"},
        {"row_group_bytes", "900", "999999", "999999"},
        {"store_decimal_as_integer", "true", "false"},
        {"bloom_filter", "true", "false"},
    };
    nock_options *options = options_of(DEFAULTS);
    for (int64_t i = 0; i < COUNT_OF(choices); i++) {
        int64_t count = 0;
        while (choices[i][1 + count])
            count++;
        if (random_below(seed, 3))
            OK(nock_options_set_string(options, choices[i][0],
                                       choices[i][1 + random_below(seed, count)], &test_error));
    }
    return options;
}

TEST(every_form_that_parquet_can_hold_comes_back)
{
    uint64_t seed = 5;
    int64_t trips = 0;
    for (layout_case each = all_cases(seed, 1200); next_case(&each); release_kept(NULL)) {
        job work = {table_of_column(each.column), drawn_options(&seed)};
        nock_buffer *bytes = NULL;
        nock_status status = try_write(work, &bytes);

        if (any_part(each.spec.type, is_foreign_to_parquet)) {
            FAILS(status, NOCK_ERROR_TYPE, "Parquet cannot hold");
        } else if (status != NOCK_OK && any_part(each.spec.type, changes_unit)) {
            FAILS(status, NOCK_ERROR_OVERFLOW, "out of range for Parquet");
        } else {
            OK(status);
            check_comes_back(&each, bytes);
            trips++;
        }
    }
    assert_true(trips > 700);
}

TEST(units_that_parquet_lacks_come_back_where_they_fit)
{
    nock_type *types[] = {make_timestamp(NOCK_UNIT_SECOND, "+05:30"), SIMPLE(DATE64)};
    for (int64_t i = 0; i < COUNT_OF(types); i++) {
        for (layout_case each = forms_of((column_spec){types[i], 700, .moderate = true});
             next_case(&each);)
            check_comes_back(&each, written((job){table_of_column(each.column)}));
    }
}

/* A column of each way of writing. */
static nock_table *assorted(int64_t rows)
{
    nock_type *type = STRUCT_OF(
        required_field("number", SIMPLE(INT64)), optional_field("real", SIMPLE(FLOAT32)),
        optional_field("text", SIMPLE(STRING_VIEW)),
        optional_field("flag", make_runs(SIMPLE(INT64), SIMPLE(BOOL))),
        optional_field("code", make_dictionary(SIMPLE(INT8), SIMPLE(STRING))),
        optional_field("map", make_map(SIMPLE(STRING), make_decimal(NOCK_TYPE_DECIMAL128, 30, 2))));
    return TABLE_OF(keep(generate_array((column_spec){type, rows, 3})));
}

TEST(the_bytes_depend_on_neither_threads_nor_instructions_nor_batches)
{
    job work = {assorted(20000),
                options_of(SETTINGS("max_rows_per_page", "1000", "bloom_filter", "true",
                                    "dictionary_pagesize_limit", "20000"))};
    nock_buffer *first = written(work);
    for (int setting = 0; next_setting(&setting);) {
        work.batch_rows = setting % 2 ? 0 : 37 * setting;
        nock_buffer *again = written(work);
        assert_int_equal(again->size, first->size);
        assert_true(memcmp(again->data, first->data, first->size) == 0);
    }
    ASSERT_SAME_VALUES(nock_table_datum(ipc_table(memory_input(first))),
                       nock_table_datum(work.table));
}

static nock_status replace_file(nock_context *ctx, void *state, nock_error *err)
{
    char temporary[4096];
    nock_output *output;
    write_file(scratch_path("old.parquet"), "old", 3);
    CHECK(nock_output_open(ctx, scratch_path("old.parquet"), NULL, &output, err));
    (void)snprintf(temporary, sizeof temporary, "%s", nock_output_temporary_path(output));
    nock_status status = write_to(ctx, *(job *)state, output, err);
    nock_output_release(output);

    struct stat target;
    assert_int_equal(stat(scratch_path("old.parquet"), &target), 0);
    assert_int_equal(target.st_size == 3, status != NOCK_OK);
    assert_int_not_equal(access(temporary, F_OK), 0);
    return status;
}

TEST(a_failed_allocation_leaves_the_old_file_and_no_other)
{
    job work = {assorted(40),
                options_of(SETTINGS("max_rows_per_page", "20", "row_group_size", "30",
                                    "bloom_filter.c.text", "true", "dictionary_pagesize_limit",
                                    "150", "compression", "snappy"))};
    assert_true(sweep_allocations(replace_file, &work) > 200);

    job single_rows = {TABLE_OF(keep(generate_array((column_spec){SIMPLE(INT8), 130}))), NULL, 1};
    assert_true(sweep_allocations(replace_file, &single_rows) > 130);
}

typedef struct drain {
    int64_t room;
    bool is_finished;
} drain;

static nock_status drain_write(void *state, const void *bytes, int64_t size, nock_error *err)
{
    (void)bytes;
    ((drain *)state)->room -= size;
    return ((drain *)state)->room < 0 ? error_from_errno(err, ENOSPC, "cannot write") : NOCK_OK;
}

static nock_status drain_finish(void *state, nock_error *err)
{
    (void)err;
    ((drain *)state)->is_finished = true;
    return NOCK_OK;
}

static nock_status write_to_drain(nock_context *ctx, job work, drain *sink)
{
    nock_output_callbacks callbacks = {sizeof callbacks, drain_write, drain_finish};
    nock_output *output;
    OK(nock_output_create(ctx, "out", &callbacks, sink, &output, &test_error));
    return write_to(ctx, work, keep(output), &test_error);
}

TEST(an_output_that_fails_anywhere_is_never_finished)
{
    job work = {assorted(9000),
                options_of(SETTINGS("row_group_size", "5000", "compression", "none"))};
    int64_t size = written(work)->size;
    for (int64_t part = 0; part <= 12; part++) {
        drain sink = {(size - 1) * part / 12};
        assert_refused(write_to_drain(NULL, work, &sink), ENOSPC, "out: cannot write");
        assert_false(sink.is_finished);
    }
    drain roomy = {size};
    OK(write_to_drain(NULL, work, &roomy));
    assert_true(roomy.is_finished);
}

/* The peak of memory in converting a Parquet file of so many rows. */
static int64_t conversion_peak(const nock_table *table, int64_t times)
{
    nock_context *ctx = context_with("threads", 1);
    nock_buffer *bytes =
        written((job){table, options_of(SETTINGS("row_group_size", "10000")), 0, times - 1});
    nock_output_callbacks callbacks = {sizeof callbacks, drain_write};
    drain sink = {INT64_MAX};
    nock_output *output;
    nock_reader *reader;
    nock_writer *writer;

    OK(nock_reader_open(ctx, memory_input(bytes), NULL, NULL, &reader, &test_error));
    OK(nock_output_create(ctx, "out", &callbacks, &sink, &output, &test_error));
    OK(nock_writer_open(ctx, output, "parquet", nock_reader_schema(reader),
                        options_of(SETTINGS("row_group_bytes", "500000")), &writer, &test_error));
    OK(nock_writer_write_all(writer, reader, &test_error));
    OK(nock_writer_finish(writer, &test_error));
    nock_writer_release(writer);
    nock_reader_release(reader);
    nock_output_release(output);
    return nock_context_peak_bytes(ctx);
}

TEST(converting_ten_times_the_rows_takes_the_same_memory)
{
    nock_table *table = TABLE_OF(keep(generate_array((column_spec){SIMPLE(STRING), 10000})));
    assert_in_range(conversion_peak(table, 80), 1, conversion_peak(table, 8) * 5 / 4);
}

/* Lists of `length` views each, which all show the same mebibyte. */
static nock_table *long_lists(int32_t count, int32_t length)
{
    enum { SIZE = 1 << 20 };
    nock_buffer *buffers[3] = {0};
    nock_array *items;
    OK(buffer_allocate(NULL, INT64_C(16) * count * length, &buffers[1], &test_error));
    OK(buffer_allocate(NULL, SIZE, &buffers[2], &test_error));
    memset(((nock_buffer *)keep(buffers[2]))->data, 'x', SIZE);
    for (int64_t at = 0; at < buffers[1]->size; at += 16)
        memcpy(buffers[1]->data + at, (int32_t[]){SIZE, 0x78787878, 0, 0}, 16);
    OK(nock_array_create(NULL, SIMPLE(BINARY_VIEW), 0, (int64_t)count * length, buffers, 3, NULL, 0,
                         NOCK_VALIDATE_SAFE, &items, &test_error));
    keep(buffers[1]);
    keep(items);
    return TABLE_OF(make_nested(make_fixed_list(SIMPLE(BINARY_VIEW), length), count, &items));
}

TEST(one_row_over_2_gib_is_refused)
{
    FAILS(try_write((job){long_lists(1, 2049)}, &(nock_buffer *){0}), NOCK_ERROR_LIMIT,
          "column \"c.list.element\", row 0: a row must fit one Parquet page of 2 GiB");
}

TEST(lists_over_2_gib_are_split_between_rows)
{
    nock_table *table = long_lists(700, 3);
    nock_output *output;
    nock_writer *writer;
    nock_buffer *bytes;
    nock_parquet_file *file;
    if (!test_is_full())
        skip();

    OK(nock_output_to_memory(NULL, &output, &test_error));
    OK(nock_writer_open(NULL, keep(output), "parquet", nock_table_schema(table), NULL, &writer,
                        &test_error));
    OK(nock_parquet_write_row_group(keep(writer), table, &test_error));
    OK(nock_writer_finish(writer, &test_error));
    OK(nock_output_buffer(output, &bytes, &test_error));
    OK(nock_parquet_file_open(NULL, memory_input(keep(bytes)), NULL, &file, &test_error));
    assert_int_equal(nock_parquet_file_row_group_count(keep(file)), 2);
    ASSERT_SAME_VALUES(nock_table_datum(ipc_table(memory_input(bytes))), nock_table_datum(table));
}

TEST(only_a_parquet_writer_takes_a_row_group)
{
    nock_table *table = assorted(1);
    nock_output *output;
    nock_writer *writer;
    OK(nock_output_to_memory(NULL, &output, &test_error));
    OK(nock_writer_open(NULL, keep(output), "arrows", nock_table_schema(table), NULL, &writer,
                        &test_error));
    FAILS(nock_parquet_write_row_group(keep(writer), table, &test_error), NOCK_ERROR_ARGUMENT,
          "only a writer of Parquet");
    FAILS(nock_writer_open(NULL, output, "arrows", nock_table_schema(table),
                           options_of(SETTINGS("compression", "snappy")), &writer, &test_error),
          NOCK_ERROR_ARGUMENT, "one of none, lz4, zstd, not");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_that_parquet_can_hold_comes_back),
        cmocka_unit_test(units_that_parquet_lacks_come_back_where_they_fit),
        cmocka_unit_test(the_bytes_depend_on_neither_threads_nor_instructions_nor_batches),
        cmocka_unit_test(a_failed_allocation_leaves_the_old_file_and_no_other),
        cmocka_unit_test(an_output_that_fails_anywhere_is_never_finished),
        cmocka_unit_test(converting_ten_times_the_rows_takes_the_same_memory),
        cmocka_unit_test(one_row_over_2_gib_is_refused),
        cmocka_unit_test(lists_over_2_gib_are_split_between_rows),
        cmocka_unit_test(only_a_parquet_writer_takes_a_row_group),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
