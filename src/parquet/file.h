/* An open Parquet file: its footer, and what its columns mean. Messages from the functions here
 * leave out the input's name. */
#ifndef NOCK_PARQUET_FILE_H
#define NOCK_PARQUET_FILE_H

#include <nock/parquet.h>

#include "base/options.h"
#include "io/input.h"
#include "parquet/metadata.h"

typedef struct parquet_read_options {
    int64_t batch_size;
    int int96_unit;               /* a nock_time_unit */
    option_value read_dictionary; /* valid only while the file is being opened */
    bool arrow_extensions_enabled;
    bool page_checksum_verification;
} parquet_read_options;

extern const nock_option parquet_read_option_list[];

/* A column of values. Each row group has a chunk of it, at the same index. */
typedef struct parquet_leaf {
    char *path; /* the names from the top, joined by dots */
    const parquet_schema_element *element;
    parquet_physical physical;
    int32_t physical_width; /* of a PLAIN value; 0 for BOOLEAN and BYTE_ARRAY */
    /* The annotation, from the converted type if need be; none if it does not suit `physical`. */
    parquet_logical_type logical;
    int32_t max_definition;
    int32_t max_repetition;
    int32_t slot_definition; /* the least definition level that takes a row of the leaf's array */
    int64_t field;           /* the top-level field that it lies in */
    /* The type of the values as the reader gives them, below any dictionary or run-end encoding
     * and any extension. Its unit may differ from that of `logical`, for a stored schema's sake. */
    nock_type *type;
    bool is_dictionary; /* read as int32 indices into values of `type` */
    bool is_nested;     /* lies within a struct, list or map */
} parquet_leaf;

/* How an Arrow field is put together from leaves. A list or map has one child. */
typedef struct parquet_node {
    nock_field *field;
    nock_type *plain; /* the field's type, below any run-end encoding */
    struct parquet_node *children;
    int64_t child_count; /* 0 for a leaf */
    int64_t first_leaf;
    int64_t leaf_count;
    /* A level starts a row of this node's array if it repeats at `repetition` or less and is
     * defined to `slot_definition` or more. From `definition` on, that row is not null. */
    int32_t repetition;
    int32_t slot_definition;
    int32_t definition;
    bool is_optional; /* in the file; only a map's key then has a field that is not nullable */
} parquet_node;

/* Once it is open, each row group has one chunk of the right physical type for each leaf, and no
 * row count is negative. Nothing else in the footer has been checked. */
struct nock_parquet_file {
    object object;
    nock_context *ctx;
    nock_input *input; /* has random access */
    parquet_read_options options;
    buffer_ref footer;
    vector blocks;
    parquet_file_metadata metadata;
    nock_metadata *key_values;
    int64_t row_count;
    parquet_leaf *leaves;
    int64_t leaf_count;
    parquet_node root; /* has a child for each field of `schema` */
    nock_schema *schema;
};

static inline const parquet_column_chunk *parquet_chunk_at(const nock_parquet_file *file,
                                                           int64_t row_group, int64_t leaf)
{
    return &file->metadata.row_groups.items[row_group].columns.items[leaf];
}

/* Whether `created_by` starts with these words. */
bool parquet_written_by(const nock_parquet_file *file, const char *writer);

/* The page index of one column chunk. Start it as {0}; clear it even after a failure. */
typedef struct parquet_page_index {
    /* No pages if the chunk has none. Pages lie in the file, in order; the first starts at row 0,
     * and the rows ascend within the row group's. */
    parquet_offset_index offsets;
    /* Not loaded, or absent, if `null_pages.items` is NULL. Otherwise null_pages, min_values and
     * max_values have an item for each page, and so have null_counts and nan_counts if present. */
    parquet_column_index bounds;
    buffer_ref bytes; /* that `bounds` points into */
    vector blocks;
} parquet_page_index;

/* Loads the offset index and, if asked, the column index. For the thread that uses the input. */
NOCK_MUST_CHECK nock_status parquet_page_index_load(nock_parquet_file *file, int64_t row_group,
                                                    int64_t leaf, bool with_bounds,
                                                    parquet_page_index *out, nock_error *err);
void parquet_page_index_clear(parquet_page_index *index);

/* Whether the leaf's min_value, max_value and column index are in an order that we know: that of
 * leaf->type, with floats as the specification has them. */
bool parquet_leaf_is_ordered(const nock_parquet_file *file, int64_t leaf);

/* A chunk's minimum and maximum as they are stored, from whichever fields can be trusted for its
 * type and writer. One that cannot, or is NaN, has no `data`. They may be loose. */
void parquet_chunk_bounds(const nock_parquet_file *file, int64_t row_group, int64_t leaf,
                          thrift_bytes bounds[2]);

/* Values as statistics store them, as an array of leaf->type. A row is null where the value is
 * absent, has the wrong size, is out of the type's range, or is text that was cut within a
 * character. */
NOCK_MUST_CHECK nock_status parquet_bounds_decode(nock_context *ctx, const parquet_leaf *leaf,
                                                  const thrift_bytes *values, int64_t count,
                                                  nock_array **out, nock_error *err);

/* Gives a new array, of some or all of the rows of a chunk that is not nested, its statistics. */
NOCK_MUST_CHECK nock_status parquet_statistics_attach(const nock_parquet_file *file,
                                                      int64_t row_group, int64_t leaf,
                                                      nock_array *array, nock_error *err);

#endif
