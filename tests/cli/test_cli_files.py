"""schema, head, validate and convert on good, damaged and foreign files; pipes and signals."""

import csv
import datetime
import decimal
import io
import os
import resource
import select
import signal
import time
from subprocess import PIPE

import pyarrow as pa
import pyarrow.csv
import pytest
from cli_files import FLIGHTS, damage, int32s, lines, read, to_bytes, write

READING = [
    ["head", "-n", "99999"],
    ["validate"],
    ["query", "--agg", "max(s)"],
    ["convert", "--format", "csv"],
    ["diff", FLIGHTS],
]
WORDS = {"s": ["one", "two", "three", "four"]}


def test_schema_shows_types_and_metadata(run, tmp_path):
    schema = pa.schema([pa.field("id", pa.int32(), False), ("at", pa.timestamp("ms", "UTC"))])
    path = write(tmp_path / "a.arrow", schema.with_metadata({"origin": "test"}).empty_table())
    shown = lines(run("nock", "schema", path))
    assert shown[:2] == ["id: int32 not null", "at: timestamp[ms, tz=UTC]"]
    assert "origin" in shown[-1] and "test" in shown[-1]


def test_head_takes_rows_across_batches(run, tmp_path):
    path = write(tmp_path / "a.arrows", {"n": range(50), "s": ["x", None] * 25}, batch_rows=3)
    assert lines(run("nock", "head", path, "-n", 2)) == ["n  s", "-  ----", "0  x", "1  null"]
    assert len(lines(run("nock", "head", path))) == 12
    assert len(lines(run("nock", "head", path, "-n", 99))) == 52
    assert lines(run("nock", "head", path, "-n", 0, "--format", "csv")) == ["n,s"]


@pytest.mark.parametrize("stream", [False, True])
def test_content_decides_the_input_format(run, tmp_path, stream):
    content = to_bytes(WORDS, stream=stream)
    path = tmp_path / "misnamed.csv"
    path.write_bytes(content)
    expected = b"s\none\ntwo\nthree\nfour\n"
    assert run("nock", "head", path, "-f", "csv").stdout == expected
    assert run("nock", "head", "-", "-f", "csv", input=content).stdout == expected
    with path.open("rb") as redirected:
        assert run("nock", "head", "-", "-f", "csv", stdin=redirected).stdout == expected


@pytest.mark.parametrize("compression", ["none", "lz4", "ZSTD"])
@pytest.mark.parametrize("name", ["out.arrow", "OUT.ARROWS"])
def test_convert_keeps_rows_and_schema(run, tmp_path, name, compression):
    run("nock", "convert", FLIGHTS, "-o", tmp_path / name, "--compression", compression)
    content = (tmp_path / name).read_bytes()
    assert content.startswith(b"ARROW1") == (name == "out.arrow")
    assert (len(content) > 1_000_000) == (compression == "none")
    assert read(content).equals(read(FLIGHTS), check_metadata=True)


def test_csv_reads_back_as_the_same_table(run):
    expected = read(FLIGHTS)
    text = run("nock", "convert", FLIGHTS, "-f", "csv", "--option", "delimiter=;").stdout
    found = pyarrow.csv.read_csv(
        io.BytesIO(text),
        parse_options=pyarrow.csv.ParseOptions(delimiter=";"),
        convert_options=pyarrow.csv.ConvertOptions(strings_can_be_null=True),
    )
    assert found.equals(expected)


def test_csv_values_are_exact(run):
    table = {
        "float": [0.1 + 0.2],
        "decimal": [decimal.Decimal("-12345678901234567890.10")],
        "day": [datetime.date(2013, 6, 1)],
        "text": ['a "b",\r\nc\x1b'],
        "list": [["x,y", None]],
    }
    text = run("nock", "convert", "-", "-f", "csv", input=to_bytes(table)).stdout.decode()
    assert list(csv.reader(io.StringIO(text, newline="")))[1] == [
        "0.30000000000000004",
        "-12345678901234567890.10",
        "2013-06-01",
        'a "b",\r\nc\x1b',
        '["x,y",null]',
    ]


