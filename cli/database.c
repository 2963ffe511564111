/* A table of an SQLite database as a verb's input or output. */
#include "database.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include <nock/path.h>
#include <nock/span.h>

#include "files.h"
#include "signals.h"

#define MAGIC "SQLite format 3"

static bool is_named_format(const char *typed)
{
    return typed && strcasecmp(typed, DATABASE_FORMAT) == 0;
}

/* Reading */

bool reads_database(const command *self, const nock_input *input)
{
    const char *path = nock_input_name(input);
    char start[sizeof MAGIC];
    struct stat about;
    if (self->values[FLAG_INPUT_FORMAT])
        return is_named_format(self->values[FLAG_INPUT_FORMAT]);

    FILE *file = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? fopen(path, "rbe") : NULL;
    bool found =
        file && fread(start, sizeof start, 1, file) == 1 && memcmp(start, MAGIC, sizeof start) == 0;
    if (file)
        fclose(file);
    return found;
}

nock_status check_database_survives(const command *self, const char *path, nock_error *err)
{
    const char *output = self->values[FLAG_OUTPUT];
    if (output && !writes_database(self) && is_same_file(output, path))
        return USAGE("the output would replace the database %s; name another file", path);
    return NOCK_OK;
}

nock_status set_query_options(const command *self, sql_client *database, nock_error *err)
{
    for (int i = 0; i < self->read_setting_count; i++) {
        const read_setting *each = &self->read_settings[i];
        bool may_be_for_others = self->verb != &sql_verb && self->file_count > 1;
        if (!each->is_hint && (!may_be_for_others || strstr(each->name, ".sqlite.")))
            CHECK(client_set(database, each->name, each->value, err));
    }
    return NOCK_OK;
}

static bool chooses_types_from_all(const command *self)
{
    for (int i = 0; i < self->read_setting_count; i++) {
        const char *name = self->read_settings[i].name;
        if (strcmp(name, OPTION_SAMPLE_BYTES) == 0 || strcmp(name, OPTION_WHOLE_RESULT) == 0)
            return false;
    }
    return self->verb != &head_verb;
}

/* `*out` is freed by the caller. */
static nock_status find_only_table(sql_client *database, const char *path, char **out,
                                   nock_error *err)
{
    static const char query[] =
        "SELECT count(*), coalesce(group_concat(name, ', '), '') FROM (SELECT name FROM "
        "pragma_table_list WHERE type IN ('table', 'virtual') AND name NOT GLOB 'sqlite_*' "
        "ORDER BY name)";
    nock_status status = NOCK_OK;
    nock_reader *reader = NULL;
    nock_batch *batch = NULL;
    int64_t size;

    TRY(client_query(database, query, &reader, NULL, err));
    TRY(nock_reader_next(reader, &batch, err));
    nock_span counts = nock_array_span(nock_batch_column(batch, 0));
    nock_span lists = nock_array_span(nock_batch_column(batch, 1));
    int64_t count = nock_span_int64(&counts, 0);
    const char *names = (const char *)nock_span_bytes(&lists, 0, &size);
    if (count == 0)
        TRY(ERROR(NOCK_ERROR_INVALID, "%s: the database has no table", path));
    if (count > 1)
        TRY(USAGE("%s has %" PRId64 " tables; choose one with --table: %.*s", path, count,
                  (int)size, names));
    *out = strndup(size ? names : "", (size_t)size);
    status = *out ? NOCK_OK : OUT_OF_MEMORY();
done:
    nock_batch_release(batch);
    nock_reader_release(reader);
    return status;
}

static nock_status select_all(sql_client *database, const char *table, nock_reader **out,
                              nock_error *err)
{
    char *sql = malloc(2 * strlen(table) + 32);
    if (!sql)
        return OUT_OF_MEMORY();
    char *end = stpcpy(sql, "SELECT * FROM \"");
    for (; *table; table++) {
        *end++ = *table;
        if (*table == '"')
            *end++ = '"';
    }
    stpcpy(end, "\"");
    nock_status status = client_query(database, sql, out, NULL, err);
    free(sql);
    return status;
}

