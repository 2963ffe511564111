/* The type that a list of Python values calls for.
 *
 * One walk notes, at each level of nesting, which sorts of value occur. Where there are several,
 * nock._values settles on a type; a value that does not fit it is refused by the conversion. */
#include "values.h"

#include <math.h>
#include <stdlib.h>

#define MAX_KEY_PARTS 2

/* The most that max_nesting can be. The type's constructor holds it to the present value. */
#define MAX_NESTING 1024

/* The first three stand for types that depend on all their values. */
typedef enum sort {
    SORT_LIST,
    SORT_STRUCT,
    SORT_DECIMAL,
    SORT_BOOL,
    SORT_INT,
    SORT_FLOAT,
    SORT_STRING,
    SORT_BYTES,
    SORT_NAIVE,
    SORT_AWARE
} sort;

typedef struct level level;

struct level {
    unsigned seen;        /* a bit for each sort */
    PyObject *candidates; /* sorts as ints, and types, in the order of first sight */
    PyTypeObject *known;  /* a class whose further values can tell nothing new */
    PyObject *null_class; /* one whose values are all missing */
    PyObject *keyed; /* a class whose values can tell nothing new if their attributes are these: */
    struct {
        attribute which;
        PyObject *value;
    } key[MAX_KEY_PARTS];
    int key_size;
    level *items;
    PyObject *names; /* each field's name, to its place in `fields` */
    level **fields;
    int64_t field_count;
    int64_t whole_digits;
    int64_t scale;
};

typedef struct inference {
    int64_t row;
    bool nan_is_null;
    bool has_decimals_and_ints;
    bool measures_ints; /* on a second walk, for the precision of decimals among them */
} inference;

static void level_free(level *self)
{
    if (!self)
        return;
    for (int64_t i = 0; i < self->field_count; i++)
        level_free(self->fields[i]);
    level_free(self->items);
    Py_XDECREF(self->candidates);
    Py_XDECREF(self->names);
    Py_XDECREF(self->null_class);
    Py_XDECREF(self->keyed);
    for (int i = 0; i < MAX_KEY_PARTS; i++) {
        Py_XDECREF(self->key[i].which.descriptor);
        Py_XDECREF(self->key[i].value);
    }
    Py_XDECREF((PyObject *)self->known);
    PyMem_Free(self->fields);
    PyMem_Free(self);
}

static level *level_create(void)
{
    level *self = PyMem_Calloc(1, sizeof *self);
    if (!self) {
        PyErr_NoMemory();
        return NULL;
    }
    self->candidates = PyList_New(0);
    if (self->candidates)
        return self;
    level_free(self);
    return NULL;
}

static bool fail(const inference *walk, PyObject *value, const char *reason)
{
    raise_new(
        call_helper(HELPERS_ERRORS, "cannot_infer", "(LOs)", (long long)walk->row, value, reason));
    return false;
}

static bool has(const level *self, sort which)
{
    return self->seen >> which & 1;
}

static bool note(level *self, sort which)
{
    if (has(self, which))
        return true;
    self->seen |= 1U << which;
    return append_new(self->candidates, PyLong_FromLong(which));
}

static void know_class(level *self, PyObject *value)
{
    PyObject *earlier = (PyObject *)self->known;
    self->known = (PyTypeObject *)Py_NewRef((PyObject *)Py_TYPE(value));
    Py_XDECREF(earlier);
}

static bool note_class(level *self, sort which, PyObject *value)
{
    know_class(self, value);
    return note(self, which);
}

static bool note_type(level *self, PyObject *type)
{
    int present = PySequence_Contains(self->candidates, type);
    return present > 0 || (present == 0 && PyList_Append(self->candidates, type) == 0);
}

