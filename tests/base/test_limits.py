"""Each limit at each entrance, under a cap on memory and on processor time.

Work past the first cap raises MemoryError, and work past the second ends the process.
"""

import contextlib
import io
import resource
import struct
import sys
import time

import numpy as np
import pyarrow as pa
import pytest

import nock

MIB = 1 << 20
DEFAULTS = {
    "memory_limit": sys.maxsize,
    "max_nesting": 64,
    "max_metadata_bytes": 64 * MIB,
    "max_frame_bytes": 2048 * MIB,
    "max_record_bytes": 256 * MIB,
}
CPU_SECONDS = 120


@pytest.fixture(autouse=True)
def capped_time():
    before = resource.getrlimit(resource.RLIMIT_CPU)
    resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + CPU_SECONDS, before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_CPU, before)


@contextlib.contextmanager
def limits(memory=None, **values):
    """`memory` is in MiB, on top of what is in use."""
    if memory:
        values["memory_limit"] = nock.total_allocated_bytes() + memory * MIB
    try:
        for name, value in values.items():
            nock.set_limit(name, value)
        yield
    finally:
        for name in values:
            nock.set_limit(name, DEFAULTS[name])


@contextlib.contextmanager
def refused(limit, memory=4, **values):
    with limits(memory, **values), pytest.raises(ValueError, match=limit):
        yield


class Pipe(io.RawIOBase):
    """`head`, then `size` bytes of `filler`, then `tail`. It counts what is taken."""

    def __init__(self, head, filler=b"x", size=0, tail=b""):
        self.parts = iter([head, *[filler * MIB] * (size // MIB), filler * (size % MIB), tail])
        self.rest = memoryview(b"")
        self.taken = 0

    def readable(self):
        return True

    def readinto(self, buffer):
        while not self.rest and (part := next(self.parts, None)) is not None:
            self.rest = memoryview(part)
        count = min(len(buffer), len(self.rest))
        buffer[:count], self.rest = self.rest[:count], self.rest[count:]
        self.taken += count
        return count


def written(kind, table, **options):
    sink = io.BytesIO()
    if kind == "parquet":
        nock.parquet.write_table(table, sink, **options)
    else:
        new = nock.ipc.new_file if kind == "file" else nock.ipc.new_stream
        with new(sink, table.schema, options=nock.ipc.IpcWriteOptions(**options)) as writer:
            writer.write_table(table)
    return sink.getvalue()


def read(kind, source):
    if kind == "parquet":
        return nock.parquet.read_table(source)
    return (nock.ipc.open_file if kind == "file" else nock.ipc.open_stream)(source).read_all()


BINARY = ["stream", "file", "parquet"]


def test_the_cap_on_memory_holds_and_can_be_lifted():
    with limits(memory=1), pytest.raises(MemoryError, match="memory_limit"):
        nock.compute.random(MIB)
    with limits(memory_limit=1), pytest.raises(MemoryError, match="memory_limit"):
        nock.compute.random(1)
    assert len(nock.compute.random(MIB)) == MIB


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [("threads", 1, "they are memory_limit"), ("max_nesting", 1025, "from 1 to 1024")],
)
def test_a_wrong_limit_is_refused(name, value, words):
    with pytest.raises(ValueError, match=words):
        nock.set_limit(name, value)


# Nesting. Each entrance takes a depth, and gives what to run under the limit.


def nested(depth, wrap=lambda inner: [inner], inner=1):
    for _ in range(depth):
        inner = wrap(inner)
    return inner


def deep_table(depth, wrap=lambda inner: [inner]):
    with limits(max_nesting=1024):
        return nock.table({"c": [nested(depth, wrap)]})


def through_file(kind, **options):
    def prepare(depth):
        table = deep_table(depth)
        with limits(max_nesting=1024):
            data = written(kind, table, **options)
        return lambda: read(kind, data)

    return prepare


def through_c_data(depth):
    foreign = nested(depth, pa.list_, pa.int8())
    return lambda: nock.field(pa.field("c", foreign))


def through_type_text(depth):
    return lambda: nock._core.parse_type("list<" * depth + "int8" + ">" * depth)


def through_json(opening, closing):
    def prepare(depth):
        data = b'{"c": ' + opening * depth + b"1" + closing * depth + b"}"
        return lambda: nock.json.read_json(io.BytesIO(data))

    return prepare


def through_python(wrap):
    def prepare(depth):
        value = nested(depth, wrap)
        return lambda: nock.array([value])

    return prepare


# With the greatest depth that can be made for it.
ENTRANCES = {
    "types": (lambda depth: lambda: nested(depth, nock.list_, nock.int8()), 100_000),
    "type text": (through_type_text, 100_000),
    "C Data": (through_c_data, 1000),
    "IPC stream": (through_file("stream"), 1000),
    "IPC file": (through_file("file"), 1000),
    "Parquet": (through_file("parquet"), 120),
    "Parquet alone": (through_file("parquet", store_schema=False), 120),
    "JSON arrays": (through_json(b"[", b"]"), 100_000),
    "JSON objects": (through_json(b'{"a":', b"}"), 100_000),
    "Python lists": (through_python(lambda inner: [inner]), 100_000),
    "Python dicts": (through_python(lambda inner: {"a": inner}), 100_000),
}


@pytest.mark.parametrize("name", ENTRANCES)
def test_nesting(name):
    prepare, deepest = ENTRANCES[name]
    at_limit, past_limit, far_past = prepare(64), prepare(65), prepare(deepest)
    with limits(memory=16):
        at_limit()
    for enter in past_limit, far_past:
        with refused("max_nesting", memory=16):
            enter()
    with refused("max_nesting", memory=16, max_nesting=63):
        at_limit()
    with limits(memory=16, max_nesting=65):
        past_limit()


def test_a_value_that_holds_itself_is_refused():
    value = []
    value += [value, value]
    with limits(memory=4), pytest.raises(nock.ArrowInvalid, match="max_nesting"):
        nock.array([value])


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("(", ")"),
        ("abs(", ")"),
        ("- ", ""),
        ("case when true then ", " end"),
        ("cast(", " as int8)"),
    ],
)
def test_nesting_of_expressions(run, opening, closing):
    def query(depth, *settings, code=0):
        words = ["query", "-", "--select", f"{opening * depth}n{closing * depth}"]
        settings = [
            word for each in ("memory_limit=16000000", *settings) for word in ("--set", each)
        ]
        return run("nock", *words, *settings, input=b"n\n1\n", code=code)

    query(64)
    query(1024, "max_nesting=1024")
    for depth in 65, 5000:
        assert b"max_nesting" in query(depth, code=2).stderr


