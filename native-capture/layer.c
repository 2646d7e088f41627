// What an ICD loader calls when it loads this library as an OpenCL layer.
#include "recorder.h"

/// Several times the size of OpenCL 3.0's dispatch table.
enum { MOST_SLOTS = 1024, MOST_LOADERS = 8 };

EXPORT cl_int clGetLayerInfo(cl_uint name, size_t size, void *value, size_t *size_out) {
  cl_uint version = CL_LAYER_API_VERSION_100;
  return name == CL_LAYER_API_VERSION ? answer(&version, sizeof version, size, value, size_out) : CL_INVALID_VALUE;
}

static cl_int start_layer(void *loader_code, cl_uint count, void *const *below, cl_uint *count_out,
                          void *const **table_out) {
  // Static, since a loader may keep the table or copy it, and a leak checker would report one that it dropped.
  static void *tables[MOST_LOADERS][MOST_SLOTS];
  static unsigned taken;
  unsigned index = __atomic_fetch_add(&taken, 1, __ATOMIC_RELAXED);
  if (count > MOST_SLOTS || index >= MOST_LOADERS) return CL_OUT_OF_HOST_MEMORY;
  memcpy(tables[index], below, count * sizeof *below);
  adopt_as_layer(loader_code, below, tables[index], count);
  *count_out = count;
  *table_out = tables[index];
  return CL_SUCCESS;
}

EXPORT cl_int clInitLayer(cl_uint count, void *const *below, cl_uint *count_out, void *const **table_out) {
  return start_layer(__builtin_return_address(0), count, below, count_out, table_out);
}

EXPORT cl_int clInitLayerWithProperties(cl_uint count, void *const *below, cl_uint *count_out, void *const **table_out,
                                        const cl_properties *properties) {
  (void)properties;
  return start_layer(__builtin_return_address(0), count, below, count_out, table_out);
}

/// Required beside `clInitLayerWithProperties`. The library stays loaded, and its stream needs no closing.
EXPORT cl_int clDeinitLayer(void) { return CL_SUCCESS; }
