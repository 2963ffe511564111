"""The benchmark's report says what its results do. Nothing is timed here."""

import importlib
import shutil
from xml.etree import ElementTree

import pytest

from manual import ROOT


@pytest.fixture
def bench(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "bench")
    return importlib.import_module


def test_the_targets_name_rows_that_exist(bench):
    for family, name in bench("report").TARGET_ROWS + bench("targets").STREAMING:
        assert name in bench(f"rows.{family}").ROWS


def test_the_page_gets_the_means_and_the_losses(bench, tmp_path, monkeypatch):
    report, results = bench("report"), bench("results")
    monkeypatch.setattr(results, "FOLDER", tmp_path)
    monkeypatch.setattr(report, "DOCS", tmp_path)
    shutil.copy(ROOT / "docs" / "performance.md", tmp_path)
    peers, peaks = {"pyarrow": 0.008, "Polars": 0.002}, {"nock": 1e6, "pyarrow": 2e6}
    usual = results.Result(0.001, peers, {"plain pass": 0.0009}, peaks)
    lost = results.Result(0.004, {"pyarrow": 0.003}, peaks={"nock": 9e9, "pyarrow": 1e6})
    for condition in report.CONDITIONS:
        for family, _ in report.TARGET_ROWS:
            rows = {name: usual for other, name in report.TARGET_ROWS if other == family}
            results.save(condition, family, rows, {})
    results.save("default", "slow", {"a < b": lost}, {})

    report.write()
    page = (tmp_path / "performance.md").read_text()
    assert "| Scans | 5x; 1.3x | 8.0x; 2.0x | 8.0x; 2.0x |" in page
    assert "| sum int64 | 90% | 90% | 90% |" in page
    assert "| slow: a < b | All threads: 0.75x pyarrow, 9,000 MB for pyarrow's 1.0 |" in page
    assert "scans: sum int64 |" not in page
    dots = ElementTree.parse(tmp_path / "performance.svg").findall(".//{*}circle")
    assert len(dots) == 2 * len(report.TARGET_ROWS) + 2

    report.write()
    assert (tmp_path / "performance.md").read_text() == page
