"""Record batches and tables."""

from __future__ import annotations

import nock
from nock import _capsules, _core
from nock._array import total_buffer_size
from nock._construct import as_array, as_column, chunked_array
from nock._handle import load
from nock._schema import Field, Schema, as_field, as_schema
from nock._tabular import Tabular
from nock._types import DataType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from nock._array import Array
    from nock._chunked import ChunkedArray
    from nock._reader import RecordBatchReader
    from nock._statistics import Statistics

__all__ = ["RecordBatch", "Table"]


class RecordBatch(Tabular, _capsules.ArrayProducer, kind="B"):
    """A schema and an array for each field. `record_batch` makes one."""

    @property
    def statistics(self) -> Statistics:
        """The row count, and what the columns carry."""
        return _core.batch_statistics(self)

    def with_statistics(self, statistics: Statistics | None = None) -> RecordBatch:
        """The same batch carrying `statistics`, which are computed if none are given."""
        attached = nock.Statistics.compute(self) if statistics is None else statistics
        return _core.batch_with_statistics(self, attached)

    def serialize(self, memory_pool: None = None) -> nock.Buffer:
        """The batch and its dictionaries as IPC messages, for `ipc.read_record_batch`."""
        return nock.ipc._batch_messages(self)

    def to_struct_array(self) -> Array:
        return _core.batch_to_struct(self)

    def get_total_buffer_size(self) -> int:
        """The bytes of all the buffers that the batch keeps alive, used or not."""
        return total_buffer_size(self.columns)

    def _column(self, index: int) -> Array:
        return _core.batch_column(self, index)

    @staticmethod
    def _as_column(data: Any, type: DataType | None, validation: str | None = None) -> Array:
        return as_array(data, type, validation)

    @classmethod
    def _create(cls, schema: Schema, length: int, columns: Iterable[Any]) -> Any:
        return _core.batch_create(schema, length, tuple(columns))

    def _export_parts(self) -> tuple[Schema, Array]:
        return self.schema, self.to_struct_array()

    def _export_stream(self, device: bool) -> object:
        return Table.from_batches([self])._export_stream(device)


class Table(Tabular, kind="L"):
    """A schema and a chunked array for each field. `table` makes one."""

    @staticmethod
    def from_batches(batches: Iterable[Any], schema: Any = None) -> Table:
        """The batches become the chunks, without copies."""
        shared = tuple(map(nock.record_batch, batches))
        if schema is None and not shared:
            raise ValueError("give a schema, or at least one batch")
        return _core.table_from_batches(
            shared[0].schema if schema is None else as_schema(schema), shared
        )

    def to_reader(self, max_chunksize: int | None = None) -> RecordBatchReader:
        """The rows as batches, cut where any column's chunk ends and after `max_chunksize`."""
        if max_chunksize is not None and max_chunksize <= 0:
            raise ValueError("max_chunksize must be positive")
        return nock.RecordBatchReader._over(_core.reader_from_table(self, max_chunksize or 0))

    def to_batches(self, max_chunksize: int | None = None) -> list[RecordBatch]:
        """What `to_reader` gives, as a list."""
        return list(self.to_reader(max_chunksize))

    def to_struct_array(self, max_chunksize: int | None = None) -> ChunkedArray:
        structs = tuple(batch.to_struct_array() for batch in self.to_reader(max_chunksize))
        return _core.chunked_create(_core.datum_type(self), structs)

    def combine_chunks(self, memory_pool: None = None) -> Table:
        """Copies each column into as few chunks as its offsets allow."""
        return _core.table_combine(self)

    def split_by(self, keys: int | str | Iterable[int | str], parts: int) -> list[Table]:
        """Divides the rows, in their order, among `parts` tables by `compute.key_group` of the key
        columns. A key goes to the same part in every process and release."""
        chosen = [keys] if isinstance(keys, int | str) else keys
        indices = nock.array([self.schema._position(key) for key in chosen], nock.int64())
        return _core.table_split(self, indices, parts)

    def unify_dictionaries(self, memory_pool: None = None) -> Table:
        """The same table with the same dictionaries in every chunk of a column."""
        return self._create(
            self.schema, len(self), map(_core.chunked_unify_dictionaries, self.columns)
        )

    def flatten(self, memory_pool: None = None) -> Table:
        """Makes a column of each field of the struct columns."""
        named = self._named_columns()
        return self._rebuild(
            [pair for was, column in named for pair in zip(was.flatten(), column.flatten())]
        )

    def join(
        self,
        right_table: Any,
        keys: str | Iterable[str],
        right_keys: str | Iterable[str] | None = None,
        join_type: str = "left outer",
        left_suffix: str | None = None,
        right_suffix: str | None = None,
        coalesce_keys: bool = True,
        use_threads: bool = True,
    ) -> Table:
        """Pairs the rows whose keys are equal. A null key matches nothing.

        `join_type` is "inner", "full outer", or "left" or "right" with "outer", "semi" or "anti".
        The suffixes go on the names that both sides have. With `coalesce_keys`, each key appears
        once. Rows keep the order of the left table, or of the right one in a "right" join.
        """
        keys = keys if isinstance(keys, str) else list(keys)
        result: Table = load("_join").join(
            (self, nock.table(right_table)),
            (keys, keys if right_keys is None else right_keys),
            join_type,
            (left_suffix, right_suffix),
            coalesce_keys,
        )
        return result

    def drop(self, columns: str | Iterable[str]) -> Table:
        """The same as `drop_columns`."""
        return self.drop_columns(columns)

    def get_total_buffer_size(self) -> int:
        """The bytes of all the buffers that the table keeps alive, used or not."""
        return total_buffer_size(chunk for column in self.columns for chunk in column.chunks)

    def _column(self, index: int) -> ChunkedArray:
        return _core.table_column(self, index)

    @staticmethod
    def _as_column(data: Any, type: DataType | None, validation: str | None = None) -> ChunkedArray:
        column = as_column(data, type, validation)
        return (
            column
            if isinstance(column, nock.ChunkedArray)
            else _core.chunked_create(column.type, (column,))
        )

    def _new_column(self, label: Any, data: Any) -> tuple[Field, Any]:
        """As in pyarrow, a list of lists or arrays gives the column's chunks."""
        if (
            isinstance(data, list)
            and data
            and all(isinstance(each, list | nock.Array) for each in data)
        ):
            data = chunked_array(data, None if isinstance(label, str) else as_field(label).type)
        return self._named_column(label, data)

    @classmethod
    def _create(cls, schema: Schema, length: int, columns: Iterable[Any]) -> Table:
        return _core.table_create(schema, length, tuple(columns))

    def _export_stream(self, device: bool) -> object:
        return self.to_reader()._export_stream(device)
