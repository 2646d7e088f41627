// Status polls. A program may make millions while it waits, so the stream gets only what the analysis needs: how long
// a thread kept polling in vain, and each thread's first sight of a finished event.
#include "recorder.h"

enum {
  /// A loop of polls that never ends must still show in the stream.
  HEARTBEAT_NS = 100000000,
  /// A loop is noted as the polls of one of its events. It moves to another when that one has not been polled for this
  /// long, or for an eighth of the loop's time, so a loop over any number of events soon settles.
  LEAST_ROUND_NS = 5000,
  WITNESSES = 8,
};

/// The last threads that saw an event finished.
struct witnesses {
  uint32_t threads[WITNESSES];
  unsigned next;
};

static struct spin_lock witness_lock;
static struct handle_map witnesses_by_event;

static void note_unfinished(void *site, handle event, uint64_t enter, cl_int status) {
  struct polling *loop = &self.polling;
  uint64_t since = loop->event ? loop->since_ns : enter;
  if (loop->event == event) {
    loop->polled_ns = enter;
    loop->status = status;
    if (enter - loop->noted_ns < HEARTBEAT_NS) return;
    loop->event = NULL;
  } else if (loop->event && enter - loop->polled_ns < LEAST_ROUND_NS + (enter - since) / 8) {
    return;
  }
  uint64_t exit = note_poll(site, event, enter, now_ns(), CL_SUCCESS, status);
  *loop = (struct polling){event, site, since, exit, exit, status};
}

static bool is_first_sight(handle event) {
  uint32_t thread = this_thread();
  if (!spin_lock(&witness_lock)) return true;
  struct witnesses *seen = map_get(&witnesses_by_event, event);
  if (!seen && (seen = calloc(1, sizeof *seen)) && map_put(&witnesses_by_event, event, seen)) {
    free(seen);
    seen = NULL;
  }
  bool first = true;
  for (size_t i = 0; seen && i < WITNESSES; i++) first &= seen->threads[i] != thread;
  if (seen && first) seen->threads[seen->next++ % WITNESSES] = thread;
  spin_unlock(&witness_lock);
  return first;
}

void forget_polls(handle event) {
  if (!LOAD(witnesses_by_event.count) || !spin_lock(&witness_lock)) return;
  void *seen = map_remove(&witnesses_by_event, event);
  spin_unlock(&witness_lock);
  free(seen);
}

cl_int poll_event(void *site, handle event, size_t size, cl_int *status, size_t *size_out) {
  uint64_t enter = now_ns();
  cl_int error = real.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, size, status, size_out);
  if (error) {
    note_poll(site, event, enter, now_ns(), error, 0);
  } else if (*status > CL_COMPLETE) {
    note_unfinished(site, event, enter, *status);
  } else if (is_first_sight(event)) {
    uint64_t exit = note_poll(site, event, enter, now_ns(), error, *status);
    if (*status == CL_COMPLETE) collect_events(1, &event, exit);
    else collect_only(event);
  }
  return error;
}

static void unlock_in_child(void) {
  witness_lock = (struct spin_lock){0};
  witnesses_by_event = (struct handle_map){0};
}

static __attribute__((constructor)) void start(void) { pthread_atfork(NULL, NULL, unlock_in_child); }
