"""Files and buffers under pyarrow's names, and any source or sink as the C library's own."""

from __future__ import annotations

import errno
import io
import os

from nock import _core
from nock._buffer import Buffer, py_buffer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

__all__ = [
    "BufferOutputStream", "BufferReader", "FixedSizeBufferWriter", "MemoryMappedFile",
    "MockOutputStream", "NativeFile", "OSFile", "input_stream", "memory_map", "output_stream",
]  # fmt: skip

# The most that is copied at a time for a file object that cannot be lent our memory.
_PIECE = 1 << 20

_STORAGE_SPELLINGS = {
    "access_key": "access_key_id", "key": "access_key_id",
    "secret_key": "secret_access_key", "secret": "secret_access_key",
    "token": "session_token", "anon": "anonymous", "skip_signature": "anonymous",
    "endpoint_override": "endpoint_url", "endpoint": "endpoint_url",
    "request_timeout": "timeout", "tls_ca_file_path": "ca_bundle",
}  # fmt: skip


class NativeFile:
    """What nock's own file objects add to those of the io module."""

    def read_buffer(self: Any, nbytes: int | None = None) -> Buffer:
        """Reads at most `nbytes` bytes, or all that are left, without a copy where it can."""
        return py_buffer(self.read(-1 if nbytes is None else nbytes))

    def read_at(self: Any, nbytes: int, offset: int) -> bytes:
        """At most `nbytes` bytes from `offset` on. The position stays where it was."""
        here = self.tell()
        self.seek(offset)
        data: bytes = self.read(nbytes)
        self.seek(here)
        return data

    def size(self: Any) -> int:
        """The length of the file in bytes."""
        here = self.tell()
        end: int = self.seek(0, os.SEEK_END)
        self.seek(here)
        return end


class OSFile(NativeFile, io.FileIO):
    """An unbuffered binary file."""

    def __init__(self, path: Any, mode: str = "r", memory_pool: None = None) -> None:
        super().__init__(
            os.path.expanduser(path) if isinstance(path, str | os.PathLike) else path, mode
        )

    def __del__(self) -> None:
        self.close()


class MemoryMappedFile(OSFile):
    """A file that is read without copies. It must not change while anything from it lives."""

    def read_buffer(self, nbytes: int | None = None) -> Buffer:
        import mmap

        if self.size() == 0:
            return py_buffer(b"")
        whole = py_buffer(mmap.mmap(self.fileno(), 0, access=mmap.ACCESS_READ))
        return _advance(self, whole, nbytes)


def memory_map(path: Any, mode: str = "r") -> MemoryMappedFile:
    """Opens a file for reading without copies."""
    if mode not in ("r", "rb"):
        raise ValueError(f"a memory map is for reading only, so its mode is 'r', not {mode!r}")
    return MemoryMappedFile(path)


def _advance(file: io.IOBase, whole: Buffer, count: int | None) -> Buffer:
    start = file.tell()
    part: Buffer = whole[start : None if count is None or count < 0 else start + count]
    file.seek(start + part.size)
    return part


class BufferReader(NativeFile, io.RawIOBase):
    """Reads from bytes in memory without copying them."""

    def __init__(self, obj: Any) -> None:
        self._buffer = py_buffer(obj)
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, position: int, whence: int = os.SEEK_SET) -> int:
        if self.closed:
            raise ValueError("I/O operation on closed file")
        target = position + (0, self._position, self._buffer.size)[whence]
        if target < 0:
            raise OSError(errno.EINVAL, "cannot seek before the start")
        self._position = target
        return target

    def read_buffer(self, nbytes: int | None = None) -> Buffer:
        return _advance(self, self._buffer, nbytes)

    def readinto(self, target: Any) -> int:
        """Fills `target` as far as the bytes go, and returns how many it got."""
        view = memoryview(target).cast("B")
        part = self.read_buffer(len(view))
        view[: part.size] = memoryview(part)
        return part.size


class BufferOutputStream(NativeFile, io.BytesIO):
    """Collects bytes in memory. They stay available after it is closed."""

    _value: Buffer

    def __init__(self, memory_pool: None = None) -> None:
        super().__init__()

    def close(self) -> None:
        if not self.closed:
            self._value = py_buffer(super().getvalue())
        super().close()

    def getvalue(self) -> Buffer:  # type: ignore[override]
        """Closes the stream, and gives all that was written."""
        self.close()
        return self._value


class MockOutputStream(NativeFile, io.RawIOBase):
    """Counts the bytes that are written, and keeps none."""

    _position = 0

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        """Counts the bytes."""
        count = memoryview(data).nbytes
        self._position += count
        return count

    def tell(self) -> int:
        return self._position

    def size(self) -> int:
        return self._position


class FixedSizeBufferWriter(NativeFile, io.RawIOBase):
    """Writes into memory that exists, such as shared memory or that of `allocate_buffer`."""

    def __init__(self, buffer: Any) -> None:
        self._view = memoryview(buffer).cast("B")
        self._position = 0
        if self._view.readonly:
            raise ValueError("the buffer cannot be written to")

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        """Writes all the bytes, or raises OSError and writes none."""
        with memoryview(data).cast("B") as part:
            end = self._position + len(part)
            if end > len(self._view):
                raise OSError(errno.ENOSPC, f"the buffer has only {len(self._view)} bytes")
            self._view[self._position : end] = part
            self._position = end
            return len(part)

    def tell(self) -> int:
        return self._position

    def size(self) -> int:
        return len(self._view)

    def close(self) -> None:
        if hasattr(self, "_view"):
            self._view.release()  # Shared memory cannot be closed while a view of it lives.
        super().close()


