/* The writer of both formats. */
#include "base/context.h"
#include "core/datum.h"
#include "ipc/encoder.h"
#include "ipc/formats.h"

typedef struct ipc_writer {
    ipc_encoder encoder;
    encoded_body body;
    vector batch_blocks;
} ipc_writer;

/* The first codecs, which are all that the format allows. */
static const char *const compressions[] = {"none", "lz4", "zstd", NULL};

const nock_option ipc_write_options[] = {
    {.name = "compression",
     .type = NOCK_OPTION_CHOICE,
     .offset = offsetof(ipc_encoder, compression),
     .default_text = "none",
     .doc = "How to compress each buffer",
     .choices = compressions},
    {.name = "compression_level",
     .type = NOCK_OPTION_INT64,
     .offset = offsetof(ipc_encoder, compression_level),
     .default_text = "0",
     .doc = "The codec's level; 0 is its fast default"},
    {.name = "emit_dictionary_deltas",
     .type = NOCK_OPTION_BOOL,
     .offset = offsetof(ipc_encoder, emit_dictionary_deltas),
     .default_text = "false",
     .doc = "Send only the values that a dictionary gained"},
    {0},
};

static nock_status writer_write(void *state, const nock_batch *batch, nock_error *err)
{
    nock_status status = NOCK_OK;
    ipc_writer *writer = state;

    TRY(context_check_cancelled(writer->encoder.ctx, err));
    for (int64_t i = 0; i < batch->datum.type->field_count; i++) {
        nock_span column = nock_array_span(batch->columns[i]);
        TRY(body_add(&writer->body, &column, err));
    }
    TRY(encoder_write_body(&writer->body, (body_role){batch->datum.length}, &writer->batch_blocks,
                           err));
    TRY(nock_output_flush(writer->encoder.output, err));
done:
    encoded_body_reset(&writer->body);
    return status;
}

static nock_status writer_finish(void *state, nock_error *err)
{
    nock_status status = NOCK_OK;
    ipc_writer *writer = state;
    vector dictionary_blocks = {0};

    TRY(encoder_finish_dictionaries(&writer->encoder, &dictionary_blocks, err));
    TRY(encoder_write_end(&writer->encoder, &dictionary_blocks, &writer->batch_blocks, err));
    TRY(nock_output_finish(writer->encoder.output, err));
done:
    vector_clear(&dictionary_blocks);
    return status;
}

static void writer_release(void *state)
{
    ipc_writer *writer = state;
    if (!writer)
        return;
    ipc_encoder *encoder = &writer->encoder;
    encoded_body_clear(&writer->body);
    vector_clear(&writer->batch_blocks);
    encoder_clear_dictionaries(encoder);
    encoder_clear_packed(encoder);
    text_clear(&encoder->metadata);
    codec_cache_free(encoder->codecs);
    nock_schema_release(encoder->schema);
    nock_output_release(encoder->output);
    nock_context_release(encoder->ctx);
    memory_free(writer);
}

static nock_status writer_open(nock_context *ctx, nock_output *output, int format,
                               const nock_schema *schema, const nock_options *options,
                               nock_writer **out, nock_error *err)
{
    static const nock_writer_callbacks callbacks = {sizeof callbacks, writer_write, writer_finish,
                                                    writer_release};
    nock_status status = NOCK_OK;
    ipc_writer *writer;

    TRY(ALLOCATE(writer, 1));
    ipc_encoder *encoder = &writer->encoder;
    *encoder = (ipc_encoder){
        .ctx = nock_context_retain(ctx),
        .output = nock_output_retain(output),
        .schema = nock_schema_retain(schema),
        .is_file = format == IPC_FILE,
        .metadata = text_growing(ctx),
    };
    writer->body.encoder = encoder;

    TRY(options_read(options, ipc_write_options, ipc_definitions[format].entry.name, encoder, err));
    TRY(codec_check(encoder->compression, encoder->compression_level, err));
    TRY(codec_cache_create(ctx, &encoder->codecs, err));
    TRY(encoder_list_dictionaries(encoder, err));
    TRY(encoder_write_start(encoder, err));
    TRY(nock_output_flush(output, err));
    TRY(nock_writer_create(ctx, schema, &callbacks, MOVE(writer), out, err));
done:
    writer_release(writer);
    return status;
}

nock_status ipc_open_file_writer(nock_context *ctx, nock_output *output, const nock_schema *schema,
                                 const nock_options *options, nock_writer **out, nock_error *err)
{
    return writer_open(ctx, output, IPC_FILE, schema, options, out, err);
}

nock_status ipc_open_stream_writer(nock_context *ctx, nock_output *output,
                                   const nock_schema *schema, const nock_options *options,
                                   nock_writer **out, nock_error *err)
{
    return writer_open(ctx, output, IPC_STREAM, schema, options, out, err);
}
