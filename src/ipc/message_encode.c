/* Writing messages, and what surrounds them in a file. */
#include "ipc/encoder.h"
#include "ipc/flat_builder.h"
#include "ipc/schema.h"

static const uint8_t zeros[IPC_ALIGNMENT];

static nock_status put(ipc_encoder *encoder, const void *bytes, int64_t size, nock_error *err)
{
    encoder->position += size;
    return nock_output_write(encoder->output, bytes, size, err);
}

static nock_status put_padded(ipc_encoder *encoder, const void *bytes, int64_t size,
                              nock_error *err)
{
    if (size == 0)
        return NOCK_OK;
    CHECK(put(encoder, bytes, size, err));
    return put(encoder, zeros, -size & (IPC_ALIGNMENT - 1), err);
}

static nock_status end_metadata(ipc_encoder *encoder, int32_t *size, nock_error *err)
{
    flat_end(&encoder->metadata);
    CHECK(text_status(&encoder->metadata, err));
    if (encoder->metadata.length > INT32_MAX - IPC_ALIGNMENT)
        return ERROR(NOCK_ERROR_OVERFLOW, "%s: IPC cannot hold %" PRId64 " bytes of metadata",
                     encoder->output->name, encoder->metadata.length);
    *size = (int32_t)encoder->metadata.length;
    return NOCK_OK;
}

/* Returns the link of the message's header. */
static int64_t begin_message(ipc_encoder *encoder, int tag, int64_t body_size)
{
    flat_slot slots[] = {
        [MESSAGE_VERSION] = {2, VERSION_5},
        [MESSAGE_TAG] = {1, tag},
        [MESSAGE_HEADER] = FLAT_LINK,
        [MESSAGE_BODY_SIZE] = {8, body_size},
    };
    flat_put_table(&encoder->metadata, flat_begin(&encoder->metadata), slots, COUNT_OF(slots));
    return slots[MESSAGE_HEADER].link;
}

static nock_status put_message(ipc_encoder *encoder, nock_error *err)
{
    int32_t prefix[2] = {IPC_CONTINUATION};
    CHECK(end_metadata(encoder, &prefix[1], err));
    CHECK(put(encoder, prefix, sizeof prefix, err));
    return put(encoder, encoder->metadata.data, prefix[1], err);
}

nock_status encoder_write_start(ipc_encoder *encoder, nock_error *err)
{
    int64_t link = begin_message(encoder, HEADER_SCHEMA, 0);
    CHECK(ipc_schema_encode(encoder->ctx, encoder->schema, &encoder->metadata, link, err));
    if (encoder->is_file)
        CHECK(put_padded(encoder, IPC_MAGIC, IPC_MAGIC_SIZE, err));
    return put_message(encoder, err);
}

static nock_status place_pieces(encoded_body *body, int64_t *size, nock_error *err)
{
    const body_piece *pieces = body->pieces.items;
    CHECK(vector_reserve(body->encoder->ctx, &body->ranges, body->pieces.count, sizeof(wire_buffer),
                         err));
    *size = 0;
    for (int64_t i = 0; i < body->pieces.count; i++) {
        ((wire_buffer *)body->ranges.items)[body->ranges.count++] =
            (wire_buffer){*size, pieces[i].size};
        *size += size_align(pieces[i].size, IPC_ALIGNMENT);
    }
    return NOCK_OK;
}

