// Asks a built program for its kernels' names and for the size of its binary.
#include "common.h"

int main(void) {
  open_device();
  cl_program program = build("kernel void nothing(void) {}", "");
  char names[64];
  size_t bytes;
  CHECK(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL));
  CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL));
  cl_command_queue queue = new_queue(0);
  CHECK(clEnqueueTask(queue, clCreateKernel(program, names, NULL), 0, NULL, NULL));
  CHECK(clFinish(queue));
  return bytes == 0;
}
