/* Choosing how to find the first rows, preparing the columns for it, and collecting the keys. */
#include "compute/many_keys.h"

#include <nock/compute.h>

#include "base/context.h"
#include "compute/flatten.h"
#include "compute/many_keys_search.h"

/* From so many keys on, each way beats a grouper. */
#define FEWEST_WORDS 16384
#define FEWEST_HASHED_WORDS 50000 /* if no ids are made for them */
#define FEWEST_HASHED 180000

/* Ids that only we need may not take much more memory than the keys do. */
#define MOST_IDS_A_KEY 32

typedef struct numbering_job {
    many_keys_request request;
    key_search search;
    grouper **coders; /* for each column that is not flat, what turned it into codes */
    nock_array *firsts;
    many_keys *found;
} numbering_job;

void many_keys_clear(many_keys *found)
{
    memory_free(found->own_ids);
    handles_free(found->keys, found->column_count);
    *found = (many_keys){0};
}

static bool is_flat(const nock_type *type)
{
    return type_flattened(type) == type && (type_is_bytes(type) || type_key_words(type) > 0) &&
           type->layout != NOCK_LAYOUT_NULL && type->layout != NOCK_LAYOUT_BITS;
}

static nock_status list_chunks(nock_context *ctx, const nock_datum *column, vector *chunks,
                               nock_error *err)
{
    for (int64_t i = 0; i < datum_chunk_count(column); i++)
        CHECK(handles_push(ctx, chunks, nock_array_retain(datum_chunk(column, i)), err));
    return NOCK_OK;
}

static nock_status encode_chunks(numbering_job *job, int64_t index, const vector *chunks,
                                 nock_error *err)
{
    nock_context *ctx = job->search.ctx;
    const nock_type *type = job->request.columns[index]->type;
    nock_array **codes = (nock_array **)&job->search.columns[index];
    CHECK(grouper_create(ctx, &type, 1, &job->coders[index], err));
    CHECK(array_new(ctx, nock_type_simple(NOCK_TYPE_UINT32), job->search.length, 0, codes, err));
    uint32_t *next = array_allocate_buffer(ctx, *codes, BUFFER_VALUES, 4 * job->search.length, err);
    if (!next)
        return NOCK_ERROR_MEMORY;

    for (int64_t i = 0; i < chunks->count; i++) {
        const nock_array *chunk = ((nock_array **)chunks->items)[i];
        for (int64_t block = 0; block < task_count(chunk->datum.length); block++) {
            nock_span rows =
                span_of_rows(chunk, block * TASK_ROWS, task_length(chunk->datum.length, block));
            CHECK(grouper_add(job->coders[index], &rows, next, err));
            next += rows.length;
        }
    }
    return NOCK_OK;
}

/* The known keys and the rows as one flat column. */
static nock_status prepare_column(void *state, int64_t index, nock_error *err)
{
    nock_status status = NOCK_OK;
    numbering_job *job = state;
    nock_context *ctx = job->search.ctx;
    const nock_datum *column = job->request.columns[index];
    vector chunks = {0};

    if (job->request.known)
        TRY(list_chunks(ctx, &job->request.known[index]->datum, &chunks, err));
    TRY(list_chunks(ctx, column, &chunks, err));
    if (is_flat(column->type))
        TRY(nock_chunked_create(ctx, column->type, chunks.items, chunks.count,
                                (nock_chunked **)&job->search.columns[index], err));
    else
        TRY(encode_chunks(job, index, &chunks, err));
done:
    handles_clear(&chunks);
    return status;
}

static nock_status collect_keys(void *state, int64_t index, nock_error *err)
{
    nock_status status = NOCK_OK;
    const numbering_job *job = state;
    nock_context *ctx = job->search.ctx;
    nock_datum *arguments[] = {job->search.columns[index], &job->firsts->datum};
    nock_chunked **out = &job->found->keys[index];
    nock_datum *kept = NULL;

    if (job->found->count == job->search.length)
        kept = nock_datum_retain(arguments[0]);
    else
        TRY(nock_function_call(ctx, "filter", arguments, 2, NULL, &kept, err));
    if (kept->kind == NOCK_DATUM_CHUNKED)
        TRY(nock_chunked_combine(ctx, nock_datum_chunked(kept), out, err));
    else
        TRY(nock_chunked_create(ctx, kept->type, (nock_array **)&kept, 1, out, err));
done:
    nock_datum_release(kept);
    return status;
}

