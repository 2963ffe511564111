"""What the C conversions leave to Python: unusual values, and types that values disagree on."""

from __future__ import annotations

import operator
import sys

import nock
from nock import _capsules, _core, types
from nock._construct import as_column, from_values, is_numpy_array
from nock._errors import ArrowException, ArrowInvalid
from nock._handle import load
from nock._scalar import IndirectScalar, Scalar, TemporalScalar

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from nock._types import DataType, UnionType

_MISSING = "NAType", "NaTType", "MaskedConstant"


def _is_a(value: object, module: str, *names: str) -> bool:
    """isinstance, without importing a module that nobody has used."""
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, name) for name in names))


def _is_missing(value: Any, nan_is_null: bool) -> bool:
    if type(value).__name__ in _MISSING:
        return True
    can_be_nan = nan_is_null and (isinstance(value, float) or _is_a(value, "numpy", "floating"))
    return (can_be_nan or _is_a(value, "numpy", "datetime64", "timedelta64")) and value != value


def _is_foreign_scalar(value: object) -> bool:
    return hasattr(value, "as_py") and hasattr(value, "type")


def _plain(value: Any) -> Any:
    """The built-in object that stands for a value, or the value itself."""
    from collections.abc import Collection, Mapping

    if isinstance(value, str | bytes | dict | list | float) or value.__class__ in (int, bool):
        return value
    if isinstance(value, bytearray | memoryview | nock.Buffer):
        return bytes(value)
    if is_numpy_array(value):
        return load("_numpy").items_of(value) if value.ndim else value[()]
    if _is_a(value, "numpy", "generic"):
        return value.item()
    if _is_a(value, "decimal", "Decimal"):
        decimal = sys.modules["decimal"].Decimal
        return value if value.__class__ is decimal else decimal(value)
    if _capsules.offers_array(value) or _capsules.offers_stream(value):
        return list(as_column(value))
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Collection):
        return list(value)
    if hasattr(value, "__index__"):
        return operator.index(value)
    return float(value) if hasattr(value, "__float__") else value


def _value_type(type: Any) -> Any:
    """The type under all extensions and encodings."""
    while True:
        type = getattr(type, "storage_type", type)
        if not types.is_dictionary(type) and not types.is_run_end_encoded(type):
            return type
        type = type.value_type


def _from_ticks(
    value: object, ticks: int, source: DataType, target: DataType, safe: bool
) -> object:
    from nock._times import rescale

    count = rescale(ticks, source, _value_type(target), safe)
    return value if count is None else count


def _simplify_scalar(value: Scalar, target: DataType, nan_is_null: bool, safe: bool) -> object:
    if not value.is_valid:
        return None
    if value.type == target:
        return value
    if isinstance(value, IndirectScalar) and not isinstance(value, nock.Bool8Scalar):
        return _simplify_scalar(value.value, target, nan_is_null, safe)
    if isinstance(value, TemporalScalar):
        count = _from_ticks(value, value.value, value.type, target, safe)
        return NotImplemented if count is value else count
    # Children stay scalars, which hold values that Python's classes cannot.
    if isinstance(value, nock.StructScalar):
        return dict(value.items())
    if isinstance(value, nock.MapScalar):
        return [tuple(entry.values()) for entry in value._array.flatten()]
    return list(value) if isinstance(value, nock.ListScalar) else value.as_py()


def shortcut(kind: Any, target: DataType) -> Any:
    """What simplifies any value of a class; None if all are missing, False if nothing does."""
    if kind.__name__ in _MISSING:
        return None
    numpy, pandas = sys.modules.get("numpy"), sys.modules.get("pandas")
    if numpy and kind is numpy.ndarray:
        return load("_numpy").items_of
    if numpy and issubclass(kind, numpy.generic) and kind.__module__ == "numpy":
        plain = {"b": bool, "i": int, "u": int, "f": float}
        return plain.get(numpy.dtype(kind).kind, False)
    if pandas and kind in (pandas.Timestamp, pandas.Timedelta):
        return load("_times").counter(_value_type(target), kind is pandas.Timedelta)
    return False


def simplify(value: Any, target: DataType, nan_is_null: bool, safe: bool) -> object:
    """Something that the C conversion to `target` knows, or a scalar of that type."""
    if isinstance(value, Scalar):
        return _simplify_scalar(value, target, nan_is_null, safe)
    if _is_foreign_scalar(value):
        value = value.as_py()
    if value is None or _is_missing(value, nan_is_null):
        return None
    if _is_a(value, "numpy", "datetime64", "timedelta64"):
        from nock._numpy import ticks_of

        return _from_ticks(value, *ticks_of(value), target, safe)
    if _is_a(value, "datetime", "date", "time", "timedelta"):
        from nock import _times

        return _times.simplify(value, _value_type(target), safe)
    if _is_a(value, "uuid", "UUID"):
        return value if "string" in str(_value_type(target)) else value.bytes
    if isinstance(value, list) and types.is_struct(_value_type(target)):
        are_pairs = all(isinstance(each, tuple) and len(each) == 2 for each in value)
        names = _value_type(target).names
        return dict(value) if are_pairs and all(name in names for name, _ in value) else value
    if isinstance(value, int) and not isinstance(value, bool):
        return int(value)
    return _plain(value)


