// Describes each build, so that the same code built twice can be told from two programs, and each new kernel's limits.
#include <stdio.h>

#include "recorder.h"

enum { MOST_DEVICES = 64, MOST_LOG_BYTES = 16 << 10, MOST_NAME_BYTES = 64 << 10 };

static pthread_mutex_t mutex = MUTEX_INITIALIZER;
/// By program: a hash of its code, and for one that was compiled, a hash of that and its options.
static struct handle_map code_hashes, object_hashes;

/// FNV-1a.
static uint64_t hash_more(uint64_t hash, const void *data, size_t bytes) {
  for (const unsigned char *at = data; bytes--; at++) hash = (hash ^ *at) * UINT64_C(0x100000001B3);
  return hash;
}
#define EMPTY_HASH UINT64_C(0xCBF29CE484222325)

/// The driver has accepted these. Source text may come without sizes.
uint64_t hash_of_code(cl_uint count, const char **pieces, const size_t *sizes) {
  uint64_t hash = EMPTY_HASH;
  for (cl_uint i = 0; i < count; i++) {
    if (pieces[i]) hash = hash_more(hash, pieces[i], sizes && sizes[i] ? sizes[i] : strlen(pieces[i]));
  }
  return hash;
}

static void store(struct handle_map *map, handle program, uint64_t hash) {
  if (!program || !lock(&mutex)) return;
  map_put(map, program, (void *)hash);
  unlock(&mutex);
}

/// 0 if there is none.
static uint64_t stored(const struct handle_map *map, handle program) {
  if (!program || !lock(&mutex)) return 0;
  uint64_t hash = WORD(map_get(map, program));
  unlock(&mutex);
  return hash;
}

void program_created(handle program, uint64_t hash) {
  store(&code_hashes, program, hash);
  store(&object_hashes, program, hash);
}

void program_compiled(handle program, const char *options) {
  uint64_t code = stored(&code_hashes, program);
  if (code && options) store(&object_hashes, program, hash_more(code, options, strlen(options)));
}

void program_linked(handle program, cl_uint count, const handle *inputs) {
  uint64_t hash = EMPTY_HASH;
  for (cl_uint i = 0; hash && inputs && i < count; i++) {
    uint64_t input = stored(&object_hashes, inputs[i]);
    hash = input ? hash_more(hash, &input, sizeof input) : 0;
  }
  program_created(program, hash);
}

static size_t devices_of(handle program, handle *devices) {
  size_t bytes = 0;
  cl_int error = real.clGetProgramInfo(program, CL_PROGRAM_DEVICES, MOST_DEVICES * sizeof(handle), devices, &bytes);
  return error ? 0 : bytes / sizeof(handle);
}

/// Both return text for the caller to free, or null. The first device with something to say speaks for all.
static char *log_of(handle program) {
  handle devices[MOST_DEVICES];
  for (size_t i = 0, count = devices_of(program, devices); i < count; i++) {
    size_t bytes = 0;
    if (real.clGetProgramBuildInfo(program, devices[i], CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes) || bytes < 3) continue;
    char *log = calloc(bytes + 1, 1);
    if (log) real.clGetProgramBuildInfo(program, devices[i], CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    if (!log || bytes <= MOST_LOG_BYTES) return log;
    // Warnings may fill pages before the first error.
    char *from = strstr(log, "error") ?: log;
    while (from > log && from[-1] != '\n') from--;
    memmove(log, from, strlen(from) + 1);
    log[MOST_LOG_BYTES] = 0;
    return log;
  }
  return NULL;
}

static char *kernel_names_of(handle program) {
  size_t bytes = 0;
  if (real.clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &bytes) || !bytes) return NULL;
  char *names = calloc(bytes + 1, 1);
  if (names) real.clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, bytes, names, NULL);
  if (names && bytes > MOST_NAME_BYTES) *(char *)(memrchr(names, ';', MOST_NAME_BYTES) ?: names) = 0;
  return names;
}

void describe_build(handle program, const char *options, cl_int error, void *notify) {
  bool has_log = error == CL_BUILD_PROGRAM_FAILURE || error == CL_COMPILE_PROGRAM_FAILURE ||
                 error == CL_LINK_PROGRAM_FAILURE || error == CL_INVALID_BUILD_OPTIONS;
  // With a callback the build may still be running, and the callback may have released the program.
  bool may_ask = program && !notify;
  char *log = may_ask && has_log ? log_of(program) : NULL;
  char *kernels = may_ask && !error ? kernel_names_of(program) : NULL;
  char code[17] = "";
  uint64_t hash = stored(&code_hashes, program);
  if (hash) sprintf(code, "%016lx", hash);
  const char *pairs[] = {"code", code, "options", options ?: "", "kernels", kernels ?: "", "log", log ?: ""};
  write_text(RECORD_build, this_thread(), pairs, LENGTH(pairs));
  free(log);
  free(kernels);
}

void describe_limits(handle kernel, handle program, const char *name) {
  static const cl_uint queries[] = {CL_KERNEL_WORK_GROUP_SIZE, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
                                    CL_KERNEL_LOCAL_MEM_SIZE, CL_KERNEL_PRIVATE_MEM_SIZE};
  handle devices[MOST_DEVICES];
  for (size_t i = 0, count = devices_of(program, devices); i < count; i++) {
    char numbers[LENGTH(queries)][24];
    for (size_t query = 0; query < LENGTH(queries); query++) {
      uint64_t value = 0;
      real.clGetKernelWorkGroupInfo(kernel, devices[i], queries[query], sizeof value, &value, NULL);
      sprintf(numbers[query], "%lu", value);
    }
    const char *pairs[] = {"kernel",   name,         "maxWorkGroupSize", numbers[0],     "preferredMultiple",
                           numbers[1], "localBytes", numbers[2],         "privateBytes", numbers[3]};
    describe_device(devices[i]);
    write_text(RECORD_kernelLimits, WORD(devices[i]), pairs, LENGTH(pairs));
  }
}

static void unlock_in_child(void) { mutex = MUTEX_INITIALIZER; }

static __attribute__((constructor)) void start(void) { pthread_atfork(NULL, NULL, unlock_in_child); }
