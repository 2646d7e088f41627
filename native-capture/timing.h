// Timing commands: which ones, and collecting their timestamps. Included by recorder.h.
#pragma once
#include <semaphore.h>

struct queue;

// timestamps.c

enum stamp { QUEUED, SUBMIT, START, END, COMPLETE, STAMP_COUNT };

struct reading {
  cl_int status;
  /// A bit for each stamp that the driver gave.
  unsigned given;
  uint64_t stamps[STAMP_COUNT];
};
extern bool device_queue_exists;
/// Never flushes, unless the program has `flushed` the command itself.
struct reading read_event(handle event, bool flushed, bool timed);
void write_times(handle event, const struct reading *reading);

// switching.c

/// For a new queue.
void try_switching(struct queue *queue, handle device);
/// Keeps profiling on until `end_profiled`, which is due only if this returns true.
bool begin_profiled(struct queue *queue);
void end_profiled(struct queue *queue);
void leave_unprofiled(struct queue *queue);
/// The program is about to set the queue's properties itself.
void stop_switching(struct queue *queue);

// enqueues.c

/// One enqueue call. The wrapper fills the first part, and `prepare_enqueue` the rest.
struct enqueue {
  /// Null for a command that is always timed.
  struct work *work;
  const handle *waits;
  cl_uint wait_count;
  bool blocking, program_has_event;
  /// It finishes after all that its queue was given before.
  bool follows_queue;

  bool timed, keeps_profiling_on;
  /// The recorder holds its event, to see it end.
  bool watched;
  struct queue *queue;
  /// `last_held_command` before the call.
  uint64_t follows;
  /// See command_buffers.c. It is held and released with the event.
  handle start_marker;
};
extern bool user_event_exists;
void prepare_enqueue(struct enqueue *enqueue, handle queue);
/// `event` is null if the command has none.
void finish_enqueue(const struct enqueue *enqueue, cl_int error, handle event, uint64_t enter_ns, uint64_t exit_ns);
/// Notes a `clFlush`, and returns whether it is only part of a loop of polls, with nothing new to submit.
bool is_idle_flush(handle queue);

// sampling.c

/// A running estimate of the middle of a series of times.
struct median {
  float ns;
  unsigned count;
};

/// What has been seen of like commands: one kernel or one function, at about one size.
struct work {
  /// Timed ones, counted until they no longer matter.
  unsigned launches, durations_seen;
  float duration_ns;
  /// How long the enqueue takes, with an event and without.
  struct median timed, skipped;
};

struct works {
  /// By the size's number of bits.
  struct work by_size[40];
};
struct work *work_of_size(struct works *works, uint64_t size);
/// For any command but a kernel's launch.
struct work *transfer_work(unsigned api, uint64_t bytes);
bool may_skip(const struct work *work);
void account_for(const struct enqueue *enqueue, uint64_t enter_ns, uint64_t exit_ns);
void learn_duration(struct work *work, const struct reading *reading);
void learn_collection_cost(uint64_t ns);
/// Once a command has failed, later ones may fail too, and only their events would tell.
void stop_skipping(void);

// call_cost.c

/// Adds up the recorder's time in one call, before the driver and after it.
struct probe {
  unsigned own_times_noted;
  uint64_t ns;
};
extern int calls_until_probe;
void start_probe(struct probe *probe);
void finish_probe(const struct probe *probe);
/// For the watcher.
void note_call_cost(void);

static inline bool is_probe_due(void) {
  int left = LOAD(calls_until_probe);
  STORE(calls_until_probe, left - 1);
  return __builtin_expect(left <= 0, 0);
}

/// Only the high bits of the result are random.
static inline uint64_t next_random(uint64_t last) { return last * 6364136223846793005u + 1442695040888963407u; }

// collector.c

/// The number of the newest command whose event is or was held.
extern uint64_t last_held_command;
bool holds_events(void);
/// Collects a blocking command at once.
void hold_event(const struct enqueue *enqueue, handle event, uint64_t returned_ns);
/// For an event that is not held, so that a wait for it still collects the commands before it.
void pass_event(const struct enqueue *enqueue, handle event);
void queue_flushed(struct queue *queue);
void events_flushed(cl_uint count, const handle *events);
/// These two follow a wait that succeeded, and collect all that it covered.
void collect_queue(struct queue *queue, uint64_t up_to_number, uint64_t returned_ns);
void collect_events(cl_uint count, const handle *events, uint64_t returned_ns);
/// For an event that has finished or failed, where nothing else may be touched.
void collect_only(handle event);
/// For the watcher. Returns how many commands it found unfinished.
size_t sweep(bool may_ask(void));
/// The count without the recorder's own reference.
cl_int get_event_references(handle event, size_t size, cl_uint *count, size_t *size_out);

// watcher.c

/// Does nothing if it has been started.
void start_watcher(void);
/// Due at the first command. The driver has started by then, so the watcher stops before the driver's own clean-up.
void stop_watcher_at_exit(void);

// wake_up.c

extern sem_t watcher_wake_up;
extern bool sweep_requested;
void wake_watcher(void);
void request_sweep(void);
