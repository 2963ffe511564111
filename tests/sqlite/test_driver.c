/* The driver through ADBC's C calls: versions, order of calls, and failing allocations. */
#include <errno.h>
#include <string.h>

#include "sqlite/database.h"
#include "support/check.h"

AdbcStatusCode AdbcDriverInit(int version, void *driver, struct AdbcError *error);

typedef struct handles {
    struct AdbcDatabase database;
    struct AdbcConnection connection;
    struct AdbcStatement statement;
    struct ArrowArrayStream stream;
    struct AdbcError error;
} handles;

#define SUCCEEDS(call) assert_int_equal(call, ADBC_STATUS_OK)

static AdbcStatusCode open_all(nock_context *ctx, handles *all)
{
    struct AdbcError *error = &all->error;
    *all = (handles){0};
    return sqlite_database_new(ctx, &all->database, error) ||
           AdbcDatabaseInit(&all->database, error) || AdbcConnectionNew(&all->connection, error) ||
           AdbcConnectionInit(&all->connection, &all->database, error) ||
           AdbcStatementNew(&all->connection, &all->statement, error);
}

static void release_one(handles *all, int which)
{
    if (which == 0 && all->stream.release)
        all->stream.release(&all->stream);
    if (which == 1)
        AdbcStatementRelease(&all->statement, NULL);
    if (which == 2)
        AdbcConnectionRelease(&all->connection, NULL);
    if (which == 3)
        AdbcDatabaseRelease(&all->database, NULL);
}

static void release_all(handles *all)
{
    for (int which = 0; which < 4; which++)
        release_one(all, which);
    if (all->error.release)
        all->error.release(&all->error);
}

static AdbcStatusCode query(handles *all, const char *sql)
{
    release_one(all, 0);
    return AdbcStatementSetSqlQuery(&all->statement, sql, &all->error) ||
           AdbcStatementExecuteQuery(&all->statement, &all->stream, NULL, &all->error);
}

static AdbcStatusCode set(handles *all, const char *key, const char *value)
{
    return AdbcStatementSetOption(&all->statement, key, value, &all->error);
}

/* The length of the next batch; 0 at the end, and minus an errno after a failure. */
static int64_t next_length(handles *all)
{
    struct ArrowArray batch;
    int code = all->stream.get_next(&all->stream, &batch);
    int64_t length = code ? -code : batch.length;
    if (batch.release)
        batch.release(&batch);
    return length;
}

TEST(fills_only_the_version_that_is_asked_for)
{
    struct AdbcDriver driver;
    struct AdbcDriver untouched;
    memset(&untouched, 0x5a, sizeof untouched);
    driver = untouched;
    SUCCEEDS(AdbcDriverInit(ADBC_VERSION_1_0_0, &driver, NULL));
    assert_ptr_equal(driver.StatementSetSubstraitPlan, AdbcStatementSetSubstraitPlan);
    assert_memory_equal(&driver.ErrorGetDetailCount, &untouched.ErrorGetDetailCount,
                        ADBC_DRIVER_1_1_0_SIZE - ADBC_DRIVER_1_0_0_SIZE);

    SUCCEEDS(AdbcDriverInit(ADBC_VERSION_1_1_0, &driver, NULL));
    void *slots[sizeof driver / sizeof(void *)];
    memcpy(slots, &driver, sizeof driver);
    assert_int_equal(COUNT_OF(slots), 58);
    for (int i = 2; i < COUNT_OF(slots); i++)
        assert_non_null(slots[i]);
    assert_int_equal(AdbcDriverInit(1002000, &driver, NULL), ADBC_STATUS_NOT_IMPLEMENTED);
}

