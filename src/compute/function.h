/* What a function declares, and what its kernel sees.
 *
 * A function's `bind` looks at the flat types of the arguments, and sets the result type and a
 * kernel of the function's kind. The executors then hand that kernel flat spans: never a chunk
 * boundary, a dictionary, a run or a bool8. */
#ifndef NOCK_COMPUTE_FUNCTION_H
#define NOCK_COMPUTE_FUNCTION_H

#include <nock/compute.h>

#include "base/registry.h"
#include "core/datum.h"
#include "core/span.h"

/* Few enough that an executor keeps a list of them on the stack. */
#define MOST_ARGUMENTS 1024
#define STACK_LIST(type, count) ((type *)__builtin_alloca(sizeof(type) * (size_t)((count) + 1)))

/* From 1 to TASK_ROWS rows for an elementwise kernel. A scalar operand is a span of one row, and at
 * least one operand is not a scalar. Runs of one call may go on at once, on any thread. */
typedef struct kernel_run {
    nock_context *ctx;
    const nock_binding *binding;
    nock_span *operands; /* of the binding's flat types */
    const bool *is_scalar;
    int64_t length;
    int64_t first_row; /* in the whole input, for error messages */
    /* Where the executor finds the nulls: the rows with no null operand. A fault in any other row
     * must not surface, and its views must not be followed. */
    bits valid;
    uint8_t *values;   /* for `run`: where row 0's result goes; every slot must be written */
    uint8_t *validity; /* for `run`: see null_policy */
    bool streams;      /* for `run`: the whole result is so large that simd's `stream` pays */
} kernel_run;

typedef enum null_policy {
    /* A null operand gives a null, and the executor sees to it. A scalar operand is never null, and
     * no operand is of the null type. */
    NULLS_PROPAGATE,
    /* The same, and `validity` holds a copy of `valid` in which the kernel may clear more bits. */
    NULLS_PROPAGATE_AND_MORE,
    /* The kernel writes `validity`, which is NULL if no operand can hold a null. */
    NULLS_BY_KERNEL,
    /* The same, and `validity` is always there. */
    NULLS_BY_KERNEL_AND_MORE,
    NULLS_NEVER
} null_policy;

/* Has one of `run` and `make`. */
typedef struct elementwise_kernel {
    /* For a boolean or fixed-width result, which the executor allocates. */
    nock_status (*run)(const kernel_run *run, nock_error *err);
    null_policy nulls;
    bool keeps_encoding; /* wants its operands as they are, not flat */
    /* For any other result: makes an array of the run's rows. Where nulls propagate it must be a
     * new array at offset 0, to which the executor adds them. If chunks will do, a run that ends in
     * NOCK_ERROR_OVERFLOW is tried again in halves. */
    nock_status (*make)(const kernel_run *run, nock_array **out, nock_error *err);
    /* `make` gets whole chunks, not blocks: it shares their memory, or spreads its own work. */
    bool takes_whole_chunks;
    /* Optional: tried first on whole chunks of more than one block, if no column is encoded or has
     * to be promoted. It makes their result, nulls too, or leaves `*out` NULL. */
    nock_status (*shortcut)(const kernel_run *run, nock_array **out, nock_error *err);
} elementwise_kernel;

/* In compute/aggregate.h. */
typedef struct aggregate_kernel aggregate_kernel;

/* Sees its arguments whole, as the caller gave them. */
typedef nock_status (*vector_kernel)(nock_context *ctx, const nock_binding *binding,
                                     nock_datum *const *arguments, nock_datum **out,
                                     nock_error *err);

#define AT_LEAST(count) (-1 - (count))

typedef struct function_definition {
    nock_entry entry;
    nock_function_kind kind;
    int32_t arity; /* a count, or AT_LEAST(count) */
    nock_status (*bind)(nock_context *ctx, nock_binding *binding, nock_error *err);
    int variant; /* tells apart the functions that share a `bind` */
} function_definition;

#define MOST_OPTION_BYTES 128

struct nock_binding {
    object object;
    const function_definition *function;
    int64_t arity;
    nock_type **argument_types;
    const nock_type **flat_types; /* what the kernel sees: flattened, then promoted */
    nock_binding **promotions;    /* for each argument, a cast or NULL */
    const nock_options *given; /* as the caller set them, or NULL; lives as long as the binding */
    _Alignas(8) char options[MOST_OPTION_BYTES]; /* the struct that they fill, from zeros */
    nock_type *type;                             /* owned */
    void *state; /* an optional counted object that `bind` prepares; read-only afterwards */
    bool may_make_invalid_text; /* the caller waived the check of UTF-8 */
    union {
        const elementwise_kernel *elementwise;
        const aggregate_kernel *aggregate;
        vector_kernel vector;
    };
};

/* nock_function_bind for a definition that need not be registered. It takes `count` arguments. */
NOCK_MUST_CHECK nock_status binding_create(nock_context *ctx, const function_definition *function,
                                           nock_type *const *types, int64_t count,
                                           const nock_options *options, nock_binding **out,
                                           nock_error *err);

/* The NOCK_ERROR_TYPE for a `bind` that has no kernel. `takes` says what the function needs. */
nock_status binding_refuse(const nock_binding *binding, const char *takes, nock_error *err);

/* For the `bind` of an elementwise function: has the executor cast an argument to `type`, safely
 * and a block at a time. Does nothing if it has that type. */
NOCK_MUST_CHECK nock_status binding_promote(nock_context *ctx, nock_binding *binding, int64_t index,
                                            const nock_type *type, nock_error *err);

/* Runs an elementwise binding of one argument on a span of that type. */
NOCK_MUST_CHECK nock_status binding_call_span(nock_context *ctx, const nock_binding *binding,
                                              const nock_span *rows, nock_array **out,
                                              nock_error *err);

/* The two executors. */
NOCK_MUST_CHECK nock_status run_elementwise(nock_context *ctx, const nock_binding *binding,
                                            nock_datum *const *arguments, nock_datum **out,
                                            nock_error *err);
NOCK_MUST_CHECK nock_status run_aggregate(nock_context *ctx, const nock_binding *binding,
                                          nock_datum *const *arguments, nock_datum **out,
                                          nock_error *err);

/* Checks of arguments. A column is anything but a batch or a table; rows, anything but a scalar. */
NOCK_MUST_CHECK nock_status expect_bound_type(const nock_binding *binding, int64_t index,
                                              const nock_datum *argument, nock_error *err);
NOCK_MUST_CHECK nock_status expect_column(const nock_binding *binding, const nock_datum *argument,
                                          nock_error *err);
NOCK_MUST_CHECK nock_status expect_rows(const nock_binding *binding, const nock_datum *argument,
                                        nock_error *err);
NOCK_MUST_CHECK nock_status expect_same_length(const nock_binding *binding, int64_t a, int64_t b,
                                               nock_error *err);

#endif
