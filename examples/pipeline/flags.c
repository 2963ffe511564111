/* The command line. */
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <nock/path.h>

#include "pipeline.h"

static bool show_usage(FILE *to)
{
    fputs("usage: pipeline FLIGHTS SNAPSHOTS OUTPUT [FLAGS]\n"
          "\n"
          "Sums up the flights in Parquet files by day, carrier and airport. SNAPSHOTS and OUTPUT\n"
          "are folders, and all three may be s3:// URLs. Run it again to go on after a failure.\n"
          "\n"
          "  --workers N             processes that aggregate; 2\n"
          "  --batch-rows N          most rows in a batch; 8192\n"
          "  --checkpoint-batches N  batches from one checkpoint to the next; 8\n"
          "  --pause-ms N            most time to idle after a batch, so that you can watch\n"
          "  --live                  serve each worker's state over HTTP, on loopback\n"
          "  --lock FILE             a local file that keeps runs apart; SNAPSHOTS/_lock\n",
          to);
    return false;
}

static void show_help(void)
{
    show_usage(stdout);
    exit(EXIT_SUCCESS);
}

static bool read_number(const char *flag, int64_t most, int64_t *out)
{
    char *end;
    *out = strtoll(optarg, &end, 10);
    if (!*end && *out >= 1 && *out <= most)
        return true;
    fprintf(stderr, "--%s takes a number from 1 to %" PRId64 ", not \"%s\"\n", flag, most, optarg);
    return false;
}

bool read_flags(int count, char **words, job *out)
{
    static const struct option flags[] = {
        {"workers", required_argument, NULL, 'w'},
        {"batch-rows", required_argument, NULL, 'b'},
        {"checkpoint-batches", required_argument, NULL, 'c'},
        {"pause-ms", required_argument, NULL, 'p'},
        {"live", no_argument, NULL, 's'},
        {"lock", required_argument, NULL, 'l'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    bool is_good = true;
    *out = (job){.workers = 2, .batch_rows = 8192, .checkpoint_batches = 8};

    for (int flag, at = 0; is_good && (flag = getopt_long(count, words, "", flags, &at)) != -1;) {
        if (flag == 'w')
            is_good = read_number(flags[at].name, MOST_WORKERS, &out->workers);
        else if (flag == 'b')
            is_good = read_number(flags[at].name, INT32_MAX, &out->batch_rows);
        else if (flag == 'c')
            is_good = read_number(flags[at].name, INT32_MAX, &out->checkpoint_batches);
        else if (flag == 'p')
            is_good = read_number(flags[at].name, INT32_MAX, &out->pause_ms);
        else if (flag == 's')
            out->serves_state = true;
        else if (flag == 'l')
            out->lock = optarg;
        else if (flag == 'h')
            show_help();
        else
            is_good = show_usage(stderr);
    }
    if (!is_good)
        return false;
    if (count - optind != 3)
        return show_usage(stderr);

    out->input = words[optind];
    out->snapshots = words[optind + 1];
    out->output = words[optind + 2];
    if (out->lock || !nock_path_is_url(out->snapshots))
        return true;
    fputs("snapshots at a URL need --lock, with a local file\n", stderr);
    return false;
}
