/* Changing case. The data buffer is mapped as one text, a vector at a time, and where Unicode
 * counts its other characters are then patched. Offsets only move where one changes size. */
#include "base/context.h"
#include "base/pool.h"
#include "compute/block.h"
#include "compute/bytes_writer.h"
#include "compute/functions.h"
#include "compute/kernels/string/rows.h"
#include "compute/kernels/string/unicode.h"

/* A variant is a letter_case, and these. */
#define CAPITAL_FIRST 4
#define KNOWS_UNICODE 8

static letter_case case_of(int variant)
{
    return (letter_case)(variant % CAPITAL_FIRST);
}

/* Gives each of `count` rows an upper-case first byte. `data` starts at the offset `base`. */
static void capitalize_rows(const void *offsets, int32_t width, int64_t count, int64_t base,
                            uint8_t *data)
{
    int64_t end = load_offset(offsets, width, count);
    for (int64_t row = 0, start; row < count && (start = load_offset(offsets, width, row)) < end;
         row++)
        data[start - base] = ascii_to_upper(data[start - base]);
}

/* While no size changes, every task knows its place in the one result. That always holds for ASCII
 * alone, and is tried first for Unicode. */

typedef struct ascii_job {
    const nock_span *rows;
    int variant;
    void *offsets; /* NULL where those of the input are shared */
    uint8_t *data;
    atomic_bool has_resized; /* a character's other case has another size, so the result is void */
} ascii_job;

static bool change_in_place(const nock_span *rows, int variant, uint8_t *out);

/* Changes a few lines at a time in the first cache, and streams them out. */
static void stream_ascii(letter_case wanted, const uint8_t *bytes, int64_t size, uint8_t *out)
{
    _Alignas(64) uint8_t changed[1024];
    const simd_table *routines = simd();
    for (int64_t start = 0, end; start < size; start = end) {
        end = min_int64(size, start + COUNT_OF(changed) - (int64_t)((uintptr_t)(out + start) % 64));
        routines->change_case(wanted, bytes, start, end, NULL, changed);
        routines->stream(out + start, changed, end - start);
    }
    atomic_thread_fence(memory_order_seq_cst);
}

static nock_status change_ascii_block(void *state, int64_t task, nock_error *err)
{
    ascii_job *job = state;
    int64_t first = task * TASK_ROWS;
    int64_t base = string_offset(job->rows, 0);
    nock_span rows = nock_span_slice(job->rows, first, task_length(job->rows->length, task));
    int64_t start = string_offset(&rows, 0);
    (void)err;

    if (job->variant & KNOWS_UNICODE) {
        if (job->has_resized || !change_in_place(&rows, job->variant, job->data + (start - base)))
            job->has_resized = true;
    } else if (string_bytes(job->rows) >= STREAMED_BYTES && !(job->variant & CAPITAL_FIRST)) {
        stream_ascii(case_of(job->variant), string_data(&rows) + start, string_bytes(&rows),
                     job->data + (start - base));
    } else {
        simd()->change_case(case_of(job->variant), string_data(&rows) + start, 0,
                            string_bytes(&rows), NULL, job->data + (start - base));
    }
    if (job->has_resized)
        return NOCK_OK;
    if (job->variant & CAPITAL_FIRST)
        capitalize_rows(rows.values, rows.width, rows.length, base, job->data);
    if (job->offsets)
        shift_offsets(job->rows, first ? first + 1 : 0, first + rows.length + 1, -base,
                      job->offsets);
    return NOCK_OK;
}

static nock_status make_ascii_case(const kernel_run *run, nock_array **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    const nock_span *rows = &run->operands[0];
    ascii_job job = {rows, run->binding->function->variant};
    int64_t offsets_size = (rows->length + 1) * rows->width;
    nock_array *array = NULL;

    TRY(array_new(run->ctx, run->binding->type, rows->length, 0, &array, err));
    status = NOCK_ERROR_MEMORY;
    if (string_offset(rows, 0) == 0) {
        nock_buffer *owner = rows->array->buffers[BUFFER_VALUES].owner;
        array_share_buffer(array, BUFFER_VALUES, (buffer_ref){rows->values, offsets_size, owner});
    } else {
        job.offsets = array_allocate_buffer(run->ctx, array, BUFFER_VALUES, offsets_size, err);
        if (!job.offsets)
            goto done;
    }
    job.data = array_allocate_buffer(run->ctx, array, BUFFER_EXTRA, string_bytes(rows), err);
    if (!job.data)
        goto done;
    TRY(pool_run(run->ctx, task_count(rows->length), 2 * string_bytes(rows), change_ascii_block,
                 &job, err));
    if (!job.has_resized)
        *out = MOVE(array);
done:
    nock_array_release(array);
    return status;
}

