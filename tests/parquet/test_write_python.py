"""The writer from Python and the command line: row groups, options and refusals."""

import io
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import nock
from nock.parquet import ParquetWriter, SortingColumn, write_table

TABLE = pa.table({"n": range(10), "a.b": list("abcdeabcde"), "s": [{"x": 1.5, "y": [1]}] * 10})


@pytest.fixture
def path(tmp_path):
    return tmp_path / "out.parquet"


def group_sizes(path):
    metadata = pq.read_metadata(path)
    return [metadata.row_group(i).num_rows for i in range(metadata.num_row_groups)]


def chunks(path):
    group = pq.read_metadata(path).row_group(0)
    return [group.column(i) for i in range(group.num_columns)]


def test_tables_make_their_own_row_groups_and_batches_are_gathered(path):
    (batch,) = TABLE.to_batches()
    with ParquetWriter(path, TABLE.schema, row_group_size=25) as writer:
        for _ in range(3):
            writer.write_batch(batch)
        writer.write_table(TABLE)
        writer.write_table(TABLE[:0])
        writer.write(TABLE, row_group_size=4)
        writer.write(pa.RecordBatchReader.from_batches(TABLE.schema, [batch] * 2))
        assert not path.exists()
    assert not writer.is_open
    assert group_sizes(path) == [25, 5, 10, 4, 4, 2, 20]
    assert pq.read_table(path).equals(pa.concat_tables([TABLE] * 7))


def test_the_footer_is_collected(path):
    footers = []
    write_table(TABLE, path, row_group_size=4, metadata_collector=footers)
    assert [(footer.num_rows, footer.num_row_groups) for footer in footers] == [(10, 3)]


def test_a_batch_may_be_overwritten_once_it_is_written(path):
    values = np.zeros(3, np.int64)
    with ParquetWriter(path, pa.schema({"n": pa.int64()})) as writer:
        for fill in (1, 2):
            values[:] = fill
            writer.write_batch(pa.record_batch({"n": values}))
    assert pq.read_table(path)["n"].to_pylist() == [1, 1, 1, 2, 2, 2]


def test_row_groups_end_by_bytes_within_a_batch_too(path):
    table = pa.table({"text": ["x" * 96] * 1000 + ["y" * 50_000, "z"]})
    write_table(table.to_reader(), path, row_group_bytes=10_000)
    assert max(group_sizes(path)) <= 100
    assert len(group_sizes(path)) <= 16
    assert pq.read_table(path).equals(table)


def test_batches_that_fit_in_a_row_group_are_not_cut(path):
    table = pa.table({"n": range(1000)})
    write_table(table.to_reader(max_chunksize=100), path, row_group_bytes=3000)
    assert group_sizes(path) == [300, 300, 300, 100]


def test_many_single_rows_make_one_row_group(path):
    words = [pa.array([f"w{i}"]).cast(pa.dictionary(pa.int16(), pa.string())) for i in range(300)]
    narrow = [
        pa.DictionaryArray.from_arrays(pa.array([0], pa.uint8()), w.dictionary) for w in words
    ]
    for parts in (words, [part.cast(pa.dictionary(pa.int8(), pa.string())) for part in narrow]):
        write_table(pa.table({"c": pa.chunked_array(parts)}).to_reader(), path, store_schema=False)
        assert group_sizes(path) == [300]
        assert pq.read_table(path)["c"].to_pylist() == [f"w{i}" for i in range(300)]


def test_options_go_to_the_columns_that_they_name(path):
    write_table(
        TABLE,
        path,
        compression={"a.b": "GZIP", "s": "snappy", "s.y.list.element": "brotli"},
        compression_level={"a.b": 9},
        use_dictionary=["a.b"],
        column_encoding={"n": "DELTA_BINARY_PACKED"},
        write_statistics=["s"],
        sorting_columns=[SortingColumn(0), pq.SortingColumn(2, True, True)],
    )
    assert [c.compression for c in chunks(path)] == ["UNCOMPRESSED", "GZIP", "SNAPPY", "BROTLI"]
    assert [c.has_dictionary_page for c in chunks(path)] == [False, True, False, False]
    assert [c.is_stats_set for c in chunks(path)] == [False, False, True, True]
    assert "DELTA_BINARY_PACKED" in chunks(path)[0].encodings
    sorting = pq.read_metadata(path).row_group(0).sorting_columns
    assert sorting == (pq.SortingColumn(0), pq.SortingColumn(2, True, True))
    assert pq.read_table(path).equals(TABLE)


