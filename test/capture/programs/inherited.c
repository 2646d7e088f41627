// Prints what it was started with. "inherited block PROGRAM..." runs a program with SIGUSR2 blocked.
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

int main(int count, char **arguments) {
  sigset_t blocked;
  sigprocmask(SIG_BLOCK, NULL, &blocked);
  if (count > 2) {
    sigaddset(&blocked, SIGUSR2);
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    return execvp(arguments[2], arguments + 2);
  }
  for (int descriptor = 0; descriptor < 200; descriptor++) {
    if (fcntl(descriptor, F_GETFD) >= 0) printf("descriptor %d flags %o\n", descriptor, fcntl(descriptor, F_GETFL));
  }
  for (int number = 1; number < NSIG; number++) {
    struct sigaction action;
    if (!sigaction(number, NULL, &action) && action.sa_handler == SIG_IGN) printf("ignored %d\n", number);
    if (sigismember(&blocked, number) > 0) printf("blocked %d\n", number);
  }
  for (int resource = 0; resource < RLIM_NLIMITS; resource++) {
    struct rlimit limit;
    getrlimit(resource, &limit);
    printf("limit %d is %lu\n", resource, limit.rlim_cur);
  }
  printf("umask %o, group %d, session %d, folder %s\n", umask(0), getpgrp(), getsid(0), get_current_dir_name());
  for (char **variable = environ; *variable; variable++) printf("variable %.80s\n", *variable);
}
