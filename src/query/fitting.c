/* Matching columns by name, and finding the types that hold the values of several files. */
#include "query/fitting.h"

#include "compute/cast_to.h"
#include "compute/common_type.h"
#include "compute/gather.h"
#include "core/compare/options.h"
#include "expr/bind.h"
#include "expr/hint.h"

/* The field of `other` that stands for field `index` of `parent`, or -1. Files mostly agree, and
 * only their places can tell apart fields of one name. */
static int64_t counterpart(const nock_type *parent, int64_t index, const nock_type *other)
{
    const char *name = parent->fields[index]->name;
    if (index < other->field_count && strcmp(other->fields[index]->name, name) == 0)
        return index;
    return find_exact_field(other, name);
}

/* Clears `*fits` unless `wide` holds the values of `narrow`. A null in a field that may have none
 * shows only in the cast, so it counts only if `minds_nulls`. */
static nock_status test_fit(nock_context *ctx, const nock_type *narrow, const nock_type *wide,
                            bool minds_nulls, bool *fits, nock_error *err)
{
    nock_type *common = NULL;
    narrow = type_decoded(narrow);
    wide = type_decoded(wide);
    if (narrow->id == NOCK_TYPE_NULL || nock_type_equals(narrow, wide, false))
        return NOCK_OK;

    if (narrow->family == wide->family && narrow->field_count > 0 && !wide->storage &&
        wide->family != NOCK_FAMILY_UNION) {
        for (int64_t i = 0; i < narrow->field_count && *fits; i++) {
            int64_t other = wide->family == NOCK_FAMILY_STRUCT ? counterpart(narrow, i, wide) : i;
            *fits = other >= 0 &&
                    (!minds_nulls || wide->fields[other]->nullable || !narrow->fields[i]->nullable);
            if (*fits)
                CHECK(test_fit(ctx, type_child(narrow, i), type_child(wide, other), minds_nulls,
                               fits, err));
        }
        return NOCK_OK;
    }
    if (types_match_but_for_layout(narrow, wide))
        return NOCK_OK;
    CHECK(common_type(ctx, narrow, wide, &common, err));
    *fits = common && types_match_but_for_layout(common, wide);
    nock_type_release(common);
    return NOCK_OK;
}

static nock_status conflict(const nock_field *found, const nock_field *expected, nock_error *err)
{
    return ERROR(NOCK_ERROR_TYPE, "it has `%s: %s`, not %s", found->name, TYPE_NAME(found->type),
                 TYPE_NAME(expected->type));
}

nock_status fitting_check(nock_context *ctx, const nock_schema *file, const nock_schema *table,
                          const nock_type *hidden, nock_error *err)
{
    for (int64_t i = 0; i < file->type->field_count; i++) {
        const nock_field *field = file->type->fields[i];
        int64_t index = counterpart(file->type, i, table->type);
        bool fits = true;
        if (find_exact_field(hidden, field->name) >= 0)
            continue;
        if (index < 0)
            return ERROR(NOCK_ERROR_TYPE, "it has another column, \"%s\"%s", field->name,
                         find_field(table->type, field->name, &index)
                             ? ", whose name differs only in letter case, and would stay apart"
                             : "");
        CHECK(test_fit(ctx, field->type, type_child(table->type, index), false, &fits, err));
        if (!fits)
            return conflict(field, table->type->fields[index], err);
    }
    return NOCK_OK;
}

static nock_status widen_field(nock_context *ctx, const nock_field *found, widening rule,
                               nock_field **field, nock_error *err);

/* Fills `fields`, which has room for those of both, even on failure. */
static nock_status widen_members(nock_context *ctx, const nock_type *old, const nock_type *found,
                                 widening rule, nock_field **fields, int64_t *count,
                                 nock_error *err)
{
    for (*count = 0; *count < old->field_count; ++*count)
        fields[*count] = nock_field_retain(old->fields[*count]);
    for (int64_t i = 0; i < found->field_count; i++) {
        int64_t index = old->family == NOCK_FAMILY_STRUCT ? counterpart(found, i, old) : i;
        if (index >= 0)
            CHECK(widen_field(ctx, found->fields[i], rule, &fields[index], err));
        else if (rule.adds_columns)
            fields[(*count)++] = nock_field_retain(found->fields[i]);
    }
    return NOCK_OK;
}

static bool has_only_nullable_fields(const nock_type *type)
{
    for (int64_t i = 0; i < type->field_count; i++) {
        if (!type->fields[i]->nullable)
            return false;
    }
    return true;
}

/* For two types of which neither holds the other. `*out` is NULL if no third one does. */
static nock_status merge_types(nock_context *ctx, const nock_type *old, const nock_type *found,
                               nock_type **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_field **fields = NULL;
    int64_t count = 0;
    bool is_struct = old->id == NOCK_TYPE_STRUCT;
    if (old->id != found->id || (!is_struct && old->id != NOCK_TYPE_LIST) || old->storage ||
        found->storage || !has_only_nullable_fields(old) || !has_only_nullable_fields(found))
        return common_type(ctx, old, found, out, err);

    TRY(ALLOCATE(fields, old->field_count + found->field_count));
    TRY(widen_members(ctx, old, found, (widening){.adds_columns = true}, fields, &count, err));
    TRY(is_struct ? nock_type_struct(ctx, fields, count, out, err)
                  : nock_type_list(ctx, NOCK_TYPE_LIST, fields[0], out, err));
done:
    handles_free(fields, count);
    return status;
}

