/* What each kind of call may give, from the sorts and bounds of its arguments. */
#include "compute/flatten.h"
#include "compute/kernels/compare/compare.h"
#include "core/compare/rows.h"
#include "expr/hint_estimate.h"

/* Past this many values in a zone's range, a Bloom filter all but surely claims one. */
#define MOST_PROBES 1024

/* The outcomes in a group of four truths, for an argument of any of `sorts`. */
static int look_up_truths(const char *truths, int sorts)
{
    int outcomes = 0;
    for (int i = 0; i < 4; i++) {
        if (sorts >> i & 1)
            outcomes |= truths[i] == 'F'   ? IS_FALSE
                        : truths[i] == 'T' ? IS_TRUE
                        : truths[i] == 'N' ? IS_NULL
                                           : IS_VALUE;
    }
    return outcomes;
}

static void estimate_logic(const trial *run, const char *truths, const estimate *a,
                           const estimate *b, estimate *out)
{
    for (int64_t zone = 0; zone < run->zones->count; zone++) {
        int outcomes = b ? 0 : look_up_truths(truths, a->holds[zone]);
        for (int64_t i = 0; b && i < 3; i++) {
            if (a->holds[zone] >> i & 1)
                outcomes |= look_up_truths(truths + 4 * i, b->holds[zone]);
        }
        out->holds[zone] = (uint8_t)outcomes;
    }
}

/* Clears `outcomes` in each zone where `function` is true of two bounds. */
static nock_status rule_out(const trial *run, const char *function, nock_datum *a, nock_datum *b,
                            int outcomes, uint8_t *possible, nock_error *err)
{
    nock_datum *truths = NULL;
    if (!a || !b)
        return NOCK_OK;
    CHECK(forgive(
        nock_function_call(run->ctx, function, (nock_datum *[]){a, b}, 2, NULL, &truths, err)));
    for (int64_t zone = 0; zone < run->zones->count; zone++) {
        if (sort_at(truths, zone) == IS_TRUE)
            possible[zone] &= (uint8_t)~outcomes;
    }
    nock_datum_release(truths);
    return NOCK_OK;
}

static nock_status probe_equal(const trial *run, const estimate *subject, const estimate *value,
                               int64_t zone, bool *found, nock_error *err)
{
    nock_span span;
    int64_t row;
    if (!subject->column || !run->zones->probe || !value->exact ||
        !find_bound(value->low, zone, &span, &row))
        return NOCK_OK;
    span = nock_span_slice(&span, row, 1);
    return run->zones->probe(run->zones->state, subject->column, zone, &span, found, err);
}

/* `wanted` are the orders of two values for which the comparison is true. */
static nock_status estimate_comparison(const trial *run, int wanted, const estimate *a,
                                       const estimate *b, estimate *out, nock_error *err)
{
    uint8_t *orders = out->holds;
    memset(orders, IS_LESS | IS_EQUAL | IS_GREATER, run->zones->count);
    CHECK(rule_out(run, "greater_equal", a->low, b->high, IS_LESS, orders, err));
    CHECK(rule_out(run, "less_equal", a->high, b->low, IS_GREATER, orders, err));
    CHECK(rule_out(run, "greater", a->low, b->high, IS_EQUAL, orders, err));
    CHECK(rule_out(run, "less", a->high, b->low, IS_EQUAL, orders, err));

    for (int64_t zone = 0; zone < run->zones->count; zone++) {
        int left = a->holds[zone];
        int right = b->holds[zone];
        int possible = left & IS_VALUE && right & IS_VALUE ? orders[zone] : 0;
        if (wanted == IS_EQUAL && possible & IS_EQUAL) {
            bool found = true;
            CHECK(probe_equal(run, a, b, zone, &found, err));
            CHECK(probe_equal(run, b, a, zone, &found, err));
            possible = found ? possible : IS_LESS;
        }
        if ((left | right) & IS_NAN && left != IS_NULL && right != IS_NULL)
            possible |= IS_UNORDERED;
        out->holds[zone] = (possible & wanted ? IS_TRUE : 0) | (possible & ~wanted ? IS_FALSE : 0) |
                           ((left | right) & IS_NULL);
    }
    return NOCK_OK;
}

/* As memcmp, on no more than the first `most` bytes of each. */
static int order_bytes_at(const nock_span *a, int64_t a_row, const nock_span *b, int64_t b_row,
                          int64_t most)
{
    int64_t a_size;
    int64_t b_size;
    const uint8_t *a_bytes = nock_span_bytes(a, a_row, &a_size);
    const uint8_t *b_bytes = nock_span_bytes(b, b_row, &b_size);
    a_size = min_int64(a_size, most);
    b_size = min_int64(b_size, most);
    int order = a_size && b_size ? memcmp(a_bytes, b_bytes, min_int64(a_size, b_size)) : 0;
    return order ? order : (a_size > b_size) - (a_size < b_size);
}

/* How many of the sorted `values` lie below a zone's bound, or also at it. -1 if it is unknown. */
static int64_t count_below(const nock_span *values, const nock_datum *bounds, int64_t zone,
                           bool counts_equal)
{
    nock_span bound;
    int64_t row;
    int64_t start = 0;
    if (!find_bound(bounds, zone, &bound, &row) || sort_at(bounds, zone) == IS_NAN)
        return -1;
    for (int64_t end = values->length; start < end;) {
        int64_t middle = start + (end - start) / 2;
        int order = type_is_bytes(values->type)
                        ? order_bytes_at(values, middle, &bound, row, INT64_MAX)
                        : rows_order(values, middle, &bound, row);
        if (order < counts_equal)
            start = middle + 1;
        else
            end = middle;
    }
    return start;
}

