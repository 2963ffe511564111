"""Filtered reads of TPC-H's lineitem, which is sorted by order, and a folder of small files.

pyarrow writes the files, with zstd and a page index."""

from datetime import date
from functools import cache
from pathlib import Path

import polars as pl
import pyarrow.parquet

import nock.parquet
from harness import Row, duckdb_connection
from real_data import lineitem, scratch

SMALL_FILES = 1000

# A stored schema would ask for string views, which pyarrow cannot filter.
WRITING = {"compression": "zstd", "write_page_index": True, "store_schema": False}


@cache
def one_file():
    path = scratch("pushdown.parquet")
    pyarrow.parquet.write_table(lineitem(), path, **WRITING)
    return path


@cache
def small_files():
    root = Path(scratch("pushdown"))
    rows = lineitem()
    for number in range(SMALL_FILES):
        folder = root / f"part={number // 10:02}x"
        folder.mkdir(parents=True, exist_ok=True)
        piece = rows.slice(number * 500, 500)
        pyarrow.parquet.write_table(piece, folder / f"{number:04}.parquet", **WRITING)
    return str(root)


def filtered(path, columns, filters, condition):
    """`filters` and `condition` say the same."""
    pattern = path if path.endswith(".parquet") else f"{path}/*/*.parquet"
    query = f"select {', '.join(columns)} from read_parquet('{pattern}') where {condition}"
    connection = duckdb_connection()
    return Row(
        lambda: nock.parquet.read_table(path, columns=columns, filters=filters),
        lambda: pyarrow.parquet.read_table(path, columns=columns, filters=filters),
        lambda: pl.scan_parquet(path).filter(pl.sql_expr(condition)).select(columns).collect(),
        duckdb=lambda: connection.sql(query).to_arrow_table(),
    )


def selective():
    return filtered(
        one_file(),
        lineitem().column_names,
        [("l_orderkey", ">=", 300_000), ("l_orderkey", "<", 301_000)],
        "l_orderkey >= 300000 and l_orderkey < 301000",
    )


def broad():
    return filtered(
        one_file(),
        ["l_orderkey", "l_extendedprice", "l_discount", "l_shipmode"],
        [("l_shipdate", ">=", date(1994, 1, 1)), ("l_shipdate", "<", date(1997, 1, 1))],
        "l_shipdate >= date '1994-01-01' and l_shipdate < date '1997-01-01'",
    )


def scattered():
    return filtered(
        one_file(), lineitem().column_names, [("l_partkey", "=", 12345)], "l_partkey = 12345"
    )


def folder():
    return filtered(
        small_files(), lineitem().column_names, [("l_linenumber", ">", 1)], "l_linenumber > 1"
    )


ROWS = {
    "1,000 neighbouring rows": selective,
    "4 columns of 45% of the rows": broad,
    "30 scattered rows": scattered,
    "1,000 files of 500 rows": folder,
}
