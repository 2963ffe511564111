/* What a connection tells of itself and of its tables, in the schemas that ADBC lays down. */
#include <nock/bridge.h>
#include <nock/builder.h>
#include <nock/version.h>

#include "sqlite/result.h"

static const char info_type[] =
    "struct<info_name: uint32 not null, info_value: dense_union<string_value: string, "
    "bool_value: bool, int64_value: int64, int32_bitmask: int32, string_list: list<string>, "
    "int32_to_int32_list_map: map<int32, list<int32>>>>";

static const char table_types_type[] = "struct<table_type: string not null>";

static const char objects_type[] =
    "struct<catalog_name: string, catalog_db_schemas: list<"
    "struct<db_schema_name: string, db_schema_tables: list<"
    "struct<table_name: string not null, table_type: string not null, table_columns: list<"
    "struct<column_name: string not null, ordinal_position: int32, remarks: string, "
    "xdbc_data_type: int16, xdbc_type_name: string, xdbc_column_size: int32, "
    "xdbc_decimal_digits: int16, xdbc_num_prec_radix: int16, xdbc_nullable: int16, "
    "xdbc_column_def: string, xdbc_sql_data_type: int16, xdbc_datetime_sub: int16, "
    "xdbc_char_octet_length: int32, xdbc_is_nullable: string, xdbc_scope_catalog: string, "
    "xdbc_scope_schema: string, xdbc_scope_table: string, xdbc_is_autoincrement: bool, "
    "xdbc_is_generatedcolumn: bool>>, "
    "table_constraints: list<"
    "struct<constraint_name: string, constraint_type: string not null, "
    "constraint_column_names: list<string> not null, constraint_column_usage: list<"
    "struct<fk_catalog: string, fk_db_schema: string, fk_table: string not null, "
    "fk_column_name: string not null>>>>>>>>>";

/* Answers */

typedef nock_status (*answer_filler)(sqlite_connection *connection, nock_builder *rows,
                                     void *question, nock_error *err);

static nock_status export_rows(nock_context *ctx, nock_builder *rows, struct ArrowArrayStream *out,
                               nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_array *array = NULL;
    nock_batch *batch = NULL;
    nock_table *table = NULL;
    nock_reader *reader = NULL;

    TRY(nock_builder_finish(rows, &array, err));
    TRY(nock_batch_from_struct(ctx, array, NULL, &batch, err));
    TRY(nock_table_from_batches(ctx, nock_batch_schema(batch), &batch, 1, &table, err));
    TRY(nock_reader_from_table(ctx, table, 0, &reader, err));
    TRY(nock_reader_export(ctx, reader, out, err));
done:
    nock_reader_release(reader);
    nock_table_release(table);
    nock_batch_release(batch);
    nock_array_release(array);
    return status;
}

static AdbcStatusCode answer(struct AdbcConnection *connection, const char *type_text,
                             answer_filler fill, void *question, struct ArrowArrayStream *out,
                             struct AdbcError *error)
{
    nock_status status = NOCK_OK;
    sqlite_connection *self = connection->private_data;
    nock_type *type = NULL;
    nock_builder *rows = NULL;
    nock_error err;

    TRY(sqlite_connection_check(self, &err));
    TRY(nock_type_parse(self->ctx, type_text, (int64_t)strlen(type_text), &type, &err));
    TRY(nock_builder_create(self->ctx, type, &rows, &err));
    sqlite_enter(self, NULL);
    status = fill(self, rows, question, &err);
    sqlite_leave(self);
    if (status == NOCK_OK)
        status = export_rows(self->ctx, rows, out, &err);
done:
    nock_builder_release(rows);
    nock_type_release(type);
    return sqlite_report(status, &err, error);
}

/* GetInfo */

typedef struct info_question {
    const uint32_t *codes;
    size_t count;
} info_question;

typedef struct fact {
    uint32_t code;
    enum { MEMBER_STRING, MEMBER_BOOL, MEMBER_INT64 } member;
    const char *string;
    int64_t number;
} fact;

