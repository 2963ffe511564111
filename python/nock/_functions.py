"""Python functions made from the registry's entries."""

from __future__ import annotations

import keyword
import sys

import nock
from nock import _core, _options
from nock._expression import Expression

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Any

    Options = _options.FunctionOptions | Mapping[str, Any] | None

_KINDS = ("scalar", "vector", "scalar_aggregate", "hash_aggregate")


def call_function(
    name: str,
    args: Iterable[Any],
    options: Options = None,
    memory_pool: None = None,
    length: int | None = None,
) -> Any:
    """Calls a function by name.

    `options` is an options object or a dict. `length` is for a function that has no argument.
    """
    arguments = tuple(args)
    converted = None if options is None else _options.for_core(name, options)
    if length is not None and not arguments:
        converted = {**(converted or {}), "length": length}
    result = _core.call(name, arguments, converted)
    if result is not NotImplemented:
        return result
    if any(isinstance(each, Expression) for each in arguments):
        return Expression._call(Function(name).name, arguments, converted)
    return _core.call(name, tuple(map(nock._construct.as_datum, arguments)), converted)


class Function:
    """An entry of the registry. The arity of a variadic function is `...`."""

    def __init__(self, name: str) -> None:
        doc, kind, least, is_variadic, options = _core.describe_function(name)
        self.name = name
        self.doc = doc
        self.kind = _KINDS[kind]
        self.arity = ... if is_variadic else least
        self._options = options

    def call(
        self,
        args: Iterable[Any],
        options: Options = None,
        memory_pool: None = None,
        length: int | None = None,
    ) -> Any:
        """The same as `call_function` with this function's name."""
        return call_function(self.name, args, options, length=length)

    def __repr__(self) -> str:
        return f"nock.compute.Function<name={self.name}, kind={self.kind}, arity={self.arity}>"


# Whatever holds the code of a registered kernel, which must never be freed.
_kernels: list[object] = []


def _address_of(function: Any) -> int:
    ctypes = sys.modules.get("ctypes")
    if ctypes and isinstance(function, ctypes._CFuncPtr):
        return int(ctypes.cast(function, ctypes.c_void_p).value or 0)
    address = getattr(function, "address", function)
    if not isinstance(address, int) or isinstance(address, bool):
        raise TypeError(f"expected a ctypes function, a cfunc or an address, got {function!r}")
    if address < 0:
        raise ValueError(f"an address cannot be {address}")
    return address


def register_function(
    name: str, function: Any, argument_types: Iterable[Any], result_type: Any, doc: str = ""
) -> Callable[..., Any]:
    """Adds an elementwise function whose kernel is compiled code, and returns it.

    `function` is a ctypes function, an object with an `address` such as numba's cfunc, or an
    address. It runs on several threads at once, and is

        int64_t kernel(int64_t length, void **columns, void *result, bool *valid)

    `columns` points at each argument's values (a byte for a boolean), or at the offsets and then
    the data of strings. `valid` is false where an argument is null; clearing it gives a null too.
    The kernel returns `length`, or the number of the row at which it fails.
    """
    types = tuple(map(nock._factories.as_type, argument_types))
    result = nock._factories.as_type(result_type)
    doc = doc or f"A registered kernel from {', '.join(map(str, types))} to {result}"
    _core.register_function(name, doc, types, result, _address_of(function))
    _kernels.append(function)
    return make_function(name)


class _Required:
    """The default of an option that must be given, by itself or in `options=`."""

    def __repr__(self) -> str:
        return "<required>"


_REQUIRED = _Required()


def call_with(
    name: str,
    arguments: tuple[Any, ...],
    options: Options,
    given: dict[str, Any],
    defaults: dict[str, Any],
) -> Any:
    given = _options.changed(given, defaults)
    if options is None:
        missing = [each for each in defaults if defaults[each] is _REQUIRED and each not in given]
        if missing:
            raise TypeError(f"{name}() needs {' and '.join(missing)}")
        return call_function(name, arguments, given)
    if given:
        raise TypeError(f"{name}() takes either options= or keywords for its options, not both")
    if isinstance(options, _options.FunctionOptions):
        expected = _options.class_name_of(name)
        if all(each.__name__ != expected for each in type(options).__mro__):
            raise TypeError(f"{name}() takes {expected or 'no options'}, not {options!r}")
    return call_function(name, arguments, options)


def _option_parameters(function: Function) -> tuple[list[str], dict[str, Any]]:
    """The names, with a `*` before those that are keywords only, and the defaults.

    The options of the function's class come first, then any others that the registry has. As in
    pyarrow, a required one may be given by position.
    """
    class_name = _options.class_name_of(function.name) if function._options else None
    written = _options.parameters_of(class_name) if class_name else []
    names = [_options.name_of(parameter) for parameter in written]
    defaults = {name: _REQUIRED for name in names if name != "*"} | _options.defaults_of(written)
    if "*" not in names:
        names.append("*")
    for name, default, _, _, _, is_required in function._options:
        if name not in defaults:
            names.insert(names.index("*") if is_required else len(names), name)
            defaults[name] = _REQUIRED if is_required else default
    return names, defaults


def _document(function: Function, defaults: dict[str, Any]) -> str:
    lines = [function.doc, *(["", "Options:"] if function._options else [])]
    for name, _, meaning, choices, _, _ in function._options:
        values = f" One of {', '.join(choices)}." if choices else ""
        lines.append(f"    {name}={defaults[name]!r}: {(meaning or '').rstrip('.')}.{values}")
    return "\n".join(lines)


# Written out and compiled, so that the function has a true signature and a short path when its
# arguments are already Arrow data and its options are the defaults.
_TEMPLATE = """
def function({parameters}, options=None, memory_pool=None):
    if options is None{are_defaults}:
        _result = _call(_name, {arguments}, None)
        if _result is not NotImplemented:
            return _result
    return _call_with(_name, {arguments}, options, {{{given}}}, _defaults)
"""


def python_name(name: str) -> str:
    return name + "_" * keyword.iskeyword(name)


def make_function(name: str) -> Callable[..., Any]:
    entry = Function(name)
    names, defaults = _option_parameters(entry)
    parameters = [each if each == "*" else f"{each}=_default_{each}" for each in names]
    if isinstance(entry.arity, int):
        columns = ["x", "y", "z", *(f"x{i}" for i in range(3, entry.arity))][: entry.arity]
        arguments = f"({''.join(f'{column}, ' for column in columns)})"
        parameters = [*columns, "/", *parameters] if columns else parameters
    else:
        chooser = ["x", "/"] if name in ("case_when", "choose") else []
        arguments = "(x, *args)" if chooser else "args"
        parameters = [*chooser, "*args", *(each for each in parameters if each != "*")]

    has_required = any(default is _REQUIRED for default in defaults.values())
    are_defaults = "".join(f" and {each} is _default_{each}" for each in defaults)
    source = _TEMPLATE.format(
        parameters=", ".join(parameters),
        arguments=arguments,
        are_defaults=" and False" if has_required else are_defaults,
        given=", ".join(f"{each!r}: {each}" for each in defaults),
    )
    scope: dict[str, Any] = {f"_default_{each}": value for each, value in defaults.items()}
    scope |= {"_name": name, "_call": _core.call, "_call_with": call_with, "_defaults": defaults}
    exec(compile(source, f"<nock.compute.{name}>", "exec"), scope)

    function: Callable[..., Any] = scope["function"]
    function.__name__ = function.__qualname__ = python_name(name)
    function.__module__ = "nock.compute"
    function.__doc__ = _document(entry, defaults)
    return function
