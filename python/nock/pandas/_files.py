"""Frames from and to Parquet, Arrow IPC and CSV files."""

from __future__ import annotations

import io
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import pandas as pd
from pandas._libs.parsers import STR_NA_VALUES
from pandas.api.types import is_list_like, pandas_dtype

import nock
from nock import _core, csv, parquet
from nock._io import as_input, as_text_input
from nock._pandas_metadata import label_text
from nock._scan import name_list, narrowed, read_narrowed
from nock.pandas._array import NockArray
from nock.pandas._convert import to_column
from nock.pandas._dtype import NockDtype
from nock.pandas._tables import to_frame, to_table, with_categories
from nock.parquet._settings import with_index

_Options = Mapping[str, Any] | None


def field_names(columns: Iterable[Any] | None) -> list[str] | None:
    return None if columns is None else list(map(label_text, name_list(columns)))


def partition_keys(dataset: Any) -> Collection[str]:
    """The columns that the names of a ParquetDataset's folders give."""
    return dataset._paths._files["partition"].type.names if dataset._paths else ()


def read_parquet(
    path: Any,
    columns: Iterable[Any] | None = None,
    *,
    filters: Any = None,
    contiguous: bool | None = None,
    keep_dtypes: bool = True,
    storage_options: _Options = None,
    **options: Any,
) -> Any:
    """Reads whatever `nock.parquet.read_table` does, with its `filters` and other keywords.

    What was written from a frame gets that frame's index and, with `keep_dtypes`, its dtypes. Any
    other column is `nock[T]`. `contiguous` gives all of nock's columns one sort of dtype.
    """
    dataset = parquet.ParquetDataset(
        path, filters=filters, storage_options=storage_options, **options
    )
    table = dataset.read_pandas(columns=field_names(columns))
    return to_frame(table, dataset.schema, contiguous, keep_dtypes, partition_keys(dataset))


def to_parquet(
    frame: Any,
    path: Any,
    *,
    index: bool | None = None,
    partition_cols: Iterable[Any] | None = None,
    storage_options: _Options = None,
    **options: Any,
) -> None:
    """Writes a file or, with `partition_cols`, a tree of key=value folders.

    The other keywords are those of `nock.parquet.write_table` or `write_to_dataset`.
    """
    keys = field_names(partition_cols) or []
    table = with_categories(to_table(frame, index), keys)
    options["storage_options"] = storage_options
    if keys:
        parquet.write_to_dataset(table, path, keys, **options)
    else:
        parquet.write_table(table, path, **options)


def read_ipc(
    path: Any,
    columns: Iterable[Any] | None = None,
    *,
    filters: Any = None,
    contiguous: bool | None = None,
    keep_dtypes: bool = True,
    memory_map: bool = False,
    storage_options: _Options = None,
) -> Any:
    """As `read_parquet`, for an Arrow IPC file (Feather) or stream."""
    storage = {"mmap": bool(memory_map), **(storage_options or {})}
    reader = _core.reader_open(as_input(path, True, storage), None, None)
    schema = _core.reader_schema(reader)
    table = read_narrowed(reader, with_index(field_names(columns), schema, True), filters)
    return to_frame(table, schema, contiguous, keep_dtypes)


def to_ipc(
    frame: Any,
    path: Any,
    *,
    index: bool | None = None,
    compression: str | None = None,
    compression_level: int | None = None,
    storage_options: _Options = None,
) -> None:
    """Writes an Arrow IPC file, which is also Feather. `compression` is "lz4", "zstd" or None."""
    table = to_table(frame, index)
    options = nock.ipc.IpcWriteOptions(compression=compression, compression_level=compression_level)
    with nock.ipc.new_file(
        path, table.schema, options=options, storage_options=storage_options
    ) as writer:
        writer.write_table(table)


def _type_to_read(dtype: Any) -> Any:
    """None leaves the type to the text."""
    if isinstance(dtype, NockDtype):
        return nock.string() if dtype._family in ("list", "struct") else dtype.arrow_type
    if isinstance(dtype, pd.CategoricalDtype):
        return None if dtype.categories is None else _type_to_read(dtype.categories.dtype)
    if dtype.kind in "OU" and not isinstance(dtype, pd.ArrowDtype):
        return nock.string()
    return to_column(pd.array([], dtype=dtype)).type


def _as_dtype(name: str, column: Any, dtype: Any) -> Any:
    try:
        if not isinstance(dtype, NockDtype):
            return pd.Series(NockArray(column), copy=False).astype(dtype).array
        if column.type == dtype.arrow_type:
            return NockArray(column, dtype.contiguous)
        return NockArray._from_sequence_of_strings(column, dtype=dtype)
    except ValueError as error:
        raise nock.ArrowInvalid(f'column "{name}" cannot be {dtype}: {error}') from None


def _null_spellings(na_values: Any, keep_default_na: bool) -> list[str]:
    if isinstance(na_values, Mapping):
        raise TypeError("na_values is one list for all the columns, not a mapping")
    given = () if na_values is None else na_values if is_list_like(na_values) else [na_values]
    return [*map(str, given), *(STR_NA_VALUES if keep_default_na else ())]


