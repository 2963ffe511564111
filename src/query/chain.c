/* Several files read as one. A large file is opened when its turn comes, and spreads its own work
 * over the threads. Small ones are too small for that, so a window of them is read at once. */
#include "base/context.h"
#include "base/pool.h"
#include "core/datum.h"
#include "core/reader_inferred.h"
#include "expr/hint.h"
#include "query/file_list.h"
#include "query/file_set.h"
#include "query/fitting.h"

#define SMALL_FILE_BYTES (2 << 20)

/* A window holds no more than these for each thread. */
#define WINDOW_FILES_PER_THREAD 16
#define WINDOW_FILE_BYTES_PER_THREAD (4 << 20)

/* Reading ahead stops here, since a small file may still decode to much. */
#define READ_AHEAD_BYTES (16 << 20)

/* What opening a file costs, as pool_run counts work. */
#define OPENING_BYTES (256 << 10)

/* One file of the window. */
typedef struct member {
    int64_t file;
    nock_reader *reader; /* NULL before it is opened, and after its end */
    bool is_started;
    fitting fit;
    vector batches; /* read ahead */
    int64_t delivered;
    nock_error failure; /* held until those have been given */
} member;

typedef struct chain {
    file_set set;
    nock_reader *first; /* until its turn */
    int64_t next_file;
    row_hint *hint;
    uint8_t *outcomes; /* of the hint, for each file */

    /* What files are fitted to, settled by the time that the first is read. */
    int64_t *columns;
    nock_schema *schema;
    /* Those of them that are wanted since, or NULL for all. */
    int64_t *late_columns;
    int64_t late_count;

    vector window; /* of members */
    int64_t current;
    int64_t window_files; /* grows, so that a query with a limit does not read far past it */
} chain;

static member *member_at(const chain *self, int64_t index)
{
    return (member *)self->window.items + index;
}

static nock_status start_member(const chain *self, member *part, nock_error *err)
{
    nock_status status = NOCK_OK;
    const file_set *set = &self->set;
    nock_context *ctx = set->ctx;
    nock_batch *known = NULL;
    nock_batch *fallback = NULL;
    row_hint *hint = NULL;

    part->is_started = true;
    if (!part->reader)
        CHECK(file_set_open(set, part->file, &part->reader, err));
    TRY(nock_batch_slice(ctx, set->known, part->file, 1, &known, err));
    TRY(nock_batch_slice(ctx, set->partitions, part->file, 1, &fallback, err));
    TRY(reader_want_text(part->reader, set->schema, err));
    const nock_schema *own = nock_reader_schema(part->reader);
    if (!set->is_declared)
        TRY(fitting_check(ctx, own, set->schema, known->datum.type, err));
    if (self->hint && reader_takes_hints(part->reader)) {
        TRY(hint_narrow(ctx, self->hint, known, &hint, err));
        TRY(reader_hint(part->reader, hint, err));
    }
    TRY(fitting_plan(ctx, part->reader, set->schema, self->columns, self->schema->type->field_count,
                     known, fallback, &part->fit, err));
done:
    object_release(hint);
    nock_batch_release(known);
    nock_batch_release(fallback);
    return file_set_blame(set, part->file, status, err);
}

static nock_status read_member(const chain *self, member *part, nock_batch **out, nock_error *err)
{
    nock_batch *rows = NULL;
    if (!part->is_started)
        CHECK(start_member(self, part, err));
    if (part->reader)
        CHECK(nock_reader_next(part->reader, &rows, err));
    if (!rows) {
        nock_reader_release(MOVE(part->reader));
        fitting_clear(&part->fit);
        return NOCK_OK;
    }
    nock_status status = fitting_apply(self->set.ctx, &part->fit, rows, self->schema, out, err);
    nock_batch_release(rows);
    return file_set_blame(&self->set, part->file, status, err);
}

static nock_status fill_member(const chain *self, member *part, nock_error *err)
{
    for (int64_t bytes = 0; bytes < READ_AHEAD_BYTES;) {
        nock_batch *batch = NULL;
        CHECK(read_member(self, part, &batch, err));
        if (!batch)
            break;
        bytes += max_int64(nock_datum_byte_size(nock_batch_datum(batch)), 1024);
        CHECK(handles_push(self->set.ctx, &part->batches, batch, err));
    }
    return NOCK_OK;
}

/* A fault waits until the file's turn, which never comes if a limit is reached first. */
static nock_status read_ahead(void *state, int64_t index, nock_error *err)
{
    member *part = member_at(state, index);
    (void)err;
    part->failure.status = fill_member(state, part, &part->failure);
    return NOCK_OK;
}

static void empty_window(chain *self)
{
    for (int64_t i = 0; i < self->window.count; i++) {
        member *part = member_at(self, i);
        nock_reader_release(part->reader);
        fitting_clear(&part->fit);
        handles_clear(&part->batches);
    }
    self->window.count = 0;
    self->current = 0;
}

