"""nock.json reads what Python's json and pyarrow read, and loses nothing where they would."""

import datetime
import decimal
import gzip
import io
import json
import random
import struct
import warnings

import pyarrow as pa
import pyarrow.json
import pytest

import nock
from nock.json import ParseOptions, ReadOptions, open_json, read_json

LETTERS = 'ab "\\/\n\t\x00\x1f\x7fé€\u2028😀{}[],:'


class Pipe(io.RawIOBase):
    def __init__(self, content):
        self.readinto = io.BytesIO(content).readinto

    def readable(self):
        return True


def checked(table):
    table = pa.table(table)
    table.validate(full=True)
    return table


def column(*values, block_size=None, **options):
    text = "".join(f'{{"a": {value}}}\n' for value in values).encode()
    return checked(read_json(text, ReadOptions(block_size=block_size), ParseOptions(**options)))[0]


def random_maker(draw, depth=0):
    """A function that gives values of one random type."""

    def word():
        return "".join(draw.choices(LETTERS, k=draw.choice([0, 1, 3, 9, 40, 90])))

    kind = draw.randrange(6 if depth < 3 else 4) if depth else 5
    if kind == 4:
        item = random_maker(draw, depth + 1)
        return lambda: [item() for _ in range(draw.randrange(4))]
    if kind == 5:
        keys = {word().replace("\0", ""): None for _ in range(draw.randint(1, 6))}
        members = [(key, random_maker(draw, depth + 1)) for key in keys]
        return lambda: {
            key: make() if draw.random() < 0.9 else None
            for key, make in (members if draw.random() < 0.8 else members[::-1])
            if draw.random() < 0.9
        }
    return [
        lambda: draw.random() < 0.5,
        lambda: draw.getrandbits(draw.randint(1, 63)) * draw.choice([1, -1]),
        lambda: round(draw.gauss(0, 1), draw.randint(0, 18)) * 10.0 ** draw.choice([0, 0, 3, -30]),
        word,
    ][kind]


def without_nulls(value):
    if isinstance(value, dict):
        return {key: without_nulls(each) for key, each in value.items() if each is not None}
    return list(map(without_nulls, value)) if isinstance(value, list) else value


def test_seeded_documents_agree_with_python_and_pyarrow(full):
    for seed in range(600 if full else 40):
        draw = random.Random(seed)
        make = random_maker(draw)
        rows = [make() for _ in range(draw.choice([1, 70, 150]))]
        spacing = draw.choice([None, (",", ":")])
        lines = "\n".join(
            json.dumps(row, ensure_ascii=seed % 2, separators=spacing) for row in rows
        )
        table = checked(read_json(lines.encode()))
        assert without_nulls(table.to_pylist()) == without_nulls(rows), seed
        assert table == pa.json.read_json(io.BytesIO(lines.encode())), seed

        other = draw.choice(
            [
                json.dumps(rows),
                json.dumps(rows, indent="\t").replace("\n", "\r\n"),
                "\ufeff" + "\n\n".join(json.dumps(row, indent=2) for row in rows),
            ]
        )
        blocks = ReadOptions(block_size=draw.choice([300, 5000, None]))
        assert checked(open_json(gzip.compress(other.encode()), blocks).read_all()) == table, seed


def test_damaged_text_is_refused_exactly_when_python_refuses_it(full):
    def strict(pairs):
        if len(dict(pairs)) < len(pairs) or any("\0" in key for key, _ in pairs):
            raise ValueError
        return dict(pairs)

    draw = random.Random(1)
    row = '{"a": -1.5e3, "b": [10, null, 0.25], "c": {"d": "x\\u00e9\\n", "e": false}, "f": 7}'
    whole = f"[{row}, {row},\n{row}]".encode()
    refused = 0
    for _ in range(60_000 if full else 3000):
        text = bytearray(whole)
        for _ in range(draw.randint(1, 2)):
            at = draw.randrange(1, len(text))
            added = draw.choices(b'{}[]",:\\ \n\0\xff-+.e01tfnuNd', k=draw.randint(0, 1))
            text[at : at + draw.randint(0, 2)] = added
        try:
            rows = json.loads(text.decode(), object_pairs_hook=strict)
            json.dumps(rows, ensure_ascii=False).encode()
        except ValueError:
            rows = None
        options = draw.choice([None, ParseOptions(nock.schema([("a", "string")]), None, "infer")])
        with warnings.catch_warnings(action="ignore"):
            try:
                found = len(
                    checked(read_json(text, ReadOptions(True, draw.randint(9, 400)), options))
                )
            except nock.ArrowInvalid as error:
                assert "line " in str(error)
                found = None
        assert found == (rows and len(rows)), text
        refused += found is None
    assert refused > 1000


