// Turns a queue's profiling off for the commands that are not timed, with OpenCL 1.0's `clSetCommandQueueProperty`.
// NVIDIA's driver charges on a profiling queue for transfers and for the program's own events, even if the recorder
// takes none. There the switch takes nanoseconds, neither flushes nor waits, and affects only later commands. Other
// drivers lack the function or have not been seen to behave so, and keep profiling on.
#include "recorder.h"

enum { NVIDIA_VENDOR_ID = 0x10DE };

/// The first try comes with the first skipped command, so a queue that is timed completely is never touched.
static void set_profiling(struct queue *queue, bool on) {
  cl_int error = real.clSetCommandQueueProperty(queue->handle, CL_QUEUE_PROFILING_ENABLE, on, NULL);
  if (!error) STORE(queue->switched_off, !on);
  else if (!on) STORE(queue->switchable, false);
}

void try_switching(struct queue *queue, handle device) {
  cl_uint vendor = 0;
  real.clGetDeviceInfo(device, CL_DEVICE_VENDOR_ID, sizeof vendor, &vendor, NULL);
  queue->switched_off = false;
  queue->switchable = queue->profiling_added && vendor == NVIDIA_VENDOR_ID;
}

bool begin_profiled(struct queue *queue) {
  if (!queue || !LOAD(queue->switchable) || !spin_lock(&queue->switch_lock)) return false;
  queue->profiled_calls++;
  if (queue->switched_off) set_profiling(queue, true);
  spin_unlock(&queue->switch_lock);
  return true;
}

void end_profiled(struct queue *queue) {
  spin_lock(&queue->switch_lock);
  queue->profiled_calls--;
  spin_unlock(&queue->switch_lock);
}

void leave_unprofiled(struct queue *queue) {
  if (!queue || !LOAD(queue->switchable) || LOAD(queue->switched_off) || !spin_lock(&queue->switch_lock)) return;
  // Another thread may be enqueueing a timed command.
  if (queue->switchable && !queue->profiled_calls) set_profiling(queue, false);
  spin_unlock(&queue->switch_lock);
}

void stop_switching(struct queue *queue) {
  if (!begin_profiled(queue)) return;
  STORE(queue->switchable, false);
  end_profiled(queue);
}
