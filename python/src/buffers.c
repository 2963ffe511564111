/* Buffers over Python's memory, and Python's views of buffers. */
#include "module.h"

#include <nock/buffer.h>

int buffer_get(PyObject *self, Py_buffer *view, int flags)
{
    nock_buffer *buffer = pointer_of(self, KIND_BUFFER);
    if (!buffer) {
        view->obj = NULL;
        PyErr_SetString(PyExc_BufferError, "the buffer is not initialised");
        return -1;
    }
    const void *data = nock_buffer_size(buffer) ? (const void *)nock_buffer_data(buffer) : "";
    return PyBuffer_FillInfo(view, self, (void *)data, nock_buffer_size(buffer),
                             !((handle *)self)->is_mutable, flags);
}

static PyObject *with_mutability(PyObject *buffer, bool is_mutable)
{
    if (buffer)
        ((handle *)buffer)->is_mutable = is_mutable;
    return buffer;
}

FUNCTION(buffer_allocate)
{
    int64_t size;
    uint8_t *data;
    nock_buffer *out;
    nock_error err;
    if (!unpack(args, count, "i", &size))
        return NULL;
    nock_status status = nock_buffer_allocate(NULL, size, &data, &out, &err);
    return with_mutability(give(KIND_BUFFER, status, out, &err), true);
}

/* The buffer keeps a memoryview of its own, which pins the exporter's memory. */
FUNCTION(buffer_wrap)
{
    PyObject *object;
    Py_buffer view;
    nock_buffer *out;
    nock_error err;
    if (!unpack(args, count, "o", &object))
        return NULL;
    SCOPED PyObject *owner = PyMemoryView_FromObject(object);
    if (!owner || PyObject_GetBuffer(owner, &view, PyBUF_ANY_CONTIGUOUS) < 0)
        return NULL;
    nock_status status =
        nock_buffer_wrap(NULL, view.buf, view.len, release_object, Py_NewRef(owner), &out, &err);
    PyBuffer_Release(&view);
    return give(KIND_BUFFER, status, out, &err);
}

FUNCTION(buffer_slice)
{
    nock_buffer *buffer, *out;
    int64_t offset, size;
    nock_error err;
    if (!unpack(args, count, "Uii", &buffer, &offset, &size))
        return NULL;
    nock_status status = nock_buffer_slice(NULL, buffer, offset, size, &out, &err);
    return with_mutability(give(KIND_BUFFER, status, out, &err), ((handle *)args[0])->is_mutable);
}

/* The values of a fixed-width array's own rows. */
FUNCTION(array_values)
{
    nock_array *array;
    nock_buffer *whole, *out;
    nock_error err;
    if (!unpack(args, count, "A", &array))
        return NULL;
    nock_span span = nock_array_span(array);
    if (span.layout != NOCK_LAYOUT_FIXED)
        return PyErr_Format(PyExc_TypeError, "expected fixed-width values");
    if (span.length == 0 || span.width == 0)
        return PyBytes_FromStringAndSize(NULL, 0);
    if (nock_array_buffer(NULL, array, 1, &whole, &err) != NOCK_OK)
        return raise_error(&err);
    if (span.offset == 0 && nock_buffer_size(whole) == span.length * span.width)
        return give(KIND_BUFFER, NOCK_OK, whole, &err);
    nock_status status = nock_buffer_slice(NULL, whole, span.offset * span.width,
                                           span.length * span.width, &out, &err);
    nock_buffer_release(whole);
    return give(KIND_BUFFER, status, out, &err);
}

FUNCTION(buffer_address)
{
    nock_buffer *buffer;
    if (!unpack(args, count, "U", &buffer))
        return NULL;
    return PyLong_FromVoidPtr((void *)nock_buffer_data(buffer));
}

FUNCTION(buffer_size)
{
    nock_buffer *buffer;
    return unpack(args, count, "U", &buffer) ? PyLong_FromLongLong(nock_buffer_size(buffer)) : NULL;
}

PyMethodDef buffer_functions[] = {
    ENTRY(buffer_allocate),
    ENTRY(array_values),
    ENTRY(buffer_wrap),
    ENTRY(buffer_slice),
    ENTRY(buffer_address),
    ENTRY(buffer_size),
    {0},
};
