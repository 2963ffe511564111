"""CSV as people save it: spellings of files and values, and options that override guesses."""

import bz2
import gzip
import io
import warnings
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pyarrow as pa
import pyarrow.csv
import pytest

import nock
from nock.csv import ConvertOptions, ParseOptions, ReadOptions

CLEAN = "id,name,price,day\n1,Ann,1.5,2024-01-31\n2,Bjørn,,2024-02-01\n30,Cé,-0.25,2024-12-25\n"
TABLE = {
    "id": [1, 2, 30],
    "name": ["Ann", "Bjørn", "Cé"],
    "price": [1.5, None, -0.25],
    "day": [date(2024, 1, 31), date(2024, 2, 1), date(2024, 12, 25)],
}


def read(content, *options, notice=None):
    """The table, which must be the same whole and in batches, with just the expected notice."""
    content = content.encode() if isinstance(content, str) else content
    kinds = (ReadOptions, ParseOptions, ConvertOptions)
    chosen = [next((each for each in options if isinstance(each, kind)), None) for kind in kinds]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        table = pa.table(nock.csv.read_csv(content, *chosen))
        streamed = pa.table(nock.csv.open_csv(io.BytesIO(content), *chosen))
    messages = [str(each.message) for each in caught]
    assert len(messages) == (2 if notice else 0) and all(notice in each for each in messages)
    assert repr(streamed.to_pydict()) == repr(table.to_pydict()) and streamed.schema == table.schema
    return table


def column(fields, *options, separator=",", notice=None):
    content = "".join(f"{field}{separator}0\n" for field in fields)
    return read(f"x{separator}y\n{content}", *options, notice=notice)["x"]


def dates_as(pattern):
    content = CLEAN
    for day in TABLE["day"]:
        content = content.replace(day.isoformat(), pattern.format(day))
    return content


def quote_all(content):
    rows = (line.split(",") for line in content.splitlines())
    return "".join(",".join(each and f'"{each}"' for each in row) + "\n" for row in rows)


VARIATIONS = {
    "clean": CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "CR CR LF": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "byte-order mark": "\ufeff" + quote_all(CLEAN),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "bars": CLEAN.replace(",", "|"),
    "declared separator": "sep=:\n" + CLEAN.replace(",", ":"),
    "spaces": quote_all(CLEAN).replace(",", ", "),
    "empty rows": "\n \n" + CLEAN.replace("\n", "\n\n  \r\n,\n"),
    "separator at each end": CLEAN.replace("\n", ",\n"),
    "NA": CLEAN.replace(",,", ",NA,"),
    "day first": dates_as("{:%d.%m.%Y}"),
    "month first": dates_as("{0.month}/{0.day}/{0.year}"),
    "slashes": dates_as("{:%Y/%m/%d}"),
    "month names": dates_as("{:%d-%b-%Y}"),
    "long month names": dates_as('"{:%B %d, %Y}"'),
    "gzip": gzip.compress(CLEAN[:20].encode()) + gzip.compress(CLEAN[20:].encode()),
    "zstd": pa.compress(CLEAN.encode(), "zstd", asbytes=True),
}


@pytest.mark.parametrize("name", VARIATIONS)
def test_a_variation_gives_the_clean_table(name):
    assert read(VARIATIONS[name]) == pa.table(TABLE)


@pytest.mark.parametrize(
    "above",
    [
        "Sales\n",
        "Sales\n\n",
        "Sales, first quarter\nExported 2024-05-01\n\n",
        "Sales, by day, name, price, and more\n",
        '"Sales, 2024",,,\n,,,\n',
        "Sales\nFrom:,2024-01-01\n\n",
        "# Sales; all\n# of them\n",
    ],
)
@pytest.mark.parametrize("separator", ",;")
def test_a_title_is_skipped_and_reported(above, separator):
    content = above.replace(",,,", separator * 3) + CLEAN.replace(",", separator)
    assert read(content, notice="Sales") == pa.table(TABLE)
    assert read(content, ReadOptions(skip_rows=above.count("\n"))) == pa.table(TABLE)


