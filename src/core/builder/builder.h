/* The inside of a builder.
 *
 * Every append has three steps: make room, write past the last row, commit. Only the commit moves
 * the length, and it cannot fail. An internal function that fails may leave rows in children, or
 * whole rows of a longer call; the public call that began it removes them with builder_conclude. */
#ifndef NOCK_CORE_BUILDER_BUILDER_H
#define NOCK_CORE_BUILDER_BUILDER_H

#include <nock/builder.h>

#include "base/bitmap.h"
#include "base/hash_table.h"
#include "base/vector.h"
#include "core/compare/rows.h"

/* The data buffers of a view builder: its own, and those it shares with its sources. */
typedef struct view_state {
    vector blocks;     /* view_block */
    vector pointers;   /* the data of each block, as a span wants them */
    hash_table shared; /* the blocks that came from sources, by address */
    int64_t open;      /* the own block that takes new values + 1, or 0 */
    int64_t next_size;
} view_state;

typedef struct dictionary_state {
    hash_table table;
    vector entries; /* dictionary_entry, one for each row of the child */
    uint64_t seed;
    /* While all rows come from one dictionary, it is kept as it is and the child stays empty. */
    nock_array *kept;
    int64_t kept_since;
    /* The last dictionary that was unified, and the entry that each of its rows became. */
    nock_array *source;
    vector source_map;
    bool map_is_identity;
} dictionary_state;

struct nock_builder {
    nock_builder_head head;
    int64_t capacity; /* as in the head, where a bool builder counts only its unpacked bytes */
    nock_layout layout;
    int32_t width;
    bool is_string;
    bool is_child;
    uint8_t *validity; /* NULL until the first null */
    int64_t null_count;
    uint8_t *data; /* of a binary builder, or of a view builder's open block */
    int64_t data_size;
    int64_t data_capacity;
    int64_t packed;  /* a bool builder's rows below this are bits, and the rest bytes */
    int64_t claimed; /* the rows that the parent's rows account for; later ones are pending */
    nock_context *ctx;
    nock_type *type;
    nock_type *accepted; /* the last type of a span that was found to suit */
    nock_buffer *buffers[BUFFER_SLOT_COUNT];
    row_range gathered; /* source rows that a dense union has yet to copy to this child */
    int64_t planned_rows;
    int64_t planned_content; /* the bytes or items that the planned rows reach by offsets */
    view_state views;
    dictionary_state dictionary;
    /* An uncounted array over the builder's memory, for builder_peek. */
    nock_array shadow;
    buffer_ref shadow_buffers[BUFFER_SLOT_COUNT];
    int64_t child_count;
    nock_builder *children[];
};

/* Room and commit: builder.c */

/* Makes room for exactly `capacity` rows, if there is less. */
NOCK_MUST_CHECK nock_status builder_resize(nock_builder *builder, int64_t capacity,
                                           nock_error *err);
NOCK_MUST_CHECK nock_status builder_grow(nock_builder *builder, int64_t rows, nock_error *err);

NOCK_MUST_CHECK static inline nock_status builder_make_room(nock_builder *builder, int64_t rows,
                                                            nock_error *err)
{
    if (LIKELY(rows <= builder->capacity - builder->head.length))
        return NOCK_OK;
    return builder_grow(builder, rows, err);
}

/* Room for `size` more bytes in a binary builder, whose offsets must be able to reach them. */
NOCK_MUST_CHECK nock_status builder_make_data_room(nock_builder *builder, int64_t size,
                                                   nock_error *err);

/* For a builder that has room for at least one row. */
NOCK_MUST_CHECK nock_status builder_need_validity(nock_builder *builder, nock_error *err);

/* The error for `count` bytes or items, which are more than the offsets of `type` reach. */
nock_status offsets_overflow(const nock_type *type, int64_t count, nock_error *err);

static inline int64_t builder_offset_limit(const nock_builder *builder)
{
    return builder->width == 4 ? INT32_MAX : INT64_MAX - 1;
}

static inline void builder_commit(nock_builder *builder, int64_t rows)
{
    builder->head.length += rows;
    for (int64_t index = 0; index < builder->child_count; index++)
        builder->children[index]->claimed = builder->children[index]->head.length;
}

/* The builder of a dictionary's or run-end type's values. */
static inline nock_builder *builder_values(const nock_builder *builder)
{
    return builder->children[builder->child_count - 1];
}

