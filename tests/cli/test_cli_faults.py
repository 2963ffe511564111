"""The verbs that write files, with each system call failing in turn."""

import itertools
import os
import subprocess

import pytest

CSV = b"k,v\n" + b"".join(b"%d,row %d\n" % (row % 7, row) for row in range(50))
OLD = b"the old file"
PARTS = ["part-00000.arrow", "part-00001.arrow"]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ("convert rows.csv -o out/rows.parquet", ["rows.parquet"]),
        ("query rows.csv --where k>2 -o out/rows.txt --format table", ["rows.txt"]),
        ("split rows.csv --by k --parts 2 -o out", PARTS),
    ],
)
def test_each_file_is_old_or_whole(start, tmp_path, words, names):
    (tmp_path / "rows.csv").write_bytes(CSV)
    (out := tmp_path / "out").mkdir()

    def attempt(point):
        for name in names:
            (out / name).write_bytes(OLD)
        process = start(
            "nock_faulty",
            *words.split(),
            env={"IO_FAULT": str(point)},
            cwd=tmp_path,
            stdout=subprocess.DEVNULL,
        )
        message, _, fault = process.communicate(timeout=120)[1].decode().partition("fault: ")
        return process.returncode, message, fault.split(), contents(out)

    code, _, _, expected = attempt(-1)
    assert code == 0
    assert sorted(expected) == names
    assert OLD not in expected.values()
    assert attempt("stutter") == (0, "", [], expected)

    for point in itertools.count():
        code, message, fault, found = attempt(point)
        if not fault:
            break
        if code == 0:
            assert (found, fault[2]) == (expected, "0"), fault
            continue
        assert code == 1, (fault, message)
        assert os.strerror(int(fault[1])) in message, fault
        assert sorted(found) == names
        replaced = [name for name in names if found[name] != OLD]
        assert all(found[name] == expected[name] for name in replaced)
        assert bool(replaced) == ("already replaced" in message), (fault, message)
    assert point > 10
