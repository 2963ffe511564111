/* Making arrays of results from states. */
#include "compute/kernels/aggregate/results.h"

#include "base/bitmap.h"
#include "base/pool.h"

static void store_result(uint8_t *values, int32_t width, int64_t row, const uint64_t *result)
{
    if (width == 8)
        memcpy(values + row * 8, result, 8);
    else if (width == 0)
        bitmap_set(values, row, *(const uint8_t *)result);
    else
        memcpy(values + row * width, result, width);
}

typedef struct result_job {
    const state_set *set;
    row_range groups;
    result_reader read;
    int end;
    const nock_type *type;
    uint8_t *values;
    uint8_t *validity;
    _Atomic int64_t nulls;
} result_job;

static nock_status fill_block(void *state, int64_t index, nock_error *err)
{
    result_job *job = state;
    const nock_binding *binding = job->set->binding;
    int64_t size = binding->aggregate->state_size;
    int32_t width = job->type->width;
    int64_t first = index * TASK_ROWS;
    int64_t last = first + task_length(job->groups.length, index);
    const char *next = state_at(job->set, job->groups.start + first);
    int64_t nulls = 0;

    for (int64_t row = first; row < last; row++, next += size) {
        uint64_t result[RESULT_BYTES / 8] = {0};
        __builtin_prefetch(next + PREFETCH_BYTES);
        result_kind kind = job->read(binding, next, job->end, result);
        if (kind == RESULT_TOO_LARGE)
            return ERROR(NOCK_ERROR_OVERFLOW, "the %s overflows %s", aggregate_name(binding),
                         TYPE_NAME(job->type));
        if (kind == RESULT_NULL) {
            bitmap_set(job->validity, row, false);
            nulls++;
        }
        store_result(job->values, width, row, result);
    }
    job->nulls += nulls;
    return NOCK_OK;
}

static nock_status fill_results(const state_set *set, row_range groups, result_reader read, int end,
                                nock_array *array, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = set->ctx;
    const nock_type *type = array->datum.type;
    int64_t bitmap_size = bits_byte_count(groups.length);
    uint8_t few_bits[64];
    bool are_few = bitmap_size <= (int64_t)sizeof few_bits;
    result_job job = {set, groups, read, end, type};

    job.values = array_allocate_buffer(
        ctx, array, BUFFER_VALUES, type->width ? groups.length * type->width : bitmap_size, err);
    job.validity = are_few ? few_bits : memory_allocate(ctx, bitmap_size, err);
    TRY(job.values && job.validity ? NOCK_OK : NOCK_ERROR_MEMORY);
    memset(job.validity, 0xff, bitmap_size);
    if (type->width == 0)
        memset(job.values, 0, bitmap_size);

    TRY(pool_run(ctx, task_count(groups.length), groups.length * 32, fill_block, &job, err));
    array->null_count = job.nulls;
    if (job.nulls > 0) {
        uint8_t *validity = array_allocate_buffer(ctx, array, BUFFER_VALIDITY, bitmap_size, err);
        TRY(validity ? NOCK_OK : NOCK_ERROR_MEMORY);
        memcpy(validity, job.validity, bitmap_size);
    }
done:
    memory_free(are_few ? NULL : job.validity);
    return status;
}

nock_status results_of_states(const state_set *set, row_range groups, const nock_type *type,
                              result_reader read, int end, nock_array **out, nock_error *err)
{
    if (type->layout == NOCK_LAYOUT_NULL)
        return nock_array_nulls(set->ctx, type, groups.length, out, err);
    CHECK(array_new(set->ctx, type, groups.length, 0, out, err));
    nock_status status = fill_results(set, groups, read, end, *out, err);
    if (status != NOCK_OK)
        nock_array_release(MOVE(*out));
    return status;
}

nock_status bind_ends(nock_context *ctx, nock_binding *binding, const char *low, const char *high,
                      nock_error *err)
{
    nock_status status = NOCK_OK;
    const nock_type *type = binding->flat_types[0];
    nock_field *fields[2] = {0};
    if (binding->function->variant != BOTH_ENDS) {
        binding->type = nock_type_retain(type);
        return NOCK_OK;
    }
    TRY(nock_field_create(ctx, low, type, true, NULL, &fields[LOW_END], err));
    TRY(nock_field_create(ctx, high, type, true, NULL, &fields[HIGH_END], err));
    TRY(nock_type_struct(ctx, fields, 2, &binding->type, err));
done:
    handles_release(fields, 2);
    return status;
}

nock_status results_of_ends(const state_set *set, row_range groups, end_maker make,
                            nock_array **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    const nock_binding *binding = set->binding;
    nock_array *fields = NULL;
    *out = NULL;
    if (binding->function->variant != BOTH_ENDS)
        return make(set, groups, binding->function->variant, out, err);

    TRY(array_new(set->ctx, binding->type, groups.length, 0, &fields, err));
    for (int end = 0; end < binding->type->field_count; end++)
        TRY(make(set, groups, end, &fields->children[end], err));
    *out = MOVE(fields);
done:
    nock_array_release(fields);
    return status;
}
