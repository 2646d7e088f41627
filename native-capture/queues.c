// Turns profiling on for each queue, and shows the program the queue that it asked for.
#include "recorder.h"

struct queue {
  cl_bitfield properties;
  bool profiling_added;
  /// The program's list of properties, with its closing zero.
  size_t list_length;
  const cl_properties *list;
};

static pthread_mutex_t mutex = MUTEX_INITIALIZER;
static struct handle_map queues;
static bool profiling_ever_added;

static bool needs_profiling(cl_bitfield properties) {
  return !(properties & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE));
}

static void remember(handle queue, struct queue facts) {
  struct queue *copy = malloc(sizeof facts + facts.list_length * sizeof *facts.list);
  if (!copy) return;
  *copy = facts;
  if (facts.list) copy->list = memcpy(copy + 1, facts.list, facts.list_length * sizeof *facts.list);
  if (lock(&mutex)) {
    copy = map_put(&queues, queue, copy);
    unlock(&mutex);
  }
  free(copy);
  if (facts.profiling_added) profiling_ever_added = true;
  if (facts.properties & CL_QUEUE_ON_DEVICE) device_queue_exists = true;
}

static void note_creation(unsigned api, void *site, uint64_t enter, cl_int error, handle queue, handle device,
                          struct queue facts) {
  if (queue) {
    remember(queue, facts);
    describe_device(device);
  }
  note_call(api, site, enter, error, WORD(queue), PARTS(WORDS(WORD(device), facts.properties)));
}

handle create_queue(void *site, handle context, handle device, cl_bitfield properties, cl_int *error) {
  uint64_t enter = now_ns();
  handle queue = NULL;
  if (needs_profiling(properties)) {
    queue = real.clCreateCommandQueue(context, device, properties | CL_QUEUE_PROFILING_ENABLE, error);
  }
  struct queue facts = {.properties = properties, .profiling_added = queue != NULL};
  if (!queue) queue = real.clCreateCommandQueue(context, device, properties, error);
  note_creation(API_clCreateCommandQueue, site, enter, *error, queue, device, facts);
  return queue;
}

handle create_queue_from_list(void *site, queue_creator create, handle context, handle device,
                              const cl_properties *list, cl_int *error) {
  uint64_t enter = now_ns();
  size_t end = 0;
  while (list && list[end]) end += 2;
  cl_properties profiled[end + 3];
  memset(profiled, 0, sizeof profiled);
  if (list) memcpy(profiled, list, end * sizeof *list);
  size_t at = 0;
  while (at < end && list[at] != CL_QUEUE_PROPERTIES) at += 2;
  struct queue facts = {profiled[at + 1], false, list ? end + 1 : 0, list};
  profiled[at] = CL_QUEUE_PROPERTIES;
  profiled[at + 1] |= CL_QUEUE_PROFILING_ENABLE;

  handle queue = needs_profiling(facts.properties) ? create(context, device, profiled, error) : NULL;
  facts.profiling_added = queue != NULL;
  if (!queue) queue = create(context, device, list, error);
  note_creation(API_clCreateCommandQueueWithProperties, site, enter, *error, queue, device, facts);
  return queue;
}

/// A queue that an extension made is taken to be out of order, which assumes nothing.
static struct queue facts_of(handle queue) {
  struct queue facts = {.properties = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE};
  if (!lock(&mutex)) return facts;
  const struct queue *known = map_get(&queues, queue);
  if (known) facts = *known;
  unlock(&mutex);
  return facts;
}

bool is_in_order(handle queue) { return !(facts_of(queue).properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE); }

cl_int get_queue_info(handle queue, cl_uint name, size_t size, void *value, size_t *size_out) {
  bool altered = (name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_PROPERTIES_ARRAY) && facts_of(queue).profiling_added;
  if (altered && name == CL_QUEUE_PROPERTIES_ARRAY) {
    // A driver from before OpenCL 3.0 does not know this query.
    size_t ignored;
    cl_int error = real.clGetCommandQueueInfo(queue, name, 0, NULL, &ignored);
    if (error || !lock(&mutex)) return error;
    const struct queue *facts = map_get(&queues, queue);
    error = answer(facts->list, facts->list_length * sizeof *facts->list, size, value, size_out);
    unlock(&mutex);
    return error;
  }
  cl_int error = real.clGetCommandQueueInfo(queue, name, size, value, size_out);
  if (altered && value && !error) *(cl_bitfield *)value &= ~(cl_bitfield)CL_QUEUE_PROFILING_ENABLE;
  return error;
}

cl_int get_profiling_info(handle event, cl_uint name, size_t size, void *value, size_t *size_out) {
  handle queue = NULL;
  if (profiling_ever_added && event) real.clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
  if (queue && facts_of(queue).profiling_added) return CL_PROFILING_INFO_NOT_AVAILABLE;
  return real.clGetEventProfilingInfo(event, name, size, value, size_out);
}

static void unlock_in_child(void) { mutex = MUTEX_INITIALIZER; }

static __attribute__((constructor)) void start(void) { pthread_atfork(NULL, NULL, unlock_in_child); }
