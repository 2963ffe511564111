/* Aggregating rows by key, over input that arrives in parts.
 *
 * Keys may be of any type and layout. A null is a key like any other, -0.0 is 0.0, and all NaNs are
 * one key. Memory grows with the groups, not with the rows. For one sequence of calls the result is
 * the same bits at any thread count. With many groups, a call may keep references to its columns
 * and leave their work, and any failure of it, to a later call. A grouping belongs to one thread at
 * a time, and a merge uses both of its groupings. */
#ifndef NOCK_GROUPING_H
#define NOCK_GROUPING_H

#include <nock/compute.h>
#include <nock/table.h>

NOCK_BEGIN_DECLS

typedef struct nock_grouping nock_grouping;

/* Binds a grouped function, named with or without its "hash_". `types` are those of its columns:
 * one for "sum", none for "count_all". The group number, which Arrow counts as a last argument, is
 * the grouping's own affair. */
NOCK_FALLIBLE nock_status nock_grouping_bind(nock_context *ctx, const char *name,
                                             nock_type *const *types, int64_t count,
                                             const nock_options *options, nock_binding **out,
                                             nock_error *err);

/* `aggregates` come from nock_grouping_bind, and may be shared by many groupings. With no keys
 * there is exactly one group, even if there are no rows. */
NOCK_FALLIBLE nock_status nock_grouping_create(nock_context *ctx, nock_type *const *key_types,
                                               int64_t key_count, nock_binding *const *aggregates,
                                               int64_t aggregate_count, nock_grouping **out,
                                               nock_error *err);
NOCK_API void nock_grouping_release(nock_grouping *grouping);

/* Adds `length` rows. `columns` has the keys, then the columns of each aggregate in turn. Each is
 * an array or chunked array of that length, cut anywhere, or a scalar that stands for every row.
 *
 * Columns of the wrong type or length are refused with nothing added. After any other failure of
 * this call or the next, every later call fails too. */
NOCK_FALLIBLE nock_status nock_grouping_consume(nock_grouping *grouping, nock_datum *const *columns,
                                                int64_t length, nock_error *err);

/* Adds all that `other` has consumed, as rows that come later. It is another grouping with the same
 * key types and the same bindings, and is left as it was. */
NOCK_FALLIBLE nock_status nock_grouping_merge(nock_grouping *grouping, const nock_grouping *other,
                                              nock_error *err);

/* A row for each group so far, in order of first appearance: the keys, in their own types but
 * without run-end encoding, then a column for each aggregate. `names` has an entry for each of
 * those columns. A column that outgrows its offsets or dictionary indices has several chunks. More
 * may be consumed afterwards. */
NOCK_FALLIBLE nock_status nock_grouping_finish(nock_grouping *grouping, const char *const *names,
                                               nock_table **out, nock_error *err);

NOCK_END_DECLS

#endif
