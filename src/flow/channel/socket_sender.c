/* The sending end of a channel over a socket. The IPC writer writes straight to frames, so the
 * arrays go to the socket, or the ring, from where they are. */
#include <string.h>
#include <unistd.h>

#include <nock/channel.h>
#include <nock/format.h>

#include "base/vector.h"
#include "flow/channel/frame.h"
#include "flow/channel/ring.h"
#include "flow/channel/socket.h"
#include "flow/channel/wait.h"
#include "io/descriptor.h"
#include "simd/decoding.h"

/* Smaller frames are copied, and leave together with the next. */
#define DIRECT_PAYLOAD (32 << 10)

/* The receiver empties one piece of the ring while the next is filled. */
#define SHARED_PIECE (RING_BYTES / 4)

typedef struct sender {
    nock_context *ctx; /* borrowed */
    double timeout;
    const char *token; /* these two only while it starts */
    const char *compression;

    char *name;
    int descriptor;
    nock_writer *writer;
    vector held; /* bytes */
    ring ring;
    int64_t shared; /* bytes in the ring that no frame has yet named */
    uint32_t shared_crc;
    double deadline;
    int64_t credit;
    uint32_t sent;
    uint32_t received;
} sender;

static const nock_option sender_options[] = {
    TIMEOUT_OPTION(sender),
    {"token", NOCK_OPTION_STRING, offsetof(sender, token), ""},
    {"compression", NOCK_OPTION_STRING, offsetof(sender, compression), "none"},
    {0},
};

static nock_status send_held(sender *self, const void *payload, int64_t size, nock_error *err)
{
    struct iovec parts[] = {{self->held.items, (size_t)self->held.count},
                            {(void *)payload, (size_t)size}};
    self->held.count = 0;
    return socket_send(self->ctx, self->descriptor, parts, 2, -1, self->deadline, err);
}

static nock_status hold_header(sender *self, frame_kind kind, int64_t value, uint32_t crc,
                               nock_error *err)
{
    frame_header header = frame_make(&self->sent, kind, value, crc);
    return vector_append(self->ctx, &self->held, &header, sizeof header, 1, err);
}

static nock_status hold_shared(sender *self, nock_error *err)
{
    if (self->shared > 0)
        CHECK(hold_header(self, FRAME_SHARED, self->shared, self->shared_crc, err));
    self->shared = 0;
    self->shared_crc = 0;
    return NOCK_OK;
}

static nock_status put_frame(sender *self, frame_kind kind, int64_t value, const void *payload,
                             nock_error *err)
{
    CHECK(hold_shared(self, err));
    CHECK(hold_header(self, kind, value, payload ? frame_crc(0, payload, value) : 0, err));
    if (payload && value < DIRECT_PAYLOAD && self->held.count < DIRECT_PAYLOAD)
        return vector_append(self->ctx, &self->held, payload, value, 1, err);
    return send_held(self, payload, payload ? value : 0, err);
}

/* A ring can come with the receiver's first byte. */
static nock_status receive_header(sender *self, const char *what, frame_header *out,
                                  nock_error *err)
{
    for (int64_t filled = 0, size; filled < (int64_t)sizeof *out; filled += size) {
        struct iovec rest = {(char *)out + filled, sizeof *out - (size_t)filled};
        bool is_first = self->received == 0 && filled == 0;
        int offered = -1;

        CHECK(wait_for(self->ctx, self->descriptor, POLLIN, self->deadline, what, err));
        CHECK(socket_receive(self->descriptor, &rest, 1, &size, is_first ? &offered : NULL, err));
        if (offered >= 0)
            ring_adopt(&self->ring, offered);
    }
    return frame_check(out, &self->received, err);
}

/* Waits for one frame of the receiver. A close may come only if `is_closed` is not NULL. */
static nock_status take_answer(sender *self, const char *what, bool *is_closed, nock_error *err)
{
    frame_header header;

    CHECK(receive_header(self, what, &header, err));
    if (header.kind == FRAME_CREDIT && header.value > 0)
        self->credit = size_add(self->credit, header.value);
    else if (header.kind == FRAME_FREED && header.value > 0 && header.value <= self->ring.busy)
        self->ring.busy -= header.value;
    else if (header.kind == FRAME_CLOSE && is_closed)
        *is_closed = true;
    else
        return frame_unexpected(&header, err);
    return NOCK_OK;
}

static nock_status put_shared(sender *self, const uint8_t *bytes, int64_t size, nock_error *err)
{
    for (int64_t part; size > 0; bytes += part, size -= part) {
        part = min_int64(size, SHARED_PIECE - self->ring.next % SHARED_PIECE);
        while (part > RING_BYTES - self->ring.busy)
            CHECK(take_answer(self, "the peer to read", NULL, err));
        uint8_t *to = ring_advance(&self->ring, part);
        self->shared_crc = decoding()->copy_crc32(self->shared_crc, to, bytes, part);
        self->shared += part;
        if (self->ring.next % SHARED_PIECE == 0) {
            CHECK(hold_shared(self, err));
            CHECK(send_held(self, NULL, 0, err));
        }
    }
    return NOCK_OK;
}

/* A channel whose batches are all small never pays for the ring's pages. */
static nock_status put_data(void *state, const void *bytes, int64_t size, nock_error *err)
{
    sender *self = state;

    self->credit -= size;
    if (self->held.count + size >= DIRECT_PAYLOAD)
        ring_back(&self->ring);
    return self->ring.is_backed ? put_shared(self, bytes, size, err)
                                : put_frame(self, FRAME_DATA, size, bytes, err);
}

