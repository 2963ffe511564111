"""What nock writes reads back the same, in nock and in others."""

import csv
import gzip
import io
import json
import locale
import random
import subprocess
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pytest

import nock
from flights import load_flights
from nock.csv import WriteOptions

pytestmark = pytest.mark.filterwarnings("error")


def written(table, **options):
    sink = io.BytesIO()
    nock.csv.write_csv(table, sink, WriteOptions(**options))
    return sink.getvalue()


def read_back(table, **options):
    return pa.table(nock.csv.read_csv(written(table, **options)))


def check_floats(rows):
    seeded = np.random.default_rng(5)
    anything = seeded.integers(0, 2**64, rows, dtype=np.uint64).view(np.float64)
    table = pa.table(
        {
            "any": np.where(np.isnan(anything), np.nan, anything),
            "usual": seeded.normal(size=rows) * 10.0 ** seeded.integers(-7, 12, rows),
            "short": seeded.integers(-(10**7), 10**7, rows) / 100,
            "whole": seeded.choice([0.0, -0.0, 1.0, -2e9, 1e10, 2.0**53, np.inf], rows),
        }
    )
    content = written(table)
    fields = np.array([line.split(b",") for line in content.splitlines()[1:]])
    found = pa.table(nock.csv.read_csv(content))
    for place, name in enumerate(table.column_names):
        bits = table[name].to_numpy().tobytes()
        assert found[name].to_numpy().tobytes() == bits
        assert np.array(list(map(float, fields[:, place]))).tobytes() == bits


def test_floats_read_back_to_the_same_bits(full):
    check_floats(1_000_000 if full else 20_000)


def test_a_locale_with_decimal_commas_changes_nothing(tmp_path, monkeypatch):
    """The locale is made here, since a machine may have none."""
    source = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
    characters = "".join(f"<U{code:04X}> \\x{code:02x}\n" for code in range(128))
    (tmp_path / "map").write_text(f"<code_set_name> ASCII\nCHARMAP\n{characters}END CHARMAP\n")
    command = ["localedef", "-c", "-f", tmp_path / "map", tmp_path / "commas"]
    subprocess.run(command, input=source.encode(), capture_output=True, check=False)
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    before = locale.setlocale(locale.LC_NUMERIC)
    locale.setlocale(locale.LC_NUMERIC, "commas")
    try:
        assert locale.localeconv()["decimal_point"] == ","
        check_floats(2000)
    finally:
        locale.setlocale(locale.LC_NUMERIC, before)


@pytest.mark.parametrize("width", [1, 2, 5])
@pytest.mark.parametrize("delimiter", ",;\t|")
def test_any_text_reads_back(width, delimiter):
    seeded = random.Random(width)
    parts = [*',;\t|"\r\n {[', "NA", "null", "é", "x" * 70]

    def value():
        return "".join(seeded.choices(parts, k=seeded.randrange(4)))

    for rows in (1, 2, 3, 200):
        names = [value() + str(place) + "th" + value() for place in range(width)]
        columns = [[value() if seeded.random() < 0.8 else None for _ in range(rows)] for _ in names]
        table = pa.table([[*each, "NA"] for each in columns], names=names)
        assert read_back(table, delimiter=delimiter) == table
        lines = io.StringIO(written(table, delimiter=delimiter).decode(), newline="")
        found = [row or [""] for row in csv.reader(lines, delimiter=delimiter)]
        assert found == [
            names,
            *([each or "" for each in row.values()] for row in table.to_pylist()),
        ]


def test_the_flights_go_to_and_from_pyarrow():
    flights = load_flights().slice(0, 30_000)
    sink = io.BytesIO()
    pa.csv.write_csv(flights, sink)
    options = pa.csv.ConvertOptions(strings_can_be_null=True)
    expected = pa.csv.read_csv(io.BytesIO(sink.getvalue()), convert_options=options)
    assert pa.table(nock.csv.read_csv(sink.getvalue())) == expected
    assert pa.csv.read_csv(io.BytesIO(written(flights)), convert_options=options) == expected


