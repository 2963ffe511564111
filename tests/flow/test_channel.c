/* Channels of each kind, and merging them. test_wire.py is a peer that misbehaves. */
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include <nock/channel.h>
#include <nock/format.h>
#include <nock/shuffle.h>

#include "core/datum.h"
#include "flow/channel/frame.h"
#include "flow/channel/ring.h"
#include "flow/channel/socket.h"
#include "support/events.h"
#include "support/generator.h"

typedef enum transport { IN_PROCESS, DESCRIPTOR, UNIX_SOCKET, TCP, TRANSPORTS } transport;

static nock_inbox *inbox_of(const char *settings)
{
    nock_inbox *inbox;
    OK(nock_inbox_create(NULL, NULL, settings ? options_of(settings) : NULL, &inbox, &test_error));
    return inbox;
}

static nock_operator *sender_to(nock_inbox *inbox, transport kind, const nock_schema *schema,
                                const char *settings)
{
    const nock_options *options = settings ? options_of(settings) : NULL;
    nock_operator *sender;
    char address[64] = "tcp://127.0.0.1:0";
    int ends[2];

    if (kind == IN_PROCESS) {
        OK(nock_channel_in_process(NULL, inbox, schema, options, &sender, &test_error));
    } else if (kind == DESCRIPTOR) {
        assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
        OK(nock_channel_from_descriptor(NULL, ends[0], schema, options, &sender, &test_error));
        OK(nock_inbox_add_descriptor(inbox, ends[1], &test_error));
        close(ends[0]);
        close(ends[1]);
    } else {
        if (kind == UNIX_SOCKET)
            (void)snprintf(address, sizeof address, "unix:/tmp/nock-channel-%d", getpid());
        if (!nock_inbox_address(inbox))
            OK(nock_inbox_listen(inbox, address, &test_error));
        OK(nock_channel_connect(NULL, nock_inbox_address(inbox), schema, options, &sender,
                                &test_error));
        OK(nock_inbox_accept(inbox, &test_error));
    }
    return sender;
}

static nock_status next_batch(nock_inbox *inbox, nock_event *event, nock_batch **batch)
{
    int64_t value;
    return nock_inbox_next(inbox, -1, event, batch, &value, &test_error);
}

/* All that the inbox can give now. */
static const char *drained(nock_inbox *inbox)
{
    event_log log = {0};
    for (nock_event event = NOCK_EVENT_IDLE; event != NOCK_EVENT_END;) {
        nock_batch *batch;
        int64_t value;
        OK(nock_inbox_next(inbox, 0, &event, &batch, &value, &test_error));
        if (event == NOCK_EVENT_NONE)
            break;
        log_event(&log, event, batch, value);
        nock_batch_release(batch);
    }
    return take_events(&log);
}

typedef struct sending {
    nock_operator *sender;
    const nock_chunked *column;
    int repeats;
} sending;

static void *send_chunks(void *state)
{
    const sending *job = state;
    for (int64_t i = 0; i < job->column->count * job->repeats; i++) {
        nock_array *const *chunk = &job->column->chunks[i % job->column->count];
        nock_batch *batch;
        OK(nock_batch_create(NULL, nock_operator_input_schema(job->sender), (*chunk)->datum.length,
                             chunk, &batch, &test_error));
        OK(nock_operator_push(job->sender, NOCK_EVENT_BATCH, batch, 0, &test_error));
        nock_batch_release(batch);
    }
    OK(PUSH(job->sender, END, 0));
    nock_operator_release(job->sender);
    return NULL;
}

static void check_passes(const nock_chunked *column, transport kind, int repeats,
                         const char *settings)
{
    nock_field *field = optional_field("c", column->datum.type);
    nock_schema *schema;
    nock_inbox *inbox = inbox_of("window_bytes=1000");
    nock_event event;
    nock_batch *batch;
    pthread_t thread;

    OK(nock_schema_create(NULL, &field, 1, NULL, &schema, &test_error));
    sending job = {sender_to(inbox, kind, keep(schema), settings), column, repeats};
    assert_true(nock_schema_equals(nock_inbox_schema(inbox), schema, true));
    assert_int_equal(pthread_create(&thread, NULL, send_chunks, &job), 0);
    for (int64_t i = 0; i < column->count * repeats; i++) {
        const nock_array *chunk = column->chunks[i % column->count];
        OK(next_batch(inbox, &event, &batch));
        ASSERT_SAME_VALUES(&batch->columns[0]->datum, &chunk->datum);
        assert_int_equal(batch->columns[0] == chunk, kind == IN_PROCESS);
        nock_batch_release(batch);
    }
    OK(next_batch(inbox, &event, &batch));
    assert_int_equal(event, NOCK_EVENT_END);
    pthread_join(thread, NULL);
    nock_inbox_release(inbox);
}

