// Starts the program as the user's shell would have, or on a terminal of its own.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "supervisor.h"

/// More than a terminal can hold, so that one call takes all that was written before it, and still ends.
enum { RELAYED_AT_ONCE_BYTES = 256 << 10 };

bool open_terminal(struct terminal *terminal) {
  int master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
  if (master < 0 || grantpt(master) || unlockpt(master)) return false;
  // This process leads a session, so the terminal becomes that session's own.
  int slave = open(ptsname(master), O_RDWR | O_CLOEXEC);
  struct termios modes;
  if (slave < 0 || tcgetattr(slave, &modes)) return false;
  // Nobody can type, so a prompt reads the end of its input at once.
  modes.c_lflag &= ~ICANON;
  modes.c_cc[VMIN] = modes.c_cc[VTIME] = 0;
  modes.c_oflag &= ~OPOST;
  tcsetattr(slave, TCSANOW, &modes);
  ioctl(slave, TIOCSWINSZ, &(struct winsize){.ws_row = 40, .ws_col = 100});
  *terminal = (struct terminal){master, slave};
  return true;
}

void relay_output(const struct terminal *terminal) {
  char bytes[4096];
  ssize_t count;
  for (size_t total = 0; total < RELAYED_AT_ONCE_BYTES; total += count) {
    if ((count = read(terminal->master, bytes, sizeof bytes)) <= 0) return;
    for (ssize_t done = 0, written; done < count; done += written) {
      if ((written = write(STDOUT_FILENO, bytes + done, count - done)) <= 0) break;
    }
  }
}

static void inherit(const struct inheritance *inheritance) {
  sigset_t blocked;
  sigemptyset(&blocked);
  for (int number = 1; number <= 64; number++) {
    if (has_signal(inheritance->ignored_signals, number)) signal(number, SIG_IGN);
    if (has_signal(inheritance->blocked_signals, number)) sigaddset(&blocked, number);
  }
  sigprocmask(SIG_SETMASK, &blocked, NULL);
  for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++) {
    if (inheritance->closed_descriptors >> descriptor & 1) close(descriptor);
  }
  struct rlimit limit;
  if (!inheritance->open_file_limit || getrlimit(RLIMIT_NOFILE, &limit)) return;
  limit.rlim_cur = inheritance->open_file_limit;
  setrlimit(RLIMIT_NOFILE, &limit);
}

pid_t start_program(char **command, const struct inheritance *inheritance, const struct terminal *terminal,
                    int control) {
  pid_t program = fork();
  if (program > 0) return program;
  if (program == 0) {
    if (terminal) dup2(terminal->slave, STDOUT_FILENO), dup2(terminal->slave, STDERR_FILENO);
    inherit(inheritance);
    execvp(command[0], command);
  }
  dprintf(control, "error %d 0\n", errno);
  _exit(127);
}

void close_descriptors_except(int control, int signals, const struct terminal *terminal) {
  DIR *open_ones = opendir("/proc/self/fd");
  if (!open_ones) return;
  for (struct dirent *entry; (entry = readdir(open_ones));) {
    int descriptor = atoi(entry->d_name);
    bool is_terminal = terminal && (descriptor == terminal->master || descriptor == terminal->slave);
    bool is_own = descriptor == control || descriptor == signals || descriptor == dirfd(open_ones);
    if (descriptor > STDERR_FILENO && !is_own && !is_terminal) close(descriptor);
  }
  closedir(open_ones);
}
