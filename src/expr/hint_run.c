/* Running a condition on what is known of zones, all zones at once.
 *
 * Bounds are compared and converted by the very kernels that the rows would meet, so the two cannot
 * disagree. Whatever fails on a bound only leaves it unknown. */
#include "compute/cast_to.h"
#include "compute/flatten.h"
#include "compute/function.h"
#include "expr/hint_estimate.h"

static void clear_estimate(estimate *self)
{
    nock_datum_release(self->exact);
    nock_datum_release(self->low);
    nock_datum_release(self->high);
    memory_free(self->holds);
    *self = (estimate){0};
}

static int any_sort(const nock_type *type)
{
    return IS_VALUE | IS_NULL | (type_decoded(type)->family == NOCK_FAMILY_FLOAT ? IS_NAN : 0);
}

static nock_status fill(const trial *run, estimate *self, int sorts, nock_error *err)
{
    self->holds = memory_allocate(run->ctx, run->zones->count, err);
    if (!self->holds)
        return NOCK_ERROR_MEMORY;
    memset(self->holds, sorts, run->zones->count);
    return NOCK_OK;
}

/* Gives an exact value its sorts and bounds. */
static nock_status settle(const trial *run, estimate *self, nock_error *err)
{
    nock_array *plain = NULL;
    if (self->holds)
        return NOCK_OK;
    CHECK(plain_values(run->ctx, self->exact, &plain, err));
    if (self->exact->kind == NOCK_DATUM_SCALAR)
        CHECK(scalar_adopt(run->ctx, plain, (nock_scalar **)&self->low, err));
    else
        self->low = nock_array_datum(plain);
    self->high = nock_datum_retain(self->low);

    CHECK(fill(run, self, sort_at(self->low, 0), err));
    for (int64_t zone = 1; self->low->kind != NOCK_DATUM_SCALAR && zone < run->zones->count; zone++)
        self->holds[zone] = (uint8_t)sort_at(self->low, zone);
    return NOCK_OK;
}

/* A file of a folder may have a narrower type than the whole. */
static nock_status conform_bound(const trial *run, const nock_type *wanted, nock_datum **bound,
                                 nock_error *err)
{
    nock_status status = NOCK_OK;
    wanted = wanted->storage ? wanted->storage : wanted;
    if (!*bound || nock_type_equals((*bound)->type, wanted, false) ||
        (type_is_bytes((*bound)->type) && type_is_bytes(wanted)))
        return NOCK_OK;

    nock_datum *given = MOVE(*bound);
    if (cast_keeps_order(given->type, wanted))
        status = forgive(cast_column(run->ctx, given, wanted, bound, err));
    nock_datum_release(given);
    return status;
}

static nock_status describe(const trial *run, const hint_column *column, estimate *out,
                            nock_error *err)
{
    const zone_source *zones = run->zones;
    const nock_type *type = type_flattened(column->type);

    CHECK(fill(run, out, any_sort(type), err));
    if (!zones->describe || !column->is_read)
        return NOCK_OK;
    zone_facts facts = {out->holds};
    nock_status status = zones->describe(zones->state, column, &facts, err);
    out->low = (nock_datum *)facts.low;
    out->high = (nock_datum *)facts.high;
    CHECK(status);
    CHECK(conform_bound(run, type, &out->low, err));
    CHECK(conform_bound(run, type, &out->high, err));

    for (int64_t zone = 0; type->id == NOCK_TYPE_BOOL && zone < zones->count; zone++) {
        if (sort_at(out->low, zone) == IS_TRUE)
            out->holds[zone] &= ~IS_FALSE;
        if (sort_at(out->high, zone) == IS_FALSE)
            out->holds[zone] &= ~IS_TRUE;
    }
    return NOCK_OK;
}

static nock_array *known_column(const nock_batch *known, const hint_column *column)
{
    int64_t index =
        known && !column->parent ? find_exact_field(known->datum.type, column->name) : -1;
    return index < 0 ? NULL : known->columns[index];
}

static nock_array *narrowed_value(const row_hint *hint, const hint_column *column)
{
    nock_array *known = NULL;
    for (; hint && !known; hint = hint->whole)
        known = known_column(hint->known, column);
    return known;
}

bool hint_knows(const row_hint *hint, const hint_column *column)
{
    return narrowed_value(hint, column) != NULL;
}