TEST(every_layout_passes)
{
    int count = 0;
    for (layout_case each = all_cases(3, 200); next_case(&each); count++)
        check_passes(each.column, DESCRIPTOR, 1, count % 3 ? NULL : "compression=lz4");
}

TEST(a_batch_larger_than_the_window_passes)
{
    nock_array *large = keep(generate_array((column_spec){SIMPLE(STRING), 60000, 1}));
    for (transport kind = IN_PROCESS; kind < TRANSPORTS; kind++)
        check_passes(CHUNKS(slice_of(large, 5, 3), large, slice_of(large, 1, 9000)), kind, 3, NULL);
}

TEST(batches_keep_their_values_while_the_ring_goes_round)
{
    enum { BATCHES = 40 };
    nock_array *large = keep(generate_array((column_spec){SIMPLE(STRING), 30000, 1}));
    nock_chunked *column = CHUNKS(large, slice_of(large, 7, 20001));
    nock_inbox *inbox = keep(inbox_of(NULL));
    sending job = {sender_to(inbox, DESCRIPTOR, schema_from("c: string"), NULL), column,
                   BATCHES / 2};
    nock_batch *batches[BATCHES + 1];
    nock_event event;
    pthread_t thread;
    int64_t bytes = 0;

    assert_int_equal(pthread_create(&thread, NULL, send_chunks, &job), 0);
    for (int i = 0; i <= BATCHES; i++)
        OK(next_batch(inbox, &event, &batches[i]));
    pthread_join(thread, NULL);
    for (int i = 0; i < BATCHES; i++) {
        bytes += nock_datum_byte_size(&batches[i]->datum);
        ASSERT_SAME_VALUES(&batches[i]->columns[0]->datum, &column->chunks[i % 2]->datum);
        nock_batch_release(batches[i]);
    }
    assert_true(bytes / RING_BYTES >= 2);
}

TEST(a_sender_waits_for_credit)
{
    for (transport kind = IN_PROCESS; kind <= DESCRIPTOR; kind++) {
        nock_inbox *inbox = keep(inbox_of("window_bytes=1"));
        nock_operator *sender = keep(sender_to(inbox, kind, schema_from("n: int8"), "timeout=0.2"));

        OK(PUSH_ROWS(sender, "1"));
        OK(PUSH(sender, BARRIER, 1));
        assert_string_equal(drained(inbox), "(1) barrier 1");
        OK(PUSH_ROWS(sender, "2"));
        assert_int_equal(PUSH_ROWS(sender, "3"), NOCK_ERROR_IO);
        assert_int_equal(test_error.system_code, ETIMEDOUT);
        FAILS(PUSH(sender, END, 0), NOCK_ERROR_IO, "waiting for credit");
    }
}

TEST(a_cut_is_never_a_clean_end)
{
    for (transport kind = IN_PROCESS; kind < TRANSPORTS; kind++) {
        nock_inbox *inbox = inbox_of(NULL);
        nock_operator *sender = sender_to(inbox, kind, schema_from("n: int8"), NULL);
        nock_event event;
        nock_batch *batch;

        OK(PUSH_ROWS(sender, "1"));
        OK(next_batch(inbox, &event, &batch));
        nock_batch_release(batch);
        nock_operator_release(sender);
        FAILS(next_batch(inbox, &event, &batch), NOCK_ERROR_IO, "channel input 0: ");
        FAILS(next_batch(inbox, &event, &batch), NOCK_ERROR_IO, "before");
        nock_inbox_release(inbox);

        inbox = inbox_of(NULL);
        sender = keep(sender_to(inbox, kind, schema_from("n: int8"), NULL));
        nock_inbox_release(inbox);
        FAILS(PUSH(sender, END, 0), NOCK_ERROR_IO, "");
    }
}

typedef struct merge {
    nock_inbox *inbox;
    nock_operator *a, *b, *c;
} merge;

/* Only `b` uses a socket, so the others can end without a second thread. */
static merge three_inputs(const char *settings)
{
    nock_schema *schema = schema_from("n: int8");
    merge made = {keep(inbox_of(settings))};
    made.a = keep(sender_to(made.inbox, IN_PROCESS, schema, NULL));
    made.b = keep(sender_to(made.inbox, DESCRIPTOR, schema, NULL));
    made.c = keep(sender_to(made.inbox, IN_PROCESS, schema, NULL));
    return made;
}

