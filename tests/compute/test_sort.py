"""Sorting inputs that are large, skewed or awkward for a radix sort."""

import decimal
import uuid

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import nock
import nock.compute as nc

ROWS = 150_000


def column(kind, seed=0):
    random = np.random.default_rng(seed)
    small = random.integers(0, 300, ROWS)
    values = {
        "few": lambda: small % 3,
        "wide": lambda: random.integers(-(2**63), 2**63 - 1, ROWS),
        "clusters": lambda: (small % 2 << 62) + small,
        "floats": lambda: np.where(small < 9, np.nan, np.exp(small - 150.0) * (small % 3 - 1)),
        "prefixes": lambda: [f"{'shared/' * (n % 5)}{n}{chr(0) * (n % 3)}" for n in small],
        "decimals": lambda: [decimal.Decimal(int(n - 150) << int(n % 90)) for n in small],
    }[kind]()
    return pa.array(values, mask=random.random(ROWS) < 0.1)


@pytest.mark.parametrize("kind", ["few", "wide", "clusters", "floats", "prefixes", "decimals"])
def test_large_columns_sort_and_rank_as_in_pyarrow(kind, threads):
    values = column(kind)
    keys = [("", "descending", "at_start")] if len(kind) % 2 else [("", "ascending")]
    order = pc.sort_indices(values, keys)
    assert pa.array(nc.sort_indices(values, keys)) == order
    for k in (1, 300, 20_000):
        assert pa.array(nc.select_k_unstable(values, k, keys)) == order[:k]
    assert pa.array(nc.rank(values, keys, tiebreaker="max")) == pc.rank(
        values, keys, tiebreaker="max"
    )


def test_a_table_sorts_by_several_keys(threads):
    table = pa.table(
        {kind: column(kind, seed) for seed, kind in enumerate(["few", "prefixes", "floats"])}
    )
    table = pa.Table.from_batches(table.to_batches(40_000))
    keys = [("few", "descending"), ("prefixes", "ascending", "at_start"), ("floats", "descending")]
    assert pa.array(nc.sort_indices(table, keys)) == pc.sort_indices(table, keys)


def test_quantiles_of_a_large_column(threads):
    values = column("wide")
    options = {"q": [0.001, 0.5, 0.5, 0.25, 1], "interpolation": "higher"}
    assert pa.array(nc.quantile(values, **options)) == pc.quantile(values, **options)


@pytest.mark.parametrize("kind", ["few", "clusters", "floats", "int8", "uint64", "late outlier"])
@pytest.mark.parametrize("interpolation", ["linear", "nearest"])
def test_quantiles_from_counts_or_a_sample_are_exact(kind, interpolation):
    small = np.arange(ROWS) * 7919 % 251
    made = {
        "int8": (small - 128).astype(np.int8),
        "uint64": small.astype(np.uint64) + 2**63 * (np.arange(ROWS) > 2000).astype(np.uint64),
        "late outlier": np.append(small, -(10**9)),
    }
    values = pa.array(made[kind]) if kind in made else column(kind)
    values = pa.chunked_array([values[1:70_003], values[70_003:]])
    options = {"q": [0, 0.01, 1 / 3, 0.5, 0.999, 1], "interpolation": interpolation}
    assert pa.array(nc.quantile(values, **options)) == pc.quantile(values, **options)
    assert pa.array(nc.mode(values, 1 + (kind != "floats"))).field(1) == (
        pc.mode(values, 1 + (kind != "floats")).field(1)
    )


@pytest.mark.parametrize("is_text", [False, True])
@pytest.mark.parametrize("shape", ["strict", "ties", "swap between blocks", "null at the end"])
def test_rows_that_are_nearly_or_quite_in_order(shape, is_text):
    numbers = np.arange(10**6, 10**6 + ROWS) // (3 if shape == "ties" else 1)
    if shape == "swap between blocks":
        numbers[[65_535, 65_536]] = numbers[[65_536, 65_535]]
    values = pa.array(numbers, mask=(np.arange(ROWS) == ROWS - 1) & (shape == "null at the end"))
    table = pa.table({"a": values.cast(pa.string()) if is_text else values, "b": -np.arange(ROWS)})
    for keys in (
        [("a", "ascending")],
        [("a", "descending")],
        [("a", "ascending"), ("b", "ascending")],
    ):
        assert pa.array(nc.sort_indices(table, keys)) == pc.sort_indices(table, keys)
    assert pa.array(nc.rank(table["a"], tiebreaker="min")) == pc.rank(table["a"], tiebreaker="min")


@pytest.mark.parametrize("type", [pa.string(), pa.string_view()])
def test_strings_that_all_share_a_long_prefix(type):
    values = pc.binary_join_element_wise("https://example.org/", column("prefixes"), "")
    for keys in ([("", "ascending", "at_start")], [("", "descending")]):
        order = pc.sort_indices(values, keys)
        assert pa.array(nc.sort_indices(values.cast(type), keys)) == order
        assert pa.array(nc.select_k_unstable(values.cast(type), 50, keys)) == order[:50]


def test_strings_that_differ_ever_later_do_not_exhaust_the_stack():
    values = pa.array(["a" * (8 * (i * 7919 % 3000)) + "b" for i in range(3000)])
    assert pa.array(nc.sort_indices(values)) == pc.sort_indices(values)


def test_types_that_pyarrow_cannot_sort():
    ids = [uuid.UUID(int=n) for n in (2**100, 7, 2**127)]
    assert nc.sort_indices(nock.array(ids)).to_pylist() == [1, 0, 2]
    assert nc.sort_indices(nock.array([[2], None, [1, 5], [], [1]])).to_pylist() == [3, 4, 2, 0, 1]
    views = nock.array(["pear", None, "a rather long name", "fig"], nock.string_view())
    assert views.sort().to_pylist() == ["a rather long name", "fig", "pear", None]
    assert views.sort().type == nock.string_view()


def test_a_wrong_key_is_named():
    table = nock.table({"delay": [1]})
    with pytest.raises(nock.ArrowException, match='did you mean "delay"'):
        nc.sort_indices(table, [("dealy", "ascending")])
    with pytest.raises(ValueError, match="ascending or descending"):
        nc.sort_indices(table, [("delay", "up")])
    with pytest.raises(ValueError, match="needs sort_keys"):
        nc.sort_indices(table)


def test_string_chunks_over_2_gib(full):
    if not full:
        pytest.skip("needs NOCK_TEST_FULL")
    size = 2**20
    chunk = nock.array([chr(ord("z") - i % 26) * size for i in range(780)])
    result = nock.chunked_array([chunk] * 3).sort()
    assert result.num_chunks > 1 and result.type == nock.string()
    assert [result[row].as_py()[0] for row in range(0, 2340, 90)] == list(
        "abcdefghijklmnopqrstuvwxyz"
    )


def test_a_scalar_counts_as_one_row():
    five = nock.scalar(5)
    assert nc.array_sort_indices(five).to_pylist() == [0]
    assert nc.sort_indices(five).to_pylist() == [0]
    assert nc.rank(five).to_pylist() == [1]
    assert nc.winsorize(five, 0.1, 0.9).to_pylist() == [5]
    assert [nc.index(five, value).as_py() for value in (5, 6)] == [0, -1]