def test_an_empty_last_name_does_not_make_a_title():
    assert read('a,""\np,y\nq,z\nr,w\n').to_pydict() == {"a": list("pqr"), "": list("yzw")}


def test_a_title_above_text_or_years():
    assert read("People\nname,city\nAnn,Rome\n", notice="title").column_names == ["name", "city"]
    assert read("GDP\nland,2020\nPeru,5\n", notice="title").column_names == ["land", "2020"]


@pytest.mark.parametrize(
    "content",
    [
        "a,b\n1,2,3\n",
        "a\n1,2\n3,4\n",
        "a,b\nx,y,z\nu,v,w\n",
        "name\nDoe, Jo\nRoe, Al\n",
        "a,b,c\nx,y\n",
    ],
)
def test_a_header_of_another_width_is_no_title(content):
    with pytest.raises(ValueError, match="line 2: the row has"):
        read(content)


def test_rows_of_separators_are_nulls_unless_the_file_pads_its_lines():
    assert read("a,b,c\n,,\n1,2,3\n")["a"].to_pylist() == [None, 1]
    assert read("a,b,c\n1,2,3\n,,\n", notice="skip_null_rows")["a"].to_pylist() == [1, None]
    assert read("a,b,c\n,,\n1,2,3\n,,\n", ParseOptions(skip_null_rows=True))["a"].to_pylist() == [1]
    assert read("T;;\na;b;c\n1;2;3\n;;\n", notice="title")["a"].to_pylist() == [1]


def test_nulls_and_quotes():
    assert read('a\n\n""\nx\n\n')["a"].to_pylist() == [None, "", "x", None]
    assert column(["NA", "x", "", '""']).to_pylist() == ["NA", "x", None, ""]
    assert column(["1", '"NA"']).to_pylist() == ["1", "NA"]
    assert column(["1", '""'], notice="quoted_strings_can_be_null").to_pylist() == ["1", ""]
    lenient = ConvertOptions(quoted_strings_can_be_null=True)
    assert column(["1", '""', '"NA"'], lenient).to_pylist() == [1, None, None]
    fields = ['5" pipe', '"a ""b"", \r\nc"', '"x"  ', ' "y"']
    assert column(fields).to_pylist() == ['5" pipe', 'a "b", \r\nc', "x", ' "y"']


NOON = datetime(2024, 1, 31, 12)
VALUES = [
    (["1", "-2", "+3", " 4 ", "NULL", "N/A", "\\N", " "], "int64", [1, -2, 3, 4, *[None] * 4]),
    ([str(2**63 - 1), str(-(2**63))], "int64", [2**63 - 1, -(2**63)]),
    (
        ["1", ".5", "5.", "-1E3", "inf", str(2**60)],
        "double",
        [1, 0.5, 5, -1e3, float("inf"), 2.0**60],
    ),
    (["true", "FALSE", "tRuE", ""], "bool", [True, False, True, None]),
    (["", "NA"], "null", [None, None]),
    (["2024-02-29", "0001-01-01"], "date32", [date(2024, 2, 29), date(1, 1, 1)]),
    (["2024-01-31", "2024-01-31T12:00"], "timestamp[s]", [datetime(2024, 1, 31), NOON]),
    (["1/31/2024 12:00 PM"], "timestamp[s]", [NOON]),
    (["2024-01-31 12:00:00.25"], "timestamp[ns]", [NOON.replace(microsecond=250_000)]),
    (["9999-12-31 23:59:59.999999"], "timestamp[us]", [datetime.max]),
    (["13:45:00", "01:02"], "time32[s]", [time(13, 45), time(1, 2)]),
]


@pytest.mark.parametrize(("fields", "kind", "values"), VALUES, ids=str)
def test_values_decide_the_type(fields, kind, values):
    assert column(fields) == pa.chunked_array([values], pa.type_for_alias(kind))


