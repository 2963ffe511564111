/* The canonical extension types: each rule kept, and each broken. */
#include <stdlib.h>

#include <nock/extension.h>

#include "base/error.h"
#include "support/shorthand.h"

#define FIXED "arrow.fixed_shape_tensor"
#define VARIABLE "arrow.variable_shape_tensor"
#define VARIANT "arrow.parquet.variant"
#define WITH_OFFSET "arrow.timestamp_with_offset"

typedef struct rule_case {
    const nock_type *storage;
    const char *metadata;
    const char *fault; /* NULL if the type is valid */
} rule_case;

static void check_cases(const char *name, const rule_case *cases, int64_t count)
{
    for (const rule_case *each = cases; each < cases + count; each++) {
        int64_t size = (int64_t)strlen(each->metadata);
        nock_type *type;
        if (each->fault) {
            FAILS(nock_type_extension(NULL, name, each->storage, each->metadata, size, &type,
                                      &test_error),
                  NOCK_ERROR_INVALID, each->fault);
        } else {
            type = make_extension(name, each->storage, each->metadata);
            assert_string_equal(nock_type_extension_metadata(type, &size), each->metadata);
        }
    }
}

#define CHECK_CASES(name, ...)                                                                     \
    check_cases(name, (rule_case[]){__VA_ARGS__}, COUNT_OF(((rule_case[]){__VA_ARGS__})))

static const char *parameter(const nock_type *type, const char *name)
{
    nock_array *array;
    OK(nock_type_extension_parameter(NULL, type, name, &array, &test_error));
    return array ? text_of_row(one_list(keep(array)), 0) : "absent";
}

TEST(fixed_shape_tensor_rules)
{
    nock_type *six = make_fixed_list(SIMPLE(FLOAT32), 6);
    nock_type *none = make_fixed_list(SIMPLE(FLOAT32), 0);
    const rule_case cases[] = {
        {six, "{ \"shape\": [2, 3], \"later\": {}, \"dim_names\": null }"},
        {make_fixed_list(SIMPLE(STRING), 1), "{\"shape\":[]}"},
        {none, "{\"shape\":[9223372036854775807,9223372036854775807,0]}"},
        {SIMPLE(INT8), "{\"shape\":[1]}", "must be a fixed_size_list, not int8"},
        {six, "{\"shape\":[2,3]", "not a JSON object: at byte 14"},
        {six, "[2,3]", "not a JSON object"},
        {six, "", "needs the list \"shape\""},
        {six, "{\"shape\":6}", "needs the list \"shape\""},
        {six, "{\"shape\":[2,4]}", "must be the list size, 6"},
        {none, "{\"shape\":[4294967296,4294967296]}", "must be the list size, 0"},
        {six, "{\"shape\":[-2,-3]}", "entry 0 of \"shape\""},
        {six, "{\"shape\":[4,1.5]}", "entry 1 of \"shape\""},
        {six, "{\"shape\":[2,3],\"dim_names\":[\"a\"]}", "each of 2 dimensions"},
        {six, "{\"shape\":[2,3],\"dim_names\":[\"a\",1]}", "must be a string"},
        {six, "{\"shape\":[2,3],\"permutation\":[0]}", "each of 2 dimensions"},
        {six, "{\"shape\":[2,3],\"permutation\":[1,1]}", "each of 0 to 1 once"},
        {six, "{\"shape\":[2,3],\"permutation\":[0,2]}", "each of 0 to 1 once"},
        {six, "{\"shape\":[2,3],\"permutation\":[0,-1]}", "entry 1 of \"permutation\""},
    };
    check_cases(FIXED, cases, COUNT_OF(cases));
}

