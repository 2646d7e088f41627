// Queries of events, and callbacks on them.
#include "recorder.h"

cl_int get_event_info(void *site, handle event, cl_uint name, size_t size, void *value, size_t *size_out) {
  if (value && name == CL_EVENT_REFERENCE_COUNT) return get_event_references(event, size, value, size_out);
  if (value && name == CL_EVENT_COMMAND_EXECUTION_STATUS && !is_paused()) {
    return poll_event(site, event, size, value, size_out);
  }
  return real.clGetEventInfo(event, name, size, value, size_out);
}

struct registration {
  event_callback callback;
  void *data;
  cl_int status;
};

static void run_callback(handle event, cl_int status, void *data) {
  struct registration registration = *(struct registration *)data;
  free(data);
  bool noted = !is_paused();
  self.callback_depth++;
  if (registration.status == CL_COMPLETE) collect_only(event);
  if (noted) enter_call(API_callback, NULL, PARTS(WORDS(WORD(event), WORD(registration.status))));
  registration.callback(event, status, registration.data);
  if (noted) leave_call(CL_SUCCESS, 0, NULL);
  self.callback_depth--;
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
