"""Dask's frames of nock's dtypes, in one process."""

import datetime as dt
import pickle
from decimal import Decimal
from pathlib import Path

import dask
import dask.dataframe as dd
import pandas as pd
import pytest
from dask.sizeof import sizeof
from dask.tokenize import tokenize
from distributed.protocol import deserialize, serialize
from pandas.testing import assert_frame_equal, assert_series_equal

import nock
import nock.dask
import nock.pandas as npd

pytestmark = pytest.mark.filterwarnings("error::pandas.errors.PerformanceWarning")

ROOT = Path(__file__).parents[2]
VALUES = {
    "bool": lambda n: n > 4,
    "int8": int,
    "float32": float,
    "decimal128(5, 2)": Decimal,
    "string": str,
    "string_view": str,
    "binary": lambda n: b"%d" % n,
    "fixed_size_binary[2]": lambda n: b"%02d" % n,
    "date32": lambda n: dt.date(1492, 1, n + 1),
    "time64[us]": dt.time,
    "timestamp[s]": lambda n: dt.datetime(2020, 1, n + 1),
    "timestamp[us, tz=Asia/Tokyo]": lambda n: dt.datetime(2020, 1, n + 1, tzinfo=dt.UTC),
    "duration[ms]": dt.timedelta,
    "dictionary<values=string, indices=int8>": str,
    "list<int64>": lambda n: [n] * n,
    "struct<x: int64>": lambda n: {"x": n},
}


@pytest.fixture(autouse=True)
def in_this_thread():
    with dask.config.set({"scheduler": "sync", "tokenize.ensure-deterministic": True}):
        yield


def column(type, kind="nock"):
    numbers = [7, 1, None, 3, 9, 1, 0, 5, 3, 8, 2, 7]
    return pd.Series(
        [n if n is None else VALUES[type](n) for n in numbers], dtype=f"{kind}[{type}]"
    )


@pytest.fixture
def flights():
    return npd.read_ipc(ROOT / "examples/data/flights.arrow", filters="day < 9")


@pytest.mark.parametrize("type", VALUES)
def test_each_type_is_a_key(type, full):
    for kind in ("nock", "nock_contiguous") if full else ("nock",):
        frame = pd.DataFrame({"key": column(type, kind), "n": range(12)})
        lazy = dd.from_pandas(frame, 3)
        assert lazy["key"].dtype == lazy._meta_nonempty["key"].dtype == frame["key"].dtype
        parts = dask.compute(*lazy.shuffle("key").to_delayed())
        assert_frame_equal(pd.concat(parts).sort_index(), frame)
        assert sum(part["key"].nunique() for part in parts) == frame["key"].nunique()
        if type.startswith(("list", "struct")):
            continue
        assert lazy["key"].max().compute() == frame["key"].max()
        assert_frame_equal(
            lazy.sort_values(["key", "n"]).compute(), frame.sort_values(["key", "n"])
        )
        indexed = lazy.dropna().set_index("key").compute()
        assert indexed.index.is_monotonic_increasing
        assert_frame_equal(indexed.sort_values("n"), frame.dropna().set_index("key"))


@pytest.mark.parametrize("type", VALUES)
def test_tokens_follow_the_values_and_the_dtype(type):
    series = column(type)
    alike = [series, column(type), pickle.loads(pickle.dumps(series))]
    assert len({tokenize(each.array) for each in alike}) == 1
    unlike = [series, series[1:], series[:-1], series[::-1], column(type, "nock_contiguous")]
    assert len({tokenize(each.array) for each in unlike}) == len(unlike)


def test_a_slice_has_its_own_size_and_sends_its_own_bytes():
    whole = pd.DataFrame({"n": npd.NockArray(nock.arange(0, 100_000))})
    part = whole[20_000:30_000]
    assert 80_000 <= sizeof(part) < 85_000
    assert sizeof(part["n"].array) == sizeof(part["n"].array.column) == 80_000
    header, frames = serialize(part)
    sizes = [memoryview(each).nbytes for each in frames]
    assert (80_000 in sizes, sum(sizes) < 83_000) == (True, True)
    assert_frame_equal(deserialize(header, frames), part)


