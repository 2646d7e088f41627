// Three processes (one forked, one forked and executed), each with four threads that have a context of their own on
// one of the devices. Every thread enqueues 1,001 commands.
#include "common.h"

#include <pthread.h>
#include <sys/wait.h>

enum { THREADS = 4, FILLS = 1000 };

static cl_device_id devices[8];
static cl_uint device_count;

static void *work(void *number) {
  pthread_setname_np(pthread_self(), "worker");
  cl_device_id own_device = devices[(size_t)number % device_count];
  cl_context own = clCreateContext(NULL, 1, &own_device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(own, own_device, 0, NULL);
  cl_mem buffer = clCreateBuffer(own, 0, 64, NULL, NULL);
  int last = 0;
  for (int i = 1; i <= FILLS; i++) CHECK(clEnqueueFillBuffer(queue, buffer, &i, sizeof i, 0, 64, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof last, &last, 0, NULL, NULL));
  CHECK(last != FILLS);
  return NULL;
}

static void wait_for_child(void) {
  int status;
  wait(&status);
  CHECK(status);
}

int main(int count, char **arguments) {
  // The stream is open before the first fork; the driver's threads, which a fork would lose, start after it.
  CHECK(clGetPlatformIDs(1, &platform, NULL));
  bool parent = count == 1 && fork() > 0;
  CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 8, devices, &device_count));
  pthread_t threads[THREADS];
  for (size_t i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, (void *)i);
  if (parent && fork() == 0) _exit(execl(arguments[0], arguments[0], "again", NULL));
  for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  if (parent) wait_for_child(), wait_for_child();
}
