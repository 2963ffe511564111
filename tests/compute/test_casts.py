"""Casts at the edges of their types, against exact arithmetic, and of unreached values."""

import datetime as dt
import math
import random
import struct
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pytest

import nock
import nock.compute as nc
from catalogue import SIGNED, UNSIGNED


def cast(values, target, source=None, **options):
    values = pa.array(values, source) if isinstance(values, list) else values
    result = nc.cast(nock.array(values), options=nc.CastOptions(target, **options))
    result.validate(level="safe")
    return pa.array(result)


def refused(words, values, target, source=None, **options):
    with pytest.raises(ValueError, match=words):
        cast(values, target, source, **options)


def limits(type):
    info = np.iinfo(type.to_pandas_dtype())
    return int(info.min), int(info.max)


def decimals(unscaled, type):
    data = b"".join(each.to_bytes(type.byte_width, "little", signed=True) for each in unscaled)
    return pa.Array.from_buffers(type, len(unscaled), [None, pa.py_buffer(data)])


def unscaled_of(array):
    data, width = array.buffers()[1].to_pybytes(), array.type.byte_width
    parts = (data[i * width : (i + 1) * width] for i in range(len(array)))
    return [int.from_bytes(part, "little", signed=True) for part in parts]


@pytest.mark.parametrize("type", SIGNED + UNSIGNED, ids=str)
def test_an_integer_type_takes_its_limits_and_nothing_beyond(type):
    least, most = limits(type)
    for source, make in (pa.string(), str), (pa.decimal128(25, 2), Decimal):
        assert cast([make(least), make(most)], type, source).to_pylist() == [least, most]
        for beyond in least - 1, most + 1:
            refused("row 1: .* out of range", [make(0), make(beyond)], type, source)
    assert cast([least, most], pa.string(), type).to_pylist() == [str(least), str(most)]
    assert cast([float(least)], type).to_pylist() == [least]
    for beyond in float(most + 1), math.inf, math.nan:
        refused("out of range|not a number", [beyond], type, allow_float_truncate=True)


def test_each_allowance_covers_its_own_loss():
    refused("not a whole number", [1.5], pa.int8(), allow_int_overflow=True)
    assert cast([-1.9, -0.9], pa.int8(), allow_float_truncate=True).to_pylist() == [-1, 0]
    assert cast([300.0], pa.int8(), allow_int_overflow=True).to_pylist() == [44]
    refused("out of range", [Decimal("123.45")], pa.decimal128(3, 1), allow_decimal_truncate=True)
    assert cast(["-1.239"], pa.decimal32(3, 2), allow_decimal_truncate=True)[0].as_py() == Decimal(
        "-1.23"
    )
    refused("out of range", [2**62], pa.date32(), pa.timestamp("s"), allow_time_truncate=True)
    refused("out of range", [2**62], pa.duration("ms"), pa.duration("s"))
    refused("not UTF-8", [b"\xc3", b"\xa9"], pa.string())
    unchecked = nc.cast(nock.array([b"\xff"]), nock.string(), safe=False)
    assert nc.cast(unchecked, nock.binary()).to_pylist() == [b"\xff"]


def test_a_fault_names_its_row_across_blocks_and_chunks():
    values = np.zeros(150_000, np.int64)
    values[[70_001, 140_000]] = 999
    column = nock.chunked_array(pa.chunked_array([[1, 2], values]))
    with pytest.raises(ValueError, match="^row 70003: cannot cast 999 to int8"):
        nc.cast(column, nock.int8())
    refused(
        "^row 2: cannot cast 999",
        [[{"a": 1}] * 5, None, [{"a": 999}]],
        pa.list_(pa.struct([("a", pa.int8())])),
    )


