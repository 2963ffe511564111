"""Grouping and aggregating 5 million rows with 10% nulls."""

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

import data
from harness import Row, call, on_duckdb, on_polars, ours

LENGTH = data.size(5_000_000)
IN_POLARS = {"sum": pl.Expr.sum, "mean": pl.Expr.mean, "count": pl.Expr.count, "min": pl.Expr.min}


def group_by(keys, *functions):
    names = [f"key{index}" for index in range(len(keys))]
    columns = [*keys, data.floats(LENGTH).fill_null(0)]
    table = data.laid_out(pa.table(columns, names=[*names, "value"]))
    our_table = ours(table)
    aggregations = [("value", function) for function in functions]
    expressions = [IN_POLARS[function](pl.col("value")).alias(function) for function in functions]
    selected = ", ".join([*names, *(f"{function}(value)" for function in functions)])

    def in_order(result):
        sortable = result.cast(
            pa.schema([*list(table.schema)[:-1], *list(result.schema)[len(keys) :]])
        )
        return sortable.sort_by([(name, "ascending") for name in names])

    return Row(
        lambda: our_table.group_by(names).aggregate(aggregations),
        lambda: table.group_by(names).aggregate(aggregations),
        on_polars(lambda frame: frame.group_by(names).agg(expressions), table),
        on_duckdb(f"select {selected} from t group by all", table),
        normalise=in_order,
    )


def integers(below, seed=1):
    return data.integers(LENGTH, below, seed)


def strings(distinct):
    return data.strings(LENGTH, distinct)


def count_distinct(column):
    sql = "count(distinct a) + (count(a) < count(*))::int"
    return call("count_distinct", column, mode="all", polars=pl.Series.n_unique, sql=sql)


ROWS = {
    "group by 100 integers": lambda: group_by([integers(100)], "sum"),
    "group by 100 strings": lambda: group_by([strings(100)], "sum", "mean", "count", "min"),
    "group by 1M integers": lambda: group_by([integers(1_000_000)], "sum", "count"),
    "group by 100K strings": lambda: group_by([strings(100_000)], "mean", "min"),
    "group by two keys": lambda: group_by([strings(100), integers(100)], "sum"),
    "group by scattered integers, mostly distinct": lambda: group_by(
        [pc.multiply(integers(10 * LENGTH), 1_000_003)], "sum"
    ),
    "group by sorted integers": lambda: group_by([integers(1_000_000).fill_null(0).sort()], "sum"),
    "count distinct int64": lambda: count_distinct(integers(1_000_000)),
    "count distinct strings": lambda: count_distinct(strings(100_000)),
    "variance float64": lambda: call(
        "variance", data.floats(LENGTH), ddof=1, polars=pl.Series.var, sql="variance(a)"
    ),
}
