"""A folder uses only those above it in the table of docs/architecture.md."""

import re

import pytest

from manual import ROOT

FOLDERS = re.findall(r"^\| `src/(\w+)` \|", (ROOT / "docs/architecture.md").read_text(), re.M)


def sources(folder):
    """Each C file below a folder, without its comments."""
    for path in sorted((ROOT / folder).rglob("*.[ch]")):
        code = re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.S)
        yield path, code


def includes(code):
    return re.findall(r'^#include "(.+)"', code, re.M)


def test_the_table_has_every_folder():
    assert sorted(FOLDERS) == sorted(
        path.name for path in (ROOT / "src").iterdir() if path.is_dir()
    )


def test_a_folder_neither_includes_nor_calls_one_below_it():
    forbidden = set()  # the folders below, and the public functions that they define
    faults = []
    for folder in reversed(FOLDERS):
        defined = set()
        for path, code in sources(f"src/{folder}"):
            # A file may also stand in for a part that is switched off.
            own = set(re.findall(r"^\w.*\b(nock_\w+)\([^;{]*\{", code, re.M))
            used = {name.split("/")[0] for name in includes(code)}
            used |= set(re.findall(r"\bnock_\w+", code)) - own
            faults += [f"{path.relative_to(ROOT)}: {name}" for name in sorted(used & forbidden)]
            defined |= own
        forbidden |= {folder, *defined}
    assert {"base", "nock_function_call"} <= forbidden
    assert faults == []


@pytest.mark.parametrize("folder", ["cli", "python", "examples"])
def test_programs_use_the_public_headers_alone(folder):
    own = {path.name for path in (ROOT / folder).rglob("*.h")}
    for path, code in sources(folder):
        for name in includes(code):
            assert name.split("/")[0] not in FOLDERS and name.split("/")[-1] in own, path