@pytest.mark.parametrize("wrap", [lambda inner: [inner], lambda inner: {"a": inner}])
def test_the_deepest_data_that_can_be_allowed_fits_the_stack(wrap):
    table = deep_table(1024, wrap)
    with limits(memory=64, max_nesting=1024):
        twice = nock.concat_tables([table, table]).combine_chunks()
        twice.validate(full=True)
        assert twice.take([1]).equals(table)
        assert read("stream", written("stream", table)).equals(table)
        assert len(nock.compute.unique(twice["c"])) == 1
        nock.json.write_json(table, text := io.BytesIO())
        assert nock.json.read_json(io.BytesIO(text.getvalue())).equals(table)


# Metadata


def with_metadata(size):
    with limits(max_metadata_bytes=sys.maxsize):
        return nock.table({"n": [1]}, metadata={"k": b"x" * size})


@pytest.mark.parametrize("kind", BINARY)
def test_metadata_in_a_file(kind):
    options = {"store_schema": False} if kind == "parquet" else {}
    table = with_metadata(64 * MIB)
    with limits(max_metadata_bytes=200 * MIB):
        data = written(kind, table, **options)
        assert read(kind, data).num_rows == 1
    with refused("max_metadata_bytes"):
        read(kind, data)
    with refused("max_metadata_bytes", max_metadata_bytes=1000):
        read(kind, written(kind, pa.table({f"c{i}": [1] for i in range(100)})))


def test_metadata_in_memory():
    metadata = {"k": b"x" * 64 * MIB}
    with refused("max_metadata_bytes"):
        nock.schema([], metadata)
    with refused("max_metadata_bytes"):
        nock.schema(pa.schema([], metadata))
    with limits(memory=80):
        nock.schema([], {"k": b"x" * 63 * MIB})


def test_the_names_of_a_text_are_metadata():
    with refused("max_metadata_bytes", memory=16, max_metadata_bytes=1000):
        nock.csv.read_csv(io.BytesIO(b",".join(b"c%d" % i for i in range(1000)) + b"\n"))


DECLARING = {
    "stream": lambda size: struct.pack("<Ii", 0xFFFFFFFF, size) + bytes(64),
    "file": lambda size: b"ARROW1\0\0" + bytes(64) + struct.pack("<i", size) + b"ARROW1",
    "parquet": lambda size: b"PAR1" + bytes(64) + struct.pack("<i", size) + b"PAR1",
}


@pytest.mark.parametrize("kind", BINARY)
@pytest.mark.parametrize("as_source", [bytes, Pipe])
@pytest.mark.parametrize("size", [60 * MIB, 2**31 - 8])
def test_declared_metadata_takes_no_memory_before_it_is_there(kind, as_source, size):
    with limits(memory=4), pytest.raises(ValueError, match="cut short|ends|not fit|max_metadata"):
        read(kind, as_source(DECLARING[kind](size)))


