/* Many files as one table: a folder, a pattern or a list, with key=value folders as columns. */
#ifndef NOCK_FILES_H
#define NOCK_FILES_H

#include <nock/query.h>

NOCK_BEGIN_DECLS

/* Lists the files that `paths` stand for, and opens none. `options` are those of <nock/path.h>.
 *
 * A folder stands for its files at every depth, in the byte order of their paths, but for empty
 * ones and those with a name, or in a folder, that starts with "." or "_". A path that does not
 * exist and holds *, ? or [ is a pattern, in which ** matches any number of folders. Either is a
 * NOCK_ERROR_IO with ENOENT if it has no file. Any other path stands for itself.
 *
 * The result has a row for each file:
 *
 *   path       binary
 *   size       int64; null if it is not known
 *   partition  a struct with a field for each key of a folder named key=value. Of a lone file or
 *              folder only the folders below it count. Keys and values are percent-decoded, and
 *              __HIVE_DEFAULT_PARTITION__ is null. A field is int32 or int64 if that spells all its
 *              values as they are, and otherwise string */
NOCK_FALLIBLE nock_status nock_files_find(nock_context *ctx, const char *const *paths,
                                          int64_t count, const nock_options *options,
                                          nock_batch **out, nock_error *err);

typedef struct nock_files_callbacks {
    size_t size; /* sizeof(nock_files_callbacks) */
    /* Sets `*out` to an owned reader of the file. Small files of a known size are opened and read
     * ahead, so it may run on several threads at once. Others are opened one at a time, each when
     * the one before has been released. */
    nock_status (*open)(void *state, const char *path, nock_reader **out, nock_error *err);
    /* Optional. */
    void (*release)(void *state);
} nock_files_callbacks;

/* The rows of `files`, in order. That is a batch like nock_files_find's: any of its rows, with
 * partition fields of any type. A query on the reader never opens a file that its partition values
 * rule out, but for the sake of the schema.
 *
 * With a NULL `schema`, the columns are those of the first file, which is opened now, and then the
 * partition fields that it lacks. If there are more files, all are nullable. Other files are
 * matched by name: a column that one lacks is null, and a narrower type is widened. A column that
 * the first lacks, or a type that does not fit, is a NOCK_ERROR_TYPE that names the file when its
 * turn comes. With a `schema`, files and partition values are cast to it, and their other columns
 * are left out.
 *
 * If the first file is CSV or JSON and there are no partitions, all the files are opened now, so
 * that each has a say in the types of its columns.
 *
 *   unify  open every file now, for a schema that has all their columns in types that fit; false
 *
 * With NULL `callbacks` each file is opened by nock_input_open and nock_reader_open. Otherwise they
 * are copied, and the reader takes over `state`, and releases it even if this call fails. */
NOCK_FALLIBLE nock_status nock_reader_from_files(nock_context *ctx, const nock_batch *files,
                                                 const nock_schema *schema,
                                                 const nock_options *options,
                                                 const nock_files_callbacks *callbacks, void *state,
                                                 nock_reader **out, nock_error *err);

NOCK_END_DECLS

#endif
