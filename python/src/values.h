/* Python values to arrays and back. Each direction first builds a tree with a node for each level
 * of the type, so that the choice of routine is made once a column and not once a value. */
#ifndef NOCK_PYTHON_VALUES_H
#define NOCK_PYTHON_VALUES_H

#include "module.h"

#include <nock/builder.h>

/* Rows between two looks for Ctrl-C in a loop that holds the GIL. A power of two. */
#define ROWS_BETWEEN_SIGNALS 65536

#define SECONDS_PER_DAY 86400
#define NANOS_PER_SECOND 1000000000

static inline int64_t ticks_per_second(nock_time_unit unit)
{
    static const int64_t ticks[] = {1, 1000, 1000000, NANOS_PER_SECOND};
    return ticks[unit];
}

/* Up to 64 bits from any position. Those past `count` are zeros. */
static inline uint64_t load_bits(const uint8_t *bits, int64_t position, int64_t count)
{
    uint64_t word = 0;
    int shift = (int)(position & 7);
    int64_t bytes = (shift + count + 7) / 8;
    bits += position >> 3;
    if (bytes >= 8)
        memcpy(&word, bits, 8);
    else
        memcpy(&word, bits, bytes);
    word >>= shift;
    if (bytes > 8)
        word |= (uint64_t)bits[8] << (64 - shift);
    return count < 64 ? word & ((UINT64_C(1) << count) - 1) : word;
}

static inline bool is_extension(const nock_type *type, const char *name)
{
    const char *actual = nock_type_extension_name(type);
    return actual && strcmp(actual, name) == 0;
}

/* --- standard.c: objects of the standard library, imported when first needed --- */

/* An attribute of a class, found once rather than by name for each value. */
typedef struct attribute {
    PyObject *descriptor;
    descrgetfunc get;
} attribute;

/* The limited API reads the fields of a time only by making an int of each. So their places in the
 * object are looked for when `datetime` is first used; a place of 0 means that none was found. */
typedef struct datetime_objects {
    PyObject *date, *time, *datetime, *timedelta;
    attribute time_zone, zone; /* of a time and of a datetime */
    Py_ssize_t date_place, time_place, datetime_place, timedelta_place;
} datetime_objects;

/* A date or a time as its pickle has it: year (2), month, day; hour, minute, second, microsecond
 * (3), big-endian. The top bit of the month or the hour may be the fold. A timedelta is three
 * int32: days, seconds and microseconds. */
#define DATE_BYTES 4
#define TIME_BYTES 6

bool read_pickled(PyObject *value, size_t size, uint8_t *out);

static ALWAYS_INLINE bool read_packed(PyObject *value, Py_ssize_t place, size_t size, uint8_t *out)
{
    if (!place)
        return read_pickled(value, size, out);
    memcpy(out, (const char *)value + place, size);
    return true;
}

static ALWAYS_INLINE bool read_timedelta(const datetime_objects *python, PyObject *value,
                                         int64_t *seconds, int64_t *micros)
{
    int32_t parts[3];
    if (!read_packed(value, python->timedelta_place, sizeof parts, (uint8_t *)parts))
        return false;
    *seconds = (int64_t)parts[0] * SECONDS_PER_DAY + parts[1];
    *micros = parts[2];
    return true;
}

/* Replaces what `out` holds, which its owner must release. False, with no error, unless the class
 * has a descriptor of that name which its instances cannot hide. */
bool find_attribute(PyObject *class, const char *name, attribute *out);

static inline PyObject *read_attribute(PyObject *object, const attribute *which)
{
    return which->get(which->descriptor, object, NULL);
}

/* Each is borrowed, or NULL after an error. */
const datetime_objects *import_datetime(void);
PyObject *import_decimal(void);
PyObject *import_uuid(void);

/* Month, DayTime or MonthDayNano, by type id. */
PyObject *interval_class(nock_type_id id);
int add_interval_classes(PyObject *module);

/* --- to_python.c, to_python_flat.c, to_python_text.c --- */

typedef struct source source;
typedef struct recent_strings recent_strings;

/* Where values go, from position `first` on: a new list, or else NumPy's array of objects. */
typedef struct destination {
    PyObject *list;
    PyObject **objects;
    int64_t first;
} destination;

static ALWAYS_INLINE void store_at(destination to, int64_t index, PyObject *value)
{
    if (to.list)
        PyList_SetItem(to.list, to.first + index, value);
    else
        replace_object(&to.objects[to.first + index], value);
}

struct source {
    /* A new reference to the value of a row whose own validity bit is set. */
    PyObject *(*get)(source *self, int64_t row);
    /* Stores `length` rows, null or not, in their places. */
    bool (*fill)(source *self, int64_t row, int64_t length, destination to);
    nock_span span;
    source *children;
    int64_t child_count;
    PyObject *class;     /* what makes the values, for those that are not built in */
    PyObject *parameter; /* a zone's fromutc, a struct's names, or what to do with repeated keys */
    PyObject *zone;
    PyObject *cache; /* a dictionary's values, a struct's blank row, a block of text or a tick */
    recent_strings *recent;
    int64_t per_second; /* ticks */
    int64_t run;        /* the run of the last row read, or where the block of text starts */
};

