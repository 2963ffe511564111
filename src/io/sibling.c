/* Loading one of nock's other libraries. Only absolute paths are tried, so that neither the working
 * directory nor the loader's search path can supply it. */
#include "io/sibling.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/integer.h"

/* The file that holds this code. dladdr would give the name that it was started or loaded by, which
 * may be relative or a link. */
static bool find_own_file(char path[PATH_MAX])
{
    char line[PATH_MAX + 128];
    uintptr_t address = (uintptr_t)find_own_file;
    bool found = false;
    FILE *maps = fopen("/proc/self/maps", "re");

    while (maps && !found && fgets(line, sizeof line, maps)) {
        char *rest;
        const char *name = strchr(line, '/');
        found = name && strtoull(line, &rest, 16) <= address && *rest == '-' &&
                address < strtoull(rest + 1, NULL, 16);
        if (found)
            (void)snprintf(path, PATH_MAX, "%.*s", (int)strcspn(name, "\n"), name);
    }
    if (maps)
        (void)fclose(maps);
    return found;
}

/* A program in a shared folder such as /tmp must not run what a stranger has left near it. */
static bool is_trusted(const char *path, const char *own_file)
{
    struct stat about;
    struct stat own;
    if (stat(path, &about) != 0)
        return false;
    return about.st_uid == 0 || about.st_uid == geteuid() ||
           (stat(own_file, &own) == 0 && about.st_uid == own.st_uid);
}

static nock_status find_library(const sibling *wanted, char path[PATH_MAX], nock_error *err)
{
    static const char *const nearby[] = {"", "../lib/", "../" NOCK_LIBRARY_FOLDER "/"};
    const char *name = wanted->file_name;
    char own_file[PATH_MAX] = "";
    const char *chosen = secure_getenv(wanted->variable);

    if (chosen && chosen[0]) {
        if (chosen[0] != '/' || snprintf(path, PATH_MAX, "%s", chosen) >= PATH_MAX)
            return ERROR(NOCK_ERROR_UNSUPPORTED, "%s must be an absolute path", wanted->variable);
        return NOCK_OK;
    }
    int length = find_own_file(own_file) ? (int)(strrchr(own_file, '/') - own_file) : -1;
    for (int64_t i = 0; length >= 0 && i < COUNT_OF(nearby); i++) {
        if (snprintf(path, PATH_MAX, "%.*s/%s%s", length, own_file, nearby[i], name) < PATH_MAX &&
            is_trusted(path, own_file))
            return NOCK_OK;
    }
    (void)snprintf(path, PATH_MAX, "%s/%s", NOCK_INSTALLED_FOLDER, name);
    if (NOCK_INSTALLED_FOLDER[0] == '/' && is_trusted(path, own_file))
        return NOCK_OK;
    return ERROR(NOCK_ERROR_UNSUPPORTED,
                 "%s need %s, which is neither beside %s nor in its ../lib; build nock with %s, or "
                 "give the library's path in %s",
                 wanted->users, name, own_file[0] ? own_file : "this program", wanted->build_switch,
                 wanted->variable);
}

nock_status sibling_open(const sibling *wanted, char path[PATH_MAX], void **out, nock_error *err)
{
    *out = NULL;
    CHECK(find_library(wanted, path, err));
    *out = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (*out)
        return NOCK_OK;
    return ERROR(NOCK_ERROR_UNSUPPORTED, "%s need %s: %s", wanted->users, wanted->file_name,
                 dlerror());
}
