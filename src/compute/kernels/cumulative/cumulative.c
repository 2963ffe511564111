/* Running sums, products, extremes and means, carried across chunks, and perhaps kept by key. */
#include <math.h>

#include "base/bitmap.h"
#include "base/context.h"
#include "base/pool.h"
#include "compute/flatten.h"
#include "compute/functions.h"
#include "compute/kernels/arithmetic/operation.h"
#include "compute/kernels/cumulative/result.h"
#include "compute/kernels/cumulative/scan.h"
#include "compute/kernels/hash/numbering.h"
#include "compute/widen.h"
#include "core/text/value_text.h"

/* A mean is a sum, divided. */
#define OP_MEAN OP_DIVIDE

typedef struct cumulative_options {
    option_value start;
    bool skip_nulls;
    bool has_start;     /* filled by `bind` */
    int256 start_value; /* of the binding's type */
} cumulative_options;

static const nock_option cumulative_option_list[] = {
    {"start", NOCK_OPTION_DATUM, offsetof(cumulative_options, start), NULL,
     "A value that comes before the first row; a mean ignores it"},
    {"skip_nulls", NOCK_OPTION_BOOL, offsetof(cumulative_options, skip_nulls), "false",
     "Whether to carry on past a null, rather than make every later row null"},
    {0},
};

typedef struct progress {
    const nock_binding *binding;
    bool skip_nulls;
    scan state;
    int64_t valid_count; /* for a mean */
    int64_t row;
    uint8_t *values;
    uint8_t *validity; /* NULL until the first null */
    nock_array *result;
    uint32_t *ids;    /* the number of each row's key, if there are keys */
    uint8_t *running; /* and then a value for each number */
} progress;

static void average_block(progress *job, const nock_span *rows, int64_t start, int64_t count,
                          double *out)
{
    bits valid = bits_skip(span_validity(rows), start);
    int64_t seen = job->valid_count;
    widen_to_double(rows, start, count, out);
    scan_block(&job->state, out, valid, count, out);
    for (int64_t done = 0; done < count; done += 64) {
        uint64_t word = bits_load(valid, done, count - done);
        for (int64_t i = done; i < min_int64(count, done + 64); i++, word >>= 1) {
            seen += (int64_t)(word & 1);
            out[i] /= (double)seen;
        }
    }
    job->valid_count = seen;
}

/* As scan_block, with the running result of each row's key. */
ALWAYS_INLINE int64_t scan_keyed_rows(progress *job, const nock_span *rows, int32_t width,
                                      uint8_t *out)
{
    bits valid = span_validity(rows);
    for (int64_t row = 0; row < rows->length; row++) {
        uint8_t *running = job->running + (int64_t)job->ids[job->row + row] * width;
        const uint8_t *value = (const uint8_t *)rows->values + row * width;
        memcpy(&job->state.running, running, width);
        if (bits_get(valid, row) && !scan_block(&job->state, value, (bits){0}, 1, running))
            return row;
        memcpy(out + row * width, running, width);
    }
    return rows->length;
}

static nock_status scan_span(progress *job, const nock_span *rows, int64_t length, nock_error *err)
{
    const nock_binding *binding = job->binding;
    void *out = job->values + job->row * binding->type->width;
    if (variant_of(binding) == OP_MEAN) {
        for (int64_t start = 0; start < length; start += WIDEN_ROWS)
            average_block(job, rows, start, min_int64(length - start, WIDEN_ROWS),
                          (double *)out + start);
        return NOCK_OK;
    }
    int64_t done = !job->ids
                       ? scan_block(&job->state, rows->values, span_validity(rows), length, out)
                   : rows->width == 8 ? scan_keyed_rows(job, rows, 8, out)
                                      : scan_keyed_rows(job, rows, rows->width, out);
    if (done < length)
        return ERROR(NOCK_ERROR_OVERFLOW, "row %" PRId64 ": %s overflows %s at the value %s",
                     job->row + done, binding->function->entry.name, TYPE_NAME(binding->type),
                     VALUE_TEXT(rows, done));
    return NOCK_OK;
}

static nock_status start_validity(nock_context *ctx, progress *job, nock_error *err)
{
    int64_t size = bits_byte_count(job->result->datum.length);
    job->validity = array_allocate_buffer(ctx, job->result, BUFFER_VALIDITY, size, err);
    if (!job->validity)
        return NOCK_ERROR_MEMORY;
    memset(job->validity, 0, size);
    bitmap_fill(job->validity, 0, job->row, true);
    return NOCK_OK;
}

