/* The items of lists: list_value_length, list_flatten and list_parent_indices. */
#include "compute/kernels/nested/lists.h"

#include "compute/flatten.h"
#include "compute/functions.h"

/* The items of the `wanted` rows of a span of any list layout, in order. */
typedef struct item_list {
    int64_t count;
    int64_t first; /* where they start in the child, if they lie side by side */
    int64_t *rows; /* otherwise the row of each; freed by the caller */
} item_list;

static bool is_list(const nock_type *type)
{
    return type->family == NOCK_FAMILY_LIST && !type->storage;
}

nock_status expect_lists(const nock_binding *binding, nock_error *err)
{
    const nock_type *type = binding->flat_types[0];
    if (is_list(type) || type->id == NOCK_TYPE_MAP)
        return NOCK_OK;
    return binding_refuse(binding, "lists", err);
}

/* For a list or a fixed-size list, by a look at only the rows that are not wanted. */
static int64_t count_hidden_items(const nock_span *lists, bits wanted)
{
    int64_t hidden = 0;
    for (int64_t start = 0; wanted.data && start < lists->length; start += 64) {
        int64_t rest = lists->length - start;
        uint64_t word = ~bits_load(wanted, start, rest) & low_bits(rest);
        for (int64_t length; word; word &= word - 1) {
            nock_span_list(lists, start + __builtin_ctzll(word), &length);
            hidden += length;
        }
    }
    return hidden;
}

/* Counts the items, and tells whether they lie side by side. */
static bool survey_items(const nock_span *lists, bits wanted, item_list *out)
{
    if (lists->layout != NOCK_LAYOUT_LIST_VIEW) {
        row_range range = span_child_range(lists, 0);
        *out = (item_list){range.length - count_hidden_items(lists, wanted), range.start};
        return out->count == range.length;
    }
    bool is_packed = true;
    *out = (item_list){0};
    for (int64_t row = 0, length; row < lists->length; row++) {
        int64_t start = wanted_list(lists, wanted, row, &length);
        out->first = out->count == 0 && length > 0 ? start : out->first;
        is_packed &= length == 0 || start - out->first == out->count;
        out->count = size_add(out->count, length);
    }
    return is_packed;
}

static nock_status find_items(nock_context *ctx, const nock_span *lists, bits wanted,
                              item_list *out, nock_error *err)
{
    if (survey_items(lists, wanted, out))
        return NOCK_OK;
    int64_t *rows = allocate_row_list(ctx, out->count, err);
    if (!rows)
        return NOCK_ERROR_MEMORY;
    const nock_span span = *lists;
    int64_t total = out->count;
    for (int64_t row = 0, done = 0, length; row < span.length; row++, done += length) {
        int64_t start = wanted_list(&span, wanted, row, &length);
        write_sequence(start, 1, length, total - done, rows + done);
    }
    out->rows = rows;
    return NOCK_OK;
}

nock_status gather_items_of(nock_context *ctx, const nock_span *lists, bits wanted,
                            nock_array **out, nock_error *err)
{
    nock_span child = nock_span_child(lists, 0);
    item_list items;
    *out = NULL;
    CHECK(find_items(ctx, lists, wanted, &items, err));
    if (!items.rows) {
        child = nock_span_slice(&child, items.first, items.count);
        return array_from_span(ctx, &child, out, err);
    }
    nock_status status = gather(ctx, &child, (row_list){items.rows, items.count}, out, err);
    memory_free(items.rows);
    return status;
}

void *allocate_offsets(nock_context *ctx, nock_array *lists, nock_error *err)
{
    int32_t width = lists->datum.type->width;
    void *offsets = array_allocate_buffer(
        ctx, lists, BUFFER_VALUES, size_multiply(size_add(lists->datum.length, 1), width), err);
    if (offsets)
        store_integer(offsets, width, 0, 0);
    return offsets;
}

nock_status derive_sizes(nock_context *ctx, nock_array *lists, nock_error *err)
{
    const nock_type *type = lists->datum.type;
    int64_t count = lists->datum.length;
    if (type->layout != NOCK_LAYOUT_LIST_VIEW)
        return NOCK_OK;
    void *sizes = array_allocate_buffer(ctx, lists, BUFFER_EXTRA, count * type->width, err);
    if (!sizes)
        return NOCK_ERROR_MEMORY;
    const int32_t *narrow = (const int32_t *)lists->buffers[BUFFER_VALUES].data;
    const int64_t *wide = (const int64_t *)narrow;
    for (int64_t i = 0; type->width == 4 && i < count; i++)
        ((int32_t *)sizes)[i] = narrow[i + 1] - narrow[i];
    for (int64_t i = 0; type->width == 8 && i < count; i++)
        ((int64_t *)sizes)[i] = wide[i + 1] - wide[i];
    return NOCK_OK;
}

static nock_status run_lengths(const kernel_run *run, nock_error *err)
{
    const nock_span *lists = &run->operands[0];
    int64_t count = run->length;
    const int32_t *narrow = lists->values;
    const int64_t *wide = lists->values;
    uint8_t *restrict out = run->values;
    (void)err;
    if (lists->layout == NOCK_LAYOUT_LIST_VIEW) {
        memcpy(out, lists->extra, count * lists->width);
    } else if (lists->layout == NOCK_LAYOUT_FIXED_LIST) {
        for (int64_t i = 0; i < count; i++)
            ((int32_t *)out)[i] = lists->width;
    } else if (lists->width == 4) {
        for (int64_t i = 0; i < count; i++)
            ((int32_t *)out)[i] = narrow[i + 1] - narrow[i];
    } else {
        for (int64_t i = 0; i < count; i++)
            ((int64_t *)out)[i] = wide[i + 1] - wide[i];
    }
    return NOCK_OK;
}

