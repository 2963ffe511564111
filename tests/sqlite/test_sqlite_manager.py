"""The driver under the official driver manager, pandas and Polars; and the pages of the manual."""

import datetime as dt
import re
import runpy
import subprocess
from pathlib import Path

import adbc_driver_manager.dbapi as manager
import adbc_driver_sqlite.dbapi as reference
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import nock.dbapi

ROOT = Path(__file__).resolve().parents[2]
TABLES = """
    create table parent(a int, b text, u text unique, primary key (b, a));
    create table child(x int not null default 3, y text, foreign key (y, x) references parent);
    create table gone(a); create view broken as select a from gone; drop table gone;
    create view sums as select 1 + 1 as two, b from parent union all select 3, 'x'
"""


@pytest.fixture
def connection():
    with manager.connect(nock.dbapi.driver_path()) as connection:
        with connection.cursor() as cursor:
            cursor.executescript(TABLES)
        yield connection


def test_the_library_exports_adbc_alone():
    command = ["nm", "--dynamic", "--defined-only", "--just-symbols", nock.dbapi.driver_path()]
    names = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert "AdbcDriverInit" in names and all(name.startswith("Adbc") for name in names)


def test_manifests_name_the_driver(build_dir, tmp_path, monkeypatch, capsys):
    runpy.run_module("nock.dbapi", run_name="__main__")
    (tmp_path / "nock_sqlite.toml").write_text(capsys.readouterr().out)
    for folder in (build_dir / "etc" / "adbc" / "drivers", tmp_path):
        monkeypatch.setenv("ADBC_DRIVER_PATH", str(folder))
        with manager.connect("nock_sqlite") as connection:
            info = connection.adbc_get_info()
        assert (info["vendor_name"], info["driver_version"]) == ("SQLite", nock.__version__)
        assert info["driver_adbc_version"] == 1001000


def tables_of(connection, **filters):
    [catalog] = connection.adbc_get_objects(catalog_filter="ma%", **filters).read_all().to_pylist()
    return {t["table_name"]: t for t in catalog["catalog_db_schemas"][0]["db_schema_tables"]}


def test_objects(connection):
    with reference.connect() as theirs:
        assert connection.adbc_get_objects().schema == theirs.adbc_get_objects().schema
    assert connection.adbc_get_table_types() == ["table", "view"]
    tables = tables_of(connection)
    assert list(tables) == ["broken", "child", "parent", "sums"]
    column = tables["child"]["table_columns"][0]
    keys = ("column_name", "ordinal_position", "xdbc_is_nullable", "xdbc_column_def")
    assert [column[key] for key in keys] == ["x", 1, "NO", "3"]
    assert [tuple(each.values())[1:] for each in tables["parent"]["table_constraints"]] == [
        ("PRIMARY KEY", ["b", "a"], None),
        ("UNIQUE", ["u"], None),
    ]
    [foreign] = tables["child"]["table_constraints"]
    assert foreign["constraint_column_names"] == ["y", "x"]
    usage = foreign["constraint_column_usage"]
    assert [(u["fk_table"], u["fk_column_name"]) for u in usage] == [("parent", k) for k in "ba"]

    assert list(tables_of(connection, table_types_filter=["view"])) == ["broken", "sums"]
    [parent] = tables_of(connection, table_name_filter="p_r%", column_name_filter="u").values()
    assert [each["column_name"] for each in parent["table_columns"]] == ["u"]
    assert tables_of(connection, depth="tables")["child"]["table_columns"] is None
    catalogs = connection.adbc_get_objects(depth="catalogs").read_all().to_pylist()
    assert catalogs[0] == {"catalog_name": "main", "catalog_db_schemas": None}


def test_schemas_without_effects(connection):
    child = pa.schema([pa.field("x", "int64", nullable=False), ("y", "string")])
    assert connection.adbc_get_table_schema("child") == child
    assert connection.adbc_get_table_schema("sums").types == [pa.int64(), pa.string()]
    with pytest.raises(manager.ProgrammingError, match="NOT_FOUND"):
        connection.adbc_get_table_schema("gone")
    with connection.cursor() as cursor:
        assert cursor.adbc_execute_schema("select 1.5").types == [pa.float64()]
        assert cursor.adbc_execute_schema("insert into child(x) values (1) returning x + 1").names
        assert cursor.adbc_prepare("select :a, ?").names == [":a", ""]
        assert cursor.execute("select count(*) from child").fetchone() == (0,)


