"""The dtypes, and making, changing and converting their arrays."""

import datetime as dt
import importlib.util
import pickle
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from frame_samples import KINDS, ZONE, make, plain

import nock
from manual import blocks, check_transcript
from nock.pandas import NockArray, NockDtype

pytestmark = pytest.mark.filterwarnings("error")

MOMENT = pd.Timestamp("2024-03-10 07:00:01", tz="UTC")
EACH_TYPE = {
    "bool": True,
    **{f"{sign}int{bits}": 7 for sign in ("", "u") for bits in (8, 16, 32, 64)},
    **{f"float{bits}": 1.5 for bits in (16, 32, 64)},
    **{f"decimal{bits}(5, 2)": Decimal("19.99") for bits in (32, 64, 128, 256)},
    **dict.fromkeys(("string", "large_string", "string_view"), "é"),
    **dict.fromkeys(("binary", "large_binary", "fixed_size_binary[2]"), b"\xff\0"),
    **dict.fromkeys(("date32", "date64"), dt.date(1492, 10, 12)),
    **dict.fromkeys(("time32[s]", "time32[ms]", "time64[us]", "time64[ns]"), dt.time(1, 2, 3)),
    **{f"timestamp[{unit}]": MOMENT.tz_convert(None) for unit in ("s", "ms", "us", "ns")},
    **{f"timestamp[ns, tz={zone}]": MOMENT for zone in ("UTC", ZONE, "+05:30")},
    **{f"duration[{unit}]": pd.Timedelta("-3s") for unit in ("s", "ms", "us", "ns")},
    "dictionary<values=string, indices=int8, ordered=1>": "a",
    "run_end_encoded<run_ends: int32, values: int8>": 7,
    f"list<item: timestamp[s, tz={ZONE}]>": [MOMENT, None],
    "large_list<item: list<item: int8>>": [[1], []],
    "struct<a b: int8, c: list<item: string>>": {"a b": 1, "c": ["x"]},
}


def test_there_is_no_pyarrow():
    assert importlib.util.find_spec("pyarrow") is None


def test_importing_gives_no_warning(build_dir):
    code = f"import sys; sys.path.insert(0, {str(build_dir / 'python')!r}); import nock.pandas"
    subprocess.run([sys.executable, "-W", "error", "-c", code], check=True)


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, text in blocks("docs/pandas.md"):
        assert language == "pycon"
        check_transcript("docs/pandas.md", text, names)
    assert "pd" in names


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("type", EACH_TYPE)
def test_each_type(kind, type):
    value = EACH_TYPE[type]
    series = make([value, None, value], type, kind)
    assert str(series.dtype) == f"{kind}[{type}]"
    assert pd.api.types.pandas_dtype(str(series.dtype)) == series.dtype
    assert isinstance(series[0], series.dtype.type)
    assert (series[0], series.tolist()[2], series[1]) == (value, value, pd.NA)
    assert "<NA>" in repr(series)
    assert plain((series == series).array) == [True, None, True]
    assert series.value_counts().tolist() == [2]
    assert series.factorize()[0].tolist() == [0, -1, 0]
    assert series.max() == series.ffill()[1] == series.groupby([0, 0, 1]).last()[0] == value

    changed = series.copy()
    changed.array[1] = value
    filled = series.bfill(), series.where(series.notna(), changed), series.fillna(changed)
    for result in (
        *filled,
        changed,
        series.sort_values(),
        series.shift(),
        pd.concat([series, changed]),
    ):
        assert result.dtype == series.dtype
        result.array.column.validate(full=True)
    assert (changed.count(), series.count()) == (3, 2)
    assert pickle.loads(pickle.dumps(series, protocol=5)).equals(series)


def test_names():
    assert NockDtype(nock.list_(nock.float64())) == "nock[list<double>]"
    assert NockDtype("int64") != NockDtype("int64", contiguous=True)
    assert len({NockDtype("f8"), NockDtype(nock.float64())}) == 1
    with pytest.raises(TypeError, match="is not a type"):
        NockDtype.construct_from_string("nock[strnig]")


def test_chunks_are_shared_or_joined():
    def addresses(series):
        return [chunk.buffers()[1].address for chunk in series.array.column.chunks]

    parts = [pd.Series([n, None], dtype="nock[int64]") for n in range(3)]
    assert addresses(pd.concat(parts)) == [addresses(part)[0] for part in parts]
    whole = pd.concat([part.astype("nock_contiguous[int64]") for part in parts])
    assert isinstance(whole.array.column, nock.Array)
    assert nock.array(whole).buffers()[1].address == whole.array.column.buffers()[1].address


@pytest.mark.parametrize("dtype", ["int64", "Float64", "M8[s]", "M8[s, UTC]", "category"])
def test_a_later_change_of_the_source_is_not_seen(dtype):
    source = pd.array([1, 2], dtype.replace("M8", "datetime64"))
    array = NockArray(source)
    source[0] = source[1]
    assert array[0] != array[1]


@pytest.mark.parametrize("kind", KINDS)
def test_setting_rows(kind):
    series, expected = make(list("abcdef"), "string", kind), list("abcdef")
    before = series.copy(deep=False)
    for row, value in [(0, "x"), (-1, None), (0, "longer"), (3, "é")]:
        series.iloc[row] = expected[row] = value
        assert plain(series.iloc[row]) == value
    series.iloc[[4, 1, 4]] = ["p", "q", "r"]
    expected[1], expected[4] = "q", "r"
    assert plain(series.array) == expected
    assert before.tolist() == list("abcdef")


