"""Predicates on data types. Each also takes an alias or another library's type."""

from __future__ import annotations

from nock import _core, _factories, _ids

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_NAMES = {kind: name.lower() for name, kind in vars(_ids).items() if name.isupper()}


def _predicate(*kinds: int) -> Callable[[object], bool]:
    def predicate(t: object) -> bool:
        return _core.type_id(_factories.as_type(t)) in kinds

    predicate.__doc__ = (
        f"Whether `t` is a type of these: {', '.join(map(_NAMES.__getitem__, kinds))}."
    )
    return predicate


def _between(first: int, last: int) -> range:
    return range(first, last + 1)


is_null = _predicate(_ids.NULL)
is_int8 = _predicate(_ids.INT8)
is_int16 = _predicate(_ids.INT16)
is_int32 = _predicate(_ids.INT32)
is_int64 = _predicate(_ids.INT64)
is_uint8 = _predicate(_ids.UINT8)
is_uint16 = _predicate(_ids.UINT16)
is_uint32 = _predicate(_ids.UINT32)
is_uint64 = _predicate(_ids.UINT64)
is_float16 = _predicate(_ids.FLOAT16)
is_float32 = _predicate(_ids.FLOAT32)
is_float64 = _predicate(_ids.FLOAT64)
is_decimal32 = _predicate(_ids.DECIMAL32)
is_decimal64 = _predicate(_ids.DECIMAL64)
is_decimal128 = _predicate(_ids.DECIMAL128)
is_decimal256 = _predicate(_ids.DECIMAL256)
is_date32 = _predicate(_ids.DATE32)
is_date64 = _predicate(_ids.DATE64)
is_time32 = _predicate(_ids.TIME32)
is_time64 = _predicate(_ids.TIME64)
is_timestamp = _predicate(_ids.TIMESTAMP)
is_duration = _predicate(_ids.DURATION)
is_binary = _predicate(_ids.BINARY)
is_large_binary = _predicate(_ids.LARGE_BINARY)
is_binary_view = _predicate(_ids.BINARY_VIEW)
is_fixed_size_binary = _predicate(_ids.FIXED_SIZE_BINARY)
is_string = _predicate(_ids.STRING)
is_large_string = _predicate(_ids.LARGE_STRING)
is_string_view = _predicate(_ids.STRING_VIEW)
is_list = _predicate(_ids.LIST)
is_large_list = _predicate(_ids.LARGE_LIST)
is_list_view = _predicate(_ids.LIST_VIEW)
is_large_list_view = _predicate(_ids.LARGE_LIST_VIEW)
is_fixed_size_list = _predicate(_ids.FIXED_SIZE_LIST)
is_struct = _predicate(_ids.STRUCT)
is_map = _predicate(_ids.MAP)
is_dictionary = _predicate(_ids.DICTIONARY)
is_run_end_encoded = _predicate(_ids.RUN_END_ENCODED)
is_boolean = _predicate(_ids.BOOL)
is_unicode = is_string
is_large_unicode = is_large_string

is_signed_integer = _predicate(*_between(_ids.INT8, _ids.INT64))
is_unsigned_integer = _predicate(*_between(_ids.UINT8, _ids.UINT64))
is_integer = _predicate(*_between(_ids.INT8, _ids.UINT64))
is_floating = _predicate(*_between(_ids.FLOAT16, _ids.FLOAT64))
is_decimal = _predicate(*_between(_ids.DECIMAL32, _ids.DECIMAL256))
is_date = _predicate(*_between(_ids.DATE32, _ids.DATE64))
is_time = _predicate(*_between(_ids.TIME32, _ids.TIME64))
is_interval = _predicate(*_between(_ids.MONTH_INTERVAL, _ids.MONTH_DAY_NANO_INTERVAL))
is_temporal = _predicate(*_between(_ids.DATE32, _ids.MONTH_DAY_NANO_INTERVAL))
is_union = _predicate(*_between(_ids.SPARSE_UNION, _ids.DENSE_UNION))
is_nested = _predicate(*_between(_ids.LIST, _ids.DENSE_UNION), _ids.RUN_END_ENCODED)
is_primitive = _predicate(
    *_between(_ids.BOOL, _ids.FLOAT64), *_between(_ids.DATE32, _ids.MONTH_DAY_NANO_INTERVAL)
)
