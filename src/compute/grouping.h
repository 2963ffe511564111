/* The inside of a grouping. */
#ifndef NOCK_COMPUTE_GROUPING_H
#define NOCK_COMPUTE_GROUPING_H

#include <nock/grouping.h>

#include "base/vector.h"
#include "compute/aggregate.h"
#include "compute/grouper.h"
#include "compute/many_keys.h"

typedef struct grouping_key {
    nock_type *type;
    nock_array *dictionary; /* the first that the column brought, if it is a dictionary */
} grouping_key;

/* What the rows so far say about those to come. It depends on the input alone. */
typedef struct key_history {
    int64_t rows;
    bool mostly_known; /* few of the latest rows had a key that was new */
} key_history;

/* Rows that were consumed, but are not yet numbered. */
typedef struct waiting_rows {
    vector *chunks; /* for each column */
    int64_t length;
    int64_t bytes;
} waiting_rows;

struct nock_grouping {
    object object;
    nock_context *ctx;
    grouper *grouper; /* NULL without keys */
    many_keys listed; /* if it has a count, these are the keys and the grouper is empty */
    waiting_rows waiting;
    int64_t key_count;
    grouping_key *keys;
    int64_t aggregate_count;
    state_set *aggregates;
    int64_t column_count; /* the keys and the columns of all aggregates */
    key_history history;
    nock_error failure;
};

/* For a grouping with keys: takes `length` rows, at least one. No column is a scalar, and a
 * key may come in its decoded type. */
NOCK_MUST_CHECK nock_status grouping_add(nock_grouping *grouping, nock_datum *const *columns,
                                         int64_t length, nock_error *err);

/* Numbers and aggregates the rows that wait. The next two know nothing of those. */
NOCK_MUST_CHECK nock_status grouping_settle(nock_grouping *grouping, nock_error *err);
int64_t grouping_count(const nock_grouping *grouping);
NOCK_MUST_CHECK nock_status grouping_keys(const nock_grouping *grouping, int64_t column,
                                          nock_chunked **out, nock_error *err);

/* Between the files of this module. The first gives the grouping an empty grouper, and the second
 * moves any listed keys into it. */
NOCK_MUST_CHECK nock_status grouping_start_grouper(nock_grouping *grouping, nock_error *err);
NOCK_MUST_CHECK nock_status grouping_index_keys(nock_grouping *grouping, nock_error *err);
void grouping_drop_waiting(nock_grouping *grouping);

/* Aggregates rows that have these `ids`, or if there are none, those that the grouper gives. */
NOCK_MUST_CHECK nock_status grouping_feed(nock_grouping *grouping, nock_datum *const *columns,
                                          uint32_t *ids, int64_t length, nock_error *err);

typedef struct id_range {
    uint32_t start;
    uint32_t end;
} id_range;

/* Ranges that cover all ids, and each hold about as much of an ordered sample. */
#define ID_SAMPLE_SIZE 256
void order_id_sample(uint32_t sample[ID_SAMPLE_SIZE]);
id_range share_of_ids(const uint32_t sample[ID_SAMPLE_SIZE], int64_t index, int64_t count);

/* Adds those of at most TASK_ROWS rows whose ids are in the range, but not to the set's count of
 * rows. Other threads may do the same for other ranges, if the set has no store. */
NOCK_MUST_CHECK nock_status states_consume_share(const state_set *set, const nock_span *columns,
                                                 const uint32_t *ids, int64_t length,
                                                 id_range share, nock_error *err);

/* Plain `values` as an array of a dictionary type. The entries of `dictionary`, which may be NULL,
 * come first and keep their order. */
NOCK_MUST_CHECK nock_status encode_as_dictionary(nock_context *ctx, const nock_type *type,
                                                 nock_array *dictionary, const nock_span *values,
                                                 nock_array **out, nock_error *err);

#endif
