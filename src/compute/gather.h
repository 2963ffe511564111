/* Copying chosen rows of any layout into a new array of exactly the same type. */
#ifndef NOCK_COMPUTE_GATHER_H
#define NOCK_COMPUTE_GATHER_H

#include "base/vector.h"
#include "core/datum.h"
#include "core/span.h"

/* Rows of a span, in any order. NULL_ROW asks for a null. */
#define NULL_ROW (-1)

typedef struct row_list {
    const int64_t *rows;
    int64_t count;
    bool has_nulls;
} row_list;

/* A result that outgrows its offsets or run ends is a NOCK_ERROR_OVERFLOW. */
NOCK_MUST_CHECK nock_status gather(nock_context *ctx, const nock_span *source, row_list list,
                                   nock_array **out, nock_error *err);

/* Pushes one array onto `chunks`, or several where one would outgrow its offsets. */
NOCK_MUST_CHECK nock_status gather_in_parts(nock_context *ctx, const nock_span *source,
                                            row_list list, vector *chunks, nock_error *err);

/* From an array or a chunked array. The result has one chunk, unless it outgrows its offsets. */
NOCK_MUST_CHECK nock_status gather_column(nock_context *ctx, const nock_datum *column,
                                          row_list list, nock_chunked **out, nock_error *err);

/* The same, but an array gives an array unless `wants_chunks`. */
NOCK_MUST_CHECK nock_status gather_datum(nock_context *ctx, const nock_datum *column, row_list list,
                                         bool wants_chunks, nock_datum **out, nock_error *err);

/* The rows of a column from `row`, which it has, to the end of that chunk: at most `limit`. */
nock_span column_rows(const nock_datum *column, int64_t row, int64_t limit);

/* An array for `length` rows chosen from `source`. It already shares what choosing leaves alone: a
 * dictionary, a list view's child, or the data of views. */
NOCK_MUST_CHECK nock_status selection_new(nock_context *ctx, const nock_span *source,
                                          int64_t length, nock_array **out, nock_error *err);

/* Writes the bit of each row, and a clear one for a NULL_ROW. */
void gather_bits(bits source, const int64_t *rows, int64_t count, uint8_t *out);

/* Writes the value of each row, and zeros for a NULL_ROW. */
void gather_values(const void *values, int64_t width, const int64_t *rows, int64_t count,
                   void *out);

/* Both of those, for a span of fixed-width slots. `validity` may be NULL. */
void gather_slots(const nock_span *source, const int64_t *rows, int64_t count, uint8_t *validity,
                  void *values);

/* Writes the integers of a span of numbers or dictionary indices, and NULL_ROW for each null. */
void span_to_rows(const nock_span *span, int64_t *out);

/* Gives a run-end array from selection_new its children: the source's `runs`, ending at `ends`. */
NOCK_MUST_CHECK nock_status gather_runs(nock_context *ctx, const nock_span *source, row_list runs,
                                        const int64_t *ends, nock_array *array, nock_error *err);

/* The NOCK_ERROR_OVERFLOW, naming the large type, if `end` is past what a type's offsets hold. */
NOCK_MUST_CHECK nock_status check_offset_fits(const nock_type *type, int64_t end, nock_error *err);

/* Between the files of this module. */
NOCK_MUST_CHECK nock_status gather_children(nock_context *ctx, const nock_span *source,
                                            row_list list, nock_array *array, nock_error *err);

static inline void store_integer(void *values, int32_t width, int64_t index, int64_t value)
{
    if (width == 8)
        ((int64_t *)values)[index] = value;
    else if (width == 4)
        ((int32_t *)values)[index] = (int32_t)value;
    else
        ((int16_t *)values)[index] = (int16_t)value;
}

#endif
