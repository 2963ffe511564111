"""The flights and TPC-H's lineitem, and a folder for the files that rows read and write."""

import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import pyarrow.parquet

import data
from flights import load_flights as flights
from paths import BUILD_DIR

__all__ = ["flights", "lineitem", "lineitem_file", "scratch", "without_views"]


def lineitem_file():
    """6 million rows. The generator's file is kept in the build folder."""
    folder = BUILD_DIR / "tpch" / "1"
    if not (folder / "lineitem.parquet").exists():
        generator = Path(sys.executable).with_name("tpchgen-cli")
        arguments = ["parquet", "--scale-factor=1", "--tables=lineitem", "--quiet"]
        subprocess.run([generator, *arguments, f"--output-dir={folder}"], check=True)
    return folder / "lineitem.parquet"


@cache
def whole_lineitem():
    return pyarrow.parquet.read_table(lineitem_file())


@cache
def lineitem(rows=None):
    """All of it or its first rows. A condition that wants more gets some of them twice."""
    whole = whole_lineitem()
    rows = data.size(rows or len(whole))
    return (whole if rows <= len(whole) else pyarrow.concat_tables([whole, whole])).slice(0, rows)


def without_views(table):
    """pyarrow has few functions for string views, and writes a slice's with all of their data."""
    views = (pyarrow.string_view(), pyarrow.binary_view())
    fields = [f.with_type(pyarrow.string()) if f.type in views else f for f in table.schema]
    return table.cast(pyarrow.schema(fields))


@cache
def scratch_folder():
    return tempfile.TemporaryDirectory()


def scratch(name):
    """A path that is removed when the benchmark ends."""
    return str(Path(scratch_folder().name, name))
