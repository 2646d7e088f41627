// Faults that users have reported, and the correct patterns that look like them. The argument names one.
#include "common.h"
#include <pthread.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

enum { count = 4096, bytes = count * sizeof(int) };
static const size_t global = count;
static int source[count], result[count];
static cl_command_queue first, second, loose;
static cl_mem in, out;
static cl_kernel add;

static cl_event launch(cl_command_queue queue, cl_kernel kernel, cl_event after) {
  cl_event ran;
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, after != NULL, after ? &after : NULL, &ran));
  return ran;
}

static void upload(cl_command_queue queue, cl_event *sent) {
  CHECK(clEnqueueWriteBuffer(queue, in, CL_FALSE, 0, bytes, source, 0, NULL, sent));
}

static void download(cl_command_queue queue, cl_event after) {
  CHECK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, bytes, result, after != NULL, after ? &after : NULL, NULL));
}

static void read_without_wait(void) {
  launch(loose, add, NULL);
  download(loose, NULL);
}

static void pooled_buffer(void) {
  for (int i = 0; i < 3; i++) {
    cl_event sent;
    upload(first, &sent);
    CHECK(clFlush(first));
    launch(second, add, sent);
  }
}

static void shared_host_memory(void) {
  CHECK(clEnqueueReadBuffer(second, out, CL_FALSE, 0, bytes, source, 0, NULL, NULL));
  upload(first, NULL);
}

static void unflushed_marker(void) {
  cl_event marker;
  upload(first, NULL);
  CHECK(clEnqueueMarkerWithWaitList(first, 0, NULL, &marker));
  CHECK(clEnqueueBarrierWithWaitList(second, 1, &marker, NULL));
  launch(second, add, NULL);
  CHECK(clFinish(second));
}

static void write_while_mapped(void) {
  void *pointer = clEnqueueMapBuffer(first, out, CL_TRUE, CL_MAP_READ, 0, bytes, 0, NULL, NULL, NULL);
  launch(first, add, NULL);
  CHECK(clEnqueueUnmapMemObject(first, out, pointer, 0, NULL, NULL));
}

static void *set_amount(void *unused) {
  CHECK(clSetKernelArg(add, 2, sizeof(int), &(int){2}));
  return unused;
}

static void on_thread(void *(*body)(void *)) {
  pthread_t thread;
  pthread_create(&thread, NULL, body, NULL);
  pthread_join(thread, NULL);
}

static void shared_kernel(void) {
  CHECK(clSetKernelArg(add, 2, sizeof(int), &(int){1}));
  on_thread(set_amount);
  launch(first, add, NULL);
}

static void refused_launch(void) {
  upload(first, NULL);
  clEnqueueNDRangeKernel(first, add, 1, NULL, &global, &(size_t){7}, 0, NULL, NULL);
}

static void unset_user_event(void) {
  launch(first, add, clCreateUserEvent(context, NULL));
  download(first, NULL);
}

