/* Keyed state: a table with one row for each key, kept by a backend.
 *
 * Keys are equal as in a grouping: a null is a key like any other, -0.0 is 0.0, and all NaNs are
 * one key. A state may be shared between threads, and each call on it is one step to the others. */
#ifndef NOCK_STATE_H
#define NOCK_STATE_H

#include <nock/options.h>
#include <nock/reader.h>

NOCK_BEGIN_DECLS

typedef struct nock_state nock_state;

/* A backend. Its calls never overlap, and mean what the functions of the same names do. `keys` has
 * exactly the key columns, in the schema's own types. */
typedef struct nock_state_callbacks {
    size_t size; /* sizeof(nock_state_callbacks) */
    /* Optional. It runs first, once. */
    nock_status (*open)(void *state, const nock_schema *schema, int64_t key_count, nock_error *err);
    nock_status (*put)(void *state, const nock_batch *rows, nock_error *err);
    nock_status (*get)(void *state, const nock_batch *keys, nock_table **out, nock_error *err);
    nock_status (*remove)(void *state, const nock_batch *keys, nock_error *err);
    /* The reader is used while other calls go on, and may outlive the backend. */
    nock_status (*scan)(void *state, nock_reader **out, nock_error *err);
    /* Optional. */
    void (*release)(void *state);
} nock_state_callbacks;

/* The first `key_count` columns of `schema`, at least one, are the key. `name` has up to 64 ASCII
 * letters, digits, `_` and `-`, and starts with a letter or digit. A NULL `backend` keeps the rows
 * in memory; any other takes over `backend_state`, and releases it even if this call fails.
 *
 *   shuffle_keys  how many of the key columns, from the first, decide a row's key group; all */
NOCK_FALLIBLE nock_status nock_state_create(nock_context *ctx, const char *name,
                                            const nock_schema *schema, int64_t key_count,
                                            const nock_options *options,
                                            const nock_state_callbacks *backend,
                                            void *backend_state, nock_state **out, nock_error *err);
NOCK_API nock_state *nock_state_retain(const nock_state *state);
NOCK_API void nock_state_release(nock_state *state);

NOCK_API const char *nock_state_name(const nock_state *state);
NOCK_API nock_schema *nock_state_schema(const nock_state *state);
NOCK_API int64_t nock_state_key_count(const nock_state *state);
NOCK_API int64_t nock_state_shuffle_key_count(const nock_state *state);

/* Stores rows of the state's schema. Each replaces any earlier one with its key. After the backend
 * fails in this call or in a remove, every later call fails in the same way. */
NOCK_FALLIBLE nock_status nock_state_put(nock_state *state, const nock_batch *rows,
                                         nock_error *err);

/* The stored rows, in the order of `keys`; a key that has none gives none. The keys are the batch's
 * columns of their names or else its first ones, and are cast to the state's types if no value
 * changes. */
NOCK_FALLIBLE nock_status nock_state_get(nock_state *state, const nock_batch *keys,
                                         nock_table **out, nock_error *err);
NOCK_FALLIBLE nock_status nock_state_remove(nock_state *state, const nock_batch *keys,
                                            nock_error *err);

/* All the rows as they are now, in no set order. Later changes do not show in the reader. */
NOCK_FALLIBLE nock_status nock_state_scan(nock_state *state, nock_reader **out, nock_error *err);

NOCK_END_DECLS

#endif
