/* Handing each kind of syntax to what binds it. */
#include "expr/binder.h"

nock_status bind_condition(const scope *in, const syntax *node, int64_t *step, nock_error *err)
{
    const nock_type *plain = nock_type_simple(NOCK_TYPE_BOOL);
    CHECK(bind_node(in, node, step, err));

    const nock_type *type = value_type(in, *step);
    if (type->family == NOCK_FAMILY_NULL)
        return add_null(in, plain, step, err);
    if (type->family != NOCK_FAMILY_BOOL && !type_is_extension(type, "arrow.bool8"))
        return MISTAKE(node->whole, NOCK_ERROR_TYPE,
                       "expected a condition that is true or false, but this is %s",
                       TYPE_NAME(type));
    if (program_step_type(in->target, *step)->id == NOCK_TYPE_BOOL)
        return NOCK_OK;
    /* `x and x` is x without its encoding. */
    return ADD_CALL(node->whole, step, "and_kleene", *step, *step);
}

nock_status bind_node(const scope *in, const syntax *node, int64_t *step, nock_error *err)
{
    CHECK(bind_known(in, node, step, err));
    if (*step != UNBOUND)
        return NOCK_OK;
    CHECK(refuse_quoted_subject(in, node, err));

    switch (node->kind) {
    case SYNTAX_NULL:
    case SYNTAX_BOOL:
    case SYNTAX_NUMBER:
    case SYNTAX_STRING:
    case SYNTAX_DATE:
    case SYNTAX_TIME:
    case SYNTAX_TIMESTAMP:
    case SYNTAX_INTERVAL:
        return bind_literal(in, node, NULL, step, err);
    case SYNTAX_COLUMN:
        return bind_column(in, node, step, err);
    case SYNTAX_PARAMETER:
        return bind_parameter(in, node, step, err);
    case SYNTAX_FIELD:
        return bind_field(in, node, step, err);
    case SYNTAX_CALL:
        return bind_call(in, node, step, err);
    case SYNTAX_CAST:
        return bind_cast(in, node, step, err);
    case SYNTAX_CASE:
    case SYNTAX_CASE_OF:
        return bind_case(in, node, step, err);
    case SYNTAX_NOT:
        return bind_not(in, node, step, err);
    case SYNTAX_NEGATIVE:
        return bind_negative(in, node, step, err);
    case SYNTAX_COMPARISON:
        return bind_comparison(in, node, step, err);
    case SYNTAX_DISTINCT:
        return bind_distinct(in, node, step, err);
    case SYNTAX_LIKE:
        return bind_like(in, node, step, err);
    case SYNTAX_BETWEEN:
        return bind_between(in, node, step, err);
    case SYNTAX_IN:
        return bind_in(in, node, step, err);
    case SYNTAX_LOGIC:
        return bind_logic(in, node, step, err);
    case SYNTAX_CONCATENATION:
        return bind_concatenation(in, node, step, err);
    case SYNTAX_ARITHMETIC:
        return bind_arithmetic(in, node, step, err);
    case SYNTAX_LIST:
        return MISTAKE(node->whole, NOCK_ERROR_ARGUMENT,
                       "a list in square brackets is only for an option of a function");
    case SYNTAX_STAR:
        break;
    }
    return MISTAKE(node->at, NOCK_ERROR_ARGUMENT,
                   "\"*\" has a meaning only in count(*) and in the list to select");
}
