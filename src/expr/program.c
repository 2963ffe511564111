/* Building a program. */
#include "core/datum.h"
#include "expr/program_steps.h"

/* The `last_use` of a step whose value is an output. */
#define KEPT INT64_MAX

static bool is_input(const program_step *step)
{
    return !step->binding && !step->constant;
}

static nock_status add_step(nock_context *ctx, program *self, program_step added, int64_t *step,
                            nock_error *err)
{
    *step = self->steps.count;
    CHECK(vector_append(ctx, &self->steps, &added, 1, sizeof added, err));
    nock_type_retain(added.type);
    nock_binding_retain(added.binding);
    nock_scalar_retain(added.constant);
    return NOCK_OK;
}

nock_status program_add_input(nock_context *ctx, program *self, int64_t column,
                              const nock_type *type, int64_t *step, nock_error *err)
{
    program_step added = {.type = (nock_type *)type, .column = column};
    return add_step(ctx, self, added, step, err);
}

nock_status program_add_constant(nock_context *ctx, program *self, const nock_scalar *value,
                                 int64_t *step, nock_error *err)
{
    program_step added = {.type = nock_scalar_type(value), .constant = (nock_scalar *)value};
    return add_step(ctx, self, added, step, err);
}

nock_status program_add_call(nock_context *ctx, program *self, const nock_binding *binding,
                             call_site site, const int64_t *arguments, int64_t count, int64_t *step,
                             nock_error *err)
{
    program_step added = {.type = nock_binding_type(binding),
                          .binding = (nock_binding *)binding,
                          .first_argument = self->arguments.count,
                          .arity = count,
                          .site = site};

    CHECK(vector_append(ctx, &self->arguments, arguments, count, sizeof *arguments, err));
    for (int64_t i = 0; i < count; i++) {
        program_step *argument = step_at(self, arguments[i]);
        argument->last_use = max_int64(argument->last_use, self->steps.count);
    }
    self->max_arity = max_int64(self->max_arity, count);
    return add_step(ctx, self, added, step, err);
}

nock_status program_add_guard(nock_context *ctx, program *self, guard added, int64_t *number,
                              nock_error *err)
{
    CHECK(vector_append(ctx, &self->guards, &added, 1, sizeof added, err));
    *number = self->guards.count;
    return NOCK_OK;
}

nock_status program_add_output(nock_context *ctx, program *self, int64_t step, nock_error *err)
{
    step_at(self, step)->last_use = KEPT;
    return vector_append(ctx, &self->outputs, &step, 1, sizeof step, err);
}

nock_type *program_step_type(const program *self, int64_t step)
{
    return step_at(self, step)->type;
}

nock_type *program_output_type(const program *self, int64_t output)
{
    return program_step_type(self, ((const int64_t *)self->outputs.items)[output]);
}

int64_t program_step_column(const program *self, int64_t step)
{
    return is_input(step_at(self, step)) ? step_at(self, step)->column : -1;
}

bool program_only_selects(const program *self)
{
    for (int64_t step = 0; step < self->steps.count; step++) {
        if (!is_input(step_at(self, step)))
            return false;
    }
    return true;
}

bool program_computes_on_dictionary(const program *self)
{
    const int64_t *arguments = self->arguments.items;
    for (int64_t i = 0; i < self->arguments.count; i++) {
        if (step_at(self, arguments[i])->type->layout == NOCK_LAYOUT_DICTIONARY)
            return true;
    }
    return false;
}

void program_mark_inputs(const program *self, bool *used)
{
    for (int64_t i = 0; i < self->steps.count; i++) {
        if (is_input(step_at(self, i)))
            used[step_at(self, i)->column] = true;
    }
}

void program_renumber_inputs(program *self, const int64_t *positions)
{
    for (int64_t i = 0; i < self->steps.count; i++) {
        program_step *step = step_at(self, i);
        if (is_input(step))
            step->column = positions[step->column];
    }
}

nock_status program_copy(nock_context *ctx, const program *self, program *out, nock_error *err)
{
    for (int64_t i = 0, step; i < self->steps.count; i++)
        CHECK(add_step(ctx, out, *step_at(self, i), &step, err));
    out->max_arity = self->max_arity;
    CHECK(vector_append(ctx, &out->arguments, self->arguments.items, self->arguments.count,
                        sizeof(int64_t), err));
    return vector_append(ctx, &out->outputs, self->outputs.items, self->outputs.count,
                         sizeof(int64_t), err);
}

void program_clear(program *self)
{
    for (int64_t i = 0; i < self->steps.count; i++) {
        program_step *step = step_at(self, i);
        nock_type_release(step->type);
        nock_binding_release(step->binding);
        nock_scalar_release(step->constant);
    }
    vector_clear(&self->steps);
    vector_clear(&self->arguments);
    vector_clear(&self->outputs);
    vector_clear(&self->guards);
}
