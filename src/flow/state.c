/* Keyed state: checks what goes to a backend and comes from it, and keeps its calls apart. */
#include <nock/state.h>

#include <pthread.h>
#include <stdio.h>

#include "base/options.h"
#include "base/vector.h"
#include "compute/cast_to.h"
#include "compute/grouper.h"
#include "core/datum.h"
#include "expr/hint.h"
#include "flow/rows.h"
#include "flow/state.h"
#include "flow/state_memory.h"

struct nock_state {
    object object;
    pthread_mutex_t lock;
    nock_state_callbacks backend;
    void *backend_state;
    char name[LONGEST_STATE_NAME + 1];
    nock_schema *schema;
    nock_schema *key_schema;
    int64_t shuffle_keys;
    nock_error failure;
};

static const nock_option state_options[] = {
    {"shuffle_keys", NOCK_OPTION_INT64, offsetof(nock_state, shuffle_keys), .max = INT32_MAX},
    {0},
};

static void clear_state(void *self)
{
    nock_state *state = self;
    if (state->backend.release)
        state->backend.release(state->backend_state);
    nock_schema_release(state->schema);
    nock_schema_release(state->key_schema);
    pthread_mutex_destroy(&state->lock);
}

DEFINE_RETAIN_RELEASE(nock_state)

nock_status state_check_name(const char *name, nock_error *err)
{
    static const char allowed[] = "_-0123456789"
                                  "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    size_t size = strspn(name, allowed);
    if (size > 0 && size <= LONGEST_STATE_NAME && !name[size] && name[0] != '_' && name[0] != '-')
        return NOCK_OK;
    return ERROR(NOCK_ERROR_ARGUMENT,
                 "the name of a state has up to %d ASCII letters, digits, _ and -, and starts with "
                 "a letter or digit, unlike \"%s\"",
                 LONGEST_STATE_NAME, name);
}

static nock_status set_up(nock_state *state, const char *name, const nock_schema *schema,
                          int64_t key_count, const nock_options *options, nock_error *err)
{
    const nock_state_callbacks *backend = &state->backend;

    if (!backend->put || !backend->get || !backend->remove || !backend->scan)
        return ERROR(NOCK_ERROR_ARGUMENT,
                     "a backend needs `size`, `put`, `get`, `remove` and `scan`");
    CHECK(state_check_name(name ? name : "", err));
    if (key_count < 1 || key_count > schema->type->field_count)
        return ERROR(NOCK_ERROR_ARGUMENT,
                     "a key of %" PRId64 " columns does not fit a schema of %" PRId64, key_count,
                     schema->type->field_count);
    state->shuffle_keys = key_count;
    CHECK(options_read(options, state_options, "state", state, err));
    if (state->shuffle_keys > key_count)
        return ERROR(NOCK_ERROR_ARGUMENT, "shuffle_keys is more than the key's %" PRId64 " columns",
                     key_count);

    (void)snprintf(state->name, sizeof state->name, "%s", name);
    state->schema = nock_schema_retain(schema);
    CHECK(nock_schema_create(memory_context(state), schema->type->fields, key_count, NULL,
                             &state->key_schema, err));
    return backend->open ? backend->open(state->backend_state, schema, key_count, err) : NOCK_OK;
}

void state_backend_abandon(const nock_state_callbacks *backend, void *backend_state)
{
    nock_state_callbacks ours = {0};
    if (backend)
        callbacks_copy(&ours, sizeof ours, backend);
    if (ours.release)
        ours.release(backend_state);
}

nock_status nock_state_create(nock_context *ctx, const char *name, const nock_schema *schema,
                              int64_t key_count, const nock_options *options,
                              const nock_state_callbacks *backend, void *backend_state,
                              nock_state **out, nock_error *err)
{
    *out = NULL;
    if (!backend) {
        CHECK(memory_backend_create(ctx, &backend_state, err));
        backend = &memory_backend_callbacks;
    }
    nock_state *state = object_create(ctx, sizeof *state, clear_state, err);
    if (!state) {
        state_backend_abandon(backend, backend_state);
        return NOCK_ERROR_MEMORY;
    }
    pthread_mutex_init(&state->lock, NULL);
    callbacks_copy(&state->backend, sizeof state->backend, backend);
    state->backend_state = backend_state;

    nock_status status = set_up(state, name, schema, key_count, options, err);
    if (status == NOCK_OK)
        *out = MOVE(state);
    nock_state_release(state);
    return status;
}

const char *nock_state_name(const nock_state *state)
{
    return state->name;
}

nock_schema *nock_state_schema(const nock_state *state)
{
    return state->schema;
}

int64_t nock_state_key_count(const nock_state *state)
{
    return state->key_schema->type->field_count;
}

int64_t nock_state_shuffle_key_count(const nock_state *state)
{
    return state->shuffle_keys;
}

/* Takes the lock, whatever it returns. */
static nock_status enter(nock_state *state, nock_error *err)
{
    pthread_mutex_lock(&state->lock);
    return state->failure.status == NOCK_OK ? NOCK_OK : error_repeat(&state->failure, err);
}

static nock_status leave(nock_state *state, nock_status status, nock_error *err)
{
    pthread_mutex_unlock(&state->lock);
    if (status != NOCK_OK)
        error_prefix(err, "state \"%s\": ", state->name);
    return status;
}

