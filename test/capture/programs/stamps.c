// Profiles itself: one line a command, with QUEUED, SUBMIT, START and END. Built as a program and as a plug-in.
#include "common.h"

enum { ROUNDS = 200 };

int main(void) {
  open_device();
  cl_command_queue transfer = new_queue(CL_QUEUE_PROFILING_ENABLE);
  cl_command_queue compute = new_queue(CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  int data[16] = {0};
  cl_mem in = new_buffer(0, sizeof data), out = new_buffer(0, sizeof data);
  cl_kernel kernel = new_add_kernel(in, out, 3);
  for (int round = 0; round < ROUNDS; round++) {
    cl_event events[3];
    CHECK(clEnqueueWriteBuffer(transfer, in, CL_FALSE, 0, sizeof data, data, 0, NULL, &events[0]));
    CHECK(clFlush(transfer));
    CHECK(clEnqueueNDRangeKernel(compute, kernel, 1, NULL, (size_t[]){16}, NULL, 1, &events[0], &events[1])); // SITE
    CHECK(clFlush(compute));
    CHECK(clEnqueueReadBuffer(transfer, out, CL_TRUE, 0, sizeof data, data, 1, &events[1], &events[2]));
    for (int i = 0; i < 3; i++) {
      for (int stamp = 0; stamp < 4; stamp++) {
        printf("%lu%c", stamp_of(events[i], CL_PROFILING_COMMAND_QUEUED + stamp), stamp < 3 ? ' ' : '\n');
      }
      CHECK(clReleaseEvent(events[i]));
    }
  }
  return data[15] != 3 * ROUNDS;
}
