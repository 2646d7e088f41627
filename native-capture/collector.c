// Holds each timed command's event until the command has finished, then notes its timestamps and lets it go.
//
// A thread of the program collects only what its own wait has just covered, so that those times are on disk before the
// wait returns. It never asks about another command, since some drivers block such a query while the command runs.
// The watcher thread collects the rest, which also shows the state of a program that hangs. The lock is never held in
// the driver, so neither waits for the other.
#include <sched.h>

#include "recorder.h"

enum {
  /// The watcher is woken each time that this many more events are held, which keeps memory flat.
  EVENTS_PER_SWEEP = 1024,
  /// Without profiling only a status shows that a command is done, and some drivers flush when asked for
  /// one. Past this many commands, flat memory matters more.
  UNFLUSHED_BACKLOG = 16384,
  STATUS_UNSEEN = 4,
  PASSED_EVENT_BITS = 8,
};

struct command {
  handle event, start_marker;
  struct queue *queue;
  struct work *work;
  /// Counts the commands whose events the recorder has held.
  uint64_t number;
  /// Commands up to this number were enqueued before this one's call began. Another thread's later ones may not be.
  uint64_t follows;
  /// In its queue's list, or with only `next`, in the list of the thread that collects it.
  struct command *previous, *next;
  /// The last to let go releases the event: whichever list it is in, and each thread that is asking about it.
  unsigned users;
  cl_int status;
  bool listed, timed, program_has_event, follows_queue;
  cl_uint wait_count;
  handle waits[];
};

struct command_list {
  struct command *first, **end;
};

uint64_t last_held_command;
static struct spin_lock collector_lock;
/// The commands whose events the program can name.
static struct handle_map by_event;
/// For recent events that were not held: which held commands come before each. Where an entry has been overwritten, the
/// watcher collects those commands.
static struct passed_event {
  handle event;
  struct queue *queue;
  uint64_t follows;
} passed[1 << PASSED_EVENT_BITS];
/// Queues that may have listed commands, in the order in which the watcher comes to them.
static struct {
  struct queue *first, *last;
  size_t count;
} active;
static size_t held, held_after_sweep;

bool holds_events(void) { return LOAD(held) > 0; }

static void activate(struct queue *queue) {
  queue->active = true;
  queue->next_active = NULL;
  *(active.count++ ? &active.last->next_active : &active.first) = queue;
  active.last = queue;
}

/// Puts it after `previous`, or first.
static void list(struct command *command, struct command *previous) {
  struct queue *queue = command->queue;
  command->previous = previous;
  command->next = previous ? previous->next : queue->first;
  STORE(*(previous ? &previous->next : &queue->first), command);
  *(command->next ? &command->next->previous : &queue->last) = command;
  command->listed = true;
  queue->length++;
  if (!queue->active) activate(queue);
}

static void unlist(struct command *command) {
  struct queue *queue = command->queue;
  STORE(*(command->previous ? &command->previous->next : &queue->first), command->next);
  *(command->next ? &command->next->previous : &queue->last) = command->previous;
  command->listed = false;
  queue->length--;
}

/// Called with the lock held, which it gives up meanwhile if this was the last user.
static void let_go(struct command *command) {
  if (--command->users) return;
  held--;
  spin_unlock(&collector_lock);
  real.clReleaseEvent(command->event);
  if (command->start_marker) real.clReleaseEvent(command->start_marker);
  spin_lock(&collector_lock);
  // By now the handle may be a newer command's.
  if (command->program_has_event && map_get(&by_event, command->event) == command) {
    map_remove(&by_event, command->event);
  }
  free(command);
}

static void claim(struct command *command, struct command_list *claimed) {
  unlist(command);
  command->next = NULL;
  *claimed->end = command;
  claimed->end = &command->next;
}

static void claim_up_to(struct queue *queue, uint64_t number, struct command_list *claimed) {
  while (queue->first && queue->first->number <= number) claim(queue->first, claimed);
}

static void claim_event(handle event, uint64_t newest, struct command_list *claimed) {
  struct command *command = map_get(&by_event, event);
  if (!command || !command->listed || command->number > newest) return;
  if (command->follows_queue) claim_up_to(command->queue, command->follows, claimed);
  claim(command, claimed);
}

static struct passed_event *passed_slot(handle event) {
  return &passed[WORD(event) * UINT64_C(0x9E3779B97F4A7C15) >> (64 - PASSED_EVENT_BITS)];
}

void pass_event(const struct enqueue *enqueue, handle event) {
  if (!LOAD(enqueue->queue->first) || !spin_lock(&collector_lock)) return;
  *passed_slot(event) = (struct passed_event){event, enqueue->queue, enqueue->follows};
  spin_unlock(&collector_lock);
}

