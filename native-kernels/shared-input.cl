// Brightens a frame of 16-bit pixels.
kernel void brighten(global const uint *frame, global uint *bright) {
  size_t i = get_global_id(0);
  bright[i] = min(frame[i] + frame[i] / 2, 0xffffu);
}
