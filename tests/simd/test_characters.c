/* ASCII case and classes of bytes. */
#include "simd/trial.h"

static bool is_letter(uint8_t byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

static uint8_t changed(letter_case wanted, const uint8_t *bytes, int64_t index)
{
    uint8_t byte = bytes[index];
    bool wants_lower = wanted == CASE_LOWER || (wanted == CASE_SWAPPED && byte <= 'Z') ||
                       (wanted == CASE_TITLE && index > 0 && is_letter(bytes[index - 1]));
    if (!is_letter(byte))
        return byte;
    return wants_lower ? byte | 0x20 : byte & 0xDF;
}

TEST(only_ascii_letters_change_case)
{
    FOR_EACH_TRIAL (each) {
        letter_case wanted = (letter_case)random_below(&each.seed, 4);
        uint8_t *bytes = random_bytes(&each, each.count);
        result room = new_result(&each, each.count);
        for (int64_t i = 0; i < each.count; i++)
            room.expected[i] = changed(wanted, bytes, i);
        FOR_EACH_LEVEL (routines) {
            assert_int_equal(routines->change_case(wanted, bytes, 0, each.count, NULL, room.found),
                             each.count);
            check_result(&each, room);
        }
    }
}

TEST(a_change_of_case_stops_after_the_first_word_with_a_lead_byte)
{
    FOR_EACH_TRIAL (each) {
        letter_case wanted = (letter_case)random_below(&each.seed, 4);
        uint8_t *bytes = random_bytes(&each, each.count);
        int64_t start = random_below(&each.seed, each.count / 4 + 1);
        int64_t lead = start + random_below(&each.seed, each.count - start + 1);
        int64_t stop = lead < each.count ? lead - (lead - start) % 64 : each.count;
        result room = new_result(&each, min_int64(stop + 64, each.count) - start);
        uint64_t expected_leads = 0;
        for (int64_t i = start; i < start + room.size; i++) {
            bytes[i] = i == lead ? 0xC0 : i < lead && bytes[i] >= 0xC0 ? 0xBF : bytes[i];
            room.expected[i - start] = changed(wanted, bytes, i);
            if (utf8_may_lead_cased(bytes[i]))
                expected_leads |= UINT64_C(1) << (i - start) % 64;
        }
        FOR_EACH_LEVEL (routines) {
            uint64_t leads = 1;
            assert_int_equal(
                routines->change_case(wanted, bytes, start, each.count, &leads, room.found), stop);
            assert_int_equal(leads, expected_leads);
            check_result(&each, room);
        }
    }
}

static byte_class random_class(uint64_t *seed)
{
    byte_class set = {.count = 1 + (int)random_below(seed, MOST_BYTE_RANGES),
                      .is_inverted = random_below(seed, 2)};
    for (int i = 0; i < set.count; i++) {
        int64_t size = 1 + random_below(seed, 255 / set.count);
        set.ranges[i].first = (uint8_t)random_below(seed, 257 - size);
        set.ranges[i].last = (uint8_t)(set.ranges[i].first + size - 1);
    }
    return set;
}

TEST(each_row_counts_its_own_bytes)
{
    FOR_EACH_TRIAL (each) {
        int width = each.step % 2 ? 4 : 8;
        byte_class set = random_class(&each.seed);
        strings column = random_strings(&each, width);
        result room = new_result(&each, each.count * width);
        bool is_member[256] = {0};
        for (int i = 0; i < set.count; i++)
            memset(is_member + set.ranges[i].first, 1,
                   set.ranges[i].last - set.ranges[i].first + 1);
        /* Long stretches of one byte, so that all or none of a window is in the class. */
        int64_t size = offset_of(column, each.count) - offset_of(column, 0);
        if (each.step % 3 == 0)
            memset(column.data + offset_of(column, 0) + size / 3 * (each.step % 2),
                   set.ranges[0].first, (size_t)(size - size / 3 * (each.step % 2)));
        /* And a few others among those, as in text that is mostly ASCII. */
        for (int64_t i = 0; each.step % 12 >= 6 && i < size / 200; i++)
            column.data[offset_of(column, 0) + random_below(&each.seed, size)] =
                (uint8_t)random_next(&each.seed);
        for (int64_t row = 0; row < each.count; row++) {
            int64_t found = 0;
            int64_t end = offset_of(column, row + 1);
            for (int64_t at = offset_of(column, row); at < end; at++)
                found += is_member[column.data[at]] != set.is_inverted;
            put_integer(width, room.expected, row, found);
        }
        FOR_EACH_LEVEL (routines) {
            routines->count_class[width == 8](&set, column.offsets, column.data, each.count,
                                              room.found);
            check_result(&each, room);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_ascii_letters_change_case),
        cmocka_unit_test(a_change_of_case_stops_after_the_first_word_with_a_lead_byte),
        cmocka_unit_test(each_row_counts_its_own_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
