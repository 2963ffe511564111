/* Blends of columns and scalars. */
#include "simd/trial.h"

TEST(each_value_comes_from_the_source_that_its_bit_names)
{
    for (int log_width = 0; log_width < 5; log_width++) {
        int64_t width = 1 << log_width;
        FOR_EACH_TRIAL (each) {
            blend_source sources[2];
            for (int i = 0; i < 2; i++) {
                sources[i].is_scalar = random_below(&each.seed, 3) == 0;
                sources[i].values =
                    random_bytes(&each, (sources[i].is_scalar ? 1 : each.count) * width);
            }
            bits mask = random_bits(&each, each.bit_offset);
            result out = new_result(&each, each.count * width);
            for (int64_t row = 0; row < each.count; row++) {
                blend_source from = sources[!bits_get(mask, row)];
                memcpy(out.expected + width * row,
                       (const uint8_t *)from.values + (from.is_scalar ? 0 : width * row), width);
            }
            FOR_EACH_LEVEL (routines) {
                routines->blend[log_width](mask, sources[0], sources[1], each.count, out.found);
                check_result(&each, out);
                if (width != 4 && width != 8)
                    continue;
                routines->blend_streaming[width == 8](mask, sources[0], sources[1], each.count,
                                                      out.found);
                check_result(&each, out);
            }
        }
    }
}

TEST(streaming_copies_to_any_place)
{
    FOR_EACH_TRIAL (each) {
        const uint8_t *bytes = random_bytes(&each, each.count);
        result out = new_result(&each, each.count);
        memcpy(out.expected, bytes, (size_t)each.count);
        FOR_EACH_LEVEL (routines) {
            routines->stream(out.found, bytes, each.count);
            check_result(&each, out);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_value_comes_from_the_source_that_its_bit_names),
        cmocka_unit_test(streaming_copies_to_any_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
