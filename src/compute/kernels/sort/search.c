/* search_sorted: where values belong in a sorted column. */
#include "base/pool.h"
#include "compute/common_type.h"
#include "compute/flatten.h"
#include "compute/functions.h"
#include "compute/kernels/sort/call.h"
#include "compute/kernels/sort/sorter.h"

/* Needles that take each step together, so that their cache misses overlap. */
#define LANES 64

static const char *const side_names[] = {"left", "right", NULL};

static const nock_option search_options[] = {
    {"side", NOCK_OPTION_CHOICE, 0, "left",
     "Whether to give the place before or after equal values", side_names},
    {0},
};

typedef struct searching {
    sort_key values;
    sort_key needles;
    bool after_equals;
    uint64_t *places;
} searching;

typedef struct loaded {
    uint64_t words[LANES];
    uint8_t classes[LANES];
} loaded;

/* Sets `passed[i]` to whether needle `first + i` belongs after the value at `rows[i]`. */
static void probe(const searching *job, const loaded *needles, int64_t first, int64_t count,
                  const uint64_t *rows, bool *passed)
{
    loaded values;
    key_load(&job->values, 0, rows, 0, count, values.words, values.classes);
    for (int64_t i = 0; i < count; i++) {
        uint64_t word = values.words[i];
        passed[i] = word < needles->words[i];
        if (UNLIKELY(values.classes[i] | needles->classes[i]) ||
            (word == needles->words[i] && key_next_depth(&job->values, 0, word) > 0))
            passed[i] = key_compare(&job->values, (int64_t)rows[i], &job->needles, first + i) <
                        job->after_equals;
        else
            passed[i] |= job->after_equals & (word == needles->words[i]);
    }
}

static void search_lanes(const searching *job, int64_t first, int64_t count)
{
    uint64_t *places = memset(job->places + first, 0, count * sizeof *places);
    loaded needles;
    uint64_t rows[LANES];
    bool passed[LANES];
    key_load(&job->needles, 0, NULL, first, count, needles.words, needles.classes);

    /* Each place is one of `rest` from where it stands. */
    for (int64_t rest = job->values.values.length + 1; rest > 1; rest -= rest / 2) {
        for (int64_t i = 0; i < count; i++)
            rows[i] = places[i] + rest / 2 - 1;
        probe(job, &needles, first, count, rows, passed);
        for (int64_t i = 0; i < count; i++)
            places[i] += passed[i] * (rest / 2);
    }
}

static nock_status search_block(void *state, int64_t index, nock_error *err)
{
    const searching *job = state;
    int64_t count = task_length(job->needles.values.length, index);
    (void)err;
    for (int64_t start = 0; start < count; start += LANES)
        search_lanes(job, index * TASK_ROWS + start, min_int64(count - start, LANES));
    return NOCK_OK;
}

static nock_status read_key(nock_context *ctx, const nock_datum *column, const nock_type *type,
                            nock_array **holder, sort_key *out, nock_error *err)
{
    nock_datum *cast = NULL;
    if (!nock_type_equals(type_flattened(column->type), type, false))
        CHECK(cast_column(ctx, column, type, &cast, err));
    nock_status status = column_flatten(ctx, cast ? cast : column, holder, err);
    nock_datum_release(cast);
    CHECK(status);
    *out = (sort_key){nock_array_span(*holder)};
    out->valid = span_validity(&out->values);
    return NOCK_OK;
}

static nock_status run_search(nock_context *ctx, const nock_binding *binding,
                              nock_datum *const *arguments, nock_datum **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    searching job = {.after_equals = *(const int *)binding->options};
    nock_array *held[3] = {0};
    int64_t count = arguments[1]->length;
    int64_t last = arguments[0]->length - 1;

    TRY(expect_rows(binding, arguments[0], err));
    TRY(read_key(ctx, arguments[0], binding->state, &held[0], &job.values, err));
    TRY(read_key(ctx, arguments[1], binding->state, &held[1], &job.needles, err));
    job.values.order.nulls_first =
        last > 0 && key_class(&job.values, 0) > key_class(&job.values, last);

    TRY(result_new(ctx, binding->type, count, &held[2], err));
    job.places = values_of(held[2]);
    TRY(pool_run(ctx, task_count(count), size_multiply(count, 64), search_block, &job, err));
    if (job.needles.valid.data) {
        uint8_t *validity =
            array_allocate_buffer(ctx, held[2], BUFFER_VALIDITY, bits_byte_count(count), err);
        TRY(validity ? NOCK_OK : NOCK_ERROR_MEMORY);
        span_logical_validity(&job.needles.values, validity);
        atomic_init(&held[2]->null_count, NULL_COUNT_UNKNOWN);
    }
    if (arguments[1]->kind == NOCK_DATUM_SCALAR)
        TRY(scalar_adopt(ctx, MOVE(held[2]), (nock_scalar **)out, err));
    else
        *out = nock_array_datum(MOVE(held[2]));
done:
    handles_release(held, 3);
    return status;
}

static nock_status bind_search(nock_context *ctx, nock_binding *binding, nock_error *err)
{
    nock_type *common;
    CHECK(common_type(ctx, binding->flat_types[0], binding->flat_types[1], &common, err));
    binding->state =
        common && common->id == NOCK_TYPE_NULL ? nock_type_simple(NOCK_TYPE_BOOL) : common;
    if (!common || !key_has_words(&(sort_key){.values.type = common}))
        return binding_refuse(binding, "sorted flat values and needles of a like type", err);
    binding->type = nock_type_simple(NOCK_TYPE_UINT64);
    binding->vector = run_search;
    return NOCK_OK;
}

static const function_definition functions[] = {
    {{"search_sorted", "Where each needle would go in values that are in ascending order",
      search_options},
     NOCK_FUNCTION_VECTOR,
     2,
     bind_search},
};

const entry_table search_sorted_functions = ENTRY_TABLE(functions);
