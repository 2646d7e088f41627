// A layer that gives a CPU driver habits of others. The environment chooses them:
// - GPU=amd: ROCm. A failed command has an END, and START and END come from another clock than QUEUED.
// - GPU=intel: all stamps come from the device's clock, and those of a failed command are zeros.
//   On both, a query about a command's status flushes its queue. Here it ends the program instead, if `NO_FLUSH` says
//   that the program makes no such query or flush itself. `UUID_BYTE` gives each byte of the GPU's UUID.
// - QUERIES_BLOCK: on rusticl, a query about an unfinished command waits for it. Here it ends the program instead,
//   unless the recorder's own thread asks.
// - KEEP_OBJECTS: releases do nothing, so that a use after one has the same outcome every time.
#include "layer.h"

#include <CL/cl_ext.h>
#include <sys/prctl.h>

static const cl_ulong hour_ns = 3600e9;

static bool is_gpu(const char *vendor) { return strcmp(getenv("GPU") ?: "", vendor) == 0; }

static cl_int answer(const void *given, size_t bytes, size_t size, void *value, size_t *size_out) {
  if (value && size < bytes) return CL_INVALID_VALUE;
  if (value) memcpy(value, given, bytes);
  if (size_out) *size_out = bytes;
  return CL_SUCCESS;
}

#define ANSWER(object) answer(&object, sizeof object, size, value, size_out)

static cl_int status_asked(cl_event event) {
  cl_int status = CL_COMPLETE;
  char thread[16];
  below->clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  prctl(PR_GET_NAME, thread);
  if (status > CL_COMPLETE && getenv("QUERIES_BLOCK") && strcmp(thread, "queuescope") != 0) abort();
  return status;
}

static cl_int event_info(cl_event event, cl_event_info name, size_t size, void *value, size_t *size_out) {
  if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && status_asked(event) > CL_COMPLETE && getenv("NO_FLUSH")) abort();
  return below->clGetEventInfo(event, name, size, value, size_out);
}

static cl_int profiling_info(cl_event event, cl_profiling_info name, size_t size, void *value, size_t *size_out) {
  bool failed = status_asked(event) < CL_COMPLETE;
  if (failed && is_gpu("amd") && name != CL_PROFILING_COMMAND_START) return ANSWER((cl_ulong){seconds() * 1e9});
  if (failed && is_gpu("intel")) return ANSWER((cl_ulong){0});
  cl_int error = below->clGetEventProfilingInfo(event, name, size, value, size_out);
  bool from_device = is_gpu("intel") || (is_gpu("amd") && name >= CL_PROFILING_COMMAND_START);
  if (!error && value && from_device) *(cl_ulong *)value += hour_ns;
  return error;
}

static cl_int device_info(cl_device_id device, cl_device_info name, size_t size, void *value, size_t *size_out) {
  cl_uchar uuid[CL_UUID_SIZE_KHR];
  memset(uuid, atoi(getenv("UUID_BYTE") ?: "0"), sizeof uuid);
  if (name == CL_DEVICE_UUID_KHR && getenv("UUID_BYTE")) return ANSWER(uuid);
  if (name == CL_DEVICE_TYPE) return ANSWER((cl_device_type){CL_DEVICE_TYPE_GPU});
  if (name == CL_DRIVER_VERSION && is_gpu("amd")) return ANSWER("3625.0 (HSA1.1,LC)");
  return below->clGetDeviceInfo(device, name, size, value, size_out);
}

static cl_int platform_info(cl_platform_id platform, cl_platform_info name, size_t size, void *value, size_t *size_out) {
  if (name != CL_PLATFORM_NAME) return below->clGetPlatformInfo(platform, name, size, value, size_out);
  return is_gpu("amd") ? ANSWER("AMD Accelerated Parallel Processing") : ANSWER("Intel(R) OpenCL Graphics");
}

static cl_int keep(void) { return CL_SUCCESS; }

static void fill_table(void) {
  table.clGetEventInfo = event_info;
  table.clGetEventProfilingInfo = profiling_info;
  if (getenv("GPU")) {
    table.clGetDeviceInfo = device_info;
    table.clGetPlatformInfo = platform_info;
  }
  if (!getenv("KEEP_OBJECTS")) return;
  table.clReleaseContext = (void *)keep;
  table.clReleaseCommandQueue = (void *)keep;
  table.clReleaseProgram = (void *)keep;
  table.clReleaseKernel = (void *)keep;
  table.clReleaseSampler = (void *)keep;
  table.clReleaseEvent = (void *)keep;
  table.clReleaseMemObject = (void *)keep;
  table.clSVMFree = (void *)keep;
}
