"""What scalars, columns and tables have in common."""

from __future__ import annotations

import nock
from nock import _core
from nock._handle import Wrapped, load
from nock._operators import Operators

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self

    from nock._scalar import Scalar

STRUCTURE = 0
_LEVELS = {"structure": STRUCTURE, "safe": 1, "full": 2}


def validation_level(name: str | None) -> int:
    level = _LEVELS.get("safe" if name is None else str(name).strip().lower())
    if level is None:
        raise ValueError(f"invalid validation level {name!r}: expected structure, safe or full")
    return level


def check_maps_option(maps_as_pydicts: str | None) -> str | None:
    if maps_as_pydicts not in (None, "lossy", "strict"):
        raise ValueError(f"maps_as_pydicts is 'lossy', 'strict' or None, not {maps_as_pydicts!r}")
    return maps_as_pydicts


class Datum(Wrapped):
    """Anything that a compute function takes or returns."""

    is_cpu = True

    def validate(self, *, full: bool = False, level: str | None = None) -> None:
        """Raises ArrowInvalid, with the column and the row, if the data breaks a rule.

        `level` is "structure", "safe" (the default) or "full"; `full=True` means "full".
        """
        _core.validate(self, validation_level(level or ("full" if full else "safe")))

    def equals(self, other: Any, check_metadata: bool = False, **options: Any) -> bool:
        """Whether both have the same type and values.

        The options are `nans_equal`, `signed_zeros_equal`, `absolute_tolerance`,
        `relative_tolerance` and `ignore_layout`.
        """
        if other is None:
            return False
        options["check_metadata"] = check_metadata or None
        return _core.equals(self, nock._construct.as_datum(other), options)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Datum) or other._kind != self._kind:
            return NotImplemented
        return _core.equals(self, other, None)


class Rows(Datum, _core.RowsHandle):
    """A column or a table."""

    @property
    def nbytes(self) -> int:
        """The bytes of the buffers that these rows use."""
        return _core.datum_byte_size(self)

    def slice(self, offset: int = 0, length: int | None = None) -> Self:
        """Shares at most `length` rows from `offset` on."""
        if length is None:
            length = _core.datum_length(self)
        elif length < 0:
            raise ValueError("the length of a slice cannot be negative")
        return _core.datum_slice(self, offset, length)

    def filter(self, mask: Any, null_selection_behavior: str = "drop") -> Self:
        """The rows where `mask` is true."""
        options = {"null_selection_behavior": null_selection_behavior}
        result: Self = nock.compute.call_function("filter", (self, mask), options)
        return result

    def take(self, indices: Any) -> Self:
        """The rows at `indices`, in that order."""
        if isinstance(indices, list | tuple) and all(index is None for index in indices):
            indices = nock.nulls(len(indices), nock.int64())
        result: Self = nock.compute.call_function("take", (self, indices))
        return result

    def drop_null(self) -> Self:
        """The rows that hold no null."""
        result: Self = nock.compute.call_function("drop_null", (self,))
        return result

    def diff(self, other: Any, **options: Any) -> str:
        """The edits that turn these rows into those of `other`; empty if they are equal."""
        text = _core.diff(self, nock._construct.as_datum(other), options)
        return "\n" + text if text.startswith("@@") else text

    def _rows(self, key: Any) -> Self:
        rows = range(len(self))[key]
        if rows.step == 1:
            return self.slice(rows.start, len(rows))
        return self.take(nock.arange(rows.start, rows.stop, rows.step))


class Column(Rows, _core.ColumnHandle, Operators):
    """An array or a chunked array."""

    _name: str | None = None  # of the column in its table, for `to_pandas`

    def to_pylist(self, *, maps_as_pydicts: str | None = None) -> list[Any]:
        """The values as Python objects. Without `maps_as_pydicts`, a map is a list of pairs."""
        return _core.to_list(self, maps_as_pydicts and check_maps_option(maps_as_pydicts))

    def to_pandas(self, **options: Any) -> Any:
        """A pandas Series, read-only if it shares memory. Keywords are as in `Table.to_pandas`."""
        return load("_to_pandas").to_series(self, options)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return load("_to_numpy").array_protocol(self, dtype, copy)

    def is_null(self, *, nan_is_null: bool = False) -> Any:
        """Whether each value is null, or with `nan_is_null` also NaN."""
        return nock.compute.call_function("is_null", (self,), {"nan_is_null": nan_is_null})

    def is_valid(self) -> Any:
        """Whether each value is not null."""
        return nock.compute.call_function("is_valid", (self,))

    def is_nan(self) -> Any:
        """Whether each value is NaN."""
        return nock.compute.call_function("is_nan", (self,))

    def cast(
        self,
        target_type: Any = None,
        safe: bool | None = None,
        options: Any = None,
        memory_pool: None = None,
    ) -> Any:
        """The same values as another type: see `compute.cast`."""
        return nock.compute.cast(self, target_type, safe, options)

    def sort(self, order: str = "ascending", null_placement: str = "at_end") -> Self:
        """The rows in order. It is stable."""
        options = {"order": order, "null_placement": null_placement}
        return self.take(nock.compute.call_function("array_sort_indices", (self,), options))

    def unique(self) -> Any:
        """The distinct values, in order of first appearance."""
        return nock.compute.call_function("unique", (self,))

    def value_counts(self) -> Any:
        """A struct of `values` and `counts` for each distinct value."""
        return nock.compute.call_function("value_counts", (self,))

    def dictionary_encode(self, null_encoding: str = "mask") -> Any:
        """Indices into the distinct values. With "encode", a null is one of those too."""
        options = {"null_encoding": null_encoding}
        return nock.compute.call_function("dictionary_encode", (self,), options)

    def fill_null(self, fill_value: Any) -> Any:
        """Puts `fill_value`, one value or a column of them, in the place of each null."""
        return nock.compute.fill_null(self, fill_value)

    def index(
        self,
        value: Any,
        start: int | None = None,
        end: int | None = None,
        *,
        memory_pool: None = None,
    ) -> Any:
        """The first row from `start` and before `end` that holds `value`, or -1."""
        return nock.compute.index(self, value, start, end)

    def sum(self, **options: Any) -> Scalar:
        """The total. The options are those of `compute.sum`."""
        result: Scalar = nock.compute.call_function("sum", (self,), options)
        return result

    def to_string(self, **options: int) -> str:
        """The values as text. The options are `indent`, `window` and `element_size_limit`."""
        return _core.datum_text(self, options)

    def _as_type(self, type: Any) -> Any:
        return self.cast(type)

    def __str__(self) -> str:
        return self.to_string()

    def __repr__(self) -> str:
        return f"<nock.{self.__class__.__name__} object at {id(self):#x}>\n{self}"

    def _repr_html_(self) -> str:
        return str(load("_html").of_column(self))
