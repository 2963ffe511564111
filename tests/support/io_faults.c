/* The system calls, with faults. tests/CMakeLists.txt finds their names here. */
#include "support/io_faults.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>

static _Atomic int64_t until_fault = -1;
static _Atomic bool stutters;
static _Atomic uint64_t turns;
static io_fault met;

void io_fail_after(int64_t calls)
{
    met = (io_fault){0};
    until_fault = calls;
}

void io_stutter(void)
{
    io_fail_after(-1);
    stutters = true;
}

io_fault io_restore(void)
{
    until_fault = -1;
    stutters = false;
    return met;
}

/* How a call can go wrong. */
enum { STORES = 1, LOSES_DATA = 2, INTERRUPTED = 4, WOULD_BLOCK = 8 };
#define WAITS (INTERRUPTED | WOULD_BLOCK)

static uint64_t next_turn(void)
{
    return (++turns * UINT64_C(0x9e3779b97f4a7c15)) >> 32;
}

/* Whether this call fails, in which case errno is set. */
static bool fails(const char *call, int traits)
{
    if (until_fault >= 0 && until_fault-- == 0) {
        met = (io_fault){call, traits & STORES ? ENOSPC : EIO, traits & LOSES_DATA};
        errno = met.code;
        return true;
    }
    if (!stutters || !(traits & INTERRUPTED) || next_turn() % 3 == 0)
        return false;
    errno = traits & WOULD_BLOCK && next_turn() % 2 ? EAGAIN : EINTR;
    return true;
}

/* Often a few bytes, so that even a length or a signature is cut. */
static size_t shorten(size_t size)
{
    if (!stutters || size <= 1)
        return size;
    return 1 + next_turn() % (size > 3 && next_turn() % 2 ? 3 : size - 1);
}

/* Keeps some of the first part that has bytes. */
static struct msghdr shorten_message(const struct msghdr *message, struct iovec *part)
{
    struct msghdr shorter = *message;
    for (size_t i = 0; stutters && i < message->msg_iovlen; i++) {
        *part = (struct iovec){message->msg_iov[i].iov_base, shorten(message->msg_iov[i].iov_len)};
        if (part->iov_len > 0) {
            shorter.msg_iov = part;
            shorter.msg_iovlen = 1;
            break;
        }
    }
    return shorter;
}

/* The names are the linker's, for --wrap. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
#define WRAP(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

/* The real call, unless it is to fail with the result -1. */
#define UNLESS_FAULT(name, traits, ...) (fails(#name, traits) ? -1 : __real_##name(__VA_ARGS__))

WRAP(int, open, const char *path, int flags, ...)
{
    int mode = 0;
    if (flags & O_CREAT) {
        va_list rest;
        va_start(rest, flags);
        mode = va_arg(rest, int);
        va_end(rest);
    }
    return UNLESS_FAULT(open, INTERRUPTED | (flags & O_CREAT ? STORES : 0), path, flags, mode);
}

WRAP(int, fcntl, int descriptor, int command, ...)
{
    va_list rest;
    va_start(rest, command);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    if (command != F_DUPFD_CLOEXEC)
        return __real_fcntl(descriptor, command, argument);
    return UNLESS_FAULT(fcntl, 0, descriptor, command, argument);
}

/* As on Linux, the descriptor is closed even so. A network file system reports lost writes here. */
WRAP(int, close, int descriptor)
{
    int flags = __real_fcntl(descriptor, F_GETFL);
    bool was_written = (flags & O_ACCMODE) == O_WRONLY;
    int result = __real_close(descriptor);
    if (flags & O_PATH) /* a replaced file, which another thread lets go of in its own time */
        return result;
    return fails("close", INTERRUPTED | (was_written ? STORES | LOSES_DATA : 0)) ? -1 : result;
}

/* What fails to be read ahead may be read again, or never needed. */
WRAP(ssize_t, read, int descriptor, void *bytes, size_t size)
{
    return UNLESS_FAULT(read, WAITS, descriptor, bytes, shorten(size));
}

WRAP(ssize_t, pread, int descriptor, void *bytes, size_t size, off_t position)
{
    return UNLESS_FAULT(pread, WAITS, descriptor, bytes, shorten(size), position);
}

WRAP(ssize_t, write, int descriptor, const void *bytes, size_t size)
{
    return UNLESS_FAULT(write, WAITS | STORES | LOSES_DATA, descriptor, bytes, shorten(size));
}

