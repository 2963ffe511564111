/* Writing the parts of a snapshot, and the manifest that makes it whole. A file is written under a
 * passing name, and then moved to one that holds its checksum. */
#include <stdio.h>

#include <nock/format.h>

#include "flow/key_group.h"
#include "flow/rows.h"
#include "flow/snapshot/catalog.h"
#include "query/detach.h"
#include "query/records.h"
#include "simd/decoding.h"

/* Start as {snapshots, file}, and clear it after a failure too. */
typedef struct file_writer {
    const nock_snapshots *snapshots;
    snapshot_file file;
    char passing_name[INNER_NAME_SIZE];
    nock_output *output;
    nock_writer *writer;
    int64_t shuffle_keys;
} file_writer;

static nock_status write_summed(void *state, const void *bytes, int64_t size, nock_error *err)
{
    file_writer *self = state;
    self->file.crc = decoding()->crc32(self->file.crc, bytes, size);
    return nock_output_write(self->output, bytes, size, err);
}

static nock_status start_file(file_writer *self, const nock_schema *schema, nock_error *err)
{
    static const nock_output_callbacks summing = {.size = sizeof summing, .write = write_summed};
    const folder *root = &self->snapshots->root;
    nock_output *summed = NULL;

    int size = snapshot_folder_name(self->file.id, self->passing_name);
    (void)snprintf(self->passing_name + size, sizeof self->passing_name - (size_t)size,
                   "/" PASSING_PREFIX "%s.%" PRId64, self->file.state, self->file.part);
    CHECK(folder_write(root, self->passing_name, &self->output, err));
    CHECK(nock_output_create(root->ctx, "snapshot", &summing, self, &summed, err));
    nock_status status =
        nock_writer_open(root->ctx, summed, "arrow", schema, NULL, &self->writer, err);
    nock_output_release(summed);
    return status;
}

static nock_status finish_file(file_writer *self, nock_error *err)
{
    const folder *root = &self->snapshots->root;

    CHECK(nock_writer_finish(self->writer, err));
    CHECK(nock_output_finish(self->output, err));
    snapshot_file_name(&self->file, self->file.name);
    return folder_move(root, self->passing_name, self->file.name, err);
}

static void clear_writer(file_writer *self)
{
    nock_writer_release(self->writer);
    nock_output_release(self->output);
}

static nock_status add_pair(nock_context *ctx, vector *strings, vector *sizes, const char *key,
                            int64_t key_size, const char *value, int64_t value_size,
                            nock_error *err)
{
    CHECK(vector_append(ctx, strings, (const char *[]){key, value}, 2, sizeof key, err));
    return vector_append(ctx, sizes, (int64_t[]){key_size, value_size}, 2, sizeof key_size, err);
}

/* The first `count` of our own keys, then the pairs of `own` that are not ours. */
static nock_status make_metadata(nock_context *ctx, const nock_metadata *own,
                                 const int64_t *numbers, int64_t count, nock_metadata **out,
                                 nock_error *err)
{
    static const char *const keys[] = {VERSION_KEY, KEY_COUNT_KEY, SHUFFLE_KEYS_KEY};
    nock_status status = NOCK_OK;
    char values[COUNT_OF(keys)][24];
    vector strings = {0};
    vector sizes = {0};

    for (int64_t i = 0; i < count; i++)
        TRY(add_pair(ctx, &strings, &sizes, keys[i], (int64_t)strlen(keys[i]), values[i],
                     snprintf(values[i], sizeof values[i], "%" PRId64, numbers[i]), err));
    for (int64_t i = 0, key_size, value_size; i < nock_metadata_count(own); i++) {
        const char *key = nock_metadata_key(own, i, &key_size);
        const char *value = nock_metadata_value(own, i, &value_size);
        if (!snapshot_owns_key(key))
            TRY(add_pair(ctx, &strings, &sizes, key, key_size, value, value_size, err));
    }
    TRY(nock_metadata_create(ctx, strings.items, sizes.items, strings.count / 2, out, err));
done:
    vector_clear(&strings);
    vector_clear(&sizes);
    return status;
}

static nock_status write_rows(void *state, const nock_batch *batch, nock_error *err)
{
    nock_status status = NOCK_OK;
    file_writer *self = state;
    const snapshot_file *file = &self->file;
    nock_context *ctx = self->snapshots->root.ctx;
    vector own = {0};
    nock_batch *trimmed = NULL;

    if (file->parts > 1) {
        TRY(key_groups_select(ctx, batch, self->shuffle_keys, file->part, file->parts, &own, err));
        if (own.count < batch->datum.length)
            FAIL(NOCK_ERROR_INVALID,
                 "state \"%s\" has keys that do not belong to part %" PRId64 " of %" PRId64
                 "; shuffle its rows by its first %" PRId64 " columns",
                 file->state, file->part, file->parts, self->shuffle_keys);
    }
    /* Values that no row has any longer would fill the file's one dictionary. */
    if (batch->datum.type->has_dictionary)
        TRY(batch_detach(ctx, batch, &trimmed, err));
    TRY(nock_writer_write(self->writer, trimmed ? trimmed : batch, err));
done:
    nock_batch_release(trimmed);
    vector_clear(&own);
    return status;
}

