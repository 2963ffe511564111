/* A folder of snapshots as a whole: opening, numbering, listing, abandoning and pruning. */
#include <stdio.h>
#include <string.h>

#include "flow/snapshot/catalog.h"
#include "query/records.h"

static void clear_snapshots(void *self)
{
    nock_snapshots *snapshots = self;
    folder_clear(&snapshots->root);
    vector_clear(&snapshots->passed_over);
}

nock_status nock_snapshots_open(nock_context *ctx, const char *path, const nock_options *options,
                                nock_snapshots **out, nock_error *err)
{
    nock_snapshots *snapshots = object_create(ctx, sizeof *snapshots, clear_snapshots, err);
    nock_status status =
        snapshots ? folder_open(ctx, path, options, &snapshots->root, err) : NOCK_ERROR_MEMORY;

    *out = status == NOCK_OK ? MOVE(snapshots) : NULL;
    nock_snapshots_release(snapshots);
    return status;
}

void nock_snapshots_release(nock_snapshots *snapshots)
{
    object_release(snapshots);
}

nock_status nock_snapshots_next_id(nock_snapshots *snapshots, int64_t *id, nock_error *err)
{
    vector files = {0};
    nock_status status = catalog_list(snapshots, 0, &files, err);
    *id = status != NOCK_OK ? 0 : files.count ? catalog_at(&files, files.count - 1)->id + 1 : 1;
    vector_clear(&files);
    return status;
}

/* Where the files of the snapshot that starts at `first` end. */
static int64_t snapshot_end(const vector *files, int64_t first)
{
    int64_t end = first + 1;
    while (end < files->count && catalog_at(files, end)->id == catalog_at(files, first)->id)
        end++;
    return end;
}

/* The manifest goes first, so that an interruption leaves the snapshot unfinished and not torn. A
 * link goes before that, so that the files which it leads to stay. */
static nock_status remove_snapshot(const nock_snapshots *snapshots, const snapshot_file *files,
                                   int64_t count, nock_error *err)
{
    char name[INNER_NAME_SIZE];
    snapshot_folder_name(files->id, name);
    CHECK(folder_remove_if_empty(&snapshots->root, name, err));
    for (int64_t i = 0; i < count && files[i].role != FILE_OTHER; i++)
        CHECK(folder_remove(&snapshots->root, files[i].name, err));
    return folder_remove_if_empty(&snapshots->root, name, err);
}

static nock_status mark_abandoned(const nock_snapshots *snapshots, int64_t id, nock_error *err)
{
    char name[INNER_NAME_SIZE];
    nock_output *mark = NULL;
    int size = snapshot_folder_name(id, name);
    (void)snprintf(name + size, sizeof name - (size_t)size, "/" ABANDONED_NAME);
    CHECK(folder_write(&snapshots->root, name, &mark, err));
    nock_status status = nock_output_finish(mark, err);
    nock_output_release(mark);
    return status;
}

nock_status nock_snapshots_abandon_after(nock_snapshots *snapshots, int64_t id, nock_error *err)
{
    nock_status status = NOCK_OK;
    vector files = {0};

    TRY(catalog_list(snapshots, 0, &files, err));
    for (int64_t first = 0; first < files.count; first = snapshot_end(&files, first)) {
        if (catalog_at(&files, first)->id > id)
            TRY(mark_abandoned(snapshots, catalog_at(&files, first)->id, err));
    }
    snapshots->committed = snapshots->committed > id ? 0 : snapshots->committed;
done:
    vector_clear(&files);
    return status;
}

static nock_status check_whole(nock_snapshots *snapshots, int64_t id, bool *is_whole,
                               nock_error *err)
{
    nock_error why;
    nock_status status =
        id == snapshots->committed ? NOCK_OK : nock_snapshots_verify(snapshots, id, &why);
    *is_whole = status == NOCK_OK;
    return *is_whole || status == NOCK_ERROR_INVALID ? NOCK_OK : error_repeat(&why, err);
}

nock_status nock_snapshots_prune(nock_snapshots *snapshots, int64_t keep, nock_error *err)
{
    nock_status status = NOCK_OK;
    vector files = {0};
    int64_t newest = 0;
    int64_t oldest_kept = 0;
    bool keeps_whole = false;

    if (keep < 1)
        FAIL(NOCK_ERROR_ARGUMENT, "pruning must keep at least one checkpoint");
    TRY(catalog_list(snapshots, 0, &files, err));
    for (int64_t i = files.count - 1; i >= 0 && (keep > 0 || !keeps_whole); i--) {
        const snapshot_file *file = catalog_at(&files, i);
        if (file->role != FILE_CHECKPOINT)
            continue;
        if (!keeps_whole)
            TRY(check_whole(snapshots, file->id, &keeps_whole, err));
        newest = max_int64(newest, file->id);
        oldest_kept = file->id;
        keep--;
    }
    for (int64_t first = 0, end; first < files.count; first = end) {
        const snapshot_file *file = catalog_at(&files, first);
        end = snapshot_end(&files, first);
        if (file->role != FILE_SAVEPOINT &&
            file->id < (file->role == FILE_CHECKPOINT ? oldest_kept : newest))
            TRY(remove_snapshot(snapshots, file, end - first, err));
    }
done:
    vector_clear(&files);
    return status;
}

enum { LIST_ID, LIST_KIND, LIST_FILES, LIST_BYTES };

static nock_status list_snapshot(nock_builder *rows, const snapshot_file *files, int64_t count,
                                 nock_error *err)
{
    int64_t bytes = 0;
    for (int64_t i = 0; i < count; i++)
        bytes = size_add(bytes, files[i].size);

    CHECK(record_put_count(rows, LIST_ID, files->id, err));
    CHECK(record_put_text(rows, LIST_KIND,
                          files->role < FILE_PART ? snapshot_kinds[files->role] : "unfinished",
                          err));
    CHECK(record_put_count(rows, LIST_FILES, count, err));
    CHECK(record_put_count(rows, LIST_BYTES, bytes, err));
    return nock_builder_append_nested(rows, err);
}

nock_status nock_snapshots_list(nock_snapshots *snapshots, nock_batch **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = snapshots->root.ctx;
    const nock_type *number = nock_type_simple(NOCK_TYPE_INT64);
    const record_field fields[] = {[LIST_ID] = {"id", number},
                                   [LIST_KIND] = {"kind", nock_type_simple(NOCK_TYPE_STRING)},
                                   [LIST_FILES] = {"files", number},
                                   [LIST_BYTES] = {"bytes", number}};
    vector files = {0};
    nock_builder *rows = NULL;
    *out = NULL;

    TRY(catalog_list(snapshots, 0, &files, err));
    TRY(record_builder(ctx, fields, COUNT_OF(fields), &rows, err));
    for (int64_t first = 0, end; first < files.count; first = end) {
        end = snapshot_end(&files, first);
        TRY(list_snapshot(rows, catalog_at(&files, first), end - first, err));
    }
    TRY(record_finish(ctx, rows, NULL, out, err));
done:
    nock_builder_release(rows);
    vector_clear(&files);
    return status;
}