def test_only_other_strings_are_converted():
    frame = pd.DataFrame({"ours": column("string").dropna(), "theirs": "a"})
    frame = frame.astype({"theirs": object}).set_index("ours", drop=False)
    for lazy in (dd.from_pandas(frame, 2), dd.from_map(lambda _: frame, [0])):
        found = lazy.compute()
        assert [found.index.dtype, *found.dtypes] == ["nock[string]"] * 2 + ["string[pyarrow]"]


@pytest.mark.parametrize(
    "compute",
    [
        lambda f: f["tailnum"].str.lower().str.zfill(8),
        lambda f: f["origin"].str.cat(f["dest"], sep="-"),
        lambda f: f["tailnum"].str.split("1", n=1, expand=True)[0],
        lambda f: f["tailnum"].str.split("1").nock.list[-1],
        lambda f: f["tailnum"].str.split("1").nock.list.flatten(),
        lambda f: f["time_hour"].dt.hour,
        lambda f: f["time_hour"].dt.tz_convert("Asia/Tokyo").dt.strftime("%d %H"),
        lambda f: f["time_hour"].nock.iso_calendar().nock.struct.field("iso_week"),
        lambda f: f["dest"].nock.utf8_slice_codeunits(start=1),
        lambda f: f["dep_delay"].nock.max_element_wise(f["arr_delay"], 0),
        lambda f: f["distance"] // f["air_time"],
    ],
)
def test_accessors(flights, compute):
    lazy, expected = compute(dd.from_pandas(flights, 3)), compute(flights)
    assert_series_equal(lazy.compute(), expected)
    assert lazy.dtype == expected.dtype


@pytest.mark.parametrize(
    "compute",
    [
        lambda f: f[["dep_delay", "distance"]].std()["dep_delay"],
        lambda f: f["dep_delay"].quantile(1.0),
    ],
)
def test_statistics_pass_over_nulls(flights, compute):
    assert compute(dd.from_pandas(flights, 3)).compute() == pytest.approx(compute(flights))


@pytest.mark.parametrize("key", ["2013-03", slice("2013-03-01", "2013-05-05")])
def test_looking_up_times_by_their_text(flights, key):
    found = dd.from_pandas(flights, 3).set_index("time_hour").loc[key]["distance"].sum()
    assert found.compute() == flights.set_index("time_hour").sort_index().loc[key]["distance"].sum()


def test_a_function_of_the_whole_column_is_refused(flights):
    with pytest.raises(TypeError, match="whole column"):
        dd.from_pandas(flights, 2)["distance"].nock.cumulative_sum()


