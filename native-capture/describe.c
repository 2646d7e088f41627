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

static const char *device_number(handle device, cl_uint name, text into) {
  uint64_t number = 0;
  real.clGetDeviceInfo(device, name, sizeof number, &number, NULL);
  sprintf(into, "%lu", number);
  return into;
}

/// Sub-devices share their card's clock, and so its identity.
static void identify(handle device, handle platform, text place, text uuid) {
  for (handle parent = NULL; !real.clGetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE, 8, &parent, NULL) && parent;) {
    device = parent;
  }
  uint8_t bytes[16];
  bool has_uuid = !real.clGetDeviceInfo(device, CL_DEVICE_UUID_KHR, sizeof bytes, bytes, NULL);
  for (size_t i = 0; has_uuid && i < sizeof bytes; i++) sprintf(uuid + 2 * i, "%02x", bytes[i]);
  handle devices[MOST_DEVICES];
  cl_uint count = 0, at = 0;
  if (platform) real.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &count);
  while (at < count && at < MOST_DEVICES && devices[at] != device) at++;
  sprintf(place, "%u", at);
}

#define TEXT_PAIR(key, name) key, device_text(device, name, (text){0}),
#define NUMBER_PAIR(key, name) key, device_number(device, name, (text){0}),

void describe_device(handle device) {
  handle platform = NULL;
  text platform_name = "", place, uuid = "";
  real.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
  if (platform) real.clGetPlatformInfo(platform, CL_PLATFORM_NAME, TEXT_BYTES, platform_name, NULL);
  identify(device, platform, place, uuid);
  const char *pairs[] = {"platform", trimmed(platform_name), "place", place, "uuid", uuid, DEVICE_PAIRS};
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
