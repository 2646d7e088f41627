// `cl_khr_command_buffer`: which revision a platform has, and when a replay starts.
//
// PoCL and Intel's CPU runtime run a replay's commands first and then a marker, whose event they give to the program.
// Its START is the replay's end. There the recorder puts a marker of its own before the replay, with the same wait
// list. Nothing waits for that marker, and its END is the moment from which the replay could run.
#include "recorder.h"

enum {
  CL_DEVICE_EXTENSIONS_WITH_VERSION = 0x1060,
  CL_QUEUE_CONTEXT = 0x1090,
  CL_QUEUE_DEVICE = 0x1091,
  MOST_DEVICES = 64,
};
#define VERSION(major, minor, patch) ((major) << 22 | (minor) << 12 | (patch))

static struct registry buffers;

static enum revision revision_of_version(cl_uint version) {
  if (version >= VERSION(0, 9, 0) && version <= VERSION(0, 9, 4)) return WITHOUT_PROPERTIES;
  if (version >= VERSION(0, 9, 5) && version <= VERSION(0, 9, 8)) return WITH_PROPERTIES;
  return version == VERSION(1, 0, 0) ? WITH_PROPERTIES : UNKNOWN_REVISION;
}

/// `ANY_REVISION` if it lacks the extension.
static enum revision revision_of_device(handle device) {
  size_t bytes = 0;
  real.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, 0, NULL, &bytes);
  struct {
    cl_uint version;
    char name[64];
  } *extensions = calloc(bytes + 1, 1);
  if (!extensions || real.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, bytes, extensions, NULL)) bytes = 0;
  enum revision revision = ANY_REVISION;
  for (size_t i = 0; i < bytes / sizeof *extensions; i++) {
    if (strcmp(extensions[i].name, "cl_khr_command_buffer") == 0) revision = revision_of_version(extensions[i].version);
  }
  free(extensions);
  return revision;
}

enum revision command_buffer_revision(handle platform) {
  handle devices[MOST_DEVICES];
  cl_uint count = 0;
  if (!platform || real.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &count)) count = 0;
  enum revision common = ANY_REVISION;
  for (cl_uint i = 0; i < count && i < MOST_DEVICES; i++) {
    enum revision own = revision_of_device(devices[i]);
    if (own != ANY_REVISION) common = common == ANY_REVISION || common == own ? own : UNKNOWN_REVISION;
  }
  return common == ANY_REVISION ? UNKNOWN_REVISION : common;
}

struct command_buffer *find_command_buffer(handle buffer) {
  return registry_find(&buffers, buffer, sizeof(struct command_buffer));
}

static bool stamps_only_the_end(handle queue) {
  handle device = NULL, platform = NULL;
  cl_bitfield type = 0;
  char name[256] = "";
  real.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
  real.clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
  real.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
  real.clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
  return strstr(name, "Portable Computing Language") || (strstr(name, "Intel") && type & CL_DEVICE_TYPE_CPU);
}

bool command_buffer_created(handle handle, cl_uint queue_count, void *const *queues) {
  struct command_buffer *buffer = find_command_buffer(handle);
  if (!buffer) return false;
  // A replay on several queues is no one command of any of them.
  buffer->queue = queue_count == 1 ? queues[0] : NULL;
  buffer->work = (struct work){0};
  return buffer->starts_at_marker = buffer->queue && stamps_only_the_end(buffer->queue);
}

void mark_start(struct enqueue *replay, handle queue) {
  if (!replay->timed || !replay->queue || !replay->queue->profiled) return;
  if (replay->wait_count || replay->queue->in_order) {
    const handle *waits = replay->wait_count ? replay->waits : NULL;
    real.clEnqueueMarkerWithWaitList(queue, replay->wait_count, waits, &replay->start_marker);
    return;
  }
  // With no wait list a marker would wait for all earlier commands, which the replay does not.
  handle context = NULL;
  real.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
  handle done = real.clCreateUserEvent(context, NULL);
  if (!done) return;
  real.clSetUserEventStatus(done, CL_COMPLETE);
  real.clEnqueueMarkerWithWaitList(queue, 1, &done, &replay->start_marker);
  real.clReleaseEvent(done);
}

void start_at_marker(struct reading *reading, handle marker) {
  if (!(reading->given & 1u << START)) return;
  struct reading start = read_event(marker, true, true);
  // On an out-of-order queue a very short replay can overtake its marker.
  if (!(start.given & 1u << END) || start.stamps[END] > reading->stamps[START]) return;
  reading->stamps[QUEUED] = start.stamps[QUEUED];
  reading->stamps[SUBMIT] = start.stamps[SUBMIT];
  reading->stamps[START] = start.stamps[END];
}

static void unlock_in_child(void) { buffers.lock = (struct spin_lock){0}; }

static __attribute__((constructor)) void start(void) { pthread_atfork(NULL, NULL, unlock_in_child); }
