#include "support/literals.h"

#include <stdio.h>

#include <nock/validate.h>

#include "core/datum.h"
#include "core/text/value_text.h"

static nock_options *last_options;

__attribute__((destructor)) static void release_at_exit(void)
{
    release_kept(NULL);
    nock_options_release(MOVE(last_options));
}

nock_type *list_of(nock_type_id id, const nock_type *item)
{
    return make_list(id, optional_field("item", item));
}

nock_type *struct_of(const nock_type *a, const nock_type *b)
{
    return STRUCT_OF(optional_field("a", a), optional_field("b", b));
}

nock_type *union_of(nock_type_id id, const nock_type *a, const nock_type *b)
{
    nock_field *fields[] = {optional_field("a", a), optional_field("b", b)};
    nock_type *type;
    OK(nock_type_union(NULL, id, fields, (const int8_t[]){5, 7}, 2, &type, &test_error));
    return keep(type);
}

static const char *skip_separators(const char *at)
{
    return at + strspn(at, ", ");
}

static const char *append_leaf(nock_builder *builder, const nock_type *type, const char *at)
{
    int64_t size = (int64_t)strcspn(at, ",]}|");
    nock_scalar *value;
    OK(nock_scalar_parse(NULL, type, at, size, &value, &test_error));
    nock_span span = nock_scalar_span(keep(value));
    if (type->layout == NOCK_LAYOUT_BITS) {
        OK(nock_builder_append_bool(builder, nock_span_bool(&span, 0), &test_error));
    } else {
        int64_t byte_count;
        const uint8_t *bytes = nock_span_bytes(&span, 0, &byte_count);
        OK(nock_builder_append_bytes(builder, bytes, byte_count, &test_error));
    }
    return at + size;
}

static const char *append_row(nock_builder *builder, const char *at)
{
    const nock_type *type = type_decoded(nock_builder_type(builder));
    if (strncmp(at, "null", 4) == 0) {
        OK(nock_builder_append_null(builder, &test_error));
        return at + 4;
    }
    if (type->field_count == 0)
        return append_leaf(builder, type, at);
    if (type->family == NOCK_FAMILY_UNION) {
        const char *end = append_row(nock_builder_child(builder, *at - '0'), at + 2);
        OK(nock_builder_append_union(builder, *at - '0', &test_error));
        return end;
    }

    int64_t field = 0;
    for (at++; *at != ']' && *at != '}'; field += type->family == NOCK_FAMILY_STRUCT)
        at = skip_separators(append_row(nock_builder_child(builder, field), at));
    OK(nock_builder_append_nested(builder, &test_error));
    return at + 1;
}

void append_rows(nock_builder *builder, const char *rows)
{
    for (rows = skip_separators(rows); *rows && *rows != '|';)
        rows = skip_separators(append_row(builder, rows));
}

nock_builder *builder_of(const nock_type *type)
{
    nock_builder *builder;
    OK(nock_builder_create(NULL, type, &builder, &test_error));
    return builder;
}

nock_array *finished(nock_builder *builder)
{
    nock_array *array;
    OK(nock_builder_finish(builder, &array, &test_error));
    nock_builder_release(builder);
    OK(nock_datum_validate(NULL, keep(array), NOCK_VALIDATE_SAFE, &test_error));
    return array;
}

nock_array *array_of(const nock_type *type, const char *rows)
{
    nock_builder *builder = builder_of(type);
    append_rows(builder, rows);
    return finished(builder);
}

nock_scalar *scalar_of(const nock_type *type, const char *value)
{
    nock_scalar *scalar;
    OK(nock_scalar_from_array(NULL, array_of(type, value), 0, &scalar, &test_error));
    return keep(scalar);
}

nock_chunked *chunks_of(nock_array *const *arrays, int64_t count)
{
    nock_chunked *chunked;
    OK(nock_chunked_create(NULL, nock_array_type(arrays[0]), arrays, count, &chunked, &test_error));
    return keep(chunked);
}

nock_chunked *chunked_of(const nock_type *type, const char *chunks)
{
    nock_array *arrays[16] = {array_of(type, chunks)};
    int64_t count = 1;
    for (; (chunks = strchr(chunks, '|')) && count < COUNT_OF(arrays); count++)
        arrays[count] = array_of(type, ++chunks);
    return chunks_of(arrays, count);
}

nock_array *encoded_by(const nock_array *indices, const nock_array *dictionary)
{
    nock_span span = nock_array_span(indices);
    nock_array *array;
    OK(array_clone(NULL, &span, make_dictionary(span.type, nock_array_type(dictionary)), &array,
                   &test_error));
    array->children[0] = nock_array_retain(dictionary);
    OK(nock_datum_validate(NULL, keep(array), NOCK_VALIDATE_SAFE, &test_error));
    return array;
}

nock_array *slice_of(const nock_array *array, int64_t offset, int64_t length)
{
    nock_array *slice;
    OK(nock_array_slice(NULL, array, offset, length, &slice, &test_error));
    return keep(slice);
}

nock_table *table_of(const nock_chunked *a, const nock_chunked *b)
{
    nock_chunked *columns[] = {(nock_chunked *)a, (nock_chunked *)b};
    nock_schema *schema;
    nock_table *table;
    OK(nock_schema_create(NULL, struct_of(a->datum.type, b->datum.type)->fields, 2, NULL, &schema,
                          &test_error));
    OK(nock_table_create(NULL, keep(schema), a->datum.length, columns, &table, &test_error));
    return keep(table);
}

const nock_options *options_of(const char *settings)
{
    char name[64], value[64];
    nock_options_release(MOVE(last_options));
    OK(nock_options_create(NULL, &last_options, &test_error));
    for (int used; sscanf(settings, " %63[^=]=%63s%n", name, value, &used) == 2; settings += used)
        OK(nock_options_set_string(last_options, name, value, &test_error));
    return last_options;
}

const char *rows_text(const void *column)
{
    static char storage[4096];
    text out = text_fixed(storage, sizeof storage);
    const char *separator = "";
    for (int64_t chunk = 0; chunk < datum_chunk_count(column); chunk++) {
        nock_span span = nock_array_span(datum_chunk(column, chunk));
        for (int64_t row = 0; row < span.length; row++, separator = ", ") {
            text_put(&out, separator);
            value_write(&out, &span, row);
        }
    }
    return storage;
}
