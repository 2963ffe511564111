/* The layout generator: one seeded logical column, rendered in every physical form.
 *
 *     for (layout_case each = all_cases(seed, 300); next_case(&each);)
 *         ASSERT_SAME_VALUES(nock_chunked_datum(each.column), nock_array_datum(each.reference));
 *
 * It writes raw buffers of the exact size, and uses neither builders nor kernels. Every column
 * passes `full` validation. Nothing here returns an error: a fault fails the test. Python tests get
 * the same cases from layouts.py. */
#ifndef NOCK_TESTS_GENERATOR_H
#define NOCK_TESTS_GENERATOR_H

#include <nock/datum.h>
#include <nock/span.h>
#include <nock/table.h>

#include "support/check.h"

/* Types */

/* Every type id, unit, index and run-end type, extensions, and deep mixes. Types are borrowed. */
int64_t catalogue_count(void);
nock_type *catalogue_type(int64_t index);

typedef enum container {
    IN_NOTHING,
    IN_STRUCT,
    IN_LIST,
    IN_LARGE_LIST,
    IN_LIST_VIEW,
    IN_LARGE_LIST_VIEW,
    IN_FIXED_SIZE_LIST,
    IN_MAP,
    IN_SPARSE_UNION,
    IN_DENSE_UNION,
    CONTAINER_COUNT
} container;

/* An owned type that holds `type` in a nullable field. */
nock_type *type_in_container(const nock_type *type, container kind);

/* Logical columns */

typedef enum null_density {
    NULLS_SOME, /* about a fifth, at every depth */
    NULLS_NONE,
    NULLS_ALL
} null_density;

/* The same spec always gives the same values. They have duplicates, runs, extremes, NaN, -0.0, and
 * empty, long and non-ASCII strings. Columns of different seeds have some values in common. */
typedef struct column_spec {
    const nock_type *type;
    int64_t length;
    uint64_t seed;
    null_density nulls;
    bool moderate; /* no extremes or NaN: sums fit and are exact, and dates lie in 1900 to 2100 */
    const nock_chunked
        *given; /* optional: the rows, of that type and length, in place of drawing */
} column_spec;

/* Physical forms */

/* Those up to FORM_NO_CHUNKS keep the type. "Junk" is bad UTF-8, wild indices and views, NaN,
 * extremes and non-empty lists under nulls; unused and repeated dictionary entries; split runs;
 * list views out of order and overlapping; several data buffers; absent empty buffers. */
typedef enum layout_form {
    FORM_PLAIN,                /* one chunk, no offsets, zeros under nulls */
    FORM_SLICED,               /* an offset at every depth, and offsets that do not start at 0 */
    FORM_JUNK,                 /* one chunk with junk */
    FORM_CHUNKED,              /* chunks made apart, some empty, some sliced, some with junk */
    FORM_CHUNKED_SLICES,       /* slices of one array, so they share children and dictionaries */
    FORM_NO_CHUNKS,            /* only for a column with no rows */
    FORM_LARGE,                /* strings, binaries and lists with 64-bit offsets, at every depth */
    FORM_VIEW,                 /* the same as views, sliced and with junk */
    FORM_DICTIONARY,           /* distinct values, with nulls in the indices */
    FORM_DICTIONARY_JUNK,      /* sliced and with junk, with nulls among the values too */
    FORM_DICTIONARY_PER_CHUNK, /* a different dictionary in each chunk */
    FORM_RUN_END,              /* the longest runs */
    FORM_RUN_END_SLICED,       /* chunks cut inside runs, with junk */
    FORM_INNER_DICTIONARY,     /* the leaves of a nested type as dictionaries */
    FORM_INNER_RUN_END,        /* the leaves of a nested type as runs */
    FORM_COUNT
} layout_form;

#define FORM_KEEPS_TYPE(form) ((form) <= FORM_NO_CHUNKS)

const char *form_name(layout_form form);

/* Both are owned. The second is NULL if the form does not apply, as FORM_VIEW does not to int32. */
nock_array *generate_array(column_spec spec);
nock_chunked *generate_column(column_spec spec, layout_form form);

/* Cases */

/* What it points to is borrowed until the next step. If a test fails inside the loop, the case's
 * name is printed when the program ends. */
typedef struct layout_case {
    const char *name;
    column_spec spec;
    layout_form form;
    nock_chunked *column;
    nock_array *reference; /* the same values, of `spec.type`, in FORM_PLAIN */
    struct case_walk *walk;
} layout_case;

/* The catalogue's types, bare and in each container, in each form, at several lengths and null
 * densities: `sample` cases, which meet every type if there are 200 or more; or, under
 * test_is_full(), every combination of type, container and form. */
layout_case all_cases(uint64_t seed, int64_t sample);

/* Each form that applies to one column. */
layout_case forms_of(column_spec spec);

/* Moves to the next case, or frees everything and returns false. */
bool next_case(layout_case *each);

/* Frees a walk that is left before its end. */
void stop_cases(layout_case *each);

/* Names a case that is drawn in another way, to be printed likewise; NULL once it has passed. */
void note_case(const char *name);

/* Comparing */

/* NULL if two scalars, arrays, chunked arrays, batches or tables hold the same logical values row
 * by row, whatever their chunks, encodings and extensions; otherwise where they first differ, in
 * storage that the next call reuses. Fixed-width values are compared by their bytes, so -0.0 is not
 * 0.0, but all NaNs are alike. It shares no code with nock_datum_equals. */
const char *values_difference(const nock_datum *found, const nock_datum *expected);

#define ASSERT_SAME_VALUES(found, expected) check_same_values(found, expected, __FILE__, __LINE__)
void check_same_values(const nock_datum *found, const nock_datum *expected, const char *file,
                       int line);

#endif
