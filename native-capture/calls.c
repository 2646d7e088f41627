// Records of host calls, and of the threads that make them.
#include <errno.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "recorder.h"

__thread uint64_t calls_made;
static __thread uint32_t thread_id;

static uint32_t this_thread(void) {
  if (thread_id) return thread_id;
  thread_id = syscall(SYS_gettid);
  char name[16] = "";
  prctl(PR_GET_NAME, name);
  // A thread that was given no name has the program's, which tells nothing.
  if (thread_id != (uint32_t)getpid() && strncmp(name, program_invocation_short_name, sizeof name - 1) != 0) {
    write_text(RECORD_thread, thread_id, (const char *[]){"name", name}, 2);
  }
  return thread_id;
}

static uint64_t thread_and_error(cl_int error) { return this_thread() | WORD((uint32_t)error) << 32; }

/// With no time of entry, the call starts now: after any stall for the disk, which is not the driver's doing.
static void write_call(unsigned api, void *site, uint64_t enter, uint64_t exit, cl_int error, uint64_t result,
                       const struct part *parts, size_t part_count) {
  uint64_t caller = thread_and_error(error);
  calls_made++;
  uint64_t *head = begin_record(5, parts, part_count);
  if (!head) return;
  head[0] = caller;
  head[1] = enter ?: now_ns();
  head[2] = exit;
  head[3] = result;
  head[4] = WORD(site);
  publish_record(RECORD_call, api);
}

void enter_call(unsigned api, void *site, const struct part *parts, size_t part_count) {
  write_call(api, site, 0, 0, CL_SUCCESS, 0, parts, part_count);
}

void note_call(unsigned api, void *site, uint64_t enter, cl_int error, uint64_t result, const struct part *parts,
               size_t part_count) {
  write_call(api, site, enter, now_ns(), error, result, parts, part_count);
}

void leave_call(cl_int error, uint64_t result, const void *mapped) {
  uint64_t exit = now_ns(), caller = thread_and_error(error);
  uint64_t *head = begin_record(mapped ? 4 : 3, NULL, 0);
  if (!head) return;
  head[0] = caller;
  head[1] = exit;
  head[2] = result;
  if (mapped) head[3] = WORD(mapped);
  publish_record(RECORD_return, 0);
}

static void forget_parent(void) { thread_id = 0; }

static __attribute__((constructor)) void start(void) { pthread_atfork(NULL, NULL, forget_parent); }
