/* A job's two folders hold a file with the same random name, so that a mistyped path cannot make
 * recovery remove what another job has committed. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

#include <nock/io.h>
#include <nock/options.h>
#include <nock/path.h>

#include "pipeline.h"

#define ID_SIZE 17

/* Leaves `id` empty if the folder has none. */
static nock_status read_id(const char *folder, char id[ID_SIZE], nock_error *err)
{
    char path[PATH_MAX];
    nock_listing *listing = NULL;
    snprintf(path, sizeof path, "%s/_job", folder);
    CHECK(nock_path_list(NULL, path, NULL, &listing, err));

    /* A crash may have left a temporary file, whose name starts with a dot. */
    for (int64_t i = 0; i < nock_listing_count(listing); i++) {
        if (*nock_listing_name(listing, i) != '.')
            snprintf(id, ID_SIZE, "%s", nock_listing_name(listing, i));
    }
    nock_listing_release(listing);
    return NOCK_OK;
}

static nock_status write_id(const char *folder, const char *id, nock_error *err)
{
    char path[PATH_MAX];
    nock_options *options = NULL;
    nock_output *output = NULL;
    snprintf(path, sizeof path, "%s/_job/%s", folder, id);
    bool failed = nock_options_create(NULL, &options, err) ||
                  nock_options_set_bool(options, "create_folders", true, err) ||
                  nock_options_set_bool(options, "durable", true, err) ||
                  nock_output_open(NULL, path, options, &output, err) ||
                  nock_output_finish(output, err);
    nock_output_release(output);
    nock_options_release(options);
    return failed ? err->status : NOCK_OK;
}

nock_status pair_folders(const job *work, nock_error *err)
{
    char ours[ID_SIZE] = "";
    char theirs[ID_SIZE] = "";
    CHECK(read_id(work->snapshots, ours, err));
    CHECK(read_id(work->output, theirs, err));

    if (*theirs && strcmp(ours, theirs) != 0)
        return nock_error_set(err, NOCK_ERROR_INVALID,
                              "the output folder belongs to a job with other snapshots");
    if (!*ours) {
        uint64_t number = 0;
        if (getentropy(&number, sizeof number) != 0)
            return nock_error_set(err, NOCK_ERROR_IO, "no random number: %s", strerror(errno));
        snprintf(ours, sizeof ours, "%016" PRIx64, number);
        CHECK(write_id(work->snapshots, ours, err));
    }
    return *theirs ? NOCK_OK : write_id(work->output, ours, err);
}
