"""A public name is kept for good, so none may appear by accident."""

import importlib
import inspect

import pytest

import nock

# What each module has beyond pyarrow's of the same name, and the functions of the registry.
OWN_NAMES = {
    "": "LimitError MismatchError NoKernelError OutOfRangeError "
    "ParquetVariantType Statistics TimestampWithOffsetType VariableShapeTensorType "
    "parquet_variant set_limit simd_level timestamp_with_offset variable_shape_tensor",
    ".compute": "register_function",
    ".csv": "",
    ".dataset": "",
    ".feather": "",
    ".ipc": "",
    ".json": "JSONStreamingReader write_json",
    ".parquet": "ParquetFileFragment",
    ".types": "",
}


@pytest.mark.parametrize("suffix", OWN_NAMES)
def test_a_module_has_no_names_but_pyarrows_and_its_own(suffix):
    ours, theirs = (importlib.import_module(name + suffix) for name in ("nock", "pyarrow"))
    names = {
        name
        for name in getattr(ours, "__all__", dir(ours))
        if name[0] != "_" and not inspect.ismodule(getattr(ours, name))
    }
    names -= {*dir(theirs), "TYPE_CHECKING", "annotations"}
    if suffix == ".compute":
        names -= set(ours.list_functions())
    assert sorted(names) == OWN_NAMES[suffix].split()


def test_a_required_option_of_our_own_functions_may_be_given_by_position():
    assert nock.compute.utf8_find(["née"], "e").to_pylist() == [2]
    assert nock.compute.utf8_translate(["abc"], "ab", ["x", "y"]).to_pylist() == ["xyc"]
