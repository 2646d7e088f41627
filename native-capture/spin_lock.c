// The slow path of the lock in spin_lock.h.
#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "spin_lock.h"

enum { SPINS = 200, NAP_NS = 20000 };

void wait_for_spin_lock(struct spin_lock *lock) {
  int saved_errno = errno;
  for (unsigned tries = 0;; tries++) {
    if (!LOAD(lock->holder) && !try_spin_lock(lock)) break;
    // The holder may have lost its core. The C library's `nanosleep` would let the thread be cancelled here.
    if (tries >= SPINS) syscall(SYS_nanosleep, &(struct timespec){0, NAP_NS}, NULL);
  }
  errno = saved_errno;
}
