/* The receiving end of a channel over a socket. It reads no further than the event in hand,
 * straight into the memory that the batch will keep. */
#include <unistd.h>

#include <nock/datum.h>

#include "base/context.h"
#include "flow/channel/frame.h"
#include "flow/channel/inlet.h"
#include "flow/channel/ring.h"
#include "flow/channel/socket.h"
#include "flow/channel/wait.h"
#include "flow/token.h"
#include "ipc/feed.h"
#include "simd/decoding.h"

/* What a unit may take before its bytes have arrived, unless the last one was larger. */
#define FIRST_TRUST (256 << 10)

/* Credit goes back once this share of the window is owed. */
#define CREDIT_SHARE 4

/* A message's prefix and padding, beyond what max_metadata_bytes counts. */
#define MESSAGE_OVERHEAD 16

typedef enum stage { BEFORE_HELLO, BEFORE_SCHEMA, STREAMING } stage;

typedef struct socket_inlet {
    inlet base;
    nock_context *ctx; /* these two are borrowed from the inbox */
    const inbox_settings *settings;
    stage stage;
    ipc_feed feed;

    frame_header header; /* the next one, as far as it has come */
    int64_t header_size;
    frame_header frame; /* whose payload is coming */
    int64_t payload_left;
    uint32_t crc;
    ring ring;

    nock_buffer *unit; /* the payloads since the last whole unit */
    int64_t unit_size;
    int64_t last_unit_size;

    int64_t credit; /* that the sender has */
    int64_t owed;
    uint32_t sent;
    uint32_t received;
} socket_inlet;

static nock_status answer(socket_inlet *self, frame_kind kind, int64_t value, int enclosed,
                          nock_error *err)
{
    frame_header header = frame_make(&self->sent, kind, value, 0);
    return socket_send(self->ctx, self->base.descriptor, &(struct iovec){&header, sizeof header}, 1,
                       enclosed, wait_deadline(self->settings->timeout), err);
}

static nock_status give_credit(socket_inlet *self, int enclosed, nock_error *err)
{
    int64_t bytes = self->owed;
    self->credit += bytes;
    self->owed = 0;
    return answer(self, FRAME_CREDIT, bytes, enclosed, err);
}

static nock_status begin_payload(socket_inlet *self, int64_t limit, const char *limit_name,
                                 nock_error *err)
{
    self->frame = self->header;
    self->payload_left = self->frame.value;
    self->crc = 0;
    if (self->frame.value > limit - self->unit_size)
        return ERROR(NOCK_ERROR_LIMIT, "frame %" PRIu32 " brings more than %s (%" PRId64 " bytes)",
                     self->frame.sequence, limit_name, limit);
    return NOCK_OK;
}

static nock_status end_payload(socket_inlet *self, nock_error *err)
{
    if (self->crc != self->frame.payload_crc)
        return ERROR(NOCK_ERROR_INVALID, "frame %" PRIu32 " is corrupt: its checksum is wrong",
                     self->frame.sequence);
    if (self->stage != BEFORE_HELLO)
        return NOCK_OK;
    if (!token_agrees(self->settings->token, self->unit ? self->unit->data : NULL, self->unit_size))
        return ERROR(NOCK_ERROR_INVALID, "the sender's token is wrong");
    self->unit_size = 0;
    self->stage = BEFORE_SCHEMA;
    return NOCK_OK;
}

/* Gives how much of the payload's rest now fits. Memory grows with the bytes that have come, not
 * with what the header declares. Batches are mostly alike, so room for a little more than the last
 * one saves moving this one. */
static nock_status make_room(socket_inlet *self, int64_t *room, nock_error *err)
{
    if (!self->unit || self->unit_size == self->unit->size) {
        int64_t usual = self->last_unit_size + self->last_unit_size / 16;
        int64_t first = max_int64(usual, min_int64(self->payload_left, FIRST_TRUST));
        CHECK(buffer_resize(self->ctx, &self->unit, max_int64(first, 2 * self->unit_size), err));
    }
    *room = min_int64(self->payload_left, self->unit->size - self->unit_size);
    return NOCK_OK;
}

static nock_status note_payload(socket_inlet *self, int64_t size, uint32_t crc, nock_error *err)
{
    self->crc = crc;
    self->unit_size += size;
    self->payload_left -= size;
    return self->payload_left == 0 ? end_payload(self, err) : NOCK_OK;
}