static void endless_polling(void) {
  cl_event ran = launch(first, add, clCreateUserEvent(context, NULL));
  CHECK(clFlush(first));
  for (cl_int status = CL_QUEUED; status > CL_COMPLETE; usleep(1000))
    CHECK(clGetEventInfo(ran, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
}

/// It forks while the driver's threads are idle, so that the child inherits none of their locks.
static void inherited_context(void) {
  pid_t child = fork();
  if (child == 0) _exit(clReleaseEvent(clCreateUserEvent(context, NULL)));
  waitpid(child, NULL, 0);
  download(first, NULL);
}

static void polling(void) {
  cl_event ran = launch(first, add, NULL);
  CHECK(clFlush(first));
  for (cl_int status = CL_QUEUED; status > CL_COMPLETE;)
    CHECK(clGetEventInfo(ran, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
  download(second, NULL);
}

static void CL_CALLBACK open_gate(cl_event event, cl_int status, void *gate) { clSetUserEventStatus(gate, CL_COMPLETE); }

static void *compute(void *unused) {
  launch(second, add, NULL);
  CHECK(clFinish(second));
  return unused;
}

static void worker_thread(void) {
  upload(first, NULL);
  CHECK(clFinish(first));
  on_thread(compute);
  download(first, NULL);
}

static void correct_patterns(void) {
  // A barrier, in its old form with no event, then a host wait.
  upload(loose, NULL);
  CHECK(clEnqueueBarrier(loose));
  cl_event ran = launch(loose, add, NULL);
  CHECK(clWaitForEvents(1, &ran));
  download(second, NULL);

  // A callback that completes a user event.
  cl_event sent, gate = clCreateUserEvent(context, NULL);
  ran = launch(second, add, gate);
  upload(first, &sent);
  CHECK(clSetEventCallback(sent, CL_COMPLETE, open_gate, gate));
  CHECK(clFlush(first));
  CHECK(clFinish(second));

  // Disjoint sub-buffers, through pinned staging memory.
  cl_mem staging = new_buffer(CL_MEM_ALLOC_HOST_PTR, bytes);
  char *pinned = clEnqueueMapBuffer(first, staging, CL_TRUE, CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, NULL);
  for (size_t half = 0; half < 2; half++) {
    cl_buffer_region region = {half * bytes / 2, bytes / 2};
    cl_mem part = clCreateSubBuffer(in, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    CHECK(clEnqueueWriteBuffer(half ? second : first, part, CL_FALSE, 0, region.size, pinned + region.origin, 0, NULL, NULL));
  }

  // Handles that the driver recycles, on queues that nothing orders.
  for (int i = 0; i < 50; i++) {
    cl_mem scratch = new_buffer(0, bytes);
    CHECK(clEnqueueFillBuffer(i % 2 ? first : second, scratch, &i, sizeof i, 0, bytes, 0, NULL, NULL));
    CHECK(clReleaseMemObject(scratch));
    usleep(200);
  }
}

static void post(cl_mem memory, void *semaphore) { (void)memory, sem_post(semaphore); }

static void reuse_after_destructor(void) {
  static sem_t destroyed;
  sem_init(&destroyed, 0, 0);
  cl_mem borrowed = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, bytes, result, NULL);
  CHECK(clSetMemObjectDestructorCallback(borrowed, post, &destroyed));
  CHECK(clEnqueueCopyBuffer(first, borrowed, in, 0, 0, bytes, 0, NULL, NULL));
  CHECK(clFlush(first));
  CHECK(clReleaseMemObject(borrowed));
  sem_wait(&destroyed);
  download(second, NULL);
}

/// Two images hold the left and the right half of one host array. Only the read into the right half races.
static void images_side_by_side(void) {
  enum { side = 16, row = side * sizeof(int) };
  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, side, side, .image_row_pitch = 2 * row};
  const size_t corner[3] = {0}, area[3] = {side, side, 1};
  for (int half = 0; half < 2; half++) {
    cl_mem image = clCreateImage(context, CL_MEM_USE_HOST_PTR, &format, &shape, result + half * side, NULL);
    CHECK(clEnqueueFillImage(half ? second : first, image, source, corner, area, 0, NULL, NULL));
  }
  CHECK(clEnqueueReadBuffer(first, out, CL_FALSE, 0, row, result + (2 * side - 1) * side, 0, NULL, NULL));
}

static void exit_without_waiting(void) {
  cl_event never = clCreateUserEvent(context, NULL);
  launch(first, add, never);
  launch(first, add, NULL);
  exit(0);
}

#define SITUATION(name) {#name, name}

int main(int argc, char **argv) {
  const struct {
    const char *name;
    void (*run)(void);
  } situations[] = {
      SITUATION(read_without_wait),  SITUATION(pooled_buffer), SITUATION(shared_host_memory), SITUATION(unflushed_marker),
      SITUATION(write_while_mapped), SITUATION(shared_kernel), SITUATION(refused_launch),     SITUATION(unset_user_event),
      SITUATION(polling),            SITUATION(worker_thread), SITUATION(correct_patterns),
      SITUATION(reuse_after_destructor), SITUATION(images_side_by_side), SITUATION(exit_without_waiting),
      SITUATION(endless_polling),    SITUATION(inherited_context),
  };
  open_device();
  first = new_queue(0);
  second = new_queue(0);
  loose = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  in = new_buffer(0, bytes);
  out = new_buffer(0, bytes);
  add = new_add_kernel(in, out, 1);
  for (size_t i = 0; i < sizeof situations / sizeof *situations; i++) {
    if (argc < 2 || strcmp(argv[1], situations[i].name)) continue;
    situations[i].run();
    return clFinish(first) || clFinish(second) || clFinish(loose);
  }
  return 2;
}
