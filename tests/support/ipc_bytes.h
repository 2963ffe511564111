/* Tables to IPC bytes and back. What comes without a status is kept, as in shorthand.h. */
#ifndef NOCK_TESTS_IPC_BYTES_H
#define NOCK_TESTS_IPC_BYTES_H

#include <nock/datum.h>
#include <nock/ipc.h>

#include "support/shorthand.h"

typedef struct ipc_form {
    const char *format;
    const char *compression; /* NULL for none */
    bool deltas;
    int64_t max_rows; /* in a batch; 0 for the table's chunks */
} ipc_form;

#define AS_FILE ((ipc_form){"arrow"})
#define AS_STREAM ((ipc_form){"arrows"})

/* One column "c" of these chunks, which end with NULL. */
nock_table *table_of_chunks(nock_array *const *chunks);
#define TABLE_OF(...) table_of_chunks((nock_array *[]){__VA_ARGS__, NULL})
nock_table *table_of_column(const nock_chunked *column);

/* Columns that every format takes: n of integers, s, t of times, l of lists and d of dictionaries.
 */
nock_table *mixed_table(int64_t rows);
nock_array *part_of(const nock_array *array, int64_t offset, int64_t length);

nock_status ipc_write_to(nock_context *ctx, const nock_table *table, ipc_form form,
                         nock_output *output, nock_error *err);
nock_status ipc_write(nock_context *ctx, const nock_table *table, ipc_form form, nock_buffer **out,
                      nock_error *err);
nock_buffer *ipc_bytes(const nock_table *table, ipc_form form);

/* Reads everything, which must then pass an explicit `safe` validation. `out` may be NULL. */
nock_status ipc_read(nock_context *ctx, nock_input *input, nock_table **out, nock_error *err);
nock_table *ipc_table(nock_input *input);

/* A source over `bytes` that gives at most `most` of them a call. It must outlive its input. */
typedef struct trickle {
    const nock_buffer *bytes;
    int64_t most;
    bool has_random_access;
    int64_t position;
    int64_t given;
    int64_t calls;
} trickle;

/* Both are named "in". */
nock_input *memory_input(const nock_buffer *bytes);
nock_input *trickle_input(trickle *source);

/* The same, but owned. */
nock_input *trickle_input_on(nock_context *ctx, trickle *source);

/* The call, which was given `&test_error`, is a NOCK_ERROR_IO with this errno and these words. */
void assert_refused(nock_status status, int system_code, const char *words);

/* A context with one option set. */
nock_context *context_with(const char *name, int64_t value);

/* A path in a folder that is removed, with all that is in it, when the program ends. */
const char *scratch_path(const char *name);
void remove_folder(const char *path);
void write_file(const char *path, const void *bytes, int64_t size);
nock_input *file_input(const nock_buffer *bytes, bool map);

#endif
