"""Checks a nock that pip has installed. scripts/check_install.sh runs it with the kind of package,
in a folder that holds flights.arrow and late_flights.py."""

import http.server
import importlib.metadata
import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import nock
import nock.dbapi

MOST_BYTES = 15_000_000
COMMAND = Path(sys.prefix, "bin", "nock")
PACKAGE = Path(nock.__file__).parent.resolve()
FILES = importlib.metadata.files("nock")
# What the manylinux standard lets a wheel expect of the system.
STANDARD = {"libc", "libm", "libdl", "libpthread", "libz", "libexpat", "libstdc++", "libgcc_s"}


def output_of(*command):
    return subprocess.check_output(command, text=True)


def check_main_job():
    where = "dep_delay > 60 and origin = 'JFK'"
    query = ["query", "flights.arrow", "--where", where, "--agg", "count(*)", "--format", "csv"]
    late = int(output_of(COMMAND, *query).split()[-1])
    assert late > 0
    assert int(output_of(sys.executable, "late_flights.py", "flights.arrow").split()[0]) == late
    assert subprocess.run([COMMAND, "no-such-verb"], capture_output=True).returncode == 2
    return late


def check_files(flights):
    for codec in ("zstd", "lz4", "snappy", "gzip", "brotli"):
        nock.parquet.write_table(flights, "flights.parquet", compression=codec)
        assert nock.parquet.read_table("flights.parquet")["carrier"].equals(flights["carrier"])

    Path("app.db").unlink(missing_ok=True)
    output_of(COMMAND, "convert", "flights.arrow", "-o", "app.db")
    with nock.dbapi.connect("app.db") as connection:
        assert connection.execute("select count(*) from flights").fetchone()[0] == len(flights)


def check_urls(flights):
    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    os.environ["no_proxy"] = "127.0.0.1"
    url = f"http://127.0.0.1:{server.server_port}/flights.arrow"
    output_of(COMMAND, "diff", url, "flights.arrow")
    assert nock.ipc.open_file(url).read_all().equals(flights)


def check_own_libraries():
    """Whatever the loader finds for a file of the wheel is the wheel's, or standard."""
    bundled = PACKAGE.with_name("nock.libs")
    used = set()
    for name in ("_core.abi3.so", "nock", "libnock_sqlite.so.0"):
        for needed, found in re.findall(r"(\S+) => (.+) \(0x", output_of("ldd", PACKAGE / name)):
            if needed.split(".")[0] not in STANDARD:
                used.add(Path(found).resolve())
    assert used == set(bundled.iterdir()), used ^ set(bundled.iterdir())

    mapped = Path("/proc/self/maps").read_text()
    notices = {file.name for file in FILES if file.parent.name == "bundled"}
    for library in used:
        assert str(library) in mapped, library
        assert re.sub(r"-[0-9a-f]{8}\.so.*", ".txt", library.name) in notices, library


def main(kind):
    assert PACKAGE.is_relative_to(Path(sys.prefix).resolve())
    assert [each.name for each in importlib.metadata.distributions()] == ["nock"]
    flights = nock.ipc.open_file("flights.arrow").read_all()
    late = check_main_job()
    check_files(flights)
    check_urls(flights)
    if kind == "wheel":
        check_own_libraries()
    size = sum(file.locate().stat().st_size for file in FILES)
    print(f"{kind}: {late} late flights; {size} bytes installed, of at most {MOST_BYTES}")
    assert size < MOST_BYTES


if __name__ == "__main__":
    main(sys.argv[1])
