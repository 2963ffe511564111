"""Columns from and to the values and arrays of Python, NumPy and pandas."""

from __future__ import annotations

import ast
import contextlib
import json
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray, no_default

import nock
from nock import _capsules, _core
from nock._construct import as_column, convert
from nock._from_pandas import from_pandas
from nock._to_numpy import dtype_of, empty, fill, objects, to_array
from nock.pandas._columns import (
    BYTES,
    INT64,
    NUMBERS,
    TIMES,
    call,
    cast,
    decoded,
    family_of,
    joined,
    nan_is_missing,
    null_count,
    nulls_of,
    only_where,
    value_type,
    warn_of_objects,
    without_nan,
)

MASKED_ARRAYS = (pd.arrays.IntegerArray, pd.arrays.FloatingArray, pd.arrays.BooleanArray)
_TYPED_OBJECTS = (pd.CategoricalDtype, pd.StringDtype, pd.ArrowDtype)
_ALSO_HELD = {("date", "timestamp"), *(("string", family) for family in TIMES)}


def zone_name(zone: Any) -> str:
    """Arrow's name for anything that pandas takes as a zone."""
    zone = pd.DatetimeTZDtype(tz=zone).tz
    file = getattr(zone, "_filename", None)  # dateutil's zones know only their file
    return str(file.rpartition("zoneinfo/")[2] if file else nock.timestamp("s", zone).tz)


def _nan_is_null(type: Any) -> bool:
    return nan_is_missing() or (type is not None and family_of(type) != "float")


def _from_array(values: Any, type: Any) -> Any:
    """A column of the type that the array has by nature; None if it holds Python objects."""
    if isinstance(values, pd.Series | pd.Index):
        values = values.to_numpy() if isinstance(values, pd.MultiIndex) else values.array
    if _capsules.offers_stream(values) or _capsules.offers_array(values):
        return values.column if hasattr(values, "_store") else as_column(values)
    if isinstance(values, pd.arrays.SparseArray):
        values = values.to_dense()
    if not isinstance(values, ExtensionArray | np.ndarray):
        return None
    if values.ndim != 1:
        raise ValueError(f"a column has one dimension, not {values.ndim}")
    if values.dtype.kind == "O" and not isinstance(values.dtype, _TYPED_OBJECTS):
        return None
    # pandas and NumPy may change their memory later, and a column's may not change.
    values = values.copy() if values.dtype.kind in "iufmM" else values
    if isinstance(values, np.ndarray):
        return nock.array(values, from_pandas=_nan_is_null(type))
    return from_pandas(values, None, None, _nan_is_null(type), True)


def by_class(values: Any) -> list[tuple[list[int], list[Any]]]:
    """The rows and the values of each Python class."""
    parts: dict[type, tuple[list[int], list[Any]]] = {}
    for row, value in enumerate(values):
        rows, items = parts.setdefault(type(value), ([], []))
        rows.append(row)
        items.append(value)
    return list(parts.values())


def _from_objects(values: Any, type: Any, strict: bool) -> Any:
    items = values.tolist() if isinstance(values, np.ndarray | ExtensionArray) else values
    items = items if isinstance(items, list) else list(items)
    nan_is_null = _nan_is_null(type)
    # nock.array would take a number or a naive time for any time, and round it down to the unit.
    if type is None or not (strict and family_of(type) in TIMES):
        try:
            return nock.array(items, type, from_pandas=nan_is_null)
        except nock.ArrowTypeError:
            if type is None or family_of(type) in ("list", "struct", "other"):
                raise
    parts = by_class(items)
    if not parts:
        return nock.nulls(0, type)
    columns = [_held(nock.array(part, from_pandas=nan_is_null), type, strict) for _, part in parts]
    return joined(columns).take(np.argsort(np.concatenate([rows for rows, _ in parts])))


def to_column(values: Any, type: Any = None, *, strict: bool = False) -> Any:
    """Unless `strict`, values of another sort are cast, as numbers to strings."""
    column = _from_array(values, type)
    if column is None:
        return _from_objects(values, type, strict)
    return column if type is None else _held(column, type, strict)


