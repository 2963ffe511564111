"""Times nock beside its peers.

    run.py               every row, and the target rows under each other condition too; then
                         rewrites the figures in docs/performance.md
    run.py TEXT          the rows whose family or name holds TEXT, on all threads and on one
    run.py TEXT worker   those rows in this process, under BENCH_CONDITION (see conditions.py)

Each module in rows/ is a family. Its ROWS maps a name to a function that makes a harness.Row, or
its `results(wanted)` times rows by other means. Its optional NOTES maps a name to a function that
measures something else, as text.
"""

import importlib
import os
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean

import report
import results
import targets
from conditions import CONDITIONS, CURRENT
from markdown import milliseconds, table, times

FAMILIES = sorted(path.stem for path in Path(__file__).parent.glob("rows/*.py"))


def print_family(family, found):
    """A column of times for each engine, then one of ratios for each peer and for the best."""
    peers = list(dict.fromkeys(peer for result in found.values() for peer in result.peers))
    limits = list(dict.fromkeys(limit for result in found.values() for limit in result.limits))
    ratios = {
        f"vs {peer or 'best'}": [
            result.ratio(peer) if peer in (None, *result.peers) else None
            for result in found.values()
        ]
        for peer in [*peers, None] * bool(peers)
    }
    lines = []
    for index, (name, result) in enumerate(found.items()):
        seconds = [result.nock, *map(result.peers.get, peers), *map(result.limits.get, limits)]
        cells = [*map(milliseconds, seconds), *(times(column[index]) for column in ratios.values())]
        lines.append([name, *cells])
    means = [times(geometric_mean(filter(None, column))) for column in ratios.values()]
    lines.append(["geometric mean", *[""] * (1 + len(peers) + len(limits)), *means])
    heading = [f"{family} (ms)", "nock", *peers, *limits, *ratios]
    print(f"\n{table(heading, lines, padded=True)}", flush=True)


def run_family(family, wanted):
    """`wanted` says of a row's name whether to run it. Gives the results and the notes."""
    from harness import measure

    module = importlib.import_module(f"rows.{family}")
    rows = getattr(module, "ROWS", {})
    found = {name: measure(name, make()) for name, make in rows.items() if wanted(name)}
    found |= module.results(wanted) if hasattr(module, "results") else {}
    if found and CURRENT.weighs:
        lines = [[name, report.peaks_of(result)] for name, result in found.items()]
        print("\n" + table([f"{family} (MB)", "nock; pyarrow"], lines, padded=True), flush=True)
    elif found:
        print_family(family, found)
    notes = {name: note() for name, note in getattr(module, "NOTES", {}).items() if wanted(name)}
    for name, note in notes.items():
        print(f"\n{name}: {note}", flush=True)
    return found, notes


def run_matching(text):
    print(f"\n## {CURRENT.title}")
    for family in FAMILIES:
        run_family(family, lambda name, family=family: text in f"{family} {name}")


def record_family(family):
    condition = os.environ["BENCH_CONDITION"]
    keys = targets.keys_under(CURRENT)
    found = run_family(family, lambda name: condition == "default" or (family, name) in keys)
    results.save(condition, family, *found)


def start(condition, *arguments):
    settings = {"BENCH_CONDITION": condition, **CONDITIONS[condition].environment}
    subprocess.run([sys.executable, __file__, *arguments], env=os.environ | settings, check=True)


def run_all():
    """A family gets a process of its own, so that none runs among the data of those before."""
    shutil.rmtree(results.FOLDER, ignore_errors=True)
    for name, condition in CONDITIONS.items():
        print(f"\n## {condition.title}", flush=True)
        with_targets = {family for family, _ in targets.keys_under(condition)}
        for family in FAMILIES if name == "default" else sorted(with_targets):
            start(name, family, "record")
    report.write()


def main(text="", mode=None):
    if mode:
        {"worker": run_matching, "record": record_family}[mode](text)
        return
    print(report.machine(), flush=True)
    if not text:
        run_all()
        return
    for condition in ("default", "serial"):
        start(condition, text, "worker")


if __name__ == "__main__":
    main(*sys.argv[1:])
