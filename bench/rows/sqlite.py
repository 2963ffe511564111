"""SQLite through nock.dbapi, beside the reference ADBC driver and Python's sqlite3.

The reference driver's wheel has a newer SQLite of its own; the others use the system's.
"""

import contextlib
import ctypes
import functools
import sqlite3
from pathlib import Path

import adbc_driver_sqlite.dbapi as reference
import numpy as np
import pyarrow as pa

import nock
import nock.dbapi
from harness import Row
from paths import BUILD_DIR
from real_data import scratch

LENGTH = 1_000_000
QUERY = "select * from mixed"


@functools.cache
def mixed():
    """Integers, floats and text, with nulls in two columns."""
    random = np.random.default_rng(7)
    words = np.array([f"customer {n}" for n in range(50_000)])
    return pa.table(
        {
            "id": np.arange(LENGTH),
            "amount": pa.array(random.random(LENGTH) * 1000, mask=random.random(LENGTH) < 0.05),
            "count": random.integers(0, 1000, LENGTH),
            "name": pa.array(random.choice(words, LENGTH), mask=random.random(LENGTH) < 0.05),
            "state": random.choice(np.array(["new", "paid", "shipped", "returned"]), LENGTH),
        }
    )


@functools.cache
def database():
    path = scratch("mixed.db")
    with nock.dbapi.connect(path) as connection:
        connection.cursor().adbc_ingest("mixed", mixed(), "replace")
    return path


def fetcher(module, method):
    def fetch():
        connection = module.connect(database())
        with contextlib.closing(connection), contextlib.closing(connection.cursor()) as cursor:
            return getattr(cursor.execute(QUERY), method)()

    return fetch


def as_table(result):
    if isinstance(result, list):
        return pa.table(list(zip(*result)), schema=mixed().schema)
    return result


def bare_loop(reads_cells):
    steps = ctypes.CDLL(str(BUILD_DIR / "lib" / "libbare_sqlite.so")).bare_steps
    steps.restype = ctypes.c_int64

    def loop():
        assert steps(database().encode(), QUERY.encode(), reads_cells) >= LENGTH

    return loop


def fetch_table():
    return Row(
        fetcher(nock.dbapi, "fetch_arrow_table"),
        others={
            "ADBC": fetcher(reference, "fetch_arrow_table"),
            "sqlite3": fetcher(sqlite3, "fetchall"),
        },
        limits={"bare step": bare_loop(False), "bare cells": bare_loop(True)},
        normalise=as_table,
    )


def fetch_tuples():
    return Row(fetcher(nock.dbapi, "fetchall"), others={"sqlite3": fetcher(sqlite3, "fetchall")})


def ingester(module, in_memory):
    def ingest():
        path = Path(scratch(f"{module.__name__}.db"))
        path.unlink(missing_ok=True)
        connection = module.connect(":memory:" if in_memory else str(path))
        with connection.cursor() as cursor:
            cursor.adbc_ingest("mixed", mixed())
        connection.commit()
        return Written(connection)

    return ingest


class Written:
    """A database, whose rows are read only if they are compared."""

    def __init__(self, connection):
        self.connection = connection

    def rows(self):
        with self.connection.cursor() as cursor:
            return pa.table(cursor.execute(QUERY).fetch_arrow_table())

    def __del__(self):
        self.connection.close()


def ingest(in_memory):
    return Row(
        ingester(nock.dbapi, in_memory),
        others={"ADBC": ingester(reference, in_memory)},
        normalise=Written.rows,
    )


ROWS = {
    "fetch 1M mixed rows as a table": fetch_table,
    "fetch them as tuples": fetch_tuples,
    "ingest them into a file": lambda: ingest(False),
    "ingest them into memory": lambda: ingest(True),
}
