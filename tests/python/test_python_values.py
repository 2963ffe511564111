"""Python values to arrays and back."""

import collections
import datetime as dt
import enum
import random
import re
import uuid
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from python_samples import NEW_YORK, SAMPLES, arrays_of, both, each_sample, plain

import nock

NAN = float("nan")
NOON = dt.datetime(2020, 1, 2, 12)


def short_id(value):
    """The same in every process, which parallel runs need."""
    return re.sub(r" at 0x\w+", "", ascii(value))[:50]


@each_sample
def test_values_make_pyarrows_array_and_come_back_as_its_values(sample):
    ours, theirs = arrays_of(sample)
    ours.validate(full=True)
    assert pa.array(ours).equals(theirs)
    for start in range(len(ours) + 1):
        assert plain(ours[start:]) == plain(theirs[start:])
    assert nock.array(ours.to_pylist(), ours.type) == ours


@each_sample
def test_scalars_are_pyarrows(sample):
    ours, theirs = arrays_of(sample)
    assert plain(list(ours)) == plain(list(theirs))
    assert [each.is_valid for each in ours] == [each is not None for each in SAMPLES[sample]]
    assert nock.array(list(ours)) == ours
    for scalar, value in zip(ours, SAMPLES[sample]):
        again = nock.scalar(value, ours.type)
        assert (again, hash(again), repr(again)) == (scalar, hash(scalar), repr(scalar))


class Colour(enum.IntEnum):
    RED = 1


class Day(dt.date):
    pass


INFERRED = [
    [],
    [None],
    [True, None],
    [1, None, -(2**63)],
    [1, 2.5],
    [Colour.RED],
    ["a", None],
    ["a", b"b"],
    [bytearray(b"a"), memoryview(b"b")],
    [Decimal("1.5"), Decimal("-123.456"), None],
    [Decimal("1E+5"), Decimal("0.001")],
    [Decimal("0.00")],
    [Decimal("0")],
    [Decimal("1" * 40)],
    [dt.date(2020, 1, 2), Day(2021, 3, 4)],
    [dt.time(1, 2, 3, 4)],
    [NOON, None],
    [NOON.replace(tzinfo=dt.UTC)],
    [NOON.replace(tzinfo=NEW_YORK), NOON.replace(tzinfo=dt.UTC)],
    [NOON.replace(tzinfo=dt.timezone(-dt.timedelta(hours=3, minutes=30)))],
    [dt.timedelta(days=-1, microseconds=1)],
    [uuid.UUID(int=7), None],
    [[], None],
    [[1], [2.5, None]],
    [(1, 2), {3}],
    [[[]], [[None, "a"]]],
    [{}],
    [{"b": 1}, None, {"a": [{"c": NOON}], "b": 2.0}],
    [{f"f{i}": i for i in range(40)}],
    [collections.OrderedDict(a=1)],
    [np.int8(1), np.int16(2)],
    [np.int8(1), 2],
    [np.uint64(2**63)],
    [np.float32(1.5), None],
    [np.float64(1.5), np.float64(2)],
    [np.bool_(True), False],
    [np.str_("a")],
    [np.datetime64("2020-01-02T03:04:05"), None],
    [np.timedelta64(5, "ms")],
    [np.array([1, 2], "i4"), None],
    [pd.Timestamp(NOON), NOON],
    [pa.scalar(1, pa.int8()), None],
    [pa.MonthDayNano((1, 2, 3))],
    range(3),
    (1, 2),
    np.arange(6)[::2],
    np.array([1.5, 2], "f2"),
    np.array([True, False]),
    np.array(["a", "bc"]),
    np.array([b"a", b"bc"]),
    np.array([1, None], object),
    np.array(["2020-01-02", "NaT"], "M8[D]"),
    np.array([1, "NaT"], "M8[ns]"),
    np.array([-5], "m8[us]"),
    np.ma.array([1, 2], mask=[True, False]),
    np.array([], "u2"),
]


@pytest.mark.parametrize("values", INFERRED, ids=short_id)
def test_inference_is_pyarrows(values):
    assert pa.array(nock.array(values)).equals(pa.array(values))


