/* Making small struct arrays of a fixed shape. */
#include "query/records.h"

#include <string.h>

#include <nock/schema.h>

#include "base/vector.h"

nock_status record_type(nock_context *ctx, const record_field *fields, int64_t count,
                        nock_type **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_field **made = NULL;
    *out = NULL;

    TRY(ALLOCATE(made, count));
    for (int64_t i = 0; i < count; i++)
        TRY(nock_field_create(ctx, fields[i].name, fields[i].type, true, NULL, &made[i], err));
    TRY(nock_type_struct(ctx, made, count, out, err));
done:
    handles_free(made, count);
    return status;
}

nock_status record_builder(nock_context *ctx, const record_field *fields, int64_t count,
                           nock_builder **out, nock_error *err)
{
    nock_type *type = NULL;
    CHECK(record_type(ctx, fields, count, &type, err));
    nock_status status = nock_builder_create(ctx, type, out, err);
    nock_type_release(type);
    return status;
}

nock_status record_finish(nock_context *ctx, nock_builder *records, const nock_metadata *metadata,
                          nock_batch **out, nock_error *err)
{
    nock_array *rows = NULL;
    CHECK(nock_builder_finish(records, &rows, err));
    nock_status status = nock_batch_from_struct(ctx, rows, metadata, out, err);
    nock_array_release(rows);
    return status;
}

nock_status record_put_text(nock_builder *record, int64_t field, const char *string,
                            nock_error *err)
{
    return nock_builder_append_string(nock_builder_child(record, field), string, err);
}

nock_status record_put_count(nock_builder *record, int64_t field, int64_t count, nock_error *err)
{
    return nock_builder_append_int64(nock_builder_child(record, field), count, err);
}
