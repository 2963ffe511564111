"""Ordering 2 million rows."""

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

import data
from harness import call

SIZE = data.size(2_000_000)


def sort(values):
    """DuckDB's sort is not stable, so the values are compared rather than the indices."""
    return call(
        "sort_indices",
        values,
        polars=lambda series: series.arg_sort(nulls_last=True),
        sql="rowid order by a nulls last",
        normalise=values.take,
    )


def sort_table():
    table = pa.table({"few": data.integers(SIZE, 100), "name": data.strings(SIZE)})
    order = pl.arg_sort_by(
        "few", "name", descending=[True, False], nulls_last=True, maintain_order=True
    )
    return call(
        "sort_indices",
        table,
        sort_keys=[("few", "descending"), ("name", "ascending")],
        polars=lambda frame: frame.select(order).to_series(),
        sql="rowid order by few desc nulls last, name nulls last",
        normalise=table.take,
    )


ROWS = {
    "sort int64": lambda: sort(data.integers(SIZE, 2**62)),
    "sort int64, 100 values": lambda: sort(data.integers(SIZE, 100)),
    "sort float64": lambda: sort(data.floats(SIZE)),
    "sort strings": lambda: sort(data.strings(SIZE)),
    "sort int64, already sorted": lambda: sort(data.integers(SIZE).drop_null().sort()),
    "sort strings with a long prefix": lambda: sort(
        pc.binary_join_element_wise("https://example.org/articles/", data.strings(SIZE), "")
    ),
    "sort by two keys": sort_table,
    "top 100": lambda: call(
        "select_k_unstable", data.floats(SIZE), k=100, sort_keys=[("", "descending")]
    ),
    "rank": lambda: call("rank", data.integers(SIZE), tiebreaker="min"),
    "median": lambda: call(
        "quantile",
        data.floats(SIZE),
        polars=lambda series: series.median(),
        sql="median(a)",
        normalise=lambda found: found if isinstance(found, float) else found[0].as_py(),
    ),
    "search sorted": lambda: call(
        "search_sorted", pc.drop_null(data.integers(SIZE)).sort(), data.integers(SIZE // 4)
    ),
}
