"""Frames through Parquet, IPC and CSV files."""

import datetime as dt
import io
from decimal import Decimal

import pandas as pd
import pytest
from frame_samples import KINDS, VALUES, ZONE, make
from pandas.testing import assert_frame_equal

import nock
import nock.pandas as npd

pytestmark = pytest.mark.filterwarnings("error", "ignore:reading text as")

MORE_VALUES = {
    "uint8": [0, 1, 255],
    "large_string": ["", "NA", "a,\n"],
    "timestamp[s]": [pd.Timestamp(text) for text in ("1492-10-12", "2001", "2002")],
    "time32[s]": [dt.time(0), dt.time(1, 2), dt.time(23, 59, 59)],
    "date64": [dt.date(1492, 10, 12), dt.date(2000, 1, 1), dt.date(2000, 1, 2)],
    "dictionary<values=string, indices=int8>": ["b", "a", "b"],
    "dictionary<values=int64, indices=int8>": [7, 5, 7],
    "struct<on: date32>": [{"on": dt.date(1492, 10, 12)}, {"on": None}, None],
    "struct<d: decimal128(30, 2), f: float64>": [
        {"d": Decimal("1234567890123456789012345678.91"), "f": 1e300},
        {"d": None, "f": 2.0},
        None,
    ],
    "struct<x: int8>": [{"x": 1}, {"x": None}, {"x": 3}],
}


@pytest.fixture(params=["parquet", "ipc"])
def through(request, tmp_path):
    def write_and_read(frame, *columns, index=None, **options):
        getattr(npd, f"to_{request.param}")(frame, tmp_path / "frame", index=index)
        return getattr(npd, f"read_{request.param}")(tmp_path / "frame", *columns, **options)

    return write_and_read


def ours(kind):
    types = VALUES | MORE_VALUES
    return pd.DataFrame({type: make([*types[type], None], type, kind) for type in types})


def theirs():
    return pd.DataFrame(
        {
            "int16": pd.array([1, 2, 3, 4], "Int16").to_numpy("int16"),
            "float": [0.5, None, 2, 3],
            "Int8": pd.array([1, None, 3, 4], "Int8"),
            "str": ["007", None, "", "1"],
            "string": pd.array(["a", "b", None, "c"], "string"),
            "category": pd.Categorical(["m", "z", None, "m"], ["z", "m", "a"], ordered=True),
            "numbers": pd.Categorical([3, 1, None, 3], [3, 2, 1], ordered=True),
            "seconds": pd.date_range("2020", periods=4, unit="s"),
            "zoned": pd.date_range("2020", periods=4, unit="s", tz=ZONE),
            "span": pd.to_timedelta([1, 2, None, 4], "s"),
        }
    )


@pytest.mark.parametrize("rows", [4, 0])
def test_every_dtype_is_kept(through, rows):
    parts = [ours(kind).add_prefix(kind) for kind in KINDS]
    frame = pd.concat([*parts, theirs().add_prefix("own ")], axis=1).iloc[:rows]
    assert_frame_equal(through(frame), frame, check_categorical=rows > 0, check_dtype=rows > 0)
    names = [str(dtype).replace("element", "item") for dtype in through(frame).dtypes]
    assert names == list(map(str, frame.dtypes))


@pytest.mark.parametrize("keys", [["string"], ["date32", "int64"], ["float64"]])
@pytest.mark.parametrize("kind", KINDS)
def test_the_index_is_kept_through_columns_and_filters(through, kind, keys):
    frame = ours(kind).set_index(keys)
    assert_frame_equal(through(frame), frame)
    found = through(frame, ["bool"], filters=[("uint8", ">", 0)])
    assert_frame_equal(found, frame[["bool"]].iloc[1:3])
    assert_frame_equal(through(frame, []), frame[[]], check_column_type=False)
    assert_frame_equal(through(frame, index=False), frame.reset_index(drop=True))


def test_ranges_and_labels(through):
    frame = pd.DataFrame({5: make([1, 2, 3], "int8"), 6: 0.5}).set_axis(range(9, 0, -3))
    frame.attrs = {"unit": "m"}
    assert_frame_equal(through(frame, [6]), frame[[6]])
    assert through(frame).attrs == frame.attrs
    assert through(frame.rename_axis("id"), filters='"5" > 1').index.tolist() == [6, 3]
    assert through(frame, []).shape == (3, 0)
    with pytest.raises(ValueError, match="absent"):
        through(frame, ["absent"])


def test_choosing_the_dtypes(through):
    frame = pd.DataFrame({"a": make([1], "int8"), "b": make([1], "int8", KINDS[1]), "c": 0.5})
    for options, dtypes in [
        ({"contiguous": False}, "nock[int8] nock[int8] float64"),
        ({"contiguous": True}, "nock_contiguous[int8] nock_contiguous[int8] float64"),
        ({"keep_dtypes": False}, "nock[int8] nock_contiguous[int8] nock[float64]"),
    ]:
        assert list(map(str, through(frame, **options).dtypes)) == dtypes.split()


def test_what_no_frame_described_gets_nocks_dtypes():
    table = nock.table(pd.DataFrame({"a": make([1], "int8"), "b": make([1], "int8")}))
    table = (
        table.set_column(0, "a", [[0.5]]).set_column(1, "b", [[300]]).append_column("c", [["x"]])
    )
    sink = io.BytesIO()
    with nock.ipc.new_stream(sink, table.schema) as writer:
        writer.write(table)
    dtypes = npd.read_ipc(sink.getvalue()).dtypes
    assert list(map(str, dtypes)) == ["nock[float64]", "nock[int64]", "nock[string]"]


