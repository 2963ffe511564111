/* The public structs and enum values, which compiled programs depend on. */
#include <nock/nock.h>

#include "base/integer.h"
#include "support/check.h"

/* The values, in this order, are 0, 1, 2 and so on. */
#define ASSERT_NUMBERED(...)                                                                       \
    do {                                                                                           \
        const int values[] = {__VA_ARGS__};                                                        \
        for (int64_t i = 0; i < COUNT_OF(values); i++)                                             \
            assert_int_equal(values[i], i);                                                        \
    } while (0)

TEST(structs_keep_their_layout)
{
    const size_t places[][2] = {
        {offsetof(nock_span, type), 0},
        {offsetof(nock_span, array), 8},
        {offsetof(nock_span, validity), 16},
        {offsetof(nock_span, values), 24},
        {offsetof(nock_span, extra), 32},
        {offsetof(nock_span, offset), 40},
        {offsetof(nock_span, length), 48},
        {offsetof(nock_span, width), 56},
        {offsetof(nock_span, layout), 60},
        {offsetof(nock_span, family), 61},
        {offsetof(nock_span, storage_id), 62},
        {sizeof(nock_span), 64},
        {offsetof(nock_builder_head, values), 0},
        {offsetof(nock_builder_head, length), 8},
        {offsetof(nock_builder_head, capacity), 16},
        {offsetof(nock_builder_head, inline_id), 24},
        {sizeof(nock_builder_head), 32},
        {offsetof(nock_kernel_run, ctx), 8},
        {offsetof(nock_kernel_run, arguments), 16},
        {offsetof(nock_kernel_run, length), 24},
        {offsetof(nock_kernel_run, first_row), 32},
        {offsetof(nock_kernel_run, valid), 40},
        {offsetof(nock_kernel_run, values), 48},
        {offsetof(nock_kernel_run, builder), 56},
        {offsetof(nock_member, name), 8},
        {offsetof(nock_member, type), 16},
        {offsetof(nock_member, form), 24},
        {offsetof(nock_member, offset), 32},
        {offsetof(nock_member, width), 40},
        {offsetof(nock_member, other_offset), 48},
        {offsetof(nock_error, status), 0},
        {offsetof(nock_error, system_code), 4},
        {offsetof(nock_error, message), 8},
        {sizeof(nock_error), 1024},
    };
    for (int64_t i = 0; i < COUNT_OF(places); i++)
        assert_int_equal(places[i][0], places[i][1]);
}

