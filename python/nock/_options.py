"""The classes that hold a function's options, and options as the C library takes them."""

from __future__ import annotations

import nock
from nock import _core

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any, ClassVar

# The values of nock_option_type that Python converts for.
_TYPE, _DATUM = 6, 7

# A class a row: its name less "Options", its parameters, and the functions that take it. A function
# also stands for its `hash_`, `_checked` and `_regex` forms; `ascii_` for `utf8_` and `binary_`.
CLASSES = {
    "ArraySort": ("order='ascending', *, null_placement='at_end'", "array_sort_indices"),
    "AssumeTimezone": ("timezone, *, ambiguous='raise', nonexistent='raise'", "assume_timezone"),
    "Cast": (
        (
            "target_type=None, *, allow_int_overflow=None, allow_time_truncate=None, "
            "allow_time_overflow=None, allow_decimal_truncate=None, allow_float_truncate=None, "
            "allow_invalid_utf8=None"
        ),
        "cast",
    ),
    "Count": ("mode='only_valid'", "count count_distinct distinct"),
    "Cumulative": (
        "start=None, *, skip_nulls=False",
        "cumulative_max cumulative_mean cumulative_min cumulative_prod cumulative_sum",
    ),
    "DayOfWeek": ("*, count_from_zero=True, week_start=1", "day_of_week weeks_between"),
    "DictionaryEncode": ("null_encoding='mask'", "dictionary_encode"),
    "ElementWiseAggregate": ("*, skip_nulls=True", "max_element_wise min_element_wise"),
    "ExtractRegex": ("pattern", "extract"),
    "ExtractRegexSpan": ("pattern", "extract_regex_span"),
    "Filter": ("null_selection_behavior='drop'", "array_filter filter"),
    "Index": ("value", "index"),
    "InversePermutation": ("max_index=-1, output_type=None", "inverse_permutation"),
    "Join": ("null_handling='emit_null', null_replacement=''", "ascii_join_element_wise"),
    "ListFlatten": ("recursive=False", "list_flatten"),
    "ListSlice": ("start, stop=None, step=1, return_fixed_size_list=None", "list_slice"),
    "MakeStruct": ("field_names=(), *, field_nullability=None, field_metadata=None", "make_struct"),
    "MapLookup": ("query_key, occurrence", "map_lookup"),
    "MatchSubstring": (
        "pattern, *, ignore_case=False",
        "count_substring ends_with find_substring match_like match_substring starts_with",
    ),
    "Mode": ("n=1, *, skip_nulls=True, min_count=0", "mode"),
    "Null": ("*, nan_is_null=False", "is_null"),
    "Pad": (
        "width, padding=' ', lean_left_on_odd_padding=True",
        "ascii_center ascii_lpad ascii_rpad",
    ),
    "Pairwise": ("period=1", "pairwise_diff"),
    "PartitionNth": ("pivot, *, null_placement='at_end'", "partition_nth_indices"),
    "PivotWider": ("key_names, *, unexpected_key_behavior='ignore'", "pivot_wider"),
    "Quantile": ("q=0.5, *, interpolation='linear', skip_nulls=True, min_count=0", "quantile"),
    "Random": ("*, initializer='system'", "random"),
    "Rank": ("sort_keys='ascending', *, null_placement=None, tiebreaker='first'", "rank"),
    "RankQuantile": ("sort_keys='ascending', *, null_placement=None", "rank_normal rank_quantile"),
    "ReplaceSlice": ("start, stop, replacement", "ascii_replace_slice"),
    "ReplaceSubstring": ("pattern, replacement, *, max_replacements=None", "replace_substring"),
    "Round": ("ndigits=0, round_mode='half_to_even'", "round"),
    "RoundBinary": ("round_mode='half_to_even'", "round_binary"),
    "RoundTemporal": (
        (
            "multiple=1, unit='day', *, week_starts_monday=True, ceil_is_strictly_greater=False, "
            "calendar_based_origin=False"
        ),
        "ceil_temporal floor_temporal round_temporal",
    ),
    "RoundToMultiple": ("multiple=1.0, round_mode='half_to_even'", "round_to_multiple"),
    "RunEndEncode": ("run_end_type=nock.int32()", "run_end_encode"),
    "ScalarAggregate": (
        "*, skip_nulls=True, min_count=1",
        "all any approximate_median first first_last last max mean min min_max product sum",
    ),
    "Scatter": ("max_index=-1", "scatter"),
    "SearchSorted": ("side='left'", "search_sorted"),
    "SelectK": ("k, sort_keys", "select_k_unstable"),
    "SetLookup": ("value_set, *, skip_nulls=False", "index_in is_in"),
    "Skew": ("*, skip_nulls=True, biased=True, min_count=0", "kurtosis skew"),
    "Slice": ("start, stop=None, step=1", "ascii_slice ascii_slice_codeunits"),
    "Sort": ("sort_keys=(), *, null_placement=None", "sort_indices"),
    "Split": ("*, max_splits=None, reverse=False", "ascii_split_whitespace"),
    "SplitPattern": ("pattern, *, max_splits=None, reverse=False", "split_pattern"),
    "Strftime": ("format='%Y-%m-%dT%H:%M:%S', locale='C'", "strftime"),
    "Strptime": ("format, unit, error_is_null=False", "strptime"),
    "StructField": ("indices", "struct_field"),
    "TDigest": ("q=0.5, *, delta=100, buffer_size=500, skip_nulls=True, min_count=0", "tdigest"),
    "Take": ("*, boundscheck=True", "array_take take"),
    "Trim": ("characters", "ascii_ltrim ascii_rtrim ascii_trim"),
    "Utf8Normalize": ("form", "ascii_normalize"),
    "Variance": ("*, ddof=0, skip_nulls=True, min_count=0", "stddev variance"),
    "Week": (
        "*, week_starts_monday=True, count_from_zero=False, first_week_is_fully_in_year=False",
        "week",
    ),
    "Winsorize": ("lower_limit, upper_limit", "winsorize"),
    "ZeroFill": ("width, padding='0'", "ascii_zero_fill"),
}


