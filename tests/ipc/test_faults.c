/* Input that is cut, damaged or past a limit gets an error, quickly and with little memory. */
#include "ipc/decoder.h"
#include "ipc/flat_builder.h"
#include "support/generator.h"
#include "support/ipc_bytes.h"

static const ipc_form forms[] = {
    {"arrows", .deltas = true}, {"arrow"}, {"arrows", "lz4"}, {"arrow", "zstd"}};

static nock_table *two_batches(const nock_type *type, uint64_t seed)
{
    return TABLE_OF(keep(generate_array((column_spec){type, 9, seed})),
                    keep(generate_array((column_spec){type, 4, seed + 1})));
}

static nock_buffer *copy_of(const void *bytes, int64_t size)
{
    nock_buffer *copy;
    OK(nock_buffer_copy(NULL, bytes, size, &copy, &test_error));
    return keep(copy);
}

static bool is_between_messages(const nock_buffer *stream, int64_t position)
{
    ipc_message message = {0};
    while (message.body_position + message.body_size < position)
        OK(message_read(NULL, memory_input(stream), message.body_position + message.body_size,
                        &message, &test_error));
    return message.body_position + message.body_size == position;
}

TEST(a_cut_at_any_byte_is_an_error_unless_a_stream_ends_between_messages)
{
    for (int64_t i = 0; i < COUNT_OF(forms); i++) {
        nock_type *type = i % 3 ? SIMPLE(STRING) : make_dictionary(SIMPLE(INT8), SIMPLE(STRING));
        nock_buffer *whole = ipc_bytes(two_batches(type, 1), forms[i]);
        for (int64_t size = 3; size < whole->size; size++) {
            nock_buffer *cut = copy_of(whole->data, size);
            trickle pipe = {cut, 50};
            nock_input *inputs[] = {memory_input(cut), trickle_input(&pipe)};
            for (int kind = 0; kind < 2; kind++) {
                nock_status status = ipc_read(NULL, inputs[kind], NULL, &test_error);
                if (i % 2 == 0 && is_between_messages(whole, size))
                    OK(status);
                else
                    FAILS(status, NOCK_ERROR_INVALID, "cut short");
            }
        }
        release_kept(NULL);
    }
}

TEST(damaged_bytes_give_an_error_or_valid_data)
{
    static const uint8_t telling[] = {0, 1, 0x7f, 0x80, 0xff};
    uint64_t seed = 7;
    int64_t refused = 0;
    int64_t rounds = test_is_full() ? 3000 : 200;

    for (int64_t i = 0; i < catalogue_count(); i++) {
        nock_context *ctx = context_with("memory_limit", 64 << 20);
        nock_type *type = keep(type_in_container(catalogue_type(i), i % CONTAINER_COUNT));
        nock_buffer *whole;
        if (ipc_write(NULL, two_batches(type, i), forms[i % 4], &whole, NULL) != NOCK_OK)
            continue; /* as test_round_trip.c explains */
        keep(whole);

        for (int64_t round = 0; round < rounds; round++) {
            nock_buffer *bytes = copy_of(whole->data, whole->size);
            for (int64_t count = 1 + random_below(&seed, 2); count > 0; count--)
                bytes->data[random_below(&seed, bytes->size)] =
                    round % 2 ? telling[random_below(&seed, 5)] : (uint8_t)random_next(&seed);
            trickle source = {bytes, 300, round % 3 == 1};
            nock_input *input = round % 3 ? trickle_input(&source) : memory_input(bytes);
            nock_status status = ipc_read(ctx, input, NULL, &test_error);
            assert_int_not_equal(status, NOCK_ERROR_MEMORY);
            assert_true(status == NOCK_OK || strncmp(test_error.message, "in: ", 4) == 0);
            refused += status != NOCK_OK;
        }
        release_kept(NULL);
    }
    assert_true(refused > catalogue_count() * rounds / 4);
}

TEST(each_limit_is_named_when_it_is_passed)
{
    nock_type *deep = SIMPLE(INT64);
    for (int i = 0; i < 5; i++)
        deep = make_list(NOCK_TYPE_LIST, optional_field("item", deep));

    for (int64_t i = 0; i < COUNT_OF(forms); i++) {
        nock_input *input = memory_input(ipc_bytes(two_batches(deep, 1), forms[i]));
        OK(ipc_read(context_with("max_nesting", 5), input, NULL, &test_error));
        FAILS(ipc_read(context_with("max_nesting", 4), input, NULL, &test_error), NOCK_ERROR_LIMIT,
              "max_nesting");
        FAILS(ipc_read(context_with("max_metadata_bytes", 100), input, NULL, &test_error),
              NOCK_ERROR_LIMIT, "max_metadata_bytes");
        if (forms[i].compression)
            FAILS(ipc_read(context_with("max_frame_bytes", 16), input, NULL, &test_error),
                  NOCK_ERROR_LIMIT, "max_frame_bytes");
    }
}

