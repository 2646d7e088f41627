// Records of host calls, with the thread and the place in the program that made them.
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "recorder.h"

__thread uint64_t calls_made;
static __thread uint32_t thread_id;
/// Spares most calls the lock around `described_sites`.
static __thread void *recent_sites[64];

static pthread_mutex_t mutex = MUTEX_INITIALIZER;
static struct handle_map described_sites;

static uint32_t this_thread(void) {
  if (thread_id) return thread_id;
  thread_id = syscall(SYS_gettid);
  char name[16] = "";
  prctl(PR_GET_NAME, name);
  // A thread that was given no name has the program's, which tells nothing.
  if (thread_id != (uint32_t)getpid() && strncmp(name, program_invocation_short_name, sizeof name - 1) != 0) {
    write_text(RECORD_thread, thread_id, (const char *[]){"name", name}, 2);
  }
  return thread_id;
}

/// The file and line are looked up after the run, from the module and the offset.
static void describe_site(void *site) {
  Dl_info symbol;
  struct link_map *module;
  char offset[24], path[PATH_MAX];
  int saved_errno = errno;
  if (dladdr1((char *)site - 1, &symbol, (void **)&module, RTLD_DL_LINKMAP) &&
      realpath(module->l_name[0] ? module->l_name : "/proc/self/exe", path)) {
    snprintf(offset, sizeof offset, "0x%lx", (uintptr_t)site - module->l_addr);
    const char *pairs[] = {"module", path, "offset", offset, "function", symbol.dli_sname};
    write_text(RECORD_site, WORD(site), pairs, symbol.dli_sname ? 6 : 4);
  } else {
    write_text(RECORD_site, WORD(site), (const char *[]){"function", "generated code"}, 2);
  }
  errno = saved_errno;
}

static void introduce_site(void *site) {
  void **recent = &recent_sites[((uintptr_t)site ^ (uintptr_t)site >> 6) % LENGTH(recent_sites)];
  if (!site || *recent == site || !lock(&mutex)) return;
  bool described = map_get(&described_sites, site);
  unlock(&mutex);
  if (!described) {
    // Unlocked, because `dladdr1` waits for `dlopen`, which may be running a constructor that calls OpenCL.
    describe_site(site);
    lock(&mutex);
    map_put(&described_sites, site, site);
    unlock(&mutex);
  }
  *recent = site;
}

static uint64_t thread_and_error(cl_int error) { return this_thread() | WORD((uint32_t)error) << 32; }

/// With no time of entry, the call starts now: after any stall for the disk, which is not the driver's doing.
static void write_call(unsigned api, void *site, uint64_t enter, uint64_t exit, cl_int error, uint64_t result,
                       const struct part *parts, size_t part_count) {
  uint64_t caller = thread_and_error(error);
  introduce_site(site);
  calls_made++;
  uint64_t *head = begin_record(5, parts, part_count);
  if (!head) return;
  head[0] = caller;
  head[1] = enter ?: now_ns();
  head[2] = exit;
  head[3] = result;
  head[4] = WORD(site);
  publish_record(RECORD_call, api);
}

void enter_call(unsigned api, void *site, const struct part *parts, size_t part_count) {
  write_call(api, site, 0, 0, CL_SUCCESS, 0, parts, part_count);
}

void note_call(unsigned api, void *site, uint64_t enter, cl_int error, uint64_t result, const struct part *parts,
               size_t part_count) {
  write_call(api, site, enter, now_ns(), error, result, parts, part_count);
}

void leave_call(cl_int error, uint64_t result, const void *mapped) {
  uint64_t exit = now_ns(), caller = thread_and_error(error);
  uint64_t *head = begin_record(mapped ? 4 : 3, NULL, 0);
  if (!head) return;
  head[0] = caller;
  head[1] = exit;
  head[2] = result;
  if (mapped) head[3] = WORD(mapped);
  publish_record(RECORD_return, 0);
}

static void forget_parent(void) {
  mutex = MUTEX_INITIALIZER;
  described_sites = (struct handle_map){0};
  memset(recent_sites, 0, sizeof recent_sites);
  thread_id = 0;
}

static __attribute__((constructor)) void start(void) { pthread_atfork(NULL, NULL, forget_parent); }
