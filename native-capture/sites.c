// Finds where in the program a call was made. A site is a whole call stack, and a node in the tree of all stacks seen,
// which starts from the innermost frame. A general unwinder takes a microsecond a frame. Here each node keeps the step
// to the next return address, so a known stack costs a few loads a frame. Every frame is read on every call, so one
// line of a library that is reached from two of the user's is two sites.
//
// There is no lock, since describing a frame waits for `dlopen`, which may be running a constructor that calls OpenCL.
// Threads that race make two nodes for one stack, and both are right.
#include <errno.h>

#include "stacks.h"

enum {
  MOST_NATIVE_FRAMES = 48,
  MOST_PYTHON_FRAMES = 64,
  /// Recursion can make new stacks without end. Past these, a new stack is known only by its innermost frames.
  MOST_NODES = 1 << 17,
  MOST_SITES = 1 << 14,
  /// Room for the innermost frames, when the rest is taken.
  SPARE_NODES = 1 << 14,
  BUCKET_BITS = 14,
  MOST_FRAME_BYTES = 1 << 28,
};

struct node {
  /// A return address, or a Python frame's key.
  uint64_t key;
  struct step step;
  /// The first caller that was seen, and mostly the only one.
  struct node *first_caller;
  /// Null for an innermost frame, and `ANY_STACK` for the node that stands for the frame itself.
  struct node *callee;
  struct node *next_in_bucket;
  uint32_t frame;
  bool is_site;
};

/// A node's place in here is its number in the stream, where 0 means none.
static struct node nodes[1 + MOST_NODES + SPARE_NODES];
#define ANY_STACK nodes
static struct node *buckets[1 << BUCKET_BITS];
static uint32_t node_count, site_count;

static inline struct node **bucket_of(const struct node *callee, uint64_t key) {
  return &buckets[(key + WORD(callee) * 31) * UINT64_C(0x9E3779B97F4A7C15) >> (64 - BUCKET_BITS)];
}

static inline struct node *find_node(const struct node *callee, uint64_t key) {
  struct node *node = __atomic_load_n(bucket_of(callee, key), __ATOMIC_ACQUIRE);
  while (node && (node->key != key || node->callee != callee)) node = node->next_in_bucket;
  return node;
}

static inline struct node *find_caller(const struct node *callee, uint64_t key) {
  struct node *first = __atomic_load_n(&callee->first_caller, __ATOMIC_ACQUIRE);
  return __builtin_expect(first && first->key == key, 1) ? first : find_node(callee, key);
}

static struct node *new_node(struct node *callee, uint64_t key) {
  if (LOAD(node_count) >= LENGTH(nodes) - 1) return NULL;
  uint32_t number = __atomic_add_fetch(&node_count, 1, __ATOMIC_RELAXED);
  if (number >= LENGTH(nodes)) return NULL;
  nodes[number] = (struct node){.key = key, .callee = callee, .frame = number};
  return &nodes[number];
}

static void publish_node(struct node *node) {
  struct node **bucket = bucket_of(node->callee, node->key);
  do node->next_in_bucket = LOAD(*bucket);
  while (!__sync_bool_compare_and_swap(bucket, node->next_in_bucket, node));
}

/// `python` is null for a native frame. Returns null when there is no more room.
static __attribute__((noinline)) struct node *learn(struct node *callee, uint64_t key,
                                                    const struct python_frame *python) {
  if (callee && (LOAD(node_count) >= MOST_NODES || LOAD(site_count) >= MOST_SITES)) return NULL;
  struct node *frame = find_node(ANY_STACK, key);
  if (!frame && (frame = new_node(ANY_STACK, key))) {
    int saved_errno = errno;
    uint64_t from_ns = now_ns();
    if (python) describe_python_frame(frame->frame, python);
    else frame->step = describe_native_frame(frame->frame, (void *)key);
    note_one_time_cost(from_ns);
    errno = saved_errno;
    publish_node(frame);
  }
  struct node *node = frame ? new_node(callee, key) : NULL;
  if (!node) return NULL;
  node->frame = frame->frame;
  node->step = frame->step;
  publish_node(node);
  if (callee) __sync_bool_compare_and_swap(&callee->first_caller, NULL, node);
  return node;
}

static __attribute__((noinline)) void describe_site(struct node *site) {
  uint64_t frames[1 + MOST_NATIVE_FRAMES + MOST_PYTHON_FRAMES], *end = frames + LENGTH(frames), *first = end;
  for (const struct node *node = site; node; node = node->callee) {
    if (!node->step.is_interpreter) *--first = node->frame;
  }
  if (begin_record(0, PARTS(WORDS(site - nodes, end - first), LIST(first, end - first)))) {
    publish_record(RECORD_stack, 0);
  }
  __atomic_add_fetch(&site_count, 1, __ATOMIC_RELAXED);
  __atomic_store_n(&site->is_site, true, __ATOMIC_RELEASE);
}

static inline struct node *follow_native_frames(struct node *node, void **place) {
  char *stack = (char *)(place + 1), *frame_pointer = place[-1];
  for (int depth = 1; depth < MOST_NATIVE_FRAMES && node->step.bytes_up; depth++) {
    struct step step = node->step;
    char *above = stack + step.bytes_up;
    if (step.from_frame_pointer) {
      above = frame_pointer + step.bytes_up;
      if (WORD(above) - WORD(stack) - 1 >= MOST_FRAME_BYTES) break;
    }
    // The tables of hand-written code may lead off the end of a coroutine's stack.
    if (__builtin_expect(!LOAD(node->first_caller), 0) && !is_readable(above - 8)) {
      STORE(node->step.bytes_up, 0);
      break;
    }
    uint64_t address = ((uint64_t *)above)[-1];
    struct node *caller = find_caller(node, address) ?: learn(node, address, NULL);
    if (!caller) break;
    if (step.frame_pointer_at) frame_pointer = *(char **)(above + step.frame_pointer_at);
    stack = above;
    node = caller;
  }
  return node;
}

static __attribute__((noinline)) struct node *follow_python_frames(struct node *node) {
  struct python_frame frame;
  if (!begin_python_frames(&frame)) return node;
  for (int depth = 0; depth < MOST_PYTHON_FRAMES && next_python_frame(&frame); depth++) {
    struct node *caller = find_caller(node, frame.key) ?: learn(node, frame.key, &frame);
    if (!caller) break;
    node = caller;
  }
  end_python_frames();
  return node;
}

void *find_site(void *return_address, void **place) {
  struct node *innermost = find_node(NULL, WORD(return_address)) ?: learn(NULL, WORD(return_address), NULL);
  if (!innermost) return NULL;
  struct node *site = place ? follow_native_frames(innermost, place) : innermost;
  if (site->step.is_interpreter) site = follow_python_frames(site);
  if (__builtin_expect(!__atomic_load_n(&site->is_site, __ATOMIC_ACQUIRE), 0)) {
    if (LOAD(site_count) >= MOST_SITES) site = innermost;
    if (!site->is_site) describe_site(site);
  }
  return (void *)(site - nodes);
}

/// The child's stream starts afresh.
static void forget_parent(void) {
  if (node_count) memset(buckets, 0, sizeof buckets);
  node_count = site_count = 0;
}

static __attribute__((constructor)) void start(void) { pthread_atfork(NULL, NULL, forget_parent); }
