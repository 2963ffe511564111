/* How the reader uses its input: copies, chosen columns, pipes, random access and threads. */
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <nock/options.h>

#include "base/buffer.h"
#include "io/input.h"
#include "support/generator.h"
#include "support/ipc_bytes.h"

static const ipc_form forms[] = {{"arrow"}, {"arrows"}, {"arrow", "zstd"}, {"arrows", "lz4"}};

/* The columns: a string, an int64, a dictionary and a view. */
static nock_table *wide_table(int64_t rows)
{
    nock_type *type =
        STRUCT_OF(optional_field("s", SIMPLE(STRING)), optional_field("n", SIMPLE(INT64)),
                  optional_field("d", make_dictionary(SIMPLE(INT8), SIMPLE(STRING))),
                  optional_field("v", SIMPLE(STRING_VIEW)));
    nock_array *array = keep(generate_array((column_spec){type, rows, 5, NULLS_NONE}));
    nock_batch *batch;
    nock_table *table;
    OK(nock_batch_from_struct(NULL, array, NULL, &batch, &test_error));
    OK(nock_table_from_batches(NULL, nock_batch_schema(keep(batch)), &batch, 1, &table,
                               &test_error));
    return keep(table);
}

static nock_table *columns_of(const nock_table *table, const int64_t *indices, int64_t count)
{
    nock_table *chosen;
    OK(nock_table_select(NULL, table, indices, count, &chosen, &test_error));
    return keep(chosen);
}

static nock_reader *reader_of(nock_context *ctx, nock_input *input)
{
    nock_reader *reader;
    OK(nock_reader_open(ctx, input, NULL, NULL, &reader, &test_error));
    return keep(reader);
}

static void assert_rest_is(nock_reader *reader, const nock_table *table, int64_t first_row)
{
    nock_table *found;
    nock_table *expected;
    OK(nock_reader_read_all(NULL, reader, &found, &test_error));
    OK(nock_table_slice(NULL, table, first_row, INT64_MAX, &expected, &test_error));
    ASSERT_SAME_VALUES(nock_table_datum(keep(found)), nock_table_datum(keep(expected)));
}

static void skip_batches(nock_reader *reader, int64_t count)
{
    for (nock_batch *batch; count-- > 0; nock_batch_release(batch))
        OK(nock_reader_next(reader, &batch, &test_error));
}

TEST(large_and_small_batches_read_alike_from_every_kind_of_input)
{
    nock_table *table = wide_table(30000);
    nock_context *ctx = context_with("threads", 4);
    for (int64_t i = 0; i < 2 * COUNT_OF(forms); i++) {
        ipc_form form = forms[i / 2];
        form.max_rows = i % 2 ? 20000 : 200;
        nock_buffer *bytes = ipc_bytes(table, form);
        assert_rest_is(reader_of(ctx, file_input(bytes, false)), table, 0);
        assert_rest_is(reader_of(ctx, trickle_input(&(trickle){bytes, 5000, i % 4 == 1})), table,
                       0);
    }
}

static void assert_lies_within(const nock_array *array, const nock_buffer *whole)
{
    for (int64_t i = 0; i < array->buffer_count; i++) {
        const uint8_t *data = array->buffers[i].data;
        assert_true(!data || (data >= whole->data && data < whole->data + whole->size));
    }
    for (int64_t i = 0; i < array->datum.type->field_count; i++)
        assert_lies_within(array->children[i], whole);
}

TEST(mapped_files_and_memory_are_not_copied)
{
    for (int i = 0; i < 4; i++) {
        nock_buffer *bytes = ipc_bytes(wide_table(100), forms[i % 2]);
        nock_input *input = i / 2 ? file_input(bytes, true) : memory_input(bytes);
        nock_table *table = ipc_table(input);
        for (int64_t column = 0; column < 4; column++)
            assert_lies_within(nock_chunked_chunk(nock_table_column(table, column), 0),
                               i / 2 ? input->memory : bytes);
    }
}

TEST(bytes_at_an_odd_address_can_be_read)
{
    nock_table *table = wide_table(100);
    nock_buffer *bytes = ipc_bytes(table, AS_FILE);
    nock_buffer *room;
    nock_buffer *odd;
    OK(buffer_allocate(NULL, bytes->size + 1, &room, &test_error));
    memcpy(room->data + 1, bytes->data, bytes->size);
    OK(nock_buffer_slice(NULL, keep(room), 1, bytes->size, &odd, &test_error));
    assert_rest_is(reader_of(NULL, memory_input(keep(odd))), table, 0);
}

