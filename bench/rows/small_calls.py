"""Calls on 100 rows from C, which bench/small_calls.c times."""

import json
import subprocess

from paths import BUILD_DIR


def nanoseconds():
    lines = subprocess.check_output([BUILD_DIR / "bin" / "bench_small_calls"]).splitlines()
    return ", ".join(
        f"{row['row']} {row['bound'] * 1e9:.0f} ({row['by name'] * 1e9:.0f})"
        for row in map(json.loads, lines)
    )


NOTES = {"Nanoseconds for a bound call on 100 rows from C (and by name)": nanoseconds}
