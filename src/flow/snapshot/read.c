/* Checking snapshots, choosing one, and reading it back. */
#include <nock/format.h>
#include <nock/shuffle.h>

#include "base/number_text.h"
#include "flow/key_group.h"
#include "flow/rows.h"
#include "flow/snapshot/catalog.h"
#include "io/input.h"
#include "simd/decoding.h"

#define SUMMED_AT_ONCE (4 << 20)

/* A snapshot whose manifest is sound, and names files that are there. Start as {snapshots, id}, and
 * clear it after a failure too. */
typedef struct opened {
    const nock_snapshots *snapshots;
    int64_t id;
    vector present;
    vector parts;
} opened;

static void clear_opened(opened *self)
{
    vector_clear(&self->present);
    vector_clear(&self->parts);
}

static nock_status damaged(const nock_snapshots *snapshots, const snapshot_file *file,
                           nock_status status, nock_error *err)
{
    return folder_blame(&snapshots->root, file->name, status, err);
}

static nock_status sum_input(nock_input *input, uint32_t *crc, nock_error *err)
{
    const uint8_t *bytes;
    for (int64_t position = 0, size = 1; size > 0; position += size) {
        CHECK(input_peek(input, position, SUMMED_AT_ONCE, &bytes, &size, err));
        *crc = decoding()->crc32(*crc, bytes, size);
    }
    return NOCK_OK;
}

/* -1 if the key is absent, or holds no number. */
static int64_t number_under(const nock_schema *schema, const char *key)
{
    int64_t size = 0;
    int64_t number = 0;
    const char *value =
        nock_metadata_value(schema->metadata, nock_metadata_find(schema->metadata, key), &size);
    return value && parse_int64(value, size, &number) ? number : -1;
}

static nock_status check_version(const nock_schema *schema, nock_error *err)
{
    int64_t version = number_under(schema, VERSION_KEY);
    if (version < 1)
        return ERROR(NOCK_ERROR_INVALID, "its metadata gives no " VERSION_KEY);
    if (version > SNAPSHOT_VERSION)
        return ERROR(NOCK_ERROR_UNSUPPORTED,
                     "it has snapshot format %" PRId64 ", and this release reads up to %d; use a "
                     "newer nock",
                     version, SNAPSHOT_VERSION);
    return NOCK_OK;
}

static nock_status open_file(const nock_snapshots *snapshots, const snapshot_file *file,
                             nock_reader **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_input *input = NULL;
    nock_reader *reader = NULL;
    uint32_t crc = 0;

    TRY(folder_read(&snapshots->root, file->name, &input, err));
    TRY(damaged(snapshots, file, sum_input(input, &crc, err), err));
    if (crc != file->crc)
        TRY(damaged(snapshots, file,
                    ERROR(NOCK_ERROR_INVALID, "it is damaged: its checksum is %08" PRIx32, crc),
                    err));
    TRY(nock_reader_open(snapshots->root.ctx, input, "arrow", NULL, &reader, err));
    TRY(damaged(snapshots, file, check_version(nock_reader_schema(reader), err), err));
    *out = MOVE(reader);
done:
    nock_reader_release(reader);
    nock_input_release(input);
    return status;
}

static nock_status add_part(opened *self, const nock_batch *manifest, int64_t row, nock_error *err)
{
    nock_span names = nock_array_span(manifest->columns[MANIFEST_FILE]);
    nock_span sizes = nock_array_span(manifest->columns[MANIFEST_BYTES]);
    snapshot_file file = {.role = FILE_OTHER};
    int64_t size = 0;

    if (nock_span_is_valid(&names, row) && nock_span_is_valid(&sizes, row)) {
        const char *name = (const char *)nock_span_bytes(&names, row, &size);
        snapshot_file_parse(self->id, size ? name : "", size, &file);
    }
    if (file.role != FILE_PART)
        return ERROR(NOCK_ERROR_INVALID, "row %" PRId64 " of its manifest names no part", row);

    const snapshot_file *found = catalog_find(&self->present, &file);
    if (!found)
        return ERROR(NOCK_ERROR_INVALID, "it is torn: %s is missing", snapshot_file_base(&file));
    if (found->size != nock_span_int64(&sizes, row))
        return ERROR(NOCK_ERROR_INVALID, "it is torn: %s has %" PRId64 " bytes, not %" PRId64,
                     snapshot_file_base(&file), found->size, nock_span_int64(&sizes, row));
    return vector_append(self->snapshots->root.ctx, &self->parts, found, 1, sizeof *found, err);
}

