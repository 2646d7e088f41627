// Preloaded, it gives a process the file locks of a cluster's file system. With FILE_LOCKS=absent every request fails.
// Otherwise every request succeeds and meets no other process's, as when locks are local to each host.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int fcntl(int descriptor, int request, ...) {
  va_list rest;
  va_start(rest, request);
  struct flock *argument = va_arg(rest, struct flock *);
  va_end(rest);
  if (request != F_GETLK && request != F_SETLK && request != F_SETLKW) {
    return syscall(SYS_fcntl, descriptor, request, argument);
  }
  if (strcmp(getenv("FILE_LOCKS") ?: "", "absent") == 0) return errno = ENOSYS, -1;
  if (request == F_GETLK) argument->l_type = F_UNLCK;
  return 0;
}

int fcntl64(int descriptor, int request, ...) __attribute__((alias("fcntl")));
