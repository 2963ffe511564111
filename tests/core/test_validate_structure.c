/* The rules that are checked before any buffer is read. */
#include "core/unchecked.h"
#include "support/generator.h"

TEST(lengths_and_offsets_must_be_in_range)
{
    CAUGHT(STRUCTURE, with_rows(zeros(4), 0, -1), "length -1 is negative");
    CAUGHT(STRUCTURE, with_rows(zeros(4), -1, 2), "offset -1 is negative");
    CAUGHT(STRUCTURE, with_rows(zeros(4), INT64_MAX, 1),
           "offset 9223372036854775807 plus length 1 overflows");
    CAUGHT(STRUCTURE, with_rows(zeros(4), INT64_C(1) << 62, 1),
           "4611686018427387905 rows overflow the size of the values buffer");
}

TEST(buffers_must_be_present)
{
    nock_type *views = make_list(NOCK_TYPE_LIST_VIEW, optional_field("item", SIMPLE(INT32)));
    CAUGHT(STRUCTURE, bare(SIMPLE(BOOL), 1), "the values buffer is missing");
    CAUGHT(STRUCTURE, bare(SIMPLE(STRING), 1), "the offsets buffer is missing");
    CAUGHT(STRUCTURE, bare(SIMPLE(STRING_VIEW), 1), "the views buffer is missing");
    CAUGHT(STRUCTURE, bare(make_dictionary(SIMPLE(INT8), SIMPLE(INT32)), 1),
           "the indices buffer is missing");
    CAUGHT(STRUCTURE, lists(views, zeros(0), INTEGERS(0, 0)), "the sizes buffer is missing");
    CAUGHT(STRUCTURE, choices(NOCK_TYPE_DENSE_UNION, zeros(1), zeros(1), INTEGERS(5)),
           "the offsets buffer is missing");
    SOUND(bare(make_fixed_binary(0), 3));
}

TEST(buffers_must_cover_the_offset_and_the_length)
{
    CAUGHT(STRUCTURE, with_rows(zeros(4), 1, 4),
           "the values buffer has 16 bytes, but 5 rows need 20");
    CAUGHT(STRUCTURE, with_nulls(zeros(9), "xxxxxxxx"),
           "the validity buffer has 1 bytes, but 9 rows need 2");
    CAUGHT(STRUCTURE, with_rows(strings(SIMPLE(LARGE_STRING), "ab", INTEGERS(0, 2)), 0, 2),
           "the offsets buffer has 16 bytes, but 2 rows need 24");
    SOUND(with_rows(zeros(4), 1, 3));
}

static nock_array *empty_tree(const nock_type *type)
{
    nock_array *array = with_rows(bare(type, 0), 1000, 0);
    for (int64_t index = 0; index < type->field_count; index++)
        array->children[index] = nock_array_retain(empty_tree(type_child(type, index)));
    return array;
}

TEST(an_empty_array_of_any_type_needs_no_buffer_at_any_offset)
{
    for (int64_t index = 0; index < catalogue_count(); index++)
        SOUND(empty_tree(catalogue_type(index)));
}

TEST(null_counts_must_be_possible)
{
    nock_array *array = zeros(4);
    array->null_count = -2;
    CAUGHT(STRUCTURE, array, "null count -2 is impossible for length 4");
    array->null_count = 5;
    CAUGHT(STRUCTURE, array, "null count 5 is impossible for length 4");
    array->null_count = 1;
    CAUGHT(STRUCTURE, array, "null count is 1, but there is no validity bitmap");
    array->null_count = NULL_COUNT_UNKNOWN;
    SOUND(array);
}

TEST(every_row_of_the_null_type_counts_as_null)
{
    nock_array *array = bare(SIMPLE(NULL), 3);
    array->null_count = 0;
    SOUND(array);
    assert_int_equal(array->null_count, 3);
}

TEST(some_layouts_have_no_validity)
{
    CAUGHT(STRUCTURE, with_nulls(bare(SIMPLE(NULL), 1), "-"), "null cannot have a validity bitmap");
    CAUGHT(STRUCTURE,
           with_nulls(choices(NOCK_TYPE_SPARSE_UNION, zeros(1), zeros(1), INTEGERS(5)), "x"),
           "sparse_union<a: int32=5, b: int32 not null=7> cannot have a validity bitmap");
    CAUGHT(STRUCTURE, with_nulls(runs(1, numbers(SIMPLE(INT16), INTEGERS(1)), zeros(1)), "x"),
           "run_end_encoded<run_ends: int16, values: int32> cannot have a validity bitmap");
}

TEST(children_must_be_present_and_of_their_type)
{
    nock_type *pair =
        STRUCT_OF(optional_field("a", SIMPLE(INT32)), optional_field("b", SIMPLE(INT64)));
    CAUGHT(STRUCTURE, parent(pair, 1, zeros(1), NULL), "child \"b\" is missing");
    CAUGHT(STRUCTURE, parent(pair, 1, zeros(1), zeros(1)),
           "child \"b\" has type int32, but its field has int64");
}

TEST(children_must_be_long_enough)
{
    nock_type *record = STRUCT_OF(optional_field("a", SIMPLE(INT32)));
    nock_type *triples = make_fixed_list(SIMPLE(INT32), 3);
    CAUGHT(STRUCTURE, with_rows(parent(record, 0, zeros(2), NULL), 1, 2),
           "child \"a\" has 2 rows, but needs 3");
    CAUGHT(STRUCTURE, parent(record, 1, with_rows(zeros(2), 0, -4), NULL),
           "column \"a\": length -4 is negative");
    CAUGHT(STRUCTURE, with_rows(parent(triples, 0, zeros(8), NULL), 1, 2),
           "child \"item\" has 8 rows, but needs 9");
    CAUGHT(STRUCTURE,
           parent(make_fixed_list(SIMPLE(NULL), 4), INT64_C(1) << 62, bare(SIMPLE(NULL), INT64_MAX),
                  NULL),
           "4611686018427387904 rows overflow the length of child \"item\"");
    CAUGHT(STRUCTURE, choices(NOCK_TYPE_SPARSE_UNION, zeros(2), zeros(1), INTEGERS(5, 5)),
           "child \"b\" has 1 rows, but needs 2");
    CAUGHT(STRUCTURE, runs(2, zeros(0), zeros(0)), "child \"run_ends\" has 0 rows, but needs 1");
    CAUGHT(STRUCTURE, runs(2, numbers(SIMPLE(INT32), INTEGERS(1, 2)), zeros(1)),
           "child \"values\" has 1 rows, but needs 2");
}

TEST(a_parent_reads_no_child_before_its_structure_is_known)
{
    CAUGHT(STRUCTURE, runs(2, bare(SIMPLE(INT32), 1), zeros(1)),
           "column \"run_ends\": the values buffer is missing");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lengths_and_offsets_must_be_in_range),
        cmocka_unit_test(buffers_must_be_present),
        cmocka_unit_test(buffers_must_cover_the_offset_and_the_length),
        cmocka_unit_test(an_empty_array_of_any_type_needs_no_buffer_at_any_offset),
        cmocka_unit_test(null_counts_must_be_possible),
        cmocka_unit_test(every_row_of_the_null_type_counts_as_null),
        cmocka_unit_test(some_layouts_have_no_validity),
        cmocka_unit_test(children_must_be_present_and_of_their_type),
        cmocka_unit_test(children_must_be_long_enough),
        cmocka_unit_test(a_parent_reads_no_child_before_its_structure_is_known),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
