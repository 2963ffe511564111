/* What every file of nock._core shares: handles, arguments, errors and the GIL.
 *
 * The module is a flat set of functions on handles. The classes that users see are Python
 * subclasses of the handle, which the package registers so that results are born with them. */
#ifndef NOCK_PYTHON_MODULE_H
#define NOCK_PYTHON_MODULE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <nock/buffer.h>
#include <nock/context.h>
#include <nock/datum.h>
#include <nock/options.h>
#include <nock/reader.h>
#include <nock/scalar.h>

#include <pthread.h>
#include <string.h>

#define TYPE_ID_COUNT (NOCK_TYPE_EXTENSION + 1)
#define ALWAYS_INLINE inline __attribute__((always_inline))

/* A function of the module, and its row in a file's table. */
#define FUNCTION(name)                                                                             \
    static PyObject *name(PyObject *module __attribute__((unused)), PyObject *const *args,         \
                          Py_ssize_t count)
#define ENTRY(name)                                                                                \
    {                                                                                              \
#name, (PyCFunction)(void (*)(void))name, METH_FASTCALL, NULL                              \
    }

extern PyMethodDef array_functions[], buffer_functions[], capsule_functions[], compute_functions[],
    extension_functions[], from_python_functions[], gil_functions[], grouping_functions[],
    handle_functions[], infer_functions[], inspect_functions[], io_functions[], kernel_functions[],
    schema_functions[], stream_functions[], table_functions[], to_python_functions[],
    type_functions[];

extern PyMethodDef adbc_functions[];
extern PyMethodDef ndarray_functions[], sip_hash_functions[];
extern PyMethodDef file_functions[];

/* Variables that give up what they own at the end of their scope. */
#define SCOPED __attribute__((cleanup(drop_object)))
#define SCOPED_VIEW __attribute__((cleanup(PyBuffer_Release)))
#define SCOPED_OPTIONS __attribute__((cleanup(drop_options)))

static inline void drop_object(PyObject **object)
{
    Py_XDECREF(*object);
}

/* Stores a new reference, or NULL, and gives up the one that was there. */
static inline void replace_object(PyObject **place, PyObject *object)
{
    PyObject *earlier = *place;
    *place = object;
    Py_XDECREF(earlier);
}

static inline void drop_options(nock_options **options)
{
    nock_options_release(*options);
}

/* --- handle.c --- */

/* Each kind is also its letter in the signatures of `unpack`. */
typedef enum handle_kind {
    KIND_TYPE = 'T',
    KIND_FIELD = 'F',
    KIND_SCHEMA = 'S',
    KIND_BUFFER = 'U',
    KIND_SCALAR = 'V',
    KIND_ARRAY = 'A',
    KIND_CHUNKED = 'C',
    KIND_BATCH = 'B',
    KIND_TABLE = 'L',
    KIND_DATUM = 'D',  /* any of the five above */
    KIND_COLUMN = 'K', /* an array or a chunked array */
    KIND_STATISTICS = 'X',
    KIND_INPUT = 'I',
    KIND_OUTPUT = 'O',
    KIND_READER = 'R',
    KIND_WRITER = 'W',
    KIND_PARQUET_FILE = 'Q',
    KIND_IPC_FILE = 'P'
} handle_kind;

typedef struct handle {
    PyObject_HEAD
    void *pointer;
    pthread_mutex_t *lock; /* for the kinds that belong to one thread at a time */
    PyObject *weak_references;
    PyObject *kept; /* a column's type, a table's schema, a schema's type or a type's names */
    handle_kind kind;
    uint8_t lookups; /* of a field by its name */
    bool is_mutable; /* of a buffer */
} handle;

int add_handle_classes(PyObject *module);
int add_base_classes(PyObject *module, PyObject *parent);

/* What `object` holds if it is a handle of this kind, otherwise NULL. Raises nothing. */
void *pointer_of(PyObject *object, handle_kind kind);

/* Releases it without the GIL if need be, and keeps any exception that is set. */
void release_pointer(handle_kind kind, void *pointer);

/* Wraps the owned result of a call, or raises its error. A NULL pointer becomes None. */
PyObject *give(handle_kind kind, nock_status status, void *pointer, const nock_error *err);

/* Wraps a borrowed pointer to anything immutable. */
PyObject *share(handle_kind kind, const void *pointer);

/* The same, for a pointer that belongs to `owner`, which keeps the result for the next call. */
PyObject *share_once(handle *owner, handle_kind kind, const void *pointer);

/* Makes a handle that Python created, and that is still empty, hold a type. */
bool adopt(PyObject *target, const nock_type *type);

/* An array counts as a column of one chunk. */
static inline int64_t column_chunk_count(const nock_datum *column)
{
    return nock_datum_chunked(column) ? nock_chunked_chunk_count(nock_datum_chunked(column)) : 1;
}

