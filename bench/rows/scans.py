"""Passes over 10 million rows with 10% nulls."""

import polars as pl

import data
from harness import Row, call, on_polars, ours


def validate_utf8():
    """Polars has no validation of its own, but checks UTF-8 when it casts binary to text."""
    strings = data.laid_out(data.strings())
    array = ours(strings)
    return Row(
        lambda: array.validate(full=True),
        lambda: strings.validate(full=True),
        on_polars(lambda binary: binary.cast(pl.String).clear().first(), strings.cast("binary")),
        reads=[data.strings()],
    )


ROWS = {
    "sum int64": lambda: call("sum", data.integers(), polars=pl.Series.sum, sql="sum(a)"),
    "sum float64": lambda: call("sum", data.floats(), polars=pl.Series.sum, sql="sum(a)"),
    "min int64": lambda: call("min", data.integers(), polars=pl.Series.min, sql="min(a)"),
    "compare int64": lambda: call(
        "greater", data.integers(), 500_000, polars=pl.Series.gt, sql="a > 500000"
    ),
    "filter int64": lambda: call(
        "filter", data.integers(), data.mask(), polars=pl.Series.filter, sql="a where b"
    ),
    "filter strings": lambda: call(
        "filter", data.strings(), data.mask(), polars=pl.Series.filter, sql="a where b"
    ),
    "validate UTF-8": validate_utf8,
}
