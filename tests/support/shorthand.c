/* Types and small arrays in one expression. */
#include "support/shorthand.h"

#include <nock/builder.h>
#include <nock/scalar.h>

#include "base/vector.h"

static vector kept;

void *keep(void *handle)
{
    OK(handles_push(NULL, &kept, handle, &test_error));
    return handle;
}

int release_kept(void **cmocka_state)
{
    (void)cmocka_state;
    handles_clear(&kept);
    return 0;
}

/* The body of a function that calls a constructor and keeps its result. */
#define RETURN_KEPT(handle_type, constructor, ...)                                                 \
    handle_type *made;                                                                             \
    OK(constructor(NULL, __VA_ARGS__, &made, &test_error));                                        \
    return keep(made)

nock_field *optional_field(const char *name, const nock_type *type)
{
    RETURN_KEPT(nock_field, nock_field_create, name, type, true, NULL);
}

nock_field *required_field(const char *name, const nock_type *type)
{
    RETURN_KEPT(nock_field, nock_field_create, name, type, false, NULL);
}

nock_type *make_decimal(nock_type_id id, int32_t precision, int32_t scale)
{
    RETURN_KEPT(nock_type, nock_type_decimal, id, precision, scale);
}

nock_type *make_time(nock_time_unit unit)
{
    RETURN_KEPT(nock_type, nock_type_time, unit);
}

nock_type *make_timestamp(nock_time_unit unit, const char *zone)
{
    RETURN_KEPT(nock_type, nock_type_timestamp, unit, zone);
}

nock_type *make_duration(nock_time_unit unit)
{
    RETURN_KEPT(nock_type, nock_type_duration, unit);
}

nock_type *make_fixed_binary(int32_t width)
{
    RETURN_KEPT(nock_type, nock_type_fixed_size_binary, width);
}

nock_type *make_list(nock_type_id id, const nock_field *item)
{
    RETURN_KEPT(nock_type, nock_type_list, id, item);
}

nock_type *make_fixed_list(const nock_type *item, int32_t size)
{
    RETURN_KEPT(nock_type, nock_type_fixed_size_list, optional_field("item", item), size);
}

nock_type *make_map(const nock_type *key, const nock_type *value)
{
    nock_type *entries = STRUCT_OF(required_field("key", key), optional_field("value", value));
    RETURN_KEPT(nock_type, nock_type_map, required_field("entries", entries), false);
}

nock_type *make_dictionary(const nock_type *index, const nock_type *values)
{
    RETURN_KEPT(nock_type, nock_type_dictionary, index, values, false);
}

nock_type *make_runs(const nock_type *ends, const nock_type *values)
{
    RETURN_KEPT(nock_type, nock_type_run_end_encoded, required_field("run_ends", ends),
                optional_field("values", values));
}

nock_type *make_extension(const char *name, const nock_type *storage, const char *metadata)
{
    RETURN_KEPT(nock_type, nock_type_extension, name, storage, metadata, (int64_t)strlen(metadata));
}

nock_type *make_struct(nock_field *const *fields)
{
    int64_t count = 0;
    while (fields[count])
        count++;
    RETURN_KEPT(nock_type, nock_type_struct, fields, count);
}

nock_array *parse_array(const nock_type *type, const char *const *texts, int64_t count)
{
    nock_builder *builder;
    nock_array *array;
    OK(nock_builder_create(NULL, type, &builder, &test_error));
    for (int64_t i = 0; i < count; i++) {
        nock_scalar *scalar;
        if (texts[i])
            OK(nock_scalar_parse(NULL, type, texts[i], (int64_t)strlen(texts[i]), &scalar,
                                 &test_error));
        else
            OK(nock_scalar_null(NULL, type, &scalar, &test_error));
        nock_span span = nock_scalar_span(keep(scalar));
        OK(nock_builder_append_span(builder, &span, &test_error));
    }
    OK(nock_builder_finish(builder, &array, &test_error));
    nock_builder_release(builder);
    return keep(array);
}

nock_array *make_nested(const nock_type *type, int64_t length, nock_array *const *children)
{
    RETURN_KEPT(nock_array, nock_array_create, type, 0, length, (nock_buffer *[]){NULL}, 1,
                children, nock_type_field_count(type), NOCK_VALIDATE_SAFE);
}

static nock_array *one_row(const nock_type *type, const void *offsets, const nock_array *child)
{
    nock_buffer *buffers[2] = {NULL};
    nock_array *children[] = {(nock_array *)child};
    OK(nock_buffer_copy(NULL, offsets, 2 * nock_type_width(type), &buffers[1], &test_error));
    keep(buffers[1]);
    RETURN_KEPT(nock_array, nock_array_create, type, 0, 1, buffers, 2, children, 1,
                NOCK_VALIDATE_SAFE);
}

nock_array *one_list(const nock_array *items)
{
    nock_field *item = optional_field("item", nock_array_type(items));
    int64_t offsets[] = {0, nock_array_length(items)};
    return one_row(make_list(NOCK_TYPE_LARGE_LIST, item), offsets, items);
}

nock_array *one_map(const nock_array *keys, const nock_array *values)
{
    nock_type *type = make_map(nock_array_type(keys), nock_array_type(values));
    nock_array *children[] = {(nock_array *)keys, (nock_array *)values};
    int32_t offsets[] = {0, (int32_t)nock_array_length(keys)};
    return one_row(type, offsets, make_nested(nock_type_value_type(type), offsets[1], children));
}

const char *text_of_type(const nock_type *type)
{
    static char storage[1000];
    int64_t length = nock_type_format(type, storage, sizeof storage);
    assert_int_equal(length, strlen(storage));
    return storage;
}

const char *text_of_row(const nock_array *array, int64_t row)
{
    static char storage[1000];
    nock_span span = nock_array_span(array);
    int64_t length = nock_span_format(&span, row, storage, sizeof storage);
    assert_int_equal(length, strlen(storage));
    return storage;
}
