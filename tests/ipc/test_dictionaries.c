/* Dictionaries that change from batch to batch. */
#include <stdio.h>

#include "core/array.h"
#include "ipc/growing.h"
#include "ipc/message.h"
#include "support/generator.h"
#include "support/ipc_bytes.h"

static nock_type *dictionary_type(nock_type_id indices, const nock_type *values, bool ordered)
{
    nock_type *type;
    OK(nock_type_dictionary(NULL, nock_type_simple(indices), values, ordered, &type, &test_error));
    return keep(type);
}

/* One row, which refers to the last of `values`. */
static nock_array *last_of(const nock_type *type, nock_array *values)
{
    int64_t index = nock_array_length(values) - 1;
    nock_buffer *buffers[2] = {0};
    nock_array *array;
    OK(nock_buffer_copy(NULL, &index, sizeof index, &buffers[1], &test_error));
    keep(buffers[1]);
    OK(nock_array_create(NULL, type, 0, 1, buffers, 2, &values, 1, NOCK_VALIDATE_SAFE, &array,
                         &test_error));
    return keep(array);
}

/* A letter for each message: Schema, Dictionary, delta (+) or Batch. */
static const char *messages_of(const nock_buffer *stream)
{
    static char letters[32];
    nock_input *input = memory_input(stream);
    ipc_message message = {0};

    for (int i = 0;; i++) {
        OK(message_read(NULL, input, message.body_position + message.body_size, &message,
                        &test_error));
        letters[i] = "\0SDB"[message.tag];
        if (message.is_end)
            return letters;
        if (message.tag == HEADER_DICTIONARY && flat_bool(message.header, DICTIONARY_IS_DELTA))
            letters[i] = '+';
    }
}

static nock_array *dictionary_of_chunk(const nock_table *table, int64_t chunk)
{
    return nock_array_child(nock_chunked_chunk(nock_table_column(table, 0), chunk), 0);
}

#define ASSERT_STRINGS(array, ...)                                                                 \
    ASSERT_SAME_VALUES(nock_array_datum(array),                                                    \
                       nock_array_datum(ARRAY_OF(SIMPLE(STRING), __VA_ARGS__)))

TEST(a_stream_sends_a_dictionary_only_when_it_changed)
{
    nock_type *type = make_dictionary(SIMPLE(INT8), SIMPLE(STRING));
    nock_table *table = TABLE_OF(ARRAY_OF(type, "a"), ARRAY_OF(type, "a", "a"),
                                 ARRAY_OF(type, "a", "b"), ARRAY_OF(type, "c"));
    assert_string_equal(messages_of(ipc_bytes(table, AS_STREAM)), "SDBBDBDB");

    nock_buffer *bytes = ipc_bytes(table, (ipc_form){"arrows", .deltas = true});
    assert_string_equal(messages_of(bytes), "SDBB+BDB");
    nock_table *found = ipc_table(memory_input(bytes));
    ASSERT_SAME_VALUES(nock_table_datum(found), nock_table_datum(table));
    ASSERT_STRINGS(dictionary_of_chunk(found, 1), "a");
    ASSERT_STRINGS(dictionary_of_chunk(found, 2), "a", "b");
    ASSERT_STRINGS(dictionary_of_chunk(found, 3), "c");
}

static nock_buffer *stream_within(const nock_buffer *file)
{
    nock_buffer *stream;
    int32_t footer_size;
    int64_t trailer = nock_buffer_size(file) - 10;
    memcpy(&footer_size, nock_buffer_data(file) + trailer, sizeof footer_size);
    OK(nock_buffer_slice(NULL, file, 8, trailer - footer_size - 8, &stream, &test_error));
    return keep(stream);
}

TEST(a_file_merges_dictionaries_and_still_holds_a_valid_stream)
{
    nock_type *type = make_dictionary(SIMPLE(INT8), SIMPLE(STRING));
    nock_table *table =
        TABLE_OF(ARRAY_OF(type, "a"), ARRAY_OF(type, "b"), ARRAY_OF(type, "b", NULL, "a"));
    nock_buffer *file = ipc_bytes(table, AS_FILE);
    trickle pipe = {file, 7};
    nock_input *inputs[] = {memory_input(file), trickle_input(&pipe),
                            memory_input(stream_within(file))};

    for (int i = 0; i < 3; i++) {
        nock_table *found = ipc_table(inputs[i]);
        ASSERT_SAME_VALUES(nock_table_datum(found), nock_table_datum(table));
        ASSERT_STRINGS(dictionary_of_chunk(found, 2), "a", "b");
    }
    nock_table *unchanging = TABLE_OF(ARRAY_OF(type, "a"), ARRAY_OF(type, "a"));
    assert_string_equal(messages_of(stream_within(ipc_bytes(unchanging, AS_FILE))), "SDBB");
}

TEST(a_file_keeps_the_order_of_a_dictionary_or_refuses)
{
    nock_type *type = dictionary_type(NOCK_TYPE_INT8, SIMPLE(STRING), true);
    nock_table *agreeing = TABLE_OF(ARRAY_OF(type, "low", "mid"), ARRAY_OF(type, "mid", "high"));
    ASSERT_STRINGS(dictionary_of_chunk(ipc_table(memory_input(ipc_bytes(agreeing, AS_FILE))), 0),
                   "low", "mid", "high");

    nock_table *clashing = TABLE_OF(ARRAY_OF(type, "low", "high"), ARRAY_OF(type, "mid", "high"));
    nock_buffer *bytes;
    FAILS(ipc_write(NULL, clashing, AS_FILE, &bytes, &test_error), NOCK_ERROR_INVALID,
          "field \"c\": the order");
}

