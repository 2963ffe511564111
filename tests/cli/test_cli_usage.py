"""Help, flags and exit codes."""

import re

import pytest
from cli_files import FLIGHTS, lines

VERBS = [
    "schema",
    "head",
    "stats",
    "query",
    "sql",
    "functions",
    "validate",
    "convert",
    "diff",
    "inspect",
    "split",
    "state",
]


def test_help_lists_every_verb(run):
    text = run("nock", "--help").stdout.decode()
    assert re.findall(r"^  (\w+)  +[A-Z]", text, re.MULTILINE) == VERBS
    assert run("nock", code=2).stderr.decode() == text


@pytest.mark.parametrize("verb", VERBS)
def test_each_verb_has_help_with_examples(run, verb):
    result = run("nock", verb, "--help")
    assert f"Examples:\n  nock {verb} " in result.stdout.decode()
    assert run("nock", "help", verb).stdout == result.stdout
    assert max(map(len, lines(result))) <= 100


def test_format_options_come_from_the_registry(run):
    text = run("nock", "convert", "-h").stdout.decode()
    assert "delimiter=," in text
    assert "compression=none (none, lz4, zstd)" in text


def test_version_names_the_simd_level(run):
    text = run("nock", "--version", env={"NOCK_SIMD": "scalar"}).stdout.decode()
    assert re.fullmatch(r"nock \d+\.\d+\.\d+ \(SIMD: scalar\)\n", text)


@pytest.mark.parametrize(
    "words",
    [
        ["-n", "2", "--format", "csv", FLIGHTS],
        [FLIGHTS, "--rows=2", "--format=CSV", "--no-mmap"],
        ["-n2", FLIGHTS, "-f", "csv", "-o", "-"],
        ["-n=2", "-fcsv", "--set", "threads=1", "--", FLIGHTS],
    ],
)
def test_flags_go_anywhere_in_any_spelling(run, words):
    assert [line[:9] for line in lines(run("nock", "head", *words))] == [
        "year,mont",
        "2013,1,1,",
        "2013,1,1,",
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["qeury", FLIGHTS], 'did you mean "query"?'),
        (["--verison"], 'did you mean "--version"?'),
        (["--format", "csv", "head", FLIGHTS], "the verb comes before --format"),
        (["frobnicate"], '"nock --help" lists them'),
        (["query", FLIGHTS, "--wehre=x"], "did you mean --where?"),
        (["query", FLIGHTS, "-where", "x"], "did you mean --where?"),
        (["query", FLIGHTS, "--aggregate", "x"], "did you mean --agg?"),
        (["head", FLIGHTS, "-output", "x.csv"], "did you mean --output?"),
        (["schema", FLIGHTS, "--limit", "1"], "schema has no flag --limit"),
        (["sql", ":memory:", "select 1", "--delimiter", ";"], "sql has no flag --delimiter"),
        (["head"], "a file is missing"),
        (["diff", FLIGHTS], "a file is missing"),
        (["diff", "-", "-"], "only one file can be standard input"),
        (["convert", FLIGHTS, "out.csv"], "goes after -o"),
        (["query", FLIGHTS, "--where", "month", "=", "1"], "in quotes"),
        (["convert", FLIGHTS], "needs -o FILE"),
        (["head", FLIGHTS, "-n"], "needs a value"),
        (["head", FLIGHTS, "-n", "-1"], "whole number"),
        (["head", FLIGHTS, "-n", "ten"], "whole number"),
        (["head", FLIGHTS, "-n", "9" * 20], "whole number"),
        (["head", FLIGHTS, "--no-mmap=1"], "takes no value"),
        (["head", FLIGHTS, "--format", "cvs"], 'did you mean "csv"?'),
        (["head", FLIGHTS, "-o", "out.xlsx"], "add --format table|"),
        (["head", FLIGHTS, "--compression", "zstd"], "a table has no options"),
        (["head", FLIGHTS, "-o", "out.arrow", "--compression", "zip"], "zstd"),
        (["head", FLIGHTS, "-o", "out.csv", "--option", "level=1"], "delimiter"),
        (["head", FLIGHTS, "-o", "out.csv", "--option", "delimiter"], "NAME=VALUE"),
        (["head", FLIGHTS, "--set", "thread=1"], "threads"),
        (["query", FLIGHTS, "--where", "true", "--where", "false"], "given twice"),
        (["query", FLIGHTS, "--where", "origin > 1", "-o", "out.csv"], "cannot compare"),
        (["query", FLIGHTS, "--where", "(" * 65 + "true" + ")" * 65], "max_nesting"),
        (["query", FLIGHTS, "--agg", "maen(month)"], "mean"),
        (["query", FLIGHTS, "--agg", "sum(origin)"], "string"),
        (["query", FLIGHTS, "--groupby", "dest"], "did you mean --group-by?"),
        (["query", FLIGHTS, "--select", "dest as to", "--order-by", "too"], 'did you mean "to"?'),
        (["functions", "utf8_uper"], 'did you mean "utf8_upper"?'),
        (["stats", FLIGHTS, "-o", "out.xlsx"], "names no format"),
        (["validate", FLIGHTS, "--level", "deep"], "structure, safe or full"),
        (["diff", FLIGHTS, FLIGHTS, "--tolerance", "-1"], "from 0 up"),
        (["inspect", FLIGHTS, "--column", "orign"], "origin"),
        (["inspect", FLIGHTS, "--column", "19"], "no column 19"),
        (["inspect", FLIGHTS, "--batch", "2"], "the file has 2"),
        (["inspect", FLIGHTS, "--from", "5000"], "no row 5000"),
    ],
)
def test_bad_usage_exits_2_and_writes_nothing(run, tmp_path, words, message):
    result = run("nock", *words, code=2, cwd=tmp_path)
    assert message in result.stderr.decode()
    assert result.stdout == b""
    assert not list(tmp_path.iterdir())


def test_limits_can_be_raised(run):
    nested = "(" * 100 + "true" + ")" * 100
    words = ["--where", nested, "--agg", "count(*)", "--set", "max_nesting=100"]
    assert lines(run("nock", "query", FLIGHTS, *words))[-1].strip() == "6736"
