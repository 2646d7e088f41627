// Reaches OpenCL through the C++ bindings, from two lines.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>

namespace app {
template <typename T> __attribute__((noinline)) int upload(std::vector<T> &values) {
  cl::Context context(CL_DEVICE_TYPE_ALL);
  cl::CommandQueue queue(context);
  cl::Buffer buffer(context, CL_MEM_READ_WRITE, values.size() * sizeof(T));
  int errors = 0;
  for (int round = 0; round < 2; round++) {
    errors |= queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, 4, values.data()); // SITE
    errors |= queue.enqueueWriteBuffer(buffer, CL_TRUE, 4, 4, values.data());
  }
  return errors;
}
} // namespace app

int main() {
  std::vector<int> values(16);
  return app::upload(values);
}
