// What is learnt once of each return address: its module, and the step to its caller's. Its file and line are looked
// up after the run.
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stacks.h"

#ifdef __x86_64__
// libgcc reads the unwind tables. It has no header for these two functions, whose interface is frozen.
enum { REGISTERS = 18, FRAME_POINTER = 6, STACK_POINTER = 7, RETURN_ADDRESS = 16 };
enum { NOT_SAVED = 0, SAVED_AT_OFFSET = 1 };
struct frame_state {
  void *cfa, *eh_ptr;
  long cfa_offset, args_size, offset[REGISTERS];
  unsigned short cfa_register, return_column;
  char saved[REGISTERS];
};
struct frame_state *__frame_state_for(void *instruction, struct frame_state *state);
const void *_Unwind_Find_FDE(void *instruction, void *bases[3]);

static struct step step_from(char *instruction) {
  struct frame_state state;
  void *bases[3];
  // Where there is no table, as in generated code, the second function would read the code itself.
  if (!_Unwind_Find_FDE(instruction, bases) || !__frame_state_for(instruction, &state)) return (struct step){0};
  long frame_pointer_at = state.saved[FRAME_POINTER] == NOT_SAVED ? 0 : state.offset[FRAME_POINTER];
  bool is_usual = (state.cfa_register == STACK_POINTER || state.cfa_register == FRAME_POINTER) &&
                  state.cfa_offset > 0 && state.cfa_offset <= INT32_MAX &&
                  state.saved[RETURN_ADDRESS] == SAVED_AT_OFFSET && state.offset[RETURN_ADDRESS] == -8 &&
                  state.saved[FRAME_POINTER] <= SAVED_AT_OFFSET && frame_pointer_at <= 0 &&
                  frame_pointer_at >= -state.cfa_offset && frame_pointer_at >= INT16_MIN;
  if (!is_usual) return (struct step){0};
  return (struct step){state.cfa_offset, frame_pointer_at, state.cfa_register == FRAME_POINTER, false};
}
#else
static struct step step_from(char *instruction) { return (struct step){0}; }
#endif

/// The kernel reads the set of signals before it refuses the operation.
bool is_readable(const void *address) {
  int saved_errno = errno;
  bool readable = syscall(SYS_rt_sigprocmask, -1, address, NULL, 8) != 0 && errno == EINVAL;
  errno = saved_errno;
  return readable;
}

/// A program that embeds Python has frames of its own in the same module, so there only the function's name tells.
static bool may_be_interpreter(const char *path, const char *function) {
  const char *name = basename(path);
  if (strncmp(name, "python", 6) == 0 || strncmp(name, "libpython", 9) == 0) return true;
  return function && (strncmp(function, "Py", 2) == 0 || strncmp(function, "_Py", 3) == 0);
}

struct module_path {
  struct module_path *next;
  char *name, *path;
};

/// Resolving takes a system call for each folder, so it is done once for each module. Null if the file is gone.
static const char *path_of(const char *name) {
  static struct module_path *known;
  for (struct module_path *at = __atomic_load_n(&known, __ATOMIC_ACQUIRE); at; at = at->next) {
    if (strcmp(at->name, name) == 0) return at->path;
  }
  struct module_path module = {.name = strdup(name), .path = realpath(name[0] ? name : "/proc/self/exe", NULL)};
  struct module_path *added = module.name && module.path ? malloc(sizeof module) : NULL;
  if (!added) return free(module.name), free(module.path), NULL;
  *added = module;
  do added->next = LOAD(known);
  while (!__sync_bool_compare_and_swap(&known, added->next, added));
  return added->path;
}

struct step describe_native_frame(uint64_t id, void *return_address) {
  // A return address belongs to the instruction after the call, which may be another function's.
  char *instruction = (char *)return_address - 1, offset[24];
  Dl_info symbol;
  struct link_map *module;
  const char *path = dladdr1(instruction, &symbol, (void **)&module, RTLD_DL_LINKMAP) ? path_of(module->l_name) : NULL;
  if (!path) return step_from(instruction);
  if (may_be_interpreter(path, symbol.dli_sname) && adopt_python(module->l_name)) {
    return (struct step){.is_interpreter = true};
  }
  snprintf(offset, sizeof offset, "0x%lx", (uintptr_t)return_address - module->l_addr);
  const char *pairs[] = {"module", path, "offset", offset, "function", symbol.dli_sname};
  write_text(RECORD_frame, id, pairs, symbol.dli_sname ? 6 : 4);
  return step_from(instruction);
}
