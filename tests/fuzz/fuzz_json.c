/* JSON Lines, and JSON that is one array. */
#include "fuzz/harness.h"

static void run_json(fuzz_run *run)
{
    static const char *const settings[] = {
        "column_types=a: string",
        "column_types=a: int8, b: float32",
        "column_types=a: decimal(20, 3), b: bool",
        "column_types=a: timestamp[ms, tz=America/New_York]",
        "column_types=a: list<int64>",
        "column_types=a: fixed_size_list<double>[2]",
        "column_types=a: map<string, int32>",
        "column_types=a: dictionary<values=string, indices=int8>",
        "column_types=a: binary, b: duration[s]",
        "schema=b: date32, a: struct<a: int64, b: large_list<string>>",
        "schema=a: int64 not null",
        "unexpected_keys=ignore",
        "unexpected_keys=error",
        "infer_times=false",
        "max_keys=2",
        "encoding=latin1",
        NULL};
    read_text(run, "jsonl", choose_options(run, settings, 3));
}

static void add_table(const nock_table *table, uint64_t *seed)
{
    static const char *const settings[] = {"non_finite=word", "non_finite=null", NULL};
    add_written(table, "jsonl", settings, 1, seed);
}

static void write_seeds(void)
{
    static const char *const typed[] = {
        "[\n {\"a\": 1, \"b\": {\"c\": [1, 2.5, null]}},\n {\"b\": {}, \"a\": \"x\"}\n]\n",
        "\xef\xbb\xbf{\"a\":\"\\u00e9\\ud83d\\ude00\\n\",\"\\u0062\":true}\r\n\r\n{\"a\":null}",
        "{\"a\":{\"a\":1,\"b\":[\"x\"]},\"b\":\"2024-01-02\"}{\"a\":[[],[{}]]} {\"a\":-1e-7}",
        "{\"a\":18446744073709551616,\"a\":NaN}\n{\"a\":-Infinity,\"b\":\"03:04:05\"}\n"};

    for_seed_tables(3 * catalogue_count(), add_table);
    for (int64_t i = 0; i < 4 * COUNT_OF(typed); i++)
        add_seed(0, typed[i / 4], (int64_t)strlen(typed[i / 4]));
    add_words("{\"a\": ,\"b\": }\n [] {} null true false \\\" \\u0000 \\ud800 1e308 -0.0 NaN");
}

const fuzz_target this_target = {run_json, write_seeds};
