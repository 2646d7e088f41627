// A driver that charges for profiled events, on a scripted clock. It is both preloaded and named as a layer. Once
// OpenCL has started, the main thread's clock moves only by the amounts here, and the timestamps follow that clock.
// So a recording has the same times on any machine, under any load. The environment sets:
// - EVENT_PRICE_US: what a profiled event adds to an enqueue, as on NVIDIA;
// - CLOCK_READ_US: what reading the clock takes;
// - SWITCHABLE: the device passes for NVIDIA's, where a queue's profiling, and so that price, can be switched off.
#include "layer.h"

#include <stdint.h>
#include <sys/syscall.h>

enum { ENQUEUE_NS = 5000, COMMAND_NS = 1000, MOST_EVENTS = 1 << 16 };

static uint64_t price_ns, read_ns;
/// 0 on a thread that has the real clock.
static __thread uint64_t scripted_ns;
static cl_command_queue switched_off;
static struct start {
  cl_event event;
  uint64_t ns;
} starts[MOST_EVENTS];

int clock_gettime(clockid_t clock, struct timespec *time) {
  if (clock != CLOCK_MONOTONIC || !scripted_ns) return syscall(SYS_clock_gettime, clock, time);
  scripted_ns += read_ns;
  *time = (struct timespec){scripted_ns / 1000000000, scripted_ns % 1000000000};
  return 0;
}

int usleep(useconds_t microseconds) {
  if (!scripted_ns) return nanosleep(&(struct timespec){microseconds / 1000000, microseconds % 1000000 * 1000}, NULL);
  scripted_ns += microseconds * UINT64_C(1000);
  return 0;
}

static struct start *start_of(cl_event event) {
  size_t at = (uintptr_t)event / 16 % MOST_EVENTS;
  while (starts[at].event && starts[at].event != event) at = (at + 1) % MOST_EVENTS;
  return &starts[at];
}

/// A command runs at the end of its enqueue.
static cl_int enqueued(cl_command_queue queue, const cl_event *event, cl_int error) {
  cl_command_queue_properties properties = 0;
  if (event) below->clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
  if (properties & CL_QUEUE_PROFILING_ENABLE && queue != switched_off) scripted_ns += price_ns;
  scripted_ns += ENQUEUE_NS;
  if (event && !error) *start_of(*event) = (struct start){*event, scripted_ns - COMMAND_NS};
  return error;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                     const size_t *global, const size_t *local, WAITS) {
  return enqueued(queue, event,
                  below->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count, waits, event));
}

static cl_int read_buffer(cl_command_queue queue, cl_mem memory, cl_bool blocking, size_t offset, size_t size,
                          void *host, WAITS) {
  return enqueued(queue, event,
                  below->clEnqueueReadBuffer(queue, memory, blocking, offset, size, host, count, waits, event));
}

static cl_int write_buffer(cl_command_queue queue, cl_mem memory, cl_bool blocking, size_t offset, size_t size,
                           const void *host, WAITS) {
  return enqueued(queue, event,
                  below->clEnqueueWriteBuffer(queue, memory, blocking, offset, size, host, count, waits, event));
}

static cl_int profiling_info(cl_event event, cl_profiling_info name, size_t size, void *value, size_t *size_out) {
  cl_int error = below->clGetEventProfilingInfo(event, name, size, value, size_out);
  if (!error && value) *(cl_ulong *)value = start_of(event)->ns + (name >= CL_PROFILING_COMMAND_END ? COMMAND_NS : 0);
  return error;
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

static void fill_table(void) {
  price_ns = 1000 * atof(getenv("EVENT_PRICE_US"));
  read_ns = 1000 * atof(getenv("CLOCK_READ_US") ?: "0.01");
  scripted_ns = 1e9 * seconds();
  table.clEnqueueNDRangeKernel = launch;
  table.clEnqueueReadBuffer = read_buffer;
  table.clEnqueueWriteBuffer = write_buffer;
  table.clGetEventProfilingInfo = profiling_info;
  table.clSetCommandQueueProperty = set_property;
  table.clGetDeviceInfo = device_info;
}
