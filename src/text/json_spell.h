/* Spelling values of any type as JSON, a tile of up to CELL_ROWS rows at a time. Each column's
 * values become cells, and its parent then puts those together. */
#ifndef NOCK_TEXT_JSON_SPELL_H
#define NOCK_TEXT_JSON_SPELL_H

#include "text/cells.h"

/* How to write NaN and the infinities. */
typedef enum json_non_finite {
    NON_FINITE_WORD,
    NON_FINITE_STRING,
    NON_FINITE_NULL
} json_non_finite;

/* For one thread, and one type. */
typedef struct json_speller json_speller;

/* `type` is that of a column, or for lines the struct of a schema. */
NOCK_MUST_CHECK nock_status json_speller_create(nock_context *ctx, const nock_type *type,
                                                json_non_finite non_finite, json_speller **out,
                                                nock_error *err);
void json_speller_free(json_speller *speller);

/* Appends a line for each of `count` rows. If the text of one column, or of the lines, would pass
 * `limit`, which is under 4 GiB, it appends nothing and fails with NOCK_ERROR_LIMIT. */
NOCK_MUST_CHECK nock_status json_spell_lines(json_speller *speller, const nock_batch *batch,
                                             int64_t first, int64_t count, int64_t limit, text *out,
                                             nock_error *err);

/* As text_write_cells, for the speller's own column, except that passing `limit` is a
 * NOCK_ERROR_LIMIT. */
NOCK_MUST_CHECK nock_status json_spell_cells(json_speller *speller, const nock_span *column,
                                             int64_t first, int64_t count, int64_t limit, text *out,
                                             text_cell *cells, uint64_t *nulls, nock_error *err);

#endif
