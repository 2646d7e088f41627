// Uploads, blurs and downloads one frame after another. -DPINNED takes the tutorial's first fix.
#include "filter.h"

int main(void) {
  set_up();
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_mem in = clCreateBuffer(context, CL_MEM_READ_ONLY, BYTES, NULL, NULL);
  cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, BYTES, NULL, NULL);
#ifdef PINNED
  float *frames = pinned(queue, FRAMES * BYTES), *results = pinned(queue, FRAMES * BYTES);
#else
  float *frames = malloc(FRAMES * BYTES), *results = malloc(FRAMES * BYTES);
#endif
  make_frames(frames, results);
  set_arguments(in, out);

  double start = now_ms();
  for (int i = 0; i < FRAMES; i++) {
    ok(clEnqueueWriteBuffer(queue, in, CL_TRUE, 0, BYTES, frames + i * PIXELS, 0, NULL, NULL));
    ok(clEnqueueNDRangeKernel(queue, blur, 2, NULL, size, NULL, 0, NULL, NULL));
    ok(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, BYTES, results + i * PIXELS, 0, NULL, NULL));
  }
  return report(frames, results, now_ms() - start);
}
