// What a lib_tile_matrix holds.
#ifndef API_TILE_MATRIX_H
#define API_TILE_MATRIX_H

#include "dynamic/tile_matrix.h"
#include "tilelib_irregular.h"

struct lib_tile_matrix {
    tile_matrix tiles;
    int precision; // its place in "sdcz"
    size_t element_size;
};

#endif
