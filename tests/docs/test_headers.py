"""Every public header stands alone in C and in C++, and is in the reference."""

import re
import subprocess
import sys

import pytest
from conftest import PROGRAM_ENVIRONMENT

from manual import ROOT

HEADERS = sorted(path.name for path in (ROOT / "include" / "nock").glob("*.h"))
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{ROOT / 'include'}"]


def compile_text(command, source):
    subprocess.run(command, input=source, text=True, env=PROGRAM_ENVIRONMENT, check=True)


@pytest.mark.parametrize("compiler", [("cc", "-xc", "-std=c11"), ("c++", "-xc++", "-std=c++11")])
def test_each_header_stands_alone(compiler):
    for header in HEADERS:
        compile_text([*compiler, *STRICT, "-fsyntax-only", "-"], f"#include <nock/{header}>\n")


def test_the_umbrella_header_has_them_all():
    umbrella = (ROOT / "include" / "nock" / "nock.h").read_text()
    assert sorted([*re.findall(r"#include <nock/(.+)>", umbrella), "nock.h"]) == HEADERS


def test_the_reference_is_fresh_and_has_every_exported_function():
    page = (ROOT / "docs" / "c-reference.md").read_text()
    script = [sys.executable, ROOT / "scripts" / "c_reference.py"]
    assert page == subprocess.check_output(script, text=True), "run `make docs`"
    exported = (ROOT / "src" / "exports.txt").read_text().split()
    assert [name for name in exported if f"{name}(" not in page] == []
