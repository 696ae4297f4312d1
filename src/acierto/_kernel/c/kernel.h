/* The counting loops. Each has a twin with the same signature in fallback.py. */
#ifndef ACIERTO_KERNEL_H
#define ACIERTO_KERNEL_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* A column may be unaligned, so every read goes through memcpy, which compiles to one load. */
#define LOAD(target, address) memcpy(&(target), (address), sizeof(target))

/* Converters for the "O&" format. Each fills a Py_buffer, or leaves it zeroed for None. */
int as_column(PyObject *object, void *view); /* one dimension, any stride, read only */
int as_output(PyObject *object, void *view); /* contiguous, aligned and writable */

static inline Py_ssize_t length_of(const Py_buffer *view) {
    return view->obj ? view->len / view->itemsize : 0;
}

/* Sets ValueError unless the buffers are as the caller promised. */
int require(int promise_kept);

PyObject *count_pairs(PyObject *module, PyObject *args);
PyObject *split_values(PyObject *module, PyObject *args);
PyObject *merge_runs(PyObject *module, PyObject *args);
PyObject *rank_entries(PyObject *module, PyObject *args);
PyObject *roc_area(PyObject *module, PyObject *args);
PyObject *code_bytes(PyObject *module, PyObject *args);
PyObject *code_objects(PyObject *module, PyObject *args);

#endif
