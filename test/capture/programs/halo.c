// Diffusion along a strip that MPI ranks share, with an exchange of edge cells after each step.
// Usage: halo STEPS [SLOW_RANK [DYING_RANK]]
// The slow rank's `relax` does twelve times the arithmetic. The dying rank is killed halfway.
#include "common.h"

#include <mpi.h>
#include <signal.h>

enum { CELLS = 4096 };

static const char *source =
    "kernel void relax(global const float *from, global float *to, int rounds) {"
    "  size_t i = get_global_id(0) + 1;"
    "  float value = from[i];"
    "  for (int round = 0; round < rounds; round++) value = 0.5f * value + 0.25f * (from[i - 1] + from[i + 1]);"
    "  to[i] = value; }"
    "kernel void cool(global const float *from, global float *to) {"
    "  to[get_global_id(0) + 1] = 0.999f * from[get_global_id(0) + 1]; }";

static cl_kernel new_kernel(cl_program program, const char *name, cl_mem from, cl_mem to) {
  cl_kernel kernel = clCreateKernel(program, name, NULL);
  CHECK(clSetKernelArg(kernel, 0, sizeof from, &from));
  CHECK(clSetKernelArg(kernel, 1, sizeof to, &to));
  return kernel;
}

int main(int count, char **arguments) {
  MPI_Init(&count, &arguments);
  int rank, ranks, steps = atoi(arguments[1]);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int rounds = count > 2 && rank == atoi(arguments[2]) ? 24000 : 2000, dying = count > 3 ? atoi(arguments[3]) : -1;
  int left = (rank + ranks - 1) % ranks, right = (rank + 1) % ranks;

  open_device();
  cl_command_queue queue = new_queue(0);
  cl_mem cells = new_buffer(0, (CELLS + 2) * 4), relaxed = new_buffer(0, (CELLS + 2) * 4);
  cl_program program = build(source, NULL);
  cl_kernel relax = new_kernel(program, "relax", cells, relaxed), cool = new_kernel(program, "cool", relaxed, cells);
  CHECK(clSetKernelArg(relax, 2, sizeof rounds, &rounds));
  CHECK(clEnqueueFillBuffer(queue, cells, &(float){rank + 1}, 4, 0, (CELLS + 2) * 4, 0, NULL, NULL));

  float own[2], halo[2];
  for (int step = 0; step < steps; step++) {
    CHECK(clEnqueueNDRangeKernel(queue, relax, 1, NULL, &(size_t){CELLS}, &(size_t){64}, 0, NULL, NULL));
    CHECK(clEnqueueNDRangeKernel(queue, cool, 1, NULL, &(size_t){CELLS}, NULL, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(queue, cells, CL_FALSE, 4, 4, &own[0], 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(queue, cells, CL_TRUE, CELLS * 4, 4, &own[1], 0, NULL, NULL));
    if (rank == dying && step == steps / 2) raise(SIGKILL);
    MPI_Sendrecv(&own[0], 1, MPI_FLOAT, left, 0, &halo[1], 1, MPI_FLOAT, right, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(&own[1], 1, MPI_FLOAT, right, 1, &halo[0], 1, MPI_FLOAT, left, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(clEnqueueWriteBuffer(queue, cells, CL_FALSE, 0, 4, &halo[0], 0, NULL, NULL));
    CHECK(clEnqueueWriteBuffer(queue, cells, CL_FALSE, (CELLS + 1) * 4, 4, &halo[1], 0, NULL, NULL));
  }
  CHECK(clFinish(queue));
  return MPI_Finalize();
}
