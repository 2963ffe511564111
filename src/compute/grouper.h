/* Numbering the distinct keys of rows, in order of first appearance.
 *
 * A key is one row of each of several columns, of any type and layout. Keys are equal as equal_keys
 * says: -0.0 is 0.0, all NaNs are one, and a null is a key like any other. A bool8 is 0 or 1. */
#ifndef NOCK_COMPUTE_GROUPER_H
#define NOCK_COMPUTE_GROUPER_H

#include "core/datum.h"
#include "core/span.h"

/* A counted object: free it with object_release. One thread at a time may add to it; while none
 * does, any number may read it. After a failure it can only be released. */
typedef struct grouper grouper;

#define NO_GROUP UINT32_MAX

/* For keys of `count` columns, at least one. The types may be encoded or not: only what they decode
 * to matters. Cheap, so that each task can have its own. */
NOCK_MUST_CHECK nock_status grouper_create(nock_context *ctx, const nock_type *const *types,
                                           int64_t count, grouper **out, nock_error *err);

/* Writes the id of each row, giving the next free one to each new key. `keys` holds a span for each
 * column, all of one length, which may be any. A span decodes to its column's type, though
 * strings and binary values may be plain, large or views at will; it need not outlive the call.
 * More than 2^31 keys are a NOCK_ERROR_LIMIT. */
NOCK_MUST_CHECK nock_status grouper_add(grouper *self, const nock_span *keys, uint32_t *ids,
                                        nock_error *err);

/* The same, but changes nothing, and writes NO_GROUP for a key that was never added. */
NOCK_MUST_CHECK nock_status grouper_find(const grouper *self, const nock_span *keys, uint32_t *ids,
                                         nock_error *err);

/* Adds the keys of `other`, which has the same types, in their order. `ids` has room for
 * grouper_count(other), and gets the id here of each id there. */
NOCK_MUST_CHECK nock_status grouper_merge(grouper *self, const grouper *other, uint32_t *ids,
                                          nock_error *err);

int64_t grouper_count(const grouper *self);

/* One column of the distinct keys, in order of id; a zero or a NaN has the bits of the column's
 * first. Its type is type_decoded of the one given to grouper_create, extensions included. It has
 * one chunk, even for no keys, unless the keys outgrow 32-bit offsets. */
NOCK_MUST_CHECK nock_status grouper_keys(const grouper *self, int64_t column, nock_chunked **out,
                                         nock_error *err);

/* The same keys as rows of `dictionary`, with NULL_ROW for the null, if that is the last dictionary
 * that the column met and all its keys were found there. Otherwise `*out` is NULL. Free it. */
NOCK_MUST_CHECK nock_status grouper_key_entries(const grouper *self, int64_t column,
                                                const nock_array *dictionary, int64_t **out,
                                                nock_error *err);

#endif
