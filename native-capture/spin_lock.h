// A lock for the few instructions that every call needs one for. It costs one atomic operation where a mutex costs two.
#pragma once
#include <pthread.h>
#include <stdbool.h>

/// For a value that other threads use without a lock, where a stale one does no harm.
#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELAXED)

struct spin_lock {
  pthread_t holder;
};

void wait_for_spin_lock(struct spin_lock *lock);

/// Returns who holds it, or 0 if this call took it.
static inline pthread_t try_spin_lock(struct spin_lock *lock) {
  pthread_t holder = 0;
  __atomic_compare_exchange_n(&lock->holder, &holder, pthread_self(), false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
  return holder;
}

/// Fails if this thread holds it, which happens when a signal handler calls back in.
static inline bool spin_lock(struct spin_lock *lock) {
  pthread_t holder = try_spin_lock(lock);
  if (holder == pthread_self()) return false;
  if (holder) wait_for_spin_lock(lock);
  return true;
}

static inline void spin_unlock(struct spin_lock *lock) { __atomic_store_n(&lock->holder, 0, __ATOMIC_RELEASE); }
