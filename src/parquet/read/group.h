/* A row group that is being read, and the decoding of several batches at once. */
#ifndef NOCK_PARQUET_READ_GROUP_H
#define NOCK_PARQUET_READ_GROUP_H

#include "parquet/read/cursor.h"

/* What a reader wants of every row group. */
typedef struct parquet_request {
    nock_parquet_file *file;
    parquet_filter *filter;
    codec_cache *codecs;
    nock_schema *schema;
    int64_t *fields; /* the file's field for each of the schema's */
    double excess;   /* of the last round over its estimated size, as a part of that */
    bool is_kept;    /* the batches pile up, and will not be used while the caches hold them */
    /* Row groups that are not sifted after one where that did not pay, and how many are left. */
    int64_t sift_pause;
    int64_t sifts_to_skip;
    bool sift_paid; /* the last time, so the next need not start with a small trial */
} parquet_request;

static inline int64_t request_field_count(const parquet_request *request)
{
    return request->schema->type->field_count;
}

static inline const parquet_node *request_node(const parquet_request *request, int64_t field)
{
    return &request->file->root.children[request->fields[field]];
}

/* A row among a group's ranges. */
typedef struct parquet_mark {
    int64_t range;
    int64_t row;
} parquet_mark;

/* A counted object. Its lists have the leaves of each wanted field in turn. */
typedef struct parquet_group {
    object object;
    int64_t row_group;
    vector ranges;
    parquet_mark next; /* the first row that is in no batch yet */
    int64_t rows_left;
    double row_bytes;     /* an estimate */
    int64_t stored_bytes; /* of all the extents */
    bool is_fetched;
    int64_t leaf_count;
    parquet_chunk *chunks;
    parquet_cursor *columns;
} parquet_group;

/* Prunes a row group, leaves out the rows before `first_row`, and plans the chunks. */
NOCK_MUST_CHECK nock_status parquet_group_open(parquet_request *request, int64_t row_group,
                                               int64_t first_row, parquet_group **out,
                                               nock_error *err);

/* The same, for just the rows of `ranges`. */
NOCK_MUST_CHECK nock_status parquet_group_of_rows(const parquet_request *request, int64_t row_group,
                                                  const vector *ranges, parquet_group **out,
                                                  nock_error *err);

/* sift.c: may narrow `ranges`, which pruning gave, by running the filter on their rows. */
NOCK_MUST_CHECK nock_status parquet_sift(parquet_request *request, int64_t row_group,
                                         vector *ranges, nock_error *err);

/* Takes as many of `*rows` as lie side by side at the mark. */
parquet_row_range parquet_group_take(const parquet_group *group, parquet_mark *mark, int64_t *rows);

/* Estimates for one row of a chunk: its size in Arrow, and the effort of reading it. */
double parquet_row_bytes(const parquet_chunk *chunk);
double parquet_row_cost(const parquet_chunk *chunk);

/* Rows that will be a batch. */
typedef struct parquet_slice {
    parquet_group *group;
    parquet_mark start;
    int64_t rows;
} parquet_slice;

/* `bytes`, or less if that is more than one round should take of memory_limit. */
double parquet_within_limit(const nock_parquet_file *file, int64_t bytes);

/* The most rows that one batch of the group should have. */
int64_t parquet_batch_rows(const parquet_request *request, const parquet_group *group);

/* Moves past the group's next rows, at most `most_rows`. The slice borrows the group. */
parquet_slice parquet_group_slice(parquet_group *group, int64_t most_rows);

/* Reads ahead for the groups of these slices, where the input calls for that. Returns in
 * `*is_shared` whether other threads may then decode them. */
NOCK_MUST_CHECK nock_status parquet_groups_fetch(const parquet_request *request,
                                                 const parquet_slice *slices, int64_t count,
                                                 bool *is_shared, nock_error *err);

/* round.c: decodes slices, which follow on from those of the last round, into a batch each. A
 * NOCK_ERROR_OVERFLOW asks for fewer rows. After any failure the groups cannot go on. */
NOCK_MUST_CHECK nock_status parquet_round_run(const parquet_request *request,
                                              const parquet_slice *slices, int64_t count,
                                              nock_batch **out, nock_error *err);

#endif
