"""Compressed buffers that are cut into parts, or written while the next batch is compressed."""

import io

import nanoarrow as na
import numpy as np
import polars as pl
import pyarrow as pa
import pytest

import nock
import nock.ipc

CODECS = pytest.mark.parametrize("codec", ["lz4", "zstd"])


def write(module, path, table, codec):
    options = module.IpcWriteOptions(compression=codec)
    with module.new_file(str(path), table.schema, options=options) as writer:
        writer.write_table(table)


@CODECS
def test_peers_read_a_buffer_of_several_parts(tmp_path, codec):
    table = pa.table({"n": np.random.default_rng(1).integers(-5000, 5000, 1_200_001)})
    write(nock.ipc, tmp_path / "a", nock.table(table), codec)
    write(pa.ipc, tmp_path / "b", table, codec)

    assert pa.ipc.open_file(tmp_path / "a").read_all().equals(table)
    assert pl.read_ipc(tmp_path / "a").to_arrow().equals(table)
    assert pa.table(nock.ipc.open_file(str(tmp_path / "a")).read_all()).equals(table)
    # Versions of liblz4 differ by about a hundredth.
    assert (tmp_path / "a").stat().st_size < 1.02 * (tmp_path / "b").stat().st_size


@CODECS
def test_a_batch_may_change_once_its_write_has_returned(tmp_path, codec):
    """Each batch has its own dictionary, whose message must come between theirs."""
    random = np.random.default_rng(2)
    numbers = np.zeros(20_000)
    expected = []
    schema = nock.schema(
        [("x", nock.float64()), ("d", nock.dictionary(nock.int8(), nock.string()))]
    )
    options = nock.ipc.IpcWriteOptions(compression=codec)
    with nock.ipc.new_stream(str(tmp_path / "a"), schema, options=options) as writer:
        for name in "abc":
            numbers[:] = random.random(len(numbers))
            names = pa.DictionaryArray.from_arrays(np.zeros(len(numbers), "int8"), [name])
            writer.write_batch(nock.record_batch(pa.record_batch({"x": numbers, "d": names})))
            expected.append(pa.record_batch({"x": numbers.copy(), "d": names}))

    assert list(pa.ipc.open_stream(tmp_path / "a")) == expected


def test_peers_read_frames_of_values(tmp_path):
    """Blocks of noise come between those that shrink, and the last buffer is several frames."""
    random = np.random.default_rng(3)
    rows = np.arange(70_000)
    columns = {
        "same": np.full(len(rows), 77_777),
        "skewed": random.geometric(0.5, len(rows)).astype("int32"),
        "mixed": random.integers(0, np.where(rows // 20_000 % 2, 1 << 62, 200)),
        "decimal": pa.array(random.integers(-999, 999, len(rows))).cast(pa.decimal128(20, 0)),
    }
    for table in pa.table(columns), pa.table({"n": np.arange(1_100_000)}):
        options = nock.ipc.IpcWriteOptions(compression="zstd")
        with nock.ipc.new_stream(str(tmp_path / "a"), table.schema, options=options) as writer:
            writer.write_table(nock.table(table))

        assert pa.ipc.open_stream(tmp_path / "a").read_all().equals(table)
        assert pl.read_ipc_stream(tmp_path / "a").to_arrow().equals(table)
        assert pa.table(na.ArrayStream.from_path(str(tmp_path / "a"))).equals(table)


def test_a_visible_sink_has_each_batch_when_its_write_returns():
    batch = pa.record_batch({"x": np.random.default_rng(4).random(20_000)})
    sink = io.BytesIO()
    options = nock.ipc.IpcWriteOptions(compression="zstd")
    with nock.ipc.new_stream(sink, batch.schema, options=options) as writer:
        for count in 1, 2:
            writer.write_batch(nock.record_batch(batch))
            assert list(pa.ipc.open_stream(sink.getvalue())) == [batch] * count
