#include "../support/random.h"

kernel void nothing(global uint *unused) {}

// Launched as one work-item, so that the device has room for whatever runs beside it.
kernel void busy(global uint *state, uint multiplier, uint rounds) {
  *state = advance(*state, multiplier, rounds);
}

kernel void add(global const uint *input, global uint *output, uint amount) {
  output[get_global_id(0)] = input[get_global_id(0)] + amount;
}
