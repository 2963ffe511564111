/* A list of Python values as arrays of a given type: nesting, nulls, errors and chunks. */
#include "values.h"

#include <math.h>

outcome refuse(sink *self, PyObject *value, const char *error, const char *reason)
{
    PyObject *why = PyUnicode_DecodeUTF8(reason, (Py_ssize_t)strlen(reason), "backslashreplace");
    raise_new(call_helper(HELPERS_ERRORS, "cannot_convert", "(sLONN)", error,
                          (long long)self->shared->row, value, type_to_text(self->type), why));
    return FAILED;
}

outcome builder_failed(sink *self, PyObject *value, nock_status status)
{
    nock_layout layout = nock_type_layout(self->type);
    bool has_offsets = layout == NOCK_LAYOUT_BINARY || layout == NOCK_LAYOUT_LIST ||
                       layout == NOCK_LAYOUT_LIST_VIEW || layout == NOCK_LAYOUT_DENSE_UNION;
    if (status == NOCK_ERROR_OVERFLOW && has_offsets && !self->is_encoded)
        return FULL;
    if (status == NOCK_ERROR_MEMORY) {
        raise_error(&self->shared->err);
        return FAILED;
    }
    return refuse(self, value, status == NOCK_ERROR_OVERFLOW ? "OutOfRangeError" : "ArrowInvalid",
                  self->shared->err.message);
}

static outcome append_null(sink *self)
{
    if (self->refuses_null)
        return refuse(self, Py_None, "ArrowInvalid", "a map's entries and keys cannot be null");
    return checked(self, Py_None, nock_builder_append_null(self->builder, &self->shared->err));
}

static outcome append_scalar(sink *self, PyObject *value, const nock_scalar *scalar)
{
    nock_span span = nock_scalar_span(scalar);
    if (!nock_scalar_is_valid(scalar))
        return append_null(self);
    return checked(self, value, nock_builder_append_span(self->builder, &span, &self->shared->err));
}

/* Values of one unusual class come in runs, and most classes need no look at each value. */
static PyObject *simplify(sink *self, PyObject *value)
{
    PyObject *class = (PyObject *)Py_TYPE(value);
    const nock_type *target = nock_builder_type(self->builder);
    if (class == self->null_class)
        return Py_NewRef(Py_None);
    if (class != self->unusual_class) {
        PyObject *found =
            call_helper(HELPERS_VALUES, "shortcut", "(ON)", class, share(KIND_TYPE, target));
        if (!found)
            return NULL;
        if (found == Py_None) {
            replace_object(&self->null_class, Py_NewRef(class));
            return found;
        }
        find_attribute(class, "dtype", &self->dtype);
        replace_object(&self->shortcut, found);
        replace_object(&self->unusual_class, Py_NewRef(class));
    }
    if (self->shortcut != Py_False)
        return PyObject_CallFunctionObjArgs(self->shortcut, value, NULL);
    return call_helper(HELPERS_VALUES, "simplify", "(ONii)", value, share(KIND_TYPE, target),
                       (int)self->shared->nan_is_null, (int)self->shared->safe);
}

static bool is_null_nan(const sink *self, PyObject *value)
{
    return self->shared->nan_is_null && PyFloat_Check(value) && isnan(PyFloat_AsDouble(value));
}

static outcome append_ndarray(sink *self, PyObject *value);

outcome append_unusual(sink *self, PyObject *value)
{
    if (value == Py_None || is_null_nan(self, value))
        return append_null(self);
    if (self->children && Py_IS_TYPE(value, (PyTypeObject *)self->unusual_class) &&
        self->shortcut != Py_False) {
        outcome whole = append_ndarray(self, value);
        if (whole != UNEXPECTED)
            return whole;
    }

    SCOPED PyObject *simple = simplify(self, value);
    if (!simple)
        return FAILED;
    if (simple == Py_None || is_null_nan(self, simple))
        return append_null(self);
    if (pointer_of(simple, KIND_SCALAR))
        return append_scalar(self, value, pointer_of(simple, KIND_SCALAR));
    outcome result = simple == value ? UNEXPECTED : self->append(self, simple);
    return result == UNEXPECTED ? refuse(self, value, "MismatchError", "") : result;
}

static outcome append_value(sink *self, PyObject *value)
{
    return append_with(self->append, self, value);
}

static outcome extend_any(sink *self, PyObject *sequence, int64_t *index)
{
    return extend_with(self->append, self, sequence, index);
}

static outcome close_row(sink *self, PyObject *value, outcome so_far)
{
    if (so_far != APPENDED)
        return so_far;
    return checked(self, value, nock_builder_append_nested(self->builder, &self->shared->err));
}

static outcome append_list(sink *self, PyObject *value)
{
    int64_t index = 0;
    if (!PyList_CheckExact(value) && !PyTuple_Check(value) && !PyList_Check(value))
        return UNEXPECTED;
    if (self->id == NOCK_TYPE_FIXED_SIZE_LIST && Py_SIZE(value) != nock_type_list_size(self->type))
        return refuse(self, value, "ArrowInvalid", "it has the wrong length");
    return close_row(self, value, self->children->extend(self->children, value, &index));
}

