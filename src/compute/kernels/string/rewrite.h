/* The loop of the kernels that make one value from each value: trim, pad, slice and their kin. */
#ifndef NOCK_COMPUTE_KERNELS_STRING_REWRITE_H
#define NOCK_COMPUTE_KERNELS_STRING_REWRITE_H

#include "base/context.h"
#include "compute/bytes_writer.h"
#include "compute/kernels/string/rows.h"

typedef struct string_value {
    const uint8_t *bytes;
    int64_t size;
    int64_t length; /* in characters if the plan counts them, and otherwise the size */
    const uint8_t *readable_end;
} string_value;

/* Writes one result, perhaps into the writer's slack, and returns its size or REWRITE_FAULT. */
typedef int64_t (*value_rewriter)(const void *state, string_value value, uint8_t *out);

#define REWRITE_FAULT (-1)

typedef struct rewrite_plan {
    bool counts_characters;
    int64_t least_size;  /* of a result */
    int64_t most_growth; /* from a value to its result */
    const char *fault;   /* what is wrong with a value that gives REWRITE_FAULT */
} rewrite_plan;

/* Reserves all that the run can need. */
NOCK_MUST_CHECK nock_status rewrite_start(const kernel_run *run, rewrite_plan plan,
                                          bytes_writer *out, nock_error *err);

/* The NOCK_ERROR_INVALID for a row of the first operand. */
nock_status rewrite_fault(const kernel_run *run, const char *fault, int64_t row, nock_error *err);

/* Where character `index` of a value starts, for an index up to its length. */
ALWAYS_INLINE int64_t value_position(string_value value, int64_t index)
{
    if (LIKELY(value.length == value.size))
        return index;
    return utf8_position(value.bytes, value.size, value.length, index);
}

/* Returns how many rows are done, which is `count` unless one has a fault. */
ALWAYS_INLINE int64_t rewrite_batch(int32_t width, const kernel_run *run, rewrite_plan plan,
                                    value_rewriter rewrite, const void *state, int64_t first,
                                    int64_t count, bytes_writer *writer)
{
    /* Locals, since a store of bytes could change anything that is reached through a pointer. */
    const nock_span *rows = &run->operands[0];
    const uint8_t *data = string_data(rows);
    const uint8_t *readable_end = data + string_offset(rows, rows->length);
    const uint8_t *offsets = (const uint8_t *)rows->values + first * width;
    uint8_t *new_offsets = (uint8_t *)writer->offsets + first * width;
    uint8_t *out = writer->start;
    int64_t used = writer->next - out;
    int64_t lengths[COUNTED_ROWS];
    if (plan.counts_characters)
        count_characters(rows, first, count, lengths);

    for (int64_t word = 0; word < count; word += 64) {
        uint64_t valid = bits_load(run->valid, first + word, count - word);
        for (uint64_t rest = valid; rest; rest &= rest - 1) {
            int64_t row = word + __builtin_ctzll(rest);
            int64_t start = load_offset(offsets, width, row);
            int64_t size = load_offset(offsets, width, row + 1) - start;
            int64_t length = plan.counts_characters ? load_offset(lengths, width, row) : size;
            string_value value = {data + start, size, length, readable_end};
            int64_t written = rewrite(state, value, out + used);
            if (plan.fault && UNLIKELY(written == REWRITE_FAULT))
                return row;
            used += written;
            store_integer(new_offsets, width, row + 1, used);
        }
        end_null_rows(new_offsets, width, word, ~valid & low_bits(count - word));
    }
    writer->next = out + used;
    return count;
}

/* The whole of a `make`. `rewrite` is a constant, so that it is inlined. */
ALWAYS_INLINE nock_status rewrite_rows(const kernel_run *run, rewrite_plan plan,
                                       value_rewriter rewrite, const void *state, nock_array **out,
                                       nock_error *err)
{
    nock_status status = NOCK_OK;
    bytes_writer writer = {0};
    TRY(rewrite_start(run, plan, &writer, err));
    for (int64_t first = 0; first < run->length; first += COUNTED_ROWS) {
        int64_t count = min_int64(run->length - first, COUNTED_ROWS);
        TRY(context_check_cancelled(run->ctx, err));
        int64_t finished = writer.width == 8
                               ? rewrite_batch(8, run, plan, rewrite, state, first, count, &writer)
                               : rewrite_batch(4, run, plan, rewrite, state, first, count, &writer);
        if (finished < count)
            TRY(rewrite_fault(run, plan.fault, first + finished, err));
    }
    TRY(bytes_writer_finish(&writer, out, err));
done:
    bytes_writer_clear(&writer);
    return status;
}

#endif
