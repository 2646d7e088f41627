// The little of OpenCL's binary interface that the recorder needs, so that it builds without OpenCL headers.
#pragma once
#include <stddef.h>
#include <stdint.h>

typedef int32_t cl_int;
typedef uint32_t cl_uint, cl_bool;
typedef uint64_t cl_bitfield, cl_properties;
/// Any OpenCL object.
typedef void *handle;
typedef void (*event_callback)(handle event, cl_int status, void *data);
typedef void (*destructor_callback)(handle memory, void *data);

struct image_description {
  cl_uint type;
  size_t width, height, depth, array_size, row_pitch, slice_pitch;
  cl_uint mip_levels, samples;
  handle parent;
};

enum {
  CL_SUCCESS = 0,
  CL_OUT_OF_HOST_MEMORY = -6,
  CL_PROFILING_INFO_NOT_AVAILABLE = -7,
  CL_INVALID_VALUE = -30,
  CL_INVALID_BUILD_OPTIONS = -43,
  CL_INVALID_OPERATION = -59,
  CL_INVALID_COMPILER_OPTIONS = -66,

  CL_COMPLETE = 0,
  CL_QUEUED = 3,

  CL_PLATFORM_NAME = 0x0902,

  CL_DEVICE_TYPE_CPU = 2,
  CL_DEVICE_TYPE_GPU = 4,
  CL_DEVICE_TYPE_ACCELERATOR = 8,
  CL_DEVICE_TYPE = 0x1000,
  CL_DEVICE_NAME = 0x102B,
  CL_DEVICE_VENDOR = 0x102C,
  CL_DRIVER_VERSION = 0x102D,
  CL_DEVICE_VERSION = 0x102F,
  CL_DEVICE_PLATFORM = 0x1031,
  CL_DEVICE_HOST_UNIFIED_MEMORY = 0x1035,
  CL_DEVICE_PARENT_DEVICE = 0x1042,
  CL_DEVICE_UUID_KHR = 0x106A,

  CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE = 1,
  CL_QUEUE_PROFILING_ENABLE = 2,
  CL_QUEUE_ON_DEVICE = 4,
  CL_QUEUE_PROPERTIES = 0x1093,
  CL_QUEUE_PROPERTIES_ARRAY = 0x1098,

  CL_MEM_OBJECT_IMAGE2D = 0x10F1,
  CL_MEM_OBJECT_IMAGE3D = 0x10F2,
  CL_MEM_OBJECT_IMAGE2D_ARRAY = 0x10F3,
  CL_MEM_OBJECT_IMAGE1D_ARRAY = 0x10F5,
  CL_IMAGE_ELEMENT_SIZE = 0x1111,

  CL_PROGRAM_BUILD_OPTIONS = 0x1182,
  CL_KERNEL_FUNCTION_NAME = 0x1190,
  CL_KERNEL_NUM_ARGS = 0x1191,
  CL_KERNEL_ARG_ADDRESS_QUALIFIER = 0x1196,
  CL_KERNEL_ARG_ACCESS_QUALIFIER = 0x1197,
  CL_KERNEL_ARG_TYPE_NAME = 0x1198,
  CL_KERNEL_ARG_TYPE_QUALIFIER = 0x1199,
  CL_KERNEL_ARG_NAME = 0x119A,
  CL_KERNEL_EXEC_INFO_SVM_PTRS = 0x11B6,

  CL_EVENT_COMMAND_QUEUE = 0x11D0,
  CL_EVENT_REFERENCE_COUNT = 0x11D2,
  CL_EVENT_COMMAND_EXECUTION_STATUS = 0x11D3,
  CL_BUFFER_CREATE_TYPE_REGION = 0x1220,
  /// SUBMIT, START, END and COMPLETE follow it.
  CL_PROFILING_COMMAND_QUEUED = 0x1280,

  CL_LAYER_API_VERSION = 0x4240,
  CL_LAYER_API_VERSION_100 = 100,
};

#define CL_DEVICE_TYPE_ALL 0xFFFFFFFFu