/// For an event that the program holds. The queue is null unless a held command comes before it. Called with the lock
/// held, which it may give up meanwhile.
static struct passed_event find_passed(handle event) {
  struct passed_event entry = *passed_slot(event), none = {0};
  if (!event || entry.event != event || !entry.queue->first || entry.queue->first->number > entry.follows) return none;
  // The handle may have been recycled since. A later command of the same queue follows those commands too.
  handle queue = NULL;
  spin_unlock(&collector_lock);
  real.clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
  spin_lock(&collector_lock);
  return queue && queue == entry.queue->handle ? entry : none;
}

static struct reading read_command(const struct command *command, bool flushed) {
  struct reading reading = read_event(command->event, flushed, command->timed);
  if (command->start_marker) start_at_marker(&reading, command->start_marker);
  return reading;
}

static void note_reading(struct command *command, const struct reading *reading) {
  if (reading->status != command->status) write_times(command->event, reading);
  command->status = reading->status;
  if (reading->status == CL_COMPLETE && command->timed) learn_duration(command->work, reading);
  if (reading->status < 0) stop_skipping();
}

/// Notes the claimed commands, and with `further` those that they waited for. Called with the lock held.
static size_t collect(struct command_list *claimed, bool further) {
  size_t count = 0;
  struct command *unfinished = NULL;
  for (struct command *command = claimed->first, *next; command; command = next, count++) {
    spin_unlock(&collector_lock);
    struct reading reading = read_command(command, true);
    spin_lock(&collector_lock);
    note_reading(command, &reading);
    for (cl_uint i = 0; further && reading.status == CL_COMPLETE && i < command->wait_count; i++) {
      claim_event(command->waits[i], command->follows, claimed);
    }
    next = command->next;
    if (reading.status <= CL_COMPLETE) {
      let_go(command);
    } else {
      command->next = unfinished;
      unfinished = command;
    }
  }
  // A driver may update a status after the wait has returned. The watcher will see it.
  for (struct command *command = unfinished, *next; command; command = next) {
    next = command->next;
    struct command *previous = NULL;
    for (struct command *at = command->queue->first; at && at->number < command->number; at = at->next) previous = at;
    list(command, previous);
  }
  return count;
}

/// Gives up the lock, and notes how long the program's thread was held since its wait returned.
static void collect_after_wait(struct command_list *claimed, uint64_t returned_ns) {
  size_t count = collect(claimed, true);
  spin_unlock(&collector_lock);
  if (!count) return;
  uint64_t now = now_ns();
  note_own_time(returned_ns, now);
  learn_collection_cost((now - returned_ns) / count);
}

/// In a callback the driver may hold its own locks, so only that callback's event is touched.
static bool lock_for_wait(void) { return !self.callback_depth && holds_events() && spin_lock(&collector_lock); }

void collect_queue(struct queue *queue, uint64_t number, uint64_t returned_ns) {
  if (!queue || !LOAD(queue->first) || !lock_for_wait()) return;
  struct command_list claimed = {NULL, &claimed.first};
  claim_up_to(queue, number, &claimed);
  collect_after_wait(&claimed, returned_ns);
}

void collect_events(cl_uint count, const handle *events, uint64_t returned_ns) {
  if (!lock_for_wait()) return;
  struct command_list claimed = {NULL, &claimed.first};
  for (cl_uint i = 0; i < count; i++) {
    struct passed_event entry = find_passed(events[i]);
    if (entry.queue) claim_up_to(entry.queue, entry.follows, &claimed);
    claim_event(events[i], UINT64_MAX, &claimed);
  }
  collect_after_wait(&claimed, returned_ns);
}

void collect_only(handle event) {
  if (!spin_lock(&collector_lock)) return;
  struct command_list claimed = {NULL, &claimed.first};
  struct command *command = map_get(&by_event, event);
  if (command && command->listed) claim(command, &claimed);
  collect(&claimed, false);
  spin_unlock(&collector_lock);
}

