// What the tutorial's programs share: a box blur of 4K frames, its set-up, and a check of its result.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifndef RADIUS
#define RADIUS 10
#endif
enum { WIDTH = 3840, HEIGHT = 2160, PIXELS = WIDTH * HEIGHT, BYTES = PIXELS * sizeof(float), FRAMES = 12 };
static const size_t size[] = {WIDTH - 128, HEIGHT - 48}; // a margin for the box

static const char *source =
    "kernel void blur(global const float *in, global float *out) {\n"
    "  int at = get_global_id(1) * WIDTH + get_global_id(0);\n"
    "  float sum = 0;\n"
    "  for (int y = 0; y < SIDE; y++)\n"
    "    for (int x = 0; x < SIDE; x++) sum += in[at + y * WIDTH + x];\n"
    "  out[at] = sum / (SIDE * SIDE);\n"
    "}\n";

static cl_device_id device;
static cl_context context;
static cl_kernel blur;

static void ok(cl_int error) {
  if (error != CL_SUCCESS) fprintf(stderr, "OpenCL error %d\n", error), exit(1);
}

/// Takes the first GPU, or else the first device of any kind.
static void set_up(void) {
  cl_platform_id platforms[8];
  cl_uint count;
  ok(clGetPlatformIDs(8, platforms, &count));
  ok(clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  for (cl_uint i = 0; i < count && i < 8; i++) {
    if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU, 1, &device, NULL) == CL_SUCCESS) break;
  }
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  char options[64];
  snprintf(options, sizeof options, "-DWIDTH=%d -DSIDE=%d", WIDTH, 2 * RADIUS + 1);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  ok(clBuildProgram(program, 1, &device, options, NULL, NULL));
  blur = clCreateKernel(program, "blur", NULL);
}

static inline float *pinned(cl_command_queue queue, size_t bytes) {
  cl_int error;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, NULL);
  float *host = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &error);
  ok(error);
  return host;
}

static void set_arguments(cl_mem in, cl_mem out) {
  ok(clSetKernelArg(blur, 0, sizeof in, &in));
  ok(clSetKernelArg(blur, 1, sizeof out, &out));
}

static void make_frames(float *frames, float *results) {
  for (unsigned i = 0; i < FRAMES * PIXELS; i++) frames[i] = i * 2654435761u >> 24, results[i] = -1;
}

static double now_ms(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

/// Checks one pixel of every row against the host's own blur, and returns the exit status.
static int report(const float *frames, const float *results, double elapsed_ms) {
  int wrong = 0, side = 2 * RADIUS + 1;
  for (size_t row = 0; row < FRAMES * size[1]; row++) {
    size_t at = row / size[1] * PIXELS + row % size[1] * WIDTH + row % size[0];
    float sum = 0;
    for (int i = 0; i < side * side; i++) sum += frames[at + i / side * WIDTH + i % side];
    float error = results[at] - sum / (side * side);
    wrong += !(error * error < 1e-6f);
  }
  printf("%d frames in %.1f ms, %s\n", FRAMES, elapsed_ms, wrong ? "WRONG" : "correct");
  return wrong > 0;
}
