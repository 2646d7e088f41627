// Enqueues fills and never waits for one: it only watches the memory that they fill. Prints its peak memory in KiB.
// Usage: flood COUNT [out-of-order]
#include "common.h"

#include <sched.h>
#include <sys/resource.h>

int main(int count, char **arguments) {
  open_device();
  cl_command_queue queue = new_queue(count > 2 ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
  static _Alignas(4096) volatile int filled[1024];
  cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof filled, (void *)filled, NULL);
  if (count > 2) {
    // Many commands that never finish stand before all the others.
    cl_event never = clCreateUserEvent(context, NULL);
    for (int i = 0; i < 100; i++) CHECK(clEnqueueMarkerWithWaitList(queue, 1, &never, NULL));
  }
  for (int i = 1, total = atoi(arguments[1]); i <= total; i++) {
    CHECK(clEnqueueFillBuffer(queue, buffer, &i, sizeof i, i % 1024 * sizeof i, sizeof i, 0, NULL, NULL));
    for (int looks = 1; (i % 500 == 0 || i == total) && filled[i % 1024] != i; looks++) {
      // Some drivers start nothing before a flush.
      if (looks == 10000) CHECK(clFlush(queue));
      sched_yield();
    }
  }
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("%ld\n", usage.ru_maxrss);
}
