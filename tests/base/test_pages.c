/* The pool of pages behind large blocks. */
#include <string.h>

#include "base/integer.h"
#include "base/pages.h"
#include "support/check.h"

#define MIB ((size_t)1 << 20)

static page_pool pool;

static void start_pool(size_t limit)
{
    pages_trim(&pool);
    memset(&pool, 0, sizeof pool);
    pool.limit = limit;
}

TEST(freed_neighbours_serve_one_larger_block)
{
    start_pool(64 * MIB);
    char *blocks[4];
    for (int i = 0; i < 4; i++)
        blocks[i] = pages_take(&pool, MIB);
    pages_give_back(&pool, blocks[0], MIB);
    pages_give_back(&pool, blocks[2], MIB);
    pages_give_back(&pool, blocks[1], MIB);
    assert_ptr_equal(pages_take(&pool, 3 * MIB), blocks[0]);
    assert_int_equal(pool.carved_bytes, 4 * MIB);
}

TEST(a_freed_block_serves_smaller_ones_and_the_start_of_a_larger)
{
    start_pool(64 * MIB);
    char *block = pages_take(&pool, 8 * MIB);
    pages_give_back(&pool, block, 8 * MIB);
    assert_ptr_equal(pages_take(&pool, 5 * MIB), block);
    assert_ptr_equal(pages_take(&pool, 2 * MIB), block + 5 * MIB);
    assert_ptr_equal(pages_take(&pool, 4 * MIB), block + 7 * MIB);
    assert_int_equal(pool.carved_bytes, 11 * MIB);
}

TEST(a_block_grows_and_shrinks_where_it_lies)
{
    start_pool(64 * MIB);
    char *block = pages_take(&pool, MIB);
    assert_true(pages_resize(&pool, block, MIB, 6 * MIB));
    assert_true(pages_resize(&pool, block, 6 * MIB, 2 * MIB));
    assert_ptr_equal(pages_take(&pool, MIB), block + 2 * MIB);
    assert_false(pages_resize(&pool, block, 2 * MIB, 3 * MIB));
}

TEST(more_spares_than_can_be_listed_are_unmapped)
{
    enum { COUNT = 2 * (MOST_SPARE_RANGES + 50), SIZE = 64 << 10 };
    static char *blocks[COUNT];
    start_pool(SIZE_MAX);
    for (int i = 0; i < COUNT; i++)
        blocks[i] = pages_take(&pool, SIZE);
    for (int i = 0; i < COUNT; i += 2)
        pages_give_back(&pool, blocks[i], SIZE);
    assert_int_equal(pool.spare_count, MOST_SPARE_RANGES);
    for (int i = 1; i < COUNT; i += 2) {
        blocks[i][0] = blocks[i][SIZE - 1] = 1;
        pages_give_back(&pool, blocks[i], SIZE);
    }
    assert_in_range(pool.spare_count, 1, MOST_SPARE_RANGES);
}

/* Leaves `count` holes between live blocks, and then uses one large block again and again. */
static void expect_reuse_among_holes(size_t limit, int count)
{
    enum { SIZE = 64 << 10 };
    static char *holes[MOST_SPARE_RANGES];
    start_pool(limit);
    for (int i = 0; i < count; i++) {
        holes[i] = pages_take(&pool, SIZE);
        assert_non_null(pages_take(&pool, SIZE));
    }
    for (int i = 0; i < count; i++)
        pages_give_back(&pool, holes[i], SIZE);
    for (int turn = 0; turn < 3; turn++) {
        char *block = pages_take(&pool, 4 * MIB);
        assert_int_equal(block[0], turn);
        block[0]++;
        pages_give_back(&pool, block, 4 * MIB);
    }
}

TEST(old_holes_make_way_for_a_block_that_is_used_again)
{
    expect_reuse_among_holes(SIZE_MAX, MOST_SPARE_RANGES);
    expect_reuse_among_holes(8 * MIB, 128);
}

static void check_spares(void)
{
    size_t bytes = 0;
    for (int i = 0; i < pool.spare_count; i++) {
        assert_true(i == 0 ||
                    pool.spares[i - 1].start + pool.spares[i - 1].size < pool.spares[i].start);
        bytes += pool.spares[i].size;
    }
    assert_int_equal(bytes, pool.spare_bytes);
    assert_true(bytes <= pool.limit);
}

TEST(blocks_never_overlap_and_spares_stay_within_the_limit)
{
    page_range held[24] = {0};
    uint64_t seed = 1;
    start_pool(12 * MIB);
    for (int step = 0; step < 3000; step++) {
        int64_t index = random_below(&seed, COUNT_OF(held));
        page_range *block = &held[index];
        size_t size = 1 + random_below(&seed, (int64_t)MIB << random_below(&seed, 4));
        if (!block->start) {
            *block = (page_range){pages_take(&pool, size), size};
        } else if (step % 3 == 0) {
            pages_give_back(&pool, block->start, block->size);
            *block = (page_range){0};
        } else if (pages_resize(&pool, block->start, block->size, size)) {
            block->size = size;
        }
        if (step % 1000 == 999)
            pages_trim(&pool);

        check_spares();
        if (block->start)
            block->start[0] = block->start[block->size - 1] = 1;
        for (page_range *other = held; block->start && other < held + COUNT_OF(held); other++)
            assert_true(other == block || !other->start ||
                        other->start + other->size <= block->start ||
                        block->start + block->size <= other->start);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(freed_neighbours_serve_one_larger_block),
        cmocka_unit_test(a_freed_block_serves_smaller_ones_and_the_start_of_a_larger),
        cmocka_unit_test(a_block_grows_and_shrinks_where_it_lies),
        cmocka_unit_test(more_spares_than_can_be_listed_are_unmapped),
        cmocka_unit_test(old_holes_make_way_for_a_block_that_is_used_again),
        cmocka_unit_test(blocks_never_overlap_and_spares_stay_within_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