def test_a_file_can_be_converted_onto_itself(run, tmp_path):
    path = write(tmp_path / "a.arrow", read(FLIGHTS))
    path.chmod(0o640)
    run("nock", "convert", path, "-o", path, "--compression", "zstd")
    assert read(path).equals(read(FLIGHTS))
    assert path.stat().st_mode & 0o777 == 0o640
    assert list(tmp_path.iterdir()) == [path]


def test_validate_says_what_it_checked(run, tmp_path):
    path = write(tmp_path / "a.arrows", WORDS, batch_rows=3)
    shown = lines(run("nock", "validate", path, "--level", "Safe"))
    assert shown[0] == f"{path}: valid arrows, 4 rows, 1 column, 2 batches"
    assert [line.split()[0] for line in shown[2:]] == ["structure", "safe"]


def test_each_level_finds_its_own_faults(run, tmp_path):
    not_utf8 = damage(write(tmp_path / "a.arrow", WORDS), b"three", b"thr\xffe")
    run("nock", "validate", not_utf8, "--level", "structure")
    assert 'column "s", row 2' in run("nock", "validate", not_utf8, code=1).stderr.decode()

    times = pa.array([1, 90_000], pa.int32()).view(pa.time32("s"))
    late = write(tmp_path / "b.arrow", {"t": times})
    run("nock", "validate", late, "--level", "safe")
    result = run("nock", "validate", late, FLIGHTS, not_utf8, code=1)
    assert len(result.stderr.splitlines()) == 2
    assert "flights.arrow: valid" in lines(result)[0]


@pytest.mark.parametrize("words", READING, ids=lambda words: words[0])
def test_bad_data_exits_1_and_says_where(run, tmp_path, words):
    offsets = damage(write(tmp_path / "a.arrow", WORDS), int32s(3, 6, 11), int32s(3, 99, 11))
    cut_file = tmp_path / "cut.arrow"
    cut_file.write_bytes(to_bytes(WORDS)[:-30])
    cut_stream = tmp_path / "cut.arrows"
    cut_stream.write_bytes(to_bytes(WORDS, stream=True)[:-20])
    for path in offsets, cut_file, cut_stream:
        assert run("nock", *words, path, code=1).stderr.decode().startswith(f"nock: {path}: ")


@pytest.mark.parametrize("words", READING[:-1], ids=lambda words: words[0])
def test_nothing_after_the_end_of_a_stream_is_lost_in_silence(run, tmp_path, words):
    stream = to_bytes(WORDS, stream=True, batch_rows=2)
    last_batch = stream.rindex(b"\xff" * 4, 0, -8)
    blanked = stream[:last_batch] + bytes(8) + stream[last_batch + 8 :]
    path = tmp_path / "a.arrows"
    for content in stream * 2, stream + bytes(100_000) + b"x", blanked:
        path.write_bytes(content)
        assert b"but more follows" in run("nock", *words, path, code=1).stderr
        assert b"but more follows" in run("nock", *words, "-", input=content, code=1).stderr
    padded = run("nock", *words, "-", input=stream + bytes(100_000))
    assert padded.stdout == run("nock", *words, "-", input=stream).stdout


@pytest.mark.parametrize("verb", ["schema", "head", "validate", "query", "inspect"])
def test_what_cannot_be_read_exits_1(run, tmp_path, verb):
    for content in b"", b"\1\2\3\n", b"PAR1" + bytes(100) + b"PAR1":
        message = run("nock", verb, "-", input=content, code=1).stderr
        assert message.startswith(b"nock: standard input: ")
    assert b"No such file" in run("nock", verb, tmp_path / "absent", code=1).stderr
    assert b"no file of data in this folder" in run("nock", verb, tmp_path, code=1).stderr


@pytest.fixture
def old_file(tmp_path):
    """An output that exists already, and must be whole and alone in its folder afterwards."""
    path = tmp_path / "out.csv"
    path.write_text("old")
    yield path
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"


