/* The Python object that holds one of the library's handles, and the choice of its class. */
#include "module.h"

#include <nock/ipc.h>
#include <nock/parquet.h>
#include <nock/statistics.h>

#include <structmember.h>

static PyObject *handle_class;

/* By kind and, for types, scalars and arrays, by type id. */
static PyObject *classes['Z' - 'A' + 1][TYPE_ID_COUNT];
static bool is_loaded['Z' - 'A' + 1][TYPE_ID_COUNT];
static PyObject *simple_types[TYPE_ID_COUNT];

static const handle_kind datum_kinds[] = {
    [NOCK_DATUM_SCALAR] = KIND_SCALAR,   [NOCK_DATUM_ARRAY] = KIND_ARRAY,
    [NOCK_DATUM_CHUNKED] = KIND_CHUNKED, [NOCK_DATUM_BATCH] = KIND_BATCH,
    [NOCK_DATUM_TABLE] = KIND_TABLE,
};

static bool is_datum(handle_kind kind)
{
    return kind == KIND_ARRAY || kind == KIND_SCALAR || kind == KIND_CHUNKED ||
           kind == KIND_BATCH || kind == KIND_TABLE || kind == KIND_DATUM;
}

static bool needs_lock(handle_kind kind)
{
    return kind == KIND_READER || kind == KIND_WRITER || kind == KIND_IPC_FILE;
}

static void *retain_pointer(handle_kind kind, const void *pointer)
{
    if (is_datum(kind))
        return nock_datum_retain(pointer);
    if (kind == KIND_TYPE)
        return nock_type_retain(pointer);
    if (kind == KIND_FIELD)
        return nock_field_retain(pointer);
    if (kind == KIND_SCHEMA)
        return nock_schema_retain(pointer);
    if (kind == KIND_BUFFER)
        return nock_buffer_retain(pointer);
    return nock_statistics_retain(pointer);
}

static void release_by_kind(handle_kind kind, void *pointer)
{
    switch (kind) {
    case KIND_SCALAR:
    case KIND_ARRAY:
    case KIND_CHUNKED:
    case KIND_BATCH:
    case KIND_TABLE:
    case KIND_DATUM:
    case KIND_COLUMN:
        nock_datum_release(pointer);
        break;
    case KIND_TYPE:
        nock_type_release(pointer);
        break;
    case KIND_FIELD:
        nock_field_release(pointer);
        break;
    case KIND_SCHEMA:
        nock_schema_release(pointer);
        break;
    case KIND_BUFFER:
        nock_buffer_release(pointer);
        break;
    case KIND_STATISTICS:
        nock_statistics_release(pointer);
        break;
    case KIND_INPUT:
        nock_input_release(pointer);
        break;
    case KIND_OUTPUT:
        /* An upload that is abandoned is aborted, which waits for the server. */
        WITHOUT_GIL(nock_output_release(pointer));
        break;
    case KIND_READER:
        /* Another library's stream may wait for its threads, and they for the GIL. */
        WITHOUT_GIL(nock_reader_release(pointer));
        break;
    case KIND_WRITER:
        WITHOUT_GIL(nock_writer_release(pointer));
        break;
    case KIND_PARQUET_FILE:
#ifdef NOCK_WITH_PARQUET
        nock_parquet_file_release(pointer);
#endif
        break;
    case KIND_IPC_FILE:
        nock_ipc_file_release(pointer);
        break;
    }
}

/* A release can run Python code, which must not see an exception that is on its way up. */
void release_pointer(handle_kind kind, void *pointer)
{
    PyObject *type, *value, *traceback;
    if (!PyErr_Occurred()) {
        release_by_kind(kind, pointer);
        return;
    }
    PyErr_Fetch(&type, &value, &traceback);
    release_by_kind(kind, pointer);
    PyErr_Restore(type, value, traceback);
}

static void handle_dealloc(PyObject *object)
{
    handle *self = (handle *)object;
    PyTypeObject *class = Py_TYPE(object);

    if (self->weak_references)
        PyObject_ClearWeakRefs(object);
    Py_XDECREF(self->kept);
    if (self->pointer)
        release_pointer(self->kind, self->pointer);
    if (self->lock) {
        pthread_mutex_destroy(self->lock);
        PyMem_Free(self->lock);
    }
    ((freefunc)PyType_GetSlot(class, Py_tp_free))(object);
    Py_DECREF(class);
}

void *pointer_of(PyObject *object, handle_kind kind)
{
    if (!PyObject_TypeCheck(object, (PyTypeObject *)handle_class))
        return NULL;
    handle *self = (handle *)object;
    if (kind == KIND_COLUMN)
        kind = self->kind == KIND_ARRAY ? KIND_ARRAY : KIND_CHUNKED;
    bool matches = kind == KIND_DATUM ? is_datum(self->kind) : self->kind == kind;
    return matches ? self->pointer : NULL;
}

/* The class of an extension type's arrays or scalars. */
static PyObject *extension_class(const nock_type *type, handle_kind kind)
{
    PyObject *class = call_helper(HELPERS_EXTENSION, "class_of_values", "(Ni)",
                                  share(KIND_TYPE, type), kind == KIND_SCALAR);
    PyTypeObject *base = (PyTypeObject *)classes[kind - 'A'][NOCK_TYPE_EXTENSION];
    if (class && !(PyType_Check(class) && PyType_IsSubtype((PyTypeObject *)class, base))) {
        PyErr_Format(PyExc_TypeError, "%R is not a subclass of %R", class, base);
        Py_CLEAR(class);
    }
    return class;
}

