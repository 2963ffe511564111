/* Counting each block against its context. */
#include "base/memory.h"

#include <string.h>

#include "base/context.h"
#include "base/heap.h"

/* No machine has more, and the balance cannot wrap below it. */
#define LARGEST_BLOCK (INT64_C(1) << 47)

#define LEAST_GIVEN_BACK (INT64_C(128) << 10)

typedef struct block_header {
    _Alignas(16) nock_context *ctx;
    int64_t size; /* with this header */
} block_header;

static block_header *header_of(const void *block)
{
    return (block_header *)block - 1;
}

static void *refuse(int64_t size, nock_error *err)
{
    nock_error_set(err, NOCK_ERROR_MEMORY, "out of memory: cannot allocate %" PRId64 " bytes",
                   size);
    return NULL;
}

static bool charge(nock_context *ctx, int64_t amount, nock_error *err)
{
    int64_t used = atomic_fetch_add_explicit(&ctx->balance, amount, memory_order_relaxed) - 1;
    if (used + amount > ctx->limits.memory_limit) {
        nock_error_set(err, NOCK_ERROR_MEMORY,
                       "out of memory: %" PRId64 " bytes on top of %" PRId64
                       " in use would pass the memory_limit of %" PRId64,
                       amount, used, ctx->limits.memory_limit);
        context_settle(ctx, amount);
        return false;
    }
    return true;
}

static void *hand_out(nock_context *ctx, block_header *header, int64_t total)
{
    int64_t used = atomic_load_explicit(&ctx->balance, memory_order_relaxed) - 1;
    int64_t peak = atomic_load_explicit(&ctx->peak, memory_order_relaxed);
    while (used > peak && !atomic_compare_exchange_weak(&ctx->peak, &peak, used))
        continue;
    *header = (block_header){ctx, total};
    return header + 1;
}

void *memory_allocate(nock_context *ctx, int64_t size, nock_error *err)
{
    if (size < 0 || size > LARGEST_BLOCK)
        return refuse(size, err);
    int64_t total = size + (int64_t)sizeof(block_header);
    ctx = context_or_default(ctx);
    if (!charge(ctx, total, err))
        return NULL;

    block_header *header = ctx->allocator.allocate(ctx->state, total);
    if (header)
        return hand_out(ctx, header, total);
    context_settle(ctx, total);
    return refuse(size, err);
}

void *memory_allocate_zeroed(nock_context *ctx, int64_t size, nock_error *err)
{
    void *block = memory_allocate(ctx, size, err);
    return block ? memset(block, 0, size) : NULL;
}

static void *resize_by_copy(void *block, int64_t size, nock_error *err)
{
    block_header *header = header_of(block);
    void *moved = memory_allocate(header->ctx, size, err);
    if (moved) {
        memcpy(moved, block, min_int64(size, header->size - (int64_t)sizeof *header));
        memory_free(block);
    }
    return moved;
}

void *memory_resize(nock_context *ctx, void *block, int64_t size, nock_error *err)
{
    if (!block)
        return memory_allocate(ctx, size, err);
    if (size < 0 || size > LARGEST_BLOCK)
        return refuse(size, err);

    block_header *header = header_of(block);
    ctx = header->ctx;
    if (!ctx->allocator.reallocate)
        return resize_by_copy(block, size, err);

    int64_t total = size + (int64_t)sizeof *header;
    int64_t growth = total - header->size;
    if (growth > 0 && !charge(ctx, growth, err))
        return NULL;
    header = ctx->allocator.reallocate(ctx->state, header, header->size, total);
    if (!header) {
        context_settle(ctx, max_int64(growth, 0));
        return refuse(size, err);
    }
    context_settle(ctx, max_int64(-growth, 0));
    return hand_out(ctx, header, total);
}

bool memory_should_shrink(const void *block, int64_t size)
{
    int64_t held = memory_size(block);
    bool stays_in_place = header_of(block)->ctx->allocator.reallocate == heap_reallocate;
    return size < held / 2 || (stays_in_place && held - size >= LEAST_GIVEN_BACK);
}

void memory_free(void *block)
{
    if (!block)
        return;
    block_header header = *header_of(block);
    header.ctx->allocator.free(header.ctx->state, header_of(block), header.size);
    context_settle(header.ctx, header.size);
}

char *memory_copy_string(nock_context *ctx, const char *string, int64_t size, nock_error *err)
{
    char *copy = memory_allocate(ctx, size_add(size, 1), err);
    if (!copy)
        return NULL;
    if (size)
        memcpy(copy, string, size);
    copy[size] = '\0';
    return copy;
}

nock_context *memory_context(const void *block)
{
    return header_of(block)->ctx;
}

int64_t memory_size(const void *block)
{
    return header_of(block)->size - (int64_t)sizeof(block_header);
}
