/* Large blocks, cut from mappings. A freed block is kept, and joined to its free neighbours, so
 * that its pages serve a later block of any size: touching fresh pages costs about ten times as
 * much as copying into warm ones. */
#ifndef NOCK_BASE_PAGES_H
#define NOCK_BASE_PAGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MOST_SPARE_RANGES 4096

typedef struct page_range {
    char *start;
    size_t size;
    uint64_t age; /* of a spare: the pool's `returns` when it last grew */
} page_range;

/* Starts as zeros, with a limit. For one thread at a time. */
typedef struct page_pool {
    size_t limit; /* of spare_bytes */
    size_t spare_bytes;
    size_t carved_bytes; /* all that was cut from `fresh` since the last trim */
    page_range fresh;    /* mapped, and not yet handed out */
    bool fresh_is_huge;
    uint64_t returns; /* how many blocks were given back */
    int spare_count;
    page_range spares[MOST_SPARE_RANGES]; /* by address; no two touch */
} page_pool;

/* NULL if the system has no more. */
void *pages_take(page_pool *pool, size_t size);

void pages_give_back(page_pool *pool, void *block, size_t size);

/* Changes a block's size where it lies, if there is room. */
bool pages_resize(page_pool *pool, void *block, size_t old_size, size_t new_size);

/* Unmaps all that is not in use. */
void pages_trim(page_pool *pool);

#endif
