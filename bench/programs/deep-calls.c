// Sets a kernel argument from the bottom of a stack, and prints the thread's least CPU time a call, in nanoseconds.
// Usage: deep-calls FRAMES
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROUNDS = 40, CALLS = 20000 };

static double cpu_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

static __attribute__((noinline)) double below(int frames, cl_kernel kernel) {
  if (frames > 1) {
    volatile double result = below(frames - 1, kernel);
    return result;
  }
  double least = 1e18;
  for (int round = 0; round < ROUNDS; round++) {
    double start = cpu_ns();
    for (int i = 0; i < CALLS; i++) clSetKernelArg(kernel, 0, sizeof i, &i);
    double each = (cpu_ns() - start) / CALLS;
    if (each < least) least = each;
  }
  return least;
}

int main(int count, char **arguments) {
  const char *source = "kernel void k(int i) {}";
  cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  if (count < 2 || clBuildProgram(program, 0, NULL, NULL, NULL, NULL)) return 1;
  printf("%f\n", below(atoi(arguments[1]), clCreateKernel(program, "k", NULL)));
}
