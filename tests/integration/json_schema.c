/* Schemas from the integration protocol's JSON. */
#include <stdlib.h>
#include <string.h>

#include "tool.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Each name, with the member that tells apart the types of that name. */
static const struct {
    const char *name;
    nock_type_id id;
    const char *key;
    const char *value;
} names[] = {
    {"null", NOCK_TYPE_NULL},
    {"bool", NOCK_TYPE_BOOL},
    {"int", NOCK_TYPE_INT8},
    {"floatingpoint", NOCK_TYPE_FLOAT16, "precision", "HALF"},
    {"floatingpoint", NOCK_TYPE_FLOAT32, "precision", "SINGLE"},
    {"floatingpoint", NOCK_TYPE_FLOAT64, "precision", "DOUBLE"},
    {"decimal", NOCK_TYPE_DECIMAL32},
    {"date", NOCK_TYPE_DATE32, "unit", "DAY"},
    {"date", NOCK_TYPE_DATE64, "unit", "MILLISECOND"},
    {"time", NOCK_TYPE_TIME32},
    {"timestamp", NOCK_TYPE_TIMESTAMP},
    {"duration", NOCK_TYPE_DURATION},
    {"interval", NOCK_TYPE_MONTH_INTERVAL, "unit", "YEAR_MONTH"},
    {"interval", NOCK_TYPE_DAY_TIME_INTERVAL, "unit", "DAY_TIME"},
    {"interval", NOCK_TYPE_MONTH_DAY_NANO_INTERVAL, "unit", "MONTH_DAY_NANO"},
    {"binary", NOCK_TYPE_BINARY},
    {"largebinary", NOCK_TYPE_LARGE_BINARY},
    {"binaryview", NOCK_TYPE_BINARY_VIEW},
    {"fixedsizebinary", NOCK_TYPE_FIXED_SIZE_BINARY},
    {"utf8", NOCK_TYPE_STRING},
    {"largeutf8", NOCK_TYPE_LARGE_STRING},
    {"utf8view", NOCK_TYPE_STRING_VIEW},
    {"list", NOCK_TYPE_LIST},
    {"largelist", NOCK_TYPE_LARGE_LIST},
    {"listview", NOCK_TYPE_LIST_VIEW},
    {"largelistview", NOCK_TYPE_LARGE_LIST_VIEW},
    {"fixedsizelist", NOCK_TYPE_FIXED_SIZE_LIST},
    {"struct", NOCK_TYPE_STRUCT},
    {"map", NOCK_TYPE_MAP},
    {"union", NOCK_TYPE_SPARSE_UNION, "mode", "SPARSE"},
    {"union", NOCK_TYPE_DENSE_UNION, "mode", "DENSE"},
    {"runendencoded", NOCK_TYPE_RUN_END_ENCODED},
};

typedef struct field_list {
    nock_field **fields;
    int64_t count;
} field_list;

/* Which of the four widths from `narrowest` on, each twice the last, `bits` is. */
static int width_rank(int64_t bits, int64_t narrowest)
{
    for (int rank = 0; rank < 4; rank++) {
        if (bits == narrowest << rank)
            return rank;
    }
    die("no such type is %lld bits wide", (long long)bits);
}

static nock_type_id id_from_json(const json_t *type)
{
    const char *name = string_member(type, "name");
    const json_t *bits = json_object_get(type, "bitWidth");

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(name, names[i].name) != 0 ||
            (names[i].key && strcmp(string_member(type, names[i].key), names[i].value) != 0))
            continue;
        if (names[i].id == NOCK_TYPE_INT8)
            return (json_is_true(member(type, "isSigned")) ? NOCK_TYPE_INT8 : NOCK_TYPE_UINT8) +
                   width_rank(json_integer_value(bits), 8);
        if (names[i].id == NOCK_TYPE_DECIMAL32)
            return NOCK_TYPE_DECIMAL32 + width_rank(bits ? json_integer_value(bits) : 128, 32);
        return names[i].id;
    }
    die("the type \"%s\" is unknown, or has an unknown parameter", name);
}

static nock_time_unit unit_from_json(const json_t *type)
{
    static const char *const units[] = {"SECOND", "MILLISECOND", "MICROSECOND", "NANOSECOND"};
    const char *name = string_member(type, "unit");
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (strcmp(name, units[i]) == 0)
            return (nock_time_unit)i;
    }
    die("the unit \"%s\" is unknown", name);
}

static nock_field *child_at(field_list children, int64_t index)
{
    if (index >= children.count)
        die("a nested type has too few children");
    return children.fields[index];
}

static nock_status union_from_json(nock_type_id id, const json_t *type, field_list children,
                                   nock_type **out)
{
    const json_t *listed = member(type, "typeIds");
    int8_t *codes = allocate(children.count, sizeof *codes);
    for (int64_t i = 0; i < children.count; i++)
        codes[i] = (int8_t)json_integer_value(json_array_get(listed, i));
    nock_status status =
        nock_type_union(NULL, id, children.fields, codes, children.count, out, &last_error);
    free(codes);
    return status;
}

