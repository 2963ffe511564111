/* The frames that each end of a channel gets from its peer, over a pair of local sockets. */
#include <sys/socket.h>
#include <unistd.h>

#include "flow/channel/frame.h"
#include "fuzz/harness.h"

#define MOST_SENDERS 3

enum { TO_INBOX, TO_SENDER };

/* Mends the frames from `start` up to the next hello, and returns where that is. */
static int64_t repair_frames(fuzz_run *run, int64_t start)
{
    uint32_t sequence = 0;
    int64_t position = start;
    frame_header header;

    while (range_fits(position, sizeof header, run->size)) {
        memcpy(&header, run->bytes + position, sizeof header);
        if (header.kind == FRAME_HELLO && position > start)
            return position;
        int64_t after = position + (int64_t)sizeof header;
        bool has_payload = (header.kind == FRAME_HELLO || header.kind == FRAME_DATA) &&
                           range_fits(after, header.value, run->size);
        header = frame_make(&sequence, header.kind, header.value,
                            has_payload ? frame_crc(0, run->bytes + after, header.value) : 0);
        memcpy(run->bytes + position, &header, sizeof header);
        position = after + (has_payload ? header.value : 0);
    }
    return run->size;
}

/* `ends[0]` can then be read to its end without waiting. */
static void connect_peer(int ends[2], const void *bytes, int64_t size)
{
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    REQUIRE(send(ends[1], bytes, size, MSG_DONTWAIT) == size);
}

static void run_inbox(fuzz_run *run)
{
    static const char *const settings[] = {"window_bytes=1", "window_bytes=600", "token=t", NULL};
    nock_options *options = choose_options(run, settings, 1);
    bool repairs = choose(run, 16) != 1;
    int peers[MOST_SENDERS];
    int count = 0;
    nock_inbox *inbox;
    nock_batch *last = NULL;

    OK(nock_inbox_create(run->ctx, NULL, options, &inbox, &test_error));
    for (int64_t start = 0, end; start < run->size && count < MOST_SENDERS; start = end) {
        int ends[2];
        end = repairs ? repair_frames(run, start) : run->size;
        connect_peer(ends, run->bytes + start, end - start);
        REQUIRE(shutdown(ends[1], SHUT_WR) == 0);
        succeeds(nock_inbox_add_descriptor(inbox, ends[0], &test_error));
        close(ends[0]);
        peers[count++] = ends[1];
    }

    int64_t watermark = INT64_MIN;
    for (nock_event event = NOCK_EVENT_NONE; event != NOCK_EVENT_END;) {
        nock_batch *batch;
        int64_t value;
        if (!succeeds(nock_inbox_next(inbox, -1, &event, &batch, &value, &test_error)))
            break;
        REQUIRE(event != NOCK_EVENT_NONE && (event == NOCK_EVENT_BATCH) == (batch != NULL));
        if (event == NOCK_EVENT_WATERMARK) {
            REQUIRE(value >= watermark);
            watermark = value;
        }
        last = batch ? own(run, batch) : last;
    }
    nock_inbox_release(inbox);
    while (count > 0)
        close(peers[--count]);
    require_modest_memory(run);
    if (last)
        use_batch(run, last);
}

/* Sends the table and each kind of signal, as far as the peer allows. */
static nock_status send_table(nock_context *ctx, int descriptor, const nock_table *table,
                              const nock_options *options, bool ends, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_operator *sender = NULL;
    nock_reader *reader = NULL;
    nock_batch *batch = NULL;

    TRY(nock_channel_from_descriptor(ctx, descriptor, nock_table_schema(table), options, &sender,
                                     err));
    TRY(nock_reader_from_table(ctx, table, 0, &reader, err));
    for (int64_t step = 1;; step++) {
        TRY(nock_reader_next(reader, &batch, err));
        if (!batch)
            break;
        TRY(nock_operator_push(sender, NOCK_EVENT_BATCH, batch, 0, err));
        nock_batch_release(MOVE(batch));
        TRY(nock_operator_push(sender, (nock_event)(NOCK_EVENT_WATERMARK + step % 3), NULL, step,
                               err));
    }
    if (ends)
        TRY(nock_operator_push(sender, NOCK_EVENT_END, NULL, 0, err));
done:
    nock_batch_release(batch);
    nock_reader_release(reader);
    nock_operator_release(sender);
    return status;
}

static void run_sender(fuzz_run *run)
{
    static nock_table *table;
    int ends[2];

    if (!table)
        table = TABLE_OF(ARRAY_OF(SIMPLE(INT8), "1"), ARRAY_OF(SIMPLE(INT8), "2", NULL));
    for (int64_t start = 0; start < run->size;)
        start = repair_frames(run, start);
    connect_peer(ends, run->bytes, run->size);
    REQUIRE(shutdown(ends[1], SHUT_WR) == 0);
    succeeds(send_table(run->ctx, ends[0], table, NULL, true, &test_error));
    close(ends[0]);
    close(ends[1]);
    require_modest_memory(run);
}

static void run_channel(fuzz_run *run)
{
    (run->mode == TO_SENDER ? run_sender : run_inbox)(run);
}

/* A run mends its number and checksums. */
static void append_frame(text *out, frame_kind kind, int64_t value, const void *payload)
{
    frame_header header = frame_make(&(uint32_t){0}, kind, value, 0);
    text_append(out, &header, sizeof header);
    if (payload)
        text_append(out, payload, value);
}

/* The sender's own close would wait for an answer. */
static void add_table(const nock_table *table, uint64_t *seed)
{
    static const char *const settings[] = {"compression=lz4", "compression=zstd", "token=t"};
    static const int32_t end_of_stream[] = {-1, 0};
    frame_header credit = frame_make(&(uint32_t){0}, FRAME_CREDIT, INT32_MAX, 0);
    int64_t setting = random_below(seed, 4 * COUNT_OF(settings));
    text frames = text_growing(NULL);
    nock_options *options;
    char bytes[1 << 16];
    int ends[2];

    OK(nock_options_create(NULL, &options, &test_error));
    if (setting < COUNT_OF(settings))
        apply_setting(options, settings[setting]);
    connect_peer(ends, &credit, sizeof credit);
    OK(send_table(NULL, ends[0], table, keep(options), false, &test_error));
    int64_t size = recv(ends[1], bytes, sizeof bytes, MSG_DONTWAIT);
    REQUIRE(size > 0);
    for (int64_t senders = 1 + (random_below(seed, 3) == 0); senders > 0; senders--) {
        text_append(&frames, bytes, size);
        append_frame(&frames, FRAME_DATA, sizeof end_of_stream, end_of_stream);
        append_frame(&frames, FRAME_CLOSE, 0, NULL);
    }
    add_seed(TO_INBOX, frames.data, frames.length);
    text_clear(&frames);
    close(ends[0]);
    close(ends[1]);
}

static void write_seeds(void)
{
    text frames = text_growing(NULL);
    for_seed_tables(catalogue_count(), add_table);
    append_frame(&frames, FRAME_CREDIT, 1, NULL);
    append_frame(&frames, FRAME_CREDIT, 1000, NULL);
    append_frame(&frames, FRAME_CLOSE, 0, NULL);
    add_seed(TO_SENDER, frames.data, frames.length);
    text_clear(&frames);
}

const fuzz_target this_target = {run_channel, write_seeds, .has_offsets = true};