def test_floats_are_rounded_as_python_rounds_them():
    draw = random.Random(2)
    texts = ["0.5", "-0", "-0.0", "5e-324", "1.7976931348623157E+308", "0e999", str(2**60)]
    for _ in range(20_000):
        digits = "".join(draw.choices("0123456789", k=draw.randint(1, 26)))
        whole = draw.randrange(10 ** draw.randint(1, 18))
        texts.append(f"{draw.choice(['', '-'])}{whole}.{digits}{draw.choice(['', '', 'e-200'])}")
    found = column(*texts).to_pylist()
    assert [struct.pack("d", each) for each in found] == [struct.pack("d", float(t)) for t in texts]


@pytest.mark.parametrize("block_size", [4, None])
@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["null", "null"], pa.nulls(2)),
        (["null", 2**63 - 1, -(2**63)], pa.array([None, 2**63 - 1, -(2**63)])),
        ([1, 2**53, "0.5"], pa.array([1.0, 2.0**53, 0.5])),
        ([1, "Infinity", "-Infinity"], pa.array([1.0, float("inf"), float("-inf")])),
        (["[]", "[null]", "[[1]]", "[[0.5]]"], pa.array([[], [None], [[1.0]], [[0.5]]])),
        (["{}", "null", '{"x": 1}'], pa.array([{}, None, {"x": 1}])),
        (['"2024-02-29"', "null"], pa.array([datetime.date(2024, 2, 29), None])),
        (['"1970-01-02"', '"1970-01-01T00:01:00"'], pa.array([86400, 60], pa.timestamp("s"))),
        (['"1970-01-01T02:00:00.5+02:00"'], pa.array([5 * 10**8], pa.timestamp("ns", "UTC"))),
        (['"2024-01-31"', '"2023-02-29"'], pa.array(["2024-01-31", "2023-02-29"])),
        (['"2024-01-31"', '"2024-01-31T00:00Z"'], pa.array(["2024-01-31", "2024-01-31T00:00Z"])),
        (['"1970-01-01 00:00:00-05:30"'], pa.array([19800], pa.timestamp("s", "UTC"))),
        (['"1970-01-01 00:00:00+05:60"'], pa.array(["1970-01-01 00:00:00+05:60"])),
        (['"007"', '"12"'], pa.array(["007", "12"])),
    ],
)
def test_types(values, expected, block_size):
    assert column(*values, block_size=block_size) == pa.chunked_array([expected])


@pytest.mark.parametrize("block_size", [4, None])
@pytest.mark.parametrize(
    ("values", "why"),
    [
        (["1", str(2**63)], "neither int64 nor float64"),
        (["0.5", "1e400"], "neither int64 nor float64"),
        (["0.5", "1e-400"], "neither int64 nor float64"),
        ([str(2**53 + 1), "0.50"], "float64 would round"),
        (["0.50", str(-(2**53) - 1)], "float64 would round"),
        (["1.50", '"x"', "true"], "several kinds"),
        (['{"x": [1, "\\n"]}', "7", "[]"], "several kinds"),
    ],
)
def test_what_no_type_holds_is_kept_as_text(values, why, block_size):
    with pytest.warns(UserWarning, match=f'column "a" is read as text: .*{why}'):
        found = column(*values, block_size=block_size)
    assert found.to_pylist() == [value.strip('"') for value in values]


def test_times_can_stay_text():
    assert column('"2024-01-31"', infer_times=False).type == pa.string()


@pytest.mark.parametrize("text", [b"", b" \n\n", b"[]", b"\xef\xbb\xbf [ \n ] "])
def test_no_records_are_no_rows(text):
    assert read_json(text).shape == open_json(text).read_all().shape == (0, 0)


def test_empty_objects_are_rows():
    assert read_json(b"{}{} {}").shape == (3, 0)


@pytest.mark.parametrize(
    ("late", "message"),
    [
        (
            b'{"a": {"b": 0.5}}',
            'row 90000, line 90001, column "a.b": 0.5 does not fit the type int',
        ),
        (b'{"a": [1]}', r'row 90000, line 90001, column "a": \[1\] does not fit the type struct'),
        (b'{"a": {"c": 1}}', 'row 90000, line 90001, column "a": the key "c" is not in the rows'),
    ],
)
@pytest.mark.filterwarnings("ignore:.*read as text")
def test_a_late_change_widens_unless_batches_come_from_a_pipe(late, message):
    text = b'{"a": {"b": 12}}\n' * 90_000 + late
    table = read_json(text)
    assert len(table) == 90_001 and table.schema != read_json(text[:17]).schema
    assert read_json(Pipe(text)) == table == open_json(text).read_all()
    with pytest.raises(nock.ArrowInvalid, match=f"{message}.*column_types"):
        open_json(Pipe(text)).read_all()


