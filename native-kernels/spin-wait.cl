// Wrong on purpose: OpenCL never promises that two kernels run together, nor that one sees what the other writes.

// Loops until the flag is set, or `spins` times; 0 is for ever.
kernel void spin(volatile global const uint *flag, global uint *seen, uint spins) {
  uint value = *flag;
  for (uint count = 0; value == 0 && (spins == 0 || count < spins); count++) value = *flag;
  seen[get_global_id(0)] = value;
}

kernel void post(volatile global uint *flag, uint message) {
  *flag = message;
}
