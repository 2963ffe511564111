/* Bitmaps of the bytes of text. */
#include "simd/marks.h"
#include "simd/trial.h"

static result new_marks(trial *each, int64_t size)
{
    return new_result(each, 8 * mark_words(size));
}

TEST(every_occurrence_is_marked)
{
    FOR_EACH_TRIAL (each) {
        int64_t size = 1 + random_below(&each.seed, each.step % 7 ? 6 : LONGEST_VECTOR_NEEDLE);
        uint8_t *data = guarded(&each, each.count);
        uint8_t *needle = guarded(&each, size);
        for (int64_t i = 0; i < each.count; i++)
            data[i] = (uint8_t)(random_below(&each.seed, 2) * 200);
        for (int64_t i = 0; i < size; i++)
            needle[i] = (uint8_t)(random_below(&each.seed, 2) * 200);
        if (size <= each.count && each.step % 2)
            memcpy(data + each.count - size, needle, size);
        result room = new_marks(&each, each.count);
        for (int64_t i = 0; i + size <= each.count; i++)
            put_bit(room.expected, i, memcmp(data + i, needle, size) == 0);
        FOR_EACH_LEVEL (routines) {
            routines->marks->needle(data, each.count, needle, size, (void *)room.found);
            check_result(&each, room);
        }
    }
}

TEST(members_and_continuations_are_marked)
{
    FOR_EACH_TRIAL (each) {
        byte_set set = {.has_wide = each.step % 2};
        memcpy(set.columns, random_bytes(&each, 16), 16);
        const uint8_t *data = random_bytes(&each, each.count);
        result members = new_marks(&each, each.count);
        result rests = new_marks(&each, each.count);
        bool has_rests = false;
        for (int64_t i = 0; i < each.count; i++) {
            put_bit(members.expected, i, byte_set_has(&set, data[i]));
            put_bit(rests.expected, i, utf8_is_continuation(data[i]));
            has_rests |= utf8_is_continuation(data[i]);
        }
        FOR_EACH_LEVEL (routines) {
            routines->marks->members(data, each.count, &set, (void *)members.found);
            check_result(&each, members);
            assert_int_equal(routines->marks->continuations(data, each.count, (void *)rests.found),
                             has_rests);
            check_result(&each, rests);
        }
    }
}

TEST(rows_are_read_from_marks)
{
    FOR_EACH_TRIAL (each) {
        int width = each.step % 2 ? 4 : 8;
        strings column = random_strings(&each, width);
        int64_t first = offset_of(column, 0);
        int64_t size = offset_of(column, each.count) - first;
        int64_t margin = random_below(&each.seed, 4);
        int64_t rarity = 2 + random_below(&each.seed, 200);
        result ends = new_marks(&each, size);
        result marks = new_marks(&each, size);
        result rows = new_result(&each, bits_byte_count(each.count));
        result ranks = new_result(&each, (each.count + 1) * width);
        int64_t total = 0;
        put_integer(width, ranks.expected, 0, 0);
        for (int64_t row = 0; row < each.count; row++) {
            int64_t end = offset_of(column, row + 1) - first;
            for (int64_t at = offset_of(column, row) - first; at < end; at++) {
                bool is_marked = random_below(&each.seed, rarity) == 0;
                put_bit(ends.expected, at, at == end - 1);
                put_bit(marks.expected, at, is_marked);
                total += is_marked;
                if (is_marked && at < end - margin)
                    put_bit(rows.expected, row, true);
            }
            put_integer(width, ranks.expected, row + 1, -3 * total);
        }
        const void *marked = marks.expected;
        void *before = marks.found;
        FOR_EACH_LEVEL (routines) {
            const simd_marks *loops = routines->marks;
            loops->row_ends[width == 8](column.offsets, each.count, (void *)ends.found);
            check_result(&each, ends);
            loops->rows_marked[width == 8](marked, column.offsets, each.count, margin, rows.found);
            check_result(&each, rows);
            assert_int_equal(loops->tally(marked, mark_words(size), before), total);
            memset(ranks.found, 0, (size_t)ranks.size);
            loops->add_ranks[width == 8](marked, before, column.offsets, each.count, -3,
                                         ranks.found);
            check_result(&each, ranks);
        }
    }
}

TEST(marks_advance_within_their_rows)
{
    FOR_EACH_TRIAL (each) {
        int64_t count = each.count / 16;
        bool may_stay = each.step % 3 == 0;
        uint8_t *given = random_bytes(&each, 4 * 8 * count);
        bits members = {given, 0};
        bits ends = {given, 64 * count};
        bits next = {given, 2 * 64 * count};
        result room = new_result(&each, 2 * 8 * count);
        bool has_any = false;
        if (each.step % 5 == 0)
            memset(given, 0, (size_t)(8 * count));
        for (int64_t i = 0; i < 2 * 64 * count; i++) {
            bool is_ended = i >= 64 * count;
            int64_t from = is_ended ? i - 64 * count : i - 1;
            bool is_set = (may_stay && bits_get(next, i)) ||
                          (from >= 0 && bits_get(next, from) && bits_get(members, from) &&
                           bits_get(ends, from) == is_ended);
            put_bit(room.expected, i, is_set);
            has_any |= is_set;
        }
        const uint64_t *in = (const void *)given;
        uint64_t *out = (void *)room.found;
        FOR_EACH_LEVEL (routines) {
            memcpy(out, in + 2 * count, (size_t)room.size);
            assert_int_equal(
                routines->marks->advance(in, in + count, may_stay, count, out, out + count),
                has_any);
            check_result(&each, room);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_occurrence_is_marked),
        cmocka_unit_test(members_and_continuations_are_marked),
        cmocka_unit_test(rows_are_read_from_marks),
        cmocka_unit_test(marks_advance_within_their_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
