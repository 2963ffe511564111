"""Every example of the manual runs, and prints what its page shows."""

import contextlib
import io
import os
import re
import shlex
import shutil
import subprocess
from itertools import pairwise
from pathlib import Path

import pytest
from conftest import PROGRAM_ENVIRONMENT

from manual import PAGES, ROOT, blocks, check_transcript

NOT_RUN_HERE = {
    "docs/object-stores.md",  # tests/net/test_s3.py, which has a server
    "docs/pandas.md",  # tests/pandas_layer, which has no pyarrow
    "examples/pipeline/README.md",  # tests/flow/test_pipeline.py
    "docs/c-reference.md",  # only declarations
}

# CI itself, and the scripts that check installing, run these.
BUILD_COMMANDS = ("make", "cmake", "pip", "apt-get", "git")

# For a page whose C has no main: statements that call it, and the text of the `result` they leave.
CALLERS = {
    "docs/exchange.md": (
        """struct ArrowArrayStream stream;
        must(nock_reader_export(NULL, query("dep_delay"), &stream, &err));
        must(read_stream(&stream, &result, &err));""",
        "[[2,1]]",
    ),
    "docs/ipc.md": (
        """must(read_two_columns("flights.arrow", &result, &err));
        must(write_table("flights.arrow", result, &err));
        must(nock_reader_read_all(NULL, query("*"), &result, &err));""",
        "dep_time: [[517,646]]",
    ),
    "docs/kernels.md": (
        """must(register_speed(&err));
        must(nock_reader_read_all(NULL, query("speed(distance, 60)"), &result, &err));""",
        "[[1400,2434]]",
    ),
    "docs/types.md": (
        """nock_type *type;
        nock_scalar *value;
        char text[9];
        must(register_kelvin(&err));
        must(nock_type_extension(NULL, "example.kelvin", nock_type_simple(NOCK_TYPE_INT16), NULL, 0,
                                 &type, &err));
        must(nock_scalar_parse(NULL, type, "273", 3, &value, &err));
        nock_span span = nock_scalar_span(value);
        nock_span_format(&span, 0, text, sizeof text);
        puts(text);""",
        "273 K",
    ),
}
MAIN = """
static nock_error err;
#define must(call) ((call) ? (fputs(err.message, stderr), exit(1)) : (void)0)

nock_reader *query(const char *columns)
{
    nock_input *input;
    nock_options *clauses;
    nock_reader *flights, *rows;
    must(nock_input_open(NULL, "flights.arrow", NULL, &input, &err));
    must(nock_reader_open(NULL, input, NULL, NULL, &flights, &err));
    must(nock_options_create(NULL, &clauses, &err));
    must(nock_options_set_string(clauses, "select", columns, &err));
    must(nock_options_set_string(clauses, "limit", "2", &err));
    must(nock_reader_query(NULL, flights, clauses, &rows, &err));
    return rows;
}

int main(void)
{
    nock_table *result = NULL;
    nock_buffer *shown;
    %s
    if (result) {
        must(nock_datum_to_string(NULL, nock_table_datum(result), NULL, &shown, &err));
        puts((const char *)nock_buffer_data(shown));
    }
    fflush(stdout);
    _Exit(0); /* these lines release nothing */
}
"""


class Reader:
    """Follows a page from top to bottom, in one folder and one Python."""

    def __init__(self, page, build_dir):
        self.page, self.build_dir, self.names = page, build_dir, {}
        self.environment = PROGRAM_ENVIRONMENT | {"PATH": f"{build_dir / 'bin'}:{os.defpath}"}

    def shell(self, command):
        """What the command prints, errors too, and its exit code."""
        options = {"env": self.environment, "text": True, "stderr": subprocess.STDOUT}
        done = subprocess.run(["sh", "-ec", command], stdout=subprocess.PIPE, **options)
        return done.stdout, done.returncode

    def sh(self, text):
        if not text.startswith(BUILD_COMMANDS):
            printed, code = self.shell(text)
            assert code == 0, printed

    def console(self, text):
        commands = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.M)
        assert commands
        for command, shown in commands:
            printed, _ = self.shell(command)
            pattern = re.escape(shown).replace(re.escape("...\n"), r"(?:.*\n)+")
            assert re.fullmatch(pattern, printed), printed

    def pycon(self, text):
        check_transcript(self.page, text, self.names)

    def python(self, text):
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(text, self.names)
        return printed.getvalue()

    def c(self, text):
        if "int main(" not in text:
            assert self.page in CALLERS
            return None
        cache = (self.build_dir / "CMakeCache.txt").read_text()
        flags = [f"-fsanitize={name}" for name in re.findall(r"NOCK_SANITIZE:STRING=(.+)", cache)]
        flags += ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-Wno-unused-parameter"]
        lib = self.build_dir / "lib"
        flags += [f"-I{ROOT / 'include'}", f"-L{lib}", f"-Wl,-rpath,{lib}", "-lnock"]
        Path("program.c").write_text(text)
        printed, code = self.shell(f"cc program.c {shlex.join(flags)}; ./a.out")
        assert code == 0, printed
        return printed

    def text(self, text):
        """A drawing, or the output of the block before."""


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p) and p not in NOT_RUN_HERE])
def test_the_examples_run(page, build_dir, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(build_dir / "python"))
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    shutil.copy(ROOT / "examples" / "data" / "flights.arrow", tmp_path)
    reader = Reader(page, build_dir)

    for (language, text), following in pairwise([*blocks(page), ("", "")]):
        printed = getattr(reader, language)(text)
        if printed is not None:
            assert printed == (following[1] if following[0] == "text" else "")

    if page in CALLERS:
        statements, expected = CALLERS[page]
        parts = [f"#include <{name}.h>\n" for name in ("stdio", "stdlib", "nock/nock")]
        parts += [text for language, text in blocks(page) if language == "c"]
        assert expected in reader.c("".join(parts) + MAIN % statements)


def test_each_verb_has_an_example(run):
    verbs = re.findall(r"^  (\w+)  ", run("nock", "--help").stdout.decode(), re.M)
    shown = re.findall(r"^\$ nock (\w+)", (ROOT / "docs" / "command-line.md").read_text(), re.M)
    assert len(verbs) > 10 and set(verbs) - set(shown) == {"state"}  # the pipeline's page has that


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files_and_headings(page):
    prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", (ROOT / page).read_text(), flags=re.M | re.S)
    for file, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert heading in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page for page in PAGES if page.startswith("docs/") and f"({page})" not in readme] == []
