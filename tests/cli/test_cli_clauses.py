"""Whole queries: seeded random ones against DuckDB, several files, and memory."""

import datetime
import decimal
import math
import random

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from cli_files import FLIGHTS, read, write


def query(run, *words, **options):
    return read(run("nock", "query", *words, "--format", "arrows", **options).stdout)


def rows_of(table):
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


def alike(found, expected):
    if isinstance(expected, list | tuple):
        return len(found) == len(expected) and all(map(alike, found, expected))
    if isinstance(expected, float | decimal.Decimal) and found is not None:
        return math.isclose(found, expected, rel_tol=1e-9, abs_tol=1e-9)
    return found == expected


def test_the_query_of_the_design(run):
    where = "dep_delay > 60 and origin = 'JFK'"
    agg = "count(*), mean(arr_delay) as late"
    words = ["--group-by", "carrier", "--agg", agg, "--order-by", "late desc", "--limit", 5]
    found = query(run, FLIGHTS, "--where", where, *words)
    expected = duckdb.from_arrow(read(FLIGHTS)).query(
        "t", f"select carrier, {agg} from t where {where} group by 1 order by late desc limit 5"
    )
    assert found.column_names == ["carrier", "count(*)", "late"]
    assert alike(rows_of(found), expected.fetchall())


# For each sort of value, its plain forms and then those with parts, which {sort} stands for.
GRAMMAR = {
    "int": (
        ["a", "b", "pair.n", "3::bigint", "(-2)::bigint"],
        [
            "({int} + {int} - 1)",
            "({int} * {int} % 97)",
            "(- {int})",
            "abs({int} - 4)",
            "case when b <> 0 then {int} // b else {int} end",
            "case when {bool} then {int} when {bool} then 7 end",
            "case {int} when 1 then 10 when 3 then {int} else a end",
            "({int} % nullif({int}, 0))",
            "coalesce({int}, {int}, 0)",
            "greatest({int}, {int})",
            "length({text})",
            "({date} - {date})",
            "extract(month from {date})",
            "dayofweek({date})",
            "cast(x * 3 as bigint)",
            "cast(price as bigint)",
        ],
    ),
    "real": (
        ["x", "price", "(price * 1.5 + a)"],
        ["({int} / 4)", "(x * {int} - 0.5)", "if(b = 0, x, {real} / b)", "floor({real}::double)"],
    ),
    "text": (
        ["s", "pair.t", "'ab'"],
        [
            "({text} || '-' || {int})",
            "concat({text}, {text})",
            "upper({text})",
            "trim({text})",
            "substr({text}, 2, 3)",
            "replace({text}, 'a', 'é')",
            "{date}::varchar",
            "if({bool}, {text}, 'no')",
        ],
    ),
    "date": (
        ["d", "date '2020-02-29'"],
        [
            "({date} + 40)",
            "({date} + interval 13 months)::date",
            "({date} - interval '1 month 36 hours')::date",
            "date_trunc('month', {date})::date",
        ],
    ),
    "bool": (
        ["flag", "(a > 0)", "(s is null)"],
        [
            "({int} <= {int})",
            "({int} in (1, 3, -2))",
            "({int} not in (0, null, {int}))",
            "({text} in ('ab', 'AB', ''))",
            "({text} like '%a_%')",
            "({text} not ilike 'a%')",
            "({date} between '2020-01-15' and {date})",
            "({int} is distinct from {int})",
            "({bool} and not {bool} or {bool})",
            "({bool} is not true)",
        ],
    ),
}
AGGREGATES = [
    "count(*)",
    "count({text})",
    "count(distinct {int})",
    "sum({int})",
    "avg({int})",
    "sum({real})",
    "min({text})",
    "max({date})",
    "bool_or({bool})",
    "var_pop(x)",
    "(max({int}) - min(a))",
]


