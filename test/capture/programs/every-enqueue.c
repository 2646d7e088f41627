// Makes each enqueue of core OpenCL once, on one in-order queue. Prints those that the device lacks.
#include "common.h"

#define NONE 0, NULL, NULL

static cl_command_queue queue;
static char host[4096];
static const size_t corner[3] = {0, 0, 0}, inset[3] = {2, 1, 0}, area[3] = {4, 3, 1};

static void use_buffers(cl_mem first, cl_mem second) {
  cl_int error;
  CHECK(clEnqueueWriteBuffer(queue, first, CL_FALSE, 16, 100, host, NONE));
  CHECK(clEnqueueReadBuffer(queue, first, CL_TRUE, 32, 200, host, NONE));
  CHECK(clEnqueueCopyBuffer(queue, first, second, 8, 24, 300, NONE));
  CHECK(clEnqueueFillBuffer(queue, second, "abc", 4, 40, 400, NONE));
  CHECK(clEnqueueWriteBufferRect(queue, first, CL_FALSE, inset, corner, area, 64, 0, 8, 0, host, NONE));
  CHECK(clEnqueueReadBufferRect(queue, first, CL_TRUE, inset, corner, area, 32, 0, 8, 0, host, NONE));
  CHECK(clEnqueueCopyBufferRect(queue, first, second, inset, corner, area, 16, 0, 128, 0, NONE));
  void *mapped = clEnqueueMapBuffer(queue, second, CL_FALSE, CL_MAP_READ, 64, 500, NONE, &error);
  CHECK(error);
  CHECK(clEnqueueUnmapMemObject(queue, second, mapped, NONE));
  CHECK(clEnqueueMigrateMemObjects(queue, 2, (cl_mem[]){first, second}, 0, NONE));
}

static void use_images(cl_mem buffer) {
  cl_int error;
  cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 16, .image_height = 8};
  cl_mem first = clCreateImage(context, 0, &format, &description, NULL, NULL);
  cl_mem second = clCreateImage2D(context, 0, &format, 8, 8, 0, NULL, NULL);
  CHECK(clEnqueueWriteImage(queue, first, CL_FALSE, inset, area, 0, 0, host, NONE));
  CHECK(clEnqueueReadImage(queue, first, CL_TRUE, inset, area, 0, 0, host, NONE));
  CHECK(clEnqueueFillImage(queue, second, (cl_uint[]){1, 2, 3, 4}, corner, area, NONE));
  CHECK(clEnqueueCopyImage(queue, first, second, inset, corner, area, NONE));
  CHECK(clEnqueueCopyImageToBuffer(queue, first, buffer, inset, area, 128, NONE));
  CHECK(clEnqueueCopyBufferToImage(queue, buffer, second, 256, corner, area, NONE));
  void *mapped = clEnqueueMapImage(queue, first, CL_TRUE, CL_MAP_WRITE, inset, area, &(size_t){0}, NULL, NONE, &error);
  CHECK(error);
  CHECK(clEnqueueUnmapMemObject(queue, first, mapped, NONE));
}

static void use_shared_memory(cl_kernel kernel) {
  char *first = clSVMAlloc(context, CL_MEM_READ_WRITE, 1024, 0);
  char *second = clSVMAlloc(context, CL_MEM_READ_WRITE, 2048, 0);
  CHECK(clEnqueueSVMMemFill(queue, first, "abc", 4, 512, NONE));
  CHECK(clEnqueueSVMMemcpy(queue, CL_FALSE, second + 8, first + 4, 256, NONE));
  CHECK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, second, 128, NONE));
  CHECK(clEnqueueSVMUnmap(queue, second, NONE));
  CHECK(clEnqueueSVMMigrateMem(queue, 2, (const void *[]){first, second}, (size_t[]){64, 0}, 0, NONE));
  CHECK(clSetKernelArgSVMPointer(kernel, 0, first));
  CHECK(clSetKernelArgSVMPointer(kernel, 1, second));
  CHECK(clEnqueueTask(queue, kernel, NONE));
  CHECK(clEnqueueSVMFree(queue, 1, (void *[]){first}, NULL, NULL, NONE));
  CHECK(clFinish(queue));
  clSVMFree(context, second);
}

static void nothing(void *data) { (void)data; }

int main(void) {
  open_device();
  queue = new_queue(0);
  cl_mem first = new_buffer(0, 4096), second = new_buffer(0, 8192);
  cl_mem part = clCreateSubBuffer(second, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){1024, 512}, NULL);
  cl_kernel kernel = new_add_kernel(first, part, 7);
  use_buffers(first, second);
  use_images(first);
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 2, (size_t[]){4, 0}, (size_t[]){8, 2}, (size_t[]){4, 1}, NONE));
  cl_device_exec_capabilities runs;
  CHECK(clGetDeviceInfo(device, CL_DEVICE_EXECUTION_CAPABILITIES, sizeof runs, &runs, NULL));
  if (runs & CL_EXEC_NATIVE_KERNEL) CHECK(clEnqueueNativeKernel(queue, nothing, NULL, 0, 0, NULL, NULL, NONE));
  else puts("clEnqueueNativeKernel");
  use_shared_memory(kernel);
  cl_event marker;
  CHECK(clEnqueueMarker(queue, &marker));
  CHECK(clEnqueueMarkerWithWaitList(queue, 1, &marker, NULL));
  CHECK(clEnqueueBarrier(queue));
  CHECK(clEnqueueBarrierWithWaitList(queue, 1, &marker, NULL));
  CHECK(clFinish(queue));
  return clReleaseEvent(marker);
}
