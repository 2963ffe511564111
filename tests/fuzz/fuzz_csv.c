/* CSV, with its dialects, types and encodings. */
#include "fuzz/harness.h"

static void run_csv(fuzz_run *run)
{
    static const char *const settings[] = {
        "delimiter=,",
        "delimiter=;",
        "delimiter=\\t",
        "delimiter= ",
        "quote=",
        "quote='",
        "escape=\\",
        "trim_spaces=true",
        "header=false",
        "skip_rows=1",
        "skip_rows_after_header=2",
        "skip_null_rows=true",
        "column_names=a,b",
        "columns=b,a",
        "column_types=string",
        "column_types=binary",
        "column_types=a: int8, b: float32",
        "column_types=a: decimal(20, 3), b: bool",
        "column_types=a: timestamp[ms, tz=America/New_York]",
        "column_types=a: date32, b: time64[ns]",
        "column_types=a: dictionary<values=string, indices=int8>",
        "decimal_point=,",
        "thousands=,",
        "thousands=.",
        "date_order=day_first",
        "date_order=month_first",
        "timestamp_formats=%d %b %Y %H:%M:%S.%f %z",
        "null_values=-,0",
        "true_values=y",
        "false_values=n",
        "strings_can_be_null=true",
        "quoted_strings_can_be_null=true",
        "encoding=latin1",
        "encoding=utf-16",
        NULL};
    read_text(run, "csv", choose_options(run, settings, 4));
}

static void add_table(const nock_table *table, uint64_t *seed)
{
    static const char *const settings[] = {
        "delimiter=,", "delimiter=;",          "delimiter=\\t",    "delimiter=|", "header=false",
        "quoting=all", "escape_formulas=true", "compression=gzip", "delimiter=,", NULL};
    add_written(table, "csv", settings, 1, seed);
}

static void write_seeds(void)
{
    static const char *const typed[] = {
        "Sales in 2024\r\n\r\na;b;c\r\n1,5;31.12.2024;\"x\"\"y\"\r\n;;\r\n-2,25;1.2.24;z\r\n",
        "\xef\xbb\xbfsep=|\na|b\n1/2/2024 3:04 PM|NA\n13/2/2024 15:04|TRUE\n",
        "a, b, c\n1, \"x, y\", 007\n1e3, 'z', 18446744073709551616\n",
        "Title,,\n,,\na,b,c\n\"1,000\",02 Jan 2024 03:04:05.250 +0100,x\\,y\n",
        "a\tb\r2024-01-02T03:04:05Z\t03:04\r2024-01-02 03:04:05.25+01:00\t\\N\r"};
    static const char wide[] = "\xff\xfe"
                               "a\0,\0b\0\n\0001\0,\0\x3d\xd8\0\xde\n";

    for_seed_tables(3 * catalogue_count(), add_table);
    for (int64_t i = 0; i < 4 * COUNT_OF(typed); i++)
        add_seed(0, typed[i / 4], (int64_t)strlen(typed[i / 4]));
    add_seed(0, wide, sizeof wide);
    add_words("\r\n \"\" ,, NULL true nan -inf 1e308 9223372036854775807 0x1F 24:00:00 +05:30");
}

const fuzz_target this_target = {run_csv, write_seeds};