static inline nock_array *column_chunk(const nock_datum *column, int64_t index)
{
    nock_chunked *chunked = nock_datum_chunked(column);
    return chunked ? nock_chunked_chunk(chunked, index) : nock_datum_array(column);
}

/* --- arguments.c --- */

/* Reads a function's arguments, all borrowed, as `signature` says, or raises:
 *
 *   a kind's letter  the pointer; for a reader, writer or IPC file, the handle itself
 *   i  int64_t       b  bool      s  const char *, NULL for None      o  PyObject *
 *   p  nock_options *, from a dict or None, and owned by the caller even on failure */
bool unpack(PyObject *const *args, Py_ssize_t count, const char *signature, ...);

bool unpack_handle(PyObject *object, handle_kind kind, void *out);

/* A bytes object with the pointers of a tuple of handles, valid while the tuple lives. Only buffers
 * may be None. */
PyObject *pointers_of(PyObject *tuple, handle_kind kind, int64_t *count);
#define POINTERS(bytes) ((void *)PyBytes_AsString(bytes))

/* The UTF-8 of a str that has no NUL in it. */
const char *text_of(PyObject *object);

/* --- errors.c --- */

/* Raises the exception that stands for `err`, and returns NULL. */
PyObject *raise_error(const nock_error *err);
PyObject *none_or_raise(nock_status status, const nock_error *err);

/* The same with a class of nock._errors, and with a new reference to an exception or NULL. */
PyObject *raise_as(const char *class_name, const nock_error *err);
PyObject *raise_new(PyObject *exception);

/* In a callback: turns the raised exception into `err`. If that error comes back to raise_error,
 * the exception itself is raised again. */
nock_status catch_exception(nock_error *err);

/* Raises the exception of a callback again, if `message` tells of it. */
bool raise_caught(const char *message);

/* --- module.c --- */

typedef enum helper_module {
    HELPERS_DBAPI,
    HELPERS_ERRORS,
    HELPERS_EXTENSION,
    HELPERS_HANDLE,
    HELPERS_TIMES,
    HELPERS_VALUES
} helper_module;

/* Calls a function of the package with the tuple that Py_BuildValue makes of `format`. */
PyObject *call_helper(helper_module where, const char *name, const char *format, ...);

/* Appends a new reference, which may be NULL after an error, to a list. */
bool append_new(PyObject *list, PyObject *item);

/* --- interrupts.c --- */

int add_interrupt_functions(PyObject *module);

/* The context for work on this thread, so that Ctrl-C stops only the main thread's. */
nock_context *thread_context(void);

/* If the first returns true, Ctrl-C cancels the main thread's work until the second. */
bool watch_interrupts(void);
void stop_watching(void);
void become_main_thread(void);

/* Work of another library that Ctrl-C must stop too. `cancel` runs in the signal handler. */
typedef struct foreign_work {
    void (*cancel)(void *state);
    void *state;
} foreign_work;

/* Returns the work that it replaces, which the caller puts back. Either may be NULL. */
const foreign_work *watch_foreign_work(const foreign_work *work);

/* --- gil.c --- */

/* Watching for Ctrl-C takes two system calls, which work on few rows is spared. */
#define MANY_ROWS 4096
#define WITHOUT_GIL(statement) WITHOUT_GIL_FOR(MANY_ROWS, statement)
#define WITHOUT_GIL_FOR(rows, statement)                                                           \
    do {                                                                                           \
        bool is_watched = (rows) >= MANY_ROWS && watch_interrupts();                               \
        PyThreadState *thread = PyEval_SaveThread();                                               \
        statement;                                                                                 \
        PyEval_RestoreThread(thread);                                                              \
        if (is_watched)                                                                            \
            stop_watching();                                                                       \
    } while (0)

/* Whether the interpreter is ending on another thread. */
bool is_shut_out(void);

/* Py_DECREF, on any thread and at any time. */
void release_object(void *object);

/* Runs `call` on any thread with the GIL held, and turns its exception into an error. */
nock_status with_gil(bool (*call)(void *state), void *state, nock_error *err);

/* --- arrays.c, types.c, buffers.c, streams.c --- */

/* A negative row counts from the end. */
PyObject *scalar_of_row(const nock_datum *column, int64_t row);
PyObject *slice_of_rows(const nock_datum *datum, int64_t offset, int64_t length);

/* For an exact bool, int, float or str that fits the usual type; otherwise NULL, with no error. */
nock_scalar *scalar_of_plain(PyObject *value);

/* The position of the one field with this name, -1 if there is no such field, or -2 on error. */
int64_t position_of_name(handle *type, PyObject *name);

PyObject *type_to_text(const nock_type *type);
PyObject *field_names(const nock_type *type);

int buffer_get(PyObject *self, Py_buffer *view, int flags);

/* Raises the input's notices as warnings, and passes on `result`. */
PyObject *with_notices(const nock_input *input, PyObject *result);

/* A reader that takes its batches from a handle, in turn with the handle's other users. */
nock_status reader_share(handle *reader, nock_reader **out, nock_error *err);

#endif
