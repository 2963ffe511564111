/* First rows by hash. Each block sorts its 64-bit hashes into partitions by their top bits. Each
 * partition then goes through a table that stays in cache, in row order, and learns each row's
 * leader: the first row with its hash. A row's id is its leader's rank among the leaders.
 *
 * Rows are taken a slab at a time, so that memory goes by the keys and not by the rows. */
#include "compute/many_keys_search.h"

#define KEYS_A_PARTITION 8192
#define FEWEST_PARTITION_BITS 6
#define MOST_PARTITION_BITS 10

/* Each slab puts the known keys into the tables again, so it must have several rows for each. */
#define SLAB_ROWS_A_KEY 4
#define FEWEST_SLAB_BLOCKS 16

/* The most items between two checks of a table's room. */
#define STEP_ITEMS 256

typedef struct __attribute__((packed)) item {
    uint64_t value; /* the hash, and later the leader */
    uint16_t row;   /* in its block */
} item;

_Static_assert(TASK_ROWS <= 65536, "an item holds a row of a block");

typedef struct __attribute__((packed)) entry {
    uint64_t hash;
    uint32_t leader;
} entry;

/* A slot is empty unless its hash is of the present partition, so nothing is ever cleared. */
typedef struct leader_table {
    entry *slots;
    int slot_bits;
    int partition_bits;
    uint64_t vacant; /* a hash of none of the partitions that will use the table */
} leader_table;

/* The first rows among 32, and how many lie before them. */
typedef struct rank_entry {
    uint32_t firsts;
    uint32_t before;
} rank_entry;

typedef struct hashed_job {
    const key_search *search;
    int partition_bits;
    int64_t partitions;
    int64_t partitions_a_task;
    vector *known; /* for each partition, the entries of earlier slabs */
    rank_entry *ranks;
    bool marks_at_once; /* no ids are needed, and so few rows are first that each is marked alone */
    _Atomic bool has_failed;

    int64_t first_block; /* of the slab */
    int64_t blocks;
    item *items;
    uint32_t *starts; /* for each block, where each partition starts in it, then its length */
} hashed_job;

static void hash_rows(hashed_job *job, int64_t start, int64_t end, uint64_t *hashes)
{
    const key_search *search = job->search;
    for (int64_t column = 0; column < search->column_count; column++) {
        for (int64_t row = start; row < end;) {
            nock_span rows = search_rows(search, column, row, end);
            if (!search_has_words(search))
                hash_key_rows(&rows, column > 0, hashes + row - start);
            else if (!scramble_key_words(&rows, hashes + row - start))
                job->has_failed = true;
            row += rows.length;
        }
    }
}

static nock_status partition_block(void *state, int64_t index, nock_error *err)
{
    hashed_job *job = state;
    int64_t first = (job->first_block + index) * TASK_ROWS;
    int64_t length = task_length(job->search->length, job->first_block + index);
    int shift = 64 - job->partition_bits;
    item *items = job->items + index * TASK_ROWS;
    uint32_t *starts = job->starts + index * (job->partitions + 1);
    uint32_t next[1 << MOST_PARTITION_BITS] = {0};
    uint64_t *hashes = memory_allocate(job->search->ctx, length * 8, err);
    if (!hashes)
        return NOCK_ERROR_MEMORY;

    for (int64_t start = 0; start < length; start += KEY_BLOCK) {
        int64_t end = min_int64(start + KEY_BLOCK, length);
        hash_rows(job, first + start, first + end, hashes + start);
        for (int64_t row = start; row < end; row++) {
            __builtin_prefetch(&items[row], 1, 2);
            next[hashes[row] >> shift]++;
        }
    }
    starts[0] = 0;
    for (int64_t i = 0; i < job->partitions; i++) {
        starts[i + 1] = starts[i] + next[i];
        next[i] = starts[i];
    }
    for (int64_t row = 0; row < length; row++) {
        uint64_t hash = hashes[row];
        items[next[hash >> shift]++] = (item){hash, (uint16_t)row};
    }
    memory_free(hashes);
    return NOCK_OK;
}

/* The slot that holds the hash, or the empty one where it belongs. */
ALWAYS_INLINE entry *slot_for(leader_table table, uint64_t hash)
{
    uint64_t mask = low_bits(table.slot_bits);
    uint64_t within = UINT64_MAX >> table.partition_bits;
    uint64_t at = hash >> (64 - table.partition_bits - table.slot_bits) & mask;
    while (UNLIKELY((table.slots[at].hash ^ hash) - 1 < within))
        at = (at + 1) & mask;
    return &table.slots[at];
}

