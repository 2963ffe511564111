/* Reading and writing a descriptor through signals, short transfers and O_NONBLOCK. */
#include "io/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "base/context.h"
#include "base/error.h"
#include "base/integer.h"

/* Some systems refuse a transfer of over INT_MAX bytes. */
#define LARGEST_TRANSFER (1 << 30)

#define POLL_MILLISECONDS 100

/* After a failed call: NOCK_OK if it is worth another try. */
static nock_status wait_to_retry(nock_context *ctx, int descriptor, short event, nock_error *err)
{
    if (errno == EAGAIN)
        poll(&(struct pollfd){.fd = descriptor, .events = event}, 1, POLL_MILLISECONDS);
    else if (errno != EINTR)
        return error_from_errno(err, errno, event == POLLIN ? "cannot read" : "cannot write");
    return context_check_cancelled(ctx, err);
}

nock_status descriptor_read(nock_context *ctx, int descriptor, int64_t position, void *bytes,
                            int64_t capacity, int64_t *count, nock_error *err)
{
    size_t size = (size_t)min_int64(capacity, LARGEST_TRANSFER);
    for (;;) {
        *count =
            position < 0 ? read(descriptor, bytes, size) : pread(descriptor, bytes, size, position);
        if (*count >= 0)
            return NOCK_OK;
        CHECK(wait_to_retry(ctx, descriptor, POLLIN, err));
    }
}

nock_status descriptor_write(nock_context *ctx, int descriptor, const void *bytes, int64_t size,
                             nock_error *err)
{
    for (int64_t sent = 0; sent < size;) {
        int64_t count = write(descriptor, (const uint8_t *)bytes + sent,
                              (size_t)min_int64(size - sent, LARGEST_TRANSFER));
        if (count < 0)
            CHECK(wait_to_retry(ctx, descriptor, POLLOUT, err));
        else if ((sent += count) < size)
            CHECK(context_check_cancelled(ctx, err));
    }
    return NOCK_OK;
}

nock_status descriptor_open(nock_context *ctx, const char *path, int flags, int *out,
                            nock_error *err)
{
    while ((*out = open(path, flags | O_CLOEXEC | O_NOCTTY)) < 0) {
        if (errno != EINTR)
            return error_from_errno(err, errno, "%s: cannot open", path);
        CHECK(context_check_cancelled(ctx, err));
    }
    return NOCK_OK;
}

int descriptor_open_promptly(const char *path, int flags, int mode)
{
    int descriptor;
    while ((descriptor = open(path, flags | O_CLOEXEC, mode)) < 0 && errno == EINTR)
        continue;
    return descriptor;
}

int descriptor_sync(int descriptor)
{
    while (fsync(descriptor) != 0) {
        /* EINVAL is a file system's way to say that it has nothing to sync. */
        if (errno != EINTR)
            return errno == EINVAL ? 0 : errno;
    }
    return 0;
}

nock_status descriptor_duplicate(int descriptor, const char *name, int *out, nock_error *err)
{
    *out = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (*out < 0)
        return error_from_errno(err, errno, "%s: cannot use descriptor %d", name, descriptor);
    return NOCK_OK;
}
