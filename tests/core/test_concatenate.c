/* Concatenating, combining and unifying, on columns written out. */
#include <stdlib.h>

#include <nock/validate.h>

#include "core/datum.h"
#include "support/literals.h"

static nock_status concatenate(const nock_chunked *column, nock_array **out)
{
    return nock_array_concatenate(NULL, column->chunks, column->count, out, &test_error);
}

static nock_array *joined(const nock_chunked *column)
{
    nock_array *array;
    OK(concatenate(column, &array));
    OK(nock_datum_validate(NULL, keep(array), NOCK_VALIDATE_SAFE, &test_error));
    return array;
}

static nock_chunked *combined(const nock_chunked *column)
{
    nock_chunked *result;
    OK(nock_chunked_combine(NULL, column, &result, &test_error));
    OK(nock_datum_validate(NULL, keep(result), NOCK_VALIDATE_SAFE, &test_error));
    return result;
}

static nock_chunked *unified(const nock_chunked *column)
{
    nock_chunked *result;
    OK(nock_chunked_unify_dictionaries(NULL, column, &result, &test_error));
    OK(nock_datum_validate(NULL, keep(result), NOCK_VALIDATE_SAFE, &test_error));
    return result;
}

/* The array with the validity bits of `bitmap`, and its values left under the nulls. */
static nock_array *masked(const nock_array *source, uint8_t bitmap)
{
    nock_span span = nock_array_span(source);
    nock_array *array;
    OK(array_clone(NULL, &span, span.type, &array, &test_error));
    *(uint8_t *)array_allocate_buffer(NULL, array, BUFFER_VALIDITY, 1, &test_error) = bitmap;
    return keep(array);
}

TEST(slices_give_only_their_own_rows)
{
    nock_type *strings = make_dictionary(SIMPLE(INT8), SIMPLE(STRING));
    nock_array *lists = array_of(list_of(NOCK_TYPE_LIST, strings), "[a], [null], [b], [c], [null]");
    ASSERT_ROWS(joined(CHUNKS(slice_of(lists, 1, 4))), "[null], [\"b\"], [\"c\"], [null]");

    lists = array_of(make_fixed_list(SIMPLE(INT8), 2), "[1, 2], [3, 4], null, [5, 6]");
    ASSERT_ROWS(joined(CHUNKS(slice_of(lists, 1, 2), slice_of(lists, 0, 1))),
                "[3, 4], null, [1, 2]");

    for (nock_type_id id = NOCK_TYPE_SPARSE_UNION; id <= NOCK_TYPE_DENSE_UNION; id++) {
        nock_array *mixed =
            array_of(union_of(id, SIMPLE(INT8), SIMPLE(STRING)), "0:10, 1:b, 0:30, 1:d");
        ASSERT_ROWS(joined(CHUNKS(slice_of(mixed, 1, 3), slice_of(mixed, 0, 1))), "b, 30, d, 10");
    }
}

TEST(what_lies_under_a_null_is_left_behind)
{
    nock_array *array = joined(CHUNKS(masked(array_of(SIMPLE(STRING), "a, secret, c, more"), 5)));
    ASSERT_ROWS(array, "a, null, c, null");
    assert_int_equal(array->buffers[BUFFER_EXTRA].size, 2);

    array = array_of(list_of(NOCK_TYPE_LIST, SIMPLE(INT8)), "[1], [2], [3]");
    ASSERT_ROWS(nock_array_child(joined(CHUNKS(masked(array, 4))), 0), "3");

    array = joined(CHUNKS(masked(array_of(SIMPLE(INT8), "1, 2, 3"), 5)));
    assert_memory_equal(array->buffers[BUFFER_VALUES].data, "\1\0\3", 3);
}

TEST(the_index_of_a_null_is_never_followed)
{
    nock_array *indices = masked(array_of(SIMPLE(INT8), "0, 127, -5"), 1);
    nock_array *array = joined(CHUNKS(encoded_by(indices, array_of(SIMPLE(STRING), "a")),
                                      encoded_by(indices, array_of(SIMPLE(STRING), "b"))));
    ASSERT_ROWS(array, "a, null, null, b, null, null");
    assert_memory_equal(array->buffers[BUFFER_VALUES].data, "\0\0\0\1\0\0", 6);
}