TEST(enums_keep_their_values)
{
    ASSERT_NUMBERED(NOCK_FUNCTION_ELEMENTWISE, NOCK_FUNCTION_VECTOR, NOCK_FUNCTION_AGGREGATE,
                    NOCK_FUNCTION_GROUPED);
    ASSERT_NUMBERED(NOCK_DATUM_SCALAR, NOCK_DATUM_ARRAY, NOCK_DATUM_CHUNKED, NOCK_DATUM_BATCH,
                    NOCK_DATUM_TABLE);
    ASSERT_NUMBERED(NOCK_PATH_MISSING, NOCK_PATH_FILE, NOCK_PATH_FOLDER);
    ASSERT_NUMBERED(NOCK_FORM_VALUE, NOCK_FORM_OPTIONAL, NOCK_FORM_STRING, NOCK_FORM_CHARS,
                    NOCK_FORM_BYTES);
    ASSERT_NUMBERED(NOCK_EVENT_NONE, NOCK_EVENT_BATCH, NOCK_EVENT_WATERMARK, NOCK_EVENT_BARRIER,
                    NOCK_EVENT_IDLE, NOCK_EVENT_END);
    ASSERT_NUMBERED(NOCK_SNAPSHOT_CHECKPOINT, NOCK_SNAPSHOT_SAVEPOINT);
    ASSERT_NUMBERED(NOCK_ENTRY_FUNCTION, NOCK_ENTRY_FORMAT, NOCK_ENTRY_EXTENSION);
    ASSERT_NUMBERED(NOCK_OPTION_BOOL, NOCK_OPTION_INT64, NOCK_OPTION_FLOAT64, NOCK_OPTION_STRING,
                    NOCK_OPTION_CHOICE, NOCK_OPTION_BYTES, NOCK_OPTION_TYPE, NOCK_OPTION_DATUM);
    ASSERT_NUMBERED(NOCK_STATISTIC_ROW_COUNT, NOCK_STATISTIC_NULL_COUNT,
                    NOCK_STATISTIC_DISTINCT_COUNT, NOCK_STATISTIC_MIN_VALUE,
                    NOCK_STATISTIC_MAX_VALUE, NOCK_STATISTIC_AVERAGE_BYTE_WIDTH,
                    NOCK_STATISTIC_MAX_BYTE_WIDTH);
    ASSERT_NUMBERED(NOCK_OK, NOCK_ERROR_INVALID, NOCK_ERROR_ARGUMENT, NOCK_ERROR_TYPE,
                    NOCK_ERROR_NOT_FOUND, NOCK_ERROR_INDEX, NOCK_ERROR_OVERFLOW, NOCK_ERROR_LIMIT,
                    NOCK_ERROR_MEMORY, NOCK_ERROR_IO, NOCK_ERROR_UNSUPPORTED, NOCK_ERROR_CANCELLED);
    ASSERT_NUMBERED(
        NOCK_TYPE_NULL, NOCK_TYPE_BOOL, NOCK_TYPE_INT8, NOCK_TYPE_INT16, NOCK_TYPE_INT32,
        NOCK_TYPE_INT64, NOCK_TYPE_UINT8, NOCK_TYPE_UINT16, NOCK_TYPE_UINT32, NOCK_TYPE_UINT64,
        NOCK_TYPE_FLOAT16, NOCK_TYPE_FLOAT32, NOCK_TYPE_FLOAT64, NOCK_TYPE_DECIMAL32,
        NOCK_TYPE_DECIMAL64, NOCK_TYPE_DECIMAL128, NOCK_TYPE_DECIMAL256, NOCK_TYPE_DATE32,
        NOCK_TYPE_DATE64, NOCK_TYPE_TIME32, NOCK_TYPE_TIME64, NOCK_TYPE_TIMESTAMP,
        NOCK_TYPE_DURATION, NOCK_TYPE_MONTH_INTERVAL, NOCK_TYPE_DAY_TIME_INTERVAL,
        NOCK_TYPE_MONTH_DAY_NANO_INTERVAL, NOCK_TYPE_BINARY, NOCK_TYPE_LARGE_BINARY,
        NOCK_TYPE_BINARY_VIEW, NOCK_TYPE_FIXED_SIZE_BINARY, NOCK_TYPE_STRING,
        NOCK_TYPE_LARGE_STRING, NOCK_TYPE_STRING_VIEW, NOCK_TYPE_LIST, NOCK_TYPE_LARGE_LIST,
        NOCK_TYPE_LIST_VIEW, NOCK_TYPE_LARGE_LIST_VIEW, NOCK_TYPE_FIXED_SIZE_LIST, NOCK_TYPE_STRUCT,
        NOCK_TYPE_MAP, NOCK_TYPE_SPARSE_UNION, NOCK_TYPE_DENSE_UNION, NOCK_TYPE_DICTIONARY,
        NOCK_TYPE_RUN_END_ENCODED, NOCK_TYPE_EXTENSION);
    ASSERT_NUMBERED(NOCK_FAMILY_NULL, NOCK_FAMILY_BOOL, NOCK_FAMILY_SIGNED, NOCK_FAMILY_UNSIGNED,
                    NOCK_FAMILY_FLOAT, NOCK_FAMILY_DECIMAL, NOCK_FAMILY_DATE, NOCK_FAMILY_TIME,
                    NOCK_FAMILY_TIMESTAMP, NOCK_FAMILY_DURATION, NOCK_FAMILY_INTERVAL,
                    NOCK_FAMILY_BINARY, NOCK_FAMILY_STRING, NOCK_FAMILY_LIST, NOCK_FAMILY_STRUCT,
                    NOCK_FAMILY_MAP, NOCK_FAMILY_UNION, NOCK_FAMILY_ENCODED);
    ASSERT_NUMBERED(NOCK_LAYOUT_NULL, NOCK_LAYOUT_BITS, NOCK_LAYOUT_FIXED, NOCK_LAYOUT_BINARY,
                    NOCK_LAYOUT_VIEW, NOCK_LAYOUT_LIST, NOCK_LAYOUT_LIST_VIEW,
                    NOCK_LAYOUT_FIXED_LIST, NOCK_LAYOUT_STRUCT, NOCK_LAYOUT_SPARSE_UNION,
                    NOCK_LAYOUT_DENSE_UNION, NOCK_LAYOUT_DICTIONARY, NOCK_LAYOUT_RUN_END);
    ASSERT_NUMBERED(NOCK_ROLE_NONE, NOCK_ROLE_VALIDITY, NOCK_ROLE_BITS, NOCK_ROLE_VALUES,
                    NOCK_ROLE_OFFSETS, NOCK_ROLE_DATA, NOCK_ROLE_VIEWS, NOCK_ROLE_STARTS,
                    NOCK_ROLE_SIZES, NOCK_ROLE_TYPE_CODES, NOCK_ROLE_CHILD_ROWS, NOCK_ROLE_INDICES);
    ASSERT_NUMBERED(NOCK_KERNEL_NULLS_PROPAGATE, NOCK_KERNEL_NULLS_VISIBLE);
    ASSERT_NUMBERED(NOCK_UNIT_SECOND, NOCK_UNIT_MILLI, NOCK_UNIT_MICRO, NOCK_UNIT_NANO);
    ASSERT_NUMBERED(NOCK_VALIDATE_STRUCTURE, NOCK_VALIDATE_SAFE, NOCK_VALIDATE_FULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(structs_keep_their_layout),
        cmocka_unit_test(enums_keep_their_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
