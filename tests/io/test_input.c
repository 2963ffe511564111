/* Inputs, and choosing a format for one. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include <nock/options.h>

#include "io/input.h"
#include "support/ipc_bytes.h"

static nock_table *small_table(void)
{
    return TABLE_OF(ARRAY_OF(SIMPLE(INT8), "1", "2"));
}

TEST(forward_reads_give_the_right_bytes_however_they_arrive)
{
    uint64_t seed = 3;
    nock_buffer *all;
    OK(buffer_allocate(NULL, 3 << 20, &all, &test_error));
    for (int64_t i = 0; i < all->size / 8; i++)
        ((uint64_t *)all->data)[i] = random_next(&seed);
    keep(all);

    for (int round = 0; round < 30; round++) {
        trickle source = {all, 100 + random_below(&seed, 200000), round % 3 == 0};
        nock_input *input = trickle_input(&source);
        for (int64_t at = 0, size; at < all->size + 10; at += size) {
            buffer_ref found = {0};
            at += random_below(&seed, INT64_C(1) << random_below(&seed, 19));
            size = random_below(&seed, INT64_C(1) << random_below(&seed, 22));
            if (random_below(&seed, 2))
                OK(input_peek(input, at, size, &found.data, &found.size, &test_error));
            else
                OK(input_read(NULL, input, at, size, &found, &test_error));
            assert_int_equal(found.size, max_int64(0, min_int64(size, all->size - at)));
            assert_true(found.size == 0 || memcmp(found.data, all->data + at, found.size) == 0);
            nock_buffer_release(found.owner);
        }
    }
}

TEST(a_descriptor_is_read_from_its_position)
{
    nock_buffer *file = ipc_bytes(small_table(), AS_FILE);
    int descriptor = open(scratch_path("padded"), O_RDWR | O_CREAT, 0600);
    assert_int_equal(pwrite(descriptor, file->data, file->size, 3), file->size);
    assert_int_equal(lseek(descriptor, 3, SEEK_SET), 3);

    for (int map = 0; map < 2; map++) {
        nock_options *options;
        nock_input *input;
        OK(nock_options_create(NULL, &options, &test_error));
        OK(nock_options_set_bool(options, "mmap", map, &test_error));
        OK(nock_input_from_descriptor(NULL, descriptor, NULL, options, &input, &test_error));
        nock_options_release(options);
        assert_int_equal(nock_table_length(ipc_table(keep(input))), 2);
    }
    assert_int_equal(close(descriptor), 0);
}

TEST(a_file_that_shrinks_while_it_is_open_is_an_error)
{
    nock_input *input = file_input(ipc_bytes(small_table(), AS_FILE), false);
    assert_int_equal(truncate(nock_input_name(input), 20), 0);
    FAILS(ipc_read(NULL, input, NULL, &test_error), NOCK_ERROR_IO, "ends at byte 20");
}

TEST(what_cannot_be_opened_is_named_with_the_reason)
{
    nock_input *input;
    assert_refused(nock_input_open(NULL, scratch_path("absent"), NULL, &input, &test_error), ENOENT,
                   "absent: cannot open");
    assert_refused(nock_input_open(NULL, scratch_path(""), NULL, &input, &test_error), EISDIR, "");
    FAILS(nock_input_open(NULL, NULL, NULL, &input, &test_error), NOCK_ERROR_ARGUMENT, "NULL");
    FAILS(nock_input_create(NULL, NULL, &(nock_input_callbacks){sizeof(nock_input_callbacks)}, NULL,
                            &input, &test_error),
          NOCK_ERROR_ARGUMENT, "needs `read`");
}

TEST(other_content_is_told_what_it_looks_like)
{
    static const char *const cases[][2] = {
        {"", "it is empty"},
        {"Obj\x01\x04", "Avro"},
        {"BZh91AY&SY", "bzip2"},
        {"\x04\x22\x4d\x18", "LZ4"},
        {"FEA1", "Feather version 1"},
        {"SQLite format 3", "SQLite"},
        {"PK\3\4", "zip"},
        {"\1\2\3\4\5\6\7\1", "unknown kind"},
    };
    for (int64_t i = 0; i < COUNT_OF(cases); i++) {
        nock_buffer *bytes;
        OK(nock_buffer_copy(NULL, cases[i][0], (int64_t)strlen(cases[i][0]), &bytes, &test_error));
        nock_status status = ipc_read(NULL, file_input(keep(bytes), true), NULL, &test_error);
        assert_non_null(strstr(test_error.message, "arrows (Arrow IPC stream)"));
        FAILS(status, NOCK_ERROR_INVALID, cases[i][1]);
    }
}

TEST(a_named_format_must_exist_and_match_the_content)
{
    trickle pipe = {ipc_bytes(small_table(), AS_STREAM), 1};
    nock_input *input = trickle_input(&pipe);
    nock_reader *reader;
    const char *format;

    FAILS(nock_reader_open(NULL, input, "arow", NULL, &reader, &test_error), NOCK_ERROR_NOT_FOUND,
          "arrow");
    FAILS(nock_reader_open(NULL, input, "ARROW", NULL, &reader, &test_error), NOCK_ERROR_INVALID,
          "looks like the format \"arrows\"");
    OK(nock_format_from_content(input, &format, &test_error));
    assert_string_equal(format, "arrows");
    assert_int_equal(nock_table_length(ipc_table(input)), 2);
}

TEST(an_extension_names_a_format_in_any_letter_case)
{
    assert_string_equal(nock_format_from_path("a.b/Data.FEATHER"), "arrow");
    assert_string_equal(nock_format_from_path("x.ipc"), "arrow");
    assert_string_equal(nock_format_from_path("x.arrows"), "arrows");
    assert_null(nock_format_from_path("x.arrow/data"));
    assert_null(nock_format_from_path("arrow"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forward_reads_give_the_right_bytes_however_they_arrive),
        cmocka_unit_test(a_descriptor_is_read_from_its_position),
        cmocka_unit_test(a_file_that_shrinks_while_it_is_open_is_an_error),
        cmocka_unit_test(what_cannot_be_opened_is_named_with_the_reason),
        cmocka_unit_test(other_content_is_told_what_it_looks_like),
        cmocka_unit_test(a_named_format_must_exist_and_match_the_content),
        cmocka_unit_test(an_extension_names_a_format_in_any_letter_case),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
