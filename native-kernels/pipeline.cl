// The kernel that `pipeline` streams data through until it is given one of yours: Horner's rule for 1 + x + x^2 + ...
kernel void series(global const float *input, global float *output, uint terms) {
  size_t i = get_global_id(0);
  float x = input[i], sum = 1;
  for (uint term = 0; term < terms; term++) sum = sum * x + 1;
  output[i] = sum;
}
