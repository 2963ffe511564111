/* nock sql */
#include "database.h"
#include "files.h"

#define SCREEN_ROWS 40

/* A statement runs once, so types are chosen from this much of its result. */
#define SAMPLE_BYTES "67108864"

static nock_status run_sql(command *self, nock_error *err)
{
    nock_status status = NOCK_OK;
    sql_client *database = NULL;
    nock_reader *rows = NULL;
    int64_t changed = -1;

    if (self->values[FLAG_TABLE] && !writes_database(self))
        return USAGE("--table names the table to write; the query says which to read");
    TRY(check_destination(self, err));
    TRY(check_database_survives(self, self->files[0], err));
    TRY(client_open(self, self->files[0], ACCESS_WRITE, NULL, &database, err));
    TRY(client_set(database, OPTION_SAMPLE_BYTES, SAMPLE_BYTES, err));
    TRY(set_query_options(self, database, err));
    TRY(client_query(database, self->files[1], &rows, &changed, err));
    if (nock_schema_field_count(nock_reader_schema(rows)) > 0)
        TRY(write_rows(self, rows, SCREEN_ROWS, err));
    else if (self->values[FLAG_OUTPUT])
        report(&(nock_error){.message = "the statement gave no result, so no file was written"},
               false);
    else if (changed >= 0 && !self->values[FLAG_FORMAT])
        printf("%" PRId64 " row%s changed\n", PLURAL(changed));
    nock_reader_release(rows);
    rows = NULL;
    /* This fails unless a transaction is open. */
    if (client_query(database, "ROLLBACK", &rows, NULL, &(nock_error){0}) == NOCK_OK)
        report(&(nock_error){.message =
                                 "the SQL did not commit its transaction, so that was rolled back"},
               false);
done:
    nock_reader_release(rows);
    client_close(database);
    return status;
}

const verb sql_verb = {
    .name = "sql",
    .files = "DATABASE SQL",
    .min_files = 2,
    .max_files = 2,
    .reads_no_input = true,
    .summary = "Run SQL on an SQLite database",
    .details = "DATABASE is a file that exists, or :memory:. Statements between semicolons run in\n"
               "turn, and the last gives the rows. Each takes effect as it ends.\n",
    .examples = "  nock sql app.db \"select dest, count(*) from flights group by 1\" -o n.csv\n"
                "  nock sql app.db \"select * from flights\" -o copy.db --table flights\n",
    .flags = {FLAG_INPUT_OPTION, FLAG_TABLE, OUTPUT_FLAGS},
    .run = run_sql,
};
