#include "group.h"

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// Each group writes one partial result. Launched again as one group, a kernel folds those.

kernel void reduce_sum(global const T *in, uint count, global T *sums, local T *scratch) {
    T sum = 0;
    for (size_t i = get_global_id(0); i < count; i += get_global_size(0))
        sum += in[i];
    GROUP_REDUCE(scratch, sum, ADD);
    if (get_local_id(0) == 0)
        sums[get_group_id(0)] = scratch[0];
}

// Three variables of two types in one nd-range.
kernel void reduce_several(global const int *in, uint count, global long *sums, global int *lows,
                           global int *highs, local long *sum_scratch, local int *low_scratch,
                           local int *high_scratch) {
    long sum = 0;
    int low = INT_MAX, high = INT_MIN;
    for (size_t i = get_global_id(0); i < count; i += get_global_size(0)) {
        sum += in[i];
        low = min(low, in[i]);
        high = max(high, in[i]);
    }
    GROUP_REDUCE(sum_scratch, sum, ADD);
    GROUP_REDUCE(low_scratch, low, min);
    GROUP_REDUCE(high_scratch, high, max);
    if (get_local_id(0) == 0) {
        sums[get_group_id(0)] = sum_scratch[0];
        lows[get_group_id(0)] = low_scratch[0];
        highs[get_group_id(0)] = high_scratch[0];
    }
}
