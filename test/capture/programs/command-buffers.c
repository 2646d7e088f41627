// Replays command buffers, in the revision that the driver has. The first argument chooses how, and a second one takes
// the ordering out. It ends with 8 if a result is wrong.
#include "common.h"

enum { COUNT = 1024, BYTES = COUNT * sizeof(int), REPLAYS = 3 };

// The headers declare one revision, so the functions are called without prototypes, with arguments of full width.
#define EXTENSION(name) ((cl_int(*)())clGetExtensionFunctionAddressForPlatform(platform, #name))
#define NO_QUEUE NULL
#define RECORD(name, ...)                                                  \
  CHECK(has_properties ? EXTENSION(name)(buffer, NO_QUEUE, NULL, __VA_ARGS__) \
                       : EXTENSION(name)(buffer, NO_QUEUE, __VA_ARGS__))
#define ANY_TIME 0, NULL, NULL, NULL

static bool has_properties, racing;
static cl_command_queue queue;
static void *buffer;
static cl_mem in, middle, out;
static int data[COUNT];

static cl_version revision(void) {
  static cl_name_version all[256];
  CHECK(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof all, all, NULL));
  for (int i = 0; i < 256; i++) {
    if (strcmp(all[i].name, "cl_khr_command_buffer") == 0) return all[i].version;
  }
  exit(7);
}

static void begin(cl_command_queue_properties properties) {
  queue = new_queue(properties);
  cl_int error;
  void *(*create)() = clGetExtensionFunctionAddressForPlatform(platform, "clCreateCommandBufferKHR");
  buffer = create(1, &queue, NULL, &error);
  CHECK(error);
}

static cl_uint record_launch(cl_kernel kernel, size_t items, cl_uint wait_count, const cl_uint *waits) {
  cl_uint point;
  CHECK(EXTENSION(clCommandNDRangeKernelKHR)(buffer, NO_QUEUE, NULL, kernel, 1, NULL, &items, NULL, wait_count,
                                             wait_count ? waits : NULL, &point, NULL));
  return point;
}

static void finalize(void) { CHECK(EXTENSION(clFinalizeCommandBufferKHR)(buffer)); }

static void replay(cl_event *event) { CHECK(EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, buffer, 0, NULL, event)); }

/// A driver may call the buffer pending for a moment after its replay has finished.
static void finish(void) {
  enum { STATE = 0x1297, PENDING = 2 };
  CHECK(clFinish(queue));
  cl_uint state = PENDING;
  for (; state == PENDING; usleep(1000)) {
    CHECK(EXTENSION(clGetCommandBufferInfoKHR)(buffer, STATE, sizeof state, &state, NULL));
  }
}

static void expect_result(int value) {
  CHECK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, BYTES, data, 0, NULL, NULL));
  if (!racing && data[COUNT - 1] != value) exit(8);
}

/// Another queue reads what each replay wrote. The kernel's arguments change after it has been recorded.
static void across_queues(void) {
  begin(0);
  cl_command_queue download = new_queue(0);
  cl_kernel kernel = new_add_kernel(in, out, 1);
  record_launch(kernel, COUNT, 0, NULL);
  finalize();
  // PoCL 3.1 crashes on this.
  if (has_properties) CHECK(clSetKernelArg(kernel, 1, sizeof middle, &middle));
  for (int i = 0; i < REPLAYS; i++) {
    cl_event ran;
    replay(&ran);
    CHECK(clFlush(queue));
    CHECK(clEnqueueReadBuffer(download, out, CL_TRUE, 0, BYTES, data, !racing, racing ? NULL : &ran, NULL));
    finish();
    CHECK(clReleaseEvent(ran));
  }
}

static void chain(bool by_barrier) {
  begin(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_uint filled, added;
  RECORD(clCommandFillBufferKHR, in, &(int){40}, sizeof(int), 0L, (size_t)BYTES, 0, NULL, &filled, NULL);
  added = record_launch(new_add_kernel(in, middle, 2), COUNT, 1, &filled);
  if (by_barrier && !racing) RECORD(clCommandBarrierWithWaitListKHR, ANY_TIME);
  bool waits = !by_barrier && !racing;
  RECORD(clCommandCopyBufferKHR, middle, out, 0L, 0L, (size_t)BYTES, (int)waits, waits ? &added : NULL, NULL, NULL);
  finalize();
  for (int i = 0; i < REPLAYS; i++) replay(NULL), finish();
  expect_result(42);
}

static void sync_points(void) { chain(false); }
static void barrier(void) { chain(true); }

static void transfers(void) {
  begin(0);
  cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 4};
  cl_mem first = clCreateImage(context, 0, &format, &shape, NULL, NULL);
  cl_mem second = clCreateImage(context, 0, &format, &shape, NULL, NULL);
  size_t corner[] = {0, 0, 0}, pixels[] = {8, 4, 1}, rows[] = {16, 2, 1};
  RECORD(clCommandFillBufferKHR, in, &(int){7}, sizeof(int), 64L, 512L, ANY_TIME);
  RECORD(clCommandCopyBufferKHR, in, middle, 64L, 128L, 256L, ANY_TIME);
  RECORD(clCommandCopyBufferRectKHR, in, middle, corner, corner, rows, 64L, 0L, 32L, 0L, ANY_TIME);
  RECORD(clCommandFillImageKHR, first, (cl_uint[4]){0}, corner, pixels, ANY_TIME);
  RECORD(clCommandCopyBufferToImageKHR, in, first, 16L, corner, pixels, ANY_TIME);
  RECORD(clCommandCopyImageKHR, first, second, corner, corner, pixels, ANY_TIME);
  RECORD(clCommandCopyImageToBufferKHR, second, out, corner, pixels, 32L, ANY_TIME);
  finalize();
  replay(NULL);
  finish();
}

/// Prints the END that the program sees.
static void timed(void) {
  begin(CL_QUEUE_PROFILING_ENABLE);
  record_launch(new_add_kernel(in, out, 1), COUNT, 0, NULL);
  // Too early, and so refused.
  if (!EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, buffer, 0, NULL, NULL)) exit(8);
  record_launch(new_add_kernel(out, middle, 1), COUNT, 0, NULL);
  finalize();
  cl_event start = clCreateUserEvent(context, NULL), before, ran;
  CHECK(clEnqueueWriteBuffer(queue, in, CL_FALSE, 0, BYTES, data, 1, &start, &before));
  replay(&ran);
  CHECK(clSetUserEventStatus(start, CL_COMPLETE));
  finish();
  printf("%lu %lu\n", stamp_of(ran, CL_PROFILING_COMMAND_START), stamp_of(ran, CL_PROFILING_COMMAND_END));
}

int main(int count, char **arguments) {
  open_device();
  // With that variable, `extensions-layer.c` gives PoCL 3.1 a false revision.
  has_properties = revision() >= CL_MAKE_VERSION(0, 9, 5) && !getenv("LATER_REVISION");
  racing = count > 2;
  in = new_buffer(0, BYTES), middle = new_buffer(0, BYTES), out = new_buffer(0, BYTES);
#define CHOICE(name) \
  if (strcmp(arguments[1], #name) == 0) name()
  CHOICE(across_queues);
  CHOICE(sync_points);
  CHOICE(barrier);
  CHOICE(transfers);
  CHOICE(timed);
  CHECK(EXTENSION(clReleaseCommandBufferKHR)(buffer));
}
