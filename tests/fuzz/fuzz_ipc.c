/* Arrow's IPC stream and file formats. */
#include <stdio.h>

#include "fuzz/harness.h"

static void read_in_any_order(fuzz_run *run, nock_input *input, const nock_options *options)
{
    nock_ipc_file *file;
    nock_batch *batch = NULL;

    if (!succeeds(nock_ipc_file_open(run->ctx, input, options, &file, &test_error)))
        return;
    for (int i = 0; i < 3; i++) {
        int64_t index = random_below(&run->seed, nock_ipc_file_batch_count(file) + 1);
        succeeds(nock_ipc_file_read_batch(file, index, &batch, &test_error));
        own(run, batch);
    }
    nock_ipc_file_release(file);
    require_modest_memory(run);
    if (batch)
        use_batch(run, batch);
}

static void run_ipc(fuzz_run *run)
{
    static const char *const settings[] = {"validation=full", NULL};
    nock_options *options = choose_options(run, settings, 1);
    nock_input *input = input_of(run, choose(run, INPUT_KIND_COUNT));
    bool is_file = run->size > 0 && run->bytes[0] == 'A';
    nock_reader *reader;

    if (choose(run, 4) == 1 && is_file) {
        read_in_any_order(run, input, options);
        return;
    }
    const char *format = choose(run, 4) == 1 ? NULL : is_file ? "arrow" : "arrows";
    if (!succeeds(nock_reader_open(run->ctx, input, format, options, &reader, &test_error))) {
        require_modest_memory(run);
        return;
    }
    own(run, reader);
    int64_t column = choose(run, 6) - 1;
    if (column >= 0)
        succeeds(nock_reader_select(reader, &column, 1, &test_error));
    nock_table *table = read_some(run, reader, NULL);
    require_modest_memory(run);
    use_table(run, table);
}

static void add_table(const nock_table *table, uint64_t *seed)
{
    static const char *const settings[] = {"compression=lz4",
                                           "compression=zstd",
                                           "compression=none",
                                           "emit_dictionary_deltas=true",
                                           "compression=none",
                                           "emit_dictionary_deltas=true",
                                           NULL};
    add_written(table, random_below(seed, 3) ? "arrows" : "arrow", settings, 1, seed);
}

/* Rows that take no bytes. */
static void add_vast(int64_t length, uint64_t *seed)
{
    nock_array *nulls;
    nock_array *runs;
    char end[32];

    (void)snprintf(end, sizeof end, "%" PRId64, length);
    nock_array *children[] = {ARRAY_OF(SIMPLE(INT64), "1", end),
                              ARRAY_OF(SIMPLE(STRING), "a", "b")};
    nock_type *type;
    OK(nock_type_run_end_encoded(NULL, required_field("run_ends", SIMPLE(INT64)),
                                 optional_field("values", SIMPLE(STRING)), &type, &test_error));
    runs = make_nested(keep(type), length, children);
    OK(nock_array_nulls(NULL, SIMPLE(NULL), length, &nulls, &test_error));

    nock_array *arrays[] = {keep(nulls), runs, one_list(nulls), one_list(runs),
                            make_nested(STRUCT_OF(optional_field("a", type)), length, &runs)};
    for (int64_t i = 0; i < COUNT_OF(arrays); i++)
        add_table(TABLE_OF(arrays[i], arrays[i]), seed);
}

static void write_seeds(void)
{
    uint64_t seed = 1;
    add_vast(INT32_MAX, &seed);
    add_vast(INT64_MAX / 2, &seed);
    for_seed_tables(4 * catalogue_count(), add_table);
}

const fuzz_target this_target = {run_ipc, write_seeds, .has_offsets = true};
