"""Checking and timing one row of the benchmark."""

import math
import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute

import data
import nock
import nock.compute
from conditions import CURRENT
from memory import peak_of, plain_pass
from results import Result

SECONDS_A_ROW = 0.8
MOST_ROUNDS = 12
SHORT_JOB_SECONDS = 0.25
COLUMNS = (pa.Array, pa.ChunkedArray, pa.Table)


@dataclass
class Row:
    """One job, as each engine does it. `others` are further peers by name; all results must equal
    the first peer's. `limits` are jobs that show what the machine allows, and give no result.
    `reads` are the arrays that a plain pass over memory covers, and `normalise` makes results
    comparable where their order or form is free. `least_rounds` is lowered for jobs that take
    seconds."""

    nock: Callable
    pyarrow: Callable | None = None
    polars: Callable | None = None
    duckdb: Callable | None = None
    reads: Sequence[pa.Array] = ()
    normalise: Callable = lambda result: result
    others: Mapping[str, Callable] = field(default_factory=dict)
    limits: Mapping[str, Callable] = field(default_factory=dict)
    least_rounds: int = 2


def ours(value):
    """The same memory as nock's object."""
    if isinstance(value, pa.Table):
        return nock.table(value)
    if isinstance(value, pa.ChunkedArray):
        return nock.chunked_array(value)
    return nock.array(value) if isinstance(value, pa.Array) else value


def in_polars(value):
    return pl.from_arrow(value, rechunk=False) if isinstance(value, COLUMNS) else value


def duckdb_connection():
    """A database in memory, with as many threads as nock has."""
    return duckdb.connect(config={"threads": nock.cpu_count()})


def on_polars(job, *arguments):
    """A job on Polars' form of the arguments, which its first run makes: that one is not timed."""
    converted = cache(lambda: [in_polars(value) for value in arguments])
    return lambda: job(*converted())


def duckdb_copy(table):
    """A function that gives a database with DuckDB's own copy of `table` as t, made when needed."""

    @cache
    def database():
        made = duckdb_connection()
        made.from_arrow(table).create("t")
        return made

    return database


def on_duckdb(query, table):
    database = duckdb_copy(table)
    return lambda: database().sql(query).to_arrow_table()


def column_by_sql(query, *arguments):
    """The only column of a query. The arguments that are arrays are t's columns a, b and c."""
    columns = [value for value in arguments if isinstance(value, COLUMNS)]
    is_table = isinstance(columns[0], pa.Table)
    job = on_duckdb(query, columns[0] if is_table else pa.table(dict(zip("abc", columns))))

    def column():
        result = job()
        return result[0][0] if len(result) == 1 else result if result.num_columns > 1 else result[0]

    return column


def call(function, *arguments, polars=None, sql=None, normalise=Row.normalise, **options):
    """The row for a function that nock and pyarrow name alike. `polars` gets the same arguments,
    and `sql` is what DuckDB selects from them, as in column_by_sql."""
    our_function = getattr(nock.compute, function)
    their_function = getattr(pyarrow.compute, function)
    arguments = [
        data.laid_out(value, seed) if isinstance(value, COLUMNS) else value
        for seed, value in enumerate(arguments)
    ]
    our_arguments = [ours(value) for value in arguments]
    our_options = {name: ours(value) for name, value in options.items()}
    return Row(
        lambda: our_function(*our_arguments, **our_options),
        lambda: their_function(*arguments, **options),
        polars and on_polars(polars, *arguments),
        sql and column_by_sql(f"from t select {sql}", *arguments),
        [value for value in arguments if isinstance(value, pa.Array)],
        normalise,
    )


def anew(path, write):
    """A job that writes a new file, since cutting an old one short takes time too."""

    def job():
        if os.path.exists(path):
            os.remove(path)
        write(path)
        return path

    return job


def as_pyarrow(result):
    """Any engine's result as a pyarrow table or chunked array, or as a Python value."""
    if hasattr(result, "as_py"):
        return result.as_py()
    if isinstance(result, pl.DataFrame | nock.Table | pa.Table):
        return pa.table(result)
    if isinstance(result, pl.Series):
        result = result.to_arrow()
    if hasattr(result, "__arrow_c_array__"):
        return pa.chunked_array([pa.array(result)])
    return pa.chunked_array(result) if hasattr(result, "__arrow_c_stream__") else result


def agree(found, expected):
    if isinstance(expected, pa.Table):
        return found.num_columns == expected.num_columns and all(
            map(agree, found.columns, expected.columns)
        )
    if isinstance(expected, float):
        return math.isclose(found, expected, rel_tol=1e-9)
    if not isinstance(expected, pa.ChunkedArray):
        return found == expected
    found = found.cast(expected.type)
    if pa.types.is_floating(expected.type):
        return found.is_null().equals(expected.is_null()) and np.allclose(
            found.to_numpy(), expected.to_numpy(), rtol=1e-9, equal_nan=True
        )
    return found.equals(expected)


def check(name, row, peers):
    """Compares the results, and gives nock's."""
    (first, first_job), *rest = peers.items()
    expected = row.normalise(as_pyarrow(first_job()))
    for engine, job in [*rest, ("nock", row.nock)]:
        result = as_pyarrow(job())
        if not agree(row.normalise(result), expected):
            raise SystemExit(f"{name}: the result of {engine} is not that of {first}")
    return result


def best_times(jobs, least_rounds):
    """Engines take turns, so that noise falls on all. Some give memory back while they wait and
    then pay for fresh pages, so a short job runs twice in its turn."""
    best = dict.fromkeys(jobs, math.inf)
    deadline = time.perf_counter() + SECONDS_A_ROW
    for done in range(1, MOST_ROUNDS + 1):
        for engine, job in jobs.items():
            for _ in range(2):
                start = time.perf_counter()
                job()
                best[engine] = min(best[engine], time.perf_counter() - start)
                if best[engine] > SHORT_JOB_SECONDS:
                    break
        if done >= least_rounds and time.perf_counter() > deadline:
            break
    return best


def measure(name, row):
    peers = {"pyarrow": row.pyarrow, "Polars": row.polars, "DuckDB": row.duckdb, **row.others}
    peers = {engine: job for engine, job in peers.items() if job}
    if CURRENT.weighs:
        # Polars and DuckDB are not run: they free memory later, which would hide a rise.
        return Result(None, peaks={"nock": peak_of(row.nock), "pyarrow": peak_of(peers["pyarrow"])})
    if CURRENT.rows:
        check(name, row, dict([next(iter(peers.items()))]))
        return Result(best_times({"nock": row.nock}, 3)["nock"])

    result = check(name, row, peers)
    limits = {"plain pass": plain_pass(row.reads, result)} if row.reads else row.limits
    del result
    best = best_times({"nock": row.nock, **peers, **limits}, row.least_rounds)
    return Result(
        best["nock"], {key: best[key] for key in peers}, {key: best[key] for key in limits}
    )
