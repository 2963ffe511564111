/* Counted allocation. A block remembers its context and size, and keeps the context alive.
 * On failure each function fills `err` with a NOCK_ERROR_MEMORY and returns NULL. */
#ifndef NOCK_BASE_MEMORY_H
#define NOCK_BASE_MEMORY_H

#include "base/error.h"
#include "base/integer.h"

/* Uninitialised and aligned to 16. A size of 0 gives a valid block. */
void *memory_allocate(nock_context *ctx, int64_t size, nock_error *err);
void *memory_allocate_zeroed(nock_context *ctx, int64_t size, nock_error *err);

/* `block` may be NULL, and is left as it was on failure. */
void *memory_resize(nock_context *ctx, void *block, int64_t size, nock_error *err);
/* Whether resizing to fewer bytes frees enough to repay the copy that it may take. */
bool memory_should_shrink(const void *block, int64_t size);

void memory_free(void *block);

/* `size` bytes and a NUL. */
char *memory_copy_string(nock_context *ctx, const char *string, int64_t size, nock_error *err);

nock_context *memory_context(const void *block);
int64_t memory_size(const void *block);

/* Points `pointer` at `count` zeroed items, and has a status: TRY(ALLOCATE(rows, count)).
 * Expects `ctx` and `err` in scope. */
#define ALLOCATE(pointer, count)                                                                   \
    (((pointer) =                                                                                  \
          memory_allocate_zeroed(ctx, size_multiply(count, (int64_t)sizeof *(pointer)), err))      \
         ? NOCK_OK                                                                                 \
         : NOCK_ERROR_MEMORY)

#endif
