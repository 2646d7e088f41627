// The capture library: loaded into another program, it notes each OpenCL call and passes it on.
// `generated.h` and `generated.c`, with the exported functions, come from src/main/record/capture/functions.ts.
#pragma once
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "opencl.h"
#include "generated.h"
#include "spin_lock.h"
#include "timing.h"
#include "extensions.h"

_Static_assert(sizeof(void *) == 8 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "Capture needs a 64-bit little-endian system.");

#define EXPORT __attribute__((visibility("default")))
#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define WORD(value) ((uint64_t)(value))
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)

/// `lock` fails on a mutex that this thread holds, which happens when a signal handler or the driver calls back in.
#define MUTEX_INITIALIZER ((pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP)
static inline bool lock(pthread_mutex_t *mutex) { return pthread_mutex_lock(mutex) == 0; }
static inline void unlock(pthread_mutex_t *mutex) { pthread_mutex_unlock(mutex); }

// loader.c: finding the program's own OpenCL library, and getting between the two.

struct hook {
  const char *name;
  /// Its place in the ICD dispatch table.
  unsigned slot;
  /// Null for a function that the recorder calls but does not intercept.
  void *wrapper;
  void **original;
  /// Stands in for a function that the loader lacks, and fails.
  void *missing;
  /// Its answer depends on which loader is asked.
  bool per_loader;
};
extern const struct hook hooks[HOOK_COUNT];
/// The functions of the program's OpenCL library.
extern struct functions real;
extern bool loader_adopted;
void adopt_loader(void);
/// Adopts the functions `below`, unless another way in came first, and puts the wrappers into `table`.
void adopt_as_layer(void *loader_code, void *const *below, void **table, size_t count);
const struct hook *find_hook(const char *name);
/// What the code at `caller` would have been linked to without this library, or null.
void *linked_definition(const struct hook *hook, void *caller);
void *next_definition(const char *name);
bool is_in_loader(void *address);
void *callers_function(const char *name, void *caller);
/// In the wrapper of a function that is `per_loader`: that function of the caller's own loader.
#define IN_CALLERS_LOADER(name) ((__typeof__(real.name))callers_function(#name, __builtin_return_address(0)))

// weak_references.c

void hide_missing_functions(void);

// file.c: the stream's file.

/// Bytes `[offset, end)` of the file, mapped at `start`.
struct window {
  char *start;
  size_t offset, end;
};
/// Replaces the window with one that holds `[from, to)`. The first creates the file in `folder`. Returns an errno.
int move_window(struct window *window, const char *folder, size_t from, size_t to);
void prepare_window(void);
/// Tells the supervisor that there is something to show.
void mark_first_command(void);

// stream.c: records.

/// A piece of a record. Pieces are joined without gaps, and zeros pad the last.
struct part {
  const void *data;
  size_t bytes;
};
#define WORDS(...) {(const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__})}
#define LIST(items, count) {(items), (items) ? (size_t)(count) * 8 : 0}
#define PARTS(...) (const struct part[]){__VA_ARGS__}, LENGTH(((const struct part[]){__VA_ARGS__}))

uint64_t now_ns(void);
/// Empty when the program is not being captured.
const char *spool_folder(void);
void open_stream(void);
void end_stream(void);
/// Reserves `head_words` after the header and copies the parts behind them. Returns the head for the caller to fill,
/// with the stream locked until `publish_record`; or null once the recording has stopped.
uint64_t *begin_record(size_t head_words, const struct part *parts, size_t part_count);
void publish_record(unsigned type, unsigned api);
void write_text(unsigned type, uint64_t subject, const char *const *strings, size_t count);

// calls.c: records of host calls.

/// A loop of polls that have found nothing finished. It is noted as the polls of one event.
struct polling {
  /// Null outside such a loop.
  handle event;
  void *site;
  uint64_t since_ns, noted_ns, polled_ns;
  cl_int status;
};

extern __thread struct thread {
  uint32_t number;
  /// Above zero on a thread that the driver has lent to the program's callback.
  unsigned callback_depth;
  /// Counts its calls of `note_own_time`.
  unsigned own_times_noted;
  struct polling polling;
} self;
uint32_t this_thread(void);

