// The stream's file, as a series of mapped windows. Making one takes system calls and fresh pages, so the watcher
// thread makes the next while the program fills the last, and the program makes its own only if that came too late.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "recorder.h"

enum {
  STEP_BYTES = 512 << 10,
  /// A window made ahead starts this far inside the last one, where a record will not fit. A multiple of any page.
  OVERLAP_BYTES = 64 << 10,
  /// Linux 5.14's MADV_POPULATE_WRITE: one call in place of a fault for each page.
  POPULATE_FOR_WRITING = 23,
};

static pthread_mutex_t mutex = MUTEX_INITIALIZER;
static struct {
  char path[PATH_MAX];
  size_t length;
  struct window ahead, behind;
  bool wants_window;
} file;

/// Writing the zeros makes a full disk an error here, not a SIGBUS later. It also gets the page cache's large pages,
/// which are several times cheaper to map than those that `fallocate` leaves to be faulted in.
static int lengthen(int descriptor, size_t length) {
  static char zeros[STEP_BYTES];
  while (file.length < length) {
    ssize_t written = pwrite(descriptor, zeros, STEP_BYTES - file.length % STEP_BYTES, file.length);
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) file.length += written;
  }
  return 0;
}

/// The file is open only in here: the program may count, close or reuse descriptors. Returns an errno.
static int map_window(size_t from, size_t to, struct window *window) {
  size_t page = sysconf(_SC_PAGESIZE), offset = from / page * page, end = (to / STEP_BYTES + 1) * STEP_BYTES;
  struct rlimit limit;
  // Passing this limit would raise SIGXFSZ in the program.
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && end > limit.rlim_cur) return EFBIG;
  int descriptor = open(file.path, O_RDWR | O_CLOEXEC | (file.length ? 0 : O_CREAT | O_EXCL), 0600);
  if (descriptor < 0) return errno;
  int error = lengthen(descriptor, end);
  char *start = error ? MAP_FAILED : mmap(NULL, end - offset, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, offset);
  if (!error && start == MAP_FAILED) error = errno;
  close(descriptor);
  if (error) return error;
  madvise(start, end - offset, MADV_DONTFORK);
  if (madvise(start, end - offset, POPULATE_FOR_WRITING)) {
    // Atomically, since the program may be writing to the first pages through the last window.
    for (volatile char *at = start; at < start + (end - offset); at += page) __sync_fetch_and_add(at, 0);
  }
  *window = (struct window){start, offset, end};
  return 0;
}

static void unmap(struct window *window) {
  if (window->start) munmap(window->start, window->end - window->offset);
  *window = (struct window){0};
}

int move_window(struct window *window, const char *folder, size_t from, size_t to) {
  if (!lock(&mutex)) return EDEADLK;
  // A process keeps its pid across exec, so the time tells its streams apart.
  if (!file.length) snprintf(file.path, sizeof file.path, "%s/%020lu-%d" STREAM_EXTENSION, folder, now_ns(), getpid());
  if (from < file.ahead.offset || to > file.ahead.end) unmap(&file.ahead);
  int error = file.ahead.start ? 0 : map_window(from, to, &file.ahead);
  if (!error) {
    unmap(&file.behind);
    file.behind = *window;
    *window = file.ahead;
    file.ahead = (struct window){0};
  }
  file.wants_window = !error;
  unlock(&mutex);
  if (!error) wake_watcher();
  return error;
}

void prepare_window(void) {
  lock(&mutex);
  unmap(&file.behind);
  // If this fails, the program finds out for itself when it gets there.
  if (file.wants_window) map_window(file.length - OVERLAP_BYTES, file.length, &file.ahead);
  file.wants_window = false;
  unlock(&mutex);
}

void mark_first_command(void) {
  if (!file.length) return;
  char path[PATH_MAX];
  int saved_errno = errno;
  snprintf(path, sizeof path, "%.*s" COMMANDS_MARK, (int)(basename(file.path) - file.path), file.path);
  mknod(path, S_IFREG | 0600, 0);
  errno = saved_errno;
}

static void forget_parent(void) {
  mutex = MUTEX_INITIALIZER;
  memset(&file, 0, sizeof file);
}

static __attribute__((constructor)) void start(void) { pthread_atfork(NULL, NULL, forget_parent); }
