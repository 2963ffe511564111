"""examples/pipeline commits each result exactly once, whatever happens to it."""

import fcntl
import io
import os
import random
import re
import shutil
import signal
import subprocess
import time
import urllib.request

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import PROGRAM_ENVIRONMENT, ROOT
from pipeline_job import (
    Job,
    check_nothing_materialised,
    open_windows,
    results_in,
    sample_flights,
    sample_job,
    windows_in,
    write_flights,
)

from flights import load_flights
from web_server import DROP, s3_error

# The steps of a checkpoint, each with how often it comes at least, for so many workers.
STEPS = {
    "coordinator before send": lambda workers: 4 * workers,
    "worker before rename */_staged/writing-*": lambda workers: workers,
    "worker before rename *.staged": lambda workers: workers,
    "worker before rename */_writing.window.*": lambda workers: workers,
    "worker after rename */window.*": lambda workers: workers,
    "coordinator before rename */source.*": lambda workers: 1,
    "coordinator before rename */_checkpoint.*": lambda workers: 1,
    "coordinator after rename */_checkpoint.*": lambda workers: 1,
    "coordinator after rename *.parquet": lambda workers: workers,
    "coordinator before remove */snapshot-*": lambda workers: 5,
}
VICTIMS = ["all", "step", "coordinator"]
ALL_FLIGHTS = 336_776


@pytest.fixture(scope="module")
def all_flights(tmp_path_factory):
    folder = tmp_path_factory.mktemp("all") / "flights"
    return folder, write_flights(load_flights().sort_by("day").sort_by("month"), folder)


@pytest.fixture
def job(run, tmp_path):
    return sample_job(run, tmp_path)