@pytest.mark.parametrize("layout", [pa.string(), pa.large_string(), pa.string_view()], ids=str)
def test_integers_of_every_length_go_to_text_and_back(layout):
    draw = random.Random(1)
    values = [10**digits + step for digits in range(19) for step in (-1, 0, 1)]
    values += [draw.getrandbits(bits) for bits in range(64) for _ in range(20)]
    values += [-each for each in values] + [None]
    short = [draw.randrange(-(10**7) + 1, 10**8) // 10 ** draw.randrange(8) for _ in range(3000)]
    values = short + values
    text = cast(values, layout)
    assert text.to_pylist() == [None if each is None else str(each) for each in values]
    assert cast(text, pa.int64()).to_pylist() == values


def test_text_is_read_as_people_write_it():
    assert cast([" 12 ", "+7", "0x1F", "0xff", "0" * 30 + "5"], pa.int8()).to_pylist() == [
        12,
        7,
        31,
        -1,
        5,
    ]
    assert cast(["TRUE", " no", "1"], pa.bool_()).to_pylist() == [True, False, True]
    assert cast(["2024/1/2", "20240102"], pa.date32()).to_pylist() == [dt.date(2024, 1, 2)] * 2
    assert cast(["1:05 pm"], pa.time32("s")).to_pylist() == [dt.time(13, 5)]
    for bad in "", "-", "1.5", "1 2", "12345678x", "1/", "1:", "--1", "0x", "0x1g", "1\x00", "١":
        refused("row 70: .* expected an integer", ["1"] * 70 + [bad] + ["1"] * 90, pa.int64())
    refused("out of range", ["0x100"], pa.int8())
    refused("a date that exists", ["2023-02-29"], pa.date32())
    refused("more precise", ["2024-01-02 03:04:05.5"], pa.timestamp("s"))
    refused("assume_timezone", ["2024-01-02 03:04:05"], pa.timestamp("s", "UTC"))
    refused("no time zone", ["2024-01-02 03:04:05Z"], pa.timestamp("s"))


def test_a_wrong_character_anywhere_is_refused():
    stamp = pa.timestamp("ns")
    texts = {"2024-01-31 13:45:59.123456789": stamp, "-1234567890123456789": pa.int64()}
    texts |= {"12.3456789012345678": pa.float64(), "1.25": pa.decimal32(5, 2), "false": pa.bool_()}
    for text, type in texts.items():
        for place in range(len(text)):
            for wrong in "*", ";", "\x10", "µ":
                rows = [text] * 70 + [text[:place] + wrong + text[place + 1 :]] + [text] * 70
                refused("row 70", rows, type)
    for bad in "2024-13-01", "2024-04-31", "2024-01-01 24:00:00", "2024-01-01 00:60:00":
        refused("row 0", [bad], stamp)
    texts = [f"2024-02-{day} 23:59:59.{'987654321'[:n]}" for day in (28, 29) for n in range(1, 10)]
    assert cast(texts, stamp).equals(pa.array(texts).cast(stamp))


def test_the_first_and_last_timestamps_survive_text():
    for unit in "s", "ms", "ns":
        ends = pa.array([-(2**63), 2**63 - 1], pa.timestamp(unit, "+05:30"))
        assert cast(cast(ends, pa.string()), ends.type).equals(ends)


def test_text_becomes_the_nearest_float():
    draw = random.Random(2)
    doubles = [struct.unpack("d", draw.randbytes(8))[0] for _ in range(3000)]
    doubles += [draw.random() * 10 ** draw.randrange(-3, 19) for _ in range(3000)]
    texts = [repr(each) for each in doubles if math.isfinite(each)]
    for each in doubles[-1500:]:
        tie = (Decimal(each) + Decimal(math.nextafter(each, math.inf))) / 2
        texts += [f"{tie:.{digits}g}" for digits in (17, 19, 25)]
    texts += [str(2**53 + step) for step in range(8)] + ["-0", "1.7976931348623159e308", "1e-320"]
    found = cast(texts, pa.float64()).to_numpy()
    assert found.tobytes() == np.array([float(each) for each in texts]).tobytes()
    above_a_tie = "1.00000005960464477539062500001"
    assert cast([above_a_tie], pa.float32())[0].as_py() == 1 + 2**-23
    assert cast([Decimal(above_a_tie)], pa.float32())[0].as_py() == 1 + 2**-23


@pytest.mark.parametrize("scale", [-300, -3, 0, 2, 9, 22, 40, 76, 330])
def test_a_float_becomes_the_nearest_decimal(scale):
    draw = random.Random(scale)
    powers = [max(-323, min(draw.randrange(-3, 76) - scale, 307)) for _ in range(500)]
    values = [draw.uniform(-1, 1) * 10.0**power for power in powers]
    values += [eighths / 8 for eighths in range(-20, 20)] + [1.005, 2.675, 500.0, 1500.0, 5e-324]
    expected = {each: round(Fraction(each) * Fraction(10) ** scale) for each in values}
    fitting = [each for each in values if abs(expected[each]) < 10**76]
    type = pa.decimal256(76, scale)
    assert unscaled_of(cast(fitting, type)) == [expected[each] for each in fitting]
    for each in set(values) - set(fitting):
        refused("out of range", [each], type)


def test_decimals_rescale_exactly_or_not_at_all():
    draw = random.Random(3)
    types = [pa.decimal32(9, 2), pa.decimal64(18, -1), pa.decimal128(38, 0), pa.decimal128(38, 30)]
    types += [pa.decimal256(76, 0), pa.decimal256(76, 60), pa.decimal32(2, 1)]
    for source in types:
        for target in types:
            for _ in range(15):
                zeros = draw.randrange(source.precision)
                value = draw.randrange(10 ** draw.randint(1, source.precision - zeros)) * 10**zeros
                value *= draw.choice([1, -1])
                exact = value * Fraction(10) ** (target.scale - source.scale)
                array = decimals([value], source)
                if abs(exact) >= 10**target.precision:
                    refused("out of range", array, target, allow_decimal_truncate=True)
                    continue
                assert unscaled_of(cast(array, target, allow_decimal_truncate=True)) == [int(exact)]
                if exact.denominator > 1:
                    refused("more precise", array, target)


def test_a_timestamp_has_the_date_and_time_of_its_zone():
    seconds = list(range(-(10**9), 5 * 10**9, 7_654_321))
    local = [dt.datetime.fromtimestamp(each, ZoneInfo("America/New_York")) for each in seconds]
    column = pa.array([each * 1000 for each in seconds], pa.timestamp("ms", "America/New_York"))
    assert cast(column, pa.date32()).to_pylist() == [each.date() for each in local]
    assert cast(column, pa.time32("s")).to_pylist() == [each.time() for each in local]


def hiding(values):
    """Arrays that do not reach row 1 of three values, and how to wrap a type as each does."""
    mask, ints = pa.array([False, True, False]), lambda *each: pa.array(each, pa.int32())
    keys = pa.array([1, 2, 3])
    struct_of = lambda type: pa.struct([("f", type)])  # noqa: E731
    yield pa.StructArray.from_arrays([values], ["f"], mask=mask), struct_of
    for target in pa.list_, pa.large_list_view, lambda type: pa.list_(type, 1):
        yield pa.ListArray.from_arrays(ints(0, 1, 2, 3), values, mask=mask), target
        yield pa.ListViewArray.from_arrays(ints(2, 0), ints(1, 1), values), target
        yield pa.FixedSizeListArray.from_arrays(values, 1, mask=mask), target
    maps = pa.MapArray.from_arrays(ints(0, 1, 2, 3), keys, values, mask=mask)
    yield maps, lambda type: pa.map_(pa.int8(), type)
    for target in lambda type: type, lambda type: pa.dictionary(pa.int8(), type):
        yield pa.DictionaryArray.from_arrays(ints(2, None, 0), values), target
    runs = pa.RunEndEncodedArray.from_arrays(ints(1, 2, 3), values)
    for target in lambda type: type, lambda type: pa.run_end_encoded(pa.int16(), type):
        parents = pa.StructArray.from_arrays([runs], ["f"], mask=mask)
        yield parents, lambda type, target=target: struct_of(target(type))
    union = pa.UnionArray.from_sparse(pa.array([0, 1, 0], pa.int8()), [values, keys], ["a", "b"])
    yield union, lambda type: pa.sparse_union([pa.field("a", type), pa.field("b", pa.int64())])


@pytest.mark.parametrize(
    ("good", "bad", "target"),
    [
        (1, 999, pa.int8()),
        (1.0, math.nan, pa.int32()),
        (1.0, 1e30, pa.decimal32(3, 1)),
        (Decimal(1), Decimal(999), pa.decimal32(2, 0)),
        (dt.timedelta(1), dt.timedelta(0, 0, 1), pa.duration("s")),
        ("1", "x", pa.int64()),
        ("1", "x", pa.float64()),
        (b"a", b"\xff", pa.string()),
        (b"a", b"\xff" * 20, pa.string_view()),
        (b"a", b"ab", pa.binary(1)),
        ([1], [1, 2], pa.list_(pa.int8(), 1)),
        ({"a": 1}, {"a": None}, pa.struct([pa.field("a", pa.int8(), nullable=False)])),
    ],
    ids=str,
)
def test_a_bad_value_surfaces_only_if_a_row_reaches_it(good, bad, target):
    arrays = (hiding(pa.array(rows)) for rows in ([good] * 3, [good, bad, good], [good, good, bad]))
    for (clean, wrap), (hidden, _), (reached, _) in zip(*arrays):
        result = cast(hidden, wrap(target))
        result.validate(full=True)
        assert result.to_pylist() == cast(clean, wrap(target)).to_pylist()
        is_reversed = isinstance(reached, pa.ListViewArray | pa.DictionaryArray)
        refused(f"^row {0 if is_reversed else 2}: cannot cast", reached, wrap(target))


def test_a_fault_deep_in_lists_is_found_without_trying_every_level_twice():
    values, target = pa.array([999]), pa.int8()
    for _ in range(60):
        values, target = pa.ListArray.from_arrays([0, 1], values), pa.list_(target)
    refused("^row 0: cannot cast 999", values, target)


def addresses(array):
    return {each.address for each in array.buffers() if each is not None}


@pytest.mark.parametrize(
    ("values", "target"),
    [
        (pa.array([1, None]), pa.timestamp("s", "UTC")),
        (pa.array([1, None], pa.date32()), pa.int32()),
        (pa.array([Decimal("1.5")]), pa.decimal128(20, 1)),
        (pa.array([b"text", None]), pa.string()),
        (pa.array([b"0123456789abcdef"]), pa.uuid()),
        (pa.array([["a"], None]), pa.list_(pa.field("x", pa.binary()))),
        (pa.array([{"a": 1, "b": "x"}, None]), pa.struct([("b", pa.binary())])),
        (pa.array(["a", None]).dictionary_encode(), pa.dictionary(pa.uint32(), pa.binary())),
    ],
    ids=lambda each: str(getattr(each, "type", each)),
)
def test_a_cast_that_changes_no_bytes_shares_them(values, target):
    assert addresses(cast(values, target)) <= addresses(values)


def test_views_and_large_strings_share_the_data():
    values = pa.array(["long enough to lie outside a view"])
    for target in pa.large_string(), pa.string_view():
        assert values.buffers()[2].address in addresses(cast(values, target))


def test_a_result_past_32_bit_offsets_names_the_large_type_or_comes_in_chunks():
    size = 2**30 + 1
    offsets = pa.array([0, size, 2 * size])
    lists = nock.array(
        pa.LargeListArray.from_arrays(offsets, pa.Array.from_buffers(pa.null(), 2 * size, [None]))
    )
    with pytest.raises(ValueError, match="use large_list"):
        nc.cast(lists, pa.list_(pa.null()))
    chunks = nc.cast(nock.chunked_array([lists]), pa.list_(pa.null())).chunks
    assert [nc.list_value_length(each).to_pylist() for each in chunks] == [[size], [size]]


def test_dictionary_indices_never_wrap():
    encoded = pa.array(map(str, range(300))).dictionary_encode()
    narrow = pa.dictionary(pa.int8(), pa.string())
    refused("300 distinct values are too many", encoded, narrow, allow_int_overflow=True)
    assert cast(encoded[298:], narrow).to_pylist() == ["298", "299"]
    zeros = cast([0.0, -0.0, None, 0.0], pa.dictionary(pa.int8(), pa.float64()))
    assert zeros.indices.to_pylist() == [0, 1, None, 0]


def test_runs_are_as_long_as_they_can_be():
    values = np.repeat(np.arange(3000) % 7, 50)
    column = pa.array(values, mask=values >= 5)
    found = pa.array(nc.run_end_encode(nock.array(column[3:])))
    assert found.values.to_pylist() == [0, 1, 2, 3, 4, None] * 428 + [0, 1, 2, 3]
    assert pa.array(nc.run_end_decode(nock.array(found[7:]))).equals(column[10:])
    with pytest.raises(ValueError, match="too many for run ends of int16"):
        nc.run_end_encode(nock.array(column), nock.int16())


def test_bool8_acts_as_bool():
    flags = pa.ExtensionArray.from_storage(pa.bool8(), pa.array([5, 0, None], pa.int8()))
    assert cast(flags, pa.string()).to_pylist() == ["true", "false", None]
    assert cast([256, 0], pa.bool8()).to_pylist() == [True, False]
    with pytest.raises(TypeError, match="storage type first"):
        cast(flags, pa.uuid())


def test_struct_fields_go_by_name_and_map_entries_by_position():
    source = pa.StructArray.from_arrays([[1], [2], [3]], ["a", "b", "a"])
    found = cast(source, pa.struct([(name, pa.int8()) for name in "baaa"]))
    assert [each[0].as_py() for each in found.flatten()] == [2, 1, 3, None]
    with pytest.raises(TypeError, match='no field for the non-nullable "z"'):
        cast(source, pa.struct([pa.field("z", pa.int8(), nullable=False)]))
    pairs = [[{"x": "k", "y": 1}], None]
    assert cast(pairs, pa.map_(pa.string(), pa.int8())).to_pylist() == [[("k", 1)], None]
    refused(
        "row 2: .* non-nullable", [*pairs, [{"x": None, "y": 1}]], pa.map_(pa.string(), pa.int8())
    )


def test_a_type_may_be_given_as_its_spelling():
    assert nock.array([[1]]).cast("list<int8>").type == nock.list_(nock.int8())
    with pytest.raises(ValueError, match="integre"):
        nock.array([1]).cast("integre")


def test_encoding_keeps_the_sign_of_a_nested_zero():
    points = nock.array([{"x": 0.0}, None, {"x": -0.0}, {"x": 0.0}])
    encoded = points.cast(nock.dictionary(nock.int8(), points.type))
    assert encoded.indices.to_pylist() == [0, None, 1, 0]
    assert repr(encoded.to_pylist()) == repr(points.to_pylist())


@pytest.mark.parametrize("type", [pa.decimal128(5, 2), pa.float16()])
def test_booleans_go_to_any_number_and_back(type):
    flags = pa.array([True, False, None])
    numbers = nc.cast(flags, type)
    assert numbers.to_pylist() == [1, 0, None]
    assert pa.array(nc.cast(numbers, pa.bool_())).equals(flags)