static nock_status append_fact(nock_builder *rows, const fact *known, nock_error *err)
{
    nock_builder *value = nock_builder_child(rows, 1);
    nock_builder *member = nock_builder_child(value, known->member);
    CHECK(nock_builder_append_uint32(nock_builder_child(rows, 0), known->code, err));
    if (known->string)
        CHECK(nock_builder_append_string(member, known->string, err));
    else if (known->member == MEMBER_BOOL)
        CHECK(nock_builder_append_bool(member, known->number, err));
    else
        CHECK(nock_builder_append_int64(member, known->number, err));
    CHECK(nock_builder_append_union(value, known->member, err));
    return nock_builder_append_nested(rows, err);
}

static nock_status fill_info(sqlite_connection *connection, nock_builder *rows, void *question,
                             nock_error *err)
{
    const info_question *asked = question;
    const fact facts[] = {
        {ADBC_INFO_VENDOR_NAME, MEMBER_STRING, "SQLite"},
        {ADBC_INFO_VENDOR_VERSION, MEMBER_STRING, sqlite3_libversion()},
        {ADBC_INFO_VENDOR_SQL, MEMBER_BOOL, .number = true},
        {ADBC_INFO_VENDOR_SUBSTRAIT, MEMBER_BOOL, .number = false},
        {ADBC_INFO_DRIVER_NAME, MEMBER_STRING, "nock SQLite driver"},
        {ADBC_INFO_DRIVER_VERSION, MEMBER_STRING, NOCK_VERSION},
        {ADBC_INFO_DRIVER_ARROW_VERSION, MEMBER_STRING, NOCK_VERSION},
        {ADBC_INFO_DRIVER_ADBC_VERSION, MEMBER_INT64, .number = ADBC_VERSION_1_1_0},
    };
    (void)connection;
    for (size_t i = 0; i < (asked->codes ? asked->count : 1); i++) {
        for (int64_t k = 0; k < COUNT_OF(facts); k++) {
            if (!asked->codes || asked->codes[i] == facts[k].code)
                CHECK(append_fact(rows, &facts[k], err));
        }
    }
    return NOCK_OK;
}

AdbcStatusCode AdbcConnectionGetInfo(struct AdbcConnection *connection, const uint32_t *info_codes,
                                     size_t info_codes_length, struct ArrowArrayStream *out,
                                     struct AdbcError *error)
{
    info_question asked = {info_codes, info_codes_length};
    return answer(connection, info_type, fill_info, &asked, out, error);
}

/* GetObjects and GetTableTypes */

/* What the queries below call ?1 to ?8. The first three say where the walk is. */
enum {
    AT_CATALOG = 1,
    AT_TABLE,
    AT_CONSTRAINT,
    LIKE_CATALOG,
    LIKE_SCHEMA,
    LIKE_TABLE,
    LIKE_COLUMN,
    TABLE_TYPES,
    ARGUMENT_END
};

/* One list of the answer. Its query gives the fields that are not lists and then, if the lists
 * need it, the value of the argument `key`. */
typedef struct level {
    const char *sql;
    int depth;
    int key;
    const struct level *lists[2];
    bool is_null_if_empty;
} level;

static const level usages = {
    "SELECT ?1, '', \"table\", coalesce(\"to\", (SELECT name FROM pragma_table_info(f.\"table\", "
    "?1)"
    " WHERE pk = f.seq + 1), '') FROM pragma_foreign_key_list(?2, ?1) f WHERE 'f' || id = ?3"
    " ORDER BY seq",
    .is_null_if_empty = true};

static const level constrained = {
    "SELECT name, pk FROM pragma_table_info(?2, ?1) WHERE pk AND ?3 = 'p'"
    " UNION ALL SELECT name, seqno FROM pragma_index_info(substr(?3, 2), ?1) WHERE ?3 GLOB 'u*'"
    " UNION ALL SELECT \"from\", seq FROM pragma_foreign_key_list(?2, ?1) WHERE 'f' || id = ?3"
    " ORDER BY 2"};

static const level constraints = {
    "SELECT DISTINCT NULL, 'PRIMARY KEY', 'p' FROM pragma_table_info(?2, ?1) WHERE pk"
    " UNION ALL SELECT DISTINCT NULL, 'FOREIGN KEY', 'f' || id FROM pragma_foreign_key_list(?2, ?1)"
    " UNION ALL SELECT NULL, 'UNIQUE', 'u' || name FROM pragma_index_list(?2, ?1)"
    " WHERE origin = 'u'",
    ADBC_OBJECT_DEPTH_TABLES + 1,
    AT_CONSTRAINT,
    {&constrained, &usages}};