static int64_t rows_before_null(const nock_span *rows)
{
    int64_t start = 0;
    int64_t length = bits_next_run(span_validity(rows), &start, rows->length);
    return start == 0 ? length : 0;
}

/* Takes the rows of a flat span, or only those before a null that ends the scan. */
static nock_status take_rows(nock_context *ctx, progress *job, const nock_span *rows,
                             nock_error *err)
{
    int64_t length = job->skip_nulls ? rows->length : rows_before_null(rows);
    if (!job->validity && span_null_count(rows) > 0)
        CHECK(start_validity(ctx, job, err));
    if (job->validity)
        bitmap_copy(job->validity, job->row, span_validity(rows), length);
    CHECK(scan_span(job, rows, length, err));
    job->row += length;
    return NOCK_OK;
}

static nock_status take_column(nock_context *ctx, progress *job, const nock_datum *column,
                               nock_error *err)
{
    nock_status status = NOCK_OK;
    const nock_binding *promotion = job->binding->promotions[0];
    nock_array *flat = NULL;
    nock_array *promoted = NULL;
    chunk_cursor cursor = {.column = column};
    for (int64_t count; (count = chunk_cursors_available(&cursor, 1, TASK_ROWS)) > 0;) {
        nock_span rows = chunk_cursor_take(&cursor, count);
        TRY(context_check_cancelled(ctx, err));
        TRY(span_flatten(ctx, &rows, &flat, err));
        if (promotion) {
            nock_array_release(MOVE(promoted));
            TRY(binding_call_span(ctx, promotion, &rows, &promoted, err));
            rows = nock_array_span(promoted);
        }
        TRY(take_rows(ctx, job, &rows, err));
        if (job->validity && !job->skip_nulls)
            break;
    }
done:
    nock_array_release(promoted);
    nock_array_release(flat);
    return status;
}

static scan first_state(const nock_binding *binding)
{
    const cumulative_options *options = (const cumulative_options *)binding->options;
    arithmetic_op op = variant_of(binding) == OP_MEAN ? OP_ADD : variant_of(binding);
    scan state = scan_start(binding->type, op, is_checked(binding));
    nock_span start = {binding->type, .values = &options->start_value,
                       .width = binding->type->width};
    /* Extremes pass over NaN, in the start as in any row. */
    bool is_passed_over = (op == OP_MIN || op == OP_MAX) &&
                          binding->type->family == NOCK_FAMILY_FLOAT &&
                          isnan(nock_span_float(&start, 0));
    if (options->has_start && !is_passed_over)
        state.running = options->start_value;
    return state;
}

static nock_status number_keys(nock_context *ctx, progress *job, const nock_datum *keys,
                               nock_error *err)
{
    nock_status status = NOCK_OK;
    int32_t width = job->binding->type->width;
    numbering numbers = {0};
    TRY(ALLOCATE(job->ids, keys->length));
    TRY(number_column(ctx, keys, (numbering_request){job->ids}, &numbers, err));
    int64_t count = numbers.count;
    TRY(ALLOCATE(job->running, count * width));
    for (int64_t id = 0; id < count; id++)
        memcpy(job->running + id * width, &job->state.running, width);
done:
    numbering_clear(&numbers);
    return status;
}

static nock_status accumulate(nock_context *ctx, const nock_binding *binding,
                              nock_datum *const *arguments, nock_datum **out, nock_error *err)
{
    const cumulative_options *options = (const cumulative_options *)binding->options;
    const nock_datum *column = arguments[0];
    nock_status status = NOCK_OK;
    const nock_datum *keys = binding->arity > 1 ? arguments[1] : NULL;
    progress job = {binding, options->skip_nulls || keys};
    CHECK(expect_column(binding, column, err));
    if (keys) {
        CHECK(expect_column(binding, keys, err));
        CHECK(expect_same_length(binding, column->length, keys->length, err));
    }
    if (binding->flat_types[0]->id == NOCK_TYPE_NULL)
        return result_of_nulls(ctx, binding->type, column, out, err);

    int64_t size = size_multiply(column->length, binding->type->width);
    job.state = first_state(binding);
    TRY(keys ? number_keys(ctx, &job, keys, err) : NOCK_OK);
    TRY(array_new(ctx, binding->type, column->length, 0, &job.result, err));
    job.values = array_allocate_buffer(ctx, job.result, BUFFER_VALUES, size, err);
    TRY(job.values ? take_column(ctx, &job, column, err) : NOCK_ERROR_MEMORY);
    memset(job.values + job.row * binding->type->width, 0, size - job.row * binding->type->width);
    TRY(result_like(ctx, column, job.result, out, err));
done:
    memory_free(job.running);
    memory_free(job.ids);
    nock_array_release(job.result);
    return status;
}

