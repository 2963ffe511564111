/* The Parquet source: reads one file at a time, and keeps in keyed state how far it has come. */
#include <nock/connector.h>

#include <string.h>

#include <nock/files.h>
#include <nock/parquet.h>

#include "base/context.h"
#include "base/options.h"
#include "core/datum.h"
#include "flow/folder.h"
#include "flow/key_group.h"
#include "flow/rows.h"
#include "io/path.h"
#include "query/file_list.h"
#include "query/fitting.h"
#include "query/records.h"

enum { POSITION_FILE, POSITION_BYTES, POSITION_ROWS, POSITION_FINISHED };

/* A row of the position. */
typedef struct progress {
    const char *name;
    int64_t name_size;
    int64_t bytes;
    int64_t rows;
    bool is_finished;
} progress;

typedef struct source {
    nock_context *ctx; /* borrowed */
    char *path;
    int64_t part;
    int64_t parts;
    nock_options *storage;
    nock_options *options;
    nock_state *position;
    nock_schema *schema; /* of all the columns; NULL until the first file has given it */
    int64_t *selected;   /* places in that, since names can repeat; NULL for all */
    int64_t selected_count;
    nock_batch *files;
    int64_t next_file;

    nock_reader *reader; /* NULL between files */
    progress now;
    int64_t file_rows;
    int64_t to_skip; /* rows of the first row group that an earlier run gave */
} source;

static nock_status check_columns(const source *self, const nock_schema *found, const char *name,
                                 nock_error *err)
{
    const nock_type *partitions = self->files->columns[FILES_PARTITION]->datum.type;
    nock_status status = fitting_check(self->ctx, found, self->schema, partitions, err);
    if (status != NOCK_OK)
        error_prefix(err, "%s: its schema is not the source's: ", name);
    return status;
}

/* Opens a file at the row group that holds its next row. */
static nock_status open_rest(void *state, const char *path, nock_reader **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    source *self = state;
    nock_context *ctx = self->ctx;
    nock_input *input = NULL;
    nock_parquet_file *file = NULL;
    int64_t *groups = NULL;
    int64_t count = 0;

    TRY(nock_input_open(ctx, path, self->storage, &input, err));
    TRY(nock_parquet_file_open(ctx, input, self->options, &file, err));
    if (self->schema)
        TRY(check_columns(self, nock_parquet_file_schema(file), nock_input_name(input), err));
    TRY(ALLOCATE(groups, nock_parquet_file_row_group_count(file)));
    self->file_rows = 0;
    self->to_skip = self->now.rows;
    for (int64_t group = 0; group < nock_parquet_file_row_group_count(file); group++) {
        int64_t rows = nock_parquet_file_row_group_row_count(file, group);
        self->file_rows = size_add(self->file_rows, rows);
        if (self->file_rows <= self->now.rows)
            self->to_skip -= rows;
        else
            groups[count++] = group;
    }
    if (self->now.rows < 0 || self->now.rows > self->file_rows)
        FAIL(NOCK_ERROR_INVALID, "%s: it has %" PRId64 " rows, but %" PRId64 " were read before",
             nock_input_name(input), self->file_rows, self->now.rows);
    TRY(nock_parquet_file_read(file, groups, count, out, err));
done:
    memory_free(groups);
    nock_parquet_file_release(file);
    nock_input_release(input);
    return status;
}

static const nock_files_callbacks opening = {.size = sizeof opening, .open = open_rest};

static nock_status position_row(const source *self, nock_batch **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    const progress *now = &self->now;
    nock_builder *row = NULL;

    TRY(nock_builder_create(self->ctx, nock_state_schema(self->position)->type, &row, err));
    status = nock_builder_append_bytes(nock_builder_child(row, POSITION_FILE), now->name,
                                       now->name_size, err);
    if (status != NOCK_OK)
        error_prefix(err, "the name of the file %.*s: ", (int)now->name_size, now->name);
    TRY(status);
    TRY(record_put_count(row, POSITION_BYTES, now->bytes, err));
    TRY(record_put_count(row, POSITION_ROWS, now->rows, err));
    TRY(nock_builder_append_bool(nock_builder_child(row, POSITION_FINISHED), now->is_finished,
                                 err));
    TRY(nock_builder_append_nested(row, err));
    TRY(record_finish(self->ctx, row, NULL, out, err));
done:
    nock_builder_release(row);
    return status;
}

static nock_status store_position(const source *self, nock_error *err)
{
    nock_batch *row = NULL;
    CHECK(position_row(self, &row, err));
    nock_status status = nock_state_put(self->position, row, err);
    nock_batch_release(row);
    return status;
}

