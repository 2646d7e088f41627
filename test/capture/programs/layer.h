// What every test layer needs. The layer defines `fill_table`, which puts its own functions into `table`.
#pragma once
#include "common.h"

#include <CL/cl_layer.h>

static const cl_icd_dispatch *below;
static cl_icd_dispatch table;
static void fill_table(void);

#define WAITS cl_uint count, const cl_event *waits, cl_event *event

cl_int clGetLayerInfo(cl_layer_info name, size_t size, void *value, size_t *size_out) {
  if (name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  if (value && size) *(cl_layer_api_version *)value = CL_LAYER_API_VERSION_100;
  if (size_out) *size_out = sizeof(cl_layer_api_version);
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *count_out, const cl_icd_dispatch **out) {
  (void)count;
  below = target;
  fill_table();
  *count_out = sizeof table / sizeof(void *);
  *out = &table;
  return CL_SUCCESS;
}
