/* Comparisons and logic, where null means unknown. */
#include <math.h>

#include <nock/builder.h>

#include "expr/binder.h"
#include "expr/literal.h"

/* Binds `literal` to suit `other`, unless it is bound. */
static nock_status settle(const scope *in, operand *literal, const operand *other, nock_error *err)
{
    if (literal->step != UNBOUND)
        return NOCK_OK;
    const nock_type *beside = other->step == UNBOUND ? NULL : value_type(in, other->step);
    return bind_literal(in, literal->node, beside, &literal->step, err);
}

static nock_status settle_pair(const scope *in, operand *left, operand *right, nock_error *err)
{
    /* Of two literals, a string or a null is the one that adapts. */
    if (left->node->kind == SYNTAX_STRING || left->node->kind == SYNTAX_NULL)
        CHECK(settle(in, right, left, err));
    CHECK(settle(in, left, right, err));
    return settle(in, right, left, err);
}

static nock_status compare_pair(const scope *in, const char *function, operand left, operand right,
                                int64_t *step, nock_error *err)
{
    place at = right.node->whole;
    const nock_type *left_type = value_type(in, left.step);
    const nock_type *right_type = value_type(in, right.step);
    int64_t steps[] = {left.step, right.step};

    CHECK(share_zone(in, at, steps, err));
    nock_status status = add_call(in, at, function, steps, 2, NULL, step, err);
    if (status != NOCK_ERROR_TYPE || nock_type_equals(left_type, right_type, false))
        return status;

    /* 2013-06-01 is a subtraction. */
    bool is_number = right.node->kind == SYNTAX_NUMBER ||
                     (right.node->kind == SYNTAX_ARITHMETIC && is_number_family(right_type) &&
                      right.node->operands->kind == SYNTAX_NUMBER);
    bool wants_quotes = is_number && left_type->family >= NOCK_FAMILY_DATE &&
                        left_type->family <= NOCK_FAMILY_STRING;
    return MISTAKE(at, NOCK_ERROR_TYPE, "cannot compare %s with %s%s", TYPE_NAME(left_type),
                   is_number ? "a number" : TYPE_NAME(right_type),
                   wants_quotes ? "; write the value as it is shown, in single quotes" : "");
}

nock_status add_comparison(const scope *in, const char *function, operand left,
                           const syntax *right_node, int64_t *step, nock_error *err)
{
    operand right;
    CHECK(bind_operand(in, right_node, &right, err));
    CHECK(settle_pair(in, &left, &right, err));
    return compare_pair(in, function, left, right, step, err);
}

nock_status bind_comparison(const scope *in, const syntax *node, int64_t *step, nock_error *err)
{
    operand left;
    CHECK(bind_operand(in, node->operands, &left, err));
    return add_comparison(in, node->text, left, node->operands->next, step, err);
}

/* Joins a test of each of two steps. */
static nock_status test_both(const scope *in, place at, const char *test, const char *join,
                             operand left, operand right, int64_t *step, nock_error *err)
{
    CHECK(ADD_CALL(at, &left.step, test, left.step));
    CHECK(ADD_CALL(at, &right.step, test, right.step));
    return ADD_CALL(at, step, join, left.step, right.step);
}

nock_status bind_distinct(const scope *in, const syntax *node, int64_t *step, nock_error *err)
{
    operand left;
    operand right;
    int64_t other = UNBOUND;

    CHECK(bind_operand(in, node->operands, &left, err));
    CHECK(bind_operand(in, node->operands->next, &right, err));
    CHECK(settle_pair(in, &left, &right, err));
    CHECK(compare_pair(in, "not_equal", left, right, step, err));
    if (value_type(in, left.step)->family == NOCK_FAMILY_FLOAT &&
        value_type(in, right.step)->family == NOCK_FAMILY_FLOAT) {
        CHECK(test_both(in, node->whole, "is_nan", "and", left, right, &other, err));
        CHECK(ADD_CALL(node->whole, step, "and_not", *step, other));
    }
    CHECK(test_both(in, node->whole, "is_null", "xor", left, right, &other, err));
    return ADD_CALL(node->whole, step, "coalesce", *step, other);
}

