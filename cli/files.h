/* Where a verb's rows come from, and where they go. */
#ifndef NOCK_CLI_FILES_H
#define NOCK_CLI_FILES_H

#include <nock/format.h>

#include "command.h"
#include "reading.h"
#include "sources.h"

/* What messages call a file of the command line. For a URL, it lasts until the next call. */
const char *file_name(const char *path);

bool is_same_file(const char *path, const char *other);

nock_status open_input(const command *self, const char *path, nock_input **out, nock_error *err);

/* Tries the output flags, so that a mistake in them shows before a long read, or before SQL whose
 * rows cannot be had again. */
nock_status check_destination(const command *self, nock_error *err);

/* Writes as the output flags say. A table on a terminal shows no more than `screen_rows` rows. */
nock_status write_rows(const command *self, nock_reader *rows, int64_t screen_rows,
                       nock_error *err);

/* The same for the result of the query `clauses`, which may be NULL, on all the files. */
nock_status copy_rows(command *self, const nock_options *clauses, int64_t screen_rows,
                      nock_error *err);

#endif
