/* Blocks of whole records. A worker takes a ticket for the next stretch of bytes, reads it, and in
 * its turn joins it to what the stretch before left over. So only the cutting is done by one thread
 * at a time, and a block is parsed in the cache that it was read into. */
#include "text/source.h"

#include <pthread.h>

#include "base/context.h"
#include "base/pool.h"
#include "io/format.h"
#include "simd/records.h"
#include "text/encoding.h"

/* Before a stretch, for the start of its first record. A longer one gathers in the carry. */
#define HEADROOM (16 << 10)

#define MOST_WORKERS 64

/* `size` bytes that start HEADROOM + TEXT_PADDING into `memory`. */
typedef struct stretch {
    uint8_t *memory;
    int64_t capacity;
    int64_t size;
    int64_t newlines;
} stretch;

typedef struct slot {
    stretch text;
    text_block block;
} slot;

struct text_source {
    nock_context *ctx;
    nock_input *given;
    nock_input *input; /* in UTF-8 */
    bool has_encoding;
    int64_t mark; /* the size of the byte-order mark */
    text_layout layout;
    int64_t first_line;
    bool is_keeping;
    vector kept; /* the first bytes of an input that cannot go back */
    int64_t worker_count;
    slot *slots;

    /* For the worker whose turn it is. */
    stretch carry;
    text_cut cut;
    int64_t line;
    _Atomic int64_t block_count; /* INT64_MAX until the end is seen */

    pthread_mutex_t lock;
    pthread_cond_t turn_changed;
    int64_t next_ticket;
    int64_t turn;
    _Atomic int64_t failed_index;
    nock_error failure;
};

static uint8_t *bytes_of(const stretch *part)
{
    return part->memory + TEXT_PADDING + HEADROOM;
}

static nock_status reserve(nock_context *ctx, stretch *part, int64_t size, nock_error *err)
{
    if (part->memory && size <= part->capacity)
        return NOCK_OK;
    size = max_int64(size, part->capacity + part->capacity / 2);
    uint8_t *memory = memory_resize(ctx, part->memory, size + HEADROOM + 2 * TEXT_PADDING + 1, err);
    if (!memory)
        return NOCK_ERROR_MEMORY;
    part->memory = memory;
    part->capacity = size;
    return NOCK_OK;
}

static int64_t count_newlines(const uint8_t *bytes, int64_t size, uint8_t newline)
{
    int64_t count = simd()->records->count_byte(bytes, size / RECORD_WORD_BYTES, newline);
    for (int64_t i = size - size % RECORD_WORD_BYTES; i < size; i++)
        count += bytes[i] == newline;
    return count;
}

int64_t text_block_line(const text_block *block, int64_t offset)
{
    return block->first_line + count_newlines(block->bytes, offset, block->newline);
}

/* Reads up to `size` bytes. `position` counts from the start of the text. */
static nock_status read_stretch(text_source *self, int64_t position, int64_t size, stretch *out,
                                nock_error *err)
{
    nock_input *input = self->input;
    if (input_has_random_access(input))
        size = max_int64(0, min_int64(size, input->length - position));
    CHECK(reserve(self->ctx, out, size, err));

    int64_t known = max_int64(0, min_int64(size, self->kept.count - position));
    if (known > 0)
        memcpy(bytes_of(out), (uint8_t *)self->kept.items + position, (size_t)known);
    CHECK(input_fill(input, input->start + position + known, size - known, bytes_of(out) + known,
                     &out->size, err));
    if (self->is_keeping && out->size > 0)
        CHECK(vector_append(self->ctx, &self->kept, bytes_of(out) + known, out->size, 1, err));
    out->size += known;
    out->newlines = count_newlines(bytes_of(out), out->size, self->layout.newline);
    return NOCK_OK;
}

