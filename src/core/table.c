/* Tables: joining them end to end, and changing their columns. */
#include <nock/table.h>

#include "base/vector.h"
#include "core/datum.h"

static nock_status join_column(nock_context *ctx, const nock_type *type, nock_datum *const *parts,
                               int64_t count, int64_t index, nock_chunked **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    vector chunks = {0};
    for (int64_t part = 0; part < count; part++) {
        const nock_datum *column = datum_column(parts[part], index);
        for (int64_t i = 0; i < datum_chunk_count(column); i++) {
            nock_array *chunk = datum_chunk(column, i);
            TRY(vector_append(ctx, &chunks, &chunk, 1, sizeof chunk, err));
        }
    }
    TRY(nock_chunked_create(ctx, type, chunks.items, chunks.count, out, err));
done:
    vector_clear(&chunks);
    return status;
}

/* `parts` are batches or tables, as `noun` says. */
static nock_status join(nock_context *ctx, const nock_schema *schema, nock_datum *const *parts,
                        int64_t count, const char *noun, nock_table **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_chunked **columns = NULL;
    int64_t width = schema->type->field_count;
    int64_t length = 0;
    *out = NULL;

    for (int64_t i = 0; i < count; i++) {
        status = schema_expect(datum_schema(parts[i]), schema, err);
        if (status != NOCK_OK) {
            error_prefix(err, "%s %" PRId64 ": ", noun, i);
            goto done;
        }
        if (__builtin_add_overflow(length, parts[i]->length, &length))
            FAIL(NOCK_ERROR_OVERFLOW, "the table would have more rows than an int64 counts");
    }
    TRY(ALLOCATE(columns, width));
    for (int64_t i = 0; i < width; i++)
        TRY(join_column(ctx, type_child(schema->type, i), parts, count, i, &columns[i], err));
    TRY(nock_table_create(ctx, schema, length, columns, out, err));
done:
    handles_free(columns, width);
    return status;
}

nock_status nock_table_from_batches(nock_context *ctx, const nock_schema *schema,
                                    nock_batch *const *batches, int64_t count, nock_table **out,
                                    nock_error *err)
{
    return join(ctx, schema, (nock_datum *const *)batches, count, "batch", out, err);
}

nock_status nock_table_concatenate(nock_context *ctx, nock_table *const *tables, int64_t count,
                                   nock_table **out, nock_error *err)
{
    *out = NULL;
    if (count < 1)
        return ERROR(NOCK_ERROR_ARGUMENT, "concatenation needs at least one table");
    return join(ctx, tables[0]->schema, (nock_datum *const *)tables, count, "table", out, err);
}

/* A table of other fields and columns, with the same rows and metadata. */
static nock_status rebuild(nock_context *ctx, const nock_table *table, nock_field *const *fields,
                           nock_chunked *const *columns, int64_t count, nock_table **out,
                           nock_error *err)
{
    nock_schema *schema;
    CHECK(nock_schema_create(ctx, fields, count, table->schema->metadata, &schema, err));
    /* The first column of an empty table decides its length. */
    bool is_first = table->datum.type->field_count == 0 && table->datum.length == 0 && count > 0;
    int64_t length = is_first ? columns[0]->datum.length : table->datum.length;
    nock_status status = nock_table_create(ctx, schema, length, columns, out, err);
    nock_schema_release(schema);
    return status;
}

/* Inserts `field` and `column` at `index`, or with no field removes the column there. */
static nock_status splice(nock_context *ctx, const nock_table *table, int64_t index,
                          const nock_field *field, const nock_chunked *column, nock_table **out,
                          nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_field **fields = NULL;
    nock_chunked **columns = NULL;
    int64_t shift = field ? 1 : -1;
    int64_t count = table->datum.type->field_count + shift;

    TRY(ALLOCATE(fields, count));
    TRY(ALLOCATE(columns, count));
    for (int64_t i = 0; i < count; i++) {
        bool is_new = field && i == index;
        int64_t source = i < index ? i : i - shift;
        fields[i] = is_new ? (nock_field *)field : table->datum.type->fields[source];
        columns[i] = is_new ? (nock_chunked *)column : table->columns[source];
    }
    TRY(rebuild(ctx, table, fields, columns, count, out, err));
done:
    memory_free(columns);
    memory_free(fields);
    return status;
}

nock_status nock_table_add_column(nock_context *ctx, const nock_table *table, int64_t index,
                                  const nock_field *field, const nock_chunked *column,
                                  nock_table **out, nock_error *err)
{
    *out = NULL;
    if (!field || !column)
        return ERROR(NOCK_ERROR_ARGUMENT, "a new column needs a field and data");
    if (index != table->datum.type->field_count)
        CHECK(check_index("column", index, table->datum.type->field_count, err));
    return splice(ctx, table, index, field, column, out, err);
}

nock_status nock_table_drop_column(nock_context *ctx, const nock_table *table, int64_t index,
                                   nock_table **out, nock_error *err)
{
    *out = NULL;
    CHECK(check_index("column", index, table->datum.type->field_count, err));
    return splice(ctx, table, index, NULL, NULL, out, err);
}

nock_status nock_table_rename_columns(nock_context *ctx, const nock_table *table,
                                      const char *const *names, nock_table **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_field **fields = NULL;
    int64_t count = table->datum.type->field_count;
    *out = NULL;

    TRY(ALLOCATE(fields, count));
    for (int64_t i = 0; i < count; i++) {
        const nock_field *old = table->datum.type->fields[i];
        TRY(nock_field_create(ctx, names[i] ? names[i] : old->name, old->type, old->nullable,
                              old->metadata, &fields[i], err));
    }
    TRY(rebuild(ctx, table, fields, table->columns, count, out, err));
done:
    handles_free(fields, count);
    return status;
}

static nock_status combine_column(nock_context *ctx, const nock_datum *column, const void *unused,
                                  nock_datum **out, nock_error *err)
{
    (void)unused;
    return nock_chunked_combine(ctx, nock_datum_chunked(column), (nock_chunked **)out, err);
}

nock_status nock_table_combine(nock_context *ctx, const nock_table *table, nock_table **out,
                               nock_error *err)
{
    return columns_map(ctx, &table->datum, table->datum.length, combine_column, NULL,
                       (nock_datum **)out, err);
}

nock_schema *nock_table_schema(const nock_table *table)
{
    return table->schema;
}

int64_t nock_table_length(const nock_table *table)
{
    return table->datum.length;
}

nock_chunked *nock_table_column(const nock_table *table, int64_t index)
{
    return index >= 0 && index < table->datum.type->field_count ? table->columns[index] : NULL;
}
