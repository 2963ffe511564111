/* Naming the files of snapshots, and finding them again. */
#include "flow/snapshot/catalog.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "query/records.h"

#define FOLDER_PREFIX "snapshot-"

const char *const snapshot_kinds[2] = {"checkpoint", "savepoint"};

bool snapshot_owns_key(const char *key)
{
    return strcmp(key, VERSION_KEY) == 0 || strcmp(key, KEY_COUNT_KEY) == 0 ||
           strcmp(key, SHUFFLE_KEYS_KEY) == 0;
}

nock_status snapshot_check_id(int64_t id, nock_error *err)
{
    if (id >= 1 && id < INT64_MAX)
        return NOCK_OK;
    return ERROR(NOCK_ERROR_ARGUMENT, "snapshots count up from 1, so %" PRId64 " is none", id);
}

int snapshot_folder_name(int64_t id, char name[INNER_NAME_SIZE])
{
    return snprintf(name, INNER_NAME_SIZE, FOLDER_PREFIX "%012" PRId64, id);
}

int snapshot_file_name(const snapshot_file *file, char name[INNER_NAME_SIZE])
{
    int size = snapshot_folder_name(file->id, name);
    size_t room = INNER_NAME_SIZE - (size_t)size;

    if (file->role != FILE_PART)
        return size + snprintf(name + size, room, "/_%s.%08" PRIx32 ".arrow",
                               snapshot_kinds[file->role], file->crc);
    return size + snprintf(name + size, room, "/%s.%" PRId64 "-of-%" PRId64 ".%08" PRIx32 ".arrow",
                           file->state, file->part, file->parts, file->crc);
}

const char *snapshot_file_base(const snapshot_file *file)
{
    return strchr(file->name, '/') + 1;
}

/* Takes the fields from where they would be. The caller checks that they spell the name again. */
static void guess_fields(const char *name, snapshot_file *out)
{
    int size = (int)strcspn(name, ".");
    char *rest = (char *)name + size;

    if (name[0] == '_') {
        out->role = name[1] == snapshot_kinds[FILE_SAVEPOINT][0] ? FILE_SAVEPOINT : FILE_CHECKPOINT;
    } else {
        out->role = FILE_PART;
        (void)snprintf(out->state, sizeof out->state, "%.*s", size, name);
        out->part = strtoll(rest + strspn(rest, "."), &rest, 10);
        out->parts = strtoll(rest + strspn(rest, "-of"), &rest, 10);
    }
    out->crc = (uint32_t)strtoul(rest + strspn(rest, "."), NULL, 16);
}

void snapshot_file_parse(int64_t id, const char *name, int64_t size, snapshot_file *out)
{
    char spelt[INNER_NAME_SIZE];

    *out = (snapshot_file){id};
    int start = snapshot_folder_name(id, out->name);
    (void)snprintf(out->name + start, sizeof out->name - (size_t)start, "/%.*s",
                   (int)min_int64(size, INNER_NAME_SIZE), name);
    guess_fields(snapshot_file_base(out), out);

    bool is_ours = snapshot_file_name(out, spelt) == start + 1 + size &&
                   strcmp(spelt, out->name) == 0 &&
                   (out->role != FILE_PART || (state_check_name(out->state, NULL) == NOCK_OK &&
                                               check_part(out->part, out->parts, NULL) == NOCK_OK));
    if (strcmp(snapshot_file_base(out), ABANDONED_NAME) == 0)
        out->role = FILE_ABANDONED;
    else if (!is_ours)
        out->role = is_passing_name(snapshot_file_base(out), PASSING_PREFIX "*") ? FILE_PASSING
                                                                                 : FILE_OTHER;
}

/* Moves `*name` past the folder of a snapshot, and gives its number; 0 if there is none. */
static int64_t take_id(const char **name)
{
    char spelt[INNER_NAME_SIZE];
    int64_t id = strtoll(*name + strspn(*name, FOLDER_PREFIX), NULL, 10);
    int size = snapshot_folder_name(id, spelt);

    if (snapshot_check_id(id, NULL) != NOCK_OK || strncmp(*name, spelt, (size_t)size) != 0 ||
        (*name)[size] != '/')
        return 0;
    *name += size + 1;
    return id;
}

