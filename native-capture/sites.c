// Finds where in the program a call was made, at the cost of one look-up: its return address, or for a call through
// the C++ bindings, the first one outside them. The unwinder would take microseconds, so it runs once for each site,
// to learn how far up the stack the next return address lies.
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <unwind.h>

#include "recorder.h"

/// What is known of a site: the number of words from its place on the stack to its caller's, or one of these.
enum { UNSEEN = 0, PROGRAMS_OWN = -1 };

/// Spares most calls the lock.
static __thread struct recent_site {
  void *site;
  intptr_t words_up;
} recent_sites[128];

static pthread_mutex_t mutex = MUTEX_INITIALIZER;
static struct handle_map sites;

static struct recent_site *recent_for(void *site) {
  return &recent_sites[((uintptr_t)site ^ (uintptr_t)site >> 7) % LENGTH(recent_sites)];
}

static intptr_t recall(void *site) {
  struct recent_site *recent = recent_for(site);
  if (recent->site == site) return recent->words_up;
  if (!lock(&mutex)) return PROGRAMS_OWN;
  intptr_t words_up = (intptr_t)map_get(&sites, site);
  unlock(&mutex);
  if (words_up != UNSEEN) *recent = (struct recent_site){site, words_up};
  return words_up;
}

static intptr_t remember(void *site, intptr_t words_up) {
  if (lock(&mutex)) {
    map_put(&sites, site, (void *)words_up);
    unlock(&mutex);
  }
  *recent_for(site) = (struct recent_site){site, words_up};
  return words_up;
}

static _Unwind_Reason_Code step_past(struct _Unwind_Context *frame, void *cursor) {
  void ***place = cursor, **found = (void **)_Unwind_GetCFA(frame) - 1;
  if (found <= *place) return _URC_NO_REASON;
  if (*found == (void *)_Unwind_GetIP(frame)) *place = found;
  return _URC_END_OF_STACK;
}

/// From the return address at `place` to the next.
static intptr_t words_to_caller(void **place) {
  void **next = place;
  _Unwind_Backtrace(step_past, &next);
  return next > place ? next - place : PROGRAMS_OWN;
}

/// Writes the site's record, and returns whether it is in the bindings. Its file and line are looked up after the run.
/// Unlocked, because `dladdr1` waits for `dlopen`, which may be running a constructor that calls OpenCL.
static bool describe_site(void *site) {
  Dl_info symbol;
  struct link_map *module;
  char offset[24], path[PATH_MAX];
  if (!dladdr1((char *)site - 1, &symbol, (void **)&module, RTLD_DL_LINKMAP) ||
      !realpath(module->l_name[0] ? module->l_name : "/proc/self/exe", path)) {
    return false;
  }
  uintptr_t address = (uintptr_t)site - module->l_addr;
  snprintf(offset, sizeof offset, "0x%lx", address);
  const char *pairs[] = {"module", path, "offset", offset, "function", symbol.dli_sname};
  write_text(RECORD_site, WORD(site), pairs, symbol.dli_sname ? 6 : 4);
  return is_in_bindings(module, path, address - 1);
}

static __attribute__((noinline)) intptr_t learn(void *site, void **place) {
  int saved_errno = errno;
  intptr_t words_up = describe_site(site) && place ? words_to_caller(place) : PROGRAMS_OWN;
  errno = saved_errno;
  return remember(site, words_up);
}

void *find_site(void *site, void **place) {
  for (void **below = NULL;;) {
    intptr_t words_up = recall(site);
    // A function that realigns its stack has no fixed distance, and the word that was read may be anything.
    if (words_up == UNSEEN && below && words_to_caller(below) != place - below) {
      remember(*below, PROGRAMS_OWN);
      return *below;
    }
    if (words_up == UNSEEN) words_up = learn(site, place);
    if (words_up == PROGRAMS_OWN) return site;
    below = place;
    place += words_up;
    site = *place;
  }
}

static void forget_parent(void) {
  mutex = MUTEX_INITIALIZER;
  sites = (struct handle_map){0};
  memset(recent_sites, 0, sizeof recent_sites);
}

static __attribute__((constructor)) void start(void) { pthread_atfork(NULL, NULL, forget_parent); }
