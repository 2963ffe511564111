"""nock.dbapi: PEP 249, transactions, locks, threads and interrupts."""

import datetime as dt
import os
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest

import nock
from nock import dbapi

ENDLESS = "with recursive n(i) as (select 1 union all select i + 1 from n)"
NO_WAIT = {"nock.sqlite.busy_timeout_ms": 0}


@pytest.fixture
def cursor():
    with dbapi.connect() as connection:
        yield connection.execute("create table t(a integer primary key, b text)")


def test_the_module_has_what_pep_249_asks_for():
    assert (dbapi.apilevel, dbapi.threadsafety, dbapi.paramstyle) == ("2.0", 2, "qmark")
    for name in "Data Operational Integrity Internal Programming NotSupported".split():
        assert issubclass(getattr(dbapi, f"{name}Error"), dbapi.DatabaseError)
    assert {dbapi.DatabaseError.__base__, dbapi.InterfaceError.__base__} == {dbapi.Error}
    assert not issubclass(dbapi.Warning, dbapi.Error)
    assert dbapi.TimestampFromTicks(86400) == dt.datetime.fromtimestamp(86400)
    assert dbapi.DateFromTicks(0) == dbapi.Date.fromtimestamp(0)


def test_description_and_rowcount(cursor):
    assert (cursor.description, cursor.rowcount) == (None, -1)
    assert cursor.executemany("insert into t values (?, ?)", [(1, "x"), (2, None)]).rowcount == 2
    assert cursor.executemany("insert into t values (?, ?)", iter([])).rowcount == 0
    assert cursor.executemany("insert into t default values", [(), ()]).rowcount == 2
    assert cursor.execute("/* c */ update t set b = 'y' where a > 9").rowcount == 0
    assert cursor.execute("with k as (select 3) delete from t where a >= 3").rowcount == 2
    with pytest.raises(dbapi.ProgrammingError, match="nothing to fetch"):
        cursor.fetchone()
    cursor.execute("create table u(d date)").execute("select a, b, d, x'00' from t, u")
    assert cursor.rowcount == -1
    assert [(name, len(rest)) for name, *rest in cursor.description[:2]] == [("a", 6), ("b", 6)]
    codes = [item[1] for item in cursor.description]
    assert codes[:3] == [dbapi.NUMBER, dbapi.STRING, dbapi.DATETIME]
    assert codes[0] != dbapi.STRING


def test_a_series_is_a_row_and_nan_is_null_as_in_sqlite(cursor):
    row = pd.Series({"a": 1.5, "b": float("nan")})
    assert cursor.execute("select ?, ?", row).fetchall() == [(1.5, None)]
    narrow = pa.table({"a": pa.array([float("nan")], "float32")})
    assert cursor.execute("select typeof(?)", narrow).fetchall() == [("null",)]


@pytest.mark.parametrize(("page_size", "journal"), [(4096, "delete"), (65536, "wal")])
def test_a_database_cut_inside_its_last_page(tmp_path, page_size, journal):
    path = tmp_path / "a.db"
    with dbapi.connect(path, autocommit=True) as connection:
        connection.executescript(f"pragma page_size = {page_size}; pragma journal_mode = {journal}")
        connection.cursor().adbc_ingest("t", {"a": [7]})
    content = path.read_bytes()
    path.write_bytes(content + b"padding")
    with dbapi.connect(path) as connection:
        assert connection.execute("select * from t").fetchall() == [(7,)]
    path.write_bytes(content[:-1])
    with pytest.raises(dbapi.DatabaseError, match=r"a\.db: the database is cut short"):
        dbapi.connect(path)


def test_lastrowid(cursor):
    assert cursor.connection.cursor().lastrowid is None
    assert cursor.execute("insert into t(rowid) values (-7)").lastrowid == -7
    assert cursor.connection.execute("insert into t(rowid) values (9) returning b").lastrowid == 9
    cursor.execute("select * from t").close()
    assert cursor.lastrowid == -7


