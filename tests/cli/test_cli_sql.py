"""nock sql, and databases as the input and output of other verbs."""

import signal
import sqlite3
import subprocess

import pytest
from cli_files import FLIGHTS, lines, read, to_bytes, write


@pytest.fixture
def database(tmp_path):
    path = tmp_path / "a b?#%41.db"
    theirs = sqlite3.connect(path)
    theirs.executescript("create table t(a integer, b text); insert into t values (1, 'x')")
    theirs.close()
    return path


def test_a_file_goes_into_a_database_and_out_again(run, tmp_path):
    run("nock", "convert", FLIGHTS, "-o", tmp_path / "app.db")
    run("nock", "diff", FLIGHTS, tmp_path / "app.db")
    run("nock", "sql", tmp_path / "app.db", "select * from flights", "-o", tmp_path / "f.parquet")
    run("nock", "convert", tmp_path / "f.parquet", "-o", tmp_path / "app.db", "--table", "t")
    counted = run("nock", "sql", tmp_path / "app.db", "select count(*) from t", "-f", "csv")
    assert lines(counted)[1] == "6736"


@pytest.mark.parametrize("verb", ["schema", "head", "stats", "query", "validate", "inspect"])
def test_every_verb_reads_a_table(run, database, verb):
    alone = run("nock", verb, database).stdout
    run("nock", "sql", database, 'create table "u""v"(c)')
    assert b'--table: t, u"v' in run("nock", verb, database, code=2).stderr
    assert run("nock", verb, database, "--table", "t").stdout == alone != b""
    run("nock", verb, database, "--table", 'u"v')


def test_modes_scripts_and_writing_to_the_database_that_is_read(run, database):
    copy = ["nock", "sql", database, "select * from t", "-o", database, "--table", "t"]
    assert b"already exists" in run(*copy, code=1).stderr
    run(*copy, "--mode", "append")
    assert lines(run("nock", "sql", database, "update t set a = 2")) == ["2 rows changed"]
    script = "delete from t; insert into t(a) values (5); select a from t;"
    assert lines(run("nock", "sql", database, script, "-f", "csv")) == ["a", "5"]


def test_sql_as_a_file_has_it(run, database):
    unfinished = run("nock", "sql", database, "-- a = b\nbegin; delete from t")
    assert b"rolled back" in unfinished.stderr
    counted = run("nock", "sql", database, "--rows\nselect count(*) from t", "--format=csv")
    assert (lines(counted)[1], counted.stderr) == ("1", b"")


def test_an_empty_column_of_no_type_is_nullable(run, database):
    run("nock", "sql", database, "create table u(a not null)")
    assert lines(run("nock", "schema", database, "--table", "u")) == ["a: null"]


def test_a_late_type(run):
    sql = "with recursive n(i) as (select 1 union all select i + 1 from n limit 70000)"
    sql += " select iif(i < 70000, i, 'n/a') as x from n"
    words = ["nock", "sql", ":memory:", sql, "-f", "arrows"]
    assert read(run(*words).stdout)["x"][-2:].to_pylist() == ["69999", "n/a"]
    failed = run(*words, "--input-option", "nock.sqlite.query.sample_bytes=0", code=1)
    assert b'column "x", row 69999' in failed.stderr


def test_a_table_widens_however_late(run, tmp_path):
    theirs = sqlite3.connect(tmp_path / "a.db")
    theirs.executescript("""
        create table t(a int not null, b int, c int, d date, e, f timestamptz 'it''s (odd)', g);
        insert into t values (1, 9007199254740993, 1, '2024-05-01', null, null, null);
        with recursive n(i) as (select 1 union all select i + 1 from n limit 70000)
        insert into t(a) select i from n;
        insert into t values ('n/a', 0.5, 0.5, '', 7, null, null)""")
    theirs.close()
    words = ["nock", "convert", tmp_path / "a.db", "-f", "arrows"]
    found = read(run(*words).stdout)
    assert [tuple(row.values()) for row in found.take([0, 70001]).to_pylist()] == [
        ("1", "9007199254740993", 1.0, "2024-05-01", None, None, None),
        ("n/a", "0.5", 0.5, "", 7, None, None),
    ]
    assert [field.nullable for field in found.schema] == [False] + [True] * 6
    asked = run(*words, "--input-option", "nock.sqlite.query.type.e=int8")
    assert read(asked.stdout)["e"].type == "int8"
    for option in ("sample_bytes", "lookahead_bytes"):
        words += ["--input-option", f"nock.sqlite.query.{option}=0"]
    failed = run(*words, code=1)
    assert b'column "a", row 70001' in failed.stderr


