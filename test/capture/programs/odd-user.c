// Reads a buffer that another queue writes, with nothing to order the two. Looks an extension up, and with an argument
// calls it.
#include "common.h"

int main(int count, char **arguments) {
  (void)arguments;
  open_device();
  long (*add_ten)(int, long, int, long, int, long, int, long, int, long) =
      clGetExtensionFunctionAddressForPlatform(platform, "clEnqueueAddTenODD");
  if (count > 1) printf("%ld\n", add_ten(1, 2, 3, 4, 5, 6, 7, 8, 9, 1L << 40));
  static int sent[16], fetched[16];
  cl_command_queue first = new_queue(0), second = new_queue(0);
  cl_mem in = new_buffer(0, sizeof sent), out = new_buffer(0, sizeof sent);
  cl_kernel kernel = new_add_kernel(in, out, 1);
  CHECK(clEnqueueNDRangeKernel(first, kernel, 1, NULL, (size_t[]){16}, NULL, 0, NULL, NULL));
  CHECK(clEnqueueWriteBuffer(first, in, CL_FALSE, 0, sizeof sent, sent, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(second, in, CL_TRUE, 0, sizeof fetched, fetched, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(first, out, CL_TRUE, 0, sizeof fetched, fetched, 0, NULL, NULL));
}