/* Changes each aligned int64 that holds `from`, and says how many did. */
static int replace_number(nock_buffer *bytes, int64_t from, int64_t to)
{
    int count = 0;
    for (int64_t *word = (int64_t *)bytes->data; word < (int64_t *)bytes->data + bytes->size / 8;
         word++) {
        count += *word == from;
        *word = *word == from ? to : *word;
    }
    return count;
}

static nock_table *zeros(const nock_type *type, int64_t rows)
{
    nock_buffer *buffers[2] = {0};
    nock_array *array;
    OK(buffer_allocate(NULL, rows * nock_type_width(type), &buffers[1], &test_error));
    memset(buffers[1]->data, 0, buffers[1]->size);
    keep(buffers[1]);
    OK(nock_array_create(NULL, type, 0, rows, buffers, 2, NULL, 0, NOCK_VALIDATE_SAFE, &array,
                         &test_error));
    return TABLE_OF(keep(array));
}

TEST(a_declared_size_takes_no_memory_until_its_bytes_are_there)
{
    for (int i = 0; i < 3; i++) {
        ipc_form form = {"arrows", (const char *[]){"none", "lz4", "zstd"}[i]};
        nock_buffer *bytes = ipc_bytes(zeros(SIMPLE(INT64), 777), form);
        assert_true(replace_number(bytes, 777 * 8, 1 << 30) > 0);
        assert_true(replace_number(bytes, 777, 1 << 27) > 0);

        for (int kind = 0; kind < 2; kind++) {
            nock_context *ctx = context_with("memory_limit", 2 << 20);
            FAILS(ipc_read(ctx, trickle_input(&(trickle){bytes, 999, kind}), NULL, &test_error),
                  NOCK_ERROR_INVALID, i ? "cannot expand" : "cut short");
        }
    }
}

TEST(a_compressed_buffer_is_expanded_only_as_far_as_its_rows_need)
{
    for (int i = 2; i < 4; i++) {
        nock_buffer *bytes = ipc_bytes(zeros(SIMPLE(INT64), 500001), forms[i]);
        nock_table *found;
        assert_int_equal(replace_number(bytes, 500001, 3), 2);
        OK(ipc_read(context_with("memory_limit", 1 << 20), memory_input(bytes), &found,
                    &test_error));
        ASSERT_SAME_VALUES(nock_table_datum(keep(found)),
                           nock_table_datum(zeros(SIMPLE(INT64), 3)));
    }
}

TEST(string_data_that_shrinks_a_great_deal_is_read_whole)
{
    static char long_text[400000];
    memset(long_text, 'x', sizeof long_text - 1);
    nock_table *table = TABLE_OF(ARRAY_OF(SIMPLE(STRING), "a", long_text, "z"));
    for (int i = 2; i < 4; i++)
        ASSERT_SAME_VALUES(nock_table_datum(ipc_table(memory_input(ipc_bytes(table, forms[i])))),
                           nock_table_datum(table));
}

/* Frames the FlatBuffer in `metadata`, and adds it to `stream`. */
static void add_message(text *stream, text *metadata)
{
    flat_end(metadata);
    text_append(stream, (int32_t[]){IPC_CONTINUATION, (int32_t)metadata->length}, 8);
    text_append(stream, metadata->data, metadata->length);
    text_clear(metadata);
}

static nock_input *input_of_text(text *stream)
{
    nock_buffer *bytes;
    OK(text_finish(stream, &bytes, &test_error));
    return memory_input(keep(bytes));
}

TEST(fields_that_share_their_children_cannot_multiply)
{
    text out = text_growing(NULL);
    text stream = text_growing(NULL);
    flat_slot message[] = {{2, VERSION_5}, {1, HEADER_SCHEMA}, FLAT_LINK};
    flat_slot schema[] = {[SCHEMA_FIELDS] = FLAT_LINK};
    flat_put_table(&out, flat_begin(&out), message, COUNT_OF(message));
    flat_put_table(&out, message[MESSAGE_HEADER].link, schema, COUNT_OF(schema));

    int64_t link = schema[SCHEMA_FIELDS].link;
    for (int depth = 0; depth < 60; depth++) {
        flat_slot field[] = {[FIELD_TAG] = {1, IPC_TAG_STRUCT}, [FIELD_CHILDREN] = FLAT_LINK};
        int64_t pair = flat_put_links(&out, link, 2);
        flat_put_table(&out, pair, field, COUNT_OF(field));
        uint32_t *offsets = (uint32_t *)(out.data + pair);
        offsets[1] = offsets[0] - 4;
        link = field[FIELD_CHILDREN].link;
    }
    flat_put_links(&out, link, 0);
    add_message(&stream, &out);
    FAILS(
        ipc_read(context_with("memory_limit", 1 << 20), input_of_text(&stream), NULL, &test_error),
        NOCK_ERROR_INVALID, "damaged");
}

