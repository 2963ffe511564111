"""The cursor of PEP 249, with ADBC's ways to fetch and to ingest columns."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, Self

import nock
from nock import _capsules, _core
from nock.dbapi._driver import call, set_options
from nock.dbapi._errors import ProgrammingError
from nock.dbapi._parameters import as_table
from nock.dbapi._result import WHOLE_RESULT, Result, as_tuples

if TYPE_CHECKING:
    from nock.dbapi._connection import Connection

BIND_BY_NAME = "adbc.statement.bind_by_name"
LAST_ROWID = "nock.sqlite.last_rowid"
MODES = ("create", "append", "replace", "create_append")


def _is_arrow(data: object) -> bool:
    return _capsules.offers_stream(data) or _capsules.offers_array(data)


def _as_reader(data: Any) -> nock.RecordBatchReader:
    if isinstance(data, nock.RecordBatchReader):
        return data
    # pandas offers a stream only through pyarrow.
    if _capsules.offers_stream(data) and not hasattr(type(data), "iloc"):
        return nock.RecordBatchReader.from_stream(data)
    # What a filter leaves of the rows' numbers is no column.
    if hasattr(type(data), "iloc") and data.index.names == [None]:
        data = data.reset_index(drop=True)
    return nock.table(data).to_reader()


class Statement:
    """The options of a cursor's queries. They last until they are set again; None restores one."""

    def __init__(self, connection: object, inherited: Mapping[str, object]) -> None:
        self._handle: object = _core.adbc_new(connection)
        self._options = dict(inherited)

    def _open_handle(self) -> object:
        if self._handle is None:
            raise ProgrammingError("the cursor is closed")
        return self._handle

    def set_options(self, **options: object) -> None:
        set_options(self._open_handle(), options)
        self._options |= options