def kill_throughout(job, start, chance, kills):
    """Spreads the kills over one job. Gives the rows done after each, and its workers."""
    batch_rows, every = 2048, 2
    workers = chance.randint(1, 4)
    for left, (step, victim) in zip(range(len(kills), 0, -1), kills):
        if chance.random() < 0.5:
            workers = chance.choice([count for count in (1, 2, 3, 4) if count != workers])
        # A run gets a few checkpoints further than its step, so some are kept for later kills.
        spare = (ALL_FLIGHTS - job.rows_done()) // (batch_rows * every) - 2 * left - 3
        checkpoint = int(chance.random() * max(0, min(spare, 2 * spare // left)))
        times = STEPS[step](workers)
        count = checkpoint * times + chance.randint(1, times)
        job.kill(start, count, victim, step, workers=workers, batch_rows=batch_rows, every=every)
        yield job.rows_done(), workers


def test_fifty_kills_lose_and_repeat_nothing(run, start, all_flights, tmp_path, full):
    chance = random.Random(9)
    kills = [(step, VICTIMS[i % 3]) for i, step in enumerate(list(STEPS) * 5)]
    chance.shuffle(kills)
    jobs = [kills[i : i + 10] for i in range(0, 50, 10)] if full else [kills[:4]]

    landed = []
    for number, each in enumerate(jobs):
        (tmp_path / str(number)).mkdir()
        job = Job(run, all_flights, tmp_path / str(number))
        landed += kill_throughout(job, start, chance, each)
        assert job.committed() < job.expected
        assert "starting from snapshot" in job.finish(workers=chance.randint(1, 5), batch_rows=4096)

    done, workers = zip(*landed)
    assert len(done) == (50 if full else 4)
    assert max(done) < ALL_FLIGHTS
    assert len({rows * 10 // ALL_FLIGHTS for rows in done}) >= (7 if full else 2)
    assert len(set(workers)) >= (4 if full else 2)


def test_a_kill_in_the_last_checkpoint_and_then_in_recovery(job, start, full):
    steps = [step for step in STEPS if "rename" in step]
    recoveries = 0
    for step in steps if full else steps[5::2]:
        job.kill(start, 1, "all", step, workers=3, every=1000)
        if any(job.output.glob("_staged/*")):
            recoveries += 1
            job.kill(start, 1, "all", "coordinator * */output/*", every=1000)
        job.finish(every=1000)
        shutil.rmtree(job.snapshots)
        shutil.rmtree(job.output)
    assert recoveries >= 2


def test_a_finished_job_commits_no_more(job):
    job.finish()
    assert "coordinator: 0 rows" in job.finish(workers=3)
    assert len(list(job.snapshots.glob("snapshot-*"))) == 3


def test_a_restart_waits_for_the_last_run(job, start):
    staged = job.output / "_staged" / "writing-00000"
    staged.parent.mkdir(parents=True)
    staged.touch()
    job.snapshots.mkdir()
    with (job.snapshots / "_lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        process = start("pipeline", *job.arguments(), stdout=subprocess.DEVNULL)
        assert b"waiting for another run" in process.stderr.readline()
        assert staged.exists()
    assert process.wait(120) == 0
    assert job.committed() == job.expected


def test_workers_serve_their_state_and_end_with_the_coordinator(job, start):
    flags = ["--live", "--pause-ms=600000"]
    process = start("pipeline", *job.arguments(), *flags, stdout=subprocess.PIPE, text=True)
    urls = re.findall(r"http://\S+", "".join(process.stdout.readline() for _ in range(3)))
    assert len(urls) == 2

    def served():
        tables = [pa.ipc.open_stream(urllib.request.urlopen(url).read()).read_all() for url in urls]
        return windows_in(pa.concat_tables(tables))

    expected = open_windows(sample_flights().slice(0, 256))
    deadline = time.monotonic() + 60
    while served() != expected:
        assert time.monotonic() < deadline
        time.sleep(0.05)

    process.kill()
    process.communicate(timeout=60)  # which waits until no worker holds the pipes
    job.finish()


def test_output_that_no_snapshot_explains_is_left_alone(job):
    job.finish()
    for snapshot in job.whole_snapshots():
        shutil.rmtree(snapshot)
    assert "its rows would come twice" in job.fail()
    assert job.committed() == job.expected


def test_a_crashed_job_does_not_roll_back_the_output_of_another(job, start, tmp_path):
    job.finish()
    finished = job.output
    job.snapshots, job.output = tmp_path / "other snapshots", tmp_path / "other output"
    job.kill(start, 1, "all", "coordinator before rename */_checkpoint.*")
    job.output = finished
    assert "belongs to a job with other snapshots" in job.fail()
    assert job.committed() == job.expected


def test_a_snapshot_that_was_rolled_back_stays_passed_over_once_repaired(job, start, tmp_path):
    job.kill(start, 6, "all", "coordinator after rename *.parquet")
    (clock,) = job.whole_snapshots()[-1].glob("clock.*")
    clock.rename(tmp_path / "clock")
    job.kill(start, 1, "all", "coordinator before send")
    (tmp_path / "clock").rename(clock)
    assert "it was abandoned" in job.finish()


def test_a_late_row_is_still_late_after_a_restart(job):
    job.finish()
    pq.write_table(sample_flights().slice(0, 1), job.input / "3.parquet")
    assert "is late" in job.fail()
    assert job.committed() == job.expected


def flip_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


DAMAGE = {
    "cut short": ("window.1-*", lambda path: os.truncate(path, 100), "it is torn"),
    "missing": ("source.*", os.unlink, "it is torn"),
    "one bit": ("window.0-*", flip_bit, "it is damaged"),
    "empty manifest": ("_checkpoint.*", lambda path: os.truncate(path, 0), "it is damaged"),
    "no manifest": ("_checkpoint.*", os.unlink, "it is unfinished"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_snapshot_whose_output_was_committed(job, start, damage):
    pattern, spoil, reason = DAMAGE[damage]
    job.kill(start, 6, "all", "coordinator after rename *.parquet")
    newest = job.whole_snapshots()[-1]
    stale = list(job.output.glob(f"part-{newest.name.removeprefix('snapshot-')}-*"))
    assert len(stale) == 2
    spoil(*newest.glob(pattern))

    printed = job.finish(workers=3)
    assert re.search(f"passed over .*{newest.name}.*{reason}", printed)
    assert "starting from snapshot 2\n" in printed
    assert not any(path.exists() for path in stale)


def test_with_every_snapshot_damaged_it_starts_again(job):
    job.finish()
    for snapshot in job.whole_snapshots():
        flip_bit(*snapshot.glob("source.*"))
    printed = job.finish()
    assert printed.count("passed over") == 3
    assert "starting from the beginning" in printed


# Moves the folder $1 onto a file system with $2 spare pages, which only this command sees.
ON_SMALL_DISK = """
    set -e; folder=$1; spare=$2; shift 2
    cp -a "$folder" "$folder.before"
    mount -t tmpfs tmpfs "$folder"
    cp -a "$folder.before/." "$folder"
    used=$(stat -f -c '%b - %f' "$folder")
    mount --options-mode ignore -o remount,nr_blocks=$(($used + spare)) "$folder"
    code=0; "$@" || code=$?
    cp -a "$folder" "$folder.after"
    exit $code
"""
OWN_MOUNTS = ["unshare", "--user", "--map-root-user", "--mount"]


def run_under(prefix, build_dir, job):
    command = [*prefix, build_dir / "bin" / "pipeline", *job.arguments()]
    options = {"capture_output": True, "text": True, "timeout": 120}
    return subprocess.run(command, env=PROGRAM_ENVIRONMENT, check=False, **options)


def test_a_full_disk_is_survived(job, build_dir, tmp_path, full):
    disk = tmp_path / "disk"
    disk.mkdir()
    job.snapshots, job.output = disk / "snapshots", disk / "output"
    probe = [*OWN_MOUNTS, "mount", "-t", "tmpfs", "tmpfs", disk]
    if subprocess.run(probe, env=PROGRAM_ENVIRONMENT, check=False).returncode != 0:
        pytest.skip("this system gives a user no mounts of their own")

    done = []
    for spare in [1, 2, 3, 5, 7, 9, 11, 13, 4, 6] if full else [3, 13, 13]:
        result = run_under(
            [*OWN_MOUNTS, "sh", "-c", ON_SMALL_DISK, "sh", disk, str(spare)], build_dir, job
        )
        assert result.returncode == 1, result.stderr
        assert "No space left on device" in result.stderr
        shutil.rmtree(disk)
        shutil.rmtree(disk.with_suffix(".before"))
        disk.with_suffix(".after").rename(disk)
        assert job.committed() < job.expected
        done.append(job.rows_done())
    assert 0 == done[0] < done[-1]
    job.finish()


def test_a_limit_on_file_size_is_survived(job, start, build_dir):
    job.kill(start, 2, "all", "coordinator after rename */_checkpoint.*")
    result = run_under(["sh", "-c", 'trap "" XFSZ; ulimit -f 3; exec "$@"', "sh"], build_dir, job)
    assert result.returncode == 1
    assert "File too large" in result.stderr
    assert "starting from snapshot 2\n" in job.finish()


def test_on_s3(start, all_flights, s3, s3_folder, s3_proxy, tmp_path):
    flights, expected = all_flights
    for file in flights.iterdir():
        s3.put(f"{s3_folder}/flights/{file.name}", file.read_bytes())
    folders = [f"{s3_folder}/{name}" for name in ("flights", "snapshots", "output")]

    def attempt(workers, method="", target="", answer=None):
        """`answer` replies to the second request that matches, and to all later ones."""
        matched = []

        def fault(request, passed_on):
            if request.method == method and re.search(target, request.target):
                matched.append(request)
                return answer(process, passed_on) if len(matched) > 1 else None
            return None

        process = start(
            *("pipeline", *folders, f"--workers={workers}", f"--lock={tmp_path / 'lock'}"),
            *("--batch-rows=8192", "--checkpoint-batches=6"),
            env=s3_proxy(fault).environment,
            start_new_session=True,
            stdout=subprocess.PIPE,
            text=True,
        )
        printed = "".join(process.communicate(timeout=120))
        return process.returncode, printed

    def kill_after(process, passed_on):
        passed_on()
        os.killpg(process.pid, signal.SIGKILL)
        return DROP

    def committed():
        urls = [url for url in s3.objects(folders[2]) if url.endswith(".parquet")]
        return results_in(io.BytesIO(s3.get(url)) for url in urls)

    # Between the copy and the deletion of a commit, so that the file is in both places.
    assert attempt(2, "PUT", r"\.parquet$", kill_after)[0] == -signal.SIGKILL
    assert any(url.endswith("01-00001.staged") for url in s3.objects(folders[2]))
    code, printed = attempt(1, "PUT", "window", lambda *_: s3_error(400, "QuotaExceeded"))
    assert (code, "QuotaExceeded" in printed) == (1, True)
    assert attempt(3, "DELETE", r"00002\.staged$", kill_after)[0] == -signal.SIGKILL
    assert committed() < expected

    manifest = max(url for url in s3.objects(folders[1]) if "_checkpoint" in url)
    s3.put(manifest, s3.get(manifest)[:-1])
    code, printed = attempt(2)
    assert code == 0, printed
    assert f"passed over {manifest}: it is damaged" in printed
    check_nothing_materialised(printed, 2)
    assert committed() == expected
    assert s3.objects(f"{folders[2]}/_staged") == []


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ("a b", 2, "usage: pipeline"),
        ("a b c --workers 0", 2, "from 1 to 64"),
        ("a s3://bucket/b c", 2, "need --lock"),
        ("absent b c", 1, "absent"),
    ],
)
def test_a_wrong_command_line(run, tmp_path, words, code, message):
    assert message in run("pipeline", *words.split(), code=code, cwd=tmp_path).stderr.decode()


def test_help_is_no_error(run):
    assert b"--workers N" in run("pipeline", "--help").stdout


def test_the_commands_of_the_readme(build_dir, tmp_path):
    readme = (ROOT / "examples" / "pipeline" / "README.md").read_text()
    script = re.search(r"```sh\n(.*?)```", readme, re.S)[1]
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "build").mkdir()
    (tmp_path / "build" / "release").symlink_to(build_dir)
    options = {"cwd": tmp_path, "env": PROGRAM_ENVIRONMENT, "text": True}
    printed = subprocess.check_output(["sh", "-ec", script], **options)
    check_nothing_materialised(printed, 3)
    assert str(len(sample_flights()["dep_delay"].drop_null())) in printed.splitlines()[-1]
