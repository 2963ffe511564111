"""Expressions on the columns of a table, such as `field("x") > 3`.

They become the text that a query takes. Names are quoted, and values travel as parameters.
"""

from __future__ import annotations

import nock
from nock import _core
from nock._errors import ArrowInvalid

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Any

    from nock._schema import Schema

_CHAINS = {"and_kleene": " and ", "or_kleene": " or "}
_COMPARISONS = {
    "equal": "=", "not_equal": "!=", "less": "<", "less_equal": "<=",
    "greater": ">", "greater_equal": ">=",
}  # fmt: skip


def _operator(function: str, is_reflected: bool = False) -> Callable[[Any, Any], Expression]:
    def apply(self: Any, other: Any) -> Expression:
        return Expression._call(function, (other, self) if is_reflected else (self, other))

    return apply


class Expression:
    """A column, a value or a call. `field`, `scalar`, operators and functions make them."""

    _function: str  # or "" for a column, whose operands are its path, or "$" for a value
    _operands: tuple[Any, ...]
    _options: Mapping[str, Any]

    def __init__(self) -> None:
        raise TypeError("use nock.compute.field or nock.compute.scalar to make an expression")

    @staticmethod
    def _make(
        function: str, operands: Iterable[Any], options: Mapping[str, Any] | None = None
    ) -> Expression:
        made = Expression.__new__(Expression)
        made._function, made._operands = function, tuple(operands)
        made._options = {key: value for key, value in (options or {}).items() if value is not None}
        return made

    @staticmethod
    def _call(
        function: str, arguments: Iterable[Any], options: Mapping[str, Any] | None = None
    ) -> Expression:
        operands: list[Expression] = []
        for argument in arguments:
            each = argument if isinstance(argument, Expression) else scalar(argument)
            # A chain stays flat, so that its length is no depth.
            is_link = function in _CHAINS and each._function == function
            operands += each._operands if is_link else [each]
        return Expression._make(function, operands, options)

    __eq__, __ne__ = _operator("equal"), _operator("not_equal")  # type: ignore[assignment]
    __lt__, __le__ = _operator("less"), _operator("less_equal")
    __gt__, __ge__ = _operator("greater"), _operator("greater_equal")
    __and__, __rand__ = _operator("and_kleene"), _operator("and_kleene", True)
    __or__, __ror__ = _operator("or_kleene"), _operator("or_kleene", True)
    __add__, __radd__ = _operator("add_checked"), _operator("add_checked", True)
    __sub__, __rsub__ = _operator("subtract_checked"), _operator("subtract_checked", True)
    __mul__, __rmul__ = _operator("multiply_checked"), _operator("multiply_checked", True)
    __truediv__, __rtruediv__ = _operator("divide_checked"), _operator("divide_checked", True)

    # NumPy's scalars then leave `value < field` to us.
    __array_ufunc__ = None

    def __invert__(self) -> Expression:
        return Expression._call("invert", [self])

    def __neg__(self) -> Expression:
        return Expression._call("negate_checked", [self])

    def __bool__(self) -> bool:
        raise ValueError("an expression has no truth value; use &, | and ~ for and, or and not")

    def is_null(self, nan_is_null: bool = False) -> Expression:
        """Whether the value is null."""
        return Expression._call("is_null", [self], {"nan_is_null": nan_is_null or None})

    def is_valid(self) -> Expression:
        """Whether the value is not null."""
        return Expression._call("is_valid", [self])

    def is_nan(self) -> Expression:
        """Whether the value is NaN."""
        return Expression._call("is_nan", [self])

    def isin(self, values: Any) -> Expression:
        """Whether the value is among `values`. It is never null."""
        if isinstance(values, str | bytes):
            raise TypeError(f"expected a collection of values, got {values!r}")
        is_plain = isinstance(values, list | tuple | set | frozenset)
        members = nock._construct.as_array(values, _unsigned_if_needed(values if is_plain else ()))
        return Expression._call("is_in", [self], {"value_set": members})

    def cast(self, type: Any = None, safe: bool | None = None, options: Any = None) -> Expression:
        """The values as another type."""
        result: Expression = nock.compute.cast(self, type, safe, options)
        return result

    def equals(self, other: Expression) -> bool:
        """Whether both are the same calls of the same columns and values."""
        values: tuple[list[Any], list[Any]] = [], []
        texts = [each._text(_numbering(own), None) for each, own in zip((self, other), values)]
        return texts[0] == texts[1] and all(a.equals(b) for a, b in zip(*values))

    def _text(self, write_value: Callable[[Any], str], schema: Schema | None) -> str:
        if self._function == "$":
            return write_value(self._operands[0])
        if not self._function:
            return _path_text(self._operands, schema)
        parts = [each._text(write_value, schema) for each in self._operands]
        if self._function in _CHAINS:
            return f"({_CHAINS[self._function].join(parts)})"
        if self._function in _COMPARISONS and len(parts) == 2:
            return f"({parts[0]} {_COMPARISONS[self._function]} {parts[1]})"
        parts += (f"{quoted(name)} = {write_value(value)}" for name, value in self._options.items())
        return f"{self._function}({', '.join(parts)})"

    def __str__(self) -> str:
        return self._text(lambda value: repr(_as_parameter(value).to_pylist()[0]), None)

    def __repr__(self) -> str:
        return f"<nock.compute.Expression {self}>"


