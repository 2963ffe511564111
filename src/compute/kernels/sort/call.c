/* Calling other functions from the kernels of this folder. */
#include "compute/kernels/sort/call.h"

#include "compute/gather.h"

nock_status take_rows(nock_context *ctx, const nock_array *array, const uint64_t *rows,
                      int64_t count, nock_array **out, nock_error *err)
{
    nock_span source = nock_array_span(array);
    return gather(ctx, &source, (row_list){(const int64_t *)rows, count}, out, err);
}

int64_t column_null_count(const nock_datum *column)
{
    int64_t nulls = 0;
    for (int64_t i = 0; i < datum_chunk_count(column); i++) {
        nock_span rows = nock_array_span(datum_chunk(column, i));
        nulls += span_logical_null_count(&rows);
    }
    return nulls;
}
