"""Both ends of a channel, against peers written from docs/data-plane.md. Some misbehave."""

import contextlib
import fcntl
import itertools
import mmap
import os
import random
import resource
import socket
import struct
import subprocess
import time
import zlib
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest

HELLO, DATA, UNIT, WATERMARK, BARRIER, IDLE, CLOSE, CREDIT, SHARED, FREED = range(1, 11)
RING = 2 << 20
HEADER = struct.Struct("<2sBBIqI")
END_MARKER = b"\xff\xff\xff\xff\0\0\0\0"
BATCH = pa.record_batch({"n": [1, None, 3], "s": ["a", "bé", None]})
SCHEMA = BATCH.schema.serialize().to_pybytes()
ROWS = BATCH.serialize().to_pybytes()
GREETING = [(HELLO, b""), (DATA, SCHEMA), (UNIT, 0)]
ENDING = [(DATA, END_MARKER), (CLOSE, 0)]


def frame(sequence, kind, content, version=1):
    payload = content if isinstance(content, bytes) else b""
    value = len(content) if isinstance(content, bytes) else content
    header = HEADER.pack(b"NK", version, kind, sequence, value, zlib.crc32(payload))
    return header + struct.pack("<I", zlib.crc32(header)) + (b"" if kind == SHARED else payload)


def wire(frames):
    return b"".join(frame(sequence, *each) for sequence, each in enumerate(frames))


def receive(server, credit):
    """Gives the frames that one sender sends, after granting it `credit`."""
    frames = []
    with contextlib.suppress(OSError), server.accept()[0] as peer, peer.makefile("rb") as stream:
        peer.sendall(credit)
        while header := stream.read(24):
            _, _, kind, sequence, value, _ = HEADER.unpack(header[:20])
            content = stream.read(value) if kind in (HELLO, DATA) else value
            assert frame(len(frames), kind, content)[:24] == header, sequence
            frames.append((kind, content))
            if kind == CLOSE:
                peer.sendall(frame(1, CLOSE, 0))
    return frames


@pytest.fixture
def relayed(start):
    """Lets `send` talk to a relay, and gives what came out of it, its error and its peak memory."""

    def run(send, options="timeout=20", credit=None):
        with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor() as pool:
            onward = f"tcp://127.0.0.1:{server.getsockname()[1]}"
            words = "tcp://127.0.0.1:0", onward, options
            relay = start("channel_relay", *words, stdout=subprocess.PIPE, text=True)
            port = int(relay.stdout.readline().rpartition(":")[2])
            received = pool.submit(receive, server, credit or frame(0, CREDIT, 1 << 40))
            with socket.create_connection(("127.0.0.1", port)) as peer:
                with contextlib.suppress(OSError):
                    send(peer)
                peak, error = relay.communicate(timeout=60)
            server.shutdown(socket.SHUT_RDWR)
            assert relay.returncode == (1 if error else 0), error
            return received.result(), error, int(peak)

    return run


def sending(data):
    def send(peer):
        peer.sendall(data)
        peer.shutdown(socket.SHUT_WR)

    return send


def test_the_payloads_are_an_ipc_stream(relayed):
    large = pa.record_batch({"n": range(100_000), "s": ["x"] * 100_000})
    halves = [(DATA, ROWS[:13]), (DATA, ROWS[13:]), (UNIT, 0)]
    signals = [(WATERMARK, -5), (BARRIER, 7), (IDLE, 0)]
    rest = [(DATA, large.serialize().to_pybytes()), (UNIT, 0)]
    frames, error, _ = relayed(sending(wire(GREETING + halves + signals + rest + ENDING)))

    assert error == ""
    stream = b"".join(content for kind, content in frames if kind == DATA)
    assert list(pa.ipc.open_stream(stream)) == [BATCH, large]
    assert stream.endswith(END_MARKER)
    others = [each for each in frames if each[0] != DATA]
    assert others == [(HELLO, b""), (UNIT, 0), (UNIT, 0), *signals, (UNIT, 0), (CLOSE, 0)]


