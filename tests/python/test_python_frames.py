"""From and to pandas' own dtypes, against pyarrow and without it."""

import datetime as dt
import json
import re
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal
from python_samples import SAMPLES, addresses
from test_python_numpy import described
from test_python_process import run_python

import nock

COLUMNS = """{
    "int": [1, 2, 3],
    "uint8": np.array([1, 2, 255], "u1"),
    "float": [1.5, np.nan, 3],
    "float32": np.float32([1, np.nan, 2]),
    "bool": [True, False, True],
    "str": ["a", None, "é"],
    "python str": pd.array(["a", None, "b"], pd.StringDtype("python", np.nan)),
    "string": pd.array(["a", None, "b"], "string"),
    "python string": pd.array(["a", None, "b"], "string[python]"),
    "bytes": [b"a", None, b""],
    "category": pd.Categorical(["x", None, "y"], ["y", "x", "unused"], ordered=True),
    "numbers category": pd.Categorical([5, 7, None]),
    "naive": pd.to_datetime(["2020-01-01", None, "1492-10-12"]),
    "nanos": np.array([1, "NaT", 3], "M8[ns]"),
    "zoned": pd.to_datetime(["2020-01-01", None, "2020-07-01"]).tz_localize("Europe/Paris"),
    "offset": pd.to_datetime(["2020-01-01T00:00+05:30"] * 3).as_unit("s"),
    "delta": pd.to_timedelta([1, None, -3], "s"),
    "date": [dt.date(1492, 10, 12), None, dt.date(2020, 1, 1)],
    "time": [dt.time(1, 2), None, dt.time()],
    "decimal": [Decimal("1.5"), None, Decimal("-20.0")],
    "Int8": pd.array([1, None, 3], "Int8"),
    "UInt64": pd.array([2**64 - 1, None, 3], "UInt64"),
    "Float32": pd.array([1.5, None, 3], "Float32"),
    "boolean": pd.array([True, None, False]),
    "bools": [True, None, False],
    "nothing": [None] * 3,
    "list": [np.array([1, 2]), None, np.array([3])],
    "struct": [{"a": "x"}, None, {"a": "y"}],
    "period": pd.PeriodIndex(["2020-01", None, "2021-01"], freq="M"),
    "interval": pd.arrays.IntervalArray.from_tuples([(0, 1), None, (1.5, 2)], "left"),
}"""
FRAME = pd.DataFrame(eval(COLUMNS, {"np": np, "pd": pd, "dt": dt, "Decimal": Decimal})).assign(
    arrow=pd.array([1, None, 3], "int64[pyarrow]")
)
ROWS = [[1, 2], [3, 4]]
LABELLED = {
    "every dtype": FRAME,
    "no rows": FRAME[["int", "str", "zoned", "Int8", "period"]][:0],
    "stepped rows": FRAME[::-1],
    "no columns": FRAME[[]],
    "nothing": pd.DataFrame(),
    "named range": pd.DataFrame(ROWS, pd.RangeIndex(10, 0, -5, name="r"), ["a", "b"]),
    "index named as a column": pd.DataFrame(ROWS, pd.Index([7, 9], name="a"), ["a", "b"]),
    "levels": FRAME[["int", "str", "zoned", "Int8"]].set_index(["str", "zoned"]),
    "unnamed levels": pd.DataFrame(ROWS, [["k", "l"], [1, 2]], ["a", "b"]),
    **{
        f"{name} index": FRAME[[name, "bool"]].set_index(name)
        for name in ("category", "Int8", "date", "period", "delta")
    },
    "number labels": pd.DataFrame(ROWS, columns=pd.Index([5, 3], name="n")),
    "float labels": pd.DataFrame(ROWS, columns=[0.5, 3]),
    "bytes labels": pd.DataFrame(ROWS, columns=[b"a", b"b"]),
    "time labels": pd.DataFrame(ROWS, columns=pd.to_datetime(["2020", "2021"])),
    "zoned labels": pd.DataFrame(
        ROWS, columns=pd.to_datetime(["2020", "2021"]).tz_localize("Asia/Tokyo")
    ),
    "label levels": pd.DataFrame(
        ROWS, columns=pd.MultiIndex.from_tuples([("a", 1), ("b", 2)], names=["x", None])
    ),
}


def without_creator(schema):
    return {key: value for key, value in schema.pandas_metadata.items() if key != "creator"}


@pytest.mark.parametrize("preserve_index", [None, True, False])
@pytest.mark.parametrize("name", LABELLED)
def test_frames_cross_as_in_pyarrow(name, preserve_index):
    frame = LABELLED[name]
    ours = nock.Table.from_pandas(frame, preserve_index=preserve_index)
    theirs = pa.Table.from_pandas(frame, preserve_index=preserve_index)
    assert without_creator(ours.schema) == without_creator(theirs.schema)
    assert nock.Schema.from_pandas(frame, preserve_index).equals(ours.schema, check_metadata=True)
    if theirs.num_columns:
        assert pa.table(ours).equals(theirs)
    if theirs.num_columns and name != "Int8 index":  # pyarrow makes floats of that one
        expected = theirs.to_pandas()
        assert_frame_equal(ours.to_pandas(), expected)
        assert_frame_equal(nock.table(theirs).to_pandas(), expected)
        assert_frame_equal(pa.table(ours).to_pandas(), expected)


