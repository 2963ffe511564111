"""What examples/pipeline stores, as other tools and later releases see it."""

import csv
import io
import shutil
import zlib
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pipeline_job import (
    COMMITTED,
    EXPECTED,
    Job,
    open_windows,
    query,
    read_state,
    sample_flights,
    sample_job,
    windows_in,
)

# A job of two workers on 120 flights, killed after its first checkpoint. Never write it again.
VERSION_1 = Path(__file__).with_name("version_1")


@pytest.fixture
def stopped(run, start, tmp_path):
    """Snapshots 1 and 2 are whole, and 3 is unfinished, with its output staged."""
    job = sample_job(run, tmp_path)
    job.kill(start, 3, "all", "coordinator before rename */_checkpoint.*")
    return job


def test_peers_read_a_snapshot(stopped):
    snapshot = stopped.whole_snapshots()[-1]
    manifest = read_state(snapshot, "_checkpoint").to_pylist()
    assert [row["state"] for row in manifest] == ["clock", "source", "window", "window"]
    for row in manifest:
        content = (snapshot / row["file"]).read_bytes()
        assert len(content) == row["bytes"]
        assert row["file"].endswith(f".{zlib.crc32(content):08x}.arrow")

    expected = open_windows(sample_flights().slice(0, stopped.rows_done()))
    assert len(expected) > 5

    by_pyarrow = read_state(snapshot, "window")
    by_pyarrow.validate(full=True)
    assert by_pyarrow.schema.metadata[b"nock:snapshot_version"] == b"1"
    assert by_pyarrow.schema.field("window_start").type == pa.timestamp("ms", "UTC")
    assert windows_in(by_pyarrow) == expected
    by_polars = pl.scan_ipc(snapshot / "window.*.arrow").collect()
    assert windows_in(by_polars.to_arrow()) == expected


def test_peers_read_what_is_committed_and_nothing_staged(stopped):
    def check(expected):
        pattern = f"{stopped.output}/**/*.parquet"
        assert query(COMMITTED, results=pq.read_table(stopped.output)) == expected
        assert query(COMMITTED, results=pl.read_parquet(pattern).to_arrow()) == expected
        assert query(COMMITTED.replace("results", f"'{pattern}'")) == expected

    assert any(stopped.output.glob("_staged/*.staged"))
    assert 0 < len(stopped.committed()) < len(stopped.expected)
    check(stopped.committed())
    stopped.finish()
    check(stopped.expected)


def test_the_command_lists_shows_and_verifies(stopped, run):
    def state(*words, code=0):
        return run("nock", "state", words[0], stopped.snapshots, *words[1:], code=code)

    def rows(*words):
        return list(csv.DictReader(io.StringIO(state(*words, "--format=csv").stdout.decode())))

    first, second = stopped.whole_snapshots()
    listed = [(row["id"], row["kind"]) for row in rows("list")]
    assert listed == [("1", "checkpoint"), ("2", "checkpoint"), ("3", "unfinished")]
    assert {row["file"] for row in rows("show")} == {file.name for file in second.glob("[!_]*")}
    for snapshot, flags in [(second, []), (first, ["--snapshot=1"])]:
        shown = pa.ipc.open_stream(state("show", "window", "--format=arrows", *flags).stdout)
        assert shown.read_all() == read_state(snapshot, "window")
    database = stopped.snapshots.parent / "state.db"
    state("list", "-o", database, "--table", "kept")
    assert run("nock", "sql", database, "select count(*) n from kept", "-fcsv").stdout == b"n\n3\n"
    assert b"only: clock, source, window" in state("show", "windows", code=1).stderr
    assert state("verify").stdout.decode().splitlines() == [
        "snapshot 1: whole",
        "snapshot 2: whole",
        "snapshot 3: unfinished",
    ]

    (part,) = second.glob("window.1-*")
    part.write_bytes(part.read_bytes().replace(b"carrier", b"carrion"))
    assert f"{part}: it is damaged" in state("verify", code=1).stderr.decode()
    assert state("verify", "--snapshot=1").stdout == b"snapshot 1: whole\n"
    assert b"it is damaged" in state("show", "source").stderr


def test_a_newer_version_is_refused_and_not_passed_over(stopped, run):
    snapshot = stopped.snapshots / "snapshot-000000000009"
    snapshot.mkdir()
    manifest = pa.table({"anything": [1]}, metadata={"nock:snapshot_version": "2"})
    content = io.BytesIO()
    with pa.ipc.new_file(content, manifest.schema) as writer:
        writer.write_table(manifest)
    name = f"_checkpoint.{zlib.crc32(content.getvalue()):08x}.arrow"
    (snapshot / name).write_bytes(content.getvalue())

    before = sorted(stopped.output.rglob("*"))
    assert "it has snapshot format 2" in stopped.fail()
    assert sorted(stopped.output.rglob("*")) == before
    for action in ("show", "verify"):
        assert b"use a newer nock" in run("nock", "state", action, stopped.snapshots, code=1).stderr


@pytest.mark.parametrize("workers", [1, 5])
def test_a_version_1_snapshot_is_restored(run, tmp_path, workers):
    shutil.copytree(VERSION_1, tmp_path, dirs_exist_ok=True)
    flights = tmp_path / "flights.parquet"
    job = Job(run, (flights, query(EXPECTED, flights=pq.read_table(flights))), tmp_path)
    assert len(read_state(*job.whole_snapshots(), "window")) > 10
    assert "starting from snapshot 1\n" in job.finish(workers)
