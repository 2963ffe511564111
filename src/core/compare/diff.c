/* The edits between two columns or tables, as an array and as text. */
#include <nock/builder.h>
#include <nock/compare.h>
#include <nock/reader.h>

#include "base/context.h"
#include "core/compare/edits.h"
#include "core/datum.h"
#include "core/text/value_text.h"

static nock_status push_rows(nock_context *ctx, vector *chunks, const nock_batch *batch,
                             nock_error *err)
{
    nock_array *rows;
    CHECK(nock_batch_to_struct(ctx, batch, &rows, err));
    return handles_push(ctx, chunks, rows, err);
}

/* Any datum as one column: a struct for each row of a batch or table. Nothing is copied. */
static nock_status as_column(nock_context *ctx, const nock_datum *datum, nock_chunked **out,
                             nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_reader *reader = NULL;
    nock_batch *batch = NULL;
    vector chunks = {0};

    if (datum->kind == NOCK_DATUM_CHUNKED) {
        *out = nock_chunked_retain(nock_datum_chunked(datum));
        return NOCK_OK;
    }
    if (datum->kind == NOCK_DATUM_TABLE) {
        TRY(nock_reader_from_table(ctx, nock_datum_table(datum), 0, &reader, err));
        for (;;) {
            TRY(nock_reader_next(reader, &batch, err));
            if (!batch)
                break;
            TRY(push_rows(ctx, &chunks, batch, err));
            nock_batch_release(MOVE(batch));
        }
    } else if (datum->kind == NOCK_DATUM_BATCH) {
        TRY(push_rows(ctx, &chunks, nock_datum_batch(datum), err));
    } else {
        TRY(handles_push(ctx, &chunks, nock_array_retain(datum_chunk(datum, 0)), err));
    }
    TRY(nock_chunked_create(ctx, datum->type, chunks.items, chunks.count, out, err));
done:
    handles_clear(&chunks);
    nock_batch_release(batch);
    nock_reader_release(reader);
    return status;
}

typedef struct difference {
    nock_chunked *columns[2];
    vector edits;
} difference;

static nock_status difference_find(nock_context *ctx, const nock_datum *a, const nock_datum *b,
                                   const compare_options *options, difference *found,
                                   nock_error *err)
{
    CHECK(as_column(ctx, a, &found->columns[0], err));
    CHECK(as_column(ctx, b, &found->columns[1], err));
    return find_edits(ctx, found->columns, options, &found->edits, err);
}

static void difference_clear(difference *found)
{
    nock_chunked_release(found->columns[0]);
    nock_chunked_release(found->columns[1]);
    vector_clear(&found->edits);
}

static nock_status edits_to_array(nock_context *ctx, const vector *edits, nock_array **out,
                                  nock_error *err)
{
    static const char *const names[] = {"a_start", "a_length", "b_start", "b_length"};
    nock_status status = NOCK_OK;
    nock_field *fields[COUNT_OF(names)] = {0};
    nock_type *type = NULL;
    nock_builder *builder = NULL;

    for (int64_t index = 0; index < COUNT_OF(names); index++)
        TRY(nock_field_create(ctx, names[index], nock_type_simple(NOCK_TYPE_INT64), false, NULL,
                              &fields[index], err));
    TRY(nock_type_struct(ctx, fields, COUNT_OF(names), &type, err));
    TRY(nock_builder_create(ctx, type, &builder, err));
    for (int64_t row = 0; row < edits->count; row++) {
        for (int64_t which = 0; which < 2; which++) {
            row_range range = ((const edit *)edits->items)[row].ranges[which];
            TRY(nock_builder_append_int64(nock_builder_child(builder, 2 * which), range.start,
                                          err));
            TRY(nock_builder_append_int64(nock_builder_child(builder, 2 * which + 1), range.length,
                                          err));
        }
        TRY(nock_builder_append_nested(builder, err));
    }
    TRY(nock_builder_finish(builder, out, err));
done:
    nock_builder_release(builder);
    nock_type_release(type);
    handles_release(fields, COUNT_OF(names));
    return status;
}

