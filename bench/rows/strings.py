"""Functions on 2 million short strings, with 10% nulls and 5% not ASCII."""

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

import data
import nock
from harness import Row, call, ours

COUNT = data.size(2_000_000)


def words(seed=4):
    return data.strings(COUNT, seed=seed)


def upper():
    """Polars turns ß into SS, so it is timed on the words that have none."""
    column = pc.filter(words(), pc.invert(pc.match_substring(words(), "ß")), "emit_null")
    return call("utf8_upper", column, polars=lambda s: s.str.to_uppercase(), sql="upper(a)")


def zero_fill():
    """Polars counts bytes here, so the strings are numbers, as they mostly are."""
    numbers = data.integers(COUNT).cast(pa.string())
    return call(
        "utf8_zero_fill", numbers, width=8, polars=lambda s: s.str.zfill(8), sql="lpad(a, 8, '0')"
    )


def concatenate():
    """Polars copies only its views here, and no text."""
    chunks = [words().slice(start, COUNT // 20) for start in range(0, COUNT, COUNT // 20)]
    our_chunks = [ours(chunk) for chunk in chunks]
    series = [pl.from_arrow(chunk) for chunk in chunks]
    return Row(
        lambda: nock.concat_arrays(our_chunks),
        lambda: pa.concat_arrays(chunks),
        lambda: pl.concat(series, rechunk=True),
        reads=[words()],
    )


ROWS = {
    "upper": upper,
    "upper, ASCII only": lambda: call("ascii_upper", words()),
    "length": lambda: call(
        "utf8_length", words(), polars=lambda s: s.str.len_chars(), sql="length(a)"
    ),
    "zero fill": zero_fill,
    "trim": lambda: call(
        "utf8_trim_whitespace", words(), polars=lambda s: s.str.strip_chars(), sql="trim(a)"
    ),
    "slice": lambda: call(
        "utf8_slice_codeunits",
        words(),
        start=2,
        stop=9,
        polars=lambda s: s.str.slice(2, 7),
        sql="a[3:9]",
    ),
    "join columns": lambda: call(
        "binary_join_element_wise",
        words(),
        words(5),
        "-",
        polars=lambda a, b, between: pl.select(pl.concat_str(a, b, separator=between)).to_series(),
        sql="a || '-' || b",
    ),
    "is_alpha": lambda: call("utf8_is_alpha", words()),
    "concatenate": concatenate,
}
