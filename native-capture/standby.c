// Used in Queuescope's own process, which is what a shell or `mpirun` waits for. If Node aborts, as it does when memory
// runs out, the process turns into `supervisor -w`. So the job still ends with the program, and with its status.
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "recorder.h"

static char supervisor_path[PATH_MAX], pid_text[16], status_text[16];
static bool is_running;

static void become_waiter(int signal) {
  fcntl(STDERR_FILENO, F_SETFD, 0);
  execve(supervisor_path, (char *[]){supervisor_path, "-w", pid_text, status_text, NULL}, (char *[]){NULL});
  _exit(128 + signal);
}

/// An uncaught exception exits in the ordinary way.
static void wait_if_running(void) {
  if (is_running) become_waiter(SIGABRT);
}

/// `pid` is the running supervisor's, or 0 once the program has ended with `status`.
EXPORT void queuescope_stand_by(const char *supervisor, int pid, int status) {
  static const int fatal_signals[] = {SIGABRT, SIGTRAP, SIGILL, SIGBUS};
  if (!supervisor_path[0]) atexit(wait_if_running);
  snprintf(supervisor_path, sizeof supervisor_path, "%s", supervisor);
  snprintf(pid_text, sizeof pid_text, "%d", pid);
  snprintf(status_text, sizeof status_text, "%d", status);
  is_running = pid;
  for (size_t i = 0; i < LENGTH(fatal_signals); i++) signal(fatal_signals[i], become_waiter);
}
