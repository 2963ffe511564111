/* A block is the start of the smallest spare range that holds it, or else fresh pages. */
#include "base/pages.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE ((size_t)2 << 20)

/* A mapping has this much room after the block that it is made for. */
#define MAPPED_AHEAD ((size_t)32 << 20)

/* A huge page is resident whole, so there are none until a block or all of them reach these. */
#define LEAST_HUGE_BLOCK ((size_t)4 << 20)
#define LEAST_HUGE_TOTAL ((size_t)16 << 20)

/* Pages are 16 or 64 KiB on some Arm systems, and munmap refuses to start inside one. */
static size_t whole_pages(size_t size)
{
    return size + (-size & ((size_t)getpagesize() - 1));
}

static size_t bytes_to_huge_page(const char *address)
{
    return -(uintptr_t)address & (HUGE_PAGE - 1);
}

static char *end_of(page_range range)
{
    return range.start + range.size;
}

static char *cut_start(page_range *range, size_t size)
{
    range->start += size;
    range->size -= size;
    return range->start - size;
}

static void unmap(page_range range)
{
    if (range.size > 0)
        munmap(range.start, range.size);
}

/* The first spare that starts at or after `address`, or the count. */
static int spare_from(const page_pool *pool, const char *address)
{
    int low = 0;
    for (int high = pool->spare_count; low < high;) {
        int middle = (low + high) / 2;
        if ((uintptr_t)pool->spares[middle].start < (uintptr_t)address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* These two give NULL if there is none. */
static page_range *spare_starting_at(page_pool *pool, const char *address)
{
    int index = spare_from(pool, address);
    bool is_found = index < pool->spare_count && pool->spares[index].start == address;
    return is_found ? &pool->spares[index] : NULL;
}

static page_range *spare_ending_at(page_pool *pool, const char *address)
{
    int index = spare_from(pool, address) - 1;
    return index >= 0 && end_of(pool->spares[index]) == address ? &pool->spares[index] : NULL;
}

static char *cut_spare(page_pool *pool, page_range *spare, size_t size)
{
    char *block = cut_start(spare, size);
    pool->spare_bytes -= size;
    if (spare->size == 0) {
        pool->spare_count--;
        memmove(spare, spare + 1, (pool->spares + pool->spare_count - spare) * sizeof *spare);
    }
    return block;
}

/* `size` bytes from `fresh`, for a block of `block_size`. */
static char *cut_fresh(page_pool *pool, size_t size, size_t block_size)
{
    pool->carved_bytes += size;
    if (!pool->fresh_is_huge &&
        (block_size >= LEAST_HUGE_BLOCK || pool->carved_bytes >= LEAST_HUGE_TOTAL)) {
        madvise(pool->fresh.start, pool->fresh.size, MADV_HUGEPAGE);
        pool->fresh_is_huge = true;
    }
    return cut_start(&pool->fresh, size);
}

static void drop_fresh(page_pool *pool)
{
    unmap(pool->fresh);
    pool->fresh = (page_range){0};
    pool->fresh_is_huge = false;
}

/* Leaves at least `size` bytes in `fresh`, from the start of a huge page. */
static bool map_fresh(page_pool *pool, size_t size)
{
    drop_fresh(pool);
    size += HUGE_PAGE;
    char *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return false;
    pool->fresh = (page_range){start, size};
    size_t slack = bytes_to_huge_page(start);
    unmap((page_range){cut_start(&pool->fresh, slack), slack});
    return true;
}

/* Takes the `size` bytes from `address` on, if a spare, `fresh` or both together hold them. */
static bool take_at(page_pool *pool, char *address, size_t size, size_t block_size)
{
    page_range *spare = spare_starting_at(pool, address);
    size_t warm = !spare ? 0 : spare->size < size ? spare->size : size;
    if (warm < size && (address + warm != pool->fresh.start || size - warm > pool->fresh.size))
        return false;
    if (spare)
        cut_spare(pool, spare, warm);
    if (warm < size)
        cut_fresh(pool, size - warm, block_size);
    return true;
}

void *pages_take(page_pool *pool, size_t size)
{
    page_range *best = NULL;
    size = whole_pages(size);
    for (page_range *spare = pool->spares; spare < pool->spares + pool->spare_count; spare++) {
        if (spare->size >= size && (!best || spare->size < best->size))
            best = spare;
    }
    if (best)
        return cut_spare(pool, best, size);

    page_range *last = spare_ending_at(pool, pool->fresh.start);
    char *block = last ? last->start : pool->fresh.start;
    if (block && take_at(pool, block, size, size))
        return block;
    if (!map_fresh(pool, size + MAPPED_AHEAD) && !map_fresh(pool, size))
        return NULL;
    return cut_fresh(pool, size, size);
}

/* Unmaps the spare that has waited longest, or its first huge pages if those make up `enough`. */
static void evict_oldest(page_pool *pool, size_t enough)
{
    page_range *oldest = pool->spares;
    for (int i = 1; i < pool->spare_count; i++)
        oldest = pool->spares[i].age < oldest->age ? &pool->spares[i] : oldest;
    size_t size = oldest->size;
    if (enough < size && enough + bytes_to_huge_page(oldest->start + enough) < size)
        size = enough + bytes_to_huge_page(oldest->start + enough);
    unmap((page_range){cut_spare(pool, oldest, size), size});
}

void pages_give_back(page_pool *pool, void *block, size_t size)
{
    page_range range = {block, whole_pages(size), ++pool->returns};
    page_range *after = spare_starting_at(pool, end_of(range));
    if (after) {
        range.size += after->size;
        cut_spare(pool, after, after->size);
    }

    page_range *before = spare_ending_at(pool, range.start);
    if (before) {
        *before = (page_range){before->start, before->size + range.size, range.age};
    } else {
        if (pool->spare_count == MOST_SPARE_RANGES)
            evict_oldest(pool, SIZE_MAX);
        int index = spare_from(pool, range.start);
        page_range *place = &pool->spares[index];
        memmove(place + 1, place, (pool->spare_count++ - index) * sizeof *place);
        *place = range;
    }
    pool->spare_bytes += range.size;
    while (pool->spare_bytes > pool->limit)
        evict_oldest(pool, pool->spare_bytes - pool->limit);
}

bool pages_resize(page_pool *pool, void *block, size_t old_size, size_t new_size)
{
    old_size = whole_pages(old_size);
    new_size = whole_pages(new_size);
    if (new_size > old_size)
        return take_at(pool, (char *)block + old_size, new_size - old_size, new_size);
    if (new_size < old_size)
        pages_give_back(pool, (char *)block + new_size, old_size - new_size);
    return true;
}

void pages_trim(page_pool *pool)
{
    while (pool->spare_count > 0)
        unmap(pool->spares[--pool->spare_count]);
    pool->spare_bytes = 0;
    pool->carved_bytes = 0;
    drop_fresh(pool);
}
