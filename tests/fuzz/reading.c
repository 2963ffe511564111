/* A run's bytes as an input, and reading from it. */
#include "fuzz/harness.h"

/* A few bytes can rightly hold endless rows. */
#define MOST_BATCHES 64
#define MOST_ROWS 5000

nock_input *input_of(fuzz_run *run, input_kind kind)
{
    nock_buffer *bytes;
    nock_buffer *state;
    uint8_t *room;
    nock_input *input;

    OK(nock_buffer_wrap(NULL, run->bytes, run->size, NULL, NULL, &bytes, &test_error));
    own(run, bytes);
    if (kind == FROM_MEMORY) {
        OK(nock_input_from_buffer(run->ctx, bytes, "in", &input, &test_error));
        return own(run, input);
    }
    OK(nock_buffer_allocate(NULL, sizeof(trickle), &room, &state, &test_error));
    own(run, state);
    *(trickle *)room = (trickle){bytes, 1 + random_below(&run->seed, 500), kind == FROM_RANGES};
    return own(run, trickle_input_on(run->ctx, (trickle *)room));
}

nock_table *read_some(fuzz_run *run, nock_reader *reader, bool *is_whole)
{
    nock_batch *batches[MOST_BATCHES];
    int64_t count = 0;
    bool has_ended = false;
    nock_table *table;

    for (int64_t rows = 0; count < MOST_BATCHES && rows < MOST_ROWS; count++) {
        if (!succeeds(nock_reader_next(reader, &batches[count], &test_error)))
            break;
        has_ended = !batches[count];
        if (has_ended)
            break;
        rows = size_add(rows, nock_batch_length(own(run, batches[count])));
    }
    nock_status status = nock_table_from_batches(NULL, nock_reader_schema(reader), batches, count,
                                                 &table, &test_error);
    if (status == NOCK_ERROR_OVERFLOW)
        status =
            nock_table_from_batches(NULL, nock_reader_schema(reader), batches, 1, &table, NULL);
    OK(status);
    if (is_whole)
        *is_whole = has_ended;
    return own(run, table);
}

void read_text(fuzz_run *run, const char *format, const nock_options *options)
{
    static const char *const ways[] = {"block_size=1",   "block_size=7", "block_size=64",
                                       "block_size=300", "max_rows=3",   "sample_bytes=20"};
    nock_table *table = NULL;
    nock_table *again = NULL;
    nock_reader *reader;
    bool is_whole;

    nock_status status =
        nock_table_read(run->ctx, input_of(run, FROM_MEMORY), format, options, &table, &test_error);
    own(run, table);
    succeeds(status);

    int64_t way = choose(run, COUNT_OF(ways));
    input_kind kind = choose(run, INPUT_KIND_COUNT);
    bool streams = choose(run, 2);
    bool must_agree = strncmp(ways[way], "block_size", 10) == 0 && !(streams && kind == FROM_PIPE);

    apply_setting((nock_options *)options, ways[way]);
    choose_simd_level(run);
    if (!streams) {
        is_whole = succeeds(
            nock_table_read(run->ctx, input_of(run, kind), format, options, &again, &test_error));
        own(run, again);
        if (must_agree && is_whole != (status == NOCK_OK))
            fault("only one of two readings fails: %s", test_error.message);
    } else if (succeeds(nock_reader_open(run->ctx, input_of(run, kind), format, options, &reader,
                                         &test_error))) {
        again = read_some(run, own(run, reader), &is_whole);
    }
    require_modest_memory(run);

    if (must_agree && table && again && is_whole) {
        REQUIRE(nock_schema_equals(nock_table_schema(again), nock_table_schema(table), true));
        require_same_values(again, table);
    }
    if (again || table)
        use_table(run, again ? again : table);
}