/* Counts the digits on each side of the point in a Decimal's or an int's text. */
static bool measure(inference *walk, level *self, PyObject *value)
{
    int64_t digits = 0, places = 0;
    bool after_point = false;
    SCOPED PyObject *string = PyObject_Str(value);
    const char *text = string ? PyUnicode_AsUTF8AndSize(string, NULL) : NULL;
    if (!text)
        return false;
    if (strpbrk(text, "NI"))
        return (walk->nan_is_null && !strchr(text, 'I')) || fail(walk, value, "it is not finite");

    for (; *text && *text != 'E' && *text != 'e'; text++) {
        bool is_digit = *text >= '0' && *text <= '9';
        digits += is_digit && (digits > 0 || *text != '0');
        places += is_digit && after_point;
        after_point |= *text == '.';
    }
    places -= *text ? strtoll(text + 1, NULL, 10) : 0;
    self->scale = Py_MAX(self->scale, places);
    self->whole_digits = Py_MAX(self->whole_digits, Py_MAX(digits, 1) - places);
    return true;
}

static bool visit(inference *walk, level *self, PyObject *value, int depth);
static bool visit_unusual(inference *walk, level *self, PyObject *value, int depth);

static bool visit_items(inference *walk, level *self, PyObject *sequence, int depth, int64_t *index)
{
    PyObject *(*item_at)(PyObject *, Py_ssize_t) =
        PyList_Check(sequence) ? PyList_GetItem : PyTuple_GetItem;
    for (int64_t i = 0; i < Py_SIZE(sequence); i++) {
        PyObject *value = item_at(sequence, i);
        /* One branch, since nulls at random would make the first of two mispredict. */
        if ((Py_IS_TYPE(value, self->known) + (value == Py_None)) > 0)
            continue;
        SCOPED PyObject *held = Py_NewRef(value);
        *index = i;
        bool is_keyed = Py_IS_TYPE(held, (PyTypeObject *)self->keyed);
        if (!(is_keyed ? visit_unusual : visit)(walk, self, held, depth))
            return false;
    }
    return true;
}

static bool visit_list(inference *walk, level *self, PyObject *value, int depth)
{
    int64_t index;
    if (!self->items)
        self->items = level_create();
    return self->items && note(self, SORT_LIST) &&
           visit_items(walk, self->items, value, depth + 1, &index);
}

static level *field_named(level *self, PyObject *name)
{
    PyObject *place = PyDict_GetItemWithError(self->names, name);
    if (place || PyErr_Occurred())
        return place ? self->fields[PyLong_AsSsize_t(place)] : NULL;

    /* The list doubles each time its count reaches a power of two. */
    if ((self->field_count & (self->field_count - 1)) == 0) {
        level **grown = PyMem_Realloc(self->fields, (2 * self->field_count + 1) * sizeof *grown);
        if (!grown) {
            PyErr_NoMemory();
            return NULL;
        }
        self->fields = grown;
    }
    SCOPED PyObject *number = PyLong_FromLongLong(self->field_count);
    level *field = number ? level_create() : NULL;
    if (!field)
        return NULL;
    self->fields[self->field_count++] = field;
    return PyDict_SetItem(self->names, name, number) == 0 ? field : NULL;
}

static bool visit_dict(inference *walk, level *self, PyObject *dict, int depth)
{
    PyObject *key, *item;
    if (!self->names)
        self->names = PyDict_New();
    if (!self->names || !note(self, SORT_STRUCT))
        return false;

    for (Py_ssize_t position = 0; PyDict_Next(dict, &position, &key, &item);) {
        SCOPED PyObject *name = Py_NewRef(key);
        SCOPED PyObject *value = Py_NewRef(item);
        if (!PyUnicode_CheckExact(name) && !PyUnicode_Check(name))
            return fail(walk, dict, "a struct's keys are strings; for a map, pass its type");
        level *field = field_named(self, name);
        if (!field)
            return false;
        if (!Py_IS_TYPE(value, field->known) && !visit(walk, field, value, depth + 1))
            return false;
    }
    return true;
}

