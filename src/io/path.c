/* The calls that take a path or a URL, and the table that sends each to its scheme. */
#include "io/path.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "io/percent.h"
#include "io/scheme.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static const struct {
    const char *start;
    const scheme *scheme;
} schemes[] = {
    {"file://", &scheme_local},
    {"s3://", &scheme_remote},
    {"http://", &scheme_remote},
    {"https://", &scheme_remote},
};

/* The length of the scheme and its "://", or 0. */
static size_t scheme_length(const char *path)
{
    size_t length = strspn(path, LETTERS) ? strspn(path, LETTERS "0123456789+-.") : 0;
    return length && strncmp(path + length, "://", 3) == 0 ? length + 3 : 0;
}

static bool starts_with(const char *path, const char *start)
{
    return strncasecmp(path, start, strlen(start)) == 0;
}

bool nock_path_is_url(const char *path)
{
    return scheme_length(path) > 0;
}

/* Where the host starts. People leave slashes in a password unencoded, so an @ past the first slash
 * ends one too, if a colon comes before that slash and cannot be the start of a port. */
static const char *skip_user(const char *authority, bool may_have_port)
{
    size_t length = strcspn(authority, "/?#");
    const char *at = memrchr(authority, '@', length);
    const char *colon = authority[0] == '[' ? NULL : memchr(authority, ':', length);
    if (!at && colon) {
        size_t digits = may_have_port ? strspn(colon + 1, "0123456789") : 0;
        if (digits == 0 || colon + 1 + digits != authority + length)
            at = strchr(colon, '@');
    }
    return at ? at + 1 : authority;
}

int64_t nock_path_format(const char *path, char *out, int64_t capacity)
{
    text shown = text_fixed(out, capacity);
    size_t start = scheme_length(path);
    if (start == 0 || starts_with(path, "file://")) {
        text_put(&shown, path);
        return shown.length;
    }

    /* A key may hold ? and #, but one that looks like a query is most likely meant as one. */
    bool is_key = starts_with(path, "s3://");
    const char *rest = skip_user(path + start, !is_key);
    size_t length = strcspn(rest, is_key ? "?" : "?#");
    if (is_key && !strchr(rest + length, '='))
        length = strlen(rest);
    text_append(&shown, path, (int64_t)start);
    text_append(&shown, rest, (int64_t)length);
    return shown.length;
}

/* A path, as its scheme takes it. */
typedef struct place {
    const scheme *scheme;
    const char *path;
    char decoded[PATH_MAX];
} place;

/* RFC 8089: no host or "localhost", then a percent-encoded absolute path. */
static nock_status decode_file_url(const char *url, place *out, nock_error *err)
{
    text path = text_fixed(out->decoded, sizeof out->decoded);
    const char *at =
        url + strlen(starts_with(url, "file://localhost/") ? "file://localhost" : "file://");
    if (*at != '/')
        return ERROR(NOCK_ERROR_ARGUMENT, "%s: a file URL is file:// and then an absolute path",
                     url);

    if (strstr(at, "%00"))
        return ERROR(NOCK_ERROR_ARGUMENT, "%s: a path cannot hold %%00", url);
    text_put_percent_decoded(&path, at, (int64_t)strlen(at));
    if (path.length >= PATH_MAX)
        return error_from_errno(err, ENAMETOOLONG, "%s: cannot open", url);
    out->path = out->decoded;
    return NOCK_OK;
}

static nock_status find_place(const char *path, place *out, nock_error *err)
{
    char shown[256];
    char storage[64];
    text known = text_fixed(storage, sizeof storage);
    out->scheme = &scheme_local;
    out->path = path;
    if (!path)
        return ERROR(NOCK_ERROR_ARGUMENT, "the path is NULL");
    if (!nock_path_is_url(path))
        return NOCK_OK;

    for (int64_t i = 0; i < COUNT_OF(schemes); i++) {
        if (starts_with(path, schemes[i].start)) {
            out->scheme = schemes[i].scheme;
            return out->scheme == &scheme_local ? decode_file_url(path, out, err) : NOCK_OK;
        }
        text_printf(&known, "%s%s", i ? ", " : "", schemes[i].start);
    }
    nock_path_format(path, shown, sizeof shown);
    return ERROR(NOCK_ERROR_UNSUPPORTED, "%s: a URL must start with one of %s", shown, storage);
}

nock_status path_copy_plain(nock_context *ctx, const char *path, char **out, nock_error *err)
{
    place at;
    CHECK(find_place(path, &at, err));
    *out = memory_copy_string(ctx, at.path, (int64_t)strlen(at.path), err);
    return *out ? NOCK_OK : NOCK_ERROR_MEMORY;
}

nock_status nock_input_open(nock_context *ctx, const char *path, const nock_options *options,
                            nock_input **out, nock_error *err)
{
    path_settings settings;
    place at;
    *out = NULL;

    CHECK(path_settings_read(options, "an input", &settings, err));
    CHECK(find_place(path, &at, err));
    return at.scheme->open_input(ctx, at.path, &settings, out, err);
}

nock_status nock_output_open(nock_context *ctx, const char *path, const nock_options *options,
                             nock_output **out, nock_error *err)
{
    path_settings settings;
    place at;
    *out = NULL;

    CHECK(path_settings_read(options, "an output", &settings, err));
    CHECK(find_place(path, &at, err));
    return at.scheme->open_output(ctx, at.path, &settings, out, err);
}

nock_status nock_path_list(nock_context *ctx, const char *path, const nock_options *options,
                           nock_listing **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    path_settings settings;
    place at;
    *out = NULL;

    CHECK(path_settings_read(options, "a listing", &settings, err));
    CHECK(find_place(path, &at, err));
    nock_listing *listing = listing_create(ctx, err);
    if (!listing)
        return NOCK_ERROR_MEMORY;
    TRY(at.scheme->list(ctx, at.path, &settings, listing, err));
    listing_sort(listing);
    *out = MOVE(listing);
done:
    nock_listing_release(listing);
    return status;
}

nock_status nock_path_remove(nock_context *ctx, const char *path, const nock_options *options,
                             nock_error *err)
{
    path_settings settings;
    place at;

    CHECK(path_settings_read(options, "a removal", &settings, err));
    CHECK(find_place(path, &at, err));
    return at.scheme->remove(ctx, at.path, &settings, err);
}

nock_status nock_path_move(nock_context *ctx, const char *from, const char *to,
                           const nock_options *options, nock_error *err)
{
    path_settings settings;
    place source;
    place target;

    CHECK(path_settings_read(options, "a move", &settings, err));
    CHECK(find_place(from, &source, err));
    CHECK(find_place(to, &target, err));
    if (source.scheme != target.scheme)
        return ERROR(NOCK_ERROR_UNSUPPORTED, "a file cannot be moved between a disk and a server");
    return source.scheme->move(ctx, source.path, target.path, &settings, err);
}
