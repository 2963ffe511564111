/* Queries on a stream of batches: filter, group, compute, sort and limit.
 *
 * Expressions are those of SQL, and may call any registered function:
 *
 *   dep_delay > 60 and origin in ('JFK', 'LGA') and tailnum like 'N1%'
 *   case when air_time > 0 then distance / air_time * 60 end
 *   time_hour + interval 1 day >= '2013-06-01'
 *   match_substring(upper(address.street), 'AVE', ignore_case = true)
 *
 * docs/expressions.md has the whole language. */
#ifndef NOCK_QUERY_H
#define NOCK_QUERY_H

#include <nock/options.h>
#include <nock/reader.h>

NOCK_BEGIN_DECLS

/* A reader of the result of `clauses` on the rest of `source`. Each is optional, and they apply in
 * this order:
 *
 *   where     an expression; keeps the rows for which it is true
 *   group_by  a list such as "origin, year(day) as y"; gives a row for each distinct key, in order
 *             of first appearance
 *   agg       a list such as "count(*), mean(arr_delay) as late"; its columns follow the keys.
 *             Without keys there is one row
 *   select    a list such as "*, distance / air_time as speed"; the columns of the result. After
 *             grouping it sees the keys and the items of `agg`, and may hold more aggregates. An
 *             aggregate in it makes one group of all rows if nothing else groups them
 *   order_by  a list such as "late desc nulls first, origin" of the result's columns, by name or by
 *             number from 1, or of expressions that `select` could hold. The sort is stable, and
 *             nulls come last unless a key says otherwise
 *   limit     the most rows to give; reading stops there unless rows are grouped or sorted
 *
 * One more option, `parameters`, is a batch of one row, whose columns the expressions call $1, $2
 * and so on. Values that come from users belong there, and not in the text.
 *
 * This call reads no rows. The result retains `source`, narrows it to the columns that it needs and
 * lets it skip rows that cannot pass `where`, so do not read from `source` afterwards. Batches run
 * on the context's threads, and the result has the same bits on any number of them. Working memory
 * grows with the groups and with the limit, but not with the input, except that a sort with no
 * limit holds every row.
 *
 * A mistake in an expression is a NOCK_ERROR_ARGUMENT, NOCK_ERROR_NOT_FOUND or NOCK_ERROR_TYPE, and
 * leaves `source` as it was. Its message has three lines: the cause, the expression, and a caret
 * under the place. A fault in the data, such as an overflow, fails a later nock_reader_next with a
 * message that starts with the expression. */
NOCK_FALLIBLE nock_status nock_reader_query(nock_context *ctx, nock_reader *source,
                                            const nock_options *clauses, nock_reader **out,
                                            nock_error *err);

/* Reads the rest of `source`, in memory that does not grow with it, and gives a row for each of its
 * columns. Values of the column's own type are written as nock_span_format does.
 *
 *   column, type  string
 *   rows, nulls   int64
 *   distinct      int64: values other than null
 *   exact         bool: false past 16,384 distinct values or 4 MiB of them. `distinct` is then an
 *                 estimate, with a standard error of 0.8%, and counts in `commonest` may be too low
 *   min, max      string; null where values have no order. NaN is passed over
 *   mean          float64, for numbers
 *   bins          list<struct<value: string, count: int64>>, for numbers and times: at most 12 bins
 *                 of one width that hold the finite values, each from its `value` to the next one's
 *   commonest     the same type, for other columns: at most 5 values, the most frequent first */
NOCK_FALLIBLE nock_status nock_reader_describe(nock_context *ctx, nock_reader *source,
                                               nock_batch **out, nock_error *err);

NOCK_END_DECLS

#endif
