"""Joining two tables on equal keys, with the hashing and selection kernels."""

from __future__ import annotations

import nock
from nock import _core
from nock._errors import ArrowInvalid
from nock._functions import call_function

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from nock._table import Table

_JOIN_TYPES = (
    "inner", "left outer", "right outer", "full outer", "left semi", "left anti", "right semi",
    "right anti",
)  # fmt: skip

_LARGE_SET = 200_000


def _call(name: str, *arguments: Any, **options: Any) -> Any:
    return call_function(name, arguments, options or None)


def _common_type(name: str, left: Any, right: Any) -> Any:
    def plain(type: Any) -> Any:
        is_encoded = isinstance(type, nock.DictionaryType | nock.RunEndEncodedType)
        return plain(type.value_type) if is_encoded else type

    schemas = [nock.schema({name: plain(column.type)}) for column in (left, right)]
    return nock.unify_schemas(schemas, promote_options="permissive").field(0).type


def _numbered(keys: list[Any]) -> tuple[list[Any], int]:
    """Both sides as positions among the right's distinct values, and the count of those."""
    distinct = keys[1].unique()
    found = (_call("index_in", key, value_set=distinct, skip_nulls=True) for key in keys)
    return [each.cast(nock.int64()) for each in found], len(distinct)


def _one_key(parts: list[list[Any]]) -> list[Any]:
    """Several keys as the digits of one number, which is null where a row can match nothing."""
    if len(parts) == 1:
        return parts[0]
    keys, span = _numbered(parts[0])
    for part in parts[1:]:
        digits, base = _numbered(part)
        if span * base >= 2**63:
            keys, span = _numbered(keys)
        keys, span = [key * base + digit for key, digit in zip(keys, digits)], span * base
    return keys


def _is_in(key: Any, others: Any) -> Any:
    return _call("is_in", key, value_set=others, skip_nulls=True)


def _positions(left: Any, right: Any) -> tuple[Any, int]:
    """Each left key's position among the right's distinct keys, or null; and the count of those."""
    distinct = right.unique()
    if len(distinct) < max(_LARGE_SET, len(left) // 8) or left.nbytes + right.nbytes >= 2**31:
        return _call("index_in", left, value_set=distinct, skip_nulls=True), len(distinct)

    # One thread would build the set, but all of them number both sides together.
    both = nock.chunked_array([distinct, *left.chunks])
    chunks = _call("dictionary_encode", both, null_encoding="encode").chunks[1:]
    numbers = nock.chunked_array([chunk.indices for chunk in chunks], nock.int32())
    is_found = _call("and", _call("less", numbers, len(distinct)), left.is_valid())
    return _call("if_else", is_found, numbers, nock.scalar(None, nock.int32())), len(distinct)


def _pairs(left: Any, right: Any, keeps_unmatched: bool) -> tuple[Any, Any]:
    """The rows of each side that make the result, in the left's order. None stands for all."""
    matches, distinct = _positions(left, right)
    if distinct == len(right):
        if keeps_unmatched or not matches.null_count:
            return None, matches
        return _call("indices_nonzero", matches.is_valid()), matches.drop_null()

    # Groups come in order of first appearance, as the distinct keys do. The last is for no match.
    numbered = nock.table({"key": right, "row": nock.arange(0, len(right))})
    groups = numbered.group_by("key").aggregate([("row", "list")])["row_list"]
    no_match = nock.array([[None] * keeps_unmatched], groups.type)
    groups = nock.chunked_array([*groups.chunks, no_match])
    rows = groups.take(matches.fill_null(distinct))
    return _call("list_parent_indices", rows), _call("list_flatten", rows)


def _taken(table: Table, rows: Any, may_be_null: bool) -> list[tuple[Any, Any]]:
    named = (table if rows is None else table.take(rows))._named_columns()
    return [(field.with_nullable(field.nullable or may_be_null), each) for field, each in named]


def _extended(rows: Any, more: Any) -> Any:
    return nock.chunked_array([rows.cast(nock.int64()), more.cast(nock.int64())])


def _table_of(sides: list[list[tuple[Any, Any]]], suffixes: tuple[str | None, ...]) -> Table:
    shared = set.intersection(*({field.name for field, _ in side} for side in sides))
    fields = [
        field.with_name(field.name + suffix) if suffix and field.name in shared else field
        for side, suffix in zip(sides, suffixes)
        for field, _ in side
    ]
    columns = tuple(column for side in sides for _, column in side)
    return _core.table_create(nock.schema(fields), len(columns[0]), columns)


def join(
    tables: tuple[Table, Table],
    names: tuple[Any, Any],
    join_type: str,
    suffixes: tuple[str | None, str | None],
    coalesce_keys: bool,
) -> Table:
    """Each argument that is a pair has the left side first."""
    if join_type not in _JOIN_TYPES:
        raise ValueError(f"invalid join_type {join_type!r}: expected {', '.join(_JOIN_TYPES)}")
    places = [
        [table.schema._position(key) for key in ([keys] if isinstance(keys, str) else keys)]
        for table, keys in zip(tables, names)
    ]
    if not places[0] or len(places[0]) != len(places[1]):
        raise ArrowInvalid(f"there are {len(places[0])} left keys and {len(places[1])} right keys")
    types = [
        _common_type(tables[0].field(a).name, tables[0].column(a), tables[1].column(b))
        for a, b in zip(*places)
    ]
    keys = _one_key(
        [
            [tables[0].column(a).cast(type), tables[1].column(b).cast(type)]
            for a, b, type in zip(*places, types)
        ]
    )

    # The first side is the one whose rows all count and keep their order.
    first = int(join_type.startswith("right"))
    second = 1 - first
    if join_type.endswith(("semi", "anti")):
        found = _is_in(keys[first], keys[second])
        return tables[first].filter(found if join_type.endswith("semi") else _call("invert", found))

    is_full = join_type == "full outer"
    own, matched = _pairs(keys[first], keys[second], join_type != "inner")
    if is_full:
        rest = _call("indices_nonzero", _call("invert", _is_in(keys[1], keys[0])))
        own = nock.arange(0, len(tables[0])) if own is None else own
        own, matched = _extended(own, nock.nulls(len(rest))), _extended(matched, rest)
    sides = [
        _taken(tables[first], own, is_full),
        _taken(tables[second], matched, join_type != "inner"),
    ][:: -1 if first else 1]

    if coalesce_keys:
        for a, b, type in zip(*places, types) if is_full else ():
            (field, left), (_, right) = sides[0][a], sides[1][b]
            column = _call("coalesce", left.cast(type), right.cast(type))
            sides[0][a] = field.with_type(type), column
        sides[second] = [each for i, each in enumerate(sides[second]) if i not in places[second]]
    return _table_of(sides, suffixes)
