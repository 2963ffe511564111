/* Functions that users register: an elementwise kernel that hands theirs a few rows at a time. */
#include <nock/context.h>
#include <nock/kernel.h>

#include "base/vector.h"
#include "compute/flatten.h"
#include "compute/function.h"
#include "compute/gather.h"

/* Few enough that the flags and the spread scalars stay in the cache. */
#define STEP_ROWS 2048

/* Steps are shorter where a scalar is so large that its copies would take more than this. */
#define SPREAD_BYTES (1 << 20)

typedef struct user_function {
    function_definition definition;
    elementwise_kernel elementwise;
    nock_kernel kernel;
    void *state;
    nock_type *argument_types[]; /* the name and the doc follow */
} user_function;

static const user_function *function_of(const nock_binding *binding)
{
    return (const user_function *)binding->function;
}

/* Running */

static void unpack_flags(bits source, int64_t count, bool *flags)
{
    for (int64_t start = 0; start < count; start += 64) {
        uint64_t word = bits_load(source, start, count - start);
        for (int64_t i = 0; i < 64; i += 8) {
            uint64_t spread = ((word >> i) & 0xff) * UINT64_C(0x0101010101010101);
            spread = (spread & UINT64_C(0x8040201008040201)) + UINT64_C(0x7f7f7f7f7f7f7f7f);
            spread = (spread >> 7) & UINT64_C(0x0101010101010101);
            memcpy(flags + start + i, &spread, sizeof spread);
        }
    }
}

/* Writes the rows of `mask` whose flag is set. Any byte but 0 is true, since not every language
 * that a kernel is written in keeps to 1. */
static void pack_flags(const bool *flags, bits mask, int64_t count, uint8_t *out)
{
    const uint64_t low_seven = UINT64_C(0x7f7f7f7f7f7f7f7f);
    for (int64_t start = 0; start < count; start += 64) {
        uint64_t word = 0;
        for (int64_t i = 0; i < 64; i += 8) {
            uint64_t eight;
            memcpy(&eight, flags + start + i, sizeof eight);
            eight = (((eight & low_seven) + low_seven) | eight) & ~low_seven;
            word |= (((eight >> 7) * UINT64_C(0x0102040810204080)) >> 56) << i;
        }
        bits_store(out, start, count - start, word & bits_load(mask, start, count - start));
    }
}

static int64_t step_rows(const kernel_run *run)
{
    int64_t bytes = 1;
    for (int64_t i = 0; i < run->binding->arity; i++)
        bytes += run->is_scalar[i] ? span_byte_size(&run->operands[i]) : 0;
    int64_t rows = max_int64(SPREAD_BYTES / bytes / 8 * 8, 8);
    return min_int64(min_int64(rows, STEP_ROWS), run->length);
}

static nock_status spread_scalars(const kernel_run *run, int64_t rows, nock_array **spread,
                                  nock_error *err)
{
    static const int64_t first_row[STEP_ROWS];
    for (int64_t i = 0; i < run->binding->arity; i++) {
        if (run->is_scalar[i])
            CHECK(
                gather(run->ctx, &run->operands[i], (row_list){first_row, rows}, &spread[i], err));
    }
    return NOCK_OK;
}

static nock_status call_kernel(const user_function *function, const nock_kernel_run *step,
                               nock_error *err)
{
    const char *name = function->kernel.name;
    int64_t before = step->builder ? nock_builder_length(step->builder) : 0;
    nock_error own;
    own.message[0] = '\0';

    nock_status status = function->kernel.run(function->state, step, &own);
    if (status != NOCK_OK)
        return ERROR(status, "%s: %s", name, *own.message ? own.message : nock_status_name(status));
    int64_t appended = step->builder ? nock_builder_length(step->builder) - before : step->length;
    if (appended != step->length)
        return ERROR(NOCK_ERROR_INVALID,
                     "%s: its kernel gave %" PRId64 " results for %" PRId64 " rows", name, appended,
                     step->length);
    return NOCK_OK;
}

