"""Grouped queries whose pieces are long enough to be computed in steps, against DuckDB."""

import ctypes
from ctypes import POINTER, c_bool, c_int64, c_void_p

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import nock

ROWS = 150_000
AGGREGATES = "min(i), count(*), sum(1), sum(v + 1), count(distinct v), max(s)"
FORMS = {
    "plain": lambda column: column,
    "dictionary": pc.dictionary_encode,
    "runs": pc.run_end_encode,
}
rows_seen = []


def query(table, **clauses):
    source = nock._core.reader_from_table(nock.table(table), 0)
    return pa.table(nock._core.reader_read_all(nock._core.reader_query(source, clauses)))


@ctypes.CFUNCTYPE(c_int64, c_int64, POINTER(c_void_p), c_void_p, POINTER(c_bool))
def copy_and_count(length, columns, result, valid):
    rows_seen.append(length)
    ctypes.memmove(result, columns[0], 8 * length)
    return length


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    words = pa.array([f"key number {number}" for number in range(7)])
    columns = {
        "s": words.take(pa.array(random.integers(0, 7, ROWS), mask=random.random(ROWS) < 0.05)),
        "v": pa.array(random.integers(-99, 99, ROWS), mask=random.random(ROWS) < 0.1),
        "i": np.arange(ROWS),
    }
    return pa.table(columns)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("key", ["upper(s)", "i % 20000"], ids=["few keys", "many keys"])
@pytest.mark.parametrize(
    "where", ["true", "v > 0", "i % 65536 > 50000"], ids=["all", "half", "empty steps"]
)
def test_steps_give_the_groups_of_the_whole(table, form, key, where):
    encoded = pa.table([FORMS[form](table["s"]), FORMS[form](table["v"]), table["i"]], list("svi"))
    found = query(encoded.slice(3), where=where, group_by=key, agg=AGGREGATES)
    expected = duckdb.from_arrow(table.slice(3)).query(
        "t", f"select {key}, {AGGREGATES} from t where {where} group by 1 order by 2"
    )
    assert list(zip(*found.to_pydict().values())) == expected.fetchall()


def test_a_fault_in_a_late_step_surfaces_unless_its_row_is_left_out(table):
    clauses = {"group_by": "s", "agg": "sum(7 // (i - 60000))"}
    with pytest.raises(ValueError, match="divides by zero"):
        query(table, **clauses)
    assert len(query(table, where="i <> 60000", **clauses)) == 8


def test_a_call_on_a_dictionary_runs_on_its_values_once_a_piece():
    nock.compute.register_function("copy_and_count", copy_and_count, ["int64"], "int64")
    column = pa.DictionaryArray.from_arrays(np.arange(65_536) % 1000, np.arange(1000))
    total = query(pa.table({"d": column}), agg="sum(copy_and_count(d))")
    assert total[0][0].as_py() == (np.arange(65_536) % 1000).sum()
    assert sum(rows_seen) == 1000
