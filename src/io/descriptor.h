/* Reading and writing a descriptor through signals, short transfers and O_NONBLOCK. */
#ifndef NOCK_IO_DESCRIPTOR_H
#define NOCK_IO_DESCRIPTOR_H

#include <nock/status.h>

/* `*count` is 0 only at the end. A negative `position` reads from the descriptor's own. */
NOCK_MUST_CHECK nock_status descriptor_read(nock_context *ctx, int descriptor, int64_t position,
                                            void *bytes, int64_t capacity, int64_t *count,
                                            nock_error *err);

NOCK_MUST_CHECK nock_status descriptor_write(nock_context *ctx, int descriptor, const void *bytes,
                                             int64_t size, nock_error *err);

/* As open(2), with O_CLOEXEC. Opening a named pipe can wait, and so be interrupted. */
NOCK_MUST_CHECK nock_status descriptor_open(nock_context *ctx, const char *path, int flags,
                                            int *out, nock_error *err);

NOCK_MUST_CHECK nock_status descriptor_duplicate(int descriptor, const char *name, int *out,
                                                 nock_error *err);

/* As open(2), for what cannot wait long. On a network file system a signal can still interrupt it.
 */
int descriptor_open_promptly(const char *path, int flags, int mode);

/* Returns 0 or an errno. */
int descriptor_sync(int descriptor);

#endif
