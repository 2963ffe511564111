"""The manual's pages, and the examples in them."""

import doctest
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted(
    str(path.relative_to(ROOT))
    for pattern in ("*.md", "docs/*.md", "examples/*/README.md")
    for path in ROOT.glob(pattern)
)


def blocks(page):
    """The language and the text of each fenced block, in order."""
    return re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def check_transcript(page, text, names):
    """Runs what a pycon block shows being typed, among `names`, and compares the output."""
    transcript = doctest.DocTestParser().get_doctest(text, {}, page, page, 0)
    transcript.globs = names
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    failed, attempted = runner.run(transcript, clear_globs=False)
    assert attempted and not failed
