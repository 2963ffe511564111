"""200 batches of 1 MiB from one thread to another: as columns, through two codecs that take a
record at a time (tagged varints, and a copy of the struct), and as bare bytes with no frames,
checksums or validation. Over a Unix socket the first three go through the channel's shared ring."""

import ctypes
import socket

from harness import Row
from paths import BUILD_DIR

BATCHES = 200
PEERS = {1: "varints", 2: "copies"}


def tcp_pair():
    with socket.create_server(("127.0.0.1", 0)) as server:
        ends = socket.create_connection(server.getsockname()), server.accept()[0]
    for end in ends:
        end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return ends


def transfer(connect):
    flow = ctypes.CDLL(str(BUILD_DIR / "lib" / "libchannel_flow.so")).channel_flow
    flow.argtypes = (ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_int64)
    flow.restype = ctypes.c_int64

    def run(way):
        if not connect:
            return flow(way, -1, -1, BATCHES)
        sender, receiver = connect()
        with sender, receiver:
            return flow(way, sender.fileno(), receiver.fileno(), BATCHES)

    peers = {name: lambda way=way: run(way) for way, name in PEERS.items()}
    if connect:
        peers["raw socket"] = lambda: run(3)
    return Row(lambda: run(0), others=peers)


ROWS = {
    "over TCP on loopback": lambda: transfer(tcp_pair),
    "over a Unix socket": lambda: transfer(socket.socketpair),
    "in process": lambda: transfer(None),
}
