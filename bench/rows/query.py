"""Whole queries on a mapped IPC file of 5 million rows. nock's time includes starting the command,
checking the data and handing the result back through a pipe."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

import data
from harness import Row, duckdb_connection
from paths import BUILD_DIR

SIZE = 5_000_000


@cache
def folder():
    made = tempfile.TemporaryDirectory()
    table = pa.table(
        {
            "id": pa.arange(0, SIZE),
            "name": data.strings(SIZE, distinct=200),
            "units": data.integers(SIZE, below=100),
            "price": data.floats(SIZE),
        }
    )
    with pa.ipc.new_file(Path(made.name, "sales.arrow"), table.schema) as writer:
        writer.write_table(table, max_chunksize=1 << 17)
    return made


def query(clauses, pyarrow, polars, sql):
    """DuckDB reads the file through pyarrow."""
    path = str(Path(folder().name, "sales.arrow"))
    command = [BUILD_DIR / "bin" / "nock", "query", path, *clauses, "--format", "arrows"]
    database = duckdb_connection()

    def mapped():
        return pa.ipc.open_file(pa.memory_map(path)).read_all()

    return Row(
        lambda: pa.ipc.open_stream(subprocess.check_output(command)).read_all(),
        lambda: pyarrow(mapped()),
        lambda: polars(pl.scan_ipc(path)).collect(),
        lambda: database.from_arrow(mapped()).query("t", sql).to_arrow_table(),
    )


def grouped():
    return query(
        ["--where=units > 50", "--group-by=name", "--agg=mean(price)", "--order-by=name"],
        lambda table: (
            table.select(["name", "units", "price"])
            .filter(pc.field("units") > 50)
            .group_by("name")
            .aggregate([("price", "mean")])
            .sort_by("name")
        ),
        lambda frame: (
            frame.filter(pl.col("units") > 50)
            .group_by("name")
            .agg(pl.col("price").mean())
            .sort("name", nulls_last=True)
        ),
        "select name, mean(price) from t where units > 50 group by name order by name",
    )


def best_rows():
    keys = [("price", "descending"), ("id", "ascending")]
    return query(
        ["--order-by=price desc, id", "--limit=100"],
        lambda table: table.take(pc.select_k_unstable(table, 100, keys)),
        lambda frame: frame.sort("price", "id", descending=[True, False], nulls_last=True).head(
            100
        ),
        "from t order by price desc, id limit 100",
    )


def computed_total():
    def pyarrow(table):
        kept = table.select(["units", "price"]).filter(pc.match_like(table["name"], "%e%"))
        return pa.table({"total": [pc.sum(pc.multiply_checked(kept["units"], kept["price"]))]})

    return query(
        ["--where=name like '%e%'", "--agg=sum(units * price)"],
        pyarrow,
        lambda frame: frame.filter(pl.col("name").str.contains("e", literal=True)).select(
            (pl.col("units") * pl.col("price")).sum()
        ),
        "select sum(units * price) from t where name like '%e%'",
    )


ROWS = {
    "filter, group, sort": grouped,
    "best 100 rows": best_rows,
    "like, multiply, sum": computed_total,
}
