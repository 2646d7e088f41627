// What the records need of objects that are shared with another API, such as OpenGL, VA or Vulkan.
#include "recorder.h"

enum {
  CL_MEM_TYPE = 0x1100,
  CL_MEM_SIZE = 0x1102,
  CL_MEM_OBJECT_BUFFER = 0x10F0,
  CL_IMAGE_WIDTH = 0x1114,
  CL_IMAGE_HEIGHT = 0x1115,
  CL_IMAGE_DEPTH = 0x1116,
  CL_IMAGE_ARRAY_SIZE = 0x1117,
  CL_SEMAPHORE_TYPE_KHR = 0x203D,
  CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR = 0x2053,
};

struct shared_object describe_shared_object(handle memory) {
  struct shared_object object = {0};
  struct image_description *image = &object.image;
  if (!memory) return object;
  real.clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof object.size, &object.size, NULL);
  real.clGetMemObjectInfo(memory, CL_MEM_TYPE, sizeof image->type, &image->type, NULL);
  if (image->type == CL_MEM_OBJECT_BUFFER) return object;
  real.clGetImageInfo(memory, CL_IMAGE_WIDTH, sizeof image->width, &image->width, NULL);
  real.clGetImageInfo(memory, CL_IMAGE_HEIGHT, sizeof image->height, &image->height, NULL);
  real.clGetImageInfo(memory, CL_IMAGE_DEPTH, sizeof image->depth, &image->depth, NULL);
  real.clGetImageInfo(memory, CL_IMAGE_ARRAY_SIZE, sizeof image->array_size, &image->array_size, NULL);
  return object;
}

/// Every property but these two imports or exports it.
bool is_external_semaphore(const cl_properties *list) {
  while (list && *list) {
    if (*list == CL_SEMAPHORE_TYPE_KHR) list += 2;
    else if (*list != CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR) return true;
    else while (*list++) continue;
  }
  return false;
}
