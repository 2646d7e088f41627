// Turns profiling on for each queue, and shows the program the queue that it asked for.
#include "recorder.h"

/// What the program asked for.
struct request {
  cl_bitfield properties;
  bool profiling_added;
  size_t list_length;
  const cl_properties *list;
};

static struct registry queues;
static bool profiling_ever_added;

struct queue *find_queue(handle queue) { return registry_find(&queues, queue, sizeof(struct queue)); }

static bool needs_profiling(cl_bitfield properties) {
  return !(properties & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE));
}

static void remember(handle handle, void *device, struct request request) {
  struct queue *queue = find_queue(handle);
  // The handle has been recycled while the recorder still holds events of the queue that had it.
  if (queue && LOAD(queue->first)) {
    queue->handle = NULL;
    queue = find_queue(handle);
  }
  if (!queue) return;
  queue->in_order = !(request.properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  queue->profiling_added = request.profiling_added;
  queue->profiled = request.profiling_added || request.properties & CL_QUEUE_PROFILING_ENABLE;
  try_switching(queue, device);
  free(queue->list);
  size_t bytes = request.list_length * sizeof *request.list;
  if ((queue->list = bytes ? malloc(bytes) : NULL)) memcpy(queue->list, request.list, bytes);
  queue->list_length = queue->list ? request.list_length : 0;
  if (request.profiling_added) profiling_ever_added = true;
  if (request.properties & CL_QUEUE_ON_DEVICE) device_queue_exists = true;
}

static void note_creation(unsigned api, void *site, uint64_t enter, cl_int error, handle queue, handle context,
                          handle device, struct request request) {
  bool paused = is_paused();
  if (queue) {
    remember(queue, device, request);
    describe_device(device);
  }
  struct part parts[] = {WORDS(WORD(device), request.properties, WORD(context))};
  if (!paused) write_call(RECORD_call, api, &(struct call){site, enter, now_ns(), error, WORD(queue)}, parts, 1);
  else if (queue) note_paused_call(api, WORD(queue), parts, 1);
  if (paused || !queue) return;
  // Here, so that the first command does not wait for a thread to start.
  uint64_t from_ns = now_ns();
  start_watcher();
  note_one_time_cost(from_ns);
}

handle create_queue(void *site, handle context, handle device, cl_bitfield properties, cl_int *error) {
  uint64_t enter = now_ns();
  handle queue = NULL;
  if (needs_profiling(properties)) {
    queue = real.clCreateCommandQueue(context, device, properties | CL_QUEUE_PROFILING_ENABLE, error);
  }
  struct request request = {.properties = properties, .profiling_added = queue != NULL};
  if (!queue) queue = real.clCreateCommandQueue(context, device, properties, error);
  note_creation(API_clCreateCommandQueue, site, enter, *error, queue, context, device, request);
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
  struct request request = {profiled[at + 1], false, list ? end + 1 : 0, list};
  profiled[at] = CL_QUEUE_PROPERTIES;
  profiled[at + 1] |= CL_QUEUE_PROFILING_ENABLE;

  handle queue = needs_profiling(request.properties) ? create(context, device, profiled, error) : NULL;
  request.profiling_added = queue != NULL;
  if (!queue) queue = create(context, device, list, error);
  note_creation(API_clCreateCommandQueueWithProperties, site, enter, *error, queue, context, device, request);
  return queue;
}

static bool hides_profiling(handle handle) {
  struct queue *queue = find_queue(handle);
  return queue && queue->profiling_added;
}

cl_int get_queue_info(handle queue, cl_uint name, size_t size, void *value, size_t *size_out) {
  bool altered = (name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_PROPERTIES_ARRAY) && hides_profiling(queue);
  if (altered && name == CL_QUEUE_PROPERTIES_ARRAY) {
    // A driver from before OpenCL 3.0 does not know this query.
    size_t ignored;
    cl_int error = real.clGetCommandQueueInfo(queue, name, 0, NULL, &ignored);
    const struct queue *known = find_queue(queue);
    return error ?: answer(known->list, known->list_length * sizeof *known->list, size, value, size_out);
  }
  cl_int error = real.clGetCommandQueueInfo(queue, name, size, value, size_out);
  if (altered && value && !error) *(cl_bitfield *)value &= ~(cl_bitfield)CL_QUEUE_PROFILING_ENABLE;
  return error;
}

cl_int get_profiling_info(handle event, cl_uint name, size_t size, void *value, size_t *size_out) {
  handle queue = NULL;
  if (profiling_ever_added && event) real.clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
  if (queue && hides_profiling(queue)) return CL_PROFILING_INFO_NOT_AVAILABLE;
  return real.clGetEventProfilingInfo(event, name, size, value, size_out);
}

static void unlock_in_child(void) { queues.lock = (struct spin_lock){0}; }

static __attribute__((constructor)) void start(void) { pthread_atfork(NULL, NULL, unlock_in_child); }