/* The output has already put the name before the errors of its writes. */
static nock_status named(const sender *self, nock_status status, nock_error *err)
{
    if (status == NOCK_ERROR_IO && self->received == 0)
        error_prefix(err, "the receiver never accepted this sender's token and schema: ");
    if (status != NOCK_OK)
        error_prefix(err, "%s: ", self->name);
    return status;
}

static nock_status send_batch(void *state, nock_operator *op, const nock_batch *batch,
                              nock_error *err)
{
    sender *self = state;
    (void)op;

    self->deadline = wait_deadline(self->timeout);
    while (self->credit <= 0)
        CHECK(named(self, take_answer(self, "credit", NULL, err), err));
    CHECK(nock_writer_write(self->writer, batch, err));
    return named(self, put_frame(self, FRAME_UNIT, 0, NULL, err), err);
}

static nock_status send_signal(void *state, nock_operator *op, nock_event event, int64_t value,
                               nock_error *err)
{
    static const frame_kind kinds[] = {[NOCK_EVENT_WATERMARK] = FRAME_WATERMARK,
                                       [NOCK_EVENT_BARRIER] = FRAME_BARRIER,
                                       [NOCK_EVENT_IDLE] = FRAME_IDLE,
                                       [NOCK_EVENT_END] = FRAME_CLOSE};
    sender *self = state;
    (void)op;

    self->deadline = wait_deadline(self->timeout);
    if (event == NOCK_EVENT_END)
        CHECK(nock_writer_finish(self->writer, err));
    CHECK(named(self, put_frame(self, kinds[event], value, NULL, err), err));
    for (bool is_closed = false; event == NOCK_EVENT_END && !is_closed;)
        CHECK(named(self, take_answer(self, "the receiver to take the end", &is_closed, err), err));
    return NOCK_OK;
}

static void release_sender(void *state)
{
    sender *self = state;
    if (!self)
        return;
    nock_writer_release(self->writer);
    if (self->descriptor >= 0)
        close(self->descriptor);
    ring_clear(&self->ring);
    vector_clear(&self->held);
    memory_free(self->name);
    memory_free(self);
}

static nock_status greet(sender *self, const nock_schema *schema, nock_error *err)
{
    static const nock_output_callbacks callbacks = {.size = sizeof callbacks, .write = put_data};
    nock_status status = NOCK_OK;
    nock_options *options = NULL;
    nock_output *output = NULL;

    TRY(put_frame(self, FRAME_HELLO, (int64_t)strlen(self->token), self->token, err));
    TRY(nock_options_create(self->ctx, &options, err));
    TRY(nock_options_set_string(options, "compression", self->compression, err));
    TRY(nock_output_create(self->ctx, self->name, &callbacks, self, &output, err));
    TRY(nock_writer_open(self->ctx, output, "arrows", schema, options, &self->writer, err));
    TRY(named(self, put_frame(self, FRAME_UNIT, 0, NULL, err), err));
    self->credit = 0; /* the schema is free */
done:
    nock_output_release(output);
    nock_options_release(options);
    return status;
}

/* Without an address, it uses the descriptor. */
static nock_status open_sender(nock_context *ctx, const char *address, int descriptor,
                               const nock_schema *schema, const nock_options *options,
                               nock_operator **out, nock_error *err)
{
    static const nock_operator_callbacks callbacks = {.size = sizeof callbacks,
                                                      .batch = send_batch,
                                                      .signal = send_signal,
                                                      .release = release_sender};
    nock_status status = NOCK_OK;
    const char *name = address ? address : "channel";
    sender *self = NULL;
    *out = NULL;

    TRY(ALLOCATE(self, 1));
    *self = (sender){ctx, .descriptor = -1};
    TRY(options_read(options, sender_options, "channel", self, err));
    TRY(wait_check_timeout(self->timeout, err));
    if (strlen(self->token) > LONGEST_TOKEN)
        FAIL(NOCK_ERROR_ARGUMENT, "a token has at most %d bytes", LONGEST_TOKEN);
    self->name = memory_copy_string(ctx, name, (int64_t)strlen(name), err);
    TRY(self->name ? NOCK_OK : NOCK_ERROR_MEMORY);

    self->deadline = wait_deadline(self->timeout);
    status = address ? socket_connect(ctx, address, self->deadline, &self->descriptor, err)
                     : descriptor_duplicate(descriptor, name, &self->descriptor, err);
    if (status != NOCK_OK && address)
        error_prefix(err, "%s: ", address);
    TRY(status);
    TRY(greet(self, schema, err));
    TRY(nock_operator_create(ctx, schema, NULL, &callbacks, MOVE(self), out, err));
done:
    release_sender(self);
    return status;
}

nock_status nock_channel_connect(nock_context *ctx, const char *address, const nock_schema *schema,
                                 const nock_options *options, nock_operator **out, nock_error *err)
{
    return open_sender(ctx, address ? address : "", -1, schema, options, out, err);
}

nock_status nock_channel_from_descriptor(nock_context *ctx, int descriptor,
                                         const nock_schema *schema, const nock_options *options,
                                         nock_operator **out, nock_error *err)
{
    return open_sender(ctx, NULL, descriptor, schema, options, out, err);
}
