/* Outputs to paths and descriptors. A regular file is replaced in one step. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <nock/context.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "base/thread.h"
#include "io/descriptor.h"
#include "io/local.h"
#include "io/output.h"

#define MOST_LINKS 40

/* ext4 and btrfs start to write a file out when it replaces another, so that a crash leaves one of
 * them whole. Starting that in steps of this size lets the disk work while we do. */
#define WRITE_OUT_BYTES (INT64_C(8) << 20)

/* Freeing a file of this size takes longer than starting a thread. */
#define SLOW_TO_FREE (INT64_C(1) << 20)

/* The paths are absolute, so that the program may change its directory while it writes. */
typedef struct sink_file {
    int descriptor;
    bool is_durable;
    int64_t replaced_size; /* 0 except on the file systems below */
    int64_t written;
    int64_t written_out;
    char temporary[PATH_MAX]; /* empty when writing in place, and once renamed */
    char target[PATH_MAX];
} sink_file;

static nock_status file_write(void *state, const void *bytes, int64_t size, nock_error *err)
{
    sink_file *file = state;
    if (file->replaced_size == 0)
        return descriptor_write(memory_context(file), file->descriptor, bytes, size, err);

    for (int64_t at = 0, count; at < size; at += count) {
        count = min_int64(size - at, file->written_out + WRITE_OUT_BYTES - file->written);
        CHECK(descriptor_write(memory_context(file), file->descriptor, (const char *)bytes + at,
                               count, err));
        file->written += count;
        if (file->written - file->written_out == WRITE_OUT_BYTES) {
            (void)sync_file_range(file->descriptor, file->written_out, WRITE_OUT_BYTES,
                                  SYNC_FILE_RANGE_WRITE);
            file->written_out = file->written;
        }
    }
    return NOCK_OK;
}

static void *unmap_page(void *page)
{
    munmap(page, 1);
    return NULL;
}

/* Whoever lets go of a replaced file last waits for the disk to free it, often for longer than the
 * new one took to write. Another thread can do that, holding it by a mapping so that no descriptor
 * outlives the call. Returns 0 or an errno. */
static int replace_target(const sink_file *file)
{
    bool is_slow =
        file->replaced_size >= SLOW_TO_FREE && nock_context_threads(memory_context(file)) > 1;
    int old = is_slow ? open(file->target, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC) : -1;
    void *page = MAP_FAILED;
    if (old >= 0) {
        page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, old, 0);
        close(old);
    }
    int code = rename(file->temporary, file->target) == 0 ? 0 : errno;
    if (page != MAP_FAILED && !thread_start_detached(unmap_page, page))
        unmap_page(page);
    return code;
}

static nock_status file_finish(void *state, nock_error *err)
{
    sink_file *file = state;
    int code = file->is_durable ? descriptor_sync(file->descriptor) : 0;
    if (code != 0)
        return error_from_errno(err, code, "cannot write");
    int closed = close(file->descriptor);
    file->descriptor = -1;
    if (closed != 0 && errno != EINTR)
        return error_from_errno(err, errno, "cannot write");
    code = file->temporary[0] ? replace_target(file) : 0;
    if (code != 0)
        return error_from_errno(err, code, "cannot replace the file");
    code = file->is_durable && file->temporary[0] ? local_sync_parent(file->target) : 0;
    file->temporary[0] = '\0';
    return code == 0 ? NOCK_OK : error_from_errno(err, code, "cannot sync the folder");
}

static void file_release(void *state)
{
    sink_file *file = state;
    if (!file)
        return;
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (file->temporary[0])
        unlink(file->temporary);
    memory_free(file);
}

static const nock_output_callbacks file_callbacks = {sizeof file_callbacks, file_write, file_finish,
                                                     file_release};

/* These three return 0 or an errno. */
static int join_path(char path[PATH_MAX], const char *directory, const char *name)
{
    return snprintf(path, PATH_MAX, "%s/%s", directory, name) < PATH_MAX ? 0 : ENAMETOOLONG;
}

/* Follows `path` to a name that is not a link and need not exist. It stops at a link in /proc,
 * which stands for an open descriptor. */
static int resolve_target(const char *path, char directory[PATH_MAX], char target[PATH_MAX])
{
    char current[PATH_MAX];
    char link[PATH_MAX];
    int code = join_path(current, path[0] == '/' ? "" : ".", path);

    for (int links = 0; code == 0 && links < MOST_LINKS; links++) {
        char *slash = strrchr(current, '/');
        *slash = '\0';
        if (!realpath(current, directory))
            return errno;
        code = slash[1] ? join_path(target, directory, slash + 1) : ENOENT;
        if (code != 0 || strncmp(directory, "/proc/", strlen("/proc/")) == 0)
            return code;

        ssize_t size = readlink(target, link, sizeof link - 1);
        if (size < 0)
            return errno == EINVAL || errno == ENOENT ? 0 : errno;
        link[size] = '\0';
        code = join_path(current, link[0] == '/' ? "" : directory, link);
    }
    return code ? code : ELOOP;
}

