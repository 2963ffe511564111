"""Casts, encoding and decoding of 2 million rows with 10% nulls."""

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

import data
from harness import call

COUNT = data.size(2_000_000)


def cast(values, target, polars_type=None, sql_type=None):
    polars = polars_type and (lambda series: series.cast(polars_type))
    return call(
        "cast", values, polars=polars, sql=sql_type and f"a::{sql_type}", target_type=target
    )


def timestamps():
    seconds = pc.add(data.integers(COUNT, 10**9), 10**9)
    return pc.multiply(seconds, 10**6).cast(pa.timestamp("us"))


def runs():
    lengths = np.random.default_rng(5).integers(1, 20, COUNT // 10)
    return data.integers(COUNT // 10).take(np.repeat(np.arange(COUNT // 10), lengths))


def as_text(values):
    return values.cast(pa.string())


ROWS = {
    "integer to text": lambda: cast(data.integers(COUNT), pa.string(), pl.String, "text"),
    "text to integer": lambda: cast(as_text(data.integers(COUNT)), pa.int64(), pl.Int64, "int64"),
    "float to text": lambda: cast(data.floats(COUNT), pa.string()),
    "text to float": lambda: cast(as_text(data.floats(COUNT)), pa.float64(), pl.Float64, "double"),
    "text to timestamp": lambda: cast(as_text(timestamps()), pa.timestamp("us"), None, "timestamp"),
    "timestamp to text": lambda: cast(timestamps(), pa.string()),
    "text to 19-digit integer": lambda: cast(
        as_text(data.integers(COUNT, 2**63 - 1)), pa.int64(), pl.Int64, "int64"
    ),
    "int64 to int32": lambda: cast(data.integers(COUNT), pa.int32(), pl.Int32, "int32"),
    "int64 to float64": lambda: cast(data.integers(COUNT), pa.float64(), pl.Float64, "double"),
    "timestamp to date": lambda: cast(timestamps(), pa.date32(), pl.Date, "date"),
    "encode runs": lambda: call("run_end_encode", runs()),
    "decode runs": lambda: call("run_end_decode", pc.run_end_encode(runs())),
}