def read_csv(
    path: Any,
    columns: Iterable[str] | None = None,
    *,
    filters: Any = None,
    contiguous: bool | None = None,
    index_col: Any = None,
    dtype: Any = None,
    sep: str | None = None,
    header: bool | None = None,
    names: Iterable[str] | None = None,
    skiprows: int | None = None,
    skip_rows_after_names: int = 0,
    nrows: int | None = None,
    na_values: Any = None,
    keep_default_na: bool = True,
    encoding: str = "utf8",
    decimal: str | None = None,
    storage_options: _Options = None,
    **options: Any,
) -> Any:
    """Reads as `nock.csv.read_csv` does. The other keywords are those of its `ConvertOptions`.

    CSV holds no dtypes, so each column is `nock[T]` unless `dtype` maps its name to another, as a
    frame's `dtypes` does. `index_col` is a name or a position, or a list of them. `names` stand for
    a header that the file lacks, or with `header=True` replace its own. `na_values` are null in
    every column, and with `keep_default_na` so are pandas' usual spellings.
    """
    if not isinstance(header, bool | None):
        raise TypeError(f"header is True or False, and skiprows skips lines; got {header!r}")
    if dtype is not None and not hasattr(dtype, "items"):
        raise TypeError(f"dtype maps the names of columns to their dtypes; got {dtype!r}")
    given = () if dtype is None else dtype.items()
    dtypes = {label_text(name): pandas_dtype(each) for name, each in given}
    types = {name: type for name in dtypes if (type := _type_to_read(dtypes[name])) is not None}
    if na_values is not None or not keep_default_na:
        spellings = _null_spellings(na_values, keep_default_na)
        options = {"strings_can_be_null": True, "null_values": spellings} | options
    settings = csv._settings(
        csv.ReadOptions(
            skip_rows=skiprows,
            skip_rows_after_names=skip_rows_after_names,
            column_names=names,
            encoding="utf8" if isinstance(path, io.TextIOBase) else encoding,
        ),
        csv.ParseOptions(delimiter=sep),
        csv.ConvertOptions(column_types=types, decimal_point=decimal, **options),
    )
    no_index = index_col is None or index_col is False
    keys = [] if no_index else index_col if is_list_like(index_col) else [index_col]
    chosen = field_names(columns)
    settings["header"] = header
    if filters is None:
        settings["max_rows"] = nrows
        if chosen and all(isinstance(key, str) for key in keys):
            settings["columns"] = nock.array(list(dict.fromkeys([*keys, *chosen])))
    source = path.read().encode() if isinstance(path, io.TextIOBase) else path
    whole = _core.table_read(as_text_input(source, storage_options), "csv", settings)

    levels = [whole.schema.field(key).name for key in keys]
    chosen = None if chosen is None else list(dict.fromkeys([*levels, *chosen]))
    limit = {} if nrows is None else {"limit": nrows}
    reader = narrowed(_core.reader_from_table(whole, 0), chosen, filters, **limit)
    table = _core.reader_read_all(reader)

    arrays = {}
    for name, column in zip(table.column_names, table.itercolumns()):
        wanted = dtypes.get(name, NockDtype(column.type))
        if isinstance(wanted, NockDtype) and contiguous is not None:
            wanted = NockDtype(wanted.arrow_type, contiguous)
        arrays[name] = _as_dtype(name, column, wanted)
    frame = pd.DataFrame(arrays, pd.RangeIndex(len(table)), copy=False)
    if not levels:
        return frame
    # The reader numbers a column whose heading is empty, as that of an index with no name is.
    labels = [None if name in ("", f"f{key}") else name for key, name in zip(keys, levels)]
    return frame.set_index(levels).rename_axis(index=labels)


def _legible(stored: Any, original: Any) -> Any:
    """Arrow holds a period as its ordinal."""
    if not isinstance(original.dtype, pd.PeriodDtype):
        return stored
    return nock.array([None if each is pd.NaT else str(each) for each in original], nock.string())


def to_csv(
    frame: Any,
    path: Any,
    *,
    index: bool | None = None,
    sep: str | None = None,
    header: bool = True,
    storage_options: _Options = None,
    **options: Any,
) -> None:
    """Writes the index first; by default, unless it is a RangeIndex with no name.

    The other keywords are those of `nock.csv.WriteOptions`.
    """
    if not isinstance(header, bool):
        raise TypeError(f"header is True or False; rename the columns instead of giving {header!r}")
    frame = frame.to_frame() if isinstance(frame, pd.Series) else frame
    table = to_table(frame, index)
    count = frame.shape[1]
    levels = map(frame.index.get_level_values, range(frame.index.nlevels))
    originals = [*(column for _, column in frame.items()), *levels]
    names, stored = table.column_names, list(map(_legible, table.columns, originals))
    if len(stored) > count:
        names = ["" if n is None else label_text(n) for n in frame.index.names] + names[:count]
        stored = stored[count:] + stored[:count]
    settings = csv.WriteOptions(include_header=header, delimiter=sep, **options)
    sink = io.BytesIO() if isinstance(path, io.TextIOBase) else path
    csv.write_csv(nock.table(stored, names), sink, settings, storage_options=storage_options)
    if sink is not path:
        path.write(sink.getvalue().decode())
