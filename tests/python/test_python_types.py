"""Types, fields and schemas behave as pyarrow's."""

import copy

import pyarrow as pa
import pytest
from python_samples import OTHER_TYPES, SAMPLES, both, plain

import nock

ALL_TYPES = [*SAMPLES, *OTHER_TYPES]
ATTRIBUTES = """
    id bit_width byte_width num_fields num_buffers has_variadic_buffers precision scale unit tz
    value_type value_field list_size key_type item_type key_field item_field keys_sorted names
    fields mode type_codes index_type ordered run_end_type extension_name storage_type type_name
    vendor_name shape dim_names permutation
""".split()
PREDICATES = [name for name in dir(pa.types) if name[:3] == "is_" and name[-6:] != "_value"]


def attribute(value, name):
    try:
        return plain(getattr(value, name))
    except (AttributeError, ValueError) as error:
        return isinstance(error, ValueError)


@pytest.mark.parametrize("expression", ALL_TYPES)
def test_a_type_has_pyarrows_text_attributes_and_predicates(expression):
    ours, theirs = both(expression)
    assert (str(ours), repr(ours)) == (str(theirs), repr(theirs))
    for name in ATTRIBUTES:
        assert attribute(ours, name) == attribute(theirs, name), name
    for name in PREDICATES:
        assert getattr(nock.types, name)(ours) == getattr(pa.types, name)(theirs), name


@pytest.mark.parametrize("expression", ALL_TYPES)
def test_a_type_crosses_in_both_directions(expression):
    ours, theirs = both(expression)
    imported = nock.field(theirs).type
    assert pa.field(ours).type == theirs
    assert (imported, type(imported), hash(imported)) == (ours, type(ours), hash(ours))


def test_only_the_same_types_are_equal():
    types = [both(expression)[0] for expression in ALL_TYPES]
    assert [types.index(each) for each in types] == list(range(len(types)))

    renamed = nock.list_(nock.field("element", "int8"))
    assert {renamed, nock.list_("int8")} == {renamed}
    assert not renamed.equals(nock.list_("int8"), check_metadata=True)
    assert nock.int8() == "int8"
    assert nock.int8() not in ("int16", "no such type", 8, None)


@pytest.mark.parametrize(
    "alias",
    """
    null bool boolean i1 i8 u2 uint64 f2 halffloat float float32 f8 double Float64 str utf8 string
    binary large_str large_utf8 large_binary string_view date32 date64[ms] time32[ms] time64[ns]
    timestamp[s] duration[us] month_day_nano_interval
    """.split(),
)
def test_aliases_are_pyarrows(alias):
    assert pa.field(nock.type_for_alias(alias)).type == pa.type_for_alias(alias)


@pytest.mark.parametrize(
    ("expression", "error"),
    [
        ("pa.timestamp('x')", ValueError),
        ("pa.time32('us')", ValueError),
        ("pa.time64('s')", ValueError),
        ("pa.decimal128(39)", ValueError),
        ("pa.decimal32(0)", ValueError),
        ("pa.binary(2**40)", OverflowError),
        ("pa.list_(pa.int8(), -2)", ValueError),
        ("pa.list_(3)", TypeError),
        ("pa.type_for_alias('int')", ValueError),
        ("pa.union([], 'loose')", ValueError),
        ("pa.dense_union([pa.field('a', pa.int8())], [1, 2])", ValueError),
        ("pa.dictionary(pa.string(), pa.string())", TypeError),
        ("pa.run_end_encoded(pa.int8(), pa.int8())", ValueError),
        ("pa.map_(pa.field('k', pa.int8()), pa.int8())", TypeError),
        ("pa.field('a')", TypeError),
        ("pa.field('a', pa.int8(), metadata={'k': 1})", TypeError),
        ("pa.schema([('a', pa.int8())]).field('b')", KeyError),
        ("pa.schema([('a', pa.int8())]).field(1)", IndexError),
        ("pa.struct([('a', pa.int8())])['b']", KeyError),
        ("pa.DataType()", TypeError),
    ],
)
@pytest.mark.parametrize("library", [nock, pa])
def test_mistakes_raise_what_pyarrow_raises(expression, error, library):
    with pytest.raises(error):
        eval(expression, {"pa": library})


@pytest.mark.parametrize(
    "expression",
    [
        "f.name, f.type, f.nullable, f.metadata",
        "f.with_name('z'), f.with_type(pa.bool_()), f.with_nullable(True)",
        "f.with_name('z').metadata, s == s.remove(0)",
        "f.remove_metadata().metadata, f.with_metadata({b'x': 'y'}).metadata",
        "f == f.remove_metadata(), f.equals(f.remove_metadata(), check_metadata=True), f == 1",
        "pa.field('s', pa.struct([f])).flatten(), f.flatten()",
        "s.names, s.types, s.metadata, len(s), list(s), s[0], s[-1], s.field('b')",
        "s.get_field_index('a'), s.get_field_index('b'), s.get_field_index('c')",
        "s.get_all_field_indices('a')",
        "s.append(f).names, s.insert(1, f).names, s.remove(0).names, s.set(1, f).names",
        "s.append(f).metadata, s.remove_metadata().metadata, s.with_metadata({'p': 'q'}).metadata",
        "s == s.remove_metadata(), s.equals(s.remove_metadata(), check_metadata=True)",
        "str(s), s.to_string(show_field_metadata=False), s.to_string(show_schema_metadata=False)",
        "pa.schema({'x': pa.int8()}).empty_table(), pa.schema(s).metadata",
    ],
)
def test_fields_and_schemas_answer_as_pyarrows(expression):
    def answer(library):
        f = library.field("a", library.int8(), nullable=False, metadata={"k": "v"})
        s = library.schema([f, ("b", "string"), ("a", library.null())], metadata={"m": "n"})
        return plain(eval(expression, {"pa": library, "f": f, "s": s}))

    assert answer(nock) == answer(pa)


def test_a_misspelt_column_gets_the_nearest_name():
    with pytest.raises(nock.ArrowKeyError, match="dep_delay"):
        nock.schema({"dep_delay": "int64"}).field("dep_dealy")


def test_a_name_with_a_nul_is_refused_rather_than_cut():
    with pytest.raises(ValueError, match="NUL"):
        nock.field("a\0b", "int8")


def test_nesting_has_a_limit():
    with pytest.raises(nock.ArrowCapacityError, match="64"):
        eval("pa.list_(" * 70 + "'int8'" + ")" * 70, {"pa": nock})


def test_exceptions_have_pyarrows_bases():
    for name in (each for each in nock._errors.__all__ if each.startswith("Arrow")):
        ours, theirs = getattr(nock, name), getattr(pa, name)
        assert [base.__name__ for base in ours.__mro__] == [b.__name__ for b in theirs.__mro__]


def test_copies_of_immutable_values_are_themselves():
    table = nock.table({"a": [1]})
    assert copy.deepcopy([table, table.schema])[0] is copy.copy(table) is table
