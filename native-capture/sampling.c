// Decides which commands to time. Drivers charge for each profiled event, some more than for the command itself.
//
// Every command is timed while that costs little of the program's time. Beyond that, timed stretches of consecutive
// commands alternate with longer ones in which the recorder takes no events. The price of an event is the difference
// between the two in how long like enqueues take. Until a stretch has been skipped, it is taken to be half an enqueue.
#include "recorder.h"

/// Of the program's time: what complete timing may cost, and what timing costs once it has been cut back.
static const double complete_share = 0.05, sampled_share = 0.01;
/// A burst of commands may cost this much at once. It doubles each time that skipping turns out to have been needless,
/// as when the program rests after every burst. Time spent building programs must not earn a loop complete timing.
static const double burst_ns = 1e6;
/// Where an event costs less than this, a small program is timed completely, however dense its commands are.
static const double low_price_ns = 3e3;
/// A blocking call's time is mostly its wait, so it says little about the price.
static const double blocking_guess_ns = 10e3;
/// A timed stretch costs about this much, within the bounds below.
static const double stretch_ns = 250e3;

enum {
  SMALL_PROGRAM_COMMANDS = 4096,
  MOST_BURST_DOUBLINGS = 7,
  SHORTEST_STRETCH = 32,
  LONGEST_STRETCH = 8192,
  /// Stretches grow with the run, so that a long one has hundreds and not millions.
  COMMANDS_PER_STRETCH_COMMAND = 4096,
  FIRST_LAUNCHES = 4,
  /// Work is timed until its duration is known, unless the device falls this far behind.
  MOST_LAUNCHES_UNKNOWN = 1024,
  /// A transfer from 4 MiB on is always timed.
  LARGE_TRANSFER_BITS = 23,
  SAMPLES_FOR_MEDIAN = 8,
  SAMPLES_PER_STRETCH = 64,
};

static struct works transfers[API_COUNT];
static struct spin_lock sampling_lock;

// The paths that most commands take read these without the lock. A stale value moves a stretch's edge by a command.
static struct {
  bool skipping, never_skip, price_is_from_blocking;
  /// Of a timed stretch between skipped ones; 0 while timing is complete.
  uint64_t commands_left;
  double credit_ns, price_ns, noted_price_ns;
  unsigned burst_doublings;
  struct median collection;
  uint64_t last_ns, skip_from_ns, skip_until_ns, skipped, commands, random;
} state;

static unsigned bits_of(uint64_t size) { return size ? 64 - __builtin_clzll(size) : 0; }

struct work *work_of_size(struct works *works, uint64_t size) {
  return &works->by_size[bits_of(size) < LENGTH(works->by_size) ? bits_of(size) : LENGTH(works->by_size) - 1];
}

struct work *transfer_work(unsigned api, uint64_t bytes) {
  return bits_of(bytes) >= LARGE_TRANSFER_BITS ? NULL : work_of_size(&transfers[api], bytes);
}

/// Starts from the least of the first values, which may hold one-time costs, and then steps towards each new one.
static void observe(struct median *median, float ns) {
  if (median->count < SAMPLES_FOR_MEDIAN) median->ns = median->count++ && median->ns < ns ? median->ns : ns;
  else median->ns += (ns > median->ns ? median->ns : -median->ns) / 64;
}

static double price_of(const struct work *work, bool blocking) {
  double guess = work->timed.ns / 2;
  if (blocking && guess > blocking_guess_ns) guess = blocking_guess_ns;
  // A price that noise made seem tiny would end all skipping, and so never be corrected.
  return (!state.price_ns ? guess : state.price_ns > guess / 4 ? state.price_ns : guess / 4) + state.collection.ns;
}

static bool is_long(const struct work *work) { return work->duration_ns * complete_share >= price_of(work, true); }

bool may_skip(const struct work *work) {
  if (!LOAD(state.skipping) || !work || work->launches < FIRST_LAUNCHES || is_long(work)) return false;
  return work->durations_seen >= 2 || work->launches >= MOST_LAUNCHES_UNKNOWN;
}

void learn_duration(struct work *work, const struct reading *reading) {
  if (!work) return;
  const uint64_t *stamps = reading->stamps;
  float ns = stamps[START] && stamps[END] > stamps[START] ? stamps[END] - stamps[START] : 0;
  // The first launch may have compiled the kernel, so the second replaces it.
  if (work->durations_seen < 2) work->duration_ns = ns, work->durations_seen++;
  else work->duration_ns += (ns - work->duration_ns) / 8;
}

void learn_collection_cost(uint64_t ns) { observe(&state.collection, ns); }

void stop_skipping(void) {
  STORE(state.never_skip, true);
  STORE(state.skipping, false);
}

