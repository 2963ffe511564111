/* Outputs: replacing a file in one step, writing in place, and failing for good. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "support/ipc_bytes.h"

static const char *drain(int descriptor)
{
    static char content[64];
    ssize_t size = read(descriptor, content, sizeof content - 1);
    content[size > 0 ? size : 0] = '\0';
    return content;
}

static const char *content_of(const char *path)
{
    int descriptor = open(path, O_RDONLY);
    const char *content = drain(descriptor);
    close(descriptor);
    return content;
}

static int temporary_count(void)
{
    struct dirent **entries;
    int total = scandir(scratch_path(""), &entries, NULL, NULL);
    int count = 0;
    assert_true(total > 0);
    for (int i = 0; i < total; i++) {
        count += strstr(entries[i]->d_name, ".tmp") != NULL;
        free(entries[i]);
    }
    free(entries);
    return count;
}

TEST(the_old_file_stays_whole_until_the_finish_and_keeps_its_mode)
{
    static char large[300000] = "new";
    const char *path = scratch_path("kept");
    struct stat about;
    write_file(path, "old", 3);
    assert_int_equal(chmod(path, 0641), 0);

    for (int finishes = 0; finishes < 2; finishes++) {
        nock_output *output;
        OK(nock_output_open(NULL, path, NULL, &output, &test_error));
        OK(nock_output_write(output, large, sizeof large, &test_error));
        assert_string_equal(content_of(path), "old");
        assert_int_equal(temporary_count(), 1);
        if (finishes)
            OK(nock_output_finish(output, &test_error));
        nock_output_release(output);
        assert_string_equal(content_of(path), finishes ? "new" : "old");
        assert_int_equal(temporary_count(), 0);
    }
    assert_int_equal(stat(path, &about), 0);
    assert_int_equal(about.st_mode & 0777, 0641);
}

TEST(a_large_file_replaces_another_whole_and_leaves_no_descriptor)
{
    enum { PIECE = 3000001, PIECES = 6 };
    static char piece[PIECE];
    const char *path = scratch_path("large");
    nock_output *output;
    write_file(path, piece, PIECE);
    int lowest = open(path, O_RDONLY);
    close(lowest);

    OK(nock_output_open(NULL, path, NULL, &output, &test_error));
    for (int i = 0; i < PIECES; i++) {
        piece[0] = piece[PIECE - 1] = (char)i;
        OK(nock_output_write(output, piece, PIECE, &test_error));
    }
    OK(nock_output_finish(output, &test_error));
    nock_output_release(output);

    int descriptor = open(path, O_RDONLY);
    assert_int_equal(descriptor, lowest);
    for (int i = 0; i < PIECES; i++) {
        assert_int_equal(read(descriptor, piece, PIECE), PIECE);
        assert_true(piece[0] == i && piece[PIECE - 1] == i);
    }
    assert_int_equal(read(descriptor, piece, 1), 0);
    close(descriptor);
}

TEST(a_new_file_follows_the_umask)
{
    mode_t before = umask(027);
    struct stat about;
    write_file(scratch_path("fresh"), "", 0);
    umask(before);
    assert_int_equal(stat(scratch_path("fresh"), &about), 0);
    assert_int_equal(about.st_mode & 0777, 0640);
}

TEST(links_are_followed_even_to_a_file_that_is_not_there_yet)
{
    struct stat about;
    nock_output *output;
    assert_int_equal(symlink("target", scratch_path("near")), 0);
    assert_int_equal(symlink(scratch_path("near"), scratch_path("far")), 0);
    write_file(scratch_path("far"), "one", 3);
    write_file(scratch_path("far"), "two", 3);
    assert_string_equal(content_of(scratch_path("target")), "two");
    assert_int_equal(lstat(scratch_path("far"), &about), 0);
    assert_true(S_ISLNK(about.st_mode));

    assert_int_equal(symlink("loop", scratch_path("loop")), 0);
    assert_refused(nock_output_open(NULL, scratch_path("loop"), NULL, &output, &test_error), ELOOP,
                   "loop: cannot create");
}

TEST(a_missing_folder_or_a_folder_as_target_is_an_error)
{
    nock_output *output;
    assert_refused(nock_output_open(NULL, scratch_path("no/file"), NULL, &output, &test_error),
                   ENOENT, "no/file");
    assert_refused(nock_output_open(NULL, scratch_path(""), NULL, &output, &test_error), EISDIR,
                   "");
}

TEST(the_path_of_a_descriptor_is_written_in_place)
{
    char path[32];
    write_file(scratch_path("log"), "first ", 6);
    int descriptor = open(scratch_path("log"), O_WRONLY | O_APPEND);
    (void)snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    write_file(path, "second", 6);
    close(descriptor);
    assert_string_equal(content_of(scratch_path("log")), "first second");
}

TEST(a_named_pipe_gets_small_writes_together_and_a_closed_one_fails_for_good)
{
    const char *path = scratch_path("pipe");
    nock_output *output;
    assert_true(signal(SIGPIPE, SIG_IGN) != SIG_ERR);
    assert_int_equal(mkfifo(path, 0600), 0);
    int reading = open(path, O_RDONLY | O_NONBLOCK);

    OK(nock_output_open(NULL, path, NULL, &output, &test_error));
    OK(nock_output_write(keep(output), "a", 1, &test_error));
    OK(nock_output_write(output, "b", 1, &test_error));
    assert_string_equal(drain(reading), "");
    OK(nock_output_flush(output, &test_error));
    assert_string_equal(drain(reading), "ab");

    close(reading);
    OK(nock_output_write(output, "c", 1, &test_error));
    FAILS(nock_output_flush(output, &test_error), NOCK_ERROR_IO, "pipe: cannot write");
    assert_refused(nock_output_finish(output, &test_error), EPIPE, "pipe: cannot write");
}

TEST(memory_is_shared_only_after_the_finish)
{
    nock_output *output;
    nock_buffer *bytes;
    OK(nock_output_to_memory(NULL, &output, &test_error));
    OK(nock_output_write(keep(output), "abc", 3, &test_error));
    FAILS(nock_output_buffer(output, &bytes, &test_error), NOCK_ERROR_ARGUMENT, "not finished");
    OK(nock_output_finish(output, &test_error));
    OK(nock_output_finish(output, &test_error));
    FAILS(nock_output_write(output, "d", 1, &test_error), NOCK_ERROR_ARGUMENT, "finished");
    OK(nock_output_buffer(output, &bytes, &test_error));
    assert_int_equal(nock_buffer_size(keep(bytes)), 3);
    assert_memory_equal(nock_buffer_data(bytes), "abc", 3);
}

typedef struct failing_sink {
    int writes_left;
    int finishes;
    int releases;
} failing_sink;

static nock_status sink_write(void *state, const void *bytes, int64_t size, nock_error *err)
{
    (void)bytes, (void)size;
    return ((failing_sink *)state)->writes_left-- ? NOCK_OK : ERROR(NOCK_ERROR_IO, "no room");
}

static nock_status sink_finish(void *state, nock_error *err)
{
    (void)err;
    ((failing_sink *)state)->finishes++;
    return NOCK_OK;
}

static void sink_release(void *state)
{
    ((failing_sink *)state)->releases++;
}

TEST(whichever_write_fails_the_sink_is_released_unfinished)
{
    static const nock_output_callbacks callbacks = {sizeof callbacks, sink_write, sink_finish,
                                                    sink_release};
    nock_table *table = TABLE_OF(ARRAY_OF(SIMPLE(INT8), "1"), ARRAY_OF(SIMPLE(INT8), "2"));

    /* One write each for the schema, the two batches and the footer. */
    for (int allowed = 0; allowed <= 4; allowed++) {
        failing_sink sink = {allowed};
        nock_output *output;
        OK(nock_output_create(NULL, "out", &callbacks, &sink, &output, &test_error));
        nock_status status = ipc_write_to(NULL, table, AS_FILE, output, &test_error);
        nock_output_release(output);
        if (allowed < 4)
            FAILS(status, NOCK_ERROR_IO, "out: no room");
        assert_int_equal(sink.finishes, allowed == 4);
        assert_int_equal(sink.releases, 1);
    }
}

