/* The frames on a channel's socket. docs/data-plane.md gives the format. */
#ifndef NOCK_FLOW_CHANNEL_FRAME_H
#define NOCK_FLOW_CHANNEL_FRAME_H

#include "base/error.h"

#define FRAME_VERSION 1
#define LONGEST_TOKEN 1024

typedef enum frame_kind {
    FRAME_HELLO = 1, /* the payload is the token */
    FRAME_DATA = 2,  /* the payload is the next bytes of the IPC stream */
    FRAME_UNIT = 3,  /* the data so far completes the schema, or a batch */
    FRAME_WATERMARK = 4,
    FRAME_BARRIER = 5,
    FRAME_IDLE = 6,
    FRAME_CLOSE = 7,  /* the data so far ends the stream; the receiver answers with the same */
    FRAME_CREDIT = 8, /* from the receiver */
    FRAME_SHARED = 9, /* as FRAME_DATA, with the payload in the ring */
    FRAME_FREED = 10  /* from the receiver: so many more bytes of the ring may be written again */
} frame_kind;

typedef struct frame_header {
    char magic[2];
    uint8_t version;
    uint8_t kind;
    uint32_t sequence; /* of the frames in this direction */
    int64_t value;     /* for a frame with a payload, its size */
    uint32_t payload_crc;
    uint32_t header_crc;
} frame_header;

/* Each of these advances `*sequence`. */
frame_header frame_make(uint32_t *sequence, frame_kind kind, int64_t value, uint32_t payload_crc);
NOCK_MUST_CHECK nock_status frame_check(const frame_header *header, uint32_t *sequence,
                                        nock_error *err);

/* Continues a CRC-32, which starts as 0. */
uint32_t frame_crc(uint32_t crc, const void *bytes, int64_t size);

nock_status frame_unexpected(const frame_header *header, nock_error *err);

#endif
