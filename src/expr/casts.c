/* cast(x as type) and x::type. */
#include "expr/binder.h"

nock_status bind_type(const scope *in, const syntax *node, nock_type **out, nock_error *err)
{
    nock_status status =
        nock_type_parse(in->ctx, node->text, (int64_t)strlen(node->text), out, err);
    if (status != NOCK_OK && status != NOCK_ERROR_MEMORY)
        status = NOCK_ERROR_ARGUMENT;
    CHECK(point_at(node->at, status, err));
    return hold(in, *out, err);
}

/* SQL rounds a number that is too fine for its new type, where Arrow's cast refuses it. */
static nock_status round_to_fit(const scope *in, place at, const nock_type *to, int64_t *step,
                                nock_error *err)
{
    const nock_type *from = value_type(in, *step);
    nock_options *options = NULL;
    nock_type *roomier = NULL;

    if (from->family == NOCK_FAMILY_FLOAT && type_is_integer(to))
        return ADD_CALL(at, step, "round", *step);
    if (from->family != NOCK_FAMILY_DECIMAL || from->scale <= to->scale ||
        (to->family != NOCK_FAMILY_DECIMAL && !type_is_integer(to)))
        return NOCK_OK;

    /* 9.99 rounds to a number with one more digit. */
    int64_t digits =
        min_int64(max_int64(from->precision, from->scale) + 1, decimal_max_precision(32));
    nock_type_id id = digits > decimal_max_precision(from->width) ? NOCK_TYPE_DECIMAL256 : from->id;
    CHECK(nock_type_decimal(in->ctx, id, (int32_t)digits, from->scale, &roomier, err));
    CHECK(hold(in, roomier, err));
    CHECK(add_cast(in, at, roomier, step, err));
    CHECK(held_options(in, &options, err));
    CHECK(nock_options_set_int64(options, "ndigits", to->scale, err));
    CHECK(nock_options_set_string(options, "round_mode", "half_towards_infinity", err));
    return add_call(in, at, "round", step, 1, options, step, err);
}

nock_status bind_cast(const scope *in, const syntax *node, int64_t *step, nock_error *err)
{
    const syntax *value = node->operands;
    nock_type *type = NULL;

    CHECK(bind_type(in, node, &type, err));
    if (value->kind == SYNTAX_STRING && type->family == NOCK_FAMILY_INTERVAL) {
        syntax words = *value;
        words.kind = SYNTAX_INTERVAL;
        CHECK(bind_literal(in, &words, type, step, err));
    } else if (syntax_is_literal(value) && !type_is_bytes(type_decoded(type))) {
        CHECK(bind_literal(in, value, type, step, err));
    } else {
        CHECK(bind_node(in, value, step, err));
    }
    const nock_type *from = value_type(in, *step);
    if (from->family == NOCK_FAMILY_TIMESTAMP && from->timezone &&
        type->family == NOCK_FAMILY_TIMESTAMP && !type->timezone)
        CHECK(ADD_CALL(node->whole, step, "local_timestamp", *step));
    CHECK(round_to_fit(in, node->whole, type, step, err));
    return add_cast(in, node->whole, type, step, err);
}