static nock_status bind_lengths(nock_context *ctx, nock_binding *binding, nock_error *err)
{
    static const elementwise_kernel kernel = {run_lengths};
    (void)ctx;
    binding->type =
        nock_type_simple(binding->flat_types[0]->width == 8 ? NOCK_TYPE_INT64 : NOCK_TYPE_INT32);
    binding->elementwise = &kernel;
    return expect_lists(binding, err);
}

typedef struct flatten_options {
    bool recursive;
} flatten_options;

static const nock_option list_flatten_options[] = {
    {"recursive", NOCK_OPTION_BOOL, offsetof(flatten_options, recursive), "false",
     "Whether lists within the lists are flattened too"},
    {0},
};

static bool flattens_again(const nock_binding *binding, const nock_type *items)
{
    return ((const flatten_options *)binding->options)->recursive && is_list(type_decoded(items));
}

static nock_status flatten_once(const nock_binding *binding, nock_context *ctx, nock_span lists,
                                nock_array **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_array *plain = NULL;
    nock_array *items = NULL;
    TRY(span_flatten(ctx, &lists, &plain, err));
    TRY(gather_items_of(ctx, &lists, span_validity(&lists), &items, err));
    if (flattens_again(binding, items->datum.type))
        TRY(flatten_once(binding, ctx, nock_array_span(items), out, err));
    else
        *out = MOVE(items);
done:
    nock_array_release(plain);
    nock_array_release(items);
    return status;
}

static nock_status parents_of_items(nock_context *ctx, nock_span lists, int64_t first_row,
                                    nock_array **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_array *plain = NULL;
    nock_array *array = NULL;
    item_list items;
    TRY(span_flatten(ctx, &lists, &plain, err));
    const nock_span span = lists;
    survey_items(&lists, span_validity(&lists), &items);
    TRY(array_new(ctx, nock_type_simple(NOCK_TYPE_INT64), items.count, 0, &array, err));
    int64_t *parents =
        array_allocate_buffer(ctx, array, BUFFER_VALUES, size_multiply(items.count, 8), err);
    TRY(parents ? NOCK_OK : NOCK_ERROR_MEMORY);

    for (int64_t row = 0, filled = 0, length; row < span.length; row++, filled += length) {
        wanted_list(&span, span_validity(&span), row, &length);
        __builtin_prefetch((char *)(parents + filled) + PREFETCH_BYTES, 1);
        write_sequence(first_row + row, 0, length, items.count - filled, parents + filled);
    }
    *out = MOVE(array);
done:
    nock_array_release(plain);
    nock_array_release(array);
    return status;
}

enum { WANT_ITEMS, WANT_PARENTS };

/* With `may_split`, rows whose items outgrow their offsets are taken in halves. */
static nock_status expand_rows(nock_context *ctx, const nock_binding *binding, nock_span lists,
                               int64_t first_row, bool may_split, vector *chunks, nock_error *err)
{
    nock_array *chunk = NULL;
    nock_status status = binding->function->variant == WANT_ITEMS
                             ? flatten_once(binding, ctx, lists, &chunk, err)
                             : parents_of_items(ctx, lists, first_row, &chunk, err);
    if (status == NOCK_OK)
        return handles_push(ctx, chunks, chunk, err);
    if (status != NOCK_ERROR_OVERFLOW || !may_split || lists.length < 2)
        return status;
    int64_t half = lists.length / 2;
    CHECK(
        expand_rows(ctx, binding, nock_span_slice(&lists, 0, half), first_row, true, chunks, err));
    return expand_rows(ctx, binding, nock_span_slice(&lists, half, lists.length - half),
                       first_row + half, true, chunks, err);
}

static nock_status expand_lists(nock_context *ctx, const nock_binding *binding,
                                nock_datum *const *arguments, nock_datum **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    const nock_datum *column = arguments[0];
    bool is_chunked = column->kind == NOCK_DATUM_CHUNKED;
    vector chunks = {0};
    for (int64_t i = 0, first_row = 0; i < datum_chunk_count(column); i++) {
        nock_span lists = nock_array_span(datum_chunk(column, i));
        TRY(expand_rows(ctx, binding, lists, first_row, is_chunked, &chunks, err));
        first_row += lists.length;
    }
    if (is_chunked)
        TRY(nock_chunked_create(ctx, binding->type, chunks.items, chunks.count,
                                (nock_chunked **)out, err));
    else if (chunks.count > 0)
        *out = object_retain(*(void **)chunks.items);
done:
    handles_clear(&chunks);
    return status;
}

static nock_status bind_expansion(nock_context *ctx, nock_binding *binding, nock_error *err)
{
    (void)ctx;
    CHECK(expect_lists(binding, err));
    const nock_type *items = type_child(binding->flat_types[0], 0);
    while (flattens_again(binding, items))
        items = type_child(type_decoded(items), 0);
    binding->type = binding->function->variant == WANT_ITEMS ? nock_type_retain(items)
                                                             : nock_type_simple(NOCK_TYPE_INT64);
    binding->vector = expand_lists;
    return NOCK_OK;
}

static const function_definition functions[] = {
    {{"list_value_length", "How many items each list has"},
     NOCK_FUNCTION_ELEMENTWISE,
     1,
     bind_lengths},
    {{"list_flatten", "The items of all the lists that are not null, in order",
      list_flatten_options},
     NOCK_FUNCTION_VECTOR,
     1,
     bind_expansion,
     WANT_ITEMS},
    {{"list_parent_indices", "For each item that list_flatten gives, the row of its list"},
     NOCK_FUNCTION_VECTOR,
     1,
     bind_expansion,
     WANT_PARENTS},
};

const entry_table list_functions = ENTRY_TABLE(functions);
