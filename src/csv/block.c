/* Parsing one block into arrays. Each column is read in the kind that is known so far; one whose
 * kind changes on the way is read once more while the text is at hand. */
#include "core/datum.h"
#include "core/text/escape.h"
#include "csv/reader.h"

typedef struct drafted {
    nock_array *array;
    csv_kind kind;
} drafted;

typedef struct draft {
    int64_t width;
    drafted columns[];
} draft;

typedef struct column_work {
    int64_t column;
    csv_guess guess;
    nock_array *array; /* NULL while values are not kept */
    uint8_t *values;
    uint64_t any_nulls;
    uint64_t *nulls; /* a word for each tile */
    text data;
} column_work;

typedef struct scratch {
    csv_rows rows;
    csv_cells cells;
    int64_t width;
    column_work *columns;
    vector null_words;
    char respelt[TILE_ROWS][CSV_RESPELT_SIZE];
} scratch;

typedef struct block_job {
    csv_reader *reader;
    nock_context *ctx;
    text_pass pass;
    const text_block *block;
    text_worker *worker;
    scratch *space;
    text_part *part;
    int64_t most_rows;
    int64_t active; /* the first so many of `space->columns` are being read */
} block_job;

void csv_free_draft(void *state)
{
    draft *self = state;
    for (int64_t i = 0; i < self->width; i++)
        nock_array_release(self->columns[i].array);
    memory_free(self);
}

void csv_free_scratch(void *state)
{
    scratch *self = state;
    for (int64_t i = 0; i < self->width; i++) {
        nock_array_release(self->columns[i].array);
        text_clear(&self->columns[i].data);
    }
    memory_free(self->columns);
    vector_clear(&self->null_words);
    csv_rows_clear(&self->rows);
    memory_free(self);
}

static nock_status prepare_scratch(nock_context *ctx, int64_t width, text_worker *worker,
                                   nock_error *err)
{
    scratch *space = worker->scratch;
    if (!space)
        CHECK(ALLOCATE(space, 1));
    worker->scratch = space;
    if (!space->columns)
        CHECK(ALLOCATE(space->columns, width));
    for (; space->width < width; space->width++)
        space->columns[space->width].data = text_growing(ctx);
    return NOCK_OK;
}

static bool is_text(csv_kind kind)
{
    return kind.family == CSV_TEXT || kind.family == CSV_CAST;
}

static int64_t values_size(csv_kind kind, int64_t rows)
{
    if (is_text(kind))
        return 4 * (rows + 1);
    return kind.family == CSV_BOOL ? bits_byte_count(rows) : rows * csv_kind_width(kind);
}

static nock_status start_array(const block_job *job, column_work *work, nock_error *err)
{
    csv_kind kind = work->guess.kind;
    nock_type *type;
    CHECK(csv_type_of(job->ctx, kind, &type, err));
    nock_status status = array_new(job->ctx, type, 0, 0, &work->array, err);
    nock_type_release(type);
    work->data.length = 0;
    work->any_nulls = 0;
    if (status != NOCK_OK || kind.family == CSV_NULL)
        return status;

    /* Whole words of bits fit the padding. */
    work->values = text_arena_allocate(job->ctx, &job->worker->arena, work->array, BUFFER_VALUES,
                                       values_size(kind, job->most_rows), err);
    if (work->values && is_text(kind))
        *(int32_t *)work->values = 0;
    return work->values ? NOCK_OK : NOCK_ERROR_MEMORY;
}

/* The cell is in the current tile. */
static nock_status refuse_cell(const block_job *job, int64_t index, int64_t row, bool is_ambiguous,
                               nock_error *err)
{
    const csv_column *column = &job->reader->columns[index];
    csv_rows *rows = &job->space->rows;
    csv_cells *cells = &job->space->cells;
    char storage[200];
    text shown = text_fixed(storage, sizeof storage);

    CHECK(csv_rows_cells(rows, index, cells, err));
    escape_write(&shown, cells->starts[row], cells->sizes[row], '"', 80);
    job->part->failed_row = rows->first_row + row;
    const char *advice =
        is_ambiguous          ? " without the option date_order (--day-first or --month-first)"
        : column->is_declared ? ", which the option column_types gives it"
        : job->reader->is_sampled
            ? ", which its first rows gave it; a pipe cannot be read again, so set the type with "
              "the option column_types (--column-types \"NAME: TYPE\")"
            : "; the input changed while it was read";
    return ERROR(NOCK_ERROR_INVALID, "line %" PRId64 ", column \"%.100s\": %s is not of type %s%s",
                 csv_rows_line(rows, row, index), column->name, mark_if_cut(&shown),
                 TYPE_NAME(column->type), advice);
}

