/* Choosing a codec, and lending its contexts to one thread at a time. */
#include "io/codec.h"

#include <pthread.h>

#include "base/memory.h"
#include "base/pool.h"
#include "io/codec_table.h"

/* A buffer of several frames is expanded on the pool, in tasks of at least this size. */
#define TASK_BYTES (INT64_C(1) << 20)
#define MOST_TASKS 64

const char *const codec_names[] = {"none",   "lz4",     "zstd",       "snappy", "gzip",
                                   "brotli", "lz4_raw", "lz4_hadoop", NULL};

static const codec_table *const tables[] = {
    [CODEC_LZ4] = &lz4_codec,
    [CODEC_ZSTD] = &zstd_codec,
    [CODEC_SNAPPY] = &snappy_codec,
    [CODEC_GZIP] = &gzip_codec,
    [CODEC_BROTLI] = &brotli_codec,
    [CODEC_LZ4_RAW] = &lz4_raw_codec,
    [CODEC_LZ4_HADOOP] = &lz4_hadoop_codec,
};

typedef struct workspace {
    struct workspace *next;
    codec_state states[COUNT_OF(tables)];
} workspace;

struct codec_cache {
    pthread_mutex_t lock;
    workspace *idle;
};

nock_status codec_cache_create(nock_context *ctx, codec_cache **out, nock_error *err)
{
    CHECK(ALLOCATE(*out, 1));
    (*out)->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    return NOCK_OK;
}

void codec_cache_free(codec_cache *cache)
{
    if (!cache)
        return;
    while (cache->idle) {
        workspace *space = cache->idle;
        cache->idle = space->next;
        for (int64_t kind = CODEC_LZ4; kind < COUNT_OF(tables); kind++) {
            if (tables[kind]->clear)
                tables[kind]->clear(&space->states[kind]);
        }
        memory_free(space);
    }
    pthread_mutex_destroy(&cache->lock);
    memory_free(cache);
}

static workspace *workspace_new(nock_context *ctx, nock_error *err)
{
    workspace *space = memory_allocate_zeroed(ctx, sizeof *space, err);
    for (int64_t kind = 0; space && kind < COUNT_OF(tables); kind++)
        space->states[kind].ctx = ctx;
    return space;
}

static workspace *borrow(codec_cache *cache, nock_error *err)
{
    pthread_mutex_lock(&cache->lock);
    workspace *space = cache->idle;
    if (space)
        cache->idle = space->next;
    pthread_mutex_unlock(&cache->lock);
    return space ? space : workspace_new(memory_context(cache), err);
}

static void give_back(codec_cache *cache, workspace *space)
{
    pthread_mutex_lock(&cache->lock);
    space->next = cache->idle;
    cache->idle = space;
    pthread_mutex_unlock(&cache->lock);
}

nock_status codec_check(codec kind, int64_t level, nock_error *err)
{
    if (kind == CODEC_NONE && level != 0)
        return ERROR(NOCK_ERROR_ARGUMENT, "compression_level is set, but compression is none");
    if (kind == CODEC_NONE)
        return NOCK_OK;

    const codec_table *table = tables[kind];
    if (!table->compress)
        return ERROR(NOCK_ERROR_UNSUPPORTED, "this build of nock has no %s compression",
                     codec_names[kind]);
    if (level != 0 && table->highest_level == 0)
        return ERROR(NOCK_ERROR_ARGUMENT, "compression_level is set, but %s has no levels",
                     codec_names[kind]);
    if (level < table->lowest_level || level > table->highest_level)
        return ERROR(NOCK_ERROR_ARGUMENT,
                     "compression_level for %s must be from %d to %d, not %" PRId64,
                     codec_names[kind], table->lowest_level, table->highest_level, level);
    return NOCK_OK;
}

int64_t codec_compressed_bound(codec kind, int64_t size)
{
    return tables[kind]->compressed_bound(size);
}

int64_t codec_expanded_bound(codec kind, const uint8_t *bytes, int64_t size)
{
    const codec_table *table = tables[kind];
    return table->expanded_bound ? table->expanded_bound(bytes, size)
                                 : size_multiply(size, table->highest_ratio);
}

nock_status codec_compress_part(codec_cache *cache, codec kind, int level, const codec_part *part,
                                uint8_t *out, int64_t *out_size, nock_error *err)
{
    const codec_table *table = tables[kind];
    workspace *space = borrow(cache, err);
    if (!space)
        return NOCK_ERROR_MEMORY;
    codec_state *state = &space->states[kind];
    *out_size = codec_compressed_bound(kind, part->size);
    nock_status status =
        table->compress_part
            ? table->compress_part(state, level, part, out, out_size, err)
            : table->compress(state, level, part->bytes, part->size, out, out_size, err);
    give_back(cache, space);
    return status;
}

nock_status codec_compress(codec_cache *cache, codec kind, int level, const uint8_t *bytes,
                           int64_t size, uint8_t *out, int64_t *out_size, nock_error *err)
{
    return codec_compress_part(cache, kind, level, &(codec_part){bytes, size}, out, out_size, err);
}

static nock_status expand(codec_cache *cache, codec kind, const uint8_t *bytes, int64_t size,
                          uint8_t *out, int64_t out_size, bool is_prefix, nock_error *err)
{
    int64_t produced = out_size;
    workspace *space = borrow(cache, err);
    if (!space)
        return NOCK_ERROR_MEMORY;
    nock_status status =
        tables[kind]->decompress(&space->states[kind], bytes, size, out, &produced, is_prefix, err);
    give_back(cache, space);

    if (status == NOCK_OK && produced != out_size)
        return ERROR(NOCK_ERROR_INVALID, "%s data expands to %" PRId64 " bytes, not %" PRId64,
                     codec_names[kind], produced, out_size);
    return status;
}

/* Task i goes from entry i of each list up to the next. */
typedef struct frame_job {
    codec_cache *cache;
    codec kind;
    const uint8_t *sources[MOST_TASKS + 1];
    uint8_t *targets[MOST_TASKS + 1];
} frame_job;

static nock_status expand_task(void *state, int64_t index, nock_error *err)
{
    const frame_job *job = state;
    return expand(job->cache, job->kind, job->sources[index],
                  job->sources[index + 1] - job->sources[index], job->targets[index],
                  job->targets[index + 1] - job->targets[index], false, err);
}

nock_status codec_decompress(codec_cache *cache, codec kind, const uint8_t *bytes, int64_t size,
                             uint8_t *out, int64_t out_size, bool is_prefix, nock_error *err)
{
    if (is_prefix || !tables[kind]->measure_frame || out_size < 2 * TASK_BYTES)
        return expand(cache, kind, bytes, size, out, out_size, is_prefix, err);

    frame_job job = {cache, kind, {bytes}, {out}};
    int64_t least = max_int64(TASK_BYTES, divide_up(out_size, MOST_TASKS - 1));
    int64_t count = 1;
    for (int64_t taken = 0, made = 0, length, expanded;
         tables[kind]->measure_frame(bytes + taken, size - taken, &length, &expanded) &&
         expanded < out_size - made;) {
        taken += length;
        made += expanded;
        if (out + made - job.targets[count - 1] >= least) {
            job.sources[count] = bytes + taken;
            job.targets[count++] = out + made;
        }
    }
    job.sources[count] = bytes + size;
    job.targets[count] = out + out_size;
    return pool_run(memory_context(cache), count, out_size, expand_task, &job, err);
}