_CODECS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4"}


def _stream(source: Any, mode: str, compression: str | None, over_memory: Any) -> Any:
    is_path = isinstance(source, str | os.PathLike)
    if compression == "detect":
        compression = _CODECS.get(os.path.splitext(source)[1].lower()) if is_path else None
    if not is_path and not hasattr(source, "read" if mode == "rb" else "write"):
        source = over_memory(source)
    if is_path:
        source = os.path.expanduser(source)
    if compression is None:
        return OSFile(source, mode) if is_path else source
    if compression not in ("gzip", "bz2"):
        raise ValueError(f"a stream's compression is gzip, bz2 or None, not {compression!r}")
    return __import__(compression).open(source, mode)


def input_stream(source: Any, compression: str | None = "detect", buffer_size: int = 0) -> Any:
    """A binary file over a path, bytes or a file. A path's extension chooses gzip or bz2."""
    return _stream(source, "rb", compression, BufferReader)


def output_stream(source: Any, compression: str | None = "detect", buffer_size: int = 0) -> Any:
    """As `input_stream`, for writing. Memory must be writable, and large enough."""
    return _stream(source, "wb", compression, FixedSizeBufferWriter)


class _Adapter:
    """A file object, for the C module's callbacks. Their views are valid during the call only."""

    def __init__(self, file: Any) -> None:
        if isinstance(file, io.TextIOBase):
            raise TypeError("expected a binary file, got one that is open in text mode")
        self.file = file
        # Any other class might keep what it is given.
        self.lends = type(file) in (
            *(io.BytesIO, io.FileIO, io.BufferedReader, io.BufferedWriter, io.BufferedRandom),
            *(OSFile, BufferOutputStream, FixedSizeBufferWriter, MockOutputStream),
        )
        name = getattr(file, "name", None)
        self.name = _printable(name) if isinstance(name, str | bytes | os.PathLike) else None

    def length(self) -> int:
        self.file.seek(0, os.SEEK_END)
        return int(self.file.tell())

    def read(self, view: memoryview, position: int) -> int:
        if position >= 0:
            self.file.seek(position)
        if self.lends:
            return _ready(self.file.readinto(view))
        data = self.file.read(min(len(view), _PIECE))
        count = _ready(None if data is None else len(data))
        view[:count] = data
        return count

    def write(self, view: memoryview, position: int) -> int:
        done = 0
        while done < len(view):
            with view[done:] if self.lends else view[done : done + _PIECE] as part:
                count = self.file.write(part if self.lends else bytes(part))
                # Only a raw file may take a part; many hand-written ones return nothing useful.
                done += _ready(count) if isinstance(self.file, io.RawIOBase) else len(part)
        return done


def _ready(count: int | None) -> int:
    if count is None:
        raise BlockingIOError(errno.EAGAIN, "the file is not blocking, and is not ready")
    return count


def path_bytes(path: Any) -> bytes:
    """A path or a URL as the library takes it. As in pyarrow, ~ is the home folder."""
    return os.path.expanduser(os.fsencode(path))


def _printable(path: Any) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


def storage_settings(storage_options: Mapping[str, Any] | None) -> dict[str, Any]:
    """The options of a path or URL, which may be spelled as for pyarrow, fsspec or Polars."""
    settings = {}
    for name, value in (storage_options or {}).items():
        name = name.lower().removeprefix("aws_")
        is_path = isinstance(value, os.PathLike)
        settings[_STORAGE_SPELLINGS.get(name, name)] = os.fspath(value) if is_path else value
    return settings


def as_input(
    source: Any, random_access: bool, storage_options: Mapping[str, Any] | None = None
) -> _core.Handle:
    """A path, a URL, bytes or a file object: all of it for random access, else what is left."""
    if isinstance(source, str | os.PathLike):
        return _core.input_from_path(path_bytes(source), storage_settings(storage_options))
    if isinstance(source, BufferReader):
        return _core.input_from_buffer(source._buffer[0 if random_access else source.tell() :])
    if isinstance(source, MemoryMappedFile):
        if random_access:
            source.seek(0)
        return _core.input_from_descriptor(source.fileno(), _printable(source.name), {"mmap": True})
    if not hasattr(source, "read"):
        return _core.input_from_buffer(py_buffer(source))

    adapter = _Adapter(source)
    random_access = random_access and getattr(source, "seekable", bool)()
    return _core.input_from_adapter(adapter, adapter.name, random_access)


def as_text_input(source: Any, storage_options: Mapping[str, Any] | None = None) -> _core.Handle:
    """What is left of a source, which can be read again if it is a plain file at its start."""
    is_plain = type(getattr(source, "raw", source)) in (io.BytesIO, io.FileIO, OSFile)
    return as_input(source, is_plain and source.seekable() and source.tell() == 0, storage_options)


def as_output(sink: Any, storage_options: Mapping[str, Any] | None = None) -> _core.Handle:
    if isinstance(sink, str | os.PathLike):
        return _core.output_from_path(path_bytes(sink), storage_settings(storage_options))
    if not hasattr(sink, "write"):
        raise TypeError(f"expected a path or a binary file, got {type(sink)}")
    adapter = _Adapter(sink)
    return _core.output_from_adapter(adapter, adapter.name)
