// Uses `cl_intel_unified_shared_memory` as a SYCL runtime does. The first argument chooses how, and a second one takes
// the ordering out. It ends with 8 if a result is wrong.
#include "common.h"

#include <CL/cl_ext.h>

enum { COUNT = 1024, BYTES = COUNT * sizeof(int) };

#define EXTENSION(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(platform, #name))

static bool racing;
static int *on_device, *on_host, *shared;
static int pageable[COUNT];

static cl_kernel new_kernel(const char *name) {
  const char *source = "typedef struct { long amount; ulong address; } Captured;"
                       "kernel void add(global const int *in, global int *out) {"
                       "  out[get_global_id(0)] = in[get_global_id(0)] + 1; }"
                       "kernel void set(Captured captured) {"
                       "  ((global int *)captured.address)[get_global_id(0)] = captured.amount; }";
  cl_kernel kernel = clCreateKernel(build(source, ""), name, NULL);
  cl_bool allowed = CL_TRUE;
  CHECK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, sizeof allowed, &allowed));
  return kernel;
}

static void launch(cl_command_queue queue, cl_kernel kernel, cl_event *after, cl_event *event) {
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNT}, NULL, after != NULL, after, event));
}

static cl_kernel adding(const int *in, int *out) {
  cl_kernel kernel = new_kernel("add");
  CHECK(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 0, in));
  CHECK(EXTENSION(clSetKernelArgMemPointerINTEL)(kernel, 1, out));
  return kernel;
}

static void every_command(void) {
  cl_command_queue queue = new_queue(0);
  clEnqueueMemcpyINTEL_fn copy = EXTENSION(clEnqueueMemcpyINTEL);
  CHECK(EXTENSION(clEnqueueMemFillINTEL)(queue, on_device, &(int){41}, sizeof(int), BYTES, 0, NULL, NULL));
  CHECK(copy(queue, CL_FALSE, on_device, pageable, 100, 0, NULL, NULL));
  CHECK(copy(queue, CL_FALSE, on_device + 32, on_host, 200, 0, NULL, NULL));
  CHECK(EXTENSION(clEnqueueMigrateMemINTEL)(queue, shared, BYTES, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL, NULL));
  launch(queue, adding(on_device, shared), NULL, NULL);
  CHECK(copy(queue, CL_FALSE, on_device, shared, BYTES, 0, NULL, NULL));
  CHECK(copy(queue, CL_TRUE, on_host, on_device, BYTES, 0, NULL, NULL));
  if (on_host[COUNT - 1] != 42) exit(8);
  size_t size;
  CHECK(EXTENSION(clGetMemAllocInfoINTEL)(context, on_device, CL_MEM_ALLOC_SIZE_INTEL, sizeof size, &size, NULL));
}

/// The prefetch waits for nothing, which is no race.
static void upload_then_kernel(void) {
  cl_command_queue queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_kernel kernel = adding(on_device, shared);
  cl_event sent;
  CHECK(EXTENSION(clEnqueueMigrateMemINTEL)(queue, shared, BYTES, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL, NULL));
  CHECK(EXTENSION(clEnqueueMemcpyINTEL)(queue, CL_FALSE, on_device, pageable, BYTES, 0, NULL, &sent));
  launch(queue, kernel, racing ? NULL : &sent, NULL);
  CHECK(clFinish(queue) || clReleaseEvent(sent));
}

static void download_after(cl_kernel kernel) {
  cl_command_queue queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event ran;
  launch(queue, kernel, NULL, &ran);
  CHECK(EXTENSION(clEnqueueMemcpyINTEL)(queue, CL_TRUE, pageable, on_device, BYTES, !racing, racing ? NULL : &ran, NULL));
  CHECK(clFinish(queue) || clReleaseEvent(ran));
}

static void pointer_in_structure(void) {
  cl_kernel kernel = new_kernel("set");
  CHECK(clSetKernelArg(kernel, 0, 16, (cl_ulong[]){42, (cl_ulong)on_device}));
  download_after(kernel);
}

static void listed_pointer(void) {
  cl_kernel kernel = adding(on_host, shared);
  CHECK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, sizeof on_device, &on_device));
  download_after(kernel);
}

/// Only the blocking free orders the two copies.
static void blocking_free(void) {
  cl_command_queue first = new_queue(0), second = new_queue(0);
  CHECK(EXTENSION(clEnqueueMemcpyINTEL)(first, CL_FALSE, pageable, on_device, BYTES, 0, NULL, NULL) || clFlush(first));
  if (!racing) CHECK(EXTENSION(clMemBlockingFreeINTEL)(context, on_device));
  if (!racing) on_device = NULL;
  CHECK(EXTENSION(clEnqueueMemcpyINTEL)(second, CL_TRUE, shared, pageable, BYTES, 0, NULL, NULL));
  CHECK(clFinish(first));
}

int main(int count, char **arguments) {
  open_device();
  racing = count > 2;
  on_device = EXTENSION(clDeviceMemAllocINTEL)(context, device, NULL, BYTES, 0, NULL);
  on_host = EXTENSION(clHostMemAllocINTEL)(context, NULL, BYTES, 0, NULL);
  shared = EXTENSION(clSharedMemAllocINTEL)(context, device, NULL, BYTES, 0, NULL);
#define CHOICE(name) \
  if (strcmp(arguments[1], #name) == 0) name()
  CHOICE(every_command);
  CHOICE(upload_then_kernel);
  CHOICE(pointer_in_structure);
  CHOICE(listed_pointer);
  CHOICE(blocking_free);
  if (on_device) CHECK(EXTENSION(clMemFreeINTEL)(context, on_device));
  CHECK(EXTENSION(clMemFreeINTEL)(context, on_host) || EXTENSION(clMemFreeINTEL)(context, shared));
}
