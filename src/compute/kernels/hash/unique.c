/* unique, value_counts and dictionary_encode. */
#include "compute/flatten.h"
#include "compute/function.h"
#include "compute/functions.h"
#include "compute/gather.h"
#include "compute/kernels/hash/numbering.h"

enum { UNIQUE, VALUE_COUNTS };
enum { NULLS_MASKED, NULLS_ENCODED };

static const char *const null_encodings[] = {"mask", "encode", NULL};

static const nock_option encode_options[] = {
    {"null_encoding", NOCK_OPTION_CHOICE, 0, "mask",
     "Whether a null becomes a null index or an entry of the dictionary", null_encodings},
    {0},
};

static bool is_dictionary(const nock_type *type)
{
    return type->layout == NOCK_LAYOUT_DICTIONARY;
}

/* Several chunks are there because they do not fit one, and concatenation says why. */
static nock_status as_one_array(nock_context *ctx, const nock_chunked *column, nock_array **out,
                                nock_error *err)
{
    if (column->count == 0)
        return nock_array_nulls(ctx, column->datum.type, 0, out, err);
    if (column->count > 1)
        return nock_array_concatenate(ctx, column->chunks, column->count, out, err);
    *out = nock_array_retain(column->chunks[0]);
    return NOCK_OK;
}

static nock_status pair_with_counts(nock_context *ctx, const nock_type *type, nock_array *values,
                                    const int64_t *counts, nock_array **out, nock_error *err)
{
    int64_t length = values->datum.length;
    CHECK(array_new(ctx, type, length, 0, out, err));
    (*out)->children[0] = nock_array_retain(values);
    CHECK(array_new(ctx, type_child(type, 1), length, 0, &(*out)->children[1], err));
    void *copy = array_allocate_buffer(ctx, (*out)->children[1], BUFFER_VALUES, 8 * length, err);
    if (copy && counts)
        memcpy(copy, counts, 8 * length);
    return copy ? NOCK_OK : NOCK_ERROR_MEMORY;
}

static nock_status run_distinct(nock_context *ctx, const nock_binding *binding,
                                nock_datum *const *arguments, nock_datum **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    const nock_datum *column = arguments[0];
    numbering_request request = {.wants_keys = !is_dictionary(column->type),
                                 .wants_counts = binding->function->variant == VALUE_COUNTS,
                                 .wants_first_rows = is_dictionary(column->type)};
    numbering found = {0};
    nock_chunked *values = NULL;
    nock_array **chunks = NULL;

    TRY(expect_column(binding, column, err));
    TRY(number_column(ctx, column, request, &found, err));
    /* A dictionary column keeps its dictionary, and so its order. */
    row_list first_rows = {found.first_rows.items, found.first_rows.count};
    if (request.wants_first_rows)
        TRY(gather_column(ctx, column, first_rows, &values, err));
    else
        values = MOVE(found.keys);

    TRY(ALLOCATE(chunks, values->count));
    for (int64_t i = 0, done = 0; i < values->count; done = values->starts[++i]) {
        const int64_t *counts = found.counts.items;
        if (request.wants_counts)
            TRY(pair_with_counts(ctx, binding->type, values->chunks[i],
                                 counts ? counts + done : NULL, &chunks[i], err));
        else
            chunks[i] = nock_array_retain(values->chunks[i]);
    }
    if (values->count == 1)
        *out = nock_array_datum(MOVE(chunks[0]));
    else
        TRY(nock_chunked_create(ctx, binding->type, chunks, values->count, (nock_chunked **)out,
                                err));
done:
    handles_free(chunks, values ? values->count : 0);
    nock_chunked_release(values);
    numbering_clear(&found);
    return status;
}

static nock_status mask_nulls(nock_context *ctx, const nock_array *source, nock_array *indices,
                              nock_error *err)
{
    nock_span rows = nock_array_span(source);
    if (!rows.validity && !span_has_hidden_nulls(&rows))
        return NOCK_OK;
    uint8_t *validity =
        array_allocate_buffer(ctx, indices, BUFFER_VALIDITY, bits_byte_count(rows.length), err);
    if (!validity)
        return NOCK_ERROR_MEMORY;
    span_logical_validity(&rows, validity);
    return NOCK_OK;
}

