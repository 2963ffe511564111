"""Python's lists, NumPy, pandas and pickles, in and out; and calls on small arrays."""

import datetime as dt
import pickle
import timeit
from decimal import Decimal
from functools import cache
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute

import nock
from harness import Row
from real_data import flights

COUNT = 200_000
ITEMS = 4_000_000
START = dt.datetime(2020, 1, 1)
PARIS = ZoneInfo("Europe/Paris")

KINDS = {
    "bool": lambda n: n % 3 == 0,
    "int": lambda n: n,
    "float": lambda n: n / 7,
    "string": lambda n: f"customer {n}",
    "few strings": lambda n: f"city {n % 100}",
    "bytes": lambda n: b"%d" % n,
    "decimal": lambda n: Decimal(n).scaleb(-2),
    "date": lambda n: START.date() + dt.timedelta(n % 9000),
    "time": lambda n: (START + dt.timedelta(milliseconds=n)).time(),
    "datetime": lambda n: START + dt.timedelta(seconds=n),
    "zoned datetime": lambda n: (START + dt.timedelta(seconds=n)).replace(tzinfo=PARIS),
    "timedelta": lambda n: dt.timedelta(seconds=n),
    "list": lambda n: [n] * (n % 5),
    "dict": lambda n: {"id": n, "name": f"n{n}"},
}


@cache
def values(kind):
    """A tenth are None."""
    numbers = np.random.default_rng(8).integers(0, 10**8, COUNT).tolist()
    return [None if n % 10 == 0 else KINDS[kind](n // 10) for n in numbers]


def each_library(job, prepare=lambda library: library, normalise=Row.normalise):
    """`job` runs on what `prepare` makes with nock, and with pyarrow."""
    ours, theirs = prepare(nock), prepare(pa)
    return Row(lambda: job(ours), lambda: job(theirs), normalise=normalise)


def from_list(kind):
    return each_library(lambda library: library.array(values(kind)))


def to_list(kind):
    return each_library(
        lambda array: array.to_pylist(), lambda library: library.array(values(kind))
    )


def numbers():
    return np.random.default_rng(9).integers(0, 1000, ITEMS)


def array_of(source, **options):
    return each_library(lambda library: library.array(source, **options))


def to_numpy(source):
    def convert(array):
        return array.to_numpy(zero_copy_only=False)

    def with_nulls(result):
        return pa.array(result, from_pandas=True)

    return each_library(convert, lambda library: library.array(source), with_nulls)


def from_frame():
    frame = flights().to_pandas()
    return each_library(lambda library: library.Table.from_pandas(frame))


def small_calls():
    def nanoseconds(statement, library):
        numbers = np.arange(10)
        names = {"pa": library, "pc": library.compute, "n": numbers, "a": library.array(numbers)}
        names["t"] = library.table({f"c{i}": numbers for i in range(100)})
        return min(timeit.repeat(statement, number=5000, repeat=5, globals=names)) / 5000 * 1e9

    statements = """len(a); a.type; a[3]; a[3].as_py(); a[2:5]; a.to_numpy(); pa.array(n)
        ; pa.array([1, 2]); pa.scalar(1); pc.add(a, a); pc.add(a, 1); pc.sum(a); a.take(a)
        ; a.cast(pa.float64()); t['c99']; list(a)"""
    return ", ".join(
        f"`{each}` {nanoseconds(each, nock):.0f} ({nanoseconds(each, pa):.0f})"
        for each in map(str.strip, statements.split(";"))
    )


ROWS = {
    **{f"from list of {kind}": lambda kind=kind: from_list(kind) for kind in KINDS},
    **{f"to list of {kind}": lambda kind=kind: to_list(kind) for kind in KINDS},
    "from list of decimal, typed": lambda: each_library(
        lambda library: library.array(values("decimal"), library.decimal128(18, 2))
    ),
    "from list of NumPy ints": lambda: array_of(list(numbers()[:COUNT])),
    "from list of NumPy arrays": lambda: array_of(list(numbers()[:COUNT].reshape(-1, 10))),
    "from list of Timestamps": lambda: array_of(list(pd.to_datetime(numbers()[:COUNT], unit="s"))),
    "from NumPy, masked": lambda: array_of(numbers(), mask=numbers() < 100),
    "from NumPy, NaN": lambda: array_of(np.where(numbers() < 100, np.nan, 1), from_pandas=True),
    "from NumPy, bool": lambda: array_of(numbers() < 500),
    "from NumPy, times": lambda: array_of(numbers().astype("M8[us]")),
    "from NumPy, str": lambda: array_of(numbers()[:COUNT].astype("U8")),
    "to NumPy, int with nulls": lambda: to_numpy(pa.array(numbers(), mask=numbers() < 100)),
    "to NumPy, bool": lambda: to_numpy(numbers() < 500),
    "to NumPy, string": lambda: to_numpy(values("string")),
    "flights from pandas": from_frame,
    "flights to pandas": lambda: each_library(
        lambda table: table.to_pandas(), lambda library: library.table(flights()), pa.table
    ),
    "flights pickled": lambda: each_library(
        lambda table: pickle.loads(pickle.dumps(table, 5)), lambda library: library.table(flights())
    ),
    "a slice of flights pickled": lambda: each_library(
        lambda table: pickle.loads(pickle.dumps(table, 5)),
        lambda library: library.table(flights()).slice(1001, 30_000),
    ),
}

NOTES = {"Nanoseconds for a call on ten rows from Python (and pyarrow's)": small_calls}
