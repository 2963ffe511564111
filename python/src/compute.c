/* Calling functions, and what the registry says of them. */
#include "module.h"

#include <nock/compute.h>

#define FEW_ARGUMENTS 8

/* Retains each argument, or makes a scalar of it. Returns how many it did before one was neither.
 */
static int64_t take_arguments(PyObject *tuple, nock_datum **list, int64_t *most_rows)
{
    int64_t taken = 0;
    for (; taken < Py_SIZE(tuple); taken++) {
        PyObject *item = PyTuple_GetItem(tuple, taken);
        nock_datum *datum = pointer_of(item, KIND_DATUM);
        list[taken] = datum ? nock_datum_retain(datum) : nock_scalar_datum(scalar_of_plain(item));
        if (!list[taken])
            break;
        *most_rows = Py_MAX(*most_rows, nock_datum_length(list[taken]));
    }
    return taken;
}

/* Returns NotImplemented if an argument is neither a datum nor a plain value, so that only then
 * does the package spend time on converting the arguments. */
FUNCTION(call)
{
    PyObject *name, *tuple;
    SCOPED_OPTIONS nock_options *options = NULL;
    nock_datum *few[FEW_ARGUMENTS], *out = NULL;
    nock_error err;
    nock_status status = NOCK_OK;
    if (!unpack(args, count, "oop", &name, &tuple, &options))
        return NULL;
    const char *function = text_of(name);
    int64_t size = function ? PyTuple_Size(tuple) : -1;
    if (size < 0)
        return NULL;
    nock_datum **list = size <= FEW_ARGUMENTS ? few : PyMem_Calloc(size, sizeof(nock_datum *));
    if (!list)
        return PyErr_NoMemory();

    int64_t rows = size == 0 ? MANY_ROWS : 0;
    int64_t taken = take_arguments(tuple, list, &rows);
    if (taken == size)
        WITHOUT_GIL_FOR(rows, status = nock_function_call(thread_context(), function, list, size,
                                                          options, &out, &err));
    for (int64_t i = 0; i < taken; i++)
        nock_datum_release(list[i]);
    if (list != few)
        PyMem_Free(list);

    if (taken < size)
        Py_RETURN_NOTIMPLEMENTED;
    if (status == NOCK_ERROR_TYPE)
        return raise_as("NoKernelError", &err);
    return give(KIND_DATUM, status, out, &err);
}

FUNCTION(function_names)
{
    const nock_entry *entry;
    if (!unpack(args, count, ""))
        return NULL;
    SCOPED PyObject *names = PyList_New(0);
    for (int64_t i = 0; names && (entry = nock_registry_entry(NOCK_ENTRY_FUNCTION, i)); i++) {
        if (!append_new(names, PyUnicode_FromString(nock_entry_name(entry))))
            return NULL;
    }
    return Py_XNewRef(names);
}

static PyObject *default_of(const nock_option *option)
{
    const char *text = nock_option_default(option);
    if (!text)
        Py_RETURN_NONE;
    switch (nock_option_get_type(option)) {
    case NOCK_OPTION_BOOL:
        return PyBool_FromLong(strcmp(text, "true") == 0);
    case NOCK_OPTION_INT64:
        return PyLong_FromString(text, NULL, 10);
    case NOCK_OPTION_FLOAT64:
        return PyObject_CallFunction((PyObject *)&PyFloat_Type, "s", text);
    case NOCK_OPTION_STRING:
    case NOCK_OPTION_CHOICE:
    case NOCK_OPTION_BYTES:
    case NOCK_OPTION_TYPE:
    case NOCK_OPTION_DATUM:
        break;
    }
    return PyUnicode_FromString(text);
}

static PyObject *describe_option(const nock_option *option)
{
    const char *choice;
    SCOPED PyObject *choices = PyList_New(0);
    for (int64_t i = 0; choices && (choice = nock_option_choice(option, i)); i++) {
        if (!append_new(choices, PyUnicode_FromString(choice)))
            return NULL;
    }
    return Py_BuildValue("(sNzOiN)", nock_option_name(option), default_of(option),
                         nock_option_doc(option), choices, (int)nock_option_get_type(option),
                         PyBool_FromLong(nock_option_is_required(option)));
}

/* (doc, kind, arity, is variadic, [(name, default, doc, choices, type, is required), ...]) */
FUNCTION(describe_function)
{
    PyObject *name;
    const nock_entry *entry;
    const nock_option *option;
    nock_error err;
    if (!unpack(args, count, "o", &name) || !text_of(name))
        return NULL;
    if (nock_registry_find(NOCK_ENTRY_FUNCTION, text_of(name), &entry, &err) != NOCK_OK)
        return raise_error(&err);

    SCOPED PyObject *options = PyList_New(0);
    for (int64_t i = 0; options && (option = nock_entry_option(entry, i)); i++) {
        if (!append_new(options, describe_option(option)))
            return NULL;
    }
    return Py_BuildValue("(siLNO)", nock_entry_doc(entry), (int)nock_function_get_kind(entry),
                         (long long)nock_function_arity(entry),
                         PyBool_FromLong(nock_function_is_variadic(entry)), options);
}

PyMethodDef compute_functions[] = {
    ENTRY(call), ENTRY(function_names), ENTRY(describe_function), {0}};