@pytest.mark.parametrize(
    "call",
    [
        "pa.array(i * i for i in range(4))",
        "pa.array(iter([1, 2, 3]), size=2)",
        "pa.array([1, 2, 3], mask=[False, True, False])",
        "pa.array(np.array([1, 2]), mask=np.array([True, False]))",
        "pa.array([nan, 1], from_pandas=True)",
        "pa.array([nan, 1.5, [nan][0]], from_pandas=True)",
        "pa.array(['a', nan, pd.NA], from_pandas=True)",
        "pa.array([[nan, 1.0], nan], from_pandas=True)",
        "pa.array([Decimal('NaN'), Decimal(1)], from_pandas=True)",
        "pa.array(np.array([nan, 1]), from_pandas=True)",
        "pa.array([pd.NaT, pd.Timestamp(0)], from_pandas=True)",
        "pa.array(pd.Series([1.5, nan]))",
        "pa.array(np.array([1, 2]), pa.float32())",
        "pa.array([1.0, 2], 'int8')",
        "pa.array([b'a'], pa.string())",
        "pa.array([(1, 'x'), (2, None)], pa.struct({'a': 'int8', 'b': 'string'}))",
        "pa.array([[('a', 1)]], pa.struct({'a': 'int8'}))",
        "pa.array([{'a': 1, 'other': 2}], pa.struct({'a': 'int8'}))",
        "pa.array([86400], pa.timestamp('s'))",
        "pa.array([1.9, -1.9], pa.int8(), safe=False)",
        "pa.array(pa.array([1, None]), pa.float64())",
        "pa.nulls(2), pa.nulls(3, pa.list_(pa.int8())), pa.repeat('x', 3)",
        "pa.infer_type([1, 2.5]), pa.scalar(None, pa.int8()), pa.scalar([1])",
        "pa.array([{'a': 1}], pa.map_('string', 'int8')).to_pylist(maps_as_pydicts='strict')",
    ],
)
def test_options_are_pyarrows(call):
    ours, theirs = both(call, np=np, pd=pd, nan=NAN, Decimal=Decimal)
    assert plain(ours) == plain(theirs)


class Index:
    def __index__(self):
        return 7


@pytest.mark.parametrize(
    ("values", "type", "expected_type", "expected"),
    [
        ([Index()], None, "int64", [7]),
        ([Fraction(1, 4)], None, "double", [0.25]),
        ([Decimal("1.5"), 100], None, "decimal128(4, 1)", [Decimal("1.5"), 100]),
        ([10**30, Decimal(1)], None, "decimal128(31, 0)", [10**30, 1]),
        ([2**70], nock.float64(), "double", [2.0**70]),
        ([True, 0], nock.bool8(), "extension<arrow.bool8>", [True, False]),
        ([nock.array([1], "int8"), []], None, "list<item: int8>", [[1], []]),
        (np.array([1, 2], ">i4"), None, "int32", [1, 2]),
        ([NOON.date()], nock.timestamp("s"), "timestamp[s]", [dt.datetime(2020, 1, 2)]),
    ],
)
def test_values_that_pyarrow_refuses(values, type, expected_type, expected):
    array = nock.array(values, type)
    assert (str(array.type), array.to_pylist()) == (expected_type, expected)


@pytest.mark.parametrize(
    ("value", "type", "error"),
    [
        (128, "int8", OverflowError),
        (-1, "uint64", OverflowError),
        (2**31, "int32", OverflowError),
        (2**63, "int64", OverflowError),
        (2**64, "uint64", OverflowError),
        pytest.param(10**5000, "int64", OverflowError, id="huge"),
        pytest.param(10**5000, nock.decimal128(5), ValueError, id="huge decimal"),
        (1.5, "int64", ValueError),
        (NAN, "int64", ValueError),
        (True, "int64", TypeError),
        (1, "bool", TypeError),
        ("1", "int64", TypeError),
        (1, "string", TypeError),
        (1, "null", ValueError),
        (2**53 + 1, "float64", ValueError),
        (2**24 + 1, "float32", ValueError),
        (2049, "float16", ValueError),
        (1e300, "float32", OverflowError),
        (65520.0, "float16", OverflowError),
        (Decimal("0.1"), "float64", TypeError),
        (b"\xff", "string", ValueError),
        ("\ud800", "string", ValueError),
        (uuid.UUID(int=1), "string", TypeError),
        (b"ab", nock.binary(3), ValueError),
        (Decimal("1.555"), nock.decimal128(5, 2), ValueError),
        (Decimal("1000"), nock.decimal128(5, 2), ValueError),
        (Decimal("Infinity"), nock.decimal128(5, 2), ValueError),
        (1.5, nock.decimal128(5, 2), TypeError),
        (NOON, "date32", ValueError),
        (dt.datetime(1500, 1, 1), "timestamp[ns]", OverflowError),
        (pd.Timestamp(1), "date32", ValueError),
        (np.datetime64(1, "ns"), "timestamp[us]", ValueError),
        (np.timedelta64(1, "s"), "timestamp[s]", TypeError),
        (nock.scalar(1, "timestamp[s]"), "int64", TypeError),
        (dt.time(1, tzinfo=dt.UTC), "time64[us]", ValueError),
        (dt.timedelta.max, "duration[us]", OverflowError),
        ((1, 2), "month_day_nano_interval", ValueError),
        ((2**31, 0), "day_time_interval", OverflowError),
        ("ab", nock.list_("string"), TypeError),
        ({"a": 1}, nock.list_("string"), TypeError),
        ([1, "x"], nock.list_("int8"), TypeError),
        ([1], nock.list_("int8", 2), ValueError),
        ((1, 2), nock.struct({"a": "int8"}), ValueError),
        ([(1, 2)], nock.struct({"a": "int8"}), TypeError),
        ({None: 1}, nock.map_("string", "int8"), ValueError),
        ([None], nock.map_("string", "int8"), ValueError),
        ("x", nock.sparse_union([("a", "int8")]), TypeError),
        (object(), "int64", TypeError),
    ],
    ids=short_id,
)
def test_a_value_that_would_be_altered_is_refused_with_its_row(value, type, error):
    with pytest.raises(error, match=r"^row 2: cannot convert .+ of type \w+ to ") as caught:
        nock.array([None, None, value], type)
    assert isinstance(caught.value, nock.ArrowInvalid)