/* A file's name leaves out the folder that the source was given, so that the folder may move. */
static progress start_of_file(const source *self, int64_t index)
{
    nock_span paths = nock_array_span(self->files->columns[FILES_PATH]);
    nock_span sizes = nock_array_span(self->files->columns[FILES_SIZE]);
    int64_t size = 0;
    int64_t start = 0;
    const char *path = (const char *)nock_span_bytes(&paths, index, &size);
    int64_t same = 0;

    for (; same < size && self->path[same] && path[same] == self->path[same]; same++)
        start = path[same] == '/' ? same + 1 : start;
    if (same < size && !self->path[same] && path[same] == '/')
        start = same + 1;
    if (start == 0 && size > 2 && memcmp(path, "./", 2) == 0)
        start = 2; /* of a pattern that names no folder */
    return (progress){path + start, size - start,
                      nock_span_is_valid(&sizes, index) ? nock_span_int64(&sizes, index) : -1};
}

static nock_status take_stored(void *state, const nock_batch *row, nock_error *err)
{
    progress *now = state;
    nock_span bytes = nock_array_span(row->columns[POSITION_BYTES]);
    nock_span rows = nock_array_span(row->columns[POSITION_ROWS]);
    nock_span finished = nock_array_span(row->columns[POSITION_FINISHED]);

    if (bytes.length == 0)
        return NOCK_OK;
    if (nock_span_int64(&bytes, 0) != now->bytes)
        return ERROR(NOCK_ERROR_INVALID,
                     "%.*s: it had %" PRId64 " bytes when it was read, and now has %" PRId64
                     "; give new rows a file of their own",
                     (int)now->name_size, now->name, nock_span_int64(&bytes, 0), now->bytes);
    now->rows = nock_span_int64(&rows, 0);
    now->is_finished = nock_span_bool(&finished, 0);
    return NOCK_OK;
}

/* Leaves no reader if the file is finished, or belongs to another source. */
static nock_status begin_file(source *self, int64_t index, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = self->ctx;
    nock_batch *key = NULL;
    vector own = {0};
    nock_table *stored = NULL;
    nock_reader *rows = NULL;
    nock_batch *file = NULL;

    self->now = start_of_file(self, index);
    TRY(position_row(self, &key, err));
    TRY(key_groups_select(ctx, key, 1, self->part, self->parts, &own, err));
    if (own.count == 0)
        goto done;
    TRY(nock_state_get(self->position, key, &stored, err));
    TRY(nock_reader_from_table(ctx, stored, 0, &rows, err));
    TRY(rows_for_each(rows, take_stored, &self->now, err));
    if (self->now.is_finished)
        goto done;
    TRY(nock_batch_slice(ctx, self->files, index, 1, &file, err));
    TRY(nock_reader_from_files(ctx, file, self->schema, NULL, &opening, self, &self->reader, err));
    if (self->selected)
        TRY(nock_reader_select(self->reader, self->selected, self->selected_count, err));
done:
    nock_batch_release(file);
    nock_table_release(stored);
    vector_clear(&own);
    nock_batch_release(key);
    return status;
}

/* Leaves `*out` NULL if the file has ended, or the batch was all given before. */
static nock_status read_on(source *self, nock_batch **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_batch *batch = NULL;
    nock_batch *fresh = NULL;

    TRY(nock_reader_next(self->reader, &batch, err));
    if (batch) {
        int64_t skipped = min_int64(self->to_skip, batch->datum.length);
        self->to_skip -= skipped;
        if (skipped == batch->datum.length)
            goto done;
        TRY(nock_batch_slice(self->ctx, batch, skipped, batch->datum.length - skipped, &fresh,
                             err));
        self->now.rows += fresh->datum.length;
    } else {
        nock_reader_release(MOVE(self->reader));
    }
    self->now.is_finished = !batch || self->now.rows == self->file_rows;
    TRY(store_position(self, err));
    *out = MOVE(fresh);
done:
    nock_batch_release(fresh);
    nock_batch_release(batch);
    return status;
}

static bool is_listed(const source *self, const uint8_t *name, int64_t size)
{
    for (int64_t i = 0; i < self->files->datum.length; i++) {
        progress file = start_of_file(self, i);
        if (file.name_size == size && memcmp(file.name, name, (size_t)size) == 0)
            return true;
    }
    return false;
}

/* The rest of a file that has gone would be lost, and under a new name its start would come twice.
 */
static nock_status check_begun_files(void *state, const nock_batch *position, nock_error *err)
{
    nock_span names = nock_array_span(position->columns[POSITION_FILE]);
    nock_span rows = nock_array_span(position->columns[POSITION_ROWS]);
    nock_span finished = nock_array_span(position->columns[POSITION_FINISHED]);

    for (int64_t row = 0, size = 0; row < names.length; row++) {
        const uint8_t *name = nock_span_bytes(&names, row, &size);
        if (!nock_span_bool(&finished, row) && !is_listed(state, name, size))
            return ERROR(NOCK_ERROR_INVALID,
                         "%.*s: only %" PRId64 " of its rows were read, and it is gone; put it "
                         "back, or remove its row from the position",
                         (int)size, name, nock_span_int64(&rows, row));
    }
    return NOCK_OK;
}

