// Tiny commands (a 64-byte write, a 16-item kernel, a 64-byte read) on two in-order queues, with `clFinish` after
// every 1,000. Prints nanoseconds per command and peak memory in KiB.
//
// Usage: tiny-commands COUNT [floor]
// With `floor` it profiles itself: profiling queues, an event per command, and four timestamps read from each.
#include "../../test/capture/programs/common.h"

#include <sys/resource.h>

enum { BATCH = 1000 };

static cl_command_queue queues[2];
static cl_mem buffers[2];
static cl_kernel kernels[2];

static void run_batch(bool profile) {
  static int data[2][16];
  static cl_event events[BATCH];
  for (int i = 0; i < BATCH; i++) {
    int side = i / 3 % 2;
    cl_command_queue queue = queues[side];
    cl_event *event = profile ? &events[i] : NULL;
    if (i % 3 == 0) CHECK(clEnqueueWriteBuffer(queue, buffers[side], CL_FALSE, 0, 64, data[side], 0, NULL, event));
    if (i % 3 == 1) CHECK(clEnqueueNDRangeKernel(queue, kernels[side], 1, NULL, (size_t[]){16}, NULL, 0, NULL, event));
    if (i % 3 == 2) CHECK(clEnqueueReadBuffer(queue, buffers[side], CL_FALSE, 0, 64, data[side], 0, NULL, event));
  }
  for (int side = 0; side < 2; side++) CHECK(clFinish(queues[side]));
  for (int i = 0; profile && i < BATCH; i++) {
    for (int stamp = 0; stamp < 4; stamp++) stamp_of(events[i], CL_PROFILING_COMMAND_QUEUED + stamp);
    CHECK(clReleaseEvent(events[i]));
  }
}

int main(int count, char **arguments) {
  bool profile = count > 2;
  int batches = atoi(arguments[1]) / BATCH;
  open_device();
  for (int side = 0; side < 2; side++) {
    queues[side] = new_queue(profile ? CL_QUEUE_PROFILING_ENABLE : 0);
    buffers[side] = new_buffer(0, 64);
    kernels[side] = new_add_kernel(buffers[side], buffers[side], 1);
  }
  // The first launch compiles.
  run_batch(profile);
  double start = seconds();
  for (int batch = 0; batch < batches; batch++) run_batch(profile);
  double elapsed = seconds() - start;
  char name[256];
  struct rusage usage;
  CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
  getrusage(RUSAGE_SELF, &usage);
  printf("result %.0f %ld %s\n", elapsed * 1e9 / batches / BATCH, usage.ru_maxrss, name);
}
