/* Adding constants, calls and guards to the program that is being bound. */
#include "expr/binder.h"
#include "expr/literal.h"

nock_status hold(const scope *in, void *handle, nock_error *err)
{
    return handles_push(in->ctx, in->held, handle, err);
}

nock_status held_options(const scope *in, nock_options **out, nock_error *err)
{
    CHECK(nock_options_create(in->ctx, out, err));
    return hold(in, *out, err);
}

nock_status add_constant(const scope *in, nock_scalar *value, int64_t *step, nock_error *err)
{
    nock_status status = program_add_constant(in->ctx, in->target, value, step, err);
    nock_scalar_release(value);
    return status;
}

nock_status add_text(const scope *in, const char *string, int64_t *step, nock_error *err)
{
    nock_scalar *value = NULL;
    CHECK(nock_scalar_from_string(in->ctx, string, &value, err));
    return add_constant(in, value, step, err);
}

nock_status add_null(const scope *in, const nock_type *type, int64_t *step, nock_error *err)
{
    nock_scalar *value = NULL;
    CHECK(nock_scalar_null(in->ctx, type, &value, err));
    return add_constant(in, value, step, err);
}

nock_status add_call(const scope *in, place at, const char *name, const int64_t *steps,
                     int64_t count, const nock_options *options, int64_t *step, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = in->ctx;
    nock_type **types = NULL;
    nock_binding *binding = NULL;

    TRY(ALLOCATE(types, count));
    for (int64_t i = 0; i < count; i++)
        types[i] = program_step_type(in->target, steps[i]);
    TRY(point_at(at, nock_function_bind(ctx, name, types, count, options, &binding, err), err));
    TRY(program_add_call(ctx, in->target, binding, (call_site){at, in->guard}, steps, count, step,
                         err));
done:
    nock_binding_release(binding);
    memory_free(types);
    return status;
}

nock_status add_call_with(const scope *in, place at, const char *name, const char *option,
                          const char *value, int64_t *step, nock_error *err)
{
    nock_options *options = NULL;
    CHECK(held_options(in, &options, err));
    CHECK(nock_options_set_string(options, option, value, err));
    return add_call(in, at, name, step, 1, options, step, err);
}

nock_status add_cast(const scope *in, place at, const nock_type *type, int64_t *step,
                     nock_error *err)
{
    nock_options *options = NULL;
    if (nock_type_equals(program_step_type(in->target, *step), type, false))
        return NOCK_OK;
    CHECK(held_options(in, &options, err));
    CHECK(nock_options_set_type(options, "target_type", type, err));
    if (type->family == NOCK_FAMILY_FLOAT)
        CHECK(nock_options_set_bool(options, "allow_float_truncate", true, err));
    return add_call(in, at, "cast", step, 1, options, step, err);
}

nock_status add_join(const scope *in, place at, const char *function, int64_t next, int64_t *so_far,
                     nock_error *err)
{
    if (*so_far != UNBOUND)
        return ADD_CALL(at, so_far, function, *so_far, next);
    *so_far = next;
    return NOCK_OK;
}

nock_status add_guard(scope *in, int64_t step, int passes, nock_error *err)
{
    guard added = {in->guard, step, passes};
    return program_add_guard(in->ctx, in->target, added, &in->guard, err);
}

nock_status bind_literal(const scope *in, const syntax *node, const nock_type *beside,
                         int64_t *step, nock_error *err)
{
    nock_scalar *value = NULL;
    CHECK(point_at(node->at, literal_value(in->ctx, node, beside, &value, err), err));
    return add_constant(in, value, step, err);
}

nock_status bind_operand(const scope *in, const syntax *node, operand *out, nock_error *err)
{
    *out = (operand){node, UNBOUND};
    return syntax_is_literal(node) ? NOCK_OK : bind_node(in, node, &out->step, err);
}
