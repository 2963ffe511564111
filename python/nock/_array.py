"""The array, and its classes for the types that are not nested."""

from __future__ import annotations

import sys

import nock
from nock import _core, _ids
from nock._buffer import Buffer, py_buffer
from nock._capsules import ArrayProducer
from nock._datum import Column, validation_level
from nock._errors import ArrowInvalid, ArrowTypeError
from nock._factories import as_type
from nock._handle import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from nock._statistics import Statistics
    from nock._types import DataType

__all__ = [
    "Array", "BinaryArray", "BinaryViewArray", "BooleanArray", "Date32Array", "Date64Array",
    "DayTimeIntervalArray", "Decimal32Array", "Decimal64Array", "Decimal128Array",
    "Decimal256Array", "DoubleArray", "DurationArray", "FixedSizeBinaryArray", "FloatArray",
    "FloatingPointArray", "HalfFloatArray", "Int8Array", "Int16Array", "Int32Array", "Int64Array",
    "IntegerArray", "LargeBinaryArray", "LargeStringArray", "MonthDayNanoIntervalArray",
    "MonthIntervalArray", "NullArray", "NumericArray", "StringArray", "StringViewArray",
    "Time32Array", "Time64Array", "TimestampArray", "UInt8Array", "UInt16Array", "UInt32Array",
    "UInt64Array",
]  # fmt: skip


def create(
    type: DataType,
    length: int,
    buffers: Iterable[Any],
    children: Iterable[Array] = (),
    offset: int = 0,
    validation: str | None = None,
) -> Any:
    shared = tuple(None if each is None else py_buffer(each) for each in buffers)
    level = validation_level(validation)
    return _core.array_create(type, offset, length, shared, tuple(children), level)


def copied(array: Array) -> Array:
    """Fixed-width values in memory of their own."""
    bitmap: Any = _core.array_buffers(array)[0]
    bitmap = _core.copy_bits(bitmap, array.offset, len(array)) if array.null_count else None
    values = bytes(memoryview(_core.array_values(array)))
    result: Array = create(array.type, len(array), (bitmap, values))
    return result


