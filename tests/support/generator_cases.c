/* The generator's forms, and walking through cases. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/generator_parts.h"

#define MOST_CHUNKS 6

typedef enum chunking {
    ONE_CHUNK,
    CHUNKS_MADE_APART, /* each in a style of its own */
    CHUNKS_SLICED,
    NO_CHUNKS
} chunking;

static const struct {
    const char *name;
    chunking chunks;
    render_style style;
} forms[FORM_COUNT] = {
    [FORM_PLAIN] = {"plain", ONE_CHUNK},
    [FORM_SLICED] = {"sliced", ONE_CHUNK, {.sliced = true}},
    [FORM_JUNK] = {"junk", ONE_CHUNK, {.junk = true}},
    [FORM_CHUNKED] = {"chunked", CHUNKS_MADE_APART},
    [FORM_CHUNKED_SLICES] = {"chunked_slices", CHUNKS_SLICED, {.sliced = true, .junk = true}},
    [FORM_NO_CHUNKS] = {"no_chunks", NO_CHUNKS},
    [FORM_LARGE] = {"large", ONE_CHUNK, {.sliced = true}},
    [FORM_VIEW] = {"view", ONE_CHUNK, {.sliced = true, .junk = true}},
    [FORM_DICTIONARY] = {"dictionary", ONE_CHUNK},
    [FORM_DICTIONARY_JUNK] = {"dictionary_junk", ONE_CHUNK, {.sliced = true, .junk = true}},
    [FORM_DICTIONARY_PER_CHUNK] = {"dictionary_per_chunk", CHUNKS_MADE_APART},
    [FORM_RUN_END] = {"run_end", ONE_CHUNK},
    [FORM_RUN_END_SLICED] = {"run_end_sliced", CHUNKS_SLICED, {.sliced = true, .junk = true}},
    [FORM_INNER_DICTIONARY] = {"inner_dictionary", CHUNKS_MADE_APART},
    [FORM_INNER_RUN_END] = {"inner_run_end", CHUNKS_MADE_APART},
};

const char *form_name(layout_form form)
{
    return forms[form].name;
}

/* Fills `starts` with each chunk's first row and then `length`, and returns the chunk count. */
static int64_t cut_rows(int64_t length, int64_t starts[MOST_CHUNKS + 1], uint64_t *seed)
{
    int64_t count = 3 + random_below(seed, MOST_CHUNKS - 2);
    int64_t empty = random_below(seed, count);

    starts[0] = 0;
    for (int64_t i = 0; i < count; i++) {
        int64_t left = length - starts[i];
        bool takes_the_rest = i == count - 1 || (i == count - 2 && empty == count - 1);
        int64_t rows = takes_the_rest ? left : random_below(seed, divide_up(2 * left, 3) + 1);
        starts[i + 1] = starts[i] + (i == empty ? 0 : rows);
    }
    return count;
}

static int64_t render_chunks(value_source *source, const nock_type *type, const value **rows,
                             layout_form form, nock_array **chunks, uint64_t *seed)
{
    int64_t length = source->spec.length;
    chunking how = forms[form].chunks;
    int64_t starts[MOST_CHUNKS + 1];
    nock_array *whole = NULL;

    if (how == NO_CHUNKS)
        return 0;
    if (how != CHUNKS_MADE_APART)
        whole = render_rows(source, type, rows, length, forms[form].style, seed);
    if (how == ONE_CHUNK) {
        chunks[0] = whole;
        return 1;
    }

    int64_t count = cut_rows(length, starts, seed);
    for (int64_t i = 0; i < count; i++) {
        int64_t size = starts[i + 1] - starts[i];
        int64_t choice = random_below(seed, 4);
        render_style style = {.sliced = choice & 1, .junk = choice & 2};
        if (whole)
            OK(nock_array_slice(NULL, whole, starts[i], size, &chunks[i], &test_error));
        else
            chunks[i] = render_rows(source, type, rows + starts[i], size, style, seed);
    }
    nock_array_release(whole);
    return count;
}

static nock_chunked *render_form(value_source *source, const value **rows, layout_form form)
{
    uint64_t seed = source->spec.seed * FORM_COUNT + form;
    nock_array *chunks[MOST_CHUNKS];
    nock_chunked *column;
    int64_t weight = 0;

    for (int64_t i = 0; i < source->spec.length; i++)
        weight += rows[i]->weight;
    nock_type *type = form_type(source->spec, form, weight, &seed);
    if (!type)
        return NULL;

    int64_t count = render_chunks(source, type, rows, form, chunks, &seed);
    OK(nock_chunked_create(NULL, type, chunks, count, &column, &test_error));
    for (int64_t i = 0; i < count; i++)
        nock_array_release(chunks[i]);
    nock_type_release(type);
    return column;
}

static nock_array *only_chunk(nock_chunked *column)
{
    nock_array *array = nock_array_retain(nock_chunked_chunk(column, 0));
    nock_chunked_release(column);
    return array;
}

nock_chunked *generate_column(column_spec spec, layout_form form)
{
    value_source source = {.spec = spec};
    nock_chunked *column = render_form(&source, draw_column(&source), form);
    value_source_clear(&source);
    return column;
}

nock_array *generate_array(column_spec spec)
{
    return only_chunk(generate_column(spec, FORM_PLAIN));
}

/* Walks */