#define STEP(push, expected)                                                                       \
    do {                                                                                           \
        OK(push);                                                                                  \
        assert_string_equal(drained(m.inbox), expected);                                           \
    } while (0)

TEST(the_watermark_is_the_least_of_those_that_are_not_idle)
{
    merge m = three_inputs(NULL);
    STEP(PUSH(m.a, WATERMARK, 30), "");
    STEP(PUSH(m.b, WATERMARK, 20), "");
    STEP(PUSH(m.c, WATERMARK, 10), "watermark 10");
    STEP(PUSH(m.c, IDLE, 0), "watermark 20");
    STEP(PUSH(m.b, IDLE, 0), "watermark 30");
    STEP(PUSH(m.a, IDLE, 0), "idle");
    STEP(PUSH(m.c, WATERMARK, 15), "watermark 30");
    STEP(PUSH(m.a, WATERMARK, 50), "");
    STEP(PUSH_ROWS(m.b, "1"), "(1)");
    STEP(PUSH(m.c, END, 0), "");
    STEP(PUSH(m.b, WATERMARK, 60), "watermark 50");
    STEP(PUSH(m.a, END, 0), "watermark 60");
}

TEST(barriers_are_aligned)
{
    merge m = three_inputs(NULL);
    STEP(PUSH(m.b, BARRIER, 1), "");
    STEP(PUSH_ROWS(m.b, "9"), "");
    STEP(PUSH_ROWS(m.a, "1"), "(1)");
    STEP(PUSH(m.a, BARRIER, 1), "");
    STEP(PUSH(m.c, IDLE, 0), "");
    STEP(PUSH(m.c, BARRIER, 1), "barrier 1 (9)");

    /* One that an input skips is given up, and one that has ended is not waited for. */
    STEP(PUSH(m.a, BARRIER, 2), "");
    STEP(PUSH_ROWS(m.a, "2"), "");
    STEP(PUSH(m.b, BARRIER, 3), "(2)");
    STEP(PUSH(m.c, BARRIER, 2), "");
    STEP(PUSH(m.a, BARRIER, 3), "");
    STEP(PUSH(m.c, END, 0), "barrier 3");
}

TEST(only_an_idle_or_held_input_may_be_silent)
{
    merge m = three_inputs("timeout=0.1");
    nock_event event;
    nock_batch *batch;
    int64_t value;

    OK(PUSH(m.a, BARRIER, 1));
    OK(PUSH(m.b, IDLE, 0));
    OK(PUSH(m.c, IDLE, 0));
    OK(nock_inbox_next(m.inbox, 250, &event, &batch, &value, &test_error));
    assert_int_equal(event, NOCK_EVENT_NONE);
    OK(PUSH(m.b, WATERMARK, 1));
    FAILS(next_batch(m.inbox, &event, &batch), NOCK_ERROR_IO,
          "input 1: waiting for its next event");
}

TEST(a_refused_peer_leaves_the_inbox_usable)
{
    nock_inbox *inbox = keep(inbox_of("token=sesame"));
    nock_schema *schema = schema_from("n: int8");
    nock_operator *good = keep(sender_to(inbox, TCP, schema, "token=sesame"));
    const char *const tokens[] = {"token=", "token=sesam", "token=sesame!", "token=sesame"};

    for (int i = 0; i < 4; i++) {
        nock_operator *bad;
        OK(nock_channel_connect(NULL, nock_inbox_address(inbox),
                                i < 3 ? schema : schema_from("n: int16"), options_of(tokens[i]),
                                &bad, &test_error));
        FAILS(nock_inbox_accept(inbox, &test_error), i < 3 ? NOCK_ERROR_INVALID : NOCK_ERROR_TYPE,
              i < 3 ? "token is wrong" : "int16");
        keep(bad);
        FAILS(PUSH_ROWS(bad, "1"), NOCK_ERROR_IO, "never accepted");
    }
    OK(PUSH(good, BARRIER, 1));
    nock_event event;
    nock_batch *batch;
    OK(next_batch(inbox, &event, &batch));
    assert_int_equal(event, NOCK_EVENT_BARRIER);
}