static nock_status add_parts(void *state, const nock_batch *manifest, nock_error *err)
{
    opened *self = state;
    nock_type *type = NULL;

    CHECK(manifest_type(self->snapshots->root.ctx, &type, err));
    bool is_manifest = nock_type_equals(manifest->datum.type, type, false);
    nock_type_release(type);
    if (!is_manifest)
        return ERROR(NOCK_ERROR_INVALID, "its manifest has other columns");
    for (int64_t row = 0; row < manifest->datum.length; row++)
        CHECK(add_part(self, manifest, row, err));
    return NOCK_OK;
}

static nock_status open_snapshot(opened *self, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_reader *manifest = NULL;

    CHECK(snapshot_check_id(self->id, err));
    CHECK(catalog_list(self->snapshots, self->id, &self->present, err));
    if (self->present.count == 0)
        FAIL(NOCK_ERROR_NOT_FOUND, "there is no such snapshot");
    if (catalog_is_abandoned(&self->present))
        FAIL(NOCK_ERROR_INVALID, "it was abandoned: a later run went on from an earlier one");
    if (!catalog_is_committed(&self->present))
        FAIL(NOCK_ERROR_INVALID, "it is unfinished: it has no manifest");
    CHECK(open_file(self->snapshots, catalog_at(&self->present, 0), &manifest, err));
    TRY(rows_for_each(manifest, add_parts, self, err));
    TRY(catalog_check_parts(self->parts.items, self->parts.count, err));
done:
    return snapshot_blame(self->snapshots, self->id, status, err);
}

static nock_status pass_by(void *state, const nock_batch *batch, nock_error *err)
{
    (void)state;
    (void)batch;
    (void)err;
    return NOCK_OK;
}

nock_status nock_snapshots_verify(nock_snapshots *snapshots, int64_t id, nock_error *err)
{
    nock_status status = NOCK_OK;
    opened self = {snapshots, id};

    TRY(open_snapshot(&self, err));
    for (int64_t i = 0; i < self.parts.count; i++) {
        nock_reader *rows = NULL;
        TRY(open_file(snapshots, catalog_at(&self.parts, i), &rows, err));
        TRY(rows_for_each(rows, pass_by, NULL, err));
    }
done:
    clear_opened(&self);
    return status;
}

nock_status nock_snapshots_newest(nock_snapshots *snapshots, int64_t *id, nock_error *err)
{
    nock_status status = NOCK_OK;
    vector files = {0};
    nock_error why;
    *id = 0;

    snapshots->passed_over.count = 0;
    TRY(catalog_list(snapshots, 0, &files, err));
    for (int64_t i = files.count - 1, tried = 0; i >= 0 && *id == 0; i--) {
        if (catalog_at(&files, i)->id == tried)
            continue;
        tried = catalog_at(&files, i)->id;
        nock_status outcome = nock_snapshots_verify(snapshots, tried, &why);
        if (outcome == NOCK_OK)
            *id = tried;
        else if (outcome == NOCK_ERROR_INVALID)
            TRY(vector_append(snapshots->root.ctx, &snapshots->passed_over, &why, 1, sizeof why,
                              err));
        else
            TRY(error_repeat(&why, err));
    }
done:
    vector_clear(&files);
    return status;
}

const char *nock_snapshots_passed_over(const nock_snapshots *snapshots, int64_t index)
{
    const nock_error *reasons = snapshots->passed_over.items;
    return range_fits(index, 1, snapshots->passed_over.count) ? reasons[index].message : NULL;
}

/* Gives the first of the state's parts, which lie side by side. */
static nock_status find_state(const opened *self, const char *name, const snapshot_file **out,
                              nock_error *err)
{
    char storage[400];
    text known = text_fixed(storage, sizeof storage);

    for (int64_t i = 0; i < self->parts.count; i += (*out)->parts) {
        *out = catalog_at(&self->parts, i);
        if (strcmp((*out)->state, name) == 0)
            return NOCK_OK;
        text_printf(&known, "%s%s", i ? ", " : "", (*out)->state);
    }
    return snapshot_blame(
        self->snapshots, self->id,
        ERROR(NOCK_ERROR_NOT_FOUND, "it has no state \"%s\", only: %s", name, storage), err);
}

static nock_status check_fits(const nock_schema *stored, const nock_state *state, nock_error *err)
{
    const nock_schema *wanted = nock_state_schema(state);

    CHECK(schema_expect(stored, wanted, err));
    if (number_under(stored, KEY_COUNT_KEY) != nock_state_key_count(state) ||
        number_under(stored, SHUFFLE_KEYS_KEY) != nock_state_shuffle_key_count(state))
        return ERROR(NOCK_ERROR_TYPE, "it has other key columns than the state");
    for (int64_t i = 0, size, found_size = 0; i < nock_metadata_count(wanted->metadata); i++) {
        const char *key = nock_metadata_key(wanted->metadata, i, NULL);
        const char *value = nock_metadata_value(wanted->metadata, i, &size);
        const char *found = nock_metadata_value(
            stored->metadata, nock_metadata_find(stored->metadata, key), &found_size);
        if (found && !snapshot_owns_key(key) &&
            (found_size != size || memcmp(found, value, (size_t)size) != 0))
            return ERROR(NOCK_ERROR_TYPE, "its %s is \"%s\", but the state's is \"%s\"", key, found,
                         value);
    }
    return NOCK_OK;
}

