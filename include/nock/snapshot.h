/* Checkpoints and savepoints: keyed state as Arrow IPC files, in a folder on disk or in an object
 * store. docs/snapshots.md is the contract for the files.
 *
 * Each of an engine's workers writes its part of each state under the number of a barrier. When
 * all have, one commit makes the snapshot whole. Each step is atomic and durable. One run of an
 * engine uses a folder at a time, from any number of threads and processes, each with its own
 * handle. */
#ifndef NOCK_SNAPSHOT_H
#define NOCK_SNAPSHOT_H

#include <nock/state.h>

NOCK_BEGIN_DECLS

typedef struct nock_snapshots nock_snapshots;

/* The same files; only pruning treats them differently. */
typedef enum nock_snapshot_kind {
    NOCK_SNAPSHOT_CHECKPOINT = 0,
    NOCK_SNAPSHOT_SAVEPOINT = 1
} nock_snapshot_kind;

/* The folder need not exist yet. `options` are those of <nock/path.h>. */
NOCK_FALLIBLE nock_status nock_snapshots_open(nock_context *ctx, const char *folder,
                                              const nock_options *options, nock_snapshots **out,
                                              nock_error *err);
NOCK_API void nock_snapshots_release(nock_snapshots *snapshots);

/* A number above that of every snapshot there, finished or not. Never use a number twice. */
NOCK_FALLIBLE nock_status nock_snapshots_next_id(nock_snapshots *snapshots, int64_t *id,
                                                 nock_error *err);

/* Writes the state as it is now, as one of `parts` counted from 0. A row whose key group belongs to
 * another part is a NOCK_ERROR_INVALID, since a restore would not find it, and so is a committed
 * `id`. A failure, such as a full disk, leaves no part and does not harm the state. */
NOCK_FALLIBLE nock_status nock_snapshots_write(nock_snapshots *snapshots, int64_t id,
                                               nock_state *state, int64_t part, int64_t parts,
                                               nock_error *err);

/* Call it once every worker has written every state; a state that lacks a part is a
 * NOCK_ERROR_INVALID. A second call does nothing, and fails if it gives the other `kind`. */
NOCK_FALLIBLE nock_status nock_snapshots_commit(nock_snapshots *snapshots, int64_t id,
                                                nock_snapshot_kind kind, nock_error *err);

/* Keeps the newest `keep` checkpoints, at least one, and removes the others, and any
 * unfinished snapshot older than the newest. Savepoints stay, and so does all back to the newest
 * checkpoint that is whole. Finding that reads its files, unless this handle committed it. */
NOCK_FALLIBLE nock_status nock_snapshots_prune(nock_snapshots *snapshots, int64_t keep,
                                               nock_error *err);

/* Reads every file of a snapshot. One that is unfinished, torn or damaged is a NOCK_ERROR_INVALID,
 * one of a newer format a NOCK_ERROR_UNSUPPORTED, and one that is not there a
 * NOCK_ERROR_NOT_FOUND. */
NOCK_FALLIBLE nock_status nock_snapshots_verify(nock_snapshots *snapshots, int64_t id,
                                                nock_error *err);

/* Finds the newest snapshot that passes nock_snapshots_verify, or sets `*id` to 0. It passes over
 * only the unfinished and the damaged: a newer format, or a file that cannot be read now, is an
 * error. */
NOCK_FALLIBLE nock_status nock_snapshots_newest(nock_snapshots *snapshots, int64_t *id,
                                                nock_error *err);

/* Which snapshots that call last passed over, and why, newest first; NULL past the last. */
NOCK_API const char *nock_snapshots_passed_over(const nock_snapshots *snapshots, int64_t index);

/* Marks every snapshot after `id` so that it never counts as whole again, even if it is repaired.
 * For a run that is about to roll their output back. Their files stay until they are pruned. */
NOCK_FALLIBLE nock_status nock_snapshots_abandon_after(nock_snapshots *snapshots, int64_t id,
                                                       nock_error *err);

/* Puts into `state` the rows, stored under its name, whose key groups belong to `part` of `parts`,
 * however many parts wrote them. An `id` of 0 does nothing. Each file is checked before it is used.
 * Other columns or keys, or another value for a key of the state's metadata, are a
 * NOCK_ERROR_TYPE. */
NOCK_FALLIBLE nock_status nock_snapshots_restore(nock_snapshots *snapshots, int64_t id,
                                                 nock_state *state, int64_t part, int64_t parts,
                                                 nock_error *err);

/* All the rows of the state `name`. With a NULL name it gives the manifest, which has a row for
 * each file: state, part, parts, file and bytes. */
NOCK_FALLIBLE nock_status nock_snapshots_read(nock_snapshots *snapshots, int64_t id,
                                              const char *name, nock_reader **out, nock_error *err);

/* A row for each snapshot, oldest first, from the names of the files alone: id, kind ("checkpoint",
 * "savepoint" or "unfinished"), files and bytes. */
NOCK_FALLIBLE nock_status nock_snapshots_list(nock_snapshots *snapshots, nock_batch **out,
                                              nock_error *err);

NOCK_END_DECLS

#endif