static nock_status next_batch(void *state, nock_batch **out, nock_error *err)
{
    source *self = state;
    if (self->next_file == 0) {
        nock_reader *position = NULL;
        CHECK(nock_state_scan(self->position, &position, err));
        CHECK(rows_for_each(position, check_begun_files, self, err));
    }
    while (!*out && (self->reader || self->next_file < self->files->datum.length)) {
        CHECK(context_check_cancelled(self->ctx, err));
        CHECK(self->reader ? read_on(self, out, err) : begin_file(self, self->next_file++, err));
    }
    return NOCK_OK;
}

static nock_status select_columns(void *state, const int64_t *indices, int64_t count,
                                  nock_error *err)
{
    nock_status status = NOCK_OK;
    source *self = state;
    nock_context *ctx = self->ctx;
    int64_t *selected = NULL;

    TRY(ALLOCATE(selected, count));
    for (int64_t i = 0; i < count; i++)
        selected[i] = self->selected ? self->selected[indices[i]] : indices[i];
    if (self->reader)
        TRY(nock_reader_select(self->reader, indices, count, err));
    memory_free(self->selected);
    self->selected = MOVE(selected);
    self->selected_count = count;
done:
    memory_free(selected);
    return status;
}

static void release_source(void *state)
{
    source *self = state;
    if (!self)
        return;
    nock_reader_release(self->reader);
    nock_batch_release(self->files);
    nock_schema_release(self->schema);
    memory_free(self->selected);
    nock_state_release(self->position);
    nock_options_release(self->options);
    nock_options_release(self->storage);
    memory_free(self->path);
    memory_free(self);
}

static nock_status create_position(source *self, const char *name, nock_error *err)
{
    nock_status status = NOCK_OK;
    const nock_type *number = nock_type_simple(NOCK_TYPE_INT64);
    const record_field fields[] = {
        [POSITION_FILE] = {"file", nock_type_simple(NOCK_TYPE_STRING)},
        [POSITION_BYTES] = {"bytes", number},
        [POSITION_ROWS] = {"rows", number},
        [POSITION_FINISHED] = {"finished", nock_type_simple(NOCK_TYPE_BOOL)},
    };
    nock_type *type = NULL;
    nock_schema *schema = NULL;

    TRY(record_type(self->ctx, fields, COUNT_OF(fields), &type, err));
    TRY(nock_schema_create(self->ctx, type->fields, type->field_count, NULL, &schema, err));
    TRY(nock_state_create(self->ctx, name, schema, 1, NULL, NULL, NULL, &self->position, err));
done:
    nock_schema_release(schema);
    nock_type_release(type);
    return status;
}

/* Every part takes the schema of all the files, so that their batches can be merged. */
static nock_status find_files(source *self, nock_error *err)
{
    const char *path = self->path;
    nock_reader *all = NULL;

    CHECK(nock_files_find(self->ctx, &path, 1, self->storage, &self->files, err));
    if (self->schema)
        return NOCK_OK;
    CHECK(nock_reader_from_files(self->ctx, self->files, NULL, NULL, &opening, self, &all, err));
    self->schema = nock_schema_retain(nock_reader_schema(all));
    nock_reader_release(all);
    return NOCK_OK;
}

nock_status nock_source_open(nock_context *ctx, const char *path, const nock_schema *schema,
                             const char *name, int64_t part, int64_t parts,
                             const nock_options *storage, const nock_options *options,
                             nock_reader **out, nock_state **position, nock_error *err)
{
    static const nock_reader_callbacks callbacks = {.size = sizeof callbacks,
                                                    .next = next_batch,
                                                    .release = release_source,
                                                    .select = select_columns};
    nock_status status = NOCK_OK;
    source *self = NULL;
    *out = NULL;
    *position = NULL;

    TRY(check_part(part, parts, err));
    if (!path || !path[0])
        FAIL(NOCK_ERROR_ARGUMENT, "the path of a source is empty");
    TRY(ALLOCATE(self, 1));
    *self = (source){ctx, .part = part, .parts = parts, .schema = nock_schema_retain(schema)};
    TRY(path_copy_plain(ctx, path, &self->path, err));
    TRY(options_copy(ctx, storage, &self->storage, err));
    TRY(options_copy(ctx, options, &self->options, err));
    TRY(create_position(self, name, err));
    TRY(find_files(self, err));

    const source *made = self;
    TRY(nock_reader_create(ctx, made->schema, &callbacks, MOVE(self), out, err));
    *position = nock_state_retain(made->position);
done:
    release_source(self);
    return status;
}
