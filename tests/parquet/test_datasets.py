"""Folders of Parquet files in Python."""

import datetime
import pickle

import duckdb
import pyarrow as pa
import pyarrow.parquet
import pytest

import nock
import nock.parquet as pq

SALES = pa.table(
    {
        "n": range(8),
        "year": [2023, 2024] * 4,
        "city": ["a/b", "a/b", "..", "x=y %41", "São Paulo", "a/b", "007", "007"],
    }
)


def put(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pyarrow.parquet.write_table(columns.pop("table", None) or pa.table(columns), path)


def rows(table):
    return pa.table(table).sort_by("n").to_pylist()


@pytest.mark.parametrize("writer", [pq, pyarrow.parquet], ids=["nock", "pyarrow"])
def test_partitions_round_trip_as_in_pyarrow(tmp_path, writer):
    writer.write_to_dataset(SALES, tmp_path, ["year", "city"])
    assert rows(pq.read_table(tmp_path)) == SALES.to_pylist()
    for options in [
        {},
        {
            "filters": [("year", "=", 2024), ("city", "in", ["007", "a/b"])],
            "columns": ["city", "n"],
        },
        {"filters": [[("year", "<", 2024)], [("n", "=", 7)]]},
        {"partitioning": None},
    ]:
        ours = pa.table(pq.read_table(tmp_path, **options))
        theirs = pyarrow.parquet.read_table(tmp_path, **options)
        assert (ours.schema, ours.to_pylist()) == (theirs.schema, theirs.to_pylist())


def test_nulls_dates_and_odd_keys_survive(tmp_path):
    day = datetime.date(2024, 2, 29)
    table = pa.table({"n": [1, 2, 3], ".k/": ["", None, "v"], "_day": [day, day, None]})
    pq.write_to_dataset(table, tmp_path.as_uri(), [".k/", "_day"])
    assert rows(pq.read_table(tmp_path, schema=table.schema)) == table.to_pylist()
    assert pq.read_table(tmp_path, filters='".k/" is null')["n"].to_pylist() == [2]
    with pytest.raises(ValueError, match="read back as a null"):
        pq.write_to_dataset({"n": [1], "k": ["__HIVE_DEFAULT_PARTITION__"]}, tmp_path, ["k"])


def test_duckdb_and_nock_read_each_others_folders(tmp_path):
    pq.write_to_dataset(SALES, tmp_path / "ours", ["year"])
    found = duckdb.read_parquet(f"{tmp_path}/ours/*/*.parquet", hive_partitioning=True)
    assert rows(found.to_arrow_table()) == SALES.to_pylist()
    duckdb.from_arrow(SALES).write_parquet(f"{tmp_path}/theirs", partition_by=["year", "city"])
    assert rows(pq.read_table(tmp_path / "theirs")) == SALES.to_pylist()


def test_existing_data(tmp_path):
    written, footers = [], []
    pq.write_to_dataset(SALES, tmp_path, ["year"], existing_data_behavior="error")
    pq.write_to_dataset(
        SALES, tmp_path, ["year"], file_visitor=written.append, metadata_collector=footers
    )
    assert len(pq.read_table(tmp_path)) == 16
    assert [each.metadata.num_rows for each in written] == [each.num_rows for each in footers]
    assert [each.num_rows for each in footers] == [4, 4]
    with pytest.raises(ValueError, match="holds data"):
        pq.write_to_dataset(SALES, tmp_path, existing_data_behavior="error")
    for _ in range(2):
        pq.write_to_dataset(
            SALES.slice(0, 1), tmp_path, ["year"], basename_template="p{i}.parquet",
            existing_data_behavior="delete_matching",
        )  # fmt: skip
    assert [each.name for each in (tmp_path / "year=2023").iterdir()] == ["p0.parquet"]
    assert len(pq.read_table(tmp_path)) == 9


def test_a_partition_that_is_ruled_out_is_not_opened(tmp_path):
    put(tmp_path / "k=1/a.parquet", n=[1])
    put(tmp_path / "k=3/a.parquet", n=[3])
    (tmp_path / "k=2").mkdir()
    (tmp_path / "k=2/a.parquet").write_text("damaged")
    for condition in "k % 2 = 1", "k != 2 and n > 0", "k in (1, 3)":
        assert pq.read_table(tmp_path, filters=condition)["n"].to_pylist() == [1, 3]
    with pytest.raises(ValueError, match=r"k=2/a\.parquet"):
        pq.read_table(tmp_path, filters="k = 1 or n = 3")


def test_a_files_own_column_comes_before_its_folder(tmp_path):
    put(tmp_path / "k=1/a.parquet", n=[1], k=[5])
    put(tmp_path / "k=2/a.parquet", n=[2])
    assert pq.read_table(tmp_path).to_pydict() == {"n": [1, 2], "k": [5, 2]}
    assert pq.read_table(tmp_path, filters="k = 5")["n"].to_pylist() == [1]


def test_schemas_that_differ_are_merged_or_refused(tmp_path):
    required = pa.schema([("n", pa.int32(), False), ("id", pa.int8(), False), ("note", pa.null())])
    put(tmp_path / "a.parquet", table=pa.table([[1], [1], [None]], required))
    put(tmp_path / "b.parquet", id=pa.array([2], "int8"), n=pa.array([None], "int16"))
    merged = pq.read_table(tmp_path)
    assert merged.to_pydict() == {"n": [1, None], "id": [1, 2], "note": [None, None]}
    assert [each.nullable for each in merged.schema] == [True, False, True]

    put(tmp_path / "c.parquet", n=[2**40], note=["x"], more=[1.5])
    found = pq.read_table(tmp_path, filters="n > 1 or n is null")
    assert found.to_pydict() == {
        "n": [None, 2**40], "id": [2, None], "note": [None, "x"], "more": [None, 1.5]
    }  # fmt: skip
    put(tmp_path / "d.parquet", n=["one"])
    with pytest.raises(TypeError, match=r"d\.parquet: .*`n: string`, not int64"):
        pq.read_table(tmp_path)


def test_statistics_are_not_taken_for_those_of_a_cast(tmp_path):
    put(tmp_path / "a.parquet", text=["10", "9", "nan"], real=[0.1, 0.1, 0.1])
    schema = nock.schema({"text": nock.float64(), "real": nock.float32()})
    for condition, count in ("text < 9.5", 1), ("is_nan(text)", 1), ("real = 0.1", 3):
        assert len(pq.read_table(tmp_path, schema=schema, filters=condition)) == count


def test_fragments_give_row_groups_with_their_partitions(tmp_path):
    pq.write_to_dataset(SALES, tmp_path, ["year"], row_group_size=3)
    dataset = pq.ParquetDataset(tmp_path, filters=[("n", "!=", 2)])
    fragments = dataset.fragments
    assert [each.path for each in fragments] == dataset.files == sorted(dataset.files)
    assert [each.partition_values for each in fragments] == [{"year": 2023}, {"year": 2024}]
    assert [each.metadata.num_rows for each in fragments] == [4, 4]

    parts = [part for each in fragments for part in each.split_by_row_group()]
    tables = [each.to_table() for each in pickle.loads(pickle.dumps(parts))]
    assert [each["n"].to_pylist() for each in tables] == [[0, 4], [6], [1, 3, 5], [7]]
    assert nock.concat_tables(tables).equals(dataset.read())
    assert dataset.schema.equals(tables[0].schema)