static PyObject *class_for(handle_kind kind, const void *pointer)
{
    nock_type_id id = NOCK_TYPE_NULL;
    if (kind == KIND_TYPE)
        id = nock_type_get_id(pointer);
    if (kind == KIND_ARRAY || kind == KIND_SCALAR) {
        id = nock_type_get_id(nock_datum_type(pointer));
        if (id == NOCK_TYPE_EXTENSION)
            return extension_class(nock_datum_type(pointer), kind);
    }
    if (!is_loaded[kind - 'A'][id]) {
        SCOPED PyObject *loaded = call_helper(HELPERS_HANDLE, "load_class", "(Ci)", kind, id);
        if (!loaded)
            return NULL;
        is_loaded[kind - 'A'][id] = true;
    }
    return Py_NewRef(classes[kind - 'A'][id] ? classes[kind - 'A'][id] : handle_class);
}

/* The lock reports an attempt to take it twice, as by a generator that reads its own reader. */
static bool add_lock(handle *self)
{
    pthread_mutexattr_t attributes;
    self->lock = PyMem_Malloc(sizeof *self->lock);
    if (!self->lock)
        return false;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ERRORCHECK);
    pthread_mutex_init(self->lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
    return true;
}

static PyObject *new_handle(handle_kind kind, void *pointer)
{
    SCOPED PyObject *class = class_for(kind, pointer);
    handle *self = class ? (handle *)PyType_GenericAlloc((PyTypeObject *)class, 0) : NULL;
    if (!self) {
        release_pointer(kind, pointer);
        return NULL;
    }
    self->kind = kind;
    self->pointer = pointer;
    if (needs_lock(kind) && !add_lock(self)) {
        Py_DECREF((PyObject *)self);
        return PyErr_NoMemory();
    }
    return (PyObject *)self;
}

static PyObject *new_type(nock_type *type)
{
    nock_type_id id = nock_type_get_id(type);
    if (id == NOCK_TYPE_EXTENSION)
        return call_helper(HELPERS_EXTENSION, "resolve", "(N)", new_handle(KIND_TYPE, type));
    if (type != nock_type_simple(id))
        return new_handle(KIND_TYPE, type);
    if (!simple_types[id])
        replace_object(&simple_types[id], new_handle(KIND_TYPE, type));
    return Py_XNewRef(simple_types[id]);
}

PyObject *give(handle_kind kind, nock_status status, void *pointer, const nock_error *err)
{
    if (status != NOCK_OK)
        return raise_error(err);
    if (!pointer)
        Py_RETURN_NONE;
    if (kind == KIND_DATUM)
        kind = datum_kinds[nock_datum_get_kind(pointer)];
    return kind == KIND_TYPE ? new_type(pointer) : new_handle(kind, pointer);
}

PyObject *share(handle_kind kind, const void *pointer)
{
    return give(kind, NOCK_OK, retain_pointer(kind, pointer), NULL);
}

PyObject *share_once(handle *owner, handle_kind kind, const void *pointer)
{
    if (!owner->kept)
        replace_object(&owner->kept, share(kind, pointer));
    return Py_XNewRef(owner->kept);
}

/* An id of -1 stands for all. */
FUNCTION(register_class)
{
    const char *kind;
    int64_t id;
    PyObject *class;
    if (!unpack(args, count, "sio", &kind, &id, &class))
        return NULL;
    if (!kind || kind[0] < 'A' || kind[0] > 'Z' || id < -1 || id >= TYPE_ID_COUNT ||
        !PyType_Check(class) ||
        !PyType_IsSubtype((PyTypeObject *)class, (PyTypeObject *)handle_class))
        return PyErr_Format(PyExc_TypeError, "cannot register %R", class);
    for (int64_t i = 0; i < TYPE_ID_COUNT; i++) {
        if (id != i && id != -1)
            continue;
        PyObject *earlier = classes[kind[0] - 'A'][i];
        classes[kind[0] - 'A'][i] = Py_NewRef(class);
        Py_XDECREF(earlier);
    }
    Py_RETURN_NONE;
}

bool adopt(PyObject *target, const nock_type *type)
{
    if (!PyObject_TypeCheck(target, (PyTypeObject *)handle_class) || ((handle *)target)->pointer) {
        PyErr_SetString(PyExc_TypeError, "the type is already initialised");
        return false;
    }
    ((handle *)target)->kind = KIND_TYPE;
    ((handle *)target)->pointer = nock_type_retain(type);
    return true;
}

PyMethodDef handle_functions[] = {ENTRY(register_class), {0}};

int add_handle_classes(PyObject *module)
{
    static PyMemberDef members[] = {
        {"__weaklistoffset__", T_PYSSIZET, offsetof(handle, weak_references), READONLY, NULL},
        {0},
    };
    static PyType_Slot slots[] = {{Py_tp_dealloc, handle_dealloc}, {Py_tp_members, members}, {0}};
    static PyType_Spec spec = {"nock._core.Handle", sizeof(handle), 0, Py_TPFLAGS_BASETYPE, slots};

    handle_class = PyType_FromSpec(&spec);
    if (!handle_class || PyModule_AddObjectRef(module, "Handle", handle_class) < 0)
        return -1;
    return add_base_classes(module, handle_class);
}