@pytest.mark.parametrize(
    "values",
    [
        [1, "a"],
        ["a", 1],
        [1, True],
        [1.5, True],
        [1, 2**63],
        [1.5, 2**60 + 1],
        [[1], 1],
        [{"a": 1}, {"a": "x"}],
        [{}, {1: 2}],
        [NOON.date(), NOON],
        [NOON, NOON.replace(tzinfo=dt.UTC)],
        [Decimal(1), Decimal("NaN")],
        [Decimal(1), 1.5],
        [NOON.date(), 5],
        [None, object()],
        [None, 1j],
    ],
    ids=short_id,
)
def test_values_with_no_common_type_are_refused_with_a_row(values):
    with pytest.raises(nock.ArrowInvalid, match=r"^row \d: "):
        nock.array(values)


def test_an_error_in_a_table_names_the_column():
    with pytest.raises(TypeError, match="""column "b", row 1: cannot convert 'x' of type str"""):
        nock.table({"a": [1, 2], "b": [1, "x"]})


def test_too_many_values_for_a_dictionarys_indices_are_refused():
    with pytest.raises(OverflowError, match="row 128"):
        nock.array(map(str, range(200)), nock.dictionary("int8", "string"))


def test_containers_that_hold_themselves_are_refused():
    loop, record = [], {}
    loop += [loop, loop]
    record["self"] = record
    for values in loop, [record]:
        with pytest.raises(ValueError, match="contains itself"):
            nock.array(values)
    with pytest.raises(ValueError, match="row 0"):
        nock.array(loop, nock.list_(nock.list_("int8")))


def test_a_value_that_empties_its_list_does_no_harm():
    class Emptier:
        def __index__(self):
            values.clear()
            return 1

    values = [Emptier(), *range(1000, 1100)]
    assert nock.array(values, "int64").to_pylist() == [1]


def test_a_values_own_exception_passes_through():
    class Broken:
        def __index__(self):
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        nock.array([Broken()])


def test_a_union_takes_the_field_that_keeps_the_value():
    fields = {"f": "float32", "b": "binary", "i": "int64", "s": "string", "d": "float64"}
    values = [1, "a", b"a", 0.5, 0.1, None]
    for make in nock.sparse_union, nock.dense_union:
        array = nock.array(values, make(fields.items(), [9, 8, 7, 6, 5]))
        assert repr(array.to_pylist()) == repr(values)
        assert array.type_codes.to_pylist()[:5] == [7, 6, 8, 9, 5]


def test_a_decimal_converts_exactly_or_not_at_all():
    generator = random.Random(1)
    for _ in range(3000):
        size = 10 ** generator.randrange(1, 22)
        value = Decimal(generator.randrange(-size, size)).scaleb(-generator.randrange(8))
        type = nock.decimal128(generator.randrange(1, 26), generator.randrange(-2, 9))
        unscaled = Fraction(value) * Fraction(10) ** type.scale
        if unscaled.denominator == 1 and abs(unscaled) < 10**type.precision:
            assert nock.scalar(value, type).as_py() == value
        else:
            with pytest.raises(nock.ArrowInvalid):
                nock.scalar(value, type)


