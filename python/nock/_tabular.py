"""What record batches and tables have in common."""

from __future__ import annotations

import nock
from nock import _capsules, _core
from nock._construct import as_column
from nock._datum import Rows
from nock._errors import ArrowInvalid, ArrowTypeError
from nock._handle import load, position
from nock._schema import Field, Schema, as_field, as_schema, field
from nock._types import DataType, StructType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping
    from typing import Any, Self


class Tabular(Rows, _core.TableHandle, _capsules.StreamProducer):
    """Columns of one length under a schema."""

    def _column(self, index: int) -> Any:
        raise NotImplementedError

    @staticmethod
    def _as_column(data: Any, type: DataType | None, validation: str | None = None) -> Any:
        raise NotImplementedError

    @classmethod
    def _create(cls, schema: Schema, length: int, columns: Iterable[Any]) -> Self:
        raise NotImplementedError

    @classmethod
    def from_arrays(
        cls,
        arrays: Iterable[Any],
        names: Iterable[str] | None = None,
        schema: Any = None,
        metadata: Any = None,
        *,
        validation: str | None = None,
    ) -> Self:
        """From columns, and either their names or a schema."""
        if (names is None) == (schema is None):
            raise ValueError("give either names or a schema")
        if schema is not None and metadata is not None:
            raise ValueError("give either a schema or metadata")
        arrays = list(arrays)
        labels: list[Any] = list(as_schema(schema) if names is None else names)
        if len(labels) != len(arrays):
            raise ArrowInvalid(f"there are {len(arrays)} columns for {len(labels)} fields")

        named = [cls._named_column(*pair, validation) for pair in zip(labels, arrays)]
        fields, columns = [each for each, _ in named], [each for _, each in named]
        schema = nock.schema(fields, metadata) if schema is None else as_schema(schema)
        return cls._create(schema, len(columns[0]) if columns else 0, columns)

    @classmethod
    def from_pydict(
        cls,
        mapping: Mapping[str, Any],
        schema: Any = None,
        metadata: Any = None,
        *,
        validation: str | None = None,
    ) -> Self:
        """From a column for each name. A schema chooses, orders and converts them."""
        if schema is None:
            return cls.from_arrays(mapping.values(), mapping, None, metadata, validation=validation)
        schema = as_schema(schema)
        missing = [name for name in schema.names if name not in mapping]
        if missing:
            raise KeyError(f"the mapping lacks these fields of the schema: {', '.join(missing)}")
        arrays = [mapping[name] for name in schema.names]
        return cls.from_arrays(arrays, None, schema, metadata, validation=validation)

    @classmethod
    def from_pylist(
        cls, mapping: Iterable[Mapping[str, Any]], schema: Any = None, metadata: Any = None
    ) -> Self:
        """From a dict for each row. Without a schema, a key of any row makes a column."""
        rows = list(mapping)
        if set(map(type, rows)) == {dict}:
            try:
                return cls._from_dicts(rows, schema, metadata)
            except nock.ArrowException:
                pass  # Going column by column gives an error that names the column.
        keys: dict[str, Any] = {}
        if schema is None:
            for row in rows:
                keys.update(row)
        names = keys if schema is None else as_schema(schema).names
        columns = {name: [row.get(name) for row in rows] for name in names}
        return cls.from_pydict(columns, schema, metadata)

    @classmethod
    def _from_dicts(cls, rows: list[Any], schema: Any, metadata: Any) -> Self:
        wanted = None if schema is None else _core.schema_type(as_schema(schema))
        structs = as_column(rows, wanted)
        names = structs.type.names if schema is None else None
        return cls.from_arrays(structs.flatten(), names, schema, metadata)

    @classmethod
    def from_pandas(
        cls,
        df: Any,
        schema: Any = None,
        preserve_index: bool | None = None,
        nthreads: int | None = None,
        columns: Iterable[Any] | None = None,
        safe: bool = True,
    ) -> Self:
        """From a DataFrame, sharing its numbers. The schema's metadata keeps dtypes and labels.

        By default an index becomes columns, except that a RangeIndex goes into the metadata.
        """
        convert = load("_from_pandas").table_from_pandas
        result: Self = convert(cls, df, schema, preserve_index, columns, safe)
        return result

    @classmethod
    def from_struct_array(cls, struct_array: Any) -> Self:
        """A column for each field. A null struct is null in all of them."""
        structs = cls._as_column(struct_array, None)
        if not isinstance(structs.type, StructType):
            raise ArrowTypeError(f"expected structs, got {structs.type}")
        return cls._create(nock.schema(list(structs.type)), len(structs), structs.flatten())

    @classmethod
    def _named_column(
        cls, label: Any, data: Any, validation: str | None = None
    ) -> tuple[Field, Any]:
        given = None if isinstance(label, str | bytes | int) else as_field(label)
        try:
            column = cls._as_column(data, given.type if given else None, validation)
        except nock.ArrowException as error:
            error.args = (f'column "{given.name if given else label}", {error}',)
            raise
        return given or field(label, column.type), column

    @property
    def num_rows(self) -> int:
        """The count of rows."""
        return len(self)

    @property
    def num_columns(self) -> int:
        """The count of columns."""
        return len(self.schema)

    @property
    def shape(self) -> tuple[int, int]:
        """The counts of rows and of columns."""
        return self.num_rows, self.num_columns

    @property
    def column_names(self) -> list[str]:
        """The name of each column."""
        return self.schema.names

    @property
    def columns(self) -> list[Any]:
        """The columns, in order."""
        return list(self.itercolumns())

    def itercolumns(self) -> Iterator[Any]:
        """The columns, one at a time."""
        return map(self._column, range(self.num_columns))

    def column(self, i: int | str) -> Any:
        """The column with this name or position."""
        if isinstance(i, str):
            column = self._column(_core.schema_find(self.schema, i))
            column._name = i
        else:
            column = self._column(position(i, len(self.schema)))
            column._name = self.schema.field(i).name
        return column

    def field(self, i: int | str) -> Field:
        """The field with this name or position."""
        return self.schema.field(i)

    def select(self, columns: Iterable[int | str]) -> Self:
        """The columns with these names or positions, in that order."""
        schema = self.schema
        indices = [schema._position(key) for key in columns]
        return self._rebuild([(schema.field(i), self._column(i)) for i in indices])

    def add_column(self, i: int, field_: Any, column: Any) -> Self:
        """With a column added before position `i`. `field_` is a name or a field."""
        named = self._named_columns()
        named.insert(position(i, len(named) + 1), self._new_column(field_, column))
        length = len(named[0][1]) if len(named) == 1 and not len(self) else None
        return self._rebuild(named, length)

    def append_column(self, field_: Any, column: Any) -> Self:
        """With a column added at the end. `field_` is a name or a field."""
        return self.add_column(self.num_columns, field_, column)

    def set_column(self, i: int, field_: Any, column: Any) -> Self:
        """With the column at position `i` replaced. `field_` is a name or a field."""
        named = self._named_columns()
        named[position(i, len(named))] = self._new_column(field_, column)
        return self._rebuild(named)

    def remove_column(self, i: int) -> Self:
        """Without the column at position `i`."""
        named = self._named_columns()
        del named[position(i, len(named))]
        return self._rebuild(named)

    def drop_columns(self, columns: str | Iterable[str]) -> Self:
        """Without the columns that have these names."""
        names = [columns] if isinstance(columns, str) else columns
        dropped = set(map(self.schema._position, names))
        return self.select(i for i in range(self.num_columns) if i not in dropped)

    def rename_columns(self, names: Iterable[str] | dict[str, str]) -> Self:
        """Takes a name for every column, or a dict from old names to new ones."""
        old = self.column_names
        if isinstance(names, dict):
            for name in names.keys() - old:
                self.schema._position(name)  # raises, with the nearest name
            new = [names.get(name, name) for name in old]
        else:
            new = list(names)
        if len(new) != len(old):
            raise ArrowInvalid(f"there are {len(new)} names for {len(old)} columns")
        named = self._named_columns()
        return self._rebuild(
            [(was.with_name(name), column) for name, (was, column) in zip(new, named)]
        )

    def replace_schema_metadata(self, metadata: Mapping[Any, Any] | None = None) -> Self:
        """The same columns under a schema with this metadata."""
        return self._create(self.schema.with_metadata(metadata), len(self), self.columns)

    def cast(self, target_schema: Any, safe: bool | None = None, options: Any = None) -> Self:
        """Each column as the type of its field in `target_schema`, which has the same names."""
        schema = as_schema(target_schema)
        if schema.names != self.column_names:
            raise ValueError(f"cannot cast the columns {self.column_names} to {schema.names}")
        if options is not None and safe is not None:
            raise ValueError("cast() takes either options= or safe, not both")
        compute: Any = nock.compute
        if safe is not None and not safe:
            options = compute.CastOptions.unsafe()
        settings = dict(options or {}) if isinstance(options, dict | None) else vars(options)
        columns = []
        for target, column in zip(schema, self.itercolumns()):
            try:
                columns.append(column.cast(options=settings | {"target_type": target.type}))
                if not target.nullable and compute.count(columns[-1], "only_null").as_py():
                    raise ArrowInvalid("it has nulls, but its new field is not nullable")
            except nock.ArrowException as error:
                error.args = (f'column "{target.name}", {error}',)
                raise
        return self._create(schema, len(self), columns)

    def filter(self, mask: Any, null_selection_behavior: str = "drop") -> Self:
        """The rows where `mask` is true. It may be a `nock.compute.Expression`, or SQL's text."""
        expressions = load("_expression")
        if isinstance(mask, str | expressions.Expression):
            mask = expressions.evaluate(mask, self)
        return super().filter(mask, null_selection_behavior)

    def sort_by(self, sorting: Any, **kwargs: Any) -> Self:
        """The rows in order of a column's name, or of a list of `(name, order)`. It is stable."""
        keys = [sorting] if isinstance(sorting, str) else sorting
        compute: Any = nock.compute
        return self.take(compute.sort_indices(self, keys, **kwargs))

    def group_by(self, keys: Any, use_threads: bool = True) -> nock.TableGroupBy:
        """Names the key columns, for `aggregate`."""
        return nock.TableGroupBy(self, keys, use_threads)

    def to_pydict(self, *, maps_as_pydicts: str | None = None) -> dict[str, list[Any]]:
        """A list of Python values for each column."""
        names = self.column_names
        if len(set(names)) < len(names):
            raise ValueError(f"a dict cannot hold the repeated column names in {names}")
        columns = (each.to_pylist(maps_as_pydicts=maps_as_pydicts) for each in self.itercolumns())
        return dict(zip(names, columns))

    def to_pylist(self, *, maps_as_pydicts: str | None = None) -> list[dict[str, Any]]:
        """A dict for each row."""
        rows: list[dict[str, Any]] = self.to_struct_array().to_pylist(
            maps_as_pydicts=maps_as_pydicts
        )
        return rows

    def to_pandas(self, **options: Any) -> Any:
        """A pandas DataFrame, with the index, labels and dtypes that the metadata describes.

        The keywords are pyarrow's: `types_mapper`, `categories`, `strings_to_categorical`,
        `date_as_object`, `timestamp_as_object`, `integer_object_nulls`, `maps_as_pydicts`,
        `coerce_temporal_nanoseconds`, `zero_copy_only`, `split_blocks`, `ignore_metadata`, `safe`
        and `use_threads`.
        """
        return load("_to_pandas").to_frame(self, options)

    def to_struct_array(self) -> Any:
        """A struct for each row, without copies."""
        raise NotImplementedError

    def to_string(self, *, show_metadata: bool = False, preview_cols: int = 0) -> str:
        """The schema, and the first and last values of `preview_cols` columns."""
        schema = self.schema.to_string(True, show_metadata, show_metadata)
        lines = [f"nock.{self.__class__.__name__}", schema]
        if preview_cols:
            shown = self.select(range(min(preview_cols, self.num_columns)))
            text = _core.datum_text(shown, {"window": 5 if isinstance(self, nock.Table) else 10})
            lines += ["----", text.partition("\n----\n")[2]]
            lines += ["..."] * (preview_cols < self.num_columns)
        return "\n".join(lines)

    def _named_columns(self) -> list[tuple[Field, Any]]:
        return list(zip(self.schema, self.itercolumns()))

    def _new_column(self, label: Any, data: Any) -> tuple[Field, Any]:
        return self._named_column(label, data)

    def _rebuild(self, named: list[tuple[Field, Any]], length: int | None = None) -> Self:
        schema = self.schema._with_fields(each for each, _ in named)
        return self._create(schema, length or len(self), (column for _, column in named))

    def _as_type(self, type: Any) -> Any:
        return self.cast(self.schema._with_fields(type))

    def _stream_type(self) -> DataType:
        return _core.datum_type(self)

    def __getitem__(self, key: Any) -> Any:
        return self._rows(key) if key.__class__ is slice else self.column(key)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return load("_to_numpy").table_to_array(self, dtype, copy)

    def __repr__(self) -> str:
        return self.to_string(preview_cols=10)

    def _repr_html_(self) -> str:
        return str(load("_html").of_table(self))

    def __arrow_c_schema__(self) -> object:
        return _core.export_schema(self.schema)
