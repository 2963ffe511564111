"""A read with a filter gives what a whole read and that filter give, and reads less."""

import datetime
import decimal
import io
import itertools
import math
import operator
import random
import struct
import uuid

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest

import nock
import nock.compute as pc
import nock.parquet as pq

ROWS = 4500
EPOCH = datetime.datetime(2024, 10, 26, 22)
FLOATS = [-math.inf, -1e3, -1.5, -0.0, 0.0, 0.1, 2.5, 1e3, math.inf, math.nan]
TEXTS = sorted(
    ["", "a", "a%", "a_b", "ab", "b", "z", "é", "\U0010ffff" * 30]
    + ["a" * 63 + tail for tail in ("", "a", "é", "éz", "b" * 5000)]
)


def integers(low, high):
    return sorted({low, low + 1, max(low, -3), 0, 1, 7, 100, high // 2, high // 2 + 1, high})


def times(step):
    return [EPOCH + step * i for i in (-40000, -1, 0, 1, 2, 3, 4, 50, 9000)]


def decimals(scale, largest):
    return [
        decimal.Decimal(n).scaleb(-scale) for n in (-largest, -129, -1, 0, 1, 128, 250, largest)
    ]


# Each column's type, and its values in order.
COLUMNS = {
    "i8": (pa.int8(), integers(-128, 127)),
    "u8": (pa.uint8(), integers(0, 255)),
    "i32": (pa.int32(), integers(-(2**31), 2**31 - 1)),
    "u32": (pa.uint32(), integers(0, 2**32 - 1)),
    "i64": (pa.int64(), integers(-(2**63) + 1, 2**63 - 1)),
    "u64": (pa.uint64(), integers(0, 2**64 - 1)),
    "f16": (pa.float16(), FLOATS),
    "f32": (pa.float32(), FLOATS),
    "f64": (pa.float64(), FLOATS),
    "d9": (pa.decimal128(9, 2), decimals(2, 10**9 - 1)),
    "d25": (pa.decimal128(25, 3), decimals(3, 10**24)),
    "flag": (pa.bool_(), [False, True]),
    "text": (pa.string(), TEXTS),
    "label": (pa.dictionary(pa.int32(), pa.string()), TEXTS),
    "bytes": (pa.binary(), [b"", b"\0", b"a", b"\x7f", b"\x80", b"\xff" * 70, b"\xff" * 71]),
    "fixed": (
        pa.binary(70),
        [bytes([n]) * 69 + bytes([m]) for n in (0, 128, 255) for m in (0, 255)],
    ),
    "uuid": (pa.uuid(), [uuid.UUID(int=n).bytes for n in (0, 5, 2**127, 2**128 - 1)]),
    "day": (pa.date32(), [each.date() for each in times(datetime.timedelta(1))]),
    "day64": (pa.date64(), [each.date() for each in times(datetime.timedelta(1))]),
    "second": (pa.timestamp("s"), times(datetime.timedelta(seconds=1))),
    "micro": (pa.timestamp("us"), times(datetime.timedelta(microseconds=500))),
    "zoned": (pa.timestamp("ms", "Europe/Paris"), times(datetime.timedelta(hours=1))),
    "clock": (pa.time64("us"), [datetime.time(hour, 0, 0, 5) for hour in (0, 3, 12, 23)]),
    "span": (pa.duration("ms"), [datetime.timedelta(seconds=n) for n in (-5, 0, 1, 90)]),
}
# What the other writers refuse, or store as something else.
ARROW_ONLY = {"f16", "span", "day64"}
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]


def clustered(chance, values):
    """Runs of nulls, of one value, or of a few neighbours, so that statistics have much to say."""
    rows = []
    while len(rows) < ROWS:
        first = chance.randrange(len(values))
        few = values[first : first + chance.choice([1, 1, 2, 3])]
        few = chance.choice([few, few, few, [*few, None], [*few, values[-1]], [None]])
        rows += chance.choices(few, k=chance.choice([30, 200, 700]))
    return rows[:ROWS]


@pytest.fixture(scope="module")
def table():
    chance = random.Random(5)
    columns = {
        name: pa.array(clustered(chance, values), type) for name, (type, values) in COLUMNS.items()
    }
    absent = pa.array([flag is None for flag in clustered(chance, [1])])
    inner = pa.StructArray.from_arrays([columns["f64"]], ["f64"])
    nest = pa.StructArray.from_arrays([columns["i32"], inner], ["i32", "inner"], mask=absent)
    lists = pa.array([[row] * (row % 3) for row in range(ROWS)])
    return pa.table({"row": range(ROWS), "lists": lists, **columns, "nest": nest})


def write_with(module, table, path, **options):
    blooms = {name: {"ndv": 50} for name in COLUMNS if name != "flag"}
    module.write_table(
        table, path, row_group_size=500, max_rows_per_page=64, write_page_index=True,
        **{"bloom_filter_options": blooms} | options,
    )  # fmt: skip


def write_duckdb(table, path):
    rows = table.drop_columns(ARROW_ONLY)
    with duckdb.connect(config={"threads": 1}) as connection:
        connection.from_arrow(rows).write_parquet(str(path), row_group_size=2048)


def write_polars(table, path):
    frame = pl.from_arrow(table.drop_columns([*ARROW_ONLY, "uuid"]))
    frame.write_parquet(path, row_group_size=500, data_page_size=256, statistics="full")


WRITERS = {
    "nock": lambda table, path: write_with(pq, table, path),
    "pyarrow": lambda table, path: write_with(pyarrow.parquet, table, path),
    "pyarrow-int96": lambda table, path: write_with(
        pyarrow.parquet, table, path, use_deprecated_int96_timestamps=True, store_schema=False,
        store_decimal_as_integer=True, data_page_version="2.0",
    ),
    # Only running the filter on its own columns can tell which rows to read.
    "no-statistics": lambda table, path: pq.write_table(
        table, path, write_statistics=False, max_rows_per_page=64, use_dictionary=list(COLUMNS),
        column_encoding={"row": "plain"},
    ),
    "duckdb": write_duckdb,
    "polars": write_polars,
}  # fmt: skip


class Conditions:
    def __init__(self, seed, whole):
        self.chance = random.Random(seed)
        self.whole = whole
        self.paths = [(name,) for name in COLUMNS if name in whole.column_names]
        self.paths += [("nest", "i32"), ("nest", "inner", "f64")]

    def value(self, path):
        """One that the column holds, or for numbers also one of another type."""
        if path[-1][0] in "iuf" and path[-1][-1].isdigit() and self.chance.random() < 0.3:
            return self.chance.choice([-1, 2, 300, 0.5, -0.0, math.nan, 2.0**63, None])
        column = self.whole[path[0]]
        for name in path[1:]:
            column = pc.struct_field(column, name)
        value = column[self.chance.randrange(ROWS)]
        return value.value if isinstance(value, nock.DictionaryScalar) and value.is_valid else value

    def test(self):
        path = self.chance.choice(self.paths)
        column, name = pc.field(*path), path[-1]
        compare = self.chance.choice(COMPARISONS[: 2 if name == "uuid" else 6])
        prefix = self.chance.choice(TEXTS)[: self.chance.choice([1, 2, 64, 99])]
        year = self.chance.choice([1915, 2024, 2025])
        special = {
            "flag": [column],
            "text": [pc.match_like(column, prefix + "%"), pc.match_like(column, prefix + "_%")],
            "label": [pc.starts_with(column, prefix), pc.match_like(column, prefix)],
            "f64": [column.is_nan(), column.is_null(True), compare(pc.floor(column), 0)],
            "f32": [column.isin([math.nan, 0.0]), compare(column.cast("float64"), 0.1)],
            "i8": [compare(column + 100, 107), compare(column, pc.field("u8"))],
            "u8": [compare(column.cast("int8", safe=False), 5), compare(5 - column, 0)],
            "d9": [compare(column, 1.28), compare(column.cast("float32"), 2.5), column == 0],
            "day": [compare(pc.year(column), year), compare(column, EPOCH)],
            "micro": [compare(column.cast("date32"), EPOCH.date())],
            "zoned": [compare(pc.floor_temporal(column, unit="day"), self.value(path))],
        }
        if name in special and self.chance.random() < 0.5:
            return self.chance.choice(special[name])
        kind = self.chance.random()
        if kind < 0.15:
            return self.chance.choice([column.is_null(), column.is_valid()])
        if kind < 0.35:
            rows = self.whole.take(self.chance.sample(range(ROWS), 3))
            return column.isin(nock._expression.evaluate(column, rows))
        return compare(column, self.value(path))

    def condition(self, depth=2):
        kind = self.chance.random() if depth else 1
        if kind < 0.2:
            return ~self.condition(depth - 1)
        if kind < 0.5:
            join = self.chance.choice([operator.and_, operator.or_, pc.and_, pc.or_, pc.xor])
            return join(self.condition(depth - 1), self.condition(depth - 1))
        return self.test()


TYPED = [
    "i32 between 0 and 7", "i32 not between -3 and 100", "i8 in (7, 100, null)", "u8 not in (0, 1)",
    "i8 not in (7, null)", "f64 = 0", "f32 = 0.1", "f64 != 2.5", "not (f64 < 1)", "f64 in (0, 2.5)",
    "u64 > 9223372036854775807", "u32 >= 2147483648", "d25 < -0.1285", "d9 = 2.5", "d9 > 1e30",
    "text like 'a\\%%'", "text not like 'a%'", "label ilike 'A%'", "text >= 'é'", "bytes > '7f'",
    "flag is not true", "flag = (i8 > 0)", "i8 is distinct from 7", "f64 is not distinct from f32",
    "day = '2024-10-27'", "zoned >= '2024-10-27 03:00'", "zoned < day", "second > day + 1",
    "date_trunc('month', day) = date '2024-10-01'", "cast(f32 as string) = 'nan'", "nest is null",
    "cast(d9 as bigint) = 3", "nest.inner.f64 is null", "case when flag then i8 else u8 end = 7",
    "list_value_length(lists) = 2 and row < 99", "true", "false", "null", "1 = 1 and row = 64",
]  # fmt: skip


@pytest.mark.parametrize("writer", WRITERS)
def test_pruned_and_unpruned_reads_are_equal(table, tmp_path, writer, full):
    path = tmp_path / "a.parquet"
    WRITERS[writer](table, path)
    file = pq.ParquetDataset(path)
    whole = file.read().combine_chunks()
    make = Conditions(writer, whole)
    sizes = set()
    for condition in [*TYPED, *(make.condition() for _ in range(1200 if full else 80))]:
        expected = whole.select(["row", "lists"]).filter(
            nock._expression.evaluate(condition, whole)
        )
        found = pq.read_table(path, columns=["row", "lists"], filters=condition)
        assert found.equals(expected), condition
        sizes.add(len(found))
    assert len(sizes) > 50


def test_the_public_files_filter_alike(corpus, full):
    """Their writers are old and new, with deprecated, truncated and NaN bounds."""
    tested = 0
    paths = sorted((corpus / "parquet").rglob("*.parquet"))
    for path in (each for each in paths if each.stat().st_size < 200_000):
        if "large_string" in path.name:
            continue
        try:
            whole = pq.read_table(path)
        except (nock.ArrowException, OSError):
            continue
        flat = [each.name for each in whole.schema if not each.type.num_fields]
        for name in flat[: None if full else 4] if len(whole) else []:
            column, kept = pc.field(name), whole.select([name])
            if kept.schema[0].type == nock.null() or hasattr(kept.schema[0].type, "storage_type"):
                continue
            ends = pc.min_max(kept[0].cast(getattr(kept[0].type, "value_type", kept[0].type)))
            for test in [column <= ends[0], column >= ends[1], column == kept[0][-1],
                         column != ends[0], column.is_null()]:  # fmt: skip
                found = pq.read_table(path, columns=[name], filters=test)
                assert len(found) == len(kept.filter(test)), (path.name, test)
                tested += 1
    assert tested > 400


class Counted(io.BytesIO):
    count = 0

    def read(self, size=-1):
        data = super().read(size)
        self.count += len(data)
        return data


@pytest.fixture(scope="module")
def ordered():
    """Sorted by `id`, and in no order by `key`."""
    size = 200_000
    generator = np.random.default_rng(1)
    ids = pa.array(np.arange(size))
    return pa.table(
        {
            "id": ids,
            "key": generator.permutation(size) * 2,
            "noise": generator.random(size),
            "code": pa.compute.utf8_lpad(ids.cast("string"), 7, "0"),
            "day": pa.array(np.arange(size, dtype="int32") // 200).cast("date32"),
            "late": pa.array(np.arange(size), mask=np.arange(size) < size - 100),
            "nest": pa.StructArray.from_arrays([ids], ["id"]),
        }
    )


def written(module, table, **options):
    sink = io.BytesIO()
    module.write_table(table, sink, compression="none", use_dictionary=False, **options)
    return sink.getvalue()


def share_read(content, rows, **options):
    source = Counted(content)
    assert len(pq.read_table(source, **options)) == rows
    return source.count / len(content)


SELECTIVE = {
    "id = 123456": 1,
    "id between 1000 and 1099": 100,
    "id in (5, 150000)": 2,
    "not (id >= 10)": 10,
    "id < 5 or code > '0199994'": 10,
    "code like '01234%' and noise < 2": 100,
    "late is not null": 100,
    "nest.id + 1 = 8": 1,
    "day = '1970-01-03'": 200,
    "cast(id as double) < 2.5": 3,
    "year(day) > 1980": 0,
}


@pytest.mark.parametrize("module", [pq, pyarrow.parquet], ids=["nock", "pyarrow"])
@pytest.mark.parametrize("rows", [4000, 200_000], ids=["row_groups", "pages"])
def test_a_selective_query_on_sorted_data_reads_under_5_percent(ordered, module, rows):
    paged = rows == len(ordered)
    content = written(
        module, ordered, row_group_size=rows // (1 if paged else 2), max_rows_per_page=2000,
        write_page_index=paged,
    )  # fmt: skip
    assert share_read(content, len(ordered), filters="noise < 2") > 0.95
    for condition, count in SELECTIVE.items():
        assert share_read(content, count, filters=condition) < 0.05, condition


@pytest.mark.parametrize("module", [pq, pyarrow.parquet], ids=["nock", "pyarrow"])
def test_a_bloom_filter_rules_out_row_groups(ordered, module):
    blooms = {"key": {"ndv": 5000, "fpp": 0.001}}
    content = written(module, ordered, row_group_size=5000, bloom_filter_options=blooms)
    assert share_read(content, 1, filters=[("key", "=", 200_000)]) < 0.08
    assert share_read(content, 0, filters="key in (1001, 200001)") < 0.05
    assert share_read(content, len(ordered), filters="key != 1001") > 0.9


def test_only_the_columns_that_are_used_are_read(ordered):
    content = written(pq, ordered)
    assert share_read(content, len(ordered), columns=[]) < 0.02
    assert share_read(content, len(ordered), columns=["day"], filters="noise < 2") < 0.35


def test_a_damaged_index_or_bloom_filter_is_passed_over(ordered):
    rows = ordered.slice(0, 5000).select(["key"])
    content = written(pq, rows, max_rows_per_page=100, bloom_filter_options={"key": True})
    chunk = pq.read_metadata(content).row_group(0).column(0)
    start = chunk.data_page_offset + chunk.total_compressed_size
    end = len(content) - 8 - struct.unpack("<i", content[-8:-4])[0]
    damaged = content[:start] + b"\xff" * (end - start) + content[end:]
    wanted = rows["key"][77].as_py()
    assert pq.read_table(damaged, filters=[("key", "=", wanted)])["key"].to_pylist() == [wanted]


def test_a_null_count_of_zero_is_doubted_where_the_writer_could_get_it_wrong():
    content = written(pyarrow.parquet, pa.table({"s": ["a", None, None, None, None, None, "b"]}))
    writer = pq.read_metadata(content).created_by.encode()
    # Field 3 of the statistics is 5, and a field of bytes follows.
    assert b"\x36\x0a\x28" in content
    wrong = content.replace(b"\x36\x0a\x28", b"\x36\x00\x28")
    old = wrong.replace(writer, b"parquet-cpp-arrow version 5.0.0".ljust(len(writer)))
    assert len(pq.read_table(wrong, filters="s is null")) == 0
    assert len(pq.read_table(old, filters="s is null")) == 5


def first_rows(reader, **clauses):
    return nock._core.reader_read_all(nock._core.reader_query(reader, clauses))


def reader_of(source):
    return nock._core.parquet_file_read(pq.ParquetDataset(source)._opened[0], None)


@pytest.fixture
def one_thread():
    """More of them would read all of a small file ahead."""
    before = nock.cpu_count()
    nock.set_cpu_count(1)
    yield
    nock.set_cpu_count(before)


@pytest.mark.parametrize("name", COLUMNS)
def test_a_sort_under_a_limit_skips_only_rows_that_lose(name, one_thread, full):
    """The first rows make one value the cutoff, and later ones are better, worse or tied."""
    chance = random.Random(name)
    type, values = COLUMNS[name]
    orders = itertools.product(["", "desc"], ["", "nulls first"], ["", ", row desc"])
    orders = [" ".join([name, *words]) for words in orders]
    sample = [chance.choice(values), *[math.nan] * (values is FLOATS)]
    for cutoff in [*values, None] if full else sample:
        keys = pa.array([cutoff] * 5000 + clustered(chance, values), type)
        content = written(
            pyarrow.parquet, pa.table({"unused": keys, "row": range(len(keys)), name: keys}),
            row_group_size=150, max_rows_per_page=50, write_page_index=True,
        )  # fmt: skip
        whole = pq.read_table(content)
        for order in orders if full else chance.sample(orders, 2):
            clauses = {"select": "row", "order_by": order, "limit": chance.choice([1, 40, 2000])}
            expected = first_rows(nock._core.reader_from_table(whole, 0), **clauses)
            assert first_rows(reader_of(content), **clauses).equals(expected), (cutoff, clauses)


def test_a_sort_under_a_limit_reads_little(ordered, one_thread):
    content = written(pq, ordered, row_group_size=500)

    def share(**clauses):
        source = Counted(content)
        assert len(first_rows(reader_of(source), limit=3, **clauses)) == 3
        return source.count / len(content)

    assert share(order_by="id desc") > 0.95
    assert share(order_by="id") < 0.3
    assert share(order_by="code, id") < 0.3
    assert share(order_by="key desc") < 0.4


def test_a_sort_under_a_limit_hides_no_fault(ordered, one_thread):
    content = written(pq, ordered.select(["id"]), row_group_size=500)
    for clause in ({"select": "1 // (id - 199999)"}, {"where": "1 // (id - 199999) < 5"}):
        with pytest.raises(ValueError, match="zero"):
            first_rows(reader_of(content), order_by="id", limit=3, **clause)