static nock_status skip_byte_order_mark(text_source *self, nock_error *err)
{
    stretch *head = &self->carry;
    CHECK(read_stretch(self, 0, 3, head, err));
    if (head->size == 3 && memcmp(bytes_of(head), "\xef\xbb\xbf", 3) == 0)
        self->mark = 3;
    else if (head->size >= 2 && bytes_of(head)[0] + bytes_of(head)[1] == 0xff + 0xfe)
        return ERROR(NOCK_ERROR_INVALID, "line 1: the text is not UTF-8, and looks like UTF-16; "
                                         "set the option encoding (--encoding utf-16)");
    return NOCK_OK;
}

nock_status text_source_open(nock_context *ctx, nock_input *input, const char *encoding,
                             text_source **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    text_source *self = NULL;
    *out = NULL;

    CHECK(ALLOCATE(self, 1));
    *self = (text_source){.ctx = nock_context_retain(ctx),
                          .given = nock_input_retain(input),
                          .layout.newline = '\n',
                          .is_keeping = !input_can_go_back(input),
                          .worker_count = min_int64(nock_context_threads(ctx), MOST_WORKERS),
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .turn_changed = PTHREAD_COND_INITIALIZER};
    input_unmap(input);
    TRY(ALLOCATE(self->slots, self->worker_count));
    TRY(text_decode(ctx, input, encoding, &self->input, err));
    self->has_encoding = self->input != input;
    TRY(skip_byte_order_mark(self, err));
    *out = MOVE(self);
done:
    text_source_free(self);
    return status;
}

void text_source_free(text_source *source)
{
    if (!source)
        return;
    for (int64_t i = 0; source->slots && i < source->worker_count; i++)
        memory_free(source->slots[i].text.memory);
    memory_free(source->slots);
    memory_free(source->carry.memory);
    vector_clear(&source->kept);
    nock_input_release(source->input);
    nock_input_release(source->given);
    nock_context_release(source->ctx);
    pthread_cond_destroy(&source->turn_changed);
    pthread_mutex_destroy(&source->lock);
    memory_free(source);
}

nock_input *text_source_input(const text_source *source)
{
    return source->given;
}

bool text_source_can_go_back(const text_source *source)
{
    return input_can_go_back(source->input);
}

void text_source_forget(text_source *source)
{
    source->is_keeping = false;
}

int64_t text_source_workers(const text_source *source)
{
    return source->worker_count;
}

int64_t text_source_block_size(const text_source *source)
{
    return source->layout.block_size;
}

int64_t text_source_position(const text_source *source)
{
    return min_int64(source->next_ticket, min_int64(source->block_count, source->failed_index));
}

bool text_source_is_ended(const text_source *source)
{
    return text_source_position(source) == source->block_count;
}

nock_status text_source_sample(text_source *source, int64_t size, text_block *out, nock_error *err)
{
    stretch *part = &source->carry;
    CHECK(read_stretch(source, source->mark, size, part, err));
    memset(bytes_of(part) - TEXT_PADDING, 0, TEXT_PADDING);
    memset(bytes_of(part) + part->size, 0, TEXT_PADDING);
    *out = (text_block){bytes_of(part), part->size,      .first_line = 1,
                        part->newlines, .newline = '\n', .is_last = part->size < size};
    return NOCK_OK;
}

nock_status text_source_check(const text_source *source, const text_block *block, int64_t size,
                              nock_error *err)
{
    if (simd()->utf8_check(block->bytes, size) != UTF8_INVALID)
        return NOCK_OK;

    const char *kind = block->first_line == 1 ? foreign_kind(block->bytes, block->size) : NULL;
    if (kind)
        return ERROR(NOCK_ERROR_INVALID, "it is not text, and looks like %s", kind);

    int64_t line = block->first_line;
    for (const uint8_t *at = block->bytes, *end = at + size;; line++) {
        const uint8_t *next = memchr(at, block->newline, (size_t)(end - at));
        if (!next || simd()->utf8_check(at, next - at) == UTF8_INVALID)
            break;
        at = next + 1;
    }
    if (source->has_encoding)
        return ERROR(NOCK_ERROR_INVALID,
                     "line %" PRId64 ": the text is not what the option encoding (--encoding) says",
                     line);
    return ERROR(NOCK_ERROR_INVALID,
                 "line %" PRId64 ": the text is not UTF-8; set the option encoding, as in "
                 "--encoding windows-1252",
                 line);
}

