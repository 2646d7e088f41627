// Holds each command's event until the command has finished, then notes its timestamps and lets it go.
//
// Events are swept in batches: before a wait returns to the program, every few hundred enqueues, and from a watcher
// thread, which is what shows the state of a program that hangs. A sweep never blocks in the driver and never flushes.
// Some drivers flush when asked for a status, so a sweep asks for the END timestamp, and for the status only of a
// command that the program has flushed itself.
#include "recorder.h"

enum {
  ENQUEUES_PER_SWEEP = 256,
  /// Unfinished commands that a sweep steps over in an out-of-order queue, so that its cost is bounded.
  PROGRAM_PATIENCE = 32,
  WATCHER_PATIENCE = 4096,
  /// Past this, flat memory matters more than a flush: without profiling, only a status shows that a command is done.
  UNFLUSHED_BACKLOG = 16384,
  IDLE_LANES_KEPT = 16,
  STATUS_UNSEEN = 4,
};

enum stamp { QUEUED, SUBMIT, START, END, COMPLETE, STAMP_COUNT };

/// An enqueue, or with no event, a flush.
struct arrival {
  handle queue, event;
};
struct arrivals {
  struct arrival *items;
  size_t count, capacity;
};

struct pending {
  handle event;
  cl_int status;
  bool flushed;
};

/// One queue's unfinished commands are `items[first, end)`, oldest first.
struct lane {
  handle queue;
  bool in_order;
  struct pending *items;
  size_t first, end, capacity;
  /// An out-of-order lane is swept whole each time that it has doubled.
  size_t left_by_whole_sweep;
};

bool device_queue_exists;
__thread unsigned callback_depth;
static uint64_t command_count;

// Enqueues take only this lock, which is never held in the driver.
static pthread_mutex_t arrival_mutex = MUTEX_INITIALIZER;
static struct arrivals arrivals;

static pthread_mutex_t sweep_mutex = MUTEX_INITIALIZER;
static struct arrivals sorting;
static struct lane *lanes;
static size_t lane_count, lane_capacity;
static bool exiting;

/// Makes room for one more item after `count`.
static bool reserve(void *items_pointer, size_t *capacity, size_t count, size_t item_bytes) {
  if (count < *capacity) return true;
  size_t larger = *capacity ? *capacity * 2 : 64;
  void *items;
  memcpy(&items, items_pointer, sizeof items);
  if (!(items = realloc(items, larger * item_bytes))) return false;
  memcpy(items_pointer, &items, sizeof items);
  *capacity = larger;
  return true;
}

static unsigned read_stamp(handle event, enum stamp stamp, uint64_t *stamps) {
  cl_int error = real.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED + stamp, 8, &stamps[stamp], NULL);
  return error ? 0 : 1u << stamp;
}

static void write_times(handle event, cl_int status, unsigned given, const uint64_t *stamps) {
  uint64_t *head = begin_record(2 + STAMP_COUNT, NULL, 0);
  if (!head) return;
  head[0] = WORD(event);
  head[1] = (uint32_t)status | WORD(given) << 32;
  memcpy(head + 2, stamps, STAMP_COUNT * sizeof *stamps);
  publish_record(RECORD_times, 0);
}

/// Notes what is new of a command, and returns whether it has finished.
static bool examine(struct pending *command) {
  handle event = command->event;
  uint64_t stamps[STAMP_COUNT] = {0};
  unsigned given = read_stamp(event, END, stamps);
  cl_int status = CL_COMPLETE;
  if (!given || !stamps[END]) {
    if (!command->flushed) return false;
    if (real.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL)) return true;
    given = status == CL_COMPLETE ? read_stamp(event, END, stamps) : 0;
  }
  if (status == CL_COMPLETE) {
    for (enum stamp stamp = QUEUED; stamp < END; stamp++) given |= read_stamp(event, stamp, stamps);
    // It differs from END only for a kernel that enqueued others.
    if (device_queue_exists) given |= read_stamp(event, COMPLETE, stamps);
  }
  if (status != command->status) write_times(event, status, given, stamps);
  command->status = status;
  return status <= CL_COMPLETE;
}

static bool examine_now(handle event) { return examine(&(struct pending){event, STATUS_UNSEEN, true}); }

static struct lane *lane_of(handle queue) {
  for (size_t i = 0; i < lane_count; i++) {
    if (lanes[i].queue == queue) return &lanes[i];
  }
  if (!reserve(&lanes, &lane_capacity, lane_count, sizeof *lanes)) return NULL;
  lanes[lane_count] = (struct lane){.queue = queue};
  return &lanes[lane_count++];
}

static bool append(struct lane *lane, handle event) {
  size_t count = lane->end - lane->first;
  // An empty lane's handle may since have been recycled.
  if (count == 0) lane->in_order = is_in_order(lane->queue);
  if (lane->first > count) {
    memmove(lane->items, lane->items + lane->first, count * sizeof *lane->items);
    lane->first = 0;
    lane->end = count;
  }
  if (!reserve(&lane->items, &lane->capacity, lane->end, sizeof *lane->items)) return false;
  lane->items[lane->end++] = (struct pending){event, STATUS_UNSEEN, false};
  if (count >= UNFLUSHED_BACKLOG) lane->items[lane->end - 1 - UNFLUSHED_BACKLOG].flushed = true;
  return true;
}

