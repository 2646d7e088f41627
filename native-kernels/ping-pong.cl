// One step of heat flowing round a ring.
kernel void diffuse(global const float *before, global float *after, float rate) {
  size_t i = get_global_id(0), last = get_global_size(0) - 1;
  float neighbours = before[i == 0 ? last : i - 1] + before[i == last ? 0 : i + 1];
  after[i] = before[i] + rate * (neighbours - 2 * before[i]);
}
