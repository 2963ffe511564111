/* The built-in allocator: malloc for small blocks, with a cache for the larger of those, and one
 * pool of pages for the rest. */
#include "base/heap.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <nock/context.h>

#include "base/pages.h"

#ifdef NOCK_SANITIZED
#define LARGE_BLOCK SIZE_MAX
#define MEDIUM_BLOCK SIZE_MAX
#else
#define LARGE_BLOCK ((size_t)128 << 10)
#define MEDIUM_BLOCK ((size_t)2 << 10)
#endif
#define MOST_CACHED ((size_t)2 << 30)
#define MOST_MEDIUM_CACHED ((size_t)96 << 20)
#define SHARE_OF_MEMORY 16
#define CLASS_COUNT 128

/* Lies at the start of a cached block. */
typedef struct link {
    struct link *next;
} link_node;

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    link_node *medium[CLASS_COUNT]; /* from malloc */
    size_t medium_bytes;
    page_pool pages;
} cache;

static void lock_cache(void)
{
    pthread_mutex_lock(&cache_lock);
}

static void unlock_cache(void)
{
    pthread_mutex_unlock(&cache_lock);
}

static void start_cache(void)
{
    size_t share = (size_t)sysconf(_SC_PHYS_PAGES) / SHARE_OF_MEMORY * (size_t)getpagesize();
    cache.pages.limit = share < MOST_CACHED ? share : MOST_CACHED;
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
    return pthread_mutex_trylock(&cache_lock) == 0;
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
    if (cache.medium_bytes > MOST_MEDIUM_CACHED || cache.medium_bytes > cache.pages.limit)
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
    pages_trim(&cache.pages);
    unlock_cache();
}

static void *allocate_large(size_t size)
{
    enter_cache();
    void *block = pages_take(&cache.pages, size);
    unlock_cache();
    return block;
}

void *heap_allocate(void *state, size_t size)
{
    (void)state;
    if (size < LARGE_BLOCK)
        return size < MEDIUM_BLOCK ? malloc(size) : allocate_medium(size);

    void *block = allocate_large(size);
    if (!block) {
        nock_memory_trim();
        block = allocate_large(size);
    }
    return block;
}

void heap_free(void *state, void *block, size_t size)
{
    (void)state;
    if (size < MEDIUM_BLOCK) {
        free(block);
    } else if (size < LARGE_BLOCK) {
        free_medium(block, size);
    } else {
        enter_cache();
        pages_give_back(&cache.pages, block, size);
        unlock_cache();
    }
}

void *heap_reallocate(void *state, void *block, size_t old_size, size_t new_size)
{
    if (old_size < LARGE_BLOCK && new_size < LARGE_BLOCK) {
        if (new_size >= MEDIUM_BLOCK)
            medium_list(&new_size);
        return realloc(block, new_size);
    }
    if (old_size >= LARGE_BLOCK && new_size >= LARGE_BLOCK) {
        enter_cache();
        bool is_done = pages_resize(&cache.pages, block, old_size, new_size);
        unlock_cache();
        if (is_done)
            return block;
    }

    void *moved = heap_allocate(state, new_size);
    if (moved) {
        memcpy(moved, block, old_size < new_size ? old_size : new_size);
        heap_free(state, block, old_size);
    }
    return moved;
}
