"""Functions on the columns of the flights, and of 3 million rows of TPC-H's lineitem."""

from functools import cache

import polars as pl

from harness import Row, call, on_duckdb, on_polars, ours
from real_data import flights, lineitem, without_views
from rows.sort import sort


@cache
def items():
    return without_views(lineitem(3_000_000))


def count_distinct(column):
    return call(
        "count_distinct",
        column,
        polars=lambda series: series.drop_nulls().n_unique(),
        sql="count(distinct a)",
    )


def group_by(table, keys, value):
    table = table.select([*keys, value])
    our_table = ours(table)
    return Row(
        lambda: our_table.group_by(keys).aggregate([(value, "sum")]),
        lambda: table.group_by(keys).aggregate([(value, "sum")]),
        on_polars(lambda frame: frame.group_by(keys).agg(pl.col(value).sum()), table),
        on_duckdb(f"select {', '.join(keys)}, sum({value}) from t group by all", table),
        normalise=lambda result: without_views(result).sort_by(
            [(key, "ascending") for key in keys]
        ),
    )


ROWS = {
    "sum of prices": lambda: call(
        "sum", items()["l_extendedprice"], polars=pl.Series.sum, sql="sum(a)"
    ),
    "year of shipping": lambda: call(
        "year", items()["l_shipdate"], polars=lambda s: s.dt.year(), sql="year(a)"
    ),
    "comments in upper case": lambda: call(
        "utf8_upper", items()["l_comment"], polars=lambda s: s.str.to_uppercase(), sql="upper(a)"
    ),
    "comments like a pattern": lambda: call(
        "match_like",
        items()["l_comment"],
        pattern="%special%requests%",
        polars=lambda s: s.str.contains("special.*requests"),
        sql="a like '%special%requests%'",
    ),
    "distinct comments": lambda: count_distinct(items()["l_comment"]),
    "distinct aircraft": lambda: count_distinct(flights()["tailnum"]),
    "sort prices": lambda: sort(items()["l_extendedprice"]),
    "sort aircraft": lambda: sort(flights()["tailnum"]),
    "group by flag and status": lambda: group_by(
        items(), ["l_returnflag", "l_linestatus"], "l_quantity"
    ),
    "group by order": lambda: group_by(items(), ["l_orderkey"], "l_extendedprice"),
    "group by route": lambda: group_by(flights(), ["origin", "dest"], "distance"),
}
