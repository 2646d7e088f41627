// What every enqueue and wait does around the driver's call, besides its record.
#include "recorder.h"

static uint64_t command_count;
bool user_event_exists;

/// Holding an event keeps the driver from recycling it, which is dear. In an in-order queue, later commands and waits
/// show a command's end. Only its own event would show that it failed with a user event.
static bool needs_watching(const struct enqueue *enqueue) {
  return !enqueue->queue->in_order || (enqueue->wait_count && LOAD(user_event_exists));
}

void prepare_enqueue(struct enqueue *enqueue, handle queue) {
  enqueue->queue = find_queue(queue);
  enqueue->follows = LOAD(last_held_command);
  enqueue->follows_queue |= enqueue->queue && enqueue->queue->in_order;
  if (enqueue->blocking) queue_flushed(enqueue->queue);
  // Where an event cannot go unprofiled, the driver is paid for it anyway, and the command may as well be timed.
  bool has_event = enqueue->program_has_event || enqueue->wait_count;
  if (has_event && !(enqueue->queue && LOAD(enqueue->queue->switchable))) enqueue->work = NULL;
  enqueue->timed = !may_skip(enqueue->work);
  enqueue->watched = enqueue->timed || (has_event && needs_watching(enqueue));
  if (enqueue->timed) enqueue->keeps_profiling_on = begin_profiled(enqueue->queue);
  else leave_unprofiled(enqueue->queue);
}

static void follow_first_command(void) {
  uint64_t from_ns = now_ns();
  start_watcher();
  stop_watcher_at_exit();
  mark_first_command();
  note_one_time_cost(from_ns);
}

void finish_enqueue(const struct enqueue *enqueue, cl_int error, handle event, uint64_t enter_ns, uint64_t exit_ns) {
  if (enqueue->keeps_profiling_on) end_profiled(enqueue->queue);
  if (error) return;
  // Ingest stops at the first command past its limit, and says so. More would only fill the disk. Threads may lose
  // one another's counts, which only makes the end come later.
  uint64_t earlier = LOAD(command_count);
  STORE(command_count, earlier + 1);
  if (earlier >= MAX_COMMANDS) end_stream();
  account_for(enqueue, enter_ns, exit_ns);
  if (event && enqueue->watched) hold_event(enqueue, event, exit_ns);
  else if (enqueue->blocking && enqueue->follows_queue) collect_queue(enqueue->queue, enqueue->follows, exit_ns);
  else if (event) pass_event(enqueue, event);
  if (!earlier) follow_first_command();
}

bool is_idle_flush(handle queue_handle) {
  struct queue *queue = find_queue(queue_handle);
  if (!queue) return false;
  bool repeats = LOAD(queue->flusher) == this_thread() && LOAD(queue->commands_at_flush) == LOAD(command_count);
  if (repeats && self.polling.event) return true;
  STORE(queue->flusher, self.number);
  STORE(queue->commands_at_flush, LOAD(command_count));
  queue_flushed(queue);
  return false;
}

static void forget_parent(void) { command_count = 0; }

static __attribute__((constructor)) void start(void) { pthread_atfork(NULL, NULL, forget_parent); }