/* The builder below all encodings. */
static inline nock_builder *builder_decoded(nock_builder *builder)
{
    while (layout_is_encoded(builder->layout))
        builder = builder_values(builder);
    return builder;
}

/* Whether a span that the builder takes is of its own type, rather than of values to encode. */
static inline bool builder_is_like(const nock_builder *builder, const nock_span *span)
{
    return span->type->depth == builder->type->depth;
}

/* An offset, size, index or run end: never negative, so its sign does not matter. */
ALWAYS_INLINE int64_t entry_load(const void *entries, int32_t width, int64_t index)
{
    if (width == 4)
        return ((const uint32_t *)entries)[index];
    if (width == 8)
        return ((const int64_t *)entries)[index];
    return width == 2 ? ((const uint16_t *)entries)[index] : ((const uint8_t *)entries)[index];
}

ALWAYS_INLINE void entry_store(void *entries, int32_t width, int64_t index, int64_t value)
{
    if (width == 4)
        ((uint32_t *)entries)[index] = (uint32_t)value;
    else if (width == 8)
        ((int64_t *)entries)[index] = value;
    else if (width == 2)
        ((uint16_t *)entries)[index] = (uint16_t)value;
    else
        ((uint8_t *)entries)[index] = (uint8_t)value;
}

/* The largest value of an integer type, or INT64_MAX for uint64. */
static inline int64_t integer_type_max(const nock_type *type)
{
    int64_t value_bits = type->width * 8 - (type->family != NOCK_FAMILY_UNSIGNED);
    return (int64_t)low_bits(min_int64(value_bits, 63));
}

/* Undoing: truncate.c */

/* Goes back to a length that the builder had between two calls, and drops pending values. */
void builder_truncate(nock_builder *builder, int64_t length);

/* Ends a public call that began at `length` rows. */
static inline nock_status builder_conclude(nock_builder *builder, int64_t length,
                                           nock_status status)
{
    if (UNLIKELY(status != NOCK_OK))
        builder_truncate(builder, length);
    return status;
}

/* Fails if a child at any depth holds values that no row accounts for. */
NOCK_MUST_CHECK nock_status builder_check_settled(const nock_builder *builder, nock_error *err);

/* Reading and handing over: finish.c */

/* The rows so far, valid until the builder next changes. It must not be retained or appended. */
nock_span builder_peek(nock_builder *builder);

NOCK_MUST_CHECK nock_status builder_finish(nock_builder *builder, nock_array **out,
                                           nock_error *err);

/* Values: values.c */

/* Turns a bool builder's bytes into bits. */
void builder_pack(nock_builder *builder);

/* Appends a value as nock_span_bytes gives it, or a bool as one byte, under any encodings. */
NOCK_MUST_CHECK nock_status builder_put_bytes(nock_builder *builder, const uint8_t *bytes,
                                              int64_t size, nock_error *err);

/* Whether a row of a builder whose layout has bytes holds just these. */
ALWAYS_INLINE bool builder_row_is(const nock_builder *builder, int64_t row, const uint8_t *bytes,
                                  int64_t size)
{
    nock_span rows = {
        .validity = builder->validity,
        .values = builder->head.values,
        .extra =
            builder->layout == NOCK_LAYOUT_VIEW ? builder->views.pointers.items : builder->data,
        .width = builder->width,
        .layout = (uint8_t)builder->layout,
    };
    int64_t found_size;
    const uint8_t *found = nock_span_bytes(&rows, row, &found_size);
    return found_size == size && bytes_equal(found, bytes, size) && nock_span_is_valid(&rows, row);
}

/* Nulls: nulls.c */

/* Appends nulls, or else the type's plainest value: zero, an empty string, an empty list. */
NOCK_MUST_CHECK nock_status builder_put_blanks(nock_builder *builder, int64_t count, bool null,
                                               nock_error *err);

/* The blanks that a child gets where its parent has no use for it: nulls, if its field allows. */
NOCK_MUST_CHECK nock_status builder_pad_child(nock_builder *builder, int64_t index, int64_t count,
                                              nock_error *err);

/* Zeroes the slots of the null rows among `count` of `width` bytes. */
void zero_null_slots(uint8_t *slots, int32_t width, bits validity, int64_t count);

