"""Writes the figures of the last whole run into docs/performance.md, each part between its marks,
and draws the chart."""

import platform
import re
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean

import chart
import nock
import results
from conditions import CONDITIONS
from markdown import milliseconds, rounded, table, times
from targets import GROUPS, STREAMING

DOCS = Path(__file__).resolve().parent.parent / "docs"
ENGINES = ("pyarrow", "Polars", "DuckDB")
BESIDE_PEERS = ["default", "serial", "avx2", "chunked"]
TARGET_ROWS = [key for group in GROUPS.values() for key in group.members()]

# Their rows have peers of their own, and are given one by one.
LISTED_FAMILIES = ("channel", "shuffle", "sqlite", "startup")

# Memory is taken in huge pages, of which each thread may begin one.
MEMORY_NOISE = 2**21 * (nock.cpu_count() + 1)


def machine():
    described = dict(re.findall(r"(.*?)\s*: (.*)", Path("/proc/cpuinfo").read_text()))
    processor = described.get("model name", platform.machine())
    if "model" in described:
        processor += f", model {described['model']}"
    peers = [*ENGINES, "pandas", "adbc-driver-sqlite"]
    return (
        f"nock {nock.__version__} on {nock.cpu_count()} cores ({processor}, {nock.simd_level()}), "
        f"beside\n{', '.join(f'{peer} {version(peer)}' for peer in peers)}."
    )


def peaks_of(result):
    return "; ".join(f"{result.peaks[engine] / 1e6:.0f}" for engine in ("nock", "pyarrow"))


def mean_ratio(found, peer=None):
    return geometric_mean(result.ratio(peer) for result in found)


def both_ratios(found):
    if not all(found):
        return ""
    return f"{times(mean_ratio(found, 'pyarrow'))}; {times(mean_ratio(found))}"


def groups(runs):
    lines = [
        [
            title,
            f"{group.over_pyarrow}x; {group.over_best}x",
            *(both_ratios(list(map(runs[name].get, group.members()))) for name in BESIDE_PEERS),
        ]
        for title, group in GROUPS.items()
    ]
    return table(["Group", "Target", *(CONDITIONS[name].title for name in BESIDE_PEERS)], lines)


def rows(runs):
    def line(key):
        result, small, large = (runs[name].get(key) for name in ("default", "small", "large"))
        return [
            key[1],
            *map(milliseconds, [result.nock, *map(result.peers.get, ENGINES)]),
            *(times(runs[name][key].ratio()) for name in ("serial", "avx2")),
            times(small and large.nock / small.nock),
            peaks_of(runs["memory"][key]),
        ]

    heading = ["Row", "nock", *ENGINES, "One thread", "AVX2", "Growth", "Memory"]
    return table(heading, list(map(line, TARGET_ROWS)))


def bandwidth(runs):
    def share(result):
        return f"{result.limits['plain pass'] / result.nock:.0%}"

    names = ("default", "serial", "avx2")
    lines = [[key[1], *(share(runs[name][key]) for name in names)] for key in STREAMING]
    return table(["Row", *(CONDITIONS[name].title for name in names)], lines)


def families(runs):
    def line(family):
        found = [result for key, result in runs["default"].items() if key[0] == family]
        peers = dict.fromkeys(peer for result in found for peer in result.peers)
        means = [
            f"{times(mean_ratio([r for r in found if peer in r.peers], peer))} {peer}"
            for peer in peers
        ]
        return [family, ", ".join(means), str(len(found)), times(mean_ratio(found))]

    names = dict.fromkeys(key[0] for key in runs["default"] if key[0] not in LISTED_FAMILIES)
    return table(["Family", "Over each peer", "Rows", "Over the best"], list(map(line, names)), 2)


def listed(runs):
    def line(key, result):
        peers = [
            f"{peer} {milliseconds(seconds)} ({times(seconds / result.nock)})"
            for peer, seconds in (result.peers | result.limits).items()
        ]
        return [": ".join(key), ", ".join(peers), milliseconds(result.nock)]

    lines = [line(*item) for item in runs["default"].items() if item[0][0] in LISTED_FAMILIES]
    return table(["Row", "Peers", "nock"], lines, 2)


def losses(runs):
    def lost(key, result):
        """The channel's peers include the bare socket that it runs on."""
        peers = {} if key[0] == "channel" else result.peers
        found = [
            f"{times(result.ratio(peer))} {peer}"
            for peer in peers
            if result.ratio(peer) < (1 if peer == "pyarrow" else 0.9)
        ]
        ours, theirs = result.peaks.get("nock", 0), result.peaks.get("pyarrow")
        if theirs is not None and ours > theirs + MEMORY_NOISE:
            found.append(f"{rounded(ours / 1e6)} MB for pyarrow's {rounded(theirs / 1e6)}")
        return ", ".join(found)

    by_row = {}
    for name in [*BESIDE_PEERS, "memory"]:
        for key, result in runs[name].items():
            if what := lost(key, result):
                by_row.setdefault(": ".join(key), []).append(f"{CONDITIONS[name].title}: {what}")
    return table(["Row", "Loss"], [[row, ". ".join(what)] for row, what in by_row.items()], 2)


def filled(page, parts):
    """Replaces what stands between <!-- NAME --> and the next <!-- end --> with parts[NAME]."""
    for name, content in parts.items():
        before, mark, rest = page.partition(f"<!-- {name} -->")
        if not mark:
            raise SystemExit(f"performance.md has no place for the part named {name}")
        page = f"{before}{mark}\n{content}\n\n{rest[rest.index('<!-- end -->') :]}"
    return page


def write():
    runs = {name: results.load(name)[0] for name in CONDITIONS}
    notes = [f"- {name}: {note}" for (_, name), note in results.load("default")[1].items()]
    parts = {"machine": machine(), "notes": "\n".join(notes)}
    for part in (groups, rows, bandwidth, families, listed, losses):
        parts[part.__name__] = part(runs)
    page = DOCS / "performance.md"
    page.write_text(filled(page.read_text(), parts))

    found = runs["default"]
    ratios = {
        title: {
            key[1]: (found[key].ratio("pyarrow"), found[key].ratio()) for key in group.members()
        }
        for title, group in GROUPS.items()
    }
    (DOCS / "performance.svg").write_text(chart.draw(ratios))
    print(f"\n{parts['groups']}\n\nWrote {page} and its chart.")


if __name__ == "__main__":
    write()
