/* The conventions, macros and handle types that every nock header shares.
 *
 * Unless a function says otherwise:
 * - Arguments and returned pointers are borrowed. A returned pointer lives as long as the handle
 *   it came from.
 * - What arrives through an `out` parameter is owned by the caller, and is NULL on failure.
 * - `_retain` returns its argument with one more reference. `_retain` and `_release` accept NULL.
 *   A handle with no `_retain` has one owner.
 * - Handles are immutable and may be shared between threads. Options, builders, cursors,
 *   aggregates, inputs, outputs, readers and writers belong to one thread at a time.
 * - `ctx` may be NULL for the default context, `options` for the defaults, `err` for no message.
 * - A call that takes a context can fail with NOCK_ERROR_MEMORY, and a long one with
 *   NOCK_ERROR_CANCELLED.
 * - A struct that begins with `size` may gain members at its end: set `size` to its sizeof. If it
 *   has a `release`, the call takes over `state`, and releases it even on failure.
 * - An accessor is named for what it gives, with `get_` where that would be the name of a C type.
 * - A function named `_format` writes like snprintf: at most `capacity` bytes, the NUL included,
 *   and returns the length of the whole text. One named `_to_string` gives a buffer.
 */
#ifndef NOCK_API_H
#define NOCK_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define NOCK_BEGIN_DECLS extern "C" {
#define NOCK_END_DECLS }
#else
#define NOCK_BEGIN_DECLS
#define NOCK_END_DECLS
#endif

#define NOCK_API __attribute__((visibility("default")))
#define NOCK_MUST_CHECK __attribute__((warn_unused_result))
#define NOCK_PRINTF(text, first) __attribute__((format(printf, text, first)))

/* Begins the declaration of an exported function that can fail. */
#define NOCK_FALLIBLE NOCK_API NOCK_MUST_CHECK

typedef struct nock_context nock_context;
typedef struct nock_options nock_options;
typedef struct nock_buffer nock_buffer;
typedef struct nock_metadata nock_metadata;
typedef struct nock_type nock_type;
typedef struct nock_field nock_field;
typedef struct nock_schema nock_schema;
typedef struct nock_scalar nock_scalar;
typedef struct nock_array nock_array;
typedef struct nock_chunked nock_chunked;
typedef struct nock_batch nock_batch;
typedef struct nock_table nock_table;
typedef struct nock_datum nock_datum;
typedef struct nock_builder nock_builder;
typedef struct nock_input nock_input;
typedef struct nock_output nock_output;
typedef struct nock_reader nock_reader;
typedef struct nock_writer nock_writer;

#endif
