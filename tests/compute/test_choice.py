"""if_else and its kin, filling nulls, scatter and take: types, errors and long inputs."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import nock.compute as nc

LONG = 2 * 65536 + 77
MASK = pa.array([True, None, False, False])


def dictionary(values):
    return pa.array(values).dictionary_encode().cast(pa.dictionary(pa.int8(), pa.string()))


def long_column(type, seed, null_share=0.3):
    random = np.random.default_rng(seed)
    numbers = pa.array(random.integers(0, 1000, LONG), mask=random.random(LONG) < null_share)
    if type == pa.string():
        return pa.array([str(i) * (i % 16) for i in range(1000)]).take(numbers)
    if pa.types.is_struct(type):
        return pa.StructArray.from_arrays([numbers], ["number"], mask=numbers.is_null())
    return pc.less(numbers, 500) if type == pa.bool_() else numbers.cast(type)


def in_chunks(array, *ends):
    return pa.chunked_array([array[a:b] for a, b in zip((0, *ends), (*ends, len(array)))])


def test_dictionaries_of_one_type_give_a_dictionary():
    left, right = dictionary(["a", "b", "c", "d"]), dictionary(["d", "x", None, "a"])
    found = pa.array(nc.if_else(MASK, left, right))
    assert (found.type, found.to_pylist()) == (left.type, ["a", None, None, "a"])
    assert pa.array(nc.coalesce(right, None, left)).type == left.type
    assert pa.array(nc.if_else(MASK, left, "z")).equals(pa.array(["a", None, "z", "z"]))


def test_dictionaries_too_large_to_unify_give_the_picked_entries():
    left, right = (dictionary([f"{side}{i}" for i in range(100)]) for side in "lr")
    found = nc.if_else(pa.array([True, False] * 50), left, right)
    assert found.to_pylist() == [f"{'lr'[i % 2]}{i}" for i in range(100)]


def test_fill_null_keeps_the_type_of_the_column():
    column = pa.DictionaryArray.from_arrays(pa.array([0, 1, None], pa.int8()), ["a", None])
    found = pa.array(nc.fill_null(column, "x"))
    assert (found.type, found.to_pylist()) == (column.type, ["a", "x", "x"])
    small = pa.array([1, None], pa.int8())
    assert pa.array(nc.fill_null(small, pa.array([5, 6]))).equals(pa.array([1, 6], pa.int8()))
    with pytest.raises(ValueError, match="300"):
        nc.fill_null(small, pa.scalar(300))


def test_a_null_member_of_a_union_is_a_null():
    def union(codes, numbers, words):
        return pa.UnionArray.from_sparse(
            pa.array(codes, pa.int8()), [pa.array(numbers, pa.int64()), pa.array(words)]
        )

    first = union([0, 1, 0], [1, 2, None], ["a", None, "c"])
    second = union([1, 0, 1], [7, 8, 9], ["x", "y", "z"])
    assert nc.coalesce(first, second).to_pylist() == [1, 8, "z"]
    assert nc.fill_null_forward(first).to_pylist() == [1, 1, 1]


def test_replacements_are_cast_to_the_type_of_the_values():
    small = pa.array([1, 2, 3, 4], pa.int8())
    assert pa.array(nc.replace_with_mask(small, MASK, 9)).equals(
        pa.array([9, None, 3, 4], pa.int8())
    )
    with pytest.raises(ValueError, match="true in 4 rows, but there are only 1 replacements"):
        nc.replace_with_mask(small, True, small[:1])


def test_a_bad_index_is_reported_with_its_row():
    indices = pa.array(np.arange(LONG) // 100_000 * 5)
    for function, arguments in [
        (nc.choose, (indices, 1, 2)),
        (nc.choose, (indices, pa.scalar([1]), pa.scalar([2]))),
        (nc.take, (pa.array([1, 2]), indices)),
        (nc.inverse_permutation, (indices, 4)),
    ]:
        with pytest.raises(IndexError, match="row 100000: index 5 is out of range"):
            function(*arguments)


@pytest.mark.parametrize(
    "type", [pa.bool_(), pa.int16(), pa.float64(), pa.string(), pa.struct({"number": pa.int64()})]
)
def test_long_columns_are_picked_as_pyarrow_does(type):
    mask, left, right = long_column(pa.bool_(), 1), long_column(type, 2), long_column(type, 3)
    cases = pa.StructArray.from_arrays([mask, long_column(pa.bool_(), 4)], ["a", "b"])
    calls = [("if_else", mask, left, right), ("coalesce", left, right)]
    calls += [("case_when", cases, left, right), ("if_else", mask[1:], left[:-1], right[0])]
    if not pa.types.is_struct(type):
        calls += [("replace_with_mask", left, mask, right)]
    for name, *arguments in calls:
        assert pa.array(nc.call_function(name, arguments)).equals(pc.call_function(name, arguments))


@pytest.mark.parametrize("name", ["fill_null_forward", "fill_null_backward"])
@pytest.mark.parametrize("type", [pa.int16(), pa.int32(), pa.float64(), pa.string()])
@pytest.mark.parametrize("null_share", [0.3, 0.995])
def test_a_fill_carries_across_chunks(name, type, null_share):
    column = long_column(type, 5, null_share)
    chunks = in_chunks(column, 1, 3, 3, 64, 129, 70_000, LONG - 2)
    expected = pa.chunked_array([pc.call_function(name, [column])])
    assert pa.chunked_array(nc.call_function(name, [chunks])).equals(expected)


@pytest.mark.parametrize("type", [pa.int32(), pa.string(), pa.struct({"number": pa.int64()})])
@pytest.mark.parametrize("count", [1, 500, LONG])
def test_take_from_chunks_gives_the_same_rows_for_few_and_many_indices(type, count):
    column = long_column(type, 6)
    table = pa.table({"chunked": in_chunks(column, 0, 5, 5, 40_000, LONG), "whole": column})
    numbers = np.random.default_rng(7).integers(0, LONG, count)
    for indices in (
        pa.array(numbers),
        pa.array(np.sort(numbers), pa.uint32()),
        pa.array(numbers, mask=numbers % 3 == 0),
        pa.nulls(count, pa.int8()),
    ):
        assert pa.table(nc.take(table, indices)).equals(table.take(indices))


@pytest.mark.parametrize("items", [pa.int32(), pa.string(), pa.struct({"number": pa.int64()})])
@pytest.mark.parametrize("null_share", [0, 0.3])
def test_long_lists_are_selected_whole(items, null_share):
    values = long_column(items, 9, null_share)[3:20_003]
    nulls = pa.array(np.arange(200) % 7 == 3)
    ends = np.arange(201) * 100
    ends[5] = ends[4]
    mask = long_column(pa.bool_(), 10, 0.1)[:199]
    indices = pa.array([5, 6, 7, None, 0, 1, 2, 3, 4, 198, 198, None, 0])
    for lists in (
        pa.FixedSizeListArray.from_arrays(values, 100, mask=nulls)[1:],
        pa.ListArray.from_arrays(ends, values, mask=nulls)[1:],
    ):
        assert pa.array(nc.take(lists, indices)).equals(lists.take(indices))
        for behavior in ("drop", "emit_null"):
            found = pa.array(nc.filter(lists, mask, behavior))
            assert found.equals(pc.filter(lists, mask, behavior))


def test_take_from_strings_past_2_gib_gives_several_chunks(full):
    if not full:
        pytest.skip("needs 8 GiB of memory")
    size = 2**20
    chunks = [pa.array([f"{i:04}".ljust(size) for i in range(s, s + 700)]) for s in (0, 700, 1400)]
    indices = np.random.default_rng(8).permutation(2100)
    found = pa.chunked_array(nc.take(pa.chunked_array(chunks), pa.array(indices)))
    assert found.num_chunks > 1
    assert pc.utf8_slice_codeunits(found, 0, 4).to_pylist() == [f"{i:04}" for i in indices]
    assert pc.unique(pc.binary_length(found)).to_pylist() == [size]


@pytest.mark.parametrize("other", [pa.int8(), pa.decimal32(4, 1), pa.decimal64(12, 2)], ids=str)
def test_narrow_decimals_widen_only_when_mixed(other):
    narrow = pa.array([1, None, 3, None], pa.decimal32(5, 2))
    others = pa.array([5, 6, 7, 8], other)
    assert pa.array(nc.coalesce(narrow, others)) == pc.coalesce(narrow, others)
    assert pa.array(nc.if_else(MASK, others, narrow)) == pc.if_else(MASK, others, narrow)
    assert pa.array(nc.coalesce(narrow, narrow)) == narrow


@pytest.mark.parametrize(
    ("coarse", "fine"),
    [
        (pa.date32(), pa.date64()),
        (pa.time32("s"), pa.time64("us")),
        (pa.duration("s"), pa.duration("ms")),
    ],
)
def test_times_of_one_kind_meet_in_the_finer_unit(coarse, fine):
    first, second = pa.array([7, None], coarse), pa.array([None, 86_400_000], fine)
    expected = pc.coalesce(first.cast(fine), second)
    assert pa.array(nc.coalesce(first, second)).equals(expected)
    assert pa.array(nc.coalesce(second, first)).equals(expected)
