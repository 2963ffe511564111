"""Columns from and to NumPy."""

import gc

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from python_samples import SAMPLES, addresses, plain

import layouts
import nock

NUMBERS = "i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8".split()
TIMES = [f"{kind}8[{unit}]" for kind in "Mm" for unit in ("s", "ms", "us", "ns")]


def described(value):
    if isinstance(value, np.ndarray):
        return str(value.dtype), [described(each) for each in value]
    if isinstance(value, dict):
        return described(list(value.items()))
    if isinstance(value, list | tuple):
        return [described(each) for each in value]
    return "null" if value != value else value


@pytest.mark.parametrize("sample", [each for each in SAMPLES if "interval" not in each])
def test_to_numpy_gives_what_pyarrow_gives(sample):
    for values in SAMPLES[sample] * 40, [each for each in SAMPLES[sample] if each is not None]:
        ours, theirs = (lib.array(values, eval(sample, {"pa": lib})) for lib in (nock, pa))
        for start in 0, 1:
            # pyarrow misplaces the nulls of a sliced list view, and counts those under a null row.
            plain_type = pa.list_(pa.int8() if "tensor" in sample else pa.int32())
            is_odd = "list_view" in sample or "tensor" in sample
            model = pa.array(values[start:], plain_type) if is_odd else theirs[start:]
            expected = described(model.to_numpy(zero_copy_only=False))
            assert described(ours[start:].to_numpy(zero_copy_only=False)) == expected
            assert described(np.asarray(ours[start:])) == expected
            cut = nock.chunked_array([ours[start:2], ours[:0], ours[2:]])
            assert described(cut.to_numpy()) == expected


def test_every_layout_gives_the_array_of_the_plain_one():
    compared = 0
    for case in layouts.all_cases(seed=12, sample=300):
        try:
            expected = nock.array(case.reference).to_numpy(False)
        except OverflowError:  # Python has no such time.
            continue
        assert described(nock.chunked_array(case).to_numpy()) == described(expected), case.name
        compared += 1
    assert compared > 200


@pytest.mark.parametrize("dtype", NUMBERS + TIMES)
def test_numbers_and_times_are_shared_both_ways(dtype):
    source = np.arange(100).astype(dtype)
    array = nock.array(source)
    assert plain(array) == plain(pa.array(source))
    assert addresses(array) == [source.ctypes.data]
    for view in array[3:].to_numpy(), nock.chunked_array([array[3:]]).to_numpy():
        assert (view.ctypes.data, view.flags.writeable) == (source[3:].ctypes.data, False)
    del source, array
    gc.collect()
    assert np.array_equal(view, np.arange(3, 100).astype(dtype))


@pytest.mark.parametrize("dtype", [*NUMBERS, *TIMES, "?", "M8[D]", "U5", "S5", "O", ">i4", ">U3"])
def test_masks_and_strides(dtype):
    source = (np.arange(400) % 100).astype(dtype)
    mask = np.arange(400) % 7 == 0
    for part in slice(None), slice(5, None, 3), slice(None, None, -1), slice(0):
        native = source[part].astype(source.dtype.newbyteorder("="))
        expected = plain(pa.array(native, mask=mask[part].copy()))
        assert plain(nock.array(source[part], mask=mask[part])) == expected
        assert plain(nock.array(source[part], mask=nock.array(mask[::-1])[::-1][part])) == expected
        assert plain(nock.array(np.ma.array(source, mask=mask)[part])) == expected


def test_a_mask_that_is_a_slice_of_an_array():
    mask = nock.array([True, True, False, True, False])[2:]
    assert nock.array(np.arange(3), mask=mask).to_pylist() == [0, None, 2]


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_nan_is_null_only_from_pandas(dtype):
    values = np.array([1, np.nan, np.inf], dtype)
    assert nock.array(values).null_count == 0
    assert nock.array(values, from_pandas=True).to_pylist() == [1, None, np.inf]
    assert nock.array(values[:2], "int8", from_pandas=True).to_pylist() == [1, None]


