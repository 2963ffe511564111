/* Making a set of statistics, and reading it. */
#include "core/statistics/statistics.h"

#include <math.h>
#include <stdlib.h>

#include "base/context.h"
#include "core/text/escape.h"
#include "core/text/value_text.h"

#define NAMES_OF(stem)                                                                             \
    {                                                                                              \
        "ARROW:" stem ":approximate", "ARROW:" stem ":exact"                                       \
    }

static const char *const standard_names[][2] = {
    [NOCK_STATISTIC_ROW_COUNT] = NAMES_OF("row_count"),
    [NOCK_STATISTIC_NULL_COUNT] = NAMES_OF("null_count"),
    [NOCK_STATISTIC_DISTINCT_COUNT] = NAMES_OF("distinct_count"),
    [NOCK_STATISTIC_MIN_VALUE] = NAMES_OF("min_value"),
    [NOCK_STATISTIC_MAX_VALUE] = NAMES_OF("max_value"),
    [NOCK_STATISTIC_AVERAGE_BYTE_WIDTH] = NAMES_OF("average_byte_width"),
    [NOCK_STATISTIC_MAX_BYTE_WIDTH] = NAMES_OF("max_byte_width"),
};

DEFINE_RETAIN_RELEASE(nock_statistics)

const char *nock_statistic_standard_name(nock_statistic statistic, bool exact)
{
    return (uint32_t)statistic < COUNT_OF(standard_names) ? standard_names[statistic][exact] : NULL;
}

int64_t numbered_columns(const nock_type *type)
{
    int64_t count = 1;
    for (int64_t index = 0; index < numbered_children(type); index++)
        count += numbered_columns(type_child(type, index));
    return count;
}

static void clear_statistics(void *self)
{
    nock_statistics *statistics = self;
    for (int64_t index = 0; index < statistics->entries.count; index++) {
        memory_free(statistics_at(statistics, index)->name);
        nock_scalar_release(statistics_at(statistics, index)->value);
    }
    vector_clear(&statistics->entries);
}

nock_status statistics_new(nock_context *ctx, nock_statistics **out, nock_error *err)
{
    *out = object_create(ctx, sizeof **out, clear_statistics, err);
    return *out ? NOCK_OK : NOCK_ERROR_MEMORY;
}

/* A name from outside, for an error message. */
#define QUOTED(name) quoted(name, (char[VALUE_TEXT_SIZE]){0})

static const char *quoted(const char *name, char storage[VALUE_TEXT_SIZE])
{
    text out = text_fixed(storage, VALUE_TEXT_SIZE);
    escape_write(&out, name, (int64_t)strlen(name), '"', VALUE_TEXT_SIZE);
    return mark_if_cut(&out);
}

/* The type that the specification gives a name's value, or NULL if it leaves that open. */
static const nock_type *required_type(const char *name)
{
    for (int statistic = 0; statistic < COUNT_OF(standard_names); statistic++) {
        if (statistic == NOCK_STATISTIC_MIN_VALUE || statistic == NOCK_STATISTIC_MAX_VALUE)
            continue;
        if (strcmp(name, standard_names[statistic][false]) == 0)
            return nock_type_simple(NOCK_TYPE_FLOAT64);
        if (strcmp(name, standard_names[statistic][true]) == 0)
            return nock_type_simple(statistic == NOCK_STATISTIC_AVERAGE_BYTE_WIDTH
                                        ? NOCK_TYPE_FLOAT64
                                        : NOCK_TYPE_INT64);
    }
    return NULL;
}

static nock_status check_value(const char *name, const nock_scalar *value, nock_error *err)
{
    const nock_type *required = required_type(name);
    if (!value || !nock_scalar_is_valid(value))
        return ERROR(NOCK_ERROR_INVALID, "the statistic %s is null", QUOTED(name));
    if (!required)
        return NOCK_OK;
    if (value->datum.type->id != required->id)
        return ERROR(NOCK_ERROR_INVALID, "%s must be %s, not %s", name, TYPE_NAME(required),
                     TYPE_NAME(value->datum.type));

    nock_span span = nock_scalar_span(value);
    double number = required->id == NOCK_TYPE_INT64 ? (double)nock_span_int64(&span, 0)
                                                    : nock_span_float64(&span, 0);
    if (number < 0 || !isfinite(number))
        return ERROR(NOCK_ERROR_INVALID, "%s cannot be %s", name, VALUE_TEXT(&span, 0));
    return NOCK_OK;
}

static nock_status check_new_name(const nock_statistics *statistics, const char *name, int64_t size,
                                  nock_error *err)
{
    /* A dictionary can repeat one long name any number of times in few bytes. */
    int64_t limit = limits_of(memory_context(statistics))->max_metadata_bytes;
    if (size > limit - statistics->name_bytes)
        return ERROR(NOCK_ERROR_LIMIT,
                     "the names of the statistics are over max_metadata_bytes, %" PRId64, limit);
    if (memchr(name, 0, (size_t)size))
        return ERROR(NOCK_ERROR_INVALID, "the name of a statistic holds a NUL");
    return check_name("name of a statistic", name, size, err);
}

