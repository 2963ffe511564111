/* Listing, removing and moving local files. */
#include "io/local.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/context.h"
#include "io/descriptor.h"

/* NULL if the path is too long. */
static const char *parent_of(const char *path, char storage[PATH_MAX])
{
    return snprintf(storage, PATH_MAX, "%s", path) < PATH_MAX ? dirname(storage) : NULL;
}

static int sync_path(const char *path)
{
    int descriptor = descriptor_open_promptly(path, O_RDONLY | O_NONBLOCK, 0);
    if (descriptor < 0)
        return errno;
    int code = descriptor_sync(descriptor);
    close(descriptor);
    return code;
}

int local_sync_parent(const char *path)
{
    char storage[PATH_MAX];
    const char *parent = parent_of(path, storage);
    return parent ? sync_path(parent) : ENAMETOOLONG;
}

int local_create_parent(const char *path, bool durable)
{
    char partial[PATH_MAX];
    struct stat about;
    if (snprintf(partial, sizeof partial, "%s", path) >= PATH_MAX)
        return ENAMETOOLONG;

    int code = 0;
    for (char *at = partial; code == 0 && *at && (at = strchr(at + 1, '/'));) {
        *at = '\0';
        if (stat(partial, &about) != 0) {
            code = mkdir(partial, 0777) == 0 || errno == EEXIST ? 0 : errno;
            if (code == 0 && durable)
                code = local_sync_parent(partial);
        }
        *at = '/';
    }
    return code;
}

typedef struct walk {
    nock_listing *listing;
    const char *root;
    size_t name_start; /* where the part of `path` below the root begins */
    char path[PATH_MAX];
} walk;

/* The folders that are being read, so that a link back to one of them is not followed. */
typedef struct ancestor {
    dev_t device;
    ino_t inode;
    const struct ancestor *parent;
} ancestor;

static bool is_ancestor(const ancestor *folder, const struct stat *about)
{
    while (folder && (folder->device != about->st_dev || folder->inode != about->st_ino))
        folder = folder->parent;
    return folder != NULL;
}

static nock_status walk_folder(walk *self, const ancestor *folder, int64_t depth, nock_error *err);

static nock_status walk_entry(walk *self, const ancestor *folder, int64_t depth, nock_error *err)
{
    struct stat about;
    CHECK(context_check_cancelled(memory_context(self->listing), err));

    if (stat(self->path, &about) != 0) {
        bool leads_nowhere = errno == ENOENT || errno == ELOOP || errno == ENOTDIR;
        return leads_nowhere ? NOCK_OK
                             : error_from_errno(err, errno, "%s: cannot list", self->path);
    }
    if (S_ISREG(about.st_mode))
        return listing_add(self->listing, self->root, self->path + self->name_start, about.st_size,
                           err);
    if (!S_ISDIR(about.st_mode) || depth == 1 || is_ancestor(folder, &about))
        return NOCK_OK;
    return walk_folder(self, &(ancestor){about.st_dev, about.st_ino, folder}, depth - 1, err);
}

static nock_status walk_folder(walk *self, const ancestor *folder, int64_t depth, nock_error *err)
{
    nock_status status = NOCK_OK;
    size_t length = strlen(self->path);
    DIR *entries = opendir(self->path);
    if (!entries)
        return errno == ENOENT ? NOCK_OK
                               : error_from_errno(err, errno, "%s: cannot list", self->path);

    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(entries);
        self->path[length] = '\0';
        if (!entry)
            break;
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        size_t room = sizeof self->path - length;
        if ((size_t)snprintf(self->path + length, room, "/%s", entry->d_name) >= room)
            TRY(error_from_errno(err, ENAMETOOLONG, "%s: cannot list", self->root));
        TRY(walk_entry(self, folder, depth, err));
    }
    if (errno != 0)
        status = error_from_errno(err, errno, "%s: cannot list", self->path);
done:
    closedir(entries);
    return status;
}

static nock_status local_list(nock_context *ctx, const char *path, const path_settings *settings,
                              nock_listing *out, nock_error *err)
{
    walk self = {out, path, strlen(path) + 1};
    struct stat about;
    (void)ctx;

    if (stat(path, &about) != 0) {
        bool is_missing = errno == ENOENT || errno == ENOTDIR;
        return is_missing ? NOCK_OK : error_from_errno(err, errno, "%s: cannot list", path);
    }
    out->kind = S_ISDIR(about.st_mode) ? NOCK_PATH_FOLDER : NOCK_PATH_FILE;
    if (out->kind == NOCK_PATH_FILE)
        return listing_add(out, path, "", S_ISREG(about.st_mode) ? about.st_size : -1, err);
    if (settings->max_depth == 0)
        return NOCK_OK;
    (void)snprintf(self.path, sizeof self.path, "%s", path);
    return walk_folder(&self, &(ancestor){about.st_dev, about.st_ino}, settings->max_depth, err);
}

static nock_status local_remove(nock_context *ctx, const char *path, const path_settings *settings,
                                nock_error *err)
{
    (void)ctx;
    int code = remove(path) == 0 || errno == ENOENT ? 0 : errno;
    if (code == 0 && settings->durable)
        code = local_sync_parent(path);
    return code == 0 || code == ENOENT ? NOCK_OK
                                       : error_from_errno(err, code, "%s: cannot remove", path);
}

static int rename_file(const char *from, const char *to, const path_settings *settings)
{
    struct stat about;
    if (lstat(from, &about) != 0) {
        int code = errno;
        return code == ENOENT && stat(to, &about) == 0 && !S_ISDIR(about.st_mode) ? 0 : code;
    }
    if (S_ISDIR(about.st_mode))
        return EISDIR;

    int code = settings->durable ? sync_path(from) : 0;
    if (code == 0 && settings->create_folders)
        code = local_create_parent(to, settings->durable);
    if (code == 0 && rename(from, to) != 0)
        code = errno;
    /* Another process may have made the same move just now. */
    return code == ENOENT && lstat(from, &about) != 0 && stat(to, &about) == 0 ? 0 : code;
}

static nock_status local_move(nock_context *ctx, const char *from, const char *to,
                              const path_settings *settings, nock_error *err)
{
    (void)ctx;
    /* A repeated move syncs too, since the first may have been cut short before it did. */
    int code = rename_file(from, to, settings);
    if (code == 0 && settings->durable)
        code = local_sync_parent(to);
    if (code == 0 && settings->durable && (code = local_sync_parent(from)) == ENOENT)
        code = 0;
    return code == 0 ? NOCK_OK : error_from_errno(err, code, "%s: cannot move to %s", from, to);
}

const scheme scheme_local = {local_open_input, local_open_output, local_list, local_remove,
                             local_move};
