"""Corner values of the aggregates, keys of every kind, and inputs that span many blocks."""

import math
import statistics
import uuid
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import nock
import nock.compute as nc


def group(keys, values, *functions, **options):
    table = nock.table(pa.table({"key": keys, "value": values}))
    aggregations = [("value", function, options) for function in functions]
    result = pa.table(table.group_by("key").aggregate(aggregations))
    result.validate(full=True)
    return result


def counts(keys):
    return [column.to_pylist() for column in group(keys, [0] * len(keys), "count").columns]


def plain(function, values, type=None, **options):
    return nc.call_function(function, [nock.array(pa.array(values, type))], options).as_py()


def grouped(function, values, type=None, **options):
    result = group([0] * len(values), pa.array(values, type), function, **options)
    return result.column(1)[0].as_py()


both_ways = pytest.mark.parametrize("run", [plain, grouped])


def test_each_chunk_may_have_its_own_dictionary():
    keys = pa.chunked_array(pa.array(list(words)).dictionary_encode() for words in ("ab", "bc"))
    assert counts(keys) == [["a", "b", "c"], [1, 2, 1]]
    assert group(keys, [0] * 4, "count")["key"].type == keys.type


def test_an_ordered_dictionary_keeps_its_order_and_unused_entries_make_no_group():
    keys = pa.DictionaryArray.from_arrays([2, 0, 2], ["low", "mid", "high"], ordered=True)
    result = group(keys, [1, 2, 3], "sum")
    assert result.to_pydict() == {"key": ["high", "low"], "value_sum": [4, 2]}
    assert result["key"].chunk(0).dictionary == keys.dictionary


def test_more_keys_than_the_indices_reach_come_in_several_chunks():
    indices = pa.array(range(100), pa.int8())
    chunks = [pa.DictionaryArray.from_arrays(indices, range(n, n + 100)) for n in (0, 100, 200)]
    keys = group(pa.chunked_array(chunks), [0] * 300, "count")["key"]
    assert (keys.type, keys.to_pylist()) == (chunks[0].type, list(range(300)))


def test_distinct_values_of_a_dictionary_keep_its_type():
    values = pa.array(["b", None, "a", "b"]).dictionary_encode()
    lists = group([1, 1, 1, 2], values, "distinct")["value_distinct"]
    assert (lists.type, lists.to_pylist()) == (pa.list_(values.type), [["b", "a"], ["b"]])


def test_keys_of_any_type():
    same = uuid.UUID(int=7)
    assert counts(pa.array([same.bytes] * 2, pa.uuid())) == [[same], [2]]
    assert counts(pa.array([[1], None, [], [1], [None]])) == [[[1], None, [], [None]], [2, 1, 1, 1]]
    rows = [{"a": None}, None, {"a": 1}]
    assert counts(pa.array(rows * 2)) == [rows, [2, 2, 2]]
    assert counts(pc.run_end_encode(pa.array([4, 4, None, 4]))) == [[4, None], [3, 1]]
    assert counts(pa.array([0.0, math.nan, -0.0, -math.nan, None]))[1] == [2, 2, 1]


@both_ways
def test_the_mean_of_large_integers_is_correctly_rounded(run):
    # A third above a tie: rounding twice would give the even neighbour below.
    tie = 2**63 + 2**10
    cases = [[tie, tie, tie + 1], [tie, tie, tie], [tie, tie, tie - 1]]
    for values in cases:
        assert run("mean", values, pa.uint64()) == sum(values) / len(values)
    for values in np.random.default_rng(1).integers(-(2**63), 2**63, (50, 7)).tolist():
        assert run("mean", values) == sum(values) / len(values)


@both_ways
def test_only_a_true_result_overflows(run):
    most = 2**63 - 1
    assert run("sum", [most, most, -most]) == most
    assert run("sum", [2**64 - 1, 0], pa.uint64()) == 2**64 - 1
    assert run("mean", [2**62, 2**62]) == 2**62
    assert run("product", [most, most, 0]) == 0
    assert run("product", [2**62, 2, -1]) == -(2**63)
    assert run("product", [1e300, 1e300, 1e-300, 1e-300]) == pytest.approx(1)
    assert run("product", [1e300, -1e300]) == -math.inf
    assert run("sum", [Decimal("9.5")] * 2) == Decimal("19.0")
    for function, values, type in [
        ("sum", [most, 1], None),
        ("sum", [2**64 - 1, 1], pa.uint64()),
        ("sum", [10**38 - 1] * 2, pa.decimal128(38, 0)),
        ("sum", [10**9 - 1] * 2, pa.decimal32(9, 0)),
        ("product", [2**62, 2], None),
        ("product", [2**32, 2**32, 1], pa.uint64()),
        ("product", [4, 3], pa.decimal128(2, 1)),
        ("product", [10**70, 10**70], pa.decimal256(76, 0)),
    ]:
        with pytest.raises(ValueError, match=f"the {function} overflows"):
            run(function, values, type)


