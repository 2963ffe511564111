/* The files, folders and patterns of the command line, each or all as one table. */
#ifndef NOCK_CLI_SOURCES_H
#define NOCK_CLI_SOURCES_H

#include <nock/files.h>

#include "command.h"

enum { FILES_PATH, FILES_SIZE, FILES_PARTITION };

/* As nock_files_find, for one word of the command line or for them all. */
nock_status find_files(const command *self, const char *path, nock_batch **out, nock_error *err);
nock_status find_all_files(const command *self, nock_batch **out, nock_error *err);

/* Opens the only file, unless there are more or it has partition columns. */
nock_status open_lone_input(const command *self, const nock_batch *files, nock_input **out,
                            nock_error *err);

nock_status read_files(const command *self, const nock_batch *files, nock_reader **out,
                       nock_error *err);

/* 0 if that of any file is not known. */
int64_t size_of_files(const nock_batch *files);

/* Finds and reads, one word whole or all of them as a stream. */
nock_status load_table(const command *self, const char *path, nock_table **out, nock_error *err);
nock_status open_files(const command *self, nock_reader **out, nock_error *err);

/* The path in one row of a list of files. Free it. NULL if there is no memory. */
char *copy_path(const nock_batch *files, int64_t file);

/* Whether the command line names this file itself as an input. */
bool is_named_input(const command *self, const char *path);

/* Refuses an output that a folder or a pattern has listed among other files, and points out one
 * that was named among them. */
nock_status check_output_is_apart(const command *self, const nock_batch *files, const char *output,
                                  nock_error *err);

#endif
