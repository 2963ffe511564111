/* Making and checking frame headers. */
#include "flow/channel/frame.h"

#include "simd/decoding.h"

_Static_assert(sizeof(frame_header) == 24, "the header has no padding");

static const char magic[2] = {'N', 'K'};

uint32_t frame_crc(uint32_t crc, const void *bytes, int64_t size)
{
    return decoding()->crc32(crc, bytes, size);
}

static uint32_t header_crc(const frame_header *header)
{
    return frame_crc(0, header, offsetof(frame_header, header_crc));
}

frame_header frame_make(uint32_t *sequence, frame_kind kind, int64_t value, uint32_t payload_crc)
{
    frame_header header = {{magic[0], magic[1]}, FRAME_VERSION, (uint8_t)kind,
                           (*sequence)++,        value,         payload_crc};
    header.header_crc = header_crc(&header);
    return header;
}

nock_status frame_check(const frame_header *header, uint32_t *sequence, nock_error *err)
{
    uint32_t expected = (*sequence)++;
    if (memcmp(header->magic, magic, sizeof magic) != 0 || header->header_crc != header_crc(header))
        return ERROR(NOCK_ERROR_INVALID, "frame %" PRIu32 " is corrupt%s", expected,
                     expected == 0 ? ", or the peer is not a channel" : "");
    if (header->version != FRAME_VERSION)
        return ERROR(NOCK_ERROR_UNSUPPORTED, "the peer speaks version %d of the channel, not %d",
                     header->version, FRAME_VERSION);
    if (header->sequence != expected)
        return ERROR(NOCK_ERROR_INVALID, "frame %" PRIu32 " came in place of frame %" PRIu32,
                     header->sequence, expected);
    return NOCK_OK;
}

nock_status frame_unexpected(const frame_header *header, nock_error *err)
{
    return ERROR(NOCK_ERROR_INVALID,
                 "frame %" PRIu32 ", of kind %d and value %" PRId64 ", cannot come here",
                 header->sequence, header->kind, header->value);
}
