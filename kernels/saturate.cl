// OpenCL C: a saturated conversion clamps what is out of range, and turns NaN into 0.
kernel void saturate_to_int(global const float *in, global int *out) {
    size_t i = get_global_id(0);
    out[i] = convert_int_sat(in[i]);
}
