/* Base classes with the members that programs use most, where a Python frame would be most of the
 * cost. All have the handle's layout, so a class can have several. */
#include "values.h"

/* An extension's type is not kept, since a user's class could close a cycle. */
static PyObject *get_type(PyObject *object, void *closure __attribute__((unused)))
{
    handle *self = (handle *)object;
    nock_datum *datum;
    if (self->kept && (self->kind == KIND_ARRAY || self->kind == KIND_CHUNKED))
        return Py_NewRef(self->kept);
    if (!unpack_handle(object, KIND_DATUM, &datum))
        return NULL;
    const nock_type *type = nock_datum_type(datum);
    if (nock_type_get_id(type) == NOCK_TYPE_EXTENSION || self->kind == KIND_BATCH ||
        self->kind == KIND_TABLE)
        return share(KIND_TYPE, type);
    return share_once(self, KIND_TYPE, type);
}

static PyObject *get_schema(PyObject *object, void *closure __attribute__((unused)))
{
    nock_batch *batch = pointer_of(object, KIND_BATCH);
    nock_table *table = NULL;
    if (!batch && !unpack_handle(object, KIND_TABLE, &table))
        return NULL;
    return share_once((handle *)object, KIND_SCHEMA,
                      batch ? nock_batch_schema(batch) : nock_table_schema(table));
}

static Py_ssize_t count_rows(PyObject *object)
{
    const handle *self = (handle *)object;
    nock_datum *datum;
    if (self->kind == KIND_ARRAY || self->kind == KIND_CHUNKED)
        return nock_datum_length(self->pointer);
    return unpack_handle(object, KIND_DATUM, &datum) ? nock_datum_length(datum) : -1;
}

static PyObject *get_null_count(PyObject *object, void *closure __attribute__((unused)))
{
    nock_datum *column;
    if (!unpack_handle(object, KIND_COLUMN, &column))
        return NULL;
    nock_array *array = nock_datum_array(column);
    return PyLong_FromLongLong(array ? nock_array_null_count(array)
                                     : nock_chunked_null_count(nock_datum_chunked(column)));
}

static PyObject *get_rows(PyObject *object, PyObject *key)
{
    nock_datum *column;
    Py_ssize_t start, stop, step;
    if (!unpack_handle(object, KIND_COLUMN, &column))
        return NULL;
    if (!PySlice_Check(key)) {
        start = PyNumber_AsSsize_t(key, PyExc_IndexError);
        return start == -1 && PyErr_Occurred() ? NULL : scalar_of_row(column, start);
    }
    if (PySlice_Unpack(key, &start, &stop, &step) < 0)
        return NULL;
    if (step != 1)
        return PyObject_CallMethod(object, "_rows", "O", key);
    Py_ssize_t length = PySlice_AdjustIndices(nock_datum_length(column), &start, &stop, 1);
    return slice_of_rows(column, start, length);
}

/* Python has already counted a negative row from the end. */
static PyObject *get_row(PyObject *object, Py_ssize_t row)
{
    nock_datum *column;
    if (!unpack_handle(object, KIND_COLUMN, &column))
        return NULL;
    return scalar_of_row(column, row < 0 ? row - nock_datum_length(column) : row);
}

typedef struct row_iterator {
    PyObject head;
    nock_datum *column;
    int64_t row;
} row_iterator;

static PyObject *iterator_class;

static PyObject *iterate_rows(PyObject *object)
{
    nock_datum *column;
    if (!unpack_handle(object, KIND_COLUMN, &column))
        return NULL;
    row_iterator *self = (row_iterator *)PyType_GenericAlloc((PyTypeObject *)iterator_class, 0);
    if (self)
        self->column = nock_datum_retain(column);
    return (PyObject *)self;
}

static PyObject *next_row(PyObject *object)
{
    row_iterator *self = (row_iterator *)object;
    if (self->row == nock_datum_length(self->column))
        return NULL;
    return scalar_of_row(self->column, self->row++);
}

static void iterator_dealloc(PyObject *object)
{
    release_pointer(KIND_COLUMN, ((row_iterator *)object)->column);
    PyObject_Free(object);
    Py_DECREF(iterator_class);
}

static PyObject *get_is_valid(PyObject *object, void *closure __attribute__((unused)))
{
    nock_scalar *scalar;
    if (!unpack_handle(object, KIND_SCALAR, &scalar))
        return NULL;
    return PyBool_FromLong(nock_scalar_is_valid(scalar));
}

static int add_base(PyObject *module, PyObject *parent, const char *name, PyType_Slot *slots)
{
    PyType_Spec spec = {name, sizeof(handle), 0, Py_TPFLAGS_BASETYPE, slots};
    SCOPED PyObject *class = PyType_FromSpecWithBases(&spec, parent);
    return class ? PyModule_AddType(module, (PyTypeObject *)class) : -1;
}

int add_base_classes(PyObject *module, PyObject *parent)
{
    static PyGetSetDef of_scalar[] = {
        {"type", get_type, NULL, "The type of the value.", NULL},
        {"is_valid", get_is_valid, NULL, "Whether the value is not null.", NULL},
        {0},
    };
    static PyGetSetDef of_column[] = {
        {"type", get_type, NULL, "The type of the values.", NULL},
        {"null_count", get_null_count, NULL,
         "The nulls in the column's own bitmaps; `compute.count` sees logical nulls.", NULL},
        {0},
    };
    static PyGetSetDef of_table[] = {
        {"schema", get_schema, NULL, "The fields of the columns, and the metadata.", NULL},
        {0},
    };
    PyType_Slot buffer[] = {{Py_bf_getbuffer, buffer_get}, {0}};
    PyType_Slot scalar[] = {{Py_tp_getset, of_scalar}, {0}};
    PyType_Slot rows[] = {{Py_sq_length, count_rows}, {0}};
    PyType_Slot column[] = {{Py_tp_getset, of_column},
                            {Py_mp_subscript, get_rows},
                            {Py_sq_item, get_row},
                            {Py_tp_iter, iterate_rows},
                            {0}};
    PyType_Slot table[] = {{Py_tp_getset, of_table}, {0}};
    PyType_Slot iterator[] = {{Py_tp_iter, PyObject_SelfIter},
                              {Py_tp_iternext, next_row},
                              {Py_tp_dealloc, iterator_dealloc},
                              {0}};
    PyType_Spec iterator_spec = {"nock._core.RowIterator", sizeof(row_iterator), 0,
                                 Py_TPFLAGS_DISALLOW_INSTANTIATION, iterator};

    iterator_class = PyType_FromSpec(&iterator_spec);
    if (!iterator_class || add_base(module, parent, "nock._core.BufferHandle", buffer) < 0 ||
        add_base(module, parent, "nock._core.ScalarHandle", scalar) < 0 ||
        add_base(module, parent, "nock._core.RowsHandle", rows) < 0 ||
        add_base(module, parent, "nock._core.ColumnHandle", column) < 0)
        return -1;
    return add_base(module, parent, "nock._core.TableHandle", table);
}