class Writer:
    """Fills the parts of a form at random, down to a depth."""

    def __init__(self, rng, depth):
        self.rng, self.depth = rng, depth

    def __getitem__(self, sort):
        plain, compound = GRAMMAR[sort]
        form = self.rng.choice(compound if self.rng.random() < 0.4 * self.depth else plain)
        return form.format_map(Writer(self.rng, self.depth - 1))


def random_clauses(rng):
    write_one = Writer(rng, 3)
    exact = ["int", "text", "date", "bool"]
    clauses = {"where": write_one["bool"]} if rng.random() < 0.5 else {}

    def direction():
        return rng.choice(["", " asc", " desc"]) + rng.choice(["", " nulls first", " nulls last"])

    if rng.random() < 0.5:
        keys = [f"{write_one[rng.choice(exact)]} as k{i}" for i in range(rng.randint(1, 2))]
        totals = [form.format_map(Writer(rng, 2)) for form in rng.sample(AGGREGATES, 4)]
        clauses |= {"group-by": ", ".join(keys), "agg": ", ".join(totals)}
        order = ["count(*)"] * rng.randrange(2) + [f"k{i}" for i in range(len(keys))]
    else:
        items = [f"{write_one[sort]} as v{i}" for i, sort in enumerate([*exact, "real"])]
        clauses["select"] = ", ".join(items)
        order = [f"v{rng.randrange(4)}", f"(a + {write_one['int']})"][: rng.randint(1, 2)]
    clauses["order-by"] = ", ".join(key + direction() for key in order)
    return clauses | ({"limit": rng.choice([1, 7, 100])} if rng.random() < 0.5 else {})


def as_sql(clauses):
    """nock's sort is stable, which SQL needs one more key for."""
    keys = clauses.get("group-by")
    return " ".join(
        [
            f"select {keys}, {clauses['agg']}" if keys else f"select {clauses['select']}",
            f"from t where {clauses.get('where', 'true')}",
            "group by " + ("1, 2" if "as k1" in keys else "1") if keys else "",
            f"order by {clauses['order-by']}" + ("" if keys else ", id"),
            f"limit {clauses.get('limit', 10**6)}",
        ]
    )


def random_table(rng, rows=300):
    def column(values, kind):
        return pa.array(rng.choices([*values, None], k=rows), kind)

    words = ["", "ab", "AB", " a b ", "naïve", "a" * 20]
    days = [datetime.date(2020, 1, 1) + datetime.timedelta(n) for n in (0, 30, 59, 365, -400)]
    pairs = [{"n": n, "t": t} for n in (1, 5, None) for t in ("ab", "cab", None)]
    return pa.table(
        {
            "id": range(rows),
            "a": column(range(-5, 6), pa.int64()),
            "b": column([0, 1, 3, -2], pa.int32()),
            "x": column([0.0, 0.5, -1.25, 1000.75], pa.float64()),
            "price": column(map(decimal.Decimal, ["19.99", "-2.50", "0"]), pa.decimal128(6, 2)),
            "s": column(words, pa.string()),
            "d": column(days, pa.date32()),
            "flag": column([True, False], pa.bool_()),
            "pair": column(pairs, pa.struct({"n": pa.int64(), "t": pa.string()})),
        }
    )


def test_random_queries_give_the_rows_that_duckdb_gives(run, tmp_path, full):
    rng = random.Random(11)
    table = random_table(rng)
    encoded = table.set_column(5, "s", pc.dictionary_encode(table["s"]))
    encoded = encoded.set_column(1, "a", pc.run_end_encode(table["a"]))
    paths = [
        write(tmp_path / "plain.arrow", table, batch_rows=70),
        write(tmp_path / "encoded.arrow", encoded),
    ]
    database = duckdb.connect()
    database.register("source", table)
    database.execute("create table t as select * from source")

    sizes = set()
    for _ in range(1500 if full else 80):
        clauses = random_clauses(rng)
        expected = database.execute(as_sql(clauses)).fetchall()
        words = [f"--{name}={text}" for name, text in clauses.items()]
        assert alike(rows_of(query(run, rng.choice(paths), *words)), expected), as_sql(clauses)
        sizes.add(len(expected))
    assert len(sizes) > 15


