/* Running a loop over a kernel's rows, a cached block at a time. Loops see neither scalars nor
 * nulls nor mixed widths, so one loop serves every shape of call. */
#include "compute/kernels/arithmetic/operation.h"

#include "base/float16.h"
#include "compute/widen.h"
#include "core/text/value_text.h"

void repeat_value(const void *value, int32_t width, int64_t count, void *out)
{
    int64_t size = count * width;
    memmove(out, value, width);
    for (int64_t done = width; done < size; done *= 2)
        memcpy((uint8_t *)out + done, out, min_int64(done, size - done));
}

ALWAYS_INLINE void overwrite_rows(uint8_t *restrict values, int32_t width, bits valid,
                                  int64_t count, const void *restrict value)
{
    for (int64_t start = 0; start < count; start += 64) {
        uint64_t nulls = ~bits_load(valid, start, count - start) & low_bits(count - start);
        for (; nulls; nulls &= nulls - 1)
            memcpy(values + (start + __builtin_ctzll(nulls)) * width, value, width);
    }
}

/* Overwrites each row whose bit is clear with `value`. */
static void overwrite_nulls(void *values, int32_t width, bits valid, int64_t count,
                            const void *value)
{
    if (width == 8)
        overwrite_rows(values, 8, valid, count, value);
    else if (width == 4)
        overwrite_rows(values, 4, valid, count, value);
    else if (width == 16)
        overwrite_rows(values, 16, valid, count, value);
    else
        overwrite_rows(values, width, valid, count, value);
}

operation plain_operation(const nock_binding *binding, arithmetic_op op)
{
    const nock_type *type = binding->type;
    bool is_half = type->id == NOCK_TYPE_FLOAT16;
    int32_t width = is_half ? 8 : type->width;
    return (operation){.loop = simd()->arithmetic->apply[is_half ? NUMBER_FLOAT64 : type->number],
                       .op = op,
                       .reads_floats = type->family == NOCK_FAMILY_FLOAT,
                       .width = width,
                       .result_width = width,
                       .errors = is_checked(binding) ? ANY_FAULT : 0};
}

/* One operand as the loop reads it. */
typedef struct source {
    const nock_span *span;
    int32_t width;
    bool is_scalar;
    bool widens;
    bool to_double;
    block_storage storage;
} source;

static void widen_to_decimal(const nock_span *span, int64_t start, int64_t count, int32_t width,
                             int64_t *out)
{
    int64_t narrow[BLOCK_BYTES / 16];
    const int64_t *wide = (const int64_t *)span->values;
    bool is_wide = span->width == 16;
    bool is_signed = span->family != NOCK_FAMILY_UNSIGNED;
    if (!is_wide)
        widen_to_int64(span, start, count, narrow);
    for (int64_t i = 0; i < count; i++, out += width / 8) {
        int64_t low = is_wide ? wide[2 * (start + i)] : narrow[i];
        int64_t high = is_wide ? wide[2 * (start + i) + 1] : is_signed ? low >> 63 : 0;
        out[0] = low;
        out[1] = high;
        if (width == 32)
            out[2] = out[3] = high >> 63;
    }
}

static const void *load_rows(source *from, int64_t start, int64_t count)
{
    void *out = from->storage.bytes;
    if (!from->widens)
        return (const uint8_t *)from->span->values + start * from->width;
    if (from->to_double)
        widen_to_double(from->span, start, count, out);
    else if (from->width == 8)
        widen_to_int64(from->span, start, count, out);
    else
        widen_to_decimal(from->span, start, count, from->width, out);
    return out;
}

static void open_source(const kernel_run *run, const operation *job, int64_t index, int64_t rows,
                        source *out)
{
    const nock_span *span = &run->operands[index];
    bool is_kept = index == 1 && job->keeps_second;
    out->span = span;
    out->width = is_kept ? span->width : job->width;
    out->is_scalar = run->is_scalar[index];
    out->to_double = job->reads_floats && !is_kept;
    out->widens =
        span->width != out->width || (out->to_double && span->family != NOCK_FAMILY_FLOAT);
    if (out->is_scalar)
        repeat_value(load_rows(out, 0, 1), out->width, rows, out->storage.bytes);
}

/* With `nulls`, each null row is given the operands of the valid row `model`. */
static const void *read_block(source *from, int64_t start, int64_t count, bits nulls, int64_t model)
{
    uint8_t *copy = from->storage.bytes;
    if (from->is_scalar)
        return copy;
    const void *values = load_rows(from, start, count);
    if (!nulls.data)
        return values;
    if (values != copy)
        memcpy(copy, values, count * from->width);
    overwrite_nulls(copy, from->width, nulls, count, copy + model * from->width);
    return copy;
}

static int64_t first_valid(bits valid, int64_t count)
{
    for (int64_t start = 0; start < count; start += 64) {
        uint64_t word = bits_load(valid, start, count - start);
        if (word)
            return start + __builtin_ctzll(word);
    }
    return count;
}

