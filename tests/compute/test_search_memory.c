/* Searching with failing allocations, PCRE2's among them. */
#include "base/error.h"
#include "base/integer.h"
#include "support/calls.h"
#include "support/generator.h"

static nock_status search_in_every_way(nock_context *ctx, void *column, nock_error *err)
{
    static const char *const calls[][2] = {
        {"count_substring", "pattern=a,ignore_case=true"},
        {"match_substring_regex", "pattern=(a|(b|(c|(d|(e.)?))))x"},
        {"replace_substring", "pattern=a,replacement=something longer"},
        {"match_like", "pattern=%a_"},
        {"replace_substring_regex", "pattern=(.),replacement=\\1\\1\\1"},
        {"split_pattern_regex", "pattern=[aeiou]"},
        {"utf8_split_whitespace", NULL},
        {"extract_regex", "pattern=(?P<x>.)"},
        {"extract_regex_span", "pattern=(?P<x>.)"},
        {"extract_all_regex", "pattern=(.)(x)?(y)?"},
        {"partition_regex", "pattern=a*"},
        {"utf8_find", "pattern=a,start=1"},
        {"utf8_non_ascii_characters", NULL},
        {"utf8_translate", "characters=e,replacements=a long text in the place of one letter"},
    };
    for (int64_t i = 0; i < COUNT_OF(calls); i++) {
        nock_datum *result;
        CHECK(try_call(ctx, calls[i][0], column, NULL, calls[i][1], &result, err));
        nock_datum_release(result);
    }
    return NOCK_OK;
}

TEST(searching_survives_each_failed_allocation)
{
    nock_chunked *column =
        generate_column((column_spec){nock_type_simple(NOCK_TYPE_STRING), 30, 1}, FORM_JUNK);
    assert_true(sweep_allocations(search_in_every_way, column) > 30);
    nock_chunked_release(column);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(searching_survives_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
