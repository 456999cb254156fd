#ifndef INDEX_H
#define INDEX_H

// Offsets into arrays laid out as numpy's are: the last axis, x, varies fastest.
#define INDEX_2D(y, x, width) ((size_t)(y) * (width) + (x))
#define INDEX_3D(z, y, x, height, width) INDEX_2D(INDEX_2D(z, y, height), x, width)

#endif
