/* Extension types that a user registers, and those that nobody has. */
#include <pthread.h>
#include <stdio.h>

#include <nock/extension.h>
#include <nock/registry.h>
#include <nock/scalar.h>

#include "support/shorthand.h"

static nock_status check_int16(void *calls, const nock_type *type, nock_error *err)
{
    ++*(int *)calls;
    if (nock_type_get_id(nock_type_storage(type)) != NOCK_TYPE_INT16)
        return nock_error_set(err, NOCK_ERROR_INVALID, "it needs int16");
    return NOCK_OK;
}

/* A number, then the metadata as its unit. */
static int64_t format_with_unit(void *state, const nock_type *type, const nock_span *span,
                                int64_t row, char *out, int64_t capacity)
{
    char number[8];
    int64_t size;
    (void)state;
    nock_span_format(span, row, number, sizeof number);
    return snprintf(out, capacity, "%s %s", number, nock_type_extension_metadata(type, &size));
}

TEST(a_registered_type_is_checked_and_formatted)
{
    static int calls;
    const nock_extension extension = {sizeof extension, check_int16, format_with_unit};
    const nock_entry *entry;
    nock_type *type;
    char name[] = "test.measure";
    OK(nock_extension_register(name, "A quantity", &extension, &calls, &test_error));
    name[0] = 'b';
    OK(nock_registry_find(NOCK_ENTRY_EXTENSION, "test.measure", &entry, &test_error));
    assert_string_equal(nock_entry_doc(entry), "A quantity");

    FAILS(nock_type_extension(NULL, "test.measure", SIMPLE(INT8), NULL, 0, &type, &test_error),
          NOCK_ERROR_INVALID, "extension test.measure: it needs int16");
    nock_array *array = ARRAY_OF(make_extension("test.measure", SIMPLE(INT16), "k\ng"), "3", NULL);
    assert_int_equal(calls, 2);
    assert_string_equal(text_of_row(array, 0), "3 k\ng");
    assert_string_equal(text_of_row(one_list(array), 0), "[3 k\\ng, null]");

    char unit[500] = {0};
    memset(unit, 'm', sizeof unit - 1);
    array = ARRAY_OF(make_extension("test.measure", SIMPLE(INT16), unit), "3");
    assert_string_equal(text_of_row(array, 0) + 2, unit);
}

TEST(a_type_over_a_dictionary_is_formatted_by_its_callback)
{
    const nock_extension extension = {sizeof extension, NULL, format_with_unit};
    OK(nock_extension_register("test.level", NULL, &extension, NULL, &test_error));
    nock_type *type =
        make_extension("test.level", make_dictionary(SIMPLE(INT8), SIMPLE(STRING)), "level");
    assert_string_equal(text_of_row(one_list(ARRAY_OF(type, "low", NULL)), 0), "[low level, null]");
}

static void *register_one_name(void *status)
{
    *(nock_status *)status = nock_extension_register("test.race", "", NULL, NULL, NULL);
    return NULL;
}

TEST(a_name_is_registered_once)
{
    pthread_t threads[4];
    nock_status statuses[4];
    int winners = 0;
    for (int i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, register_one_name, &statuses[i]), 0);
    for (int i = 0; i < 4; i++) {
        pthread_join(threads[i], NULL);
        winners += statuses[i] == NOCK_OK;
    }
    assert_int_equal(winners, 1);
    FAILS(nock_extension_register("arrow.uuid", "", NULL, NULL, &test_error), NOCK_ERROR_ARGUMENT,
          "already registered");
    FAILS(nock_extension_register("", "", NULL, NULL, &test_error), NOCK_ERROR_ARGUMENT, "a name");
}

TEST(an_unknown_type_passes_through_untouched)
{
    const char *malformed = "{\"crs\": {\"id\": \xff";
    const char *pairs[] = {"ARROW:extension:name", "geoarrow.wkb", "ARROW:extension:metadata",
                           malformed};
    nock_metadata *metadata;
    nock_field *field;
    nock_array *parameter;
    int64_t size;
    OK(nock_metadata_create(NULL, pairs, NULL, 2, &metadata, &test_error));
    OK(nock_field_create(NULL, "shape", SIMPLE(BINARY), true, keep(metadata), &field, &test_error));

    nock_type *type = nock_field_type(keep(field));
    assert_string_equal(text_of_type(type), "extension<geoarrow.wkb>");
    assert_string_equal(nock_type_extension_metadata(type, &size), malformed);
    FAILS(nock_type_extension_parameter(NULL, type, "crs", &parameter, &test_error),
          NOCK_ERROR_NOT_FOUND, "no parameter \"crs\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_registered_type_is_checked_and_formatted),
        cmocka_unit_test(a_type_over_a_dictionary_is_formatted_by_its_callback),
        cmocka_unit_test(a_name_is_registered_once),
        cmocka_unit_test(an_unknown_type_passes_through_untouched),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
