/* Writing floats by the tile, against writing them one by one. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number_text.h"
#include "support/check.h"
#include "text/floats.h"

#define TILE 64

/* Any bits, measurements with few decimals, and the neighbours of powers of ten. */
static double random_double(uint64_t *seed, int64_t kind)
{
    uint64_t word = random_next(seed);
    double power = pow(10, (double)random_below(seed, 50) - 25);
    double value;
    memcpy(&value, &word, sizeof value);
    if (kind == 1)
        return (double)((int64_t)word >> random_below(seed, 64)) / power;
    return kind == 0 ? value : nextafter(power, word % 3 ? power : value);
}

static int64_t check_tile(const void *values, int width, int64_t count)
{
    char slots[(TILE + 1) * FLOAT_SLOT_BYTES];
    uint32_t sizes[TILE];
    uint64_t left = text_write_floats(values, width, count, slots, sizes);
    for (int64_t row = 0; row < count; row++) {
        char expected[NUMBER_TEXT_SIZE + 3] = "";
        char *end = width == 8 ? format_float64(expected, ((const double *)values)[row])
                               : format_float32(expected, ((const float *)values)[row]);
        *end = '\0';
        if (!strpbrk(expected, ".e"))
            end = mempcpy(end, ".0", 2);
        if (left >> row & 1)
            continue;
        assert_int_equal(sizes[row], end - expected);
        assert_memory_equal(slots + row * FLOAT_SLOT_BYTES, expected, sizes[row]);
    }
    return count - __builtin_popcountll(left);
}

TEST(a_tile_is_spelt_as_each_of_its_floats_is)
{
    int64_t tiles = getenv("NOCK_TEST_FULL") ? 400000 : 3000;
    int64_t written = 0;
    uint64_t seed = 1;
    for (int64_t tile = 0; tile < tiles; tile++) {
        double wide[TILE];
        float narrow[TILE];
        int64_t count = tile % 5 ? TILE : 1 + random_below(&seed, TILE);
        for (int64_t row = 0; row < count; row++) {
            wide[row] = random_double(&seed, tile % 3);
            if (tile % 3 == 0 || fabs(wide[row]) > 1e38)
                memcpy(&narrow[row], &wide[row], sizeof(float));
            else
                narrow[row] = (float)wide[row];
        }
        written += check_tile(wide, 8, count) + check_tile(narrow, 4, count);
    }
    assert_true(written > tiles * TILE * 3 / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tile_is_spelt_as_each_of_its_floats_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
