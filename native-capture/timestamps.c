// Asks the driver what has become of one command.
#include "recorder.h"

bool device_queue_exists;

static bool read_stamp(handle event, enum stamp stamp, struct reading *reading) {
  cl_uint name = CL_PROFILING_COMMAND_QUEUED + stamp;
  if (real.clGetEventProfilingInfo(event, name, sizeof(uint64_t), &reading->stamps[stamp], NULL)) return false;
  reading->given |= 1u << stamp;
  return true;
}

struct reading read_event(handle event, bool flushed, bool timed) {
  struct reading reading = {.status = CL_QUEUED};
  // Some drivers flush when asked for a status, so an unflushed command is first asked for its END.
  if (!flushed && !(read_stamp(event, END, &reading) && reading.stamps[END])) return reading;
  // An END does not prove success: AMD's runtime stamps failed commands too.
  cl_int error = real.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(cl_int), &reading.status, NULL);
  if (error || reading.status != CL_COMPLETE || !timed) return (struct reading){.status = error ?: reading.status};
  for (enum stamp stamp = QUEUED; stamp <= END; stamp++) {
    if (!(reading.given & 1u << stamp)) read_stamp(event, stamp, &reading);
  }
  // It differs from END only for a kernel that enqueued others.
  if (device_queue_exists) read_stamp(event, COMPLETE, &reading);
  return reading;
}

void write_times(handle event, const struct reading *reading) {
  uint64_t *head = begin_record(2 + STAMP_COUNT, NULL, 0);
  if (!head) return;
  head[0] = WORD(event);
  head[1] = (uint32_t)reading->status | WORD(reading->given) << 32;
  memcpy(head + 2, reading->stamps, sizeof reading->stamps);
  publish_record(RECORD_times, 0);
}
