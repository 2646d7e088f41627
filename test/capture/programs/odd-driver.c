// Stands before the real OpenCL library, as a driver that refuses profiling and has an extension of its own. It also
// ends the program if anything flushes or waits: `odd-user.c` does neither but for its blocking reads.
#include "common.h"

#include <dlfcn.h>

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int *error) {
  if (!(properties & CL_QUEUE_PROFILING_ENABLE) || !getenv("REFUSE_PROFILING")) {
    return NEXT(clCreateCommandQueue)(context, device, properties, error);
  }
  if (error) *error = CL_INVALID_QUEUE_PROPERTIES;
  return NULL;
}

cl_int clFlush(cl_command_queue queue) { (void)queue, abort(); }
cl_int clFinish(cl_command_queue queue) { (void)queue, abort(); }
cl_int clWaitForEvents(cl_uint count, const cl_event *events) { (void)count, (void)events, abort(); }

static long add_ten(int a, long b, int c, long d, int e, long f, int g, long h, int i, long j) {
  return a + b + c + d + e + f + g + h + i + j;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name) {
  (void)platform;
  return strcmp(name, "clEnqueueAddTenODD") == 0 ? add_ten : NULL;
}