/* Unicode: one walk over a block. */

/* Places are offsets into the input's data. */
typedef struct case_walk {
    const kernel_run *run; /* NULL in place, where nothing can grow or shrink */
    const nock_span *rows;
    const uint8_t *data;
    int64_t end;
    const character *common;
    int64_t row;       /* no character that is yet to come lies before it */
    int64_t shifted;   /* how many offsets are written */
    int64_t shift;     /* from a place in the input to its place in the output */
    int64_t cased_end; /* the place after the last wide character that is cased */
    bytes_writer writer;
} case_walk;

/* Moves on to the row that holds the byte at `place`. */
ALWAYS_INLINE int64_t find_row(case_walk *walk, int64_t place)
{
    const nock_span *rows = walk->rows;
    int64_t row = walk->row;
    if (string_offset(rows, row + 1) > place)
        return row;
    while (rows->length - row > 16 && string_offset(rows, row + 16) <= place)
        row += 16;
    while (string_offset(rows, row + 1) <= place)
        row++;
    walk->row = row;
    return row;
}

/* Reads the character that a lead byte starts, and returns its size; or 0 if it is broken, as one
 * under a null may be. No valid row starts with a continuation byte, so a character never reaches
 * from a null row into one. */
ALWAYS_INLINE int64_t read_wide(const uint8_t *at, int64_t available, int32_t *code)
{
    const uint8_t *after = at;
    int64_t size = *at < 0xE0 ? 2 : *at < 0xF0 ? 3 : 4;
    if (size > available || !utf8_is_continuation(at[1]) || !utf8_is_continuation(at[size - 1]) ||
        !utf8_is_continuation(at[size / 2]))
        return 0;
    *code = utf8_decode(&after);
    return size;
}

/* Text mixes cases at random, so the choice is made with no branch. */
ALWAYS_INLINE int32_t changed_code(case_walk *walk, int variant, int64_t place, int32_t code,
                                   character found)
{
    bool wants_upper = case_of(variant) == CASE_UPPER;
    if (case_of(variant) == CASE_SWAPPED) {
        if (UNLIKELY(!(found.flags & (CHARACTER_LOWER | CHARACTER_UPPER))))
            return code;
        wants_upper = found.flags & CHARACTER_LOWER;
    }
    if (variant & CAPITAL_FIRST)
        wants_upper = place == string_offset(walk->rows, find_row(walk, place));
    if (case_of(variant) == CASE_TITLE) {
        uint8_t before = walk->data[place - !wants_upper];
        wants_upper |= (place != walk->cased_end) & ((uint8_t)((before | 0x20) - 'a') >= 26);
    }
    return found.lower ^ ((found.lower ^ found.upper) & -(int32_t)wants_upper);
}

/* For a character whose other case was just written, and is of another size. Under a null it is put
 * back, since there it may straddle rows. */
static nock_status resize_character(case_walk *walk, int64_t place, int64_t size, int64_t new_size,
                                    nock_error *err)
{
    bytes_writer *writer = &walk->writer;
    int64_t row = find_row(walk, place);
    CHECK(context_check_cancelled(walk->run->ctx, err));
    if (!bits_get(walk->run->valid, row)) {
        memcpy(writer->start + (place + walk->shift), walk->data + place, (size_t)size);
        return NOCK_OK;
    }
    shift_offsets(walk->rows, walk->shifted, row + 1, walk->shift, writer->offsets);
    walk->shifted = row + 1;
    walk->shift += new_size - size;
    writer->next = writer->start + (place + size + walk->shift);
    return bytes_writer_reserve(writer, walk->end - place - size, err);
}

