// Three ways in, which all end in the same wrappers, and these call the OpenCL library that the program chose:
// - a program that links OpenCL binds to the exported wrappers, because this library is preloaded;
// - one that opens it, by name or by path, is handed the wrappers by `dlsym`;
// - one that escapes both (a loader linked statically, RTLD_DEEPBIND) loads this library as an OpenCL layer.
// Whichever comes first sets `real`. If that is not the layer, the layer steps aside, so nothing is recorded twice.
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

#include "recorder.h"

struct functions real;
bool loader_adopted;
/// Where the adopted library is mapped.
static void *loader_base;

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

const struct hook *find_hook(const char *name) {
  for (const struct hook *hook = hooks; hook < hooks + HOOK_COUNT; hook++) {
    if (hook->wrapper && strcmp(hook->name, name) == 0) return hook;
  }
  return NULL;
}

static cl_int missing_function(void) { return CL_INVALID_OPERATION; }

static void set_original(const struct hook *hook, void *function) {
  *hook->original = function && function != hook->wrapper ? function : (void *)missing_function;
}

/// Takes no lock, since it may run inside `dlopen`. Threads that race here store the same functions.
static void adopt(void *library) {
  for (const struct hook *hook = hooks; hook < hooks + HOOK_COUNT; hook++) {
    set_original(hook, system_dlsym()(library, hook->name));
  }
  Dl_info info;
  if (dladdr((void *)real.clGetPlatformIDs, &info)) loader_base = info.dli_fbase;
  // Functions that it lacks are no error of the program's.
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
  return system_dlsym()(RTLD_NEXT, "clGetPlatformIDs") ? RTLD_NEXT : NULL;
}

void adopt_loader(void) { adopt(loaded_opencl() ?: dlopen("libOpenCL.so.1", RTLD_LAZY) ?: RTLD_NEXT); }

static bool is_in_loader(void *address) {
  Dl_info info;
  return dladdr(address, &info) && (info.dli_fbase == loader_base || is_loader_path(info.dli_fname));
}

static __attribute__((noinline)) void *find_wrapper(void *library, const struct hook *hook, void *caller) {
  void *found = system_dlsym()(library, hook->name);
  if (found == hook->wrapper) {
    // The program is probing for OpenCL, and must not find it merely because of the wrappers.
    if (!loader_adopted && loaded_opencl()) adopt_loader();
    if (loader_adopted && *hook->original != missing_function) return found;
    // This sets `dlerror`. It must not be a jump, or "next" would count from the program and find the wrapper again.
    void *volatile next = system_dlsym()(RTLD_NEXT, hook->name);
    return next;
  }
  // A loader looks functions up in its drivers, and a stand-in for the loader looks them up in the real one.
  if (!found || !is_in_loader(found) || is_in_loader(caller)) return found;
  if (!loader_adopted) adopt_loader();
  return *hook->original == missing_function ? found : hook->wrapper;
}

EXPORT void *dlsym(void *library, const char *name) {
  const struct hook *hook = library != RTLD_NEXT && name[0] == 'c' && name[1] == 'l' ? find_hook(name) : NULL;
  if (hook) return find_wrapper(library, hook, __builtin_return_address(0));
  // This must compile to a jump, as it does at -O2: RTLD_NEXT and RTLD_DEFAULT depend on the return address.
  return system_dlsym()(library, name);
}

EXPORT cl_int clGetLayerInfo(cl_uint name, size_t size, void *value, size_t *size_out) {
  cl_uint version = CL_LAYER_API_VERSION_100;
  return name == CL_LAYER_API_VERSION ? answer(&version, sizeof version, size, value, size_out) : CL_INVALID_VALUE;
}

EXPORT cl_int clInitLayer(cl_uint count, void *const *below, cl_uint *count_out, void *const **table_out) {
  void **table = calloc(count, sizeof *table);
  if (!table) return CL_OUT_OF_HOST_MEMORY;
  memcpy(table, below, count * sizeof *table);
  for (const struct hook *hook = hooks; !loader_adopted && hook < hooks + HOOK_COUNT; hook++) {
    set_original(hook, hook->slot < count ? below[hook->slot] : NULL);
    if (hook->wrapper && hook->slot < count) table[hook->slot] = hook->wrapper;
  }
  __atomic_store_n(&loader_adopted, true, __ATOMIC_RELEASE);
  *count_out = count;
  *table_out = table;
  return CL_SUCCESS;
}

EXPORT cl_int clInitLayerWithProperties(cl_uint count, void *const *below, cl_uint *count_out, void *const **table_out,
                                        const cl_properties *properties) {
  (void)properties;
  return clInitLayer(count, below, count_out, table_out);
}

/// Required beside `clInitLayerWithProperties`. The library stays loaded, and its stream needs no closing.
EXPORT cl_int clDeinitLayer(void) { return CL_SUCCESS; }