static nock_status seek_values(const trial *run, const nock_span *values, const estimate *subject,
                               int64_t zone, int *outcomes, nock_error *err)
{
    int64_t start = max_int64(count_below(values, subject->low, zone, false), 0);
    int64_t end = count_below(values, subject->high, zone, true);
    bool is_one_member = end == start + 1 && count_below(values, subject->low, zone, true) == end &&
                         count_below(values, subject->high, zone, false) == start;
    end = end < 0 ? values->length : end;

    bool found = start < end;
    if (found && subject->column && run->zones->probe && end - start <= MOST_PROBES) {
        nock_span within = nock_span_slice(values, start, end - start);
        CHECK(run->zones->probe(run->zones->state, subject->column, zone, &within, &found, err));
    }
    *outcomes = is_one_member ? IS_TRUE : found ? IS_VALUE : IS_FALSE;
    return NOCK_OK;
}

static nock_status estimate_membership(const trial *run, const hint_step *step,
                                       const estimate *subject, estimate *out, nock_error *err)
{
    nock_span values = nock_array_span(step->values);
    for (int64_t zone = 0; zone < run->zones->count; zone++) {
        int sorts = subject->holds[zone];
        int outcomes = 0;
        if (sorts & IS_VALUE)
            CHECK(seek_values(run, &values, subject, zone, &outcomes, err));
        if (sorts & (IS_NULL | IS_NAN))
            outcomes |= sorts & step->also_found ? IS_VALUE : IS_FALSE;
        out->holds[zone] = (uint8_t)outcomes;
    }
    return NOCK_OK;
}

/* How the start of a zone's bound stands to the prefix. */
static int order_to_prefix(const nock_datum *bounds, int64_t zone, const nock_span *prefix)
{
    nock_span bound;
    int64_t row;
    int64_t size;
    if (!find_bound(bounds, zone, &bound, &row))
        return IS_UNORDERED;
    nock_span_bytes(prefix, 0, &size);
    int order = order_bytes_at(&bound, row, prefix, 0, size);
    return OUTCOME(order, 0);
}

static void estimate_prefix(const trial *run, const hint_step *step, const estimate *subject,
                            estimate *out)
{
    nock_span prefix = nock_array_span(step->values);
    for (int64_t zone = 0; zone < run->zones->count; zone++) {
        int low = order_to_prefix(subject->low, zone, &prefix);
        int high = order_to_prefix(subject->high, zone, &prefix);
        int outcomes = low == IS_GREATER || high == IS_LESS                      ? IS_FALSE
                       : low == IS_EQUAL && high == IS_EQUAL && step->is_decided ? IS_TRUE
                                                                                 : IS_VALUE;
        int sorts = subject->holds[zone];
        out->holds[zone] = (uint8_t)((sorts & IS_VALUE ? outcomes : 0) | (sorts & IS_NULL));
    }
}

/* The call is bound again, since bounds have no encoding. */
static nock_status map_bound(const trial *run, const nock_binding *call, nock_datum *bound,
                             nock_datum *other, nock_datum **out, nock_error *err)
{
    nock_datum *mapped = NULL;
    if (!bound || type_is_bytes(bound->type)) {
        *out = nock_datum_retain(bound);
        return NOCK_OK;
    }
    CHECK(forgive(nock_function_call(run->ctx, call->function->entry.name,
                                     (nock_datum *[]){bound, other}, call->arity, call->given,
                                     &mapped, err)));
    nock_status status = NOCK_OK;
    if (mapped && mapped->kind == NOCK_DATUM_ARRAY)
        status = plain_values(run->ctx, mapped, (nock_array **)out, err);
    nock_datum_release(mapped);
    return status;
}

static nock_status estimate_rising(const trial *run, const nock_binding *call, const estimate *a,
                                   const estimate *b, estimate *out, nock_error *err)
{
    if (b && (!b->exact || b->exact->kind != NOCK_DATUM_SCALAR || b->holds[0] != IS_TRUE))
        return NOCK_OK;
    memcpy(out->holds, a->holds, run->zones->count);
    CHECK(map_bound(run, call, a->low, b ? b->exact : NULL, &out->low, err));
    return map_bound(run, call, a->high, b ? b->exact : NULL, &out->high, err);
}

nock_status hint_apply_rule(const trial *run, const hint_step *step, const nock_binding *call,
                            const estimate *a, const estimate *b, estimate *out, nock_error *err)
{
    if (step->rule == RULE_COMPARISON && b)
        return estimate_comparison(run, call->function->variant, a, b, out, err);
    if (step->rule == RULE_MEMBERSHIP)
        return estimate_membership(run, step, a, out, err);
    if (step->rule == RULE_RISING)
        return estimate_rising(run, call, a, b, out, err);
    if (step->rule == RULE_PREFIX)
        estimate_prefix(run, step, a, out);
    else
        estimate_logic(run, step->truths, a, b, out);
    return NOCK_OK;
}