class Array(Column, ArrayProducer, kind="A"):
    """One contiguous column. `array` makes one."""

    @staticmethod
    def from_buffers(
        type: Any,
        length: int,
        buffers: Iterable[Any],
        null_count: int = -1,
        offset: int = 0,
        children: Iterable[Any] | None = None,
        *,
        validation: str | None = None,
    ) -> Array:
        """Makes an array over existing memory, and checks it. An absent buffer is None."""
        shared = [nock._construct.as_array(child) for child in children or ()]
        result: Array = create(as_type(type), length, buffers, shared, offset, validation)
        if null_count != -1 and null_count != result.null_count:
            raise ArrowInvalid(f"null_count is {null_count}, but there are {result.null_count}")
        return result

    @staticmethod
    def from_pandas(
        obj: Any, mask: Any = None, type: Any = None, safe: bool = True, memory_pool: None = None
    ) -> Any:
        """As `array` with `from_pandas=True`, which makes NaN a null."""
        return nock.array(obj, type, mask, from_pandas=True, safe=safe)

    @property
    def offset(self) -> int:
        """The position of the first row in the buffers."""
        return _core.array_offset(self)

    @property
    def statistics(self) -> Statistics | None:
        """What `with_statistics` attached."""
        return _core.array_statistics(self)

    def with_statistics(self, statistics: Statistics | None = None) -> Array:
        """The same array carrying `statistics`, which are computed if none are given."""
        attached = nock.Statistics.compute(self) if statistics is None else statistics
        return _core.array_with_statistics(self, attached)

    def buffers(self) -> list[Buffer | None]:
        """The array's whole buffers and then its children's, without a dictionary's."""
        return list(self._walk_buffers(dictionaries=False))

    def get_total_buffer_size(self) -> int:
        """The bytes of all the buffers that the array keeps alive, used or not."""
        return total_buffer_size([self])

    def view(self, target_type: Any) -> Array:
        """The same memory as another type that has the same layout.

        Numbers are copied to become `fixed_size_binary`: they may be NumPy's, and a cast to text
        would share bytes that can change.
        """
        target = as_type(target_type)
        if _shape(target) != _shape(self.type):
            raise ArrowInvalid(f"cannot view {self.type} as {target}: the layouts differ")
        children = [
            child.view(_core.type_field(target, i).type) for i, child in enumerate(self._children())
        ]
        result: Array = create(target, len(self), _core.array_buffers(self), children, self.offset)
        is_bytes = _core.type_id(getattr(target, "storage_type", target)) == _ids.FIXED_SIZE_BINARY
        is_own = (
            _core.type_id(getattr(self.type, "storage_type", self.type)) == _ids.FIXED_SIZE_BINARY
        )
        return copied(result) if is_bytes and not is_own else result

    def to_numpy(self, zero_copy_only: bool = True, writable: bool = False) -> Any:
        """A read-only NumPy view of numbers or times that have no nulls.

        With `zero_copy_only=False` anything else is copied: a null becomes NaN, NaT or None, and
        integers with nulls become floats. `writable` always copies.
        """
        dtype = self.type._numpy_dtype
        if dtype is not None and not (writable or self.null_count):
            return sys.modules["numpy"].frombuffer(_core.array_values(self), dtype)
        if zero_copy_only and writable:
            raise ValueError("a writable array is a copy: pass zero_copy_only=False")
        return load("_to_numpy").to_array(self, False if zero_copy_only else writable or None)

    def tolist(self) -> list[Any]:
        """The same as `to_pylist`."""
        return self.to_pylist()

    def _children(self) -> list[Array]:
        return [_core.array_child(self, i) for i in range(_core.type_field_count(self.type))]

    def _walk_buffers(self, dictionaries: bool) -> Iterator[Buffer | None]:
        yield from _core.array_buffers(self)
        if dictionaries or _core.type_id(self.type) != _ids.DICTIONARY:
            for child in self._children():
                yield from child._walk_buffers(dictionaries)

    def _buffer_as_array(self, index: int, type: DataType, extra_rows: int = 0) -> Array:
        """One of the array's buffers as a column of its own."""
        buffer = _core.array_buffers(self)[index]
        if len(self) == 0 and (buffer is None or buffer.size == 0):
            return nock.array([0] * extra_rows, type)
        result: Array = create(type, len(self) + extra_rows, (None, buffer), offset=self.offset)
        return result

    def __dlpack__(self, **options: Any) -> object:
        return self._for_dlpack().__dlpack__(**options)

    def __dlpack_device__(self) -> object:
        return self._for_dlpack().__dlpack_device__()

    def _for_dlpack(self) -> Any:
        if self.null_count or not _ids.INT8 <= _core.type_id(self.type) <= _ids.FLOAT64:
            raise ArrowTypeError("DLPack takes only integers and floats with no nulls")
        return self.to_numpy()

    def _export_parts(self) -> tuple[DataType, Array]:
        return self.type, self


def _shape(type: DataType) -> tuple[int, ...]:
    parameters = _core.type_parameters(type)
    sizes = parameters["layout"], parameters["width"], parameters["list_size"]
    return *sizes, _core.type_field_count(type)


def total_buffer_size(arrays: Iterable[Array]) -> int:
    sizes: dict[int, int] = {}
    for array in arrays:
        for buffer in filter(None, array._walk_buffers(dictionaries=True)):
            sizes[buffer.address] = max(buffer.size, sizes.get(buffer.address, 0))
    return sum(sizes.values())


class NullArray(Array, holds=_ids.NULL):
    """An array of values that are all null."""


class BooleanArray(Array, holds=_ids.BOOL):
    """An array of booleans."""

    @property
    def true_count(self) -> int:
        """How many values are true."""
        return int(self.sum(min_count=0).as_py())

    @property
    def false_count(self) -> int:
        """How many values are false."""
        return len(self) - self.null_count - self.true_count


class NumericArray(Array):
    """An array of numbers or times."""


class IntegerArray(NumericArray):
    """An array of integers."""


class FloatingPointArray(NumericArray):
    """An array of floats."""


class Int8Array(IntegerArray, holds=_ids.INT8):
    """An array of 8-bit signed integers."""


