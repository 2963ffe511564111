"""Arrow's canonical extension types. The C library checks their storage and parameters."""

from __future__ import annotations

from nock import _core, _factories
from nock._extension import BaseExtensionType, ExtensionArray, ExtensionScalar
from nock._factories import as_type
from nock._handle import load
from nock._scalar import Scalar
from nock._schema import field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, ClassVar, Self

    from nock._types import DataType

__all__ = [
    "Bool8Array", "Bool8Scalar", "Bool8Type", "FixedShapeTensorArray", "FixedShapeTensorScalar",
    "FixedShapeTensorType", "JsonArray", "JsonScalar", "JsonType", "OpaqueArray", "OpaqueScalar",
    "OpaqueType", "ParquetVariantType", "TimestampWithOffsetType", "UuidArray", "UuidScalar",
    "UuidType", "VariableShapeTensorType", "bool8", "fixed_shape_tensor", "json_", "opaque",
    "parquet_variant", "timestamp_with_offset", "uuid", "variable_shape_tensor",
]  # fmt: skip

BY_NAME: dict[str, type[BaseExtensionType]] = {}


class _CanonicalType(BaseExtensionType):
    _name: ClassVar[str]

    def __init_subclass__(cls, name: str = "") -> None:
        super().__init_subclass__()
        if name:
            cls._name = name
            BY_NAME[name] = cls

    @classmethod
    def _make(cls, storage: DataType, **parameters: object) -> Self:
        serialized = b""
        if parameters:
            import json

            given = {name: value for name, value in parameters.items() if value is not None}
            serialized = json.dumps(given, separators=(",", ":"), ensure_ascii=False).encode()
        result = cls.__new__(cls)
        _core.init_extension_type(result, cls._name, storage, serialized)
        return result

    def _parameter(self, name: str) -> Any:
        values = _core.extension_parameter(self, name)
        return None if values is None else values.to_pylist()


class UuidArray(ExtensionArray):
    """An array of UUIDs."""


class JsonArray(ExtensionArray):
    """An array of JSON texts."""


class Bool8Array(ExtensionArray):
    """An array of booleans stored a byte each."""


class OpaqueArray(ExtensionArray):
    """An array of another system's values."""


class FixedShapeTensorArray(ExtensionArray):
    """An array of tensors of one shape."""

    @staticmethod
    def from_numpy_ndarray(obj: Any, dim_names: Iterable[str] | None = None) -> Any:
        """A tensor for each index of the first axis, sharing the memory where strides allow."""
        names = None if dim_names is None else list(dim_names)
        return load("_to_numpy").tensors_from_array(obj, names)

    def to_numpy_ndarray(self) -> Any:
        """A NumPy view with an axis for the rows, and then the logical shape."""
        return load("_to_numpy").tensors_to_array(self)


class UuidScalar(ExtensionScalar):
    """A row of an array of UUIDs."""

    as_py = Scalar.as_py


class Bool8Scalar(ExtensionScalar):
    """A row of an array of booleans stored a byte each."""

    as_py = Scalar.as_py

    def _key(self) -> object:
        return self.as_py()


class JsonScalar(ExtensionScalar):
    """A row of an array of JSON texts."""


class OpaqueScalar(ExtensionScalar):
    """A row of an array of another system's values."""


class FixedShapeTensorScalar(ExtensionScalar):
    """A row of an array of tensors of one shape."""

    def to_numpy(self) -> Any:
        """A NumPy view in the logical shape."""
        return self._array.to_numpy_ndarray()[0]


class UuidType(_CanonicalType, name="arrow.uuid"):
    """The type of UUIDs."""

    _array_class, _scalar_class = UuidArray, UuidScalar


class JsonType(_CanonicalType, name="arrow.json"):
    """The type of JSON texts."""

    _array_class, _scalar_class = JsonArray, JsonScalar


class Bool8Type(_CanonicalType, name="arrow.bool8"):
    """The type of booleans stored a byte each."""

    _array_class, _scalar_class = Bool8Array, Bool8Scalar


class OpaqueType(_CanonicalType, name="arrow.opaque"):
    """The type of another system's values."""

    _array_class, _scalar_class = OpaqueArray, OpaqueScalar

    @property
    def type_name(self) -> str:
        """The type's name in the other system."""
        return str(self._parameter("type_name")[0])

    @property
    def vendor_name(self) -> str:
        """The other system's name."""
        return str(self._parameter("vendor_name")[0])


