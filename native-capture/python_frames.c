// Reads the calling thread's frames out of CPython. Taking the GIL would change the order of the program's threads and
// could deadlock, and Python's functions for frames need it. But a thread's frames stand still while it is in a call,
// and code objects never change, so plain reads are safe. They need each version's layout; any other is left alone.
#include <dlfcn.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stacks.h"

#define FIELD(type, object, offset) (*(type const *)((const char *)(object) + (offset)))

/// Offsets in bytes, on a 64-bit system.
static const struct layout {
  int minor_version;
  /// In the thread's state. In two versions it leads to a structure that holds the frame at `in_holder`.
  int frame, in_holder;
  /// In a frame. `instruction` is an index up to 3.10, and then a pointer. `owner` marks the frames of C code.
  int caller, code, instruction, owner;
  /// In a code object. The function's name follows its file's, and from 3.11 its qualified name follows that.
  int file, first_line;
} layouts[] = {
    {6, 24, -1, 24, 32, 120, 0, 96, 36},  {7, 24, -1, 24, 32, 104, 0, 96, 36},  {8, 24, -1, 24, 32, 104, 0, 104, 40},
    {9, 24, -1, 24, 32, 104, 0, 104, 40}, {10, 24, -1, 24, 32, 96, 0, 104, 40}, {11, 56, 8, 48, 32, 56, 0, 112, 72},
    {12, 56, 0, 8, 0, 56, 70, 112, 68},   {13, 72, -1, 8, 0, 56, 70, 112, 68},  {14, 72, -1, 8, 0, 56, 74, 112, 68},
    {15, 72, -1, 8, 0, 56, 74, 112, 68},
};
enum { OBJECT_TYPE = 8, TYPE_BYTES = 32, STRING_LENGTH = 16, STRING_STATE = 32, FIRST_OWNER_IN_C = 3 };

static const struct layout *layout;
static struct {
  void *library;
  const char *code_type;
  int (*is_initialized)(void);
  const char *(*thread_state)(void);
  int (*line_of)(const void *code, int instruction);
} python;

#define FUNCTION(result, name, ...) ((result(*)(__VA_ARGS__))dlsym(python.library, #name))

static const struct layout *layout_in(void *library) {
  const char *(*version)(void) = dlsym(library, "Py_GetVersion");
  const char *code_type = dlsym(library, "PyCode_Type");
  int minor_version;
  if (!version || !code_type || sscanf(version(), "3.%d", &minor_version) != 1) return NULL;
  // Builds without a GIL, and those that trace references, have a longer head on every object.
  if (FIELD(void *, code_type, OBJECT_TYPE) != dlsym(library, "PyType_Type")) return NULL;
  for (size_t i = 0; i < LENGTH(layouts); i++) {
    if (layouts[i].minor_version == minor_version) return &layouts[i];
  }
  return NULL;
}

bool adopt_python(const char *module) {
  // It stays open, so that the interpreter is never unloaded.
  void *library = dlopen(module[0] ? module : NULL, RTLD_LAZY | RTLD_NOLOAD);
  const struct layout *found = library ? layout_in(library) : NULL;
  if (found && !LOAD(layout)) {
    python.library = library;
    python.code_type = dlsym(library, "PyCode_Type");
    python.is_initialized = FUNCTION(int, Py_IsInitialized, void);
    python.thread_state = FUNCTION(const char *, PyGILState_GetThisThreadState, void);
    python.line_of = FUNCTION(int, PyCode_Addr2Line, const void *, int);
    if (python.is_initialized && python.thread_state && python.line_of) {
      __atomic_store_n(&layout, found, __ATOMIC_RELEASE);
    }
  } else if (library) {
    dlclose(library);
  }
  dlerror();
  return found && found == LOAD(layout);
}

// As Python ends, the main thread frees the frames of daemon threads, which may be in here without the GIL. So once
// another thread reads its frames, an exit handler is registered that waits for the readers and lets in no more.

static unsigned readers;
static bool handler_requested, python_is_ending;
static __thread enum { UNKNOWN_THREAD, MAIN_THREAD, OTHER_THREAD } this_kind;

static void *stop_readers(void *module, void *arguments) {
  (void)module, (void)arguments;
  __atomic_store_n(&python_is_ending, true, __ATOMIC_SEQ_CST);
  while (__atomic_load_n(&readers, __ATOMIC_SEQ_CST)) sched_yield();
  return FUNCTION(void *, PyBool_FromLong, long)(true);
}

/// Python's main thread runs this, with the GIL.
static int register_handler(void *unused) {
  (void)unused;
  static struct {
    const char *name;
    void *function;
    int flags;
    const char *documentation;
  } method = {"stop_readers", stop_readers, 1, NULL};
  void *module = FUNCTION(void *, PyImport_ImportModule, const char *)("atexit");
  void *handler = module ? FUNCTION(void *, PyCFunction_NewEx, void *, void *, void *)(&method, NULL, NULL) : NULL;
  void *result = handler ? FUNCTION(void *, PyObject_CallMethod, void *, const char *, const char *, ...)(
                               module, "register", "O", handler)
                         : NULL;
  if (!result) FUNCTION(void, PyErr_Clear, void)();
  void *owned[] = {result, handler, module};
  for (size_t i = 0; i < LENGTH(owned); i++) FUNCTION(void, Py_DecRef, void *)(owned[i]);
  return 0;
}