@pytest.mark.parametrize("index", [None, "dest", ["day", "dest"]])
def test_a_partition_for_each_row_group(tmp_path, flights, index):
    flights = flights.set_index(index) if index else flights
    npd.to_parquet(flights, tmp_path / "f", row_group_size=len(flights) // 3 + 1)
    lazy = nock.dask.read_parquet((tmp_path / "f").as_uri())
    assert (lazy.npartitions, len(lazy)) == (3, len(flights))
    assert_frame_equal(lazy.compute(), flights)
    assert_series_equal(lazy["origin"].compute(), flights["origin"])
    options = {"columns": ["origin", "month"], "filters": [("distance", ">", 999)]}
    found = nock.dask.read_parquet(tmp_path / "f", contiguous=True, **options).compute()
    expected = npd.read_parquet(tmp_path / "f", contiguous=True, **options)
    assert_frame_equal(found if index else found.reset_index(drop=True), expected)
    for options in ({"columns": ["absent"]}, {"filters": "absent > 1"}):
        with pytest.raises(nock.ArrowException, match="absent"):
            nock.dask.read_parquet(tmp_path / "f", **options)


def test_only_the_columns_in_use_are_read(tmp_path, flights, monkeypatch):
    npd.to_parquet(flights, tmp_path / "f")
    lazy = nock.dask.read_parquet(tmp_path / "f")
    fragment, asked = nock.parquet.ParquetFileFragment, []
    read = fragment.to_table
    monkeypatch.setattr(fragment, "to_table", lambda *a: asked.append(a[2]) or read(*a))
    lazy[lazy["month"] > 3].groupby("origin")["distance"].sum().compute()
    assert asked == [["month", "origin", "distance"]]


def test_folders(tmp_path, flights):
    nock.dask.to_parquet(dd.from_pandas(flights, 2), tmp_path, partition_on="origin")
    lazy = nock.dask.read_parquet(tmp_path)
    assert lazy.npartitions == 6
    assert_frame_equal(lazy.compute().sort_index(), flights, check_like=True)
    expected = flights[(flights["origin"] == "JFK") & (flights["day"] > 2)]
    for filters, count in [
        ([("origin", "=", "JFK"), ("day", ">", 2)], 2),
        ([[("origin", "=", "JFK"), ("day", ">", 2)], [("day", ">", 99)]], 6),
        ("origin = 'JFK' and day > 2", 6),
    ]:
        lazy = nock.dask.read_parquet(tmp_path, filters=filters)
        assert lazy.npartitions <= count
        assert_frame_equal(lazy.compute(), expected, check_like=True)
    nothing = nock.dask.read_parquet(tmp_path, filters="origin = 'SFO'").compute()
    assert_frame_equal(nothing, flights[:0], check_like=True)


def test_a_folder_in_an_object_store(flights, s3, s3_folder):
    lazy, options = dd.from_pandas(flights, 2), {"storage_options": s3.options}
    for overwrite in (False, True):
        nock.dask.to_parquet(lazy, s3_folder, partition_on="origin", overwrite=overwrite, **options)
    found = nock.dask.read_parquet(s3_folder, **options).compute()
    assert_frame_equal(found.sort_index(), flights, check_like=True)
    assert_frame_equal(npd.read_parquet(s3_folder, **options), found)


def test_files_are_merged_in_the_order_of_their_numbers(tmp_path):
    nock.parquet.write_table(nock.table({"a": [0.5], "b": ["x"]}), tmp_path / "part.10.parquet")
    nock.parquet.write_table(
        nock.table({"a": nock.array([1], "int8")}), tmp_path / "part.2.parquet"
    )
    nock.parquet.write_table(nock.table({"a": nock.array([], "int8")}), tmp_path / "part.0.parquet")
    lazy = nock.dask.read_parquet(tmp_path)
    assert lazy.compute().to_dict("list") == {"a": [1, 0.5], "b": [None, "x"]}
    assert lazy.divisions == (0, 1, 1)


def test_older_files_are_never_lost_by_accident(tmp_path):
    lazy = dd.from_pandas(pd.DataFrame({"a": column("int8").dropna()}), 2)
    nock.dask.to_parquet(lazy, tmp_path)
    with pytest.raises(FileExistsError, match="append"):
        nock.dask.to_parquet(lazy, tmp_path)
    nock.dask.to_parquet(lazy, tmp_path, append=True)
    assert len(npd.read_parquet(tmp_path)) == 22
    nock.dask.to_parquet(nock.dask.read_parquet(tmp_path) + 1, tmp_path, overwrite=True)
    assert npd.read_parquet(tmp_path)["a"].tolist() == (lazy["a"].compute() + 1).tolist() * 2
    with pytest.raises(OverflowError):
        nock.dask.to_parquet(lazy * 100 // 1, tmp_path, overwrite=True)
    assert len(npd.read_parquet(tmp_path)) == 22
    (tmp_path / "notes.txt").write_text("keep")
    with pytest.raises(FileExistsError, match="notes"):
        nock.dask.to_parquet(lazy, tmp_path, overwrite=True)


def test_files_interchange_with_pandas_and_pyarrow(tmp_path):
    ours = pd.DataFrame({type: column(type) for type in VALUES if "view" not in type})
    own = pd.DataFrame({"a": pd.array([1, None], "Int8"), "b": pd.Categorical(["y", "x"])})
    own["c"], own["d"] = pd.array([[1], None], "nock[list<int64>]"), ["u", "v"]
    for frame in (ours, own.set_index("d")):
        npd.to_parquet(frame, tmp_path / "1")
        assert_frame_equal(pd.read_parquet(tmp_path / "1"), frame)
        frame.to_parquet(tmp_path / "2")
        assert_frame_equal(npd.read_parquet(tmp_path / "2"), frame)
        npd.to_ipc(frame, tmp_path / "3", compression="zstd")
        assert_frame_equal(pd.read_feather(tmp_path / "3"), frame)
        frame.to_feather(tmp_path / "4")
        assert_frame_equal(npd.read_ipc(tmp_path / "4"), frame)
    own = pd.DataFrame({"day": [dt.date(2020, 1, 1)], "n": [1], "text": ["a"]})
    own.to_parquet(tmp_path / "5")
    assert_frame_equal(nock.dask.read_parquet(tmp_path / "5").compute(), own)
