// When the process started, on the clock of the records.
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "recorder.h"

/// When this library was loaded, or the process forked.
static uint64_t loaded_ns;

/// The latest moment at which the system may have started this process, since it counts in ticks. 0 if it does not say.
static uint64_t system_start_ns(void) {
  char line[1024] = "";
  int file = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  ssize_t length = read(file, line, sizeof line - 1);
  close(file);
  // The second field is the program's name, which may hold anything. The start is the 22nd.
  const char *at = length > 0 ? strrchr(line, ')') : NULL;
  for (int field = 2; at && field < 22; field++) at = strchr(at + 1, ' ');
  uint64_t ticks = at ? strtoull(at, NULL, 10) : 0;
  struct timespec boot;
  if (!ticks || clock_gettime(CLOCK_BOOTTIME, &boot)) return 0;
  uint64_t now = now_ns(), since_boot = boot.tv_sec * UINT64_C(1000000000) + boot.tv_nsec;
  uint64_t started = (ticks + 1) * (1000000000 / sysconf(_SC_CLK_TCK));
  uint64_t age = since_boot > started ? since_boot - started : 0;
  return age < now ? now - age : 0;
}

/// The system's answer includes dynamic linking, and all that a program did before it loaded this library as a layer.
uint64_t process_start_ns(void) {
  uint64_t loaded = loaded_ns ?: now_ns(), system = system_start_ns();
  return system && system < loaded ? system : loaded;
}

static void note_load(void) { loaded_ns = now_ns(); }

static __attribute__((constructor)) void start(void) {
  note_load();
  pthread_atfork(NULL, NULL, note_load);
}