TEST(variable_shape_tensor_rules)
{
    nock_field *data =
        optional_field("data", make_list(NOCK_TYPE_LIST, optional_field("item", SIMPLE(INT8))));
    nock_field *shape = optional_field("shape", make_fixed_list(SIMPLE(INT32), 2));
    nock_type *storage = STRUCT_OF(data, shape);
    const rule_case cases[] = {
        {storage, ""},
        {STRUCT_OF(shape, data), "{\"uniform_shape\":[null,0]}"},
        {SIMPLE(INT8), "", "a struct of \"data\" and \"shape\""},
        {STRUCT_OF(data, data), "", "a struct of \"data\" and \"shape\""},
        {STRUCT_OF(data, shape, data), "", "a struct of \"data\" and \"shape\""},
        {STRUCT_OF(optional_field("data", make_map(SIMPLE(INT8), SIMPLE(INT8))), shape), "",
         "\"data\" must be a list"},
        {STRUCT_OF(data, optional_field("shape", make_fixed_list(SIMPLE(INT64), 2))), "",
         "of int32"},
        {storage, "{", "not a JSON object"},
        {storage, "{\"uniform_shape\":[1]}", "each of 2 dimensions"},
        {storage, "{\"uniform_shape\":[1,-1]}", "entry 1 of \"uniform_shape\""},
        {storage, "{\"uniform_shape\":[2147483648,1]}", "entry 0 of \"uniform_shape\""},
        {storage, "{\"permutation\":[0,0]}", "each of 0 to 1 once"},
        {storage, "{\"dim_names\":\"ab\"}", "each of 2 dimensions"},
    };
    check_cases(VARIABLE, cases, COUNT_OF(cases));
}

TEST(json_uuid_bool8_and_opaque_rules)
{
    CHECK_CASES("arrow.json", {SIMPLE(STRING), ""}, {SIMPLE(LARGE_STRING), "{}"},
                {SIMPLE(STRING_VIEW), "{\"later\":1}"}, {SIMPLE(BINARY), "", "not binary"},
                {SIMPLE(STRING), "\033", "\\u001b"});
    CHECK_CASES("arrow.uuid", {make_fixed_binary(16), ""}, {make_fixed_binary(15), "", "[16]"},
                {make_decimal(NOCK_TYPE_DECIMAL128, 5, 0), "", "[16]"});
    CHECK_CASES("arrow.bool8", {SIMPLE(INT8), ""},
                {SIMPLE(UINT8), "", "extension arrow.bool8: its storage must be int8, not uint8"},
                {SIMPLE(INT8), "x", "must be empty"});
    CHECK_CASES("arrow.opaque", {SIMPLE(NULL), "{\"type_name\":\"\",\"vendor_name\":\"\",\"x\":1}"},
                {SIMPLE(NULL), "{\"type_name\":\"a\"}", "\"vendor_name\""},
                {SIMPLE(NULL), "{\"type_name\":1,\"vendor_name\":\"b\"}", "\"type_name\""},
                {SIMPLE(NULL), "a", "not a JSON object"});
}

static nock_type *shredded(const nock_type *typed_value)
{
    return STRUCT_OF(optional_field("typed_value", typed_value),
                     required_field("metadata", SIMPLE(BINARY)));
}

TEST(variant_rules)
{
    nock_field *metadata = required_field("metadata", SIMPLE(BINARY_VIEW));
    nock_field *value = optional_field("value", SIMPLE(LARGE_BINARY));
    nock_type *leaf = STRUCT_OF(value, optional_field("typed_value", SIMPLE(STRING)));
    nock_type *bad_leaf = STRUCT_OF(optional_field("typed_value", SIMPLE(UINT64)));
    const rule_case cases[] = {
        {STRUCT_OF(metadata, value), ""},
        {STRUCT_OF(value,
                   required_field("metadata", make_dictionary(SIMPLE(INT8), SIMPLE(BINARY)))),
         ""},
        {STRUCT_OF(value, required_field("metadata", make_runs(SIMPLE(INT64), SIMPLE(BINARY)))),
         ""},
        {shredded(make_timestamp(NOCK_UNIT_NANO, "UTC")), ""},
        {shredded(make_extension("arrow.uuid", make_fixed_binary(16), "")), ""},
        {shredded(make_list(NOCK_TYPE_LIST_VIEW, required_field("element", leaf))), ""},
        {shredded(STRUCT_OF(required_field("a", leaf), required_field("b", STRUCT_OF(value)))), ""},
        {STRUCT_OF(metadata, value), "{}", "must be empty"},
        {SIMPLE(BINARY), "", "a struct with a field \"metadata\""},
        {STRUCT_OF(optional_field("metadata", SIMPLE(BINARY)), value), "", "not null"},
        {STRUCT_OF(required_field("metadata", SIMPLE(STRING)), value), "",
         "\"metadata\" must be binary"},
        {STRUCT_OF(metadata, optional_field("Value", SIMPLE(BINARY))), "", "needs a field"},
        {STRUCT_OF(metadata, optional_field("value", make_fixed_binary(1))), "",
         "\"value\" must be"},
        {shredded(make_timestamp(NOCK_UNIT_SECOND, NULL)), "", "\"typed_value\" must be"},
        {shredded(make_list(NOCK_TYPE_LIST, optional_field("element", leaf))), "", "not null"},
        {shredded(STRUCT_OF(required_field("a", SIMPLE(INT8)))), "", "\"a\": it must be a struct"},
        {shredded(STRUCT_OF(required_field("a", bad_leaf))), "", "\"a\": \"typed_value\" must be"},
    };
    check_cases(VARIANT, cases, COUNT_OF(cases));
}