static nock_status widen_field(nock_context *ctx, const nock_field *found, widening rule,
                               nock_field **field, nock_error *err)
{
    const nock_field *old = *field;
    bool fits[] = {true, true};
    nock_type *type = NULL;
    nock_field *widened = NULL;

    CHECK(test_fit(ctx, found->type, old->type, true, &fits[0], err));
    if (fits[0])
        return NOCK_OK;
    CHECK(test_fit(ctx, old->type, found->type, true, &fits[1], err));
    if (fits[1])
        type = nock_type_retain(found->type);
    else
        CHECK(merge_types(ctx, type_decoded(old->type), type_decoded(found->type), &type, err));
    if (!type && rule.ends_in_text && old->type->field_count + found->type->field_count == 0)
        type = nock_type_simple(NOCK_TYPE_STRING);
    if (!type)
        return conflict(found, old, err);

    nock_status status =
        nock_field_create(ctx, old->name, type, true, old->metadata, &widened, err);
    nock_type_release(type);
    CHECK(status);
    nock_field_release(*field);
    *field = widened;
    return NOCK_OK;
}

nock_status fitting_widen(nock_context *ctx, const nock_schema *file, widening rule,
                          nock_schema **table, nock_error *err)
{
    nock_status status = NOCK_OK;
    const nock_type *old = (*table)->type;
    nock_field **fields = NULL;
    int64_t count = 0;
    nock_schema *widened = NULL;

    if (nock_schema_equals(file, *table, false))
        return NOCK_OK;
    TRY(ALLOCATE(fields, old->field_count + file->type->field_count));
    TRY(widen_members(ctx, old, file->type, rule, fields, &count, err));
    TRY(nock_schema_create(ctx, fields, count, (*table)->metadata, &widened, err));
    nock_schema_release(*table);
    *table = widened;
done:
    handles_free(fields, count);
    return status;
}

static const nock_array *column_named(const nock_batch *batch, const char *name)
{
    return nock_batch_column(batch, find_exact_field(batch->datum.type, name));
}

/* What the file holds does not suit the table, whatever the kernel calls it. */
static nock_status blame_column(nock_status status, const nock_field *field, nock_error *err)
{
    if (status == NOCK_OK || status == NOCK_ERROR_MEMORY || status == NOCK_ERROR_CANCELLED)
        return status;
    error_prefix(err, "column \"%s\": ", field->name);
    if (err)
        err->status = NOCK_ERROR_TYPE;
    return NOCK_ERROR_TYPE;
}

nock_status fitting_plan(nock_context *ctx, nock_reader *file, const nock_schema *table,
                         const int64_t *wanted, int64_t count, const nock_batch *known,
                         const nock_batch *fallback, fitting *out, nock_error *err)
{
    nock_status status = NOCK_OK;
    const nock_type *offered = nock_reader_schema(file)->type;
    int64_t *sources = NULL;
    int64_t source_count = 0;
    bool is_whole = true;

    TRY(ALLOCATE(sources, count));
    TRY(ALLOCATE(out->columns, count));
    out->count = count;
    for (int64_t i = 0; i < count; i++) {
        const nock_field *field = table->type->fields[wanted[i]];
        const nock_array *value = column_named(known, field->name);
        int64_t source = value ? -1 : counterpart(table->type, wanted[i], offered);
        fitted_column *column = &out->columns[i];

        column->source = source < 0 ? -1 : source_count;
        if (source >= 0) {
            is_whole &= source == source_count;
            sources[source_count++] = source;
            continue;
        }
        value = value ? value : column_named(fallback, field->name);
        status = value ? cast_array(ctx, value, field->type, &column->constant, err)
                       : nock_array_nulls(ctx, field->type, 1, &column->constant, err);
        TRY(blame_column(status, field, err));
    }
    if (!is_whole || source_count < offered->field_count)
        TRY(nock_reader_select(file, sources, source_count, err));
done:
    memory_free(sources);
    return status;
}

static nock_status repeat_constant(nock_context *ctx, fitted_column *column, int64_t length,
                                   nock_array **out, nock_error *err)
{
    if (column->constant->datum.length < length) {
        nock_span one = nock_array_span(column->constant);
        nock_array *longer = NULL;
        int64_t *zeros = NULL;
        CHECK(ALLOCATE(zeros, length));
        nock_status status = gather(ctx, &one, (row_list){zeros, length}, &longer, err);
        memory_free(zeros);
        CHECK(status);
        nock_array_release(column->constant);
        column->constant = longer;
    }
    return nock_array_slice(ctx, column->constant, 0, length, out, err);
}

nock_status fitting_apply(nock_context *ctx, fitting *self, const nock_batch *rows,
                          const nock_schema *schema, nock_batch **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    int64_t length = rows->datum.length;
    nock_array **columns = NULL;

    TRY(ALLOCATE(columns, self->count));
    for (int64_t i = 0; i < self->count; i++) {
        fitted_column *column = &self->columns[i];
        const nock_field *field = schema->type->fields[i];
        status = column->source < 0 ? repeat_constant(ctx, column, length, &columns[i], err)
                                    : cast_array(ctx, rows->columns[column->source], field->type,
                                                 &columns[i], err);
        if (status == NOCK_OK && !field->nullable && nock_array_null_count(columns[i]) > 0)
            status = ERROR(NOCK_ERROR_TYPE, "it holds a null, which the schema does not allow");
        TRY(blame_column(status, field, err));
    }
    TRY(nock_batch_create(ctx, schema, length, columns, out, err));
done:
    handles_free(columns, self->count);
    return status;
}

void fitting_clear(fitting *self)
{
    for (int64_t i = 0; i < self->count; i++)
        nock_array_release(self->columns[i].constant);
    memory_free(self->columns);
    *self = (fitting){0};
}