typedef struct restoring {
    nock_context *ctx;
    nock_state *state;
    int64_t part;
    int64_t parts;
} restoring;

static nock_status restore_rows(void *state, const nock_batch *batch, nock_error *err)
{
    nock_status status = NOCK_OK;
    const restoring *into = state;
    vector own = {0};
    nock_datum *rows = NULL;

    TRY(key_groups_select(into->ctx, batch, nock_state_shuffle_key_count(into->state), into->part,
                          into->parts, &own, err));
    if (own.count < batch->datum.length)
        TRY(rows_gather(into->ctx, &batch->datum, (row_list){own.items, own.count}, &rows, err));
    TRY(nock_state_put(into->state, rows ? nock_datum_batch(rows) : batch, err));
done:
    nock_datum_release(rows);
    vector_clear(&own);
    return status;
}

static int64_t first_group(int64_t part, int64_t parts)
{
    return divide_up(part * NOCK_KEY_GROUPS, parts);
}

nock_status nock_snapshots_restore(nock_snapshots *snapshots, int64_t id, nock_state *state,
                                   int64_t part, int64_t parts, nock_error *err)
{
    nock_status status = NOCK_OK;
    opened self = {snapshots, id};
    restoring into = {snapshots->root.ctx, state, part, parts};
    const snapshot_file *files = NULL;
    nock_reader *rows = NULL;

    CHECK(check_part(part, parts, err));
    if (id == 0)
        return NOCK_OK;
    TRY(open_snapshot(&self, err));
    TRY(find_state(&self, nock_state_name(state), &files, err));

    int64_t last = nock_key_group_target(first_group(part + 1, parts) - 1, files->parts);
    for (int64_t i = nock_key_group_target(first_group(part, parts), files->parts); i <= last;
         i++) {
        TRY(open_file(snapshots, &files[i], &rows, err));
        TRY(damaged(snapshots, &files[i], check_fits(nock_reader_schema(rows), state, err), err));
        TRY(rows_for_each(MOVE(rows), restore_rows, &into, err));
    }
done:
    nock_reader_release(rows);
    clear_opened(&self);
    return status;
}

/* The parts of one state, read one after another. */
typedef struct part_reader {
    opened snapshot; /* whose snapshots are retained */
    const snapshot_file *files;
    int64_t next;
    nock_reader *current;
} part_reader;

static nock_status next_of_parts(void *state, nock_batch **out, nock_error *err)
{
    part_reader *self = state;
    for (;;) {
        CHECK(nock_reader_next(self->current, out, err));
        if (*out || self->next == self->files->parts)
            return NOCK_OK;
        nock_reader_release(MOVE(self->current));
        CHECK(open_file(self->snapshot.snapshots, &self->files[self->next++], &self->current, err));
    }
}

static void release_parts(void *state)
{
    part_reader *self = state;
    if (!self)
        return;
    nock_reader_release(self->current);
    clear_opened(&self->snapshot);
    object_release((void *)self->snapshot.snapshots);
    memory_free(self);
}

nock_status nock_snapshots_read(nock_snapshots *snapshots, int64_t id, const char *name,
                                nock_reader **out, nock_error *err)
{
    static const nock_reader_callbacks callbacks = {
        .size = sizeof callbacks, .next = next_of_parts, .release = release_parts};
    nock_status status = NOCK_OK;
    nock_context *ctx = snapshots->root.ctx;
    part_reader *self = NULL;
    *out = NULL;

    TRY(ALLOCATE(self, 1));
    self->snapshot = (opened){object_retain(snapshots), id};
    TRY(open_snapshot(&self->snapshot, err));
    if (!name) {
        TRY(open_file(snapshots, catalog_at(&self->snapshot.present, 0), out, err));
        goto done;
    }
    TRY(find_state(&self->snapshot, name, &self->files, err));
    TRY(open_file(snapshots, &self->files[self->next++], &self->current, err));

    const nock_schema *schema = nock_reader_schema(self->current);
    TRY(nock_reader_create(ctx, schema, &callbacks, MOVE(self), out, err));
done:
    release_parts(self);
    return status;
}
