/* What a file format puts in the registry. List its entry_table in src/builtins.c. */
#ifndef NOCK_IO_FORMAT_H
#define NOCK_IO_FORMAT_H

#include <nock/format.h>

#include "base/registry.h"

/* How much of an input's start decides its format. */
#define FORMAT_HEAD_SIZE 8
#define FORMAT_TEXT_HEAD_SIZE 4096

typedef struct format_definition {
    nock_entry entry;
    const char *const *extensions; /* with the dot, in lower case; ends with NULL */

    /* The rest is optional. `head` is the first FORMAT_HEAD_SIZE bytes, or all of a shorter input.
     */
    bool (*matches)(const uint8_t *head, int64_t size);

    /* Each reads `options` itself, and retains the input or output if it keeps it. A reader starts
     * its errors with the input's name. A writer's `finish` calls nock_output_finish. */
    nock_status (*open_reader)(nock_context *ctx, nock_input *input, const nock_options *options,
                               nock_reader **out, nock_error *err);
    nock_status (*open_writer)(nock_context *ctx, nock_output *output, const nock_schema *schema,
                               const nock_options *options, nock_writer **out, nock_error *err);

    /* For nock_table_read, if there is a better way than to drain a reader. */
    nock_status (*read_table)(nock_context *ctx, nock_input *input, const nock_options *options,
                              nock_table **out, nock_error *err);

    /* Only a text format has this, instead of `matches`. It sees FORMAT_TEXT_HEAD_SIZE bytes of
     * what looks like text, less any byte-order mark, and rates them: the highest above 0 is
     * chosen. */
    int (*rate_text)(const uint8_t *head, int64_t size);

    /* It writes no rows as no bytes, so an empty input is read by its extension. */
    bool can_be_empty;
} format_definition;

/* A NOCK_ERROR_INVALID that says what the input looks like, unless it matches `format`. */
NOCK_MUST_CHECK nock_status format_expect(nock_input *input, const format_definition *format,
                                          nock_error *err);

/* What a file that starts so is, such as "a zip archive"; NULL if it has no known signature. */
const char *foreign_kind(const uint8_t *head, int64_t size);

/* Whether the first `size` bytes of `path` end with `extension`, in any letter case. */
bool path_ends_with(const char *path, size_t size, const char *extension);

/* The size of `path` without a last .gz or .zst. */
size_t path_without_compression(const char *path);

#endif
