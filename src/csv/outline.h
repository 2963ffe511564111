/* The first records of a CSV text under one separator: which is the header, and how well they
 * agree.
 */
#ifndef NOCK_CSV_OUTLINE_H
#define NOCK_CSV_OUTLINE_H

#include "csv/settings.h"

#define OUTLINE_RECORDS 64

typedef struct csv_record {
    int64_t first; /* its first field in the index */
    int64_t count;
    int64_t filled; /* fields that are not empty */
    bool follows_gap;
    bool is_faulty;
    bool is_spaced; /* a space follows each separator */
} csv_record;

/* Start it as {0}, and clear its index's storage at the end. */
typedef struct csv_outline {
    csv_dialect dialect;
    const uint8_t *bytes;
    csv_index index;
    csv_record records[OUTLINE_RECORDS]; /* empty ones left out */
    int64_t count;
    int64_t header;
    int64_t rival;  /* a later record that looks like a header too, or 0 */
    bool is_padded; /* a line above the header has empty fields up to its width */
    int64_t score;  /* the records from the header on that have its width, if that is 2 or more */
} csv_outline;

/* Outlines the whole records of the sample from `start` on. */
NOCK_MUST_CHECK nock_status csv_outline_make(nock_context *ctx, const csv_settings *settings,
                                             const csv_dialect *dialect, const text_block *sample,
                                             int64_t start, csv_outline *out, nock_error *err);

/* Whether the column's first values are numbers, dates or the like, but for one at most. */
bool csv_outline_starts_typed(const csv_settings *settings, const csv_outline *self,
                              int64_t column);

/* Whether the header starts with a number or the like, and has one just where the next row does. */
bool csv_outline_lacks_header(const csv_settings *settings, const csv_outline *self);

#endif
