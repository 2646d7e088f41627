// A launcher that drops LD_PRELOAD and goes past the C library, as one written in Go does.
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

extern char **environ;

int main(int count, char **arguments) {
  unsetenv("LD_PRELOAD");
  return count < 2 || syscall(SYS_execve, arguments[1], arguments + 1, environ);
}