static nock_status write_a_file(nock_context *ctx, void *path, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_output *output;
    TRY(nock_output_open(ctx, path, NULL, &output, err));
    TRY(nock_output_write(output, "abc", 3, err));
    TRY(nock_output_finish(output, err));
done:
    nock_output_release(output);
    assert_int_equal(temporary_count(), 0);
    return status;
}

TEST(each_failed_allocation_leaves_no_temporary_file)
{
    assert_true(sweep_allocations(write_a_file, (void *)scratch_path("swept")) > 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_old_file_stays_whole_until_the_finish_and_keeps_its_mode),
        cmocka_unit_test(a_large_file_replaces_another_whole_and_leaves_no_descriptor),
        cmocka_unit_test(a_new_file_follows_the_umask),
        cmocka_unit_test(links_are_followed_even_to_a_file_that_is_not_there_yet),
        cmocka_unit_test(a_missing_folder_or_a_folder_as_target_is_an_error),
        cmocka_unit_test(the_path_of_a_descriptor_is_written_in_place),
        cmocka_unit_test(a_named_pipe_gets_small_writes_together_and_a_closed_one_fails_for_good),
        cmocka_unit_test(memory_is_shared_only_after_the_finish),
        cmocka_unit_test(whichever_write_fails_the_sink_is_released_unfinished),
        cmocka_unit_test(each_failed_allocation_leaves_no_temporary_file),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
