// What the recorder keeps of kernels: their descriptions, how long they run, and arguments that were set in a pause.
#include "recorder.h"

enum { MOST_ARGUMENTS = 4096 };

/// One kernel function of one program. Some libraries make a new kernel object of it for every launch.
struct function {
  struct works works;
  /// The text of its `kernel` record, which holds while `program_changes` stays at this value.
  struct description description;
  uint64_t described_at;
};

struct argument {
  bool deferred, is_svm;
  size_t size, bytes;
  char value[MAX_ARGUMENT_BYTES];
};

struct kernel {
  handle handle;
  struct function *function;
  /// OpenCL lets only one thread at a time set a kernel's arguments. The lock is for programs that get this wrong.
  struct spin_lock lock;
  struct argument *arguments;
  size_t argument_count;
  bool has_deferred;
};

static struct registry kernels;
static pthread_mutex_t mutex = MUTEX_INITIALIZER;
static struct handle_map functions;
static uint64_t program_changes = 1;
bool arguments_ever_deferred;

static struct kernel *find_kernel(handle kernel) { return registry_find(&kernels, kernel, sizeof(struct kernel)); }

void program_changed(void) { __atomic_fetch_add(&program_changes, 1, __ATOMIC_RELAXED); }

static struct function *function_of(handle program, const char *name) {
  uint64_t key = WORD(program);
  for (const char *at = name; *at; at++) key = (key ^ (unsigned char)*at) * UINT64_C(0x100000001B3);
  struct function *function = map_get(&functions, (void *)key);
  if (!function && (function = calloc(1, sizeof *function)) && map_put(&functions, (void *)key, function)) {
    free(function);
    return NULL;
  }
  return function;
}

static void remember(handle handle, struct function *function) {
  struct kernel *kernel = find_kernel(handle);
  if (!kernel) return;
  kernel->function = function;
  kernel->has_deferred = false;
  for (size_t i = 0; i < kernel->argument_count; i++) kernel->arguments[i].deferred = false;
}

/// Returns whether the function's description is current, and so was written.
static bool note_known(handle kernel, struct function *function, uint64_t changes) {
  if (!function || function->described_at != changes) return false;
  struct description *text = &function->description;
  struct part parts[] = {WORDS(WORD(kernel), text->count), {text->strings, text->bytes}};
  if (begin_record(0, parts, LENGTH(parts))) publish_record(RECORD_kernel, 0);
  return true;
}

void kernel_created(handle kernel, handle program, const char *name) {
  if (LOAD(noted_state) == STATE_ended || !lock(&mutex)) return;
  uint64_t changes = LOAD(program_changes);
  struct function *function = name ? function_of(program, name) : NULL;
  bool known = note_known(kernel, function, changes);
  unlock(&mutex);
  if (!known) {
    struct description description = describe_kernel(kernel);
    if (description.strings) describe_limits(kernel, program, description.strings);
    if (description.strings && lock(&mutex)) {
      if ((function = function_of(program, description.strings))) {
        struct description old = function->description;
        function->description = description;
        function->described_at = changes;
        description = old;
        note_known(kernel, function, changes);
      }
      unlock(&mutex);
    }
    free(description.strings);
  }
  remember(kernel, function);
}

void kernel_cloned(handle kernel, handle original) {
  struct kernel *known = find_kernel(original);
  remember(kernel, known ? known->function : NULL);
}

struct work *launch_work(handle handle, cl_uint dimensions, const size_t *global) {
  struct kernel *kernel = find_kernel(handle);
  uint64_t items = 1;
  for (cl_uint i = 0; global && i < dimensions && dimensions <= 3; i++) items *= global[i];
  return kernel && kernel->function ? work_of_size(&kernel->function->works, items) : NULL;
}

void defer_argument(handle handle, cl_uint index, bool is_svm, size_t size, const void *value) {
  struct kernel *kernel = index < MOST_ARGUMENTS ? find_kernel(handle) : NULL;
  if (!kernel || !spin_lock(&kernel->lock)) return;
  struct argument *more = NULL;
  if (index >= kernel->argument_count) more = realloc(kernel->arguments, (index + 1) * sizeof *more);
  if (more) {
    memset(more + kernel->argument_count, 0, (index + 1 - kernel->argument_count) * sizeof *more);
    kernel->arguments = more;
    kernel->argument_count = index + 1;
    STORE(arguments_ever_deferred, true);
  }
  if (index < kernel->argument_count) {
    struct argument *argument = &kernel->arguments[index];
    argument->deferred = kernel->has_deferred = true;
    argument->is_svm = is_svm;
    argument->size = size;
    argument->bytes = !value ? 0 : size < MAX_ARGUMENT_BYTES ? size : MAX_ARGUMENT_BYTES;
    if (value) memmove(argument->value, value, argument->bytes);
  }
  spin_unlock(&kernel->lock);
}

void note_deferred_arguments(handle handle) {
  struct kernel *kernel = find_kernel(handle);
  if (!kernel || !kernel->has_deferred || !spin_lock(&kernel->lock)) return;
  for (size_t index = 0; index < kernel->argument_count; index++) {
    struct argument *argument = &kernel->arguments[index];
    if (!argument->deferred) continue;
    argument->deferred = false;
    struct part value = {argument->value, argument->bytes};
    if (argument->is_svm) note_paused_call(API_clSetKernelArgSVMPointer, 0, PARTS(WORDS(WORD(handle), index), value));
    else note_paused_call(API_clSetKernelArg, 0, PARTS(WORDS(WORD(handle), index, argument->size), value));
  }
  kernel->has_deferred = false;
  spin_unlock(&kernel->lock);
}

static void unlock_in_child(void) {
  mutex = MUTEX_INITIALIZER;
  kernels.lock = (struct spin_lock){0};
}

static __attribute__((constructor)) void start(void) { pthread_atfork(NULL, NULL, unlock_in_child); }
