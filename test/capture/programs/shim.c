// A user's own LD_PRELOAD library, which counts fills. With BY_NAME it opens the loader itself.
#include "common.h"

#include <dlfcn.h>

static int fills;

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint count, const cl_event *waits, cl_event *event) {
  void *library = getenv("BY_NAME") ? dlopen("libOpenCL.so.1", RTLD_LAZY) : RTLD_NEXT;
  __typeof__(clEnqueueFillBuffer) *next = dlsym(library, "clEnqueueFillBuffer");
  fills++;
  return next(queue, buffer, pattern, pattern_size, offset, size, count, waits, event);
}

static __attribute__((destructor)) void report(void) {
  if (fills) printf("the shim saw %d\n", fills);
}
