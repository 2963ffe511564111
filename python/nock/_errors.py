"""The exceptions, under pyarrow's names, and the messages of failed conversions."""

from __future__ import annotations

__all__ = [
    "ArrowCancelled", "ArrowCapacityError", "ArrowException", "ArrowIOError", "ArrowIndexError",
    "ArrowInvalid", "ArrowKeyError", "ArrowMemoryError", "ArrowNotImplementedError",
    "ArrowTypeError", "LimitError", "MismatchError", "NoKernelError", "OutOfRangeError",
]  # fmt: skip

ArrowIOError = OSError


class ArrowException(Exception):
    """The base of every error of nock's own."""


class ArrowInvalid(ValueError, ArrowException):
    """The data or an argument breaks a rule."""


class ArrowTypeError(TypeError, ArrowException):
    """The operation is not defined for these types."""


class ArrowKeyError(KeyError, ArrowException):
    """No column, function or format has this name."""

    def __str__(self) -> str:
        return ArrowException.__str__(self)


class ArrowIndexError(IndexError, ArrowException):
    """A row, column or batch number is out of range."""


class ArrowNotImplementedError(NotImplementedError, ArrowException):
    """Valid, but not something that this build handles."""


class ArrowMemoryError(MemoryError, ArrowException):
    """An allocation failed."""


class ArrowCapacityError(ArrowException):
    """The data is past a limit."""


class ArrowCancelled(ArrowException):
    """The work was stopped."""


# For each of these faults pyarrow raises one base or the other, depending on the path it takes.


class OutOfRangeError(ArrowInvalid, OverflowError):
    """A value or a result does not fit its type."""


class MismatchError(ArrowInvalid, ArrowTypeError):
    """A value or a column has another type than the one that is needed."""


class LimitError(ArrowInvalid, ArrowCapacityError):
    """The input is past one of the limits."""


class NoKernelError(ArrowNotImplementedError, ArrowTypeError):
    """A function does not take these types."""


# Tracebacks then show the names by which they can be caught.
for _name in set(__all__) - {"ArrowIOError"}:
    globals()[_name].__module__ = "nock"

_BY_STATUS: dict[int, type[Exception]] = {
    1: ArrowInvalid,
    2: ArrowInvalid,
    3: MismatchError,
    4: ArrowKeyError,
    5: ArrowIndexError,
    6: OutOfRangeError,
    7: LimitError,
    8: ArrowMemoryError,
    9: OSError,
    10: ArrowNotImplementedError,
    11: ArrowCancelled,
}


def from_status(status: int, message: str, errno: int) -> Exception:
    kind = _BY_STATUS.get(status, ArrowException)
    return OSError(errno, message) if kind is OSError and errno else kind(message)


def _describe(value: object) -> str:
    import reprlib

    brief = reprlib.Repr()
    brief.maxlevel = 3
    brief.maxother = brief.maxstring = brief.maxlong = 100
    try:
        text = brief.repr(value)
    except ValueError:  # an int with more digits than Python will print
        text = "a huge value"
    return f"{text} of type {type(value).__name__}"


def cannot_convert(kind: str, row: int, value: object, target: str, reason: str) -> Exception:
    message = f"row {row}: cannot convert {_describe(value)} to {target}"
    error: Exception = globals()[kind](f"{message}: {reason}" if reason else message)
    return error


def cannot_infer(row: int, value: object, reason: str) -> Exception:
    return MismatchError(f"row {row}: cannot infer a type from {_describe(value)}: {reason}")


def unrepresentable(count: int, source: str, reason: str) -> Exception:
    return OutOfRangeError(f"the {source} value {count} {reason}")
