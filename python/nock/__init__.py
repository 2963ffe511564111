"""Apache Arrow, checked at the door and without copies, under pyarrow's names."""

import _signal  # type: ignore[import-not-found]
import _thread
import atexit as _atexit
import os as _os
import sys as _sys

from nock import _core
from nock._core import DayTime as DayTime
from nock._core import Month as Month
from nock._core import MonthDayNano as MonthDayNano

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from nock import _capsules as _capsules
    from nock import _construct as _construct
    from nock import _factories as _factories
    from nock import _types as _types
    from nock import compute as compute
    from nock import ipc as ipc
    from nock import types as types
    from nock._array import *
    from nock._buffer import *
    from nock._canonical import *
    from nock._chunked import *
    from nock._construct import *
    from nock._construct_table import *
    from nock._errors import *
    from nock._extension import *
    from nock._factories import *
    from nock._group_by import *
    from nock._io import *
    from nock._nested import *
    from nock._promote import *
    from nock._reader import *
    from nock._scalar import *
    from nock._schema import *
    from nock._statistics import *
    from nock._table import *
    from nock._types import *
    from nock.ipc import RecordBatchFileReader as RecordBatchFileReader
    from nock.ipc import RecordBatchFileWriter as RecordBatchFileWriter
    from nock.ipc import RecordBatchStreamReader as RecordBatchStreamReader
    from nock.ipc import RecordBatchStreamWriter as RecordBatchStreamWriter
    from nock.ipc import deserialize_pandas as deserialize_pandas
    from nock.ipc import serialize_pandas as serialize_pandas

    NA = NULL = _construct.scalar(None)
del TYPE_CHECKING

__version__: str = _core.version

# pyarrow's users write `pa.lib.ArrowInvalid`, which is the name that its tracebacks show.
lib = _sys.modules[f"{__name__}.lib"] = _sys.modules[__name__]

# Each module is imported when one of its names is first used. They are searched in this order, in
# which none needs a later one and the most used come early.
_SOURCES = (
    "_errors _types _schema _factories _buffer _array _chunked _scalar _construct _table _promote "
    "_construct_table _reader _io _nested _extension _canonical _group_by _statistics"
).split()
_FROM_IPC = (
    "RecordBatchFileReader RecordBatchFileWriter RecordBatchStreamReader RecordBatchStreamWriter "
    "deserialize_pandas serialize_pandas"
).split()
_MODULES = "compute csv dataset feather ipc json parquet types".split()


def _import(name: str) -> "Any":
    __import__(f"{__name__}.{name}")
    return _sys.modules[f"{__name__}.{name}"]


def _find(name: str) -> object:
    if name == "__all__":
        modules = "csv dask dataset dbapi feather json pandas parquet".split()
        return [each for each in __dir__() if each[0] != "_" and each not in modules]
    if name in _MODULES or name in _SOURCES or name in ("_capsules", "_functions"):
        return _import(name)
    if name in _FROM_IPC:
        return getattr(_import("ipc"), name)
    if name in ("NA", "NULL"):
        return globals().setdefault("NA", _import("_construct").scalar(None))
    if not name.startswith("_"):
        for source in map(_import, _SOURCES):
            if name in source.__all__:
                return getattr(source, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}", name=name)


def __getattr__(name: str) -> object:
    return globals().setdefault(name, _find(name))


def __dir__() -> list[str]:
    public = (name for source in map(_import, _SOURCES) for name in source.__all__)
    return sorted({*globals(), *public, *_FROM_IPC, *_MODULES, "NA", "NULL"})


def cpu_count() -> int:
    """The most threads that one call uses."""
    return _core.threads()


def set_cpu_count(count: int) -> None:
    """Sets the most threads that one call uses."""
    if count < 1:
        raise ValueError("the count of threads must be positive")
    _core.set_threads(count)


def set_limit(name: str, value: int) -> None:
    """Sets `memory_limit`, `max_nesting`, `max_metadata_bytes`, `max_frame_bytes` or
    `max_record_bytes`. Call it while no other thread is working in nock.

    The main thread has one `memory_limit`, and all the others share a second.
    """
    _core.set_limit(name, value)


def total_allocated_bytes() -> int:
    """The bytes that nock has allocated and not yet freed."""
    return _core.bytes_in_use()


class MemoryPool:
    """nock's one allocator. `default_memory_pool` gives it."""

    backend_name = "nock"

    def bytes_allocated(self) -> int:
        """The same as `total_allocated_bytes`."""
        return _core.bytes_in_use()

    def release_unused(self) -> None:
        """Gives the system the freed blocks that are kept for reuse."""
        _core.trim_memory()


def default_memory_pool() -> MemoryPool:
    """The allocator that all of nock uses."""
    return MemoryPool()


def simd_level() -> str:
    """The instruction set that kernels use. The variable NOCK_SIMD caps it."""
    return _core.simd_level()


# The modules `signal` and `threading` take longer to import than nock does.
_threading = _sys.modules.get("threading")
_main_thread = _threading.main_thread().ident if _threading else _thread.get_ident()
_core.set_up_interrupts(_main_thread, _signal.getsignal, _signal.default_int_handler)
_atexit.register(_core.before_exit)
_os.register_at_fork(after_in_child=_core.after_fork)