def test_timestamps_with_offsets_are_in_utc():
    found = column(["2024-01-31T12:00:00Z", "2024-01-31 17:30:00+05:30", "2024-01-31 07:00-0500"])
    assert found == pa.chunked_array([[NOON.replace(tzinfo=UTC)] * 3], pa.timestamp("s", "UTC"))


@pytest.mark.parametrize(
    "fields",
    [
        ["007"],
        ["1", "-01"],
        ["1.5", "00.5"],
        [str(2**63)],
        ["0.5", str(2**53 + 1)],
        [str(2**53 + 1), *["1"] * 100, "0.5"],
        ["1e999"],
        ["1e-999"],
        ["+4915112345678"],
        ["true", "1"],
        ["2024-02-30"],
        ["2024-01-31", "20240131"],
        ["2024-01-31 12:00:00", "2024-01-31 12:00:00Z"],
        ["2024-01-31 12:00:00.1234567891"],
        ["9999-01-01", "2024-01-31 12:00:00.123456789"],
        ["192.168.100.200", "2024.1.2"],
        ["0x10"],
        [" ", "  "],
    ],
    ids=str,
)
def test_what_a_type_would_alter_stays_text(fields):
    assert column(fields).to_pylist() == fields


def test_the_whole_column_decides_the_order_of_dates():
    either = ["01/02/2024"] * 100
    assert column([*either, "13/02/2024"])[0].as_py() == date(2024, 2, 1)
    assert column([*either, "02/13/2024"])[0].as_py() == date(2024, 1, 2)
    assert column(either, notice="date_order").to_pylist() == either
    assert column(["13/02/2024", "02/13/2024"], notice="date_order").type == pa.string()
    assert column(["13/02/24"], notice="two digits").type == pa.string()
    day_first = ConvertOptions(date_order="day_first")
    assert column(["1/2/24", "1/2/69"], day_first).to_pylist() == [
        date(2024, 2, 1),
        date(1969, 2, 1),
    ]
    assert column(["02/13/2024"], day_first, notice="date_order").type == pa.string()


def test_a_mark_that_could_group_digits_is_not_guessed():
    assert column(["1,234"], separator=";").to_pylist() == [1.234]
    assert column(["1,234", "0,5"], separator="\t").to_pylist() == [1.234, 0.5]
    assert column(["1,234"], separator="\t", notice="decimal_point").to_pylist() == ["1,234"]
    assert read("a;b\n1.234;0,5\n", notice="thousands")["a"].to_pylist() == ["1.234"]
    assert column(['"1,234.5"', "7"], notice="thousands").to_pylist() == ["1,234.5", "7"]
    assert column(['"1,234.5"', "7"], ConvertOptions(thousands=",")).to_pylist() == [1234.5, 7]
    assert column(["1.234", "7"], ConvertOptions(thousands=".")).to_pylist() == [1234, 7]
    assert column(["1\xa0234,5"], ConvertOptions(thousands=" "), separator=";")[0].as_py() == 1234.5
    assert column(['"1,5"'], ConvertOptions(decimal_point=",")).to_pylist() == [1.5]


def test_the_marks_of_other_columns_count():
    def second(content, notice=None):
        with warnings.catch_warnings(record=True, action="always") as caught:
            values = nock.csv.read_csv(content)["b"].to_pylist()
        assert any('"b"' in str(each.message) for each in caught) == bool(notice)
        assert not notice or notice in str(caught[-1].message)
        return values

    assert second(b"a;b\n1.234,5;1.200\n", "stays text") == ["1.200"]
    assert second(b"a;b\n1,234.5;1,200\n", "stays text") == ["1,200"]
    assert second(b"a;b\n0.5;1,200\n", "stays text") == ["1,200"]
    assert second(b"a;b\nx;1.200\n", "thousands") == [1.2]
    assert second(b"a;b\n0.5;1.200\n") == second(b"a;b\n0,5;1,200\n") == [1.2]


