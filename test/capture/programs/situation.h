// The `main` of a program that runs one of several situations, with a queue, a buffer and a kernel at hand.
// Usage: PROGRAM SITUATION [COUNT]
#pragma once
#include "common.h"

static cl_command_queue queue;
static cl_mem buffer;
static cl_kernel kernel;
static int count, data[16];

#define SITUATION(name) {#name, name}
/// The program defines these, and ends them with an empty one.
extern const struct situation {
  const char *name;
  void (*run)(void);
} situations[];

int main(int argument_count, char **arguments) {
  count = argument_count > 2 ? atoi(arguments[2]) : 0;
  open_device();
  queue = new_queue(0);
  buffer = new_buffer(0, sizeof data);
  kernel = new_add_kernel(buffer, buffer, 1);
  for (const struct situation *situation = situations; situation->name; situation++) {
    if (strcmp(arguments[1], situation->name) == 0) return situation->run(), 0;
  }
  return 2;
}