@pytest.mark.parametrize("name", LABELLED)
def test_frames_come_back_and_can_be_written_to(name):
    frame = LABELLED[name].drop(columns=["python str", "python string"], errors="ignore")
    frame.attrs = {"source": ["a", 1]}
    for made in nock.table(frame), nock.record_batch(frame):
        result = made.to_pandas()
        assert_frame_equal(result, frame, check_column_type=bool(frame.size))
        assert result.attrs == frame.attrs
        for place in range(result.shape[1] * (len(result) > 0)):
            result.iloc[:1, place] = result.iloc[-1:, place].array


@pytest.mark.parametrize("labels", [[True, False], [dt.date(2020, 1, 1), dt.date(2021, 1, 1)]])
def test_labels_that_pyarrow_loses(labels):
    frame = pd.DataFrame(ROWS, pd.Index([7, 8], name=0), labels)
    assert_frame_equal(nock.table(frame).to_pandas(), frame)


def test_nothing_needs_pyarrow():
    described = json.dumps(pa.table(FRAME[["arrow"]]).schema.pandas_metadata)
    code = f"""
import sys
sys.modules["pyarrow"] = None
import datetime as dt, numpy as np, pandas as pd, nock
from decimal import Decimal
frame = pd.DataFrame({COLUMNS}).set_index(["str", "int"])
pd.testing.assert_frame_equal(nock.table(frame).to_pandas(), frame)
stored = nock.table({{"arrow": [1]}}, metadata={{"pandas": {described!r}}})
print(stored.to_pandas()["arrow"].dtype)
print(nock.compute.sum(frame["Int8"]), nock.array(frame["string"]).type)"""
    assert run_python(code) == "int64\n4 string"


@pytest.mark.parametrize("name", FRAME)
def test_series_and_their_arrays(name):
    series, mask = FRAME[name], np.array([True, False, False])
    expected = pa.array(series)  # first, since this registers pandas' types with pyarrow
    assert pa.array(nock.array(series)).equals(expected)
    assert nock.array(series.array).equals(nock.array(series))
    assert nock.table({"x": series})["x"].equals(nock.chunked_array(series))
    assert nock.array(series, size=2).to_pylist() == nock.array(series).to_pylist()[:2]
    masked = nock.Array.from_pandas(series, mask)
    assert masked.to_pylist() == [None, *nock.array(series).to_pylist()[1:]]


# pyarrow fails on these, or has a result that docs/python.md lists as different.
ODD = (
    "month_interval",
    "day_time",
    "list_view",
    "tensor",
    "bool8",
    "struct",
    "map_",
    "run_end",
    "json",
)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"date_as_object": False, "integer_object_nulls": True, "split_blocks": True},
        {"timestamp_as_object": True, "strings_to_categorical": True},
        {"types_mapper": pd.ArrowDtype},
    ],
    ids=str,
)
def test_every_type_gives_pyarrows_frame(options):
    for sample, values in SAMPLES.items():
        if any(word in sample for word in ODD) or (
            options and re.search("list|nano|uuid|opaque", sample)
        ):
            continue
        if "strings_to_categorical" in options and re.search(r"binary\(3|view|'ns', 'UTC", sample):
            continue
        if "types_mapper" in options and "view" in sample:
            continue
        array = pa.array(values, eval(sample))
        table = pa.table({"x": pa.chunked_array([array[1:], array])})
        found, expected = nock.table(table).to_pandas(**options), table.to_pandas(**options)
        if "list" in sample:
            assert described(list(found["x"])) == described(list(expected["x"])), sample
        else:
            assert_frame_equal(found, expected, obj=sample)
            assert_series_equal(
                nock.table(table)["x"].to_pandas(**options), expected["x"], obj=sample
            )


def test_keywords():
    table = nock.table({"n": [1, None], "s": ["a", "a"], "t": nock.array([1, 2], "timestamp[s]")})
    mapper = {nock.int64(): pd.Int16Dtype(), nock.string(): pd.StringDtype("python")}.get
    assert list(map(str, table.to_pandas(types_mapper=mapper).dtypes)) == [
        "Int16",
        "string",
        "datetime64[s]",
    ]
    found = table.to_pandas(categories=["s"], coerce_temporal_nanoseconds=True)
    assert list(map(str, found.dtypes)) == ["float64", "category", "datetime64[ns]"]
    maps = nock.array([{"k": 1}], nock.map_("string", "int8"))
    assert maps.to_pandas()[0] == [("k", 1)]
    assert maps.to_pandas(maps_as_pydicts="strict")[0] == {"k": 1}
    shared = table.select(["t"]).to_pandas(zero_copy_only=True)["t"].to_numpy()
    assert [shared.ctypes.data] == addresses(table["t"].chunk(0))
    for name in "ns":
        with pytest.raises(nock.ArrowInvalid, match="zero_copy_only"):
            table[name].to_pandas(zero_copy_only=True)
    with pytest.raises(TypeError, match="type_mapper"):
        table.to_pandas(type_mapper=None)


