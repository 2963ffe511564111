/* What the parts of the integration tool share. A failure ends the program with a message. */
#ifndef NOCK_TESTS_INTEGRATION_TOOL_H
#define NOCK_TESTS_INTEGRATION_TOOL_H

#include <jansson.h>

#include <nock/batch.h>

extern nock_error last_error;

_Noreturn void die(const char *format, ...) NOCK_PRINTF(1, 2);

/* For a call that was given `&last_error`. */
void must(nock_status status);

/* Zeroed memory, which the caller frees. */
void *allocate(size_t count, size_t size);

/* A member that must be there; the second as a string, the third as an integer. */
json_t *member(const json_t *object, const char *name);
const char *string_member(const json_t *object, const char *name);
int64_t integer_member(const json_t *object, const char *name);

/* Both are owned. `document` is the whole JSON file. */
nock_schema *schema_from_json(const json_t *document);
nock_batch *batch_from_json(const json_t *document, const nock_schema *schema, size_t index);

#endif
