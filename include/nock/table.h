/* A table: a schema, and a chunked column of one length for each field. Columns may be cut at
 * different rows. Only nock_table_combine copies data. For batches, see nock_reader_from_table. */
#ifndef NOCK_TABLE_H
#define NOCK_TABLE_H

#include <nock/batch.h>
#include <nock/chunked.h>

NOCK_BEGIN_DECLS

/* `columns` has a column for each field, of that field's type and of `length` rows. */
NOCK_FALLIBLE nock_status nock_table_create(nock_context *ctx, const nock_schema *schema,
                                            int64_t length, nock_chunked *const *columns,
                                            nock_table **out, nock_error *err);

/* The batches become the chunks. Each must have `schema`, metadata aside. */
NOCK_FALLIBLE nock_status nock_table_from_batches(nock_context *ctx, const nock_schema *schema,
                                                  nock_batch *const *batches, int64_t count,
                                                  nock_table **out, nock_error *err);

/* The rows of one or more tables with the same schema, under the first one's metadata. */
NOCK_FALLIBLE nock_status nock_table_concatenate(nock_context *ctx, nock_table *const *tables,
                                                 int64_t count, nock_table **out, nock_error *err);

/* As nock_array_slice. */
NOCK_FALLIBLE nock_status nock_table_slice(nock_context *ctx, const nock_table *table,
                                           int64_t offset, int64_t length, nock_table **out,
                                           nock_error *err);

/* The columns at `indices`, in that order. */
NOCK_FALLIBLE nock_status nock_table_select(nock_context *ctx, const nock_table *table,
                                            const int64_t *indices, int64_t count, nock_table **out,
                                            nock_error *err);

/* Inserts a column before `index`, which may be the column count. */
NOCK_FALLIBLE nock_status nock_table_add_column(nock_context *ctx, const nock_table *table,
                                                int64_t index, const nock_field *field,
                                                const nock_chunked *column, nock_table **out,
                                                nock_error *err);
NOCK_FALLIBLE nock_status nock_table_drop_column(nock_context *ctx, const nock_table *table,
                                                 int64_t index, nock_table **out, nock_error *err);

/* `names` has an entry for each column; a NULL entry keeps the old name. */
NOCK_FALLIBLE nock_status nock_table_rename_columns(nock_context *ctx, const nock_table *table,
                                                    const char *const *names, nock_table **out,
                                                    nock_error *err);

/* nock_chunked_combine on each column. */
NOCK_FALLIBLE nock_status nock_table_combine(nock_context *ctx, const nock_table *table,
                                             nock_table **out, nock_error *err);

NOCK_API nock_table *nock_table_retain(const nock_table *table);
NOCK_API void nock_table_release(nock_table *table);

NOCK_API nock_schema *nock_table_schema(const nock_table *table);
NOCK_API int64_t nock_table_length(const nock_table *table);

/* NULL for an index out of range. */
NOCK_API nock_chunked *nock_table_column(const nock_table *table, int64_t index);

NOCK_END_DECLS

#endif
