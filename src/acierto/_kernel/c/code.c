/* Numbering the distinct values of a column by hashing, in order of first appearance. */
#include "kernel.h"

static inline uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32;
}

static inline uint64_t word_at(const char *item, Py_ssize_t offset, Py_ssize_t width) {
    uint64_t word = 0;
    if (width >= 8) /* the last word overlaps the one before it */
        LOAD(word, item + (offset + 8 <= width ? offset : width - 8));
    else
        for (Py_ssize_t i = 0; i < width; i++) word = word << 8 | (unsigned char)item[i];
    return word;
}

static inline uint64_t hash_of(const char *item, Py_ssize_t width) {
    uint64_t hash = 0;
    for (Py_ssize_t offset = 0; offset < width; offset += 8)
        hash = mix(hash, word_at(item, offset, width));
    return mix(hash, 0);
}

static inline int same(const char *a, const char *b, Py_ssize_t width) {
    uint64_t difference = 0;
    for (Py_ssize_t offset = 0; offset < width; offset += 8)
        difference |= word_at(a, offset, width) ^ word_at(b, offset, width);
    return difference == 0;
}

typedef struct {
    const char *item; /* NULL while the slot is free */
    uint32_t hash;
    int32_t code;
} Slot;

static Slot *grown(Slot *slots, size_t size) {
    Slot *larger = calloc(4 * size, sizeof *larger);
    for (size_t i = 0; larger && i < size; i++) {
        if (!slots[i].item) continue;
        size_t place = slots[i].hash & (4 * size - 1);
        while (larger[place].item) place = (place + 1) & (4 * size - 1);
        larger[place] = slots[i];
    }
    free(slots);
    return larger;
}

/* Returns the number of distinct items, or -1 when memory runs out. */
static Py_ssize_t number_items(const Py_buffer *column, int32_t *codes, int64_t *firsts) {
    const Py_ssize_t length = length_of(column), width = column->itemsize;
    size_t size = 1024;
    int32_t distinct = 0;
    Slot *slots = calloc(size, sizeof *slots);
    for (Py_ssize_t row = 0; slots && row < length; row++) {
        const char *item = (const char *)column->buf + row * column->strides[0];
        const uint32_t hash = (uint32_t)hash_of(item, width);
        Slot *slot = &slots[hash & (size - 1)];
        while (slot->item && !(slot->hash == hash && same(slot->item, item, width)))
            slot = slot + 1 == slots + size ? slots : slot + 1;
        if (!slot->item) {
            *slot = (Slot){item, hash, distinct};
            firsts[distinct++] = row;
        }
        codes[row] = slot->code;
        if ((size_t)distinct * 2 > size) {
            slots = distinct < INT32_MAX / 2 ? grown(slots, size) : (free(slots), NULL);
            size *= 4;
        }
    }
    const Py_ssize_t found = slots ? distinct : -1;
    free(slots);
    return found;
}

PyObject *code_bytes(PyObject *Py_UNUSED(module), PyObject *args) {
    Py_buffer column, codes, firsts;
    if (!PyArg_ParseTuple(args, "O&O&O&", as_column, &column, as_output, &codes, as_output, &firsts))
        return NULL;
    const Py_ssize_t length = length_of(&column);
    PyObject *result = NULL;
    if (require(codes.itemsize == 4 && firsts.itemsize == 8 && length_of(&codes) == length &&
                length_of(&firsts) == length)) {
        PyThreadState *state = PyEval_SaveThread();
        const Py_ssize_t distinct = number_items(&column, codes.buf, firsts.buf);
        PyEval_RestoreThread(state);
        result = distinct < 0 ? PyErr_NoMemory() : PyLong_FromSsize_t(distinct);
    }
    PyBuffer_Release(&column);
    PyBuffer_Release(&codes);
    PyBuffer_Release(&firsts);
    return result;
}

/* The item's code in `index`, where it is entered if new; -1 with an exception set on failure. */
static long look_up(PyObject *index, PyObject *item) {
    PyObject *code = PyDict_GetItemWithError(index, item);
    if (code) return PyLong_AsLong(code);
    if (PyErr_Occurred()) return -1;
    const long next = (long)PyDict_Size(index);
    code = PyLong_FromLong(next);
    const int failed = !code || PyDict_SetItem(index, item, code) < 0;
    Py_XDECREF(code);
    return failed ? -1 : next;
}

/* Rows mostly share a few objects, so an address seen lately needs no dictionary. */
enum { RECENT = 512 };

static int number_objects(PyObject *list, const Py_buffer *array, Py_buffer *out, PyObject *index) {
    PyObject *recent[RECENT] = {0}; /* owned, so that no address is reused meanwhile */
    int32_t recent_codes[RECENT], *codes = out->buf;
    const Py_ssize_t length = length_of(out);
    Py_ssize_t row = 0;
    for (; row < length; row++) {
        PyObject *item;
        if (list) {
            if (!(item = PyList_GetItem(list, row))) break;
        } else {
            LOAD(item, (const char *)array->buf + row * array->strides[0]);
            if (!item) item = Py_None;
        }
        const size_t place = mix(0, (uintptr_t)item) % RECENT;
        if (recent[place] != item) {
            PyObject *evicted = recent[place];
            recent[place] = Py_NewRef(item);
            Py_XDECREF(evicted);
            if ((recent_codes[place] = (int32_t)look_up(index, item)) < 0) break;
        }
        codes[row] = recent_codes[place];
    }
    for (size_t place = 0; place < RECENT; place++) Py_XDECREF(recent[place]);
    return row == length;
}

PyObject *code_objects(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *items, *index;
    Py_buffer codes, array = {0};
    if (!PyArg_ParseTuple(args, "OO&O!", &items, as_output, &codes, &PyDict_Type, &index))
        return NULL;
    PyObject *list = PyList_Check(items) ? items : NULL;
    int done = list || (PyObject_GetBuffer(items, &array, PyBUF_RECORDS_RO) == 0 &&
                        require(array.ndim == 1 && strcmp(array.format, "O") == 0));
    done = done && require(codes.itemsize == 4 &&
                           length_of(&codes) == (list ? PyList_Size(list) : length_of(&array)));
    done = done && number_objects(list, &array, &codes, index);
    PyBuffer_Release(&array);
    PyBuffer_Release(&codes);
    return done ? Py_NewRef(Py_None) : NULL;
}
