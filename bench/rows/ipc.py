"""Arrow IPC files with zstd at level 1, read and written. nock validates what it reads. DuckDB
has no reader or writer of its own."""

from functools import cache, partial

import polars as pl
import pyarrow as pa

import nock
from harness import Row, on_polars
from real_data import flights, lineitem, scratch, without_views

BATCH_ROWS = 1 << 17


@cache
def table_named(name):
    table = flights() if name == "flights" else without_views(lineitem(2_000_000))
    return pa.Table.from_batches(table.combine_chunks().to_batches(BATCH_ROWS))


def write_with(module, table, name):
    options = module.IpcWriteOptions(compression="zstd")
    with module.new_file(scratch(name), table.schema, options=options) as writer:
        writer.write_table(table)
    return scratch(name)


def read_with(module, path):
    return module.open_file(path).read_all()


def read(name):
    path = write_with(pa.ipc, table_named(name), "source.arrow")
    return Row(
        lambda: read_with(nock.ipc, path),
        lambda: read_with(pa.ipc, path),
        lambda: pl.read_ipc(path),
    )


def write(name):
    table = table_named(name)
    ours = nock.table(table)

    def polars(frame):
        frame.write_ipc(scratch("polars.arrow"), compression="zstd")
        return scratch("polars.arrow")

    return Row(
        lambda: write_with(nock.ipc, ours, "nock.arrow"),
        lambda: write_with(pa.ipc, table, "pyarrow.arrow"),
        on_polars(polars, table),
        normalise=partial(read_with, pa.ipc),
    )


ROWS = {
    f"{job.__name__} {name}, zstd IPC": partial(job, name)
    for job in (read, write)
    for name in ("lineitem", "flights")
}
