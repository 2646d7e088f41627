// Loops of small launches, each with three `clSetKernelArg`, as most GPU programs have. Prints the loop's nanoseconds
// and iterations. Usage: launch-loops SHAPE [ITERATIONS]
#include "../../test/capture/programs/common.h"

#include <sched.h>

enum { ITEMS = 1024 };

static const char *source =
    "kernel void add(global const int *in, global int *out, int n) { int i = get_global_id(0); out[i] = in[i] + n; }"
    "kernel void mix_bits(global const int *in, global int *out, int n) {"
    "  uint x = in[get_global_id(0)];"
    "  for (int i = 0; i < n; i++) x = (x ^ x >> 7) * 1664525u + i;"
    "  out[get_global_id(0)] = x; }";

static cl_command_queue queues[2];
static cl_kernel add, mix_bits;
static cl_mem buffers[4];
static int data[ITEMS];

static void launch(int side, cl_kernel kernel, int turn, int n, cl_event *event) {
  CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffers[2 * side + turn % 2]));
  CHECK(clSetKernelArg(kernel, 1, sizeof(cl_mem), &buffers[2 * side + 1 - turn % 2]));
  CHECK(clSetKernelArg(kernel, 2, sizeof n, &n));
  CHECK(clEnqueueNDRangeKernel(queues[side], kernel, 1, NULL, (size_t[]){ITEMS}, NULL, 0, NULL, event));
}

static void no_wait(int i) {
  launch(0, add, 0, i, NULL);
  launch(0, add, 1, i, NULL);
}

static void finish(int i) {
  no_wait(i);
  CHECK(clFinish(queues[0]));
}

static void read_back(int i) {
  no_wait(i);
  CHECK(clEnqueueReadBuffer(queues[0], buffers[0], CL_TRUE, 0, 4, data, 0, NULL, NULL));
}

static void upload(int i) {
  CHECK(clEnqueueWriteBuffer(queues[0], buffers[0], CL_FALSE, 0, sizeof data, data, 0, NULL, NULL));
  for (int turn = 0; turn < 6; turn++) launch(0, add, turn, i, NULL);
  if (i % 8 == 7) CHECK(clFinish(queues[0]));
}

static void two_queues(int i) {
  for (int side = 0; side < 2; side++) launch(side, add, i, i, NULL);
  for (int side = 0; side < 2 && i % 50 == 49; side++) CHECK(clFinish(queues[side]));
}

/// The long kernel takes 50 to 100 µs on a large GPU, and varies.
static void mixed_no_wait(int i) {
  launch(0, mix_bits, 0, 8000 + i % 7 * 500, NULL);
  launch(0, add, 1, i, NULL);
}

static void mixed_finish(int i) {
  mixed_no_wait(i);
  CHECK(clFinish(queues[0]));
}

/// As PyOpenCL does, whether or not the script wants the event.
static void own_events(int i) {
  cl_event event;
  launch(0, add, i, i, &event);
  CHECK(clReleaseEvent(event));
}

static const struct {
  const char *name;
  void (*iteration)(int);
  int count;
} shapes[] = {
    {"no-wait", no_wait, 4000},
    {"finish", finish, 4000},
    {"read-back", read_back, 2000},
    {"upload", upload, 4000},
    {"two-queues", two_queues, 12000},
    {"mixed-no-wait", mixed_no_wait, 2000},
    {"mixed-finish", mixed_finish, 2000},
    {"own-events", own_events, 16000},
    {"short", finish, 350},
};

/// Only this thread: the driver's and the recorder's have started by now, and keep the other cores.
static void stay_on_last_core(void) {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores)) return;
  for (int core = 0; CPU_COUNT(&cores) > 1; core++) CPU_CLR(core, &cores);
  sched_setaffinity(0, sizeof cores, &cores);
}

int main(int count, char **arguments) {
  size_t shape = 0;
  while (shape < sizeof shapes / sizeof *shapes && (count < 2 || strcmp(shapes[shape].name, arguments[1]))) shape++;
  if (shape == sizeof shapes / sizeof *shapes) return fputs("There is no such shape.\n", stderr), 2;
  int iterations = count > 2 ? atoi(arguments[2]) : shapes[shape].count;
  open_device();
  cl_program program = build(source, NULL);
  add = clCreateKernel(program, "add", NULL);
  mix_bits = clCreateKernel(program, "mix_bits", NULL);
  for (int i = 0; i < 4; i++) buffers[i] = new_buffer(0, sizeof data);
  for (int side = 0; side < 2; side++) queues[side] = new_queue(0);
  // First launches compile, or allocate.
  shapes[shape].iteration(0);
  for (int side = 0; side < 2; side++) CHECK(clFinish(queues[side]));
  stay_on_last_core();

  double start = seconds();
  for (int i = 0; i < iterations; i++) shapes[shape].iteration(i);
  for (int side = 0; side < 2; side++) CHECK(clFinish(queues[side]));
  double elapsed = seconds() - start;
  char name[256];
  CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
  printf("loop %.0f %d %s\n", elapsed * 1e9, iterations, name);
}
