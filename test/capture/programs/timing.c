// Loops for automatic timing, and for recording only a stretch.
#include "situation.h"

#include <signal.h>

static void launch(cl_command_queue on, cl_kernel what, cl_event *event) {
  CHECK(clEnqueueNDRangeKernel(on, what, 1, NULL, (size_t[]){1}, NULL, 0, NULL, event));
}

static void tiny(void) {
  for (int i = 0; i < count; i++) {
    launch(queue, kernel, NULL);
    if (i % 50 == 49) CHECK(clFinish(queue));
  }
  CHECK(clFinish(queue));
}

static void own_events(void) {
  for (int i = 0; i < count; i++) {
    cl_event event;
    launch(queue, kernel, &event);
    if (i % 50 == 49) CHECK(clWaitForEvents(1, &event));
    CHECK(clReleaseEvent(event));
  }
  CHECK(clFinish(queue));
}

/// Its last wait is for a small launch behind a large write, and it dies as soon as that returns.
static void killed_after_own_event(void) {
  enum { LARGE = 4 << 20 };
  cl_mem large = new_buffer(0, LARGE);
  cl_event event;
  own_events();
  CHECK(clEnqueueWriteBuffer(queue, large, CL_FALSE, 0, LARGE, calloc(LARGE, 1), 0, NULL, NULL));
  launch(queue, kernel, &event);
  CHECK(clWaitForEvents(1, &event));
  raise(SIGKILL);
}

static void with_arguments(void) {
  for (int i = 0; i < count; i++) {
    usleep(2);
    for (int again = 0; again < 6; again++) CHECK(clSetKernelArg(kernel, 2, sizeof i, &i));
    launch(queue, kernel, NULL);
    CHECK(clFinish(queue));
  }
}

static void with_sleeps(void) {
  for (int i = 0; i < count; i++) {
    launch(queue, kernel, NULL);
    usleep(1000);
  }
  CHECK(clFinish(queue));
}

/// Commands before and between long stretches of set-up, as a library that builds its kernels on demand has them.
static void after_set_up(void) {
  for (int i = 0; i < 3; i++) {
    launch(queue, kernel, NULL);
    CHECK(clFinish(queue));
    usleep(500000);
  }
  tiny();
}

static cl_kernel new_spinning_kernel(void) {
  const char *source = "kernel void spin(volatile global int *flag) { while (*flag != 12345); }";
  cl_kernel spin = clCreateKernel(build(source, NULL), "spin", NULL);
  CHECK(clSetKernelArg(spin, 0, sizeof buffer, &buffer));
  return spin;
}

/// In the middle of a dense loop: a large read, a new kernel, a launch whose times the program reads, and a race.
static void rare_commands(void) {
  enum { LARGE = 4 << 20 };
  cl_command_queue profiled = new_queue(CL_QUEUE_PROFILING_ENABLE), other = new_queue(0);
  cl_mem large = new_buffer(0, LARGE);
  cl_kernel rare = clCreateKernel(build("kernel void rare(void) {}", NULL), "rare", NULL);
  void *host = malloc(LARGE);
  for (int round = 0; round < 6; round++) {
    tiny();
    CHECK(clEnqueueReadBuffer(queue, large, CL_TRUE, 0, LARGE, host, 0, NULL, NULL));
    cl_event event;
    launch(profiled, kernel, &event);
    CHECK(clWaitForEvents(1, &event) || !stamp_of(event, CL_PROFILING_COMMAND_END) || clReleaseEvent(event));
  }
  launch(queue, rare, NULL);
  CHECK(clEnqueueWriteBuffer(other, buffer, CL_FALSE, 0, sizeof data, data, 0, NULL, NULL));
  CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof data, data, 0, NULL, NULL));
  CHECK(clFinish(queue) || clFinish(other));
}

static void hangs(void) {
  cl_kernel spin = new_spinning_kernel();
  tiny();
  for (int i = 0; i < 20; i++) launch(queue, kernel, NULL);
  launch(queue, spin, NULL);
  CHECK(clFinish(queue));
}

/// Says that it has got here, and waits until the test has made a file of this name.
static void reach(const char *name) {
  puts(name);
  fflush(stdout);
  while (access(name, F_OK) != 0) usleep(2000);
}

/// A correct program, in which all that orders the commands of `first` and `third` happens between them.
static void in_three_parts(void) {
  cl_command_queue other = new_queue(0);
  cl_mem pinned = new_buffer(CL_MEM_ALLOC_HOST_PTR, 64), mapped = new_buffer(0, 64);
  void *staging = clEnqueueMapBuffer(queue, pinned, CL_TRUE, CL_MAP_WRITE, 0, 64, 0, NULL, NULL, NULL);
  cl_event before, between;

  reach("first");
  void *pointer = clEnqueueMapBuffer(queue, mapped, CL_TRUE, CL_MAP_WRITE, 0, 64, 0, NULL, NULL, NULL);
  CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 64, staging, 0, NULL, &before));

  reach("second");
  CHECK(clEnqueueUnmapMemObject(queue, mapped, pointer, 0, NULL, &between) || clFinish(queue));
  CHECK(clReleaseEvent(before));
  for (int amount = 0; amount <= 77; amount++) CHECK(clSetKernelArg(kernel, 2, sizeof amount, &amount));
  CHECK(clSetKernelArg(kernel, 0, sizeof mapped, &mapped));

  reach("third");
  CHECK(clEnqueueNDRangeKernel(other, kernel, 1, NULL, (size_t[]){16}, NULL, 1, &between, NULL) || clFinish(other));
  reach("end");
}

/// Has a command that cannot finish until the test lets it.
static void outlasts(void) {
  cl_event user = clCreateUserEvent(context, NULL);
  count = 10;
  tiny();
  CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 64, data, 1, &user, NULL));
  reach("stored");
  CHECK(clSetUserEventStatus(user, CL_COMPLETE));
  count = 20000;
  tiny();
  exit(7);
}

const struct situation situations[] = {
    SITUATION(tiny),
    SITUATION(own_events),
    SITUATION(killed_after_own_event),
    SITUATION(with_arguments),
    SITUATION(with_sleeps),
    SITUATION(after_set_up),
    SITUATION(rare_commands),
    SITUATION(hangs),
    SITUATION(in_three_parts),
    SITUATION(outlasts),
    {0},
};