@pytest.mark.parametrize("block_size", [None, 5])
def test_a_word_among_numbers_is_reported_with_its_line(block_size):
    blocks = ReadOptions(block_size=block_size)
    units = "a,b\nkg,m\n1,2\n3,4\n5,6\n"
    found = read(units, blocks, notice='"a" stays text, like 1 more: its value on line 2 ')
    assert found["a"].to_pylist() == ["kg", "1", "3", "5"]
    assert read(units, ReadOptions(skip_rows_after_names=1))["a"].to_pylist() == [1, 3, 5]
    late = [*["1.5"] * 200, "#DIV/0!"]
    assert column(late, blocks, notice="line 202 ").to_pylist() == late
    assert column(late, ConvertOptions(null_values=["#DIV/0!"]))[-1].as_py() is None
    assert column(["80331", "10115", "20095", "01067"], blocks).type == pa.string()


@pytest.mark.parametrize("row", ["Total,,6", ",TOTALS:,6", '"Grand total",,6\r\n'])
def test_a_last_row_of_totals_is_reported(row):
    found = read(f"id,name,n\n1,a,1\n2,b,2\n3,c,3\n{row}", notice="line 5, looks like totals")
    assert found["n"].to_pylist() == [1, 2, 3, 6]
    assert read("name,n\nShell,1\nTotalEnergies,2\n").num_rows == 2


def test_a_file_without_a_header():
    assert read("1,Ann,1.5\n2,Bo,7\n", notice="--no-header").num_rows == 1
    assert read("2020,2021\n1,2\n").column_names == ["2020", "2021"]
    unnamed = ReadOptions(autogenerate_column_names=True)
    assert read("1,5;2,5\n3,5;4,5\n", unnamed).to_pydict() == {"f0": [1.5, 3.5], "f1": [2.5, 4.5]}
    assert read("1,a;b,2\n3,c;d,4\n", unnamed)["f1"].to_pylist() == ["a;b", "c;d"]


def test_repeated_and_empty_names():
    found = read('a,a,,a_2,"",a\n1,2,3,4,5,6\n', notice="numbered")
    assert found.column_names == ["a", "a_3", "f2", "a_2", "", "a_4"]
    assert read("a,\n1,2\n").to_pydict() == {"a": [1], "f1": [2]}
    assert read("a,b").to_pydict() == {"a": [], "b": []}


@pytest.mark.parametrize(
    ("first", "rows", "last", "kind"), [("", 400_000, "7", "int64"), ("1", 600_000, "x", "string")]
)
@pytest.mark.filterwarnings("ignore:.*line 600002 ")
def test_a_type_that_changes_late_widens(tmp_path, first, rows, last, kind):
    content = f"a,b\n{f'{first},0{chr(10)}' * rows}{last},0\n".encode()
    (tmp_path / "late.gz").write_bytes(gzip.compress(content, 1))
    expected = pa.array([first or None] * rows + [last]).cast(kind)
    for table in nock.csv.read_csv(content), nock.csv.open_csv(tmp_path / "late.gz").read_all():
        assert pa.table(table)["a"].combine_chunks() == expected


@pytest.mark.parametrize("encoding", ["latin-1", "cp1252", "utf-16", "utf-16-be", "utf-8-sig"])
def test_an_encoding_is_named(encoding):
    content = (CLEAN + CLEAN.split("\n", 1)[1] * 999).encode(encoding)
    assert read(content, ReadOptions(encoding=encoding)) == pa.concat_tables(
        [pa.table(TABLE)] * 1000
    )


def test_text_that_breaks_its_encoding():
    with pytest.raises(ValueError, match=r"line 3: .*encoding"):
        read(CLEAN.encode(), ReadOptions(encoding="ascii"))
    with pytest.raises(ValueError, match=r"line 1: .*--encoding utf-16"):
        read(CLEAN.encode("utf-16"))
    with pytest.raises(ValueError, match=r"line 4: .*encoding"):
        read(CLEAN.encode("utf-16")[:-1], ReadOptions(encoding="utf-16"))
    with pytest.raises(ValueError, match="no encoding"):
        read(CLEAN, ReadOptions(encoding="klingon"))