def test_no_cut_or_changed_byte_passes(relayed, full):
    whole = wire([*GREETING, (DATA, ROWS), (UNIT, 0), (WATERMARK, 1), *ENDING])
    places = range(len(whole))
    for place in places if full else random.Random(1).sample(places, 12):
        changed = whole[:place] + bytes([whole[place] ^ 1 << place % 8]) + whole[place + 1 :]
        for data, words in ((whole[:place], "cut before"), (changed, "corrupt")):
            frames, error, _ = relayed(sending(data))
            assert words in error, place
            assert (CLOSE, 0) not in frames


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n", "not a channel"),
        (frame(0, HELLO, b"", version=2), "version 2"),
        (frame(0, HELLO, b"") + frame(2, DATA, SCHEMA), "in place of frame 1"),
        (wire([(DATA, SCHEMA)]), "cannot come here"),
        (wire([(HELLO, 1 << 40)]), "a token holds"),
        (wire([(HELLO, b""), (DATA, 1 << 30)]), "max_metadata_bytes"),
        (wire([*GREETING, (DATA, 1 << 62)]), "max_frame_bytes"),
        (wire([*GREETING, (DATA, -1)]), "cannot come here"),
        (wire([*GREETING, (99, 0)]), "cannot come here"),
        (wire([*GREETING, (SHARED, bytes(8))]), "cannot come here"),
        (wire([*GREETING, (CLOSE, 0)]), "cannot come here"),
        (wire([*GREETING, (DATA, ROWS), (CLOSE, 0)]), "cannot come here"),
        (wire([*GREETING, (DATA, END_MARKER), (UNIT, 0)]), "cannot come here"),
        (wire([*GREETING, (DATA, ROWS), (BARRIER, 1)]), "cannot come here"),
        (wire([*GREETING, (BARRIER, 2), (BARRIER, 2)]), "must be above 2"),
        (wire([*GREETING, (DATA, ROWS + ROWS), (UNIT, 0)]), "bytes follow"),
        (wire([*GREETING, (DATA, ROWS[:-8]), (UNIT, 0)]), "cut short"),
        (wire([*GREETING, (DATA, ROWS.replace("é".encode(), b"\xff\xff")), (UNIT, 0)]), "UTF-8"),
        (wire([*GREETING, (DATA, (1 << 31) - 1)]) + bytes(1000), "cut before"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_sender_is_refused_in_little_memory(relayed, data, words):
    frames, error, peak = relayed(sending(data))
    assert words in error
    assert peak < 1 << 20
    assert (CLOSE, 0) not in frames


def trickle(peer):
    peer.sendall(wire([*GREETING, (DATA, 1 << 30)]))
    while True:
        peer.sendall(b"x")
        time.sleep(0.01)


@pytest.mark.parametrize(
    ("send", "words"),
    [
        (lambda peer: None, "the schema"),
        (lambda peer: peer.sendall(wire(GREETING)), "its next event"),
        (lambda peer: peer.sendall(wire([*GREETING, (IDLE, 0), (DATA, 9)])), "its next event"),
        (trickle, "its next event"),
    ],
)
def test_a_silent_or_slow_sender_runs_out_of_time(relayed, send, words):
    _, error, peak = relayed(send, "timeout=0.5")
    assert f"waiting for {words} took longer" in error
    assert peak < 1 << 20


@pytest.mark.parametrize(
    ("credit", "words", "batches"),
    [
        (frame(0, CREDIT, 1), "waiting for credit", 1),
        (frame(0, CREDIT, -1), "cannot come here", 0),
        (frame(0, FREED, 1), "cannot come here", 0),
        (bytes(24), "corrupt", 0),
    ],
    ids=["stingy", "negative", "frees", "garbage"],
)
def test_a_wrong_receiver_stops_the_sender(relayed, credit, words, batches):
    flood = wire(GREETING + [(DATA, ROWS), (UNIT, 0)] * 5000)
    frames, error, peak = relayed(sending(flood), credit=credit)
    assert words in error
    assert frames.count((UNIT, 0)) == 1 + batches
    assert peak < 1 << 20


LARGE = pa.record_batch({"n": range(300_000), "s": [str(row) for row in range(300_000)]})
LARGE_ROWS = LARGE.serialize().to_pybytes()


class UnixPeer:
    """One end of a Unix socket, which may have a ring."""

    def __init__(self, connection):
        self.socket = connection
        self.socket.settimeout(60)
        self.sequence = itertools.count()
        self.ring = None
        self.place = 0

    def send(self, *frames):
        self.socket.sendall(b"".join(frame(next(self.sequence), *each) for each in frames))

    def advance(self, size):
        start, self.place = self.place, (self.place + size) % RING
        return slice(start, start + size)

    def share(self, data):
        while data:
            piece = data[: min(300_001, RING - self.place)]
            data = data[len(piece) :]
            self.ring[self.advance(len(piece))] = piece
            self.send((SHARED, piece))

    def frames(self):
        with self.socket.makefile("rb") as stream:
            while header := stream.read(24):
                _, _, kind, sequence, content, _ = HEADER.unpack(header[:20])
                if kind == SHARED:
                    content = self.ring[self.advance(content)]
                elif kind in (HELLO, DATA):
                    content = stream.read(content)
                assert frame(sequence, kind, content)[:24] == header
                yield kind, content


@pytest.fixture
def unix_relay(start, tmp_path_factory):
    """Starts a relay, and gives it with the peers before and after it, once it has the schema."""
    folder = tmp_path_factory.mktemp("unix")
    with contextlib.ExitStack() as stack:

        def connect(longest_file=None):
            server, client = (stack.enter_context(socket.socket(socket.AF_UNIX)) for _ in range(2))
            server.bind(f"{folder}/to")
            server.listen()
            words = f"unix:{folder}/from", f"unix:{folder}/to", "timeout=20"
            relay = start("channel_relay", *words, stdout=subprocess.PIPE, text=True)
            relay.stdout.readline()
            if longest_file:
                resource.prlimit(relay.pid, resource.RLIMIT_FSIZE, (longest_file, longest_file))
            client.connect(f"{folder}/from")
            sender = UnixPeer(client)
            sender.send(*GREETING)
            credit, offered, _, _ = socket.recv_fds(client, 24, 1)
            assert credit == frame(0, CREDIT, 8 << 20)
            for descriptor in offered:
                with open(descriptor, "r+b") as file:
                    sender.ring = mmap.mmap(descriptor, 0)
                    with pytest.raises(PermissionError):
                        file.truncate(0)
            return relay, sender, UnixPeer(stack.enter_context(server.accept()[0]))

        yield connect


def offer_ring(receiver, size=RING, seals=fcntl.F_SEAL_SHRINK):
    with open(os.memfd_create("ring", os.MFD_ALLOW_SEALING), "r+b") as file:
        file.truncate(size)
        receiver.ring = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        fcntl.fcntl(file, fcntl.F_ADD_SEALS, seals)
        credit = frame(next(receiver.sequence), CREDIT, 1 << 40)
        socket.send_fds(receiver.socket, [credit], [file.fileno()])


def stream_at(receiver):
    """The batches that come, and how many of their bytes came through the ring."""
    payloads = []
    for kind, content in receiver.frames():
        if kind in (DATA, SHARED):
            payloads.append((kind, content))
        if kind == SHARED:
            receiver.send((FREED, len(content)))
        if kind == CLOSE:
            receiver.send((CLOSE, 0))
    batches = list(pa.ipc.open_stream(b"".join(content for _, content in payloads)))
    return batches, sum(len(content) for kind, content in payloads if kind == SHARED)


@pytest.mark.parametrize(
    ("offer", "is_used"),
    [({}, True), ({"size": 4096}, False), ({"seals": 0}, False)],
    ids=["sound", "short", "unsealed"],
)
def test_only_a_sound_ring_carries_the_stream(unix_relay, offer, is_used):
    relay, sender, receiver = unix_relay()
    offer_ring(receiver, **offer)
    answers = sender.frames()
    for start in range(0, len(LARGE_ROWS), RING // 2):
        piece = LARGE_ROWS[start : start + RING // 2]
        sender.share(piece)
        if len(piece) == RING // 2:
            assert next(answers) == (FREED, RING // 2)
    sender.send((UNIT, 0), (DATA, ROWS), (UNIT, 0), *ENDING)

    batches, shared = stream_at(receiver)
    assert relay.communicate(timeout=60)[1] == ""
    assert batches == [LARGE, BATCH]
    assert shared > 2 * RING if is_used else shared == 0


def test_a_limit_on_file_size_only_leaves_out_the_ring(unix_relay):
    relay, sender, receiver = unix_relay(longest_file=RING - 1)
    assert sender.ring is None
    receiver.send((CREDIT, 1))
    sender.send((DATA, ROWS), (UNIT, 0), *ENDING)
    assert stream_at(receiver) == ([BATCH], 0)
    assert relay.wait(60) == 0


@pytest.mark.parametrize(
    ("frames", "words"),
    [
        ([(SHARED, b"not what is there")], "checksum is wrong"),
        ([(SHARED, bytes(8)), (SHARED, RING - 7)], "cannot come here"),
        ([(SHARED, -1)], "cannot come here"),
        ([(SHARED, bytes(8)), (BARRIER, 1)], "cannot come here"),
        ([(FREED, 1)], "cannot come here"),
    ],
)
def test_a_wrong_use_of_the_ring_is_refused(unix_relay, frames, words):
    relay, sender, _ = unix_relay()
    sender.send(*frames)
    assert words in relay.communicate(timeout=60)[1]


def test_a_ring_that_is_never_freed_stops_the_sender(unix_relay):
    relay, sender, receiver = unix_relay()
    offer_ring(receiver)
    sender.send((DATA, LARGE_ROWS), (UNIT, 0))
    assert sum(len(content) for kind, content in receiver.frames() if kind == SHARED) == RING
    assert "waiting for the peer to read took longer" in relay.communicate(timeout=60)[1]
