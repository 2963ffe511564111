/* Bound expressions as a flat list of steps, each using only earlier ones. Running it takes no
 * recursion and changes nothing in it, so any number of threads may run one program. */
#ifndef NOCK_EXPR_PROGRAM_H
#define NOCK_EXPR_PROGRAM_H

#include <nock/compute.h>

#include "base/vector.h"
#include "expr/source.h"

/* What a step's value may be in a row. A value that is not a boolean counts as true. */
enum { IS_FALSE = 1, IS_TRUE = 2, IS_NULL = 4 };

/* The rows in which a value is used, as those of one branch of a `case`. A fault in any other row
 * does not surface. Guards are numbered from 1, and 0 lets every row pass. */
typedef struct guard {
    int64_t outer; /* a guard that the rows must pass too */
    int64_t step;  /* whose value must be used by some step after those that it guards */
    int passes;
} guard;

typedef struct call_site {
    place at; /* for messages; its source must outlive the program */
    int64_t guard;
} call_site;

/* Start as {0}. Inputs are numbered like the columns of the batches that it will run on. */
typedef struct program {
    vector steps;
    vector arguments; /* int64_t steps, those of each call side by side */
    vector outputs;   /* int64_t steps */
    vector guards;
    int64_t max_arity;
} program;

/* Each adds a step, which retains what it is given, and sets `*step` to its number. */
NOCK_MUST_CHECK nock_status program_add_input(nock_context *ctx, program *self, int64_t column,
                                              const nock_type *type, int64_t *step,
                                              nock_error *err);
NOCK_MUST_CHECK nock_status program_add_constant(nock_context *ctx, program *self,
                                                 const nock_scalar *value, int64_t *step,
                                                 nock_error *err);
NOCK_MUST_CHECK nock_status program_add_call(nock_context *ctx, program *self,
                                             const nock_binding *binding, call_site site,
                                             const int64_t *arguments, int64_t count, int64_t *step,
                                             nock_error *err);

NOCK_MUST_CHECK nock_status program_add_guard(nock_context *ctx, program *self, guard added,
                                              int64_t *number, nock_error *err);

/* Makes a step's value the next output. */
NOCK_MUST_CHECK nock_status program_add_output(nock_context *ctx, program *self, int64_t step,
                                               nock_error *err);

nock_type *program_step_type(const program *self, int64_t step);
nock_type *program_output_type(const program *self, int64_t output);

/* The column of an input; -1 for any other step. */
int64_t program_step_column(const program *self, int64_t step);

/* Whether every step is an input. */
bool program_only_selects(const program *self);

/* Whether some call has a dictionary as an argument. */
bool program_computes_on_dictionary(const program *self);

/* Sets `used[column]` for each input. */
void program_mark_inputs(const program *self, bool *used);

/* Turns each input `column` into `positions[column]`. */
void program_renumber_inputs(program *self, const int64_t *positions);

/* Sets each of `outputs`, which start as NULL, to an array of `length` rows. The caller releases
 * them, after a failure too. */
NOCK_MUST_CHECK nock_status program_run(nock_context *ctx, const program *self,
                                        nock_array *const *columns, int64_t length,
                                        nock_array **outputs, nock_error *err);

/* Fills `out`, which starts as {0}, with the steps and the outputs. The copy cannot be run: it has
 * no guards, and does not keep the source of its places. Clear it after a failure too. */
NOCK_MUST_CHECK nock_status program_copy(nock_context *ctx, const program *self, program *out,
                                         nock_error *err);

void program_clear(program *self);

#endif