static bool has_format_of(const sink *items, const Py_buffer *view)
{
    static const char *const formats[] = {[NOCK_FAMILY_SIGNED] = "bhilq",
                                          [NOCK_FAMILY_UNSIGNED] = "BHILQ",
                                          [NOCK_FAMILY_FLOAT] = "fd"};
    return view->itemsize == nock_type_width(items->type) && strlen(view->format) == 1 &&
           strchr(formats[nock_type_family(items->type)], view->format[0]);
}

/* Whether the array is contiguous and holds the very numbers that the items are. NumPy takes long
 * to spell a format, so that is asked for once for each dtype. */
static bool view_numbers(sink *self, PyObject *array, Py_buffer *view)
{
    SCOPED PyObject *dtype = self->dtype.get ? read_attribute(array, &self->dtype) : NULL;
    bool is_known = dtype == self->item_dtype;
    if (!dtype ||
        PyObject_GetBuffer(array, view, PyBUF_CONTIG_RO | (is_known ? 0 : PyBUF_FORMAT)) < 0) {
        PyErr_Clear();
        return false;
    }
    if (!is_known && has_format_of(self->children, view))
        replace_object(&self->item_dtype, Py_NewRef(dtype));
    return dtype == self->item_dtype;
}

/* Whether a buffer of the items' numbers is one row of them, with no NaN to make null. */
static bool holds_items(const sink *items, const Py_buffer *view)
{
    if (view->ndim != 1 || ((uintptr_t)view->buf & (view->itemsize - 1)) != 0)
        return false;
    bool has_nan = false;
    if (items->shared->nan_is_null && items->id >= NOCK_TYPE_FLOAT32) {
        for (Py_ssize_t i = 0; i < view->shape[0]; i++)
            has_nan |= view->itemsize == 4 ? isnan(((float *)view->buf)[i]) != 0
                                           : isnan(((double *)view->buf)[i]) != 0;
    }
    return !has_nan;
}

/* A NumPy array as one list, without a Python object for each item. */
static outcome append_ndarray(sink *self, PyObject *value)
{
    const sink *items = self->children;
    SCOPED_VIEW Py_buffer view = {0};
    if (self->append != append_list || items->is_encoded || items->id < NOCK_TYPE_INT8 ||
        items->id > NOCK_TYPE_FLOAT64)
        return UNEXPECTED;
    if (!view_numbers(self, value, &view) || !holds_items(items, &view) ||
        (self->id == NOCK_TYPE_FIXED_SIZE_LIST && view.shape[0] != nock_type_list_size(self->type)))
        return UNEXPECTED;
    nock_status status =
        nock_builder_append_many(items->builder, view.buf, NULL, view.shape[0], &self->shared->err);
    return close_row(self, value, checked(self, value, status));
}

static outcome append_map(sink *self, PyObject *value)
{
    if (!PyDict_Check(value))
        return append_list(self, value);
    SCOPED PyObject *pairs = PyMapping_Items(value);
    return pairs ? append_list(self, pairs) : FAILED;
}

/* A dict gives fields by name, and may lack some or have others. A tuple gives all, in order. */
static outcome append_struct(sink *self, PyObject *value)
{
    bool by_name = PyDict_CheckExact(value) || PyDict_Check(value);
    outcome result = APPENDED;
    if (!by_name && !PyTuple_Check(value))
        return UNEXPECTED;
    if (!by_name && Py_SIZE(value) != self->child_count)
        return refuse(self, value, "ArrowInvalid", "it has the wrong number of fields");

    for (int64_t i = 0; result == APPENDED && i < self->child_count; i++) {
        SCOPED PyObject *item =
            Py_XNewRef(by_name ? PyDict_GetItemWithError(value, PyList_GetItem(self->names, i))
                               : PyTuple_GetItem(value, i));
        if (!item && PyErr_Occurred())
            return FAILED;
        result = append_value(&self->children[i], item ? item : Py_None);
    }
    return close_row(self, value, result);
}

static outcome append_union(sink *self, PyObject *value)
{
    long long index;
    PyObject *member;
    nock_scalar *scalar;
    if (pointer_of(value, KIND_SCALAR))
        return UNEXPECTED;

    SCOPED PyObject *choice =
        call_helper(HELPERS_VALUES, "union_member", "(ON)", value, share(KIND_TYPE, self->type));
    if (choice == Py_None)
        return UNEXPECTED;
    if (!choice || !PyArg_ParseTuple(choice, "LO", &index, &member) ||
        !unpack(&member, 1, "V", &scalar))
        return FAILED;

    outcome result = append_scalar(&self->children[index], value, scalar);
    if (result != APPENDED)
        return result;
    return checked(self, value,
                   nock_builder_append_union(self->builder, index, &self->shared->err));
}