TEST(calls_out_of_order_are_refused)
{
    handles all = {0};
    assert_int_equal(AdbcDatabaseRelease(&all.database, &all.error), ADBC_STATUS_INVALID_STATE);
    assert_int_equal(AdbcDatabaseInit(&all.database, &all.error), ADBC_STATUS_INVALID_STATE);
    assert_int_equal(AdbcStatementPrepare(&all.statement, NULL), ADBC_STATUS_INVALID_STATE);
    SUCCEEDS(AdbcConnectionNew(&all.connection, NULL));
    assert_int_equal(AdbcConnectionInit(&all.connection, &all.database, NULL),
                     ADBC_STATUS_INVALID_STATE);
    assert_int_equal(AdbcStatementNew(&all.connection, &all.statement, NULL),
                     ADBC_STATUS_INVALID_STATE);
    release_all(&all);

    SUCCEEDS(open_all(NULL, &all));
    assert_int_equal(AdbcConnectionCommit(&all.connection, NULL), ADBC_STATUS_INVALID_STATE);
    assert_int_equal(AdbcStatementCancel(&all.statement, NULL), ADBC_STATUS_INVALID_STATE);
    assert_int_equal(AdbcStatementExecuteQuery(&all.statement, NULL, NULL, NULL),
                     ADBC_STATUS_INVALID_STATE);
    SUCCEEDS(query(&all, "select 1"));
    SUCCEEDS(AdbcStatementExecuteQuery(&all.statement, NULL, NULL, NULL));
    assert_int_equal(next_length(&all), -EINVAL);
    release_all(&all);
}

TEST(handles_are_released_in_any_order)
{
    for (int order = 0; order < 256; order++) {
        int64_t before = nock_context_bytes_in_use(NULL);
        handles all;
        SUCCEEDS(open_all(NULL, &all));
        SUCCEEDS(set(&all, "adbc.sqlite.query.batch_rows", "1"));
        SUCCEEDS(query(&all, "values (1), (2), (3), (4), (5)"));
        for (int step = 0; step < 4; step++) {
            release_one(&all, order >> 2 * step & 3);
            if (all.stream.release)
                assert_int_equal(next_length(&all), 1);
        }
        release_all(&all);
        assert_int_equal(nock_context_bytes_in_use(NULL), before);
    }
}

TEST(options_are_read_back_if_there_is_room)
{
    const char *key = "adbc.sqlite.query.batch_rows";
    char value[4] = "xxx";
    size_t length = 3;
    int64_t number;
    handles all;
    SUCCEEDS(open_all(NULL, &all));
    SUCCEEDS(AdbcStatementSetOptionInt(&all.statement, key, 123, NULL));
    SUCCEEDS(AdbcStatementGetOption(&all.statement, key, value, &length, NULL));
    assert_int_equal(length, 4);
    assert_string_equal(value, "xxx");
    SUCCEEDS(AdbcStatementGetOption(&all.statement, key, value, &length, NULL));
    assert_string_equal(value, "123");
    SUCCEEDS(AdbcStatementGetOptionInt(&all.statement, key, &number, NULL));
    assert_int_equal(number, 123);

    assert_int_equal(set(&all, key, "0"), ADBC_STATUS_INVALID_ARGUMENT);
    assert_int_equal(set(&all, "adbc.sqlite.query.batch_row", "1"), ADBC_STATUS_NOT_IMPLEMENTED);
    assert_non_null(strstr(all.error.message, "did you mean"));
    assert_int_equal(AdbcStatementGetOptionInt(&all.statement, "x", &number, NULL),
                     ADBC_STATUS_NOT_FOUND);
    release_all(&all);
}