def test_fetching_rows(cursor):
    cursor.executemany("insert into t(a) values (?)", ([n] for n in range(7)))
    cursor.execute("select a, a from t")
    cursor.arraysize = 2
    assert cursor.fetchone() == (0, 0)
    assert cursor.fetchmany() == [(1, 1), (2, 2)]
    assert (cursor.fetchmany(0), next(cursor)) == ([], (3, 3))
    assert cursor.fetchall() == [(4, 4), (5, 5), (6, 6)]
    assert (cursor.fetchone(), cursor.fetchmany(), list(cursor)) == (None, [], [])


def test_parameters_are_what_sqlite3_binds(cursor):
    theirs = sqlite3.connect(":memory:")
    values = [None, True, -(2**63), 0.1, "", "a\0é", b"", bytearray(b"a"), memoryview(b"b")]
    values += [dt.date(2024, 1, 2), dt.datetime(2024, 1, 2, 3), dt.datetime(2024, 1, 2, 0, 0, 0, 5)]
    values += [dt.datetime(2024, 1, 2, tzinfo=dt.UTC)]
    for each in (cursor, theirs):
        each.execute("create table any(x)")
        each.executemany("insert into any values (?)", [(value,) for value in values])
    sql = "select typeof(x), hex(x) from any"
    assert cursor.execute(sql).fetchall() == theirs.execute(sql).fetchall()
    for value in values:
        found = cursor.execute("select ?", [value]).fetchone()
        assert found == theirs.execute("select ?", [value]).fetchone()
    assert cursor.execute("select ?, ?", [Decimal("1.50"), dt.time(1)]).fetchone() == (
        1.5,
        "01:00:00",
    )


def test_parameters_by_name_and_from_arrow(cursor):
    named = {"b": 2, "a": 1, "$c": 3, "unused": object()}
    assert cursor.execute("select :a, @b, $c, :a", named).fetchone() == (1, 2, 3, 1)
    assert cursor.execute("select ?2, ?1", (1, 2)).fetchone() == (2, 1)
    rows = pa.table({"b": pa.chunked_array([["x"], [], ["y"]]), "a": [1, 2]})
    assert cursor.executemany("insert into t values (:a, :b)", rows).rowcount == 2
    keys = pa.record_batch({"k": [2, 9, 1]})
    assert cursor.execute("select b from t where a = ?", keys).fetchall() == [("y",), ("x",)]
    assert cursor.execute("select b from t where a = ?", keys[:0]).fetchall() == []


@pytest.mark.parametrize(
    ("sql", "parameters", "kind", "message"),
    [
        ("selec", None, dbapi.ProgrammingError, "syntax error"),
        ("select * from u", None, dbapi.ProgrammingError, "no such table: u"),
        ("select 1; drop table t", None, dbapi.ProgrammingError, "only one statement"),
        ("select 1\0", None, dbapi.ProgrammingError, "NUL"),
        ("select ?", None, dbapi.ProgrammingError, "1 parameter, but 0"),
        ("select ?", (1, 2), dbapi.ProgrammingError, "1 parameter, but 2"),
        ("select ?", "a", dbapi.ProgrammingError, "a sequence or a mapping"),
        ("select ?", {"a": 1}, dbapi.ProgrammingError, "give it a name"),
        ("select :a", {"b": 1}, dbapi.ProgrammingError, "parameter :a"),
        ("select ?", [object()], dbapi.ProgrammingError, "parameter 1"),
        ("select ?", [2**63], dbapi.DataError, "parameter 1"),
        ("select ?", [[1]], dbapi.NotSupportedError, "list"),
        ("select abs(-9223372036854775808)", None, dbapi.OperationalError, "overflow"),
        ("insert into t(a) values (1), (1)", None, dbapi.IntegrityError, "UNIQUE"),
    ],
)
def test_errors_leave_the_cursor_usable(cursor, sql, parameters, kind, message):
    with pytest.raises(kind, match=message):
        cursor.execute(sql, parameters)
    assert cursor.execute("select count(*) from t; -- done").fetchone() == (0,)
    assert cursor.execute(" -- nothing").description is None