nock_status nock_datum_diff(nock_context *ctx, const nock_datum *a, const nock_datum *b,
                            const nock_options *options, nock_array **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    compare_options read;
    difference found = {0};
    *out = NULL;

    TRY(compare_options_read(options, CALL_DIFF, &read, err));
    if (!datum_types_match(a, b, &read))
        FAIL(NOCK_ERROR_TYPE, "cannot diff %s against %s%s", TYPE_NAME(a->type), TYPE_NAME(b->type),
             nock_type_equals(a->type, b->type, false) ? ", whose metadata differs" : "");
    TRY(difference_find(ctx, a, b, &read, &found, err));
    TRY(edits_to_array(ctx, &found.edits, out, err));
done:
    difference_clear(&found);
    return status;
}

static nock_status write_rows(text *out, const char *sign, const nock_chunked *column,
                              int64_t start, int64_t count, nock_error *err)
{
    int64_t chunk = 0;
    for (int64_t row = start; row < start + count; row++) {
        int64_t chunk_row = nock_chunked_resolve(column, row, &chunk);
        nock_span span = nock_array_span(column->chunks[chunk]);
        text_put(out, sign);
        value_write_quoted(out, &span, chunk_row);
        text_put(out, "\n");
        CHECK(text_status(out, err));
        CHECK(context_check_cancelled(out->ctx, err));
    }
    return NOCK_OK;
}

static nock_status write_edits(text *out, const difference *found, int64_t allowed, nock_error *err)
{
    uint64_t hidden = 0;
    for (int64_t index = 0; index < found->edits.count; index++) {
        const row_range *ranges = ((const edit *)found->edits.items)[index].ranges;
        /* An edit that is cut short shows the start of both its sides. */
        int64_t deleted = min_int64(ranges[0].length,
                                    max_int64(allowed - ranges[1].length, divide_up(allowed, 2)));
        int64_t inserted = min_int64(ranges[1].length, allowed - deleted);

        if (allowed > 0)
            text_printf(out, "@@ -%" PRId64 ", +%" PRId64 " @@\n", ranges[0].start,
                        ranges[1].start);
        CHECK(write_rows(out, "-", found->columns[0], ranges[0].start, deleted, err));
        CHECK(write_rows(out, "+", found->columns[1], ranges[1].start, inserted, err));
        allowed -= deleted + inserted;
        hidden += (uint64_t)(ranges[0].length - deleted) + (uint64_t)(ranges[1].length - inserted);
    }
    if (hidden > 0)
        text_printf(out, "# %" PRIu64 " more %s\n", hidden,
                    hidden == 1 ? "row differs" : "rows differ");
    return NOCK_OK;
}

static void write_types(text *out, const nock_type *a, const nock_type *b)
{
    text_put(out, "# Array types differed: ");
    type_write(out, a);
    text_put(out, " vs ");
    type_write(out, b);
    text_put(out, nock_type_equals(a, b, false) ? " (in metadata)\n" : "\n");
}

nock_status nock_datum_diff_to_string(nock_context *ctx, const nock_datum *a, const nock_datum *b,
                                      const nock_options *options, nock_buffer **out,
                                      nock_error *err)
{
    nock_status status = NOCK_OK;
    compare_options read;
    difference found = {0};
    text lines = text_growing(ctx);
    *out = NULL;

    TRY(compare_options_read(options, CALL_DIFF_TEXT, &read, err));
    if (datum_types_match(a, b, &read)) {
        TRY(difference_find(ctx, a, b, &read, &found, err));
        TRY(write_edits(&lines, &found, read.max_rows, err));
    } else {
        write_types(&lines, a->type, b->type);
    }
    TRY(text_finish(&lines, out, err));
done:
    text_clear(&lines);
    difference_clear(&found);
    return status;
}
