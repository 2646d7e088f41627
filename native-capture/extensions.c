// Extension functions, which programs get by name. One that the recorder does not understand is passed through, and
// its first call marks the run as incomplete. Looking it up does not: many programs look up all and call none.
#include <stdio.h>

#include "recorder.h"

// OpenCL functions take only integers and pointers, each in its own register or stack word, and the caller clears the
// stack. So one forwarder with more parameters than any of them can stand for all.
#define TWENTY(X) \
  X(a), X(b), X(c), X(d), X(e), X(f), X(g), X(h), X(i), X(j), X(k), X(l), X(m), X(n), X(o), X(p), X(q), X(r), X(s), X(t)
#define PARAMETER(name) void *name
#define ARGUMENT(name) name
typedef void *(*any_function)(TWENTY(PARAMETER));

#define SIXTY_FOUR(X, n) \
  EIGHT(X, n##0) EIGHT(X, n##1) EIGHT(X, n##2) EIGHT(X, n##3) \
  EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
/// Numbered in octal.
#define EACH_FORWARDER(X) SIXTY_FOUR(X, 0)

static struct extension {
  void *function;
  char name[64];
  bool called;
} extensions[64];

void note_unrecorded(const char *name) {
  char text[256];
  snprintf(text, sizeof text, "The program called %s, which Queuescope does not record, so this run may be incomplete.",
           name);
  write_text(RECORD_notice, NOTICE_incomplete, (const char *[]){text}, 1);
}

static __attribute__((noinline)) void *forward(struct extension *extension, void *site, TWENTY(PARAMETER)) {
  if (strcmp(extension->name, "clCreateCommandQueueWithPropertiesKHR") == 0) {
    cl_int error;
    return create_queue_from_list(site, (queue_creator)extension->function, a, b, c, d ?: &error);
  }
  if (!__atomic_exchange_n(&extension->called, true, __ATOMIC_RELAXED)) note_unrecorded(extension->name);
  return ((any_function)extension->function)(TWENTY(ARGUMENT));
}

#define DEFINE_FORWARDER(n) \
  static void *forward_##n(TWENTY(PARAMETER)) { return forward(&extensions[n], CALL_SITE(), TWENTY(ARGUMENT)); }
#define NAME_FORWARDER(n) forward_##n,
EACH_FORWARDER(DEFINE_FORWARDER)
static const any_function forwarders[] = {EACH_FORWARDER(NAME_FORWARDER)};

/// Whether it could enqueue, order or name memory. What a command buffer holds matters only once it is enqueued.
static bool matters(const char *name) {
  static const char *const harmless[] = {
      "clGet",          "clIcd",           "clRetain",     "clRelease",       "clCommand",          "clFinalize",
      "clUnload",       "clLog",           "clSetProgram", "clSetContext",    "clSetPerfHint",      "clSetContentSize",
      "clCreateProgram", "clCreateSampler", "clCreateSubDevices", "clCreateSemaphore", "clCreateCommandBuffer"};
  for (size_t i = 0; i < LENGTH(harmless); i++) {
    if (strncmp(name, harmless[i], strlen(harmless[i])) == 0) return false;
  }
  return true;
}

void *wrap_extension(const char *name, void *function) {
  if (!function || !name) return function;
  const struct hook *hook = find_hook(name);
  if (hook && (function == hook->wrapper || function == *hook->original)) return hook->wrapper;
  if (!matters(name)) return function;
  for (size_t i = 0; i < LENGTH(extensions); i++) {
    void *holder = NULL;
    __atomic_compare_exchange_n(&extensions[i].function, &holder, function, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    if (holder && holder != function) continue;
    if (!extensions[i].name[0]) memcpy(extensions[i].name, name, strnlen(name, sizeof extensions[i].name - 1));
    return (void *)forwarders[i];
  }
  // With no forwarder left, a look-up has to count as a call.
  note_unrecorded(name);
  return function;
}
