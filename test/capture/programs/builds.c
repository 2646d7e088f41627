// Builds one source twice, another by compiling and linking, and a third that does not compile.
#include "common.h"

int main(void) {
  usleep(100000);
  open_device();
  cl_command_queue queue = new_queue(0);
  cl_mem in = new_buffer(0, 4096), out = new_buffer(0, 1024);
  for (size_t i = 0, global = 256, local = 32; i < 2; i++) {
    CHECK(clEnqueueNDRangeKernel(queue, new_add_kernel(in, out, 1), 1, NULL, &global, i ? NULL : &local, 0, NULL, NULL));
  }
  CHECK(clFinish(queue));
  CHECK(clReleaseMemObject(in));

  const char *linked = "kernel void linked(global int *a) { a[0] = 1; }", *broken = "kernel void broken() { oops = 1; }";
  cl_program object = clCreateProgramWithSource(context, 1, &linked, NULL, NULL);
  CHECK(clCompileProgram(object, 0, NULL, "-DPART", 0, NULL, NULL, NULL, NULL));
  clLinkProgram(context, 0, NULL, NULL, 1, &object, NULL, NULL, NULL);
  clBuildProgram(clCreateProgramWithSource(context, 1, &broken, NULL, NULL), 0, NULL, NULL, NULL, NULL);
  usleep(100000);
  return 0;
}
