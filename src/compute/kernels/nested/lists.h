/* What the functions on lists share with the casts of lists. */
#ifndef NOCK_COMPUTE_NESTED_LISTS_H
#define NOCK_COMPUTE_NESTED_LISTS_H

#include "compute/function.h"
#include "compute/gather.h"

/* The items of the `wanted` rows of a span of any list layout, in order. They share the child's
 * memory if they lie side by side. */
NOCK_MUST_CHECK nock_status gather_items_of(nock_context *ctx, const nock_span *lists, bits wanted,
                                            nock_array **out, nock_error *err);

/* Gives a new list or list view its offsets, and returns them for the caller to write: one more
 * than the rows, even for a view, of which the first is 0. NULL with `err` filled on failure. */
void *allocate_offsets(nock_context *ctx, nock_array *lists, nock_error *err);

/* Gives a list view the sizes that those offsets imply. Does nothing for another layout. */
NOCK_MUST_CHECK nock_status derive_sizes(nock_context *ctx, nock_array *lists, nock_error *err);

/* Refuses a first argument that is not a list of some layout, or a map. */
NOCK_MUST_CHECK nock_status expect_lists(const nock_binding *binding, nock_error *err);

/* Uninitialised, or NULL with `err` filled. */
static inline int64_t *allocate_row_list(nock_context *ctx, int64_t count, nock_error *err)
{
    return memory_allocate(ctx, size_multiply(count, sizeof(int64_t)), err);
}

/* nock_span_list, with no items for a row that is not wanted. */
ALWAYS_INLINE int64_t wanted_list(const nock_span *lists, bits wanted, int64_t row, int64_t *length)
{
    int64_t start = nock_span_list(lists, row, length);
    *length &= -(int64_t)bits_get(wanted, row);
    return start;
}

/* Writes `count` numbers that rise by `step`. Short lists take one burst, if there is `room`. */
ALWAYS_INLINE void write_sequence(uint64_t first, uint64_t step, int64_t count, int64_t room,
                                  int64_t *out)
{
    enum { BURST = 8 };
    int64_t done = 0;
    if (LIKELY(room >= BURST)) {
        for (; done < BURST; done++)
            out[done] = (int64_t)(first + done * step);
    }
    for (; done < count; done++)
        out[done] = (int64_t)(first + done * step);
}

#endif
