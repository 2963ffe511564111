/* Laying out a span as IPC wants it: starting at row 0, and with nothing that its rows do not use.
 */
#include "base/bitmap.h"
#include "core/builder/builder.h"
#include "ipc/encoder.h"

/* A dense union is rebuilt if its children would have this many times the rows that it uses. */
#define MOST_SPREAD 2

static const int64_t zero_offset;

nock_status body_add_piece(encoded_body *body, const void *data, int64_t size, nock_error *err)
{
    return vector_append(body->encoder->ctx, &body->pieces, &(body_piece){data, size}, 1,
                         sizeof(body_piece), err);
}

void *body_add_new_piece(encoded_body *body, int64_t size, nock_error *err)
{
    nock_buffer *buffer;
    if (buffer_allocate(body->encoder->ctx, size, &buffer, err) != NOCK_OK ||
        handles_push(body->encoder->ctx, &body->held, buffer, err) != NOCK_OK ||
        body_add_piece(body, buffer->data, size, err) != NOCK_OK)
        return NULL;
    return buffer->data;
}

void encoded_body_reset(encoded_body *body)
{
    handles_release(body->held.items, body->held.count);
    body->held.count = 0;
    body->nodes.count = 0;
    body->pieces.count = 0;
    body->view_counts.count = 0;
    body->ranges.count = 0;
    body->next_dictionary = 0;
}

void encoded_body_clear(encoded_body *body)
{
    handles_clear(&body->held);
    vector_clear(&body->nodes);
    vector_clear(&body->pieces);
    vector_clear(&body->view_counts);
    vector_clear(&body->ranges);
}

static nock_status add_node(encoded_body *body, int64_t length, int64_t null_count, nock_error *err)
{
    return vector_append(body->encoder->ctx, &body->nodes, &(wire_node){length, null_count}, 1,
                         sizeof(wire_node), err);
}

static nock_status add_bits(encoded_body *body, bits source, int64_t count, nock_error *err)
{
    int64_t size = bits_byte_count(count);
    if (count == 0)
        return body_add_piece(body, NULL, 0, err);

    const uint8_t *first = source.data + source.offset / 8;
    if (source.offset % 8 == 0 && (count % 8 == 0 || first[size - 1] >> (count % 8) == 0))
        return body_add_piece(body, first, size, err);

    uint8_t *copy = body_add_new_piece(body, size, err);
    if (!copy)
        return NOCK_ERROR_MEMORY;
    for (int64_t row = 0; row < count; row += 64)
        bits_store(copy, row, count - row, bits_load(source, row, count - row));
    return NOCK_OK;
}

static nock_status add_offsets(encoded_body *body, const nock_span *span, nock_error *err)
{
    int64_t size = (span->length + 1) * span->width;
    if (span->length == 0)
        return body_add_piece(body, &zero_offset, size, err);
    int64_t first = nock_span_integer(span, 0);
    if (first == 0)
        return body_add_piece(body, span->values, size, err);

    void *copy = body_add_new_piece(body, size, err);
    if (!copy)
        return NOCK_ERROR_MEMORY;
    offsets_shift(span->values, span->length + 1, span->width, -first, copy);
    return NOCK_OK;
}

static nock_status add_binary(encoded_body *body, const nock_span *span, nock_error *err)
{
    CHECK(add_offsets(body, span, err));
    int64_t first = nock_span_integer(span, 0);
    int64_t size = nock_span_integer(span, span->length) - first;
    return body_add_piece(body, size ? (const uint8_t *)span->extra + first : NULL, size, err);
}

static nock_status add_child(encoded_body *body, const nock_span *span, int64_t index,
                             row_range range, nock_error *err)
{
    nock_span child = nock_span_child(span, index);
    child = nock_span_slice(&child, range.start, range.length);
    return body_add(body, &child, err);
}

static nock_status add_children(encoded_body *body, const nock_span *span, nock_error *err)
{
    for (int64_t i = 0; i < span->type->field_count; i++)
        CHECK(add_child(body, span, i, span_child_range(span, i), err));
    return NOCK_OK;
}

/* Null and empty lists may point anywhere in the child, so a cut child sends them to its start. */
static nock_status add_list_views(encoded_body *body, const nock_span *span, nock_error *err)
{
    int64_t size = span->length * span->width;
    row_range items = span_child_range(span, 0);

    if (items.length == span->array->children[0]->datum.length) {
        CHECK(body_add_piece(body, span->values, size, err));
        CHECK(body_add_piece(body, span->extra, size, err));
        return add_child(body, span, 0, items, err);
    }

    void *starts = body_add_new_piece(body, size, err);
    void *sizes = starts ? body_add_new_piece(body, size, err) : NULL;
    if (!sizes)
        return NOCK_ERROR_MEMORY;
    for (int64_t row = 0; row < span->length; row++) {
        int64_t length;
        int64_t start = nock_span_list(span, row, &length);
        length = nock_span_is_valid(span, row) ? length : 0;
        entry_store(starts, span->width, row, length ? start - items.start : 0);
        entry_store(sizes, span->width, row, length);
    }
    return add_child(body, span, 0, items, err);
}

