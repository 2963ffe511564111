"""Writing a table as a tree of key=value folders."""

from __future__ import annotations

import os
from typing import NamedTuple

import nock
from nock import _core
from nock._errors import ArrowInvalid
from nock._io import path_bytes, storage_settings
from nock._scan import name_list
from nock.parquet._file import read_metadata
from nock.parquet._write import write_table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping
    from typing import Any

    from nock._table import Table
    from nock.parquet._metadata import FileMetaData

__all__ = ["write_to_dataset"]

_NULL = "__HIVE_DEFAULT_PARTITION__"
_BEHAVIORS = "overwrite_or_ignore", "error", "delete_matching"


class WrittenFile(NamedTuple):
    path: str
    metadata: FileMetaData
    size: int


def _folder(key: str, text: str | None) -> str:
    from urllib.parse import quote

    if text == _NULL:
        raise ArrowInvalid(f'column "{key}" holds {_NULL}, which would be read back as a null')
    name = f"{quote(key, safe='')}={_NULL if text is None else quote(text, safe='')}"
    # Readers pass over a name that starts with a dot.
    return f"%2E{name[1:]}" if name[0] == "." else name


def _without_bounds(table: Table) -> Table:
    """A RangeIndex would label rows in the order of their folders. One with a name is data."""
    import json

    described = table.schema.pandas_metadata or {}
    level = next(iter(described.get("index_columns", ())), None)
    if not isinstance(level, dict):
        return table
    name, labels = level["name"], range(level["start"], level["stop"], level["step"])
    described["index_columns"] = []
    if name is not None and len(labels) == len(table):
        is_free = isinstance(name, str) and name not in table.column_names
        field = name if is_free else "__index_level_0__"
        table = table.append_column(field, nock.array(labels, nock.int64()))
        described["index_columns"] = [field]
        types = {"pandas_type": "int64", "numpy_type": "int64", "metadata": None}
        described["columns"].append({"name": name, "field_name": field, **types})
    metadata = {**(table.schema.metadata or {}), b"pandas": json.dumps(described).encode()}
    return table.replace_schema_metadata(metadata)


def _partitions(table: Table, keys: list[str]) -> Iterator[tuple[str, Table]]:
    """Each folder, and its rows in their order. All the names are settled before the first."""
    if not keys:
        yield "", table
        return
    table = _without_bounds(table)
    rest = table.drop_columns(keys)
    if not rest.num_columns:
        raise ValueError("no column is left to write outside the partition columns")
    if "" in keys or len(set(keys)) < len(keys):
        raise ValueError(f"partition columns must have names, and differ: {keys}")
    compute: Any = nock.compute
    numbers = compute.cumulative_sum(nock.repeat(1, len(table)), start=-1)
    labels = [str(place) for place in range(len(keys))]
    numbered = nock.table([*(table[key] for key in keys), numbers], [*labels, "row"])
    groups = numbered.group_by(labels).aggregate([("row", "list")])
    texts = zip(*(groups[label].cast(nock.string()).to_pylist() for label in labels))
    folders = ["".join(f"{_folder(*pair)}/" for pair in zip(keys, values)) for values in texts]

    # One take for all, since each must look at every chunk.
    in_groups = rest.take(compute.list_flatten(groups["row_list"]))
    start = 0
    for folder, count in zip(folders, compute.list_value_length(groups["row_list"]).to_pylist()):
        yield folder, in_groups.slice(start, count)
        start += count


def _files_in(folder: str, storage: Mapping[str, Any]) -> list[tuple[bytes, int]]:
    try:
        found = _core.files_find((os.fsencode(folder),), storage)
    except FileNotFoundError:
        return []
    files = zip(found["path"].to_pylist(), found["size"].to_pylist())
    return [(path, size) for path, size in files if size is not None]


def write_to_dataset(
    table: Any,
    root_path: Any,
    partition_cols: Iterable[str] | None = None,
    filesystem: None = None,
    schema: Any = None,
    partitioning: None = None,
    basename_template: str | None = None,
    use_threads: bool | None = None,
    file_visitor: Callable[[WrittenFile], object] | None = None,
    existing_data_behavior: str | None = None,
    *,
    metadata_collector: list[FileMetaData] | None = None,
    storage_options: Mapping[str, Any] | None = None,
    **options: Any,
) -> None:
    """Writes a file for each distinct value of `partition_cols`, in folders named key=value.

    Each call makes new file names, unless `basename_template` gives one with `{i}` in it.
    `existing_data_behavior` is "overwrite_or_ignore", "error" if `root_path` holds data, or
    "delete_matching" to remove the older data of each folder once its new file is complete.
    The other keywords are those of `write_table`.
    """
    behavior = existing_data_behavior or _BEHAVIORS[0]
    if behavior not in _BEHAVIORS:
        raise ValueError(f"existing_data_behavior is one of {_BEHAVIORS}, not {behavior!r}")
    if partitioning is not None:
        raise NotImplementedError("name the columns of key=value folders in partition_cols")
    template = basename_template or f"{os.urandom(16).hex()}-{{i}}.parquet"
    if "{i}" not in template or "/" in template:
        raise ArrowInvalid(f"basename_template must hold {{i}} and no slash: {template!r}")
    root = os.fsdecode(path_bytes(root_path))
    if not root:
        raise ValueError("root_path is empty")
    root = root.rstrip("/") + "/"
    storage = storage_settings(storage_options) | {"create_folders": True}
    if behavior == "error" and _files_in(root, storage):
        raise ArrowInvalid(f"{root} holds data, and existing_data_behavior is 'error'")

    for folder, rows in _partitions(
        nock.table(table, schema=schema), name_list(partition_cols or ())
    ):
        name = template.replace("{i}", "0")
        # A file:// URL is decoded before it is opened.
        escape = "%25" if root.lower().startswith("file://") else "%"
        place = root + folder.replace("%", escape)
        path = place + name.replace("%", escape)
        older = _files_in(place, storage) if behavior == "delete_matching" else []
        write_table(rows, path, filesystem=filesystem, storage_options=storage, **options)
        if older:
            for each in dict(older).keys() - dict(_files_in(path, storage)).keys():
                _core.path_remove(each, storage)
        if file_visitor is None and metadata_collector is None:
            continue
        metadata = read_metadata(path, storage_options=storage)
        if metadata_collector is not None:
            metadata_collector.append(metadata)
        if file_visitor is not None:
            file_visitor(WrittenFile(path, metadata, _files_in(path, storage)[0][1]))