def test_ingest_keeps_nullability(connection):
    fields = [pa.field("a", pa.decimal128(5, 2), nullable=False), ("b", "string")]
    data = pa.table({"a": [1], "b": ["x"], "c": [None]}, pa.schema([*fields, ("c", "null")]))
    with connection.cursor() as cursor:
        cursor.adbc_ingest("t", data)
        assert connection.adbc_get_table_schema("t") == data.schema
        with pytest.raises(manager.IntegrityError, match="row 0: NOT NULL"):
            cursor.adbc_ingest("t", data.select(["b"]), "append")
        cursor.execute("create view joined as select a from (select 1) left join t on false")
        assert connection.adbc_get_table_schema("joined").field("a").nullable


def test_a_schema_from_the_whole_result(connection):
    options = {"nock.sqlite.query.whole_result": "true", "adbc.sqlite.query.batch_rows": 1}
    with connection.cursor() as cursor:
        cursor.execute("insert into child(x) values (1), (2), (2.5)")
        cursor.adbc_statement.set_options(**options)
        promised = cursor.adbc_execute_schema("select x, y from child")
        assert promised.types == [pa.float64(), pa.string()]
        assert cursor.execute("select x, y from child").fetch_arrow_table().schema == promised


def test_binding_transactions_and_late_types(connection):
    with connection.cursor() as cursor:
        cursor.executemany("insert into child values (:x, :y)", [{"y": "a", "x": 1}] * 2)
        assert cursor.rowcount == 2
        connection.commit()
        with connection.adbc_clone() as other, other.cursor() as reading:
            assert reading.execute("select count(*) from child").fetchone() == (2,)
        cursor.execute("delete from child")
        connection.rollback()
        cursor.execute("insert into child(x) values (?)", ("n/a",))

        cursor.adbc_statement.set_options(**{"adbc.sqlite.query.batch_rows": 2})
        with pytest.raises((manager.DataError, pa.ArrowInvalid), match='column "x", row 2'):
            cursor.execute("select x from child").fetch_arrow_table()
        cursor.adbc_statement.set_options(**{"nock.sqlite.query.whole_result": "true"})
        assert cursor.execute("select x from child").fetchall() == [("1",), ("1",), ("n/a",)]


def test_pandas_and_polars(connection):
    frame = pd.DataFrame(
        {
            "flag": [True, False],
            "small": pd.array([1, 2], "int8").to_numpy("int8"),
            "word": ["a", None],
            "at": pd.to_datetime(["2024-01-02 03:04:05.000000006", None], utc=True),
        }
    )
    assert frame.to_sql("t", connection, index=False) == 2
    pd.testing.assert_frame_equal(pd.read_sql("select * from t", connection), frame)
    frame.to_sql("t", connection, index=False, if_exists="append")
    assert len(pd.read_sql_table("t", connection)) == 4

    polars = pl.DataFrame({"day": [dt.date(2024, 1, 2)], "word": ["a"], "ratio": [0.5]})
    with connection.cursor() as cursor:
        cursor.adbc_ingest("u", polars)
    assert pl.read_database("select * from u", connection).equals(polars)
    with nock.dbapi.connect() as ours:
        ours.cursor().adbc_ingest("u", polars)
        ours.cursor().adbc_ingest("t", frame)
        assert pl.read_database("select * from u", ours).equals(polars)
        assert ours.execute("select flag from t").fetchall() == [(True,), (False,)]


def test_the_tour_in_c_prints_what_the_tutorial_says(run):
    [printed] = re.findall(r"```text\n(.*?)```", (ROOT / "docs" / "tutorial.md").read_text(), re.S)
    assert run("rows_to_columns").stdout.decode() == printed