def test_a_write_runs_once_and_to_its_end(cursor):
    cursor.adbc_statement.set_options(**{"adbc.sqlite.query.batch_rows": 1})
    insert = "insert into t(b) values ('x'), ('y') returning iif(b = 'x', 1, b)"
    assert cursor.execute(insert).rowcount == 2
    cursor.connection.commit()
    assert cursor.fetchall() == [("1",), ("y",)]
    with pytest.raises(dbapi.IntegrityError, match="row 1 of the parameters"):
        cursor.executemany("insert into t(a) values (?)", [(7,), (7,)])
    assert cursor.execute("select count(*) from t").fetchone() == (2,)


def test_a_statement_follows_a_changed_table(cursor):
    assert len(cursor.execute("select * from t").description) == 2
    cursor.connection.execute("alter table t add column c real")
    assert cursor.execute("select * from t").description[2][:2] == ("c", nock.float64())


def test_transactions(tmp_path):
    path = tmp_path / "a.db"
    with dbapi.connect(path) as connection:
        connection.execute("pragma journal_mode = truncate")
        connection.executescript("create table t(a); insert into t values (1)")
    with pytest.raises(KeyError), dbapi.connect(path) as connection:
        connection.execute("insert into t values (2)")
        raise KeyError
    connection = dbapi.connect(path)
    connection.execute("drop table t")
    connection.rollback()
    assert connection.execute("select * from t").fetchall() == [(1,)]

    other = dbapi.connect(path, autocommit=True, db_kwargs=NO_WAIT)
    other.execute("insert into t values (3)")
    other.executescript("begin; insert into t values (4)")
    other.rollback()
    connection.execute("vacuum")
    connection.execute("insert into t values (5)")
    connection.close()
    assert other.execute("select * from t").fetchall() == [(1,), (3,)]


def test_closing_ends_results_and_frees_locks(tmp_path):
    connection = dbapi.connect(tmp_path / "a.db", db_kwargs={"adbc.sqlite.query.batch_rows": 1})
    cursor = connection.executescript("create table t(a); insert into t values (1), (2), (3)")
    connection.commit()
    reader = cursor.execute("select * from t").fetch_record_batch()
    batch = reader.read_next_batch()
    connection.close()
    connection.close()
    sqlite3.connect(tmp_path / "a.db", timeout=0).execute("begin exclusive")
    assert batch.to_pydict() == {"a": [1]}
    for call in (reader.read_all, cursor.fetchone, connection.cursor, connection.commit):
        with pytest.raises(dbapi.ProgrammingError, match="closed"):
            call()


def test_locked_corrupt_and_missing_databases(tmp_path):
    path = tmp_path / "a.db"
    with dbapi.connect(path) as connection:
        connection.cursor().adbc_ingest("t", {"a": range(5000)})
    holder = sqlite3.connect(path)
    holder.execute("begin exclusive")
    with pytest.raises(dbapi.OperationalError, match="a.db: database is locked"):
        dbapi.connect(path, db_kwargs=NO_WAIT).execute("select * from t")
    holder.rollback()

    reading = holder.execute("select * from t")
    writer = dbapi.connect(path, autocommit=True, db_kwargs=NO_WAIT)
    with pytest.raises(dbapi.OperationalError, match="locked"):
        writer.cursor().adbc_ingest("u", {"a": [1]})
    reading.close()
    assert writer.execute("select name from sqlite_master").fetchall() == [("t",)]
    with pytest.raises(dbapi.OperationalError, match="readonly"):
        dbapi.connect(f"sqlite://{path}?mode=ro").execute("delete from t")

    content = path.read_bytes()
    path.write_bytes(content[:-4096] + b"\xff" * 4096)
    with pytest.raises(dbapi.DatabaseError, match="a.db: database disk image is malformed"):
        dbapi.connect(path).execute("select * from t").fetchall()
    path.write_bytes(b"some text" * 100)
    with pytest.raises(dbapi.DatabaseError, match="a.db: file is not a database"):
        dbapi.connect(path).execute("select * from t")
    with pytest.raises(dbapi.OperationalError, match="b.db: cannot open: No such file"):
        dbapi.connect(tmp_path / "missing" / "b.db")


