// Situations for the part of the recorder that collects timestamps.
#include "situation.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/syscall.h>

static cl_event launch(cl_command_queue on, cl_event after) {
  cl_event event;
  CHECK(clEnqueueNDRangeKernel(on, kernel, 1, NULL, (size_t[]){16}, NULL, !!after, after ? &after : NULL, &event));
  return event;
}

static cl_int status_of(cl_event event) {
  cl_int status;
  CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
  return status;
}

/// Every kind of wait on one queue, while a command of another is stuck. It is still stuck at the exit.
static void beside_stuck_queue(void) {
  cl_command_queue stuck = new_queue(0), unordered = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event never = clCreateUserEvent(context, NULL);
  launch(stuck, never);
  launch(unordered, never);
  CHECK(clFlush(stuck));
  cl_mem other = new_buffer(0, sizeof data);
  for (int i = 0; i < 2000; i++) CHECK(clEnqueueWriteBuffer(queue, other, CL_FALSE, 0, 64, data, 0, NULL, NULL));
  CHECK(clFinish(queue));
  cl_event event;
  CHECK(clEnqueueReadBuffer(queue, other, CL_FALSE, 0, 64, data, 0, NULL, &event));
  launch(queue, never);
  CHECK(clWaitForEvents(1, &event));
  CHECK(clEnqueueReadBuffer(unordered, other, CL_FALSE, 0, 64, data, 0, NULL, &event));
  CHECK(clWaitForEvents(1, &event));
  CHECK(clEnqueueReadBuffer(new_queue(0), other, CL_TRUE, 0, 64, data, 0, NULL, NULL));
  CHECK(clReleaseCommandQueue(new_queue(0)));
}

/// Waits for the last of a chain across three queues, and dies at once.
static void killed_after_chain(void) {
  cl_command_queue second = new_queue(0), third = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  launch(queue, NULL);
  cl_event last = launch(third, launch(second, launch(queue, NULL)));
  CHECK(clFlush(queue) || clFlush(second) || clWaitForEvents(1, &last));
  raise(SIGKILL);
}

static void failed_command(void) {
  cl_event user = clCreateUserEvent(context, NULL);
  CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 64, data, 1, &user, NULL));
  CHECK(clFlush(queue) || clSetUserEventStatus(user, -5));
  clFinish(queue);
}

static void never_flushed(void) { launch(queue, clCreateUserEvent(context, NULL)); }

static void polls(void) {
  cl_event user = clCreateUserEvent(context, NULL), done = launch(queue, NULL), events[100];
  CHECK(clFinish(queue));
  for (int i = 0; i < 100; i++) events[i] = launch(queue, user);
  for (int i = 0; i < count; i++) {
    CHECK(clFlush(queue));
    status_of(done);
    status_of(events[i % 100]);
  }
  CHECK(clSetUserEventStatus(user, CL_COMPLETE) || clFinish(queue));
}

static void *use_own_queue(void *unused) {
  cl_command_queue own = new_queue(0);
  CHECK(clEnqueueReadBuffer(own, buffer, CL_TRUE, 0, 64, data, 0, NULL, NULL));
  CHECK(clReleaseCommandQueue(own));
  return unused;
}

/// Stands before the C library's, so that all threads but the first have one id, as when the system reuses it.
long syscall(long number, ...) {
  va_list list;
  va_start(list, number);
  long a[6];
  for (int i = 0; i < 6; i++) a[i] = va_arg(list, long);
  va_end(list);
  long result = ((long (*)(long, ...))dlsym(RTLD_NEXT, "syscall"))(number, a[0], a[1], a[2], a[3], a[4], a[5]);
  return number == SYS_gettid && count && result != getpid() ? 4242 : result;
}

static void threads_in_turn(void) {
  for (int i = 0; i < count; i++) {
    pthread_t thread;
    pthread_create(&thread, NULL, use_own_queue, NULL);
    pthread_join(thread, NULL);
  }
}

static void ignore(cl_event event, cl_int status, void *unused) { (void)event, (void)status, (void)unused; }

/// A command buffer's events get the handles that the writes' had. Prints each write's START.
static void foreign_events(void) {
#define EXTENSION(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(platform, #name))
  cl_command_queue timed = new_queue(CL_QUEUE_PROFILING_ENABLE);
  cl_command_buffer_khr commands = EXTENSION(clCreateCommandBufferKHR)(1, &timed, NULL, NULL);
  CHECK(EXTENSION(clCommandNDRangeKernelKHR)(commands, NULL, NULL, kernel, 1, NULL, (size_t[]){16}, NULL, 0, NULL, NULL,
                                             NULL));
  CHECK(EXTENSION(clFinalizeCommandBufferKHR)(commands));
  for (int i = 0; i < 10; i++) {
    cl_event event;
    CHECK(clEnqueueWriteBuffer(timed, buffer, CL_TRUE, 0, 64, data, 0, NULL, &event));
    printf("%lu\n", stamp_of(event, CL_PROFILING_COMMAND_START));
    CHECK(clReleaseEvent(event));
    usleep(1000);
    CHECK(EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, commands, 0, NULL, &event));
    CHECK(clSetEventCallback(event, CL_COMPLETE, ignore, NULL) || clFinish(timed) || clReleaseEvent(event));
    usleep(1000);
  }
}

const struct situation situations[] = {
    SITUATION(beside_stuck_queue),
    SITUATION(killed_after_chain),
    SITUATION(failed_command), SITUATION(never_flushed),
    SITUATION(polls),
    SITUATION(threads_in_turn),
    SITUATION(foreign_events),
    {0},
};
