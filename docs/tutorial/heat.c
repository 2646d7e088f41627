// Heat spreads through an insulated plate, from a heater to a probe. -DFUSED does each step in one launch.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SIDE = 256, STEPS = 1000 };

static const char *source =
    "#define AT(x, y) ((y) * SIDE + (x))\n"
    "#define HEATER AT(100, 100)\n"
    "#define PROBE AT(110, 104)\n"
    "float diffused(global const float *t, int i) {\n"
    "  return t[i] + 0.2f * (t[i - 1] + t[i + 1] + t[i - SIDE] + t[i + SIDE] - 4 * t[i]);\n"
    "}\n"
    "kernel void diffuse(global const float *now, global float *next) {\n"
    "  int x = get_global_id(0), y = get_global_id(1);\n"
    "  if (min(x, y) > 0 && max(x, y) < SIDE - 1) next[AT(x, y)] = diffused(now, AT(x, y));\n"
    "}\n"
    "kernel void insulate(global float *next, int first, int along, int inward) {\n"
    "  int i = first + along * get_global_id(0);\n"
    "  next[i] = next[i + inward];\n"
    "}\n"
    "kernel void heat(global float *next) { next[HEATER] += 1; }\n"
    "kernel void probe(global const float *next, global float *log, int step) { log[step] = next[PROBE]; }\n"
    "kernel void whole_step(global const float *now, global float *next, global float *log, int step) {\n"
    "  int x = get_global_id(0), y = get_global_id(1), i = AT(x, y);\n"
    "  next[i] = diffused(now, AT(clamp(x, 1, SIDE - 2), clamp(y, 1, SIDE - 2))) + (i == HEATER);\n"
    "  if (i == PROBE) log[step] = next[i];\n"
    "}\n";

static void ok(cl_int error) {
  if (error != CL_SUCCESS) fprintf(stderr, "OpenCL error %d\n", error), exit(1);
}

#define SET(kernel, index, value) ok(clSetKernelArg(kernel, index, sizeof value, &value))
#define LAUNCH(kernel, size) ok(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, size, NULL, 0, NULL, NULL))

/// The first GPU, or else the first device of any kind.
static cl_device_id find_device(void) {
  cl_platform_id platforms[8];
  cl_device_id device;
  cl_uint count;
  ok(clGetPlatformIDs(8, platforms, &count));
  for (cl_uint i = 0; i < count && i < 8; i++) {
    if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU, 1, &device, NULL) == CL_SUCCESS) return device;
  }
  ok(clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  return device;
}

static double now_ms(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

int main(void) {
  cl_device_id device = find_device();
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  char options[32];
  snprintf(options, sizeof options, "-DSIDE=%d", SIDE);
  ok(clBuildProgram(program, 1, &device, options, NULL, NULL));
#ifdef FUSED
  cl_kernel whole_step = clCreateKernel(program, "whole_step", NULL);
#else
  const size_t edge[] = {SIDE, 1}, point[] = {1, 1};
  // Each edge's first cell, the step along it, and the step inward.
  const int edges[][3] = {{0, 1, SIDE}, {SIDE * (SIDE - 1), 1, -SIDE}, {0, SIDE, 1}, {SIDE - 1, SIDE, -1}};
  cl_kernel diffuse = clCreateKernel(program, "diffuse", NULL), insulate = clCreateKernel(program, "insulate", NULL);
  cl_kernel heat = clCreateKernel(program, "heat", NULL), probe = clCreateKernel(program, "probe", NULL);
#endif
  const size_t plate[] = {SIDE, SIDE};
  static float cold[SIDE * SIDE], temperatures[STEPS];
  cl_mem plates[2], log = clCreateBuffer(context, 0, sizeof temperatures, NULL, NULL);
  for (int i = 0; i < 2; i++) plates[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof cold, cold, NULL);

  double start = now_ms();
  for (int step = 0; step < STEPS; step++) {
    cl_mem now = plates[step % 2], next = plates[1 - step % 2];
#ifdef FUSED
    SET(whole_step, 0, now), SET(whole_step, 1, next), SET(whole_step, 2, log), SET(whole_step, 3, step);
    LAUNCH(whole_step, plate);
#else
    SET(diffuse, 0, now), SET(diffuse, 1, next);
    LAUNCH(diffuse, plate);
    SET(insulate, 0, next);
    for (int side = 0; side < 4; side++) {
      for (int i = 0; i < 3; i++) SET(insulate, 1 + i, edges[side][i]);
      LAUNCH(insulate, edge);
    }
    SET(heat, 0, next);
    LAUNCH(heat, point);
    SET(probe, 0, next), SET(probe, 1, log), SET(probe, 2, step);
    LAUNCH(probe, point);
#endif
  }
  ok(clEnqueueReadBuffer(queue, log, CL_TRUE, 0, sizeof temperatures, temperatures, 0, NULL, NULL));
  printf("%d steps in %.1f ms; the probe reads %.4f\n", STEPS, now_ms() - start, temperatures[STEPS - 1]);
}
