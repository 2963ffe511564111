"""Dask frames from and to Parquet files."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
from collections.abc import Collection, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import dask
import dask.dataframe as dd
import pandas as pd
from dask.dataframe.utils import clear_known_categories

import nock
from nock import _core
from nock._io import storage_settings
from nock._scan import _is_predicate, as_condition, name_list
from nock.pandas import _files
from nock.pandas._tables import to_frame
from nock.parquet import ParquetDataset
from nock.parquet._partitioned import _files_in
from nock.parquet._settings import with_index

_FOOTERS_AT_ONCE = 8


def _absolute(path: Any) -> str:
    """Workers may have another working folder."""
    text = os.path.expanduser(os.fsdecode(path))
    return text if "://" in text or not text else os.path.abspath(text)


@dataclass
class _Reading:
    """What all the partitions of one read share."""

    schema: Any
    keys: Collection[str]
    contiguous: bool | None
    keep_dtypes: bool

    def frame(self, table: Any) -> Any:
        return to_frame(table, self.schema, self.contiguous, self.keep_dtypes, self.keys)


@dataclass
class _Part:
    fragment: Any
    labels: range | None  # unless the file holds the index
    modified: int | None  # so that a file that is written again gets new keys


def _read_part(part: _Part, reading: _Reading, index_name: Any, *, columns: list[Any]) -> Any:
    names = with_index(_files.field_names(columns), reading.schema, True)
    frame = reading.frame(part.fragment.to_table(reading.schema, names))
    if part.labels is not None:
        frame.index = pd.RangeIndex.from_range(part.labels, index_name)
    return frame


def _may_match(dataset: Any, filters: Any) -> list[bool]:
    """For each file, whether the names of its folders allow a row that passes."""
    keys, values = _files.partition_keys(dataset), dataset._paths._files["partition"]
    if isinstance(filters, list | tuple):
        alternatives = [filters] if _is_predicate(filters[0]) else filters
        filters = [[each for each in terms if each[0] in keys] for terms in alternatives]
        filters = filters if all(filters) else None
    # A file's own column of the same name has the last word.
    is_own = any(not isinstance(dataset.schema.field(k).type, nock.DictionaryType) for k in keys)
    if keys and filters is not None and not is_own:
        table = nock.table([*values.flatten(), nock.arange(0, len(values))], [*keys, "="])
        with contextlib.suppress(nock.ArrowException):  # the condition needs other columns
            kept = set(table.filter(as_condition(filters))["="].to_pylist())
            return [place in kept for place in range(len(values))]
    return [True] * len(values)


def _in_order(fragments: list[Any]) -> list[Any]:
    """Within a folder, part.2 comes before part.10."""

    def numbered(fragment: Any) -> list[Any]:
        pieces = re.split("([0-9]+)", fragment.path)
        return [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)]

    folders = itertools.groupby(fragments, lambda fragment: os.path.dirname(fragment.path))
    return [each for _, files in folders for each in sorted(files, key=numbered)]


def _merged_schema(dataset: Any, fragments: list[Any]) -> Any:
    """As a whole read merges them, with the partition columns last."""
    first, keys = dataset.schema, _files.partition_keys(dataset)
    own = first._with_fields(each for each in first if each.name not in keys)
    others = (each.metadata.schema.to_arrow_schema() for each in fragments)
    merged = nock.unify_schemas([own, *others], promote_options="permissive")
    fields = [*merged, *(first.field(key) for key in keys if key not in merged.names)]
    return first._with_fields(each.with_nullable(True) for each in fields)


def _labels(schema: Any, count: int) -> range | None:
    """The index that a whole read would give `count` rows, unless the files hold one."""
    levels = (schema.pandas_metadata or {}).get("index_columns", [])
    if any(isinstance(level, str) for level in levels):
        return None
    stored = (range(each["start"], each["stop"], each["step"]) for each in levels)
    return next((each for each in stored if len(each) == count), range(count))


def read_parquet(
    path: Any,
    columns: Iterable[Any] | None = None,
    *,
    filters: Any = None,
    contiguous: bool | None = None,
    keep_dtypes: bool = True,
    storage_options: Mapping[str, Any] | None = None,
    **options: Any,
) -> Any:
    """As `nock.pandas.read_parquet`, with a partition for each row group that has rows.

    Only the footers are read now. Each task then reads the columns that the computation uses.
    """
    paths = list(map(_absolute, path if isinstance(path, list | tuple) else [path]))
    dataset = ParquetDataset(paths, filters=filters, storage_options=storage_options, **options)
    everything = dataset.fragments
    fragments = list(itertools.compress(everything, _may_match(dataset, filters)))
    fragments = fragments if len(everything) == len(paths) else _in_order(fragments)
    with ThreadPoolExecutor(_FOOTERS_AT_ONCE) as pool:
        footers = list(pool.map(lambda fragment: fragment.metadata, fragments))
    is_given = options.get("schema") is not None
    schema = dataset.schema if is_given else _merged_schema(dataset, fragments)
    reading = _Reading(schema, _files.partition_keys(dataset), contiguous, keep_dtypes)

    labels = None if filters is not None else _labels(schema, sum(f.num_rows for f in footers))
    parts, start = [], 0
    for fragment, footer in zip(fragments, footers):
        modified = None if "://" in fragment.path else os.stat(fragment.path).st_mtime_ns
        for group in fragment.split_by_row_group():
            end = start + footer.row_group(*group.row_group_ids).num_rows
            if end > start:
                parts.append(_Part(group, labels[start:end] if labels else None, modified))
            start = end

    # Reading no row groups checks the columns and the filters now.
    nothing = everything[0].subset(row_group_ids=[])
    names = with_index(_files.field_names(columns), schema, True)
    meta = clear_known_categories(reading.frame(nothing.to_table(schema, names)))
    if labels is not None:
        levels = (schema.pandas_metadata or {}).get("index_columns")
        meta.index.name = levels[0].get("name") if levels else None
    divisions = None
    if labels and labels.step > 0:
        divisions = (*(part.labels[0] for part in parts if part.labels), labels[-1])
    with dask.config.set({"dataframe.convert-string": False}):
        return dd.from_map(
            _read_part,
            parts or [_Part(nothing, None, None)],
            args=[reading, meta.index.name],
            meta=meta,
            divisions=divisions,
            label="nock-read-parquet",
        )


def _write_part(frame: Any, root: str, number: int, index: bool, options: dict[str, Any]) -> None:
    if options["partition_cols"]:
        options = options | {"basename_template": f"part.{number:06}.{{i}}.parquet"}
        _files.to_parquet(frame, root, index=index, **options)
    else:
        _files.to_parquet(frame, f"{root}part.{number:06}.parquet", index=index, **options)


def _remove(paths: list[bytes], storage: Mapping[str, Any], *_written: None) -> None:
    for path in paths:
        _core.path_remove(path, storage)


def to_parquet(
    frame: Any,
    path: Any,
    *,
    write_index: bool = True,
    partition_on: Iterable[Any] | str | None = None,
    append: bool = False,
    overwrite: bool = False,
    compute: bool = True,
    storage_options: Mapping[str, Any] | None = None,
    **options: Any,
) -> Any:
    """Writes a file for each partition into a folder, or into its `partition_on` folders.

    A folder that holds data needs `append`, or `overwrite`, which removes the older files once all
    the new ones are complete. Without `compute`, it gives a delayed value that does the writing.
    The other keywords are those of `nock.parquet.write_table`.
    """
    if append and overwrite:
        raise ValueError("give append or overwrite, not both")
    if not (root := _absolute(path)):
        raise ValueError("the path is empty")
    root = root.rstrip("/") + "/"
    storage = storage_settings(storage_options) | {"create_folders": True}
    older = [each for each, _ in _files_in(root, storage)]
    if older and not (append or overwrite):
        raise FileExistsError(f"{root} holds data: give append=True or overwrite=True")
    if overwrite and (others := [each for each in older if not each.endswith(b".parquet")]):
        raise FileExistsError(f"overwrite would remove {os.fsdecode(others[0])}, not a .parquet")

    numbers = (re.match(rb"part\.([0-9]+)\.", os.path.basename(each)) for each in older)
    first = 1 + max((int(match[1]) for match in numbers if match), default=-1)
    keys = [partition_on] if isinstance(partition_on, str) else name_list(partition_on or ())
    options |= {"partition_cols": keys, "storage_options": storage}
    written = [
        dask.delayed(_write_part)(part, root, number, bool(write_index), options)
        for number, part in enumerate(frame.to_delayed(), first)
    ]
    done = dask.delayed(_remove)(older if overwrite else [], storage, *written)
    return done.compute() if compute else done
