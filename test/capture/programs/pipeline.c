// Uploads, computes and downloads chunks of pinned memory through two pairs of buffers.
//
// Usage: pipeline serial|overlap [RATIO [CHUNK_MIB [CHUNKS [ROUNDS]]]]
// `serial` uses one queue and `overlap` three. RATIO is a chunk's compute time over its time to go up and come back.
// ROUNDS replaces what the trial finds for that ratio, so that two runs do the same work.
#include "common.h"

enum { MOST_CHUNKS = 64, MOST_ROUNDS = 1 << 16 };

static const char *source = "kernel void scramble(global const uint *in, global uint *out, uint rounds) {"
                            "  uint x = in[get_global_id(0)];"
                            "  for (uint i = 0; i < rounds; i++) x = (x ^ x >> 7) * 1664525u + i;"
                            "  out[get_global_id(0)] = x; }";

static cl_kernel kernel;
static size_t items, bytes;

static cl_uint scramble(cl_uint x, cl_uint rounds) {
  for (cl_uint i = 0; i < rounds; i++) x = (x ^ x >> 7) * 1664525u + i;
  return x;
}

static void launch(cl_command_queue queue, cl_mem in, cl_mem out, cl_uint rounds, cl_uint count, const cl_event *waits,
                   cl_event *event) {
  CHECK(clSetKernelArg(kernel, 0, sizeof in, &in));
  CHECK(clSetKernelArg(kernel, 1, sizeof out, &out));
  CHECK(clSetKernelArg(kernel, 2, sizeof rounds, &rounds));
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, count, waits, event));
}

static cl_uint *pin(cl_command_queue queue, size_t size) {
  cl_int error;
  cl_mem buffer = new_buffer(CL_MEM_ALLOC_HOST_PTR, size);
  void *host = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, &error);
  CHECK(error);
  return host;
}

static double duration_of(cl_event event) {
  double duration = stamp_of(event, CL_PROFILING_COMMAND_END) - stamp_of(event, CL_PROFILING_COMMAND_START);
  CHECK(clReleaseEvent(event));
  return duration;
}

/// Times one chunk on this device with a guess, and returns a better one.
static cl_uint rounds_for(double ratio, cl_uint guess, cl_command_queue queue, cl_mem in, cl_mem out, cl_uint *input,
                          cl_uint *output) {
  cl_event sent, ran, fetched;
  CHECK(clEnqueueWriteBuffer(queue, in, CL_FALSE, 0, bytes, input, 0, NULL, &sent));
  launch(queue, in, out, guess, 0, NULL, &ran);
  CHECK(clEnqueueReadBuffer(queue, out, CL_FALSE, 0, bytes, output, 0, NULL, &fetched));
  CHECK(clFinish(queue));
  double rounds = ratio * (duration_of(sent) + duration_of(fetched)) / duration_of(ran) * guess;
  return rounds < 1 ? 1 : rounds < MOST_ROUNDS ? rounds : MOST_ROUNDS;
}

int main(int count, char **arguments) {
  bool overlap = count > 1 && strcmp(arguments[1], "overlap") == 0;
  double ratio = count > 2 ? atof(arguments[2]) : 1;
  int mebibytes = count > 3 ? atoi(arguments[3]) : 32, chunks = count > 4 ? atoi(arguments[4]) : 24;
  if (count < 2 || (!overlap && strcmp(arguments[1], "serial")) || !(ratio > 0 && ratio <= 100) || mebibytes < 1 ||
      mebibytes > 128 || chunks < 1 || chunks > MOST_CHUNKS) {
    return fputs("Usage: pipeline serial|overlap [RATIO<=100 [CHUNK_MIB<=128 [CHUNKS<=64]]]\n", stderr), 2;
  }
  bytes = (size_t)mebibytes << 20;
  items = bytes / sizeof(cl_uint);

  open_device();
  kernel = clCreateKernel(build(source, NULL), "scramble", NULL);
  cl_command_queue upload = new_queue(CL_QUEUE_PROFILING_ENABLE);
  cl_command_queue compute = overlap ? new_queue(0) : upload, download = overlap ? new_queue(0) : upload;
  cl_mem in[2] = {new_buffer(0, bytes), new_buffer(0, bytes)}, out[2] = {new_buffer(0, bytes), new_buffer(0, bytes)};
  cl_uint *input = pin(upload, bytes * chunks), *output = pin(upload, bytes * chunks);
  for (size_t i = 0; i < items * chunks; i++) input[i] = i, output[i] = 0;
  cl_uint rounds = 8;
  for (int slot = 0; slot < 2; slot++) rounds = rounds_for(ratio, rounds, upload, in[slot], out[slot], input, output);
  if (count > 5 && atoi(arguments[5]) > 0 && atoi(arguments[5]) <= MOST_ROUNDS) rounds = atoi(arguments[5]);

  cl_event sent[MOST_CHUNKS], ran[MOST_CHUNKS], fetched[MOST_CHUNKS];
  double start = seconds();
  for (int i = 0; i < chunks; i++) {
    int slot = i % 2, reused = i >= 2;
    CHECK(clEnqueueWriteBuffer(upload, in[slot], CL_FALSE, 0, bytes, input + i * items, reused,
                               reused ? &ran[i - 2] : NULL, &sent[i]));
    CHECK(clFlush(upload));
    cl_event waits[] = {sent[i], reused ? fetched[i - 2] : NULL};
    launch(compute, in[slot], out[slot], rounds, 1 + reused, waits, &ran[i]);
    CHECK(clFlush(compute));
    CHECK(clEnqueueReadBuffer(download, out[slot], CL_FALSE, 0, bytes, output + i * items, 1, &ran[i], &fetched[i]));
    CHECK(clFlush(download));
  }
  CHECK(clFinish(download));
  double elapsed = seconds() - start;
  for (int i = 0; i < chunks; i++) clReleaseEvent(sent[i]), clReleaseEvent(ran[i]), clReleaseEvent(fetched[i]);

  for (size_t i = 0; i < items * chunks; i += 100003) {
    if (output[i] != scramble(i, rounds)) return printf("wrong result at %zu\n", i), 1;
  }
  printf("%d chunks of %d MiB, %u rounds: correct in %.1f ms\n", chunks, mebibytes, rounds, elapsed * 1e3);
}