void hold_event(const struct enqueue *enqueue, handle event, uint64_t returned_ns) {
  struct command *command = enqueue->queue ? malloc(sizeof *command + enqueue->wait_count * sizeof(handle)) : NULL;
  if (command && enqueue->program_has_event) real.clRetainEvent(event);
  if (!command || !spin_lock(&collector_lock)) {
    if (command || !enqueue->program_has_event) real.clReleaseEvent(event);
    return free(command);
  }
  *command = (struct command){
      .event = event,
      .start_marker = enqueue->start_marker,
      .queue = enqueue->queue,
      .work = enqueue->work,
      .number = last_held_command + 1,
      .follows = enqueue->follows,
      .users = 1,
      .status = STATUS_UNSEEN,
      .timed = enqueue->timed,
      .program_has_event = enqueue->program_has_event,
      .follows_queue = enqueue->follows_queue,
      .wait_count = enqueue->wait_count,
  };
  if (command->wait_count) memcpy(command->waits, enqueue->waits, command->wait_count * sizeof(handle));
  STORE(last_held_command, command->number);
  if (command->program_has_event) map_put(&by_event, event, command);
  list(command, command->queue->last);
  if (held < held_after_sweep) held_after_sweep = held;
  bool due = ++held == held_after_sweep + EVENTS_PER_SWEEP;
  if (enqueue->blocking && !self.callback_depth) {
    struct command_list claimed = {NULL, &claimed.first};
    if (command->follows_queue) claim_up_to(command->queue, command->follows, &claimed);
    claim(command, &claimed);
    collect_after_wait(&claimed, returned_ns);
  } else {
    spin_unlock(&collector_lock);
  }
  if (due) request_sweep();
}

void queue_flushed(struct queue *queue) {
  if (queue) STORE(queue->flushed, LOAD(last_held_command));
}

void events_flushed(cl_uint count, const handle *events) {
  if (!events || !holds_events() || !spin_lock(&collector_lock)) return;
  for (cl_uint i = 0; i < count; i++) {
    struct command *command = map_get(&by_event, events[i]);
    queue_flushed(command ? command->queue : find_passed(events[i]).queue);
  }
  spin_unlock(&collector_lock);
}

/// Returns how many unfinished commands it asked about. Called with the lock held.
static size_t sweep_queue(struct queue *queue, bool may_ask(void)) {
  size_t unfinished = 0;
  for (struct command *command = queue->first; command && may_ask();) {
    bool profiled = queue->profiled && command->timed;
    bool flushed = command->number <= LOAD(queue->flushed) || (!profiled && queue->length > UNFLUSHED_BACKLOG);
    command->users++;
    spin_unlock(&collector_lock);
    struct reading reading = read_command(command, flushed);
    spin_lock(&collector_lock);
    // Otherwise a thread of the program has claimed it meanwhile.
    bool listed = command->listed, finished = reading.status <= CL_COMPLETE;
    struct command *next = listed && (finished || !queue->in_order) ? command->next : NULL;
    if (listed && (finished || flushed)) note_reading(command, &reading);
    if (listed && finished) {
      unlist(command);
      command->users--;
    }
    unfinished += listed && !finished;
    if (next) next->users++;
    let_go(command);
    // While the lock was free, the next may have been claimed too. What is left then starts the list.
    bool goes_on = next && next->listed;
    if (next) let_go(next);
    command = goes_on ? next : (next || !listed) && !unfinished ? queue->first : NULL;
  }
  return unfinished;
}

size_t sweep(bool may_ask(void)) {
  size_t unfinished = 0;
  spin_lock(&collector_lock);
  for (size_t left = active.count; left > 0; left--) {
    struct queue *queue = active.first;
    unfinished += sweep_queue(queue, may_ask);
    active.first = queue->next_active;
    active.count--;
    queue->active = false;
    if (queue->first) activate(queue);
  }
  held_after_sweep = held;
  spin_unlock(&collector_lock);
  return unfinished;
}

cl_int get_event_references(handle event, size_t size, cl_uint *count, size_t *size_out) {
  struct command *command = NULL;
  while (spin_lock(&collector_lock)) {
    command = map_get(&by_event, event);
    // The recorder's reference is being released, and whether it still counts cannot be told.
    bool releasing = command && !command->users;
    if (releasing) command = NULL;
    if (command) command->users++;
    spin_unlock(&collector_lock);
    if (!releasing || self.callback_depth) break;
    sched_yield();
  }
  cl_int error = real.clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, size, count, size_out);
  if (!command) return error;
  if (!error) --*count;
  spin_lock(&collector_lock);
  let_go(command);
  spin_unlock(&collector_lock);
  return error;
}

/// The events are the parent's, and the threads that served them are gone.
static void forget_parent(void) {
  for (struct queue *queue = active.first; queue; queue = queue->next_active) {
    queue->first = queue->last = NULL;
    queue->length = queue->active = 0;
  }
  memset(&active, 0, sizeof active);
  collector_lock = (struct spin_lock){0};
  by_event = (struct handle_map){0};
  held = held_after_sweep = 0;
}

static __attribute__((constructor)) void start(void) { pthread_atfork(NULL, NULL, forget_parent); }
