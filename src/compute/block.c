/* One block of an elementwise call: its operands, its nulls, then the kernel or a look-up. */
#include "compute/block.h"

#include "base/bitmap.h"
#include "base/vector.h"
#include "compute/flatten.h"
#include "compute/gather.h"
#include "compute/widen.h"

nock_status operand_prepare(nock_context *ctx, const nock_binding *binding, int64_t index,
                            int64_t first_row, nock_span *operand, nock_array **holder,
                            nock_error *err)
{
    nock_array *promoted;
    if (binding->promotions[index] || !binding->elementwise->keeps_encoding)
        CHECK(span_flatten(ctx, operand, holder, err));
    if (!binding->promotions[index])
        return NOCK_OK;
    CHECK(binding_call_part(ctx, binding->promotions[index], operand, first_row, &promoted, err));
    nock_array_release(*holder);
    *holder = promoted;
    *operand = nock_array_span(promoted);
    return NOCK_OK;
}

static nock_status prepare_columns(kernel_run *run, nock_array **holders, nock_error *err)
{
    memset(holders, 0, run->binding->arity * sizeof *holders);
    for (int64_t i = 0; i < run->binding->arity; i++) {
        if (!run->is_scalar[i])
            CHECK(operand_prepare(run->ctx, run->binding, i, run->first_row, &run->operands[i],
                                  &holders[i], err));
    }
    return NOCK_OK;
}

/* Whether a null operand leaves the kernel nothing to do. */
static bool is_all_null(const kernel_run *run)
{
    for (int64_t i = 0; i < run->binding->arity; i++) {
        const nock_span *operand = &run->operands[i];
        if (operand->layout == NOCK_LAYOUT_NULL ||
            (run->is_scalar[i] && !nock_span_is_valid(operand, 0)))
            return true;
    }
    return false;
}

/* The rows where every column is valid. With more than one bitmap they are joined in `storage`. */
static bits intersect_validity(const kernel_run *run, uint8_t *storage)
{
    bits valid = ALL_BITS;
    for (int64_t i = 0; i < run->binding->arity; i++) {
        bits more = span_validity(&run->operands[i]);
        if (run->is_scalar[i] || !more.data)
            continue;
        if (valid.data && storage) {
            simd()->bits_logic(LOGIC_AND, valid, more, run->length, storage);
            more = (bits){storage, 0};
        }
        valid = more;
    }
    return valid;
}

static void store_validity(const kernel_run *run, uint8_t *out)
{
    if (run->valid.data != out)
        simd()->bits_logic(LOGIC_AND, run->valid, ALL_BITS, run->length, out);
}

static void rows_to_look_up(const lookup *table, const nock_span *encoded, int64_t *rows)
{
    encoded_rows(encoded, rows);
    for (int64_t i = 0; table->first_value && i < encoded->length; i++)
        rows[i] -= table->first_value;
}

static void look_up_bit_runs(const kernel_run *run, const lookup *table)
{
    nock_span results = nock_array_span(table->results);
    memset(run->values, 0, bits_byte_count(run->length));
    if (run->validity)
        memset(run->validity, 0, bits_byte_count(run->length));
    for (run_walk walk = run_walk_start(&run->operands[table->operand]); run_walk_next(&walk);) {
        int64_t row = walk.index - table->first_value;
        if (run->validity && nock_span_is_valid(&results, row))
            bitmap_fill(run->validity, walk.start, walk.length, true);
        if (nock_span_bool(&results, row))
            bitmap_fill(run->values, walk.start, walk.length, true);
    }
}

ALWAYS_INLINE void look_up_flags(const nock_span *encoded, int32_t width, const uint8_t *flags,
                                 uint8_t *out)
{
    const uint8_t *indices = encoded->values;
    for (int64_t start = 0; start < encoded->length; start += 64) {
        int64_t count = min_int64(encoded->length - start, 64);
        uint64_t word = 0;
#pragma GCC unroll 8
        for (int64_t row = start + count - 1; row >= start; row--)
            word = 2 * word + flags[indices[row * width]];
        bits_store(out, start, count, word);
    }
}

/* Booleans for at most 256 values, none null: an index's low byte is enough, even under a null. */
static void look_up_few_bits(const kernel_run *run, const nock_span *results,
                             const nock_span *encoded)
{
    uint8_t flags[256] = {0};
    for (int64_t i = 0; i < results->length; i++)
        flags[i] = nock_span_bool(results, i);
    if (encoded->width == 4)
        look_up_flags(encoded, 4, flags, run->values);
    else
        look_up_flags(encoded, encoded->width, flags, run->values);
    if (run->validity)
        simd()->bits_logic(LOGIC_AND, span_validity(encoded), ALL_BITS, run->length, run->validity);
}

