/* Batches from the integration protocol's JSON, buffer by buffer. */
#include <stdlib.h>
#include <string.h>

#include <nock/buffer.h>
#include <nock/builder.h>

#include "tool.h"

#define VIEW_SIZE 16

static nock_buffer *adopt(void *bytes, size_t size)
{
    nock_buffer *buffer;
    must(nock_buffer_wrap(NULL, bytes, (int64_t)size, free, bytes, &buffer, &last_error));
    return buffer;
}

/* A JSON number, or a string of digits of any length, as `width` bytes of two's complement. */
static void store_integer(const json_t *value, uint8_t *out, size_t width)
{
    char digits[32];
    const char *text = json_string_value(value);
    if (!text) {
        (void)snprintf(digits, sizeof digits, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
        text = digits;
    }
    int sign = *text == '-' ? -1 : 1;

    for (text += sign < 0; *text; text++) {
        if (*text < '0' || *text > '9')
            die("\"%s\" is not an integer", json_string_value(value));
        int carry = sign * (*text - '0');
        for (size_t i = 0; i < width; i++) {
            carry += out[i] * 10;
            out[i] = (uint8_t)carry;
            carry >>= 8;
        }
    }
}

/* The size of a value that is text or, if `is_hex`, pairs of hexadecimal digits. */
static size_t bytes_size(const json_t *value, bool is_hex)
{
    return json_string_length(value) / (is_hex ? 2 : 1);
}

static void store_bytes(const json_t *value, bool is_hex, uint8_t *out, size_t room)
{
    const char *text = json_string_value(value);
    size_t size = bytes_size(value, is_hex);
    if (!text || size > room)
        die("a value is not a string of at most %zu bytes", room);
    for (size_t i = 0; i < size; i++)
        out[i] = is_hex ? (uint8_t)strtoul((char[]){text[2 * i], text[2 * i + 1], 0}, NULL, 16)
                        : (uint8_t)text[i];
}

static nock_buffer *bits_from_json(const json_t *list)
{
    size_t size = (json_array_size(list) + 7) / 8;
    uint8_t *bytes = allocate(size, 1);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *bit = json_array_get(list, i);
        if (json_is_true(bit) || json_integer_value(bit))
            bytes[i / 8] |= (uint8_t)(1U << i % 8);
    }
    return adopt(bytes, size);
}

static nock_buffer *integers_from_json(const json_t *list, size_t width)
{
    size_t count = json_array_size(list);
    uint8_t *bytes = allocate(count, width);
    for (size_t i = 0; i < count; i++)
        store_integer(json_array_get(list, i), bytes + i * width, width);
    return adopt(bytes, count * width);
}

static nock_buffer *floats_from_json(const json_t *list, const nock_type *type)
{
    nock_builder *builder;
    nock_array *array;
    nock_buffer *buffer;

    must(nock_builder_create(NULL, type, &builder, &last_error));
    for (size_t i = 0; i < json_array_size(list); i++)
        must(nock_builder_append_float64(builder, json_number_value(json_array_get(list, i)),
                                         &last_error));
    must(nock_builder_finish(builder, &array, &last_error));
    must(nock_array_buffer(NULL, array, 1, &buffer, &last_error));
    nock_array_release(array);
    nock_builder_release(builder);
    return buffer;
}

static nock_buffer *values_from_json(const json_t *list, const nock_type *type)
{
    nock_type_id id = nock_type_get_id(type);
    size_t width = nock_type_width(type);
    size_t count = json_array_size(list);
    if (nock_type_family(type) == NOCK_FAMILY_FLOAT)
        return floats_from_json(list, type);

    uint8_t *bytes = allocate(count, width);
    for (size_t i = 0; i < count; i++) {
        const json_t *value = json_array_get(list, i);
        uint8_t *out = bytes + i * width;
        if (id == NOCK_TYPE_FIXED_SIZE_BINARY) {
            store_bytes(value, true, out, width);
        } else if (id == NOCK_TYPE_DAY_TIME_INTERVAL) {
            store_integer(member(value, "days"), out, 4);
            store_integer(member(value, "milliseconds"), out + 4, 4);
        } else if (id == NOCK_TYPE_MONTH_DAY_NANO_INTERVAL) {
            store_integer(member(value, "months"), out, 4);
            store_integer(member(value, "days"), out + 4, 4);
            store_integer(member(value, "nanoseconds"), out + 8, 8);
        } else {
            store_integer(value, out, width);
        }
    }
    return adopt(bytes, count * width);
}

/* The values of `list` from `first` up to `end`, side by side. */
static nock_buffer *data_from_json(const json_t *list, size_t first, size_t end, bool is_hex)
{
    size_t size = 0;
    for (size_t i = first; i < end; i++)
        size += bytes_size(json_array_get(list, i), is_hex);

    uint8_t *bytes = allocate(size, 1);
    for (size_t i = first, at = 0; i < end; i++) {
        store_bytes(json_array_get(list, i), is_hex, bytes + at, size - at);
        at += bytes_size(json_array_get(list, i), is_hex);
    }
    return adopt(bytes, size);
}

