/* The built-in allocator: malloc for small blocks, and for large ones mappings that are kept for
 * reuse, because touching fresh pages costs about ten times as much as copying into warm ones. */
#include "base/heap.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <nock/context.h>

#ifdef NOCK_SANITIZED
#define LARGE_BLOCK SIZE_MAX
#define MEDIUM_BLOCK SIZE_MAX
#else
#define LARGE_BLOCK ((size_t)128 << 10)
#define MEDIUM_BLOCK ((size_t)2 << 10)
#endif
#define HUGE_PAGE ((size_t)2 << 20)
#define HEADER_ROOM ((size_t)4 << 10)
#define REGION_SIZE ((size_t)16 << 20)
#define MOST_CACHED ((size_t)2 << 30)
#define MOST_MEDIUM_CACHED ((size_t)96 << 20)
#define SHARE_OF_MEMORY 16
#define CLASS_COUNT (64 * 4)

typedef struct link {
    struct link *previous;
    struct link *next;
} link_node;

/* Lies at the start of a cached block. */
typedef struct spare {
    link_node by_class;
    link_node by_age;
    size_t size;
} spare;

static struct {
    pthread_mutex_t lock;
    link_node by_class[CLASS_COUNT];
    link_node by_age;
    size_t bytes;
    size_t limit;
    size_t mapped; /* all the blocks under HUGE_PAGE that were ever made */
    char *region;  /* what is left of the huge pages that such blocks share */
    size_t region_size;
    link_node *medium[CLASS_COUNT]; /* from malloc, joined by `next` alone */
    size_t medium_bytes;
} cache = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void lock_cache(void)
{
    pthread_mutex_lock(&cache.lock);
}

static void unlock_cache(void)
{
    pthread_mutex_unlock(&cache.lock);
}

static void start_cache(void)
{
    size_t share = (size_t)sysconf(_SC_PHYS_PAGES) / SHARE_OF_MEMORY * (size_t)getpagesize();
    cache.limit = share < MOST_CACHED ? share : MOST_CACHED;
    cache.by_age = (link_node){&cache.by_age, &cache.by_age};
    for (int i = 0; i < CLASS_COUNT; i++)
        cache.by_class[i] = (link_node){&cache.by_class[i], &cache.by_class[i]};
    pthread_atfork(lock_cache, unlock_cache, unlock_cache);
}

static pthread_once_t cache_started = PTHREAD_ONCE_INIT;

static void enter_cache(void)
{
    pthread_once(&cache_started, start_cache);
    lock_cache();
}

/* For blocks that malloc serves sooner than a wait would end. */
static bool try_cache(void)
{
    pthread_once(&cache_started, start_cache);
    return pthread_mutex_trylock(&cache.lock) == 0;
}

/* Sizes are rounded up to four steps a doubling, so that similar requests share blocks. Each has a
 * page more, or a power of two with its header would waste a whole step. */
static size_t class_size(size_t size)
{
    size -= HEADER_ROOM;
    size_t step = (size_t)1 << (61 - __builtin_clzll(size));
    return ((size + step - 1) & ~(step - 1)) + HEADER_ROOM;
}

static link_node *class_list(size_t rounded)
{
    rounded -= HEADER_ROOM;
    int shift = 61 - __builtin_clzll(rounded);
    return &cache.by_class[shift * 4 + (int)((rounded >> shift) & 3)];
}

static void link_first(link_node *list, link_node *node)
{
    *node = (link_node){list, list->next};
    list->next->previous = node;
    list->next = node;
}

static void unlink_node(link_node *node)
{
    node->previous->next = node->next;
    node->next->previous = node->previous;
}

static spare *take_spare(spare *block)
{
    unlink_node(&block->by_class);
    unlink_node(&block->by_age);
    cache.bytes -= block->size;
    return block;
}

static void evict_down_to(size_t bytes)
{
    while (cache.bytes > bytes) {
        spare *oldest = (spare *)((char *)cache.by_age.previous - offsetof(spare, by_age));
        munmap(take_spare(oldest), oldest->size);
    }
}

static void drop_region(void)
{
    if (cache.region_size > 0)
        munmap(cache.region, cache.region_size);
    cache.region_size = 0;
}

static void drop_medium(void)
{
    for (int i = 0; i < CLASS_COUNT; i++) {
        while (cache.medium[i]) {
            link_node *block = cache.medium[i];
            cache.medium[i] = block->next;
            free(block);
        }
    }
    cache.medium_bytes = 0;
}

