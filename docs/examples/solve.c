// Forms A = M M^T, factors it, and solves A x = b.
#include <stdio.h>
#include <tilelib.h>

int main(void) {
    const double m[] = {2, 1, 0, 3}; // column-major
    double a[4];
    double x[] = {8, 22};
    int info = lib_dgemm(NULL, 'N', 'T', 2, 2, 2, 1, m, 2, m, 2, 0, a, 2);
    if (info == 0)
        info = lib_dpotrf(NULL, 'L', 2, a, 2);
    if (info == 0)
        info = lib_dpotrs(NULL, 'L', 2, 1, a, 2, x, 2);
    printf("%s: x = (%g, %g)\n", lib_strerror(info), x[0], x[1]);
    return info != 0;
}