static int compare_files(const void *left, const void *right)
{
    const snapshot_file *a = left;
    const snapshot_file *b = right;
    if (a->id != b->id)
        return a->id < b->id ? -1 : 1;
    if (a->role != b->role)
        return a->role < b->role ? -1 : 1;
    int order = strcmp(a->state, b->state);
    if (order == 0)
        order = (a->part > b->part) - (a->part < b->part);
    return order ? order : strcmp(a->name, b->name);
}

bool catalog_is_committed(const vector *files)
{
    return files->count > 0 && catalog_at(files, 0)->role < FILE_PART;
}

bool catalog_is_abandoned(const vector *files)
{
    for (int64_t i = 0; i < files->count; i++) {
        if (catalog_at(files, i)->role == FILE_ABANDONED)
            return true;
    }
    return false;
}

const snapshot_file *catalog_find(const vector *files, const snapshot_file *wanted)
{
    return bsearch(wanted, files->items, (size_t)files->count, sizeof *wanted, compare_files);
}

nock_status catalog_list(const nock_snapshots *snapshots, int64_t id, vector *files,
                         nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_listing *listing = NULL;
    char within[INNER_NAME_SIZE] = "";

    if (id != 0)
        snapshot_folder_name(id, within);
    TRY(folder_list(&snapshots->root, within, &listing, err));
    for (int64_t i = 0; i < nock_listing_count(listing); i++) {
        const char *name = nock_listing_name(listing, i);
        int64_t owner = id ? id : take_id(&name);
        snapshot_file file;
        if (owner == 0)
            continue;
        snapshot_file_parse(owner, name, (int64_t)strlen(name), &file);
        file.size = nock_listing_size(listing, i);
        TRY(vector_append(snapshots->root.ctx, files, &file, 1, sizeof file, err));
    }
    if (files->count > 1)
        qsort(files->items, (size_t)files->count, sizeof(snapshot_file), compare_files);
done:
    nock_listing_release(listing);
    return status;
}

nock_status catalog_check_parts(const snapshot_file *files, int64_t count, nock_error *err)
{
    for (int64_t first = 0, end; first < count; first = end) {
        const snapshot_file *state = &files[first];
        int64_t part = 0;

        if (first > 0 && strcmp(state[-1].state, state->state) > 0)
            return ERROR(NOCK_ERROR_INVALID, "the states are out of order");
        for (end = first; end < count && strcmp(files[end].state, state->state) == 0; end++) {
            if (files[end].parts != state->parts || files[end].part < part)
                return ERROR(NOCK_ERROR_INVALID, "state \"%s\" was written twice under one number",
                             state->state);
            part += files[end].part == part;
        }
        if (part < state->parts)
            return ERROR(NOCK_ERROR_INVALID, "state \"%s\" lacks part %" PRId64 " of %" PRId64,
                         state->state, part, state->parts);
    }
    return NOCK_OK;
}

nock_status snapshot_blame(const nock_snapshots *snapshots, int64_t id, nock_status status,
                           nock_error *err)
{
    char name[INNER_NAME_SIZE];
    snapshot_folder_name(id, name);
    return folder_blame(&snapshots->root, name, status, err);
}

nock_status manifest_type(nock_context *ctx, nock_type **out, nock_error *err)
{
    const nock_type *words = nock_type_simple(NOCK_TYPE_STRING);
    const nock_type *number = nock_type_simple(NOCK_TYPE_INT64);
    const record_field fields[] = {
        [MANIFEST_STATE] = {"state", words},  [MANIFEST_PART] = {"part", number},
        [MANIFEST_PARTS] = {"parts", number}, [MANIFEST_FILE] = {"file", words},
        [MANIFEST_BYTES] = {"bytes", number},
    };
    return record_type(ctx, fields, COUNT_OF(fields), out, err);
}
