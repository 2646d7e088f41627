// Starts the captured program and sees to it that none of its descendants outlives the recording, even when they
// leave its process group, as MPI ranks do, or when Queuescope is killed.
//
// Usage: supervisor PROGRAM [ARGUMENT]...
// Descriptor 3 is a socket to Queuescope. Each byte from it is a signal for every descendant, and its end kills them
// all. When the program ends, one line goes back: "exit CODE NS", "signal NUMBER NS" or "error ERRNO 0".
// The supervisor exits once it has no descendant.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { CONTROL = 3, KILL_AGAIN_MS = 20 };

static long long now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static pid_t parent_of(pid_t pid) {
  char path[32], line[256] = "";
  snprintf(path, sizeof path, "/proc/%d/stat", pid);
  int file = open(path, O_RDONLY);
  if (file < 0) return 0;
  // The line starts "pid (name) state parent", and the name may hold anything.
  const char *name_end = read(file, line, sizeof line - 1) > 0 ? strrchr(line, ')') : NULL;
  close(file);
  return name_end ? atoi(name_end + 4) : 0;
}

static bool is_descendant(pid_t pid) {
  while (pid > 1) {
    pid = parent_of(pid);
    if (pid == getpid()) return true;
  }
  return false;
}

/// `spared_group` has had the signal already, or is 0.
static void signal_descendants(int signal, pid_t spared_group) {
  DIR *processes = opendir("/proc");
  for (struct dirent *entry; processes && (entry = readdir(processes));) {
    pid_t pid = atoi(entry->d_name);
    if (is_descendant(pid) && getpgid(pid) != spared_group) kill(pid, signal);
  }
  if (processes) closedir(processes);
}

static pid_t start_program(char **command, const sigset_t *mask) {
  pid_t program = fork();
  if (program > 0) return program;
  if (program == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, mask, NULL);
    execvp(command[0], command);
  }
  dprintf(CONTROL, "error %d 0\n", errno);
  _exit(127);
}

/// Returns whether any descendant is left.
static bool reap(pid_t program, long long start) {
  int status;
  pid_t ended;
  while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
    if (ended != program) continue;
    if (WIFEXITED(status)) dprintf(CONTROL, "exit %d %lld\n", WEXITSTATUS(status), now_ns() - start);
    else dprintf(CONTROL, "signal %d %lld\n", WTERMSIG(status), now_ns() - start);
  }
  return ended == 0;
}

int main(int count, char **arguments) {
  if (count < 2 || fcntl(CONTROL, F_SETFD, FD_CLOEXEC) < 0) return 2;
  // Orphans become this process's children, not init's.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  // Ctrl-Z stops the supervisor with the rest of its job. Any other signal is the program's business.
  sigset_t blocked, original;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGTSTP);
  sigprocmask(SIG_BLOCK, &blocked, &original);
  int signals = signalfd(-1, &blocked, SFD_CLOEXEC | SFD_NONBLOCK);

  long long start = now_ns();
  pid_t program = start_program(arguments + 1, &original);
  struct pollfd sources[] = {{signals, POLLIN, 0}, {CONTROL, POLLIN, 0}};
  for (bool killing = false, group_interrupted = false; reap(program, start);) {
    poll(sources, 2, killing ? KILL_AGAIN_MS : -1);
    struct signalfd_siginfo received;
    while (read(signals, &received, sizeof received) > 0) group_interrupted |= received.ssi_signo == SIGINT;
    if (sources[1].revents) {
      unsigned char signal;
      killing = read(CONTROL, &signal, 1) <= 0;
      // The terminal sends Ctrl-C to the whole group, and many programs take a second one as "skip the clean-up".
      if (killing) sources[1].fd = -1;
      else signal_descendants(signal, signal == SIGINT && group_interrupted ? getpgrp() : 0);
    }
    if (killing) signal_descendants(SIGKILL, 0);
  }
  return 0;
}