static void sort_arrivals(void) {
  if (!lock(&arrival_mutex)) return;
  struct arrivals arrived = arrivals;
  arrivals = sorting;
  unlock(&arrival_mutex);
  for (struct arrival *arrival = arrived.items; arrival < arrived.items + arrived.count; arrival++) {
    struct lane *lane = lane_of(arrival->queue);
    if (arrival->event) {
      if (!lane || !append(lane, arrival->event)) real.clReleaseEvent(arrival->event);
    } else if (lane) {
      for (size_t i = lane->end; i > lane->first && !lane->items[i - 1].flushed; i--) lane->items[i - 1].flushed = true;
    }
  }
  sorting = arrived;
  sorting.count = 0;
}

/// Returns false if it left commands that may have finished.
static bool sweep_lane(struct lane *lane, size_t patience) {
  bool whole = !lane->in_order && lane->end - lane->first > 2 * lane->left_by_whole_sweep;
  if (whole) patience = SIZE_MAX;
  if (lane->in_order) patience = 1;
  size_t kept = 0, at = lane->first;
  for (; at < lane->end && kept < patience; at++) {
    if (examine(&lane->items[at])) real.clReleaseEvent(lane->items[at].event);
    else lane->items[lane->first + kept++] = lane->items[at];
  }
  if (kept) memmove(lane->items + at - kept, lane->items + lane->first, kept * sizeof *lane->items);
  lane->first = at - kept;
  if (at == lane->end) lane->left_by_whole_sweep = kept;
  return lane->in_order || at == lane->end;
}

static bool sweep(size_t patience) {
  sort_arrivals();
  bool thorough = true;
  for (size_t i = lane_count; i-- > 0;) {
    thorough &= sweep_lane(&lanes[i], patience);
    if (lanes[i].first == lanes[i].end && lane_count > IDLE_LANES_KEPT) {
      free(lanes[i].items);
      lanes[i] = lanes[--lane_count];
    }
  }
  return thorough;
}

bool collect_in_background(void) {
  lock(&sweep_mutex);
  bool going_on = !exiting;
  if (going_on) sweep(WATCHER_PATIENCE);
  unlock(&sweep_mutex);
  return going_on;
}

void collect_at_exit(void) {
  if (callback_depth || !lock(&sweep_mutex)) return;
  if (!exiting) sweep(SIZE_MAX);
  exiting = true;
  unlock(&sweep_mutex);
}

static bool arrive(handle queue, handle event) {
  if (!lock(&arrival_mutex)) return false;
  bool room = reserve(&arrivals.items, &arrivals.capacity, arrivals.count, sizeof *arrivals.items);
  if (room) arrivals.items[arrivals.count++] = (struct arrival){queue, event};
  bool due = arrivals.count >= ENQUEUES_PER_SWEEP;
  unlock(&arrival_mutex);
  if (due && !callback_depth && pthread_mutex_trylock(&sweep_mutex) == 0) {
    sweep(PROGRAM_PATIENCE);
    unlock(&sweep_mutex);
  }
  return room;
}

void command_enqueued(handle queue, handle event, bool program_has_event, bool finished) {
  // Ingest stops at the first command past its limit, and says so. More would only fill the disk.
  if (__atomic_fetch_add(&command_count, 1, __ATOMIC_RELAXED) == MAX_COMMANDS) end_stream();
  start_watcher();
  if (event && finished && examine_now(event)) {
    if (!program_has_event) real.clReleaseEvent(event);
  } else if (event) {
    if (program_has_event) real.clRetainEvent(event);
    if (!arrive(queue, event)) real.clReleaseEvent(event);
  }
  if (finished) collect_finished(0, NULL);
}

void queue_flushed(handle queue) { arrive(queue, NULL); }

static handle queue_of(handle event) {
  handle queue = NULL;
  return event && !real.clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL) ? queue : NULL;
}

void queues_of_events_flushed(cl_uint count, const handle *events) {
  handle last = NULL;
  for (cl_uint i = 0; events && i < count; i++) {
    handle queue = queue_of(events[i]);
    if (queue && queue != last) queue_flushed(last = queue);
  }
}

void collect_finished(cl_uint count, const handle *events) {
  // In a callback the driver may hold its own locks, so only that callback's event is touched.
  bool thorough = !callback_depth && lock(&sweep_mutex);
  if (thorough) {
    thorough = sweep(PROGRAM_PATIENCE);
    unlock(&sweep_mutex);
  }
  for (cl_uint i = 0; !thorough && events && i < count; i++) {
    if (queue_of(events[i])) examine_now(events[i]);
  }
}

/// The count without the recorder's own reference.
cl_int get_event_references(handle event, size_t size, cl_uint *count, size_t *size_out) {
  bool locked = !callback_depth && lock(&sweep_mutex);
  cl_int error = real.clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, size, count, size_out);
  if (!locked) return error;
  sort_arrivals();
  for (struct lane *lane = lanes; !error && lane < lanes + lane_count; lane++) {
    for (size_t i = lane->first; i < lane->end; i++) *count -= lane->items[i].event == event;
  }
  unlock(&sweep_mutex);
  return error;
}

/// The events are the parent's, and the threads that served them are gone.
static void forget_parent(void) {
  arrival_mutex = sweep_mutex = MUTEX_INITIALIZER;
  arrivals = sorting = (struct arrivals){0};
  lanes = NULL;
  lane_count = lane_capacity = command_count = 0;
}

static __attribute__((constructor)) void start(void) { pthread_atfork(NULL, NULL, forget_parent); }
