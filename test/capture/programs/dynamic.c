// Opens OpenCL itself, and fills a buffer five times.
// Usage: dynamic LIBRARY
#include "common.h"

#include <dlfcn.h>

#define CL(name) ((__typeof__(name) *)dlsym(library, #name))

int main(int count, char **arguments) {
  void *library = dlopen(arguments[count - 1], RTLD_LAZY);
  if (!library) return fprintf(stderr, "%s\n", dlerror()), 8;
  CHECK(CL(clGetPlatformIDs)(1, &platform, NULL));
  CHECK(CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  context = CL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = CL(clCreateCommandQueueWithProperties)(context, device, NULL, NULL);
  cl_mem buffer = CL(clCreateBuffer)(context, 0, 64, NULL, NULL);
  for (int i = 0; i < 5; i++) CHECK(CL(clEnqueueFillBuffer)(queue, buffer, &i, sizeof i, 0, 64, 0, NULL, NULL));
  return CL(clFinish)(queue);
}
