"""Batches and tables from Python values, from other libraries and from each other."""

from __future__ import annotations

import nock
from nock import _capsules, _core
from nock._construct import is_pandas
from nock._errors import ArrowInvalid
from nock._promote import unify_schemas
from nock._schema import Schema, as_schema
from nock._table import RecordBatch, Table
from nock._tabular import Tabular

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

__all__ = ["concat_batches", "concat_tables", "record_batch", "table"]


def conform(data: Any, schema: Schema | None) -> Any:
    """A batch or a table under a schema with the same names, converting columns where needed."""
    if schema is None or data.schema.equals(schema, check_metadata=True):
        return data
    if data.column_names != schema.names:
        raise ArrowInvalid(f"the data has the columns {data.column_names}, not {schema.names}")
    columns = (data._named_column(*pair)[1] for pair in zip(schema, data.columns))
    return data._create(schema, len(data), columns)


def _make(
    kind: type[Tabular], data: Any, names: Any, schema: Any, metadata: Any, validation: str | None
) -> Any:
    if isinstance(data, list | tuple):
        return kind.from_arrays(data, names, schema, metadata, validation=validation)
    if names is not None:
        raise ValueError("names go with a list of columns only")
    schema = None if schema is None else as_schema(schema)

    result: Tabular
    if isinstance(data, Tabular):
        result = data
    elif is_pandas(data, "DataFrame"):
        result = kind.from_pandas(data, schema)
        return result if metadata is None else result.replace_schema_metadata(metadata)
    elif _capsules.offers_stream(data):
        result = _core.reader_read_all(_capsules.import_reader(data, schema, validation))
    elif _capsules.offers_array(data):
        result = _capsules.import_batch(data, schema, validation)
    elif hasattr(data, "keys"):
        return kind.from_pydict(data, schema, metadata, validation=validation)
    else:
        raise TypeError(f"expected a dict, a list of columns or Arrow data, got {type(data)}")

    if not isinstance(result, kind):
        result = kind._create(
            result.schema, len(result), [kind._as_column(each, None) for each in result.columns]
        )
    result = conform(result, schema)
    return result if metadata is None else result.replace_schema_metadata(metadata)


def table(
    data: Any,
    names: Iterable[str] | None = None,
    schema: Any = None,
    metadata: Any = None,
    nthreads: int | None = None,
    *,
    validation: str | None = None,
) -> Table:
    """Makes a table of a dict, a list of columns or a DataFrame, or shares another's table."""
    result: Table = _make(Table, data, names, schema, metadata, validation)
    return result


def record_batch(
    data: Any,
    names: Iterable[str] | None = None,
    schema: Any = None,
    metadata: Any = None,
    *,
    validation: str | None = None,
) -> RecordBatch:
    """Makes a batch of a dict, a list of columns or a DataFrame, or shares another's batch."""
    if data.__class__ is RecordBatch and names is schema is metadata is None:
        return data
    result: RecordBatch = _make(RecordBatch, data, names, schema, metadata, validation)
    return result


def _promoted(table: Table, schema: Schema) -> Table:
    """The table under a schema that `unify_schemas` made of its own and others."""
    own = dict(zip(table.column_names, table.columns))
    missing = {f.name: nock.nulls(len(table), f.type) for f in schema if f.name not in own}
    return Table.from_pydict(own | missing, schema) if len(schema) else table


def concat_tables(
    tables: Iterable[Any], memory_pool: None = None, promote_options: str = "none"
) -> Table:
    """The rows of tables with one schema, without copies.

    With `promote_options` "default" or "permissive", the tables are first given the schema that
    `unify_schemas` makes of theirs. A field that a table lacks is null there.
    """
    shared = [table(each) for each in tables]
    if promote_options != "none":
        schema = unify_schemas((each.schema for each in shared), promote_options=promote_options)
        shared = [_promoted(each, schema) for each in shared]
    return _core.table_concatenate(tuple(shared))


def concat_batches(recordbatches: Iterable[Any], memory_pool: None = None) -> RecordBatch:
    """Copies batches with one schema into one batch."""
    return record_batch(Table.from_batches(recordbatches))