TEST(timestamp_with_offset_rules)
{
    nock_type *utc = make_timestamp(NOCK_UNIT_SECOND, "UTC");
    nock_field *time = required_field("timestamp", utc);
    nock_field *offset = required_field("offset_minutes", SIMPLE(INT16));
    const rule_case cases[] = {
        {STRUCT_OF(time, offset), ""},
        {STRUCT_OF(time, required_field("offset_minutes", make_runs(SIMPLE(INT64), SIMPLE(INT16)))),
         ""},
        {STRUCT_OF(time, offset), "x", "must be empty"},
        {STRUCT_OF(offset, time), "", "a struct of"},
        {STRUCT_OF(time), "", "a struct of"},
        {STRUCT_OF(optional_field("timestamp", utc), offset), "", "both not null"},
        {STRUCT_OF(time, optional_field("offset_minutes", SIMPLE(INT16))), "", "both not null"},
        {STRUCT_OF(required_field("timestamp", make_timestamp(NOCK_UNIT_SECOND, NULL)), offset), "",
         "in UTC"},
        {STRUCT_OF(time, required_field("offset_minutes", SIMPLE(INT32))), "", "int16, not int32"},
    };
    check_cases(WITH_OFFSET, cases, COUNT_OF(cases));
}

TEST(a_timestamp_with_offset_shows_its_own_clock)
{
    nock_array *children[] = {
        ARRAY_OF(make_timestamp(NOCK_UNIT_SECOND, "UTC"), "2024-01-01", "2024-01-01", "2024-01-01",
                 NULL),
        ARRAY_OF(make_dictionary(SIMPLE(INT8), SIMPLE(INT16)), "-779", "32767", NULL, "0")};
    nock_type *storage = STRUCT_OF(required_field("timestamp", nock_array_type(children[0])),
                                   required_field("offset_minutes", nock_array_type(children[1])));
    nock_array *array = make_nested(make_extension(WITH_OFFSET, storage, ""), 4, children);
    assert_string_equal(
        text_of_row(one_list(array), 0),
        "[2023-12-31 11:01:00-1259, 2024-01-01 00:00:00Z, 2024-01-01 00:00:00Z, null]");
}

TEST(the_logical_shape_is_permuted)
{
    nock_type *type;
    nock_array *array;
    OK(nock_type_fixed_shape_tensor(NULL, SIMPLE(INT8), 3, (int64_t[]){100, 200, 500},
                                    (int64_t[]){2, 0, 1}, (const char *[]){"C", "H", "W"}, &type,
                                    &test_error));
    assert_int_equal(nock_type_list_size(keep(type)), 10000000);
    assert_string_equal(parameter(type, "shape"), "[100, 200, 500]");
    assert_string_equal(parameter(type, "logical_shape"), "[500, 100, 200]");
    assert_string_equal(parameter(type, "permutation"), "[2, 0, 1]");
    assert_string_equal(parameter(type, "dim_names"), "[\"C\", \"H\", \"W\"]");
    FAILS(nock_type_extension_parameter(NULL, type, "uniform_shape", &array, &test_error),
          NOCK_ERROR_NOT_FOUND, "the type has shape, logical_shape");

    type = make_extension(FIXED, make_fixed_list(SIMPLE(INT8), 6), "{\"shape\":[2,3]}");
    assert_string_equal(parameter(type, "logical_shape"), "[2, 3]");
    assert_string_equal(parameter(type, "permutation"), "absent");
}

