// A layer that gives PoCL habits of other drivers. The environment chooses them:
// - EVENT_PRICE_US: an enqueue with a profiled event takes this much longer, as on NVIDIA;
// - SWITCHABLE: the device passes for NVIDIA's, where a queue's profiling, and so that price, can be switched off;
// - STAMP_FAILED: a failed command has an END, as on AMD;
// - QUERIES_BLOCK: on rusticl, a query about an unfinished command waits for it. Here it ends the program instead,
//   unless the recorder's own thread asks.
#include "common.h"

#include <CL/cl_layer.h>
#include <sys/prctl.h>

static const cl_icd_dispatch *below;
static cl_icd_dispatch table;
static double price_s;
static cl_command_queue switched_off;

static void charge(cl_command_queue queue, const cl_event *event) {
  cl_command_queue_properties properties = 0;
  if (event) below->clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
  if (!(properties & CL_QUEUE_PROFILING_ENABLE) || queue == switched_off) return;
  for (double end = seconds() + price_s; seconds() < end;) continue;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                     const size_t *global, const size_t *local, cl_uint count, const cl_event *waits, cl_event *event) {
  charge(queue, event);
  return below->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count, waits, event);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem memory, cl_bool blocking, size_t offset, size_t size,
                          void *host, cl_uint count, const cl_event *waits, cl_event *event) {
  charge(queue, event);
  return below->clEnqueueReadBuffer(queue, memory, blocking, offset, size, host, count, waits, event);
}

static cl_int set_property(cl_command_queue queue, cl_command_queue_properties properties, cl_bool enable,
                           cl_command_queue_properties *old) {
  if (properties != CL_QUEUE_PROFILING_ENABLE || old || !getenv("SWITCHABLE")) abort();
  switched_off = enable ? NULL : queue;
  return CL_SUCCESS;
}

static cl_int device_info(cl_device_id id, cl_device_info name, size_t size, void *value, size_t *size_out) {
  cl_int error = below->clGetDeviceInfo(id, name, size, value, size_out);
  if (!error && value && name == CL_DEVICE_VENDOR_ID && getenv("SWITCHABLE")) *(cl_uint *)value = 0x10DE;
  return error;
}

static cl_int status_asked(cl_event event) {
  cl_int status = CL_COMPLETE;
  char thread[16];
  below->clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  prctl(PR_GET_NAME, thread);
  if (status > CL_COMPLETE && getenv("QUERIES_BLOCK") && strcmp(thread, "queuescope") != 0) abort();
  return status;
}

static cl_int event_info(cl_event event, cl_event_info name, size_t size, void *value, size_t *size_out) {
  if (name == CL_EVENT_COMMAND_EXECUTION_STATUS) status_asked(event);
  return below->clGetEventInfo(event, name, size, value, size_out);
}

static cl_int profiling_info(cl_event event, cl_profiling_info name, size_t size, void *value, size_t *size_out) {
  if (status_asked(event) >= CL_COMPLETE || !getenv("STAMP_FAILED")) {
    return below->clGetEventProfilingInfo(event, name, size, value, size_out);
  }
  *(cl_ulong *)value = seconds() * 1e9;
  return CL_SUCCESS;
}

cl_int clGetLayerInfo(cl_layer_info name, size_t size, void *value, size_t *size_out) {
  if (name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  if (value && size) *(cl_layer_api_version *)value = CL_LAYER_API_VERSION_100;
  if (size_out) *size_out = sizeof(cl_layer_api_version);
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *count_out, const cl_icd_dispatch **out) {
  (void)count;
  below = target;
  price_s = atof(getenv("EVENT_PRICE_US") ?: "0") / 1e6;
  table.clEnqueueNDRangeKernel = launch;
  table.clEnqueueReadBuffer = read_buffer;
  table.clSetCommandQueueProperty = set_property;
  table.clGetDeviceInfo = device_info;
  table.clGetEventInfo = event_info;
  table.clGetEventProfilingInfo = profiling_info;
  *count_out = sizeof table / sizeof(void *);
  *out = &table;
  return CL_SUCCESS;
}
