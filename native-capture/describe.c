// What records need beyond a call's own arguments, mostly asked of the driver.
#include <stdio.h>

#include "recorder.h"

enum { TEXT_BYTES = 256, MOST_DEVICES = 64, MOST_PARAMETERS = 1024, PARAMETER_FIELDS = 5 };
typedef char text[TEXT_BYTES];

static char *trimmed(char *string) {
  for (size_t end = strlen(string); end && string[end - 1] == ' '; end--) string[end - 1] = 0;
  return string + strspn(string, " ");
}

static const char *device_text(handle device, cl_uint name, text into) {
  if (real.clGetDeviceInfo(device, name, TEXT_BYTES, into, NULL)) into[0] = 0;
  return trimmed(into);
}

/// Workloads make the same ids. Sub-devices share their card's clock, and so its identity.
static void identify(handle device, handle platform, const char *platform_name, bool is_gpu, char *id) {
  for (handle parent = NULL; !real.clGetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE, 8, &parent, NULL) && parent;) {
    device = parent;
  }
  uint8_t uuid[16];
  // A position differs between processes that are shown different GPUs. Several CPU devices may share one UUID.
  if (is_gpu && !real.clGetDeviceInfo(device, CL_DEVICE_UUID_KHR, sizeof uuid, uuid, NULL)) {
    id += sprintf(id, "uuid:");
    for (size_t i = 0; i < sizeof uuid; i++) id += sprintf(id, "%02x", uuid[i]);
    return;
  }
  handle devices[MOST_DEVICES];
  cl_uint count = 0, at = 0;
  if (platform) real.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &count);
  while (at < count && at < MOST_DEVICES && devices[at] != device) at++;
  sprintf(id, "%s/%u", platform_name, at);
}

void describe_device(handle device) {
  handle platform = NULL;
  cl_bitfield type = 0;
  cl_bool unified = 0;
  char id[TEXT_BYTES + 16];
  cl_uint units = 0;
  uint64_t bytes = 0;
  text compute_units, memory_bytes, name, vendor, driver, version, platform_name = "";
  real.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
  real.clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
  real.clGetDeviceInfo(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, NULL);
  real.clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
  real.clGetDeviceInfo(device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof bytes, &bytes, NULL);
  sprintf(compute_units, "%u", units);
  sprintf(memory_bytes, "%lu", bytes);
  if (platform) real.clGetPlatformInfo(platform, CL_PLATFORM_NAME, TEXT_BYTES, platform_name, NULL);
  identify(device, platform, trimmed(platform_name), type & CL_DEVICE_TYPE_GPU, id);
  const char *pairs[] = {
      "id", id,
      "name", device_text(device, CL_DEVICE_NAME, name),
      "type", type & CL_DEVICE_TYPE_GPU           ? "gpu"
              : type & CL_DEVICE_TYPE_CPU         ? "cpu"
              : type & CL_DEVICE_TYPE_ACCELERATOR ? "accelerator"
                                                  : "unknown",
      "vendor", device_text(device, CL_DEVICE_VENDOR, vendor),
      "platform", trimmed(platform_name),
      "driver", device_text(device, CL_DRIVER_VERSION, driver),
      "version", device_text(device, CL_DEVICE_VERSION, version),
      "unifiedMemory", unified ? "1" : "0",
      "computeUnits", compute_units,
      "memoryBytes", memory_bytes,
  };
  write_text(RECORD_device, WORD(device), pairs, LENGTH(pairs));
}

/// The qualifiers are what the analysis needs; a name too long for `text` stays empty.
static bool read_parameter(handle kernel, cl_uint index, text *fields) {
  cl_uint address, access;
  cl_bitfield qualifiers = 0;
  if (real.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, 4, &address, NULL) ||
      real.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, 4, &access, NULL) ||
      real.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, 8, &qualifiers, NULL)) {
    return false;
  }
  real.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_NAME, TEXT_BYTES, fields[0], NULL);
  real.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, TEXT_BYTES, fields[1], NULL);
  sprintf(fields[2], "%u", address);
  sprintf(fields[3], "%u", access);
  sprintf(fields[4], "%lu", qualifiers);
  return true;
}

struct description describe_kernel(handle kernel) {
  struct description description = {0};
  // Compilers of C++ to OpenCL make very long names.
  size_t name_bytes = 0;
  real.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &name_bytes);
  cl_uint count = 0;
  real.clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
  if (count > MOST_PARAMETERS) count = 0;
  char *name = calloc(name_bytes + 1, 1);
  text *fields = calloc(count * PARAMETER_FIELDS + 1, sizeof(text));
  if (name && fields && (description.strings = malloc(name_bytes + 1 + count * PARAMETER_FIELDS * sizeof(text)))) {
    real.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name_bytes, name, NULL);
    for (cl_uint i = 0; i < count; i++) {
      if (!read_parameter(kernel, i, fields + i * PARAMETER_FIELDS)) count = 0;
    }
    char *end = stpcpy(description.strings, name) + 1;
    for (size_t i = 0; i < count * PARAMETER_FIELDS; i++) end = stpcpy(end, fields[i]) + 1;
    description.count = 1 + count * PARAMETER_FIELDS;
    description.bytes = end - description.strings;
  }
  free(name);
  free(fields);
  return description;
}

size_t image_element_size(handle image) {
  size_t bytes = 0;
  if (image) real.clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof bytes, &bytes, NULL);
  return bytes;
}

size_t image_extent(const struct image_description *image, int axis) {
  if (!image) return 0;
  if (axis == 0) return image->width;
  switch (image->type) {
    case CL_MEM_OBJECT_IMAGE1D_ARRAY: return axis == 1 ? image->array_size : 1;
    case CL_MEM_OBJECT_IMAGE2D: return axis == 1 ? image->height : 1;
    case CL_MEM_OBJECT_IMAGE2D_ARRAY: return axis == 1 ? image->height : image->array_size;
    case CL_MEM_OBJECT_IMAGE3D: return axis == 1 ? image->height : image->depth;
    default: return 1;
  }
}

uint64_t *pointer_and_size_pairs(cl_uint count, void **pointers, const size_t *sizes) {
  uint64_t *pairs = pointers && count ? calloc(count, 2 * sizeof *pairs) : NULL;
  for (size_t i = 0; pairs && i < count; i++) {
    pairs[2 * i] = WORD(pointers[i]);
    pairs[2 * i + 1] = sizes ? sizes[i] : 0;
  }
  return pairs;
}
