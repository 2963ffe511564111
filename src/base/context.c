/* Making contexts, and their counters and switches. */
#include "base/context.h"

#include <string.h>

#include "base/heap.h"
#include "base/object.h"
#include "base/options.h"
#include "base/pool.h"

#define BUILT_IN_ALLOCATOR                                                                         \
    {                                                                                              \
        sizeof(nock_allocator), heap_allocate, heap_reallocate, heap_free                          \
    }

/* Recursive walks must fit a thread's stack at any nesting that the option allows. */
#define MOST_NESTING 1024

/* With the rest of its block, a record must fit 32-bit offsets. */
#define MOST_RECORD_BYTES (INT64_C(15) << 27)

#define DEFAULT_LIMITS                                                                             \
    {                                                                                              \
        .memory_limit = INT64_MAX, .max_nesting = 64, .max_metadata_bytes = INT64_C(64) << 20,     \
        .max_frame_bytes = INT64_C(2) << 30, .max_record_bytes = INT64_C(256) << 20                \
    }

nock_context default_context = {
    .allocator = BUILT_IN_ALLOCATOR,
    .limits = DEFAULT_LIMITS,
    .handles = 1,
    .balance = 1,
};

typedef struct context_options {
    int64_t threads;
    context_limits limits;
} context_options;

#define COUNT_OPTION(option, member, most)                                                         \
    {                                                                                              \
        .name = option, .type = NOCK_OPTION_INT64, .offset = offsetof(context_options, member),    \
        .min = 1, .max = most                                                                      \
    }

/* All but the first are limits. */
static const nock_option declared_options[] = {
    COUNT_OPTION("threads", threads, INT64_MAX),
    COUNT_OPTION("memory_limit", limits.memory_limit, INT64_MAX),
    COUNT_OPTION("max_nesting", limits.max_nesting, MOST_NESTING),
    COUNT_OPTION("max_metadata_bytes", limits.max_metadata_bytes, INT64_MAX),
    COUNT_OPTION("max_frame_bytes", limits.max_frame_bytes, INT64_MAX),
    COUNT_OPTION("max_record_bytes", limits.max_record_bytes, MOST_RECORD_BYTES),
    {0},
};

nock_status nock_context_create(const nock_allocator *allocator, void *state,
                                const nock_options *options, nock_context **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    context_options chosen = {.limits = DEFAULT_LIMITS};
    nock_allocator source = BUILT_IN_ALLOCATOR;
    *out = NULL;

    if (allocator)
        callbacks_copy(&source, sizeof source, allocator);
    TRY(options_read(options, declared_options, "a context", &chosen, err));
    if (!source.allocate || !source.free)
        FAIL(NOCK_ERROR_ARGUMENT, "an allocator needs `size`, `allocate` and `free`");

    nock_context *ctx = source.allocate(state, sizeof *ctx);
    if (!ctx)
        FAIL(NOCK_ERROR_MEMORY, "out of memory for a context");
    *ctx = (nock_context){.allocator = source,
                          .state = state,
                          .limits = chosen.limits,
                          .threads = chosen.threads,
                          .handles = 1,
                          .balance = 1};
    *out = ctx;
    return NOCK_OK;
done:
    if (source.release)
        source.release(state);
    return status;
}

/* It takes no memory, so that a memory_limit can always be raised again. */
nock_status nock_context_set_limit(nock_context *ctx, const char *name, int64_t value,
                                   nock_error *err)
{
    const nock_option *option = declared_options + 1;
    while (option->name && strcmp(option->name, name) != 0)
        option++;
    if (!option->name)
        return ERROR(NOCK_ERROR_ARGUMENT,
                     "there is no limit \"%s\"; they are memory_limit, max_nesting, "
                     "max_metadata_bytes, max_frame_bytes and max_record_bytes",
                     name);
    if (value < option->min || value > option->max)
        return ERROR(NOCK_ERROR_ARGUMENT, "%s is from %" PRId64 " to %" PRId64 ", not %" PRId64,
                     name, option->min, option->max, value);

    char *limits = (char *)&context_or_default(ctx)->limits;
    memcpy(limits + option->offset - offsetof(context_options, limits), &value, sizeof value);
    return NOCK_OK;
}

void context_settle(nock_context *ctx, int64_t amount)
{
    if (atomic_fetch_sub_explicit(&ctx->balance, amount, memory_order_acq_rel) != amount)
        return;
    nock_allocator allocator = ctx->allocator;
    void *state = ctx->state;
    allocator.free(state, ctx, sizeof *ctx);
    if (allocator.release)
        allocator.release(state);
}

nock_context *nock_context_retain(const nock_context *ctx)
{
    nock_context *kept = (nock_context *)ctx;
    /* A block's context can be taken up again after its last handle went. */
    if (kept && atomic_fetch_add(&kept->handles, 1) == 0)
        atomic_fetch_add(&kept->balance, 1);
    return kept;
}

void nock_context_release(nock_context *ctx)
{
    if (ctx && atomic_fetch_sub(&ctx->handles, 1) == 1)
        context_settle(ctx, 1);
}

int64_t nock_context_threads(const nock_context *ctx)
{
    int64_t threads = atomic_load_explicit(&context_or_default(ctx)->threads, memory_order_relaxed);
    return threads ? threads : pool_default_threads();
}

void nock_context_set_threads(nock_context *ctx, int64_t threads)
{
    context_or_default(ctx)->threads = max_int64(threads, 0);
}

int64_t nock_context_bytes_in_use(const nock_context *ctx)
{
    return context_or_default(ctx)->balance - 1;
}

int64_t nock_context_peak_bytes(const nock_context *ctx)
{
    return context_or_default(ctx)->peak;
}

void nock_context_set_cancelled(nock_context *ctx, bool cancelled)
{
    context_or_default(ctx)->cancelled = cancelled;
}

nock_status context_check_cancelled(const nock_context *ctx, nock_error *err)
{
    if (atomic_load_explicit(&context_or_default(ctx)->cancelled, memory_order_relaxed))
        return ERROR(NOCK_ERROR_CANCELLED, "cancelled");
    return NOCK_OK;
}
