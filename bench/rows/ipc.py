"""Arrow IPC files with zstd at level 1 or with lz4, read and written. nock validates what it
reads. DuckDB has no reader or writer of its own."""

from functools import cache, partial

import numpy as np
import polars as pl
import pyarrow as pa

import nock
from harness import Row, on_polars
from real_data import flights, lineitem, scratch, without_views

BATCH_ROWS = 1 << 17


@cache
def table_named(name):
    random = np.random.default_rng(1)
    if name == "one batch of integers":
        return pa.table({"n": random.integers(0, 1_000_000, 4_000_000)})
    if name == "one batch of floats":
        return pa.table({f"x{i}": random.random(1_000_000) for i in range(3)})
    table = flights() if name == "flights" else without_views(lineitem(2_000_000))
    return pa.Table.from_batches(table.combine_chunks().to_batches(BATCH_ROWS))


def write_with(module, table, name, codec):
    options = module.IpcWriteOptions(compression=codec)
    with module.new_file(scratch(name), table.schema, options=options) as writer:
        writer.write_table(table)
    return scratch(name)


def read_with(module, path):
    return module.open_file(path).read_all()


def read(name, codec):
    path = write_with(pa.ipc, table_named(name), "source.arrow", codec)
    return Row(
        lambda: read_with(nock.ipc, path),
        lambda: read_with(pa.ipc, path),
        lambda: pl.read_ipc(path),
    )


def write(name, codec):
    table = table_named(name)
    ours = nock.table(table)

    def polars(frame):
        frame.write_ipc(scratch("polars.arrow"), compression=codec)
        return scratch("polars.arrow")

    return Row(
        lambda: write_with(nock.ipc, ours, "nock.arrow", codec),
        lambda: write_with(pa.ipc, table, "pyarrow.arrow", codec),
        on_polars(polars, table),
        normalise=partial(read_with, pa.ipc),
    )


CASES = [
    ("lineitem", "zstd"),
    ("flights", "zstd"),
    ("one batch of integers", "zstd"),
    ("one batch of floats", "zstd"),
    ("flights", "lz4"),
]
ROWS = {
    f"{job.__name__} {name}, {codec} IPC": partial(job, name, codec)
    for job in (read, write)
    for name, codec in CASES
}
