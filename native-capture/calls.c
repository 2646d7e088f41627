// Records of host calls, and of the threads that make them.
#include <errno.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "recorder.h"

/// The system reuses its thread ids, so all threads but the first get numbers of the recorder's, above any such id.
enum { FIRST_THREAD_NUMBER = 1 << 22 };

enum { LEAST_NOTED_COST_NS = 20000 };

static uint32_t thread_count;

uint32_t this_thread(void) {
  if (self.number) return self.number;
  uint32_t id = syscall(SYS_gettid), earlier = __atomic_fetch_add(&thread_count, 1, __ATOMIC_RELAXED);
  if (id == (uint32_t)getpid()) return self.number = id;
  char name[32] = "", system_id[16];
  snprintf(system_id, sizeof system_id, "%u", id);
  prctl(PR_GET_NAME, name);
  // A thread that was given no name has the program's, which tells nothing.
  if (strncmp(name, program_invocation_short_name, 15) == 0) snprintf(name, sizeof name, "thread %u", id);
  self.number = FIRST_THREAD_NUMBER + earlier;
  write_text(RECORD_thread, self.number, (const char *[]){"name", name, "id", system_id}, 4);
  return self.number;
}

/// Ends any loop of polls, and gives a record's first word. Finding `self` takes a call, so it is done once.
static inline uint64_t thread_and_error(cl_int error) {
  uint32_t number = self.number;
  if (self.polling.event) end_polling();
  return (number ?: this_thread()) | WORD((uint32_t)error) << 32;
}

uint64_t write_call(unsigned type, unsigned api, const struct call *call, const struct part *parts, size_t part_count) {
  if (type == RECORD_pausedCall && LOAD(noted_state) == STATE_ended) return 0;
  uint64_t caller = thread_and_error(call->error);
  uint64_t *head = begin_record(5, parts, part_count);
  // After any stall for the disk, which is not the driver's doing.
  uint64_t enter = call->enter ?: now_ns();
  if (!head) return enter;
  head[0] = caller;
  head[1] = enter;
  head[2] = call->exit;
  head[3] = call->result;
  head[4] = WORD(call->site);
  publish_record(type, api);
  return enter;
}

uint64_t leave_call(cl_int error, uint64_t result, const void *mapped) {
  uint64_t exit = now_ns();
  uint64_t caller = thread_and_error(error);
  uint64_t *head = begin_record(mapped ? 4 : 3, NULL, 0);
  if (!head) return exit;
  head[0] = caller;
  head[1] = exit;
  head[2] = result;
  if (mapped) head[3] = WORD(mapped);
  publish_record(RECORD_return, 0);
  return exit;
}

void note_own_time(uint64_t from_ns, uint64_t to_ns) {
  self.own_times_noted++;
  write_call(RECORD_call, API_recorder, &(struct call){.enter = from_ns, .exit = to_ns}, NULL, 0);
}

void note_one_time_cost(uint64_t from_ns) {
  uint64_t now = now_ns();
  if (now - from_ns >= LEAST_NOTED_COST_NS) note_own_time(from_ns, now);
}

void note_cost(const char *name, uint64_t ns) {
  char text[24];
  snprintf(text, sizeof text, "%lu", ns);
  write_text(RECORD_costs, 0, (const char *[]){name, text}, 2);
}

uint64_t note_poll(void *site, handle event, uint64_t enter, uint64_t exit, cl_int error, cl_int status) {
  struct call call = {site, enter, exit, error, WORD(status)};
  write_call(RECORD_call, API_clGetEventInfo, &call, PARTS(WORDS(WORD(event))));
  return exit;
}

void end_polling(void) {
  struct polling loop = self.polling;
  self.polling.event = NULL;
  if (loop.polled_ns > loop.noted_ns) note_poll(loop.site, loop.event, loop.polled_ns, loop.polled_ns, 0, loop.status);
}

uint64_t brief_call_exit(uint64_t enter) { return LOAD(thread_count) > 1 ? now_ns() : enter; }

static void forget_parent(void) {
  self = (struct thread){0};
  thread_count = 0;
}

static __attribute__((constructor)) void start(void) { pthread_atfork(NULL, NULL, forget_parent); }
