"""The conditions that rows are timed under. Each gets a process of its own, since the engines read
their settings once."""

import os
from dataclasses import dataclass, field

THREAD_VARIABLES = ("NOCK_THREADS", "OMP_NUM_THREADS", "POLARS_MAX_THREADS")


@dataclass(frozen=True)
class Condition:
    """With `rows`, every input has that many and only nock is timed. One that `weighs` times
    nothing, and finds the peaks of memory of nock and pyarrow."""

    title: str
    environment: dict[str, str] = field(default_factory=dict)
    chunked: bool = False
    rows: int | None = None
    weighs: bool = False


CONDITIONS = {
    "default": Condition("All threads"),
    "serial": Condition("One thread", dict.fromkeys(THREAD_VARIABLES, "1")),
    # Polars and DuckDB have no such setting, and keep whatever they use.
    "avx2": Condition("AVX2", {"NOCK_SIMD": "avx2", "ARROW_USER_SIMD_LEVEL": "avx2"}),
    "chunked": Condition("Chunked and sliced", chunked=True),
    "small": Condition("1 million rows", rows=1_000_000),
    "large": Condition("10 million rows", rows=10_000_000),
    # What pyarrow kept from one job would not count in the next.
    "memory": Condition("Memory", {"MIMALLOC_PURGE_DELAY": "0"}, weighs=True),
}
CURRENT = CONDITIONS[os.environ.get("BENCH_CONDITION", "default")]
