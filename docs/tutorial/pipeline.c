// Three queues and two pairs of buffers, so that three frames are under way at once. -DRACE leaves out one wait.
#include "filter.h"

int main(void) {
  set_up();
  cl_command_queue upload = clCreateCommandQueue(context, device, 0, NULL);
  cl_command_queue compute = clCreateCommandQueue(context, device, 0, NULL);
  cl_command_queue download = clCreateCommandQueue(context, device, 0, NULL);
  cl_mem in[2], out[2];
  for (int slot = 0; slot < 2; slot++) {
    in[slot] = clCreateBuffer(context, CL_MEM_READ_ONLY, BYTES, NULL, NULL);
    out[slot] = clCreateBuffer(context, CL_MEM_WRITE_ONLY, BYTES, NULL, NULL);
  }
  float *frames = pinned(upload, FRAMES * BYTES), *results = pinned(download, FRAMES * BYTES);
  make_frames(frames, results);

  cl_event sent[FRAMES], ran[FRAMES], fetched[FRAMES];
  double start = now_ms();
  for (int i = 0; i < FRAMES; i++) {
    int slot = i % 2, reused = i >= 2;
    cl_event *consumed = reused ? &ran[i - 2] : NULL;
    ok(clEnqueueWriteBuffer(upload, in[slot], CL_FALSE, 0, BYTES, frames + i * PIXELS, reused, consumed, &sent[i]));
    ok(clFlush(upload));

    cl_event waits[2] = {sent[i]};
    cl_uint count = 1;
#ifndef RACE
    if (reused) waits[count++] = fetched[i - 2];
#endif
    set_arguments(in[slot], out[slot]);
    ok(clEnqueueNDRangeKernel(compute, blur, 2, NULL, size, NULL, count, waits, &ran[i]));
    ok(clFlush(compute));

    ok(clEnqueueReadBuffer(download, out[slot], CL_FALSE, 0, BYTES, results + i * PIXELS, 1, &ran[i], &fetched[i]));
    ok(clFlush(download));
  }
  ok(clFinish(download));
  double elapsed_ms = now_ms() - start;
  for (int i = 0; i < FRAMES; i++) clReleaseEvent(sent[i]), clReleaseEvent(ran[i]), clReleaseEvent(fetched[i]);
  return report(frames, results, elapsed_ms);
}
