"""Columns with so many distinct keys that they are numbered by their first rows."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import nock
import nock.compute as nc

LENGTH = 270_001


def drawn(below=2 * LENGTH, length=LENGTH):
    return np.random.default_rng(below).integers(0, below, length)


def with_nulls(values):
    return pa.array(values, mask=np.random.default_rng(1).random(len(values)) < 0.1)


def texts(prefix=""):
    return pc.binary_join_element_wise(prefix, with_nulls(drawn()).cast(pa.string()), "")


def cut(column):
    ends = [3, 1000, 65_539, 66_000, 200_000, len(column)]
    return pa.chunked_array([column[start:end] for start, end in zip([1, *ends], ends)])


KINDS = {
    "dense": lambda: with_nulls(drawn() - LENGTH),
    "dense at the end of the range": lambda: pa.array(2**63 - 1 - drawn()),
    "narrow": lambda: with_nulls((drawn(2**16) - 2**15).astype(np.int16)),
    "scattered": lambda: with_nulls(drawn() * 1_000_003),
    "ascending": lambda: pa.array(np.sort(drawn()) * 1000),
    "descending": lambda: pa.array(np.sort(drawn())[::-1] * 1000),
    "sorted twice": lambda: pa.array(np.arange(LENGTH) % (3 * 65_536 + 1) * 1000),
    "sorted but for the last": lambda: pa.array(np.append(np.arange(LENGTH) * 1000, 5000)),
    "dense but for the last": lambda: pa.array(np.append(drawn(), -(2**63))),
    "both ends of the range": lambda: pa.array(2**63 - LENGTH + drawn().astype(np.uint64)).view(
        pa.int64()
    ),
    "floats": lambda: with_nulls(np.where(drawn(9) == 0, np.nan, drawn() / 7)),
    "decimals": lambda: with_nulls(drawn()).cast(pa.decimal128(20, 0)),
    "strings": texts,
    "long strings": lambda: texts("a prefix of twenty-six ....").cast(pa.large_string()),
    "views": lambda: texts("1234567").cast(pa.string_view()),
}


def plain(column):
    """What pyarrow can compare, with NaN as a value that equals itself."""
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    return column.cast(pa.string()) if column.type in (pa.float64(), pa.string_view()) else column


@pytest.mark.parametrize("kind", KINDS)
def test_distinct_values_keep_the_order_of_first_appearance(kind, threads):
    column = cut(KINDS[kind]())
    ours = nock.chunked_array(column)
    expected = pc.value_counts(plain(column))
    counted = pa.array(nc.value_counts(ours))
    assert plain(counted.field(0)) == expected.field(0)
    assert counted.field(1) == expected.field(1)
    assert nc.count_distinct(ours, mode="all").as_py() == len(expected)

    encoded = pa.chunked_array(nc.dictionary_encode(ours)).combine_chunks()
    assert plain(encoded.dictionary) == expected.field(0).drop_null()
    assert encoded.indices == pc.dictionary_encode(plain(column)).indices


def test_more_rows_than_one_slab_remember_the_earlier_keys():
    column = pa.array(drawn(200_000, 1_200_000) * 1_000_003)
    assert pa.array(nc.dictionary_encode(nock.array(column))) == pc.dictionary_encode(column)
    column = pa.array(drawn(70_000, 1_200_000) * 1_000_003)
    assert pa.array(nc.unique(nock.array(column))) == pc.unique(column)


def test_tables_grow_where_a_sample_saw_too_few_keys():
    rows = np.arange(2**20)  # one slab, since each starts with tables that fit the keys so far
    column = pa.array(np.where(rows % 2 == 0, rows + 20_000, drawn(20_000, len(rows))) * 1_000_003)
    assert pa.array(nc.unique(nock.array(column))) == pc.unique(column)


def test_zeros_are_one_key_among_many():
    values = np.concatenate([[-0.0], drawn() + 0.5, [0.0]])
    found = pa.array(nc.unique(nock.array(values))).to_numpy()
    assert np.signbit(found[found == 0]).tolist() == [True]


KEY_SETS = {
    "one": lambda: [KINDS["scattered"]()],
    "views": lambda: [KINDS["views"]()],
    "several": lambda: [with_nulls(drawn(300)), texts()[::-1], with_nulls(drawn(2) == 0)],
    "with a dictionary": lambda: [
        with_nulls(drawn(700)).cast(pa.string()).dictionary_encode(),
        pa.array(drawn(800)),
    ],
}
AGGREGATES = [("row", "min"), ("number", "sum"), ("number", "count_distinct"), ("number", "last")]


def table_of(keys):
    names = [f"key{index}" for index in range(len(keys))]
    columns = [*map(cut, keys), np.arange(LENGTH - 1), with_nulls(drawn(5, LENGTH - 1))]
    return names, pa.table(columns, names=[*names, "row", "number"])


@pytest.mark.parametrize("keys", KEY_SETS)
def test_groups_keep_the_order_of_first_appearance(keys):
    names, table = table_of(KEY_SETS[keys]())
    found = pa.table(nock.table(table).group_by(names).aggregate(AGGREGATES))
    assert found.schema.types[: len(names)] == table.schema.types[: len(names)]
    table = table.set_column(0, "key0", table[0].cast(pa.string()))
    expected = table.group_by(names, use_threads=False).aggregate(AGGREGATES).sort_by("row_min")
    assert found.cast(expected.schema) == expected


def test_a_sum_is_the_same_bits_however_the_groups_are_shared():
    values = np.random.default_rng(2).lognormal(sigma=9, size=LENGTH)
    before = nock.cpu_count()
    for below in (12_000, 60_000):
        table = nock.table({"key": drawn(below), "value": values})
        sums = []
        for count in (1, 2, 7, before):
            nock.set_cpu_count(count)
            sums.append(pa.table(table.group_by("key").aggregate([("value", "sum")])))
        assert all(each == sums[0] for each in sums)


def test_a_caller_needs_no_large_stack():
    keys = KINDS["scattered"]()
    table = pa.table({"key": drawn(12_000), "row": np.arange(LENGTH)})
    aggregates = [("row", "min"), ("row", "sum")]

    def compute():
        groups = nock.table(table).group_by("key").aggregate(aggregates)
        return nc.is_in(keys, keys[:40]), nc.unique(keys), groups

    before = nock.cpu_count(), threading.stack_size(256 << 10)
    nock.set_cpu_count(8)
    try:
        with ThreadPoolExecutor(1) as thread:
            members, distinct, groups = thread.submit(compute).result()
    finally:
        nock.set_cpu_count(before[0])
        threading.stack_size(before[1])
    assert pa.array(members) == pc.is_in(keys, keys[:40])
    assert pa.array(distinct) == pc.unique(keys)
    assert pa.table(groups) == table.group_by("key").aggregate(aggregates).sort_by("row_min")


@pytest.mark.parametrize("repeats", [False, True])
def test_a_join_with_a_large_right_side(repeats):
    keys = drawn(3 * LENGTH) if repeats else np.random.default_rng(3).permutation(LENGTH)
    left = pa.table({"key": with_nulls(drawn() * 999), "left": np.arange(LENGTH)})
    right = pa.table({"key": with_nulls(keys * 999), "right": np.arange(LENGTH)})
    right = right if repeats else right.drop_null()
    order = [("left", "ascending"), ("right", "ascending")]
    found = pa.table(nock.table(left).join(nock.table(right), "key"))
    assert found == left.join(right, "key").sort_by(order)


@pytest.mark.parametrize("kind", ["dense", "narrow", "scattered", "floats"])
@pytest.mark.parametrize("size", [40, LENGTH // 2])
def test_membership_in_a_large_set(kind, size):
    column = KINDS[kind]()
    for skip_nulls in (False, True):
        found = nc.is_in(nock.array(column[3:]), nock.array(column[:size]), skip_nulls=skip_nulls)
        assert pa.array(found) == pc.is_in(column[3:], column[:size], skip_nulls=skip_nulls)