def class_name_of(function: str) -> str | None:
    """The name of the options class that a function takes, if it has one."""
    stem = function.removeprefix("hash_").removesuffix("_checked").removesuffix("_regex")
    family, _, rest = stem.partition("_")
    if family in ("utf8", "binary"):
        stem = f"ascii_{rest}"
    names = (name for name, (_, functions) in CLASSES.items() if stem in functions.split())
    return next((f"{name}Options" for name in names), None)


def parameters_of(class_name: str) -> list[str]:
    """Each parameter as it is written in a `def`; one may be the `*`."""
    return CLASSES[class_name.removesuffix("Options")][0].split(", ")


def name_of(parameter: str) -> str:
    return parameter.partition("=")[0]


class FunctionOptions:
    """Options for `options=`. Each is an attribute."""

    _defaults: ClassVar[dict[str, Any]] = {}

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({values})"


class _CastPresets(FunctionOptions):
    @classmethod
    def _allowing(cls, allowed: bool, target_type: Any) -> FunctionOptions:
        options = cls()
        vars(options).update(dict.fromkeys(vars(options), allowed), target_type=target_type)
        return options

    @classmethod
    def safe(cls, target_type: Any = None) -> FunctionOptions:
        """Options for a cast that fails rather than alter a value."""
        return cls._allowing(False, target_type)

    @classmethod
    def unsafe(cls, target_type: Any = None) -> FunctionOptions:
        """Options for a cast that may wrap and truncate."""
        return cls._allowing(True, target_type)

    def is_safe(self) -> bool:
        """Whether no option lets a value be altered."""
        return not any(value for name, value in vars(self).items() if name != "target_type")