@pytest.mark.parametrize("name", ["gzip", "zstd"])
def test_compressed_text_that_is_cut_short(name):
    with pytest.raises(ValueError, match=f"the {name} data is cut short"):
        read(VARIATIONS[name][:-3])


@pytest.mark.parametrize(("name", "at"), [("gzip", 10), ("zstd", 4)])
def test_compressed_text_that_is_damaged(name, at):
    content = VARIATIONS[name]
    with pytest.raises(ValueError, match=f"damaged {name} data"):
        read(content[:at] + b"\xff" + content[at + 1 :])


def test_zeros_may_follow_gzip():
    assert read(VARIATIONS["gzip"] + bytes(512)).to_pydict() == TABLE


@pytest.mark.parametrize("skipped", [3, 149_999, 150_000, 200_000])
def test_any_number_of_rows_after_the_names_can_be_skipped(skipped):
    content = "a,b\n" + "".join(f"{row},x\n" for row in range(150_000))
    table = read(content, ReadOptions(skip_rows_after_names=skipped))
    assert table["a"].slice(0, 1).to_pylist() == [skipped] * (skipped < 150_000)
    assert table.num_rows == max(0, 150_000 - skipped)


def declared(kind, **options):
    return ConvertOptions(column_types={"x": kind}, **options)


def test_declared_types():
    assert column(["007"], declared(nock.string())).to_pylist() == ["007"]
    assert column(["007", "NA"], declared("int64")).to_pylist() == [7, None]
    assert column(["yes", "0"], declared("bool")).to_pylist() == [True, False]
    assert column(["1,5"], declared("float64"), separator=";").to_pylist() == [1.5]
    assert column(["1,5", ""], declared(pa.decimal128(3, 2)), separator=";")[0].as_py() == Decimal(
        "1.5"
    )
    assert column(["1/2/2024"], declared("date32", date_order="day_first"))[0].as_py().month == 2
    assert column(["31.01.2024 12:00"], declared(pa.timestamp("ms"))).to_pylist() == [NOON]
    assert (
        column(["1"], ConvertOptions(column_types={"z": "int8"}), notice='"z"').type == pa.int64()
    )


@pytest.mark.parametrize(
    ("kind", "good", "bad", "words"),
    [
        ("int64", "1", "1.5", "column_types"),
        ("int8", "1", "300", "column_types"),
        ("date32", "2024-01-31", "01/02/2024", "date_order"),
    ],
)
def test_a_value_that_its_declared_type_cannot_hold(kind, good, bad, words):
    with pytest.raises(ValueError, match=f'row 100, line 102, column "x": "{bad}" .*{words}'):
        column([good] * 100 + [bad, good], declared(kind), ReadOptions(block_size=300))


ROWS = b"a,b,c\n1,x,Y\n-9,NA,N\n3,y,Y\n"
SHARED_OPTIONS = [
    (ROWS, "ReadOptions", {"column_names": ["p", "q", "r"]}),
    (ROWS, "ReadOptions", {"autogenerate_column_names": True, "skip_rows": 1}),
    (ROWS, "ReadOptions", {"skip_rows_after_names": 2}),
    (b"a b\n1 2\n", "ParseOptions", {"delimiter": " "}),
    (b"a;b\n1;2\n", "ParseOptions", {"delimiter": ","}),
    (b"a,b\n'x,''y',\"\n", "ParseOptions", {"quote_char": "'"}),
    (b'a,b\n"x,y"\n', "ParseOptions", {"quote_char": False}),
    (b'a,b\nx\\,y,"\\"\\\\"\n', "ParseOptions", {"escape_char": "\\"}),
    (ROWS, "ConvertOptions", {"null_values": ["-9", "x"]}),
    (ROWS, "ConvertOptions", {"strings_can_be_null": True}),
    (ROWS, "ConvertOptions", {"true_values": ["Y"], "false_values": ["N"]}),
    (ROWS, "ConvertOptions", {"include_columns": ["c", "a"]}),
    (ROWS, "ConvertOptions", {"include_columns": ["z", "a"], "include_missing_columns": True}),
    (ROWS, "ConvertOptions", {"column_types": pa.schema({"a": pa.float32(), "b": pa.binary()})}),
    (ROWS, "ConvertOptions", {"column_types": {"c": pa.dictionary(pa.int32(), pa.string())}}),
    (b"a\n02 01 2024 10h\n", "ConvertOptions", {"timestamp_parsers": ["%m %d %Y %Hh"]}),
]


