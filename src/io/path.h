/* What <nock/path.h> keeps to itself. */
#ifndef NOCK_IO_PATH_H
#define NOCK_IO_PATH_H

#include "base/memory.h"

/* A copy of `path` as its listings spell it: a file URL becomes a local path. */
NOCK_MUST_CHECK nock_status path_copy_plain(nock_context *ctx, const char *path, char **out,
                                            nock_error *err);

#endif
