// Set-up that the test programs share. They use the real OpenCL headers, so that they check the recorder's own idea
// of each function.
#pragma once
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define CHECK(call)                                                                  \
  do {                                                                               \
    cl_int failure = (call);                                                         \
    if (failure) fprintf(stderr, "line %d: error %d\n", __LINE__, failure), exit(9); \
  } while (0)

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;

/// A GPU if there is one, else the first device.
static inline void open_device(void) {
  cl_platform_id platforms[16];
  cl_uint count = 0;
  CHECK(clGetPlatformIDs(16, platforms, &count));
  for (cl_uint i = 0; i < 2 * count && !device; i++) {
    platform = platforms[i % count];
    if (clGetDeviceIDs(platform, i < count ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_ALL, 1, &device, NULL)) device = NULL;
  }
  cl_int error;
  context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
  CHECK(error);
}

static inline cl_command_queue new_queue(cl_command_queue_properties properties) {
  cl_int error;
  cl_command_queue queue = clCreateCommandQueue(context, device, properties, &error);
  CHECK(error);
  return queue;
}

static inline cl_mem new_buffer(cl_mem_flags flags, size_t bytes) {
  cl_int error;
  cl_mem buffer = clCreateBuffer(context, flags, bytes, NULL, &error);
  CHECK(error);
  return buffer;
}

static inline cl_program build(const char *source, const char *options) {
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  CHECK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
  return program;
}

/// `add(in, out, amount)`, over ints.
static inline cl_kernel new_add_kernel(cl_mem in, cl_mem out, int amount) {
  const char *source = "kernel void add(global const int *in, global int *out, int amount) {"
                       "  out[get_global_id(0)] = in[get_global_id(0)] + amount; }";
  cl_kernel kernel = clCreateKernel(build(source, "-cl-mad-enable"), "add", NULL);
  CHECK(clSetKernelArg(kernel, 0, sizeof in, &in));
  CHECK(clSetKernelArg(kernel, 1, sizeof out, &out));
  CHECK(clSetKernelArg(kernel, 2, sizeof amount, &amount));
  return kernel;
}

static inline cl_ulong stamp_of(cl_event event, cl_profiling_info name) {
  cl_ulong stamp;
  CHECK(clGetEventProfilingInfo(event, name, sizeof stamp, &stamp, NULL));
  return stamp;
}

static inline double seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}
