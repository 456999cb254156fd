// As C's lldiv: the quotient is rounded toward zero, and the remainder has the numerator's sign.
kernel void divide(global const T *numerators, global const T *denominators, global T *quotients,
                   global T *remainders) {
    size_t i = get_global_id(0);
    quotients[i] = numerators[i] / denominators[i];
    remainders[i] = numerators[i] % denominators[i];
}