static nock_status decode_keys(void *state, int64_t index, nock_error *err)
{
    nock_status status = NOCK_OK;
    const numbering_job *job = state;
    nock_context *ctx = job->search.ctx;
    nock_chunked **keys = &job->found->keys[index];
    nock_chunked *values = NULL;
    int64_t *rows = NULL;
    if (!job->coders[index])
        return NOCK_OK;

    nock_span codes = nock_array_span((*keys)->chunks[0]);
    TRY(grouper_keys(job->coders[index], 0, &values, err));
    TRY(ALLOCATE(rows, codes.length));
    span_to_rows(&codes, rows);
    nock_chunked_release(MOVE(*keys));
    TRY(gather_column(ctx, &values->datum, (row_list){rows, codes.length}, keys, err));
done:
    memory_free(rows);
    nock_chunked_release(values);
    return status;
}

static nock_status run_columns(numbering_job *job, pool_task task, nock_error *err)
{
    return pool_run(job->search.ctx, job->search.column_count, INT64_MAX, task, job, err);
}

static nock_status make_room(numbering_job *job, bool needs_ids, nock_error *err)
{
    key_search *search = &job->search;
    nock_context *ctx = search->ctx;
    int64_t blocks = task_count(search->length);
    CHECK(ALLOCATE(search->before, blocks + 1));
    CHECK(array_new(ctx, nock_type_simple(NOCK_TYPE_BOOL), search->length, 0, &job->firsts, err));
    search->firsts =
        array_allocate_buffer(ctx, job->firsts, BUFFER_VALUES, blocks * (TASK_ROWS / 8), err);
    if (!search->firsts)
        return NOCK_ERROR_MEMORY;
    memset(search->firsts, 0, blocks * (TASK_ROWS / 8));
    if (search->ids || !needs_ids)
        return NOCK_OK;
    search->ids = job->found->own_ids = memory_allocate(ctx, 4 * search->length, err);
    return search->ids ? NOCK_OK : NOCK_ERROR_MEMORY;
}

/* Leaves the count at 0 if it gives up. */
static nock_status search_keys(numbering_job *job, nock_error *err)
{
    key_search *search = &job->search;
    nock_context *ctx = search->ctx;
    many_keys *found = job->found;
    bool has_words = search_has_words(search);
    bool has_failed = false;
    word_survey survey;

    CHECK(make_room(job, job->request.wants_ids || !has_words, err));
    if (has_words)
        CHECK(survey_words(search, &survey, err));
    if (has_words && words_are_sorted(&survey))
        CHECK(search_sorted(search, err));
    else if (has_words && words_are_dense(search, &survey))
        CHECK(search_dense(search, &survey, err));
    else if (search->estimate >=
             (has_words && !found->own_ids ? FEWEST_HASHED_WORDS : FEWEST_HASHED))
        CHECK(search_hashed(search, &has_failed, err));
    else
        return NOCK_OK;

    found->count = search->before[task_count(search->length)];
    bool is_exact = has_words || found->count == search->length;
    if (job->request.wants_keys || !is_exact) {
        CHECK(ALLOCATE(found->keys, search->column_count));
        CHECK(run_columns(job, collect_keys, err));
    }
    if (!is_exact)
        CHECK(verify_keys(search, found->keys, &has_failed, err));
    if (has_failed)
        found->count = 0;
    else if (job->request.wants_keys)
        CHECK(run_columns(job, decode_keys, err));
    return NOCK_OK;
}

nock_status many_keys_number(nock_context *ctx, many_keys_request request, many_keys *out,
                             nock_error *err)
{
    nock_status status = NOCK_OK;
    const nock_datum *first = request.columns[0];
    int64_t count = request.column_count;
    int64_t known = request.known ? request.known[0]->datum.length : 0;
    numbering_job job = {request, {ctx, NULL, count, .ids = request.ids}, .found = out};
    key_search *search = &job.search;
    *out = (many_keys){.column_count = count};
    if (first->length >= INT32_MAX - known || first->length + known < MANY_KEYS_FEWEST_ROWS ||
        (count == 1 && !is_flat(first->type)))
        return NOCK_OK;

    bool has_words = count == 1 && type_is_one_word(first->type);
    bool needs_own_ids = !request.ids && (request.wants_ids || !has_words);
    search->length = known + first->length;
    CHECK(context_check_cancelled(ctx, err));
    CHECK(estimate_key_count(ctx, request.columns, count, &search->estimate, err));
    int64_t keys = max_int64(search->estimate, known);
    if (keys < (has_words ? FEWEST_WORDS : FEWEST_HASHED) ||
        (needs_own_ids && keys < search->length / MOST_IDS_A_KEY))
        return NOCK_OK;
    search->estimate += known;

    TRY(ALLOCATE(search->columns, count));
    TRY(ALLOCATE(job.coders, count));
    TRY(run_columns(&job, prepare_column, err));
    TRY(search_keys(&job, err));
done:
    if (out->count == 0)
        many_keys_clear(out);
    handles_free(search->columns, count);
    handles_free(job.coders, count);
    nock_array_release(job.firsts);
    memory_free(search->before);
    return status;
}
