// The recorder's one thread. It does what need not cost the program time, and goes on while the program hangs.
#include <errno.h>
#include <signal.h>
#include <time.h>

#include "recorder.h"

enum {
  SWEEP_INTERVAL_NS = 100000000,
  /// Sweeps keep this far apart for each unfinished command that the last one asked about, which bounds their share
  /// of the time however many queues are stuck.
  REST_PER_UNFINISHED_NS = 10000,
  /// An exiting program waits this long for one answer. A driver that takes longer is waiting for a command to end.
  EXIT_PATIENCE_NS = 250000000,
};

enum phase { RUNNING, LAST_SWEEP, STOPPED };

static sem_t stopped;
static bool watcher_started;
static enum phase phase;
/// Rises with each command that the watcher asks about. It is 0 outside a sweep.
static uint64_t questions;

static bool wait_for(sem_t *semaphore, uint64_t ns) {
  struct timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  until.tv_sec += (until.tv_nsec + ns) / 1000000000;
  until.tv_nsec = (until.tv_nsec + ns) % 1000000000;
  while (sem_timedwait(semaphore, &until)) {
    if (errno != EINTR) return false;
  }
  return true;
}

/// False once the program is exiting, when the driver may be gone.
static bool may_ask(void) {
  static uint64_t count;
  STORE(questions, ++count);
  return LOAD(phase) != STOPPED;
}

static void *watch(void *unused) {
  uint64_t rested = 0, routine = now_ns() + SWEEP_INTERVAL_NS;
  for (bool last = false; !last;) {
    uint64_t now = now_ns(), due = LOAD(sweep_requested) || rested > routine ? rested : routine;
    if (now < due) wait_for(&watcher_wake_up, due - now < SWEEP_INTERVAL_NS ? due - now : SWEEP_INTERVAL_NS);
    last = LOAD(phase) != RUNNING;
    // So that the stream shows a pause even while the program makes no call.
    is_paused();
    if (!last) prepare_window();
    note_call_cost();
    if (!last && now_ns() < due) continue;
    STORE(sweep_requested, false);
    size_t unfinished = sweep(may_ask);
    STORE(questions, 0);
    rested = now_ns() + unfinished * REST_PER_UNFINISHED_NS;
    routine = now_ns() + SWEEP_INTERVAL_NS;
  }
  sem_post(&stopped);
  return unused;
}

/// The driver is about to be torn down. The watcher does the last sweep, since a query may block for good.
static void stop_watcher(void) {
  if (self.polling.event) end_polling();
  if (!watcher_started || __atomic_exchange_n(&phase, LAST_SWEEP, __ATOMIC_SEQ_CST) != RUNNING) return;
  wake_watcher();
  int cancel_state;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  // A watcher that is not in the driver is only short of a core, but a signal handler may have left it without a lock.
  for (unsigned silent = 0; silent < 20;) {
    uint64_t before = LOAD(questions);
    if (wait_for(&stopped, EXIT_PATIENCE_NS)) break;
    if (LOAD(questions) != before) continue;
    if (before) break;
    silent++;
  }
  STORE(phase, STOPPED);
  pthread_setcancelstate(cancel_state, NULL);
}

void stop_watcher_at_exit(void) { atexit(stop_watcher); }

void start_watcher(void) {
  if (__atomic_exchange_n(&watcher_started, true, __ATOMIC_RELAXED)) return;
  // The program's signals must never be delivered to this thread.
  sigset_t all, own;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &own);
  pthread_t watcher;
  if (pthread_create(&watcher, NULL, watch, NULL) == 0) {
    pthread_setname_np(watcher, "queuescope");
    pthread_detach(watcher);
  } else {
    phase = STOPPED;
  }
  pthread_sigmask(SIG_SETMASK, &own, NULL);
}

static void reset(void) {
  sem_init(&stopped, 0, 0);
  watcher_started = false;
  phase = RUNNING;
  questions = 0;
}

static __attribute__((constructor)) void start(void) {
  sem_init(&stopped, 0, 0);
  pthread_atfork(NULL, NULL, reset);
}
