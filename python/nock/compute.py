"""The library's functions, under Arrow's names.

Each is made from the registry when it is first used. Arguments may be scalars, arrays, chunked
arrays and tables, Python values and lists, or the data of any library with the PyCapsule protocol.
"""

from __future__ import annotations

import nock
from nock import _core, _functions, _options
from nock._expression import Expression as Expression
from nock._expression import field as field
from nock._expression import scalar as scalar
from nock._functions import Function as Function
from nock._functions import call_function as call_function
from nock._functions import register_function as register_function
from nock._options import FunctionOptions as FunctionOptions

# Functions such as `all`, `filter` and `min` become globals here, and hide the built-in ones.

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from nock._functions import Options

_ALIASES = {"utf8_zfill": "utf8_zero_fill"}


def list_functions() -> list[str]:
    """The names that `call_function` takes."""
    return sorted(_core.function_names())


def get_function(name: str) -> Function:
    """What the registry says of a function."""
    return Function(name)


def cast(
    arr: Any,
    target_type: Any = None,
    safe: bool | None = None,
    options: Options = None,
    memory_pool: None = None,
) -> Any:
    """The same values as another type. Unless `safe` is False, a changed one is an error."""
    if options is None and safe is None and isinstance(target_type, nock.DataType):
        result = _core.call("cast", (arr,), {"target_type": target_type})
        if result is not NotImplemented:
            return result
    if options is not None and (target_type is not None or safe is not None):
        raise ValueError("cast() takes either options= or target_type and safe, not both")
    if options is None and target_type is None:
        raise ValueError("cast() needs a target_type")
    if options is None and safe is not None and not safe:
        options = __getattr__("CastOptions").unsafe(target_type)
    return call_function("cast", (arr,), options or {"target_type": target_type})


def _value_for(column: Any, value: Any) -> Any:
    """A Python value as a scalar of the type of the column's values."""
    if isinstance(value, nock.Scalar):
        return value
    type = column.type
    while isinstance(type, nock.DictionaryType | nock.RunEndEncodedType):
        type = type.value_type
    return nock.scalar(value, None if type == nock.null() else type)


def index(
    data: Any,
    value: Any,
    start: int | None = None,
    end: int | None = None,
    *,
    memory_pool: None = None,
) -> Any:
    """The first row from `start` and before `end` that holds `value`, or -1."""
    data = nock._construct.as_datum(data)
    if isinstance(data, nock.Scalar):
        data = nock.array([data], data.type)
    rows = range(len(data))[start:end]
    options = {"value": _value_for(data, value)}
    found = call_function("index", (data.slice(rows.start, len(rows)),), options).as_py()
    return nock.scalar(found + rows.start if found >= 0 else -1)


def take(data: Any, indices: Any, *, boundscheck: bool = True, memory_pool: None = None) -> Any:
    """The rows at `indices`, in that order. A null index gives a null.

    Indices are checked whatever `boundscheck` says.
    """
    options = None if boundscheck else {"boundscheck": False}
    return call_function("take", (data, indices), options)


def fill_null(values: Any, fill_value: Any) -> Any:
    """Puts `fill_value`, one value or a column of them, in the place of each null."""
    if isinstance(values, Expression):
        return call_function("coalesce", (values, fill_value))
    values = nock._construct.as_datum(values)
    capsules = nock._capsules
    if capsules.offers_array(fill_value) or capsules.offers_stream(fill_value):
        fill_value = nock._construct.as_datum(fill_value)
    else:
        fill_value = _value_for(values, fill_value)
    return call_function("fill_null", (values, fill_value))


def _select_k(values: Any, k: int, order: str, names: Any, null_placements: Any) -> Any:
    values = nock._construct.as_datum(values)
    if not isinstance(values, nock.Table | nock.RecordBatch):
        names = [""]
    names = [names] if isinstance(names, str) else list(names or ())
    placements = null_placements or ["at_end"] * len(names)
    if len(placements) != len(names):
        raise ValueError(f"there are {len(names)} sort keys but {len(placements)} null placements")
    keys = [(name, order, placement) for name, placement in zip(names, placements)]
    return call_function("select_k_unstable", (values,), {"k": k, "sort_keys": keys})


def top_k_unstable(
    values: Any,
    k: int,
    sort_keys: Sequence[str] | None = None,
    null_placements: Sequence[str] | None = None,
    *,
    memory_pool: None = None,
) -> Any:
    """The indices of the `k` largest rows. `sort_keys` names the columns of a table."""
    return _select_k(values, k, "descending", sort_keys, null_placements)


def bottom_k_unstable(
    values: Any,
    k: int,
    sort_keys: Sequence[str] | None = None,
    null_placements: Sequence[str] | None = None,
    *,
    memory_pool: None = None,
) -> Any:
    """The indices of the `k` smallest rows. `sort_keys` names the columns of a table."""
    return _select_k(values, k, "ascending", sort_keys, null_placements)


def random(
    n: int, *, initializer: Any = "system", options: Options = None, memory_pool: None = None
) -> Any:
    """`n` floats drawn evenly from [0, 1). `initializer` is a seed, or "system" for a new one."""
    if options is None and initializer != "system":
        options = {"initializer": initializer}
    return call_function("random", (), options, length=n)


def _made_names() -> dict[str, str]:
    """Grouped functions are left out: they run only in `Table.group_by`."""
    names = {
        _functions.python_name(name): name
        for name in _core.function_names()
        if not (name.startswith("hash_") and Function(name).kind == "hash_aggregate")
    }
    names |= {alias: name for alias, name in _ALIASES.items() if name in names}
    return names | {f"{name}Options": "" for name in _options.CLASSES}


def __getattr__(name: str) -> Any:
    if name == "__all__":
        written = {key for key, value in globals().items() if callable(value) and key[0] != "_"}
        return sorted({*written, *_made_names()})
    if name not in globals():
        registered = _made_names().get(name)
        if registered is None:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}", name=name)
        made = _functions.make_function(registered) if registered else _options.make_class(name)
        globals().setdefault(name, made)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *_made_names()})
