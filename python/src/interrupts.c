/* Ctrl-C during work that runs without the GIL.
 *
 * The main thread works in the default context and all others in a second one. While the main
 * thread is in the library, a handler in front of Python's cancels the default context. It is put
 * there for each call, because Python and other libraries replace handlers at any time. */
#include "module.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

static nock_context *background;
static unsigned long main_thread;
static PyObject *get_handler, *default_handler;

/* Used by the main thread only, and by the handler while it is installed. */
static struct sigaction earlier;
static bool is_watching;
static const foreign_work *_Atomic foreign;
static atomic_int cancelling;

static void on_interrupt(int number)
{
    cancelling++;
    const foreign_work *work = foreign;
    if (work)
        work->cancel(work->state);
    cancelling--;
    nock_context_set_cancelled(NULL, true);
    PyErr_SetInterruptEx(number);
}

static bool is_main_thread(void)
{
    return (unsigned long)pthread_self() == main_thread;
}

nock_context *thread_context(void)
{
    return is_main_thread() ? NULL : background;
}

/* A program with a handler of its own may want the work to finish. */
static bool interrupt_raises(void)
{
    if (PyErr_Occurred() || !get_handler)
        return false;
    SCOPED PyObject *number = PyLong_FromLong(SIGINT);
    SCOPED PyObject *handler = PyObject_CallFunctionObjArgs(get_handler, number, NULL);
    if (!handler)
        PyErr_Clear();
    return handler == default_handler;
}

bool watch_interrupts(void)
{
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_ONSTACK};
    if (!is_main_thread() || is_watching || !interrupt_raises())
        return false;
    sigemptyset(&action.sa_mask);
    is_watching = sigaction(SIGINT, &action, &earlier) == 0;
    return is_watching;
}

void stop_watching(void)
{
    struct sigaction current;
    sigaction(SIGINT, &earlier, &current);
    if (current.sa_handler != on_interrupt) /* a callback has set its own since */
        sigaction(SIGINT, &current, NULL);
    nock_context_set_cancelled(NULL, false);
    is_watching = false;
}

/* The handler may be running on another thread. */
const foreign_work *watch_foreign_work(const foreign_work *work)
{
    const foreign_work *outer = is_main_thread() ? atomic_exchange(&foreign, work) : NULL;
    while (cancelling > 0)
        sched_yield();
    return outer;
}

/* In a forked child, another thread may have been in the library. */
void become_main_thread(void)
{
    if (is_watching && !is_main_thread())
        stop_watching();
    main_thread = (unsigned long)pthread_self();
}

/* The main thread's identifier, `signal.getsignal` and `signal.default_int_handler`. */
FUNCTION(set_up_interrupts)
{
    PyObject *thread, *getter, *handler;
    if (!unpack(args, count, "ooo", &thread, &getter, &handler))
        return NULL;
    main_thread = PyLong_AsUnsignedLong(thread);
    if (PyErr_Occurred())
        return NULL;
    get_handler = Py_NewRef(getter);
    default_handler = Py_NewRef(handler);
    Py_RETURN_NONE;
}

FUNCTION(set_threads)
{
    int64_t number;
    if (!unpack(args, count, "i", &number))
        return NULL;
    nock_context_set_threads(NULL, number);
    nock_context_set_threads(background, number);
    Py_RETURN_NONE;
}

FUNCTION(set_limit)
{
    const char *name;
    int64_t value;
    nock_error err;
    if (!unpack(args, count, "si", &name, &value))
        return NULL;
    if (nock_context_set_limit(NULL, name, value, &err) != NOCK_OK ||
        nock_context_set_limit(background, name, value, &err) != NOCK_OK)
        return raise_error(&err);
    Py_RETURN_NONE;
}

FUNCTION(bytes_in_use)
{
    int64_t bytes = nock_context_bytes_in_use(NULL) + nock_context_bytes_in_use(background);
    return unpack(args, count, "") ? PyLong_FromLongLong(bytes) : NULL;
}

int add_interrupt_functions(PyObject *module)
{
    static PyMethodDef functions[] = {
        ENTRY(set_up_interrupts), ENTRY(set_threads), ENTRY(set_limit), ENTRY(bytes_in_use), {0}};
    nock_error err;
    if (!background && nock_context_create(NULL, NULL, NULL, &background, &err) != NOCK_OK) {
        PyErr_SetString(PyExc_ImportError, err.message);
        return -1;
    }
    return PyModule_AddFunctions(module, functions);
}