@pytest.mark.parametrize(
    ("type", "value"),
    [
        ("int8", 300),
        ("int64", 1.5),
        ("int64", "1"),
        ("string", 1),
        ("bool", 1),
        ("decimal128(5, 2)", Decimal("0.001")),
        ("date32", dt.datetime(2024, 1, 1, 12)),
        ("timestamp[s]", dt.datetime(2024, 1, 1, microsecond=1)),
        ("timestamp[s]", 0),
        ("timestamp[s, tz=UTC]", dt.datetime(2024, 1, 1)),
    ],
)
def test_a_value_that_would_change_is_refused(type, value):
    series = make([None], type)
    with pytest.raises((TypeError, ValueError)):
        series.iloc[0] = value
    with pytest.raises((TypeError, ValueError)):
        series.fillna(value)
    assert series.isna().all()


@pytest.mark.parametrize(
    ("values", "source", "target", "expected"),
    [
        ([1.0, np.nan], "float64", "nock[int8]", [1, None]),
        (["a", 1, None, 2.5], object, "nock[string]", ["a", "1", None, "2.5"]),
        ([Decimal("0.5"), 1.5], object, "nock[float64]", [0.5, 1.5]),
        (["12", None], "str", "nock[uint8]", [12, None]),
        (["b", None], "category", "nock[string]", ["b", None]),
        ([2**53 + 1], "nock[int64]", "nock[float64]", [2.0**53]),
        ([2**53 + 1, None], "nock[int64]", "Int64", [2**53 + 1, None]),
        ([1.5, None], "nock[float64]", "str", ["1.5", None]),
        ([-1.5], "nock[float64]", "int8", [-1]),
        ([5, None], "nock[duration[s]]", "Int64", [5, None]),
        (["b", None, "a"], "nock[string]", "category", ["b", None, "a"]),
        (["2024-03-10 03:00:01"], "nock[string]", f"nock[timestamp[s, tz={ZONE}]]", [MOMENT]),
        ([MOMENT, None], f"nock[timestamp[s, tz={ZONE}]]", "datetime64[ns, UTC]", [MOMENT, None]),
    ],
)
def test_astype(values, source, target, expected):
    result = pd.Series(values, dtype=source).astype(target)
    assert result.dtype == target
    assert [None if pd.isna(value) else value for value in result] == expected


def test_to_numpy():
    numbers = make([1, None], "int32")
    assert numbers.to_numpy().dtype == np.float64
    assert numbers.to_numpy(na_value=-1).tolist() == [1, -1]
    assert numbers.to_numpy(object).tolist() == [1, pd.NA]
    with pytest.raises(ValueError, match="na_value"):
        numbers.to_numpy("int32")
    whole = make([1, 2], "int32", "nock_contiguous")
    assert np.shares_memory(whole.to_numpy(), whole.to_numpy())
    copied = whole.astype("int32")
    copied[0] = 5
    assert whole[0] == 1


@pytest.mark.parametrize(
    ("a", "b", "common"),
    [
        ("nock[int8]", "nock_contiguous[uint8]", "nock[int16]"),
        ("nock_contiguous[int8]", "float64", "nock_contiguous[float64]"),
        ("nock[string]", "str", "nock[string]"),
        ("nock[timestamp[s]]", "datetime64[ms]", "nock[timestamp[ms]]"),
        ("nock[timestamp[s]]", "nock[timestamp[s, tz=UTC]]", "object"),
        ("nock[string]", "nock[int8]", "object"),
    ],
)
def test_the_common_dtype(a, b, common):
    assert pd.concat([pd.Series([None], dtype=a), pd.Series([None], dtype=b)]).dtype == common


@pytest.mark.parametrize("kind", KINDS)
def test_lists(kind):
    rows = [[1, 2, 3], None, [], [4, None], [5]]
    series = make(rows, "list<int8>", kind).set_axis([*"abcde"])
    assert plain(series.nock.list.len().array) == [3, None, 0, 2, 1]
    assert plain(series.nock.list[1].array) == [2, None, None, None, None]
    bounds = (None, -4, -1, 0, 2, 9)
    for key in (slice(a, b, step) for a in bounds for b in bounds for step in (1, 2, -1)):
        assert plain(series.nock.list[key].array) == [row and row[key] for row in rows]
    assert series.nock.list.flatten().index.tolist() == [*"aaadde"]
    assert plain(series.explode()) == plain(pd.Series(rows, [*"abcde"]).explode())
    with pytest.raises(TypeError, match="needs structs"):
        series.nock.struct.explode()


@pytest.mark.parametrize("kind", KINDS)
def test_structs(kind):
    rows = [{"a": 1, "b": {"c": "x"}}, None]
    fields = make(rows, "struct<a: int8, b: struct<c: string>>", kind).nock.struct
    assert plain(fields.field(["b", 0])) == {"index": [0, 1], "name": "c", "values": ["x", None]}
    assert plain(fields.explode())["columns"] == [("a", [1, None]), ("b", [{"c": "x"}, None])]
    assert fields.dtypes["a"] == f"{kind}[int8]"


def test_any_function():
    series = pd.Series([3, 4, 3], ["a", "b", "c"], "nock_contiguous[int64]", "n")
    other = pd.Series([3, 4], ["b", "a"])
    expected = {"index": ["a", "b", "c"], "name": "n", "values": [5, 5, None]}
    assert plain(series.nock.hypot(other)) == expected
    assert series.nock.is_in(value_set=other[1:]).dtype == "nock_contiguous[bool]"
    assert series.nock.call("count_distinct") == 2
    assert series.nock.pairwise_diff().index.equals(series.index)
    assert series.nock.unique().to_dict() == {0: 3, 1: 4}
    assert not hasattr(series.nock, "no_such_function")
    assert not hasattr(other, "nock")
