/* The Parquet sink. A file's name says how far it has come, so a step is one move and can be
 * repeated: being written, staged at a barrier, committed. */
#include <nock/connector.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <nock/format.h>
#include <nock/shuffle.h>

#include "base/object.h"
#include "base/options.h"
#include "flow/folder.h"

#define STAGING "_staged"
#define NAME_PREFIX "part-"

/* A pattern such as *.parquet, at any depth, finds only what is committed. */
#define STAGED_ENDING "staged"
#define COMMITTED_ENDING "parquet"

typedef struct sink_file {
    int64_t barrier;
    int64_t part;
} sink_file;

static const char *file_name(sink_file file, const char *within, const char *ending,
                             char name[INNER_NAME_SIZE])
{
    (void)snprintf(name, INNER_NAME_SIZE, "%s" NAME_PREFIX "%012" PRId64 "-%05" PRId64 ".%s",
                   within, file.barrier, file.part, ending);
    return name;
}

/* The barrier is 0 unless file_name spells exactly this name. */
static sink_file parse_name(const char *name, const char *ending)
{
    char spelt[INNER_NAME_SIZE];
    char *rest;
    sink_file file;

    file.barrier = strtoll(name + strspn(name, NAME_PREFIX), &rest, 10);
    file.part = strtoll(rest + strspn(rest, "-"), NULL, 10);
    return strcmp(file_name(file, "", ending, spelt), name) == 0 ? file : (sink_file){0};
}

typedef struct sink {
    folder root;
    int64_t part;
    nock_options *options;
    char passing_name[INNER_NAME_SIZE];
    nock_writer *writer; /* NULL while there are no rows since the last barrier */
} sink;

static nock_status start_file(sink *self, const nock_schema *schema, nock_error *err)
{
    nock_output *output = NULL;
    CHECK(folder_write(&self->root, self->passing_name, &output, err));
    nock_status status = nock_writer_open(self->root.ctx, output, "parquet", schema, self->options,
                                          &self->writer, err);
    nock_output_release(output);
    return status;
}

static nock_status write_batch(void *state, nock_operator *op, const nock_batch *batch,
                               nock_error *err)
{
    sink *self = state;
    if (nock_batch_length(batch) == 0)
        return NOCK_OK;
    if (!self->writer)
        CHECK(start_file(self, nock_operator_input_schema(op), err));
    return nock_writer_write(self->writer, batch, err);
}

#define NO_SIZE (-2)

/* Fails if something has the name, unless that is a file of `own_size` bytes. */
static nock_status check_absent(const folder *root, const char *name, int64_t own_size,
                                nock_error *err)
{
    nock_listing *found = NULL;
    CHECK(folder_list(root, name, &found, err));
    bool is_absent =
        nock_listing_kind(found) == NOCK_PATH_MISSING ||
        (nock_listing_kind(found) == NOCK_PATH_FILE && nock_listing_size(found, 0) == own_size);
    nock_listing_release(found);
    if (is_absent)
        return NOCK_OK;
    nock_error_set(err, NOCK_ERROR_INVALID,
                   "it is already there; recover the folder before a run, number barriers above "
                   "all earlier ones, and give each sink its own part");
    return folder_blame(root, name, NOCK_ERROR_INVALID, err);
}

static nock_status stage_file(void *state, nock_operator *op, nock_event event, int64_t value,
                              nock_error *err)
{
    sink *self = state;
    char staged[INNER_NAME_SIZE];
    char committed[INNER_NAME_SIZE];
    (void)op;

    if (self->writer && event == NOCK_EVENT_END)
        return ERROR(NOCK_ERROR_ARGUMENT,
                     "a sink has rows after its last barrier, which nothing would commit; send the "
                     "watermark INT64_MAX and a barrier before the end");
    if (!self->writer || event != NOCK_EVENT_BARRIER)
        return NOCK_OK;

    /* A move replaces what it finds. The staged name is first, in case it is being committed. */
    sink_file file = {value, self->part};
    CHECK(check_absent(&self->root, file_name(file, STAGING "/", STAGED_ENDING, staged), NO_SIZE,
                       err));
    CHECK(
        check_absent(&self->root, file_name(file, "", COMMITTED_ENDING, committed), NO_SIZE, err));
    CHECK(nock_writer_finish(self->writer, err));
    nock_writer_release(MOVE(self->writer));
    return folder_move(&self->root, self->passing_name, staged, err);
}

static void release_sink(void *state)
{
    sink *self = state;
    if (!self)
        return;
    nock_writer_release(self->writer);
    nock_options_release(self->options);
    folder_clear(&self->root);
    memory_free(self);
}