def zones_differ(a: Any, b: Any) -> bool:
    """Whether both are dates or timestamps, and just one has a time zone."""
    are_moments = {family_of(a), family_of(b)} <= {"date", "timestamp"}
    return are_moments and [getattr(value_type(t), "tz", None) for t in (a, b)].count(None) == 1


def _held(column: Any, type: Any, strict: bool) -> Any:
    pair = family_of(column.type), family_of(type)
    fits = pair[0] == pair[1] or set(pair) <= set(NUMBERS) or pair in _ALSO_HELD
    if (
        strict
        and (not fits or zones_differ(column.type, type))
        and null_count(column) < len(column)
    ):
        raise TypeError(f"a column of {type} cannot hold values of {column.type}")
    return as_type(column, type)


def as_type(column: Any, type: Any) -> Any:
    """What `astype` does: a value that would change is an error, but floats are rounded."""
    if column.type == type:
        return column
    source, target = family_of(column.type), family_of(type)
    if null_count(column) == len(column):
        return nock.nulls(len(column), type)
    if target == "float" and source in NUMBERS:
        return cast(column, type, allow_float_truncate=True)
    if source in ("duration", "list", "struct") and target == "string":
        warn_of_objects(f"a cast from {column.type} to {type}")
        return convert(nock.array([None if x is pd.NA else str(x) for x in to_list(column)]), type)
    try:
        return convert(column, type)
    except nock.ArrowInvalid:
        if source != "string" or target not in ("timestamp", "duration"):
            raise
    if zone := getattr(value_type(type), "tz", None):
        with contextlib.suppress(nock.ArrowInvalid):  # text with no offset is on the wall clock
            local = cast(column, nock.timestamp(value_type(type).unit))
            return convert(call("assume_timezone", local, timezone=zone), type)
    # pandas reads more spellings, such as its own "1 days 02:00:00".
    warn_of_objects(f"reading this spelling of {type}")
    native = pd.array(to_objects(column, None), dtype=native_dtype(value_type(type)))
    return convert(to_column(native), type)


def is_missing(value: Any) -> bool:
    return pd.api.types.is_scalar(value) and bool(pd.isna(value))


def to_scalar(value: Any, type: Any) -> Any:
    """One value for a column of `type` to hold."""
    if isinstance(value, nock.Scalar) and value.type == type:
        return value
    return to_column([value], type, strict=True)[0]


def infer_scalar(value: Any) -> Any:
    """One value, as the type that holds it whole."""
    if isinstance(value, pd.Timestamp | pd.Timedelta):
        return to_column(pd.array([value]))[0]
    return nock.scalar(value, from_pandas=nan_is_missing())


def native_dtype(type: Any) -> Any:
    """pandas' own dtype for timestamps or durations."""
    zone = getattr(type, "tz", None)
    return pd.DatetimeTZDtype(type.unit, zone) if zone else dtype_of(type)


def to_native(column: Any, under_nulls: int = 0) -> Any:
    """Booleans, integers, floats, dates, timestamps or durations as one of pandas' own arrays."""
    column = decoded(column)
    family = family_of(column.type)
    if family == "date":
        column = cast(column, nock.timestamp("s"))
    if family in TIMES:
        times = pd.array(to_array(column, True), copy=False)
        zone = getattr(column.type, "tz", None)
        return times.tz_localize("UTC").tz_convert(zone) if zone else times
    if column.type == nock.float16():
        column = cast(column, nock.float32())
    values = fill(column, empty((len(column),), dtype_of(column.type)), under_nulls)
    return MASKED_ARRAYS[("integer", "float", "bool").index(family)](values, nulls_of(column))


def _to_microseconds(times: Any) -> Any:
    """Python's time of day has no nanoseconds."""
    is_finer = value_type(times.type).unit == "ns"
    return cast(times, nock.time64("us"), allow_time_truncate=True) if is_finer else times