static nock_type *type_from_json(const json_t *json, field_list children)
{
    nock_type_id id = id_from_json(json);
    nock_type *type = nock_type_simple(id);
    if (type)
        return type;

    if (id >= NOCK_TYPE_DECIMAL32 && id <= NOCK_TYPE_DECIMAL256)
        must(nock_type_decimal(NULL, id, (int32_t)integer_member(json, "precision"),
                               (int32_t)integer_member(json, "scale"), &type, &last_error));
    else if (id == NOCK_TYPE_TIME32)
        must(nock_type_time(NULL, unit_from_json(json), &type, &last_error));
    else if (id == NOCK_TYPE_TIMESTAMP)
        must(nock_type_timestamp(NULL, unit_from_json(json),
                                 json_string_value(json_object_get(json, "timezone")), &type,
                                 &last_error));
    else if (id == NOCK_TYPE_DURATION)
        must(nock_type_duration(NULL, unit_from_json(json), &type, &last_error));
    else if (id == NOCK_TYPE_FIXED_SIZE_BINARY)
        must(nock_type_fixed_size_binary(NULL, (int32_t)integer_member(json, "byteWidth"), &type,
                                         &last_error));
    else if (id == NOCK_TYPE_FIXED_SIZE_LIST)
        must(nock_type_fixed_size_list(NULL, child_at(children, 0),
                                       (int32_t)integer_member(json, "listSize"), &type,
                                       &last_error));
    else if (id == NOCK_TYPE_STRUCT)
        must(nock_type_struct(NULL, children.fields, children.count, &type, &last_error));
    else if (id == NOCK_TYPE_MAP)
        must(nock_type_map(NULL, child_at(children, 0), json_is_true(member(json, "keysSorted")),
                           &type, &last_error));
    else if (id == NOCK_TYPE_SPARSE_UNION || id == NOCK_TYPE_DENSE_UNION)
        must(union_from_json(id, json, children, &type));
    else if (id == NOCK_TYPE_RUN_END_ENCODED)
        must(nock_type_run_end_encoded(NULL, child_at(children, 0), child_at(children, 1), &type,
                                       &last_error));
    else
        must(nock_type_list(NULL, id, child_at(children, 0), &type, &last_error));
    return type;
}

static nock_metadata *metadata_from_json(const json_t *owner)
{
    const json_t *pairs = json_object_get(owner, "metadata");
    size_t count = json_array_size(pairs);
    const char **strings = allocate(2 * count, sizeof *strings);
    int64_t *sizes = allocate(2 * count, sizeof *sizes);
    nock_metadata *metadata;

    for (size_t i = 0; i < 2 * count; i++) {
        const json_t *string = member(json_array_get(pairs, i / 2), i % 2 ? "value" : "key");
        strings[i] = json_string_value(string);
        sizes[i] = (int64_t)json_string_length(string);
    }
    must(nock_metadata_create(NULL, strings, sizes, (int64_t)count, &metadata, &last_error));
    free(strings);
    free(sizes);
    return metadata;
}

static field_list fields_from_json(const json_t *list);

static void release_fields(field_list list)
{
    for (int64_t i = 0; i < list.count; i++)
        nock_field_release(list.fields[i]);
    free(list.fields);
}

static nock_field *field_from_json(const json_t *json)
{
    field_list children = fields_from_json(json_object_get(json, "children"));
    nock_type *type = type_from_json(member(json, "type"), children);
    nock_metadata *metadata = metadata_from_json(json);
    const json_t *encoding = json_object_get(json, "dictionary");
    nock_field *field;

    if (json_is_object(encoding)) {
        nock_type *values = type;
        nock_type *indices = nock_type_simple(id_from_json(member(encoding, "indexType")));
        must(nock_type_dictionary(NULL, indices, values,
                                  json_is_true(member(encoding, "isOrdered")), &type, &last_error));
        nock_type_release(values);
    }
    must(nock_field_create(NULL, string_member(json, "name"), type,
                           json_is_true(member(json, "nullable")), metadata, &field, &last_error));
    nock_metadata_release(metadata);
    nock_type_release(type);
    release_fields(children);
    return field;
}

static field_list fields_from_json(const json_t *list)
{
    field_list made = {.count = (int64_t)json_array_size(list)};
    made.fields = allocate(made.count, sizeof *made.fields);
    for (int64_t i = 0; i < made.count; i++)
        made.fields[i] = field_from_json(json_array_get(list, i));
    return made;
}

nock_schema *schema_from_json(const json_t *document)
{
    const json_t *json = member(document, "schema");
    field_list fields = fields_from_json(member(json, "fields"));
    nock_metadata *metadata = metadata_from_json(json);
    nock_schema *schema;

    must(nock_schema_create(NULL, fields.fields, fields.count, metadata, &schema, &last_error));
    nock_metadata_release(metadata);
    release_fields(fields);
    return schema;
}