/* The vector pass takes an ASCII letter after any wide character for the start of a word. */
ALWAYS_INLINE void continue_word(const case_walk *walk, int64_t place)
{
    if (place < walk->end)
        walk->writer.start[place + walk->shift] = ascii_to_lower(walk->data[place]);
}

/* The short way for a character that has two bytes in either case, as most with a case do. */
ALWAYS_INLINE bool patch_pair(case_walk *walk, int variant, int64_t place, uint8_t *out)
{
    const uint8_t *at = walk->data + place;
    if (at[0] < 0xC2 || at[0] >= 0xE0 || place + 1 == walk->end || !utf8_is_continuation(at[1]))
        return false;
    int32_t code = utf8_decode(&at);
    character found = walk->common[code];
    code = changed_code(walk, variant, place, code, found);
    if (code < 0x80 || code >= 0x800)
        return false;
    utf8_encode(out, code);
    if (case_of(variant) == CASE_TITLE && found.flags & CHARACTER_CASED) {
        walk->cased_end = place + 2;
        continue_word(walk, place + 2);
    }
    return true;
}

/* Patches the wide characters that start in the 64 bytes from `first` on. `*next` gets the place
 * from which the vector pass must go on: early, if a change of size spoils the rest. */
ALWAYS_INLINE nock_status patch_word(case_walk *walk, int variant, int64_t first, uint64_t leads,
                                     int64_t *next, nock_error *err)
{
    const uint8_t *data = walk->data;
    const character *common = walk->common;
    uint8_t *out = walk->writer.start + (first + walk->shift);
    int64_t end = walk->end;
    int64_t patched = first;
    for (; leads; leads &= leads - 1) {
        int64_t place = first + __builtin_ctzll(leads);
        int32_t code;
        if (LIKELY(patch_pair(walk, variant, place, out + (place - first)))) {
            patched = place + 2;
            continue;
        }
        int64_t size = read_wide(data + place, end - place, &code);
        if (UNLIKELY(size == 0))
            continue;
        character found = character_of(common, code);
        if (!(found.flags & CHARACTER_CASED))
            continue;
        uint8_t *start = out + (place - first);
        code = changed_code(walk, variant, place, code, found);
        if (!walk->run && 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000) != size)
            return NOCK_ERROR_OVERFLOW;
        int64_t new_size = utf8_encode(start, code) - start;
        patched = place + size;
        if (case_of(variant) == CASE_TITLE)
            walk->cased_end = patched;
        if (UNLIKELY(new_size != size)) {
            *next = patched;
            return resize_character(walk, place, size, new_size, err);
        }
        if (case_of(variant) == CASE_TITLE)
            continue_word(walk, patched);
    }
    *next = max_int64(patched, first + 64);
    return NOCK_OK;
}

ALWAYS_INLINE nock_status change_text(case_walk *walk, int variant, nock_error *err)
{
    const simd_table *routines = simd();
    int64_t base = string_offset(walk->rows, 0);
    for (int64_t next = base; next < walk->end;) {
        uint64_t leads;
        int64_t first = base + routines->change_case(case_of(variant), walk->data + base,
                                                     next - base, walk->end - base, &leads,
                                                     walk->writer.start + (next + walk->shift));
        if (case_of(variant) == CASE_TITLE && walk->cased_end == next)
            continue_word(walk, next);
        CHECK(patch_word(walk, variant, first, leads, &next, err));
    }
    walk->writer.next = walk->writer.start + (walk->end + walk->shift);
    return NOCK_OK;
}

static nock_status change_text_by_variant(case_walk *walk, int variant, nock_error *err)
{
    switch (variant % KNOWS_UNICODE) {
    case CASE_UPPER:
        return change_text(walk, CASE_UPPER, err);
    case CASE_LOWER:
        return change_text(walk, CASE_LOWER, err);
    case CASE_SWAPPED:
        return change_text(walk, CASE_SWAPPED, err);
    case CASE_LOWER | CAPITAL_FIRST:
        return change_text(walk, CASE_LOWER | CAPITAL_FIRST, err);
    default:
        return change_text(walk, CASE_TITLE | CAPITAL_FIRST, err);
    }
}

static case_walk walk_of(const kernel_run *run, const nock_span *rows)
{
    return (case_walk){run,
                       rows,
                       string_data(rows),
                       string_offset(rows, rows->length),
                       common_characters(),
                       .shift = -string_offset(rows, 0),
                       .cased_end = -1};
}

