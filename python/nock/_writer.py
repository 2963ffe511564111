"""What the writers of all formats share."""

from __future__ import annotations

import warnings

from nock import _core
from nock._capsules import offers_stream
from nock._construct_table import record_batch
from nock._construct_table import table as _as_table
from nock._errors import ArrowInvalid, MismatchError
from nock._io import as_output
from nock._reader import RecordBatchReader
from nock._schema import as_schema
from nock._table import RecordBatch, Table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any, ClassVar, Self


class BatchWriter:
    _format: ClassVar[str]
    _handles: tuple[_core.Handle, _core.Handle] | None = None
    _path: Any = None

    def _open(
        self,
        sink: Any,
        schema: Any,
        settings: dict[str, Any] | None,
        storage_options: Mapping[str, Any] | None,
    ) -> None:
        self.schema = as_schema(schema)
        output = as_output(sink, storage_options)
        self._handles = _core.writer_open(output, self._format, self.schema, settings), output
        self._path = None if hasattr(sink, "write") else sink

    def _live_handles(self) -> tuple[_core.Handle, _core.Handle]:
        if self._handles is None:
            raise ArrowInvalid("the writer is closed")
        return self._handles

    def _checked_table(self, table: Any) -> Table:
        shared = _as_table(table)
        # A table with no rows has no batch, but its schema is checked all the same.
        if shared.schema != self.schema:
            raise MismatchError(
                f"cannot write the schema\n{shared.schema}\nto a writer of\n{self.schema}"
            )
        return shared

    def write_batch(self, batch: Any) -> None:
        """Writes one batch, which must have the writer's schema."""
        _core.writer_write(*self._live_handles(), record_batch(batch))

    def write_table(self, table: Any, max_chunksize: int | None = None) -> None:
        """Writes a table as batches of at most `max_chunksize` rows."""
        for batch in self._checked_table(table).to_reader(max_chunksize):
            self.write_batch(batch)

    def write(self, table_or_batch: Any) -> None:
        """Writes a batch, a table, or all that a stream has, a batch at a time."""
        if isinstance(table_or_batch, RecordBatch) or not offers_stream(table_or_batch):
            self.write_batch(table_or_batch)
        elif isinstance(table_or_batch, Table):
            self.write_table(table_or_batch)
        else:
            for batch in RecordBatchReader.from_stream(table_or_batch):
                self.write_batch(batch)

    def close(self) -> None:
        """Completes the output. Only now does a path get its new contents."""
        handles, self._handles = self._handles, None
        if handles is not None:
            _core.writer_finish(handles[0])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        """After an exception the output is left without its end, and a path as it was."""
        if kind is None:
            self.close()
        self._handles = None

    def __del__(self) -> None:
        if self._handles is not None and self._path is not None:
            # A URL may hold a password or a token.
            name = "its file" if "://" in str(self._path) else self._path
            warnings.warn(
                f"a writer was never closed, so {name} was not written",
                RuntimeWarning,
                stacklevel=1,
            )