TEST(listening_beyond_loopback_needs_an_option_and_a_token)
{
    const char *const settings[] = {NULL, "allow_remote=true", "token=x"};
    const char *const misspelt[] = {"127.0.0.1:80", "tcp://127.0.0.1", "tcp://127.0.0.1:70000",
                                    "tcp://:80", "unix:"};

    for (int64_t i = 0; i < COUNT_OF(settings); i++)
        FAILS(nock_inbox_listen(keep(inbox_of(settings[i])), "tcp://0.0.0.0:0", &test_error),
              NOCK_ERROR_ARGUMENT, "allow_remote and token");
    for (int64_t i = 0; i < COUNT_OF(misspelt); i++)
        FAILS(nock_inbox_listen(keep(inbox_of(NULL)), misspelt[i], &test_error),
              NOCK_ERROR_ARGUMENT, misspelt[i]);
}

TEST(a_wait_can_be_cancelled)
{
    nock_context *ctx;
    nock_inbox *inbox;

    OK(nock_context_create(NULL, NULL, NULL, &ctx, &test_error));
    OK(nock_inbox_create(ctx, NULL, NULL, &inbox, &test_error));
    OK(nock_inbox_listen(inbox, "tcp://127.0.0.1:0", &test_error));
    nock_context_set_cancelled(ctx, true);
    FAILS(nock_inbox_accept(inbox, &test_error), NOCK_ERROR_CANCELLED, "");
    nock_inbox_release(inbox);
    nock_context_release(ctx);
}

static nock_status pass_one_batch(nock_context *ctx, void *batch, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_inbox *inbox = NULL;
    nock_operator *senders[2] = {0};
    int ends[2];

    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    TRY(nock_inbox_create(ctx, NULL, NULL, &inbox, err));
    TRY(nock_channel_from_descriptor(ctx, ends[0], nock_batch_schema(batch), NULL, &senders[0],
                                     err));
    TRY(nock_inbox_add_descriptor(inbox, ends[1], err));
    TRY(nock_channel_in_process(ctx, inbox, nock_batch_schema(batch), NULL, &senders[1], err));
    for (int i = 0; i < 2; i++) {
        nock_event event;
        nock_batch *found;
        int64_t value;
        TRY(nock_operator_push(senders[i], NOCK_EVENT_BATCH, batch, 0, err));
        TRY(nock_inbox_next(inbox, -1, &event, &found, &value, err));
        nock_batch_release(found);
    }
done:
    nock_operator_release(senders[0]);
    nock_operator_release(senders[1]);
    nock_inbox_release(inbox);
    close(ends[0]);
    close(ends[1]);
    return status;
}

TEST(each_allocation_may_fail)
{
    nock_schema *schema = schema_from("k: dictionary<values=string, indices=int8, ordered=0>");
    assert_true(sweep_allocations(pass_one_batch, batch_from(schema, "a, b")) > 30);
}

TEST(an_input_is_not_blamed_for_the_callers_absence)
{
    nock_inbox *inbox = keep(inbox_of("timeout=0.4"));
    nock_operator *sender = keep(sender_to(inbox, DESCRIPTOR, schema_from("n: int8"), NULL));
    nock_event event;
    nock_batch *batch;
    int64_t value;

    assert_string_equal(drained(inbox), "");
    usleep(450000);
    assert_string_equal(drained(inbox), "");
    OK(PUSH(sender, BARRIER, 1));
    assert_string_equal(drained(inbox), "barrier 1");

    /* A caller that only ever looks in still learns of a silent input. */
    nock_status status = NOCK_OK;
    for (int looks = 0; looks < 3 && status == NOCK_OK; looks++) {
        usleep(250000);
        status = nock_inbox_next(inbox, 0, &event, &batch, &value, &test_error);
    }
    FAILS(status, NOCK_ERROR_IO, "waiting for its next event");
}

TEST(a_few_shuffled_rows_in_a_queue_do_not_hold_their_batch)
{
    enum { ROWS = 30000, BATCHES = 50 };
    nock_schema *schema = schema_from("k: int64");
    nock_builder *keys = builder_of(SIMPLE(INT64));
    nock_inbox *inboxes[] = {inbox_of(NULL), inbox_of(NULL)};
    nock_context *ctx;
    nock_operator *shuffle;
    nock_batch *batch, *taken;
    nock_event event;

    /* Of two targets, the key 0 goes to the second and 3 to the first. */
    for (int64_t row = 0; row < ROWS; row++)
        OK(nock_builder_append_int64(keys, row == 77 ? 3 : 0, &test_error));
    OK(nock_batch_create(NULL, schema, ROWS, (nock_array *[]){finished(keys)}, &batch,
                         &test_error));
    OK(nock_context_create(NULL, NULL, NULL, &ctx, &test_error));
    OK(nock_operator_shuffle(ctx, schema, (int64_t[]){0}, 1, &shuffle, &test_error));
    for (int i = 0; i < 2; i++)
        OK(nock_operator_connect(
            shuffle, keep(sender_to(keep(inboxes[i]), IN_PROCESS, schema, NULL)), &test_error));

    for (int i = 0; i < BATCHES; i++) {
        OK(nock_operator_push(shuffle, NOCK_EVENT_BATCH, batch, 0, &test_error));
        OK(next_batch(inboxes[1], &event, &taken));
        assert_int_equal(nock_batch_length(taken), ROWS - 1);
        nock_batch_release(taken);
    }
    assert_true(nock_context_bytes_in_use(ctx) < 100000);
    OK(next_batch(inboxes[0], &event, &taken));
    assert_string_equal(columns_text(keep(taken)), "3");
    nock_batch_release(batch);
    nock_operator_release(shuffle);
    nock_context_release(ctx);
}

