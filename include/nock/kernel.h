/* Registering an elementwise function of your own.
 *
 * Its kernel sees short flat columns of exactly the declared types. The library deals with chunks,
 * dictionaries, runs, scalars, other argument types and threads, and the function is called as a
 * built-in one is: by name, and in expressions. */
#ifndef NOCK_KERNEL_H
#define NOCK_KERNEL_H

#include <nock/builder.h>

NOCK_BEGIN_DECLS

typedef enum nock_kernel_nulls {
    NOCK_KERNEL_NULLS_PROPAGATE = 0, /* a null in any argument makes the result null */
    NOCK_KERNEL_NULLS_VISIBLE = 1    /* the kernel decides, with nock_span_is_valid */
} nock_kernel_nulls;

/* Some rows of one call. The library fills it, and it is valid until the kernel returns. */
typedef struct nock_kernel_run {
    size_t size; /* the library's sizeof(nock_kernel_run), which tells the members that it has */
    nock_context *ctx;
    const nock_span *arguments; /* one for each declared type, all of `length` rows */
    int64_t length;             /* at least 1 */
    int64_t first_row;          /* in the whole input; for error messages only */

    /* A flag for each row. Where nulls propagate it is false if an argument is null: those slots
     * hold anything, so they must not be followed or cause an error. Otherwise all start true. */
    bool *valid;

    /* For a fixed-width result: `length` zeroed values, to be written in place; for a boolean one,
     * a `bool` for each row. Clearing a flag of `valid` makes that row null. */
    void *values;

    /* For any other result, and then `values` is NULL: takes exactly `length` rows, with a null
     * where `valid` is false or the result is null. */
    nock_builder *builder;
} nock_kernel_run;

typedef struct nock_kernel {
    size_t size;      /* sizeof(nock_kernel) */
    const char *name; /* lower-case letters, digits and underscores, with no digit first */
    const char *doc;  /* one line, or NULL */

    /* No type here is null, a dictionary, run-end encoded or bool8. An argument of another type of
     * the same sort (numbers, strings and binary, lists, times of one kind) is cast to its declared
     * type. Only floats are rounded by that: any other value that would change fails the call. */
    nock_type *const *argument_types;
    int64_t argument_count; /* from 1 to 1024 */
    const nock_type *result_type;
    nock_kernel_nulls nulls;

    /* Runs on several threads at once, for rows in any order. A row's result must depend on its
     * values alone, since the kernel may run once for each value of a dictionary or a run, used or
     * not. To fail the call, return nock_error_set(err, ...). */
    nock_status (*run)(void *state, const nock_kernel_run *run, nock_error *err);
} nock_kernel;

/* Adds a NOCK_ENTRY_FUNCTION to the registry for the life of the process, from any thread. `kernel`
 * and its strings are copied and its types retained; `state` and the code must stay. A name that
 * is taken is a NOCK_ERROR_ARGUMENT. */
NOCK_FALLIBLE nock_status nock_function_register(const nock_kernel *kernel, void *state,
                                                 nock_error *err);

NOCK_END_DECLS

#endif
