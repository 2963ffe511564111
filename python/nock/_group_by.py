"""Aggregating a table's rows by key."""

from __future__ import annotations

from nock import _core, _options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from nock._table import Table
    from nock._tabular import Tabular

__all__ = ["TableGroupBy"]


def _listed(columns: Any) -> list[str | int]:
    return [columns] if isinstance(columns, str | int) else list(columns)


class TableGroupBy:
    """A table and its keys. `Table.group_by` makes one.

    The groups come in order of first appearance at any count of threads, so `use_threads` changes
    nothing.
    """

    def __init__(self, table: Tabular, keys: Any, use_threads: bool = True) -> None:
        self._table = table
        self.keys = _listed(keys)

    def aggregate(self, aggregations: Iterable[Sequence[Any]]) -> Table:
        """A row for each group: the keys, then a column such as `price_sum` for each aggregation.

        An aggregation is `(column, function)` or `(column, function, options)`. A list stands for
        several columns or none, as in `([], "count_all")`.
        """
        table = self._table
        columns = [table.column(key) for key in self.keys]
        names = [table.field(key).name for key in self.keys]
        aggregates = []
        for aggregation in aggregations:
            if isinstance(aggregation, str) or len(aggregation) not in (2, 3):
                raise TypeError(f"expected (column, function[, options]), got {aggregation!r}")
            targets, function = _listed(aggregation[0]), aggregation[1].removeprefix("hash_")
            given = aggregation[2] if len(aggregation) == 3 else None
            options = _options.for_core(f"hash_{function}", given)
            aggregates.append((function, len(targets), options))
            columns += [table.column(target) for target in targets]
            names.append("_".join([*(table.field(target).name for target in targets), function]))
        return _core.group_by(
            len(table), tuple(columns), len(self.keys), tuple(aggregates), tuple(names)
        )