static nock_status to_socket(void *descriptor, const void *bytes, int64_t size, nock_error *err)
{
    static uint32_t sequence;
    frame_kind kind = sequence == 0 ? FRAME_HELLO : bytes ? FRAME_DATA : FRAME_UNIT;
    frame_header header = frame_make(&sequence, kind, size, frame_crc(0, bytes, size));
    struct iovec parts[] = {{&header, sizeof header}, {(void *)bytes, (size_t)size}};
    return socket_send(NULL, *(int *)descriptor, parts, 2, -1, INFINITY, err);
}

TEST(deltas_cannot_grow_a_dictionary_without_end)
{
    static const nock_output_callbacks framing = {.size = sizeof framing, .write = to_socket};
    nock_schema *schema = schema_from("k: dictionary<values=int64, indices=int16, ordered=0>");
    nock_status status = NOCK_OK;
    nock_context *ctx;
    nock_inbox *inbox;
    nock_output *output;
    nock_writer *writer;
    int ends[2], values = 0;

    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    OK(to_socket(ends, NULL, 0, &test_error));
    OK(nock_output_create(NULL, "peer", &framing, ends, &output, &test_error));
    OK(nock_writer_open(NULL, keep(output), "arrows", schema,
                        options_of("emit_dictionary_deltas=true"), &writer, &test_error));
    OK(to_socket(ends, NULL, 0, &test_error));
    OK(nock_context_create(NULL, NULL, options_of("max_frame_bytes=4000"), &ctx, &test_error));
    OK(nock_inbox_create(ctx, NULL, NULL, &inbox, &test_error));
    OK(nock_inbox_add_descriptor(inbox, ends[1], &test_error));

    while (status == NOCK_OK && values < 1000) {
        nock_builder *builder = builder_of(type_child(schema->type, 0));
        nock_event event;
        nock_batch *batch;
        values += 100;
        for (int value = 0; value < values; value++)
            OK(nock_builder_append_int64(builder, value, &test_error));
        OK(nock_batch_create(NULL, schema, 0, (nock_array *[]){slice_of(finished(builder), 0, 0)},
                             &batch, &test_error));
        OK(nock_writer_write(writer, keep(batch), &test_error));
        OK(to_socket(ends, NULL, 0, &test_error));
        status = next_batch(inbox, &event, &batch);
        nock_batch_release(batch);
    }
    FAILS(status, NOCK_ERROR_LIMIT, "its dictionaries hold more than max_frame_bytes");
    assert_int_equal(values, 600);
    nock_writer_release(writer);
    nock_inbox_release(inbox);
    nock_context_release(ctx);
    close(ends[0]);
    close(ends[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_layout_passes),
        cmocka_unit_test(a_batch_larger_than_the_window_passes),
        cmocka_unit_test(batches_keep_their_values_while_the_ring_goes_round),
        cmocka_unit_test(a_sender_waits_for_credit),
        cmocka_unit_test(a_cut_is_never_a_clean_end),
        cmocka_unit_test(the_watermark_is_the_least_of_those_that_are_not_idle),
        cmocka_unit_test(barriers_are_aligned),
        cmocka_unit_test(only_an_idle_or_held_input_may_be_silent),
        cmocka_unit_test(a_refused_peer_leaves_the_inbox_usable),
        cmocka_unit_test(listening_beyond_loopback_needs_an_option_and_a_token),
        cmocka_unit_test(a_wait_can_be_cancelled),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(an_input_is_not_blamed_for_the_callers_absence),
        cmocka_unit_test(a_few_shuffled_rows_in_a_queue_do_not_hold_their_batch),
        cmocka_unit_test(deltas_cannot_grow_a_dictionary_without_end),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