static void sink_clear(sink *self)
{
    for (int64_t i = 0; i < self->child_count; i++)
        sink_clear(&self->children[i]);
    PyMem_Free(self->children);
    Py_XDECREF(self->names);
    Py_XDECREF(self->zone);
    Py_XDECREF(self->zone_offset);
    Py_XDECREF(self->unusual_class);
    Py_XDECREF(self->shortcut);
    Py_XDECREF(self->dtype.descriptor);
    Py_XDECREF(self->item_dtype);
    Py_XDECREF(self->null_class);
}

static bool sink_init(sink *self, conversion *shared, nock_builder *builder, bool is_encoded);

static bool init_nested(sink *self, outcome (*append)(sink *, PyObject *))
{
    int64_t count = nock_type_field_count(self->type);
    self->append = append;
    self->children = PyMem_Calloc(count, sizeof(sink));
    if (!self->children)
        return PyErr_NoMemory() != NULL;
    self->child_count = count;
    for (int64_t i = 0; i < count; i++) {
        nock_builder *child = nock_builder_child(self->builder, i);
        if (!sink_init(&self->children[i], self->shared, child, self->is_encoded))
            return false;
    }
    return true;
}

/* `self` starts as zeros. */
static bool sink_init(sink *self, conversion *shared, nock_builder *builder, bool is_encoded)
{
    const nock_type *declared = nock_builder_type(builder);
    while (nock_type_family(declared) == NOCK_FAMILY_ENCODED) {
        declared = nock_type_value_type(declared);
        is_encoded = true;
    }
    self->shared = shared;
    self->builder = builder;
    self->is_encoded = is_encoded;
    self->type = nock_type_storage(declared);
    self->id = nock_type_get_id(self->type);
    self->extend = extend_any;

    nock_family family = nock_type_family(declared);
    if (family == NOCK_FAMILY_LIST)
        return init_nested(self, append_list);
    if (family == NOCK_FAMILY_UNION)
        return init_nested(self, append_union);
    if (family == NOCK_FAMILY_STRUCT) {
        self->names = field_names(self->type);
        return self->names && init_nested(self, append_struct);
    }
    if (family != NOCK_FAMILY_MAP)
        return sink_init_flat(self, declared);
    if (!init_nested(self, append_map) || !self->children->children)
        return false;
    self->children->refuses_null = true;
    self->children->children->refuses_null = true;
    return true;
}

/* Converts values from shared->row on, and appends an array of them to `chunks`. If it ends as
 * FULL, shared->row is the first value that did not fit, and only a flat type has its array. */
static outcome build_chunk(conversion *shared, const nock_type *type, PyObject *values,
                           PyObject *chunks)
{
    nock_builder *builder;
    nock_array *array;
    sink root = {0};
    outcome result = FAILED;
    nock_error *err = &shared->err;

    if (nock_builder_create(NULL, type, &builder, err) != NOCK_OK ||
        nock_builder_reserve(builder, Py_SIZE(values) - shared->row, 0, err) == NOCK_ERROR_MEMORY)
        raise_error(err);
    else if (sink_init(&root, shared, builder, false))
        result = root.extend(&root, values, &shared->row);

    if (result == APPENDED || (result == FULL && !root.children)) {
        nock_error finish_error;
        nock_status status = nock_builder_finish(builder, &array, &finish_error);
        if (!append_new(chunks, give(KIND_ARRAY, status, array, &finish_error)))
            result = FAILED;
    }
    sink_clear(&root);
    nock_builder_release(builder);
    return result;
}

/* A list of arrays: more than one only if the values outgrow 32-bit offsets. */
FUNCTION(from_list)
{
    PyObject *values;
    nock_type *type;
    conversion shared;
    if (!unpack(args, count, "oTbb", &values, &type, &shared.nan_is_null, &shared.safe))
        return NULL;
    if (!PyList_Check(values) && !PyTuple_Check(values))
        return PyErr_Format(PyExc_TypeError, "expected a list or a tuple");

    SCOPED PyObject *chunks = PyList_New(0);
    for (shared.row = 0; chunks;) {
        int64_t start = shared.row;
        Py_ssize_t made = PyList_Size(chunks);
        outcome result = build_chunk(&shared, type, values, chunks);
        if (result != FULL)
            return result == APPENDED ? Py_NewRef(chunks) : NULL;
        if (shared.row == start)
            return raise_as("LimitError", &shared.err);
        if (PyList_Size(chunks) > made)
            continue;

        /* The children hold part of the row that did not fit, so build the earlier rows again. */
        SCOPED PyObject *fitting = PySequence_GetSlice(values, 0, shared.row);
        shared.row = start;
        result = fitting ? build_chunk(&shared, type, fitting, chunks) : FAILED;
        if (result != APPENDED)
            return result == FULL ? raise_as("LimitError", &shared.err) : NULL;
    }
    return NULL;
}

PyMethodDef from_python_functions[] = {ENTRY(from_list), {0}};
