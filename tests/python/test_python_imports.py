"""The package imports its modules as they are needed, and the order of first uses never matters."""

import ast
import os
import pickle
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import nock

PACKAGE = Path(nock.__file__).parent


def in_new_process(code):
    environment = os.environ | {"PYTHONPATH": str(PACKAGE.parent)}
    return subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).split()


def modules_imported_by(code):
    lines = ["import sys", "before = set(sys.modules)", code, "print(*set(sys.modules) - before)"]
    return set(in_new_process("\n".join(lines)))


def test_importing_compute_imports_little_else():
    own = "compute lib _core _errors _expression _functions _options".split()
    allowed = {"nock", *(f"nock.{name}" for name in own), "__future__", "atexit", "keyword"}
    assert modules_imported_by("import nock.compute") <= allowed


def test_a_flat_array_needs_no_tables_files_or_nested_types():
    found = modules_imported_by("import nock; nock.compute.sum(nock.array([1, 2])).as_py()")
    assert "nock._array" in found
    assert not found & {f"nock.{name}" for name in "_table _io ipc _nested _extension".split()}


def test_type_checkers_and_the_lazy_search_know_the_same_names():
    imports = [
        node
        for node in ast.walk(ast.parse((PACKAGE / "__init__.py").read_text()))
        if isinstance(node, ast.ImportFrom)
    ]
    starred = [node.module for node in imports if node.names[0].name == "*"]
    assert sorted(starred) == sorted(f"nock.{name}" for name in nock._SOURCES)
    assert [node.names[0].name for node in imports if node.module == "nock.ipc"] == nock._FROM_IPC
    for module in map(import_module, starred):
        for name in module.__all__:
            assert getattr(nock, name) is getattr(module, name)
            assert name in dir(nock) and name in nock.__all__
    assert nock.NA is nock.NULL
    assert not hasattr(nock, "no_such_name")


def test_values_get_their_classes_before_anything_has_named_them(tmp_path):
    uuids = nock.uuid().wrap_array(nock.array([b"0123456789abcdef"], nock.binary(16)))
    table = nock.table(
        {"a": [1], "b": [[1]], "c": uuids, "d": nock.array(["x"]).dictionary_encode()}
    )
    path = tmp_path / "table.arrow"
    nock.feather.write_feather(table, path)
    (tmp_path / "pickled").write_bytes(pickle.dumps(table))
    expression = """[type(each).__name__ for column in table.columns
        for each in (table, column, column.chunk(0), column.type, column[0])]"""
    expected = eval(expression, {"table": table})
    for load in (
        f"from nock.ipc import open_file; table = open_file({str(path)!r}).read_all()",
        f"import pickle; table = pickle.load(open({str(tmp_path / 'pickled')!r}, 'rb'))",
    ):
        assert in_new_process(f"{load}\nprint(*{expression})") == expected


@pytest.mark.parametrize(
    "module", ["csv", "dataset", "dbapi", "feather", "json", "parquet", "types"]
)
def test_any_module_can_be_the_first(module):
    assert f"nock.{module}" in modules_imported_by(f"from nock import {module}")


def test_threads_can_make_the_first_uses_at_once():
    code = """
import sys, nock
from concurrent.futures import ThreadPoolExecutor
sys.setswitchinterval(1e-5)
uses = '''nock.table({'a':[1]}) nock.array([[1]]) nock.uuid() nock.NA nock.ipc.IpcWriteOptions()
    nock.compute.sum([1]) nock.scalar({'a':1}) nock.array([{'a':1}])'''.split()
with ThreadPoolExecutor(len(uses)) as pool:
    print(*(type(made).__name__ for made in pool.map(lambda use: eval(use), uses)))"""
    expected = "Table ListArray UuidType NullScalar IpcWriteOptions Int64Scalar StructScalar"
    assert in_new_process(code) == [*expected.split(), "StructArray"]
