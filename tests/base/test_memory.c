/* Contexts, counted allocation and buffers. */
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/options.h"
#include "support/check.h"

typedef struct counting_heap {
    int blocks;
    int releases;
} counting_heap;

/* Blocks start at varying multiples of 16, so that a resized buffer has to shift its bytes. */
static void *shifty_allocate(void *state, size_t size)
{
    size_t shift = 16 * (1 + (size_t)++((counting_heap *)state)->blocks % 4);
    uint8_t *block = (uint8_t *)aligned_alloc(64, (size + 127) / 64 * 64) + shift;
    block[-1] = (uint8_t)shift;
    return block;
}

static void shifty_free(void *state, void *block, size_t size)
{
    (void)size;
    ((counting_heap *)state)->blocks--;
    free((uint8_t *)block - ((uint8_t *)block)[-1]);
}

static void count_release(void *state)
{
    ((counting_heap *)state)->releases++;
}

static const nock_allocator shifty = {sizeof shifty, shifty_allocate, NULL, shifty_free,
                                      count_release};

TEST(a_buffer_keeps_its_allocator_alive)
{
    counting_heap heap = {0};
    nock_context *ctx;
    nock_buffer *buffer;
    OK(nock_context_create(&shifty, &heap, NULL, &ctx, &test_error));
    OK(nock_buffer_copy(ctx, "abc", 3, &buffer, &test_error));
    nock_context_release(ctx);
    assert_int_equal(heap.releases, 0);
    assert_memory_equal(nock_buffer_data(buffer), "abc", 3);

    nock_buffer_release(buffer);
    assert_int_equal(heap.blocks, 0);
    assert_int_equal(heap.releases, 1);
}

TEST(a_context_that_is_refused_releases_its_allocator)
{
    counting_heap heap = {0};
    nock_options *options;
    nock_context *ctx;
    OK(nock_options_create(NULL, &options, &test_error));
    OK(nock_options_set_int64(options, "threads", 0, &test_error));
    FAILS(nock_context_create(&shifty, &heap, options, &ctx, &test_error), NOCK_ERROR_ARGUMENT,
          "threads");
    assert_int_equal(heap.releases, 1);
    nock_options_release(options);
}

static void resize_up_and_down(nock_context *ctx)
{
    static const int64_t sizes[] = {1, 70, 5000, 200000, 3000000, 2900000, 150000, 100, 0};
    nock_buffer *buffer = NULL;
    int64_t filled = 0;
    for (int64_t i = 0; i < COUNT_OF(sizes); i++) {
        OK(buffer_resize(ctx, &buffer, sizes[i], &test_error));
        assert_int_equal((uintptr_t)buffer->data % 64, 0);
        int64_t wrong = 0;
        for (int64_t at = 0; at < min_int64(filled, sizes[i]); at++)
            wrong += buffer->data[at] != at % 251 + 1;
        for (int64_t at = sizes[i]; at % 64; at++)
            wrong += buffer->data[at] != 0;
        assert_int_equal(wrong, 0);
        for (filled = 0; filled < sizes[i]; filled++)
            buffer->data[filled] = (uint8_t)(filled % 251 + 1);
    }
    nock_buffer_release(buffer);
    assert_int_equal(nock_context_bytes_in_use(ctx), 0);
    assert_true(nock_context_peak_bytes(ctx) >= 3000000);
}

TEST(a_resized_buffer_stays_aligned_padded_and_whole)
{
    counting_heap heap = {0};
    for (int custom = 0; custom < 2; custom++) {
        nock_context *ctx;
        OK(nock_context_create(custom ? &shifty : NULL, &heap, NULL, &ctx, &test_error));
        resize_up_and_down(ctx);
        nock_context_release(ctx);
    }
}

