/* Where work gets its memory, threads and limits. */
#ifndef NOCK_CONTEXT_H
#define NOCK_CONTEXT_H

#include <nock/status.h>

NOCK_BEGIN_DECLS

/* A source of memory. Blocks must be aligned to 16 bytes. The callbacks run on any thread, and
 * for as long as anything allocated from them lives, which can be longer than the context. */
typedef struct nock_allocator {
    size_t size; /* sizeof(nock_allocator) */
    void *(*allocate)(void *state, size_t size);
    /* Optional. Returns NULL, and leaves the block as it was, on failure. */
    void *(*reallocate)(void *state, void *block, size_t old_size, size_t new_size);
    void (*free)(void *state, void *block, size_t size);
    /* Optional. Runs once, after the last block is freed. */
    void (*release)(void *state);
} nock_allocator;

/* A NULL `allocator` is the built-in one. Any other is copied; the context takes over `state`, and
 * releases it even if this call fails.
 *
 *   threads             most threads in one call, the caller's included; by default NOCK_THREADS,
 *                       or what the affinity mask and the cgroup quota allow
 *   memory_limit        most bytes in use at once; no limit by default
 *   max_nesting         most levels of nested types or expressions; 64, and at most 1,024
 *   max_metadata_bytes  largest schema, message header or footer; 64 MiB
 *   max_frame_bytes     largest decompressed buffer; 2 GiB
 *   max_record_bytes    longest record of a text format; 256 MiB, and at most 1,920 MiB */
NOCK_FALLIBLE nock_status nock_context_create(const nock_allocator *allocator, void *state,
                                              const nock_options *options, nock_context **out,
                                              nock_error *err);
NOCK_API nock_context *nock_context_retain(const nock_context *ctx);
NOCK_API void nock_context_release(nock_context *ctx);

NOCK_API int64_t nock_context_threads(const nock_context *ctx);

/* Applies to calls that start later. A count under 1 restores the default. */
NOCK_API void nock_context_set_threads(nock_context *ctx, int64_t threads);

/* Changes one of the limits above, of the default context too. No other thread may be using it. */
NOCK_FALLIBLE nock_status nock_context_set_limit(nock_context *ctx, const char *name, int64_t value,
                                                 nock_error *err);

/* Bytes now allocated through this context, and the most there have ever been. */
NOCK_API int64_t nock_context_bytes_in_use(const nock_context *ctx);
NOCK_API int64_t nock_context_peak_bytes(const nock_context *ctx);

/* While set, long work on this context stops with NOCK_ERROR_CANCELLED at its next block of rows.
 * Safe to call from any thread and from a signal handler. */
NOCK_API void nock_context_set_cancelled(nock_context *ctx, bool cancelled);

/* Returns to the system the freed blocks that the built-in allocator keeps for reuse. */
NOCK_API void nock_memory_trim(void);

NOCK_END_DECLS

#endif