@pytest.mark.parametrize("behavior", ["infer", "ignore"])
def test_an_explicit_schema_acts_as_in_pyarrow(behavior):
    text = b"""{"z": 1, "s": {"q": [1], "p": 2}, "t": "2024-01-31 10:00:00", "d": "1.25", "f": 1}
               {"l": [1, 2], "f": 0.1, "z": null, "b": "x"}"""
    schema = pa.schema(
        {
            "f": pa.float32(),
            "s": pa.struct({"p": pa.uint8()}),
            "t": pa.timestamp("ms"),
            "d": pa.decimal128(5, 2),
            "l": pa.list_(pa.int16()),
            "b": pa.binary(),
            "absent": pa.string(),
        }
    )
    expected = pa.json.read_json(
        io.BytesIO(text), None, pa.json.ParseOptions(schema, None, behavior)
    )
    options = ParseOptions(schema, None, behavior)
    assert checked(read_json(text, None, options)) == expected
    assert checked(open_json(text, None, options).read_all()) == expected


def test_any_number_of_keys_can_be_ignored_but_must_be_json():
    options = ParseOptions(pa.schema({"a": pa.int64()}), unexpected_field_behavior="ignore")
    text = "".join(f'{{"k{i}": [{i}], "x": 1, "a": {i}, "x": 2}}\n' for i in range(3000)).encode()
    assert read_json(text, None, options).to_pydict() == {"a": list(range(3000))}
    for bad in (b'{"x": 1x}', b'{"new": "\\x"}'):
        with pytest.raises(nock.ArrowInvalid, match="line 3001"):
            read_json(text + bad, None, options)


def test_wide_records_and_small_sparse_files_are_not_taken_for_maps():
    wide = json.dumps({f"k{i}": None if i % 50 else i for i in range(30_000)})
    assert read_json("\n".join([wide] * 3).encode()).shape == (3, 30_000)
    sparse = read_json("".join(f'{{"k{i}": {i}}}' for i in range(1500)).encode())
    assert sparse.shape == (1500, 1500) and sparse["k1499"].to_pylist()[-2:] == [None, 1499]


@pytest.mark.parametrize(
    ("kind", "values", "expected"),
    [
        (pa.string(), ["1.50", '"x"', '{"b": null}'], ["1.50", "x", '{"b": null}']),
        (pa.int64(), ["1", '"12"'], [1, 12]),
        (pa.uint64(), [2**64 - 1], [2**64 - 1]),
        (pa.float64(), [2**53 + 1, '"-Infinity"'], [2.0**53, float("-inf")]),
        (pa.decimal128(30, 1), [f"{10**25}.1"], [decimal.Decimal(f"{10**25}.1")]),
        (pa.list_(pa.int8(), 2), ["null", "[1, null]"], [None, [1, None]]),
        (pa.map_(pa.int8(), pa.bool_()), ['{"1": true, "1": null}'], [[(1, True), (1, None)]]),
    ],
)
def test_declared_types(kind, values, expected):
    found = column(*values, explicit_schema=pa.schema({"a": kind}))
    assert (found.type, found.to_pylist()) == (kind, expected)


@pytest.mark.parametrize(
    ("kind", "good", "bad", "message"),
    [
        (pa.int8(), 1, 128, '"a": 128 does not fit the type int8'),
        (pa.int64(), 1, 1.5, '"a": 1.5 does not fit the type int64'),
        (pa.date32(), "null", 20240131, '"a": 20240131 does not fit'),
        (pa.null(), "null", 1, '"a": 1 does not fit'),
        (pa.list_(pa.int64()), "[]", "{}", '"a": {} does not fit'),
        (pa.list_(pa.int8(), 2), "[1, 2]", "[1]", r'"a": \[1\] does not fit'),
        (pa.struct({}), "{}", '{"b": 1}', '"a": the key "b" is not in the schema'),
        (pa.struct([pa.field("b", pa.int8(), False)]), "null", "{}", '"a.b": .* not nullable'),
        (
            pa.list_(pa.field("item", pa.int8(), False)),
            "[1]",
            "[null]",
            '"a.item": .* not nullable',
        ),
    ],
)
def test_a_value_that_does_not_fit_its_declared_type(kind, good, bad, message):
    with pytest.raises(nock.ArrowInvalid, match=f"row 1, line 2, column {message}"):
        column(
            good,
            bad,
            good,
            explicit_schema=pa.schema({"a": kind}),
            unexpected_field_behavior="error",
        )
