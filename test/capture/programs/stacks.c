// Reaches one enqueue in ways that a cache of stacks could confuse. Each fill's size is four times the line of this file
// that it came from.
#include "common.h"
#include <alloca.h>
#include <ucontext.h>

#include "third_party/filler.h"

static cl_command_queue queue;
static cl_mem buffer;

static void in_coroutine(void) {
  fill(queue, buffer, __LINE__);
  clFlush(queue);
}

int main(int count, char **arguments) {
  open_device();
  queue = new_queue(0);
  buffer = new_buffer(0, 4096);
  if (count > 1) {
    fill_by_every_path(queue, buffer, atoi(arguments[1]));
    return clFinish(queue);
  }
  for (int round = 0; round < 3; round++) {
    fill(queue, buffer, __LINE__);
    fill(queue, buffer, __LINE__);
    fill_inlined(queue, buffer, __LINE__);
    fill_below_array(queue, buffer, __LINE__, 16 + 4000 * round);
    fill_below_array(queue, buffer, __LINE__, 8016 - 4000 * round);
    fill_realigned(queue, buffer, __LINE__);
  }
  static ucontext_t coroutine, back;
  static char stack[1 << 20];
  getcontext(&coroutine);
  coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  coroutine.uc_link = &back;
  makecontext(&coroutine, in_coroutine, 0);
  swapcontext(&back, &coroutine);
  return clFinish(queue);
}
