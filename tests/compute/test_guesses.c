/* What catches a wrong guess. No ordinary input makes a sample mislead or two hashes agree. */
#include "base/hash.h"
#include "compute/kernels/sort/places.h"
#include "compute/kernels/sort/sorter.h"
#include "compute/many_keys_search.h"
#include "support/calls.h"
#include "support/shorthand.h"

static nock_array *row_numbers(int64_t length)
{
    nock_array *column;
    OK(result_new(NULL, SIMPLE(INT64), length, &column, &test_error));
    for (int64_t row = 0; row < length; row++)
        ((int64_t *)values_of(column))[row] = row;
    return keep(column);
}

TEST(a_median_outside_the_bounds_of_the_sample_is_still_found)
{
    enum { LENGTH = 40001, SAMPLED = 584, STRIDE = LENGTH / SAMPLED };
    quantile_list median = {&(double){0.5}, 1, LOWER};
    for (int64_t sign = -1; sign <= 1; sign += 2) {
        nock_array *column = row_numbers(LENGTH);
        int64_t *values = values_of(column);
        found_places found = {0};
        /* The rows of the sample trade places with those at one end. */
        for (int64_t row = 0, next = 0, rest = SAMPLED; row < LENGTH; row++) {
            bool is_sampled =
                next < SAMPLED && row == next * STRIDE + (int64_t)(hash_integer(0, next) % STRIDE);
            values[row] = sign * 1000 * (is_sampled ? next++ : rest++);
        }
        OK(find_places_by_sifting(NULL, &column->datum, median, &found, &test_error));
        assert_null(found.pairs);
        OK(find_places(NULL, &column->datum, median, &found, &test_error));
        assert_int_equal(*(int64_t *)values_of(keep(found.pairs)), sign * 1000 * (LENGTH / 2));
    }
}

TEST(a_row_that_got_the_id_of_another_key_is_noticed)
{
    enum { LENGTH = TASK_ROWS + 3, KEYS = 8 };
    static uint32_t ids[LENGTH];
    static uint8_t firsts[2 * TASK_ROWS / 8] = {0xff};
    nock_array *same = row_numbers(LENGTH);
    nock_array *other = row_numbers(LENGTH);
    nock_array *distinct = row_numbers(KEYS);
    nock_chunked *keys;
    OK(nock_chunked_create(NULL, SIMPLE(INT64), &distinct, 1, &keys, &test_error));
    keep(keys);
    for (int64_t row = 0; row < LENGTH; row++) {
        ids[row] = (uint32_t)(row % KEYS);
        ((int64_t *)values_of(same))[row] = ((int64_t *)values_of(other))[row] = ids[row];
    }

    nock_datum *columns[] = {&same->datum, &other->datum};
    key_search search = {NULL, columns, 2, LENGTH, KEYS, ids, firsts};
    bool has_failed;
    OK(verify_keys(&search, (nock_chunked *[]){keys, keys}, &has_failed, &test_error));
    assert_false(has_failed);
    ((int64_t *)values_of(other))[LENGTH - 1]++;
    OK(verify_keys(&search, (nock_chunked *[]){keys, keys}, &has_failed, &test_error));
    assert_true(has_failed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_median_outside_the_bounds_of_the_sample_is_still_found),
        cmocka_unit_test(a_row_that_got_the_id_of_another_key_is_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
