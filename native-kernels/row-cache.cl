#include "support/random.h"

uint produced(uint row, uint column, uint width) {
  return temper((row * width + column) * 2654435761u);
}

// Narrow: a few work-items stride along each row, and leave most of the device free.
kernel void produce(global uint *cache, uint firstRow, uint width) {
  uint row = get_global_id(1);
  for (uint column = get_global_id(0); column < width; column += get_global_size(0)) {
    cache[(size_t)row * width + column] = produced(firstRow + row, column, width);
  }
}

// Wide: a work-item for each column adds what it makes of the cached rows to that column's total.
kernel void consume(global const uint *cache, global uint *totals, uint rows, uint multiplier, uint rounds) {
  size_t column = get_global_id(0), width = get_global_size(0);
  uint total = totals[column];
  for (uint row = 0; row < rows; row++) total += advance(cache[row * width + column], multiplier, rounds);
  totals[column] = total;
}

// Both in one, with no cache: possible because a column needs only its own values.
kernel void fused(global uint *totals, uint rows, uint multiplier, uint rounds) {
  uint column = get_global_id(0), width = get_global_size(0), total = 0;
  for (uint row = 0; row < rows; row++) total += advance(produced(row, column, width), multiplier, rounds);
  totals[column] = total;
}