nock_status text_source_start(text_source *source, const text_layout *layout, nock_error *err)
{
    text_block above = {bytes_of(&source->carry), .first_line = 1, .newline = layout->newline};
    CHECK(text_source_check(source, &above, layout->start, err));
    source->layout = *layout;
    source->first_line = text_block_line(&above, layout->start);
    text_source_rewind(source);
    return NOCK_OK;
}

void text_source_rewind(text_source *source)
{
    source->carry.size = 0;
    source->carry.newlines = 0;
    source->cut = (text_cut){{0}};
    source->line = source->first_line;
    source->block_count = INT64_MAX;
    source->next_ticket = 0;
    source->turn = 0;
    source->failed_index = INT64_MAX;
}

nock_status text_refuse_long_record(const nock_context *ctx, int64_t line, const char *hint,
                                    nock_error *err)
{
    return ERROR(NOCK_ERROR_LIMIT,
                 "line %" PRId64 ": a record is longer than max_record_bytes (%" PRId64 ")%s", line,
                 limits_of(ctx)->max_record_bytes, hint ? hint : "");
}

static nock_status append(nock_context *ctx, stretch *to, const uint8_t *bytes, int64_t size,
                          int64_t newlines, nock_error *err)
{
    CHECK(reserve(ctx, to, to->size + size, err));
    memcpy(bytes_of(to) + to->size, bytes, (size_t)size);
    to->size += size;
    to->newlines += newlines;
    return NOCK_OK;
}

/* Makes a block of the carry and the whole records of the worker's stretch, and carries the rest.
 */
static nock_status join(text_source *self, slot *worker, nock_error *err)
{
    const text_layout *layout = &self->layout;
    stretch *part = &worker->text;
    stretch *carry = &self->carry;
    bool is_last = part->size < layout->block_size;
    int64_t end =
        is_last ? part->size : layout->cut(layout->state, &self->cut, bytes_of(part), part->size);
    int64_t left = part->size - end;

    if (end == 0 && !is_last) {
        /* One more byte, for a carriage return before the newline. */
        if (carry->size + left > limits_of(self->ctx)->max_record_bytes + 1)
            return text_refuse_long_record(self->ctx, self->line, layout->long_record_hint, err);
        return append(self->ctx, carry, bytes_of(part), left, part->newlines, err);
    }

    int64_t size = carry->size + end;
    int64_t carried = carry->newlines;
    int64_t newlines = carried + part->newlines;
    uint8_t *start;
    if (carry->size <= HEADROOM) {
        start = memcpy(bytes_of(part) - carry->size, bytes_of(carry), (size_t)carry->size);
    } else {
        CHECK(append(self->ctx, carry, bytes_of(part), part->size, 0, err));
        stretch emptied = *part;
        *part = *carry;
        *carry = emptied;
        start = bytes_of(part);
    }
    carry->size = 0;
    carry->newlines = 0;
    CHECK(append(self->ctx, carry, start + size, left,
                 count_newlines(start + size, left, layout->newline), err));
    newlines -= carry->newlines;
    if (is_last && (size > 0 ? start[size - 1] != layout->newline : layout->has_closing)) {
        start[size++] = layout->newline;
        newlines++;
    }
    memset(start - TEXT_PADDING, 0, TEXT_PADDING);
    memset(start + size, 0, TEXT_PADDING);

    int64_t index = worker->block.index;
    worker->block =
        (text_block){start, size, index, self->line, newlines, layout->newline, is_last, carried};
    self->line += newlines;
    if (is_last)
        self->block_count = index + 1;
    return NOCK_OK;
}

static void record_failure(text_source *self, int64_t index, nock_status status,
                           const nock_error *failure)
{
    pthread_mutex_lock(&self->lock);
    if (index < self->failed_index) {
        self->failed_index = index;
        self->failure = *failure;
        self->failure.status = status;
    }
    pthread_mutex_unlock(&self->lock);
}

