/* Statistics that travel with an array, and with the arrays of a batch. */
#include "core/statistics/statistics.h"

static nock_status check_columns(const nock_statistics *statistics, int64_t count, nock_error *err)
{
    int64_t last = nock_statistics_column(statistics, nock_statistics_count(statistics) - 1);
    return last == NOCK_STATISTICS_WHOLE ? NOCK_OK : check_index("column", last, count, err);
}

nock_status nock_array_with_statistics(nock_context *ctx, const nock_array *array,
                                       const nock_statistics *statistics, nock_array **out,
                                       nock_error *err)
{
    *out = NULL;
    CHECK(check_columns(statistics, numbered_columns(array->datum.type), err));
    CHECK(nock_array_with_type(ctx, array, array->datum.type, out, err));
    (*out)->statistics = nock_statistics_retain(statistics);
    return NOCK_OK;
}

nock_statistics *nock_array_statistics(const nock_array *array)
{
    return array->statistics;
}

static nock_status add_renumbered(nock_statistics *statistics, const statistics_entry *entry,
                                  int64_t column, nock_error *err)
{
    return statistics_add(statistics, column, entry->name, (int64_t)strlen(entry->name),
                          entry->value, err);
}

/* Gives `array`, whose columns start at `first`, the entries from `*next` on that are its own. */
static nock_status attach_share(nock_context *ctx, const nock_array *array, int64_t first,
                                const nock_statistics *all, int64_t *next, nock_array **out,
                                nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_statistics *share = NULL;
    int64_t end = first + numbered_columns(array->datum.type);

    for (; *next < nock_statistics_count(all) && statistics_at(all, *next)->column < end; ++*next) {
        const statistics_entry *entry = statistics_at(all, *next);
        if (entry->column == NOCK_STATISTICS_WHOLE)
            continue;
        if (!share)
            TRY(statistics_new(ctx, &share, err));
        TRY(add_renumbered(share, entry, entry->column - first, err));
    }
    TRY(nock_array_with_statistics(ctx, array, share, out, err));
done:
    nock_statistics_release(share);
    return status;
}

nock_status nock_batch_with_statistics(nock_context *ctx, const nock_batch *batch,
                                       const nock_statistics *statistics, nock_batch **out,
                                       nock_error *err)
{
    nock_status status = NOCK_OK;
    const nock_type *type = batch->datum.type;
    nock_array **columns = NULL;
    int64_t first = 0, next = 0;
    *out = NULL;

    TRY(check_columns(statistics, numbered_columns(type) - 1, err));
    TRY(ALLOCATE(columns, type->field_count));
    for (int64_t index = 0; index < type->field_count; index++) {
        TRY(attach_share(ctx, batch->columns[index], first, statistics, &next, &columns[index],
                         err));
        first += numbered_columns(type_child(type, index));
    }
    TRY(nock_batch_create(ctx, batch->schema, batch->datum.length, columns, out, err));
done:
    handles_free(columns, type->field_count);
    return status;
}

nock_status nock_batch_collect_statistics(nock_context *ctx, const nock_batch *batch,
                                          nock_statistics **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    const nock_type *type = batch->datum.type;
    nock_statistics *all = NULL;
    int64_t first = 0;
    *out = NULL;

    TRY(statistics_new(ctx, &all, err));
    TRY(statistics_add_count(all, NOCK_STATISTICS_WHOLE, NOCK_STATISTIC_ROW_COUNT,
                             batch->datum.length, err));
    for (int64_t index = 0; index < type->field_count; index++) {
        const nock_statistics *own = batch->columns[index]->statistics;
        for (int64_t at = 0; at < nock_statistics_count(own); at++) {
            /* For an array, "the whole" and column 0 are the same thing. */
            const statistics_entry *entry = statistics_at(own, at);
            if (entry->column >= 0 || !nock_statistics_find(own, 0, entry->name))
                TRY(add_renumbered(all, entry, first + max_int64(entry->column, 0), err));
        }
        first += numbered_columns(type_child(type, index));
    }
    *out = MOVE(all);
done:
    nock_statistics_release(all);
    return status;
}