static bool takes_type(arithmetic_op op, const nock_type *type)
{
    if (type->id == NOCK_TYPE_NULL)
        return true;
    if (op == OP_MIN || op == OP_MAX)
        return !type->storage && type->family >= NOCK_FAMILY_SIGNED &&
               type->family <= NOCK_FAMILY_DURATION;
    if (op == OP_MULTIPLY)
        return is_number_type(type) && type->family != NOCK_FAMILY_DECIMAL;
    return is_number_type(type) || (op == OP_ADD && type->id == NOCK_TYPE_DURATION);
}

static nock_status result_type(nock_context *ctx, arithmetic_op op, const nock_type *type,
                               nock_type **out, nock_error *err)
{
    if (op == OP_ADD && type->family == NOCK_FAMILY_DECIMAL) {
        nock_type_id id = type->width == 32 ? NOCK_TYPE_DECIMAL256 : NOCK_TYPE_DECIMAL128;
        return nock_type_decimal(ctx, id, decimal_max_precision(type_rows[id].width), type->scale,
                                 out, err);
    }
    *out = op == OP_MEAN                   ? nock_type_simple(NOCK_TYPE_FLOAT64)
           : type->id == NOCK_TYPE_FLOAT16 ? nock_type_simple(NOCK_TYPE_FLOAT32)
                                           : nock_type_retain(type);
    return NOCK_OK;
}

static nock_status bind_cumulative(nock_context *ctx, nock_binding *binding, nock_error *err)
{
    cumulative_options *options = (cumulative_options *)binding->options;
    const nock_type *type = binding->flat_types[0];
    arithmetic_op op = variant_of(binding);
    if (!takes_type(op, type))
        return binding_refuse(binding, op == OP_MULTIPLY ? "integers or floats" : "numbers", err);
    binding->vector = accumulate;
    CHECK(result_type(ctx, op, type, &binding->type, err));
    if (type->id == NOCK_TYPE_NULL || (op == OP_MEAN && type->family != NOCK_FAMILY_DECIMAL))
        return NOCK_OK;
    CHECK(binding_promote(ctx, binding, 0, binding->type, err));
    if (op == OP_MEAN)
        return NOCK_OK;
    return option_to_number(ctx, binding, "start", options->start, binding->type,
                            &options->start_value, &options->has_start, err);
}

#define CUMULATIVE(name, doc, variant)                                                             \
    {                                                                                              \
        {name, doc, cumulative_option_list}, NOCK_FUNCTION_VECTOR, 1, bind_cumulative, variant     \
    }

#define BY_KEY(name, what, variant)                                                                \
    {                                                                                              \
        {name, what " of x in the rows so far that have the same y, passing over nulls"},          \
            NOCK_FUNCTION_VECTOR, 2, bind_cumulative, variant                                      \
    }

static const function_definition functions[] = {
    CUMULATIVE("cumulative_sum", "The sum of the rows so far", OP_ADD),
    CUMULATIVE("cumulative_sum_checked",
               "The sum of the rows so far; fails where an integer would wrap", OP_ADD + CHECKED),
    CUMULATIVE("cumulative_prod", "The product of the rows so far", OP_MULTIPLY),
    CUMULATIVE("cumulative_prod_checked",
               "The product of the rows so far; fails where an integer would wrap",
               OP_MULTIPLY + CHECKED),
    CUMULATIVE("cumulative_min", "The least of the rows so far, passing over NaN", OP_MIN),
    CUMULATIVE("cumulative_max", "The greatest of the rows so far, passing over NaN", OP_MAX),
    CUMULATIVE("cumulative_mean", "The mean of the rows so far", OP_MEAN),
    BY_KEY("cumulative_sum_by", "The checked sum", OP_ADD + CHECKED),
    BY_KEY("cumulative_prod_by", "The checked product", OP_MULTIPLY + CHECKED),
    BY_KEY("cumulative_min_by", "The least", OP_MIN),
    BY_KEY("cumulative_max_by", "The greatest", OP_MAX),
};

const entry_table cumulative_functions = ENTRY_TABLE(functions);