/* Leaves the window empty if no file is left. */
static nock_status advance_window(chain *self, nock_error *err)
{
    nock_context *ctx = self->set.ctx;
    int64_t threads = nock_context_threads(ctx);
    int64_t bytes = 0;

    empty_window(self);
    self->window_files =
        min_int64(max_int64(2 * self->window_files, 1),
                  threads == 1 ? 1 : size_multiply(threads, WINDOW_FILES_PER_THREAD));
    for (; self->next_file < self->set.files->datum.length; self->next_file++) {
        if (self->outcomes && !(self->outcomes[self->next_file] & IS_TRUE)) {
            nock_reader_release(MOVE(self->first));
            continue;
        }
        int64_t size = file_set_size(&self->set, self->next_file);
        size = size > 0 && size <= SMALL_FILE_BYTES ? size : INT64_MAX;
        if (self->window.count > 0 &&
            (self->window.count == self->window_files ||
             size_add(bytes, size) / threads > WINDOW_FILE_BYTES_PER_THREAD))
            break;
        CHECK(vector_reserve(ctx, &self->window, 1, sizeof(member), err));
        *member_at(self, self->window.count++) = (member){self->next_file, MOVE(self->first)};
        bytes = size_add(bytes, size);
    }
    if (self->window.count < 2)
        return NOCK_OK;
    return pool_run(ctx, self->window.count, bytes + self->window.count * OPENING_BYTES, read_ahead,
                    self, err);
}

static nock_status next_fitted(chain *self, nock_batch **out, nock_error *err)
{
    while (!*out) {
        CHECK(context_check_cancelled(self->set.ctx, err));
        if (self->current == self->window.count)
            CHECK(advance_window(self, err));
        if (self->window.count == 0)
            break;

        member *part = member_at(self, self->current);
        if (part->delivered < part->batches.count)
            *out = MOVE(((nock_batch **)part->batches.items)[part->delivered++]);
        else if (part->failure.status != NOCK_OK)
            return error_repeat(&part->failure, err);
        else
            CHECK(read_member(self, part, out, err));
        self->current += !*out;
    }
    return NOCK_OK;
}

static nock_status chain_next(void *state, nock_batch **out, nock_error *err)
{
    chain *self = state;
    nock_batch *rows = NULL;
    if (!self->late_columns)
        return next_fitted(self, out, err);
    CHECK(next_fitted(self, &rows, err));
    nock_status status = NOCK_OK;
    if (rows)
        status =
            nock_batch_select(self->set.ctx, rows, self->late_columns, self->late_count, out, err);
    nock_batch_release(rows);
    return status;
}

static nock_status chain_select(void *state, const int64_t *indices, int64_t count, nock_error *err)
{
    nock_status status = NOCK_OK;
    chain *self = state;
    nock_context *ctx = self->set.ctx;
    bool is_late = self->next_file > 0;
    int64_t **chosen = is_late ? &self->late_columns : &self->columns;
    int64_t *columns = NULL;

    TRY(ALLOCATE(columns, count));
    for (int64_t i = 0; i < count; i++)
        columns[i] = *chosen ? (*chosen)[indices[i]] : indices[i];
    if (!is_late) {
        nock_schema *schema = NULL;
        TRY(nock_schema_select(ctx, self->schema, indices, count, &schema, err));
        nock_schema_release(self->schema);
        self->schema = schema;
    }
    memory_free(*chosen);
    *chosen = MOVE(columns);
    self->late_count = count;
done:
    memory_free(columns);
    return status;
}

static nock_status chain_hint(void *state, const row_hint *hint, nock_error *err)
{
    chain *self = state;
    nock_context *ctx = self->set.ctx;
    zone_source files = {self->set.files->datum.length, .known = self->set.known};
    uint8_t *outcomes = NULL;

    CHECK(ALLOCATE(outcomes, files.count));
    nock_status status = hint_test(ctx, hint, &files, outcomes, err);
    if (status != NOCK_OK) {
        memory_free(outcomes);
        return status;
    }
    memory_free(self->outcomes);
    self->outcomes = outcomes;
    object_release(self->hint);
    self->hint = object_retain(hint);
    return NOCK_OK;
}

static void chain_release(void *state)
{
    chain *self = state;
    empty_window(self);
    vector_clear(&self->window);
    nock_reader_release(self->first);
    object_release(self->hint);
    memory_free(self->outcomes);
    memory_free(self->columns);
    memory_free(self->late_columns);
    nock_schema_release(self->schema);
    file_set_clear(&self->set);
    nock_context_release(self->set.ctx);
    memory_free(self);
}

nock_status nock_reader_from_files(nock_context *ctx, const nock_batch *files,
                                   const nock_schema *schema, const nock_options *options,
                                   const nock_files_callbacks *callbacks, void *state,
                                   nock_reader **out, nock_error *err)
{
    static const nock_reader_callbacks chained = {sizeof chained, chain_next, chain_release,
                                                  chain_select};
    nock_status status = NOCK_OK;
    file_set set = {.opener_state = state};
    chain *self = NULL;
    *out = NULL;

    if (callbacks)
        callbacks_copy(&set.opener, sizeof set.opener, callbacks);
    if (ALLOCATE(self, 1) != NOCK_OK) {
        file_set_clear(&set);
        return NOCK_ERROR_MEMORY;
    }
    self->set = set;
    self->set.ctx = nock_context_retain(ctx);
    TRY(file_set_make(&self->set, files, schema, options, &self->first, err));
    if (!self->set.schema) {
        *out = MOVE(self->first);
        goto done;
    }
    self->schema = nock_schema_retain(self->set.schema);
    TRY(ALLOCATE(self->columns, self->schema->type->field_count));
    for (int64_t i = 0; i < self->schema->type->field_count; i++)
        self->columns[i] = i;
    CHECK(nock_reader_create(ctx, self->schema, &chained, self, out, err));
    reader_accept_hints(*out, chain_hint);
    return NOCK_OK;
done:
    chain_release(self);
    return status;
}