bool begin_python_frames(struct python_frame *frame) {
  if (!python.is_initialized()) return false;
  if (!this_kind) this_kind = syscall(SYS_gettid) == getpid() ? MAIN_THREAD : OTHER_THREAD;
  bool may_read = true;
  if (this_kind == OTHER_THREAD) {
    if (!LOAD(handler_requested) && !__atomic_exchange_n(&handler_requested, true, __ATOMIC_RELAXED)) {
      FUNCTION(int, Py_AddPendingCall, void *, void *)(register_handler, NULL);
    }
    __atomic_add_fetch(&readers, 1, __ATOMIC_SEQ_CST);
    may_read = !__atomic_load_n(&python_is_ending, __ATOMIC_SEQ_CST);
  }
  const char *state = may_read ? python.thread_state() : NULL;
  frame->caller = state ? FIELD(char *, state, layout->frame) : NULL;
  if (frame->caller && layout->in_holder >= 0) frame->caller = FIELD(char *, frame->caller, layout->in_holder);
  return true;
}

void end_python_frames(void) {
  if (this_kind == OTHER_THREAD) __atomic_sub_fetch(&readers, 1, __ATOMIC_SEQ_CST);
}

struct string {
  const char *characters;
  size_t length, character_bytes;
};

/// Empty for the rare string whose characters lie outside its object.
static struct string string_at(const char *code, int offset) {
  const char *object = FIELD(char *, code, offset);
  unsigned state = FIELD(unsigned, object, STRING_STATE);
  bool is_compact = state >> 5 & 1, is_ascii = state >> 6 & 1;
  size_t head_bytes = layout->minor_version >= 12 ? (is_ascii ? 40 : 56) : (is_ascii ? 48 : 72);
  return (struct string){object + head_bytes, is_compact ? FIELD(size_t, object, STRING_LENGTH) : 0, state >> 2 & 7};
}

static inline uint64_t mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
  return hash ^ hash >> 32;
}

static uint64_t mix_string(uint64_t hash, struct string string) {
  size_t bytes = string.length * string.character_bytes, at = 0;
  uint64_t word = 0;
  for (; at + 8 <= bytes; at += 8) hash = mix(hash, (memcpy(&word, string.characters + at, 8), word));
  for (word = 0; at < bytes; at++) word = word << 8 | (uint8_t)string.characters[at];
  return mix(hash, word);
}

static int name_offset(void) { return layout->file + (layout->minor_version >= 11 ? 16 : 8); }

bool next_python_frame(struct python_frame *next) {
  for (const char *frame = next->caller; frame; frame = FIELD(char *, frame, layout->caller)) {
    if (layout->owner && FIELD(char, frame, layout->owner) >= FIRST_OWNER_IN_C) continue;
    // From 3.14 the low bits are a tag.
    const char *code = (const char *)(FIELD(uintptr_t, frame, layout->code) & ~(uintptr_t)7);
    if (!code || FIELD(char *, code, OBJECT_TYPE) != python.code_type) continue;
    int instruction = layout->minor_version >= 11
                          ? FIELD(char *, frame, layout->instruction) - code - FIELD(long, python.code_type, TYPE_BYTES)
                          : FIELD(int, frame, layout->instruction) * (layout->minor_version == 10 ? 2 : 1);
    // The address of a code object is no name for it: one that `exec` ran is freed, and the next takes its place.
    uint64_t key = mix(WORD(code), WORD(FIELD(unsigned, code, layout->first_line)) << 32 | (unsigned)instruction);
    key = mix_string(mix_string(key, string_at(code, layout->file)), string_at(code, name_offset()));
    *next = (struct python_frame){key | UINT64_C(1) << 63, code, instruction, FIELD(char *, frame, layout->caller)};
    return true;
  }
  return false;
}

void describe_python_frame(uint64_t id, const struct python_frame *frame) {
  char folder[PATH_MAX], file[PATH_MAX], function[512], line[16];
  struct string text = string_at(frame->code, layout->file);
  encode_utf8(text.characters, text.length, text.character_bytes, file, sizeof file);
  text = string_at(frame->code, name_offset());
  encode_utf8(text.characters, text.length, text.character_bytes, function, sizeof function);
  snprintf(line, sizeof line, "%d", python.line_of(frame->code, frame->instruction));
  bool is_relative = file[0] != '/' && file[0] != '<' && getcwd(folder, sizeof folder);
  const char *pairs[] = {"file", file, "line", line, "function", function, "folder", folder};
  write_text(RECORD_frame, id, pairs, is_relative ? 8 : 6);
}

static void forget_parent(void) {
  readers = 0;
  this_kind = UNKNOWN_THREAD;
}

static __attribute__((constructor)) void start(void) { pthread_atfork(NULL, NULL, forget_parent); }
