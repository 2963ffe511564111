/* The files that folders and patterns stand for. */
#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <nock/files.h>
#include <nock/path.h>

#include "query/file_list.h"

#define WILDCARDS "*?["

/* Of a pattern: a bit for each is kept in one word. */
#define MOST_PARTS 63

typedef struct search {
    nock_context *ctx;
    const nock_options *options;
    bool is_lone; /* there is one path */
    vector listings;
    vector files;
} search;

/* A pattern for the paths below a folder, cut at its slashes. Without parts it matches them all. */
typedef struct path_pattern {
    const char *parts[MOST_PARTS];
    int64_t count;
} path_pattern;

/* A folder such as _day=1 is a partition, and not a writer's note or work in progress. */
static bool is_hidden(const char *name, bool is_folder)
{
    return name[0] == '.' || (name[0] == '_' && !(is_folder && strchr(name, '=')));
}

static bool is_any_depth(const char *part)
{
    return strcmp(part, "**") == 0;
}

/* Bit i of `states` says that the first i parts have matched. This lets each ** match nothing. */
static uint64_t skip_any_depth(const path_pattern *pattern, uint64_t states)
{
    for (int64_t i = 0; i < pattern->count; i++) {
        if (states >> i & 1 && is_any_depth(pattern->parts[i]))
            states |= UINT64_C(2) << i;
    }
    return states;
}

/* A folder that matches stands for all below it. A hidden name must be asked for. */
static uint64_t match_name(const path_pattern *pattern, uint64_t states, const char *name,
                           bool is_folder)
{
    bool hides = is_hidden(name, is_folder);
    uint64_t next = 0;
    for (int64_t i = 0; i <= pattern->count; i++) {
        if (!(states >> i & 1))
            continue;
        if (i == pattern->count || is_any_depth(pattern->parts[i]))
            next |= (uint64_t)!hides << i;
        else if ((!hides || pattern->parts[i][0] == name[0]) &&
                 fnmatch(pattern->parts[i], name, 0) == 0)
            next |= UINT64_C(2) << i;
    }
    return skip_any_depth(pattern, next);
}

static bool matches(const path_pattern *pattern, const char *path)
{
    uint64_t states = skip_any_depth(pattern, 1);
    while (*path && states) {
        char name[1025]; /* the longest key of an object store */
        size_t size = strcspn(path, "/");
        snprintf(name, sizeof name, "%.*s", (int)size, path);
        if (size > 0)
            states = match_name(pattern, states, name, path[size] == '/');
        path += size + (path[size] == '/');
    }
    return states >> pattern->count & 1;
}

static nock_status list(search *self, const char *path, nock_listing **out, nock_error *err)
{
    CHECK(nock_path_list(self->ctx, path, self->options, out, err));
    return handles_push(self->ctx, &self->listings, *out, err);
}

static nock_status add(search *self, found_file file, nock_error *err)
{
    return vector_append(self->ctx, &self->files, &file, 1, sizeof file, err);
}

/* The pattern applies from byte `start` of each path, or below the listed folder if that is -1. */
static nock_status add_matches(search *self, const nock_listing *listing,
                               const path_pattern *pattern, int64_t start, nock_error *err)
{
    for (int64_t i = 0; i < nock_listing_count(listing); i++) {
        const char *name = nock_listing_name(listing, i);
        found_file file = {nock_listing_path(listing, i), nock_listing_size(listing, i)};
        file.keyed = self->is_lone && pattern->count == 0 ? name : file.path;
        if (file.size != 0 && matches(pattern, start < 0 ? name : file.path + start))
            CHECK(add(self, file, err));
    }
    return NOCK_OK;
}

/* Cuts `typed` up in place. */
static nock_status split_pattern(char *typed, path_pattern *out, nock_error *err)
{
    char *rest = NULL;
    for (char *part = strtok_r(typed, "/", &rest); part; part = strtok_r(NULL, "/", &rest)) {
        if (out->count == MOST_PARTS)
            return ERROR(NOCK_ERROR_LIMIT, "a pattern has at most %d levels", MOST_PARTS);
        out->parts[out->count++] = part;
    }
    return NOCK_OK;
}

/* The size of what comes before the name that holds byte `at`. */
static int64_t folder_size(const char *path, int64_t at)
{
    while (at > 0 && path[at - 1] != '/')
        at--;
    return at;
}

/* glob gives its callback no state. */
static _Thread_local nock_error *glob_error;

