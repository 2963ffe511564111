"""nock's builders beside Arrow C++'s, which bench/builders.cc times."""

import json
import subprocess

from paths import BUILD_DIR
from results import Result


def results(wanted):
    if not wanted(""):
        return {}
    lines = subprocess.check_output([BUILD_DIR / "bin" / "bench_builders", ""]).splitlines()
    rows = map(json.loads, lines)
    return {row["row"]: Result(row["nock"], {"Arrow C++": row["arrow"]}) for row in rows}
