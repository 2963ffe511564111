/* Compressing a body's pieces on the pool, while the body before it is being written. */
#include <stdlib.h>

#include "base/pool.h"
#include "ipc/encoder.h"

/* The time to compress a byte, in units of the time to read one. */
#define COMPRESSION_COST 16

/* A piece of twice this size or more is cut, so that one column can use several threads. */
#define PART_BYTES (INT64_C(4) << 20)

/* Compressed bodies between these sizes wait to be written while the next is compressed. */
#define LEAST_WAITING (INT64_C(64) << 10)
#define MOST_WAITING (INT64_C(32) << 20)

typedef struct packed_part {
    codec_part source;
    int64_t piece;
    int64_t piece_size;
    nock_buffer *stored;
    int64_t padding;
} packed_part;

typedef struct pack_job {
    ipc_encoder *encoder;
    packed_part **order;
} pack_job;

static void release_parts(vector *parts)
{
    for (int64_t i = 0; i < parts->count; i++)
        nock_buffer_release(((packed_part *)parts->items)[i].stored);
    parts->count = 0;
}

void encoder_clear_packed(ipc_encoder *encoder)
{
    release_parts(&encoder->packed);
    release_parts(&encoder->waiting);
    vector_clear(&encoder->packed);
    vector_clear(&encoder->waiting);
}

nock_status encoder_send_waiting(ipc_encoder *encoder, nock_error *err)
{
    static const uint8_t zeros[IPC_ALIGNMENT];
    packed_part *parts = encoder->waiting.items;
    for (int64_t i = 0; i < encoder->waiting.count; i++) {
        CHECK(
            nock_output_write(encoder->output, parts[i].stored->data, parts[i].stored->size, err));
        CHECK(nock_output_write(encoder->output, zeros, parts[i].padding, err));
        nock_buffer_release(MOVE(parts[i].stored));
    }
    encoder->waiting.count = 0;
    return NOCK_OK;
}

/* A piece that does not shrink is compressed all the same, since some readers lack the form that
 * says it was not. */
static nock_status compress_part(const ipc_encoder *encoder, packed_part *part, nock_error *err)
{
    int64_t prefix = part->source.follows ? 0 : sizeof part->piece_size;
    int64_t size = codec_compressed_bound(encoder->compression, part->source.size);

    CHECK(buffer_allocate(encoder->ctx, size_add(prefix, size), &part->stored, err));
    nock_buffer *room = part->stored;
    memcpy(room->data, &part->piece_size, prefix);
    CHECK(codec_compress_part(encoder->codecs, encoder->compression,
                              (int)encoder->compression_level, &part->source, room->data + prefix,
                              &size, err));
    if (size > room->size / 2)
        return buffer_resize(encoder->ctx, &part->stored, prefix + size, err);

    /* The room is then free, and warm, for the next part. */
    nock_status status =
        nock_buffer_copy(encoder->ctx, room->data, prefix + size, &part->stored, err);
    nock_buffer_release(room);
    return status;
}

static nock_status pack_task(void *state, int64_t index, nock_error *err)
{
    const pack_job *job = state;
    return index == 0 ? encoder_send_waiting(job->encoder, err)
                      : compress_part(job->encoder, job->order[index - 1], err);
}

/* Bytes of no fixed width are searched, which takes several times as long. */
static int64_t cost_of(const packed_part *part)
{
    return part->source.size * (part->source.width ? 1 : 4);
}

static int costliest_first(const void *left, const void *right)
{
    int64_t a = cost_of(*(packed_part *const *)left);
    int64_t b = cost_of(*(packed_part *const *)right);
    return (a < b) - (a > b);
}

static nock_status list_parts(const encoded_body *body, int64_t *bytes, nock_error *err)
{
    ipc_encoder *encoder = body->encoder;
    const body_piece *pieces = body->pieces.items;

    for (int64_t i = 0; i < body->pieces.count; i++) {
        for (int64_t at = 0, size; at < pieces[i].size; at += size) {
            int64_t left = pieces[i].size - at;
            size = left < 2 * PART_BYTES ? left : PART_BYTES;
            packed_part part = {{pieces[i].data + at, size, pieces[i].width, at > 0, size < left},
                                i,
                                pieces[i].size};
            CHECK(vector_append(encoder->ctx, &encoder->packed, &part, 1, sizeof part, err));
        }
        *bytes += pieces[i].size;
    }
    return NOCK_OK;
}

nock_status body_pack(encoded_body *body, nock_error *err)
{
    ipc_encoder *encoder = body->encoder;
    nock_context *ctx = encoder->ctx;
    pack_job job = {encoder};
    int64_t bytes = 0;

    CHECK(list_parts(body, &bytes, err));
    packed_part *parts = encoder->packed.items;
    int64_t count = encoder->packed.count;
    CHECK(ALLOCATE(job.order, count));
    for (int64_t i = 0; i < count; i++)
        job.order[i] = &parts[i];
    qsort(job.order, count, sizeof(packed_part *), costliest_first);
    nock_status status =
        pool_run(ctx, 1 + count, size_multiply(bytes, COMPRESSION_COST), pack_task, &job, err);
    memory_free(job.order);
    CHECK(status);

    for (int64_t i = 0; i < count; i++) {
        body_piece *piece = (body_piece *)body->pieces.items + parts[i].piece;
        piece->size = (parts[i].source.follows ? piece->size : 0) + parts[i].stored->size;
        parts[i].padding = parts[i].source.is_followed ? 0 : -piece->size & (IPC_ALIGNMENT - 1);
    }
    return NOCK_OK;
}

nock_status encoder_put_packed(ipc_encoder *encoder, int64_t size, nock_error *err)
{
    vector emptied = encoder->waiting;
    encoder->waiting = encoder->packed;
    encoder->packed = emptied;
    encoder->position += size;
    /* A hidden output is nock's own, so any thread may write to it, and nobody waits for it. */
    if (encoder->output->is_hidden && size >= LEAST_WAITING && size <= MOST_WAITING &&
        nock_context_threads(encoder->ctx) > 1)
        return NOCK_OK;
    return encoder_send_waiting(encoder, err);
}
