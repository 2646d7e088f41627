// Records go into a shared mapping of the stream's file, so they are the kernel's as soon as they are stored and
// survive any end of the process. Only a window of the file is mapped, which keeps resident memory flat.
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "identity.h"
#include "recorder.h"

/// Kept free, for the notice that the disk is full.
enum { SPARE_BYTES = 256 };

static char folder[PATH_MAX - 64];
static struct spin_lock stream_lock;
/// The last process to have opened a stream, and the one of which this is a fork. Both outlast `fork`, but not `exec`.
static pid_t opened_by, forked_from;
static struct {
  struct window window;
  /// In the file.
  size_t position;
  size_t record_bytes;
  bool stopped;
} stream;

static uint64_t *cursor(void) { return (uint64_t *)(stream.window.start + (stream.position - stream.window.offset)); }

static size_t size_of(size_t head_words, const struct part *parts, size_t part_count) {
  size_t bytes = 8 + head_words * 8;
  for (size_t i = 0; i < part_count; i++) bytes += parts[i].bytes;
  return (bytes + 7) & ~(size_t)7;
}

static uint64_t *fill(size_t bytes, size_t head_words, const struct part *parts, size_t part_count) {
  uint64_t *head = cursor() + 1;
  char *at = (char *)(head + head_words);
  for (size_t i = 0; i < part_count; i++) {
    if (parts[i].bytes) at = mempcpy(at, parts[i].data, parts[i].bytes);
  }
  stream.record_bytes = bytes;
  return head;
}

/// The header goes last: ingest reads the file meanwhile, and stops at a zero.
static void seal(unsigned type, unsigned api) {
  __atomic_store_n(cursor(), stream.record_bytes | WORD(type) << 32 | WORD(api) << 48, __ATOMIC_RELEASE);
  stream.position += stream.record_bytes;
}

static void write_in_spare_room(unsigned type, uint64_t subject, uint64_t count, const char *text, size_t bytes) {
  struct part parts[] = {WORDS(subject, count), {text, bytes}};
  fill(size_of(0, parts, 2), 0, parts, 2);
  seal(type, 0);
}

static void stop(int error) {
  char text[SPARE_BYTES - 32];
  snprintf(text, sizeof text, "The recording stopped early, because it could not be written (%s).", strerror(error));
  if (stream.window.start) write_in_spare_room(RECORD_notice, NOTICE_stopped, 1, text, strlen(text) + 1);
  // The library of runs may be on the same full disk, so the notice alone might never be seen.
  // With no folder, the capture is over, and this is a process that the program left running.
  if (error != ENOENT) dprintf(STDERR_FILENO, "queuescope: %s The program goes on.\n", text);
  stream.stopped = true;
}

static void write_preamble(void) {
  uint64_t *header = cursor(), magic;
  memcpy(&magic, STREAM_MAGIC, sizeof magic);
  header[1] = STREAM_VERSION | WORD(opened_by = getpid()) << 32;
  __atomic_store_n(header, magic, __ATOMIC_RELEASE);
  stream.position += 16;
  struct identity identity = describe_identity(forked_from);
  write_in_spare_room(RECORD_process, 0, identity.strings, identity.text, identity.bytes);
  char pair[128];
  snprintf(pair, sizeof pair, "name%c%s", 0, program_invocation_short_name);
  write_in_spare_room(RECORD_process, 0, 2, pair, 5 + strlen(pair + 5) + 1);
  int length = snprintf(pair, sizeof pair, "startedAt%c%lu", 0, process_start_ns());
  write_in_spare_room(RECORD_process, 0, 2, pair, length + 1);
}

const char *spool_folder(void) {
  // Another library's constructor may call OpenCL before this one's has run.
  if (!folder[0]) snprintf(folder, sizeof folder, "%s", getenv(SPOOL_VARIABLE) ?: "");
  return folder;
}

static __attribute__((noinline)) bool make_room(size_t bytes) {
  if (stream.stopped || !spool_folder()[0]) return false;
  int saved_errno = errno, cancel_state;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  bool first = !stream.window.start;
  // Once for the notice, and once for the first window's preamble.
  size_t end = stream.position + bytes + 2 * SPARE_BYTES + sizeof(struct identity);
  int error = bytes > UINT32_MAX ? EOVERFLOW : move_window(&stream.window, folder, stream.position, end);
  if (error) stop(error);
  else if (first) write_preamble();
  pthread_setcancelstate(cancel_state, NULL);
  errno = saved_errno;
  return !error;
}

static bool has_room(size_t bytes) {
  return !stream.stopped && stream.position + bytes + SPARE_BYTES <= stream.window.end;
}

void open_stream(void) {
  if (!spin_lock(&stream_lock)) return;
  if (!stream.window.start) make_room(0);
  spin_unlock(&stream_lock);
}

void end_stream(void) {
  if (!spin_lock(&stream_lock)) return;
  stream.stopped = true;
  spin_unlock(&stream_lock);
}

uint64_t *begin_record(size_t head_words, const struct part *parts, size_t part_count) {
  size_t bytes = size_of(head_words, parts, part_count);
  if (!spin_lock(&stream_lock)) return NULL;
  if (has_room(bytes) || make_room(bytes)) return fill(bytes, head_words, parts, part_count);
  spin_unlock(&stream_lock);
  return NULL;
}

void publish_record(unsigned type, unsigned api) {
  seal(type, api);
  spin_unlock(&stream_lock);
}

void write_text(unsigned type, uint64_t subject, const char *const *strings, size_t count) {
  struct part parts[count];
  for (size_t i = 0; i < count; i++) parts[i] = (struct part){strings[i], strlen(strings[i]) + 1};
  uint64_t *head = begin_record(2, parts, count);
  if (!head) return;
  head[0] = subject;
  head[1] = count;
  publish_record(type, 0);
}

static void forget_parent(void) {
  forked_from = opened_by;
  stream_lock = (struct spin_lock){0};
  memset(&stream, 0, sizeof stream);
}

static __attribute__((constructor)) void start(void) {
  // At once, since the program may clear its environment.
  spool_folder();
  pthread_atfork(NULL, NULL, forget_parent);
}

/// A process that never used OpenCL gets no stream from this.
static __attribute__((destructor)) void end(void) {
  if (!LOAD(stream.window.start)) return;
  char time[24];
  snprintf(time, sizeof time, "%lu", now_ns());
  write_text(RECORD_process, 0, (const char *[]){"endedAt", time}, 2);
}
