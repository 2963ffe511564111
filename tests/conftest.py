"""Fixtures that every pytest folder shares."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD_DIR = Path(os.environ.get("NOCK_BUILD_DIR", ROOT / "build" / "sanitize")).resolve()
CORPUS = ROOT.parent / "shared" / "corpus"

sys.path.insert(0, str(BUILD_DIR / "python"))
sys.path.insert(0, str(ROOT / "tests" / "support"))

pytest_plugins = ["s3_server", "web_server"]

# Requests go straight to the servers that the tests start, and never carry the developer's keys.
for variable in [name for name in os.environ if name.startswith("AWS_")]:
    del os.environ[variable]
os.environ["no_proxy"] = "127.0.0.1"

# A shell starts a background job with SIGINT ignored, which the tests of Ctrl-C would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Python runs with the sanitizer preloaded and leak checks off. Our own programs link it themselves,
# and are checked for leaks.
PROGRAM_ENVIRONMENT = {
    name: value for name, value in os.environ.items() if name not in ("LD_PRELOAD", "ASAN_OPTIONS")
} | {"ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99"}


@pytest.fixture(params=[1, 3])
def threads(request):
    """Runs a test on one thread, and on several."""
    import nock

    before = nock.cpu_count()
    nock.set_cpu_count(request.param)
    yield
    nock.set_cpu_count(before)


@pytest.fixture(scope="session")
def build_dir():
    return BUILD_DIR


@pytest.fixture(scope="session")
def full():
    """Whether to run all of a large matrix rather than a seeded sample."""
    return os.environ.get("NOCK_TEST_FULL", "0") not in ("", "0")


@pytest.fixture(scope="session")
def corpus():
    """The formats' public test files, which live beside the project."""
    if not CORPUS.is_dir():
        message = f"the public test files are not in {CORPUS}"
        if os.environ.get("CI"):
            pytest.fail(message)
        pytest.skip(message)
    return CORPUS


@pytest.fixture(scope="session")
def run():
    """Runs a built program by name, and checks its exit code."""

    def run_program(program, *arguments, code=0, env=None, **options):
        options.setdefault("stdout", subprocess.PIPE)
        result = subprocess.run(
            [BUILD_DIR / "bin" / program, *map(str, arguments)],
            env=PROGRAM_ENVIRONMENT | (env or {}),
            stderr=subprocess.PIPE,
            timeout=120,
            check=False,
            **options,
        )
        assert result.returncode == code, result.stderr
        return result

    return run_program


@pytest.fixture
def start():
    """Starts a built program by name, and ends it after the test if it still runs."""
    started = []

    def start_program(program, *arguments, env=None, **options):
        command = [BUILD_DIR / "bin" / program, *map(str, arguments)]
        options.setdefault("stderr", subprocess.PIPE)
        started.append(subprocess.Popen(command, env=PROGRAM_ENVIRONMENT | (env or {}), **options))
        return started[-1]

    yield start_program
    for process in started:
        with process:
            process.kill()