def test_bad_input_leaves_the_old_file(run, old_file):
    content = to_bytes(read(FLIGHTS), stream=True, batch_rows=500)[:-1000]
    run("nock", "convert", "-", "-o", old_file, input=content, code=1)


def test_a_failed_write_leaves_the_old_file(run, old_file):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))

    result = run("nock", "convert", FLIGHTS, "-o", old_file, code=1, preexec_fn=limit_file_size)
    assert b"File too large" in result.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("input_ends", [False, True])
def test_an_interrupt_leaves_the_old_file(start, old_file, number, input_ends):
    def restore_signal():
        signal.signal(number, signal.SIG_DFL)

    process = start("nock", "convert", "-", "-o", old_file, stdin=PIPE, preexec_fn=restore_signal)
    process.stdin.write(to_bytes(WORDS, stream=True)[:-8])
    process.stdin.flush()
    deadline = time.monotonic() + 60
    while len(os.listdir(old_file.parent)) < 2:
        assert time.monotonic() < deadline
        time.sleep(0.01)
    process.send_signal(number)
    if input_ends:
        process.stdin.close()
    assert process.wait(60) == -number
    assert process.stderr.read() == b""


def test_a_bus_error_leaves_no_temporary(start, old_file):
    process = start("nock", "convert", "-", "-o", old_file, stdin=PIPE)
    # Far more than a pipe holds, so the output is open once this has been taken.
    process.stdin.write(to_bytes({"n": pa.arange(0, 10**6)}, stream=True, batch_rows=10**4)[:-8])
    process.stdin.flush()
    assert len(os.listdir(old_file.parent)) == 2
    # What the system sends when a mapped file has been cut short.
    process.send_signal(signal.SIGBUS)
    assert process.wait(60) == 1
    assert b"--no-mmap" in process.stderr.read()
    assert os.listdir(old_file.parent) == [old_file.name]


@pytest.mark.parametrize(
    "words",
    [["query"], ["convert", "-f", "csv"], ["convert", "-f", "arrow"], ["schema"], ["inspect"]],
    ids=" ".join,
)
def test_a_closed_pipe_ends_quietly_and_a_full_disk_does_not(run, words):
    reading, writing = os.pipe()
    os.close(reading)
    assert run("nock", *words, FLIGHTS, stdout=writing).stderr == b""
    os.close(writing)
    with open("/dev/full", "wb") as full:
        assert b"No space left" in run("nock", *words, FLIGHTS, stdout=full, code=1).stderr


def test_rows_of_a_live_stream_come_out_as_they_arrive(start):
    words = ["query", "-", "--where", "n > 1", "--limit", 3, "--format", "csv"]
    process = start("nock", *words, stdin=PIPE, stdout=PIPE, bufsize=0)
    batch = pa.record_batch({"n": [1, 2, 3]})
    writer = pa.ipc.new_stream(process.stdin, batch.schema)
    writer.write_batch(batch)
    assert select.select([process.stdout], [], [], 60)[0]
    assert process.stdout.read(100) == b"n\n2\n3\n"
    writer.write_batch(batch)
    assert process.wait(60) == 0
    assert process.stdout.read(100) == b"2\n"


def test_every_verb_takes_the_public_test_files(run, corpus, full, tmp_path):
    paths = sorted((corpus / "arrow-ipc").rglob("*.stream"))
    assert paths
    for path in paths if full else paths[::7]:
        copy = tmp_path / "copy.arrow"
        run("nock", "convert", path, "-o", copy)
        run("nock", "diff", path, copy, "--metadata")
        run("nock", "head", path).stdout.decode()
        run("nock", "validate", path, "--level", "safe")


def test_numbers_are_quoted_when_they_hold_the_delimiter(run):
    words = ["convert", "-", "-f", "csv", "--option", "delimiter=-"]
    assert lines(run("nock", *words, input=to_bytes({"a": [-1], "b": [2]})))[1] == '"-1"-2'
