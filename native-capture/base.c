// What nearly every file needs, and that needs no other.
#include <time.h>

#include "recorder.h"

struct functions real;
__thread struct thread self;

uint64_t now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
}