/* Not a network's file system, where holding a file open changes what a rename does. */
static bool is_slow_to_replace(int descriptor)
{
    struct statfs about;
    return fstatfs(descriptor, &about) == 0 &&
           (about.f_type == EXT4_SUPER_MAGIC || about.f_type == BTRFS_SUPER_MAGIC ||
            about.f_type == OVERLAYFS_SUPER_MAGIC);
}

/* `old` describes the file to be replaced, or is NULL. */
static int create_temporary(sink_file *file, const char *directory, const struct stat *old)
{
    char name[32];
    char path[PATH_MAX];
    uint64_t random;

    if (old && faccessat(AT_FDCWD, file->target, W_OK, AT_EACCESS) != 0)
        return errno;
    if (getentropy(&random, sizeof random) != 0)
        return errno;
    (void)snprintf(name, sizeof name, ".nock-%016" PRIx64 ".tmp", random);
    if (join_path(path, directory, name) != 0)
        return ENAMETOOLONG;

    file->descriptor =
        descriptor_open_promptly(path, O_WRONLY | O_CREAT | O_EXCL, old ? 0600 : 0666);
    if (file->descriptor < 0)
        return errno;
    memcpy(file->temporary, path, strlen(path) + 1);
    if (!old)
        return 0;

    file->replaced_size = is_slow_to_replace(file->descriptor) ? old->st_size : 0;
    /* Only a privileged process can keep the owner; a member can keep the group. */
    bool keeps_group = fchown(file->descriptor, old->st_uid, old->st_gid) == 0 ||
                       fchown(file->descriptor, (uid_t)-1, old->st_gid) == 0;
    mode_t mode = old->st_mode & (keeps_group ? 07777 : 0777);
    return fchmod(file->descriptor, mode) == 0 || errno == EPERM ? 0 : errno;
}

static nock_status open_sink(nock_context *ctx, const char *path, sink_file *file, nock_error *err)
{
    char directory[PATH_MAX];
    struct stat old;

    /* What cannot be examined may be a device, or a file whose mode must be kept. */
    bool exists = stat(path, &old) == 0;
    if (!exists && errno != ENOENT)
        return error_from_errno(err, errno, "%s: cannot create", path);
    if (exists && !S_ISREG(old.st_mode))
        return descriptor_open(ctx, path, O_WRONLY, &file->descriptor, err);

    int code = resolve_target(path, directory, file->target);
    /* As /dev/stdout when that is redirected to a file, whose earlier content must stay. */
    if (code == 0 && strncmp(directory, "/proc/", strlen("/proc/")) == 0)
        return descriptor_open(ctx, path, O_WRONLY | O_APPEND, &file->descriptor, err);
    if (code == 0)
        code = create_temporary(file, directory, exists ? &old : NULL);
    return code == 0 ? NOCK_OK : error_from_errno(err, code, "%s: cannot create", path);
}

nock_status local_open_output(nock_context *ctx, const char *path, const path_settings *settings,
                              nock_output **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    sink_file *file = NULL;

    int code = settings->create_folders ? local_create_parent(path, settings->durable) : 0;
    if (code != 0)
        return error_from_errno(err, code, "%s: cannot create its folder", path);
    TRY(ALLOCATE(file, 1));
    file->descriptor = -1;
    file->is_durable = settings->durable;
    TRY(open_sink(ctx, path, file, err));

    bool is_hidden = file->temporary[0] != '\0';
    TRY(nock_output_create(ctx, path, &file_callbacks, MOVE(file), out, err));
    (*out)->is_hidden = is_hidden;
done:
    file_release(file);
    return status;
}

nock_status nock_output_from_descriptor(nock_context *ctx, int descriptor, const char *name,
                                        nock_output **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    sink_file *file = NULL;
    *out = NULL;

    name = name ? name : "<output>";
    TRY(ALLOCATE(file, 1));
    TRY(descriptor_duplicate(descriptor, name, &file->descriptor, err));
    TRY(nock_output_create(ctx, name, &file_callbacks, MOVE(file), out, err));
done:
    file_release(file);
    return status;
}

const char *nock_output_temporary_path(const nock_output *output)
{
    const sink_file *file = output->callbacks.write == file_write ? output->state : NULL;
    return file && file->temporary[0] ? file->temporary : NULL;
}