def test_what_lies_under_a_null_is_never_converted():
    unprintable = nock.array([1, 1000], "timestamp[ns]")
    lists = nock.ListArray.from_arrays([0, 1, 2], unprintable, mask=[True, False])
    assert lists.to_pylist() == [None, [dt.datetime(1970, 1, 1, microsecond=1)]]


def test_rows_of_a_dictionary_never_share_a_list():
    rows = nock.DictionaryArray.from_arrays([0, 0], [[1]]).to_pylist()
    assert rows == [[1], [1]]
    assert rows[0] is not rows[1]


def test_repeated_keys_and_names_are_not_lost_in_silence():
    maps = nock.array([[("a", 1), ("a", 2)]], nock.map_("string", "int8"))
    with pytest.raises(KeyError):
        maps.to_pylist(maps_as_pydicts="strict")
    with pytest.warns(UserWarning, match="twice"):
        assert maps[0].as_py(maps_as_pydicts="lossy") == {"a": 2}
    with pytest.raises(ValueError, match="repeated"):
        nock.array([(1, 2)], nock.struct([("a", "int8"), ("a", "int8")])).to_pylist()


@pytest.mark.parametrize("nested", [False, True])
def test_values_over_2_gib_come_in_several_chunks(nested, full):
    if not full:
        pytest.skip("needs gigabytes of memory; set NOCK_TEST_FULL=1")
    block = b"x" * 2**27
    values = [[b"%d" % i, block] if nested else block for i in range(17)]
    column = nock.array(values)
    assert [len(chunk) for chunk in column.chunks] == [15, 2]
    assert [column[i].as_py() == values[i] for i in (14, 15, 16)] == [True] * 3


@pytest.mark.parametrize("type", ["string", "large_string", "string_view"])
def test_long_runs_of_strings_that_repeat_or_not(type):
    draw = random.Random(6)
    few = [None, *("a" * size for size in range(20)), "é", "abc", "axc"]
    few += [f"same start {n} and same end" for n in range(9)]
    values = draw.choices(few, k=5000) + [f"{n:x}" for n in range(20_000)] + ["é", None] * 600
    array = nock.array(values, type)
    assert array[3:].to_pylist() == list(array[3:].to_numpy(False)) == values[3:]
    assert len(set(map(id, array.to_pylist()[:5000]))) < 500


def test_runs_of_other_libraries_values_may_change_class_or_type():
    paris = pd.Timestamp("2020-01-01", tz="Europe/Paris")
    for values, type, expected in [
        (
            [np.int8(1), np.int8(2), pd.NA, np.float32(0.5), pd.NA],
            "double",
            [1, 2, None, 0.5, None],
        ),
        (
            [np.arange(2, dtype="i1"), np.arange(1, dtype="i1"), np.array([0.5])],
            "list<double>",
            [[0, 1], [0], [0.5]],
        ),
        ([paris, pd.NaT, paris + pd.Timedelta(1)], nock.timestamp("ns", "Europe/Paris"), None),
        ([pd.Timestamp("1492-10-12"), pd.Timestamp("2020")], "timestamp[us]", None),
        ([pd.Timedelta(1000), pd.Timedelta(-1)], "duration[ns]", None),
    ]:
        array = nock.array(values)
        assert array.type == nock._factories.as_type(type)
        assert array.to_pylist() == (expected or [None if v is pd.NaT else v for v in values])
    assert nock.array([np.float32("nan")] * 2, "int8", from_pandas=True).null_count == 2
    with pytest.raises(ValueError, match="zone"):
        nock.array([paris, paris, pd.Timestamp("2020")])


@pytest.mark.parametrize("dtype", ["i1", "u2", "i4", "u8", "f2", "f4", "f8", ">i4"])
def test_numpy_arrays_as_lists(dtype):
    rows = [
        np.arange(3, dtype=dtype),
        np.arange(6, dtype=dtype)[::2],
        np.arange(3, dtype=dtype),
    ] * 2
    expected = [each.tolist() for each in rows]
    for type in None, nock.list_("int32"), nock.large_list("float32"), nock.list_("uint64", 3):
        assert nock.array(rows, type).to_pylist() == expected
    with pytest.raises(ValueError, match="row 6.*length"):
        nock.array([*rows, rows[0][:2]], nock.list_(nock.from_numpy_dtype(dtype), 3))
    with_nan = nock.array([np.array([1, np.nan])] * 2, from_pandas=True)
    assert with_nan.to_pylist() == [[1, None]] * 2
