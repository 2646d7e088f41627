// A linear congruential generator. Stepping it is work that can be dialled up or down, and the host can check any
// number of steps at the cost of one; see random.ts.
#pragma once

// The multiplier comes from the host, so that the compiler cannot fold the steps together.
uint advance(uint state, uint multiplier, uint rounds) {
  for (uint round = 0; round < rounds; round++) state = state * multiplier + 1013904223u;
  return state;
}

uint temper(uint state) {
  return state ^ (state >> 15);
}