static int has_known_key(const level *self, PyObject *value)
{
    if (!Py_IS_TYPE(value, (PyTypeObject *)self->keyed))
        return Py_IS_TYPE(value, (PyTypeObject *)self->null_class);
    int same = 1;
    for (int i = 0; same > 0 && i < self->key_size; i++) {
        PyObject *known = self->key[i].value;
        SCOPED PyObject *found = read_attribute(value, &self->key[i].which);
        same = found == known ? 1 : found ? PyObject_RichCompareBool(found, known, Py_EQ) : -1;
    }
    return same;
}

static bool know_key(level *self, PyObject *value, PyObject *names)
{
    const char *texts[MAX_KEY_PARTS] = {0};
    Py_CLEAR(self->keyed);
    if (!PyArg_ParseTuple(names, "s|s", &texts[0], &texts[1]))
        return false;
    self->key_size = texts[1] ? 2 : 1;
    for (int i = 0; i < self->key_size; i++) {
        if (!find_attribute((PyObject *)Py_TYPE(value), texts[i], &self->key[i].which))
            return true; /* so each value is asked about */
        replace_object(&self->key[i].value, read_attribute(value, &self->key[i].which));
        if (!self->key[i].value)
            return false;
    }
    replace_object(&self->keyed, Py_NewRef((PyObject *)Py_TYPE(value)));
    return true;
}

/* Asks the package, which answers with a type, a plainer value, or the value itself. */
static bool visit_unusual(inference *walk, level *self, PyObject *value, int depth)
{
    PyObject *answer, *settled_by;
    int known = has_known_key(self, value);
    if (known)
        return known > 0;
    SCOPED PyObject *pair =
        call_helper(HELPERS_VALUES, "describe", "(Oi)", value, (int)walk->nan_is_null);
    if (!pair || !PyArg_ParseTuple(pair, "OO", &answer, &settled_by))
        return false;
    if (answer == value)
        return fail(walk, value, "no Arrow type stands for its class");
    if (answer == Py_None && settled_by == Py_True)
        replace_object(&self->null_class, Py_NewRef((PyObject *)Py_TYPE(value)));
    if (!pointer_of(answer, KIND_TYPE))
        return visit(walk, self, answer, depth);
    if (settled_by == Py_True)
        know_class(self, value);
    return (PyBool_Check(settled_by) || know_key(self, value, settled_by)) &&
           note_type(self, answer);
}

/* The first aware datetime gives the zone. */
static bool visit_datetime(inference *walk, level *self, PyObject *value, PyObject *zone, int depth)
{
    sort which = zone == Py_None ? SORT_NAIVE : SORT_AWARE;
    if (has(self, which))
        return true;
    if (has(self, SORT_NAIVE) || has(self, SORT_AWARE))
        return fail(walk, value, "some datetimes have a zone and some have none");
    self->seen |= 1U << which;
    return visit_unusual(walk, self, value, depth);
}

static bool visit_library_value(inference *walk, level *self, PyObject *value, int depth)
{
    const datetime_objects *python = import_datetime();
    if (!python)
        return false;
    if (Py_IS_TYPE(value, (PyTypeObject *)python->datetime)) {
        SCOPED PyObject *zone = read_attribute(value, &python->zone);
        return zone && visit_datetime(walk, self, value, zone, depth);
    }
    if (!import_decimal())
        return false;
    if (Py_IS_TYPE(value, (PyTypeObject *)import_decimal()))
        return note(self, SORT_DECIMAL) && measure(walk, self, value);
    return visit_unusual(walk, self, value, depth);
}