/// An `enter` of 0 means now, and an `exit` of 0 that the call is in progress.
struct call {
  void *site;
  uint64_t enter, exit;
  cl_int error;
  uint64_t result;
};
/// Returns the time of entry.
uint64_t write_call(unsigned type, unsigned api, const struct call *call, const struct part *parts, size_t part_count);
/// Returns the time of exit.
uint64_t leave_call(cl_int error, uint64_t result, const void *mapped);
void note_own_time(uint64_t from_ns, uint64_t to_ns);
/// `name` is a field of `RecordingCosts`.
void note_cost(const char *name, uint64_t ns);
/// Notes the time since then as the recorder's, unless it is too short to matter.
void note_one_time_cost(uint64_t from_ns);
/// For a call that takes about as long as reading the clock. Its length matters only beside another thread.
uint64_t brief_call_exit(uint64_t enter);

/// Returns `exit`.
uint64_t note_poll(void *site, handle event, uint64_t enter, uint64_t exit, cl_int error, cl_int status);
/// Notes the last poll of the loop that this thread is in.
void end_polling(void);

static inline uint64_t enter_call(unsigned api, void *site, const struct part *parts, size_t part_count) {
  return write_call(RECORD_call, api, &(struct call){.site = site}, parts, part_count);
}

static inline void note_paused_call(unsigned api, uint64_t result, const struct part *parts, size_t part_count) {
  write_call(RECORD_pausedCall, api, &(struct call){.enter = 1, .exit = 1, .result = result}, parts, part_count);
}

// control.c

struct control {
  uint8_t state;
  bool timing_is_automatic;
  uint64_t changed_ns;
};
extern const struct control *control;
/// The state that the stream last gave.
extern uint8_t noted_state;
void note_state(void);

/// Also true once the recording has ended.
static inline bool is_paused(void) {
  if (LOAD(control->state) != LOAD(noted_state)) note_state();
  return LOAD(noted_state) != STATE_on;
}

// sites.c: where in the program a call was made.

/// Returns the site's number in the stream. `place` is where the return address lies on the stack, above the caller's
/// frame pointer; or null on a processor that has no fixed place for it.
void *find_site(void *return_address, void **place);
#ifdef __x86_64__
#define CALL_SITE() find_site(__builtin_return_address(0), (void **)__builtin_frame_address(0) + 1)
#else
#define CALL_SITE() find_site(__builtin_return_address(0), NULL)
#endif

// utf8.c

/// From `count` code points of 1, 2 or 4 bytes each. It cuts the text to fit `size`, and always ends it.
void encode_utf8(const void *characters, size_t count, size_t character_bytes, char *text, size_t size);

// handle_map.c: what the recorder remembers of an object. A creation overwrites what a recycled handle left.

struct handle_map {
  struct map_entry *entries;
  size_t capacity, count;
};
void *map_get(const struct handle_map *map, const void *key);
/// Returns the value that the caller now owns: the old one, or `value` itself if memory ran out.
void *map_put(struct handle_map *map, const void *key, void *value);
void *map_remove(struct handle_map *map, const void *key);

// registry.c

/// Each entry starts with its handle.
struct registry {
  handle *recent[256];
  struct spin_lock lock;
  struct handle_map map;
};
void *registry_search(struct registry *registry, handle key, size_t bytes);

static inline handle **recent_entry(struct registry *registry, handle key) {
  return &registry->recent[WORD(key) * UINT64_C(0x9E3779B97F4A7C15) >> 56];
}

/// Makes an entry of zeros if there is none. Null for a null handle, or if memory ran out.
static inline void *registry_find(struct registry *registry, handle key, size_t bytes) {
  handle *entry = __atomic_load_n(recent_entry(registry, key), __ATOMIC_ACQUIRE);
  return key && entry && *entry == key ? entry : registry_search(registry, key, bytes);
}

// kernels.c

/// `name` is null if the program gave none.
void kernel_created(handle kernel, handle program, const char *name);
void kernel_cloned(handle kernel, handle original);
/// After this, a program's handle and a kernel's name may mean another function.
void program_changed(void);
struct work *launch_work(handle kernel, cl_uint dimensions, const size_t *global);
/// An argument that is set in a pause is kept in memory until its kernel is next used.
void defer_argument(handle kernel, cl_uint index, bool is_svm, size_t size, const void *value);
void note_deferred_arguments(handle kernel);
extern bool arguments_ever_deferred;

