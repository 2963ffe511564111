/* Reads some buffers, fills another and does next to nothing else: what memory allows a streaming
 * kernel to reach. The buffers advance together, as a kernel's do. */
#include <pthread.h>
#include <stdint.h>
#include <string.h>

#define MOST_THREADS 256
#define LINE_WORDS 8
#define STEP_BYTES 16384

typedef struct region {
    uint64_t *words;
    int64_t size;
} region;

typedef struct share {
    const region *regions; /* the first is written */
    int64_t count;
    int64_t steps;
    int64_t first_step;
    int64_t end_step;
    uint64_t sum;
} share;

#ifdef __x86_64__
__attribute__((target_clones("avx512f", "avx2", "default")))
#endif
static uint64_t
add_words(const uint64_t *words, int64_t count)
{
    uint64_t sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += words[i];
    return sum;
}

static void *pass_share(void *argument)
{
    share *part = argument;
    uint64_t sum = 0;

    for (int64_t i = 0; i < part->count * (part->end_step - part->first_step); i++) {
        const region *at = &part->regions[i % part->count];
        int64_t step = part->first_step + i / part->count;
        int64_t lines = at->size / 8 / LINE_WORDS;
        int64_t start = lines * step / part->steps * LINE_WORDS;
        int64_t end = lines * (step + 1) / part->steps * LINE_WORDS;
        if (at == part->regions)
            memset(at->words + start, 1, (size_t)(end - start) * 8);
        else
            sum += add_words(at->words + start, end - start);
    }
    part->sum = sum;
    return NULL;
}

__attribute__((visibility("default"))) uint64_t plain_pass(const region *regions, int64_t count,
                                                           int64_t threads);

uint64_t plain_pass(const region *regions, int64_t count, int64_t threads)
{
    share shares[MOST_THREADS];
    pthread_t workers[MOST_THREADS];
    int64_t bytes = 0;
    int64_t started = 1;
    uint64_t sum = 0;

    for (int64_t i = 0; i < count; i++)
        bytes += regions[i].size;
    int64_t steps = bytes / STEP_BYTES + 1;
    int64_t parts = threads < 1 || bytes < (1 << 21) ? 1
                    : threads < MOST_THREADS         ? threads
                                                     : MOST_THREADS;
    for (int64_t i = 0; i < parts; i++)
        shares[i] = (share){regions, count, steps, steps * i / parts, steps * (i + 1) / parts};
    while (started < parts &&
           pthread_create(&workers[started], NULL, pass_share, &shares[started]) == 0)
        started++;
    for (int64_t i = 0; i < parts; i++) {
        if (i > 0 && i < started)
            pthread_join(workers[i], NULL);
        else
            pass_share(&shares[i]);
        sum += shares[i].sum;
    }
    return sum;
}
