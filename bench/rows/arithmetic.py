"""Arithmetic on 4 million rows with 10% nulls."""

import operator

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

import data
from harness import call

COUNT = data.size(4_000_000)


def integers(seed=1):
    return data.integers(COUNT, seed=seed)


def floats(seed=2):
    return data.floats(COUNT, seed)


def prices(seed):
    return pc.round(floats(seed), 2).cast(pa.decimal128(12, 2))


ROWS = {
    "checked add int64": lambda: call(
        "add_checked", integers(), integers(5), polars=operator.add, sql="a + b"
    ),
    "multiply by a scalar": lambda: call(
        "multiply", floats(), 1.5, polars=operator.mul, sql="a * 1.5"
    ),
    "divide int64": lambda: call(
        "divide",
        integers(),
        pc.add(data.integers(COUNT, 1000, 5), 1),
        polars=operator.floordiv,
        sql="a // b",
    ),
    "divide int64 by a scalar": lambda: call(
        "divide", integers(), 60, polars=operator.floordiv, sql="a // 60"
    ),
    "divide float64": lambda: call(
        "divide", floats(), floats(6), polars=operator.truediv, sql="a / b"
    ),
    "add decimals": lambda: call("add", prices(2), prices(6), polars=operator.add, sql="a + b"),
    "multiply decimals": lambda: call("multiply", prices(2), prices(6)),
    "round float64": lambda: call("round", floats(), ndigits=2, polars=lambda x: x.round(2)),
    "sqrt": lambda: call("sqrt", floats(), polars=pl.Series.sqrt, sql="sqrt(a)"),
    "ln": lambda: call("ln", floats(), polars=pl.Series.log, sql="ln(a)"),
}