TEST(only_the_chosen_columns_are_read)
{
    nock_table *table = wide_table(20000);
    for (int i = 0; i < 2; i++) {
        trickle source = {ipc_bytes(table, forms[i]), INT64_MAX, true};
        nock_reader *reader = reader_of(NULL, trickle_input(&source));
        OK(nock_reader_select(reader, (int64_t[]){1, 1}, 2, &test_error));
        assert_rest_is(reader, columns_of(table, (int64_t[]){1, 1}, 2), 0);
        assert_in_range(source.given, 8 * 20000, 8 * 20000 + 32768);
    }
}

TEST(a_fault_in_a_column_that_is_left_out_goes_unseen)
{
    nock_type *types[] = {SIMPLE(STRING), make_dictionary(SIMPLE(INT8), SIMPLE(STRING))};
    for (int i = 0; i < 4; i++) {
        nock_buffer *bytes = ipc_bytes(TABLE_OF(ARRAY_OF(types[i / 2], "a", "MARK")), forms[i % 2]);
        *(uint8_t *)memmem(bytes->data, bytes->size, "MARK", 4) = 0xff;
        FAILS(ipc_read(NULL, memory_input(bytes), NULL, &test_error), NOCK_ERROR_INVALID,
              i / 2 ? "in: dictionary 0 (of \"c\"), row 1: "
                    : "in: batch 0, column \"c\", row 1: ");

        nock_reader *reader = reader_of(NULL, memory_input(bytes));
        nock_batch *batch;
        OK(nock_reader_select(reader, NULL, 0, &test_error));
        OK(nock_reader_next(reader, &batch, &test_error));
        assert_int_equal(nock_batch_length(keep(batch)), 2);
    }
}

TEST(columns_can_be_chosen_again_between_batches)
{
    nock_table *table = wide_table(400);
    for (int i = 0; i < 4; i++) {
        trickle source = {ipc_bytes(table, (ipc_form){forms[i % 2].format, .max_rows = 10}), 99,
                          i / 2};
        nock_reader *reader = reader_of(context_with("threads", 4), trickle_input(&source));
        OK(nock_reader_select(reader, (int64_t[]){3, 2, 0}, 3, &test_error));
        skip_batches(reader, 9);
        OK(nock_reader_select(reader, (int64_t[]){1, 0}, 2, &test_error));
        assert_rest_is(reader, columns_of(table, (int64_t[]){2, 3}, 2), 90);
    }
}

TEST(the_batches_before_a_damaged_one_arrive_and_a_file_reads_past_it)
{
    nock_table *table = TABLE_OF(ARRAY_OF(SIMPLE(STRING), "0", "1", "2", "3", "4", "MARK", "6"));
    nock_buffer *bytes = ipc_bytes(table, (ipc_form){"arrow", .max_rows = 1});
    *(uint8_t *)memmem(bytes->data, bytes->size, "MARK", 4) = 0xff;
    nock_reader *reader = reader_of(context_with("threads", 4), memory_input(bytes));
    nock_ipc_file *file;
    nock_batch *batch;

    skip_batches(reader, 5);
    FAILS(nock_reader_next(reader, &batch, &test_error), NOCK_ERROR_INVALID, "in: batch 5, column");

    trickle pipe = {bytes, 3};
    OK(nock_ipc_file_open(NULL, trickle_input(&pipe), NULL, &file, &test_error));
    assert_int_equal(nock_ipc_file_batch_count(file), 7);
    assert_true(nock_schema_equals(nock_ipc_file_schema(file), nock_table_schema(table), true));
    FAILS(nock_ipc_file_read_batch(file, 5, &batch, &test_error), NOCK_ERROR_INVALID, "batch 5");
    FAILS(nock_ipc_file_read_batch(file, 7, &batch, &test_error), NOCK_ERROR_INDEX, "batch 7");
    OK(nock_ipc_file_read_batch(file, 6, &batch, &test_error));
    nock_ipc_file_release(file);
    assert_string_equal(text_of_row(nock_batch_column(keep(batch), 0), 0), "6");
}

TEST(small_batches_share_their_reads)
{
    trickle source = {ipc_bytes(wide_table(2000), (ipc_form){"arrow", .max_rows = 2}), INT64_MAX,
                      true};
    ipc_table(trickle_input(&source));
    assert_true(source.calls < 30);
}

