// The sum of the first thousand squares, as tasks: each block is filled, and then reduced.
#include <stdio.h>
#include <tilelib_task.h>

enum { BLOCKS = 10, LENGTH = 100 };

static int fill(lib_task *self, void *const arguments[]) {
    const int first = *(const int *)arguments[0];
    double *block = (double *)arguments[1];
    (void)self;
    for (int i = 0; i < LENGTH; i++)
        block[i] = first + i;
    return 0;
}

static int add_squares(lib_task *self, void *const arguments[]) {
    const double *block = (const double *)arguments[0];
    (void)self;
    for (int i = 0; i < LENGTH; i++)
        *(double *)arguments[1] += block[i] * block[i];
    return 0;
}

int main(void) {
    double x[BLOCKS][LENGTH];
    double sum = 0;
    lib_tasks *tasks = NULL;
    int info = lib_tasks_create(NULL, NULL, &tasks);
    for (int b = 0; b < BLOCKS && info == 0; b++) {
        const int first = 1 + b * LENGTH;
        const lib_argument filling[] = {lib_bytes(LIB_VALUE, &first, sizeof first),
                                        lib_bytes(LIB_OUTPUT, x[b], sizeof x[b])};
        lib_argument adding[] = {lib_bytes(LIB_INPUT, x[b], sizeof x[b]),
                                 lib_bytes(LIB_REDUCTION, &sum, sizeof sum)};
        adding[1].add = lib_add_doubles;
        lib_task_insert(tasks, fill, 2, filling, NULL);
        lib_task_insert(tasks, add_squares, 2, adding, NULL);
    }
    info = info != 0 ? info : lib_tasks_wait(tasks);
    lib_tasks_destroy(tasks);
    printf("%s: %.0f\n", lib_strerror(info), sum);
    return info != 0;
}
