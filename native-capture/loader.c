// Three ways in, which all end in the same wrappers, and these call what the program would have called:
// - a program that links OpenCL binds to the exported wrappers, because this library is preloaded;
// - one that opens it, by name or by path, is handed the wrappers by `dlsym`;
// - one that escapes both (a loader linked statically, RTLD_DEEPBIND) loads this library as an OpenCL layer.
// Whichever comes first sets `real`. If that is not the layer, the layer steps aside, so nothing is recorded twice.
//
// A process may hold several loaders, each with its own drivers. Any of them passes a call on an object to that
// object's driver, so `real` serves for those. The few calls that start from a platform go to the caller's own loader.
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

#include "recorder.h"

bool loader_adopted;
/// Where the adopted library is mapped.
static void *loader_base;
static bool adopted_as_layer;
static bool started, loader_came_later;

typedef void *(*symbol_finder)(void *library, const char *name);

static symbol_finder system_dlsym(void) {
  static symbol_finder found;
  // The first is today's; the rest are those of x86-64, of AArch64 and POWER, and of RISC-V before it.
  static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17", "GLIBC_2.27"};
  for (size_t i = 0; !found && i < LENGTH(versions); i++) {
    found = (symbol_finder)dlvsym(RTLD_NEXT, "dlsym", versions[i]);
  }
  return found;
}

/// It must not be a jump, or "next" would count from the caller and find the wrapper again.
void *next_definition(const char *name) {
  void *volatile next = system_dlsym()(RTLD_NEXT, name);
  return next;
}

/// The system's, unless the user has preloaded one too.
static symbol_finder next_dlsym(void) {
  static symbol_finder found;
  return found ?: (found = (symbol_finder)next_definition("dlsym"));
}

static void *base_of(void *address) {
  Dl_info info;
  return address && dladdr(address, &info) ? info.dli_fbase : NULL;
}

const struct hook *find_hook(const char *name) {
  if (name[0] != 'c' || name[1] != 'l') return NULL;
  for (const struct hook *hook = hooks; hook < hooks + HOOK_COUNT; hook++) {
    if (hook->wrapper && strcmp(hook->name, name) == 0) return hook;
  }
  return NULL;
}

static void *symbol_in(void *library, const struct hook *hook) {
  void *found = library == RTLD_NEXT ? next_definition(hook->name) : system_dlsym()(library, hook->name);
  return found == hook->wrapper ? NULL : found;
}

/// A second loader may be newer than the first.
static void fill_gaps_from(void *library) {
  for (const struct hook *hook = hooks; hook < hooks + HOOK_COUNT; hook++) {
    if (*hook->original == hook->missing) *hook->original = symbol_in(library, hook) ?: hook->missing;
  }
  // Functions that it lacks are no error of the program's.
  dlerror();
}

/// Takes no lock, since it may run inside `dlopen`. Threads that race here store the same functions.
/// A linked call passes through the libraries that the user preloaded, and one found by `dlsym` does not.
static void adopt(void *library, bool linked) {
  for (const struct hook *hook = hooks; hook < hooks + HOOK_COUNT; hook++) {
    *hook->original = (linked ? symbol_in(RTLD_NEXT, hook) : NULL) ?: symbol_in(library, hook) ?: hook->missing;
  }
  loader_base = base_of(system_dlsym()(library, "clGetPlatformIDs"));
  dlerror();
  __atomic_store_n(&loader_adopted, true, __ATOMIC_RELEASE);
}

/// Python wheels carry their own copy, as libOpenCL-HASH.so.
static bool is_loader_path(const char *path) {
  const char *name = basename(path);
  return strncmp(name, "libOpenCL.", 10) == 0 || strncmp(name, "libOpenCL-", 10) == 0;
}

static int copy_path_if_loader(struct dl_phdr_info *library, size_t size, void *path) {
  (void)size;
  return is_loader_path(library->dlpi_name) && snprintf(path, PATH_MAX, "%s", library->dlpi_name);
}

/// Finds it also where RTLD_NEXT cannot: among the private dependencies of a plug-in or Python module.
static void *loaded_opencl(void) {
  char path[PATH_MAX];
  if (dl_iterate_phdr(copy_path_if_loader, path)) return dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  return next_definition("clGetPlatformIDs") ? RTLD_NEXT : NULL;
}

void adopt_loader(void) { adopt(loaded_opencl() ?: dlopen("libOpenCL.so.1", RTLD_LAZY) ?: RTLD_NEXT, true); }

/// Null for the program itself, whose libraries are all global. The caller closes it.
static void *open_module_at(void *address) {
  Dl_info info;
  struct link_map *module;
  if (!dladdr1(address, &info, (void **)&module, RTLD_DL_LINKMAP) || !module->l_name[0]) return NULL;
  return dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD);
}

void *linked_definition(const struct hook *hook, void *caller) {
  void *found = symbol_in(RTLD_NEXT, hook), *module = found ? NULL : open_module_at(caller);
  if (module) {
    found = symbol_in(module, hook);
    if (found && loader_adopted) fill_gaps_from(module);
    dlclose(module);
  }
  dlerror();
  return found;
}

