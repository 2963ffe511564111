"""Columns and tables as pandas' Series and DataFrame, with pyarrow's results."""

from __future__ import annotations

import json
import sys
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.internals import create_dataframe_from_blocks

import nock
from nock import _core, _ids, _pandas_metadata
from nock._datum import check_maps_option
from nock._errors import ArrowInvalid
from nock._times import zone_from_name
from nock._to_numpy import (
    dtype_of,
    empty,
    fill,
    map_chunks,
    nulls_of,
    objects,
    objects_of,
    plain,
    storage_of,
    to_array,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterator
    from typing import Any

    from nock._types import DataType

_MASKED = pd.arrays.IntegerArray, pd.arrays.FloatingArray, pd.arrays.BooleanArray
_STRINGS = _ids.STRING, _ids.LARGE_STRING, _ids.STRING_VIEW

# Starting a thread costs about as much as copying a tenth of this.
_BYTES_A_THREAD = 1 << 22


@dataclass
class Options:
    """The keywords of `to_pandas`. The last three are accepted, and change nothing."""

    categories: Collection[str] | None = None
    strings_to_categorical: bool = False
    zero_copy_only: bool = False
    integer_object_nulls: bool = False
    date_as_object: bool = True
    timestamp_as_object: bool = False
    use_threads: bool = True
    ignore_metadata: bool = False
    safe: bool = True
    split_blocks: bool = False
    maps_as_pydicts: str | None = None
    types_mapper: Callable[[Any], Any] | None = None
    coerce_temporal_nanoseconds: bool = False
    memory_pool: None = None
    deduplicate_objects: bool = True
    self_destruct: bool = False


def _signed_codes(column: Any) -> Any:
    indices = map_chunks(lambda chunk: chunk.indices, column, column.type.index_type)
    if nock.types.is_unsigned_integer(indices.type):
        indices = indices.cast(nock.int64())
    return fill(indices, empty((len(column),), dtype_of(indices.type)), -1)


def _categorical(column: Any, options: Options) -> Any:
    first: Any = column
    if isinstance(column, nock.ChunkedArray):
        column = column.unify_dictionaries()
        first = column.chunk(0) if column.num_chunks else nock.nulls(0, column.type)
    inner = Options(date_as_object=options.date_as_object)
    categories = _index(_values(first.dictionary, _dtype_for(first.dictionary, inner), inner))
    codes = _signed_codes(column)
    if categories.hasnans or not categories.is_unique:  # Arrow allows both, and pandas neither.
        places, categories = categories.factorize()
        codes = np.append(places, -1)[codes]
    dtype = pd.CategoricalDtype(categories, column.type.ordered)
    return pd.Categorical.from_codes(codes, dtype=dtype, validate=False)


def _index(values: Any, name: Any = None) -> Any:
    return pd.Index(values, dtype=values.dtype, name=name, copy=False, tupleize_cols=False)


def _text(column: Any, dtype: Any) -> Any:
    column = plain(column)
    if dtype.storage == "pyarrow":
        return dtype.__from_arrow__(_for_pyarrow(column.cast(nock.large_string())))
    if _core.type_id(column.type) not in _STRINGS:
        column = column.cast(nock.large_string())
    values = to_array(column, True)
    if column.null_count:
        values[nulls_of(column)] = dtype.na_value
    return pd.arrays.StringArray(values, dtype=dtype)


def _for_pyarrow(column: Any) -> Any:
    pyarrow = sys.modules.get("pyarrow")
    if pyarrow is None:
        return column
    return (pyarrow.chunked_array if isinstance(column, nock.ChunkedArray) else pyarrow.array)(
        column
    )


def _zoned(values: Any, dtype: Any) -> Any:
    return pd.array(values, copy=False).view(dtype)


def _as_extension(column: Any, dtype: Any, options: Options) -> Any:
    """pandas' own `__from_arrow__` methods need pyarrow, so its dtypes are made here."""
    if isinstance(dtype, pd.StringDtype):
        return _text(column, dtype)
    if isinstance(dtype, pd.DatetimeTZDtype):
        utc = plain(column).cast(nock.timestamp(dtype.unit, "UTC"), options.safe)
        return _zoned(to_array(utc, True), dtype)
    if isinstance(dtype, pd.PeriodDtype):
        ordinals = fill(plain(column), empty((len(column),), np.dtype("i8")), pd.NaT.value)
        return pd.arrays.PeriodArray(ordinals, dtype=dtype)
    if isinstance(dtype, pd.IntervalDtype):
        ends = (_values(each, None, Options()) for each in plain(column).flatten())
        return pd.arrays.IntervalArray.from_arrays(*ends, closed=dtype.closed)
    if (kind := dtype.construct_array_type()) in _MASKED:
        column = plain(column).cast(nock.from_numpy_dtype(dtype.numpy_dtype), options.safe)
        return kind(fill(column, empty((len(column),), dtype.numpy_dtype)), nulls_of(column))
    if not hasattr(dtype, "__from_arrow__"):
        raise ValueError(f"the dtype {dtype} has no __from_arrow__")
    is_ours = type(dtype).__module__.startswith("nock.")
    return dtype.__from_arrow__(column if is_ours else _for_pyarrow(column))


def _dtype_of_extension(type: Any) -> Any:
    if type.extension_name not in ("pandas.period", "pandas.interval"):
        dtype = type.to_pandas_dtype() if isinstance(type, nock.ExtensionType) else None
        return dtype if hasattr(dtype, "__from_arrow__") else None
    parameters = json.loads(type.__arrow_ext_serialize__())
    if type.extension_name == "pandas.period":
        return pd.PeriodDtype(parameters["freq"])
    return pd.IntervalDtype(pandas_dtype(type.storage_type.field(0).type), parameters["closed"])


def pandas_dtype(type: Any) -> Any:
    """What `DataType.to_pandas_dtype` gives."""
    if getattr(type, "tz", None):
        return pd.DatetimeTZDtype(type.unit, zone_from_name(type.tz))
    dtype = np.dtype("M8[ms]") if nock.types.is_date(type) else dtype_of(type)
    return dtype if dtype.kind in "Mm" else dtype.type


def _holds(dtype: Any, type: DataType) -> bool:
    """The metadata outlives a cast or a replaced column, and then no longer applies."""
    kind = _core.type_id(type)
    if isinstance(dtype, pd.StringDtype):
        return kind in _STRINGS or kind == _ids.NULL
    if isinstance(dtype, pd.PeriodDtype | pd.IntervalDtype):
        return kind == (_ids.INT64 if isinstance(dtype, pd.PeriodDtype) else _ids.STRUCT)
    if dtype.construct_array_type() in _MASKED:
        return kind == _ids.NULL or dtype_of(type) == dtype.numpy_dtype
    if hasattr(dtype, "_describes"):
        return bool(dtype._describes(type))
    return True


def _dtype_for(column: Any, options: Options, entry: dict[str, Any] | None = None) -> Any:
    """The extension dtype that the mapper, the type or the metadata asks for, in that order."""
    type, mapper = column.type, options.types_mapper
    if mapper is pd.ArrowDtype:
        return mapper(__import__("pyarrow").field(type).type)
    dtype = None if mapper is None else mapper(type)
    if dtype is None and isinstance(type, nock.BaseExtensionType):
        dtype = _dtype_of_extension(type)
    if dtype is None and entry is not None:
        dtype = _pandas_metadata.extension_dtype(entry)
        dtype = dtype if dtype is not None and _holds(dtype, type) else None
    return dtype


def _in_pandas_unit(column: Any, options: Options) -> Any:
    type, kind = column.type, _core.type_id(column.type)
    in_nanos = options.coerce_temporal_nanoseconds
    if kind in (_ids.DATE32, _ids.DATE64) and not options.date_as_object:
        return column.cast(nock.timestamp("ns" if in_nanos else "ms"), options.safe)
    if kind == _ids.TIMESTAMP and in_nanos and not options.timestamp_as_object:
        return column.cast(nock.timestamp("ns", type.tz), options.safe)
    if kind == _ids.DURATION and in_nanos:
        return column.cast(nock.duration("ns"), options.safe)
    return column


def _block_dtype(column: Any, options: Options) -> Any:
    """The NumPy dtype of a column that is numbers or naive times in pandas; otherwise None."""
    type, has_nulls = column.type, column.null_count > 0
    kind = _core.type_id(type)
    if kind == _ids.TIMESTAMP:
        return None if type.tz or options.timestamp_as_object else dtype_of(type)
    if has_nulls and (kind == _ids.BOOL or (options.integer_object_nulls and kind <= _ids.UINT64)):
        return None
    is_number = _ids.BOOL <= kind <= _ids.FLOAT64
    return dtype_of(type, has_nulls) if is_number or kind == _ids.DURATION else None


def _is_hashable(type: Any) -> bool:
    if getattr(type, "extension_name", None) == "pandas.interval":
        return True
    return _core.type_id(getattr(type, "storage_type", type)) < _ids.LIST


def _values(column: Any, dtype: Any, options: Options) -> Any:
    """A NumPy array, which shares the column's memory if it can, or an extension array."""
    if dtype is not None:
        return _as_extension(column, dtype, options)
    column = _in_pandas_unit(column, options)
    type = column.type
    kind = _core.type_id(type)
    if _block_dtype(column, options) is not None:
        return to_array(column, False if options.zero_copy_only else None)
    if kind == _ids.TIMESTAMP and not options.timestamp_as_object:
        return _zoned(to_array(column, not options.zero_copy_only), pandas_dtype(type))
    if options.zero_copy_only:
        raise ArrowInvalid(f"pandas needs a copy for the type {type}: pass zero_copy_only=False")

    if kind == _ids.DICTIONARY and _is_hashable(type.value_type):
        return _categorical(column, options)
    if isinstance(type, nock.UuidType) or kind <= _ids.DURATION:
        return objects_of(column)
    if kind >= _ids.DICTIONARY:
        is_wrapped = kind == _ids.EXTENSION and not isinstance(type, nock.Bool8Type)
        return _values(storage_of(column) if is_wrapped else plain(column), None, options)
    if kind == _ids.MONTH_DAY_NANO_INTERVAL:
        return objects([each and _offset(*each) for each in column.to_pylist()])
    if options.strings_to_categorical and _ids.BINARY <= kind <= _ids.STRING_VIEW:
        return _categorical(column.dictionary_encode(), options)
    if kind in _STRINGS:
        return _text(column, pd.StringDtype(na_value=np.nan))
    return to_array(
        column, True, check_maps_option(options.maps_as_pydicts), options.date_as_object
    )


def _offset(months: int, days: int, nanoseconds: int) -> Any:
    return pd.DateOffset(months=months, days=days, nanoseconds=nanoseconds)


def to_series(column: Any, keywords: dict[str, Any]) -> Any:
    options = Options(**keywords)
    values = _values(column, _dtype_for(column, options), options)
    return pd.Series(values, dtype=values.dtype, name=column._name, copy=False)


@contextmanager
def _filling(jobs: list[tuple[Any, Any]], options: Options) -> Iterator[None]:
    """Other threads start on the jobs while the body runs, and then this one joins them."""
    waiting = iter(jobs)

    def work() -> None:
        for job in waiting:
            fill(*job)

    size = sum(out.nbytes for _, out in jobs)
    helpers = min(nock.cpu_count() - 1, len(jobs), size // _BYTES_A_THREAD - 1)
    if helpers < 1 or not options.use_threads:
        yield
        work()
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(helpers) as pool:
        started = [pool.submit(work) for _ in range(helpers)]
        yield
        work()
    for each in started:
        each.result()


def _own_block(column: Any, dtype: Any, options: Options) -> Any:
    values = _values(column, dtype, options)
    if not isinstance(values, np.ndarray):
        return values
    may_share = values.flags.writeable or options.split_blocks or options.zero_copy_only
    return (values if may_share else values.copy()).reshape(1, len(column))


def _blocks(columns: list[tuple[Any, Any]], length: int, options: Options) -> list[tuple[Any, Any]]:
    """Numbers and times of one dtype are copied into one block, as pandas would keep them."""
    alike: dict[Any, dict[int, Any]] = {}
    others = []
    for place, (column, dtype) in enumerate(columns):
        if dtype is None and not (options.split_blocks or options.zero_copy_only):
            column = _in_pandas_unit(column, options)
            if (shared := _block_dtype(column, options)) is not None:
                alike.setdefault(shared, {})[place] = column
                continue
        others.append((place, column, dtype))

    joint: list[tuple[Any, Any]] = []
    jobs: list[tuple[Any, Any]] = []
    for dtype, members in alike.items():
        block = empty((len(members), length), dtype)
        joint.append((block, np.array(list(members))))
        jobs += zip(members.values(), block)
    with _filling(jobs, options):
        own = [
            (_own_block(column, dtype, options), np.array([place]))
            for place, column, dtype in others
        ]
    return own + joint


def _range_index(described: dict[str, Any], table: Any) -> Any:
    """None if rows have been added or taken away since."""
    bounds = described["start"], described["stop"], described["step"]
    index = pd.RangeIndex(*bounds, name=described.get("name"))
    return index if len(index) == len(table) or not table.num_columns else None


def _take_index(
    table: Any, described: Any, entries: Any, columns: dict[int, tuple[Any, Any]], options: Options
) -> Any:
    """Removes the index's levels from `columns`."""
    levels = []
    for level in described:
        if isinstance(level, dict):
            levels += [index] if (index := _range_index(level, table)) is not None else []
        elif (place := table.schema.get_field_index(level)) in columns:
            name = entries.get(level, {}).get("name", level)
            is_unnamed = name == level and level.startswith("__index_level_")
            levels.append(
                _index(_values(*columns.pop(place), options), None if is_unnamed else name)
            )
    if len(levels) > 1:
        return pd.MultiIndex.from_arrays(levels)
    return levels[0] if levels else pd.RangeIndex(len(table))


def _read_metadata(schema: Any) -> tuple[dict[str, Any], dict[Any, dict[str, Any]]]:
    """The whole of it, and the entry of each field by its name."""
    try:
        described = schema.pandas_metadata or {}
        entries = {
            each.get("field_name", each["name"]): each for each in described.get("columns", ())
        }
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise ArrowInvalid(
            f"the schema's pandas metadata is damaged ({error!r}): pass ignore_metadata=True"
        ) from None
    return described, entries


def to_frame(table: Any, keywords: dict[str, Any]) -> Any:
    options = Options(**keywords)
    described, entries = ({}, {}) if options.ignore_metadata else _read_metadata(table.schema)
    return frame_with(table, options, described, entries)


def frame_with(table: Any, options: Options, described: dict[str, Any], entries: Any) -> Any:
    """With the given pandas metadata, in which a `numpy_type` may also be a dtype itself."""
    names = table.column_names
    columns: dict[int, tuple[Any, Any]] = {}
    for place, (name, column) in enumerate(zip(names, table.itercolumns())):
        entry = entries.get(name)
        is_text = _core.type_id(column.type) in _STRINGS
        if name in (options.categories or ()) or (is_text and options.strings_to_categorical):
            column, entry = column.dictionary_encode(), None
        columns[place] = _with_zone(column, entry), _dtype_for(column, options, entry)

    index = _take_index(table, described.get("index_columns", ()), entries, columns, options)
    kept = [names[place] for place in columns]
    labels = _pandas_metadata.column_labels(kept, described.get("column_indexes", []))
    blocks = _blocks(list(columns.values()), len(table), options)
    frame = create_dataframe_from_blocks(blocks, index, labels)
    frame.attrs = described.get("attributes") or {}
    return frame


def _with_zone(column: Any, entry: dict[str, Any] | None) -> Any:
    """A format that keeps only UTC leaves the zone to the metadata."""
    if entry is None or getattr(column.type, "tz", None) != "UTC":
        return column
    zone = (entry.get("metadata") or {}).get("timezone")
    return column.cast(nock.timestamp(column.type.unit, zone)) if zone else column
