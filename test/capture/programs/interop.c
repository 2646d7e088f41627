// Uses objects that other APIs share, on `extensions-layer.c`. The first argument chooses which, and a second one takes
// the ordering out.
#include "common.h"

#include <CL/cl_gl.h>

#define EXTENSION(type, name) ((type(*)())clGetExtensionFunctionAddressForPlatform(platform, name))

static bool racing;
static char data[4096];

/// Acquires it on one queue, reads it on another and releases it on the first.
static void use(cl_mem memory, bool is_image, cl_int (*acquire)(), cl_int (*release)(), cl_event sync) {
  cl_command_queue sharing = new_queue(0), reading = new_queue(0);
  cl_event acquired, read;
  CHECK(acquire(sharing, 1, &memory, sync != NULL, sync ? &sync : NULL, &acquired) || clFlush(sharing));
  const cl_event *waits = racing ? NULL : &acquired;
  size_t corner[] = {0, 0, 0}, pixels[] = {8, 4, 1};
  CHECK(is_image ? clEnqueueReadImage(reading, memory, CL_FALSE, corner, pixels, 0, 0, data, !racing, waits, &read)
                 : clEnqueueReadBuffer(reading, memory, CL_FALSE, 0, 256, data, !racing, waits, &read));
  CHECK(clFlush(reading) || release(sharing, 1, &memory, 1, &read, NULL) || clFinish(sharing));
  CHECK(clReleaseEvent(acquired) || clReleaseEvent(read) || clReleaseMemObject(memory));
}

#define BY_NAME(objects) EXTENSION(cl_int, "clEnqueueAcquire" objects), EXTENSION(cl_int, "clEnqueueRelease" objects)

static void gl_buffer(void) {
  cl_event sync = EXTENSION(cl_event, "clCreateEventFromGLsyncKHR")(context, data, NULL);
  use(clCreateFromGLBuffer(context, 0, 1, NULL), false, clEnqueueAcquireGLObjects, clEnqueueReleaseGLObjects, sync);
}

static void gl_texture(void) {
  cl_mem texture = clCreateFromGLTexture(context, 0, 0x0DE1, 0, 1, NULL);
  use(texture, true, clEnqueueAcquireGLObjects, clEnqueueReleaseGLObjects, NULL);
}

static void egl(void) {
  cl_mem image = EXTENSION(cl_mem, "clCreateFromEGLImageKHR")(context, NULL, data, 0L, NULL, NULL);
  use(image, true, BY_NAME("EGLObjectsKHR"), NULL);
}

static void va(void) {
  cl_mem image = EXTENSION(cl_mem, "clCreateFromVA_APIMediaSurfaceINTEL")(context, 0L, data, 0, NULL);
  use(image, true, BY_NAME("VA_APIMediaSurfacesINTEL"), NULL);
}

static void external(void) {
  use(clCreateBufferWithProperties(context, NULL, 0, 256, NULL, NULL), false, BY_NAME("ExternalMemObjectsKHR"), NULL);
}

static void *new_semaphore(const cl_properties *list) {
  return EXTENSION(void *, "clCreateSemaphoreWithPropertiesKHR")(context, list, NULL);
}

/// A semaphore orders a write on one queue before a read on another. An imported one needs no signal of the program's.
static void semaphores(void) {
  enum { TYPE = 0x203D, BINARY = 1, DEVICES = 0x2053, OPAQUE_FD = 0x2055 };
  void *own = new_semaphore((cl_properties[]){DEVICES, (cl_properties)device, 0, TYPE, BINARY, 0});
  void *imported = new_semaphore((cl_properties[]){TYPE, BINARY, OPAQUE_FD, 3, 0});
  cl_int (*signal)() = EXTENSION(cl_int, "clEnqueueSignalSemaphoresKHR");
  cl_int (*wait)() = EXTENSION(cl_int, "clEnqueueWaitSemaphoresKHR");
  cl_command_queue first = new_queue(0), second = new_queue(0);
  cl_mem memory = new_buffer(0, 256);
  CHECK(wait(first, 1, &imported, NULL, 0, NULL, NULL));
  CHECK(clEnqueueWriteBuffer(first, memory, CL_FALSE, 0, 256, data, 0, NULL, NULL));
  CHECK(signal(first, 1, &own, NULL, 0, NULL, NULL) || clFlush(first));
  if (!racing) CHECK(wait(second, 1, &own, NULL, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(second, memory, CL_TRUE, 0, 256, data + 256, 0, NULL, NULL) || clFinish(first));
}

int main(int count, char **arguments) {
  open_device();
  racing = count > 2;
#define CHOICE(name) \
  if (strcmp(arguments[1], #name) == 0) name()
  CHOICE(gl_buffer);
  CHOICE(gl_texture);
  CHOICE(egl);
  CHOICE(va);
  CHOICE(external);
  CHOICE(semaphores);
}
