/* Loading libnock_sqlite, which is all that libnock knows of SQLite. */
#include <dlfcn.h>

#include <nock/adbc.h>

#include "io/sibling.h"

nock_status nock_sqlite_load(struct AdbcDriver *out, nock_error *err)
{
    static const sibling sqlite = {"libnock_sqlite.so.0", "NOCK_SQLITE_LIBRARY",
                                   "NOCK_BUILD_SQLITE", "databases"};
    char path[PATH_MAX];
    void *handle;
    *out = (struct AdbcDriver){0};
    CHECK(sibling_open(&sqlite, path, &handle, err));

    AdbcDriverInitFunc init = (AdbcDriverInitFunc)dlsym(handle, "AdbcNockSqliteInit");
    if (init && init(ADBC_VERSION_1_1_0, out, NULL) == ADBC_STATUS_OK)
        return NOCK_OK;
    dlclose(handle);
    return ERROR(NOCK_ERROR_UNSUPPORTED, "%s is not nock's SQLite driver", path);
}
