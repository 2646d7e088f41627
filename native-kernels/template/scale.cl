// Mark what a kernel only reads as const: Queuescope then knows that it cannot race with other readers.
kernel void scale(global const float *input, global float *output, float factor) {
  size_t i = get_global_id(0);
  output[i] = input[i] * factor;
}
