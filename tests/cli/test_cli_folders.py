"""Folders and patterns in every verb, Parquet's footer in `inspect`, and progress."""

import os
import pty
import re
import subprocess
import time
import tty

import pyarrow as pa
import pyarrow.parquet
import pytest
from cli_files import FLIGHTS, lines, read, to_bytes, write


def put(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".parquet":
        pyarrow.parquet.write_table(pa.table(columns), path)
    elif path.suffix == ".arrow":
        write(path, columns)
    else:
        path.write_text("not a table\0")


@pytest.fixture
def query(run, tmp_path):
    def run_query(*words):
        return read(run("nock", "query", *words, "-f", "arrows", cwd=tmp_path).stdout)

    return run_query


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "top=1" / "data"
    put(root / "year=2024/code=007/b.parquet", s=["c"], n=[3])
    put(root / "year=2024/code=a%2Fb/a.arrow", n=[4], s=["d"])
    put(root / "year=2023/code=1/a.parquet", n=[1, 2], s=["a", "b"])
    put(root / "year=__HIVE_DEFAULT_PARTITION__/a.parquet", n=[5])
    for name in "_SUCCESS", "year=2023/.a.crc", "_temporary/a", ".git/year=1/a":
        put(root / name)
    (root / "empty").touch()
    return root


def test_a_folder_is_one_table(query, folder):
    found = query(folder)
    assert found.to_pydict() == {
        "n": [1, 2, 3, 4, 5],
        "s": ["a", "b", "c", "d", None],
        "year": [2023, 2023, 2024, 2024, None],
        "code": ["1", "1", "007", "a/b", None],
    }
    assert found.schema.field("year").type == pa.int32()
    assert query(f"{folder}/").equals(found) and query(folder.as_uri()).equals(found)
    assert query(folder / "year=2023").column_names == ["n", "s", "code"]
    assert query(folder / "year=2023/code=1/a.parquet").column_names == ["n", "s"]
    assert query(folder, "--where", "year > 2023 or n = 1", "--agg", "count(*)")[0][0].as_py() == 3


@pytest.mark.parametrize(
    ("values", "type"),
    [
        ("1 -2", pa.int32()), ("1 3000000000", pa.int64()), ("1 01", pa.string()),
        ("+1 2", pa.string()), ("-0 1", pa.string()), ("1.0 2", pa.string()),
        ("1 99999999999999999999", pa.string()),
    ],
)  # fmt: skip
def test_no_partition_value_is_altered(query, tmp_path, values, type):
    for value in values.split():
        put(tmp_path / f"k={value}/a.arrow", n=[0])
    found = query(".")["k"]
    assert found.type == type
    assert sorted(map(str, found.to_pylist())) == sorted(values.split())


@pytest.mark.parametrize(
    ("pattern", "numbers"),
    [
        ("top=1/data/*/*/*.parquet", [1, 2, 3]),
        ("**/a.*[tw]", [1, 2, 4, 5]),
        ("*/data/**/b.parquet", [3]),
        ("top=1/data/year=202?", [1, 2, 3, 4]),
        ("top=1/data/*", [1, 2, 3, 4, 5]),
        ("top=1/data/**", [1, 2, 3, 4, 5]),
    ],
)
def test_patterns(query, folder, tmp_path, pattern, numbers):
    for typed in pattern, f"{tmp_path}/{pattern}", f"{tmp_path.as_uri()}/{pattern}":
        found = query(typed)
        assert found["n"].to_pylist() == numbers
        assert {"top", "year"} < set(found.column_names)


def test_what_matches_nothing_is_an_error(run, folder):
    assert b"no file matches" in run("nock", "head", f"{folder}/*.csv", code=1).stderr
    put(folder / "year=1/year=2/a.arrow", n=[1])
    assert b'two of its folders have the key "year"' in run("nock", "head", folder, code=1).stderr


def test_every_verb_takes_a_folder(run, folder, tmp_path):
    copy = tmp_path / "copy.arrow"
    run("nock", "convert", folder, "-o", copy)
    run("nock", "diff", folder, copy)
    assert "year: int32" in lines(run("nock", "schema", folder))
    assert len(lines(run("nock", "head", folder, "-n", 3, "-f", "csv"))) == 4
    assert lines(run("nock", "stats", folder))[-1] == "5 rows, 4 columns"
    assert "valid table of 4 files, 5 rows" in lines(run("nock", "validate", folder))[0]
    listed = lines(run("nock", "inspect", folder))
    assert listed[0].startswith(f"{folder}: 4 files")
    assert listed[-2].split()[-2:] == ["2024", "a/b"]
    assert "2023" in run("nock", "inspect", folder, "--column", "year").stdout.decode()


def test_a_conflict_names_the_file_and_unify_resolves_it(run, query, tmp_path):
    put(tmp_path / "a.parquet", n=[1])
    put(tmp_path / "b.parquet", n=[1.5], more=["x"])
    message = run("nock", "query", tmp_path, code=1).stderr.decode()
    assert f"{tmp_path}/b.parquet: its schema is not that of {tmp_path}/a.parquet" in message
    assert query(".", "--unify").to_pydict() == {"n": [1, 1.5], "more": [None, "x"]}
    put(tmp_path / "c.parquet", n=[2**53 + 1])
    assert b"c.parquet" in run("nock", "query", tmp_path, "--unify", code=1).stderr


def test_many_files_keep_their_order_and_a_fault_waits_its_turn(run, query, tmp_path):
    for number in range(150):
        put(tmp_path / f"{number:03}.arrow", n=[number])
    put(tmp_path / "150.bad")
    for threads in 1, 4:
        found = query(".", "--limit", 150, "--set", f"threads={threads}")
        assert found["n"].to_pylist() == list(range(150))
    assert b"150.bad" in run("nock", "query", tmp_path, code=1).stderr


def test_count_reads_no_column(query, tmp_path):
    put(tmp_path / "a.parquet", n=range(1000))
    content = (tmp_path / "a.parquet").read_bytes()
    (tmp_path / "a.parquet").write_bytes(content[:4] + bytes(500) + content[504:])
    assert query("a.parquet", "--agg", "count(*)")[0].to_pylist() == [1000]


def test_inspect_shows_a_parquet_files_layout(run, tmp_path):
    table = pa.table({"n": [3, None, 1, 9, 5], "s": [{"t": "\x1b[2J"}] * 5})
    path = tmp_path / "a.parquet"
    pyarrow.parquet.write_table(table, path, 3, compression="gzip", write_page_index=True)
    chunks = [pyarrow.parquet.read_metadata(path).row_group(i).column(0) for i in range(2)]

    shown = lines(run("nock", "inspect", path))
    assert shown[0].startswith(f"{path}: parquet, 5 rows, 2 row groups, 2 columns")
    assert shown[5].split() == [
        "n", "INT64", "GZIP", "PLAIN", "RLE", "RLE_DICTIONARY",
        str(sum(each.total_compressed_size for each in chunks)), "B",
        str(sum(each.total_uncompressed_size for each in chunks)), "B", "1", "1", "9", "pages",
    ]  # fmt: skip
    assert r"\x1b[2J" in shown[6]
    assert [line.split()[:2] for line in shown[-2:]] == [["0", "3"], ["1", "2"]]

    assert lines(run("nock", "inspect", path, "--column", "N"))[-1].split()[-3:-1] == ["5", "9"]
    assert "s.t: BYTE_ARRAY, String" in lines(run("nock", "inspect", path, "--column", "s"))
    assert "batch 0" in lines(run("nock", "inspect", path, "--batch", 0))[0]
    run("nock", "inspect", path, "--column", "absent", code=2)


def test_inspect_takes_every_public_file(run, corpus, full):
    for path in sorted((corpus / "parquet" / "data").glob("*.parquet"))[:: 1 if full else 8]:
        assert "row group" in lines(run("nock", "inspect", path))[0]


def read_until(terminal, pattern):
    shown = b""
    while not re.search(pattern, shown):
        shown += os.read(terminal, 1000)
    return shown


def test_a_long_conversion_shows_progress_and_wipes_it(start):
    ours, theirs = pty.openpty()
    tty.setraw(theirs)
    process = start("nock", "convert", FLIGHTS, "-f", "csv", stdout=subprocess.PIPE, stderr=theirs)
    os.close(theirs)
    read_until(ours, rb"\r *\d+% \[#+-*\] [\d.]+ .iB of [\d.]+ .iB")
    assert process.stdout.read().count(b"\n") == len(read(FLIGHTS)) + 1
    read_until(ours, rb"\r +\r$")
    os.close(ours)
    assert process.wait(60) == 0


def test_there_is_no_progress_off_a_terminal(start, tmp_path):
    process = start("nock", "convert", "-", "-o", tmp_path / "a.csv", stdin=subprocess.PIPE)
    time.sleep(0.8)
    assert process.communicate(to_bytes({"n": [1]}, stream=True))[1] == b""
    assert process.returncode == 0


def test_a_stray_file_suggests_a_pattern(run, query, tmp_path):
    put(tmp_path / "k=1/a.parquet", n=[1])
    (tmp_path / "README.md").write_text("Sales\n")
    message = run("nock", "head", tmp_path, code=1).stderr.decode()
    assert "README.md" in message and "**/*.parquet" in message and "unify" not in message
    assert query(f"{tmp_path}/**/*.parquet").to_pydict() == {"n": [1], "k": [1]}


def test_an_output_inside_the_folder_is_not_read_again(run, query, tmp_path):
    put(tmp_path / "g/a.parquet", n=[1, 2])
    words = ["nock", "convert", "g", "-o", "g/all.parquet"]
    run(*words, cwd=tmp_path)
    assert b"would come again" in run(*words, cwd=tmp_path, code=2).stderr
    run("nock", "convert", "g/all.parquet", "g/a.parquet", "-o", "g/all.parquet", cwd=tmp_path)
    assert query("g/all.parquet")["n"].to_pylist() == [1, 2, 1, 2]


def test_names_that_differ_in_case_are_named_as_the_cause(run, tmp_path):
    put(tmp_path / "a.parquet", id=[1])
    put(tmp_path / "b.parquet", ID=[2])
    assert (
        b'"ID", whose name differs only in letter case'
        in run("nock", "query", tmp_path, code=1).stderr
    )
