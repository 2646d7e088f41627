// Fills a buffer five times, through a queue made in the newest way that the loader has.
// Usage: fills [GATE]   With a gate, it then waits for that file, and fills five more.
#include "common.h"

#pragma weak clCreateCommandQueueWithProperties

// Static, so that a leak checker finds them.
static volatile cl_command_queue queue;
static volatile cl_mem buffer;

static void fill(void) {
  for (int i = 0; i < 5; i++) CHECK(clEnqueueFillBuffer(queue, buffer, &i, sizeof i, 0, 64, 0, NULL, NULL));
  CHECK(clFinish(queue));
}

int run(const char *gate) {
  open_device();
  bool is_new = clCreateCommandQueueWithProperties;
  queue = is_new ? clCreateCommandQueueWithProperties(context, device, NULL, NULL) : new_queue(0);
  buffer = new_buffer(0, 64);
  fill();
  printf("filled by %s\n", is_new ? "2.0" : "1.2");
  fflush(stdout);
  if (!gate) return 0;
  while (access(gate, F_OK)) usleep(10000);
  fill();
  puts("finished");
  return 0;
}

int main(int count, char **arguments) { return run(count > 1 ? arguments[1] : NULL); }
