#include "index.h"

// Each element gets `value` plus its own offset, so a misplaced write shows.
// The range is rounded up to whole work-groups, so each kernel checks its bounds.

kernel void fill_1d(global uint *out, uint value, uint count) {
    size_t i = get_global_id(0);
    if (i < count)
        out[i] = value + i;
}

kernel void fill_2d(global uint *out, uint value, uint height, uint width) {
    size_t x = get_global_id(0), y = get_global_id(1);
    if (x < width && y < height) {
        size_t at = INDEX_2D(y, x, width);
        out[at] = value + at;
    }
}

kernel void fill_3d(global uint *out, uint value, uint depth, uint height, uint width) {
    size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x < width && y < height && z < depth) {
        size_t at = INDEX_3D(z, y, x, height, width);
        out[at] = value + at;
    }
}