static void look_up_fixed(const kernel_run *run, const lookup *table)
{
    nock_span results = nock_array_span(table->results);
    const nock_span *encoded = &run->operands[table->operand];
    int64_t rows[WIDEN_ROWS];
    if (encoded->layout == NOCK_LAYOUT_RUN_END && results.layout == NOCK_LAYOUT_BITS) {
        look_up_bit_runs(run, table);
        return;
    }
    if (results.layout == NOCK_LAYOUT_BITS && results.length <= 256 && table->first_value == 0 &&
        span_null_count(&results) == 0) {
        look_up_few_bits(run, &results, encoded);
        return;
    }
    for (int64_t start = 0; start < run->length; start += WIDEN_ROWS) {
        int64_t count = min_int64(run->length - start, WIDEN_ROWS);
        nock_span part = nock_span_slice(encoded, start, count);
        rows_to_look_up(table, &part, rows);
        if (run->validity)
            gather_bits(span_validity(&results), rows, count, run->validity + start / 8);
        if (results.layout == NOCK_LAYOUT_BITS)
            gather_bits(span_bits(&results), rows, count, run->values + start / 8);
        else
            gather_values(results.values, results.width, rows, count,
                          run->values + start * results.width);
    }
}

nock_status block_fill(kernel_run *run, const lookup *table, nock_error *err)
{
    nock_status status = NOCK_OK;
    const nock_binding *binding = run->binding;
    nock_array **holders = STACK_LIST(nock_array *, binding->arity);
    if (table->results) {
        look_up_fixed(run, table);
        return NOCK_OK;
    }

    TRY(prepare_columns(run, holders, err));
    if (nulls_propagate(binding->elementwise)) {
        if (run->validity && is_all_null(run)) {
            memset(run->validity, 0, bits_byte_count(run->length));
            memset(run->values, 0, layout_buffer_size(binding->type, BUFFER_VALUES, run->length));
            goto done;
        }
        run->valid = intersect_validity(run, run->validity);
        if (run->validity)
            store_validity(run, run->validity);
    }
    TRY(binding->elementwise->run(run, err));
done:
    handles_release(holders, binding->arity);
    return status;
}

static nock_status look_up_array(const kernel_run *run, const lookup *table, nock_array **out,
                                 nock_error *err)
{
    nock_span results = nock_array_span(table->results);
    const nock_span *encoded = &run->operands[table->operand];
    int64_t *rows = memory_allocate(run->ctx, size_multiply(run->length, sizeof *rows), err);
    if (!rows)
        return NOCK_ERROR_MEMORY;
    rows_to_look_up(table, encoded, rows);
    nock_status status =
        gather(run->ctx, &results, (row_list){rows, run->length, encoded->validity}, out, err);
    memory_free(rows);
    return status;
}

static nock_status make_with_nulls(kernel_run *run, array_maker make, nock_array **out,
                                   nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_buffer *validity = NULL;
    if (is_all_null(run))
        return nock_array_nulls(run->ctx, run->binding->type, run->length, out, err);

    if (intersect_validity(run, NULL).data) {
        TRY(buffer_allocate(run->ctx, bits_byte_count(run->length), &validity, err));
        run->valid = intersect_validity(run, validity->data);
        store_validity(run, validity->data);
        run->valid = (bits){validity->data, 0};
    }
    TRY(make(run, out, err));
    if (*out && validity && layout_has_validity(run->binding->type->layout)) {
        bits own = {(*out)->buffers[BUFFER_VALIDITY].data, 0};
        if (own.data)
            simd()->bits_logic(LOGIC_AND, run->valid, own, run->length, validity->data);
        array_adopt_buffer(*out, BUFFER_VALIDITY, MOVE(validity));
        atomic_init(&(*out)->null_count, NULL_COUNT_UNKNOWN);
    }
done:
    nock_buffer_release(validity);
    return status;
}

nock_status block_make_whole(const kernel_run *run, array_maker make, nock_array **out,
                             nock_error *err)
{
    kernel_run whole = *run;
    nock_status status = make_with_nulls(&whole, make, out, err);
    return status == NOCK_ERROR_OVERFLOW ? NOCK_OK : status;
}

nock_status block_make(kernel_run *run, const lookup *table, nock_array **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    const nock_binding *binding = run->binding;
    nock_array **holders = STACK_LIST(nock_array *, binding->arity);
    *out = NULL;
    if (table->results)
        return look_up_array(run, table, out, err);

    TRY(prepare_columns(run, holders, err));
    if (nulls_propagate(binding->elementwise))
        TRY(make_with_nulls(run, binding->elementwise->make, out, err));
    else
        TRY(binding->elementwise->make(run, out, err));
done:
    handles_release(holders, binding->arity);
    return status;
}