/* The null rows of a bitmap: for (null_walk null = {validity, count}; null_walk_next(&null);) */
typedef struct null_walk {
    bits validity;
    int64_t count;
    int64_t row;
    int64_t scanned;
    uint64_t word;
} null_walk;

ALWAYS_INLINE bool null_walk_next(null_walk *walk)
{
    while (walk->word == 0) {
        int64_t rest = walk->count - walk->scanned;
        if (rest <= 0 || !walk->validity.data)
            return false;
        walk->word = ~bits_load(walk->validity, walk->scanned, rest) & low_bits(rest);
        walk->scanned += 64;
    }
    walk->row = walk->scanned - 64 + __builtin_ctzll(walk->word);
    walk->word &= walk->word - 1;
    return true;
}

/* Nested rows: nested.c */

/* Makes `count` rows of the one that was just appended to builder_values(builder). */
NOCK_MUST_CHECK nock_status builder_absorb(nock_builder *builder, int64_t count, nock_error *err);

/* Spans: copy.c */

/* The span's type is the builder's or, for an encoding, that of its values at some level. */
NOCK_MUST_CHECK nock_status builder_put_span(nock_builder *builder, const nock_span *span,
                                             nock_error *err);

NOCK_MUST_CHECK static inline nock_status builder_put_rows(nock_builder *builder,
                                                           const nock_span *span, int64_t start,
                                                           int64_t count, nock_error *err)
{
    nock_span rows = nock_span_slice(span, start, count);
    return builder_put_span(builder, &rows, err);
}

/* The middle step of builder_put_span: writes past the last row, and leaves the bitmap alone. */
NOCK_MUST_CHECK nock_status builder_copy_rows(nock_builder *builder, const nock_span *span,
                                              nock_error *err);

/* Copies fixed-width slots past the last row, with zeros for the nulls. */
void builder_copy_slots(nock_builder *builder, const void *slots, bits validity, int64_t count);

/* The rows of a span with offsets, cut at each null that is not empty, so that what lies under it
 * is left behind: for (segment_walk each = segments_of(span); segment_walk_next(&each);) */
typedef struct segment_walk {
    const nock_span *span;
    null_walk nulls;
    int64_t start;
    int64_t end;       /* the null that ends the segment, or the span's length */
    row_range content; /* its bytes or items */
} segment_walk;

segment_walk segments_of(const nock_span *span);
bool segment_walk_next(segment_walk *walk);

/* Whether the items of a list view are best copied as one range, which it sets, or list by list. */
bool list_view_is_dense(const nock_span *span, row_range *items);

/* Views: view.c */

NOCK_MUST_CHECK nock_status view_make_room(nock_builder *builder, int64_t size, nock_error *err);
NOCK_MUST_CHECK nock_status view_write(nock_builder *builder, const uint8_t *bytes, int64_t size,
                                       nock_error *err);
NOCK_MUST_CHECK nock_status view_copy(nock_builder *builder, const nock_span *span,
                                      nock_error *err);
void view_truncate(nock_builder *builder, int64_t length);

/* Shares the blocks with `array`, if it is not NULL, and forgets them. */
void view_hand_over(nock_builder *builder, nock_array *array);

/* Dictionaries: dictionary.c. dictionary_copy writes indices, and leaves the commit. */

NOCK_MUST_CHECK nock_status dictionary_put_bytes(nock_builder *builder, const uint8_t *bytes,
                                                 int64_t size, nock_error *err);
NOCK_MUST_CHECK nock_status dictionary_absorb(nock_builder *builder, int64_t count,
                                              nock_error *err);
NOCK_MUST_CHECK nock_status dictionary_copy(nock_builder *builder, const nock_span *span,
                                            nock_error *err);
void dictionary_truncate(nock_builder *builder, int64_t length);
void dictionary_clear(dictionary_state *state);

/* Runs: run_end.c. Each commits its rows. */

NOCK_MUST_CHECK nock_status run_end_put_bytes(nock_builder *builder, const uint8_t *bytes,
                                              int64_t size, nock_error *err);
NOCK_MUST_CHECK nock_status run_end_absorb(nock_builder *builder, int64_t count, nock_error *err);
NOCK_MUST_CHECK nock_status run_end_put_span(nock_builder *builder, const nock_span *span,
                                             nock_error *err);
void run_end_truncate(nock_builder *builder, int64_t length);

#endif
