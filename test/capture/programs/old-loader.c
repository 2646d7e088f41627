// A loader for PoCL with nothing newer than OpenCL 1.2. It says when it is asked for platforms or a context.
#include "common.h"

#include <CL/cl_icd.h>
#include <dlfcn.h>

#define DRIVER_OF(object) (*(cl_icd_dispatch **)(object))
#define FORWARD(type, name, parameters, ...) \
  type name parameters { return DRIVER_OF(a)->name(__VA_ARGS__); }

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
  puts("old platforms");
  void *(*find)(const char *) = dlsym(dlopen("libpocl.so.2", RTLD_LAZY), "clGetExtensionFunctionAddress");
  return ((__typeof__(clGetPlatformIDs) *)find("clIcdGetPlatformIDsKHR"))(room, platforms, count);
}

cl_context clCreateContext(const cl_context_properties *list, cl_uint count, const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *), void *data, cl_int *error) {
  puts("old context");
  return DRIVER_OF(devices[0])->clCreateContext(list, count, devices, notify, data, error);
}

#define QUERY(name, type) FORWARD(cl_int, name, (type a, cl_uint b, size_t c, void *d, size_t *e), a, b, c, d, e)
QUERY(clGetPlatformInfo, cl_platform_id)
QUERY(clGetDeviceInfo, cl_device_id)
QUERY(clGetEventInfo, cl_event)
QUERY(clGetEventProfilingInfo, cl_event)
FORWARD(cl_int, clGetDeviceIDs, (cl_platform_id a, cl_device_type b, cl_uint c, cl_device_id *d, cl_uint *e), a, b, c,
        d, e)
FORWARD(cl_command_queue, clCreateCommandQueue, (cl_context a, cl_device_id b, cl_bitfield c, cl_int *d), a, b, c, d)
FORWARD(cl_mem, clCreateBuffer, (cl_context a, cl_mem_flags b, size_t c, void *d, cl_int *e), a, b, c, d, e)
FORWARD(cl_int, clEnqueueFillBuffer,
        (cl_command_queue a, cl_mem b, const void *c, size_t d, size_t e, size_t f, cl_uint g, const cl_event *h,
         cl_event *i),
        a, b, c, d, e, f, g, h, i)
FORWARD(cl_int, clFinish, (cl_command_queue a), a)
FORWARD(cl_int, clRetainEvent, (cl_event a), a)
FORWARD(cl_int, clReleaseEvent, (cl_event a), a)
