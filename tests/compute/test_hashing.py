"""unique, value_counts, dictionary_encode and set look-ups: corner values and long inputs."""

import math
import uuid

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import nock.compute as nc

LONG = 3 * 65536 + 77


def dictionary(indices, values, **options):
    return pa.DictionaryArray.from_arrays(pa.array(indices, pa.int8()), values, **options)


def long_column(kind):
    random = np.random.default_rng(1)
    distinct = np.minimum(np.arange(LONG) // 3 + 1, 50_000)
    numbers = pa.array(random.integers(0, distinct), mask=random.random(LONG) < 0.01)
    if kind == "scattered":
        numbers = pc.multiply(numbers, 0x1234567891011)
    elif kind == "strings":
        words = pa.array([f"{i:0{i % 24}}" for i in range(50_000)])
        numbers = words.take(numbers)
    return pa.chunked_array([numbers[:70_001], numbers[:0], numbers[70_001:]])


def test_zeros_are_one_value_and_so_are_nans():
    other_nan = np.array([0xFFF8000000000123], np.uint64).view(np.float64)[0]
    found = nc.unique(pa.array([-0.0, math.nan, 0.0, other_nan])).to_pylist()
    assert [str(value) for value in found] == ["-0.0", "nan"]
    assert nc.unique(pa.array([0.0, -0.0])).to_pylist() == [0.0]
    assert nc.is_in(pa.array([0.0, other_nan]), pa.array([-0.0, math.nan])).to_pylist() == [1, 1]


def test_strings_that_differ_only_in_length_or_a_late_byte_stay_apart():
    values = [b"\0" * size for size in range(40)]
    values += [b"x" * size + b"y" + b"x" * (39 - size) for size in range(40)]
    values += [b"x" * size + b"y" + b"x" * (19 - size) for size in range(20)]
    for type in (pa.binary(), pa.binary_view()):
        column = pa.array(values, type)
        assert nc.unique(pa.array(values * 2, type)).to_pylist() == values
        one_by_one = pa.chunked_array([column[row : row + 1] for row in range(len(values))] * 2)
        assert nc.unique(one_by_one).to_pylist() == values
        for count in (8, 16, 32):
            found = nc.is_in(column, column[:count]).to_pylist()
            assert found == [row < count for row in range(len(values))]


def test_chunks_with_their_own_dictionaries_are_counted_by_value():
    column = pa.chunked_array([dictionary([0, 1], ["a", "b"]), dictionary([0, 1], ["b", "c"])])
    counts = nc.value_counts(column).to_pylist()
    assert [(each["values"], each["counts"]) for each in counts] == [("a", 1), ("b", 2), ("c", 1)]


def test_repeated_and_null_entries_of_a_dictionary_count_once():
    column = dictionary([2, None, 0, 1, 3], ["a", None, "c", "a"])
    assert nc.unique(column).to_pylist() == ["c", None, "a"]


def test_unique_keeps_a_dictionary_and_its_order():
    found = pa.array(nc.unique(dictionary([2, 0, 2], ["low", "middle", "high"], ordered=True)))
    assert found.equals(dictionary([2, 0], ["low", "middle", "high"], ordered=True))


def test_extensions_keep_their_type_and_bool8_is_bool():
    ids = pa.array([uuid.UUID(int=7).bytes] * 2, pa.uuid())
    assert pa.array(nc.unique(ids)).equals(ids[:1])
    flags = pa.array([2, 0, 1], pa.bool8())
    assert pa.array(nc.unique(flags)).equals(pa.array([True, False]))
    assert nc.is_in(flags, pa.array([True])).to_pylist() == [True, False, True]
    assert nc.is_in(ids, ids.storage).to_pylist() == [True, True]


@pytest.mark.parametrize("kind", ["close", "scattered", "strings"])
def test_long_columns_keep_the_order_of_first_appearance(kind, threads):
    column = long_column(kind)
    assert pa.array(nc.value_counts(column)).equals(pc.value_counts(column))
    for nulls in ("mask", "encode"):
        found = pa.chunked_array(nc.dictionary_encode(column, nulls))
        expected = pc.dictionary_encode(column, nulls)
        assert all(each.dictionary.equals(expected.chunk(0).dictionary) for each in found.chunks)
        indices = [pa.chunked_array([each.indices for each in c.chunks]) for c in (found, expected)]
        assert indices[0].equals(indices[1])

    encoded = pc.dictionary_encode(column)
    assert nc.unique(encoded).to_pylist() == pc.unique(column).to_pylist()
    for wanted in (column[:20], column[::7]):
        for form in (column, encoded):
            assert pa.chunked_array(nc.is_in(form, wanted)).equals(pc.is_in(column, wanted))
            assert pa.chunked_array(nc.index_in(form, wanted)).equals(pc.index_in(column, wanted))


def test_a_value_that_does_not_fit_the_rows_matches_nothing():
    rows = pa.array([1, 2**63, 2**64 - 1], pa.uint64())
    assert nc.index_in(rows, pa.array([-1, 1])).to_pylist() == [1, None, None]
    assert nc.is_in(pa.array([1.5, 2.0]), pa.array([2, 2**60 + 1])).to_pylist() == [False, True]


def test_a_set_that_cannot_be_compared_names_both_types():
    with pytest.raises(TypeError, match="value_set of int64, for rows of string"):
        nc.is_in(pa.array(["1"]), pa.array([1]))
    with pytest.raises(ValueError, match="value_set of string, for rows of int64.*seven"):
        nc.is_in(pa.array([7]), pa.array(["seven"]))


def test_distinct_strings_past_2_gib_come_in_several_chunks(full):
    if not full:
        pytest.skip("needs 8 GiB of memory")
    size = 2**20
    chunks = [pa.array([f"{i:04}".ljust(size) for i in range(s, s + 700)]) for s in (0, 700, 1400)]
    found = pa.chunked_array(nc.unique(pa.chunked_array(chunks)))
    assert found.num_chunks == 2
    assert found.equals(pa.chunked_array(chunks))
