#include "support/random.h"

// Each fills a block with random numbers, one stream a work-item.

kernel void generate_raw(global uint *block, uint firstSeed, uint multiplier, uint rounds) {
  uint i = get_global_id(0);
  block[i] = advance(firstSeed + i, multiplier, rounds);
}

kernel void generate_tempered(global uint *block, uint firstSeed, uint multiplier, uint rounds) {
  uint i = get_global_id(0);
  block[i] = temper(advance(firstSeed + i, multiplier, rounds));
}