def describe(value: Any, nan_is_null: bool) -> tuple[object, object]:
    """A value's type, or a plainer value; and what settles the answer for others of its class.

    That is True for the class alone, False for nothing, or the names of attributes that do.
    """
    if _is_missing(value, nan_is_null):
        return None, type(value).__name__ in _MISSING
    if isinstance(value, Scalar) or _is_foreign_scalar(value):
        return nock._factories.as_type(value.type), False
    if _is_a(value, "datetime", "date", "time", "timedelta"):
        from nock._times import type_of

        # Once one of pandas' values has nanoseconds, those of the others change nothing.
        if _is_a(value, "pandas", "Timestamp"):
            names = ("tzinfo",) if value.nanosecond else ("tzinfo", "nanosecond")
            return type_of(value), names
        if _is_a(value, "pandas", "Timedelta"):
            return type_of(value), value.nanoseconds > 0 or ("nanoseconds",)
        return type_of(value), value.__class__.__name__ in ("date", "time", "timedelta")
    if _is_a(value, "uuid", "UUID"):
        return nock.uuid(), True
    for interval, make in _INTERVALS:
        if isinstance(value, interval) or value.__class__.__name__ == interval.__name__:
            return make(), True
    if _is_a(value, "numpy", "generic") or (is_numpy_array(value) and value.ndim == 1):
        from nock._numpy import type_of_dtype

        found = type_of_dtype(value.dtype)
        if found is not None and value.ndim:
            return nock.list_(found), ("dtype", "ndim")
        if found is not None:
            return found, value.dtype.kind in "biuf"
    if _capsules.offers_array(value) or _capsules.offers_stream(value):
        return nock.list_(as_column(value).type), False
    return _plain(value), False


_INTERVALS = (
    (nock.Month, nock.month_interval),
    (nock.DayTime, nock.day_time_interval),
    (nock.MonthDayNano, nock.month_day_nano_interval),
)

list_of = nock.list_


def struct_of(names: dict[str, int], field_types: list[DataType]) -> DataType:
    return nock.struct(zip(names, field_types))


def decimal_of(whole_digits: int, scale: int) -> DataType:
    precision = max(whole_digits + scale, 1)
    if precision > 76:
        raise ArrowInvalid(f"the decimals need {precision} digits, and a type has at most 76")
    return (
        nock.decimal128(precision, scale) if precision <= 38 else nock.decimal256(precision, scale)
    )


def _wider_number(a: DataType, b: DataType) -> DataType:
    if types.is_floating(a) != types.is_floating(b):
        return nock.float64()
    if types.is_signed_integer(a) == types.is_signed_integer(b):
        return a if a.bit_width >= b.bit_width else b
    signed, unsigned = (a, b) if types.is_signed_integer(a) else (b, a)
    return nock.type_for_alias(f"int{min(max(signed.bit_width, 2 * unsigned.bit_width), 64)}")


def _common_of_two(a: Any, b: Any) -> Any:
    """A type for the values of both, or else `a`, to which the others then fail to convert."""
    if a == b or types.is_null(a) or types.is_null(b):
        return b if types.is_null(a) else a
    if all(types.is_integer(each) or types.is_floating(each) for each in (a, b)):
        return _wider_number(a, b)
    if types.is_decimal(a) and types.is_decimal(b):
        return decimal_of(max(a.precision - a.scale, b.precision - b.scale), max(a.scale, b.scale))
    if (types.is_integer(a) and types.is_decimal(b)) or (a == "string" and b == "binary"):
        return b
    if a.id == b.id and (types.is_timestamp(a) or types.is_duration(a)):
        if types.is_timestamp(a) and (a.tz is None) != (b.tz is None):
            raise ArrowInvalid("some datetimes have a zone and some have none")
        unit = max(a.unit, b.unit, key=nock._types.UNITS.index)
        return nock.timestamp(unit, a.tz) if types.is_timestamp(a) else nock.duration(unit)
    if types.is_list(a) and types.is_list(b):
        return nock.list_(_common_of_two(a.value_type, b.value_type))
    if types.is_temporal(a) and (types.is_integer(b) or types.is_floating(b)):
        return b  # Numbers would pass as counts of the unit, which nobody meant.
    return a


def common_type(candidates: list[DataType]) -> DataType:
    result = candidates[0]
    for each in candidates[1:]:
        result = _common_of_two(result, each)
    return result


def _is_same(a: Any, b: Any) -> bool:
    if a.__class__ is not b.__class__:
        return False
    if isinstance(a, list | tuple):
        return len(a) == len(b) and all(map(_is_same, a, b))
    if isinstance(a, dict):
        return a.keys() == b.keys() and all(_is_same(a[key], b[key]) for key in a)
    return bool(a == b or (a != a and b != b))


def union_member(value: object, union: UnionType) -> tuple[int, Scalar] | None:
    """The first field that gives the value back as it is, or else the first that takes it."""
    fallback = None
    for index, field in enumerate(union):
        try:
            member = _core.scalar_at(from_values((value,), field.type), 0)
            if _is_same(member.as_py(), value):
                return index, member
        except ArrowException:
            continue
        fallback = fallback or (index, member)
    return fallback


def map_to_dict(pairs: list[tuple[Any, Any]], repeated_keys: str) -> dict[Any, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        if repeated_keys == "strict":
            raise KeyError("a map has a key twice, which a dict cannot hold")
        import warnings

        warnings.warn("a map has a key twice; its last value is kept", stacklevel=3)
    return result