/* Nulls and values have a loop each, since a branch between them would be mispredicted. */
static ALWAYS_INLINE bool fill_with(PyObject *(*get)(source *, int64_t), source *self, int64_t row,
                                    int64_t length, destination to)
{
    const nock_span *span = &self->span;
    for (int64_t start = 0; start < length; start += 64) {
        int64_t count = Py_MIN(64, length - start);
        uint64_t all = UINT64_MAX >> (64 - count);
        uint64_t valid = span->layout == NOCK_LAYOUT_NULL ? 0 : all;
        if (span->validity)
            valid = load_bits(span->validity, span->offset + row + start, count);
        for (uint64_t nulls = all & ~valid; nulls; nulls &= nulls - 1)
            store_at(to, start + __builtin_ctzll(nulls), Py_NewRef(Py_None));
        for (; valid; valid &= valid - 1) {
            int64_t index = start + __builtin_ctzll(valid);
            PyObject *value = get(self, row + index);
            if (!value)
                return false;
            store_at(to, index, value);
        }
    }
    return true;
}

PyObject *string_at(source *self, int64_t row);
bool fill_strings(source *self, int64_t row, int64_t length, destination to);
void recent_strings_free(recent_strings *recent);

/* Chooses the routines of a source whose storage type is not nested. */
bool source_init_flat(source *self);

/* --- from_python.c, from_python_flat.c, from_python_times.c --- */

typedef enum outcome {
    APPENDED,
    FAILED,     /* an exception is raised */
    UNEXPECTED, /* not a class that the routine takes; nothing is raised or appended */
    FULL        /* the chunk's offsets have run out; `err` says how */
} outcome;

/* What the nodes of one conversion share. */
typedef struct conversion {
    int64_t row; /* of the outermost list */
    bool nan_is_null;
    bool safe; /* false lets floats and times be cut to fit */
    nock_error err;
} conversion;

typedef struct sink sink;

struct sink {
    /* Appends a value that is not None. */
    outcome (*append)(sink *self, PyObject *value);
    /* Appends the items of a list or tuple from `*index` on, and leaves it at the first that fails.
     */
    outcome (*extend)(sink *self, PyObject *sequence, int64_t *index);
    conversion *shared;
    nock_builder *builder;
    const nock_type *type; /* of the values: never a dictionary, run-end or extension type */
    nock_type_id id;
    sink *children;
    int64_t child_count;
    PyObject *names;    /* of a struct's fields */
    int64_t per_second; /* ticks */
    const datetime_objects *python;
    PyObject *zone, *zone_offset; /* the last tzinfo, and its utcoffset */
    PyObject *unusual_class;      /* that of the last unusual value */
    PyObject *shortcut;           /* what simplifies any value of that class, or False */
    PyObject *null_class;         /* one whose values are all missing */
    attribute dtype;              /* of the unusual class, if it has one */
    PyObject *item_dtype;         /* the last dtype that held the items as they are stored */
    bool is_encoded;
    bool stores_int32;
    bool refuses_null;
};

/* Raises the nock._errors class `error`, with the row, the value and the type. */
outcome refuse(sink *self, PyObject *value, const char *error, const char *reason);

/* What the failure of a builder's call means for `value`. */
outcome builder_failed(sink *self, PyObject *value, nock_status status);

/* Appends None, or a value that `append` did not expect, after simplifying it. */
outcome append_unusual(sink *self, PyObject *value);

static ALWAYS_INLINE outcome checked(sink *self, PyObject *value, nock_status status)
{
    return status == NOCK_OK ? APPENDED : builder_failed(self, value, status);
}

static ALWAYS_INLINE outcome append_with(outcome (*append)(sink *, PyObject *), sink *self,
                                         PyObject *value)
{
    if (value == Py_None && !self->refuses_null)
        return checked(self, value, nock_builder_append_null(self->builder, &self->shared->err));
    outcome result = value == Py_None ? UNEXPECTED : append(self, value);
    return result == UNEXPECTED ? append_unusual(self, value) : result;
}

/* A value's own methods may change the list, so each item is held and the size is not trusted. */
static ALWAYS_INLINE outcome extend_with(outcome (*append)(sink *, PyObject *), sink *self,
                                         PyObject *sequence, int64_t *index)
{
    PyObject *(*item_at)(PyObject *, Py_ssize_t) =
        PyList_Check(sequence) ? PyList_GetItem : PyTuple_GetItem;
    for (; *index < Py_SIZE(sequence); ++*index) {
        PyObject *value = Py_NewRef(item_at(sequence, *index));
        outcome result = append_with(append, self, value);
        Py_DECREF(value);
        if (result == APPENDED && (*index + 1) % ROWS_BETWEEN_SIGNALS == 0 && PyErr_CheckSignals())
            return FAILED;
        if (result != APPENDED)
            return result;
    }
    return APPENDED;
}

/* The commonest types get a loop of their own, with the routine inlined. */
#define DEFINE_EXTEND(name)                                                                        \
    static outcome extend_##name(sink *self, PyObject *sequence, int64_t *index)                   \
    {                                                                                              \
        return extend_with(append_##name, self, sequence, index);                                  \
    }

static ALWAYS_INLINE outcome store_integer(sink *self, PyObject *value, int64_t number)
{
    nock_error *err = &self->shared->err;
    if (self->stores_int32 && number == (int32_t)number)
        return checked(self, value, nock_builder_append_int32(self->builder, (int32_t)number, err));
    return checked(self, value, nock_builder_append_int64(self->builder, number, err));
}

/* Replaces Python's own overflow error, if there is one. */
outcome out_of_range(sink *self, PyObject *value);

/* Appends a number as a count of a time's units. */
outcome append_count(sink *self, PyObject *value);

static inline bool sink_choose(sink *self, outcome (*append)(sink *, PyObject *),
                               outcome (*extend)(sink *, PyObject *, int64_t *))
{
    self->append = append;
    if (extend)
        self->extend = extend;
    return true;
}

/* Chooses the routines of a sink whose type is not nested. `declared` may be an extension. */
bool sink_init_flat(sink *self, const nock_type *declared);
bool sink_init_temporal(sink *self);

#endif
