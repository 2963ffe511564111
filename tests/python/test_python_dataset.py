"""nock.dataset: folders of any format."""

import duckdb
import pyarrow as pa
import pyarrow.dataset
import pytest

import nock
import nock.dataset as ds

SALES = pa.table({"n": range(6), "year": pa.array([2023] * 2 + [2024] * 4, "int32")})


@pytest.mark.parametrize("format", ["ipc", "parquet", "csv"])
def test_a_dataset_is_pyarrows(tmp_path, format):
    pyarrow.dataset.write_dataset(
        SALES, tmp_path, format=format, partitioning=["year"], partitioning_flavor="hive"
    )
    ours = ds.dataset(tmp_path, format=format, partitioning="hive")
    theirs = pyarrow.dataset.dataset(tmp_path, format=format, partitioning="hive")
    assert (pa.schema(ours.schema), ours.files) == (theirs.schema, theirs.files)
    assert pa.table(ours.to_table()) == pa.table(ours) == SALES
    assert ds.dataset(tmp_path).schema.names == ["n"]

    late = (ds.field("year") == 2024) & (ds.field("n") > 2)
    assert ours.to_table(["n"], late).to_pydict() == {"n": [3, 4, 5]}
    assert (ours.count_rows(), ours.count_rows(late)) == (6, 3)
    assert ours.head(2, ["n"], late).to_pydict() == {"n": [3, 4]}
    assert [len(each) for each in ours.to_batches([], "n > 0")] == [1, 4]
    assert duckdb.sql("select sum(n) from ours").fetchall() == [(15,)]


def test_a_stream_of_unlike_files_needs_unify(tmp_path):
    for name, value in ("a", 1), ("b", 1.5):
        table = nock.table({"n": [value]})
        with nock.ipc.new_stream(tmp_path / name, table.schema) as writer:
            writer.write(table)
    assert ds.dataset(tmp_path).to_table()["n"].to_pylist() == [1, 1.5]
    with pytest.raises(TypeError, match=r"b: its schema is not that of .* unify"):
        list(ds.dataset(tmp_path).to_batches())
    assert ds.dataset(tmp_path, unify=True).head(5)["n"].to_pylist() == [1, 1.5]


def test_text_files_take_options_and_give_their_notices(tmp_path):
    (tmp_path / "a.csv").write_text("Sales report\n\nn;s\n1;x\n2;y\n")
    (tmp_path / "b.csv").write_text("s;n\nz;2.5\n")
    with pytest.warns(UserWarning, match=r"a\.csv"):
        found = ds.dataset(f"{tmp_path}/*.csv", format="csv", delimiter=";").to_table()
    assert found.to_pydict() == {"n": [1, 2, 2.5], "s": ["x", "y", "z"]}


def test_a_dict_of_columns_computes_them(tmp_path):
    nock.parquet.write_table(SALES, tmp_path / "a.parquet")
    columns = {"n": ds.field("n") * 100, "the year": ds.field("year")}
    expected = {"n": [400, 500], "the year": [2024, 2024]}
    assert ds.dataset(tmp_path).to_table(columns, ds.field("n") > 3).to_pydict() == expected
    found = nock.parquet.read_table(tmp_path / "a.parquet", columns=columns, filters="n > 3")
    assert found.to_pydict() == expected
    with pytest.raises(TypeError, match="holds expressions"):
        ds.dataset(tmp_path).to_table({"n": "n"})
    assert [len(each) for each in ds.dataset(tmp_path).to_batches(batch_size=4)] == [4, 2]


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    nock.parquet.write_to_dataset(SALES, "~/sales", basename_template="{i}.parquet")
    nock.feather.write_feather(SALES, "~/sales.arrow")
    assert [each.name for each in tmp_path.iterdir()] == ["home"]
    assert pa.table(ds.dataset("~/sales").to_table()) == SALES
    assert pa.table(nock.parquet.read_table("~/sales/0.parquet")) == SALES
    assert pa.table(nock.ipc.open_file(nock.memory_map("~/sales.arrow")).read_all()) == SALES
