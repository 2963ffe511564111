/* The module itself, the settings of the process, and calls back into the package. */
#include "values.h"

#include <nock/context.h>
#include <nock/version.h>

PyObject *call_helper(helper_module where, const char *name, const char *format, ...)
{
    static const char *const names[] = {"nock.dbapi._errors", "nock._errors", "nock._extension",
                                        "nock._handle",       "nock._times",  "nock._values"};
    static PyObject *modules[sizeof names / sizeof names[0]];
    va_list rest;

    va_start(rest, format);
    SCOPED PyObject *arguments = Py_VaBuildValue(format, rest);
    va_end(rest);
    if (!arguments)
        return NULL;
    if (!modules[where])
        modules[where] = PyImport_ImportModule(names[where]);
    if (!modules[where])
        return NULL;
    SCOPED PyObject *function = PyObject_GetAttrString(modules[where], name);
    return function ? PyObject_CallObject(function, arguments) : NULL;
}

bool append_new(PyObject *list, PyObject *item)
{
    bool appended = item && PyList_Append(list, item) == 0;
    Py_XDECREF(item);
    return appended;
}

FUNCTION(simd_level)
{
    return unpack(args, count, "") ? PyUnicode_FromString(nock_simd_level()) : NULL;
}

FUNCTION(threads)
{
    return unpack(args, count, "") ? PyLong_FromLongLong(nock_context_threads(NULL)) : NULL;
}

FUNCTION(trim_memory)
{
    nock_memory_trim();
    return unpack(args, count, "") ? Py_NewRef(Py_None) : NULL;
}

static PyMethodDef setting_functions[] = {
    ENTRY(trim_memory),
    ENTRY(simd_level),
    ENTRY(threads),
    {0},
};

static struct PyModuleDef definition = {
    .m_base = PyModuleDef_HEAD_INIT,
    .m_name = "nock._core",
    .m_doc = "The C library, as functions on handles. Use the package instead.",
    .m_size = -1,
    .m_methods = setting_functions,
};

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void)
{
    static PyMethodDef *const tables[] = {
        array_functions,     buffer_functions,      capsule_functions, compute_functions,
        extension_functions, from_python_functions, gil_functions,     grouping_functions,
        handle_functions,    infer_functions,       inspect_functions, io_functions,
        kernel_functions,    schema_functions,      stream_functions,  table_functions,
        ndarray_functions,   to_python_functions,   type_functions,    file_functions,
        adbc_functions,      sip_hash_functions,
    };

    SCOPED PyObject *module = PyModule_Create(&definition);
    if (!module)
        return NULL;
    for (size_t i = 0; i < sizeof tables / sizeof tables[0]; i++) {
        if (PyModule_AddFunctions(module, tables[i]) < 0)
            return NULL;
    }
    if (add_handle_classes(module) < 0 || add_interrupt_functions(module) < 0 ||
        add_interval_classes(module) < 0 ||
        PyModule_AddStringConstant(module, "version", nock_version()) < 0)
        return NULL;
    return Py_NewRef(module);
}