static nock_array *numbered_strings(int64_t count)
{
    static char storage[2000][8];
    static const char *texts[2000];
    for (int i = 0; i < count; i++) {
        (void)snprintf(storage[i], sizeof storage[i], "v%d", i);
        texts[i] = storage[i];
    }
    return parse_array(SIMPLE(STRING), texts, count);
}

TEST(a_merged_dictionary_may_fill_its_indices_but_not_outgrow_them)
{
    nock_type *type = dictionary_type(NOCK_TYPE_INT8, SIMPLE(STRING), false);
    nock_array *values = numbered_strings(129);
    nock_array *first = last_of(type, part_of(values, 0, 100));
    nock_table *full = TABLE_OF(first, last_of(type, part_of(values, 100, 28)));
    nock_buffer *bytes;

    ASSERT_SAME_VALUES(nock_table_datum(ipc_table(memory_input(ipc_bytes(full, AS_FILE)))),
                       nock_table_datum(full));
    FAILS(ipc_write(NULL, TABLE_OF(first, last_of(type, part_of(values, 100, 29))), AS_FILE, &bytes,
                    &test_error),
          NOCK_ERROR_OVERFLOW, "129 values are too many for int8");
}

TEST(many_deltas_take_memory_in_proportion_to_the_stream)
{
    enum { COUNT = 2000 };
    static nock_array *chunks[COUNT + 1];
    nock_type *type = dictionary_type(NOCK_TYPE_INT32, SIMPLE(STRING), false);
    nock_array *values = numbered_strings(COUNT);
    for (int64_t i = 0; i < COUNT; i++)
        chunks[i] = last_of(type, part_of(values, 0, i + 1));
    nock_table *table = table_of_chunks(chunks);
    nock_buffer *bytes = ipc_bytes(table, (ipc_form){"arrows", .deltas = true});
    nock_context *ctx = context_with("threads", 1);
    nock_reader *reader;
    nock_table *found;

    /* A copy of the dictionary for each batch would take 16 MB. */
    OK(nock_reader_open(ctx, memory_input(bytes), NULL, NULL, &reader, &test_error));
    OK(nock_reader_read_all(ctx, keep(reader), &found, &test_error));
    assert_true(nock_context_peak_bytes(ctx) < 4 * nock_buffer_size(bytes));
    ASSERT_SAME_VALUES(nock_table_datum(keep(found)), nock_table_datum(table));
}

TEST(earlier_states_of_a_growing_dictionary_never_change)
{
    for (int64_t i = 0; i < catalogue_count(); i++) {
        nock_type *type = keep(type_in_container(catalogue_type(i), i % 3));
        nock_array *all = keep(generate_array((column_spec){type, 45, i}));
        growing_array values = {0};
        nock_array *states[9];

        for (int64_t step = 0; step < 9; step++) {
            OK(growing_append(NULL, &values, part_of(all, 5 * step, 5), &test_error));
            OK(growing_whole(NULL, &values, &states[step], &test_error));
            keep(nock_array_retain(states[step]));
        }
        for (int64_t step = 0; step < 9; step++) {
            nock_datum *state = nock_array_datum(states[step]);
            OK(nock_datum_validate(NULL, state, NOCK_VALIDATE_FULL, &test_error));
            ASSERT_SAME_VALUES(state, nock_array_datum(part_of(all, 0, 5 * step + 5)));
        }
        growing_clear(&values);
        release_kept(NULL);
    }
}

static nock_input *without_first_dictionary(const nock_table *table)
{
    nock_buffer *stream = ipc_bytes(table, AS_STREAM);
    ipc_message message;
    nock_buffer *rest;

    OK(message_read(NULL, memory_input(stream), 0, &message, &test_error));
    OK(message_read(NULL, memory_input(stream), message.body_position, &message, &test_error));
    int64_t end = message.body_position + message.body_size;
    memmove(stream->data + end - message.position, stream->data, message.position);
    end -= message.position;
    OK(nock_buffer_slice(NULL, stream, end, stream->size - end, &rest, &test_error));
    return memory_input(keep(rest));
}

TEST(only_a_column_of_nulls_may_come_before_its_dictionary)
{
    nock_type *type = make_dictionary(SIMPLE(INT8), SIMPLE(STRING));
    nock_table *table = TABLE_OF(ARRAY_OF(type, NULL, NULL), ARRAY_OF(type, "a"));
    ASSERT_SAME_VALUES(nock_table_datum(ipc_table(without_first_dictionary(table))),
                       nock_table_datum(table));
    FAILS(ipc_read(NULL, without_first_dictionary(TABLE_OF(ARRAY_OF(type, NULL, "a"))), NULL,
                   &test_error),
          NOCK_ERROR_INVALID, "in: batch 0, column \"c\": dictionary 0 has not been given");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stream_sends_a_dictionary_only_when_it_changed),
        cmocka_unit_test(a_file_merges_dictionaries_and_still_holds_a_valid_stream),
        cmocka_unit_test(a_file_keeps_the_order_of_a_dictionary_or_refuses),
        cmocka_unit_test(a_merged_dictionary_may_fill_its_indices_but_not_outgrow_them),
        cmocka_unit_test(many_deltas_take_memory_in_proportion_to_the_stream),
        cmocka_unit_test(earlier_states_of_a_growing_dictionary_never_change),
        cmocka_unit_test(only_a_column_of_nulls_may_come_before_its_dictionary),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