class Cursor:
    """Runs statements and fetches their rows. Make one with `Connection.cursor`."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.arraysize = 1
        self.rowcount = -1
        self.lastrowid: int | None = None
        self.adbc_statement = Statement(connection._open_handle(), connection._options)
        self._sql: str | None = None
        self._names: list[str] = []
        self._result: Result | None = None
        self._ingesting: object = None

    # Running

    def _start(self) -> object:
        if self._result is not None:
            self._result.close()
        self._result = None
        self.rowcount = -1
        return self.adbc_statement._open_handle()

    def _set_sql(self, statement: object, sql: str) -> None:
        self._sql = None
        if isinstance(sql, str) and "\0" in sql:
            raise ProgrammingError("the SQL contains a NUL character")
        call(statement, "sql", sql)

    def _prepare(self, sql: str) -> object:
        statement = self._start()
        if sql != self._sql:
            self._set_sql(statement, sql)
            self._names = _core.adbc_prepare(statement).names
            self._sql = sql
        return statement

    def _bind_arrow(self, statement: object, data: Any) -> None:
        reader = _as_reader(data)
        columns = set(reader.schema.names)
        by_name = self.adbc_statement._options.get(BIND_BY_NAME)
        if by_name is None:
            by_name = bool(self._names) and all(
                name and (name in columns or name[1:] in columns) for name in self._names
            )
        set_options(statement, {BIND_BY_NAME: by_name})
        _core.adbc_bind_reader(statement, reader._open_handle())

    def _bind_rows(self, statement: object, rows: Iterable[Any]) -> None:
        table = as_table(rows, self._names)
        set_options(statement, {BIND_BY_NAME: False})
        if len(table) == 1:
            _core.adbc_bind_batch(statement, nock.record_batch(table))
        else:
            _core.adbc_bind_reader(statement, table.to_reader()._open_handle())

    def execute(self, operation: str, parameters: Any = None) -> Self:
        """Runs one statement with a sequence or a mapping of parameters, or once for each row of
        Arrow data. Its columns are matched by name if they cover the parameters' names."""
        statement = self._prepare(operation)
        if len(getattr(parameters, "shape", ())) == 1:
            parameters = list(parameters)  # a Series is one row, though it offers Arrow data
        if _is_arrow(parameters):
            self._bind_arrow(statement, parameters)
        elif parameters is not None:
            self._bind_rows(statement, [parameters])
        self.rowcount, stream, schema = _core.adbc_execute(statement, True)
        if self.rowcount >= 0:
            self.lastrowid = _core.adbc_get_number(statement, LAST_ROWID)
        if len(schema):
            self._result = Result(statement, stream, schema)
        return self

    def executemany(self, operation: str, seq_of_parameters: Any) -> Self:
        """Runs one statement for each row of parameters, all or nothing, and keeps no result."""
        rows = seq_of_parameters
        rows = _as_reader(rows) if _is_arrow(rows) else list(rows)
        statement = self._prepare(operation)
        if isinstance(rows, list):
            self._bind_rows(statement, rows)
        else:
            self._bind_arrow(statement, rows)
        self.rowcount = _core.adbc_execute(statement, False)
        return self

    def executescript(self, operation: str) -> Self:
        """Runs statements between semicolons in turn, and stops at the first that fails."""
        statement = self._start()
        self._set_sql(statement, operation)
        self.rowcount = _core.adbc_execute(statement, False)
        return self

    def adbc_ingest(
        self,
        table_name: str,
        data: Any,
        mode: Literal["create", "append", "replace", "create_append"] = "create",
        *,
        catalog_name: str | None = None,
        db_schema_name: str | None = None,
        temporary: bool = False,
    ) -> int:
        """Writes a table, a batch or a stream to a table, all or nothing, and counts its rows."""
        self.adbc_statement._open_handle()
        if mode not in MODES:
            raise ValueError(f"mode is one of {', '.join(MODES)}, not {mode!r}")
        # A statement of its own, since `data` may be this cursor's result.
        self._ingesting = _core.adbc_new(self.connection._open_handle())
        try:
            options = {
                "adbc.ingest.target_table": table_name,
                "adbc.ingest.mode": f"adbc.ingest.mode.{mode}",
                "adbc.ingest.target_catalog": catalog_name,
                "adbc.ingest.target_db_schema": db_schema_name,
                "adbc.ingest.temporary": bool(temporary),
            }
            set_options(self._ingesting, options)
            _core.adbc_bind_reader(self._ingesting, _as_reader(data)._open_handle())
            count: int = _core.adbc_execute(self._ingesting, False)
        finally:
            self._ingesting = None
            self._start()
        self.rowcount = count
        return count

    def adbc_cancel(self) -> None:
        """Stops what this cursor is running or reading, if anything. Any thread may call it."""
        with contextlib.suppress(ProgrammingError):
            call(self._ingesting or self.adbc_statement._open_handle(), "cancel")

    # Fetching

    def _open_result(self) -> Result:
        if self._result is None:
            self.adbc_statement._open_handle()
            raise ProgrammingError("there is nothing to fetch: the last statement gave no result")
        return self._result

    @property
    def description(self) -> list[tuple[Any, ...]] | None:
        """The name and the Arrow type of each column, with five more items that are None."""
        if self._result is None:
            return None
        return [(field.name, field.type, *[None] * 5) for field in self._result.schema]

    def fetchone(self) -> tuple[Any, ...] | None:
        """The next row, or None after the last."""
        return self._open_result().next_row()

    def fetchmany(self, size: int | None = None) -> list[tuple[Any, ...]]:
        """The next `size` rows, by default `arraysize`, or as many as remain."""
        rows = iter(self._open_result().next_row, None)
        return [row for _, row in zip(range(self.arraysize if size is None else size), rows)]

    def _read_all(self) -> list[nock.RecordBatch]:
        return self._open_result().read_all(self.adbc_statement._options.get(WHOLE_RESULT))

    def fetchall(self) -> list[tuple[Any, ...]]:
        """The remaining rows, with the types that `fetchallarrow` would give."""
        rows: list[tuple[Any, ...]] = []
        for batch in self._read_all():
            rows += as_tuples(batch)
        return rows

    def fetchallarrow(self) -> nock.Table:
        """The remaining rows as a table. Each column has a type that holds all of its values."""
        batches = self._read_all()
        return nock.Table.from_batches(batches, self._open_result().schema)

    fetch_arrow_table = fetchallarrow

    def fetch_record_batch(self) -> nock.RecordBatchReader:
        """The remaining rows as a stream, until the cursor is closed or used again. A later value
        that its column's type cannot hold is a DataError."""
        return self._open_result().as_reader()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> tuple[Any, ...]:
        row = self._open_result().next_row()
        if row is None:
            raise StopIteration
        return row

    # The rest of PEP 249

    def setinputsizes(self, sizes: object) -> None:
        """Does nothing, as PEP 249 allows."""

    def setoutputsize(self, size: int, column: int | None = None) -> None:
        """Does nothing, as PEP 249 allows."""

    def close(self) -> None:
        """Drops the remaining rows. The cursor cannot be used again."""
        if self._result is not None:
            self._result.close()
        self._result = self.adbc_statement._handle = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
