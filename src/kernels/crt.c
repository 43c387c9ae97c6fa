// The moduli, and the weights that rebuild a number from its residues.
#include <math.h>

#include "kernels/emulation.h"

// Pairwise coprime. 254 stands in for 256, so that every residue is from -127 to 127.
static const int moduli[MAX_MODULI] = {255, 254, 253, 251, 247, 241, 239, 233, 229, 227,
                                       223, 217, 211, 199, 197, 193, 191, 181, 179};

// The inverse modulo p of the product of the other moduli among the first `count`.
static int inverse_of_others(int t, int count) {
    const int p = moduli[t];
    int others = 1;
    for (int s = 0; s < count; s++)
        others = s == t ? others : others * moduli[s] % p;
    int inverse = 1;
    for (int multiple = others; multiple != 1; inverse++)
        multiple += multiple + others < p ? others : others - p;
    return inverse;
}

void crt_init(crt_tables *crt) {
    double high = 1; // high + low is the product of the moduli so far
    double low = 0;
    for (int count = 1; count <= MAX_MODULI; count++) {
        const double p = crt->modulus[count - 1] = moduli[count - 1];
        low = fma(low, p, fma(high, p, -(high * p)));
        high *= p;

        crt_basis *basis = &crt->with[count];
        basis->bits = log2(high) - 1 - 0x1p-20;
        basis->grid = fmax(ldexp(1, ilogb(high) - 75), 1);
        basis->product_high = high / basis->grid;
        basis->product_low = low / basis->grid;
        for (int t = 0; t < count; t++) {
            // 40 bits, so that a sum of 19 of these times a byte is exact.
            const double inverse = inverse_of_others(t, count);
            basis->high[t] = round(inverse / moduli[t] * 0x1p40) * 0x1p-40;
            basis->low[t] = fma(-basis->high[t], moduli[t], inverse) / moduli[t];
        }
    }
}

int moduli_for(const crt_tables *crt, double bits) {
    int count = 1;
    while (count <= MAX_MODULI && !(bits <= crt->with[count].bits))
        count++;
    return count;
}
