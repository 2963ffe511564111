"""Distinct values and set look-ups, over 3 million rows with 10% nulls."""

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

import data
from harness import call

LENGTH = data.size(3_000_000)


def scattered(distinct):
    """Keys that lie far apart, as hashes and identifiers do."""
    keys = pa.array(np.random.default_rng(5).integers(-(2**62), 2**62, distinct))
    return keys.take(data.integers(LENGTH, distinct))


def unique(values):
    return call("unique", values, polars=lambda series: series.unique(maintain_order=True))


def encode(values):
    """DuckDB has no such function."""
    return call(
        "dictionary_encode",
        values,
        polars=lambda series: series.cast(pl.Categorical(pl.Categories.random())),
        normalise=lambda result: result.cast(pa.string()),
    )


def is_in(values, count):
    wanted = pc.unique(values[: 2 * count]).drop_null()[:count]
    listed = pl.from_arrow(wanted).implode()
    return call(
        "is_in",
        values,
        value_set=wanted,
        polars=lambda series: series.is_in(listed, nulls_equal=True),
    )


ROWS = {
    "dictionary encode, 1,000 strings": lambda: encode(data.strings(LENGTH, 1000)),
    "dictionary encode, 100,000 strings": lambda: encode(data.strings(LENGTH)),
    "unique, 1,000 integers": lambda: unique(data.integers(LENGTH, 1000)),
    "unique, 1,000,000 scattered integers": lambda: unique(scattered(1_000_000)),
    "unique, 100,000 strings": lambda: unique(data.strings(LENGTH)),
    "value counts, 1,000 scattered integers": lambda: call("value_counts", scattered(1000)),
    "is_in, 5 integers": lambda: is_in(data.integers(LENGTH, 100), 5),
    "is_in, 1,000 scattered integers": lambda: is_in(scattered(5000), 1000),
    "is_in, 100,000 integers": lambda: is_in(data.integers(LENGTH), 100_000),
    "is_in, 3 strings": lambda: is_in(data.strings(LENGTH, 1000), 3),
    "is_in, 1,000 strings": lambda: is_in(data.strings(LENGTH), 1000),
}