TEST(the_codec_of_arrow_0_17_is_found_in_the_message_metadata)
{
    nock_table *table = TABLE_OF(ARRAY_OF(SIMPLE(INT32), "1", "2", "3"));
    nock_buffer *modern = ipc_bytes(table, (ipc_form){"arrows", "zstd"});
    text out = text_growing(NULL);
    text stream = text_growing(NULL);
    ipc_message batch;
    OK(message_read(NULL, memory_input(modern), 0, &batch, &test_error));
    OK(message_read(NULL, memory_input(modern), batch.body_position, &batch, &test_error));

    flat_slot message[] = {
        {2, VERSION_4}, {1, HEADER_BATCH}, FLAT_LINK, {8, batch.body_size}, FLAT_LINK};
    flat_slot header[] = {{8, 3}, FLAT_LINK, FLAT_LINK};
    flat_slot pair[] = {FLAT_LINK, FLAT_LINK};
    flat_put_table(&out, flat_begin(&out), message, COUNT_OF(message));
    flat_put_table(&out, message[MESSAGE_HEADER].link, header, COUNT_OF(header));
    for (int slot = BATCH_NODES; slot <= BATCH_BUFFERS; slot++) {
        flat_vector items = flat_items(batch.header, slot, 16);
        flat_put_items(&out, header[slot].link, items.reader->bytes + items.position, items.count,
                       16);
    }
    flat_put_table(&out, flat_put_links(&out, message[MESSAGE_METADATA].link, 1), pair, 2);
    flat_put_string(&out, pair[PAIR_KEY].link, "ARROW:experimental_compression", 30);
    flat_put_string(&out, pair[PAIR_VALUE].link, "ZSTD", 4);

    text_append(&stream, modern->data, batch.position);
    add_message(&stream, &out);
    text_append(&stream, modern->data + batch.body_position, batch.body_size);
    ASSERT_SAME_VALUES(nock_table_datum(ipc_table(input_of_text(&stream))),
                       nock_table_datum(table));
}

static void assert_swaps(const nock_type *type, const char *big, const char *little, int64_t size)
{
    nock_array *array;
    OK(array_new(NULL, type, size / nock_type_width(type), 0, &array, &test_error));
    array_adopt_buffer(keep(array), BUFFER_VALUES, nock_buffer_retain(copy_of(big, size)));
    OK(swap_buffer(NULL, array, BUFFER_VALUES, &test_error));
    assert_memory_equal(array->buffers[BUFFER_VALUES].data, little, size);
}

/* The types that Arrow's big-endian files predate. */
TEST(big_endian_values_are_swapped_by_their_parts)
{
    assert_swaps(SIMPLE(STRING_VIEW), "\0\0\0\14twelve bytes", "\14\0\0\0twelve bytes", 16);
    assert_swaps(SIMPLE(STRING_VIEW), "\0\0\1\0text\0\0\0\2\0\0\0\3",
                 "\0\1\0\0text\2\0\0\0\3\0\0\0", 16);
    assert_swaps(SIMPLE(MONTH_DAY_NANO_INTERVAL), "abcdefghijklmnop", "dcbahgfeponmlkji", 16);
    assert_swaps(make_decimal(NOCK_TYPE_DECIMAL32, 5, 0), "abcdefgh", "dcbahgfe", 8);
    assert_swaps(SIMPLE(FLOAT16), "abcd", "badc", 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_at_any_byte_is_an_error_unless_a_stream_ends_between_messages),
        cmocka_unit_test(damaged_bytes_give_an_error_or_valid_data),
        cmocka_unit_test(each_limit_is_named_when_it_is_passed),
        cmocka_unit_test(a_declared_size_takes_no_memory_until_its_bytes_are_there),
        cmocka_unit_test(a_compressed_buffer_is_expanded_only_as_far_as_its_rows_need),
        cmocka_unit_test(string_data_that_shrinks_a_great_deal_is_read_whole),
        cmocka_unit_test(fields_that_share_their_children_cannot_multiply),
        cmocka_unit_test(the_codec_of_arrow_0_17_is_found_in_the_message_metadata),
        cmocka_unit_test(big_endian_values_are_swapped_by_their_parts),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
