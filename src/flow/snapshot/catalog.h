/* The files of snapshots, as their names describe them. docs/snapshots.md gives the names. */
#ifndef NOCK_FLOW_SNAPSHOT_CATALOG_H
#define NOCK_FLOW_SNAPSHOT_CATALOG_H

#include <nock/snapshot.h>

#include "base/vector.h"
#include "flow/folder.h"
#include "flow/state.h"

#define SNAPSHOT_VERSION 1

/* Keys of a schema's metadata. */
#define VERSION_KEY "nock:snapshot_version"
#define KEY_COUNT_KEY "nock:key_count"
#define SHUFFLE_KEYS_KEY "nock:shuffle_keys"

#define PASSING_PREFIX "_writing."
#define ABANDONED_NAME "_abandoned"

bool snapshot_owns_key(const char *key);

struct nock_snapshots {
    object object;
    folder root;
    vector passed_over; /* of nock_error */
    int64_t committed;  /* last, through this handle; it is taken to be whole */
};

typedef enum file_role {
    FILE_CHECKPOINT = NOCK_SNAPSHOT_CHECKPOINT, /* these two are manifests */
    FILE_SAVEPOINT = NOCK_SNAPSHOT_SAVEPOINT,
    FILE_PART,
    FILE_PASSING,
    FILE_ABANDONED,
    FILE_OTHER /* not ours, so never removed */
} file_role;

/* By role, for a manifest. */
extern const char *const snapshot_kinds[2];

typedef struct snapshot_file {
    int64_t id;
    file_role role;
    char state[LONGEST_STATE_NAME + 1];
    int64_t part;
    int64_t parts;
    uint32_t crc;
    int64_t size;
    char name[INNER_NAME_SIZE]; /* from the root, so with the snapshot's folder */
} snapshot_file;

NOCK_MUST_CHECK nock_status snapshot_check_id(int64_t id, nock_error *err);

/* Both write a name from the root, and return its size. */
int snapshot_folder_name(int64_t id, char name[INNER_NAME_SIZE]);
int snapshot_file_name(const snapshot_file *file, char name[INNER_NAME_SIZE]);

/* Fills `out` from a name within the snapshot's folder. */
void snapshot_file_parse(int64_t id, const char *name, int64_t size, snapshot_file *out);

/* The name within the snapshot's folder. */
const char *snapshot_file_base(const snapshot_file *file);

/* Appends the files of one snapshot, or of all if `id` is 0, ordered by snapshot and then role,
 * state and part. So a snapshot that was committed starts with its manifest. */
NOCK_MUST_CHECK nock_status catalog_list(const nock_snapshots *snapshots, int64_t id, vector *files,
                                         nock_error *err);

static inline snapshot_file *catalog_at(const vector *files, int64_t index)
{
    return (snapshot_file *)files->items + index;
}

/* For the files of one snapshot. */
bool catalog_is_committed(const vector *files);
bool catalog_is_abandoned(const vector *files);

/* The file of that list with the same name, or NULL. */
const snapshot_file *catalog_find(const vector *files, const snapshot_file *wanted);

/* A NOCK_ERROR_INVALID unless the list has each part of each of its states once, in order. */
NOCK_MUST_CHECK nock_status catalog_check_parts(const snapshot_file *files, int64_t count,
                                                nock_error *err);

/* Puts the snapshot's folder before the message if `status` is a failure. */
nock_status snapshot_blame(const nock_snapshots *snapshots, int64_t id, nock_status status,
                           nock_error *err);

/* The manifest's columns. */
enum { MANIFEST_STATE, MANIFEST_PART, MANIFEST_PARTS, MANIFEST_FILE, MANIFEST_BYTES };
NOCK_MUST_CHECK nock_status manifest_type(nock_context *ctx, nock_type **out, nock_error *err);

#endif
