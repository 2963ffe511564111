"""One column that several threads read, and dictionaries that are written without hashing."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import nock
import nock.parquet

ROWS = 60_000
PAGE_ROWS = 1000


@pytest.fixture(autouse=True)
def four_threads():
    before = nock.cpu_count()
    nock.set_cpu_count(4)
    yield
    nock.set_cpu_count(before)


def lists():
    random = np.random.default_rng(1)
    offsets = np.append(0, random.integers(0, 6, ROWS).cumsum()).astype("int32")
    nulls = pa.array(random.random(ROWS) < 0.1)
    return pa.ListArray.from_arrays(offsets, random.integers(0, 1 << 40, offsets[-1]), mask=nulls)


def write(column, path):
    table = pa.table({"c": column})
    pq.write_table(table, path, write_page_index=True, max_rows_per_page=PAGE_ROWS)
    return table


def read(path):
    batches = nock.parquet.ParquetFile(path).iter_batches(batch_size=3333)
    return pa.Table.from_batches([pa.record_batch(batch) for batch in batches])


def test_a_list_column_is_the_same_from_several_threads(tmp_path):
    table = write(lists(), tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet")["c"].to_pylist() == table["c"].to_pylist()


def test_a_full_read_does_not_believe_a_wrong_offset_index(tmp_path):
    path = tmp_path / "a.parquet"
    table = write(lists(), path)

    def first_row(row):
        """The last field of a page's location, for a row of three bytes."""
        return bytes([0x16, 2 * row & 127 | 128, 2 * row >> 7 & 127 | 128, 2 * row >> 14, 0])

    data = path.read_bytes()
    for row in range(9000, 45_000, PAGE_ROWS):
        assert data.count(first_row(row)) == 1
        data = data.replace(first_row(row), first_row(row + 7))
    path.write_bytes(data)
    assert read(path)["c"].to_pylist() == table["c"].to_pylist()


def test_batches_from_several_threads_share_one_dictionary(tmp_path):
    picks = np.random.default_rng(2).integers(0, 500, 5 * ROWS)
    table = write(pa.array(picks).cast(pa.string()).dictionary_encode(), tmp_path / "a.parquet")
    column = read(tmp_path / "a.parquet")["c"]
    assert column.equals(table["c"])
    assert len({chunk.dictionary.buffers()[2].address for chunk in column.chunks}) == 1


def test_dictionaries_that_share_their_offsets_are_told_apart(tmp_path):
    offsets = pa.array([0, 1, 2, 3], pa.int32()).buffers()[1]
    indices = pa.array([2, None, 0, 1], pa.int8())
    chunks = [
        pa.DictionaryArray.from_arrays(
            indices, pa.Array.from_buffers(pa.string(), 3, [None, offsets, pa.py_buffer(letters)])
        )
        for letters in (b"abc", b"cxc", b"abc")
    ]
    table = pa.table({"c": pa.chunked_array(chunks)})
    nock.parquet.write_table(nock.table(table), tmp_path / "a.parquet")
    assert pq.read_table(tmp_path / "a.parquet")["c"].to_pylist() == table["c"].to_pylist()
