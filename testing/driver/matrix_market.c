#include "driver/matrix_market.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_FIELDS = 6, LONGEST_LINE = 1024 }; // the format's own limit on a line

typedef struct {
    FILE *file;
    failure *why;
    int64_t line_number;
    char line[LONGEST_LINE + 1];
    char *fields[MOST_FIELDS];
    int field_count;

    bool coordinate, pattern, is_complex, hermitian;
    int mirror; // A(j,i) = mirror A(i,j), or its conjugate; 0 for a general matrix
} reader;

__attribute__((format(printf, 2, 3))) static bool reject(reader *r, const char *format, ...) {
    char reason[sizeof r->why->text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    return refuse(r->why, "line %" PRId64 ": %s", r->line_number, reason);
}

static bool is_comment(const reader *r) {
    return r->line_number > 1 && r->line[strspn(r->line, " \t")] == '%';
}

// Reads a line that ends in LF, CRLF or CR. False at the end of the file, or with a reason.
static bool read_line(reader *r) {
    size_t length = 0;
    int c = getc_unlocked(r->file);
    if (c == EOF && !ferror(r->file))
        return false;
    r->line_number++;
    r->line[0] = '\0';
    for (; c != EOF && c != '\n' && c != '\r'; c = getc_unlocked(r->file)) {
        if (c == '\0')
            return reject(r, "not plain text: unpack the file, or save it as ASCII or UTF-8");
        if (length < LONGEST_LINE) {
            r->line[length++] = (char)c;
            r->line[length] = '\0';
        } else if (!is_comment(r)) {
            return reject(r, "longer than %d characters", LONGEST_LINE);
        }
    }
    if (c == '\r' && (c = getc_unlocked(r->file)) != '\n')
        ungetc(c, r->file);
    return !ferror(r->file) || reject(r, "%s", strerror(errno));
}

// Splits the next line that is neither blank nor, if `skip_comments`, a comment.
static bool read_fields(reader *r, bool skip_comments) {
    while (read_line(r)) {
        static const char byte_order_mark[] = "\xEF\xBB\xBF";
        char *rest = r->line + (strncmp(r->line, byte_order_mark, 3) == 0 ? 3 : 0);
        if (skip_comments && is_comment(r))
            continue;
        r->field_count = 0;
        while (r->field_count < MOST_FIELDS &&
               (r->fields[r->field_count] = strtok_r(rest, " \t", &rest)) != NULL)
            r->field_count++;
        if (r->field_count > 0)
            return true;
    }
    return false;
}

static bool has_failed(const reader *r) {
    return r->why->text[0] != '\0';
}

static bool is_word(const reader *r, int field, const char *word) {
    return strcasecmp(r->fields[field], word) == 0;
}

static bool read_banner(reader *r) {
    if (!read_fields(r, false))
        return !has_failed(r) && refuse(r->why, "line 1: the file is empty");
    if (r->field_count != 5 || !is_word(r, 0, "%%MatrixMarket") || !is_word(r, 1, "matrix"))
        return reject(r, "not a Matrix Market file, which starts like "
                         "'%%%%MatrixMarket matrix coordinate real general'");
    r->coordinate = is_word(r, 2, "coordinate");
    if (!r->coordinate && !is_word(r, 2, "array"))
        return reject(r, "the format is '%s', not coordinate or array", r->fields[2]);
    r->pattern = r->coordinate && is_word(r, 3, "pattern");
    r->is_complex = is_word(r, 3, "complex");
    if (!r->pattern && !r->is_complex && !is_word(r, 3, "real") && !is_word(r, 3, "double") &&
        !is_word(r, 3, "integer"))
        return reject(r,
                      "the field is '%s', not real, complex, integer or (with coordinate) pattern",
                      r->fields[3]);
    r->hermitian = is_word(r, 4, "hermitian");
    if (is_word(r, 4, "symmetric") || r->hermitian)
        r->mirror = 1;
    else if (is_word(r, 4, "skew-symmetric"))
        r->mirror = -1;
    else if (!is_word(r, 4, "general"))
        return reject(r,
                      "the symmetry is '%s', not general, symmetric, hermitian or skew-symmetric",
                      r->fields[4]);
    return true;
}

static bool read_number(reader *r, int field, double *value) {
    char *text = r->fields[field];
    char *end = NULL;
    *value = strtod(text, &end);
    if (end != text && (*end == 'D' || *end == 'd')) { // Fortran's exponent
        *end = 'E';
        *value = strtod(text, &end);
    }
    return (*end == '\0' && isfinite(*value)) || reject(r, "'%.40s' is not a finite number", text);
}

static bool read_whole(reader *r, int field, const char *what, int64_t least, int64_t most,
                       int64_t *whole) {
    double value = 0;
    if (!read_number(r, field, &value))
        return false;
    if (value != floor(value) || value < (double)least || value > (double)most)
        return reject(r, "the %s is %.40s, not a whole number from %" PRId64 " to %" PRId64, what,
                      r->fields[field], least, most);
    *whole = (int64_t)value;
    return true;
}

static bool expect_fields(reader *r, int count, const char *what) {
    return r->field_count == count || reject(r, "expected '%s', separated by spaces", what);
}

static bool read_size(reader *r, dense *a, int64_t *entries) {
    if (!read_fields(r, true))
        return !has_failed(r) && reject(r, "the file ends before the size of the matrix");
    if (!expect_fields(r, r->coordinate ? 3 : 2,
                       r->coordinate ? "rows columns entries" : "rows columns") ||
        !read_whole(r, 0, "number of rows", 0, INT32_MAX, &a->rows) ||
        !read_whole(r, 1, "number of columns", 0, INT32_MAX, &a->cols))
        return false;
    if (r->mirror != 0 && a->rows != a->cols)
        return reject(r, "a symmetric matrix must be square");
    a->precision = r->is_complex ? IN_Z : IN_D;
    a->ld = a->rows > 0 ? a->rows : 1;
    *entries = r->mirror != 0 ? a->rows * (a->rows + r->mirror) / 2 : a->rows * a->cols;
    if (r->coordinate && !read_whole(r, 2, "number of entries", 0, INT64_C(1) << 53U, entries))
        return false;

    // Untouched pages cost nothing, so a short file with a large size still fails quickly.
    double bytes = (double)a->ld * (double)a->cols * (double)entry_bytes(a->precision);
    if (bytes <= physical_memory_bytes())
        a->data = calloc((size_t)(a->ld * a->cols + 1), entry_bytes(a->precision));
    return a->data ||
           reject(r, "a dense %" PRId64 " x %" PRId64 " matrix takes %.3g GB, more than there is",
                  a->rows, a->cols, bytes / 1e9);
}

// The rest of a line that has `indices` fields before it.
static bool read_value(reader *r, int indices, number *x) {
    static const char *const forms[][3] = {
        {"", "value", "real imaginary"},
        {"row column", "row column value", "row column real imaginary"}};
    const int count = r->pattern ? 0 : r->is_complex ? 2 : 1;
    double parts[] = {1, 0};
    if (!expect_fields(r, indices + count, forms[indices > 0][count]))
        return false;
    for (int part = 0; part < count; part++)
        if (!read_number(r, indices + part, &parts[part]))
            return false;
    *x = number_of(parts[0], parts[1]);
    return true;
}

// What the banner promises must hold for the matrix, in either format.
static bool store_entry(reader *r, const dense *a, int64_t i, int64_t j, number x) {
    if (!isfinite(creal(x)) || !isfinite(cimag(x)))
        return reject(r, "the values given for this entry add up to more than a double holds");
    if (i == j && r->mirror < 0 && x != 0)
        return reject(r, "a skew-symmetric matrix has zeros on its diagonal");
    if (i == j && r->hermitian && cimag(x) != 0)
        return reject(r, "a Hermitian matrix has a real diagonal");
    put(a, i, j, x);
    return true;
}

static bool read_array_entry(reader *r, const dense *a, int64_t i, int64_t j) {
    number x = 0;
    return read_value(r, 0, &x) && store_entry(r, a, i, j, x);
}

// Entries that repeat add up, as in assembly. Each stays on the side where the file has it.
static bool read_coordinate_entry(reader *r, dense *a) {
    int64_t i = 0;
    int64_t j = 0;
    number value = 0;
    if (!read_value(r, 2, &value) || !read_whole(r, 0, "row", 1, a->rows, &i) ||
        !read_whole(r, 1, "column", 1, a->cols, &j))
        return false;
    if (r->mirror != 0 && i != j && get(a, j - 1, i - 1) != 0)
        return reject(r, "the mirror image of this entry is given too: list one triangle, or "
                         "call the matrix general");
    return store_entry(r, a, i - 1, j - 1, get(a, i - 1, j - 1) + value);
}

static int64_t first_stored_row(const reader *r, int64_t j) {
    return r->mirror == 0 ? 0 : j + (r->mirror < 0);
}

static bool read_entries(reader *r, dense *a, int64_t entries) {
    int64_t i = first_stored_row(r, 0);
    int64_t j = 0;
    for (int64_t entry = 0; entry < entries; entry++) {
        if (!read_fields(r, true))
            return !has_failed(r) &&
                   reject(r, "the file ends after %" PRId64 " of %" PRId64 " entries", entry,
                          entries);
        if (r->coordinate ? !read_coordinate_entry(r, a) : !read_array_entry(r, a, i, j))
            return false;
        if (++i == a->rows)
            i = first_stored_row(r, ++j);
    }
    if (read_fields(r, true))
        return reject(r, "more than the %" PRId64 " entries that the size line gives", entries);
    return !has_failed(r);
}

static void mirror_entry(const reader *r, const dense *a, int64_t i, int64_t j) {
    put(a, j, i, r->mirror * (r->hermitian ? conj(get(a, i, j)) : get(a, i, j)));
}

static void fill_other_triangle(const reader *r, const dense *a) {
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t i = j + 1; i < a->rows; i++) {
            if (get(a, i, j) != 0)
                mirror_entry(r, a, i, j);
            else if (get(a, j, i) != 0)
                mirror_entry(r, a, j, i);
        }
}

bool read_matrix_market(FILE *file, dense *a, failure *why) {
    reader r = {.file = file, .why = why};
    int64_t entries = 0;
    *a = (dense){0};
    why->text[0] = '\0';
    if (!read_banner(&r) || !read_size(&r, a, &entries) || !read_entries(&r, a, entries)) {
        dense_free(a);
        return false;
    }
    if (r.mirror != 0)
        fill_other_triangle(&r, a);
    return true;
}
