// Measures what noting a call costs this program. That depends on the depth of its stacks and on what the driver has
// left in the caches, so it is measured on a sample of the program's own calls.
#include "recorder.h"

enum {
  MOST_SAMPLES = 256,
  LEAST_SAMPLES = 16,
  /// A sample this many times the median met an interrupt, or did something once for all later calls.
  OUTLIER_RATIO = 4,
};

int calls_until_probe;

static struct spin_lock samples_lock;
/// An even sample of all calls so far: when it is full, every other one goes and the interval doubles.
static struct samples {
  int32_t ns[MOST_SAMPLES];
  unsigned count, doublings;
  uint64_t random;
} samples;

void start_probe(struct probe *probe) {
  // At even intervals it could keep meeting the same call of a loop.
  uint64_t random = next_random(LOAD(samples.random)), interval = UINT64_C(16) << LOAD(samples.doublings);
  STORE(samples.random, random);
  STORE(calls_until_probe, (int)(interval / 2 + (random >> 33) % interval));
  probe->own_times_noted = self.own_times_noted;
  // Each of the two parts that are measured holds one reading of the clock. The first reading may find it cold.
  now_ns();
  uint64_t before = now_ns(), start = now_ns();
  probe->ns = -start - 2 * (start - before);
}

void finish_probe(const struct probe *probe) {
  int64_t ns = probe->ns + now_ns();
  if (probe->own_times_noted != self.own_times_noted || llabs(ns) > INT32_MAX || !spin_lock(&samples_lock)) return;
  if (samples.count == MOST_SAMPLES) {
    for (samples.count = 0; samples.count < MOST_SAMPLES / 2; samples.count++) {
      samples.ns[samples.count] = samples.ns[2 * samples.count];
    }
    if (samples.doublings < 24) STORE(samples.doublings, samples.doublings + 1);
  }
  samples.ns[samples.count++] = ns > 0 ? ns : 0;
  spin_unlock(&samples_lock);
}

static int ascending(const void *a, const void *b) { return *(const int32_t *)a - *(const int32_t *)b; }

static int64_t mean_without_outliers(struct samples *copy) {
  qsort(copy->ns, copy->count, sizeof *copy->ns, ascending);
  int64_t most = (int64_t)OUTLIER_RATIO * copy->ns[copy->count / 2], sum = 0, kept = 0;
  while (kept < copy->count && copy->ns[kept] <= most) sum += copy->ns[kept++];
  return sum / kept;
}

static int64_t noted_ns = -1;

void note_call_cost(void) {
  if (!spin_lock(&samples_lock)) return;
  struct samples copy = samples;
  spin_unlock(&samples_lock);
  int64_t ns = copy.count < LEAST_SAMPLES ? 0 : mean_without_outliers(&copy);
  if (ns != noted_ns) note_cost("callNs", noted_ns = ns);
}

static void forget_parent(void) {
  samples_lock = (struct spin_lock){0};
  samples = (struct samples){0};
  calls_until_probe = 0;
  noted_ns = -1;
}

static __attribute__((constructor)) void start(void) { pthread_atfork(NULL, NULL, forget_parent); }