static nock_status run_encode(nock_context *ctx, const nock_binding *binding,
                              nock_datum *const *arguments, nock_datum **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    const nock_datum *column = arguments[0];
    bool masks = *(const int *)binding->options == NULLS_MASKED;
    numbering found = {0};
    nock_buffer *ids = NULL;
    nock_array *dictionary = NULL;
    nock_array **chunks = NULL;
    CHECK(expect_column(binding, column, err));
    int64_t count = datum_chunk_count(column);
    if (is_dictionary(column->type)) {
        *out = object_retain(column->kind == NOCK_DATUM_SCALAR ? &datum_chunk(column, 0)->datum
                                                               : column);
        return NOCK_OK;
    }

    TRY(buffer_allocate(ctx, size_multiply(column->length, 4), &ids, err));
    TRY(number_column(ctx, column, (numbering_request){(uint32_t *)ids->data, masks, true}, &found,
                      err));
    TRY(as_one_array(ctx, found.keys, &dictionary, err));
    TRY(ALLOCATE(chunks, count));
    for (int64_t i = 0, row = 0; i < count; i++) {
        int64_t length = datum_chunk(column, i)->datum.length;
        TRY(array_new(ctx, binding->type, length, 0, &chunks[i], err));
        array_share_buffer(chunks[i], BUFFER_VALUES,
                           (buffer_ref){ids->data + 4 * row, 4 * length, ids});
        chunks[i]->children[0] = nock_array_retain(dictionary);
        if (masks)
            TRY(mask_nulls(ctx, datum_chunk(column, i), chunks[i], err));
        row += length;
    }
    if (column->kind == NOCK_DATUM_CHUNKED)
        TRY(nock_chunked_create(ctx, binding->type, chunks, count, (nock_chunked **)out, err));
    else
        *out = nock_array_datum(MOVE(chunks[0]));
done:
    handles_free(chunks, count);
    nock_array_release(dictionary);
    nock_buffer_release(ids);
    numbering_clear(&found);
    return status;
}

static nock_status bind_distinct(nock_context *ctx, nock_binding *binding, nock_error *err)
{
    nock_status status = NOCK_OK;
    const nock_type *given = binding->argument_types[0];
    const nock_type *type = is_dictionary(given) ? given : binding->flat_types[0];
    nock_field *fields[2] = {0};
    binding->vector = run_distinct;
    if (binding->function->variant == UNIQUE) {
        binding->type = nock_type_retain(type);
        return NOCK_OK;
    }

    TRY(nock_field_create(ctx, "values", type, true, NULL, &fields[0], err));
    TRY(nock_field_create(ctx, "counts", nock_type_simple(NOCK_TYPE_INT64), true, NULL, &fields[1],
                          err));
    TRY(nock_type_struct(ctx, fields, 2, &binding->type, err));
done:
    handles_release(fields, 2);
    return status;
}

static nock_status bind_encode(nock_context *ctx, nock_binding *binding, nock_error *err)
{
    binding->vector = run_encode;
    if (!is_dictionary(binding->argument_types[0]))
        return nock_type_dictionary(ctx, nock_type_simple(NOCK_TYPE_INT32), binding->flat_types[0],
                                    false, &binding->type, err);
    binding->type = nock_type_retain(binding->argument_types[0]);
    return NOCK_OK;
}

static const function_definition functions[] = {
    {{"unique", "The distinct values, null included, in order of first appearance"},
     NOCK_FUNCTION_VECTOR,
     1,
     bind_distinct,
     UNIQUE},
    {{"value_counts", "Each distinct value, null included, and how many rows hold it"},
     NOCK_FUNCTION_VECTOR,
     1,
     bind_distinct,
     VALUE_COUNTS},
    {{"dictionary_encode", "The same values as indices into one dictionary of the distinct ones",
      encode_options},
     NOCK_FUNCTION_VECTOR,
     1,
     bind_encode},
};

const entry_table unique_functions = ENTRY_TABLE(functions);
