/* Buffers. An allocated one shares a block with its bytes. */
#include "base/buffer.h"

#include <string.h>

DEFINE_RETAIN_RELEASE(nock_buffer)

/* A block is aligned to 16, so at most this many bytes come before the aligned data. */
#define OVERHEAD ((int64_t)sizeof(nock_buffer) + BUFFER_ALIGNMENT - 16)
_Static_assert(sizeof(nock_buffer) % 16 == 0, "the data must start within OVERHEAD");

static uint8_t *aligned_data(nock_buffer *buffer)
{
    uint8_t *after = (uint8_t *)(buffer + 1);
    return after + (-(uintptr_t)after & (BUFFER_ALIGNMENT - 1));
}

static int64_t block_size(int64_t size)
{
    return size < 0 ? size : size_add(size_align(size, BUFFER_ALIGNMENT), OVERHEAD);
}

static void set_size(nock_buffer *buffer, int64_t size)
{
    buffer->size = size;
    memset(buffer->data + size, 0, -size & (BUFFER_ALIGNMENT - 1));
}

nock_status buffer_allocate(nock_context *ctx, int64_t size, nock_buffer **out, nock_error *err)
{
    nock_buffer *buffer = memory_allocate(ctx, block_size(size), err);
    *out = buffer;
    if (!buffer)
        return NOCK_ERROR_MEMORY;
    *buffer = (nock_buffer){.object.references = 1, .data = aligned_data(buffer)};
    set_size(buffer, size);
    return NOCK_OK;
}

nock_status buffer_resize(nock_context *ctx, nock_buffer **buffer, int64_t size, nock_error *err)
{
    if (!*buffer)
        return buffer_allocate(ctx, size, buffer, err);

    int64_t needed = block_size(size);
    int64_t held = memory_size(*buffer);
    int64_t kept = min_int64(size, (*buffer)->size);
    ptrdiff_t old_start = (*buffer)->data - (uint8_t *)*buffer;

    if (needed > held || memory_should_shrink(*buffer, needed)) {
        nock_buffer *moved = memory_resize(ctx, *buffer, needed, needed > held ? err : NULL);
        if (!moved && (needed > held || size < 0))
            return NOCK_ERROR_MEMORY;
        if (moved) {
            moved->data = aligned_data(moved);
            if (moved->data != (uint8_t *)moved + old_start)
                memmove(moved->data, (uint8_t *)moved + old_start, kept);
            *buffer = moved;
        }
    }
    set_size(*buffer, size);
    return NOCK_OK;
}

static nock_status check_bytes(const void *data, int64_t size, nock_error *err)
{
    if (size < 0 || (!data && size > 0))
        return ERROR(NOCK_ERROR_ARGUMENT, "a buffer cannot hold %" PRId64 " bytes%s", size,
                     data ? "" : " at NULL");
    return NOCK_OK;
}

nock_status nock_buffer_copy(nock_context *ctx, const void *data, int64_t size, nock_buffer **out,
                             nock_error *err)
{
    *out = NULL;
    CHECK(check_bytes(data, size, err));
    CHECK(buffer_allocate(ctx, size, out, err));
    if (size > 0)
        memcpy((*out)->data, data, size);
    return NOCK_OK;
}

nock_status nock_buffer_allocate(nock_context *ctx, int64_t size, uint8_t **data, nock_buffer **out,
                                 nock_error *err)
{
    *data = NULL;
    *out = NULL;
    if (size < 0)
        return ERROR(NOCK_ERROR_ARGUMENT, "a buffer's size cannot be negative");
    CHECK(buffer_allocate(ctx, size, out, err));
    *data = (*out)->data;
    return NOCK_OK;
}

static void release_owner(void *self)
{
    nock_buffer *buffer = self;
    if (buffer->release)
        buffer->release(buffer->owner);
}

nock_status nock_buffer_wrap(nock_context *ctx, const void *data, int64_t size,
                             void (*release)(void *owner), void *owner, nock_buffer **out,
                             nock_error *err)
{
    nock_status status = check_bytes(data, size, err);
    nock_buffer *buffer =
        status == NOCK_OK ? object_create(ctx, sizeof *buffer, release_owner, err) : NULL;
    *out = buffer;
    if (!buffer) {
        if (release)
            release(owner);
        return status == NOCK_OK ? NOCK_ERROR_MEMORY : status;
    }
    buffer->data = (uint8_t *)data;
    buffer->size = size;
    buffer->release = release;
    buffer->owner = owner;
    return NOCK_OK;
}

nock_status nock_buffer_slice(nock_context *ctx, const nock_buffer *buffer, int64_t offset,
                              int64_t size, nock_buffer **out, nock_error *err)
{
    *out = NULL;
    if (!range_fits(offset, size, buffer->size))
        return ERROR(NOCK_ERROR_INDEX,
                     "%" PRId64 " bytes from %" PRId64 " on are outside a buffer of %" PRId64, size,
                     offset, buffer->size);
    /* A slice of a slice refers to the first owner, so that releases never form a chain. */
    const void *owner = buffer->release == object_release ? buffer->owner : buffer;
    return nock_buffer_wrap(ctx, offset ? buffer->data + offset : buffer->data, size,
                            object_release, object_retain(owner), out, err);
}

const uint8_t *nock_buffer_data(const nock_buffer *buffer)
{
    return buffer->data;
}

int64_t nock_buffer_size(const nock_buffer *buffer)
{
    return buffer->size;
}