TEST(a_shared_dictionary_is_kept)
{
    nock_array *values = array_of(SIMPLE(STRING), "a, a, unused");
    nock_array *array = joined(CHUNKS(encoded_by(array_of(SIMPLE(INT8), "1"), values),
                                      encoded_by(array_of(SIMPLE(INT8), "0"), values)));
    assert_ptr_equal(nock_array_child(array, 0), values);
    assert_memory_equal(array->buffers[BUFFER_VALUES].data, "\1\0", 2);
}

TEST(no_arrays_or_mixed_types_are_refused)
{
    nock_array *arrays[] = {array_of(SIMPLE(INT8), "1"), array_of(SIMPLE(STRING), "a")};
    nock_array *out;
    FAILS(nock_array_concatenate(NULL, arrays, 0, &out, &test_error), NOCK_ERROR_ARGUMENT, "one");
    FAILS(nock_array_concatenate(NULL, arrays, 2, &out, &test_error), NOCK_ERROR_TYPE,
          "array 1 is string, but array 0 is int8");
    assert_null(out);
}

TEST(each_buffer_is_allocated_once_and_exactly)
{
    nock_builder *builder = builder_of(list_of(NOCK_TYPE_LIST, SIMPLE(STRING)));
    for (int row = 0; row < 1000; row++)
        append_rows(builder, "[abcdefgh, ijklmnop]");
    nock_array *part = finished(builder);
    nock_array *parts[] = {part, part, part, part, part};

    nock_context *ctx;
    nock_array *array;
    OK(nock_context_create(NULL, NULL, NULL, &ctx, &test_error));
    OK(nock_array_concatenate(ctx, parts, COUNT_OF(parts), &array, &test_error));
    assert_in_range(nock_context_peak_bytes(ctx), 5000 * 28, 5000 * 28 + 4096);
    nock_array_release(array);
    nock_context_release(ctx);
}

TEST(one_chunk_is_combined_into_itself)
{
    nock_array *array = slice_of(array_of(SIMPLE(INT8), "1, 2"), 1, 1);
    assert_ptr_equal(nock_chunked_chunk(combined(CHUNKS(array)), 0), array);
}

TEST(offsets_that_overflow_at_depth_split_the_result)
{
    nock_builder *builder =
        builder_of(struct_of(SIMPLE(INT8), list_of(NOCK_TYPE_LIST, SIMPLE(NULL))));
    nock_builder *lists = nock_builder_child(builder, 1);
    append_rows(nock_builder_child(builder, 0), "1");
    OK(nock_builder_append_nulls(nock_builder_child(lists, 0), 1000000000, &test_error));
    OK(nock_builder_append_nested(lists, &test_error));
    OK(nock_builder_append_nested(builder, &test_error));
    nock_array *big = finished(builder), *out;

    nock_chunked *column = CHUNKS(big, big, big, big, big);
    FAILS(concatenate(column, &out), NOCK_ERROR_OVERFLOW, "use large_list");
    nock_chunked *result = combined(column);
    assert_int_equal(result->count, 3);
    assert_int_equal(result->starts[2], 4);
    assert_ptr_equal(result->chunks[2], big);

    /* Items under nulls do not count. */
    nock_array *hidden = masked(nock_array_child(big, 1), 0);
    ASSERT_ROWS(joined(CHUNKS(hidden, hidden, hidden)), "null, null, null");
}

TEST(run_ends_and_indices_that_overflow_split_the_result)
{
    nock_array *runs, *out;
    OK(nock_array_nulls(NULL, make_runs(SIMPLE(INT16), SIMPLE(INT8)), 16000, &runs, &test_error));
    nock_chunked *column = CHUNKS(runs, runs, runs, runs);
    keep(runs);
    FAILS(concatenate(column, &out), NOCK_ERROR_OVERFLOW, "int16 run ends");
    assert_int_equal(combined(column)->count, 2);

    nock_array *parts[5];
    for (int part = 0; part < COUNT_OF(parts); part++) {
        nock_builder *builder = builder_of(make_dictionary(SIMPLE(INT8), SIMPLE(INT32)));
        for (int row = 0; row < 60; row++)
            OK(nock_builder_append_int32(builder, 60 * part + row, &test_error));
        parts[part] = slice_of(finished(builder), 59, 1);
    }
    column = chunks_of(parts, COUNT_OF(parts));
    FAILS(concatenate(column, &out), NOCK_ERROR_OVERFLOW, "int8 indices");
    nock_chunked *result;
    FAILS(nock_chunked_unify_dictionaries(NULL, column, &result, &test_error), NOCK_ERROR_OVERFLOW,
          "int8 indices");
    result = combined(column);
    assert_int_equal(result->count, 3);
    ASSERT_ROWS(result, "59, 119, 179, 239, 299");
}

