/* The classes that values have in Python. Importing them waits until a value needs them. */
#include "values.h"

static PyObject *import_class(PyObject **cache, const char *module_name, const char *name)
{
    if (!*cache) {
        SCOPED PyObject *module = PyImport_ImportModule(module_name);
        *cache = module ? PyObject_GetAttrString(module, name) : NULL;
    }
    return *cache;
}

PyObject *import_decimal(void)
{
    static PyObject *class;
    return import_class(&class, "decimal", "Decimal");
}

PyObject *import_uuid(void)
{
    static PyObject *class;
    return import_class(&class, "uuid", "UUID");
}

bool find_attribute(PyObject *class, const char *name, attribute *out)
{
    PyObject *found = PyObject_GetAttrString(class, name);
    if (!found)
        PyErr_Clear();
    bool sets = found && PyType_GetSlot(Py_TYPE(found), Py_tp_descr_set);
    out->get = sets ? (descrgetfunc)PyType_GetSlot(Py_TYPE(found), Py_tp_descr_get) : NULL;
    replace_object(&out->descriptor, found);
    return out->get != NULL;
}

bool read_pickled(PyObject *value, size_t size, uint8_t *out)
{
    SCOPED PyObject *state = call_helper(HELPERS_TIMES, "packed_fields", "(O)", value);
    if (!state || PyBytes_Size(state) != (Py_ssize_t)size)
        return !PyErr_Occurred() && PyErr_Format(PyExc_TypeError, "cannot read %R", value);
    memcpy(out, PyBytes_AsString(state), size);
    return true;
}

/* Where each of two samples holds its packed fields, if they agree; otherwise 0. */
static Py_ssize_t find_place(PyObject *samples, Py_ssize_t object_size, Py_ssize_t size)
{
    uint8_t packed[2][12];
    PyObject *first = PyTuple_GetItem(samples, 0), *second = PyTuple_GetItem(samples, 1);
    if (!read_pickled(first, size, packed[0]) || !read_pickled(second, size, packed[1]))
        return 0;
    for (Py_ssize_t place = sizeof(PyObject); place + size <= object_size; place++) {
        if (memcmp((char *)first + place, packed[0], size) == 0 &&
            memcmp((char *)second + place, packed[1], size) == 0)
            return place;
    }
    return 0;
}

const datetime_objects *import_datetime(void)
{
    static datetime_objects objects;
    static PyObject *owner;
    if (owner)
        return &objects;

    datetime_objects found;
    PyObject **classes[] = {&found.date, &found.time, &found.datetime, &found.timedelta};
    Py_ssize_t *offsets[] = {&found.date_place, &found.time_place, &found.datetime_place,
                             &found.timedelta_place};
    const Py_ssize_t sizes[] = {DATE_BYTES, TIME_BYTES, DATE_BYTES + TIME_BYTES, 12};
    attribute *attributes[] = {&found.time_zone, &found.zone};
    SCOPED PyObject *tuple = call_helper(HELPERS_TIMES, "datetime_objects", "()");

    for (int i = 0; tuple && i < 4; i++) {
        PyObject *samples;
        Py_ssize_t object_size;
        if (!PyArg_ParseTuple(PyTuple_GetItem(tuple, i), "OnO", classes[i], &object_size, &samples))
            return NULL;
        *offsets[i] = find_place(samples, object_size, sizes[i]);
        if (PyErr_Occurred())
            return NULL;
    }
    for (int i = 0; tuple && i < 2; i++) {
        PyObject *descriptor = PyTuple_GetItem(tuple, 4 + i);
        attributes[i]->descriptor = descriptor;
        attributes[i]->get = (descrgetfunc)PyType_GetSlot(Py_TYPE(descriptor), Py_tp_descr_get);
    }
    if (tuple && !owner) {
        objects = found;
        owner = Py_NewRef(tuple);
    }
    return tuple ? &objects : NULL;
}

static PyObject *intervals[3];

PyObject *interval_class(nock_type_id id)
{
    return intervals[id - NOCK_TYPE_MONTH_INTERVAL];
}

int add_interval_classes(PyObject *module)
{
    static PyStructSequence_Field fields[3][4] = {
        {{"months", NULL}},
        {{"days", NULL}, {"milliseconds", NULL}},
        {{"months", NULL}, {"days", NULL}, {"nanoseconds", NULL}},
    };
    static PyStructSequence_Desc descriptions[] = {
        {"nock.Month", "A value of month_interval.", fields[0], 1},
        {"nock.DayTime", "A value of day_time_interval.", fields[1], 2},
        {"nock.MonthDayNano", "A value of month_day_nano_interval.", fields[2], 3},
    };

    for (int i = 0; i < 3; i++) {
        PyTypeObject *class = PyStructSequence_NewType(&descriptions[i]);
        if (!class || PyModule_AddType(module, class) < 0)
            return -1;
        intervals[i] = (PyObject *)class;
    }
    return 0;
}