def field(*name_or_index: Any) -> Expression:
    """A column by name or position. More of them, or a tuple, lead to a field of a struct."""
    path = name_or_index
    if len(path) == 1 and isinstance(path[0], tuple):
        path = path[0]
    if not path or not all(isinstance(step, str | int) for step in path):
        raise TypeError(f"a field is given by names or positions, not by {name_or_index!r}")
    return Expression._make("", path)


def scalar(value: Any) -> Expression:
    """One value, for every row."""
    return Expression._make("$", [nock.scalar(value, _unsigned_if_needed([value]))])


def _unsigned_if_needed(values: Iterable[Any]) -> Any:
    return nock.uint64() if any(type(each) is int and each >= 2**63 for each in values) else None


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _path_text(path: Iterable[str | int], schema: Schema | None) -> str:
    """With a schema, each step must match exactly, where the text alone would take any case."""
    if schema is None:
        return ".".join(quoted(step) if isinstance(step, str) else f"[{step}]" for step in path)
    names = []
    parent: Any = schema
    for step in path:
        while isinstance(parent, nock.DictionaryType | nock.RunEndEncodedType):
            parent = parent.value_type
        if not isinstance(parent, nock.Schema | nock.StructType | nock.UnionType):
            raise ArrowInvalid(f"{parent} has no field {step!r}")
        try:
            found = parent[step]
        except (KeyError, IndexError) as error:
            raise ArrowInvalid(*error.args) from None
        names.append(quoted(found.name))
        parent = found.type
    return ".".join(names)


def _as_parameter(value: Any) -> Any:
    """A value or an option, as an array of one row."""
    if isinstance(value, nock.DataType):
        value = _core.type_text(value)
    if isinstance(value, nock.Array | nock.ChunkedArray):
        return nock.LargeListArray.from_arrays([0, len(value)], nock._construct.as_array(value))
    return _core.scalar_array(nock.scalar(value))


def _numbering(values: list[Any]) -> Callable[[Any], str]:
    def write(value: Any) -> str:
        values.append(_as_parameter(value))
        return f"${len(values)}"

    return write


def clauses(schema: Schema, **given: Expression | str | Mapping[str, Any] | None) -> dict[str, Any]:
    """The options of a query with these clauses. A mapping has an expression for each name."""
    values: list[Any] = []

    def text(each: Any) -> str:
        if isinstance(each, Expression):
            return each._text(_numbering(values), schema)
        if isinstance(each, str):
            return each
        return ", ".join(f"{text(value)} as {quoted(name)}" for name, value in each.items())

    options: dict[str, Any] = {name: text(each) for name, each in given.items() if each is not None}
    if values:
        options["parameters"] = nock.RecordBatch.from_arrays(values, [""] * len(values))
    return options


def evaluate(expression: Expression | str, rows: Any) -> Any:
    """The value in each row of a table or a batch."""
    table = rows if isinstance(rows, nock.Table) else nock.Table.from_batches([rows])
    source = _core.reader_from_table(table, 0)
    result = _core.reader_read_all(
        _core.reader_query(source, clauses(rows.schema, select=expression))
    )
    if result.num_columns != 1 or len(result) != len(rows):
        raise ArrowInvalid(f"expected one condition on each row, got {expression!r}")
    return result.column(0) if table is rows else result.column(0).combine_chunks()