@pytest.mark.parametrize(("content", "kind", "options"), SHARED_OPTIONS, ids=range(16))
def test_options_mean_what_they_do_in_pyarrow(content, kind, options):
    keyword = kind.replace("Options", "_options").lower()
    expected = pa.csv.read_csv(io.BytesIO(content), **{keyword: getattr(pa.csv, kind)(**options)})
    notice = "line 1 " if options.keys() == {"column_names"} else None
    notice = "leaves one column" if options == {"delimiter": ","} else notice
    assert read(content, getattr(nock.csv, kind)(**options), notice=notice) == expected


def test_few_distinct_strings_are_encoded_on_request():
    options = ConvertOptions(auto_dict_encode=True, auto_dict_max_cardinality=2)
    schema = pa.schema(nock.csv.read_csv(ROWS, convert_options=options).schema)
    assert schema.types == [pa.int64(), pa.string(), pa.dictionary(pa.int32(), pa.string())]


def test_a_delimiter_that_is_absent_turns_no_separator_into_a_decimal_mark():
    given = ParseOptions(delimiter=";")
    table = read("a,b\n1,20\n3,40\n", given, notice='one column, where "," would make 2')
    assert table.to_pydict() == {"a,b": ["1,20", "3,40"]}
    assert read("price\n1,20\n3,40\n", given).to_pydict() == {"price": [1.2, 3.4]}


def test_a_title_with_rows_as_wide_as_the_header_is_skipped_or_pointed_out():
    rows = "\n\nid,amount\n1,5\n2,6\n"
    table = read(f"Sales report\nGenerated:,2024-01-01{rows}", notice="skipped the title")
    assert table.to_pydict() == {"id": [1, 2], "amount": [5, 6]}
    assert (
        len(read(f"Account,12345\nPeriod,January{rows}", notice="skip_rows (--skip-rows) to 3"))
        == 4
    )
    assert read(f"Account,12345\nPeriod,January{rows}", ReadOptions(skip_rows=3)) == table
    assert len(read("Sales 2024\n\namount\n1\n2\n", notice="line 3 looks like a header")) == 4


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("size\nS\nM\n\nS|M\nXL|42\n" + "S\nM\n" * 50, 105),
        ("name,score\nann,1\n\nbob,\ncy,3\n", 3),
        ("name,score\nann,\n\nbob,NA\ncy,3\n", 3),
        ("name,score\nann,1\n,\nbob,\ncy,3\n", 4),
        ("zip\n10115\n\nSW1A\n80331\n", 4),
    ],
)
def test_a_row_below_an_empty_line_is_data_unless_it_heads_a_column(content, rows):
    assert len(read(content)) == rows


def test_rows_of_data_are_never_skipped_as_a_title():
    with pytest.raises(ValueError, match="line 2: the row has 2 fields"):
        read("Sensor 7\n1,20.5\n2,20.7\n3,20.9\n\nrestart,\n4,21.0\n")


def test_a_comma_that_is_given_as_the_decimal_mark_is_no_likely_delimiter():
    given = ParseOptions(delimiter=";"), ConvertOptions(decimal_point=",")
    assert read("price, EUR\n1,5\n2,5\n", *given).to_pydict() == {"price, EUR": [1.5, 2.5]}


def test_a_file_of_another_format_is_not_blamed_on_its_encoding():
    with pytest.raises(ValueError, match="not text, and looks like bzip2"):
        nock.csv.read_csv(bz2.compress(CLEAN.encode()))