def test_a_selected_column_keeps_its_field(run, tmp_path):
    field = pa.field("Id", pa.int8(), nullable=False, metadata={"unit": "m"})
    schema = pa.schema([field], metadata={"from": "here"})
    path = write(tmp_path / "a.arrow", pa.table([[2, 1]], schema=schema))
    found = query(run, path, "--select", 'id, "Id" as b, id % 2', "--order-by", "id").schema
    expected = [field, field.with_name("b"), pa.field("id % 2", pa.int8())]
    assert found.equals(pa.schema(expected, schema.metadata), check_metadata=True)


def test_several_files_are_one_input(run, tmp_path):
    first = write(tmp_path / "1.arrow", {"n": [1, 2], "s": ["a", "b"]})
    second = write(tmp_path / "2.arrows", {"n": [3], "s": ["a"]})
    other = write(tmp_path / "3.arrow", {"n": [1.5], "s": ["a"]})

    words = [first, "-", first, "--group-by", "s", "--agg", "sum(n)"]
    assert rows_of(query(run, *words, input=second.read_bytes())) == [("a", 5), ("b", 4)]
    assert query(run, first, other, "--limit", 2).num_rows == 2

    out = tmp_path / "out.csv"
    message = run("nock", "query", first, second, other, "-o", out, code=1).stderr.decode()
    assert f"{other}: its schema is not that of {first}" in message
    assert "n: double" in message
    assert not out.exists()
    missing = run("nock", "query", first, tmp_path / "absent.arrow", code=1)
    assert b"absent.arrow" in missing.stderr
    assert missing.stdout == b""


def test_a_fault_in_the_data_names_its_expression(run):
    result = run("nock", "query", FLIGHTS, "--select", "1, distance // dep_delay", code=1)
    assert result.stderr.startswith(b"nock: distance // dep_delay: ")


@pytest.mark.parametrize(
    "words",
    [
        ["query", "--where", "n > 5", "--group-by", "n % 100", "--agg", "max(view), mean(n)"],
        ["query", "--order-by", "n desc", "--limit", 50],
        ["query", "--where", "n % 4000 = 0", "--order-by", "view", "--limit", 50],
        ["stats"],
    ],
    ids=["group", "best", "best of few", "stats"],
)
def test_a_pipe_far_larger_than_the_memory_limit_goes_through(run, words):
    """Views and dictionaries share memory, so one row that is kept could keep its whole batch."""
    sink = pa.BufferOutputStream()
    writer = None
    for first in range(0, 600_000, 5000):
        numbers = pa.array(np.arange(first, first + 5000))
        text = pc.utf8_lpad(numbers.cast(pa.string()), 40)
        columns = {"n": numbers, "view": text.cast(pa.string_view())}
        batch = pa.record_batch(columns | {"coded": text.dictionary_encode()})
        writer = writer or pa.ipc.new_stream(sink, batch.schema)
        writer.write_batch(batch)
    writer.close()
    content = sink.getvalue().to_pybytes()

    limit = 14_000_000
    assert len(content) > 4 * limit
    settings = ["--set", f"memory_limit={limit}", "--set", "threads=1"]
    assert run("nock", *words, "-", *settings, input=content).stdout
    whole_sort = run("nock", "query", "-", "--order-by", "n", *settings, input=content, code=1)
    assert b"memory_limit" in whole_sort.stderr