static nock_buffer *views_from_json(const json_t *list, bool is_hex)
{
    size_t count = json_array_size(list);
    uint8_t *bytes = allocate(count, VIEW_SIZE);
    for (size_t i = 0; i < count; i++) {
        const json_t *view = json_array_get(list, i);
        uint8_t *out = bytes + i * VIEW_SIZE;
        store_integer(member(view, "SIZE"), out, 4);
        if (json_object_get(view, "INLINED")) {
            store_bytes(member(view, "INLINED"), is_hex, out + 4, NOCK_VIEW_INLINE_SIZE);
        } else {
            store_bytes(member(view, "PREFIX_HEX"), true, out + 4, 4);
            store_integer(member(view, "BUFFER_INDEX"), out + 8, 4);
            store_integer(member(view, "OFFSET"), out + 12, 4);
        }
    }
    return adopt(bytes, count * VIEW_SIZE);
}

static nock_buffer *buffer_from_json(const json_t *column, const nock_type *type, int64_t index)
{
    size_t width = nock_type_width(type);
    bool is_hex = nock_type_family(type) == NOCK_FAMILY_BINARY;

    switch (nock_type_buffer_role(type, index)) {
    case NOCK_ROLE_NONE:
        break;
    case NOCK_ROLE_VALIDITY:
        return bits_from_json(member(column, "VALIDITY"));
    case NOCK_ROLE_BITS:
        return bits_from_json(member(column, "DATA"));
    case NOCK_ROLE_VALUES:
        return values_from_json(member(column, "DATA"), nock_type_storage(type));
    case NOCK_ROLE_INDICES:
        return integers_from_json(member(column, "DATA"), width);
    case NOCK_ROLE_OFFSETS:
    case NOCK_ROLE_STARTS:
        return integers_from_json(member(column, "OFFSET"), width);
    case NOCK_ROLE_SIZES:
        return integers_from_json(member(column, "SIZE"), width);
    case NOCK_ROLE_TYPE_CODES:
        return integers_from_json(member(column, "TYPE_ID"), 1);
    case NOCK_ROLE_CHILD_ROWS:
        return integers_from_json(member(column, "OFFSET"), 4);
    case NOCK_ROLE_VIEWS:
        return views_from_json(member(column, "VIEWS"), is_hex);
    case NOCK_ROLE_DATA:
        if (nock_type_layout(type) == NOCK_LAYOUT_VIEW)
            return data_from_json(member(column, "VARIADIC_DATA_BUFFERS"), index - 2, index - 1,
                                  true);
        return data_from_json(member(column, "DATA"), 0, json_array_size(member(column, "DATA")),
                              is_hex);
    }
    return NULL;
}

static const json_t *find_dictionary(const json_t *document, const json_t *field)
{
    const json_t *list = member(document, "dictionaries");
    int64_t id = integer_member(member(field, "dictionary"), "id");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *dictionary = json_array_get(list, i);
        if (integer_member(dictionary, "id") == id)
            return json_array_get(member(member(dictionary, "data"), "columns"), 0);
    }
    die("dictionary %lld is missing", (long long)id);
}

static nock_array *array_from_json(const json_t *document, const json_t *field,
                                   const json_t *column, const nock_type *type)
{
    bool is_view = nock_type_layout(type) == NOCK_LAYOUT_VIEW;
    int64_t buffer_count =
        is_view ? 2 + (int64_t)json_array_size(member(column, "VARIADIC_DATA_BUFFERS")) : 3;
    int64_t child_count = nock_type_field_count(type);
    nock_buffer **buffers = allocate(buffer_count, sizeof *buffers);
    nock_array **children = allocate(child_count, sizeof *children);
    nock_array *array;

    for (int64_t i = 0; i < buffer_count; i++)
        buffers[i] = buffer_from_json(column, type, i);
    for (int64_t i = 0; i < child_count; i++) {
        const nock_type *child = nock_field_type(nock_type_field(type, i));
        if (nock_type_layout(type) == NOCK_LAYOUT_DICTIONARY)
            children[i] = array_from_json(document, field, find_dictionary(document, field), child);
        else
            children[i] = array_from_json(document, json_array_get(member(field, "children"), i),
                                          json_array_get(member(column, "children"), i), child);
    }
    must(nock_array_create(NULL, type, 0, integer_member(column, "count"), buffers, buffer_count,
                           children, child_count, NOCK_VALIDATE_SAFE, &array, &last_error));

    for (int64_t i = 0; i < buffer_count; i++)
        nock_buffer_release(buffers[i]);
    for (int64_t i = 0; i < child_count; i++)
        nock_array_release(children[i]);
    free(buffers);
    free(children);
    return array;
}

nock_batch *batch_from_json(const json_t *document, const nock_schema *schema, size_t index)
{
    const json_t *json = json_array_get(member(document, "batches"), index);
    const json_t *fields = member(member(document, "schema"), "fields");
    int64_t count = nock_schema_field_count(schema);
    nock_array **columns = allocate(count, sizeof *columns);
    nock_batch *batch;

    for (int64_t i = 0; i < count; i++)
        columns[i] = array_from_json(document, json_array_get(fields, i),
                                     json_array_get(member(json, "columns"), i),
                                     nock_field_type(nock_schema_field(schema, i)));
    must(nock_batch_create(NULL, schema, integer_member(json, "count"), columns, &batch,
                           &last_error));

    for (int64_t i = 0; i < count; i++)
        nock_array_release(columns[i]);
    free(columns);
    return batch;
}