def test_an_overflow_names_its_column_and_group():
    with pytest.raises(ValueError, match='column "value_sum", group 1: the sum overflows int64'):
        group([5, 6, 7, 6], [1, 2**62, 1, 2**62], "sum")


def test_a_zero_in_a_later_block_clears_an_overflow():
    assert plain("product", np.r_[np.full(200_000, 3), 0]) == 0


@both_ways
def test_moments_lose_nothing_to_a_large_mean(run):
    small = np.random.default_rng(1).integers(0, 50, 3000).astype(float) ** 2
    assert run("variance", small + 1e15) == pytest.approx(statistics.pvariance(small), rel=1e-12)
    for function in ("skew", "kurtosis"):
        assert run(function, small + 1e15) == pytest.approx(run(function, small), rel=1e-10)
    assert run("variance", [0.1] * 3000) == 0
    assert run("variance", [1e300] * 3) == 0


@both_ways
def test_extremes_of_floats(run):
    assert math.isnan(run("min", [math.nan, math.nan]))
    assert run("min_max", [math.nan, math.inf]) == {"min": math.inf, "max": math.inf}
    assert run("min_max", np.array([2, -3, 0.5], np.float16)) == {"min": -3, "max": 2}
    assert str(run("min_max", [0.0, -0.0, 0.0])) == "{'min': -0.0, 'max': 0.0}"


def test_a_grouped_sum_keeps_small_values_beside_large_ones():
    assert grouped("sum", [1e16, *[1.0] * 1000, -1e16]) == 1000


def test_long_runs_take_no_time():
    ends = pa.array([2**40, 2**41, 2**42, 2**43], pa.int64())
    runs = nock.array(pa.RunEndEncodedArray.from_arrays(ends, [None, -1, 1, None]))
    assert nc.first_last(runs).as_py() == {"first": -1, "last": 1}
    assert nc.count_distinct(runs).as_py() == 2
    assert nc.product(runs).as_py() == 1
    assert nc.variance(runs).as_py() == pytest.approx(8 / 9)
    assert nc.index(runs, 1).as_py() == 2**41


def test_index_counts_rows_across_chunks():
    column = nock.chunked_array(pa.chunked_array([[None] * 5, np.arange(70_000), [-1]], pa.int64()))
    found = [nc.index(column, value).as_py() for value in (0, 69_999, -1, -2, None)]
    assert found == [5, 70_004, 70_005, -1, -1]


@both_ways
def test_estimates_are_close_in_rank(run):
    values = np.random.default_rng(2).lognormal(size=50_000)
    assert np.mean(values < run("approximate_median", values)) == pytest.approx(0.5, abs=0.003)
    assert run("approximate_median", [-math.inf] * 900 + [1.0] * 900 + [math.inf] * 900) == 1


def test_estimates_are_closest_near_the_ends():
    values = np.random.default_rng(3).normal(size=50_000)
    fractions = [0, 0.001, 0.999, 1]
    found = nc.tdigest(nock.array(values), q=fractions).to_pylist()
    assert [np.mean(values < each) for each in found] == pytest.approx(fractions, abs=0.0005)
    with pytest.raises(ValueError, match="from 0 to 1, not 2"):
        nc.tdigest(nock.array(values), q=[2])


@pytest.mark.parametrize("function", ["first", "max", "list"])
def test_results_over_2_gib_come_in_several_chunks(function, full):
    if not full:
        pytest.skip("needs gigabytes")
    values = pa.DictionaryArray.from_arrays([0] * 2100, ["x" * 2**20])
    table = nock.table(pa.table({"key": range(2100), "value": values}))
    column = pa.table(table.group_by("key").aggregate([("value", function)])).column(1)
    assert column.num_chunks > 1
    strings = pc.list_flatten(column) if function == "list" else column
    assert pc.binary_length(strings).to_pylist() == [2**20] * 2100