static void describe_batch(const encoded_body *body, int64_t link, int64_t length)
{
    text *out = &body->encoder->metadata;
    codec compression = body->encoder->compression;
    flat_slot slots[] = {
        [BATCH_LENGTH] = {8, length},
        [BATCH_NODES] = FLAT_LINK,
        [BATCH_BUFFERS] = FLAT_LINK,
        [BATCH_COMPRESSION] = FLAT_LINK_IF(compression != CODEC_NONE),
        [BATCH_VIEW_BUFFER_COUNTS] = FLAT_LINK_IF(body->view_counts.count > 0),
    };
    flat_put_table(out, link, slots, COUNT_OF(slots));
    flat_put_items(out, slots[BATCH_NODES].link, body->nodes.items, body->nodes.count,
                   sizeof(wire_node));
    flat_put_items(out, slots[BATCH_BUFFERS].link, body->ranges.items, body->ranges.count,
                   sizeof(wire_buffer));
    if (compression != CODEC_NONE)
        flat_put_table(out, slots[BATCH_COMPRESSION].link,
                       &(flat_slot){1, compression == CODEC_LZ4 ? WIRE_LZ4 : WIRE_ZSTD}, 1);
    if (body->view_counts.count > 0)
        flat_put_items(out, slots[BATCH_VIEW_BUFFER_COUNTS].link, body->view_counts.items,
                       body->view_counts.count, sizeof(int64_t));
}

/* Returns the link of the dictionary's batch. */
static int64_t describe_dictionary(text *out, int64_t link, body_role role)
{
    flat_slot slots[] = {
        [DICTIONARY_ID] = {8, role.id},
        [DICTIONARY_DATA] = FLAT_LINK,
        [DICTIONARY_IS_DELTA] = {1, role.is_delta},
    };
    flat_put_table(out, link, slots, COUNT_OF(slots));
    return slots[DICTIONARY_DATA].link;
}

nock_status encoder_write_body(encoded_body *body, body_role role, vector *blocks, nock_error *err)
{
    ipc_encoder *encoder = body->encoder;
    const body_piece *pieces = body->pieces.items;
    wire_block block = {encoder->position};

    if (encoder->compression != CODEC_NONE)
        CHECK(body_pack(body, err));
    CHECK(place_pieces(body, &block.body_size, err));

    int64_t link = begin_message(encoder, role.is_dictionary ? HEADER_DICTIONARY : HEADER_BATCH,
                                 block.body_size);
    if (role.is_dictionary)
        link = describe_dictionary(&encoder->metadata, link, role);
    describe_batch(body, link, role.length);
    CHECK(put_message(encoder, err));
    block.header_size = (int32_t)(encoder->position - block.position);

    CHECK(output_expect(encoder->output, block.body_size, err));
    if (encoder->compression != CODEC_NONE)
        CHECK(encoder_put_packed(encoder, block.body_size, err));
    for (int64_t i = 0; encoder->compression == CODEC_NONE && i < body->pieces.count; i++)
        CHECK(put_padded(encoder, pieces[i].data, pieces[i].size, err));
    if (!encoder->is_file)
        return NOCK_OK;
    return vector_append(encoder->ctx, blocks, &block, 1, sizeof block, err);
}

nock_status encoder_write_end(ipc_encoder *encoder, const vector *dictionaries,
                              const vector *batches, nock_error *err)
{
    static const int32_t end_marker[2] = {IPC_CONTINUATION, 0};
    text *out = &encoder->metadata;
    int32_t size;

    CHECK(encoder_send_waiting(encoder, err));
    CHECK(put(encoder, end_marker, sizeof end_marker, err));
    if (!encoder->is_file)
        return NOCK_OK;

    flat_slot slots[] = {
        [FOOTER_VERSION] = {2, VERSION_5},
        [FOOTER_SCHEMA] = FLAT_LINK,
        [FOOTER_DICTIONARIES] = FLAT_LINK,
        [FOOTER_BATCHES] = FLAT_LINK,
    };
    flat_put_table(out, flat_begin(out), slots, COUNT_OF(slots));
    flat_put_items(out, slots[FOOTER_DICTIONARIES].link, dictionaries->items, dictionaries->count,
                   sizeof(wire_block));
    flat_put_items(out, slots[FOOTER_BATCHES].link, batches->items, batches->count,
                   sizeof(wire_block));
    CHECK(ipc_schema_encode(encoder->ctx, encoder->schema, out, slots[FOOTER_SCHEMA].link, err));
    CHECK(end_metadata(encoder, &size, err));

    CHECK(put(encoder, out->data, size, err));
    CHECK(put(encoder, &size, sizeof size, err));
    return put(encoder, IPC_MAGIC, IPC_MAGIC_SIZE, err);
}