def test_the_defaults_are_zstd_a_page_index_and_checksums(path):
    write_table(TABLE, path)
    first = chunks(path)[0]
    assert (first.compression, first.has_column_index, first.has_offset_index) == (
        "ZSTD",
        True,
        True,
    )
    data = bytearray(path.read_bytes())
    data[first.dictionary_page_offset + first.total_compressed_size - 1] ^= 1
    with pytest.raises(OSError, match="CRC"):
        pq.read_table(io.BytesIO(data), page_checksum_verification=True)

    write_table(TABLE, path, write_page_index=False)
    assert not chunks(path)[0].has_offset_index


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"compression": "lzo"}, "must be one of none, uncompressed, zstd, snappy"),
        ({"compression": {"nn": "zstd"}}, 'there is no column "nn"'),
        ({"compression": "snappy", "compression_level": 3}, "snappy has no levels"),
        ({"column_encoding": {"a.b": "RLE"}}, 'column "a.b": the encoding rle is not for string'),
        ({"bloom_filter_options": {"n": {"fpp": 1.0}}}, "between 0 and 1"),
        ({"bloom_filter_options": {"n": {"rate": 0.1}}}, "not 'rate'"),
        ({"row_group_size": 0}, "at least 1"),
        ({"sorting_columns": [SortingColumn(4)]}, "sorting column 4"),
        ({"version": "3"}, "version must be"),
    ],
)
def test_a_bad_option_is_named(path, options, words):
    with pytest.raises((ValueError, LookupError), match=words):
        write_table(TABLE, path, **options)
    assert not list(path.parent.iterdir())


@pytest.mark.parametrize(
    ("type", "words"),
    [
        (pa.list_(pa.dense_union([pa.field("a", pa.int8())])), '"c.list.element": .* dense_union'),
        (pa.struct([]), "a struct with no fields"),
        (pa.month_day_nano_interval(), "month_day_nano_interval"),
        (pa.decimal128(5, -2), "the scale must be from 0 to the precision"),
        (pa.binary(0), r"fixed_size_binary\[0\]"),
    ],
)
def test_a_type_that_parquet_lacks_is_refused_before_anything_is_written(type, words):
    sink = io.BytesIO()
    with pytest.raises(TypeError, match=words):
        ParquetWriter(sink, pa.schema({"n": pa.int8(), "c": type}))
    assert not sink.getvalue()


def wide_decimal(precision):
    return pa.array([Decimal(1), Decimal(10**37)]).view(pa.decimal128(precision, 0))


@pytest.mark.parametrize(
    ("column", "words"),
    [
        (pa.array([1, None]), "a null in a field that is not nullable"),
        (pa.DictionaryArray.from_arrays([0, 1], ["a", None]), "a null in a field"),
        (pa.array([1, 2**62], pa.timestamp("s")), r"this value of timestamp\[s\] is out of range"),
        (pa.array([0, 1]).view(pa.date64()), "the date64 is not a whole day"),
        *((wide_decimal(precision), "the value has more digits") for precision in (5, 15, 25)),
    ],
)
def test_a_value_that_would_change_is_refused_with_its_row(path, column, words):
    schema = pa.schema([pa.field("c", column.type, nullable=False)])
    rows = pa.chunked_array([column[:1]] * 6 + [column])
    with pytest.raises(nock.ArrowException, match=f'column "c", row 7: {words}'):
        write_table(pa.Table.from_arrays([rows], schema=schema), path, row_group_size=5)
    assert not list(path.parent.iterdir())


def test_a_fault_in_a_value_that_no_row_uses_does_not_surface(path):
    moments = pa.array([2**62, 5], pa.timestamp("s"))
    hidden = pa.StructArray.from_arrays(
        [moments, pa.array([None, 1])],
        fields=[pa.field("t", moments.type), pa.field("n", pa.int64(), nullable=False)],
        mask=pa.array([True, False]),
    )
    table = pa.table({"d": pa.DictionaryArray.from_arrays([1, 1], moments), "s": hidden})
    write_table(table, path)
    assert pq.read_table(path).to_pylist() == table.to_pylist()


def test_the_command_line_writes_parquet(run, tmp_path, path):
    source = tmp_path / "in.arrow"
    with pa.ipc.new_file(source, TABLE.schema) as writer:
        writer.write_table(TABLE)
    options = ["--option", "row_group_size=6", "--option", "compression.a.b=gzip"]
    run("nock", "convert", source, "-o", path, "--compression", "snappy", *options)
    assert group_sizes(path) == [6, 4]
    assert [chunk.compression for chunk in chunks(path)[:2]] == ["SNAPPY", "GZIP"]

    piped = run("nock", "convert", source, "--format", "parquet").stdout
    assert pq.read_table(io.BytesIO(piped)).equals(TABLE)
    refused = run("nock", "convert", source, "-o", path, "--option", "row_group_size.n=6", code=2)
    assert b'"row_group_size" of parquet is for the whole file' in refused.stderr


@pytest.mark.parametrize("digits", [5, 15])
def test_wide_decimals_come_back_from_integers(digits, tmp_path):
    largest = Decimal(10**digits - 1).scaleb(-2)
    table = pa.table({"d": pa.array([largest, None, -largest], pa.decimal256(digits, 2))})
    nock.parquet.write_table(table, tmp_path / "d.parquet", store_decimal_as_integer=True)
    assert pa.table(nock.parquet.read_table(tmp_path / "d.parquet")).equals(table)
