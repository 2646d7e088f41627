// How the rest of the recorder calls on the watcher thread.
#include "recorder.h"

sem_t watcher_wake_up;
bool sweep_requested;

void wake_watcher(void) { sem_post(&watcher_wake_up); }

void request_sweep(void) {
  if (!__atomic_exchange_n(&sweep_requested, true, __ATOMIC_RELAXED)) wake_watcher();
}

static void reset(void) {
  sem_init(&watcher_wake_up, 0, 0);
  sweep_requested = false;
}

static __attribute__((constructor)) void start(void) {
  sem_init(&watcher_wake_up, 0, 0);
  pthread_atfork(NULL, NULL, reset);
}