nock_status bind_between(const scope *in, const syntax *node, int64_t *step, nock_error *err)
{
    const syntax *low = node->operands->next;
    operand subject;
    int64_t below = UNBOUND;

    CHECK(bind_operand(in, node->operands, &subject, err));
    CHECK(add_comparison(in, "greater_equal", subject, low, step, err));
    CHECK(add_comparison(in, "less_equal", subject, low->next, &below, err));
    return add_join(in, node->at, "and_kleene", below, step, err);
}

/* Adds a candidate to the set, if it is a literal that a look-up finds exactly where "=" would. */
static nock_status offer_to_set(const scope *in, nock_builder *set, const syntax *candidate,
                                bool *is_taken, nock_error *err)
{
    const nock_type *type = nock_builder_type(set);
    nock_scalar *value = NULL;
    *is_taken = false;
    if (!syntax_is_literal(candidate))
        return NOCK_OK;
    CHECK(point_at(candidate->at, literal_value(in->ctx, candidate, type, &value, err), err));

    nock_span span = nock_scalar_span(value);
    *is_taken = nock_scalar_is_valid(value) && nock_type_equals(span.type, type, false) &&
                !(span.family == NOCK_FAMILY_FLOAT && isnan(nock_span_float(&span, 0)));
    nock_status status = *is_taken ? nock_builder_append_span(set, &span, err) : NOCK_OK;
    nock_scalar_release(value);
    return status;
}

/* is_in is false for a null, which SQL wants unknown. */
static nock_status look_up(const scope *in, place at, int64_t subject, nock_builder *set,
                           int64_t *step, nock_error *err)
{
    nock_array *values = NULL;
    nock_options *options = NULL;
    int64_t known = UNBOUND;

    CHECK(nock_builder_finish(set, &values, err));
    CHECK(hold(in, values, err));
    CHECK(held_options(in, &options, err));
    CHECK(nock_options_set_datum(options, "value_set", nock_array_datum(values), err));
    CHECK(add_call(in, at, "is_in", &subject, 1, options, step, err));
    CHECK(ADD_CALL(at, &known, "true_unless_null", subject));
    return ADD_CALL(at, step, "and", *step, known);
}

nock_status bind_in(const scope *in, const syntax *node, int64_t *step, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_builder *set = NULL;
    int64_t found = UNBOUND;
    operand subject;

    TRY(bind_operand(in, node->operands, &subject, err));
    if (subject.step != UNBOUND)
        TRY(nock_builder_create(in->ctx, value_type(in, subject.step), &set, err));

    *step = UNBOUND;
    for (const syntax *candidate = node->operands->next; candidate; candidate = candidate->next) {
        bool is_taken = false;
        if (set)
            TRY(offer_to_set(in, set, candidate, &is_taken, err));
        if (is_taken)
            continue;
        TRY(add_comparison(in, "equal", subject, candidate, &found, err));
        TRY(add_join(in, node->at, "or_kleene", found, step, err));
    }
    if (set && nock_builder_length(set) > 0) {
        TRY(look_up(in, node->whole, subject.step, set, &found, err));
        TRY(add_join(in, node->at, "or_kleene", found, step, err));
    }
done:
    nock_builder_release(set);
    return status;
}

/* Each operand is guarded by those before it, as in `b <> 0 and a / b > 1`. */
nock_status bind_logic(const scope *in, const syntax *node, int64_t *step, nock_error *err)
{
    CHECK(bind_condition(in, node->operands, step, err));
    for (const syntax *link = node->operands->next; link; link = link->next) {
        bool is_and = strcmp(link->joined_by, "and_kleene") == 0;
        scope undecided = *in;
        int64_t next = UNBOUND;
        CHECK(add_guard(&undecided, *step, IS_NULL | (is_and ? IS_TRUE : IS_FALSE), err));
        CHECK(bind_condition(&undecided, link, &next, err));
        CHECK(add_join(in, link->whole, link->joined_by, next, step, err));
    }
    return NOCK_OK;
}

nock_status bind_not(const scope *in, const syntax *node, int64_t *step, nock_error *err)
{
    CHECK(bind_condition(in, node->operands, step, err));
    return ADD_CALL(node->whole, step, "invert", *step);
}
