// The recorder's one thread. It does what need not cost the program time, and goes on while the program hangs.
#include <semaphore.h>
#include <signal.h>
#include <time.h>

#include "recorder.h"

enum { SWEEP_INTERVAL_NS = 100000000 };

static sem_t work;
static bool started;

static void *watch(void *unused) {
  for (uint64_t next_sweep = now_ns() + SWEEP_INTERVAL_NS;;) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + SWEEP_INTERVAL_NS) / 1000000000;
    until.tv_nsec = (until.tv_nsec + SWEEP_INTERVAL_NS) % 1000000000;
    sem_timedwait(&work, &until);
    prepare_window();
    if (now_ns() < next_sweep) continue;
    if (!collect_in_background()) return unused;
    next_sweep = now_ns() + SWEEP_INTERVAL_NS;
  }
}

void start_watcher(void) {
  if (__atomic_load_n(&started, __ATOMIC_RELAXED) || __atomic_exchange_n(&started, true, __ATOMIC_RELAXED)) return;
  // Registered after the driver has started, so it runs before the driver's own clean-up.
  atexit(collect_at_exit);
  // The program's signals must never be delivered to this thread.
  sigset_t all, own;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &own);
  pthread_t watcher;
  if (pthread_create(&watcher, NULL, watch, NULL) == 0) {
    pthread_setname_np(watcher, "queuescope");
    pthread_detach(watcher);
  }
  pthread_sigmask(SIG_SETMASK, &own, NULL);
}

void wake_watcher(void) { sem_post(&work); }

static void reset(void) {
  sem_init(&work, 0, 0);
  started = false;
}

static __attribute__((constructor)) void start(void) {
  sem_init(&work, 0, 0);
  pthread_atfork(NULL, NULL, reset);
}
