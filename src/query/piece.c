/* Running a plan on one piece. */
#include "query/piece.h"

#include "compute/grouping.h"
#include "core/datum.h"
#include "core/span.h"

/* Fewer rows than this do not pay for a grouping of their own. */
#define FEWEST_ROWS_GROUPED_APART 2048

/* About how many rows that pass are computed at a time. */
#define STEP_ROWS 4096

/* The rows for which the condition is true, as a boolean array with no nulls, and their count. */
static nock_status find_rows(nock_context *ctx, const plan *steps, const nock_batch *rows,
                             nock_array **mask, int64_t *count, nock_error *err)
{
    nock_status status = NOCK_OK;
    int64_t length = rows->datum.length;
    nock_array *condition = NULL;

    TRY(program_run(ctx, &steps->condition, rows->columns, length, &condition, err));
    TRY(array_new(ctx, nock_type_simple(NOCK_TYPE_BOOL), length, 0, mask, err));
    uint8_t *kept = array_allocate_buffer(ctx, *mask, BUFFER_VALUES, bits_byte_count(length), err);
    if (!kept) {
        status = NOCK_ERROR_MEMORY;
        goto done;
    }

    nock_span span = nock_array_span(condition);
    simd()->bits_logic(LOGIC_AND, span_bits(&span), span_validity(&span), length, kept);
    *count = simd()->bits_count((bits){kept, 0}, length);
done:
    nock_array_release(condition);
    return status;
}

/* Replaces `*rows` by the carried columns of the rows that pass. */
static nock_status keep_rows(nock_context *ctx, const plan *steps, nock_batch **rows,
                             const nock_array *mask, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_batch *carried = NULL;
    nock_datum *filtered = NULL;

    if (steps->carried_count == (*rows)->datum.type->field_count)
        carried = nock_batch_retain(*rows);
    else
        TRY(nock_batch_select(ctx, *rows, steps->carried, steps->carried_count, &carried, err));

    nock_batch_release(MOVE(*rows));
    nock_span passes = nock_array_span(mask);
    if (!simd()->bits_find(span_bits(&passes), ALL_BITS, false, passes.length)) {
        *rows = MOVE(carried);
        goto done;
    }
    nock_datum *arguments[] = {nock_batch_datum(carried), nock_array_datum(mask)};
    TRY(nock_function_call(ctx, "filter", arguments, 2, NULL, &filtered, err));
    *rows = nock_datum_batch(filtered);
done:
    nock_batch_release(carried);
    return status;
}

nock_status compute_batch(nock_context *ctx, const program *code, const nock_batch *rows,
                          const nock_schema *schema, nock_batch **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_array **columns = NULL;
    *out = NULL;

    TRY(ALLOCATE(columns, code->outputs.count));
    TRY(program_run(ctx, code, rows->columns, rows->datum.length, columns, err));
    TRY(nock_batch_create(ctx, schema, rows->datum.length, columns, out, err));
done:
    handles_free(columns, code->outputs.count);
    return status;
}

nock_status grouping_for_plan(nock_context *ctx, const plan *steps, nock_grouping **out,
                              nock_error *err)
{
    const vector *bindings = &steps->groups.bindings;
    return nock_grouping_create(ctx, steps->key_types.items, steps->key_types.count,
                                bindings->items, bindings->count, out, err);
}

/* Rows past the limit are never given, so no fault in them may surface. */
static nock_status project(nock_context *ctx, const plan *steps, const nock_batch *rows,
                           piece *self, nock_error *err)
{
    nock_batch *wanted = NULL;
    CHECK(nock_batch_slice(ctx, rows, 0, steps->sort ? INT64_MAX : steps->limit, &wanted, err));
    nock_status status =
        compute_batch(ctx, &steps->rows, wanted, steps->unsorted, &self->kept, err);
    nock_batch_release(wanted);
    return status;
}

/* Sets `columns` from some of the rows, and gives the number that passed. `mask` may be NULL. */
static nock_status compute_step(nock_context *ctx, const plan *steps, const nock_batch *rows,
                                const nock_array *mask, row_range step, piece *self, int64_t *count,
                                nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_batch *part = NULL;
    nock_array *part_mask = NULL;

    TRY(nock_batch_slice(ctx, rows, step.start, step.length, &part, err));
    if (mask) {
        TRY(nock_array_slice(ctx, mask, step.start, step.length, &part_mask, err));
        TRY(keep_rows(ctx, steps, &part, part_mask, err));
    }
    *count = part->datum.length;
    TRY(ALLOCATE(self->columns, steps->rows.outputs.count));
    if (*count > 0)
        TRY(program_run(ctx, &steps->rows, part->columns, *count, self->columns, err));
done:
    nock_array_release(part_mask);
    nock_batch_release(part);
    return status;
}

/* What a step filters and computes is still in cache when the groups consume it. But a call on a
 * dictionary would run on all its values again at every step. */
static nock_status group_by_steps(nock_context *ctx, const plan *steps, const nock_batch *rows,
                                  const nock_array *mask, piece *self, nock_error *err)
{
    int64_t length = rows->datum.length;
    bool copies = self->passed < length || !program_only_selects(&steps->rows);
    bool has_steps = copies && !program_computes_on_dictionary(&steps->rows);
    int64_t most = has_steps ? length / self->passed * STEP_ROWS : length;

    CHECK(grouping_for_plan(ctx, steps, &self->groups, err));
    for (int64_t start = 0, count = 0; start < length; start += most) {
        CHECK(compute_step(ctx, steps, rows, mask, (row_range){start, most}, self, &count, err));
        if (count > 0)
            CHECK(nock_grouping_consume(self->groups, (nock_datum **)self->columns, count, err));
        handles_free(MOVE(self->columns), steps->rows.outputs.count);
    }
    return grouping_settle(self->groups, err);
}

nock_status piece_run(nock_context *ctx, const plan *steps, piece *self, bool groups_apart,
                      nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_batch *rows = NULL;
    nock_array *mask = NULL;

    nock_grouping_release(MOVE(self->groups));
    handles_free(MOVE(self->columns), steps->rows.outputs.count);
    self->passed = self->rows.length;
    if (self->rows.length == self->batch->datum.length)
        rows = nock_batch_retain(self->batch);
    else
        TRY(nock_batch_slice(ctx, self->batch, self->rows.start, self->rows.length, &rows, err));
    if (steps->filters && self->passed > 0)
        TRY(find_rows(ctx, steps, rows, &mask, &self->passed, err));
    if (self->passed == 0 || plan_only_counts(steps))
        goto done;

    if (groups_apart && self->passed >= FEWEST_ROWS_GROUPED_APART) {
        status = group_by_steps(ctx, steps, rows, mask, self, err);
    } else if (steps->aggregates) {
        status = compute_step(ctx, steps, rows, mask, (row_range){0, self->rows.length}, self,
                              &self->passed, err);
    } else {
        if (mask)
            TRY(keep_rows(ctx, steps, &rows, mask, err));
        if (steps->computes)
            TRY(project(ctx, steps, rows, self, err));
        else
            self->kept = MOVE(rows);
    }
done:
    if (!self->groups)
        nock_batch_release(MOVE(self->batch));
    nock_batch_release(rows);
    nock_array_release(mask);
    return status;
}

void piece_clear(const plan *steps, piece *self)
{
    nock_batch_release(self->batch);
    nock_batch_release(self->kept);
    handles_free(self->columns, steps->rows.outputs.count);
    nock_grouping_release(self->groups);
}
