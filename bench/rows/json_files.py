"""Reading and writing JSON Lines, with every type inferred. All engines read a file that Polars or
Python's json wrote, and each written file is read back by pyarrow to check it."""

import json
import random
from functools import cache, partial

import polars as pl
import pyarrow as pa
import pyarrow.json

import nock
import nock.json
from harness import Row, anew, duckdb_connection
from memory import peaks_of_conversion
from real_data import flights, lineitem, scratch

WORDS = ["quick", "final", "deposits", "sleep", "über", "above", "the", "ironic", "pinto"]
ESCAPED = [*WORDS, '"said"', "line\nbreak", "C:\\temp", "😀"]


def sentences(rows, longest, words):
    draw = random.Random(1)
    pool = [" ".join(draw.choices(words, k=draw.randint(1, longest))) for _ in range(2000)]
    return [{"id": row, "body": draw.choice(pool)} for row in range(rows)]


def orders():
    draw = random.Random(2)

    def item():
        return {"sku": draw.choice(WORDS), "count": draw.randint(1, 20), "price": draw.random()}

    return [
        {
            "id": row,
            "customer": {"name": draw.choice(WORDS), "is_new": draw.random() < 0.3},
            "tags": draw.choices(WORDS, k=draw.randint(0, 4)),
            "items": [item() for _ in range(draw.randint(1, 4))],
        }
        for row in range(80_000)
    ]


def optional_keys():
    """After the first record, each has half of the keys, in any order."""
    draw = random.Random(3)
    keys = [f"field_{i}" for i in range(20)]
    chosen = [keys, *(draw.sample(keys, 10) for _ in range(100_000))]
    return [{key: draw.randrange(10_000) for key in each} for each in chosen]


TABLES = {"flights": flights, "lineitem, 200,000 rows": lambda: lineitem(200_000)}
RECORDS = {
    "nested": orders,
    "long text": partial(sentences, 30_000, 400, WORDS),
    "escapes": partial(sentences, 150_000, 30, ESCAPED),
    "optional keys": optional_keys,
}


@cache
def json_file(name):
    path = scratch(f"{name}.jsonl")
    if name in TABLES:
        frame = pl.from_arrow(TABLES[name]())
        frame.with_columns(pl.col(pl.Decimal).cast(pl.Float64)).write_ndjson(path)
        return path
    encode = json.JSONEncoder(ensure_ascii=name == "escapes").encode
    with open(path, "w", encoding="utf-8") as file:
        file.writelines(encode(record) + "\n" for record in RECORDS[name]())
    return path


def in_types_of(schema, result):
    """Each engine has its own idea of which strings are dates or times, and of what type."""
    # pyarrow's threads add optional keys in any order.
    table = pa.table(result).select(schema.names)
    columns = table.columns
    for place, field in enumerate(schema):
        if pa.types.is_timestamp(field.type) and not pa.types.is_temporal(columns[place].type):
            has_zone = len(columns[place][0].as_py()) > len("2013-01-01 05:00:00")
            strings = columns[place].cast(pa.string())
            columns[place] = strings.cast(pa.timestamp("s", "UTC" if has_zone else None))
    return pa.table(columns, names=table.column_names).cast(schema)


def reading(name):
    path = json_file(name)
    database = duckdb_connection()
    return Row(
        lambda: nock.json.read_json(path),
        lambda: pa.json.read_json(path),
        lambda: pl.read_ndjson(path),
        normalise=partial(in_types_of, pa.json.open_json(path).schema),
        duckdb=lambda: database.read_json(path).to_arrow_table(),
    )


def reading_an_array():
    """pyarrow cannot."""
    path = scratch("flights.json")
    pl.from_arrow(flights().slice(0, 100_000)).write_json(path)
    database = duckdb_connection()
    return Row(
        lambda: nock.json.read_json(path),
        polars=lambda: pl.read_json(path),
        normalise=partial(in_types_of, pa.json.open_json(json_file("flights")).schema),
        duckdb=lambda: database.read_json(path).to_arrow_table(),
    )


def writing(name):
    """pyarrow cannot."""
    table = pa.table(nock.json.read_json(json_file(name)))
    ours, frame, database = nock.table(table), pl.from_arrow(table), duckdb_connection()
    database.from_arrow(table).create("rows")
    path = scratch("written.jsonl")
    return Row(
        anew(path, partial(nock.json.write_json, ours)),
        polars=anew(path, frame.write_ndjson),
        normalise=pa.json.read_json,
        duckdb=anew(path, lambda to: database.execute("copy rows to ?", [to])),
    )


def streaming_memory():
    return peaks_of_conversion(json_file("flights"), nock.json.write_json)


ROWS = (
    {f"read {name}": partial(reading, name) for name in TABLES | RECORDS}
    | {"read 100,000 flights as one array": reading_an_array}
    | {f"write {name}": partial(writing, name) for name in (*TABLES, "nested", "escapes")}
)
NOTES = {"Peak memory of `nock convert` from JSON": streaming_memory}