TEST(strings_over_two_gibibytes_come_back_in_chunks)
{
    if (!test_is_full())
        skip();
    int64_t size = INT64_C(800) << 20;
    char *zeros = calloc((size_t)size, 1);
    nock_builder *builder = builder_of(SIMPLE(STRING));
    OK(nock_builder_append_bytes(builder, zeros, size, &test_error));
    free(zeros);
    nock_array *big = finished(builder), *out;

    FAILS(concatenate(CHUNKS(big, big, big), &out), NOCK_ERROR_OVERFLOW, "use large_string");
    nock_chunked *result = combined(CHUNKS(big, big, big));
    assert_int_equal(result->count, 2);
    assert_int_equal(result->chunks[0]->buffers[BUFFER_EXTRA].size, 2 * size);
}

TEST(unifying_rewrites_indices_and_shares_the_rest)
{
    nock_type *lists = list_of(NOCK_TYPE_LIST, make_dictionary(SIMPLE(INT8), SIMPLE(STRING)));
    nock_type *type = struct_of(SIMPLE(INT64), lists);
    nock_array *first = slice_of(array_of(type, "{0, [x, x, x]}, {1, [a, b]}"), 1, 1);
    nock_array *second = slice_of(array_of(type, "{2, [b, c]}, {3, [y, y, y]}"), 0, 1);
    nock_chunked *result = unified(CHUNKS(first, second));

    ASSERT_ROWS(result, "{a: 1, b: [\"a\", \"b\"]}, {a: 2, b: [\"b\", \"c\"]}");
    nock_array *const *fields = result->chunks[1]->children;
    ASSERT_ROWS(fields[1]->children[0]->children[0], "x, a, b, c, y");
    assert_ptr_equal(fields[0], second->children[0]);
    assert_ptr_equal(fields[1]->buffers[BUFFER_VALUES].data,
                     second->children[1]->buffers[BUFFER_VALUES].data);
}

TEST(all_null_chunks_with_dictionaries_of_the_null_type_unify)
{
    nock_array *indices = array_of(SIMPLE(INT8), "null, null");
    nock_chunked *column =
        CHUNKS(encoded_by(indices, array_of(SIMPLE(NULL), "")),
               encoded_by(indices, array_of(SIMPLE(NULL), "null")),
               encoded_by(array_of(SIMPLE(INT8), "1"), array_of(SIMPLE(NULL), "null, null")));
    ASSERT_ROWS(unified(column), "null, null, null, null, null");
    ASSERT_ROWS(joined(column), "null, null, null, null, null");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slices_give_only_their_own_rows),
        cmocka_unit_test(what_lies_under_a_null_is_left_behind),
        cmocka_unit_test(the_index_of_a_null_is_never_followed),
        cmocka_unit_test(a_shared_dictionary_is_kept),
        cmocka_unit_test(no_arrays_or_mixed_types_are_refused),
        cmocka_unit_test(each_buffer_is_allocated_once_and_exactly),
        cmocka_unit_test(one_chunk_is_combined_into_itself),
        cmocka_unit_test(offsets_that_overflow_at_depth_split_the_result),
        cmocka_unit_test(run_ends_and_indices_that_overflow_split_the_result),
        cmocka_unit_test(strings_over_two_gibibytes_come_back_in_chunks),
        cmocka_unit_test(unifying_rewrites_indices_and_shares_the_rest),
        cmocka_unit_test(all_null_chunks_with_dictionaries_of_the_null_type_unify),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