@pytest.mark.parametrize(
    "key",
    [
        "bool",
        "int64",
        "string",
        "date32",
        "own int16",
        "own Int8",
        "own str",
        "own zoned",
        "own category",
    ],
)
def test_a_partition_column_keeps_its_dtype(tmp_path, key):
    frame = ours(KINDS[1]).join(theirs().add_prefix("own "))[["uint8", key]].rename_axis("id")
    npd.to_parquet(frame, tmp_path, partition_cols=[key])
    assert_frame_equal(npd.read_parquet(tmp_path).sort_index(), frame)


def test_bins_keep_their_order(through):
    frame = pd.DataFrame({"bin": pd.cut([7, 1, 99], [0, 2, 4, 8])})
    assert_frame_equal(through(frame), frame)


def test_storage_options_arrive(tmp_path):
    for format in ("parquet", "ipc", "csv"):
        path, frame = tmp_path / format / "new", pd.DataFrame({"a": make([1], "int64")})
        getattr(npd, f"to_{format}")(frame, path, storage_options={"create_folders": True})
        assert_frame_equal(getattr(npd, f"read_{format}")(path.as_uri()), frame)
        with pytest.raises(ValueError, match="no_such"):
            getattr(npd, f"read_{format}")(path, storage_options={"no_such": 1})


@pytest.mark.parametrize("frame", [*map(ours, KINDS), theirs()], ids=[*KINDS, "own"])
def test_csv_with_a_frames_dtypes(tmp_path, frame):
    frame = frame.set_axis(pd.Index(pd.array(list("wxyz"), "nock[string]")))
    npd.to_csv(frame, tmp_path / "frame.csv.gz")
    found = npd.read_csv(tmp_path / "frame.csv.gz", index_col=0, dtype=frame.dtypes)
    assert_frame_equal(found, frame)


def test_csv_as_pandas_writes_and_reads_it():
    frame = pd.DataFrame({"id": ["a", "b", "c"], "n": [1, 2, 3], "x": [0.5, None, 2]}).set_index(
        "id"
    )
    text = io.StringIO()
    npd.to_csv(frame, text, sep=";")
    assert_frame_equal(pd.read_csv(io.StringIO(text.getvalue()), sep=";", index_col=0), frame)
    found = npd.read_csv(
        io.StringIO(frame.to_csv()), ["x"], index_col="id", filters="n > 1", contiguous=True
    )
    assert found["x"].to_dict() == {"b": None, "c": 2}
    assert (found["x"].dtype, found.index.dtype) == tuple(
        f"nock_contiguous[{type}]" for type in ("float64", "string")
    )
    found = npd.read_csv(b"?,1\nb,2\nc,3\n", names=["k", "n"], nrows=2, na_values=["?"])
    assert found.to_dict("list") == {"k": [None, "b"], "n": [1, 2]}
    with pytest.raises(ValueError, match='"n"'):
        npd.read_csv(b"k,n\na,\nb,1\n", dtype={"n": "int64"})


def test_folders_never_give_a_row_the_label_of_another(tmp_path):
    frame = pd.DataFrame({"k": [2, 1, 2], "v": list("abc")}, pd.RangeIndex(10, 13, name="id"))
    nock.parquet.write_to_dataset(nock.table(frame), tmp_path / "named", ["k"])
    found = nock.parquet.read_table(tmp_path / "named").to_pandas()
    assert found.v.to_dict() == {10: "a", 11: "b", 12: "c"}

    npd.to_parquet(frame.rename_axis(None), tmp_path / "bare", partition_cols=["k"])
    assert npd.read_parquet(tmp_path / "bare").index.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("a\n-999\nNA\n20\n", {"na_values": [-999]}),
        ("a\n-999\nNA\n20\n", {"na_values": "-999"}),
        ("a\nx\nNA\ny\n", {"na_values": ["x"], "keep_default_na": False}),
        ("a,b\n1,2\n3,4\n", {"nrows": 1}),
    ],
)
def test_csv_keywords_mean_what_they_do_in_pandas(content, options):
    def cells(frame):
        return [None if pd.isna(each) else each for each in frame.a]

    expected = cells(pd.read_csv(io.StringIO(content), **options))
    assert cells(npd.read_csv(io.StringIO(content), **options)) == expected


def test_names_replace_a_header_that_is_said_to_exist():
    content = b"a,b\nm,s\n1,2\n"
    found = npd.read_csv(content, names=["x", "y"], header=True, skip_rows_after_names=1)
    assert found.to_dict("list") == {"x": [1], "y": [2]}


def test_csv_keywords_that_would_be_misread_are_refused():
    with pytest.raises(TypeError, match="not a mapping"):
        npd.read_csv(b"a\n1\n", na_values={"a": ["1"]})
    with pytest.raises(TypeError, match="rename the columns"):
        npd.to_csv(pd.DataFrame({"a": [1]}), io.StringIO(), header=["Z"])


def test_periods_are_written_to_csv_as_text():
    months = pd.period_range("2024-01", periods=2, freq="M", name="month")
    frame = pd.DataFrame({"next": [months[1], pd.NaT]}, months)
    npd.to_csv(frame, text := io.StringIO())
    assert text.getvalue() == frame.to_csv()
