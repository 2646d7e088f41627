// Runs a plug-in's `main` with the plug-in's libraries kept private, as Python does.
// Usage: plugin-host PLUGIN [deep]
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char **arguments) {
  if (dlsym(RTLD_DEFAULT, "clGetPlatformIDs")) return fputs("OpenCL is visible before it is loaded\n", stderr), 8;
  // Relative to this program, the next library with `dlsym` is the first one loaded.
  if (dlsym(RTLD_NEXT, "dlsym") != dlsym(RTLD_DEFAULT, "dlsym")) return fputs("RTLD_NEXT is wrong\n", stderr), 8;
  void *plugin = dlopen(arguments[1], RTLD_NOW | RTLD_LOCAL | (count > 2 ? RTLD_DEEPBIND : 0));
  if (!plugin) return fprintf(stderr, "%s\n", dlerror()), 8;
  return ((int (*)(void))dlsym(plugin, "main"))();
}