static const level columns = {
    "SELECT name, cid + 1, NULL, NULL, type, NULL, NULL, NULL, NOT \"notnull\", dflt_value, NULL,"
    " NULL, NULL, iif(\"notnull\", 'NO', 'YES'), NULL, NULL, NULL, NULL, hidden > 1"
    " FROM pragma_table_xinfo(?2, ?1) WHERE hidden != 1 AND (?7 IS NULL OR name LIKE ?7)",
    ADBC_OBJECT_DEPTH_TABLES + 1};

static const level tables = {
    "SELECT name, iif(type = 'view', 'view', 'table') AS kind, name FROM pragma_table_list"
    " WHERE schema = ?1 AND type != 'shadow' AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\'"
    " AND (?6 IS NULL OR name LIKE ?6) AND instr(?8, kind) ORDER BY name",
    ADBC_OBJECT_DEPTH_TABLES,
    AT_TABLE,
    {&columns, &constraints}};

static const level schemas = {"SELECT '' WHERE ?5 IS NULL OR '' LIKE ?5",
                              ADBC_OBJECT_DEPTH_DB_SCHEMAS, .lists = {&tables}};

static const level catalogs = {
    "SELECT name, name FROM pragma_database_list WHERE ?4 IS NULL OR name LIKE ?4",
    ADBC_OBJECT_DEPTH_CATALOGS,
    AT_CATALOG,
    {&schemas}};

static const level table_types = {"VALUES ('table'), ('view')"};

typedef struct walk {
    const level *top;
    int depth;
    const char *arguments[ARGUMENT_END];
    sqlite_connection *connection;
} walk;

static nock_status append_rows(walk *self, const level *at, nock_builder *rows, nock_error *err);

static nock_status append_value(sqlite3_stmt *query, int column, nock_builder *builder,
                                nock_error *err)
{
    nock_family family = nock_builder_type(builder)->family;
    if (sqlite3_column_type(query, column) == SQLITE_NULL)
        return nock_builder_append_null(builder, err);
    if (family == NOCK_FAMILY_BOOL)
        return nock_builder_append_bool(builder, sqlite3_column_int(query, column), err);
    if (family != NOCK_FAMILY_STRING)
        return nock_builder_append_int64(builder, sqlite3_column_int64(query, column), err);
    const void *bytes = sqlite3_column_text(query, column);
    CHECK(sqlite_check(NULL, bytes ? SQLITE_OK : SQLITE_NOMEM, err));
    return nock_builder_append_bytes(builder, bytes, sqlite3_column_bytes(query, column), err);
}

static nock_status append_list(walk *self, const level *at, nock_builder *list, nock_error *err)
{
    nock_builder *items = nock_builder_child(list, 0);
    int64_t before = nock_builder_length(items);
    if (self->depth != ADBC_OBJECT_DEPTH_ALL && at->depth > self->depth)
        return nock_builder_append_null(list, err);
    CHECK(append_rows(self, at, items, err));
    if (at->is_null_if_empty && nock_builder_length(items) == before)
        return nock_builder_append_null(list, err);
    return nock_builder_append_nested(list, err);
}

static nock_status append_row(walk *self, const level *at, sqlite3_stmt *query, nock_builder *rows,
                              nock_error *err)
{
    const nock_type *type = nock_builder_type(rows);
    const level *const *list = at->lists;
    if (type->family != NOCK_FAMILY_STRUCT)
        return append_value(query, 0, rows, err);
    if (at->key)
        self->arguments[at->key] =
            (const char *)sqlite3_column_text(query, sqlite3_column_count(query) - 1);
    for (int i = 0; i < type->field_count; i++) {
        if (type_child(type, i)->family == NOCK_FAMILY_LIST)
            CHECK(append_list(self, *list++, nock_builder_child(rows, i), err));
        else
            CHECK(append_value(query, i, nock_builder_child(rows, i), err));
    }
    return nock_builder_append_nested(rows, err);
}