def make_class(class_name: str) -> type[FunctionOptions]:
    """The constructor is written out and compiled, so that it has a true signature."""
    parameters = parameters_of(class_name)
    names = [name_of(parameter) for parameter in parameters if parameter != "*"]
    body = "".join(f"\n    self.{name} = {name}" for name in names)
    scope: dict[str, Any] = {"nock": nock}
    exec(f"def __init__(self, {', '.join(parameters)}):{body}", scope)
    scope["__init__"].__qualname__ = f"{class_name}.__init__"

    takers = [name for name in _core.function_names() if class_name_of(name) == class_name]
    members = {
        "__init__": scope["__init__"],
        "__module__": "nock.compute",
        "__doc__": f"The options of {', '.join(sorted(takers))}.",
        "_defaults": defaults_of(parameters),
    }
    base = _CastPresets if class_name == "CastOptions" else FunctionOptions
    return type(class_name, (base,), members)


def defaults_of(parameters: list[str]) -> dict[str, Any]:
    pairs = (parameter.partition("=") for parameter in parameters)
    return {name: eval(text, {"nock": nock}) for name, _, text in pairs if text}


def changed(values: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """The values that are not their defaults."""

    def is_default(name: str, value: Any) -> bool:
        default = defaults.get(name)
        return type(value) is type(default) and bool(value == default)

    return {name: value for name, value in values.items() if not is_default(name, value)}


def _sort_keys(keys: Any) -> Any:
    rows = []
    for key in keys:
        name, *rest = key if isinstance(key, tuple | list) else (key, "ascending")
        if not 1 <= len(rest) <= 2:
            raise ValueError(
                f"a sort key is a name or (name, order[, null_placement]), not {key!r}"
            )
        row = dict(zip(("order", "null_placement"), rest))
        rows.append(row | {"index" if isinstance(name, int) else "name": name})
    fields = [(name, nock.string()) for name in ("name", "order", "null_placement")]
    if any("index" in row for row in rows):
        fields.append(("index", nock.int64()))
    return nock.array(rows, nock.struct(fields)) if rows else None


def _path_step(step: int | str | bytes) -> str:
    """Names and indices cannot share an array, so a mixed list of them becomes a path."""
    if isinstance(step, int):
        return f"[{step}]"
    name = step.decode() if isinstance(step, bytes) else step
    return "." + "".join(f"\\{each}" if each in ".[\\" else each for each in name)


def _datum(name: str, value: Any) -> Any:
    if isinstance(value, str | float) or (isinstance(value, int) and -(2**63) <= value < 2**63):
        return value
    from collections.abc import Iterator, Set, ValuesView

    if isinstance(value, Set | ValuesView | Iterator | range):
        value = list(value)
    if isinstance(value, list | tuple):
        if name == "sort_keys":
            return _sort_keys(value)
        if name == "indices" and len({isinstance(step, int) for step in value}) > 1:
            return "".join(map(_path_step, value))
        if name == "field_metadata":
            maps = [None if each is None else list(each.items()) for each in value]
            return nock.array(maps, nock.map_(nock.binary(), nock.binary()))
    return nock._construct.as_datum(value)


_value_types: dict[str, dict[str, int]] = {}


def for_core(
    function: str, options: FunctionOptions | Mapping[str, Any] | None
) -> dict[str, Any] | None:
    """Converts each option to what the registry declares. None stands for "not set"."""
    if options is None:
        return None
    if isinstance(options, FunctionOptions):
        options = changed(vars(options), options._defaults)
    if function not in _value_types:
        declared = _core.describe_function(function)[4]
        _value_types[function] = {option[0]: option[4] for option in declared}

    converted = dict(options)
    for name, value in converted.items():
        value_type = None if value is None else _value_types[function].get(name)
        if value_type == _TYPE:
            converted[name] = nock._factories.as_type(value)
        elif value_type == _DATUM:
            converted[name] = _datum(name, value)
    return converted