static void learn_price(const struct work *work, bool blocking) {
  // A driver holds an enqueue back when its queue is full, which tells nothing of the price.
  if (work->skipped.ns > 2 * work->timed.ns) return;
  if (work->timed.count < SAMPLES_FOR_MEDIAN || work->skipped.count < SAMPLES_FOR_MEDIAN) return;
  bool better = !state.price_ns || (state.price_is_from_blocking && !blocking);
  if (!better && blocking != state.price_is_from_blocking) return;
  // At least a nanosecond, since 0 means unknown.
  double price = work->timed.ns > work->skipped.ns + 1 ? work->timed.ns - work->skipped.ns : 1;
  state.price_ns = better ? price : state.price_ns + (price - state.price_ns) / 16;
  state.price_is_from_blocking = blocking;
}

static void note_price(const struct enqueue *enqueue) {
  if (state.price_ns > state.noted_price_ns * 0.9 && state.price_ns < state.noted_price_ns * 1.1) return;
  const char *name = enqueue->program_has_event ? "profilingNs" : "eventNs";
  if (state.price_ns) note_cost(name, state.noted_price_ns = state.price_ns);
}

static uint64_t stretch_length(double price) {
  double length = stretch_ns / price + state.commands / COMMANDS_PER_STRETCH_COMMAND;
  return length < SHORTEST_STRETCH ? SHORTEST_STRETCH : length > LONGEST_STRETCH ? LONGEST_STRETCH : length;
}

static void begin_skipping(double price, uint64_t now) {
  // Stretches at even intervals could keep meeting the same part of a loop.
  state.random = next_random(state.random);
  double jitter = 0.75 + (state.random >> 40) / (double)(1 << 25);
  state.skip_from_ns = now;
  state.skipped = 0;
  STORE(state.skip_until_ns, now + (uint64_t)(jitter * stretch_length(price) * price / sampled_share));
  STORE(state.skipping, !state.never_skip);
}

static void end_skipping(double price, uint64_t now) {
  // A little under the limit, or timing would go back and forth.
  bool cheap = state.skipped * price < 0.8 * complete_share * (now - state.skip_from_ns);
  if (cheap && state.burst_doublings < MOST_BURST_DOUBLINGS) state.burst_doublings++;
  state.commands += state.skipped;
  state.commands_left = cheap ? 0 : stretch_length(price);
  state.credit_ns = 0;
  state.last_ns = state.skip_from_ns;
  STORE(state.skipping, false);
}

static void charge(double price, uint64_t now) {
  state.commands++;
  if (state.commands_left) {
    if (--state.commands_left == 0) begin_skipping(price, now);
    return;
  }
  if (state.commands <= SMALL_PROGRAM_COMMANDS && price < low_price_ns) return;
  double most = burst_ns * (1 << state.burst_doublings);
  if (now > state.last_ns) state.credit_ns += complete_share * (now - state.last_ns), state.last_ns = now;
  state.credit_ns = (state.credit_ns < most ? state.credit_ns : most) - price;
  if (state.credit_ns < 0) begin_skipping(price, now);
}

void account_for(const struct enqueue *enqueue, uint64_t enter_ns, uint64_t exit_ns) {
  struct work *work = enqueue->work;
  if (!work || !control->timing_is_automatic) return;
  if (!enqueue->timed) {
    STORE(state.skipped, LOAD(state.skipped) + 1);
    if (LOAD(state.skipped) > SAMPLES_PER_STRETCH && exit_ns < LOAD(state.skip_until_ns)) return;
  }
  if (!spin_lock(&sampling_lock)) return;
  if (!state.last_ns) state.last_ns = enter_ns, state.credit_ns = burst_ns;
  observe(enqueue->timed ? &work->timed : &work->skipped, exit_ns - enter_ns);
  double price = price_of(work, enqueue->blocking) + 1;
  bool awaits_duration = false;
  if (!enqueue->timed) {
    learn_price(work, enqueue->blocking);
    if (state.skipped == SAMPLES_PER_STRETCH) note_price(enqueue);
    if (state.skipping && exit_ns >= state.skip_until_ns) end_skipping(price, exit_ns), note_price(enqueue);
  } else {
    if (work->launches < MOST_LAUNCHES_UNKNOWN) work->launches++;
    // Only a burst needs the watcher: a program that waits now and then has collected durations by this time.
    awaits_duration = work->durations_seen < 2 && work->launches % 32 == 0 && work->launches < MOST_LAUNCHES_UNKNOWN;
    if (!state.skipping && work->launches > FIRST_LAUNCHES && !is_long(work)) charge(price, exit_ns);
  }
  spin_unlock(&sampling_lock);
  if (awaits_duration) request_sweep();
}

static void forget_parent(void) {
  sampling_lock = (struct spin_lock){0};
  memset(&state, 0, sizeof state);
}

static __attribute__((constructor)) void start(void) { pthread_atfork(NULL, NULL, forget_parent); }