TEST(other_parameters_read_back)
{
    nock_type *type;
    int64_t size;
    OK(nock_type_variable_shape_tensor(NULL, SIMPLE(INT8), 2, (int64_t[]){-1, 2}, (int64_t[]){1, 0},
                                       (const char *[]){"a", "b"}, &type, &test_error));
    assert_string_equal(parameter(keep(type), "uniform_shape"), "[null, 2]");
    assert_string_equal(
        nock_type_extension_metadata(type, &size),
        "{\"permutation\":[1,0],\"dim_names\":[\"a\",\"b\"],\"uniform_shape\":[null,2]}");

    OK(nock_type_opaque(NULL, SIMPLE(BINARY), "geometry", "PostGIS", &type, &test_error));
    assert_string_equal(parameter(keep(type), "type_name"), "[\"geometry\"]");
    assert_string_equal(parameter(type, "vendor_name"), "[\"PostGIS\"]");
}

TEST(constructors_refuse_what_the_format_forbids)
{
    const nock_type *int8 = SIMPLE(INT8);
    const int64_t huge[] = {INT64_C(1) << 32, INT64_C(1) << 32};
    nock_type *type;
    FAILS(nock_type_fixed_shape_tensor(NULL, int8, 2, huge, NULL, NULL, &type, &test_error),
          NOCK_ERROR_INVALID, "at most");
    FAILS(nock_type_fixed_shape_tensor(NULL, int8, 1, (int64_t[]){-1}, NULL, NULL, &type,
                                       &test_error),
          NOCK_ERROR_INVALID, "cannot be -1");
    FAILS(nock_type_fixed_shape_tensor(NULL, int8, 1, NULL, NULL, NULL, &type, &test_error),
          NOCK_ERROR_ARGUMENT, "needs a shape");
    FAILS(nock_type_variable_shape_tensor(NULL, int8, -1, NULL, NULL, NULL, &type, &test_error),
          NOCK_ERROR_INVALID, "-1 dimensions");
    FAILS(nock_type_variable_shape_tensor(NULL, int8, 2, NULL, huge, NULL, &type, &test_error),
          NOCK_ERROR_INVALID, "permutation");
    FAILS(nock_type_opaque(NULL, int8, "\xff", "", &type, &test_error), NOCK_ERROR_INVALID,
          "UTF-8");
    assert_null(type);
}

TEST(huge_parameters_are_refused_before_they_are_parsed)
{
    const int64_t size = (1 << 20) + 1;
    char *metadata = memset(malloc(size), '[', size);
    nock_type *type;
    FAILS(
        nock_type_extension(NULL, "arrow.json", SIMPLE(STRING), metadata, size, &type, &test_error),
        NOCK_ERROR_LIMIT, "the limit is 1048576");
    FAILS(nock_type_extension(NULL, "arrow.json", SIMPLE(STRING), metadata, size - 1, &type,
                              &test_error),
          NOCK_ERROR_INVALID, "depth");
    free(metadata);
}

static nock_status construct_job(nock_context *ctx, void *value_type, nock_error *err)
{
    nock_status status = NOCK_OK;
    const int64_t numbers[] = {1, 0};
    const char *names[] = {"a", "b"};
    nock_type *types[3] = {NULL};
    nock_array *array = NULL;
    TRY(nock_type_fixed_shape_tensor(ctx, value_type, 2, numbers, numbers, names, &types[0], err));
    TRY(nock_type_variable_shape_tensor(ctx, value_type, 2, numbers, numbers, names, &types[1],
                                        err));
    TRY(nock_type_opaque(ctx, value_type, "a", "b", &types[2], err));
    TRY(nock_type_extension_parameter(ctx, types[0], "dim_names", &array, err));
done:
    nock_array_release(array);
    for (int i = 0; i < 3; i++)
        nock_type_release(types[i]);
    return status;
}

TEST(constructors_survive_each_failed_allocation)
{
    assert_true(sweep_allocations(construct_job, SIMPLE(INT8)) > 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fixed_shape_tensor_rules),
        cmocka_unit_test(variable_shape_tensor_rules),
        cmocka_unit_test(json_uuid_bool8_and_opaque_rules),
        cmocka_unit_test(variant_rules),
        cmocka_unit_test(timestamp_with_offset_rules),
        cmocka_unit_test(a_timestamp_with_offset_shows_its_own_clock),
        cmocka_unit_test(the_logical_shape_is_permuted),
        cmocka_unit_test(other_parameters_read_back),
        cmocka_unit_test(constructors_refuse_what_the_format_forbids),
        cmocka_unit_test(huge_parameters_are_refused_before_they_are_parsed),
        cmocka_unit_test(constructors_survive_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
