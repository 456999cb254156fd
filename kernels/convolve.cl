#include "index.h"
#include "storage.h"

// Convolution as neural networks do it: the filter is not flipped, and the input is padded with zeros.
// The output has the input's shape. Filter sizes are odd.

kernel void convolve_2d(global const stored_t *in, global const stored_t *filter, global result_t *out,
                        int height, int width, int filter_height, int filter_width) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    sum_t sum = 0;
    for (int j = 0; j < filter_height; j++)
        for (int i = 0; i < filter_width; i++) {
            int v = y + j - filter_height / 2, u = x + i - filter_width / 2;
            if (v >= 0 && v < height && u >= 0 && u < width)
                sum += LOAD(in, INDEX_2D(v, u, width)) * LOAD(filter, INDEX_2D(j, i, filter_width));
        }
    STORE(out, INDEX_2D(y, x, width), sum);
}

kernel void convolve_3d(global const stored_t *in, global const stored_t *filter, global result_t *out,
                        int depth, int height, int width, int filter_depth, int filter_height,
                        int filter_width) {
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x >= width || y >= height || z >= depth)
        return;
    sum_t sum = 0;
    for (int k = 0; k < filter_depth; k++)
        for (int j = 0; j < filter_height; j++)
            for (int i = 0; i < filter_width; i++) {
                int w = z + k - filter_depth / 2, v = y + j - filter_height / 2, u = x + i - filter_width / 2;
                if (w >= 0 && w < depth && v >= 0 && v < height && u >= 0 && u < width)
                    sum += LOAD(in, INDEX_3D(w, v, u, height, width)) *
                           LOAD(filter, INDEX_3D(k, j, i, filter_height, filter_width));
            }
    STORE(out, INDEX_3D(z, y, x, height, width), sum);
}