class Int16Array(IntegerArray, holds=_ids.INT16):
    """An array of 16-bit signed integers."""


class Int32Array(IntegerArray, holds=_ids.INT32):
    """An array of 32-bit signed integers."""


class Int64Array(IntegerArray, holds=_ids.INT64):
    """An array of 64-bit signed integers."""


class UInt8Array(IntegerArray, holds=_ids.UINT8):
    """An array of 8-bit unsigned integers."""


class UInt16Array(IntegerArray, holds=_ids.UINT16):
    """An array of 16-bit unsigned integers."""


class UInt32Array(IntegerArray, holds=_ids.UINT32):
    """An array of 32-bit unsigned integers."""


class UInt64Array(IntegerArray, holds=_ids.UINT64):
    """An array of 64-bit unsigned integers."""


class HalfFloatArray(FloatingPointArray, holds=_ids.FLOAT16):
    """An array of 16-bit floats."""


class FloatArray(FloatingPointArray, holds=_ids.FLOAT32):
    """An array of 32-bit floats."""


class DoubleArray(FloatingPointArray, holds=_ids.FLOAT64):
    """An array of 64-bit floats."""


class Date32Array(NumericArray, holds=_ids.DATE32):
    """An array of dates, counted in days since 1970."""


class Date64Array(NumericArray, holds=_ids.DATE64):
    """An array of dates, counted in milliseconds since 1970."""


class Time32Array(NumericArray, holds=_ids.TIME32):
    """An array of times of day in seconds or milliseconds."""


class Time64Array(NumericArray, holds=_ids.TIME64):
    """An array of times of day in microseconds or nanoseconds."""


class TimestampArray(NumericArray, holds=_ids.TIMESTAMP):
    """An array of times since 1970, with or without a zone."""


class DurationArray(NumericArray, holds=_ids.DURATION):
    """An array of lengths of time."""


class MonthIntervalArray(Array, holds=_ids.MONTH_INTERVAL):
    """An array of intervals in months."""


class DayTimeIntervalArray(Array, holds=_ids.DAY_TIME_INTERVAL):
    """An array of intervals in days and milliseconds."""


class MonthDayNanoIntervalArray(Array, holds=_ids.MONTH_DAY_NANO_INTERVAL):
    """An array of intervals in months, days and nanoseconds."""


class FixedSizeBinaryArray(Array, holds=_ids.FIXED_SIZE_BINARY):
    """An array of byte strings of one length."""


class Decimal32Array(FixedSizeBinaryArray, holds=_ids.DECIMAL32):
    """An array of decimals of up to 9 digits."""


class Decimal64Array(FixedSizeBinaryArray, holds=_ids.DECIMAL64):
    """An array of decimals of up to 18 digits."""


class Decimal128Array(FixedSizeBinaryArray, holds=_ids.DECIMAL128):
    """An array of decimals of up to 38 digits."""


class Decimal256Array(FixedSizeBinaryArray, holds=_ids.DECIMAL256):
    """An array of decimals of up to 76 digits."""


class _BytesArray(Array):
    @property
    def total_values_length(self) -> int:
        """The bytes from the start of the first value to the end of the last."""
        offsets = self._buffer_as_array(1, offset_type(self.type), extra_rows=1)
        return int(offsets[-1]) - int(offsets[0])


def offset_type(type: DataType) -> DataType:
    return nock.int64() if type._number("width") == 8 else nock.int32()


class BinaryArray(_BytesArray, holds=_ids.BINARY):
    """An array of byte strings."""


class LargeBinaryArray(_BytesArray, holds=_ids.LARGE_BINARY):
    """An array of byte strings with 64-bit offsets."""


class StringArray(_BytesArray, holds=_ids.STRING):
    """An array of UTF-8 strings."""


class LargeStringArray(_BytesArray, holds=_ids.LARGE_STRING):
    """An array of UTF-8 strings with 64-bit offsets."""


class BinaryViewArray(Array, holds=_ids.BINARY_VIEW):
    """An array of byte strings held as views."""


class StringViewArray(Array, holds=_ids.STRING_VIEW):
    """An array of UTF-8 strings held as views."""