nock_status statistics_add(nock_statistics *statistics, int64_t column, const char *name,
                           int64_t name_size, const nock_scalar *value, nock_error *err)
{
    nock_context *ctx = memory_context(statistics);
    vector *entries = &statistics->entries;
    if (column < NOCK_STATISTICS_WHOLE || column > INT32_MAX)
        return ERROR(NOCK_ERROR_INVALID, "%" PRId64 " is not a column number", column);
    CHECK(check_new_name(statistics, name, name_size, err));
    CHECK(vector_reserve(ctx, entries, 1, sizeof(statistics_entry), err));

    char *copy = memory_copy_string(ctx, name, name_size, err);
    if (!copy)
        return NOCK_ERROR_MEMORY;
    ((statistics_entry *)entries->items)[entries->count] =
        (statistics_entry){column, entries->count, copy, nock_scalar_retain(value)};
    entries->count++;
    statistics->name_bytes += name_size;
    return check_value(copy, value, err);
}

nock_status statistics_add_bytes(nock_statistics *statistics, int64_t column,
                                 nock_statistic statistic, bool exact, const nock_type *type,
                                 const void *bytes, int64_t size, nock_error *err)
{
    const char *name = nock_statistic_standard_name(statistic, exact);
    nock_scalar *value;
    CHECK(nock_scalar_from_bytes(memory_context(statistics), type, bytes, size, &value, err));
    nock_status status =
        statistics_add(statistics, column, name, (int64_t)strlen(name), value, err);
    nock_scalar_release(value);
    return status;
}

nock_status statistics_add_count(nock_statistics *statistics, int64_t column,
                                 nock_statistic statistic, int64_t count, nock_error *err)
{
    return statistics_add_bytes(statistics, column, statistic, true,
                                nock_type_simple(NOCK_TYPE_INT64), &count, sizeof count, err);
}

static int by_column_and_name(const void *a, const void *b)
{
    const statistics_entry *left = a, *right = b;
    if (left->column != right->column)
        return left->column < right->column ? -1 : 1;
    return strcmp(left->name, right->name);
}

static int by_column_and_order(const void *a, const void *b)
{
    const statistics_entry *left = a, *right = b;
    if (left->column != right->column)
        return left->column < right->column ? -1 : 1;
    return (left->order > right->order) - (left->order < right->order);
}

nock_status statistics_seal(nock_statistics *statistics, nock_error *err)
{
    statistics_entry *entries = statistics->entries.items;
    size_t count = (size_t)statistics->entries.count;
    if (count == 0)
        return NOCK_OK;

    qsort(entries, count, sizeof *entries, by_column_and_name);
    for (size_t index = 1; index < count; index++) {
        if (by_column_and_name(&entries[index - 1], &entries[index]) == 0)
            return ERROR(NOCK_ERROR_INVALID, "column %" PRId64 " has the statistic %s twice",
                         entries[index].column, QUOTED(entries[index].name));
    }
    qsort(entries, count, sizeof *entries, by_column_and_order);
    return NOCK_OK;
}

nock_status nock_statistics_create(nock_context *ctx, const int64_t *columns,
                                   const char *const *names, nock_scalar *const *values,
                                   int64_t count, nock_statistics **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_statistics *statistics = NULL;
    *out = NULL;

    if (count < 0)
        FAIL(NOCK_ERROR_ARGUMENT, "there cannot be %" PRId64 " statistics", count);
    TRY(statistics_new(ctx, &statistics, err));
    for (int64_t index = 0; index < count; index++) {
        if (!names[index])
            FAIL(NOCK_ERROR_ARGUMENT, "statistic %" PRId64 " has no name", index);
        TRY(statistics_add(statistics, columns ? columns[index] : 0, names[index],
                           (int64_t)strlen(names[index]), values[index], err));
    }
    TRY(statistics_seal(statistics, err));
    *out = MOVE(statistics);
done:
    nock_statistics_release(statistics);
    return status;
}

int64_t nock_statistics_count(const nock_statistics *statistics)
{
    return statistics ? statistics->entries.count : 0;
}

static statistics_entry entry_or_nothing(const nock_statistics *statistics, int64_t index)
{
    if (index < 0 || index >= nock_statistics_count(statistics))
        return (statistics_entry){.column = NOCK_STATISTICS_WHOLE};
    return *statistics_at(statistics, index);
}

int64_t nock_statistics_column(const nock_statistics *statistics, int64_t index)
{
    return entry_or_nothing(statistics, index).column;
}

const char *nock_statistics_name(const nock_statistics *statistics, int64_t index)
{
    return entry_or_nothing(statistics, index).name;
}

nock_scalar *nock_statistics_value(const nock_statistics *statistics, int64_t index)
{
    return entry_or_nothing(statistics, index).value;
}

nock_scalar *nock_statistics_find(const nock_statistics *statistics, int64_t column,
                                  const char *name)
{
    int64_t count = name ? nock_statistics_count(statistics) : 0;
    int64_t first = 0;
    for (int64_t end = count; first < end;) {
        int64_t middle = first + (end - first) / 2;
        if (statistics_at(statistics, middle)->column < column)
            first = middle + 1;
        else
            end = middle;
    }
    for (; first < count && statistics_at(statistics, first)->column == column; first++) {
        if (strcmp(statistics_at(statistics, first)->name, name) == 0)
            return statistics_at(statistics, first)->value;
    }
    return NULL;
}

nock_scalar *nock_statistics_get(const nock_statistics *statistics, int64_t column,
                                 nock_statistic statistic, bool *exact)
{
    nock_scalar *value =
        nock_statistics_find(statistics, column, nock_statistic_standard_name(statistic, true));
    if (exact)
        *exact = value != NULL;
    return value ? value
                 : nock_statistics_find(statistics, column,
                                        nock_statistic_standard_name(statistic, false));
}
