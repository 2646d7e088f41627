// Opens each library privately. It runs a plug-in, and asks a loader for its platforms and for a 2.0 function.
// Usage: several-loaders LIBRARY...
#include <dlfcn.h>
#include <stdio.h>

int main(int count, char **arguments) {
  for (int i = 1; i < count; i++) {
    void *library = dlopen(arguments[i], RTLD_NOW | RTLD_LOCAL), *platform;
    if (!library) return puts(dlerror()), 8;
    int (*run)(const char *) = dlsym(library, "run");
    int (*get_platforms)(unsigned, void **, unsigned *) = dlsym(library, "clGetPlatformIDs");
    if (run ? run(NULL) : get_platforms(1, &platform, NULL)) return 9;
    printf("library %d %s 2.0\n", i, dlsym(library, "clCreateCommandQueueWithProperties") ? "has" : "lacks");
  }
}
