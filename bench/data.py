"""Seeded columns for the benchmark. Each has 10% nulls unless it says otherwise."""

from functools import cache
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from conditions import CURRENT

CHUNK_ROWS = 50_000


def size(rows):
    """A family's number of rows, unless the condition sets it."""
    return CURRENT.rows or rows


ROWS = size(10_000_000)


def laid_out(value, seed=0):
    """An array or table as the condition has it: whole, or as slices cut at random rows."""
    if not CURRENT.chunked:
        return value
    if isinstance(value, pa.Table):
        return pa.table(list(map(laid_out, value.columns)), schema=value.schema)
    cuts = np.random.default_rng(seed).integers(0, len(value), len(value) // CHUNK_ROWS)
    ends = [0, *sorted(cuts), len(value)]
    return pa.chunked_array([value[start:end] for start, end in pairwise(ends)])


def with_nulls(values, seed):
    return pa.array(values, mask=np.random.default_rng(seed + 1000).random(len(values)) < 0.1)


@cache
def integers(rows=ROWS, below=1_000_000, seed=1):
    return with_nulls(np.random.default_rng(seed).integers(0, below, rows), seed)


@cache
def floats(rows=ROWS, seed=2):
    return with_nulls(np.random.default_rng(seed).random(rows) * 1000, seed)


@cache
def mask(rows=ROWS, share=0.5, seed=3):
    """Booleans with no nulls, of which `share` are true."""
    return pa.array(np.random.default_rng(seed).random(rows) < share)


@cache
def strings(rows=ROWS, distinct=100_000, accented=0.05, seed=4):
    """Words of 2 to 22 letters, some with capitals and spaces; `accented` of them are not ASCII."""
    random = np.random.default_rng(seed)
    letters = np.array(list("eeeeeetttaaaoooiiinnssrrhhlldcumfpgwybvkxjqzABCDEST    "))
    others = np.array(list("éüñßøЖλ中語"))
    text = "".join(random.choice(letters, 22 * distinct))
    words = [
        text[22 * i : 22 * i + kept] for i, kept in enumerate(random.integers(2, 23, distinct))
    ]
    for i in np.flatnonzero(random.random(distinct) < accented):
        words[i] = words[i][:1] + random.choice(others) + words[i][2:]
    return pc.take(pa.array(words), integers(rows, distinct, seed))