static nock_status keep_text(const block_job *job, column_work *work, uint64_t *nulls,
                             nock_error *err)
{
    const csv_settings *settings = &job->reader->settings;
    const nock_type *type = job->reader->columns[work->column].type;
    csv_cells *cells = &job->space->cells;
    bool is_cast = work->guess.kind.family == CSV_CAST;

    *nulls = csv_find_nulls(settings, cells, !is_cast || type_is_bytes(type_decoded(type)));
    int64_t misfit = is_cast ? csv_respell(settings, type, cells, *nulls, job->space->respelt) : -1;
    if (misfit >= 0)
        return refuse_cell(job, work->column, misfit, true, err);
    int32_t *ends = (int32_t *)work->values + 1 + job->space->rows.first_row;
    return csv_append_text(cells, *nulls, &work->data, ends, err);
}

static bool needs_converting(const block_job *job, const csv_guess *guess)
{
    if (!is_text(guess->kind))
        return true;
    return job->pass != TEXT_FINAL && !guess->is_declared && !csv_kind_is_final(guess->kind);
}

static nock_status read_tile(const block_job *job, column_work *work, nock_error *err)
{
    const csv_settings *settings = &job->reader->settings;
    csv_rows *rows = &job->space->rows;
    int64_t unkept[TILE_ROWS];
    csv_tile tile = {0};
    if (!work->array && rows->first_row > 0 && !needs_converting(job, &work->guess))
        return NOCK_OK;
    CHECK(csv_rows_cells(rows, work->column, &job->space->cells, err));

    for (;;) {
        csv_kind kind = work->guess.kind;
        if (rows->first_row == 0 && job->pass != TEXT_SURVEY)
            CHECK(start_array(job, work, err));
        if (!needs_converting(job, &work->guess))
            break;
        bool is_kept = work->array && !is_text(kind) && kind.family != CSV_NULL;
        tile.values = is_kept ? work->values + values_size(kind, rows->first_row) : (void *)unkept;
        csv_convert(settings, &job->space->cells, &work->guess, &tile);
        if (tile.misfit < 0)
            break;
        if (job->pass == TEXT_FINAL || work->guess.is_declared)
            return refuse_cell(job, work->column, tile.misfit, false, err);
        if (work->guess.traits & TRAIT_TEXT)
            csv_note_stray(job->reader, rows, tile.misfit, work->column,
                           csv_cell(&job->space->cells, tile.misfit));
        work->guess.kind = csv_kind_of(settings, work->guess.traits);
        nock_array_release(MOVE(work->array));
    }

    if (work->array && is_text(work->guess.kind))
        CHECK(keep_text(job, work, &tile.nulls, err));
    work->nulls[rows->first_row / TILE_ROWS] = tile.nulls;
    work->any_nulls |= tile.nulls;
    return NOCK_OK;
}

static nock_status finish_array(const block_job *job, column_work *work, nock_error *err)
{
    text_arena *arena = &job->worker->arena;
    nock_array *array = work->array;
    int64_t rows = job->part->rows;
    array->datum.length = rows;
    array->null_count = work->guess.kind.family == CSV_NULL ? rows : 0;
    if (work->guess.kind.family == CSV_NULL)
        return NOCK_OK;

    text_arena_trim(array, BUFFER_VALUES, values_size(work->guess.kind, rows));
    if (is_text(work->guess.kind)) {
        void *data =
            text_arena_allocate(job->ctx, arena, array, BUFFER_EXTRA, work->data.length, err);
        if (!data)
            return NOCK_ERROR_MEMORY;
        memcpy(data, work->data.data, (size_t)work->data.length);
    }
    if (!work->any_nulls)
        return NOCK_OK;
    uint8_t *validity =
        text_arena_allocate(job->ctx, arena, array, BUFFER_VALIDITY, bits_byte_count(rows), err);
    if (!validity)
        return NOCK_ERROR_MEMORY;
    int64_t nulls = 0;
    for (int64_t row = 0; row < rows; row += TILE_ROWS) {
        bits_store(validity, row, rows - row, ~work->nulls[row / TILE_ROWS]);
        nulls += __builtin_popcountll(work->nulls[row / TILE_ROWS]);
    }
    array->null_count = nulls;
    return NOCK_OK;
}

static nock_status start_rows(const block_job *job, nock_error *err)
{
    const csv_reader *reader = job->reader;
    CHECK(csv_rows_start(job->ctx, &reader->settings, job->block, reader->width, &job->space->rows,
                         err));
    return csv_rows_next(&job->space->rows, err);
}

static nock_status cast_array(const block_job *job, column_work *work, nock_error *err)
{
    csv_rows *rows = &job->space->rows;
    nock_array *cast = NULL;
    int64_t misfit;
    CHECK(text_cast(job->ctx, job->reader->columns[work->column].cast, work->array, &cast, &misfit,
                    err));
    nock_array_release(work->array);
    work->array = cast;
    if (misfit < 0)
        return NOCK_OK;

    CHECK(start_rows(job, err));
    while (misfit >= rows->first_row + rows->count)
        CHECK(csv_rows_next(rows, err));
    return refuse_cell(job, work->column, misfit - rows->first_row, false, err);
}

