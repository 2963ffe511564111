/* What is written as IPC reads back the same, from every layout. */
#include "base/error.h"
#include "support/generator.h"
#include "support/ipc_bytes.h"

static const char *const codecs[] = {"none", "lz4", "zstd"};
static const char *const formats[] = {"arrows", "arrow"};

static void assert_same_table(const nock_table *found, const nock_table *expected)
{
    assert_true(nock_schema_equals(nock_table_schema(found), nock_table_schema(expected), true));
    ASSERT_SAME_VALUES(nock_table_datum(found), nock_table_datum(expected));
}

static void assert_reads_as(const nock_table *written, const nock_table *expected)
{
    for (int i = 0; i < 2; i++)
        assert_same_table(ipc_table(memory_input(ipc_bytes(written, (ipc_form){formats[i]}))),
                          expected);
}

static void assert_survives(const nock_table *table)
{
    assert_reads_as(table, table);
}

static bool holds_anywhere(const nock_type *type, bool (*matches)(const nock_type *))
{
    bool found = matches(type);
    for (int64_t i = 0; i < nock_type_field_count(type); i++)
        found |= holds_anywhere(nock_field_type(nock_type_field(type, i)), matches);
    return found;
}

static bool is_dictionary(const nock_type *type)
{
    return nock_type_layout(type) == NOCK_LAYOUT_DICTIONARY;
}

static bool is_double_dictionary(const nock_type *type)
{
    return is_dictionary(type) && is_dictionary(nock_type_value_type(type));
}

static bool is_ordered_dictionary(const nock_type *type)
{
    return is_dictionary(type) && nock_type_is_ordered(type);
}

static bool has_byte_indices(const nock_type *type)
{
    return is_dictionary(type) && nock_type_width(type) == 1;
}

/* Whether the format has a reason to refuse the column, and the error gives that reason. */
static bool is_fairly_refused(const nock_chunked *column, ipc_form form, nock_status status)
{
    const nock_type *type = nock_chunked_type(column);
    if (holds_anywhere(type, is_double_dictionary)) {
        FAILS(status, NOCK_ERROR_UNSUPPORTED, "values are a dictionary");
        return true;
    }
    if (strcmp(form.format, "arrow") != 0 || nock_chunked_chunk_count(column) < 2)
        return false;
    if (status == NOCK_ERROR_OVERFLOW)
        return holds_anywhere(type, has_byte_indices);
    return status == NOCK_ERROR_INVALID && holds_anywhere(type, is_ordered_dictionary);
}

TEST(every_form_survives_both_formats_and_each_codec)
{
    int64_t step = 0;
    int64_t refused = 0;
    for (layout_case each = all_cases(41, 2000); next_case(&each); step++) {
        nock_table *table = table_of_column(each.column);
        for (int i = 0; i < 6; i++) {
            ipc_form form = {formats[i % 2], codecs[i / 2], .deltas = step % 2};
            nock_buffer *bytes;
            if (!test_is_full() && i / 2 != step % 3)
                continue;
            nock_status status = ipc_write(NULL, table, form, &bytes, &test_error);
            if (is_fairly_refused(each.column, form, status)) {
                refused++;
                continue;
            }
            OK(status);
            trickle pipe = {keep(bytes), 61};
            nock_table *found = ipc_table(step % 5 ? memory_input(bytes) : trickle_input(&pipe));
            assert_same_table(found, table);
            OK(nock_datum_validate(NULL, nock_table_datum(found), NOCK_VALIDATE_FULL, &test_error));
        }
        release_kept(NULL);
    }
    assert_true(refused < step / 4);
}

TEST(a_slice_has_the_same_bytes_whatever_its_parent_holds)
{
    for (int64_t i = 0; i < catalogue_count(); i++) {
        if (holds_anywhere(catalogue_type(i), is_dictionary))
            continue;
        nock_type *type = keep(type_in_container(catalogue_type(i), i % CONTAINER_COUNT));
        nock_array *slice = part_of(keep(generate_array((column_spec){type, 300, i})), 131, 13);
        nock_array *alone;
        OK(nock_array_concatenate(NULL,
                                  (nock_array *[]){part_of(slice, 0, 6), part_of(slice, 6, 7)}, 2,
                                  &alone, &test_error));
        int64_t size = nock_buffer_size(ipc_bytes(TABLE_OF(slice), AS_STREAM));
        int64_t least = nock_buffer_size(ipc_bytes(TABLE_OF(keep(alone)), AS_STREAM));
        if (size > least)
            fail_msg("%s: %d bytes, not %d", text_of_type(type), (int)size, (int)least);

        /* Writing what was read leaves nothing more to cut. */
        nock_buffer *once = ipc_bytes(TABLE_OF(slice), AS_STREAM);
        nock_buffer *twice = ipc_bytes(ipc_table(memory_input(once)), AS_STREAM);
        assert_int_equal(nock_buffer_size(twice), size);
        assert_memory_equal(nock_buffer_data(twice), nock_buffer_data(once), size);
        release_kept(NULL);
    }
}

