// Releases each sort of object. With an argument it then uses them; without, it makes only the releases that are early
// and legal.
#include "common.h"

static const char *source = "kernel void look(read_only image2d_t from, sampler_t how, global float4 *to) {"
                            "  *to = read_imagef(from, how, (int2)(0, 0)); }";

int main(int count, char **arguments) {
  bool late = count > 1;
  open_device();
  cl_command_queue queue = new_queue(0);
  cl_program program = build(source, "");
  cl_kernel kernel = clCreateKernel(program, "look", NULL);
  cl_sampler sampler = clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, NULL);
  cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
  cl_mem image = clCreateImage2D(context, CL_MEM_READ_ONLY, &format, 4, 4, 0, NULL, NULL), buffer = new_buffer(0, 16);
  void *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
  clSVMFree(context, shared);
  if (late) clSVMFree(context, shared);

  // Its kernel keeps the program alive, and the queue its context.
  CHECK(clReleaseProgram(program) || clReleaseContext(context));

  CHECK(clRetainKernel(kernel) || clReleaseKernel(kernel) || clRetainSampler(sampler) || clReleaseSampler(sampler));
  CHECK(clSetKernelArg(kernel, 0, sizeof image, &image) || clSetKernelArg(kernel, 1, sizeof sampler, &sampler));
  CHECK(clSetKernelArg(kernel, 2, sizeof buffer, &buffer));
  if (late) clReleaseSampler(sampler);
  cl_event ran;
  CHECK(clEnqueueTask(queue, kernel, 0, NULL, &ran));

  // The command keeps what it needs, and its event the queue.
  CHECK(clReleaseKernel(kernel) || clReleaseMemObject(image) || clReleaseMemObject(buffer));
  CHECK(clReleaseCommandQueue(queue));
  CHECK(clWaitForEvents(1, &ran));
  if (!late) return clReleaseSampler(sampler) || clReleaseEvent(ran);

  // Not reported: the event still keeps the queue alive.
  clFinish(queue);
  clReleaseEvent(ran);
  clWaitForEvents(1, &ran);
  clReleaseMemObject(buffer);
  clSetKernelArg(kernel, 2, sizeof image, NULL);
  clFlush(queue);
  clRetainProgram(program);
  clReleaseProgram(program);
  clReleaseEvent(clCreateUserEvent(context, NULL));
  return 0;
}