static nock_status make_room(nock_context *ctx, leader_table *table, int64_t partition,
                             int64_t keys, nock_error *err)
{
    leader_table old = *table;
    if (old.slots && 2 * keys <= INT64_C(1) << old.slot_bits)
        return NOCK_OK;
    leader_table grown = old;
    /* Where the cache has room, a sparser table saves mispredicted probes. */
    grown.slot_bits = 64 - __builtin_clzll((keys < KEYS_A_PARTITION / 2 ? 8 : 3) * keys);
    grown.slots = memory_allocate(ctx, (int64_t)sizeof(entry) << grown.slot_bits, err);
    if (!grown.slots)
        return NOCK_ERROR_MEMORY;

    for (int64_t i = 0; i < INT64_C(1) << grown.slot_bits; i++)
        grown.slots[i] = (entry){old.vacant};
    for (int64_t i = 0; old.slots && i < INT64_C(1) << old.slot_bits; i++) {
        if (old.slots[i].hash >> (64 - old.partition_bits) == (uint64_t)partition)
            *slot_for(grown, old.slots[i].hash) = old.slots[i];
    }
    memory_free(old.slots);
    *table = grown;
    return NOCK_OK;
}

/* Lists the new entries in `fresh`, and returns their count. Whether a key is new cannot be
 * predicted, so nothing branches on it. */
static int64_t lead_items(leader_table table, item *items, int64_t count, uint32_t first_row,
                          entry *fresh)
{
    int64_t added = 0;
    for (int64_t i = 0; i < count; i++) {
        uint64_t hash = items[i].value;
        entry *slot = slot_for(table, hash);
        uint32_t is_new = slot->hash != hash;
        uint32_t leader = slot->leader ^ ((slot->leader ^ (first_row + items[i].row)) & -is_new);
        *slot = fresh[added] = (entry){hash, leader};
        items[i].value = leader;
        added += is_new;
    }
    return added;
}

static row_range piece_of(const hashed_job *job, int64_t block, int64_t partition)
{
    const uint32_t *starts = job->starts + block * (job->partitions + 1) + partition;
    return (row_range){block * TASK_ROWS + starts[0], starts[1] - starts[0]};
}

static nock_status lead_partition(const hashed_job *job, leader_table *table, int64_t partition,
                                  nock_error *err)
{
    nock_context *ctx = job->search->ctx;
    vector *known = &job->known[partition];
    bool is_last_slab = job->first_block + job->blocks == task_count(job->search->length);
    int64_t keys = known->count;
    entry fresh[STEP_ITEMS];

    CHECK(make_room(ctx, table, partition,
                    max_int64(keys, job->search->estimate / job->partitions) + STEP_ITEMS, err));
    for (int64_t i = 0; i < keys; i++) {
        entry kept = ((const entry *)known->items)[i];
        *slot_for(*table, kept.hash) = kept;
    }
    for (int64_t block = 0; block < job->blocks; block++) {
        row_range piece = piece_of(job, block, partition);
        row_range later = piece_of(job, min_int64(block + 1, job->blocks - 1), partition);
        for (int64_t i = 0; i < min_int64(later.length, STEP_ITEMS); i += 64 / sizeof(item))
            __builtin_prefetch(job->items + later.start + i, 1);

        for (int64_t done = 0; done < piece.length; done += STEP_ITEMS) {
            CHECK(make_room(ctx, table, partition, keys + STEP_ITEMS, err));
            int64_t added = lead_items(*table, job->items + piece.start + done,
                                       min_int64(piece.length - done, STEP_ITEMS),
                                       (uint32_t)((job->first_block + block) * TASK_ROWS), fresh);
            keys += added;
            for (int64_t i = 0; job->marks_at_once && i < added; i++)
                atomic_fetch_or((_Atomic uint8_t *)&job->search->firsts[fresh[i].leader / 8],
                                (uint8_t)(1 << fresh[i].leader % 8));
            if (!is_last_slab)
                CHECK(vector_append(ctx, known, fresh, added, sizeof *fresh, err));
        }
    }
    return NOCK_OK;
}

static nock_status lead_partitions(void *state, int64_t index, nock_error *err)
{
    nock_status status = NOCK_OK;
    const hashed_job *job = state;
    int64_t first = index * job->partitions_a_task;
    int64_t end = first + job->partitions_a_task;
    leader_table table = {NULL, 0, job->partition_bits,
                          (uint64_t)(end % job->partitions) << (64 - job->partition_bits)};
    for (int64_t partition = first; partition < end && status == NOCK_OK; partition++)
        status = lead_partition(job, &table, partition, err);
    memory_free(table.slots);
    return status;
}

/* Puts a block's leaders back in row order, in place of the ids. */
static nock_status collect_leaders(void *state, int64_t index, nock_error *err)
{
    const hashed_job *job = state;
    int64_t block = job->first_block + index;
    int64_t length = task_length(job->search->length, block);
    const item *items = job->items + index * TASK_ROWS;
    uint32_t *ids = job->search->ids ? job->search->ids + block * TASK_ROWS : NULL;
    uint8_t is_first[TASK_ROWS];
    (void)err;

    for (int64_t row = 0; ids && row < length; row += 16)
        __builtin_prefetch(ids + row, 1, 2);
    for (int64_t i = 0; i < length; i++) {
        item next = items[i];
        __builtin_prefetch((const char *)(items + i) + PREFETCH_BYTES);
        is_first[next.row] = next.value == (uint64_t)(block * TASK_ROWS + next.row);
        if (ids)
            ids[next.row] = (uint32_t)next.value;
    }
    mark_firsts(job->search, block, is_first);
    return NOCK_OK;
}