TEST(options_have_a_kind_and_the_rest_of_adbc_is_refused)
{
    static const char timeout[] = "nock.sqlite.busy_timeout_ms";
    handles all;
    char value[32];
    size_t length = sizeof value;
    int64_t number;
    double real;
    SUCCEEDS(open_all(NULL, &all));

    SUCCEEDS(AdbcConnectionSetOptionInt(&all.connection, timeout, 7, NULL));
    SUCCEEDS(AdbcConnectionGetOptionInt(&all.connection, timeout, &number, NULL));
    assert_int_equal(number, 7);
    SUCCEEDS(AdbcDatabaseGetOptionInt(&all.database, timeout, &number, NULL));
    assert_int_equal(number, 5000);
    SUCCEEDS(AdbcConnectionGetOption(&all.connection, ADBC_CONNECTION_OPTION_AUTOCOMMIT, value,
                                     &length, NULL));
    assert_string_equal(value, ADBC_OPTION_VALUE_ENABLED);

    const AdbcStatusCode missing[] = {
        AdbcConnectionGetOptionInt(&all.connection, ADBC_CONNECTION_OPTION_AUTOCOMMIT, &number,
                                   NULL),
        AdbcConnectionGetOptionDouble(&all.connection, timeout, &real, NULL),
        AdbcStatementGetOption(&all.statement, ADBC_INGEST_OPTION_TARGET_TABLE, value, &length,
                               NULL),
    };
    const AdbcStatusCode refused[] = {
        AdbcDatabaseSetOptionDouble(&all.database, timeout, 1.5, NULL),
        AdbcStatementSetOptionBytes(&all.statement, timeout, NULL, 0, NULL),
        AdbcConnectionGetStatisticNames(&all.connection, &all.stream, NULL),
        AdbcConnectionReadPartition(&all.connection, NULL, 0, &all.stream, NULL),
        AdbcStatementSetSubstraitPlan(&all.statement, NULL, 0, NULL),
    };
    for (size_t i = 0; i < sizeof missing / sizeof *missing; i++)
        assert_int_equal(missing[i], ADBC_STATUS_NOT_FOUND);
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        assert_int_equal(refused[i], ADBC_STATUS_NOT_IMPLEMENTED);
    release_all(&all);
}

TEST(a_stream_tells_of_a_late_type_and_of_a_cancel)
{
    AdbcStatusCode code;
    struct ArrowArrayStream resumed;
    handles all;
    SUCCEEDS(open_all(NULL, &all));
    SUCCEEDS(set(&all, "adbc.sqlite.query.batch_rows", "2"));
    SUCCEEDS(query(&all, "values (1), (2), (3), ('n/a'), (5)"));
    assert_int_equal(next_length(&all), 2);
    assert_int_equal(next_length(&all), -EINVAL);
    assert_non_null(strstr(AdbcErrorFromArrayStream(&all.stream, &code)->message, "row 3"));
    assert_int_equal(code, ADBC_STATUS_INVALID_DATA);

    SUCCEEDS(set(&all, "nock.sqlite.query.resume_at", "2"));
    SUCCEEDS(AdbcStatementExecuteQuery(&all.statement, &resumed, NULL, NULL));
    release_one(&all, 0);
    all.stream = resumed;
    assert_int_equal(next_length(&all), 2);
    SUCCEEDS(AdbcStatementCancel(&all.statement, NULL));
    assert_int_equal(next_length(&all), -ECANCELED);
    SUCCEEDS(query(&all, "select 1"));
    assert_int_equal(next_length(&all), 1);
    release_all(&all);
}

/* Allocations */

static bool drain(handles *all)
{
    int64_t length;
    while ((length = next_length(all)) > 0)
        continue;
    if (length < 0) {
        nock_status status = length == -ENOMEM ? NOCK_ERROR_MEMORY : NOCK_ERROR_INVALID;
        nock_error_set(&test_error, status, "%s", all->stream.get_last_error(&all->stream));
        sqlite_report(status, &test_error, &all->error);
    }
    return length < 0;
}

static bool copy_table(handles *all)
{
    struct AdbcStatement ingest = {0};
    struct AdbcError *error = &all->error;
    bool failed = query(all, "select *, iif(n = 2, -0.0, 1.5) as z from t") ||
                  AdbcStatementNew(&all->connection, &ingest, error) ||
                  AdbcStatementSetOption(&ingest, ADBC_INGEST_OPTION_TARGET_TABLE, "u", error) ||
                  AdbcStatementBindStream(&ingest, &all->stream, error) ||
                  AdbcStatementExecuteQuery(&ingest, NULL, NULL, error);
    AdbcStatementRelease(&ingest, NULL);
    return failed;
}

