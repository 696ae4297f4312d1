/* The area under the ROC curve in one call: read the rows, sort them, and walk up the scores. */
#include <math.h>

#include "kernel.h"

enum { TRUTH, SCORES, WEIGHTS, BUFFERS };
/* Each row takes 32 bytes here. Many plain rows are sorted sooner by class, on two threads. */
enum { MOST_PLAIN_ROWS = 1 << 17, MOST_WEIGHTED_ROWS = 1 << 22 };
enum { FEW = 24, MOST_BUCKETS = 1 << 14 }; /* more buckets would not stay in the cache */

typedef struct {
    double score, mass; /* the mass of a negative row is negated */
} Row;

/* The struct module's code for a column of native numbers, or 0 for any other. */
static char code_of(const Py_buffer *column) {
    const char *format = column->format + (column->format[0] == '=');
    return format[1] ? 0 : format[0];
}

/* Integers are read as signed, which tells 0 and 1 from the rest just as well. */
static inline double number(const Py_buffer *column, char code, Py_ssize_t row) {
    const char *address = (const char *)column->buf + column->strides[0] * row;
#define READ(type) { type value; LOAD(value, address); return (double)value; }
    if (code == 'd') READ(double)
    if (code == 'f') READ(float)
    if (code == '?') return *address != 0;
    if (column->itemsize == 8) READ(int64_t)
    if (column->itemsize == 4) READ(int32_t)
    if (column->itemsize == 2) READ(int16_t)
    READ(int8_t)
#undef READ
}

/* Returns whether every row is valid. */
static int read_rows(const Py_buffer *views, Row *rows, Py_ssize_t count) {
    const Py_buffer truth = views[TRUTH], scores = views[SCORES], weights = views[WEIGHTS];
    const char of_truth = code_of(&truth), of_scores = code_of(&scores);
    int valid = 1;
    for (Py_ssize_t i = 0; i < count; i++) {
        const double side = number(&truth, of_truth, i), score = number(&scores, of_scores, i);
        const double mass = weights.obj ? number(&weights, 'd', i) : 1;
        valid &= (side * (1 - side) == 0) & (score - score == 0) & (mass >= 0);
        rows[i] = (Row){score + 0.0, mass * (2 * side - 1)}; /* -0.0 becomes 0.0 */
    }
    return valid;
}

/* An integer that rises with the score. */
static inline uint64_t key_of(double score) {
    uint64_t bits;
    LOAD(bits, &score);
    return bits >> 63 ? ~bits : bits | UINT64_C(1) << 63;
}

typedef struct {
    double least, scale;
    int by_key;
} Ruler;

static inline double distance(Ruler ruler, double score) {
    return ruler.by_key ? (double)(key_of(score) - key_of(ruler.least)) : score - ruler.least;
}

static inline uint32_t bucket_of(Ruler ruler, double score) {
    return (uint32_t)(distance(ruler, score) * ruler.scale);
}

/* Copies `rows` to `out` so that none is more than FEW places from where sorting would put it.

   Buckets of equal width suit most scores. A crowded one is dealt again by its keys, which takes
   at least four bits off their range each time, however the scores are spread. `rows` is spoiled.
   Returns 0 if memory runs out. */
static int deal(Row *rows, Row *out, Py_ssize_t count, int by_key) {
    double least = rows[0].score, most = least;
    for (Py_ssize_t i = 1; i < count; i++) {
        least = rows[i].score < least ? rows[i].score : least;
        most = rows[i].score > most ? rows[i].score : most;
    }
    if (least == most) {
        memcpy(out, rows, (size_t)count * sizeof *rows);
        return 1;
    }
    const size_t buckets = count < MOST_BUCKETS ? (size_t)count : MOST_BUCKETS;
    Ruler ruler = {least, 0, by_key || !(most - least > 1e-300 && most - least < 1e300)};
    ruler.scale = ((double)buckets - 0.5) / distance(ruler, most);
    uint32_t *cursors = calloc(buckets + 1, sizeof *cursors), fullest = 0;
    if (!cursors) return 0;
    for (Py_ssize_t i = 0; i < count; i++) cursors[bucket_of(ruler, rows[i].score) + 1]++;
    for (size_t b = 1; b <= buckets; b++) {
        fullest = cursors[b] > fullest ? cursors[b] : fullest;
        cursors[b] += cursors[b - 1];
    }
    for (Py_ssize_t i = 0; i < count; i++)
        out[cursors[bucket_of(ruler, rows[i].score)]++] = rows[i];
    int done = 1;
    for (size_t b = 0, start = 0; done && fullest > FEW && b < buckets; start = cursors[b++]) {
        const size_t size = cursors[b] - start;
        if (size <= FEW) continue;
        memcpy(rows, out + start, size * sizeof *rows);
        done = deal(rows, out + start, (Py_ssize_t)size, 1);
    }
    free(cursors);
    return done;
}