static nock_status run_slab(hashed_job *job, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = job->search->ctx;

    TRY(ALLOCATE(job->starts, job->blocks * (job->partitions + 1)));
    job->items = memory_allocate(ctx, job->blocks * TASK_ROWS * (int64_t)sizeof(item), err);
    TRY(job->items ? NOCK_OK : NOCK_ERROR_MEMORY);
    TRY(pool_run(ctx, job->blocks, INT64_MAX, partition_block, job, err));
    TRY(pool_run(ctx, job->partitions / job->partitions_a_task, INT64_MAX, lead_partitions, job,
                 err));
    if (!job->marks_at_once)
        TRY(pool_run(ctx, job->blocks, INT64_MAX, collect_leaders, job, err));
done:
    memory_free(MOVE(job->starts));
    memory_free(MOVE(job->items));
    return status;
}

/* Baseline x86-64 has no instruction for it, and the compiler's routine is a call. */
ALWAYS_INLINE uint32_t count_ones(uint32_t word)
{
    word -= word >> 1 & 0x55555555;
    word = (word & 0x33333333) + (word >> 2 & 0x33333333);
    return ((word + (word >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
}

static nock_status rank_firsts(void *state, int64_t block, nock_error *err)
{
    const hashed_job *job = state;
    uint32_t before = job->search->before[block];
    (void)err;
    for (int64_t i = block * (TASK_ROWS / 32); i < (block + 1) * (TASK_ROWS / 32); i++) {
        uint32_t firsts;
        memcpy(&firsts, job->search->firsts + 4 * i, sizeof firsts);
        job->ranks[i] = (rank_entry){firsts, before};
        before += count_ones(firsts);
    }
    return NOCK_OK;
}

static nock_status rank_leaders(void *state, int64_t block, nock_error *err)
{
    const hashed_job *job = state;
    const rank_entry *ranks = job->ranks;
    const uint32_t *before = job->search->before + block;
    int64_t length = task_length(job->search->length, block);
    uint32_t *ids = job->search->ids + block * TASK_ROWS;
    uint32_t lower[KEY_BLOCK];
    (void)err;

    if (before[1] - before[0] == length) {
        for (uint32_t row = 0, first = before[0]; row < length; row++)
            ids[row] = first + row;
        return NOCK_OK;
    }
    /* In two loops, of which the second is vectorised. */
    for (; length > 0; length -= KEY_BLOCK, ids += KEY_BLOCK) {
        int64_t count = min_int64(length, KEY_BLOCK);
        for (int64_t i = 0; i < count; i++) {
            rank_entry rank = ranks[ids[i] / 32];
            lower[i] = rank.firsts << (31 - ids[i] % 32);
            ids[i] = rank.before;
        }
        for (int64_t i = 0; i < count; i++)
            ids[i] += count_ones(lower[i]) - 1;
    }
    return NOCK_OK;
}

nock_status search_hashed(key_search *search, bool *has_failed, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_context *ctx = search->ctx;
    int64_t blocks = task_count(search->length);
    int64_t threads = nock_context_threads(ctx);
    hashed_job job = {search, FEWEST_PARTITION_BITS};
    job.marks_at_once = !search->ids && search->estimate < search->length / 12;
    while (job.partition_bits < MOST_PARTITION_BITS &&
           search->estimate >> job.partition_bits > KEYS_A_PARTITION)
        job.partition_bits++;
    job.partitions = job.partitions_a_task = INT64_C(1) << job.partition_bits;
    while (job.partitions_a_task > 1 && job.partitions / job.partitions_a_task < 4 * threads)
        job.partitions_a_task /= 2;

    TRY(ALLOCATE(job.known, job.partitions));
    for (; job.first_block < blocks; job.first_block += job.blocks) {
        int64_t keys = 0;
        for (int64_t i = 0; i < job.partitions; i++)
            keys += job.known[i].count;
        int64_t wanted = task_count(SLAB_ROWS_A_KEY * max_int64(keys, search->estimate));
        int64_t rest = blocks - job.first_block;
        wanted = max_int64(wanted, max_int64(FEWEST_SLAB_BLOCKS, threads));
        job.blocks = divide_up(rest, divide_up(rest, wanted));
        TRY(run_slab(&job, err));
    }
    count_firsts(search);
    *has_failed = job.has_failed;
    if (!search->ids)
        goto done;

    TRY(ALLOCATE(job.ranks, blocks * (TASK_ROWS / 32)));
    TRY(run_blocks(search, rank_firsts, &job, err));
    TRY(run_blocks(search, rank_leaders, &job, err));
done:
    for (int64_t i = 0; job.known && i < job.partitions; i++)
        vector_clear(&job.known[i]);
    memory_free(job.known);
    memory_free(job.ranks);
    return status;
}