static nock_status append_rows(walk *self, const level *at, nock_builder *rows, nock_error *err)
{
    nock_status status = NOCK_OK;
    sqlite3_stmt *query = NULL;
    int code;

    TRY(sqlite_check_cancelled(self->connection, err));
    TRY(sqlite_prepare(self->connection, at->sql, &query, NULL, err));
    for (int i = 1; i <= sqlite3_bind_parameter_count(query); i++) {
        code = sqlite3_bind_text(query, i, self->arguments[i], -1, SQLITE_TRANSIENT);
        TRY(sqlite_check(NULL, code, err));
    }
    while ((code = sqlite3_step(query)) == SQLITE_ROW)
        TRY(append_row(self, at, query, rows, err));
    /* A view of a table that was dropped is listed, with no columns. */
    if (code != SQLITE_ERROR || at->depth <= ADBC_OBJECT_DEPTH_TABLES)
        TRY(sqlite_check_step(self->connection, code, false, err));
done:
    if (at->key)
        self->arguments[at->key] = NULL;
    sqlite3_finalize(query);
    return status;
}

static nock_status fill_levels(sqlite_connection *connection, nock_builder *rows, void *question,
                               nock_error *err)
{
    walk *self = question;
    self->connection = connection;
    if (self->depth < 0)
        return ERROR(NOCK_ERROR_ARGUMENT, "%d is not a depth of objects", self->depth);
    return append_rows(self, self->top, rows, err);
}

static bool has_type(const char **wanted, const char *name)
{
    while (wanted && *wanted && sqlite3_stricmp(*wanted, name) != 0)
        wanted++;
    return !wanted || *wanted;
}

AdbcStatusCode AdbcConnectionGetObjects(struct AdbcConnection *connection, int depth,
                                        const char *catalog, const char *db_schema,
                                        const char *table_name, const char **table_type,
                                        const char *column_name, struct ArrowArrayStream *out,
                                        struct AdbcError *error)
{
    static const char *const kinds[2][2] = {{"", "view"}, {"table", "table view"}};
    walk asked = {
        &catalogs,
        depth,
        {
            [LIKE_CATALOG] = catalog,
            [LIKE_SCHEMA] = db_schema,
            [LIKE_TABLE] = table_name,
            [LIKE_COLUMN] = column_name,
            [TABLE_TYPES] = kinds[has_type(table_type, "table")][has_type(table_type, "view")],
        },
    };
    return answer(connection, objects_type, fill_levels, &asked, out, error);
}

AdbcStatusCode AdbcConnectionGetTableTypes(struct AdbcConnection *connection,
                                           struct ArrowArrayStream *out, struct AdbcError *error)
{
    return answer(connection, table_types_type, fill_levels, &(walk){&table_types}, out, error);
}

/* GetTableSchema */

static nock_status describe_table(sqlite_connection *self, const char *catalog, const char *table,
                                  struct ArrowSchema *out, nock_error *err)
{
    sqlite3_stmt *query;
    sqlite_table named = {catalog && *catalog ? catalog : NULL, table};
    nock_status status =
        named.catalog ? sqlite_prepare_format(self, &query, err, "SELECT * FROM \"%w\".\"%w\"",
                                              catalog, table)
                      : sqlite_prepare_format(self, &query, err, "SELECT * FROM \"%w\"", table);
    if (status == NOCK_OK)
        status = sqlite_describe_result(self, &self->handle, query, &named, out, err);
    else if (sqlite3_errcode(self->db) == SQLITE_ERROR)
        sqlite_classify(err, ADBC_STATUS_NOT_FOUND, SQLITE_ERROR);
    sqlite3_finalize(query);
    return status;
}

AdbcStatusCode AdbcConnectionGetTableSchema(struct AdbcConnection *connection, const char *catalog,
                                            const char *db_schema, const char *table_name,
                                            struct ArrowSchema *schema, struct AdbcError *error)
{
    nock_status status = NOCK_OK;
    sqlite_connection *self = connection->private_data;
    nock_error failure;
    nock_error *err = &failure;

    TRY(sqlite_connection_check(self, err));
    if (!table_name)
        FAIL(NOCK_ERROR_ARGUMENT, "a table's name is needed");
    if (db_schema && *db_schema)
        FAIL(NOCK_ERROR_NOT_FOUND, "SQLite has no schemas; an attached database is a catalog");
    sqlite_enter(self, NULL);
    status = describe_table(self, catalog, table_name, schema, err);
    sqlite_leave(self);
done:
    return sqlite_report(status, err, error);
}