TEST(bits_outside_a_slice_are_not_written)
{
    nock_type *type = SIMPLE(BOOL);
    nock_array *parent = ARRAY_OF(type, "true", NULL, "false", "true", "true", "true");
    nock_buffer *cut = ipc_bytes(TABLE_OF(part_of(parent, 0, 3)), AS_STREAM);
    nock_buffer *alone = ipc_bytes(TABLE_OF(ARRAY_OF(type, "true", NULL, "false")), AS_STREAM);
    assert_memory_equal(nock_buffer_data(cut), nock_buffer_data(alone), nock_buffer_size(alone));
}

static nock_array *over_buffers(const nock_type *type, int64_t length, const int32_t *first,
                                const int32_t *second, int64_t entries, nock_array *child)
{
    nock_buffer *buffers[3] = {0};
    nock_array *array;
    OK(nock_buffer_copy(NULL, first, 4 * entries, &buffers[1], &test_error));
    if (second)
        OK(nock_buffer_copy(NULL, second, 4 * entries, &buffers[2], &test_error));
    keep(buffers[1]);
    keep(buffers[2]);
    OK(nock_array_create(NULL, type, 0, length, buffers, 3, &child, 1, NOCK_VALIDATE_FULL, &array,
                         &test_error));
    return keep(array);
}

static nock_array *first_chunk_read_back(nock_array *array)
{
    nock_table *table = ipc_table(memory_input(ipc_bytes(TABLE_OF(array), AS_FILE)));
    return nock_chunked_chunk(nock_table_column(table, 0), 0);
}

TEST(a_list_whose_offsets_start_late_is_rebased)
{
    nock_type *type = make_list(NOCK_TYPE_LIST, optional_field("item", SIMPLE(INT32)));
    nock_array *found = first_chunk_read_back(over_buffers(
        type, 2, (int32_t[]){2, 3, 5}, NULL, 3, ARRAY_OF(SIMPLE(INT32), "1", "2", "3", "4", "5")));
    assert_string_equal(text_of_row(found, 0), "[3]");
    assert_string_equal(text_of_row(found, 1), "[4, 5]");
    assert_int_equal(nock_array_length(nock_array_child(found, 0)), 3);
}

TEST(scattered_list_views_leave_the_items_between_them)
{
    nock_type *type = make_list(NOCK_TYPE_LIST_VIEW, optional_field("item", SIMPLE(STRING)));
    nock_array *found =
        first_chunk_read_back(over_buffers(type, 2, (int32_t[]){3, 0}, (int32_t[]){2, 1}, 2,
                                           ARRAY_OF(SIMPLE(STRING), "a", "b", "c", "d", "e")));
    assert_string_equal(text_of_row(found, 0), "[\"d\", \"e\"]");
    assert_string_equal(text_of_row(found, 1), "[\"a\"]");
    assert_int_equal(nock_array_length(nock_array_child(found, 0)), 3);
}

TEST(runs_cut_inside_keep_their_values_with_each_width_of_ends)
{
    for (nock_type_id id = NOCK_TYPE_INT16; id <= NOCK_TYPE_INT64; id++) {
        nock_type *type;
        OK(nock_type_run_end_encoded(NULL, required_field("run_ends", nock_type_simple(id)),
                                     optional_field("values", SIMPLE(INT32)), &type, &test_error));
        nock_array *whole = ARRAY_OF(keep(type), "7", "7", "8", "8", "8", "9");
        assert_survives(TABLE_OF(whole));
        assert_reads_as(TABLE_OF(part_of(whole, 1, 3)), TABLE_OF(ARRAY_OF(type, "7", "8", "8")));
    }
}

TEST(a_union_written_in_halves_keeps_its_tags_and_codes)
{
    nock_field *fields[] = {optional_field("n", SIMPLE(INT32)),
                            optional_field("s", SIMPLE(STRING))};
    for (int i = 0; i < 4; i++) {
        nock_type *type;
        OK(nock_type_union(NULL, i % 2 ? NOCK_TYPE_DENSE_UNION : NOCK_TYPE_SPARSE_UNION, fields,
                           i / 2 ? (int8_t[]){5, 7} : (int8_t[]){1, 0}, 2, &type, &test_error));
        nock_array *whole = keep(generate_array((column_spec){keep(type), 4096, 3}));
        assert_reads_as(TABLE_OF(part_of(whole, 0, 2048), part_of(whole, 2048, 2048)),
                        TABLE_OF(whole));
    }
}