/* Lists the columns that still need reading. */
static nock_status choose_columns(block_job *job, const draft *made, nock_error *err)
{
    const csv_reader *reader = job->reader;
    scratch *space = job->space;
    job->active = 0;
    for (int64_t i = 0; i < reader->width; i++) {
        const csv_column *column = &reader->columns[i];
        csv_guess guess = {column->traits, column->kind, column->is_declared};
        if (job->pass != TEXT_FINAL && !column->is_declared)
            guess.kind = csv_kind_of(&reader->settings, guess.traits);
        bool is_done = made ? made->columns[i].array != NULL
                            : column->is_declared || csv_kind_is_final(guess.kind);
        if (!column->is_wanted || is_done)
            continue;
        column_work *work = &space->columns[job->active++];
        nock_array_release(work->array);
        *work = (column_work){i, guess, .data = work->data};
    }

    int64_t words = job->most_rows / TILE_ROWS + 1;
    CHECK(vector_reserve(job->ctx, &space->null_words, words * job->active, sizeof(uint64_t), err));
    for (int64_t i = 0; i < job->active; i++)
        space->columns[i].nulls = (uint64_t *)space->null_words.items + i * words;
    return NOCK_OK;
}

/* Reads the chosen columns, and tells whether the kind of any changed too late for its array. */
static nock_status read_columns(const block_job *job, draft *made, bool *has_stale, nock_error *err)
{
    csv_rows *rows = &job->space->rows;
    column_work *columns = job->space->columns;
    CHECK(start_rows(job, err));
    while (rows->count > 0) {
        if (rows->first_row + rows->count > job->most_rows)
            return ERROR(NOCK_ERROR_INVALID, "line %" PRId64 ": the ends of rows are ambiguous",
                         job->block->first_line);
        for (int64_t i = 0; i < job->active; i++)
            CHECK(read_tile(job, &columns[i], err));
        CHECK(csv_rows_next(rows, err));
    }
    if (job->part->rows > 0 && job->part->rows != rows->first_row)
        return ERROR(NOCK_ERROR_IO, "the input changed while it was read");
    job->part->rows = rows->first_row;

    *has_stale = false;
    for (column_work *work = columns; work < columns + job->active; work++) {
        if (job->pass != TEXT_FINAL)
            job->reader->columns[work->column].traits |= work->guess.traits;
        *has_stale |= made && !work->array && job->part->rows > 0;
        if (!made || !work->array)
            continue;
        CHECK(finish_array(job, work, err));
        if (work->guess.kind.family == CSV_CAST)
            CHECK(cast_array(job, work, err));
        made->columns[work->column] = (drafted){MOVE(work->array), work->guess.kind};
    }
    return NOCK_OK;
}

nock_status csv_adopt_draft(void *state, text_part *part, nock_error *err)
{
    const csv_reader *reader = state;
    nock_context *ctx = reader->ctx;
    draft *made = part->draft;
    nock_array **arrays;
    bool is_whole = true;

    for (int64_t i = 0; i < reader->width; i++) {
        if (!csv_kinds_agree(made->columns[i].kind, reader->columns[i].kind))
            nock_array_release(MOVE(made->columns[i].array));
        is_whole &= made->columns[i].array || !reader->columns[i].is_wanted;
    }
    if (!is_whole)
        return NOCK_OK;
    CHECK(ALLOCATE(arrays, reader->output_count));
    for (int64_t i = 0; i < reader->output_count; i++)
        arrays[i] = made->columns[reader->outputs[i]].array;
    nock_status status =
        nock_batch_create(ctx, reader->schema, part->rows, arrays, &part->batch, err);
    memory_free(arrays);
    return status;
}

nock_status csv_parse_block(void *state, text_pass pass, const text_block *block,
                            text_worker *worker, text_part *part, nock_error *err)
{
    csv_reader *reader = state;
    CHECK(prepare_scratch(reader->ctx, reader->width, worker, err));
    int64_t most_rows =
        min_int64(block->newlines - block->carried_newlines, block->size / reader->width);
    block_job job = {reader, reader->ctx, pass, block, worker, worker->scratch, part, most_rows};

    if (pass != TEXT_SURVEY && !part->draft) {
        int64_t size = (int64_t)sizeof(draft) + reader->width * (int64_t)sizeof(drafted);
        part->draft = memory_allocate_zeroed(reader->ctx, size, err);
        if (!part->draft)
            return NOCK_ERROR_MEMORY;
        ((draft *)part->draft)->width = reader->width;
    }
    for (bool has_stale = true; has_stale;) {
        CHECK(choose_columns(&job, part->draft, err));
        CHECK(read_columns(&job, part->draft, &has_stale, err));
    }
    if (block->is_last && pass != TEXT_FINAL)
        csv_note_last_row(reader, block);
    if (part->rows == 0 && part->draft)
        csv_free_draft(MOVE(part->draft));
    return pass == TEXT_FINAL && part->draft ? csv_adopt_draft(reader, part, err) : NOCK_OK;
}