def box(scalar: Any) -> Any:
    """A scalar as the value that pandas shows."""
    family = family_of(scalar.type)
    if family not in ("timestamp", "duration"):
        value = (_to_microseconds(scalar) if family == "time" else scalar).as_py()
        return pd.NA if value is None else value
    type = value_type(scalar.type)
    ticks = cast(cast(scalar, type), INT64).as_py()
    if ticks is None:
        return pd.NA
    if family == "duration":
        return pd.Timedelta(np.timedelta64(ticks, type.unit))
    return pd.Timestamp(ticks, unit=type.unit, tz=type.tz)


def to_objects(column: Any, null: Any = pd.NA) -> Any:
    family = family_of(column.type)
    if family in ("timestamp", "duration"):
        values = to_native(column).astype(object)
    else:
        values = objects(
            _core.to_list(_to_microseconds(column) if family == "time" else column, None)
        )
    if null_count(column):
        values[nulls_of(column)] = objects([null])
    return values


def to_list(column: Any) -> list[Any]:
    if family_of(column.type) not in TIMES and not null_count(column):
        return _core.to_list(column, None)
    values: list[Any] = to_objects(column).tolist()
    return values


def _numbers_to_numpy(column: Any, dtype: Any, copy: bool, null: Any) -> Any:
    if not column.null_count:
        return np.asarray(to_array(column, copy or None), dtype)
    if dtype is None and null is no_default:
        if column.type == nock.bool_() or not nan_is_missing():
            return to_objects(column)
        return to_array(column, True)
    if dtype is None:
        is_number = isinstance(null, int | float | np.number | np.bool_)
        if not is_number or (column.type == nock.bool_()) != pd.api.types.is_bool(null):
            return to_objects(column, null)
        dtype = np.result_type(dtype_of(column.type), null)
    if null is no_default or null is pd.NA:
        if dtype.kind != "f":
            raise ValueError(f"NumPy's {dtype} cannot hold the missing values: give an na_value")
        null = np.nan
    own = dtype_of(column.type)
    if own == dtype:
        return fill(column, empty((len(column),), own), null)
    values = fill(column, empty((len(column),), own), 0).astype(dtype)
    values[nulls_of(column)] = null
    return values


def to_numpy(column: Any, dtype: Any, copy: bool, null: Any) -> Any:
    """Without `copy` it may give a read-only view."""
    dtype = None if dtype is None else np.dtype(dtype)
    kind = None if dtype is None else dtype.kind
    family = family_of(column.type)
    if family == "decimal" and kind == "f":
        column, family = as_type(column, nock.float64()), "float"
    if family in ("bool", "integer", "float") and kind in (None, *"biufc"):
        return _numbers_to_numpy(decoded(column), dtype, copy, null)

    is_naive = family in ("timestamp", "duration") and not getattr(value_type(column.type), "tz", 0)
    is_nat = null is no_default or null is pd.NaT or not null_count(column)
    if (is_naive and kind is None and is_nat) or (family in TIMES and kind in (*"Mmi",)):
        values = np.asarray(to_array(column, None if is_nat and not copy else True), dtype)
        if not is_nat:
            values[nulls_of(column)] = "NaT" if is_missing(null) else null
        return values
    missing = np.nan if kind == "f" else pd.NA
    return np.asarray(to_objects(column, missing if null is no_default else null), dtype)


def _nested_value(text: str, has_decimals: bool) -> Any:
    """nock writes JSON, and pandas Python's own spelling. A float could not hold a decimal."""
    number = str if has_decimals else None
    try:
        return json.loads(text, parse_float=number, parse_int=number, parse_constant=number)
    except ValueError:
        return ast.literal_eval(text)


def from_text(strings: Any, type: Any) -> Any:
    """Reads what `to_csv` writes."""
    column = without_nan(to_column(strings))
    if family_of(column.type) == "string" and family_of(type) not in BYTES:
        column = only_where(call("not_equal", column, ""), column)
        if family_of(type) in ("list", "struct"):
            warn_of_objects(f"reading text as {type}")
            has_decimals = "decimal" in str(type)
            values = [text and _nested_value(text, has_decimals) for text in column.to_pylist()]
            with contextlib.suppress(nock.ArrowTypeError):  # dates and decimals are still text
                return to_column(values, type)
            column = to_column(values)
    return as_type(column, type)