static bool is_wanted(const text_source *self, int64_t index)
{
    return index < self->block_count && index < self->failed_index;
}

/* Fills the worker's block, perhaps with nothing. Returns false if there is no more to take. */
static bool take(text_source *self, slot *worker, int64_t limit)
{
    nock_error failure = {0};
    pthread_mutex_lock(&self->lock);
    int64_t ticket = self->next_ticket;
    bool is_taken = ticket < limit && is_wanted(self, ticket);
    self->next_ticket += is_taken;
    pthread_mutex_unlock(&self->lock);
    worker->block = (text_block){.index = ticket};
    if (!is_taken)
        return false;

    int64_t size = self->layout.block_size;
    int64_t position = self->mark + self->layout.start + ticket * size;
    bool reads_early = input_has_random_access(self->input);
    nock_status status = context_check_cancelled(self->ctx, &failure);
    if (status == NOCK_OK && reads_early)
        status = read_stretch(self, position, size, &worker->text, &failure);

    pthread_mutex_lock(&self->lock);
    while (self->turn != ticket)
        pthread_cond_wait(&self->turn_changed, &self->lock);
    pthread_mutex_unlock(&self->lock);

    if (is_wanted(self, ticket)) {
        if (status == NOCK_OK && !reads_early)
            status = read_stretch(self, position, size, &worker->text, &failure);
        if (status == NOCK_OK)
            status = join(self, worker, &failure);
        if (status != NOCK_OK)
            record_failure(self, ticket, status, &failure);
    }

    pthread_mutex_lock(&self->lock);
    self->turn++;
    pthread_cond_broadcast(&self->turn_changed);
    pthread_mutex_unlock(&self->lock);
    return true;
}

typedef struct source_run {
    text_source *source;
    int64_t limit;
    text_task task;
    void *state;
} source_run;

static nock_status work_on_block(void *state, int64_t worker, nock_error *err)
{
    const source_run *run = state;
    const text_block *block = &run->source->slots[worker].block;
    if (block->size == 0)
        return NOCK_OK;
    nock_status status = text_source_check(run->source, block, block->size, err);
    if (status == NOCK_OK)
        status = run->task(run->state, block, worker, err);
    if (status != NOCK_OK)
        record_failure(run->source, block->index, status, err);
    return NOCK_OK;
}

static nock_status take_and_work(void *state, int64_t worker, nock_error *err)
{
    const source_run *run = state;
    nock_error failure = {0};
    (void)err;
    while (take(run->source, &run->source->slots[worker], run->limit))
        work_on_block(state, worker, &failure);
    return NOCK_OK;
}

static nock_status work_on_taken(void *state, int64_t worker, nock_error *err)
{
    nock_error failure = {0};
    (void)err;
    return work_on_block(state, worker, &failure);
}

nock_status text_source_run(text_source *source, int64_t count, text_task task, void *state,
                            nock_error *err)
{
    const nock_input *input = source->input;
    int64_t first = source->next_ticket;
    source_run run = {source, size_add(first, count), task, state};
    if (input_has_random_access(input))
        count = min_int64(count, input->length / source->layout.block_size + 1 - first);
    int64_t workers = max_int64(1, min_int64(source->worker_count, count));

    if (input_is_concurrent(input) && input_can_go_back(input)) {
        CHECK(pool_run(source->ctx, workers, INT64_MAX, take_and_work, &run, err));
    } else {
        /* A caller's own callbacks run on its thread, and only there can a signal end a wait for a
         * pipe. */
        for (int64_t taken = workers; taken == workers;) {
            for (taken = 0; taken < workers && take(source, &source->slots[taken], run.limit);)
                taken++;
            CHECK(pool_run(source->ctx, taken, INT64_MAX, work_on_taken, &run, err));
        }
    }
    return source->failed_index < INT64_MAX ? error_repeat(&source->failure, err) : NOCK_OK;
}