/* To pass over a folder that cannot be read would drop its rows unseen. */
static int stop_at_unreadable(const char *folder, int code)
{
    if (code == ENOENT || code == ENOTDIR || code == ELOOP)
        return false;
    return error_from_errno(glob_error, code, "%s: cannot list", folder) != NOCK_OK;
}

/* On disk, only what matches the pattern as far as its first ** needs to be listed. */
static nock_status add_local_matches(search *self, const char *head, const path_pattern *pattern,
                                     int64_t start, nock_error *err)
{
    nock_status status = NOCK_OK;
    glob_t found = {0};

    glob_error = err;
    int outcome = glob(head, GLOB_NOSORT, stop_at_unreadable, &found);
    if (outcome == GLOB_ABORTED)
        TRY(NOCK_ERROR_IO);
    if (outcome == GLOB_NOSPACE)
        FAIL(NOCK_ERROR_MEMORY, "%s: out of memory", head);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        nock_listing *listing = NULL;
        TRY(list(self, found.gl_pathv[i], &listing, err));
        TRY(add_matches(self, listing, pattern, start, err));
    }
done:
    globfree(&found);
    return status;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const found_file *)a)->path, ((const found_file *)b)->path);
}

static nock_status add_pattern(search *self, const char *typed, nock_error *err)
{
    nock_status status = NOCK_OK;
    int64_t size = (int64_t)strlen(typed);
    int64_t start = folder_size(typed, (int64_t)strcspn(typed, WILDCARDS));
    const char *any_depth = strstr(typed, "**/");
    int64_t listed = nock_path_is_url(typed) ? start
                     : any_depth             ? folder_size(typed, any_depth - typed)
                                             : size;
    char *head = memory_copy_string(self->ctx, typed, listed, err);
    char *parts = memory_copy_string(self->ctx, typed + start, size - start, err);
    int64_t first = self->files.count;
    path_pattern pattern = {0};
    nock_listing *listing = NULL;

    TRY(head && parts ? split_pattern(parts, &pattern, err) : NOCK_ERROR_MEMORY);
    if (listed > start) {
        TRY(add_local_matches(self, head, &pattern, start, err));
    } else {
        TRY(list(self, listed > 0 ? head : ".", &listing, err));
        TRY(add_matches(self, listing, &pattern, -1, err));
    }
    if (self->files.count > first)
        qsort((found_file *)self->files.items + first, self->files.count - first,
              sizeof(found_file), compare_paths);
done:
    memory_free(head);
    memory_free(parts);
    return status;
}

static nock_status nothing_found(const char *path, const char *why, nock_error *err)
{
    char shown[400];
    nock_path_format(path, shown, sizeof shown);
    nock_error_set(err, NOCK_ERROR_IO, "%s: %s", shown, why);
    if (err)
        err->system_code = ENOENT;
    return NOCK_ERROR_IO;
}

static nock_status add_path(search *self, const char *path, nock_error *err)
{
    static const path_pattern everything = {0};
    found_file itself = {path, -1, self->is_lone ? NULL : path};
    int64_t before = self->files.count;
    nock_listing *listing = NULL;

    /* A web server lists nothing, and what follows its ? is a query. */
    if (nock_path_is_url(path) && strncasecmp(path, "http", 4) == 0)
        return add(self, (found_file){path, -1}, err);
    CHECK(list(self, path, &listing, err));
    nock_path_kind kind = nock_listing_kind(listing);

    if (kind == NOCK_PATH_FOLDER) {
        CHECK(add_matches(self, listing, &everything, -1, err));
        return self->files.count > before
                   ? NOCK_OK
                   : nothing_found(path, "there is no file of data in this folder", err);
    }
    if (kind == NOCK_PATH_MISSING && strpbrk(path, WILDCARDS)) {
        CHECK(add_pattern(self, path, err));
        return self->files.count > before ? NOCK_OK
                                          : nothing_found(path, "no file matches this", err);
    }
    if (kind == NOCK_PATH_FILE)
        itself.size = nock_listing_size(listing, 0);
    return add(self, itself, err);
}

nock_status nock_files_find(nock_context *ctx, const char *const *paths, int64_t count,
                            const nock_options *options, nock_batch **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    search self = {ctx, options, count == 1};
    *out = NULL;

    if (count < 1)
        return ERROR(NOCK_ERROR_ARGUMENT, "there must be at least one path");
    for (int64_t i = 0; i < count; i++)
        TRY(add_path(&self, paths[i], err));
    TRY(file_list_create(ctx, self.files.items, self.files.count, out, err));
done:
    vector_clear(&self.files);
    handles_clear(&self.listings);
    return status;
}