def cancelled_by(cancel, work):
    """Cancels until the work ends, which another thread can do only if the GIL is free."""
    ended = threading.Event()

    def keep_cancelling():
        while not ended.wait(0.02):
            cancel()

    thread = threading.Thread(target=keep_cancelling)
    thread.start()
    try:
        with pytest.raises(dbapi.OperationalError, match="cancelled") as caught:
            work()
    finally:
        ended.set()
        thread.join()
    return str(caught.value)


def test_another_thread_cancels_one_statement(cursor):
    connection = cursor.connection
    bystander = connection.cursor(adbc_stmt_kwargs={"adbc.sqlite.query.batch_rows": 1})
    bystander.execute(f"{ENDLESS} select i from n")
    cancelled_by(cursor.adbc_cancel, lambda: cursor.execute(f"{ENDLESS} select max(i) from n"))
    cancelled_by(connection.adbc_cancel, cursor.execute(f"{ENDLESS} select i from n").fetchall)
    assert bystander.fetchmany(3) == [(1,), (2,), (3,)]

    cursor.execute("insert into t(a) values (-1)")
    batch = nock.record_batch({"b": ["x"] * 1000})
    endless = nock.RecordBatchReader.from_batches(batch.schema, iter(lambda: batch, None))
    cancelled_by(cursor.adbc_cancel, lambda: cursor.adbc_ingest("u", endless))
    assert cursor.execute("select a from t").fetchall() == [(-1,)]
    fill = f"{ENDLESS} insert into t(a) select i from n"
    assert "was rolled back" in cancelled_by(cursor.adbc_cancel, lambda: cursor.execute(fill))


def test_a_wait_for_a_lock_is_cancelled(tmp_path):
    holder = sqlite3.connect(tmp_path / "a.db")
    holder.execute("begin exclusive")
    cursor = dbapi.connect(tmp_path / "a.db").cursor()
    cancelled_by(cursor.adbc_cancel, lambda: cursor.execute("create table t(a)"))


def test_threads_share_a_connection(cursor):
    def work(number):
        own = cursor.connection.cursor()
        own.executemany("insert into t(b) values (?)", [(number,)] * 200)
        return own.execute("select count(*) from t where b = ?", [str(number)]).fetchone()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(work, range(16))) == {(200,)}


def test_ctrl_c_stops_a_query_and_importing_nock_loads_no_sqlite(build_dir):
    program = f"""if True:
        import os, signal, threading, nock.dbapi
        signal.signal(signal.SIGINT, signal.default_int_handler)
        print("libsqlite3" in open("/proc/self/maps").read())
        cursor = nock.dbapi.connect().cursor()
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            cursor.execute("{ENDLESS} select max(i) from n")
        except KeyboardInterrupt:
            print(cursor.execute("select 1").fetchone())
    """
    environment = os.environ | {"PYTHONPATH": str(build_dir / "python")}
    command = [sys.executable, "-c", program]
    result = subprocess.run(command, env=environment, capture_output=True, timeout=60, check=False)
    assert result.stdout == b"False\n(1,)\n", result.stderr


def test_extensions_load_only_once_allowed(cursor, build_dir):
    library = build_dir / "lib" / "libsqlite_extension.so"
    with pytest.raises(dbapi.ProgrammingError, match="enabled"):
        cursor.connection.load_extension(library)
    cursor.connection.enable_load_extension(True)
    with pytest.raises(dbapi.DatabaseError, match="not authorized"):
        cursor.execute("select load_extension(?)", [str(library)])
    cursor.connection.load_extension(library)
    assert cursor.execute("select answer()").fetchone() == (42,)


def test_a_timedelta_is_refused_since_it_would_count_other_units_than_its_column(cursor):
    with pytest.raises(dbapi.ProgrammingError, match="count of its column's units"):
        cursor.execute("select ?", [dt.timedelta(seconds=30)])


def test_the_numbers_of_a_filtered_frames_rows_are_no_column(cursor):
    frame = pd.DataFrame({"a": [1, 2, 3, 4], "b": list("wxyz")})
    cursor.executemany("insert into t values (?, ?)", frame[frame.a != 2])
    cursor.adbc_ingest("u", frame[frame.a != 2])
    for name in "tu":
        assert cursor.execute(f"select * from {name}").fetchall() == [(1, "w"), (3, "y"), (4, "z")]