static void narrow_results(const void *restrict wide, const nock_type *type, int64_t count,
                           void *restrict out)
{
    const int64_t *integers = wide;
    if (type->id == NOCK_TYPE_FLOAT16) {
        for (int64_t i = 0; i < count; i++)
            ((uint16_t *)out)[i] = float16_from_double(((const double *)wide)[i]);
    } else if (type->id == NOCK_TYPE_FLOAT32) {
        for (int64_t i = 0; i < count; i++)
            ((float *)out)[i] = (float)((const double *)wide)[i];
    } else if (type->width == 1) {
        for (int64_t i = 0; i < count; i++)
            ((int8_t *)out)[i] = (int8_t)integers[i];
    } else if (type->width == 2) {
        for (int64_t i = 0; i < count; i++)
            ((int16_t *)out)[i] = (int16_t)integers[i];
    } else {
        for (int64_t i = 0; i < count; i++)
            ((int32_t *)out)[i] = (int32_t)integers[i];
    }
}

static nock_status report(const kernel_run *run, int64_t row, unsigned faults, nock_error *err)
{
    static const char *const reasons[] = {
        "overflows ",
        "divides by zero",
        "is outside the function's domain",
        "shifts by less than 0 or by all the bits of ",
        "raises an integer to a negative power",
        "is not a time of day",
        "rounds away all the digits of ",
    };
    const nock_binding *binding = run->binding;
    const char *reason = reasons[__builtin_ctz(faults)];
    bool has_two = binding->arity == 2;
    return ERROR(faults & FAULT_OVERFLOW ? NOCK_ERROR_OVERFLOW : NOCK_ERROR_INVALID,
                 "row %" PRId64 ": %s(%s%s%s) %s%s", run->first_row + row,
                 binding->function->entry.name,
                 VALUE_TEXT(&run->operands[0], run->is_scalar[0] ? 0 : row), has_two ? ", " : "",
                 has_two ? VALUE_TEXT(&run->operands[1], run->is_scalar[1] ? 0 : row) : "", reason,
                 reason[strlen(reason) - 1] == ' ' ? TYPE_NAME(binding->type) : "");
}

/* Runs a block's valid rows one by one, to find the first at fault. */
static nock_status find_fault(const kernel_run *run, const operation *job, number_block block,
                              int32_t b_width, int64_t start, nock_error *err)
{
    for (int64_t row = 0; row < block.count; row++) {
        number_block one = {block.op,
                            (const uint8_t *)block.a + row * job->width,
                            (const uint8_t *)block.b + row * b_width,
                            (uint8_t *)block.out + row * job->result_width,
                            1,
                            block.setting};
        unsigned faults = bits_get(run->valid, start + row) ? job->loop(&one) & job->errors : 0;
        if (faults)
            return report(run, start + row, faults, err);
    }
    return NOCK_OK;
}

/* So few bytes that one block's stores are still on their way while the next is read. */
#define STREAMED_STEP 1024

nock_status operation_run(const kernel_run *run, const operation *job, nock_error *err)
{
    const nock_type *type = run->binding->type;
    int64_t last = run->binding->arity == 2;
    int64_t most = min_int64(run->length, BLOCK_BYTES / max_int64(job->width, 4));
    bool narrows = job->result_width != type->width;
    bool avoids_nulls = job->avoids_nulls;
    /* The later operations wait for the processor, not for memory. */
    bool streams = run->streams && job->op <= OP_MULTIPLY_CHECKED && !narrows &&
                   job->result_width <= job->width;
    most = streams ? min_int64(most, STREAMED_STEP / job->width) : most;
    source sources[2];
    block_storage results;
    open_source(run, job, 0, most, &sources[0]);
    if (last)
        open_source(run, job, 1, most, &sources[1]);

    for (int64_t start = 0; start < run->length;) {
        int64_t count = min_int64(run->length - start, most);
        uint8_t *out = run->values + start * type->width;
        bits nulls = avoids_nulls ? bits_skip(run->valid, start) : ALL_BITS;
        int64_t model = first_valid(nulls, count);
        if (model == count) {
            memset(out, 0, count * type->width);
            start += count;
            continue;
        }

        const void *a = read_block(&sources[0], start, count, nulls, model);
        const void *b = last ? read_block(&sources[1], start, count, nulls, model) : a;
        for (int64_t line = 0; streams && line < STREAMED_STEP; line += 64) {
            __builtin_prefetch((const uint8_t *)a + line + PREFETCH_BYTES);
            __builtin_prefetch((const uint8_t *)b + line + PREFETCH_BYTES);
        }
        number_block block = {job->op,
                              a,
                              b,
                              narrows || streams ? results.bytes : out,
                              count,
                              job->setting,
                              bits_skip(run->valid, start)};
        if (UNLIKELY(job->loop(&block) & job->errors)) {
            /* The fault may be a null row's, and then more of those are likely to follow. */
            if (run->valid.data && !avoids_nulls) {
                avoids_nulls = true;
                continue;
            }
            CHECK(find_fault(run, job, block, sources[last].width, start, err));
        }
        if (job->skips_nulls)
            overwrite_nulls(block.out, job->result_width, block.valid, count, &(double){0});
        if (narrows)
            narrow_results(results.bytes, type, count, out);
        if (streams)
            simd()->stream(out, results.bytes, count * type->width);
        start += count;
    }
    return NOCK_OK;
}

static nock_status run_plain(const kernel_run *run, nock_error *err)
{
    operation job = plain_operation(run->binding, variant_of(run->binding));
    if (job.op == OP_MULTIPLY && job.errors && !job.reads_floats)
        job.op = OP_MULTIPLY_CHECKED;
    return operation_run(run, &job, err);
}

const elementwise_kernel plain_kernel = {run_plain, NULLS_PROPAGATE};
