// Prints all that it can see of what the recorder changes, and the errors of some wrong calls. Copies its input too.
#include "common.h"

#include <fcntl.h>

static void show_queue(cl_command_queue queue, cl_mem buffer) {
  cl_command_queue_properties properties = 99;
  cl_queue_properties list[8] = {0};
  size_t bytes = 99;
  cl_int error = clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
  printf("properties %d %lu", error, properties);
  error = clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &bytes);
  printf(" list %d %zu %lx %lx", error, bytes, list[0], list[1]);
  cl_event event;
  CHECK(clEnqueueFillBuffer(queue, buffer, &error, sizeof error, 0, 64, 0, NULL, &event));
  CHECK(clFinish(queue));
  printf(" profiling %d\n", clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 8, &(cl_ulong){0}, NULL));
  CHECK(clReleaseEvent(event));
  CHECK(clReleaseCommandQueue(queue));
}

static void show_options(const char *options) {
  const char *source = "kernel void nothing(global int *x) {}";
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  cl_int built = clBuildProgram(program, 0, NULL, options, NULL, NULL);
  char seen[256] = "";
  size_t bytes = 0;
  cl_int error = clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, sizeof seen, seen, &bytes);
  printf("options %d %d %zu [%s]\n", built, error, bytes, seen);
  CHECK(clReleaseProgram(program));
}

static void show_references(cl_command_queue queue) {
  cl_event gate = clCreateUserEvent(context, NULL), event;
  CHECK(clEnqueueMarkerWithWaitList(queue, 1, &gate, &event));
  cl_uint references = 0;
  CHECK(clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof references, &references, NULL));
  printf("references %u\n", references);
  CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
  CHECK(clFinish(queue));
}

static void show_errors(cl_command_queue queue, cl_mem buffer) {
  char data[64];
  cl_kernel kernel = new_add_kernel(buffer, buffer, 1);
  cl_int error;
  printf("errors %d", clEnqueueReadBuffer(queue, buffer, CL_TRUE, 4096, 64, data, 0, NULL, NULL));
  printf(" %d", clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 64, data, 3, NULL, NULL));
  printf(" %d", clEnqueueWriteBuffer(NULL, buffer, CL_FALSE, 0, 64, data, 0, NULL, NULL));
  printf(" %d", clEnqueueReadBufferRect(queue, buffer, CL_TRUE, NULL, NULL, NULL, 0, 0, 0, 0, data, 0, NULL, NULL));
  printf(" %d", clEnqueueNDRangeKernel(queue, kernel, 77, NULL, (size_t[]){1}, NULL, 0, NULL, NULL));
  printf(" %d", clSetKernelArg(kernel, 9, 4, data));
  printf(" %d", clWaitForEvents(1, NULL));
  printf(" %d", clSetEventCallback(NULL, CL_COMPLETE, NULL, NULL));
  printf(" %p", (void *)clCreateBuffer(context, 0, 0, NULL, &error));
  printf(" %d", error);
  printf(" %p", (void *)clCreateCommandQueue(context, device, 1 << 20, &error));
  printf(" %d\n", error);
}

int main(void) {
  open_device();
  cl_mem buffer = new_buffer(0, 64);
  for (cl_queue_properties bits = 0; bits < 4; bits++) {
    show_queue(new_queue(bits), buffer);
    cl_queue_properties list[] = {CL_QUEUE_PROPERTIES, bits, 0};
    show_queue(clCreateCommandQueueWithProperties(context, device, list, NULL), buffer);
  }
  show_queue(clCreateCommandQueueWithProperties(context, device, NULL, NULL), buffer);
  show_queue(clCreateCommandQueueWithProperties(context, device, (cl_queue_properties[]){0}, NULL), buffer);
  const char *options[] = {NULL, "", "-DA=1 -cl-mad-enable", "-cl-kernel-arg-info", "-no-such-option"};
  for (int i = 0; i < 5; i++) show_options(options[i]);
  show_references(new_queue(0));
  show_errors(new_queue(0), buffer);
  printf("next descriptor %d\n", open("/dev/null", O_RDONLY));
  for (int byte; (byte = getchar()) != EOF;) putchar(byte);
  fputs("to standard error\n", stderr);
  return 42;
}