static bool bind_a_result(handles *all)
{
    struct AdbcStatement second = {0};
    struct AdbcError *error = &all->error;
    bool failed =
        query(all, "select n from t") || AdbcStatementNew(&all->connection, &second, error) ||
        AdbcStatementSetSqlQuery(&second, "insert into u(n) values (?) returning n", error) ||
        AdbcStatementBindStream(&second, &all->stream, error) ||
        AdbcStatementExecuteQuery(&second, &all->stream, NULL, error) || drain(all);
    AdbcStatementRelease(&second, NULL);
    return failed;
}

static bool describe(handles *all)
{
    struct ArrowSchema schema;
    release_one(all, 0);
    if (AdbcConnectionGetTableSchema(&all->connection, NULL, NULL, "t", &schema, &all->error))
        return true;
    schema.release(&schema);
    if (AdbcConnectionGetInfo(&all->connection, NULL, 0, &all->stream, &all->error) || drain(all))
        return true;
    release_one(all, 0);
    return false;
}

static bool list_objects(handles *all)
{
    release_one(all, 0);
    return AdbcConnectionGetObjects(&all->connection, 0, NULL, NULL, NULL, NULL, NULL, &all->stream,
                                    &all->error) ||
           drain(all);
}

static nock_status use_driver(nock_context *ctx, void *state, nock_error *err)
{
    bool (*const *job)(handles *) = state;
    handles all;
    bool failed =
        open_all(ctx, &all) || set(&all, "adbc.sqlite.query.batch_rows", "1") ||
        set(&all, "nock.sqlite.query.type.n", "int8") ||
        query(&all, "create table t(n primary key, at timestamptz 'Asia/Tokyo'(3), mixed integer);"
                    "insert into t values (1, null, 'a'), (2, '2024-01-02 03:04:05', 7)") ||
        (*job)(&all);
    nock_status status = NOCK_OK;
    if (failed)
        status = nock_error_set(
            err, all.error.vendor_code == SQLITE_NOMEM ? NOCK_ERROR_MEMORY : NOCK_ERROR_INVALID,
            "%s", all.error.message);
    release_all(&all);
    return status;
}

static bool ingest_and_bind(handles *all)
{
    return copy_table(all) || bind_a_result(all);
}

static bool (*const jobs[])(handles *) = {ingest_and_bind, describe, list_objects};

TEST(failed_allocations_end_cleanly)
{
    for (int64_t i = 0; i < COUNT_OF(jobs); i++)
        assert_true(sweep_allocations(use_driver, (void *)&jobs[i]) > 50);
}

static sqlite3_mem_methods system_memory;
static int64_t until_fault = -1;

static void *faulty_malloc(int size)
{
    return until_fault-- == 0 ? NULL : system_memory.xMalloc(size);
}

TEST(failed_allocations_of_sqlite_end_cleanly)
{
    sqlite3_shutdown();
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &system_memory);
    sqlite3_mem_methods faulty = system_memory;
    faulty.xMalloc = faulty_malloc;
    assert_int_equal(sqlite3_config(SQLITE_CONFIG_MALLOC, &faulty), SQLITE_OK);
    assert_int_equal(sqlite3_initialize(), SQLITE_OK);

    int64_t before = sqlite3_memory_used();
    int64_t failures = 0;
    for (int64_t fault = 0; until_fault < 0; fault += test_is_full() ? 1 : 5) {
        until_fault = fault;
        nock_status status = use_driver(NULL, (void *)&jobs[0], &test_error);
        failures += status != NOCK_OK;
        if (until_fault >= 0)
            OK(status);
        assert_int_equal(sqlite3_memory_used(), before);
    }
    until_fault = -1;
    assert_true(failures > 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fills_only_the_version_that_is_asked_for),
        cmocka_unit_test(calls_out_of_order_are_refused),
        cmocka_unit_test(handles_are_released_in_any_order),
        cmocka_unit_test(options_are_read_back_if_there_is_room),
        cmocka_unit_test(options_have_a_kind_and_the_rest_of_adbc_is_refused),
        cmocka_unit_test(a_stream_tells_of_a_late_type_and_of_a_cancel),
        cmocka_unit_test(failed_allocations_end_cleanly),
        cmocka_unit_test(failed_allocations_of_sqlite_end_cleanly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
