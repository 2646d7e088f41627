// Two programs whose commands follow no short pattern. Both are correct, and the same for the same count.
//
// Usage: irregular mixed|streaming COUNT
//   mixed      Four in-order queues, 64 buffers and 8 kernels, in random bursts of random sizes. A buffer that changes
//              queue is handed over by an event. The host waits for everything at random moments.
//   streaming  An out-of-order queue with chains of kernels of random length, linked by events. The host only ever waits
//              for the oldest chain, so the queue never drains. Every so often a chain gets a new buffer.
#include "../../test/capture/programs/common.h"

enum { QUEUES = 4, BUFFERS = 64, KERNELS = 8, CHAINS = 16, INTS = 256 };

static cl_mem buffers[BUFFERS];
static cl_kernel kernels[KERNELS];
static int host[BUFFERS][INTS];

static unsigned below(unsigned limit) {
  static unsigned long state = 1;
  state = state * 6364136223846793005 + 1442695040888963407;
  return (state >> 33) % limit;
}

static void enqueue_any(cl_command_queue queue, int buffer, cl_event after, cl_event *event) {
  cl_uint waits = after != NULL;
  const cl_event *list = after ? &after : NULL;
  size_t bytes = sizeof(int) * (1 + below(INTS));
  int choice = below(10), amount = below(1000);
  cl_mem memory = buffers[buffer];
  if (choice == 0) CHECK(clEnqueueWriteBuffer(queue, memory, CL_FALSE, 0, bytes, host[buffer], waits, list, event));
  if (choice == 1) CHECK(clEnqueueReadBuffer(queue, memory, CL_FALSE, 0, bytes, host[buffer], waits, list, event));
  if (choice == 2) CHECK(clEnqueueFillBuffer(queue, memory, &amount, sizeof amount, 0, bytes, waits, list, event));
  if (choice < 3) return;
  cl_kernel kernel = kernels[below(KERNELS)];
  CHECK(clSetKernelArg(kernel, 0, sizeof memory, &memory));
  CHECK(clSetKernelArg(kernel, 1, sizeof amount, &amount));
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){16 << below(3)}, (size_t[]){16}, waits, list, event));
}

static void mixed(long count) {
  cl_command_queue queues[QUEUES];
  int owner[BUFFERS] = {0};
  for (int i = 0; i < QUEUES; i++) queues[i] = new_queue(0);
  while (count > 0) {
    for (int bursts = 1 + below(200); bursts > 0 && count > 0; bursts--) {
      int buffer = below(BUFFERS), queue = below(4) ? owner[buffer] : (int)below(QUEUES);
      cl_event handover = NULL;
      if (queue != owner[buffer]) {
        CHECK(clEnqueueMarkerWithWaitList(queues[owner[buffer]], 0, NULL, &handover));
        CHECK(clFlush(queues[owner[buffer]]));
        owner[buffer] = queue;
        count--;
      }
      for (int i = 0, length = 1 + below(12); i < length; i++, count--) {
        enqueue_any(queues[queue], buffer, i == 0 ? handover : NULL, NULL);
      }
      if (handover) CHECK(clReleaseEvent(handover));
    }
    for (int i = 0; i < QUEUES; i++) CHECK(clFinish(queues[i]));
  }
}

static void streaming(long count) {
  cl_command_queue queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event last[CHAINS] = {0};
  for (int chain = 0; count > 0; chain = (chain + 1) % CHAINS) {
    if (last[chain]) CHECK(clWaitForEvents(1, &last[chain]));
    if (below(50) == 0) {
      CHECK(clReleaseMemObject(buffers[chain]));
      buffers[chain] = new_buffer(0, sizeof *host);
    }
    for (int length = 1 + below(40); length > 0; length--, count--) {
      cl_event before = last[chain];
      enqueue_any(queue, chain, before, &last[chain]);
      if (before) CHECK(clReleaseEvent(before));
    }
    CHECK(clFlush(queue));
  }
  CHECK(clFinish(queue));
  for (int chain = 0; chain < CHAINS; chain++) {
    if (last[chain]) CHECK(clReleaseEvent(last[chain]));
  }
}

int main(int count, char **arguments) {
  if (count != 3) return 2;
  open_device();
  for (int i = 0; i < BUFFERS; i++) buffers[i] = new_buffer(0, sizeof *host);
  for (int i = 0; i < KERNELS; i++) {
    char name[16], source[128];
    snprintf(name, sizeof name, "step%d", i);
    snprintf(source, sizeof source, "kernel void %s(global int *data, int n) { data[get_global_id(0)] ^= n; }", name);
    kernels[i] = clCreateKernel(build(source, ""), name, NULL);
  }
  (strcmp(arguments[1], "mixed") ? streaming : mixed)(atol(arguments[2]));
}