/* Returns false at the first character that changes size. */
static bool change_in_place(const nock_span *rows, int variant, uint8_t *out)
{
    case_walk walk = walk_of(NULL, rows);
    walk.writer.start = out;
    return change_text_by_variant(&walk, variant, NULL) == NOCK_OK;
}

static nock_status make_unicode_case(const kernel_run *run, nock_array **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    int variant = run->binding->function->variant;
    const nock_span *rows = &run->operands[0];
    int64_t size = string_bytes(rows);
    case_walk walk = walk_of(run, rows);
    bytes_writer *writer = &walk.writer;

    /* A little more, so that a few characters can grow without a move. */
    TRY(bytes_writer_start(run->ctx, run->binding->type, rows->length, size + size / 64, writer,
                           err));
    TRY(change_text_by_variant(&walk, variant, err));
    TRY(check_offset_fits(run->binding->type, writer->next - writer->start, err));
    shift_offsets(rows, walk.shifted, rows->length + 1, walk.shift, writer->offsets);
    if (variant & CAPITAL_FIRST)
        capitalize_rows(writer->offsets, rows->width, rows->length, 0, writer->start);
    TRY(bytes_writer_finish(writer, out, err));
done:
    bytes_writer_clear(writer);
    return status;
}

/* One thread has no use for blocks that must then be joined. */
static nock_status change_whole_chunk(const kernel_run *run, nock_array **out, nock_error *err)
{
    CHECK(block_make_whole(run, make_ascii_case, out, err));
    if (*out || nock_context_threads(run->ctx) > 1)
        return NOCK_OK;
    return block_make_whole(run, make_unicode_case, out, err);
}

static nock_status bind_case(nock_context *ctx, nock_binding *binding, nock_error *err)
{
    static const elementwise_kernel unicode = {.make = make_unicode_case,
                                               .shortcut = change_whole_chunk};
    static const elementwise_kernel ascii_blocks = {.make = make_ascii_case};
    static const elementwise_kernel ascii = {.make = make_ascii_case, .takes_whole_chunks = true};
    CHECK(bind_string_operand(ctx, binding, 0, ACCEPTS_STRINGS, &binding->type, err));
    /* An input that has to be decoded first is best done a block at a time. */
    bool is_plain = binding->argument_types[0]->layout == NOCK_LAYOUT_BINARY;
    if (binding->function->variant & KNOWS_UNICODE)
        binding->elementwise = &unicode;
    else
        binding->elementwise = is_plain ? &ascii : &ascii_blocks;
    return NOCK_OK;
}

#define ASCII(name, variant, doc) STRING_FUNCTION(name, doc, NULL, bind_case, variant)
#define UNICODE(name, variant, doc) ASCII(name, KNOWS_UNICODE | (variant), doc)

static const function_definition functions[] = {
    ASCII("ascii_upper", CASE_UPPER, "Each string with a to z in upper case"),
    ASCII("ascii_lower", CASE_LOWER, "Each string with A to Z in lower case"),
    ASCII("ascii_swapcase", CASE_SWAPPED, "Each string with its ASCII letters in their other case"),
    ASCII("ascii_capitalize", CASE_LOWER | CAPITAL_FIRST,
          "Each string with its ASCII letters in lower case, but for a capital at its start"),
    ASCII("ascii_title", CASE_TITLE | CAPITAL_FIRST,
          "Each string with a capital at the start of each run of ASCII letters, and no other"),
#ifdef NOCK_WITH_UNICODE
    UNICODE("utf8_upper", CASE_UPPER, "Each string in upper case, one character for one"),
    UNICODE("utf8_lower", CASE_LOWER, "Each string in lower case, one character for one"),
    UNICODE("utf8_swapcase", CASE_SWAPPED, "Each string with its characters in their other case"),
    UNICODE("utf8_capitalize", CASE_LOWER | CAPITAL_FIRST,
            "Each string in lower case, but for a capital at its start"),
    UNICODE(
        "utf8_title", CASE_TITLE | CAPITAL_FIRST,
        "Each string with a capital at the start of each run of cased characters, and no other"),
#endif
};

const entry_table string_case_functions = ENTRY_TABLE(functions);
