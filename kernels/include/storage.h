#ifndef STORAGE_H
#define STORAGE_H

// Define one STORE_* macro. Values are read as stored_t, summed as sum_t and written as result_t.

#if defined(STORE_FLOAT)
typedef float stored_t;
typedef float sum_t;
typedef float result_t;
#define LOAD(p, i) ((p)[i])
#define STORE(p, i, value) ((p)[i] = (value))

#elif defined(STORE_HALF)
// vload_half and vstore_half need no fp16 arithmetic.
#define stored_t half
#define result_t half
typedef float sum_t;
#define LOAD(p, i) vload_half(i, p)
#define STORE(p, i, value) vstore_half_rte(value, i, p)

#elif defined(STORE_BFLOAT16)
typedef ushort stored_t;
typedef float sum_t;
typedef ushort result_t;

// Rounds a finite value to the nearest, ties to even.
ushort to_bfloat16(float value) {
    uint bits = as_uint(value);
    return (bits + 0x7fff + ((bits >> 16) & 1)) >> 16;
}

#define LOAD(p, i) as_float((uint)(p)[i] << 16)
#define STORE(p, i, value) ((p)[i] = to_bfloat16(value))

#elif defined(STORE_INT8)
typedef char stored_t;
typedef int sum_t;
typedef int result_t;
#define LOAD(p, i) ((int)(p)[i])
#define STORE(p, i, value) ((p)[i] = (value))

#else
#error "define STORE_FLOAT, STORE_HALF, STORE_BFLOAT16 or STORE_INT8"
#endif

#endif