static bool visit(inference *walk, level *self, PyObject *value, int depth)
{
    unsigned long flags = PyType_GetFlags(Py_TYPE(value));
    if (value == Py_None)
        return true;
    if (PyBool_Check(value))
        return note_class(self, SORT_BOOL, value);
    if (flags & Py_TPFLAGS_LONG_SUBCLASS)
        return walk->measures_ints && PyLong_CheckExact(value)
                   ? note(self, SORT_INT) && measure(walk, self, value)
                   : note_class(self, SORT_INT, value);
    if (flags & Py_TPFLAGS_UNICODE_SUBCLASS)
        return note_class(self, SORT_STRING, value);
    if (flags & Py_TPFLAGS_BYTES_SUBCLASS)
        return note_class(self, SORT_BYTES, value);

    if (flags & (Py_TPFLAGS_LIST_SUBCLASS | Py_TPFLAGS_DICT_SUBCLASS) ||
        PyTuple_CheckExact(value)) {
        if (depth >= MAX_NESTING)
            return fail(walk, value, "it contains itself, or is nested deeper than max_nesting");
        return flags & Py_TPFLAGS_DICT_SUBCLASS ? visit_dict(walk, self, value, depth)
                                                : visit_list(walk, self, value, depth);
    }
    if (PyFloat_Check(value))
        return (walk->nan_is_null && isnan(PyFloat_AsDouble(value))) ||
               note_class(self, SORT_FLOAT, value);
    return visit_library_value(walk, self, value, depth);
}

static PyObject *type_of_level(inference *walk, const level *self);

static PyObject *struct_of_level(inference *walk, const level *self)
{
    SCOPED PyObject *types = PyList_New(0);
    for (int64_t i = 0; types && i < self->field_count; i++) {
        if (!append_new(types, type_of_level(walk, self->fields[i])))
            return NULL;
    }
    return call_helper(HELPERS_VALUES, "struct_of", "(OO)", self->names, types);
}

static PyObject *type_of_candidate(inference *walk, const level *self, PyObject *candidate)
{
    static const nock_type_id simple[] = {
        [SORT_BOOL] = NOCK_TYPE_BOOL,     [SORT_INT] = NOCK_TYPE_INT64,
        [SORT_FLOAT] = NOCK_TYPE_FLOAT64, [SORT_STRING] = NOCK_TYPE_STRING,
        [SORT_BYTES] = NOCK_TYPE_BINARY,
    };
    if (!PyLong_CheckExact(candidate))
        return Py_NewRef(candidate);

    long which = PyLong_AsLong(candidate);
    if (which == SORT_LIST)
        return call_helper(HELPERS_VALUES, "list_of", "(N)", type_of_level(walk, self->items));
    if (which == SORT_STRUCT)
        return struct_of_level(walk, self);
    if (which == SORT_DECIMAL)
        return call_helper(HELPERS_VALUES, "decimal_of", "(LL)", (long long)self->whole_digits,
                           (long long)self->scale);
    return share(KIND_TYPE, nock_type_simple(simple[which]));
}

static PyObject *type_of_level(inference *walk, const level *self)
{
    Py_ssize_t count = PyList_Size(self->candidates);
    walk->has_decimals_and_ints |= has(self, SORT_DECIMAL) && has(self, SORT_INT);
    if (count == 0)
        return share(KIND_TYPE, nock_type_simple(NOCK_TYPE_NULL));
    if (count == 1)
        return type_of_candidate(walk, self, PyList_GetItem(self->candidates, 0));

    SCOPED PyObject *types = PyList_New(0);
    for (Py_ssize_t i = 0; types && i < count; i++) {
        if (!append_new(types, type_of_candidate(walk, self, PyList_GetItem(self->candidates, i))))
            return NULL;
    }
    return call_helper(HELPERS_VALUES, "common_type", "(O)", types);
}

static PyObject *walk_values(inference *walk, PyObject *values)
{
    level *root = level_create();
    bool walked = root && visit_items(walk, root, values, 0, &walk->row);
    PyObject *type = walked ? type_of_level(walk, root) : NULL;
    level_free(root);
    return type;
}

FUNCTION(infer_type)
{
    PyObject *values;
    inference walk = {0};
    if (!unpack(args, count, "ob", &values, &walk.nan_is_null))
        return NULL;
    if (!PyList_Check(values) && !PyTuple_Check(values))
        return PyErr_Format(PyExc_TypeError, "expected a list or a tuple");

    SCOPED PyObject *type = walk_values(&walk, values);
    if (!type || !walk.has_decimals_and_ints)
        return Py_XNewRef(type);
    walk.measures_ints = true;
    return walk_values(&walk, values);
}

PyMethodDef infer_functions[] = {ENTRY(infer_type), {0}};
