// A layer that gives PoCL habits of other drivers. The environment chooses them:
// - STAMP_FAILED: a failed command has an END, as on AMD;
// - QUERIES_BLOCK: on rusticl, a query about an unfinished command waits for it. Here it ends the program instead,
//   unless the recorder's own thread asks.
#include "layer.h"

#include <sys/prctl.h>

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

static void fill_table(void) {
  table.clGetEventInfo = event_info;
  table.clGetEventProfilingInfo = profiling_info;
}