static nock_status add_dense_union(encoded_body *body, const nock_span *span, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = body->encoder->ctx;
    int64_t size = span->length * (int64_t)sizeof(int32_t);
    row_range *ranges;
    bool is_moved = false;

    TRY(ALLOCATE(ranges, span->type->field_count));
    for (int64_t i = 0; i < span->type->field_count; i++) {
        ranges[i] = span_child_range(span, i);
        is_moved |= ranges[i].start > 0;
    }

    TRY(body_add_piece(body, span->values, span->length, err));
    if (is_moved) {
        int32_t *rows = body_add_new_piece(body, size, err);
        TRY(rows ? NOCK_OK : NOCK_ERROR_MEMORY);
        for (int64_t row = 0; row < span->length; row++)
            rows[row] = (int32_t)(span_union_child_row(span, row) -
                                  ranges[nock_span_union_field(span, row)].start);
    } else {
        TRY(body_add_piece(body, span->extra, size, err));
    }
    for (int64_t i = 0; i < span->type->field_count; i++)
        TRY(add_child(body, span, i, ranges[i], err));
done:
    memory_free(ranges);
    return status;
}

static nock_status add_runs(encoded_body *body, const nock_span *span, nock_error *err)
{
    row_range runs = span_child_range(span, 0);
    nock_span ends = nock_span_child(span, 0);
    ends = nock_span_slice(&ends, runs.start, runs.length);

    if (runs.length == 0 ||
        (span->offset == 0 && nock_span_integer(&ends, runs.length - 1) == span->length)) {
        CHECK(body_add(body, &ends, err));
        return add_child(body, span, 1, runs, err);
    }

    CHECK(add_node(body, runs.length, 0, err));
    CHECK(body_add_piece(body, NULL, 0, err));
    void *moved = body_add_new_piece(body, runs.length * ends.width, err);
    if (!moved)
        return NOCK_ERROR_MEMORY;
    for (int64_t run = 0; run < runs.length; run++)
        entry_store(moved, ends.width, run,
                    min_int64(nock_span_integer(&ends, run) - span->offset, span->length));
    return add_child(body, span, 1, runs, err);
}

static nock_status add_values(encoded_body *body, const nock_span *span, nock_error *err)
{
    switch ((nock_layout)span->layout) {
    case NOCK_LAYOUT_NULL:
    case NOCK_LAYOUT_FIXED_LIST:
    case NOCK_LAYOUT_STRUCT:
        break;
    case NOCK_LAYOUT_BITS:
        return add_bits(body, span_bits(span), span->length, err);
    case NOCK_LAYOUT_FIXED:
    case NOCK_LAYOUT_SPARSE_UNION:
        CHECK(body_add_piece(body, span->values, span->length * span->width, err));
        break;
    case NOCK_LAYOUT_BINARY:
        return add_binary(body, span, err);
    case NOCK_LAYOUT_VIEW:
        return body_add_views(body, span, err);
    case NOCK_LAYOUT_LIST:
        CHECK(add_offsets(body, span, err));
        break;
    case NOCK_LAYOUT_LIST_VIEW:
        return add_list_views(body, span, err);
    case NOCK_LAYOUT_DENSE_UNION:
        return add_dense_union(body, span, err);
    case NOCK_LAYOUT_DICTIONARY:
        return body_add_indices(body, span, err);
    case NOCK_LAYOUT_RUN_END:
        return add_runs(body, span, err);
    }
    return add_children(body, span, err);
}

static nock_status add_layout(encoded_body *body, const nock_span *span, nock_error *err)
{
    int64_t null_count = span_null_count(span);
    CHECK(add_node(body, span->length, null_count, err));
    if (layout_has_validity(span->layout))
        CHECK(add_bits(body, span_validity(span), null_count > 0 ? span->length : 0, err));

    int64_t first = body->pieces.count;
    CHECK(add_values(body, span, err));
    if (layout_classes[span->layout].buffer_count > BUFFER_VALUES)
        ((body_piece *)body->pieces.items)[first].width = span->width;
    return NOCK_OK;
}

/* Whether the rows use little of the range of their children that they span, as after a filter. */
static bool is_scattered(const nock_span *span)
{
    row_range items;
    if (span->layout == NOCK_LAYOUT_LIST_VIEW)
        return !list_view_is_dense(span, &items);
    if (span->layout != NOCK_LAYOUT_DENSE_UNION)
        return false;

    int64_t spanned = 0;
    for (int64_t i = 0; i < span->type->field_count; i++)
        spanned += span_child_range(span, i).length;
    return spanned > MOST_SPREAD * span->length;
}

nock_status body_add(encoded_body *body, const nock_span *span, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = body->encoder->ctx;
    nock_builder *builder;
    nock_array *packed;

    if (!is_scattered(span))
        return add_layout(body, span, err);

    TRY(nock_builder_create(ctx, span->type, &builder, err));
    TRY(nock_builder_append_span(builder, span, err));
    TRY(nock_builder_finish(builder, &packed, err));
    TRY(handles_push(ctx, &body->held, packed, err));
    nock_span rows = nock_array_span(packed);
    TRY(add_layout(body, &rows, err));
done:
    nock_builder_release(builder);
    return status;
}
