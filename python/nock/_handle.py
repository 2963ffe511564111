"""The base of the classes that wrap a handle of the C library."""

from __future__ import annotations

import operator
import sys

from nock import _core, _ids

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar, Self, SupportsIndex


class Wrapped(_core.Handle):
    """An immutable value that the C module creates.

    A class that names a `kind`, the letter of a handle kind, is the one that such handles get.
    Below it, `holds` gives the class for one type id.
    """

    _kind: ClassVar[str]

    def __init_subclass__(cls, kind: str = "", holds: int | None = None, **others: Any) -> None:
        super().__init_subclass__(**others)
        if kind:
            cls._kind = kind
            _core.register_class(kind, -1, cls)
        if holds is not None:
            _core.register_class(cls._kind, holds, cls)

    def __init__(self, *arguments: object, **keywords: object) -> None:
        name = type(self).__name__
        raise TypeError(f"do not call {name} directly: use one of nock's functions to make one")

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return load("_pickle").reduce(self, protocol)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self


def position(index: SupportsIndex, count: int) -> int:
    """Checks an index, which counts from the end if it is negative."""
    number = operator.index(index)
    if not -count <= number < count:
        raise IndexError(f"index {number} is out of bounds for {count} items")
    return number % count


_modules: dict[str, Any] = {}


def load(name: str) -> Any:
    """A module of the package that is imported on first use. An import statement is slower."""
    try:
        return _modules[name]
    except KeyError:
        __import__(f"nock.{name}")
        return _modules.setdefault(name, sys.modules[f"nock.{name}"])


_MODULE_OF_KIND = {
    "A": "_array", "B": "_table", "C": "_chunked", "F": "_schema", "L": "_table", "S": "_schema",
    "T": "_types", "U": "_buffer", "V": "_scalar", "X": "_statistics",
}  # fmt: skip


def load_class(kind: str, type_id: int) -> None:
    """The C module calls this before it makes the first handle of a kind and a type."""
    if type_id == _ids.EXTENSION:
        load("_extension")
    elif kind == "A" and type_id >= _ids.LIST:
        load("_nested")
    elif kind in _MODULE_OF_KIND:
        load(_MODULE_OF_KIND[kind])