TEST(the_memory_limit_refuses_and_recovers)
{
    nock_options *options;
    nock_context *ctx;
    nock_buffer *first;
    nock_buffer *second;
    OK(nock_options_create(NULL, &options, &test_error));
    OK(nock_options_set_int64(options, "memory_limit", 1000000, &test_error));
    OK(nock_context_create(NULL, NULL, options, &ctx, &test_error));

    OK(buffer_allocate(ctx, 600000, &first, &test_error));
    FAILS(buffer_allocate(ctx, 600000, &second, &test_error), NOCK_ERROR_MEMORY, "memory_limit");
    FAILS(buffer_resize(ctx, &first, 1200000, &test_error), NOCK_ERROR_MEMORY, "memory_limit");
    FAILS(buffer_allocate(ctx, INT64_MAX, &second, &test_error), NOCK_ERROR_MEMORY, "memory");
    nock_buffer_release(first);
    OK(buffer_allocate(ctx, 600000, &second, &test_error));

    nock_buffer_release(second);
    nock_context_release(ctx);
    nock_options_release(options);
}

TEST(large_blocks_are_reused)
{
#ifdef NOCK_SANITIZED
    skip();
#endif
    enum { SIZE = 9 << 20 };
    uint8_t *block = memory_allocate(NULL, SIZE, NULL);
    block[SIZE - 1] = 7;
    memory_free(block);
    block = memory_allocate(NULL, SIZE + 1000, NULL);
    assert_int_equal(block[SIZE - 1], 7);
    memory_free(block);

    nock_memory_trim();
    block = memory_allocate(NULL, SIZE, NULL);
    assert_int_equal(block[SIZE - 1], 0);
    memory_free(block);
}

TEST(a_large_buffer_gives_back_what_it_no_longer_needs)
{
    nock_buffer *buffer;
    int64_t before = nock_context_bytes_in_use(NULL);
    OK(buffer_allocate(NULL, 4 << 20, &buffer, &test_error));
    memset(buffer->data, 7, 3 << 20);
    OK(buffer_resize(NULL, &buffer, 3 << 20, &test_error));
    assert_in_range(nock_context_bytes_in_use(NULL) - before, 3 << 20, (3 << 20) + 256);
    assert_int_equal(buffer->data[(3 << 20) - 1], 7);
    nock_buffer_release(buffer);
}

TEST(a_wrapped_owner_is_released_once_after_its_slices)
{
    counting_heap owner = {0};
    nock_buffer *whole;
    nock_buffer *part;
    OK(nock_buffer_wrap(NULL, "abcdef", 6, count_release, &owner, &whole, &test_error));
    FAILS(nock_buffer_slice(NULL, whole, 4, 3, &part, &test_error), NOCK_ERROR_INDEX, "outside");
    OK(nock_buffer_slice(NULL, whole, 2, 3, &part, &test_error));
    nock_buffer_release(whole);
    assert_int_equal(owner.releases, 0);
    assert_memory_equal(nock_buffer_data(part), "cde", 3);
    nock_buffer_release(part);
    assert_int_equal(owner.releases, 1);

    FAILS(nock_buffer_wrap(NULL, NULL, 6, count_release, &owner, &whole, &test_error),
          NOCK_ERROR_ARGUMENT, "NULL");
    assert_int_equal(owner.releases, 2);
}

TEST(an_allocated_buffer_is_the_callers_to_fill)
{
    uint8_t *data;
    nock_buffer *buffer;
    OK(nock_buffer_allocate(NULL, 3, &data, &buffer, &test_error));
    memset(data, 7, 3);
    assert_int_equal(nock_buffer_size(buffer), 3);
    assert_memory_equal(nock_buffer_data(buffer), "\7\7\7", 4);
    nock_buffer_release(buffer);

    FAILS(nock_buffer_allocate(NULL, -1, &data, &buffer, &test_error), NOCK_ERROR_ARGUMENT,
          "negative");
    assert_int_equal(nock_buffer_allocate(NULL, INT64_MAX, &data, &buffer, NULL),
                     NOCK_ERROR_MEMORY);
    assert_null(buffer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_buffer_keeps_its_allocator_alive),
        cmocka_unit_test(a_context_that_is_refused_releases_its_allocator),
        cmocka_unit_test(a_resized_buffer_stays_aligned_padded_and_whole),
        cmocka_unit_test(the_memory_limit_refuses_and_recovers),
        cmocka_unit_test(an_allocated_buffer_is_the_callers_to_fill),
        cmocka_unit_test(large_blocks_are_reused),
        cmocka_unit_test(a_large_buffer_gives_back_what_it_no_longer_needs),
        cmocka_unit_test(a_wrapped_owner_is_released_once_after_its_slices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