static nock_status check_uncommitted(nock_snapshots *snapshots, int64_t id, nock_error *err)
{
    vector files = {0};
    nock_status status = catalog_list(snapshots, id, &files, err);
    if (status == NOCK_OK && catalog_is_committed(&files))
        status = snapshot_blame(snapshots, id, ERROR(NOCK_ERROR_INVALID, "it is already committed"),
                                err);
    vector_clear(&files);
    return status;
}

nock_status nock_snapshots_write(nock_snapshots *snapshots, int64_t id, nock_state *state,
                                 int64_t part, int64_t parts, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = snapshots->root.ctx;
    const nock_schema *own = nock_state_schema(state);
    file_writer self = {snapshots, {id, FILE_PART, .part = part, .parts = parts}};
    nock_metadata *metadata = NULL;
    nock_schema *schema = NULL;
    nock_reader *rows = NULL;

    CHECK(snapshot_check_id(id, err));
    CHECK(check_part(part, parts, err));
    CHECK(check_uncommitted(snapshots, id, err));
    (void)snprintf(self.file.state, sizeof self.file.state, "%s", nock_state_name(state));
    self.shuffle_keys = nock_state_shuffle_key_count(state);

    const int64_t numbers[] = {SNAPSHOT_VERSION, nock_state_key_count(state), self.shuffle_keys};
    TRY(make_metadata(ctx, own->metadata, numbers, COUNT_OF(numbers), &metadata, err));
    TRY(nock_schema_create(ctx, own->type->fields, own->type->field_count, metadata, &schema, err));
    TRY(start_file(&self, schema, err));
    TRY(nock_state_scan(state, &rows, err));
    TRY(rows_for_each(rows, write_rows, &self, err));
    TRY(finish_file(&self, err));
done:
    clear_writer(&self);
    nock_schema_release(schema);
    nock_metadata_release(metadata);
    return status;
}

static nock_status list_part(nock_builder *rows, const snapshot_file *file, nock_error *err)
{
    CHECK(record_put_text(rows, MANIFEST_STATE, file->state, err));
    CHECK(record_put_count(rows, MANIFEST_PART, file->part, err));
    CHECK(record_put_count(rows, MANIFEST_PARTS, file->parts, err));
    CHECK(record_put_text(rows, MANIFEST_FILE, snapshot_file_base(file), err));
    CHECK(record_put_count(rows, MANIFEST_BYTES, file->size, err));
    return nock_builder_append_nested(rows, err);
}

static nock_status make_manifest(nock_context *ctx, const snapshot_file *files, int64_t count,
                                 nock_batch **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_type *type = NULL;
    nock_builder *rows = NULL;
    nock_metadata *metadata = NULL;

    TRY(manifest_type(ctx, &type, err));
    TRY(nock_builder_create(ctx, type, &rows, err));
    for (int64_t i = 0; i < count; i++)
        TRY(list_part(rows, &files[i], err));
    TRY(make_metadata(ctx, NULL, (int64_t[]){SNAPSHOT_VERSION}, 1, &metadata, err));
    TRY(record_finish(ctx, rows, metadata, out, err));
done:
    nock_metadata_release(metadata);
    nock_builder_release(rows);
    nock_type_release(type);
    return status;
}

nock_status nock_snapshots_commit(nock_snapshots *snapshots, int64_t id, nock_snapshot_kind kind,
                                  nock_error *err)
{
    nock_status status = NOCK_OK;
    file_writer self = {snapshots, {id, (file_role)kind}};
    vector files = {0};
    nock_batch *manifest = NULL;
    int64_t count = 0;

    CHECK(snapshot_check_id(id, err));
    if ((unsigned)kind > NOCK_SNAPSHOT_SAVEPOINT)
        return ERROR(NOCK_ERROR_ARGUMENT, "there is no kind of snapshot %d", (int)kind);
    TRY(catalog_list(snapshots, id, &files, err));
    if (catalog_is_committed(&files)) {
        file_role found = catalog_at(&files, 0)->role;
        if (found != self.file.role)
            status = snapshot_blame(snapshots, id,
                                    ERROR(NOCK_ERROR_INVALID, "it is already committed, as a %s",
                                          snapshot_kinds[found]),
                                    err);
        goto done;
    }

    while (count < files.count && catalog_at(&files, count)->role == FILE_PART)
        count++;
    status = count ? catalog_check_parts(files.items, count, err)
                   : ERROR(NOCK_ERROR_INVALID, "no state was written");
    TRY(snapshot_blame(snapshots, id, status, err));
    TRY(make_manifest(snapshots->root.ctx, files.items, count, &manifest, err));
    TRY(start_file(&self, manifest->schema, err));
    TRY(nock_writer_write(self.writer, manifest, err));
    TRY(finish_file(&self, err));
    snapshots->committed = id;
done:
    clear_writer(&self);
    nock_batch_release(manifest);
    vector_clear(&files);
    return status;
}