TEST(a_plain_file_on_a_pipe_is_not_held_in_memory)
{
    nock_table *table = columns_of(wide_table(20000), (int64_t[]){0, 1}, 2);
    trickle pipe = {ipc_bytes(table, (ipc_form){"arrow", .max_rows = 100}), INT64_MAX};
    nock_reader *reader = reader_of(NULL, trickle_input(&pipe));
    skip_batches(reader, 1);
    assert_true(pipe.given < pipe.bytes->size / 50);
    assert_rest_is(reader, table, 100);
}

typedef struct pipe_feed {
    const nock_table *table;
    nock_output *output;
    nock_status status;
} pipe_feed;

static void *feed_pipe(void *state)
{
    pipe_feed *feed = state;
    for (int i = 0; i < 2 && feed->status == NOCK_OK; i++) {
        nock_buffer *bytes;
        feed->status = ipc_write(NULL, feed->table, AS_STREAM, &bytes, NULL);
        if (bytes)
            feed->status = nock_output_write(feed->output, bytes->data, bytes->size, NULL);
        nock_buffer_release(bytes);
    }
    nock_output_release(feed->output);
    return NULL;
}

TEST(two_streams_follow_each_other_through_a_pipe_that_does_not_block)
{
    pipe_feed feed = {wide_table(20000)};
    nock_input *input;
    pthread_t thread;
    int ends[2];

    assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
    OK(nock_input_from_descriptor(NULL, ends[0], NULL, NULL, &input, &test_error));
    OK(nock_output_from_descriptor(NULL, ends[1], NULL, &feed.output, &test_error));
    close(ends[0]);
    close(ends[1]);
    assert_int_equal(pthread_create(&thread, NULL, feed_pipe, &feed), 0);
    keep(input);
    for (int stream = 0; stream < 2; stream++) {
        nock_reader *reader;
        OK(nock_reader_open(NULL, input, "arrows", NULL, &reader, &test_error));
        assert_rest_is(keep(reader), feed.table, 0);
    }
    pthread_join(thread, NULL);
    assert_int_equal(feed.status, NOCK_OK);
}

TEST(cancelling_stops_a_reader_and_a_writer)
{
    nock_context *ctx = context_with("threads", 2);
    nock_table *table = wide_table(10);
    nock_reader *reader = reader_of(ctx, memory_input(ipc_bytes(table, AS_STREAM)));
    nock_batch *batch;
    nock_buffer *bytes;

    nock_context_set_cancelled(ctx, true);
    FAILS(nock_reader_next(reader, &batch, &test_error), NOCK_ERROR_CANCELLED, "cancel");
    FAILS(ipc_write(ctx, table, AS_FILE, &bytes, &test_error), NOCK_ERROR_CANCELLED, "cancel");
}

static nock_status read_from_path(nock_context *ctx, void *path, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_input *input;
    nock_ipc_file *file = NULL;
    nock_batch *batch = NULL;

    TRY(nock_input_open(ctx, path, NULL, &input, err));
    TRY(ipc_read(ctx, input, NULL, err));
    TRY(nock_ipc_file_open(ctx, input, NULL, &file, err));
    TRY(nock_ipc_file_read_batch(file, 1, &batch, err));
done:
    nock_batch_release(batch);
    nock_ipc_file_release(file);
    nock_input_release(input);
    return status;
}

TEST(each_failed_allocation_is_a_clean_error)
{
    nock_buffer *bytes = ipc_bytes(wide_table(40), (ipc_form){"arrow", "zstd", .max_rows = 10});
    const char *path = nock_input_name(file_input(bytes, false));
    assert_true(sweep_allocations(read_from_path, (void *)path) > 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(large_and_small_batches_read_alike_from_every_kind_of_input),
        cmocka_unit_test(mapped_files_and_memory_are_not_copied),
        cmocka_unit_test(bytes_at_an_odd_address_can_be_read),
        cmocka_unit_test(only_the_chosen_columns_are_read),
        cmocka_unit_test(a_fault_in_a_column_that_is_left_out_goes_unseen),
        cmocka_unit_test(columns_can_be_chosen_again_between_batches),
        cmocka_unit_test(the_batches_before_a_damaged_one_arrive_and_a_file_reads_past_it),
        cmocka_unit_test(small_batches_share_their_reads),
        cmocka_unit_test(a_plain_file_on_a_pipe_is_not_held_in_memory),
        cmocka_unit_test(two_streams_follow_each_other_through_a_pipe_that_does_not_block),
        cmocka_unit_test(cancelling_stops_a_reader_and_a_writer),
        cmocka_unit_test(each_failed_allocation_is_a_clean_error),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
