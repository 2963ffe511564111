/* Statistics of an array or a batch, and their exchange in Arrow's statistics schema.
 *
 * A set of statistics is a list of entries: a column number, a name and a scalar. Columns are
 * numbered as the field nodes of an IPC message are: depth first, parents before children, and
 * nothing below a dictionary. For an array, column 0 is the array itself. For a batch, column 0 is
 * its first field, and NOCK_STATISTICS_WHOLE is the batch. nock never relies on statistics to be
 * true. */
#ifndef NOCK_STATISTICS_H
#define NOCK_STATISTICS_H

#include <nock/status.h>

NOCK_BEGIN_DECLS

typedef struct nock_statistics nock_statistics;

#define NOCK_STATISTICS_WHOLE (-1)

/* The standard statistics. A minimum or maximum may have any type. The average width and every
 * approximate count or width are float64, and the exact counts and largest width int64. */
typedef enum nock_statistic {
    NOCK_STATISTIC_ROW_COUNT = 0,
    NOCK_STATISTIC_NULL_COUNT = 1,
    NOCK_STATISTIC_DISTINCT_COUNT = 2,
    NOCK_STATISTIC_MIN_VALUE = 3,
    NOCK_STATISTIC_MAX_VALUE = 4,
    NOCK_STATISTIC_AVERAGE_BYTE_WIDTH = 5,
    NOCK_STATISTIC_MAX_BYTE_WIDTH = 6
} nock_statistic;

/* A static name such as "ARROW:null_count:exact"; NULL for an unknown statistic. */
NOCK_API const char *nock_statistic_standard_name(nock_statistic statistic, bool exact);

/* Makes `count` entries. `columns` may be NULL if all are 0. Any UTF-8 name is kept; under a
 * standard one the value must have the type above, and a count or width must not be negative. A
 * null value, or one name twice for a column, is a NOCK_ERROR_INVALID too. */
NOCK_FALLIBLE nock_status nock_statistics_create(nock_context *ctx, const int64_t *columns,
                                                 const char *const *names,
                                                 nock_scalar *const *values, int64_t count,
                                                 nock_statistics **out, nock_error *err);

/* Measures an array or chunked array, or each field of a batch or table. Nulls are logical, and
 * are left out of every other figure. Distinct values count -0.0 as 0.0 and all NaNs as one. The
 * minimum and maximum skip NaN, have the type of the decoded values, and are absent for nested
 * types, intervals of several parts and columns with no value. Widths are given for strings,
 * binary and fixed-width types but bool.
 *
 *   distinct  "exact" (the default), by hashing; "approximate", by HyperLogLog in 16 KiB with a
 *             standard error of 0.8%; or "none"
 *   nested    also measure the children of nested columns, over the rows that non-null parent rows
 *             refer to; false */
NOCK_FALLIBLE nock_status nock_statistics_compute(nock_context *ctx, const nock_datum *datum,
                                                  const nock_options *options,
                                                  nock_statistics **out, nock_error *err);

NOCK_API nock_statistics *nock_statistics_retain(const nock_statistics *statistics);
NOCK_API void nock_statistics_release(nock_statistics *statistics);

/* The entries, ordered by column and then as they were given. An index out of range gives NULL, or
 * NOCK_STATISTICS_WHOLE. Here and in the two searches, NULL statistics have no entries. */
NOCK_API int64_t nock_statistics_count(const nock_statistics *statistics);
NOCK_API int64_t nock_statistics_column(const nock_statistics *statistics, int64_t index);
NOCK_API const char *nock_statistics_name(const nock_statistics *statistics, int64_t index);
NOCK_API nock_scalar *nock_statistics_value(const nock_statistics *statistics, int64_t index);

/* The value under a name, or NULL. */
NOCK_API nock_scalar *nock_statistics_find(const nock_statistics *statistics, int64_t column,
                                           const char *name);

/* The exact value if there is one, otherwise the approximate one or NULL. `exact` may be NULL. */
NOCK_API nock_scalar *nock_statistics_get(const nock_statistics *statistics, int64_t column,
                                          nock_statistic statistic, bool *exact);

/* A new array over the same memory that carries `statistics`, or none if that is NULL. A column
 * number that the array lacks is a NOCK_ERROR_INDEX. Parts of it and results carry none. */
NOCK_FALLIBLE nock_status nock_array_with_statistics(nock_context *ctx, const nock_array *array,
                                                     const nock_statistics *statistics,
                                                     nock_array **out, nock_error *err);

/* NULL if it carries none. */
NOCK_API nock_statistics *nock_array_statistics(const nock_array *array);

/* A new batch whose arrays each carry their share of a batch's statistics, renumbered. Entries for
 * the whole batch are not kept. */
NOCK_FALLIBLE nock_status nock_batch_with_statistics(nock_context *ctx, const nock_batch *batch,
                                                     const nock_statistics *statistics,
                                                     nock_batch **out, nock_error *err);

/* The batch's row count, and all that its arrays carry, renumbered. */
NOCK_FALLIBLE nock_status nock_batch_collect_statistics(nock_context *ctx, const nock_batch *batch,
                                                        nock_statistics **out, nock_error *err);

/* To and from an array in the statistics schema, with a row for each column:
 * struct<column: int32, statistics: map<dictionary<int32, string>, dense_union<...>>>.
 * What comes in is checked as in nock_statistics_create, and a column may have several rows. */
NOCK_FALLIBLE nock_status nock_statistics_to_array(nock_context *ctx,
                                                   const nock_statistics *statistics,
                                                   nock_array **out, nock_error *err);
NOCK_FALLIBLE nock_status nock_statistics_from_array(nock_context *ctx, const nock_array *array,
                                                     nock_statistics **out, nock_error *err);

NOCK_END_DECLS

#endif