@pytest.mark.parametrize(
    ("dtype", "count", "type", "expected"),
    [
        ("M8[Y]", 1, "date32", 365),
        ("M8[M]", -1, "date32", -31),
        ("M8[W]", 2, "date32", 14),
        ("M8[h]", 2, "timestamp[s]", 7200),
        ("M8[10ms]", 2, "timestamp[ms]", 20),
        ("M8[ps]", 2000, "timestamp[ns]", 2),
        ("m8[m]", -2, "duration[s]", -120),
        ("m8[D]", 1, "duration[s]", 86400),
        ("m8[as]", 10**9, "duration[ns]", 1),
    ],
)
def test_times_of_any_unit(dtype, count, type, expected):
    source = np.array([count, "NaT", 2**62 + 1], dtype)
    array = nock.array(source, mask=np.array([False, False, True]))
    assert (array.type, [each.value for each in array]) == (type, [expected, None, None])
    with pytest.raises(nock.ArrowInvalid, match="row 2"):
        nock.array(source)


def test_strings_of_every_dtype():
    words = ["", "a\0b", "naïve ☃ 𝄞", "x" * 40]
    for dtype in "U", "T", "O":
        for type in "string", "large_string", "string_view", nock.dictionary("int8", "string"):
            assert nock.array(np.array(words, dtype), type).to_pylist() == words
    for null in None, np.nan:
        dtype = np.dtypes.StringDType(na_object=null)
        assert nock.array(np.array(["a", null], dtype)).to_pylist() == ["a", None]
    assert nock.array(np.array([b"a\0", b"bc"]), nock.binary(2)).to_pylist() == [b"a\0", b"bc"]
    beyond = np.array([65, 0x110000], "u4").view("U1")
    for faulty in np.array(["a", "\ud800"]), np.array([b"a", b"\xff"]), beyond:
        with pytest.raises(nock.ArrowInvalid, match="row 1"):
            nock.array(faulty, "string")


@pytest.mark.parametrize(
    ("source", "type"),
    [
        (np.array([1, 2]), "pa.int8()"),
        (np.array([1, 2]), "pa.timestamp('ms', 'UTC')"),
        (np.array([1, 2], "i4"), "pa.date32()"),
        (np.array([1.0, 2.0]), "pa.uint16()"),
        (np.array([0, 2]), "pa.bool_()"),
        (np.array([1, "NaT"], "M8[s]"), "pa.timestamp('us', 'Asia/Tokyo')"),
        (np.array([1, "NaT"], "M8[D]"), "pa.date64()"),
        (np.array([(1, 2.5)], [("a", "i1"), ("b", "f4")]), "pa.struct({'a': 'int8', 'b': 'f4'})"),
    ],
)
def test_a_given_type_converts(source, type):
    ours, theirs = (lib.array(source, eval(type, {"pa": lib})) for lib in (nock, pa))
    assert plain(ours) == plain(theirs)


def test_what_needs_a_copy_says_so_and_a_writable_copy_is_ones_own():
    array = nock.array(range(50_000))
    for column in nock.array([1, None]), nock.array([True]), nock.array(["a"]):
        with pytest.raises(nock.ArrowInvalid, match="zero_copy_only=False"):
            column.to_numpy()
    with pytest.raises(ValueError, match="chunks"):
        np.asarray(nock.chunked_array([array, array]), copy=False)
    with pytest.raises(ValueError, match="copy"):
        np.asarray(array, "f8", copy=False)
    for copy in array.to_numpy(zero_copy_only=False, writable=True), np.array(array):
        copy[0] = 9
    assert array[0].as_py() == 0