WRAP(off_t, lseek, int descriptor, off_t offset, int whence)
{
    return UNLESS_FAULT(lseek, 0, descriptor, offset, whence);
}

/* No test could tell whether the disk was really asked, which is slow. */
WRAP(int, fsync, int descriptor)
{
    (void)descriptor;
    return fails("fsync", LOSES_DATA | INTERRUPTED) ? -1 : 0;
}

WRAP(void *, mmap, void *address, size_t size, int access, int flags, int descriptor, off_t offset)
{
    if (descriptor >= 0 && fails("mmap", 0))
        return MAP_FAILED;
    return __real_mmap(address, size, access, flags, descriptor, offset);
}

WRAP(int, stat, const char *path, struct stat *about)
{
    return UNLESS_FAULT(stat, 0, path, about);
}

WRAP(int, lstat, const char *path, struct stat *about)
{
    return UNLESS_FAULT(lstat, 0, path, about);
}

WRAP(int, fstat, int descriptor, struct stat *about)
{
    return UNLESS_FAULT(fstat, 0, descriptor, about);
}

WRAP(int, fchmod, int descriptor, mode_t mode)
{
    return UNLESS_FAULT(fchmod, 0, descriptor, mode);
}

WRAP(ssize_t, readlink, const char *path, char *target, size_t size)
{
    return UNLESS_FAULT(readlink, 0, path, target, size);
}

WRAP(int, rename, const char *from, const char *to)
{
    return UNLESS_FAULT(rename, STORES | LOSES_DATA, from, to);
}

WRAP(int, remove, const char *path)
{
    return UNLESS_FAULT(remove, 0, path);
}

WRAP(int, mkdir, const char *path, mode_t mode)
{
    return UNLESS_FAULT(mkdir, STORES, path, mode);
}

WRAP(DIR *, opendir, const char *path)
{
    return fails("opendir", LOSES_DATA) ? NULL : __real_opendir(path);
}

WRAP(struct dirent *, readdir, DIR *folder)
{
    return fails("readdir", LOSES_DATA) ? NULL : __real_readdir(folder);
}

WRAP(int, eventfd, unsigned count, int flags)
{
    return UNLESS_FAULT(eventfd, 0, count, flags);
}

WRAP(int, memfd_create, const char *name, unsigned flags)
{
    return UNLESS_FAULT(memfd_create, 0, name, flags);
}

WRAP(int, ftruncate, int descriptor, off_t size)
{
    return UNLESS_FAULT(ftruncate, STORES, descriptor, size);
}

WRAP(int, socket, int family, int kind, int protocol)
{
    return UNLESS_FAULT(socket, 0, family, kind, protocol);
}

WRAP(int, bind, int descriptor, const struct sockaddr *address, socklen_t size)
{
    return UNLESS_FAULT(bind, 0, descriptor, address, size);
}

WRAP(int, listen, int descriptor, int backlog)
{
    return UNLESS_FAULT(listen, 0, descriptor, backlog);
}

WRAP(int, connect, int descriptor, const struct sockaddr *address, socklen_t size)
{
    return UNLESS_FAULT(connect, 0, descriptor, address, size);
}

WRAP(int, accept4, int descriptor, struct sockaddr *address, socklen_t *size, int flags)
{
    return UNLESS_FAULT(accept4, WAITS, descriptor, address, size, flags);
}

WRAP(int, poll, struct pollfd *descriptors, nfds_t count, int milliseconds)
{
    return UNLESS_FAULT(poll, INTERRUPTED, descriptors, count, milliseconds);
}

/* These lose no data if all that is left to send is credit. */
WRAP(ssize_t, sendmsg, int descriptor, const struct msghdr *message, int flags)
{
    struct iovec part;
    struct msghdr shorter = shorten_message(message, &part);
    return UNLESS_FAULT(sendmsg, WAITS, descriptor, &shorter, flags);
}

WRAP(ssize_t, recvmsg, int descriptor, struct msghdr *message, int flags)
{
    struct iovec part;
    struct msghdr shorter = shorten_message(message, &part);
    ssize_t size = UNLESS_FAULT(recvmsg, WAITS, descriptor, &shorter, flags);
    message->msg_controllen = shorter.msg_controllen;
    message->msg_flags = shorter.msg_flags;
    return size;
}
/* NOLINTEND(bugprone-reserved-identifier) */
