"""The connection of PEP 249."""

from __future__ import annotations

import contextlib
import os
import weakref
from collections.abc import Mapping
from typing import Any, Self

from nock import _core
from nock.dbapi import _errors
from nock.dbapi._cursor import Cursor
from nock.dbapi._driver import call, set_options

__all__ = ["Connection", "Cursor", "connect", "driver_path"]

AUTOCOMMIT = "adbc.connection.autocommit"


def driver_path() -> str:
    """The file of the ADBC driver, for any driver manager."""
    return _core.adbc_path()


def _initialised(parent: object, options: Mapping[str, object]) -> object:
    handle = _core.adbc_new(parent)
    set_options(handle, options)
    call(handle, "init")
    return handle


def connect(
    database: str | os.PathLike[str] = ":memory:",
    *,
    autocommit: bool = False,
    db_kwargs: Mapping[str, object] | None = None,
    conn_kwargs: Mapping[str, object] | None = None,
) -> Connection:
    """Opens a file, which is created if need be, a `file:` or `sqlite://` URI, or ":memory:".

    Unless `autocommit`, a write starts a transaction that lasts until `commit` or `rollback`.
    `db_kwargs` and `conn_kwargs` are the driver's options.
    """
    uri = os.path.expanduser(os.fsdecode(database))
    if uri.startswith("file:") and isinstance(database, os.PathLike):
        uri = os.path.abspath(uri)
    return Connection(
        {"uri": uri, **(db_kwargs or {})}, {AUTOCOMMIT: bool(autocommit), **(conn_kwargs or {})}
    )


class Connection:
    """An open database. Threads that share it take turns, each with a cursor of its own.

    A `with` block commits, or after an exception rolls back, and then closes the connection.
    """

    Warning = _errors.Warning
    Error = _errors.Error
    InterfaceError = _errors.InterfaceError
    DatabaseError = _errors.DatabaseError
    DataError = _errors.DataError
    OperationalError = _errors.OperationalError
    IntegrityError = _errors.IntegrityError
    InternalError = _errors.InternalError
    ProgrammingError = _errors.ProgrammingError
    NotSupportedError = _errors.NotSupportedError

    def __init__(self, db_kwargs: Mapping[str, object], conn_kwargs: Mapping[str, object]) -> None:
        self._handle = _initialised(_initialised(None, db_kwargs), conn_kwargs)
        self._options = {**db_kwargs, **conn_kwargs}
        self._autocommit = str(self._options[AUTOCOMMIT]).lower() == "true"
        self._cursors: weakref.WeakSet[Cursor] = weakref.WeakSet()

    def _open_handle(self) -> object:
        if self._handle is None:
            raise _errors.ProgrammingError("the connection is closed")
        return self._handle

    def cursor(self, *, adbc_stmt_kwargs: Mapping[str, object] | None = None) -> Cursor:
        """`adbc_stmt_kwargs` are the driver's options for its queries."""
        cursor = Cursor(self)
        cursor.adbc_statement.set_options(**(adbc_stmt_kwargs or {}))
        self._cursors.add(cursor)
        return cursor

    def execute(self, operation: str, parameters: Any = None) -> Cursor:
        """`Cursor.execute` on a new cursor."""
        return self.cursor().execute(operation, parameters)

    def executemany(self, operation: str, seq_of_parameters: Any) -> Cursor:
        """`Cursor.executemany` on a new cursor."""
        return self.cursor().executemany(operation, seq_of_parameters)

    def executescript(self, operation: str) -> Cursor:
        """`Cursor.executescript` on a new cursor."""
        return self.cursor().executescript(operation)

    def _end_transaction(self, verb: str) -> None:
        handle = self._open_handle()
        if not self._autocommit:
            call(handle, verb)
            return
        # SQL may have begun one all the same. ADBC ends it only while autocommit is off.
        set_options(handle, {AUTOCOMMIT: False})
        try:
            call(handle, verb)
        finally:
            set_options(handle, {AUTOCOMMIT: True})

    def commit(self) -> None:
        """Makes the changes of the open transaction permanent."""
        self._end_transaction("commit")

    def rollback(self) -> None:
        """Undoes the changes of the open transaction."""
        self._end_transaction("rollback")

    def adbc_cancel(self) -> None:
        """Stops what the connection is running, if anything. Any thread may call it."""
        with contextlib.suppress(_errors.ProgrammingError):
            call(self._open_handle(), "cancel")

    def enable_load_extension(self, enabled: bool) -> None:
        """Allows or forbids `load_extension`."""
        set_options(self._open_handle(), {"adbc.sqlite.load_extension.enabled": bool(enabled)})

    def load_extension(
        self, path: str | os.PathLike[str], *, entrypoint: str | None = None
    ) -> None:
        """Loads a library into SQLite, once `enable_load_extension` has allowed it."""
        options = {"path": path, "entrypoint": entrypoint}
        set_options(
            self._open_handle(),
            {f"adbc.sqlite.load_extension.{key}": value for key, value in options.items()},
        )

    def close(self) -> None:
        """Closes the cursors too, and rolls back what was not committed."""
        if self._handle is None:
            return
        for cursor in list(self._cursors):
            cursor.close()
        try:
            # A traceback may keep a handle alive, but must not keep the database locked.
            self.rollback()
        finally:
            self._handle = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *rest: object) -> None:
        try:
            if kind is None and self._handle is not None:
                self.commit()
        finally:
            self.close()