def test_dictionaries_that_pandas_would_refuse():
    first = nock.DictionaryArray.from_arrays(nock.array([2, 1, 0, None], "uint8"), ["a", None, "a"])
    second = nock.DictionaryArray.from_arrays(nock.array([0], "uint8"), ["b"])
    found = nock.chunked_array([first, second]).to_pandas()
    assert_series_equal(found, pd.Series(["a", None, "a", None, "b"], dtype="category"))
    assert list(first.to_pandas().cat.codes) == [0, -1, 0, -1]
    assert len(nock.chunked_array([], first.type).to_pandas()) == 0


def test_a_categorical_may_change_afterwards():
    values = pd.Categorical(["a", "b"])
    array = nock.array(values)
    values[0] = np.nan
    assert array.to_pylist() == ["a", "b"]


def test_a_schema_or_columns_choose_and_convert():
    frame = pd.DataFrame({"a": [1.0, np.nan], "b": ["x", "y"], "c": 0}, pd.Index([5, 6], name="i"))
    schema = nock.schema({"i": "int8", "a": "int16"}, {"k": "v"})
    table = nock.table(frame, schema=schema)
    assert (table.schema, table.schema.metadata[b"k"]) == (schema, b"v")
    assert table.to_pydict() == {"i": [5, 6], "a": [1, None]}
    assert table.to_pandas().index.name == "i"
    assert nock.Table.from_pandas(frame, columns=["c", "a"]).column_names == ["c", "a", "i"]
    for fields, error, words in [
        ({"z": "int8"}, KeyError, "'z'"),
        ({"b": "date32"}, nock.ArrowInvalid, 'column "b", row 0'),
        ([nock.field("a", "double", False)], nock.ArrowInvalid, "not nullable"),
    ]:
        with pytest.raises(error, match=words):
            nock.Table.from_pandas(frame, nock.schema(fields))
    with pytest.raises(ValueError, match="several columns named 'a'"):
        nock.table(frame[["a", "a"]])
    with pytest.raises(nock.ArrowInvalid, match='column "m", row 1'):
        nock.table(pd.DataFrame({"m": [1, "x"]}))


def test_metadata_that_no_longer_fits_is_passed_over():
    table = nock.table(pd.DataFrame({0: pd.array([1, 2], "Int8")}, pd.RangeIndex(5, 7)))
    changed = table.set_column(0, "0", [[1.5, 2]]).append_column("new", [["a", "b"]])[1:]
    assert_frame_equal(changed.to_pandas(), pd.DataFrame({"0": [2.0], "new": ["b"]}))
    damaged = table.replace_schema_metadata({"pandas": "{"})
    with pytest.raises(nock.ArrowInvalid, match="ignore_metadata"):
        damaged.to_pandas()
    assert damaged.to_pandas(ignore_metadata=True).shape == (2, 1)


@pd.api.extensions.register_extension_dtype
class CentsDtype(pd.api.extensions.ExtensionDtype):
    name, type = "cents", int

    def construct_array_type(self):
        return CentsArray

    def __from_arrow__(self, column):
        return CentsArray(column.to_pylist())


class CentsArray(pd.api.extensions.ExtensionArray):
    dtype = CentsDtype()

    def __init__(self, values):
        self.values = values

    def __len__(self):
        return len(self.values)

    def __arrow_array__(self, type=None):
        return pa.array(self.values, pa.int32())


def test_another_librarys_dtype_comes_back():
    table = nock.table(pd.DataFrame({"price": CentsArray([199, None])}, copy=False))
    assert table.schema.types == [nock.int32()]
    assert table.to_pandas()["price"].array.values == [199, None]


def test_large_columns_are_copied_on_several_threads():
    numbers = np.arange(400_000)
    frame = pd.DataFrame({"a": numbers, "b": numbers * 2, "c": np.where(numbers % 5, 0.5, np.nan)})
    assert_frame_equal(nock.table(frame).to_pandas(), frame)


@pytest.mark.parametrize(
    "make",
    [
        lambda: pd.cut(np.array([1, 5, np.nan]), [0, 2, 9]),
        lambda: pd.Categorical(pd.to_datetime(["2020", None], utc=True)),
        lambda: pd.Categorical(pd.period_range("2020", periods=2, freq="D")),
        lambda: pd.Categorical([True, None]),
        lambda: pd.Categorical(range(200)),
        lambda: pd.Categorical(["a"], ["a", "b"])[:0],
        lambda: pd.interval_range(pd.Timestamp("2020", tz="Asia/Tokyo"), periods=2),
        lambda: pd.date_range("2020", periods=2, tz=dt.timezone(dt.timedelta(hours=-3))),
    ],
)
def test_less_common_columns_come_back(make):
    frame = pd.DataFrame({"x": make()})
    assert_frame_equal(nock.table(frame).to_pandas(), frame)
    assert_series_equal(nock.array(frame["x"]).to_pandas(), frame["x"], check_names=False)