static nock_status run_step(const kernel_run *run, const nock_span *arguments, row_range rows,
                            nock_builder *builder, nock_error *err)
{
    const nock_type *type = run->binding->type;
    bits valid = bits_skip(run->valid, rows.start);
    bool flags[STEP_ROWS];
    bool booleans[STEP_ROWS];
    nock_kernel_run step = {.size = sizeof step,
                            .ctx = run->ctx,
                            .arguments = arguments,
                            .length = rows.length,
                            .first_row = run->first_row + rows.start,
                            .valid = flags,
                            .builder = builder};

    unpack_flags(valid, rows.length, flags);
    if (type->layout == NOCK_LAYOUT_BITS)
        step.values = memset(booleans, 0, size_align(rows.length, 64));
    else if (!builder)
        step.values = memset(run->values + rows.start * type->width, 0, rows.length * type->width);
    CHECK(call_kernel(function_of(run->binding), &step, err));

    if (type->layout == NOCK_LAYOUT_BITS)
        pack_flags(booleans, ALL_BITS, rows.length, run->values + rows.start / 8);
    if (!builder)
        pack_flags(flags, valid, rows.length, run->validity + rows.start / 8);
    return NOCK_OK;
}

static nock_status run_steps(const kernel_run *run, nock_builder *builder, nock_error *err)
{
    nock_status status = NOCK_OK;
    int64_t arity = run->binding->arity;
    int64_t most_rows = step_rows(run);
    nock_span *arguments = STACK_LIST(nock_span, arity);
    nock_array **spread = memset(STACK_LIST(nock_array *, arity), 0, arity * sizeof *spread);

    TRY(spread_scalars(run, most_rows, spread, err));
    for (int64_t start = 0; start < run->length; start += most_rows) {
        row_range rows = {start, min_int64(run->length - start, most_rows)};
        for (int64_t i = 0; i < arity; i++) {
            arguments[i] = spread[i] ? span_of_rows(spread[i], 0, rows.length)
                                     : nock_span_slice(&run->operands[i], start, rows.length);
        }
        TRY(run_step(run, arguments, rows, builder, err));
    }
done:
    handles_release(spread, arity);
    return status;
}

static nock_status run_in_place(const kernel_run *run, nock_error *err)
{
    return run_steps(run, NULL, err);
}

static nock_status run_with_builder(const kernel_run *run, nock_array **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_builder *builder = NULL;
    TRY(nock_builder_create(run->ctx, run->binding->type, &builder, err));
    TRY(nock_builder_reserve(builder, run->length, 0, err));
    TRY(run_steps(run, builder, err));
    TRY(nock_builder_finish(builder, out, err));
done:
    nock_builder_release(builder);
    return status;
}

/* Binding */

static bool is_number(const nock_type *type)
{
    return type_is_integer(type) || type->family == NOCK_FAMILY_FLOAT ||
           type->family == NOCK_FAMILY_DECIMAL;
}

/* A cast would also parse text and turn numbers into dates, which is no promotion. */
static bool promotes(const nock_type *from, const nock_type *to)
{
    from = type_flattened(from);
    if (from->family == NOCK_FAMILY_NULL || nock_type_equals(from, to, false))
        return true;
    if (from->storage || to->storage || !from->timezone != !to->timezone)
        return false;
    if ((is_number(from) && is_number(to)) || (type_is_bytes(from) && type_is_bytes(to)))
        return true;
    if (from->family == NOCK_FAMILY_DATE && to->family == NOCK_FAMILY_TIMESTAMP)
        return true;
    if (from->family != to->family || from->field_count != to->field_count)
        return false;
    for (int64_t i = 0; i < from->field_count; i++) {
        if (!promotes(type_child(from, i), type_child(to, i)))
            return false;
    }
    return true;
}

static nock_status refuse(const nock_binding *binding, nock_error *err)
{
    char storage[2 * TYPE_NAME_SIZE];
    text takes = text_fixed(storage, sizeof storage);
    for (int64_t i = 0; i < binding->arity; i++) {
        text_put(&takes, i == 0 ? "" : i + 1 < binding->arity ? ", " : " and ");
        type_write(&takes, function_of(binding)->argument_types[i]);
    }
    return binding_refuse(binding, storage, err);
}

static nock_status bind_user(nock_context *ctx, nock_binding *binding, nock_error *err)
{
    const user_function *function = function_of(binding);
    for (int64_t i = 0; i < binding->arity; i++) {
        if (!promotes(binding->argument_types[i], function->argument_types[i]))
            return refuse(binding, err);
        CHECK(binding_promote(ctx, binding, i, function->argument_types[i], err));
    }
    binding->type = nock_type_retain(function->kernel.result_type);
    binding->elementwise = &function->elementwise;
    return NOCK_OK;
}

/* Registering */

static nock_status check_type(const nock_kernel *kernel, const nock_type *type, nock_error *err)
{
    if (!type)
        return ERROR(NOCK_ERROR_ARGUMENT, "a type of the kernel %s is NULL", kernel->name);
    if (type->family == NOCK_FAMILY_NULL || type_flattened(type) != type)
        return ERROR(NOCK_ERROR_TYPE, "the kernel %s must declare plain values, not %s",
                     kernel->name, TYPE_NAME(type));
    return NOCK_OK;
}