static void insertion_sort(Row *rows, Py_ssize_t count) {
    for (Py_ssize_t i = 1; i < count; i++) {
        const Row row = rows[i];
        Py_ssize_t place = i;
        for (; place && rows[place - 1].score > row.score; place--) rows[place] = rows[place - 1];
        rows[place] = row;
    }
}

static double area_of_sorted(const Row *rows, Py_ssize_t count) {
    double positives = 0, negatives = 0, pairs = 0;
    for (Py_ssize_t i = 0; i < count;) {
        const double score = rows[i].score, below = negatives;
        double tied = 0;
        do { /* The class is unpredictable, so it is computed rather than branched on. */
            const double positive = (fabs(rows[i].mass) + rows[i].mass) / 2;
            tied += positive;
            negatives += positive - rows[i].mass;
        } while (++i < count && rows[i].score == score);
        pairs += tied * (below + negatives);
        positives += tied;
    }
    const double all = positives * negatives;
    return all > 1e-200 && all < 1e200 ? fmin(pairs / 2 / all, 1) : NAN;
}

static int is_readable(const Py_buffer *column, const char *codes, Py_ssize_t count) {
    const char code = code_of(column);
    return code && strchr(codes, code) && column->ndim == 1 && column->shape[0] == count;
}

static PyObject *area_of(const Py_buffer *views) {
    const Py_ssize_t count = views[TRUTH].ndim ? views[TRUTH].shape[0] : 0;
    const Py_ssize_t most = views[WEIGHTS].obj ? MOST_WEIGHTED_ROWS : MOST_PLAIN_ROWS;
    if (!count || count > most || !is_readable(&views[TRUTH], "?bBhHiIlLqQfd", count) ||
        !is_readable(&views[SCORES], "fd", count) ||
        (views[WEIGHTS].obj && !is_readable(&views[WEIGHTS], "d", count)))
        return PyFloat_FromDouble(NAN);
    Row *rows = malloc(2 * (size_t)count * sizeof *rows);
    if (!rows) return PyErr_NoMemory();
    PyThreadState *state = PyEval_SaveThread();
    double area = NAN;
    const int valid = read_rows(views, rows, count);
    const int dealt = valid && deal(rows, rows + count, count, 0);
    if (dealt) {
        insertion_sort(rows + count, count);
        area = area_of_sorted(rows + count, count);
    }
    PyEval_RestoreThread(state);
    free(rows);
    return valid && !dealt ? PyErr_NoMemory() : PyFloat_FromDouble(area);
}

PyObject *roc_area(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *columns[BUFFERS];
    if (!PyArg_UnpackTuple(args, "roc_area", BUFFERS, BUFFERS, columns, columns + 1, columns + 2))
        return NULL;
    Py_buffer views[BUFFERS] = {0};
    int held = 1;
    for (int i = 0; held && i < BUFFERS; i++)
        if (i != WEIGHTS || columns[i] != Py_None)
            held = PyObject_GetBuffer(columns[i], &views[i], PyBUF_RECORDS_RO) == 0;
    if (!held) PyErr_Clear(); /* dates have no buffer, and are no numbers either */
    PyObject *result = held ? area_of(views) : PyFloat_FromDouble(NAN);
    for (int i = 0; i < BUFFERS; i++) PyBuffer_Release(&views[i]);
    return result;
}