static nock_status estimate_column(const trial *run, const hint_column *column, estimate *out,
                                   nock_error *err)
{
    estimate *described = &run->columns[column->index];
    nock_array *known = narrowed_value(run->hint, column);

    if (known)
        return scalar_adopt(run->ctx, nock_array_retain(known), (nock_scalar **)&out->exact, err);
    out->exact = (nock_datum *)nock_array_retain(known_column(run->zones->known, column));
    if (out->exact)
        return NOCK_OK;

    if (!described->holds)
        CHECK(describe(run, column, described, err));
    CHECK(fill(run, out, 0, err));
    memcpy(out->holds, described->holds, run->zones->count);
    out->low = nock_datum_retain(described->low);
    out->high = nock_datum_retain(described->high);
    out->column = column;
    return NOCK_OK;
}

static nock_status estimate_call(const trial *run, const hint_step *step, const nock_binding *call,
                                 const int64_t *arguments, estimate *out, nock_error *err)
{
    CHECK(fill(run, out, any_sort(call->type), err));
    if (step->rule == RULE_NONE)
        return NOCK_OK;
    for (int64_t i = 0; i < call->arity; i++)
        CHECK(settle(run, &run->steps[arguments[i]], err));

    const estimate *a = &run->steps[arguments[0]];
    const estimate *b = call->arity > 1 ? &run->steps[arguments[1]] : NULL;
    return hint_apply_rule(run, step, call, a, b, out, err);
}

static nock_status estimate_step(const trial *run, int64_t index, nock_error *err)
{
    const program *code = &run->hint->code;
    const program_step *source = step_at(code, index);
    const hint_step *step = &run->hint->steps[index];
    estimate *out = &run->steps[index];

    if (source->constant) {
        out->exact = nock_datum_retain(nock_scalar_datum(source->constant));
        return NOCK_OK;
    }
    if (!source->binding)
        return step->column ? estimate_column(run, step->column, out, err)
                            : fill(run, out, any_sort(source->type), err);

    const int64_t *arguments = (const int64_t *)code->arguments.items + source->first_argument;
    bool is_exact = source->arity > 0;
    for (int64_t i = 0; i < source->arity; i++) {
        run->arguments[i] = run->steps[arguments[i]].exact;
        is_exact &= run->arguments[i] != NULL;
    }
    if (is_exact)
        CHECK(forgive(
            nock_binding_call(run->ctx, source->binding, run->arguments, &out->exact, err)));
    if (!out->exact && step->column && !is_exact)
        CHECK(estimate_column(run, step->column, out, err));
    else if (!out->exact && is_exact)
        CHECK(fill(run, out, any_sort(source->type), err));
    else if (!out->exact)
        CHECK(estimate_call(run, step, source->binding, arguments, out, err));

    for (int64_t i = 0; i < source->arity; i++) {
        if (step_at(code, arguments[i])->last_use == index)
            clear_estimate(&run->steps[arguments[i]]);
    }
    return NOCK_OK;
}

static nock_status start_trial(trial *run, nock_error *err)
{
    nock_context *ctx = run->ctx;
    const program *code = &run->hint->code;
    CHECK(ALLOCATE(run->steps, code->steps.count + run->hint->column_count));
    run->columns = run->steps + code->steps.count;
    return ALLOCATE(run->arguments, code->max_arity);
}

static estimate *result_of(const trial *run)
{
    return &run->steps[*(const int64_t *)run->hint->code.outputs.items];
}

static void end_trial(trial *run)
{
    for (int64_t i = 0; run->steps && i < run->hint->code.steps.count + run->hint->column_count;
         i++)
        clear_estimate(&run->steps[i]);
    memory_free(run->steps);
    memory_free(run->arguments);
}

nock_status hint_test(nock_context *ctx, const row_hint *hint, const zone_source *zones,
                      uint8_t *outcomes, nock_error *err)
{
    nock_status status = NOCK_OK;
    trial run = {ctx, hint, zones};

    if (zones->count == 0)
        return NOCK_OK;
    TRY(start_trial(&run, err));
    for (int64_t i = 0; i < hint->code.steps.count; i++)
        TRY(estimate_step(&run, i, err));
    TRY(settle(&run, result_of(&run), err));
    memcpy(outcomes, result_of(&run)->holds, zones->count);
done:
    end_trial(&run);
    return status;
}

nock_status hint_test_rows(nock_context *ctx, const row_hint *hint, const nock_batch *rows,
                           nock_array **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    trial run = {ctx, hint, &(zone_source){rows->datum.length, .known = rows}};
    *out = NULL;

    TRY(start_trial(&run, err));
    for (int64_t i = 0; i < hint->code.steps.count; i++) {
        TRY(estimate_step(&run, i, err));
        if (!run.steps[i].exact)
            goto done;
    }
    *out = nock_array_retain(nock_datum_array(result_of(&run)->exact));
done:
    end_trial(&run);
    return status;
}
