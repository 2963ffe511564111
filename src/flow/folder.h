/* A folder, on disk or in an object store, in which every change is durable. */
#ifndef NOCK_FLOW_FOLDER_H
#define NOCK_FLOW_FOLDER_H

#include <nock/io.h>
#include <nock/options.h>
#include <nock/path.h>

#include "base/error.h"

/* Room for the names that the data plane makes within a folder. */
#define INNER_NAME_SIZE 200

/* Start as {0}, and clear it after a failure too. */
typedef struct folder {
    nock_context *ctx; /* borrowed */
    char *path;        /* with no slash at the end */
    nock_options *options;
} folder;

NOCK_MUST_CHECK nock_status folder_open(nock_context *ctx, const char *path,
                                        const nock_options *storage, folder *out, nock_error *err);
void folder_clear(folder *self);

/* Each takes names within the folder. For the first, "" is the folder itself. */
NOCK_MUST_CHECK nock_status folder_list(const folder *self, const char *name, nock_listing **out,
                                        nock_error *err);
NOCK_MUST_CHECK nock_status folder_read(const folder *self, const char *name, nock_input **out,
                                        nock_error *err);
NOCK_MUST_CHECK nock_status folder_write(const folder *self, const char *name, nock_output **out,
                                         nock_error *err);
NOCK_MUST_CHECK nock_status folder_move(const folder *self, const char *from, const char *to,
                                        nock_error *err);
NOCK_MUST_CHECK nock_status folder_remove(const folder *self, const char *name, nock_error *err);

/* For a folder, which stays if it holds anything. A link to one goes, whatever that holds. */
NOCK_MUST_CHECK nock_status folder_remove_if_empty(const folder *self, const char *name,
                                                   nock_error *err);

/* Whether a file was being written: under a name of this pattern, or by an output. */
bool is_passing_name(const char *name, const char *pattern);

/* Puts the folder's path, and then `place`, before the message if `status` is a failure. */
nock_status folder_blame(const folder *self, const char *place, nock_status status,
                         nock_error *err);

/* A NOCK_ERROR_ARGUMENT unless `part` is one of `parts`, which key groups can be divided among. */
NOCK_MUST_CHECK nock_status check_part(int64_t part, int64_t parts, nock_error *err);

#endif
