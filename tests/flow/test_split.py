"""nock split and Table.split_by."""

import pyarrow as pa
import pyarrow.compute as pc
import pytest
from conftest import ROOT

import nock
from key_groups import key_groups

PATH = ROOT / "examples" / "data" / "flights.arrow"
FLIGHTS = pa.ipc.open_file(PATH).read_all()


def expected_parts(keys, parts):
    groups = key_groups(*(FLIGHTS[key] for key in keys)).cast(pa.int64())
    targets = pc.divide(pc.multiply(groups, parts), 32768)
    return [FLIGHTS.filter(pc.equal(targets, part)) for part in range(parts)]


@pytest.mark.parametrize(("by", "parts"), [("tailnum", 3), ("origin, month", 50), ("dep_delay", 1)])
def test_each_part_has_its_rows_in_order(run, tmp_path, by, parts):
    keys = by.split(", ")
    expected = expected_parts(keys, parts)
    run("nock", "split", PATH, "--by", by, "--parts", parts, "-o", tmp_path / "new" / "parts")
    paths = sorted((tmp_path / "new" / "parts").iterdir())

    assert [path.name for path in paths] == [f"part-{i:05}.arrow" for i in range(parts)]
    assert [pa.ipc.open_file(path).read_all() for path in paths] == expected
    assert [pa.table(part) for part in nock.table(FLIGHTS).split_by(keys, parts)] == expected


def test_a_failure_leaves_the_earlier_parts(run, tmp_path):
    stream = tmp_path / "cut.arrows"
    stream.write_bytes(run("nock", "convert", PATH, "--format", "arrows").stdout[:-5000])
    folder = tmp_path / "parts"
    run("nock", "split", PATH, "--by", "carrier", "--parts", 3, "-o", folder)
    before = {path: path.read_bytes() for path in folder.iterdir()}

    run("nock", "split", stream, "--by", "dest", "--parts", 3, "-o", folder, code=1)
    fewer = run("nock", "split", PATH, "--by", "dest", "--parts", 2, "-o", folder, code=1)
    assert b"left from a split into more parts" in fewer.stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--by", "orign", "--parts", "2", "-o", "x"], "origin"),
        (["--by", "origin", "--parts", "0", "-o", "x"], "from 1 to 32768"),
        (["--by", "origin", "--parts", "2"], "-o FOLDER"),
    ],
)
def test_bad_usage_writes_nothing(run, tmp_path, words, message):
    assert message in run("nock", "split", PATH, *words, code=2, cwd=tmp_path).stderr.decode()
    assert not list(tmp_path.iterdir())


def test_python_checks_its_arguments():
    table = nock.table({"k": [1]})
    with pytest.raises(ValueError, match="from 1 to 32768"):
        table.split_by("k", 0)
    with pytest.raises(ValueError, match="at least one key"):
        table.split_by([], 2)


def test_parts_are_not_read_into_their_own_folder_or_left_beside_fewer(run, tmp_path):
    def split(source, parts, code=0):
        words = "split", source, "--by", "dest", "--parts", parts, "-o", tmp_path / "parts"
        return run("nock", *words, code=code).stderr

    split(PATH, 8)
    assert b"is a part in the output folder" in split(tmp_path, 8, code=2)
    assert b"is a part in the output folder" in split(
        tmp_path / "parts/part-00001.arrow", 8, code=2
    )
    (tmp_path / "parts/part-00004.arrow").unlink()
    assert b"part-00005.arrow is left from" in split(PATH, 4, code=1)