class _TensorType(_CanonicalType):
    @property
    def dim_names(self) -> list[str] | Any:
        """The names of the axes in memory, or None."""
        return self._parameter("dim_names")

    @property
    def permutation(self) -> list[int] | Any:
        """For each logical axis, its position in memory; None if they are the same."""
        return self._parameter("permutation")


class FixedShapeTensorType(_TensorType, name="arrow.fixed_shape_tensor"):
    """The type of tensors of one shape."""

    _array_class, _scalar_class = FixedShapeTensorArray, FixedShapeTensorScalar

    @property
    def value_type(self) -> DataType:
        """The type of the elements."""
        return self.storage_type.field(0).type

    @property
    def shape(self) -> list[int]:
        """The shape in memory, which is row-major."""
        return list(self._parameter("shape"))

    @property
    def logical_shape(self) -> list[int]:
        """The shape with the permutation applied."""
        return list(self._parameter("logical_shape"))


class VariableShapeTensorType(_TensorType, name="arrow.variable_shape_tensor"):
    """The type of tensors that each have their own shape."""

    @property
    def value_type(self) -> DataType:
        """The type of the elements."""
        return self.storage_type.field(0).type.field(0).type

    @property
    def ndim(self) -> int:
        """The count of axes."""
        return self.storage_type.field(1).type._number("list_size")

    @property
    def uniform_shape(self) -> list[int | None] | Any:
        """Each axis's size, with None where it varies; None if that is not declared."""
        return self._parameter("uniform_shape")


class ParquetVariantType(_CanonicalType, name="arrow.parquet.variant"):
    """The type of Parquet's variants."""


class TimestampWithOffsetType(_CanonicalType, name="arrow.timestamp_with_offset"):
    """The type of instants that each have their own offset."""


def uuid() -> UuidType:
    """UUIDs."""
    return UuidType._make(_factories.binary(16))


def bool8() -> Bool8Type:
    """Booleans stored a byte each."""
    return Bool8Type._make(_factories.int8())


def json_(storage_type: Any = "string") -> JsonType:
    """JSON texts, stored as one of the string types."""
    return JsonType._make(as_type(storage_type))


def opaque(storage_type: Any, type_name: str, vendor_name: str) -> OpaqueType:
    """A type of another system, which is carried but not understood."""
    return OpaqueType._make(as_type(storage_type), type_name=type_name, vendor_name=vendor_name)


def _numbers(values: Iterable[Any] | None) -> list[int | None] | None:
    return (
        None if values is None else [None if each is None else each.__index__() for each in values]
    )


def fixed_shape_tensor(
    value_type: Any,
    shape: Iterable[int],
    dim_names: Iterable[str] | None = None,
    permutation: Iterable[int] | None = None,
) -> FixedShapeTensorType:
    """Tensors of one row-major `shape`. `permutation` gives the logical order of the axes."""
    from math import prod

    sizes = list(shape)
    return FixedShapeTensorType._make(
        _factories.list_(value_type, abs(prod(sizes))),
        shape=_numbers(sizes),
        permutation=_numbers(permutation),
        dim_names=None if dim_names is None else list(dim_names),
    )


def variable_shape_tensor(
    value_type: Any,
    ndim: int,
    dim_names: Iterable[str] | None = None,
    permutation: Iterable[int] | None = None,
    uniform_shape: Iterable[int | None] | None = None,
) -> VariableShapeTensorType:
    """Tensors that each have their own shape. `uniform_shape` has None where the size varies."""
    parts = {"data": _factories.list_(value_type), "shape": _factories.list_("int32", ndim)}
    return VariableShapeTensorType._make(
        _factories.struct(parts),
        permutation=_numbers(permutation),
        dim_names=None if dim_names is None else list(dim_names),
        uniform_shape=_numbers(uniform_shape),
    )


def parquet_variant(storage_type: Any = None) -> ParquetVariantType:
    """Parquet's variant, as its storage. By default it is not shredded."""
    if storage_type is None:
        parts = [field(name, "binary", nullable=False) for name in ("metadata", "value")]
        storage_type = _factories.struct(parts)
    return ParquetVariantType._make(as_type(storage_type))


def timestamp_with_offset(unit: str) -> TimestampWithOffsetType:
    """An instant in UTC, with each row's own offset in minutes."""
    instant = field("timestamp", _factories.timestamp(unit, "UTC"), nullable=False)
    offset = field("offset_minutes", "int16", nullable=False)
    return TimestampWithOffsetType._make(_factories.struct([instant, offset]))