TEST(short_views_need_no_data_buffer)
{
    nock_array *parent = ARRAY_OF(SIMPLE(STRING_VIEW), "a value of over 12 bytes", "short", NULL);
    assert_int_equal(nock_array_buffer_count(first_chunk_read_back(part_of(parent, 1, 2))), 2);
}

TEST(an_extension_stays_on_the_dictionary_or_on_its_values)
{
    nock_type *on_values =
        make_dictionary(SIMPLE(INT8), make_extension("x.name", SIMPLE(STRING), "inner"));
    nock_type *types[] = {
        make_extension("x.enum", make_dictionary(SIMPLE(INT8), SIMPLE(STRING)), "outer"),
        on_values,
        make_extension("x.enum", on_values, "outer"),
        make_dictionary(SIMPLE(INT8), make_extension("arrow.json", SIMPLE(STRING), "")),
    };
    for (int64_t i = 0; i < COUNT_OF(types); i++)
        assert_survives(TABLE_OF(ARRAY_OF(types[i], "1", NULL, "2", "1")));
}

TEST(bool8_keeps_its_name_in_every_container)
{
    for (container kind = 0; kind < CONTAINER_COUNT; kind++) {
        nock_type *type =
            keep(type_in_container(make_extension("arrow.bool8", SIMPLE(INT8), ""), kind));
        assert_survives(TABLE_OF(keep(generate_array((column_spec){type, 4, 1}))));
    }
}

TEST(names_nullability_and_binary_metadata_survive)
{
    nock_metadata *metadata;
    nock_field *field;
    nock_schema *schema;
    nock_table *table;
    OK(nock_metadata_create(NULL, (const char *[]){"k\0k", "\xff\0", "", ""},
                            (int64_t[]){3, 2, 0, 0}, 2, &metadata, &test_error));
    OK(nock_field_create(NULL, "größe", SIMPLE(INT8), false, keep(metadata), &field, &test_error));
    nock_field *fields[] = {keep(field), optional_field("", make_list(NOCK_TYPE_LIST, field))};

    for (int64_t count = 0; count <= 2; count += 2) {
        OK(nock_schema_create(NULL, fields, count, metadata, &schema, &test_error));
        OK(nock_table_from_batches(NULL, keep(schema), NULL, 0, &table, &test_error));
        assert_survives(keep(table));
    }
}

static nock_status write_and_read(nock_context *ctx, void *state, nock_error *err)
{
    nock_status status = NOCK_OK;
    const ipc_form *form = state;
    nock_type *inner = make_dictionary(SIMPLE(INT8), SIMPLE(STRING_VIEW));
    nock_type *type = STRUCT_OF(
        optional_field("a",
                       make_dictionary(SIMPLE(INT8), make_extension("x.y", SIMPLE(STRING), ""))),
        optional_field(
            "b", keep(type_in_container(make_runs(SIMPLE(INT64), SIMPLE(BOOL)), IN_DENSE_UNION))),
        optional_field(
            "c", make_dictionary(SIMPLE(INT8), keep(type_in_container(inner, IN_LIST_VIEW)))));
    nock_table *table = TABLE_OF(part_of(keep(generate_array((column_spec){type, 9, 1})), 3, 5),
                                 keep(generate_array((column_spec){type, 5, 2})));
    nock_buffer *bytes;
    nock_table *found = NULL;

    TRY(ipc_write(ctx, table, *form, &bytes, err));
    TRY(ipc_read(ctx, trickle_input(&(trickle){bytes, 100}), &found, err));
    assert_same_table(found, table);
done:
    nock_table_release(found);
    nock_buffer_release(bytes);
    release_kept(NULL);
    return status;
}

TEST(each_failed_allocation_is_a_clean_error)
{
    assert_true(sweep_allocations(write_and_read, &(ipc_form){"arrow", .deltas = true}) > 100);
    assert_true(sweep_allocations(write_and_read, &(ipc_form){"arrows", "lz4"}) > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_survives_both_formats_and_each_codec),
        cmocka_unit_test(a_slice_has_the_same_bytes_whatever_its_parent_holds),
        cmocka_unit_test(bits_outside_a_slice_are_not_written),
        cmocka_unit_test(a_list_whose_offsets_start_late_is_rebased),
        cmocka_unit_test(scattered_list_views_leave_the_items_between_them),
        cmocka_unit_test(runs_cut_inside_keep_their_values_with_each_width_of_ends),
        cmocka_unit_test(a_union_written_in_halves_keeps_its_tags_and_codes),
        cmocka_unit_test(short_views_need_no_data_buffer),
        cmocka_unit_test(an_extension_stays_on_the_dictionary_or_on_its_values),
        cmocka_unit_test(bool8_keeps_its_name_in_every_container),
        cmocka_unit_test(names_nullability_and_binary_metadata_survive),
        cmocka_unit_test(each_failed_allocation_is_a_clean_error),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
