/* Taking rows of any layout apart into levels and physical values. */
#ifndef NOCK_PARQUET_WRITE_SHRED_H
#define NOCK_PARQUET_WRITE_SHRED_H

#include "core/datum.h"
#include "core/span.h"
#include "parquet/write/plan.h"

#define PARQUET_INLINE_BYTES 12

/* A byte array. A short one lies within these 16 bytes, followed by zeros, so that two words
 * compare it. A longer one has its first four bytes there, and points into its Arrow array. */
typedef union parquet_bytes {
    uint64_t words[2];
    struct {
        uint32_t size;
        uint8_t start[4];
        const uint8_t *data;
    };
} parquet_bytes;

static inline const uint8_t *parquet_bytes_data(const parquet_bytes *value)
{
    return value->size > PARQUET_INLINE_BYTES ? value->data
                                              : (const uint8_t *)value + sizeof value->size;
}

/* Values with no nulls: bits for BOOLEAN, parquet_bytes for BYTE_ARRAY, and otherwise as PLAIN. A
 * shredder's have PARQUET_SPARE_BYTES after them. */
#define PARQUET_SPARE_BYTES 16
typedef struct parquet_values {
    uint8_t *items;
    int64_t count;
    int64_t bytes; /* within the byte arrays */
} parquet_values;

/* For any column but a BOOLEAN. */
static inline int64_t parquet_item_size(const parquet_column *column)
{
    return column->width ? column->width : (int64_t)sizeof(parquet_bytes);
}

static inline thrift_bytes parquet_value_at(const parquet_column *column, const uint8_t *items,
                                            int64_t index)
{
    const parquet_bytes *value = (const parquet_bytes *)items;
    if (column->width)
        return (thrift_bytes){items + index * column->width, column->width};
    return (thrift_bytes){parquet_bytes_data(value + index), value[index].size};
}

/* Bounds on what some rows come to. */
typedef struct parquet_weight {
    int64_t levels;
    int64_t bytes; /* as PLAIN, counting something for each level */
} parquet_weight;

/* The numbers that the values of Arrow dictionaries have in a chunk's, so that no row is hashed. */
typedef struct parquet_seeds {
    const int64_t *starts; /* in `all`, for each array of the chunk; NULL if they are not known */
    const uint32_t *all;
    const uint32_t *current;
    uint32_t *out; /* gets the number of each value that is shredded */
} parquet_seeds;

/* Start it as {ctx, column}. It can be used for one page after another. */
typedef struct parquet_shredder {
    nock_context *ctx;
    const parquet_column *column;
    nock_span *spans; /* for each step */
    void *block;      /* holds all that follows */
    int64_t level_count;
    uint32_t *repetitions; /* NULL if there is only one level */
    uint32_t *definitions; /* NULL if there are only one or two */
    uint8_t *defined;      /* a bitmap, if there are two */
    uint8_t *staged;       /* Arrow values that wait for conversion */
    parquet_values values;
    parquet_seeds seeds;
} parquet_shredder;

void parquet_shredder_clear(parquet_shredder *shredder);

/* Turns to an array of the column's top-level field. */
NOCK_MUST_CHECK nock_status parquet_shredder_enter(parquet_shredder *shredder,
                                                   const nock_array *array, nock_error *err);

parquet_weight parquet_weigh(const parquet_shredder *shredder, row_range rows);

/* Empties the shredder, and makes room for so many levels. */
NOCK_MUST_CHECK nock_status parquet_shredder_reset(parquet_shredder *shredder, int64_t levels,
                                                   nock_error *err);

NOCK_MUST_CHECK nock_status parquet_shred(parquet_shredder *shredder, row_range rows,
                                          nock_error *err);

/* Adds those rows of the last step's array that are not null, with no levels. */
NOCK_MUST_CHECK nock_status parquet_shred_values(parquet_shredder *shredder, row_range rows,
                                                 nock_error *err);

/* Between the files of this module. At most PARQUET_BLOCK_ROWS rows are taken at once, and none of
 * them is null. */
#define PARQUET_BLOCK_ROWS 512
NOCK_MUST_CHECK nock_status parquet_shred_chosen(parquet_shredder *shredder, const int64_t *rows,
                                                 int64_t count, nock_error *err);
NOCK_MUST_CHECK nock_status parquet_convert(const parquet_column *column, const void *values,
                                            int64_t count, void *out, nock_error *err);

#endif
