// Prints to both streams without flushing, and then crashes or hangs.
// Usage: prints crash|hang
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int count, char **arguments) {
  puts("out 1");
  fputs("error 2\n", stderr);
  puts("out 3");
  return strcmp(arguments[count - 1], "hang") == 0 ? pause() : raise(SIGKILL);
}
