"""Immutable bytes that arrays share."""

from __future__ import annotations

from nock import _core
from nock._handle import Wrapped, position

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = ["Buffer", "allocate_buffer", "py_buffer"]


class Buffer(Wrapped, _core.BufferHandle, kind="U"):
    """Bytes, offered through the buffer protocol. `py_buffer` makes one."""

    is_cpu = True

    @property
    def is_mutable(self) -> bool:
        """Whether the bytes can be written, as those of `allocate_buffer` can."""
        return not memoryview(self).readonly

    @property
    def address(self) -> int:
        """Where the first byte is in memory."""
        return _core.buffer_address(self)

    @property
    def size(self) -> int:
        """The count of bytes."""
        return _core.buffer_size(self)

    def slice(self, offset: int = 0, length: int | None = None) -> Buffer:
        """Shares part of the bytes."""
        return _core.buffer_slice(self, offset, self.size - offset if length is None else length)

    def to_pybytes(self) -> bytes:
        """A copy of the bytes."""
        return bytes(memoryview(self))

    def hex(self) -> bytes:
        """The bytes as hexadecimal digits."""
        return memoryview(self).hex().upper().encode()

    def equals(self, other: Any) -> bool:
        """Whether both have the same bytes."""
        return memoryview(self) == memoryview(py_buffer(other))

    def __len__(self) -> int:
        return _core.buffer_size(self)

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, slice):
            return memoryview(self)[position(key, self.size)]
        start, stop, step = key.indices(self.size)
        if step != 1:
            raise IndexError("a buffer can only be sliced with a step of 1")
        return self.slice(start, max(stop - start, 0))

    def __eq__(self, other: object) -> bool:
        is_bytes = isinstance(other, Buffer | bytes | bytearray | memoryview)
        return self.equals(other) if is_bytes else NotImplemented

    def __repr__(self) -> str:
        return f"<nock.Buffer address={self.address:#x} size={self.size}>"


def py_buffer(obj: Any) -> Buffer:
    """Shares the memory of `obj`, in C or Fortran order. It must not change while it is in use."""
    return obj if isinstance(obj, Buffer) else _core.buffer_wrap(obj)


def allocate_buffer(size: int, memory_pool: None = None) -> Buffer:
    """`size` bytes of no particular value, to be written before an array is made of them."""
    return _core.buffer_allocate(size)
