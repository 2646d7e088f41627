// Status polls and callbacks: the two ways to learn that a command has finished without waiting for it.
#include "recorder.h"

/// A spinning poll would fill the disk, so one that brings no news is noted only this often.
enum { REPEATED_POLL_NS = 1000000 };

struct poll {
  handle event;
  cl_int status;
  uint64_t noted_ns, other_calls;
};

static __thread struct poll recent_polls[64];
static __thread uint64_t polls_noted;

static bool repeats_recent_poll(handle event, cl_int status, uint64_t now) {
  struct poll *recent = &recent_polls[WORD(event) * UINT64_C(0x9E3779B97F4A7C15) >> 58];
  uint64_t other_calls = calls_made - polls_noted;
  if (recent->event == event && recent->status == status && recent->other_calls == other_calls &&
      now - recent->noted_ns < REPEATED_POLL_NS) {
    return true;
  }
  *recent = (struct poll){event, status, now, other_calls};
  return false;
}

cl_int get_event_info(void *site, handle event, cl_uint name, size_t size, void *value, size_t *size_out) {
  if (value && name == CL_EVENT_REFERENCE_COUNT) return get_event_references(event, size, value, size_out);
  if (!value || name != CL_EVENT_COMMAND_EXECUTION_STATUS) {
    return real.clGetEventInfo(event, name, size, value, size_out);
  }
  uint64_t enter = now_ns();
  cl_int error = real.clGetEventInfo(event, name, size, value, size_out);
  cl_int status = error ? 0 : *(cl_int *)value;
  if (!error && repeats_recent_poll(event, status, enter)) return error;
  note_call(API_clGetEventInfo, site, enter, error, WORD(status), PARTS(WORDS(WORD(event))));
  polls_noted++;
  if (!error && status <= CL_COMPLETE) {
    queues_of_events_flushed(1, &event);
    collect_finished(1, &event);
  }
  return error;
}

struct registration {
  event_callback callback;
  void *data;
  cl_int status;
};

static void run_callback(handle event, cl_int status, void *data) {
  struct registration registration = *(struct registration *)data;
  free(data);
  callback_depth++;
  if (registration.status == CL_COMPLETE) collect_finished(1, &event);
  enter_call(API_callback, NULL, PARTS(WORDS(WORD(event), WORD(registration.status))));
  registration.callback(event, status, registration.data);
  leave_call(CL_SUCCESS, 0, NULL);
  callback_depth--;
}

cl_int set_event_callback(handle event, cl_int status, event_callback callback, void *data) {
  if (!callback) return real.clSetEventCallback(event, status, callback, data);
  struct registration *registration = malloc(sizeof *registration);
  if (!registration) return CL_OUT_OF_HOST_MEMORY;
  *registration = (struct registration){callback, data, status};
  cl_int error = real.clSetEventCallback(event, status, run_callback, registration);
  if (error) free(registration);
  return error;
}
