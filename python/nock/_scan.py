"""Narrowing a reader of files by filters and by a choice of columns."""

from __future__ import annotations

import functools
import operator
import struct

from nock import _core, _expression
from nock._errors import ArrowInvalid
from nock._expression import Expression, field, quoted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    from nock._schema import Schema
    from nock._table import Table

_OPERATORS: dict[str, Callable[[Expression, Any], Any]] = {
    "=": operator.eq, "==": operator.eq, "!=": operator.ne,
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "in": Expression.isin, "not in": lambda column, values: ~column.isin(values),
}  # fmt: skip


def name_list(names: Iterable[str]) -> list[str]:
    if isinstance(names, str | bytes | dict):
        raise TypeError(f"expected a list of names, got {names!r}")
    return list(names)


def column_choice(columns: Iterable[str] | None) -> Iterable[str] | None:
    """Names, or a dict of an expression for each name, in a form that can be read again."""
    return columns if isinstance(columns, dict | None) else name_list(columns)


def packed(indices: Iterable[int]) -> bytes:
    numbers = list(map(operator.index, indices))
    return struct.pack(f"{len(numbers)}q", *numbers)


def _is_predicate(item: Any) -> bool:
    return isinstance(item, tuple | list) and len(item) == 3 and isinstance(item[1], str)


def _predicate(item: Any) -> Any:
    if not _is_predicate(item):
        raise ValueError(f"a filter is (column, operator, value), not {item!r}")
    name, symbol, value = item
    compare = _OPERATORS.get(symbol.lower())
    if compare is None:
        raise ValueError(f"{symbol!r} is no operator of a filter: use {', '.join(_OPERATORS)}")
    return compare(field(name), value)


def filters_to_expression(filters: Any) -> Expression:
    """From a list of `(column, operator, value)` that must all hold, or a list of such lists."""
    if isinstance(filters, Expression):
        return filters
    if not isinstance(filters, list | tuple):
        raise TypeError(
            "filters are a list of tuples, the text of a condition or a nock.compute.Expression, "
            f"not {type(filters)}"
        )
    if not filters or not all(filters):
        raise ValueError("a list of filters cannot be empty")
    alternatives = [filters] if _is_predicate(filters[0]) else filters
    terms = (functools.reduce(operator.and_, map(_predicate, each)) for each in alternatives)
    result: Expression = functools.reduce(operator.or_, terms)
    return result


def as_condition(filters: Any) -> Expression | str | None:
    return filters if isinstance(filters, str | None) else filters_to_expression(filters)


def locate(schema: Schema, name: str) -> tuple[list[int], list[str]]:
    """The columns with this name; or else the one that a dotted path starts at, and the rest."""
    parts = name.split(".")
    for count in range(len(parts), 0, -1):
        found = schema.get_all_field_indices(".".join(parts[:count]))
        if found:
            return found, parts[count:]
    try:
        return [schema._position(name)], []
    except KeyError as error:
        raise ArrowInvalid(*error.args) from None


def narrowed(
    reader: _core.Handle, columns: Iterable[str] | None, filters: Any, **clauses: Any
) -> _core.Handle:
    """A query on a new reader. Among `columns`, a dotted path gives that field of a struct."""
    schema = _core.reader_schema(reader)
    where = as_condition(filters)
    if isinstance(columns, dict) and columns:
        if not all(isinstance(each, Expression) for each in columns.values()):
            raise TypeError("a dict of columns holds expressions, such as nock.compute.field('x')")
        clauses |= _expression.clauses(schema, where=where, select=columns)
        return _core.reader_query(reader, clauses)
    places = [locate(schema, name) for name in column_choice(columns) or ()]
    clauses |= _expression.clauses(schema, where=where)

    if places and (clauses or any(rest for _, rest in places)):
        paths = ([schema.field(found[0]).name, *rest] for found, rest in places)
        items = (f"{field(*path)._text(str, schema)} as {quoted(path[-1])}" for path in paths)
        return _core.reader_query(reader, clauses | {"select": ", ".join(items)})
    if clauses:
        # A query cannot select nothing.
        reader = _core.reader_query(reader, clauses | {"select": None if columns is None else "1"})
    if columns is not None:
        _core.reader_select(reader, packed(index for found, _ in places for index in found))
    return reader


def read_narrowed(reader: _core.Handle, columns: Iterable[str] | None, filters: Any) -> Table:
    return _core.reader_read_all(narrowed(reader, columns, filters))
