// A layer that gives PoCL 3.1 extensions that it lacks: USM on top of SVM, shared objects as plain ones, and semaphores
// as markers. With LATER_REVISION, `cl_khr_command_buffer` claims a revision that nobody knows.
#include "layer.h"

static void *host_allocation(cl_context context, void *list, size_t size) {
  (void)list;
  return below->clSVMAlloc(context, CL_MEM_READ_WRITE, size, 0);
}

static void *device_allocation(cl_context context, cl_device_id device, void *list, size_t size) {
  (void)device;
  return host_allocation(context, list, size);
}

/// Nothing is ever freed, so no command can lose its memory.
static cl_int succeed(void) { return CL_SUCCESS; }

static cl_int migrate(cl_command_queue queue, void *pointer, size_t size, cl_bitfield flags, WAITS) {
  (void)pointer, (void)size, (void)flags;
  return below->clEnqueueMarkerWithWaitList(queue, count, waits, event);
}

static cl_mem shared_buffer(cl_context context, cl_mem_flags flags, cl_GLuint name, cl_int *error) {
  (void)name;
  return below->clCreateBuffer(context, flags, 256, NULL, error);
}

static cl_mem shared_image(cl_context context) {
  cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 4};
  return below->clCreateImage(context, 0, &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8}, &shape, NULL, NULL);
}

static cl_event sync_event(cl_context context) {
  cl_event event = below->clCreateUserEvent(context, NULL);
  below->clSetUserEventStatus(event, CL_COMPLETE);
  return event;
}

static cl_int hand_over(cl_command_queue queue, cl_uint memory_count, const cl_mem *memories, WAITS) {
  (void)memory_count, (void)memories;
  return below->clEnqueueMarkerWithWaitList(queue, count, waits, event);
}

/// A semaphore is the event of its last signal.
static cl_event *new_semaphore(void) { return calloc(1, sizeof(cl_event)); }

static cl_int signal_semaphore(cl_command_queue queue, cl_uint one, cl_event **semaphores, void *payloads, WAITS) {
  (void)one, (void)payloads;
  cl_int error = below->clEnqueueMarkerWithWaitList(queue, count, waits, *semaphores);
  if (event) below->clRetainEvent(*event = **semaphores);
  return error;
}

static cl_int wait_semaphore(cl_command_queue queue, cl_uint one, cl_event **semaphores, void *payloads, WAITS) {
  (void)one, (void)payloads, (void)count, (void)waits;
  return below->clEnqueueMarkerWithWaitList(queue, **semaphores != NULL, **semaphores ? *semaphores : NULL, event);
}

static void *look_up(cl_platform_id platform, const char *name) {
  const struct {
    const char *start;
    void *function;
  } known[] = {
      {"clHostMemAlloc", host_allocation},
      {"clDeviceMemAlloc", device_allocation},
      {"clSharedMemAlloc", device_allocation},
      {"clMem", succeed},
      {"clGetMemAllocInfo", succeed},
      {"clSetKernelArgMemPointer", below->clSetKernelArgSVMPointer},
      {"clEnqueueMemcpy", below->clEnqueueSVMMemcpy},
      {"clEnqueueMemFill", below->clEnqueueSVMMemFill},
      {"clEnqueueMigrateMem", migrate},
      {"clCreateFrom", shared_image},
      {"clCreateEventFrom", sync_event},
      {"clEnqueueAcquire", hand_over},
      {"clEnqueueRelease", hand_over},
      {"clCreateSemaphore", new_semaphore},
      {"clEnqueueSignal", signal_semaphore},
      {"clEnqueueWait", wait_semaphore},
  };
  for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
    if (strncmp(name, known[i].start, strlen(known[i].start)) == 0) return known[i].function;
  }
  return below->clGetExtensionFunctionAddressForPlatform(platform, name);
}

static cl_int device_info(cl_device_id device, cl_device_info name, size_t size, void *value, size_t *size_out) {
  size_t bytes = 0;
  cl_int error = below->clGetDeviceInfo(device, name, size, value, &bytes);
  if (size_out) *size_out = bytes;
  if (error || !value || name != CL_DEVICE_EXTENSIONS_WITH_VERSION || !getenv("LATER_REVISION")) return error;
  cl_name_version *extensions = value;
  for (size_t i = 0; i < bytes / sizeof *extensions; i++) extensions[i].version = CL_MAKE_VERSION(2, 0, 0);
  return error;
}

static void fill_table(void) {
  table.clGetExtensionFunctionAddressForPlatform = look_up;
  table.clGetDeviceInfo = device_info;
  table.clSetKernelExecInfo = (void *)succeed;
  table.clCreateFromGLBuffer = shared_buffer;
  table.clCreateFromGLTexture = (void *)shared_image;
  table.clEnqueueAcquireGLObjects = table.clEnqueueReleaseGLObjects = hand_over;
}