def test_a_table_with_bad_text_is_read_as_binary(run, database):
    run("nock", "sql", database, "update t set b = cast(x'ff' as text)")
    words = ["nock", "convert", database, "-f", "arrows"]
    assert b"set the option nock.sqlite.query.type.b to binary" in run(*words, code=1).stderr
    found = read(run(*words, "--input-option", "nock.sqlite.query.type.b=binary").stdout)
    assert found["b"].to_pylist() == [b"\xff"]


def test_a_failure_leaves_the_database_as_it_was(run, database, tmp_path):
    cut = to_bytes({"a": range(1000)}, stream=True, batch_rows=100)[:-300]
    before = database.read_bytes()
    for target in (database, tmp_path / "new.db"):
        words = ["-o", target, "--table", "t", "--mode", "replace"]
        assert b"standard input" in run("nock", "convert", "-", *words, input=cut, code=1).stderr
    assert database.read_bytes() == before
    assert list(tmp_path.iterdir()) == [database]


def test_an_interrupt_leaves_no_database(start, tmp_path):
    words = ["convert", "-", "-o", tmp_path / "new.db", "--table", "t"]
    process = start(
        "nock",
        *words,
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    process.stdin.write(to_bytes({"a": range(200_000)}, stream=True, batch_rows=1000)[:-8])
    process.stdin.flush()
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == -signal.SIGINT
    assert list(tmp_path.iterdir()) == []


def test_mistakes(run, database, tmp_path):
    text = tmp_path / "text.db"
    text.write_text("not a database, but long enough to have a header" * 9)
    nested = write(tmp_path / "nested.arrow", {"a": [[1]]})
    for words, code, message in [
        (["sql", tmp_path / "no.db", "select 1"], 1, "no.db: cannot open"),
        (["sql", database, "selec"], 2, "syntax error"),
        (["sql", database], 2, "DATABASE SQL"),
        (["sql", text, "select * from t"], 1, f"nock: {text}: file is not a database"),
        (["convert", FLIGHTS, "-o", text], 1, "file is not a database"),
        (["convert", nested, "-o", database], 1, "SQLite cannot hold list"),
        (["convert", FLIGHTS, "-o", database, "--mode", "add"], 2, "--mode is create"),
        (["convert", FLIGHTS, "-f", "sqlite"], 2, "a local file"),
        (["sql", database, "select 1", "-o", database], 2, "--table"),
        (["sql", database, "select 1", "-o", database, "-f", "csv"], 2, "would replace"),
        (["convert", database, "-o", database, "-f", "csv"], 2, "would replace"),
        (["head", FLIGHTS, "--table", "t"], 2, "--table is for a database"),
        (["head", FLIGHTS, "--mode", "append"], 2, "--mode is for a database"),
        (["head", database, "--table", "u"], 2, "no such table: u"),
    ]:
        assert message in run("nock", *words, code=code).stderr.decode()
    assert not (tmp_path / "no.db").exists()


@pytest.mark.parametrize(
    ("flags", "code"),
    [(["-o", "x.parquet", "--compression", "zsdt"], 2), (["-o", "missing/x.csv"], 1)],
)
def test_a_mistake_in_the_output_shows_before_the_statement_runs(run, database, flags, code):
    run(
        "nock", "sql", database, "delete from t returning *", *flags, cwd=database.parent, code=code
    )
    assert lines(run("nock", "sql", database, "select a from t", "-f", "csv")) == ["a", "1"]


def test_an_option_of_one_column_passes_that_check(run, database, tmp_path):
    flags = ["-o", tmp_path / "x.parquet", "--option", "bloom_filter.a=true"]
    run("nock", "sql", database, "select a from t", *flags)
    assert lines(run("nock", "head", tmp_path / "x.parquet", "-f", "csv")) == ["a", "1"]
