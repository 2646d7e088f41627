// The driver calls a memory object's destructor callback once no command needs the object any more. That is how a
// program learns that it may reuse the object's host memory, so the moment is recorded.
#include "recorder.h"

struct destructor {
  destructor_callback callback;
  void *data;
};

static void run_destructor(handle memory, void *data) {
  struct destructor destructor = *(struct destructor *)data;
  free(data);
  uint64_t now = now_ns();
  struct call call = {.enter = now, .exit = now};
  if (!is_paused()) write_call(RECORD_call, API_destructorCallback, &call, PARTS(WORDS(WORD(memory))));
  self.callback_depth++;
  destructor.callback(memory, destructor.data);
  self.callback_depth--;
}

cl_int set_destructor_callback(handle memory, destructor_callback callback, void *data) {
  if (!callback) return real.clSetMemObjectDestructorCallback(memory, callback, data);
  struct destructor *destructor = malloc(sizeof *destructor);
  if (!destructor) return CL_OUT_OF_HOST_MEMORY;
  *destructor = (struct destructor){callback, data};
  cl_int error = real.clSetMemObjectDestructorCallback(memory, run_destructor, destructor);
  if (error) free(destructor);
  return error;
}