nock_status read_database(const command *self, nock_input *input, nock_reader **reader,
                          nock_table **table, nock_error *err)
{
    nock_status status = NOCK_OK;
    const char *path = nock_input_name(input);
    const char *name = self->values[FLAG_TABLE];
    sql_client *database = NULL;
    char *only = NULL;
    nock_reader *rows = NULL;

    TRY(check_database_survives(self, path, err));
    TRY(client_open(self, path, ACCESS_READ, input, &database, err));
    /* The options come first for how long to wait for a lock, and last for a column's type. */
    TRY(set_query_options(self, database, err));
    if (!name)
        TRY(find_only_table(database, path, &only, err));
    name = name ? name : only;
    TRY(client_describe(database, name, !table && chooses_types_from_all(self), err));
    TRY(set_query_options(self, database, err));
    if (table)
        TRY(client_set(database, OPTION_WHOLE_RESULT, "true", err));
    TRY(select_all(database, name, table ? &rows : reader, err));
    if (table)
        TRY(nock_reader_read_all(self->ctx, rows, table, err));
done:
    nock_reader_release(rows);
    client_close(database);
    free(only);
    return status;
}

/* Writing */

bool writes_database(const command *self)
{
    static const char *const extensions[] = {".db", ".db3", ".sqlite", ".sqlite3", NULL};
    const char *path = self->values[FLAG_OUTPUT];
    const char *extension = path ? strrchr(path, '.') : NULL;
    if (self->values[FLAG_FORMAT])
        return is_named_format(self->values[FLAG_FORMAT]);
    for (const char *const *known = extensions; extension && *known; known++) {
        if (strcasecmp(extension, *known) == 0)
            return true;
    }
    return false;
}

/* NULL if --mode is none of them. */
static const char *mode_option(const command *self)
{
    static const char *const modes[] = {
        ADBC_INGEST_OPTION_MODE_CREATE, ADBC_INGEST_OPTION_MODE_APPEND,
        ADBC_INGEST_OPTION_MODE_REPLACE, ADBC_INGEST_OPTION_MODE_CREATE_APPEND, NULL};
    const char *typed = self->values[FLAG_MODE];
    const char *const *mode = modes;
    while (typed && *mode && strcasecmp(strrchr(*mode, '.') + 1, typed) != 0)
        mode++;
    return *mode;
}

/* --table, or else the name of the only input file without its extensions; "" for neither. */
static const char *table_to_write(const command *self, char stem[NAME_MAX + 1])
{
    const char *path = self->files[0];
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    if (self->values[FLAG_TABLE])
        return self->values[FLAG_TABLE];
    if (self->file_count > 1 || strcmp(path, "-") == 0 || strpbrk(name, "*?["))
        return "";
    snprintf(stem, NAME_MAX + 1, "%.*s", (int)strcspn(name, "."), name);
    return stem;
}

nock_status check_database_flags(const command *self, nock_error *err)
{
    const char *path = self->values[FLAG_OUTPUT];
    char stem[NAME_MAX + 1];
    if (!path || strcmp(path, "-") == 0 || nock_path_is_url(path))
        return USAGE("a database is a local file: -o FILE");
    if (self->values[FLAG_OPTION] || self->values[FLAG_COMPRESSION] ||
        self->values[FLAG_SPREADSHEET])
        return USAGE("a database has no options, only --table and --mode");
    if (!mode_option(self))
        return USAGE("--mode is create, append, replace or create_append, not \"%s\"",
                     self->values[FLAG_MODE]);
    return *table_to_write(self, stem) ? NOCK_OK : USAGE("name the table to write with --table");
}

nock_status write_database(const command *self, nock_reader *rows, nock_error *err)
{
    nock_status status = NOCK_OK;
    const char *path = self->values[FLAG_OUTPUT];
    char stem[NAME_MAX + 1];
    struct stat about;
    bool is_new = lstat(path, &about) != 0;
    sql_client *database = NULL;
    nock_table *whole = NULL;
    nock_reader *again = NULL;

    /* A query of the same database would keep it locked. */
    if (is_named_input(self, path)) {
        TRY(nock_reader_read_all(self->ctx, rows, &whole, err));
        TRY(nock_reader_from_table(self->ctx, whole, 0, &again, err));
    }
    signals_defer(self->ctx);
    TRY(client_open(self, path, ACCESS_CREATE, NULL, &database, err));
    TRY(client_set(database, ADBC_INGEST_OPTION_TARGET_TABLE, table_to_write(self, stem), err));
    TRY(client_set(database, ADBC_INGEST_OPTION_MODE, mode_option(self), err));
    TRY(client_ingest(database, again ? again : rows, err));
done:
    client_close(database);
    if (status != NOCK_OK && is_new && stat(path, &about) == 0 && about.st_size == 0)
        unlink(path);
    nock_reader_release(again);
    nock_table_release(whole);
    return status;
}
