/* The writer: row groups, whose columns are encoded in parallel and written in order. */
#include "parquet/write/writer.h"

#include <nock/parquet.h>
#include <pthread.h>

#include "base/pool.h"
#include "core/writer.h"
#include "parquet/write/gatherer.h"
#include "parquet/write/sink.h"

/* The bytes that a kernel could read in the time that one value is written, for pool_run. */
#define VALUE_COST 128

typedef struct parquet_writer {
    nock_context *ctx;
    nock_output *output;
    nock_schema *schema;
    parquet_plan plan;
    parquet_gatherer gatherer;
    parquet_sink sink;
    codec_cache *codecs;
} parquet_writer;

typedef struct group_job {
    parquet_sink *sink;
    parquet_encoded_chunk *chunks;
    _Atomic bool *is_encoded;
    int64_t written;
    pthread_t caller;
} group_job;

static nock_status write_encoded_chunks(group_job *job, nock_error *err)
{
    while (job->written < job->sink->plan->columns.count && job->is_encoded[job->written])
        CHECK(parquet_sink_put_chunk(job->sink, &job->chunks[job->written++], err));
    return NOCK_OK;
}

/* The output belongs to the caller's thread, which writes what is ready while the others go on. */
static nock_status encode_task(void *state, int64_t index, nock_error *err)
{
    group_job *job = state;
    CHECK(parquet_chunk_encode(&job->chunks[index], err));
    job->is_encoded[index] = true;
    return pthread_equal(pthread_self(), job->caller) ? write_encoded_chunks(job, err) : NOCK_OK;
}

static nock_status write_group(parquet_writer *self, const nock_table *table, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = self->ctx;
    int64_t count = self->plan.columns.count;
    int64_t rows = table->datum.length;
    group_job job = {.sink = &self->sink, .caller = pthread_self()};

    TRY(ALLOCATE(job.chunks, count));
    TRY(ALLOCATE(job.is_encoded, count));
    for (int64_t i = 0; i < count; i++) {
        const parquet_column *column = parquet_plan_column(&self->plan, i);
        job.chunks[i].source =
            (parquet_page_source){ctx,    &self->plan.options,           self->codecs,
                                  column, table->columns[column->field], self->sink.row_count};
    }
    TRY(parquet_sink_begin_group(&self->sink, rows, err));
    TRY(pool_run(ctx, count, size_multiply(rows, count * VALUE_COST), encode_task, &job, err));
    TRY(write_encoded_chunks(&job, err));
    TRY(parquet_sink_end_group(&self->sink, job.chunks, err));
done:
    for (int64_t i = 0; job.chunks && i < count; i++)
        parquet_encoded_chunk_clear(&job.chunks[i]);
    memory_free(job.chunks);
    memory_free((void *)job.is_encoded);
    return status;
}

/* Some readers make one array of a nested column's row group, which 32-bit offsets must span. */
static nock_status outgrows_offsets(parquet_writer *self, const nock_table *table, bool *out,
                                    nock_error *err)
{
    nock_status status = NOCK_OK;
    *out = false;
    for (int64_t i = 0; i < self->plan.columns.count && status == NOCK_OK; i++) {
        const parquet_column *column = parquet_plan_column(&self->plan, i);
        const nock_chunked *rows = table->columns[column->field];
        parquet_shredder scale = {self->ctx, column};
        int64_t bytes = 0;
        if (column->name_count == 1 || column->physical != PARQUET_BYTE_ARRAY)
            continue;
        for (int64_t j = 0; j < rows->count && status == NOCK_OK; j++) {
            row_range all = {0, rows->chunks[j]->datum.length};
            status = parquet_shredder_enter(&scale, rows->chunks[j], err);
            bytes = size_add(bytes, status == NOCK_OK ? parquet_weigh(&scale, all).bytes : 0);
        }
        parquet_shredder_clear(&scale);
        *out |= bytes > INT32_MAX;
    }
    return status;
}

/* One row group, or halves of it until they are small enough. */
static nock_status write_table(parquet_writer *self, const nock_table *table, nock_error *err)
{
    int64_t rows = table->datum.length;
    bool is_too_large;
    if (rows == 0)
        return NOCK_OK;
    CHECK(outgrows_offsets(self, table, &is_too_large, err));
    if (!is_too_large || rows == 1)
        return write_group(self, table, err);

    int64_t half = divide_up(rows, 2);
    for (int64_t start = 0; start < rows; start += half) {
        nock_table *part;
        CHECK(nock_table_slice(self->ctx, table, start, half, &part, err));
        nock_status status = write_table(self, part, err);
        nock_table_release(part);
        CHECK(status);
    }
    return NOCK_OK;
}

static nock_status write_gathered(parquet_writer *self, nock_error *err)
{
    nock_table *table;
    CHECK(parquet_gatherer_take(&self->gatherer, self->schema, &table, err));
    nock_status status = write_table(self, table, err);
    nock_table_release(table);
    return status;
}

static nock_status writer_write(void *state, const nock_batch *batch, nock_error *err)
{
    parquet_writer *self = state;
    for (int64_t done = 0; done < batch->datum.length;) {
        CHECK(parquet_gather(&self->gatherer, batch, &done, err));
        if (self->gatherer.is_full)
            CHECK(write_gathered(self, err));
    }
    return NOCK_OK;
}

static nock_status write_apart(void *state, const void *table, nock_error *err)
{
    CHECK(write_gathered(state, err));
    return write_table(state, table, err);
}

nock_status nock_parquet_write_row_group(nock_writer *writer, const nock_table *table,
                                         nock_error *err)
{
    if (writer_callbacks(writer)->write != writer_write)
        return ERROR(NOCK_ERROR_ARGUMENT, "only a writer of Parquet has row groups");
    return writer_perform(writer, table->schema, write_apart, table, err);
}

static nock_status writer_finish(void *state, nock_error *err)
{
    parquet_writer *self = state;
    CHECK(write_gathered(self, err));
    return parquet_sink_finish(&self->sink, err);
}

static void writer_release(void *state)
{
    parquet_writer *self = state;
    if (!self)
        return;
    parquet_gatherer_clear(&self->gatherer);
    parquet_sink_clear(&self->sink);
    parquet_plan_clear(&self->plan);
    codec_cache_free(self->codecs);
    nock_schema_release(self->schema);
    nock_output_release(self->output);
    nock_context_release(self->ctx);
    memory_free(self);
}

nock_status parquet_open_writer(nock_context *ctx, nock_output *output, const nock_schema *schema,
                                const nock_options *options, nock_writer **out, nock_error *err)
{
    static const nock_writer_callbacks callbacks = {sizeof callbacks, writer_write, writer_finish,
                                                    writer_release};
    nock_status status = NOCK_OK;
    parquet_writer *self;

    TRY(ALLOCATE(self, 1));
    *self = (parquet_writer){
        .ctx = nock_context_retain(ctx),
        .output = nock_output_retain(output),
        .schema = nock_schema_retain(schema),
        .gatherer = {ctx, &self->plan},
        .sink = {ctx, output, schema, &self->plan},
    };
    TRY(parquet_plan_make(ctx, schema, options, &self->plan, err));
    TRY(codec_cache_create(ctx, &self->codecs, err));
    TRY(parquet_sink_start(&self->sink, err));
    TRY(nock_writer_create(ctx, schema, &callbacks, MOVE(self), out, err));
done:
    writer_release(self);
    return status;
}