/* The sender can still write to the ring, so only the copy is checked and used. */
static nock_status take_shared(socket_inlet *self, nock_error *err)
{
    const uint8_t *from = ring_advance(&self->ring, self->payload_left);

    self->base.partial += self->payload_left;
    for (int64_t room = 0; self->payload_left > 0; from += room) {
        CHECK(make_room(self, &room, err));
        uint8_t *to = self->unit->data + self->unit_size;
        CHECK(note_payload(self, room, decoding()->copy_crc32(self->crc, to, from, room), err));
    }
    int64_t freed = self->ring.busy;
    if (freed < RING_BYTES / 2)
        return NOCK_OK;
    self->ring.busy = 0;
    return answer(self, FRAME_FREED, freed, -1, err);
}

static nock_status decode_unit(socket_inlet *self, nock_batch **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_buffer *unit = MOVE(self->unit);

    self->last_unit_size = self->unit_size;
    self->unit_size = 0;
    TRY(buffer_resize(self->ctx, &unit, self->last_unit_size, err));
    if (self->stage == BEFORE_SCHEMA)
        TRY(ipc_feed_schema(self->ctx, &self->feed, unit, err));
    else
        TRY(ipc_feed_batch(&self->feed, unit, out, err));
    self->stage = STREAMING;
done:
    nock_buffer_release(unit);
    return status;
}

/* Deltas and compression can make a batch larger than its frames. */
static nock_status check_decoded_size(const socket_inlet *self, const nock_batch *batch,
                                      nock_error *err)
{
    int64_t limit = limits_of(self->ctx)->max_frame_bytes;
    if (nock_datum_byte_size(nock_batch_datum(batch)) <= limit)
        return NOCK_OK;
    return ERROR(NOCK_ERROR_LIMIT,
                 "a batch and its dictionaries hold more than max_frame_bytes (%" PRId64 " bytes)",
                 limit);
}

static nock_status end_unit(socket_inlet *self, channel_event *out, nock_error *err)
{
    bool is_schema = self->stage == BEFORE_SCHEMA;
    bool closes = self->header.kind == FRAME_CLOSE;
    int64_t size = self->unit_size;

    if (size == 0 || (is_schema && closes))
        return frame_unexpected(&self->header, err);
    if (!is_schema && !closes && self->credit <= 0)
        return ERROR(NOCK_ERROR_INVALID, "the sender sent a batch with no credit");
    CHECK(decode_unit(self, &out->batch, err));
    if (is_schema)
        return NOCK_OK;
    if (closes != !out->batch)
        return frame_unexpected(&self->header, err);

    out->kind = closes ? NOCK_EVENT_END : NOCK_EVENT_BATCH;
    if (closes) {
        /* All has arrived, whether or not the sender still listens. */
        (void)answer(self, FRAME_CLOSE, 0, -1, NULL);
        return NOCK_OK;
    }
    CHECK(check_decoded_size(self, out->batch, err));
    self->credit -= size;
    self->owed += size;
    return self->owed >= self->settings->window_bytes / CREDIT_SHARE ? give_credit(self, -1, err)
                                                                     : NOCK_OK;
}

static nock_status take_signal(const socket_inlet *self, nock_event kind, channel_event *out,
                               nock_error *err)
{
    if (self->stage != STREAMING || self->unit_size > 0)
        return frame_unexpected(&self->header, err);
    *out = (channel_event){kind, NULL, self->header.value};
    return NOCK_OK;
}

