/* The calls of <nock/path.h>, on names within one folder. */
#include "flow/folder.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include <nock/shuffle.h>

#include "base/memory.h"
#include "base/options.h"
#include "base/text.h"
#include "io/path_settings.h"

nock_status folder_open(nock_context *ctx, const char *path, const nock_options *storage,
                        folder *out, nock_error *err)
{
    int64_t size = path ? (int64_t)strlen(path) : 0;
    if (size == 0)
        return ERROR(NOCK_ERROR_ARGUMENT, "the path of a folder is empty");
    while (size > 0 && path[size - 1] == '/')
        size--;

    out->ctx = ctx;
    out->path = memory_copy_string(ctx, path, size, err);
    if (!out->path)
        return NOCK_ERROR_MEMORY;
    CHECK(storage ? options_copy(ctx, storage, &out->options, err)
                  : nock_options_create(ctx, &out->options, err));
    CHECK(path_settings_read(out->options, "a folder", &(path_settings){0}, err));
    CHECK(nock_options_set_int64(out->options, "max_depth", INT64_MAX, err));
    CHECK(nock_options_set_bool(out->options, "create_folders", true, err));
    return nock_options_set_bool(out->options, "durable", true, err);
}

void folder_clear(folder *self)
{
    memory_free(self->path);
    nock_options_release(self->options);
}

/* Clear `*out` after a failure too. */
static nock_status join(const folder *self, const char *name, text *out, nock_error *err)
{
    *out = text_growing(self->ctx);
    text_printf(out, "%s/%s", self->path, name);
    return text_status(out, err);
}

nock_status folder_list(const folder *self, const char *name, nock_listing **out, nock_error *err)
{
    text path;
    nock_status status = join(self, name, &path, err);
    if (status == NOCK_OK)
        status = nock_path_list(self->ctx, path.data, self->options, out, err);
    text_clear(&path);
    return status;
}

nock_status folder_read(const folder *self, const char *name, nock_input **out, nock_error *err)
{
    text path;
    nock_status status = join(self, name, &path, err);
    if (status == NOCK_OK)
        status = nock_input_open(self->ctx, path.data, self->options, out, err);
    text_clear(&path);
    return status;
}

nock_status folder_write(const folder *self, const char *name, nock_output **out, nock_error *err)
{
    text path;
    nock_status status = join(self, name, &path, err);
    if (status == NOCK_OK)
        status = nock_output_open(self->ctx, path.data, self->options, out, err);
    text_clear(&path);
    return status;
}

nock_status folder_move(const folder *self, const char *from, const char *to, nock_error *err)
{
    nock_status status = NOCK_OK;
    text source = {0};
    text target = {0};

    TRY(join(self, from, &source, err));
    TRY(join(self, to, &target, err));
    TRY(nock_path_move(self->ctx, source.data, target.data, self->options, err));
done:
    text_clear(&source);
    text_clear(&target);
    return status;
}

nock_status folder_remove(const folder *self, const char *name, nock_error *err)
{
    text path;
    nock_status status = join(self, name, &path, err);
    if (status == NOCK_OK)
        status = nock_path_remove(self->ctx, path.data, self->options, err);
    text_clear(&path);
    return status;
}

nock_status folder_remove_if_empty(const folder *self, const char *name, nock_error *err)
{
    nock_error why;
    nock_status status = folder_remove(self, name, &why);
    return status == NOCK_OK || why.system_code == ENOTEMPTY ? NOCK_OK : error_repeat(&why, err);
}

bool is_passing_name(const char *name, const char *pattern)
{
    return fnmatch(pattern, name, FNM_PATHNAME) == 0 ||
           fnmatch(".nock-*.tmp", name, FNM_PATHNAME) == 0;
}

nock_status folder_blame(const folder *self, const char *place, nock_status status, nock_error *err)
{
    char shown[sizeof err->message / 2];
    if (status != NOCK_OK) {
        nock_path_format(self->path, shown, sizeof shown);
        error_prefix(err, "%s/%s: ", shown, place);
    }
    return status;
}

nock_status check_part(int64_t part, int64_t parts, nock_error *err)
{
    if (part >= 0 && part < parts && parts <= NOCK_KEY_GROUPS)
        return NOCK_OK;
    return ERROR(NOCK_ERROR_ARGUMENT,
                 "there is no part %" PRId64 " of %" PRId64
                 ": parts count from 0, and are %d at most",
                 part, parts, NOCK_KEY_GROUPS);
}