// An entry stands for one loader's function: it tells the wrapper which, and jumps to it, so the call site is kept.
// These functions have at most six parameters, which all travel in registers.
#define SIX_PARAMETERS void *a, void *b, void *c, void *d, void *e, void *f
typedef void *(*entry_function)(SIX_PARAMETERS);
static struct entry {
  void *function;
  entry_function wrapper;
} entries[32];
static __thread void *entered_function;

#define DEFINE_ENTRY(n)                          \
  static void *entry_##n(SIX_PARAMETERS) {       \
    entered_function = entries[n].function;      \
    return entries[n].wrapper(a, b, c, d, e, f); \
  }
#define NAME_ENTRY(n) entry_##n,
/// Numbered in octal.
#define EACH_ENTRY(X) EIGHT(X, 00) EIGHT(X, 01) EIGHT(X, 02) EIGHT(X, 03)
EACH_ENTRY(DEFINE_ENTRY)
static const entry_function entry_functions[] = {EACH_ENTRY(NAME_ENTRY)};

static void *wrapper_of(const struct hook *hook, void *function) {
  if (!hook->per_loader) return hook->wrapper;
  for (size_t i = 0; i < LENGTH(entries); i++) {
    void *holder = NULL;
    __atomic_compare_exchange_n(&entries[i].function, &holder, function, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    if (holder && holder != function) continue;
    entries[i].wrapper = (entry_function)hook->wrapper;
    return (void *)entry_functions[i];
  }
  // Past six loaders, these calls go unrecorded. They enqueue nothing.
  return function;
}

void *callers_function(const char *name, void *caller) {
  const struct hook *hook = find_hook(name);
  void *function = entered_function;
  entered_function = NULL;
  // A module that was loaded since the start comes here before it can use a newer function.
  hide_missing_functions();
  function = function ?: linked_definition(hook, caller);
  // The loader that has this library as a layer would bring the call back here.
  bool comes_back = adopted_as_layer && base_of(function) == loader_base;
  return function && !comes_back ? function : *hook->original;
}

void adopt_as_layer(void *loader_code, void *const *below, void **table, size_t count) {
  if (loader_adopted) return;
  for (const struct hook *hook = hooks; hook < hooks + HOOK_COUNT; hook++) {
    void *function = hook->slot < count ? below[hook->slot] : NULL;
    *hook->original = function ?: hook->missing;
    if (hook->wrapper && function) table[hook->slot] = wrapper_of(hook, function);
  }
  loader_base = base_of(loader_code);
  adopted_as_layer = true;
  __atomic_store_n(&loader_adopted, true, __ATOMIC_RELEASE);
}

bool is_in_loader(void *address) {
  Dl_info info;
  return dladdr(address, &info) && (info.dli_fbase == loader_base || is_loader_path(info.dli_fname));
}

/// Whether the wrapper passes its calls to the caller, which would then call the wrapper again.
static bool is_below_wrapper(const struct hook *hook, void *caller) {
  void *base = base_of(caller);
  return is_in_loader(caller) || (base && base == base_of(symbol_in(RTLD_NEXT, hook)));
}

static __attribute__((noinline)) void *find_wrapper(void *library, const struct hook *hook, void *caller) {
  void *found = next_dlsym()(library, hook->name);
  if (found == hook->wrapper) {
    // The program is probing for OpenCL, and must not find it merely because of the wrappers.
    found = linked_definition(hook, caller);
    // Failing again sets `dlerror`.
    if (!found) return next_definition(hook->name);
    if (!loader_adopted) adopt_loader();
    return wrapper_of(hook, found);
  }
  if (!found || !is_in_loader(found)) return found;
  // A loader looks functions up in its drivers, and the user's shim looks them up in the loader.
  bool below = is_below_wrapper(hook, caller);
  dlerror();
  if (below) return found;
  if (!loader_adopted) adopt(library, !started || !loader_came_later);
  if (*hook->original == hook->missing) fill_gaps_from(library);
  return wrapper_of(hook, found);
}

EXPORT void *dlsym(void *library, const char *name) {
  const struct hook *hook = library == RTLD_NEXT ? NULL : find_hook(name);
  if (hook) return find_wrapper(library, hook, __builtin_return_address(0));
  // This must compile to a jump, as it does at -O2: RTLD_NEXT and RTLD_DEFAULT depend on the return address.
  return next_dlsym()(library, name);
}

/// AddressSanitizer refuses to start after another library, though this one replaces nothing that it does. This is for
/// a launcher that sets ASAN_OPTIONS anew.
EXPORT const char *__asan_default_options(void) { return "verify_asan_link_order=0"; }

static __attribute__((constructor)) void start(void) {
  char path[PATH_MAX];
  loader_came_later = !dl_iterate_phdr(copy_path_if_loader, path);
  started = true;
  hide_missing_functions();
}
