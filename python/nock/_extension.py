"""Extension types: users' own, and those that nobody here knows."""

from __future__ import annotations

from nock import _core, _ids
from nock._array import Array
from nock._chunked import ChunkedArray
from nock._construct import as_column, scalar
from nock._errors import ArrowKeyError, ArrowTypeError
from nock._factories import as_type
from nock._handle import load
from nock._scalar import IndirectScalar
from nock._types import DataType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar

__all__ = [
    "BaseExtensionType", "ExtensionArray", "ExtensionScalar", "ExtensionType",
    "UnknownExtensionType", "register_extension_type", "unregister_extension_type",
]  # fmt: skip


class ExtensionArray(Array, holds=_ids.EXTENSION):
    """An array of values of an extension type."""

    @staticmethod
    def from_storage(typ: BaseExtensionType, storage: Any) -> Any:
        """An array of the storage type, as the extension type."""
        return typ.wrap_array(storage)

    @property
    def storage(self) -> Array:
        """The same memory as the storage type."""
        return _core.array_with_type(self, _core.type_extension(self.type)[1])


class ExtensionScalar(IndirectScalar, holds=_ids.EXTENSION):
    """A row of an array of values of an extension type."""

    @staticmethod
    def from_storage(typ: BaseExtensionType, value: Any) -> Any:
        """A value of the storage type, as the extension type."""
        return typ.wrap_array(_core.scalar_array(scalar(value, typ.storage_type)))[0]

    @property
    def value(self) -> Any:
        """The scalar of the storage type, or None for a null."""
        return self._array.storage[0] if self.is_valid else None

    def as_py(self, *, maps_as_pydicts: str | None = None) -> Any:
        return self._array.storage[0].as_py(maps_as_pydicts=maps_as_pydicts)


class BaseExtensionType(DataType):
    """A storage type, with a name and parameters that give it a meaning."""

    _array_class: ClassVar[type[ExtensionArray]] = ExtensionArray
    _scalar_class: ClassVar[type[ExtensionScalar]] = ExtensionScalar

    @property
    def extension_name(self) -> str:
        """The name under which the type is exchanged."""
        return _core.type_extension(self)[0]

    @property
    def storage_type(self) -> DataType:
        """The type that holds the values."""
        return _core.type_extension(self)[1]

    @property
    def bit_width(self) -> int:
        return self.storage_type.bit_width

    def wrap_array(self, storage: Any) -> Any:
        """An array or a chunked array of the storage type, as this type."""
        column = as_column(storage)
        if column.type != self.storage_type:
            raise ArrowTypeError(f"the storage of {self} is {self.storage_type}, not {column.type}")
        if isinstance(column, ChunkedArray):
            return _core.chunked_create(self, tuple(map(self.wrap_array, column.chunks)))
        return _core.array_with_type(column, self)

    def __arrow_ext_serialize__(self) -> bytes:
        return _core.type_extension(self)[2]

    def __arrow_ext_class__(self) -> type[ExtensionArray]:
        return self._array_class

    def __arrow_ext_scalar_class__(self) -> type[ExtensionScalar]:
        return self._scalar_class


class UnknownExtensionType(BaseExtensionType, holds=_ids.EXTENSION):
    """An extension that has no class here. Its name and parameters pass through untouched."""


# The registered classes, by extension name.
_registered: dict[str, type[ExtensionType]] = {}

# The C library knows nothing of classes. So that data made with an unregistered class keeps it,
# equal instances share one C type, which lives on and is recognised by its address.
_shared: dict[tuple[object, ...], DataType] = {}
_class_at: dict[int, type[ExtensionType]] = {}


class ExtensionType(BaseExtensionType):
    """The base of your own extension types.

    A subclass defines `__arrow_ext_serialize__` and `__arrow_ext_deserialize__`, and sets what the
    first needs before it calls this class's `__init__`.
    """

    def __init__(self, storage_type: Any, extension_name: str) -> None:
        storage, serialized = as_type(storage_type), self.__arrow_ext_serialize__()
        if not isinstance(serialized, bytes):
            raise TypeError(f"__arrow_ext_serialize__ must return bytes, not {serialized!r}")
        key = type(self), extension_name, storage, str(storage), serialized
        if key not in _shared:
            made = UnknownExtensionType.__new__(UnknownExtensionType)
            _core.init_extension_type(made, extension_name, storage, serialized)
            _class_at[_core.type_address(_shared.setdefault(key, made))] = type(self)
        _core.adopt_type(self, _shared[key])

    def __arrow_ext_serialize__(self) -> bytes:
        """The type's parameters as bytes."""
        raise NotImplementedError(f"{type(self).__name__} must define __arrow_ext_serialize__")

    @classmethod
    def __arrow_ext_deserialize__(cls, storage_type: DataType, serialized: bytes) -> ExtensionType:
        """Makes an instance from what `__arrow_ext_serialize__` returned."""
        raise NotImplementedError(f"{cls.__name__} must define __arrow_ext_deserialize__")

    def __str__(self) -> str:
        return f"extension<{self.extension_name}<{type(self).__name__}>>"

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.storage_type!r})"


def register_extension_type(ext_type: ExtensionType) -> None:
    """From now on, data that arrives with this extension's name gets its class."""
    if not isinstance(ext_type, ExtensionType):
        raise TypeError(f"expected an instance of ExtensionType, got {ext_type!r}")
    name = ext_type.extension_name
    if name in _registered or name in load("_canonical").BY_NAME:
        raise ArrowKeyError(f"an extension type named {name!r} is already registered")
    _registered[name] = type(ext_type)


def unregister_extension_type(type_name: str) -> None:
    """Undoes `register_extension_type`."""
    if _registered.pop(type_name, None) is None:
        raise ArrowKeyError(f"no extension type named {type_name!r} is registered")


def resolve(plain: UnknownExtensionType) -> DataType:
    """Gives an extension type that comes from the C library its class."""
    name, storage, serialized = _core.type_extension(plain)
    own = _class_at.get(_core.type_address(plain)) or _registered.get(name)
    if own is not None:
        result = own.__arrow_ext_deserialize__(storage, serialized)
        if not isinstance(result, ExtensionType):
            raise TypeError(f"__arrow_ext_deserialize__ must return an ExtensionType: {result!r}")
        return result
    canonical = load("_canonical").BY_NAME.get(name)
    if canonical is None:
        return plain
    known: DataType = canonical.__new__(canonical)
    _core.adopt_type(known, plain)
    return known


def by_name(name: str, storage: DataType, serialized: bytes) -> DataType:
    """The type that data would have if it arrived with this extension."""
    made = UnknownExtensionType.__new__(UnknownExtensionType)
    _core.init_extension_type(made, name, storage, serialized)
    return resolve(made)


def class_of_values(extension: BaseExtensionType, of_scalars: bool) -> type:
    return extension.__arrow_ext_scalar_class__() if of_scalars else extension.__arrow_ext_class__()


def has_own_values(extension: BaseExtensionType) -> bool:
    """Whether a user's scalar class decides what the values are in Python."""
    as_py = extension.__arrow_ext_scalar_class__().as_py
    return isinstance(extension, ExtensionType) and as_py is not ExtensionScalar.as_py
