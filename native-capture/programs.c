// Builds each program so that its kernels tell their parameters, and shows the program its own build options.
#include <stdio.h>

#include "recorder.h"

#define ARGUMENT_INFO "-cl-kernel-arg-info"

static pthread_mutex_t mutex = MUTEX_INITIALIZER;
/// The program's own options, where they were changed.
static struct handle_map own_options;

static void remember(handle program, const char *options) {
  if (!lock(&mutex)) return;
  free(map_put(&own_options, program, options ? strdup(options) : NULL));
  unlock(&mutex);
}

/// Null when the options are to stay as they are.
static char *extend(handle program, const char *options) {
  const char *own = options ?: "";
  char *extended;
  if (strstr(own, ARGUMENT_INFO) || asprintf(&extended, "%s%s" ARGUMENT_INFO, own, *own ? " " : "") < 0) {
    extended = NULL;
  }
  remember(program, extended ? own : NULL);
  return extended;
}

/// OpenCL 1.1 lacks the option. A build with a callback is not repeated, since the callback would run twice.
static bool should_retry(handle program, char *extended, cl_int error, void *notify) {
  bool retry = extended && !notify && (error == CL_INVALID_BUILD_OPTIONS || error == CL_INVALID_COMPILER_OPTIONS);
  free(extended);
  if (retry) remember(program, NULL);
  return retry;
}

cl_int build_program(handle program, cl_uint device_count, const handle *devices, const char *options, void *notify,
                     void *data) {
  char *extended = extend(program, options);
  cl_int error = real.clBuildProgram(program, device_count, devices, extended ?: options, notify, data);
  if (!should_retry(program, extended, error, notify)) return error;
  return real.clBuildProgram(program, device_count, devices, options, notify, data);
}

cl_int compile_program(handle program, cl_uint device_count, const handle *devices, const char *options,
                       cl_uint header_count, const handle *headers, const char **names, void *notify, void *data) {
  char *extended = extend(program, options);
  cl_int error = real.clCompileProgram(program, device_count, devices, extended ?: options, header_count, headers,
                                       names, notify, data);
  if (!should_retry(program, extended, error, notify)) return error;
  return real.clCompileProgram(program, device_count, devices, options, header_count, headers, names, notify, data);
}

/// Asks the driver, because the handle may be a new program's that has not been built.
static bool shows_added_option(handle program, handle device) {
  size_t bytes = 0;
  if (real.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, 0, NULL, &bytes)) return false;
  char *options = calloc(bytes + 1, 1);
  bool shown = options &&
               !real.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, bytes, options, NULL) &&
               strstr(options, ARGUMENT_INFO);
  free(options);
  return shown;
}

cl_int get_build_info(handle program, handle device, cl_uint name, size_t size, void *value, size_t *size_out) {
  if (name == CL_PROGRAM_BUILD_OPTIONS && shows_added_option(program, device) && lock(&mutex)) {
    const char *own = map_get(&own_options, program);
    cl_int error = own ? answer(own, strlen(own) + 1, size, value, size_out) : CL_SUCCESS;
    unlock(&mutex);
    if (own) return error;
  }
  return real.clGetProgramBuildInfo(program, device, name, size, value, size_out);
}

static void unlock_in_child(void) { mutex = MUTEX_INITIALIZER; }

static __attribute__((constructor)) void start(void) { pthread_atfork(NULL, NULL, unlock_in_child); }
