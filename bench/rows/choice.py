"""Choosing, filling and selecting rows: 3 million of them, with 10% nulls."""

import numpy as np
import polars as pl
import pyarrow as pa

import data
from harness import call

LENGTH = data.size(3_000_000)


def if_else(left, right):
    return call(
        "if_else",
        data.mask(LENGTH),
        left,
        right,
        polars=lambda m, a, b: a.zip_with(m, b),
        sql="if(a, b, c)",
    )


def fill_null(values, value):
    return call(
        "fill_null", values, value, polars=pl.Series.fill_null, sql=f"coalesce(a, {value!r})"
    )


def take(values):
    """SQL could do this only as a join, so DuckDB is left out."""
    indices = pa.array(np.random.default_rng(6).integers(0, LENGTH, LENGTH))
    return call("take", values, indices, polars=lambda rows, chosen: rows[chosen])


def table():
    columns = [data.integers(LENGTH), data.floats(LENGTH), data.strings(LENGTH)]
    return pa.table(columns, names=["count", "price", "name"])


def lists():
    ends = np.cumsum(np.random.default_rng(7).integers(0, 6, LENGTH // 3), dtype=np.int32)
    return pa.ListArray.from_arrays(np.insert(ends, 0, 0), data.integers(LENGTH))


def filter_keeping_nulls():
    mask = pa.compute.less(data.integers(LENGTH, seed=8), 500_000)
    return call("filter", table(), mask, null_selection_behavior="emit_null")


ROWS = {
    "if_else int64": lambda: if_else(data.integers(LENGTH), data.integers(LENGTH, seed=9)),
    "if_else strings": lambda: if_else(data.strings(LENGTH), data.strings(LENGTH, 1000)),
    "fill_null float64": lambda: fill_null(data.floats(LENGTH), 0.0),
    "fill_null strings": lambda: fill_null(data.strings(LENGTH), "none"),
    "fill_null_forward float64": lambda: call(
        "fill_null_forward", data.floats(LENGTH), polars=pl.Series.forward_fill
    ),
    "take int64": lambda: take(data.integers(LENGTH)),
    "take strings": lambda: take(data.strings(LENGTH)),
    "filter a table": lambda: call(
        "filter", table(), data.mask(LENGTH), polars=pl.DataFrame.filter
    ),
    "filter a table, keeping nulls": filter_keeping_nulls,
    "filter lists": lambda: call(
        "filter", lists(), data.mask(LENGTH // 3), polars=pl.Series.filter
    ),
}