LENGTH = 400_000
RANDOM = np.random.default_rng(4)
KEY_SHAPES = {
    "few": RANDOM.integers(0, 9, LENGTH),
    "few and some rare": np.where(RANDOM.random(LENGTH) < 1e-5, np.arange(LENGTH), -1),
    "many": RANDOM.integers(0, 12_000, LENGTH),
    "few, then all new": np.maximum(np.arange(LENGTH), 330_000),
    "sorted": np.arange(LENGTH) // 5000,
}


@pytest.mark.parametrize("shape", KEY_SHAPES)
def test_many_blocks_follow_row_order(shape):
    random = np.random.default_rng(5)
    numbers = pa.array(random.integers(-99, 99, LENGTH), mask=random.random(LENGTH) < 0.1)
    keys = pa.array(KEY_SHAPES[shape])
    columns = {
        "key": pa.chunked_array([keys[:70_001], keys[70_001:]]),
        "number": numbers,
        "text": numbers.cast(pa.string()),
        "row": np.arange(LENGTH),
    }
    table = pa.table(columns)
    aggregations = [("row", "min"), ("row", "list"), ([], "count_all")]
    aggregations += [("number", name) for name in ("sum", "first", "last", "count_distinct")]
    aggregations += [("text", name) for name in ("max", "first", "last")]
    expected = table.group_by("key", use_threads=False).aggregate(aggregations).sort_by("row_min")
    assert pa.table(nock.table(table).group_by("key").aggregate(aggregations)) == expected
    assert nc.count_distinct(nock.array(keys)).as_py() == len(expected)


@pytest.mark.parametrize("type", [pa.decimal128(38), pa.decimal256(76)])
def test_a_grouped_decimal_sum_may_pass_beyond_its_type_on_the_way(type):
    most = 10**type.precision - 1
    values = [most] * 9 + [-most] * 18 + [most] * 9 + [-7]
    table = nock.table({"key": [0] * len(values), "value": pa.array(values, type)})
    assert table.group_by("key").aggregate([("value", "sum")])[1].to_pylist() == [-7]
    with pytest.raises(ValueError, match="overflows"):
        table[:9].group_by("key").aggregate([("value", "sum")])


@pytest.mark.parametrize("type", [pa.decimal128(38), pa.decimal256(76)])
def test_decimal_sums_carry_through_every_word(type):
    powers = [2**bits for bits in (0, 63, 64, 125, 127, 128, 191, 192, 250)]
    sizes = [
        size for power in powers if 2 * power < 10**type.precision for size in (power - 1, power)
    ]
    edges = [sign * size for size in sizes for sign in (1, -1)]
    pairs = [(first, second) for first in edges for second in edges]
    values = pa.array([value for pair in pairs for value in pair], type)
    table = nock.table({"key": [row // 2 for row in range(len(values))], "value": values})
    sums = table.group_by("key").aggregate([("value", "sum")])[1]
    assert sums.to_pylist() == [first + second for first, second in pairs]

    # Long enough for several blocks, whose states are merged.
    for edge in edges:
        long = pa.concat_arrays(
            [pa.repeat(pa.scalar(each, type), 40_000) for each in (edge, -edge)]
        )
        assert nc.sum(nock.array(long[:-1])).as_py() == edge


@pytest.mark.parametrize("type", [pa.decimal128(38), pa.decimal256(76)])
@pytest.mark.parametrize("value", [2**47 - 1, -(2**47), 2**47, -(2**47) - 1, 2**62, -3])
def test_many_decimals_in_few_groups(type, value):
    """Small ones are added in one word, which neither many nor one large one may overflow."""
    size = 140_000
    keys = pa.concat_arrays([pa.repeat(0, size), pa.array([1, 2, 1])])
    for last in (5, 2**64, -(2**64) + 5, 10 ** (type.precision - 1), None):
        ends = pa.array([1, 2, last], type)
        values = pa.concat_arrays([pa.repeat(pa.scalar(value, type), size), ends])
        grouped = nock.table({"key": keys, "value": values}).group_by("key")
        result = grouped.aggregate([("value", "sum"), ("value", "mean")])
        assert result[1].to_pylist() == [value * size, 1 + (last or 0), 2]
        assert result[2].to_pylist()[::2] == [value, 2]
