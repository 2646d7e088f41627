// What is left of Queuescope's process after a crash (`standby.c`). It waits for the supervisor, which is its child.
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

#include "supervisor.h"

int stand_in_for_queuescope(pid_t supervisor, int status) {
  sigset_t signals;
  sigfillset(&signals);
  sigdelset(&signals, SIGTSTP);
  sigprocmask(SIG_SETMASK, &signals, NULL);
  int ending;
  pid_t ended = 0;
  while (supervisor && !(ended = waitpid(supervisor, &ending, WNOHANG))) {
    int signal = sigwaitinfo(&signals, NULL);
    if (signal > 0 && signal != SIGCHLD) sigqueue(supervisor, signal, (union sigval){0});
  }
  if (ended > 0 && WIFEXITED(ending)) return WEXITSTATUS(ending);
  fputs("queuescope: Queuescope has ended early. The recording is kept; try `queuescope show last`.\n", stderr);
  return status;
}
