/* Parquet files at the edges of a stream, in a folder on disk or in an object store.
 *
 * With snapshots they give each row exactly once. On starting, find the newest snapshot, call
 * nock_sink_recover with it, and restore the states. At each barrier write the states, commit the
 * snapshot, and then call nock_sink_commit. Records reach both through a batcher.
 *
 * `storage` has the options of <nock/path.h>, and `options` those of the format "parquet". */
#ifndef NOCK_CONNECTOR_H
#define NOCK_CONNECTOR_H

#include <nock/operator.h>

NOCK_BEGIN_DECLS

/* A reader of the Parquet files that `path` now stands for: a file, a folder or a pattern. They are
 * found, and their columns matched, as in <nock/files.h>. Of `parts` sources it reads the files
 * whose names' key groups belong to `part`. With a NULL `schema` the first file and the partitions
 * decide, so the types may change between runs if files come or go.
 *
 * `*position` is a state called `name`, with a row for each file begun: `file`, its name below the
 * folder; `bytes`; `rows`, how many the reader has given; and `finished`. Restore it before the
 * first batch, and the reader goes on from there. A file that has since changed its size, or is
 * unfinished and gone, is a NOCK_ERROR_INVALID. */
NOCK_FALLIBLE nock_status nock_source_open(nock_context *ctx, const char *path,
                                           const nock_schema *schema, const char *name,
                                           int64_t part, int64_t parts, const nock_options *storage,
                                           const nock_options *options, nock_reader **out,
                                           nock_state **position, nock_error *err);

/* An operator that writes the rows between two barriers to one file, and stages it in
 * `folder`/_staged before it passes the later barrier on. Each sink of a folder has its own `part`.
 * Rows after the last barrier make NOCK_EVENT_END a NOCK_ERROR_ARGUMENT. If the folder already has
 * the file of that barrier and part, the barrier is a NOCK_ERROR_INVALID. */
NOCK_FALLIBLE nock_status nock_sink_open(nock_context *ctx, const char *folder,
                                         const nock_schema *schema, int64_t part,
                                         const nock_options *storage, const nock_options *options,
                                         nock_operator **out, nock_error *err);

/* Moves what every sink staged at the barriers up to `id` into the folder, as
 * part-BARRIER-PART.parquet. Call it once that snapshot is whole. Calling it again is harmless. */
NOCK_FALLIBLE nock_status nock_sink_commit(nock_context *ctx, const char *folder, int64_t id,
                                           const nock_options *storage, nock_error *err);

/* For a run that starts from snapshot `id`, or from 0 for none, once the last run has wholly ended
 * and before any sink opens: commits up to `id`, and removes all else that sinks have staged.
 *
 * Files committed after `id` would be written twice, as when a later snapshot was damaged. With
 * `roll_back` they are removed, so call nock_snapshots_abandon_after first. Without
 * it they are a NOCK_ERROR_INVALID, and nothing changes. */
NOCK_FALLIBLE nock_status nock_sink_recover(nock_context *ctx, const char *folder, int64_t id,
                                            bool roll_back, const nock_options *storage,
                                            nock_error *err);

NOCK_END_DECLS

#endif
