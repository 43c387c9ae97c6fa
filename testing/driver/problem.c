#include "driver/problem.h"

#include <math.h>
#include <string.h>

#include "driver/residuals.h"

problem problem_new(const routine *r, const test_case *c, const dense *file) {
    problem p = {.m = size_of(c, P_M),
                 .n = size_of(c, P_N),
                 .k = size_of(c, P_K),
                 .nrhs = size_of(c, P_NRHS),
                 .side = letter_of(c, P_SIDE),
                 .uplo = letter_of(c, P_UPLO),
                 .trans = letter_of(c, P_TRANS),
                 .transa = letter_of(c, P_TRANSA),
                 .transb = letter_of(c, P_TRANSB),
                 .diag = letter_of(c, P_DIAG),
                 .alpha = c->of[P_ALPHA].number,
                 .beta = c->of[P_BETA].number};
    const operand_shapes shapes = r->shapes(c);
    const int64_t pad = size_of(c, P_PAD);

    double bytes = 0;
    for (int x = 0; x < shapes.count; x++)
        bytes += 2 * sizeof(double) * (double)(size_of(c, shapes.of[x][0]) + pad + 1) *
                 (double)size_of(c, shapes.of[x][1]);
    if (bytes > physical_memory_bytes())
        die("%s: these sizes need about %.3g GB, and there are %.3g", r->name, bytes / 1e9,
            physical_memory_bytes() / 1e9);

    for (int x = 0; x < shapes.count; x++)
        p.x[x] = dense_new(size_of(c, shapes.of[x][0]), size_of(c, shapes.of[x][1]), pad);
    r->fill(&p, &(generator){c, file, (uint64_t)size_of(c, P_SEED)});
    return p;
}

void problem_free(problem *p) {
    for (int x = 0; x < OPERANDS; x++)
        dense_free(&p->x[x]);
    dense_free(&p->factored);
}

problem problem_copy(const routine *r, const problem *original) {
    problem copy = *original;
    for (int x = 0; x < OPERANDS; x++)
        if (r->use[x] != READ)
            copy.x[x] = dense_clone(&original->x[x]);
    return copy;
}

void problem_restore(const routine *r, problem *copy, const problem *original) {
    for (int x = 0; x < OPERANDS; x++)
        if (r->use[x] != READ)
            memcpy(copy->x[x].data, original->x[x].data, dense_bytes(&original->x[x]));
}

void problem_free_copy(const routine *r, problem *copy) {
    for (int x = 0; x < OPERANDS; x++)
        if (r->use[x] != READ)
            dense_free(&copy->x[x]);
}

static uint64_t bits_of(const double *entry) {
    uint64_t bits = 0;
    memcpy(&bits, entry, sizeof bits);
    return bits;
}

uint64_t problem_hash(const routine *r, const problem *p, bool written) {
    uint64_t hash = 0;
    for (int x = 0; x < OPERANDS; x++)
        for (int64_t i = 0; (r->use[x] != READ) == written && i < p->x[x].ld * p->x[x].cols; i++) {
            uint64_t state = hash ^ bits_of(p->x[x].data + i);
            hash = random_bits(&state);
        }
    return hash;
}

static bool changed_outside(const dense *before, const dense *after, char uplo) {
    for (int64_t j = 0; j < before->cols; j++)
        for (int64_t i = 0; i < before->ld; i++)
            if ((i >= before->rows || !in_triangle(uplo, i, j)) &&
                bits_of(at(before, i, j)) != bits_of(at(after, i, j)))
                return true;
    return false;
}

verdict problem_judge(const routine *r, const problem *original, const problem *result, int info,
                      bool sampled) {
    if (info != 0)
        return (verdict){(double)NAN, lib_strerror(info)};
    verdict v = {r->residual(original, result, sampled), NULL};
    if (!(v.residual <= RESIDUAL_LIMIT))
        v.fault = "the residual is too large";
    for (int x = 0; x < OPERANDS; x++)
        if (r->use[x] != READ &&
            changed_outside(&original->x[x], &result->x[x],
                            (char)(r->use[x] == WRITTEN ? 'G' : original->uplo)))
            v.fault = "the padding or the other triangle was written";
    return v;
}
