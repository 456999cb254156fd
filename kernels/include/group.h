#ifndef GROUP_H
#define GROUP_H

#define ADD(a, b) ((a) + (b))

// Folds one value from each work-item into scratch[0]. The group's size need not be a power of two.
#define GROUP_REDUCE(scratch, value, combine)                                          \
    do {                                                                               \
        uint me = get_local_id(0);                                                     \
        (scratch)[me] = (value);                                                       \
        barrier(CLK_LOCAL_MEM_FENCE);                                                  \
        for (uint live = get_local_size(0); live > 1; live = (live + 1) / 2) {         \
            uint partner = me + (live + 1) / 2;                                        \
            if (partner < live)                                                        \
                (scratch)[me] = combine((scratch)[me], (scratch)[partner]);            \
            barrier(CLK_LOCAL_MEM_FENCE);                                              \
        }                                                                              \
    } while (0)

#endif