static nock_status take_header(socket_inlet *self, channel_event *out, nock_error *err)
{
    const frame_header *header = &self->header;
    const context_limits *limits = limits_of(self->ctx);

    self->header_size = 0;
    CHECK(frame_check(header, &self->received, err));
    if ((header->kind == FRAME_HELLO) != (self->stage == BEFORE_HELLO))
        return frame_unexpected(header, err);

    switch ((frame_kind)header->kind) {
    case FRAME_HELLO:
        if (header->value < 0)
            break;
        CHECK(begin_payload(self, LONGEST_TOKEN, "a token holds", err));
        return header->value == 0 ? end_payload(self, err) : NOCK_OK;
    case FRAME_DATA:
        if (header->value <= 0)
            break;
        if (self->stage == BEFORE_SCHEMA)
            return begin_payload(self, size_add(limits->max_metadata_bytes, MESSAGE_OVERHEAD),
                                 "max_metadata_bytes", err);
        return begin_payload(self, limits->max_frame_bytes, "max_frame_bytes", err);
    case FRAME_SHARED:
        if (!self->ring.bytes || header->value <= 0 || header->value > RING_BYTES - self->ring.next)
            break;
        CHECK(begin_payload(self, limits->max_frame_bytes, "max_frame_bytes", err));
        return take_shared(self, err);
    case FRAME_UNIT:
    case FRAME_CLOSE:
        return end_unit(self, out, err);
    case FRAME_WATERMARK:
        return take_signal(self, NOCK_EVENT_WATERMARK, out, err);
    case FRAME_BARRIER:
        return take_signal(self, NOCK_EVENT_BARRIER, out, err);
    case FRAME_IDLE:
        return take_signal(self, NOCK_EVENT_IDLE, out, err);
    case FRAME_CREDIT:
    case FRAME_FREED:
        break;
    }
    return frame_unexpected(header, err);
}

/* One read, of the rest of a payload and then of the next header. */
static nock_status read_some(socket_inlet *self, int64_t *size, nock_error *err)
{
    struct iovec parts[] = {{0},
                            {(char *)&self->header + self->header_size,
                             sizeof self->header - (size_t)self->header_size}};
    int64_t wanted = 0;

    if (self->payload_left > 0) {
        CHECK(make_room(self, &wanted, err));
        parts[0] = (struct iovec){self->unit->data + self->unit_size, (size_t)wanted};
    }
    CHECK(socket_receive(self->base.descriptor, parts, wanted < self->payload_left ? 1 : 2, size,
                         NULL, err));

    int64_t payload = min_int64(*size, wanted);
    self->header_size += *size - payload;
    self->base.partial += *size;
    if (payload == 0)
        return NOCK_OK;
    return note_payload(self, payload, frame_crc(self->crc, parts[0].iov_base, payload), err);
}

/* It also stops after the schema. */
static nock_status take_event(inlet *base, channel_event *out, nock_error *err)
{
    socket_inlet *self = (socket_inlet *)base;
    bool was_streaming = self->stage == STREAMING;

    while (out->kind == NOCK_EVENT_NONE && was_streaming == (self->stage == STREAMING)) {
        int64_t size = 0;
        CHECK(context_check_cancelled(self->ctx, err));
        CHECK(read_some(self, &size, err));
        if (size == 0)
            return NOCK_OK;
        if (self->header_size == sizeof self->header)
            CHECK(take_header(self, out, err));
    }
    base->partial = 0;
    return NOCK_OK;
}

static void release_inlet(inlet *base)
{
    socket_inlet *self = (socket_inlet *)base;
    close(base->descriptor);
    ring_clear(&self->ring);
    ipc_feed_clear(&self->feed);
    nock_buffer_release(self->unit);
    memory_free(self);
}

static nock_status await_schema(socket_inlet *self, nock_error *err)
{
    double deadline = wait_deadline(self->settings->timeout);
    channel_event none = {0};

    while (self->stage != STREAMING) {
        CHECK(wait_for(self->ctx, self->base.descriptor, POLLIN, deadline, "the schema", err));
        CHECK(take_event(&self->base, &none, err));
    }
    return NOCK_OK;
}

static nock_status welcome(socket_inlet *self, nock_error *err)
{
    int offered = ring_create(&self->ring, self->base.descriptor);

    self->owed = self->settings->window_bytes;
    nock_status status = give_credit(self, offered, err);
    if (offered >= 0)
        close(offered);
    return status;
}

nock_status socket_inlet_add(nock_inbox *inbox, int descriptor, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = memory_context(inbox);
    socket_inlet *self = NULL;

    if (ALLOCATE(self, 1) != NOCK_OK) {
        close(descriptor);
        return NOCK_ERROR_MEMORY;
    }
    *self = (socket_inlet){{take_event, release_inlet, descriptor}, ctx, inbox_settings_of(inbox)};
    TRY(await_schema(self, err));
    if (nock_inbox_schema(inbox))
        TRY(schema_expect(self->feed.source.decoder.schema, nock_inbox_schema(inbox), err));
    TRY(welcome(self, err));
    return inbox_add(inbox, &self->base, self->feed.source.decoder.schema, err);
done:
    release_inlet(&self->base);
    return status;
}
