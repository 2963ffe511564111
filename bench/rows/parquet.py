"""Parquet files, read and written. All engines read the file that pyarrow wrote, and write at the
same codec and level with their other defaults; nock's include a page index and checksums.
A job on lineitem takes seconds, so after the run that is checked it may be timed only once."""

import os
from functools import cache, partial

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

import nock
import nock.parquet
from harness import Row, anew, duckdb_connection, duckdb_copy, in_polars
from memory import command_peak
from real_data import flights, lineitem, scratch

TABLES = {"lineitem": lineitem, "flights": flights}
LEVELS = {"zstd": 1, "snappy": None}


@cache
def pyarrows_file(name, codec):
    path = scratch(f"{name}.{codec}.parquet")
    pq.write_table(TABLES[name](), path, compression=codec, compression_level=LEVELS[codec])
    return path


def read(name, codec):
    path = pyarrows_file(name, codec)
    database = duckdb_connection()
    return Row(
        lambda: nock.parquet.read_table(path),
        lambda: pq.read_table(path),
        lambda: pl.read_parquet(path),
        duckdb=lambda: pa.table(database.read_parquet(path)),
        least_rounds=1,
    )


@cache
def in_each_engine(name):
    """The table in each engine's own form, so that none is timed converting it."""
    table = TABLES[name]()
    return nock.table(table), table, cache(partial(in_polars, table)), duckdb_copy(table)


def writers(name, codec):
    """For each engine, a job that writes a file and gives its path."""
    ours, table, frame, database = in_each_engine(name)
    options = {"compression": codec, "compression_level": LEVELS[codec]}
    clauses = ", ".join(f"{key} {value}" for key, value in options.items() if value)
    jobs = {
        "nock": lambda path: nock.parquet.write_table(ours, path, **options),
        "pyarrow": lambda path: pq.write_table(table, path, **options),
        "Polars": lambda path: frame().write_parquet(path, **options),
        "DuckDB": lambda path: database().execute(f"copy t to '{path}' ({clauses})"),
    }
    return {engine: anew(output_path(name, codec, engine), job) for engine, job in jobs.items()}


def output_path(name, codec, engine):
    return scratch(f"{name}.{codec}.{engine}.parquet")


def read_back(path):
    """With the quickest reader, which the rows for reading check against the others."""
    return pa.table(nock.parquet.read_table(path))


def write(name, codec):
    jobs = writers(name, codec)
    return Row(jobs.pop("nock"), others=jobs, normalise=read_back, least_rounds=1)


def sizes(name, codec):
    def size(engine, job):
        path = output_path(name, codec, engine)
        return os.path.getsize(path if os.path.exists(path) else job())

    found = {engine: size(engine, job) for engine, job in writers(name, codec).items()}
    listed = ", ".join(f"{engine} {size / 1e6:.1f}" for engine, size in found.items())
    return f"{listed} MB"


def conversion_peak(table):
    """The command's peak of resident memory, in MB."""
    source, target = scratch("source.parquet"), scratch("target.parquet")
    nock.parquet.write_table(table, source, row_group_size=100_000)
    return command_peak("convert", source, "-o", target)


def memory():
    whole = in_each_engine("lineitem")[0]
    small, large = map(conversion_peak, (whole.slice(0, whole.num_rows // 10), whole))
    return f"{small:.0f} MB for a tenth of lineitem, {large:.0f} MB for all of it"


CASES = [(name, codec) for name in TABLES for codec in LEVELS]
ROWS = {
    f"{job.__name__} {name}, {codec} Parquet": partial(job, name, codec)
    for job in (read, write)
    for name, codec in CASES
}
NOTES = {f"Size of {name} as {codec} Parquet": partial(sizes, name, codec) for name, codec in CASES}
NOTES["Peak memory of `nock convert` from Parquet"] = memory