@pytest.mark.parametrize(
    "share", [np.asarray, nock.array, pa.array, lambda each: pd.Series(each, copy=False)]
)
def test_offsets_indices_and_text_are_not_shared_with_numpy(share):
    sources = [np.array(*each) for each in (([0, 1], "i4"), ([0, 1], "i1"), ([1, 2], "i4"))]
    positions, codes, ends = map(share, sources)
    made = [
        nock.ListArray.from_arrays(positions, [5]),
        nock.MapArray.from_arrays(positions, ["k"], [5]),
        nock.ListViewArray.from_arrays(positions, positions, [5, 6]),
        nock.DictionaryArray.from_arrays(positions, ["a", "b"]),
        nock.UnionArray.from_dense(codes, positions, [[5], ["a", "b"]]),
        nock.RunEndEncodedArray.from_arrays(ends, ["a", "b"]),
        nock.array(codes).view(nock.binary(1)).cast("string"),
    ]
    for source in sources:
        source[:] = -100
    for each in made:
        each.validate()
    assert [each.to_pylist() for each in made] == [
        [[5]], [[("k", 5)]], [[], [6]], ["a", "b"], [5, "b"], ["a", "b"], ["\0", "\1"]
    ]  # fmt: skip


def test_a_table_is_a_matrix():
    assert np.asarray(nock.table({"a": [1, 2], "b": [0.5, 3]})).tolist() == [[1, 0.5], [2, 3]]


@pytest.mark.parametrize("axes", [(0, 1, 2, 3), (0, 2, 3, 1), (0, 3, 2, 1), (2, 0, 1, 3)])
def test_tensors_keep_their_logical_shape(axes):
    source = np.arange(120, dtype="f4").reshape(2, 3, 4, 5).transpose(axes)
    tensors = nock.FixedShapeTensorArray.from_numpy_ndarray(source)
    assert tensors.type.logical_shape == list(source.shape[1:])
    assert np.array_equal(tensors[1:].to_numpy_ndarray(), source[1:])
    assert np.array_equal(tensors[1].to_numpy(), source[1])
    assert np.shares_memory(tensors.to_numpy_ndarray(), source) == (axes[0] == 0)


def test_an_allocated_buffer_is_writable_until_an_array_has_it():
    buffer = nock.allocate_buffer(16)
    np.frombuffer(buffer, "i8")[:] = 4, 5
    array = nock.Array.from_buffers("int64", 2, [None, buffer])
    assert array.to_pylist() == [4, 5]
    assert (buffer[8:].is_mutable, array.buffers()[1].is_mutable) == (True, False)
    with pytest.raises(ValueError, match="negative"):
        nock.allocate_buffer(-1)


def test_a_buffer_shares_memory_in_fortran_order_and_refuses_gaps():
    matrix = np.asfortranarray(np.arange(6, dtype="u1").reshape(2, 3))
    buffer = nock.py_buffer(matrix)
    assert buffer.address == matrix.ctypes.data
    assert buffer.to_pybytes() == pa.py_buffer(matrix).to_pybytes() == bytes([0, 3, 1, 4, 2, 5])
    with pytest.raises(BufferError, match="contiguous"):
        nock.py_buffer(matrix[:, ::2])


@pytest.mark.parametrize("type", [None, nock.list_(nock.int64())])
def test_each_array_of_a_list_is_read_by_its_own_dtype(type):
    row = np.arange(1, 5)
    others = [row.astype(">i8"), row.astype("i4"), row[::2], row[::-1], row.astype("q"), row[:0]]
    rows = [row, row, *(each for other in others for each in (other, row))]
    assert nock.array(rows, type).to_pylist() == [each.tolist() for each in rows]
    with pytest.raises(nock.ArrowInvalid):
        nock.array([row, row, row + 0.5], nock.list_(nock.int64()))


def test_an_iterator_keeps_its_column_and_stays_at_its_end():
    rows = iter(nock.chunked_array([np.arange(2), np.arange(0), np.arange(1)]))
    gc.collect()
    assert [each.as_py() for each in rows] == [0, 1, 0]
    assert list(rows) == []
