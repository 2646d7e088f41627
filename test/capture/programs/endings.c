// Waits for ten fills in the way given, enqueues one more that can never run, and ends in the way given.
// Usage: endings finish|wait|read|poll|callback abort|segv|kill|exit|hang|stubborn|crash-in-call
#include "common.h"

#include <semaphore.h>
#include <signal.h>
#include <sys/resource.h>

static void post(cl_event event, cl_int status, void *semaphore) { (void)event, (void)status, sem_post(semaphore); }

static void wait_for(const char *how, cl_command_queue queue, cl_mem buffer, cl_event *events) {
  if (strcmp(how, "finish") == 0) CHECK(clFinish(queue));
  if (strcmp(how, "wait") == 0) CHECK(clWaitForEvents(1, &events[9]));
  if (strcmp(how, "read") == 0) CHECK(clEnqueueReadBuffer(new_queue(0), buffer, 1, 0, 4, &(int){0}, 1, &events[9], 0));
  for (cl_int status = CL_QUEUED; strcmp(how, "poll") == 0 && status != CL_COMPLETE;) {
    CHECK(clGetEventInfo(events[9], CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
  }
  static sem_t finished;
  sem_init(&finished, 0, 0);
  for (int i = 0; strcmp(how, "callback") == 0 && i < 10; i++) {
    CHECK(clSetEventCallback(events[i], CL_COMPLETE, post, &finished));
    sem_wait(&finished);
  }
}

int main(int count, char **arguments) {
  const char *end = arguments[count - 1];
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  open_device();
  cl_command_queue queue = new_queue(0);
  cl_mem buffer = new_buffer(0, 64);
  cl_event events[10], never = clCreateUserEvent(context, NULL);
  for (int i = 0; i < 10; i++) CHECK(clEnqueueFillBuffer(queue, buffer, &i, sizeof i, 0, 64, 0, NULL, &events[i]));
  CHECK(clFlush(queue));
  wait_for(arguments[1], queue, buffer, events);
  CHECK(clEnqueueFillBuffer(queue, buffer, &count, sizeof count, 0, 64, 1, &never, NULL));

  if (strcmp(end, "abort") == 0) abort();
  if (strcmp(end, "segv") == 0) signal(SIGSEGV, SIG_DFL), raise(SIGSEGV);
  if (strcmp(end, "kill") == 0) raise(SIGKILL);
  if (strcmp(end, "exit") == 0) _exit(7);
  if (strcmp(end, "crash-in-call") == 0) clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 64, (void *)8, NULL);
  if (strcmp(end, "stubborn") == 0) signal(SIGINT, SIG_IGN), signal(SIGTERM, SIG_IGN);
  printf("hanging %d\n", getpid());
  fflush(stdout);
  return clFinish(queue);
}
