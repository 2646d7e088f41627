// The process's place in a job, for its stream's first record. src/main/record/stream/identity.ts interprets it.
#include "identity.h"

#include <limits.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "recorder.h"

int64_t wall_offset_ns(void) {
  int64_t offset = 0;
  uint64_t shortest = UINT64_MAX;
  // The thread may be interrupted between the readings.
  for (int attempt = 0; attempt < 3; attempt++) {
    struct timespec wall;
    uint64_t before = now_ns();
    clock_gettime(CLOCK_REALTIME, &wall);
    uint64_t took = now_ns() - before;
    if (took < shortest) shortest = took, offset = wall.tv_sec * INT64_C(1000000000) + wall.tv_nsec - (before + took / 2);
  }
  return offset;
}

static void add_pair(struct identity *identity, const char *key, const char *value) {
  size_t room = sizeof identity->text - identity->bytes;
  size_t bytes = snprintf(identity->text + identity->bytes, room, "%s%c%.64s", key, 0, value) + 1;
  if (bytes <= room) identity->bytes += bytes, identity->strings += 2;
}

struct identity describe_identity(int forked_from) {
  static const char *const variables[] = {LAUNCHER_VARIABLES};
  struct identity identity = {0};
  char text[HOST_NAME_MAX + 1] = "";
  gethostname(text, sizeof text);
  add_pair(&identity, "host", text);
  snprintf(text, sizeof text, "%ld", wall_offset_ns());
  add_pair(&identity, "wallOffsetNs", text);
  snprintf(text, sizeof text, "%d", forked_from);
  if (forked_from) add_pair(&identity, "forkedFrom", text);
  for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
    if (getenv(variables[i])) add_pair(&identity, variables[i], getenv(variables[i]));
  }
  return identity;
}