/* Rounds a size up to eight steps a doubling, and gives the list for it. */
static link_node **medium_list(size_t *size)
{
    int shift = 60 - __builtin_clzll(*size - 1);
    size_t steps = ((*size - 1) >> shift) + 1;
    *size = steps << shift;
    return &cache.medium[shift * 8 + (int)steps];
}

/* When the many small chunks of a column go, malloc gives their pages back to the system, and the
 * next result pays for fresh ones. So these are kept too. */
static void *allocate_medium(size_t size)
{
    link_node **list = medium_list(&size);
    if (!try_cache())
        return malloc(size);
    link_node *block = *list;
    if (block) {
        *list = block->next;
        cache.medium_bytes -= size;
    }
    unlock_cache();
    return block ? block : malloc(size);
}

static void free_medium(link_node *block, size_t size)
{
    link_node **list = medium_list(&size);
    if (!try_cache()) {
        free(block);
        return;
    }
    if (cache.medium_bytes > MOST_MEDIUM_CACHED || cache.medium_bytes > cache.limit)
        drop_medium();
    block->next = *list;
    *list = block;
    cache.medium_bytes += size;
    unlock_cache();
}

void nock_memory_trim(void)
{
    enter_cache();
    drop_medium();
    evict_down_to(0);
    drop_region();
    unlock_cache();
}

/* Pages are 16 or 64 KiB on some Arm systems, and munmap refuses to start inside one. */
static size_t whole_pages(size_t size)
{
    return size + (-size & ((size_t)getpagesize() - 1));
}

static void *map_block(size_t size)
{
    size = whole_pages(size);
    size_t slack = size >= HUGE_PAGE ? HUGE_PAGE : 0;
    char *start =
        mmap(NULL, size + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    if (!slack)
        return start;

    size_t before = -(uintptr_t)start & (HUGE_PAGE - 1);
    if (before)
        munmap(start, before);
    munmap(start + before + size, slack - before);
#ifdef MADV_HUGEPAGE
    madvise(start + before, size, MADV_HUGEPAGE);
#endif
    return start + before;
}

/* Blocks smaller than a huge page share them, once the program has shown that it needs many. */
static void *carve_block(size_t size)
{
    size = whole_pages(size);
    if (size >= HUGE_PAGE || (cache.mapped += size) < REGION_SIZE)
        return NULL;
    if (size > cache.region_size) {
        drop_region();
        cache.region = map_block(REGION_SIZE);
        if (!cache.region)
            return NULL;
        cache.region_size = REGION_SIZE;
    }
    cache.region += size;
    cache.region_size -= size;
    return cache.region - size;
}

void *heap_allocate(void *state, size_t size)
{
    (void)state;
    if (size < LARGE_BLOCK)
        return size < MEDIUM_BLOCK ? malloc(size) : allocate_medium(size);

    size = class_size(size);
    enter_cache();
    link_node *list = class_list(size);
    void *block = list->next == list ? carve_block(size) : take_spare((spare *)list->next);
    unlock_cache();

    if (!block)
        block = map_block(size);
    if (!block) {
        nock_memory_trim();
        block = map_block(size);
    }
    return block;
}

void heap_free(void *state, void *block, size_t size)
{
    (void)state;
    if (size < LARGE_BLOCK) {
        if (size < MEDIUM_BLOCK)
            free(block);
        else
            free_medium(block, size);
        return;
    }

    size = class_size(size);
    if (size > cache.limit) {
        munmap(block, size);
        return;
    }
    spare *kept = block;
    kept->size = size;
    enter_cache();
    evict_down_to(cache.limit - size);
    link_first(class_list(size), &kept->by_class);
    link_first(&cache.by_age, &kept->by_age);
    cache.bytes += size;
    unlock_cache();
}

void *heap_reallocate(void *state, void *block, size_t old_size, size_t new_size)
{
    if (old_size < LARGE_BLOCK && new_size < LARGE_BLOCK) {
        if (new_size >= MEDIUM_BLOCK)
            medium_list(&new_size);
        return realloc(block, new_size);
    }
    if (old_size >= LARGE_BLOCK && new_size >= LARGE_BLOCK &&
        class_size(old_size) == class_size(new_size))
        return block;

    void *moved = heap_allocate(state, new_size);
    if (moved) {
        memcpy(moved, block, old_size < new_size ? old_size : new_size);
        heap_free(state, block, old_size);
    }
    return moved;
}
