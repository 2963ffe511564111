"""Reading and writing CSV files, with every type inferred. All engines read a file that pyarrow
or Polars wrote, and each written file is read back by pyarrow to check it."""

from functools import cache, partial

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.csv

import nock
import nock.csv
from harness import Row, anew, duckdb_connection, duckdb_copy, on_polars
from memory import peaks_of_conversion
from real_data import flights, lineitem, scratch, without_views

WORDS = np.array(
    ["quick", "final,", "deposits", "sleep", "über", "above", "the", "ironic", "pinto"]
)


def sentences(rows, length, words=WORDS):
    picks = np.random.default_rng(1).choice(words, (2000, length))
    pool = pa.array([" ".join(row[: 1 + i % length]) for i, row in enumerate(picks)])
    return pool.take(np.random.default_rng(2).integers(0, len(pool), rows))


def floats():
    random = np.random.default_rng(3)
    return pa.table({f"x{i}": random.normal(0, 10.0**i, 200_000) for i in range(6)})


def small_floats():
    random = np.random.default_rng(5)
    narrow = random.normal(size=400_000).astype("float32").astype(str).astype("float64")
    return pa.table({"tiny": random.random(400_000) * 1e-9, "short": narrow})


def wide():
    random = np.random.default_rng(4)
    counts = {f"n{i}": random.integers(0, 10_000, 4000) for i in range(500)}
    return pa.table(counts | {f"x{i}": random.random(4000).round(3) for i in range(500)})


def quoted():
    words = np.append(WORDS, ['"said"', "line\nbreak"])
    return pa.table({"id": pa.arange(0, 400_000), "note": sentences(400_000, 20, words)})


def long_text():
    return pa.table({"id": pa.arange(0, 40_000), "body": sentences(40_000, 400)})


TABLES = {
    "flights": flights,
    "lineitem": lambda: without_views(lineitem(1_000_000)),
    "floats": floats,
    "small floats": small_floats,
    "1,000 columns": wide,
    "quoted lines": quoted,
    "long text": long_text,
}


@cache
def csv_file(name):
    """pyarrow quotes every string, and Polars only those that need it."""
    path = scratch(f"{name}.csv")
    if name.startswith("lineitem"):
        pl.from_arrow(TABLES[name]()).write_csv(path)
    else:
        pa.csv.write_csv(TABLES[name](), path)
    return path


def pyarrow_read(path, has_lines=True):
    return pa.csv.read_csv(
        path,
        parse_options=pa.csv.ParseOptions(newlines_in_values=has_lines),
        convert_options=pa.csv.ConvertOptions(strings_can_be_null=True, null_values=[""]),
    )


def reading(name):
    path = csv_file(name)
    database = duckdb_connection()
    has_dates = name.startswith(("flights", "lineitem"))
    return Row(
        lambda: nock.csv.read_csv(path),
        lambda: pyarrow_read(path, has_lines=name == "quoted lines"),
        lambda: pl.read_csv(path, try_parse_dates=has_dates),
        duckdb=lambda: database.read_csv(path).to_arrow_table(),
    )


def writing(name):
    table = TABLES[name]()
    ours, database = nock.table(table), duckdb_copy(table)
    path = scratch("written.csv")
    polars = on_polars(lambda frame: frame.write_csv(path), table)

    return Row(
        anew(path, partial(nock.csv.write_csv, ours)),
        anew(path, partial(pa.csv.write_csv, table)),
        anew(path, lambda to: polars()),
        normalise=pyarrow_read,
        duckdb=anew(path, lambda to: database().table("t").write_csv(to)),
    )


def streaming_memory():
    return peaks_of_conversion(csv_file("flights"), nock.csv.write_csv)


ROWS = {f"read {name}, CSV": partial(reading, name) for name in TABLES} | {
    f"write {name}, CSV": partial(writing, name) for name in TABLES
}
NOTES = {"Peak memory of `nock convert` from CSV": streaming_memory}