static nock_status check_kernel(const nock_kernel *kernel, nock_error *err)
{
    const char *name = kernel->name ? kernel->name : "";
    if (!*name || (*name >= '0' && *name <= '9') ||
        name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")])
        return ERROR(NOCK_ERROR_ARGUMENT,
                     "a function's name is lower-case letters, digits and underscores, with no "
                     "digit first, not \"%s\"",
                     name);
    if (!kernel->run || (unsigned)kernel->nulls > NOCK_KERNEL_NULLS_VISIBLE)
        return ERROR(NOCK_ERROR_ARGUMENT, "the kernel %s needs `run` and a known `nulls`", name);
    if (!kernel->argument_types || kernel->argument_count < 1 ||
        kernel->argument_count > MOST_ARGUMENTS)
        return ERROR(NOCK_ERROR_ARGUMENT, "the kernel %s must have from 1 to %d arguments", name,
                     MOST_ARGUMENTS);
    if (kernel->doc)
        CHECK(check_name("doc", kernel->doc, (int64_t)strlen(kernel->doc), err));
    for (int64_t i = 0; i < kernel->argument_count; i++)
        CHECK(check_type(kernel, kernel->argument_types[i], err));
    return check_type(kernel, kernel->result_type, err);
}

static elementwise_kernel elementwise_for(const nock_kernel *kernel)
{
    bool propagates = kernel->nulls == NOCK_KERNEL_NULLS_PROPAGATE;
    nock_layout layout = kernel->result_type->layout;
    if (layout == NOCK_LAYOUT_BITS || layout == NOCK_LAYOUT_FIXED)
        return (elementwise_kernel){.run = run_in_place,
                                    .nulls = propagates ? NULLS_PROPAGATE_AND_MORE
                                                        : NULLS_BY_KERNEL_AND_MORE};
    return (elementwise_kernel){.make = run_with_builder,
                                .nulls = propagates ? NULLS_PROPAGATE : NULLS_BY_KERNEL};
}

static user_function *copy_kernel(const nock_kernel *kernel, void *state, nock_error *err)
{
    /* The block is never freed, so it has its own context and is counted against no other. */
    nock_context *ctx;
    if (nock_context_create(NULL, NULL, NULL, &ctx, err) != NOCK_OK)
        return NULL;
    const char *doc = kernel->doc ? kernel->doc : "";
    size_t types_size = kernel->argument_count * sizeof(void *);
    size_t name_size = strlen(kernel->name) + 1;
    size_t doc_size = strlen(doc) + 1;
    user_function *function = memory_allocate_zeroed(
        ctx, (int64_t)(sizeof *function + types_size + name_size + doc_size), err);
    nock_context_release(ctx);
    if (!function)
        return NULL;

    char *strings = (char *)function->argument_types + types_size;
    function->kernel = *kernel;
    function->kernel.name = memcpy(strings, kernel->name, name_size);
    function->kernel.doc = memcpy(strings + name_size, doc, doc_size);
    function->kernel.argument_types = function->argument_types;
    function->kernel.result_type = nock_type_retain(kernel->result_type);
    for (int64_t i = 0; i < kernel->argument_count; i++)
        function->argument_types[i] = nock_type_retain(kernel->argument_types[i]);
    function->state = state;
    function->elementwise = elementwise_for(kernel);
    function->definition = (function_definition){{function->kernel.name, function->kernel.doc},
                                                 NOCK_FUNCTION_ELEMENTWISE,
                                                 (int32_t)kernel->argument_count,
                                                 bind_user};
    return function;
}

nock_status nock_function_register(const nock_kernel *kernel, void *state, nock_error *err)
{
    nock_kernel known = {0};
    if (!kernel || kernel->size < offsetof(nock_kernel, run) + sizeof kernel->run)
        return ERROR(NOCK_ERROR_ARGUMENT, "a kernel's `size` must be sizeof(nock_kernel)");
    callbacks_copy(&known, sizeof known, kernel);
    CHECK(check_kernel(&known, err));
    user_function *function = copy_kernel(&known, state, err);
    if (!function)
        return NOCK_ERROR_MEMORY;

    nock_status status = registry_add(NOCK_ENTRY_FUNCTION, &function->definition.entry, err);
    if (status != NOCK_OK) {
        handles_release(function->argument_types, known.argument_count);
        nock_type_release((nock_type *)known.result_type);
        memory_free(function);
    }
    return status;
}
