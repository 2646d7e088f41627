// Puts this library back into LD_PRELOAD when a launcher has replaced that variable, since not every loader supports
// layers. A program whose environment was cleared is left alone. These may run after `vfork`, so they allocate nothing.
#include <dlfcn.h>
#include <spawn.h>
#include <stdarg.h>
#include <unistd.h>

#include "recorder.h"

#define PRELOAD "LD_PRELOAD="

typedef char *const *strings;

static const char *own_path;
static struct {
  __typeof__(execve) *execve, *execvpe;
  __typeof__(posix_spawn) *posix_spawn, *posix_spawnp;
} next;

static __attribute__((constructor)) void start(void) {
  Dl_info info;
  if (dladdr(&next, &info)) own_path = info.dli_fname;
  next.execve = next_definition("execve");
  next.execvpe = next_definition("execvpe");
  next.posix_spawn = next_definition("posix_spawn");
  next.posix_spawnp = next_definition("posix_spawnp");
}

static bool starts_with(const char *text, const char *start) { return strncmp(text, start, strlen(start)) == 0; }

static const char *value_of(strings environment, const char *name_and_sign) {
  for (; environment && *environment; environment++) {
    if (starts_with(*environment, name_and_sign)) return *environment + strlen(name_and_sign);
  }
  return NULL;
}

/// The room that `with_preload` needs, or 0 if the environment is to stay as it is.
static size_t bytes_needed(strings environment) {
  // Another library's constructor may start a program before this one's has run.
  if (!next.posix_spawnp) start();
  const char *preload = value_of(environment, PRELOAD) ?: "";
  if (!own_path || !value_of(environment, SPOOL_VARIABLE "=") || strstr(preload, own_path)) return 0;
  size_t count = 0;
  while (environment[count]) count++;
  return (count + 2) * sizeof(char *) + sizeof PRELOAD ":" + strlen(own_path) + strlen(preload);
}

static strings with_preload(strings environment, char **copy) {
  size_t count = 0;
  for (strings variable = environment; *variable; variable++) {
    if (!starts_with(*variable, PRELOAD)) copy[count++] = *variable;
  }
  const char *preload = value_of(environment, PRELOAD);
  copy[count] = (char *)(copy + count + 2);
  copy[count + 1] = NULL;
  char *end = stpcpy(stpcpy(copy[count], PRELOAD), own_path);
  if (preload && *preload) stpcpy(stpcpy(end, ":"), preload);
  return copy;
}

#define RESTORE_PRELOAD(environment)        \
  size_t bytes = bytes_needed(environment); \
  if (bytes) environment = with_preload(environment, alloca(bytes))

EXPORT int execve(const char *path, strings arguments, strings environment) {
  RESTORE_PRELOAD(environment);
  return next.execve(path, arguments, environment);
}

EXPORT int execvpe(const char *file, strings arguments, strings environment) {
  RESTORE_PRELOAD(environment);
  return next.execvpe(file, arguments, environment);
}

EXPORT int execv(const char *path, strings arguments) { return execve(path, arguments, environ); }
EXPORT int execvp(const char *file, strings arguments) { return execvpe(file, arguments, environ); }

#define DEFINE_LIST_FORM(name, array_form, environment)                      \
  EXPORT int name(const char *file, const char *first, ...) {                \
    va_list list;                                                            \
    size_t count = 1;                                                        \
    va_start(list, first);                                                   \
    while (va_arg(list, char *)) count++;                                    \
    va_end(list);                                                            \
    char *arguments[count + 1];                                              \
    arguments[0] = (char *)first;                                            \
    va_start(list, first);                                                   \
    for (size_t i = 1; i <= count; i++) arguments[i] = va_arg(list, char *); \
    strings variables = environment;                                         \
    va_end(list);                                                            \
    return array_form(file, arguments, variables);                           \
  }
DEFINE_LIST_FORM(execl, execve, environ)
DEFINE_LIST_FORM(execlp, execvpe, environ)
DEFINE_LIST_FORM(execle, execve, va_arg(list, strings))

#define DEFINE_SPAWN(name)                                                                       \
  EXPORT int name(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,       \
                  const posix_spawnattr_t *attributes, strings arguments, strings environment) { \
    RESTORE_PRELOAD(environment);                                                                \
    return next.name(pid, file, actions, attributes, arguments, environment);                    \
  }
DEFINE_SPAWN(posix_spawn)
DEFINE_SPAWN(posix_spawnp)
