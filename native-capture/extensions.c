// Extension functions, which programs get by name. Each platform has its own, so each gets a forwarder that knows the
// driver's function. One that the recorder does not understand is passed through with only its name and time noted. Its
// first call may mark the run as incomplete. Looking it up does not: many programs look up all and call none.
#include <stdio.h>

#include "recorder.h"

// OpenCL functions take only integers and pointers, each in its own register or stack word, and the caller clears the
// stack. So one forwarder with more parameters than any of them can stand for all.
#define TWENTY(X) \
  X(a), X(b), X(c), X(d), X(e), X(f), X(g), X(h), X(i), X(j), X(k), X(l), X(m), X(n), X(o), X(p), X(q), X(r), X(s), X(t)
#define PARAMETER(name) void *name
#define ARGUMENT(name) name
typedef void *(*any_function)(TWENTY(PARAMETER));
typedef void *(*any_wrapper)(void *function, void *site, TWENTY(PARAMETER));

#define SIXTY_FOUR(X, n) \
  EIGHT(X, n##0) EIGHT(X, n##1) EIGHT(X, n##2) EIGHT(X, n##3) \
  EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
/// Numbered in octal.
#define EACH_FORWARDER(X) SIXTY_FOUR(X, 00) SIXTY_FOUR(X, 01) SIXTY_FOUR(X, 02) SIXTY_FOUR(X, 03)

static struct extension {
  void *function;
  /// Null if the recorder does not understand it.
  any_wrapper wrapper;
  char name[64];
  bool called;
} extensions[256];
static size_t extension_count;
static pthread_mutex_t mutex = MUTEX_INITIALIZER;

void note_unrecorded(const char *name) {
  char text[256];
  snprintf(text, sizeof text, "The program called %s, which Queuescope does not record, so this run may be incomplete.",
           name);
  write_text(RECORD_notice, NOTICE_incomplete, (const char *[]){text}, 1);
}

void note_indirect_access(cl_uint name, const void *value) {
  enum { INDIRECT_HOST_ACCESS = 0x4200, INDIRECT_SHARED_ACCESS = 0x4202 };
  static bool noted;
  if (name < INDIRECT_HOST_ACCESS || name > INDIRECT_SHARED_ACCESS || !*(const cl_bool *)value) return;
  if (__atomic_exchange_n(&noted, true, __ATOMIC_RELAXED)) return;
  const char *text = "Kernels were allowed to reach USM through pointers that are stored in memory. Such uses are not "
                     "seen: races and dependencies follow the pointers in a kernel's arguments.";
  write_text(RECORD_notice, 0, &text, 1);
}

static bool starts_with(const char *name, const char *start) { return strncmp(name, start, strlen(start)) == 0; }

/// Whether it could enqueue, order or name memory.
static bool matters(const char *name) {
  static const char *const harmless[] = {
      "clGet",           "clRetain",        "clRelease",          "clFinalize",        "clUnload",
      "clLog",           "clSetProgram",    "clSetContext",       "clSetPerfHint",     "clSetContentSize",
      "clCreateProgram", "clCreateSampler", "clCreateSubDevices", "clReImportSemaphore", "clCreateCommandBuffer"};
  for (size_t i = 0; i < LENGTH(harmless); i++) {
    if (starts_with(name, harmless[i])) return false;
  }
  return true;
}

static void *pass_through(struct extension *extension, void *site, TWENTY(PARAMETER)) {
  const char *name = extension->name;
  if (!__atomic_exchange_n(&extension->called, true, __ATOMIC_RELAXED) && matters(name)) note_unrecorded(name);
  bool noted = !is_paused();
  if (noted) enter_call(API_extension, site, PARTS(WORDS(WORD(extension), 1), {name, strlen(name) + 1}));
  void *result = ((any_function)extension->function)(TWENTY(ARGUMENT));
  // What it returns may be an error code, an object or nothing.
  if (noted) leave_call(CL_SUCCESS, 0, NULL);
  // The copy may have the handle of an earlier command buffer.
  if (strcmp(name, "clRemapCommandBufferKHR") == 0) command_buffer_created(result, 0, NULL);
  return result;
}

static bool is_unknown_replay(const struct extension *extension, handle handle) {
  if (strcmp(extension->name, "clEnqueueCommandBufferKHR") != 0) return false;
  struct command_buffer *buffer = find_command_buffer(handle);
  return !buffer || !buffer->queue;
}

static __attribute__((noinline)) void *forward(struct extension *extension, void *site, TWENTY(PARAMETER)) {
  if (!extension->wrapper || is_unknown_replay(extension, c)) return pass_through(extension, site, TWENTY(ARGUMENT));
  return extension->wrapper(extension->function, site, TWENTY(ARGUMENT));
}

#define DEFINE_FORWARDER(n)                                                             \
  static void *forward_##n(TWENTY(PARAMETER)) {                                         \
    return forward(&extensions[n], is_paused() ? NULL : CALL_SITE(), TWENTY(ARGUMENT)); \
  }
#define NAME_FORWARDER(n) forward_##n,
EACH_FORWARDER(DEFINE_FORWARDER)
static const any_function forwarders[] = {EACH_FORWARDER(NAME_FORWARDER)};

static any_wrapper wrapper_for(handle platform, const char *name) {
  for (const struct recorded_extension *known = recorded_extensions; known->name; known++) {
    if (strcmp(known->name, name) != 0) continue;
    if (known->revision == ANY_REVISION || known->revision == command_buffer_revision(platform)) return known->wrapper;
  }
  return NULL;
}

/// Null if none is left.
static void *forwarder_for(const struct extension *wanted) {
  if (!lock(&mutex)) return NULL;
  size_t at = 0;
  while (at < extension_count && (extensions[at].function != wanted->function ||
                                  extensions[at].wrapper != wanted->wrapper || strcmp(extensions[at].name, wanted->name))) {
    at++;
  }
  if (at == extension_count && at < LENGTH(extensions)) extensions[extension_count++] = *wanted;
  unlock(&mutex);
  return at < LENGTH(extensions) ? forwarders[at] : NULL;
}

void *wrap_extension(handle platform, const char *name, void *function) {
  // A loader asks its drivers for these.
  if (!function || !name || starts_with(name, "clIcd")) return function;
  const struct hook *hook = find_hook(name);
  if (hook && (function == hook->wrapper || function == *hook->original || is_in_loader(function))) return hook->wrapper;
  struct extension wanted = {.function = function, .wrapper = wrapper_for(platform, name)};
  snprintf(wanted.name, sizeof wanted.name, "%s", name);
  void *forwarder = forwarder_for(&wanted);
  // With no forwarder left, a look-up has to count as a call.
  if (!forwarder && matters(name)) note_unrecorded(name);
  return forwarder ?: function;
}

static void unlock_in_child(void) { mutex = MUTEX_INITIALIZER; }

static __attribute__((constructor)) void start(void) { pthread_atfork(NULL, NULL, unlock_in_child); }
