"""Any number of Parquet files as one table."""

from __future__ import annotations

import functools
import os

import nock
from nock import _core
from nock._scan import as_condition, column_choice, packed, read_narrowed
from nock._schema import as_schema
from nock.dataset import Dataset, _find
from nock.parquet._file import open_file
from nock.parquet._metadata import FileMetaData
from nock.parquet._settings import Settings, with_index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from nock._schema import Schema
    from nock._table import RecordBatch, Table

__all__ = ["ParquetDataset", "ParquetFileFragment", "read_pandas", "read_table"]


def _with_dictionaries(files: RecordBatch) -> RecordBatch:
    """Here pyarrow makes partition columns dictionaries."""
    keys = files["partition"]
    if not keys.type.num_fields:
        return files
    encoded = [values.dictionary_encode() for values in keys.flatten()]
    names = [each.name for each in keys.type]
    return files.set_column(2, "partition", nock.StructArray.from_arrays(encoded, names))


def _conformed(table: Table, schema: Schema) -> Table:
    names = table.column_names
    columns = [table[name] if name in names else nock.nulls(len(table)) for name in schema.names]
    return nock.table(columns, schema.names).cast(schema)


class ParquetDataset:
    """A file, a folder, a pattern or a list of those. The keywords are those of `read_table`."""

    def __init__(
        self,
        path_or_paths: Any,
        filesystem: None = None,
        schema: Any = None,
        *,
        filters: Any = None,
        partitioning: str | None = "hive",
        **options: Any,
    ) -> None:
        self._settings = settings = Settings(filesystem=filesystem, **options)
        self._declared = None if schema is None else as_schema(schema)
        self._where = as_condition(filters)
        is_list = isinstance(path_or_paths, list | tuple)
        sources = list(path_or_paths) if is_list else [path_or_paths]

        # Paths are opened as they are read, and other sources now.
        self._paths: Dataset | None = None
        self._opened: list[_core.Handle] = []
        if all(isinstance(each, str | os.PathLike) for each in sources):
            files = _with_dictionaries(_find(sources, partitioning, settings.storage))
            opening = "parquet", settings.storage, settings.reading
            self._paths = Dataset(files, self._declared, *opening)
        else:
            self._opened = [open_file(each, settings) for each in sources]

    @property
    def schema(self) -> Schema:
        """The one that was given; or the first file's, and then the partition columns."""
        if self._declared is not None:
            return self._declared
        return (
            self._paths.schema if self._paths else _core.parquet_file_contents(self._opened[0])[0]
        )

    @property
    def files(self) -> list[str]:
        """The path or URL of each file."""
        return self._paths.files if self._paths else []

    @property
    def fragments(self) -> list[ParquetFileFragment]:
        """One for each of `files`. Only the first file is opened, for the schema."""
        if not self._paths:
            return []
        files, schema = self._paths._files, self.schema
        if len(files) > 1 and self._declared is None:
            schema = schema._with_fields(each.with_nullable(True) for each in schema)
        each_file = (self._paths._of(files.take([i]), schema) for i in range(len(files)))
        return [ParquetFileFragment(each, self._settings, self._where) for each in each_file]

    def read(
        self,
        columns: Iterable[str] | None = None,
        use_threads: bool = True,
        use_pandas_metadata: bool = False,
        memory_pool: None = None,
    ) -> Table:
        """The rows that pass the filters. Where the files' schemas differ, they are merged."""
        names = column_choice(columns)
        if use_pandas_metadata:
            names = with_index(names, self.schema, True)
        if self._paths:
            return self._paths.to_table(names, self._where)
        tables = [read_narrowed(self._reader(each), names, self._where) for each in self._opened]
        if len(tables) == 1:
            return tables[0]
        return nock.concat_tables(tables, promote_options="permissive")

    def _reader(self, file: _core.Handle) -> _core.Handle:
        reader = _core.parquet_file_read(file, None)
        if self._declared is None:
            return reader
        return _core.reader_from_table(_conformed(_core.reader_read_all(reader), self._declared), 0)

    def read_pandas(self, **kwargs: Any) -> Table:
        """As `read`, with the columns of a frame's index too."""
        return self.read(use_pandas_metadata=True, **kwargs)


class ParquetFileFragment:
    """Some row groups of one file of a dataset, with its schema and filters. It can be pickled."""

    def __init__(
        self, file: Dataset, settings: Settings, where: Any, row_groups: list[int] | None = None
    ) -> None:
        self._file, self._settings = file, settings
        self._where, self._row_groups = where, row_groups
        self.path = file.files[0]
        self.size: int | None = file._files["size"][0].as_py()
        self.partition_values: dict[str, Any] = file._files["partition"][0].as_py()

    @functools.cached_property
    def metadata(self) -> FileMetaData:
        """The footer of the whole file."""
        return FileMetaData(open_file(self.path, self._settings))

    @property
    def row_group_ids(self) -> list[int]:
        """The positions of the fragment's row groups in its file."""
        if self._row_groups is None:
            return list(range(self.metadata.num_row_groups))
        return list(self._row_groups)

    @property
    def num_row_groups(self) -> int:
        """How many row groups the fragment has."""
        return len(self.row_group_ids)

    def subset(self, *, row_group_ids: Iterable[int]) -> ParquetFileFragment:
        """A fragment of some of these row groups."""
        return ParquetFileFragment(self._file, self._settings, self._where, list(row_group_ids))

    def split_by_row_group(self) -> list[ParquetFileFragment]:
        """A fragment for each row group."""
        return [self.subset(row_group_ids=[index]) for index in self.row_group_ids]

    def to_table(
        self, schema: Any = None, columns: Iterable[str] | None = None, filter: Any = None
    ) -> Table:
        """With the partition columns. `schema` and `filter` replace the dataset's."""
        file = self._file
        if schema is not None:
            file = file._of(file._files, as_schema(schema))
        reader = file._reader(None if self._row_groups is None else packed(self._row_groups))
        return read_narrowed(reader, columns, self._where if filter is None else filter)

    def __repr__(self) -> str:
        return f"<nock.parquet.ParquetFileFragment path={self.path} {self.partition_values}>"


def read_table(
    source: Any,
    *,
    columns: Iterable[str] | None = None,
    use_threads: bool = True,
    schema: Any = None,
    use_pandas_metadata: bool = False,
    filters: Any = None,
    partitioning: str | None = "hive",
    **options: Any,
) -> Table:
    """Reads a path, a folder, a pattern, a URL, bytes, a binary file, or a list of those.

    `filters` is a list of `(column, operator, value)` that must all hold, a list of such lists of
    which one must, a `nock.compute.Expression`, or the text of a condition. Only the files, row
    groups and pages that can hold a match are read, and of those only `columns`.

    Folders named `key=value` become columns, unless `partitioning` is None. With a `schema`, each
    file is cast to it, by name. The other keywords are `read_dictionary`, `memory_map`,
    `coerce_int96_timestamp_unit`, `page_checksum_verification`, `arrow_extensions_enabled` and
    `storage_options`.
    """
    dataset = ParquetDataset(
        source, schema=schema, filters=filters, partitioning=partitioning, **options
    )
    return dataset.read(columns, use_threads, use_pandas_metadata)


def read_pandas(source: Any, columns: Iterable[str] | None = None, **kwargs: Any) -> Table:
    """`read_table`, which also reads the columns that hold a pandas index."""
    return read_table(source, columns=columns, use_pandas_metadata=True, **kwargs)
