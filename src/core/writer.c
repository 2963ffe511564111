/* The writer: gives any sink only batches of its schema, and nothing after a finish or a failure.
 */
#include "core/writer.h"

#include "base/context.h"
#include "core/datum.h"

struct nock_writer {
    object object;
    nock_writer_callbacks sink;
    void *state;
    nock_schema *schema;
    bool finished;
    nock_error failure;
};

static void clear_writer(void *self)
{
    nock_writer *writer = self;
    if (writer->sink.release)
        writer->sink.release(writer->state);
    nock_schema_release(writer->schema);
}

nock_status nock_writer_create(nock_context *ctx, const nock_schema *schema,
                               const nock_writer_callbacks *callbacks, void *state,
                               nock_writer **out, nock_error *err)
{
    nock_status status = NOCK_ERROR_MEMORY;
    nock_writer_callbacks sink;
    callbacks_copy(&sink, sizeof sink, callbacks);
    *out = NULL;

    if (sink.write && schema)
        *out = object_create(ctx, sizeof **out, clear_writer, err);
    else
        status = ERROR(NOCK_ERROR_ARGUMENT, "a writer needs a schema, `size` and `write`");
    if (!*out) {
        if (sink.release)
            sink.release(state);
        return status;
    }
    (*out)->sink = sink;
    (*out)->state = state;
    (*out)->schema = nock_schema_retain(schema);
    return NOCK_OK;
}

void nock_writer_release(nock_writer *writer)
{
    object_release(writer);
}

nock_schema *nock_writer_schema(const nock_writer *writer)
{
    return writer->schema;
}

const nock_writer_callbacks *writer_callbacks(const nock_writer *writer)
{
    return &writer->sink;
}

nock_status writer_perform(nock_writer *writer, const nock_schema *schema, writer_action action,
                           const void *data, nock_error *err)
{
    CHECK(error_repeat(&writer->failure, err));
    if (writer->finished)
        return ERROR(NOCK_ERROR_ARGUMENT, "the writer has already finished");
    CHECK(schema_expect(schema, writer->schema, err));

    nock_status status = context_check_cancelled(memory_context(writer), &writer->failure);
    if (status == NOCK_OK)
        status = action ? action(writer->state, data, &writer->failure)
                        : writer->sink.write(writer->state, data, &writer->failure);
    writer->failure.status = status;
    return error_repeat(&writer->failure, err);
}

nock_status nock_writer_write(nock_writer *writer, const nock_batch *batch, nock_error *err)
{
    return writer_perform(writer, batch->schema, NULL, batch, err);
}

nock_status nock_writer_write_all(nock_writer *writer, nock_reader *reader, nock_error *err)
{
    CHECK(schema_expect(nock_reader_schema(reader), writer->schema, err));
    for (;;) {
        nock_batch *batch;
        CHECK(nock_reader_next(reader, &batch, err));
        if (!batch)
            return NOCK_OK;
        nock_status status = nock_writer_write(writer, batch, err);
        nock_batch_release(batch);
        CHECK(status);
    }
}

nock_status nock_writer_finish(nock_writer *writer, nock_error *err)
{
    CHECK(error_repeat(&writer->failure, err));
    if (!writer->finished && writer->sink.finish)
        writer->failure.status = writer->sink.finish(writer->state, &writer->failure);
    writer->finished = true;
    return error_repeat(&writer->failure, err);
}
