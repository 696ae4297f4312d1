/* The module, and the buffers that its functions take. */
#include "kernel.h"

static int acquire(PyObject *object, Py_buffer *view, int flags) {
    if (object == NULL) { /* a later argument failed */
        PyBuffer_Release(view);
        return 1;
    }
    memset(view, 0, sizeof *view);
    if (object == Py_None) return 1;
    if (PyObject_GetBuffer(object, view, flags) < 0) return 0;
    int usable = view->itemsize > 0 && view->ndim == 1;
    if (usable && (flags & PyBUF_WRITABLE) && view->len)
        usable = (uintptr_t)view->buf % (uintptr_t)view->itemsize == 0;
    if (require(usable)) return Py_CLEANUP_SUPPORTED;
    PyBuffer_Release(view);
    return 0;
}

int as_column(PyObject *object, void *view) { return acquire(object, view, PyBUF_STRIDES); }

int as_output(PyObject *object, void *view) {
    return acquire(object, view, PyBUF_C_CONTIGUOUS | PyBUF_WRITABLE);
}

int require(int promise_kept) {
    if (!promise_kept) PyErr_SetString(PyExc_ValueError, "a buffer has the wrong size or type");
    return promise_kept;
}

static PyMethodDef functions[] = {
    {"count_pairs", count_pairs, METH_VARARGS, NULL},
    {"split_values", split_values, METH_VARARGS, NULL},
    {"merge_runs", merge_runs, METH_VARARGS, NULL},
    {"rank_entries", rank_entries, METH_VARARGS, NULL},
    {"roc_area", roc_area, METH_VARARGS, NULL},
    {"code_bytes", code_bytes, METH_VARARGS, NULL},
    {"code_objects", code_objects, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef module = {
    PyModuleDef_HEAD_INIT, .m_name = "_native", .m_methods = functions,
};

PyMODINIT_FUNC PyInit__native(void) { return PyModuleDef_Init(&module); }