typedef struct case_walk {
    bool one_column; /* from forms_of */
    uint64_t seed;
    int64_t sample; /* 0 for every combination */
    int64_t first_type;
    int64_t step;
    nock_type *type;
    value_source source;
    const value **rows;
    char name[400];
    struct case_walk *outer;
} case_walk;

/* A failed test jumps out of its loop, and leaves its walk on this list. */
static case_walk *open_walks;

static char noted_case[1024];

void note_case(const char *name)
{
    if (name && noted_case[0])
        fprintf(stderr, "left in the case: %s\n", noted_case);
    (void)snprintf(noted_case, sizeof noted_case, "%s", name ? name : "");
}

__attribute__((destructor)) static void name_open_cases(void)
{
    note_case("");
    for (const case_walk *walk = open_walks; walk; walk = walk->outer)
        fprintf(stderr, "left in the case: %s\n", walk->name);
}

#ifdef NOCK_SANITIZED
void __sanitizer_set_death_callback(void (*callback)(void)); // NOLINT(bugprone-reserved-identifier)

__attribute__((constructor)) static void name_cases_on_death(void)
{
    __sanitizer_set_death_callback(name_open_cases);
}
#endif

static case_walk *start_walk(case_walk settings)
{
    case_walk *walk = malloc(sizeof *walk);
    *walk = settings;
    walk->outer = open_walks;
    open_walks = walk;
    return walk;
}

layout_case all_cases(uint64_t seed, int64_t sample)
{
    int64_t first_type = random_below(&seed, catalogue_count());
    return (layout_case){.walk = start_walk((case_walk){.seed = seed,
                                                        .sample = test_is_full() ? 0 : sample,
                                                        .first_type = first_type})};
}

layout_case forms_of(column_spec spec)
{
    case_walk settings = {.one_column = true, .type = nock_type_retain(spec.type)};
    return (layout_case){.spec = spec, .walk = start_walk(settings)};
}

static void drop_values(layout_case *each)
{
    nock_array_release(MOVE(each->reference));
    value_source_clear(&each->walk->source);
    each->walk->rows = NULL;
}

void stop_cases(layout_case *each)
{
    case_walk **link = &open_walks;
    if (!each->walk)
        return;
    while (*link != each->walk)
        link = &(*link)->outer;
    *link = each->walk->outer;

    drop_values(each);
    nock_chunked_release(each->column);
    nock_type_release(each->walk->type);
    free(each->walk);
    *each = (layout_case){0};
}

static void choose_column(layout_case *each, int64_t type_index, container kind)
{
    static const int64_t lengths[] = {0, 1, 2, 9, 17, 17, 31, 31, 40, 40, 64, 67, 67, 130, 300};
    static const null_density densities[] = {NULLS_SOME, NULLS_SOME, NULLS_SOME, NULLS_SOME,
                                             NULLS_SOME, NULLS_NONE, NULLS_NONE, NULLS_ALL};
    case_walk *walk = each->walk;

    drop_values(each);
    nock_type_release(walk->type);
    walk->type = type_in_container(catalogue_type(type_index), kind);
    each->spec.type = walk->type;
    each->spec.length = each->form == FORM_NO_CHUNKS ? 0 : PICK(&walk->seed, lengths);
    each->spec.nulls = PICK(&walk->seed, densities);
    each->spec.seed = random_below(&walk->seed, 1000000);
}

/* Sets the spec and form of the walk's current step, or returns false past the last. */
static bool choose_case(layout_case *each)
{
    case_walk *walk = each->walk;
    int64_t types = catalogue_count();

    if (walk->one_column) {
        each->form = (layout_form)walk->step;
        return walk->step < FORM_COUNT;
    }
    if (walk->sample == 0) {
        int64_t column = walk->step / FORM_COUNT;
        each->form = (layout_form)(walk->step % FORM_COUNT);
        choose_column(each, column % types, (container)(column / types));
        return column < types * CONTAINER_COUNT;
    }
    /* Passes over the catalogue take turns: bare types, then types in a container. */
    bool bare = (walk->step / types) % 2 == 0;
    int64_t kind = bare ? IN_NOTHING : 1 + random_below(&walk->seed, CONTAINER_COUNT - 1);
    each->form = (layout_form)random_below(&walk->seed, FORM_COUNT);
    choose_column(each, (walk->first_type + walk->step) % types, (container)kind);
    return walk->step < walk->sample;
}

static void name_case(layout_case *each)
{
    static const char *const densities[] = {"some", "no", "all"};
    char type[300];

    nock_type_format(each->spec.type, type, sizeof type);
    snprintf(each->walk->name, sizeof each->walk->name,
             "%s, %" PRId64 " rows, %s nulls, seed %" PRIu64 ": %s", form_name(each->form),
             each->spec.length, densities[each->spec.nulls], each->spec.seed, type);
    each->name = each->walk->name;
}

bool next_case(layout_case *each)
{
    case_walk *walk = each->walk;

    nock_chunked_release(MOVE(each->column));
    while (choose_case(each)) {
        name_case(each);
        if (!walk->rows) {
            walk->source = (value_source){.spec = each->spec};
            walk->rows = draw_column(&walk->source);
        }
        each->column = render_form(&walk->source, walk->rows, each->form);
        /* A sample tries the same type again in another form. */
        if (each->column || walk->sample == 0)
            walk->step++;
        if (!each->column)
            continue;
        if (!each->reference)
            each->reference = only_chunk(render_form(&walk->source, walk->rows, FORM_PLAIN));
        return true;
    }
    stop_cases(each);
    return false;
}