@pytest.mark.parametrize("as_source", [bytes, Pipe])
def test_a_declared_body_takes_no_memory_before_it_is_there(as_source):
    rows = 123_456
    data = written("stream", nock.table({"n": np.zeros(rows, np.int64)}))[:1000]
    for old in rows, 8 * rows:
        assert struct.pack("<q", old) in data
        data = data.replace(struct.pack("<q", old), struct.pack("<q", old << 10))
    with limits(memory=4), pytest.raises(ValueError, match="cut short|ends"):
        read("stream", as_source(data))


# Frames


@pytest.mark.parametrize(
    ("kind", "codec"),
    [(kind, codec) for kind in ("stream", "file") for codec in ("lz4", "zstd")]
    + [("parquet", codec) for codec in ("snappy", "gzip", "brotli", "lz4", "zstd")],
)
def test_a_frame_is_measured_before_it_is_expanded(kind, codec):
    table = nock.table({"s": [b"x" * 8 * MIB]})
    data = written(kind, table, compression=codec)
    with refused("max_frame_bytes", max_frame_bytes=8 * MIB - 1):
        read(kind, data)
    with limits(memory=64, max_frame_bytes=8 * MIB + 100):
        assert read(kind, data).equals(table)


def test_a_frame_of_over_2_gib():
    """A page of Parquet cannot say that it is so large."""
    zeros = pa.table({"n": np.zeros(2**28 + 1, np.int64)})
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="zstd")
    with pa.ipc.new_stream(sink, zeros.schema, options=options) as writer:
        writer.write_table(zeros)
    data = sink.getvalue().to_pybytes()

    with refused(r"max_frame_bytes \(2147483648"):
        read("stream", data)
    with limits(memory=4, max_frame_bytes=2**32), pytest.raises(MemoryError):
        read("stream", data)


# Records

RECORDS = {
    "CSV field": (b"a,b\n1,2\n1,", b"x", b"\n"),
    "CSV quotes": (b'a,b\n1,2\n1,"', b"\n", b'"\n'),
    "CSV header": (b"a,", b"x", b"\n1,2\n"),
    "JSON string": (b'{"a": 1}\n{"b": "', b"x", b'"}\n'),
    "JSON spaces": (b'{"a": 1}\n{"b": ', b" ", b"2}\n"),
}


def read_text(name, source):
    return (nock.csv.read_csv if "CSV" in name else nock.json.read_json)(source)


@pytest.mark.parametrize("name", RECORDS)
def test_a_record_past_a_lowered_limit(name, tmp_path):
    head, filler, tail = RECORDS[name]
    pipe = Pipe(head, filler, 4096 * MIB)
    (path := tmp_path / "rows").write_bytes(head + filler * (2 * MIB + 100) + tail)
    for source in pipe, path:
        with refused("max_record_bytes", memory=48, max_record_bytes=2 * MIB):
            read_text(name, source)
    assert pipe.taken < 32 * MIB
    with limits(memory=64, max_record_bytes=2 * MIB + 200):
        assert read_text(name, path).num_rows > 0


def test_an_endless_header_is_read_only_to_the_limit():
    pipe = Pipe(b"a,", b"x", 4096 * MIB)
    with refused("max_record_bytes", memory=48, max_record_bytes=16 * MIB):
        nock.csv.read_csv(pipe)
    assert pipe.taken <= 17 * MIB


def test_quoted_newlines_take_no_room_as_rows(tmp_path):
    head = b"a,b,c,d\n" + b"1,2,3,x\n" * 100_000
    (path := tmp_path / "rows").write_bytes(head + b'4,5,6,"' + b"\n" * 32 * MIB + b'"\n')
    with limits(memory=6 * 32):
        table = nock.csv.read_csv(path)
    assert table.slice(100_000).to_pylist() == [{"a": 4, "b": 5, "c": 6, "d": "\n" * 32 * MIB}]


@pytest.mark.parametrize("name", RECORDS)
def test_a_record_past_256_mib(name, full):
    if not full and name not in ("CSV quotes", "JSON string"):
        pytest.skip("only in a full run")
    head, filler, tail = RECORDS[name]
    pipe = Pipe(head, filler, 4096 * MIB)
    with refused(r"max_record_bytes \(268435456", memory=4 * 256):
        read_text(name, pipe)
    assert pipe.taken <= (256 + 16) * MIB
    if full and name != "CSV header":
        with limits(memory=8 * 256, max_record_bytes=258 * MIB):
            assert read_text(name, Pipe(head, filler, 257 * MIB, tail)).num_rows == 2
