"""docs/csv.md names every option."""

import re
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs" / "csv.md"


def test_every_option_is_described(run):
    text = run("nock", "convert", "--help").stdout.decode()
    sections = re.findall(r"^  csv .*\n((?:      .*\n)+)", text, re.M)
    names = re.findall(r"^      (\w+)=", "".join(sections), re.M)
    assert len(sections) == 2 and len(names) > 20
    assert [name for name in names if f"`{name}`" not in PAGE.read_text()] == []
