/* Values of any type that the states of a set keep. */
#include "compute/kernels/aggregate/kept.h"

#include <nock/builder.h>

#include "compute/flatten.h"
#include "core/builder/builder.h"

static void clear_kept(void *self)
{
    kept_values *kept = self;
    handles_clear(&kept->chunks);
    vector_clear(&kept->notes);
}

kept_values *kept_of(state_set *set, nock_error *err)
{
    if (!set->store)
        set->store = object_create(set->ctx, sizeof(kept_values), clear_kept, err);
    return set->store;
}

/* Takes over the array, even on failure. */
static nock_status push(kept_values *kept, nock_array *values, nock_error *err)
{
    kept->length += values->datum.length;
    return handles_push(memory_context(kept), &kept->chunks, values, err);
}

nock_status copy_views(nock_context *ctx, const nock_span *views, nock_array **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_builder *builder = NULL;
    TRY(nock_builder_create(ctx, views->type, &builder, err));
    for (int64_t row = 0; row < views->length; row++) {
        int64_t size;
        if (!nock_span_is_valid(views, row)) {
            TRY(nock_builder_append_null(builder, err));
            continue;
        }
        const uint8_t *bytes = nock_span_bytes(views, row, &size);
        TRY(builder_put_bytes(builder, bytes, size, err));
    }
    TRY(nock_builder_finish(builder, out, err));
done:
    nock_builder_release(builder);
    return status;
}

static nock_status push_detached(kept_values *kept, const nock_array *values, nock_error *err)
{
    nock_span rows = nock_array_span(values);
    nock_array *copy;
    if (rows.layout != NOCK_LAYOUT_VIEW)
        return push(kept, nock_array_retain(values), err);
    CHECK(copy_views(memory_context(kept), &rows, &copy, err));
    return push(kept, copy, err);
}

nock_status kept_copy_rows(kept_values *kept, const nock_span *rows, row_list list, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = memory_context(kept);
    vector parts = {0};
    if (list.count == 0)
        return NOCK_OK;

    TRY(gather_in_parts(ctx, rows, list, &parts, err));
    for (int64_t i = 0; i < parts.count; i++) {
        nock_array **part = (nock_array **)parts.items + i;
        nock_span values = nock_array_span(*part);
        TRY(span_flatten(ctx, &values, part, err));
        TRY(push_detached(kept, *part, err));
    }
done:
    handles_clear(&parts);
    return status;
}

nock_status kept_share_rows(kept_values *kept, const nock_span *rows, nock_error *err)
{
    nock_array *values;
    CHECK(array_from_span(memory_context(kept), rows, &values, err));
    return push(kept, values, err);
}

nock_status kept_share_all(kept_values *kept, const kept_values *other, nock_error *err)
{
    int64_t count = other->chunks.count;
    for (int64_t i = 0; i < count; i++)
        CHECK(push(kept, nock_array_retain(((nock_array **)other->chunks.items)[i]), err));
    return NOCK_OK;
}

static nock_status gather_chunks(nock_context *ctx, const kept_values *kept, const nock_type *type,
                                 row_list list, nock_chunked **out, nock_error *err)
{
    nock_chunked *all;
    CHECK(nock_chunked_create(ctx, type, kept->chunks.items, kept->chunks.count, &all, err));
    nock_status status = gather_column(ctx, &all->datum, list, out, err);
    nock_chunked_release(all);
    return status;
}

nock_status kept_thin_out(kept_values *kept, const nock_type *type, row_list list, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_chunked *rest;
    CHECK(gather_chunks(memory_context(kept), kept, type, list, &rest, err));
    handles_clear(&kept->chunks);
    kept->length = 0;
    for (int64_t i = 0; i < rest->count && status == NOCK_OK; i++)
        status = push_detached(kept, rest->chunks[i], err);
    nock_chunked_release(rest);
    return status;
}

nock_status kept_gather(nock_context *ctx, const kept_values *kept, const nock_type *type,
                        row_list list, nock_array **out, nock_error *err)
{
    nock_chunked *chosen;
    *out = NULL;
    if (!kept || kept->length == 0 || list.count == 0)
        return nock_array_nulls(ctx, type, list.count, out, err);
    CHECK(gather_chunks(ctx, kept, type, list, &chosen, err));
    nock_status status = column_flatten(ctx, &chosen->datum, out, err);
    nock_chunked_release(chosen);
    return status;
}