@pytest.mark.parametrize(
    "kind",
    [
        *(pa.decimal128(30, scale) for scale in (0, 2, 6, 7)),
        pa.decimal64(18, 3),
        pa.timestamp("ms", "America/New_York"),
        pa.timestamp("us", "UTC"),
        pa.timestamp("s"),
        pa.int64(),
    ],
    ids=str,
)
def test_values_are_spelt_as_pyarrow_casts_them(kind):
    numbers = [sign * 7**power for power in range(12) for sign in (1, -1)] + [0, 10**8, 10**8 - 1]
    values = [Decimal(n).scaleb(-kind.scale) if pa.types.is_decimal(kind) else n for n in numbers]
    column = pa.array([*values, None], kind)
    expected = ["x", *(each or "" for each in column.cast(pa.string()).to_pylist())]
    if pa.types.is_timestamp(kind) and kind.tz == "America/New_York":
        expected = ["x", *(each or "" for each in nock.array(column).cast("string").to_pylist())]
    assert written(pa.table({"x": column})).decode().splitlines() == expected


@pytest.mark.parametrize("name", ["a.csv.gz", "a.csv.zst", "a.tsv.gz"])
def test_a_name_chooses_the_compression(tmp_path, name):
    table = pa.table({"n": pa.arange(0, 100_000), "word": ["a,b"] * 100_000})
    nock.csv.write_csv(table, tmp_path / name)
    options = pa.csv.ParseOptions(delimiter="\t" if "tsv" in name else ",")
    assert pa.csv.read_csv(tmp_path / name, parse_options=options) == table
    assert pa.table(nock.csv.read_csv(tmp_path / name)) == table


def test_a_file_that_compresses_is_not_compressed_twice(tmp_path):
    table = pa.table({"n": [1]})
    with (
        gzip.open(tmp_path / "a.gz", "wb") as sink,
        nock.csv.CSVWriter(sink, table.schema) as writer,
    ):
        writer.write(table)
        writer.write(table.to_batches()[0])
    assert gzip.decompress((tmp_path / "a.gz").read_bytes()) == b"n\n1\n1\n"


def test_write_options():
    table = pa.table({"n": [-1, None], "s": ["=1", "a"]})
    assert written(table, include_header=False) == b"-1,=1\n,a\n"
    assert written(table, quoting_style="all_valid") == b'"n","s"\n"-1","=1"\n,"a"\n'
    assert written(table, escape_formulas=True) == b'n,s\n-1,"\'=1"\n,a\n'
    assert written(table, delimiter="-") == b'n-s\n"-1"-=1\n-a\n'
    with pytest.raises(ValueError, match="needs quotes"):
        written(pa.table({"s": ["a,b"]}), quoting_style="none")


def test_long_values_are_written_a_row_at_a_time():
    value = 'x"' * 150_000
    column = pa.DictionaryArray.from_arrays([0] * 70, [value])
    assert read_back(pa.table({"s": column}))["s"].to_pylist() == [value] * 70


def test_lists_structs_and_maps_are_json():
    text = 'say "hi",\n\\ \x01'
    rows = [
        {"a b": [1.0, None], "s": text, "m": {"k": [True]}},
        None,
        {"a b": [], "s": "", "m": {}},
    ]
    flags = pa.map_(pa.string(), pa.list_(pa.bool_()))
    type = pa.struct({"a b": pa.list_(pa.float64()), "s": pa.string(), "m": flags})
    plain = pa.array(rows * 50, type)
    encoded = pa.DictionaryArray.from_arrays(pa.array([0, 1, 2] * 50), plain[:3])
    lines = list(csv.reader(io.StringIO(written(pa.table({"a": plain, "b": encoded})).decode())))
    found = [[json.loads(cell) if cell else None for cell in line] for line in lines[1:]]
    assert found == [[row, row] for row in rows * 50]


def test_nested_values_that_outgrow_a_tile_are_written_row_by_row():
    rows = [["x" * 300_000, str(row)] for row in range(70)]
    cells = read_back(pa.table({"a": rows}))["a"].to_pylist()
    assert list(map(json.loads, cells)) == rows
