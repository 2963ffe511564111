"""Starting to use the Python package. Each time is a new process's, less the interpreter's own."""

import os
import subprocess
import sys
import tempfile

from harness import best_times
from memory import process_peak
from results import Result

ROUNDS = 15
SCRIPTS = {
    "import compute": "import {0}.compute",
    # pyarrow's first array also imports pandas, where that is installed.
    "import compute, and sum an array": (
        "import {0}.compute; assert {0}.compute.sum({0}.array([1, 2])).as_py() == 3"
    ),
}


def results(wanted):
    with tempfile.TemporaryDirectory() as bytecode:
        # Both packages get .pyc files, as after pip, from their first runs.
        environment = os.environ | {"PYTHONPYCACHEPREFIX": bytecode, "PYTHONDONTWRITEBYTECODE": ""}

        def process(code):
            return lambda: subprocess.run([sys.executable, "-c", code], env=environment, check=True)

        def measure(script):
            jobs = {package: process(script.format(package)) for package in ("nock", "pyarrow")}
            best = best_times({**jobs, "alone": process("pass")}, ROUNDS)
            alone = best["alone"]
            return Result(best["nock"] - alone, {"pyarrow": best["pyarrow"] - alone})

        return {name: measure(script) for name, script in SCRIPTS.items() if wanted(name)}


def resident():
    modules = "import {0}.compute, {0}.csv, {0}.ipc, {0}.parquet"
    scripts = {"Python alone": "pass"} | {
        name: modules.format(name) for name in ("nock", "pyarrow")
    }
    return ", ".join(
        f"{name} {process_peak(sys.executable, '-c', script):.0f} MB"
        for name, script in scripts.items()
    )


NOTES = {"Memory of a process that has imported compute, csv, ipc and parquet": resident}