static nock_status change(nock_state *state,
                          nock_status (*call)(void *, const nock_batch *, nock_error *),
                          const nock_batch *batch, nock_error *err)
{
    nock_status status = enter(state, err);
    if (status == NOCK_OK && batch->datum.length > 0) {
        state->failure.status = call(state->backend_state, batch, &state->failure);
        if (state->failure.status != NOCK_OK)
            status = error_repeat(&state->failure, err);
    }
    return leave(state, status, err);
}

nock_status nock_state_put(nock_state *state, const nock_batch *rows, nock_error *err)
{
    CHECK(schema_expect(rows->schema, state->schema, err));
    return change(state, state->backend.put, rows, err);
}

/* The batch's column for column `index` of the key: by name if it has all of them. */
static int64_t key_place(const nock_type *key, const nock_type *given, int64_t index)
{
    for (int64_t i = 0; i < key->field_count; i++) {
        if (find_exact_field(given, key->fields[i]->name) < 0)
            return index;
    }
    bool is_in_place = strcmp(given->fields[index]->name, key->fields[index]->name) == 0;
    return is_in_place ? index : find_exact_field(given, key->fields[index]->name);
}

static nock_status take_keys(const nock_state *state, const nock_batch *batch, nock_batch **out,
                             nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = memory_context(state);
    const nock_type *key = state->key_schema->type;
    nock_datum **columns = NULL;

    if (batch->datum.type->field_count < key->field_count)
        FAIL(NOCK_ERROR_TYPE, "the key is %s, which has more columns than the batch",
             TYPE_NAME(key));
    TRY(ALLOCATE(columns, key->field_count));
    for (int64_t i = 0; i < key->field_count; i++) {
        const nock_datum *given = &batch->columns[key_place(key, batch->datum.type, i)]->datum;
        if (nock_type_equals(given->type, type_child(key, i), false))
            columns[i] = nock_datum_retain(given);
        else
            TRY(cast_column(ctx, given, type_child(key, i), &columns[i], err));
    }
    TRY(nock_batch_create(ctx, state->key_schema, batch->datum.length, (nock_array **)columns, out,
                          err));
done:
    if (status != NOCK_OK)
        error_prefix(err, "state \"%s\": ", state->name);
    handles_free(columns, key->field_count);
    return status;
}

nock_status state_distinct_keys(const nock_state *state, const nock_batch *batch, nock_batch **out,
                                nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = memory_context(state);
    int64_t width = nock_state_key_count(state);
    nock_batch *exact = NULL;
    const nock_type **types = NULL;
    nock_span *spans = NULL;
    grouper *seen = NULL;
    uint32_t *ids = NULL;
    int64_t *firsts = NULL;

    TRY(take_keys(state, batch, &exact, err));
    TRY(ALLOCATE(types, width));
    TRY(ALLOCATE(spans, width));
    TRY(ALLOCATE(ids, exact->datum.length));
    for (int64_t i = 0; i < width; i++) {
        spans[i] = nock_array_span(exact->columns[i]);
        types[i] = spans[i].type;
    }
    TRY(grouper_create(ctx, types, width, &seen, err));
    TRY(grouper_add(seen, spans, ids, err));
    TRY(ALLOCATE(firsts, grouper_count(seen)));
    for (int64_t row = exact->datum.length - 1; row >= 0; row--)
        firsts[ids[row]] = row;
    TRY(rows_gather(ctx, &exact->datum, (row_list){firsts, grouper_count(seen)}, (nock_datum **)out,
                    err));
done:
    memory_free(firsts);
    memory_free(ids);
    object_release(seen);
    memory_free(spans);
    memory_free(types);
    nock_batch_release(exact);
    return status;
}

static nock_status check_answer(const nock_state *state, const nock_schema *schema, nock_error *err)
{
    return schema ? schema_expect(schema, state->schema, err)
                  : ERROR(NOCK_ERROR_ARGUMENT, "the backend gave no result");
}

nock_status nock_state_get(nock_state *state, const nock_batch *keys, nock_table **out,
                           nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_batch *exact = NULL;
    nock_table *rows = NULL;
    *out = NULL;

    CHECK(take_keys(state, keys, &exact, err));
    TRY(enter(state, err));
    TRY(state->backend.get(state->backend_state, exact, &rows, err));
    TRY(check_answer(state, rows ? rows->schema : NULL, err));
    *out = MOVE(rows);
done:
    nock_table_release(rows);
    nock_batch_release(exact);
    return leave(state, status, err);
}

nock_status nock_state_remove(nock_state *state, const nock_batch *keys, nock_error *err)
{
    nock_batch *exact = NULL;
    CHECK(take_keys(state, keys, &exact, err));
    nock_status status = change(state, state->backend.remove, exact, err);
    nock_batch_release(exact);
    return status;
}

nock_status nock_state_scan(nock_state *state, nock_reader **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_reader *rows = NULL;
    *out = NULL;

    TRY(enter(state, err));
    TRY(state->backend.scan(state->backend_state, &rows, err));
    TRY(check_answer(state, rows ? nock_reader_schema(rows) : NULL, err));
    *out = MOVE(rows);
done:
    nock_reader_release(rows);
    return leave(state, status, err);
}