static inline void using_kernel(handle kernel) {
  if (LOAD(arguments_ever_deferred)) note_deferred_arguments(kernel);
}

// polls.c

cl_int poll_event(void *site, handle event, size_t size, cl_int *status, size_t *size_out);
/// The event's handle may be about to be recycled.
void forget_polls(handle event);

// events.c

cl_int get_event_info(void *site, handle event, cl_uint name, size_t size, void *value, size_t *size_out);
cl_int set_event_callback(handle event, cl_int status, event_callback callback, void *data);

// destructors.c

cl_int set_destructor_callback(handle memory, destructor_callback callback, void *data);

// queues.c: adding the profiling flag, and hiding it.

struct queue {
  handle handle;
  /// A queue that an extension made is taken to be out of order, which assumes nothing.
  bool in_order, profiled, profiling_added;
  /// The program's list of properties, with its closing zero.
  size_t list_length;
  cl_properties *list;
  /// The timed commands up to this number have been flushed.
  uint64_t flushed;
  /// The thread that last called `clFlush`, and how many commands the process had enqueued by then.
  uint32_t flusher;
  uint64_t commands_at_flush;

  /// For switching.c. `profiled_calls` counts the enqueues in progress that need profiling on.
  struct spin_lock switch_lock;
  bool switchable, switched_off;
  unsigned profiled_calls;

  // The collector's: timed commands that have not been seen to finish, oldest first.
  struct command *first, *last;
  size_t length;
  bool active;
  struct queue *next_active;
};
struct queue *find_queue(handle queue);

typedef handle (*queue_creator)(handle context, handle device, const cl_properties *list, cl_int *error);
handle create_queue(void *site, handle context, handle device, cl_bitfield properties, cl_int *error);
handle create_queue_from_list(void *site, queue_creator create, handle context, handle device,
                              const cl_properties *list, cl_int *error);
cl_int get_queue_info(handle queue, cl_uint name, size_t size, void *value, size_t *size_out);
cl_int get_profiling_info(handle event, cl_uint name, size_t size, void *value, size_t *size_out);

/// Answers a `clGet...Info` query with these bytes.
static inline cl_int answer(const void *data, size_t bytes, size_t size, void *value, size_t *size_out) {
  if (value && size < bytes) return CL_INVALID_VALUE;
  if (value && bytes) memcpy(value, data, bytes);
  if (size_out) *size_out = bytes;
  return CL_SUCCESS;
}

// programs.c: adding the build option for kernel argument info, and hiding it.

cl_int build_program(handle program, cl_uint device_count, const handle *devices, const char *options, void *notify,
                     void *data);
cl_int compile_program(handle program, cl_uint device_count, const handle *devices, const char *options,
                       cl_uint header_count, const handle *headers, const char **names, void *notify, void *data);
cl_int get_build_info(handle program, handle device, cl_uint name, size_t size, void *value, size_t *size_out);

// builds.c: what was built, and what the driver tells of the kernels.

uint64_t hash_of_code(cl_uint count, const char **pieces, const size_t *sizes);
void program_created(handle program, uint64_t hash);
void program_compiled(handle program, const char *options);
void program_linked(handle program, cl_uint count, const handle *inputs);
/// Follows the return of a call that builds, compiles or links. `program` is null if a link made none.
void describe_build(handle program, const char *options, cl_int error, void *notify);
void describe_limits(handle kernel, handle program, const char *name);

// process_times.c

uint64_t process_start_ns(void);

// describe.c: what a record needs beyond a call's own arguments.

void describe_device(handle device);
/// `count` strings, each ended by NUL, for the caller to free.
struct description {
  char *strings;
  size_t count, bytes;
};
struct description describe_kernel(handle kernel);
size_t image_element_size(handle image);
size_t image_extent(const struct image_description *image, int axis);
/// For the caller to free; null if there are none.
uint64_t *pointer_and_size_pairs(cl_uint count, void **pointers, const size_t *sizes);
static inline void free_words(uint64_t **words) { free(*words); }
