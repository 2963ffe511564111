"""Any number of files, in any format that nock reads, as one table."""

from __future__ import annotations

import functools
import os

from nock import _core
from nock._errors import ArrowNotImplementedError, ArrowTypeError
from nock._expression import Expression, field, scalar
from nock._io import path_bytes, storage_settings
from nock._reader import RecordBatchReader
from nock._scan import column_choice, narrowed, read_narrowed
from nock._schema import as_schema

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping
    from typing import Any

    from nock._schema import Schema
    from nock._table import RecordBatch, Table

__all__ = ["Dataset", "Expression", "dataset", "field", "scalar"]

# pyarrow's names for formats. The content tells an IPC file from a stream.
_FORMATS = {"ipc": None, "feather": None, "arrow": None, "json": "jsonl"}


class Dataset:
    """A list of files, which `dataset` makes. Each scan opens those that its filter may match.

    A `filter` is anything that `nock.parquet.read_table` takes as `filters`. `columns` are names,
    or a dict of an expression for each name.
    """

    def __init__(
        self,
        files: RecordBatch,
        schema: Schema | None,
        format: str | None,
        storage: Mapping[str, Any],
        reading: Mapping[str, Any],
    ) -> None:
        self._files, self._declared = files, schema
        self._opening = format, storage, reading

    def _reader(self, row_groups: bytes | None = None, unify: bool = False) -> _core.Handle:
        options = {"unify": unify}
        return _core.files_read(self._files, self._declared, row_groups, options, *self._opening)

    def _of(self, files: RecordBatch, schema: Schema | None) -> Dataset:
        return Dataset(files, schema, *self._opening)

    @functools.cached_property
    def schema(self) -> Schema:
        """The one that was given; or the first file's, and then the partition columns."""
        return _core.reader_schema(self._of(self._files.slice(0, 1), self._declared)._reader())

    @property
    def files(self) -> list[str]:
        """The path or URL of each file."""
        return list(map(os.fsdecode, self._files["path"].to_pylist()))

    def to_table(
        self, columns: Iterable[str] | None = None, filter: Any = None, *, use_threads: bool = True
    ) -> Table:
        """Where the files' schemas differ and none was given, they are merged."""
        names = column_choice(columns)
        if self._declared is not None or len(self._files) == 1:
            return read_narrowed(self._reader(), names, filter)
        try:
            table = read_narrowed(self._reader(), names, filter)
        except ArrowTypeError as error:
            if "the option unify" not in str(error):
                raise
        else:
            return table if isinstance(names, dict) else self._as_strict_as_first(table)
        return read_narrowed(self._reader(unify=True), names, filter)

    def _as_strict_as_first(self, table: Table) -> Table:
        """A stream of files must allow nulls anywhere, but a table knows where it has none."""
        required = {each.name for each in self.schema if not each.nullable}
        if not required:
            return table
        fields = [
            each.with_nullable(False) if each.name in required and not column.null_count else each
            for each, column in zip(table.schema, table.itercolumns())
        ]
        return table._create(table.schema._with_fields(fields), len(table), table.columns)

    def _stream(
        self, columns: Iterable[str] | None, filter: Any, **clauses: Any
    ) -> RecordBatchReader:
        return RecordBatchReader._over(narrowed(self._reader(), columns, filter, **clauses))

    def to_batches(
        self,
        columns: Iterable[str] | None = None,
        filter: Any = None,
        batch_size: int | None = None,
        *,
        use_threads: bool = True,
    ) -> Iterator[RecordBatch]:
        """In bounded memory. Files whose schemas differ need `unify`, or a schema."""
        batches = self._stream(columns, filter)
        if batch_size is None:
            return batches
        if batch_size < 1:
            raise ValueError("batch_size must be positive")
        return (
            batch.slice(start, batch_size)
            for batch in batches
            for start in range(0, len(batch), batch_size)
        )

    def head(
        self, num_rows: int, columns: Iterable[str] | None = None, filter: Any = None
    ) -> Table:
        """The first `num_rows` rows that pass `filter`."""
        return self._stream(columns, filter, limit=num_rows).read_all()

    def count_rows(self, filter: Any = None) -> int:
        """How many rows pass `filter`, or how many there are."""
        count: int = self._stream(None, filter, agg="count(*)").read_all()[0][0].as_py()
        return count

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._stream(None, None).__arrow_c_stream__(requested_schema)

    def __repr__(self) -> str:
        return f"<nock.dataset.Dataset of {len(self._files)} files>"


def _find(source: Any, partitioning: str | None, storage: Mapping[str, Any]) -> RecordBatch:
    """The library's list of files, with partition values only if they are asked for."""
    if partitioning not in ("hive", None):
        raise ValueError(f'partitioning is "hive" or None, not {partitioning!r}')
    paths = source if isinstance(source, list | tuple) else [source]
    files = _core.files_find(tuple(map(path_bytes, paths)), storage)
    if partitioning:
        return files
    return files.set_column(2, "partition", files.select([]).to_struct_array())


def dataset(
    source: Any,
    schema: Any = None,
    format: str | None = None,
    filesystem: None = None,
    partitioning: str | None = None,
    *,
    unify: bool = False,
    storage_options: Mapping[str, Any] | None = None,
    **options: Any,
) -> Dataset:
    """Lists the files of a path, a folder, a pattern, a URL, or a list of those.

    Without a `format`, each file's content decides. `options` are that format's, as
    `nock --input-option` takes them. With `partitioning="hive"`, folders named key=value become
    columns. Files are cast to `schema`, by name; `unify` opens them all now, and merges theirs.
    """
    if filesystem is not None:
        raise ArrowNotImplementedError("nock has no filesystems: give a URL, and storage_options")
    storage = storage_settings(storage_options)
    files = _find(source, partitioning, storage)
    declared = None if schema is None else as_schema(schema)
    found = Dataset(files, declared, format and _FORMATS.get(format, format), storage, options)
    return found._of(files, _core.reader_schema(found._reader(unify=True))) if unify else found
