"""Whole queries on TPC-H's lineitem, which every engine reads from Parquet in its timed part.
nock's time includes starting the command, and so it alone has no memory left from a run before."""

import datetime
import subprocess
from functools import partial

import polars as pl
import pyarrow as pa

from harness import Row, duckdb_connection
from paths import BUILD_DIR
from real_data import lineitem_file


def query(clauses, polars, sql, normalise=Row.normalise):
    path = str(lineitem_file())
    command = [BUILD_DIR / "bin" / "nock", "query", path, *clauses, "--format", "arrows"]
    database = duckdb_connection()
    return Row(
        lambda: pa.ipc.open_stream(subprocess.check_output(command)).read_all(),
        polars=lambda: polars(pl.scan_parquet(path)).collect(),
        duckdb=lambda: database.read_parquet(path).query("t", sql).to_arrow_table(),
        normalise=normalise,
        least_rounds=2,
    )


def pricing_summary():
    """TPC-H's first query. Products and means are compared to the cent, since the engines give them
    different scales."""
    keys = "l_returnflag, l_linestatus"
    shipped = "l_shipdate <= date '1998-09-02'"
    totals = (
        "sum(l_quantity), sum(l_extendedprice), sum(l_extendedprice * (1 - l_discount)), "
        "sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)), "
        "mean(l_quantity), mean(l_extendedprice), mean(l_discount), count(*)"
    )

    def polars(frame):
        # A product has only the scale of its finer factor.
        price = pl.col("l_extendedprice").cast(pl.Decimal(38, 6)) * (1 - pl.col("l_discount"))
        return (
            frame.filter(pl.col("l_shipdate") <= datetime.date(1998, 9, 2))
            .group_by("l_returnflag", "l_linestatus")
            .agg(
                pl.col("l_quantity", "l_extendedprice").sum(),
                price.sum().alias("discounted"),
                (price * (1 + pl.col("l_tax"))).sum().alias("charged"),
                pl.col("l_quantity", "l_extendedprice", "l_discount").mean().name.suffix("_mean"),
                pl.len(),
            )
            .sort("l_returnflag", "l_linestatus")
        )

    def in_cents(table):
        rows = zip(*(column.to_pylist() for column in table.columns))
        return [(*row[:2], *(round(value * 100) for value in row[2:])) for row in rows]

    return query(
        [f"--where={shipped}", f"--group-by={keys}", f"--agg={totals}", f"--order-by={keys}"],
        polars,
        f"select {keys}, {totals} from t where {shipped} group by all order by {keys}",
        in_cents,
    )


def largest_groups(key):
    order = f"total desc, {key}"
    return query(
        [
            f"--group-by={key}",
            "--agg=sum(l_quantity) as total",
            f"--order-by={order}",
            "--limit=10",
        ],
        lambda frame: (
            frame.group_by(key)
            .agg(total=pl.col("l_quantity").sum())
            .sort("total", key, descending=[True, False])
            .head(10)
        ),
        f"select {key}, sum(l_quantity) as total from t group by all order by {order} limit 10",
    )


def distinct_comments():
    return query(
        ["--agg=count_distinct(l_comment)"],
        lambda frame: frame.select(pl.col("l_comment").n_unique()),
        "select count(distinct l_comment) from t",
    )


def first_comments():
    """The second key breaks ties, which the peers leave in any order."""
    keys = "l_comment, l_orderkey"
    return query(
        [f"--select={keys}", f"--order-by={keys}", "--limit=10"],
        lambda frame: frame.select("l_comment", "l_orderkey").sort(pl.all()).head(10),
        f"select {keys} from t order by {keys} limit 10",
    )


ROWS = {
    "TPC-H Q1": pricing_summary,
    "group by order": partial(largest_groups, "l_orderkey"),
    "group by part": partial(largest_groups, "l_partkey"),
    "group by supplier": partial(largest_groups, "l_suppkey"),
    "count distinct comments": distinct_comments,
    "first 10 by comment": first_comments,
}
