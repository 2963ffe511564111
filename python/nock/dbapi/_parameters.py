"""Python's rows of parameters as a batch."""

from __future__ import annotations

import datetime
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import nock
from nock._errors import ArrowException
from nock.dbapi._errors import DataError, ProgrammingError


def _by_name(row: Mapping[str, Any], name: str) -> Any:
    if not name:
        raise ProgrammingError("a mapping cannot fill the parameter ?; give it a name, as in :name")
    try:
        return row[name] if name in row else row[name[1:]]
    except KeyError:
        raise ProgrammingError(f"no value is given for the parameter {name}") from None


def _in_order(row: Any, names: Sequence[str]) -> Any:
    if row.__class__ is not tuple:
        if isinstance(row, Mapping):
            return [_by_name(row, name) for name in names]
        if isinstance(row, str | bytes) or not hasattr(row, "__getitem__"):
            raise ProgrammingError(f"parameters are a sequence or a mapping, not {type(row)}")
    if len(row) != len(names):
        raise ProgrammingError(
            f"the statement has {len(names)} parameter{'s' * (len(names) != 1)}, "
            f"but {len(row)} {'value is' if len(row) == 1 else 'values are'} given"
        )
    return row


def _array(values: list[Any], kind: type) -> nock.Array:
    if issubclass(kind, datetime.timedelta):
        raise TypeError("a duration is stored as a count of its column's units; give that count")
    # A larger integer would be bound as text, which a column of numbers rounds.
    array: nock.Array = nock.array(values, nock.int64() if kind is int else None)
    return array


def _column(values: list[Any]) -> nock.Array:
    """Each value keeps its own type, as in SQLite: a mixed column is a union."""
    kinds = set(map(type, values)) - {type(None)}
    if len(kinds) <= 1 and not any(issubclass(kind, datetime.datetime) for kind in kinds):
        return _array(values, kinds.pop() if kinds else type(None))

    members: dict[tuple[type, bool], tuple[int, list[Any]]] = {}
    codes, offsets = [], []
    for value in values:
        key = type(value), getattr(value, "tzinfo", None) is None
        code, member = members.setdefault(key, (len(members), []))
        codes.append(code)
        offsets.append(len(member))
        member.append(value)
    children = [_array(member, kind) for (kind, _), (_, member) in members.items()]
    union: nock.Array = nock.UnionArray.from_dense(codes, offsets, children)
    return union


def as_table(rows: Iterable[Any], names: Sequence[str]) -> nock.Table:
    """A column for each of the statement's parameters, whose name may be ""."""
    ordered = [_in_order(row, names) for row in rows]
    if not names:
        return nock.table([nock.nulls(len(ordered))], [""]).select([])
    columns = []
    for index, name in enumerate(names):
        try:
            columns.append(_column([row[index] for row in ordered]))
        except (ArrowException, TypeError, ValueError) as error:
            kind = ProgrammingError if isinstance(error, TypeError) else DataError
            raise kind(f"parameter {name or index + 1}: {error}") from error
    return nock.table(columns, [name or str(index + 1) for index, name in enumerate(names)])