@pytest.mark.parametrize(
    ("flag", "text", "message"),
    [
        ("--order-by", "'order id' desc", 'the column is "order id", in double quotes'),
        ("--group-by", "'order id'", 'the column is "order id", in double quotes'),
        ("--where", "'order id' = '3'", 'the column is "order id", in double quotes'),
        ("--agg", "max('order id')", 'the column is "order id", in double quotes'),
        ("--where", "'order id' in (3, 4)", 'the column is "order id", in double quotes'),
        ("--where", "'order id' is null", 'the column is "order id", in double quotes'),
        ("--where", "'name' like 'x%'", 'the column is "name", in double quotes'),
        ("--order-by", "'total'", "orders nothing"),
        ("--select", "nope, 'the order id'", 'no column is named "nope"'),
        ("--select", "'the order id' +", "expected"),
        ("--select", "1, order id", 'needs double quotes: "order id"'),
        ("--select", "Unit-Price * 2", 'needs double quotes: "Unit-Price"'),
        ("--select", '"order id", nope', 'no column is named "nope"'),
        ("--agg", "sum(name)", ": sum takes numbers"),
    ],
)
def test_a_mistake_is_told_in_the_words_that_were_typed(run, flag, text, message):
    content = b"order id,Unit-Price,name\n3,1.5,x\n"
    assert message in run("nock", "query", "-", flag, text, input=content, code=2).stderr.decode()


def test_text_may_spell_a_column_where_a_value_is_meant(run):
    found = query(run, "-", "--where", "a = 'b'", "--select", "'a' as c", input=b"a,b\nb,x\nx,x\n")
    assert found.to_pydict() == {"c": ["a"]}


def test_text_may_spell_a_column_as_a_named_key_or_against_another(run):
    words = "--where", "'a' <> 'b'", "--group-by", "'a' as kind", "--agg", "count(*) as n"
    assert query(run, "-", *words, input=b"a,b\n1,2\n").to_pydict() == {"kind": ["a"], "n": [1]}


def test_a_timestamp_that_loses_its_zone_keeps_its_local_time(run):
    cast = "t::timestamp[s, tz=Asia/Tokyo]::timestamp[s]::string as t"
    found = query(run, "-", "--select", cast, input=b"t\n2024-01-01T20:00:00Z\n")
    assert found.to_pydict() == {"t": ["2024-01-02 05:00:00"]}


def test_a_name_after_a_star_replaces_its_column(run):
    found = query(
        run,
        "-",
        "--select",
        "*, a * 2 as a, a as c",
        "--order-by",
        "a desc",
        input=b"a,b\n1,x\n2,y\n",
    )
    assert list(found.to_pydict().items()) == [("a", [4, 2]), ("b", ["y", "x"]), ("c", [2, 1])]


@pytest.mark.parametrize(
    "expression",
    "upper(s); lower(s); length(s); len(s); char_length(s); trim(s); trim(s, 'ab'); ltrim(s); "
    "ltrim(s, 'b'); rtrim(s); rtrim(s, 'a'); lpad(s, 9, '-'); rpad(s, 9, '-'); left(s, 2); "
    "reverse(s); repeat(s, 2); replace(s, 'a', '_'); contains(s, 'an'); split(s, 'a'); "
    "regexp_matches(s, 'n.n'); regexp_replace(s, 'a+', '_'); pow(x, 2); mod(x, 2); ceiling(x); "
    "log(x); isnan(x); isinf(x); isfinite(x); greatest(x, 2); least(x, 2); dayofweek(d); "
    "dayofyear(d); avg(x); stddev_samp(x); stddev_pop(x); var_samp(x); var_pop(x); "
    "bool_and(x > 2); bool_or(x > 2); any_value(s); array_agg(s)".split("; "),
)
def test_each_of_sqls_names_means_what_it_does_in_duckdb(run, tmp_path, expression):
    days = [datetime.date(2024, 3, 3), datetime.date(2024, 12, 31)]
    table = pa.table({"s": ["banana", " É a "], "x": [1.5, 7.0], "d": days})
    write(tmp_path / "t.arrow", table.to_pydict())
    expected = duckdb.from_arrow(table).query("t", f"select {expression} from t").fetchall()
    assert alike(rows_of(query(run, tmp_path / "t.arrow", "--select", expression)), expected)