/* Refuses now the options and types that the first row, perhaps hours later, would. */
static nock_status check_writable(nock_context *ctx, const nock_schema *schema,
                                  const nock_options *options, nock_error *err)
{
    nock_output *output = NULL;
    nock_writer *writer = NULL;

    CHECK(nock_output_to_memory(ctx, &output, err));
    nock_status status = nock_writer_open(ctx, output, "parquet", schema, options, &writer, err);
    nock_writer_release(writer);
    nock_output_release(output);
    return status;
}

nock_status nock_sink_open(nock_context *ctx, const char *path, const nock_schema *schema,
                           int64_t part, const nock_options *storage, const nock_options *options,
                           nock_operator **out, nock_error *err)
{
    static const nock_operator_callbacks callbacks = {.size = sizeof callbacks,
                                                      .batch = write_batch,
                                                      .signal = stage_file,
                                                      .release = release_sink};
    nock_status status = NOCK_OK;
    sink *self = NULL;
    *out = NULL;

    TRY(check_part(part, NOCK_KEY_GROUPS, err));
    TRY(check_writable(ctx, schema, options, err));
    TRY(ALLOCATE(self, 1));
    self->part = part;
    (void)snprintf(self->passing_name, sizeof self->passing_name, STAGING "/writing-%05" PRId64,
                   part);
    TRY(folder_open(ctx, path, storage, &self->root, err));
    TRY(options_copy(ctx, options, &self->options, err));
    TRY(nock_operator_create(ctx, schema, NULL, &callbacks, MOVE(self), out, err));
done:
    release_sink(self);
    return status;
}

static nock_status open_root(nock_context *ctx, const char *path, int64_t id,
                             const nock_options *storage, folder *out, nock_error *err)
{
    if (id < 0)
        return ERROR(NOCK_ERROR_ARGUMENT, "snapshots count up from 1, so %" PRId64 " is none", id);
    return folder_open(ctx, path, storage, out, err);
}

/* In an object store, a move that was cut short leaves the file in both places. */
static nock_status commit_file(const folder *root, sink_file file, int64_t size, nock_error *err)
{
    char from[INNER_NAME_SIZE];
    char to[INNER_NAME_SIZE];
    CHECK(check_absent(root, file_name(file, "", COMMITTED_ENDING, to), size, err));
    return folder_move(root, file_name(file, STAGING "/", STAGED_ENDING, from), to, err);
}

static nock_status settle_staged(const folder *root, int64_t id, bool removes_others,
                                 nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_listing *staged = NULL;

    TRY(folder_list(root, STAGING, &staged, err));
    for (int64_t i = 0; i < nock_listing_count(staged); i++) {
        const char *name = nock_listing_name(staged, i);
        sink_file file = parse_name(name, STAGED_ENDING);
        if (file.barrier > 0 && file.barrier <= id)
            TRY(commit_file(root, file, nock_listing_size(staged, i), err));
        else if (removes_others && (file.barrier > 0 || is_passing_name(name, "writing-?????")))
            TRY(nock_path_remove(root->ctx, nock_listing_path(staged, i), root->options, err));
    }
done:
    nock_listing_release(staged);
    return status;
}

nock_status nock_sink_commit(nock_context *ctx, const char *path, int64_t id,
                             const nock_options *storage, nock_error *err)
{
    folder root = {0};
    nock_status status = open_root(ctx, path, id, storage, &root, err);
    if (status == NOCK_OK)
        status = settle_staged(&root, id, false, err);
    folder_clear(&root);
    return status;
}

static nock_status refuse_later(const folder *root, const char *name, int64_t id, nock_error *err)
{
    nock_error_set(err, NOCK_ERROR_INVALID,
                   "it was committed after snapshot %" PRId64 ", where this run starts, so its "
                   "rows would come twice; restore a later snapshot, write to another folder, or "
                   "roll back",
                   id);
    return folder_blame(root, name, NOCK_ERROR_INVALID, err);
}

nock_status nock_sink_recover(nock_context *ctx, const char *path, int64_t id, bool roll_back,
                              const nock_options *storage, nock_error *err)
{
    nock_status status = NOCK_OK;
    folder root = {0};
    nock_listing *files = NULL;

    TRY(open_root(ctx, path, id, storage, &root, err));
    TRY(folder_list(&root, "", &files, err));
    /* Newest first, so that what an interruption leaves has no gap. */
    for (int64_t i = nock_listing_count(files) - 1; i >= 0; i--) {
        const char *name = nock_listing_name(files, i);
        if (parse_name(name, COMMITTED_ENDING).barrier > id)
            TRY(roll_back ? folder_remove(&root, name, err) : refuse_later(&root, name, id, err));
    }
    TRY(settle_staged(&root, id, true, err));
done:
    nock_listing_release(files);
    folder_clear(&root);
    return status;
}
