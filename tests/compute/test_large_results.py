"""The ways that only long columns take: whole chunks at once, and stores that pass the caches."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import nock
import nock.compute as nc


@pytest.fixture(params=[1, 2])
def threads(request):
    before = nock.cpu_count()
    nock.set_cpu_count(request.param)
    yield
    nock.set_cpu_count(before)


def check(name, *arguments, **options):
    ours = [nock.array(a) if isinstance(a, pa.Array) else a for a in arguments]
    found = pa.array(getattr(nc, name)(*ours, **options))
    assert found.equals(getattr(pc, name)(*arguments, **options)), name


@pytest.mark.parametrize("kind", ["int32", "int64"])
def test_streamed_numbers(kind):
    count = (13 << 20) // np.dtype(kind).itemsize + 77
    rows = np.arange(count, dtype=kind)
    column = pa.array(rows, mask=rows % 7 == 0)[3:]
    mask = pa.array(rows % 3 == 0)[3:]
    check("add_checked", column, column)
    check("if_else", mask, column, pc.negate(column))
    check("fill_null", column, 5)
    check("cast", column, target_type="float64")
    parts = [column[:1001], pa.array(rows[:70_001]), column[1001:]]
    assert pa.array(nock.concat_arrays(list(map(nock.array, parts)))) == pa.concat_arrays(parts)
    nearly_most = nock.scalar(np.iinfo(kind).max - 100_003, kind)
    with pytest.raises((ValueError, OverflowError), match="row 100001: add_checked"):
        nc.add_checked(nock.array(column), nearly_most)


@pytest.mark.usefixtures("threads")
@pytest.mark.parametrize("last", ["plain", "straße ıⱥ"])
def test_text_in_whole_chunks(last):
    words = pa.array(["one Two", None, "", "élan ЖУК", "中語 שלום ａ", "x" * 90] * 11_500 + [last])[
        1:
    ]
    for name in ("utf8_upper", "utf8_lower", "utf8_title", "utf8_capitalize"):
        check(name, words)
    check("replace_substring", words, pattern="an", replacement="-")
    check("utf8_trim", words, characters="xo")


def test_streamed_text():
    words = pa.array(["one Two", None, "é" + "x" * 999] * 13_000)[1:]
    check("ascii_upper", words)
    check("fill_null", words, "none")
    assert pa.array(nock.concat_arrays([nock.array(words)] * 2)) == pa.concat_arrays([words] * 2)


def test_a_long_column_with_no_nulls_is_not_copied_to_fill_them():
    full, holed = pa.array(np.arange(70_000)), pa.array([1, None])
    column = pa.chunked_array([full, holed, full[1:], holed])
    for given in (column, column.cast(pa.string())):
        filled = pa.chunked_array(nc.fill_null(nock.chunked_array(given), given[5].as_py()))
        assert filled == pc.fill_null(given, given[5])
        assert filled.chunk(0).buffers()[-1].address == given.chunk(0).buffers()[-1].address


def test_integers_meet_floats_exactly():
    floats = nock.array([2.0**53, 1.0])
    assert nc.greater(nock.array([2**53 + 1, 1]), floats).to_pylist() == [True, False]
    assert nc.greater(nock.array([2**53, 2]), floats).to_pylist() == [False, True]


@pytest.mark.parametrize(
    "kinds", [("binary", "binary"), ("binary", "large_binary"), ("binary_view", "binary")]
)
def test_values_that_start_alike_are_told_apart(kinds):
    rows = [
        b"a" * size + tail
        for size in (0, 3, 4, 6, 7, 8, 31, 32, 40)
        for tail in (b"", b"\0", b"\xff")
    ]
    pairs = [(a, b) for a in rows for b in rows]
    columns = [nock.array([pair[i] for pair in pairs], kinds[i]) for i in (0, 1)]
    assert nc.equal(*columns).to_pylist() == [a == b for a, b in pairs]
    assert nc.not_equal(*columns).to_pylist() == [a != b for a, b in pairs]
    assert nc.less(*columns).to_pylist() == [a < b for a, b in pairs]
    for b in rows:
        assert nc.greater_equal(columns[0], b).to_pylist() == [a >= b for a, _ in pairs]


@pytest.mark.parametrize("last", [0, 2**50 - 1, 2**50, -(2**50), -(2**50) - 1, 2**53])
def test_integers_become_doubles_exactly(last):
    values = [*range(-3000, 3000), last]
    assert nock.array(values).cast("float64").to_pylist() == values


def test_take_keeps_sizes_of_any_length():
    words = pa.array(["x" * size for size in (0, 32, 33, 254, 255, 256, 1000)] + [None])
    check("take", words, pa.array([6, 5, 4, None, 3, 7, 2, 1, 0, 4]))
