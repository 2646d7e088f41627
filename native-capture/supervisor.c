// Starts the captured program, passes signals on to it, and says when its recording is over. It depends on nothing
// that Queuescope does afterwards, so the program finishes whatever happens to Queuescope.
//
// Usage: supervisor -c CONTROL [OPTION]... -- PROGRAM [ARGUMENT]...
//   -s FOLDER   the spool. Without it, nothing that the program leaves running is waited for
//   -t SECONDS  the time limit
//   -p          gives the program a terminal, and copies its output to standard output
//   -i, -b, -x, -n NUMBER   the fields of `struct inheritance`, in its order
//   -a INDEX, -e NAME       that argument, counted back from the last, or that variable has bytes written as %e9
//
// CONTROL is the descriptor of a socket to Queuescope. Each byte from it is a signal that Queuescope received; Stop is
// SIGINT. These lines go back:
//   exit CODE NS, signal NUMBER NS, error ERRNO 0   how the program ended
//   stopped cancel, stopped timeout                 why it was told to
//   using NAMES, may-use NAMES                      descendants that are waited for, and what they do with OpenCL
//   left NAMES                                      descendants that run on after the recording
// The socket is closed when the recording is over. The supervisor exits as `queuescope capture` would.
//
// `supervisor -w PID STATUS` takes the place of a crashed Queuescope, and passes its signals on with `sigqueue`.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "generated_names.h"
#include "supervisor.h"

enum { CHECK_MS = 200, NAMES_BYTES = 256 };
/// For a program to clean up, between being told to stop and being killed.
static const double CLEAN_UP_S = 3;
/// For a descendant to reach its first OpenCL call.
static const double START_UP_S = 1;

static int control = -1;
static const char *spool;
static struct inheritance inheritance;
static struct terminal own_terminal, *terminal;

/// 0 once it has ended.
static pid_t program;
static double started_at, time_out_at = INFINITY, kill_at = INFINITY;
/// When the program, or a descendant that uses OpenCL, was last seen.
static double last_seen_at;
static int exit_code;
static double wall_ns;
static bool stopped;
/// The stop came after the program's end, so it applies only to descendants that use OpenCL.
static bool stopped_late;
/// Signals that came to the whole process group, so that Queuescope's word of them is no news.
static bool came_to_group[NSIG];

static double now_s(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

static const char *in_spool(const char *name) {
  static char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", spool, name);
  return path;
}

static void note_stop(const char *reason) {
  if (!stopped) dprintf(control, "stopped %s\n", reason), stopped_late = !program;
  stopped = true;
}

/// A group that has had the signal is spared: many programs take a second one as "skip the clean-up".
static void signal_job(int signal, bool group_has_it) {
  signal_descendants(stopped_late ? spool : NULL, signal, group_has_it ? getpgrp() : 0);
}

static void stop(const char *reason, int signal, bool group_has_it) {
  note_stop(reason);
  if (kill_at < INFINITY) return;
  signal_job(signal, group_has_it);
  kill_at = now_s() + CLEAN_UP_S;
}

static void pass_on(int signal, bool group_has_it) {
  bool ignored = has_signal(inheritance.ignored_signals, signal);
  if (signal == SIGINT && !(ignored && group_has_it)) {
    stop("cancel", signal, group_has_it);
  } else if (signal == SIGTERM && !ignored) {
    // Its sender, such as a batch system, decides how long the program may take over a checkpoint.
    note_stop("cancel");
    signal_job(signal, group_has_it);
  } else if (program && !group_has_it) {
    kill(program, signal);
  }
}

static void take_from_queuescope(int signal) {
  if (!came_to_group[signal]) pass_on(signal, false);
  came_to_group[signal] = false;
}

static void read_signals(int signals) {
  struct signalfd_siginfo received;
  while (read(signals, &received, sizeof received) > 0) {
    if (received.ssi_code == SI_QUEUE) {
      take_from_queuescope(received.ssi_signo);
      continue;
    }
    came_to_group[received.ssi_signo] = true;
    // A script's `kill 0` is its own business.
    if (!is_descendant(received.ssi_pid)) pass_on(received.ssi_signo, true);
  }
}

/// Returns false once Queuescope has gone.
static bool read_control(void) {
  unsigned char signal;
  if (read(control, &signal, 1) <= 0) return false;
  take_from_queuescope(signal);
  return true;
}

/// Returns whether any descendant is left.
static bool reap(void) {
  int status;
  pid_t ended;
  while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
    if (ended != program) continue;
    program = 0;
    exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    last_seen_at = now_s();
    wall_ns = (last_seen_at - started_at) * 1e9;
    if (WIFEXITED(status)) dprintf(control, "exit %d %.0f\n", WEXITSTATUS(status), wall_ns);
    else dprintf(control, "signal %d %.0f\n", WTERMSIG(status), wall_ns);
  }
  return ended == 0;
}

/// Once, and only for a wait that is long enough to notice.
static void announce_wait(const char *reason, const char *names) {
  static bool announced;
  static double first_wait_at = INFINITY;
  if (first_wait_at == INFINITY) first_wait_at = now_s();
  if (announced || now_s() < first_wait_at + CHECK_MS / 2e3) return;
  if (terminal) relay_output(terminal);
  dprintf(control, "%s %s\n", reason, names);
  announced = true;
}

/// Asked while the program has ended and descendants are left.
static bool is_worth_waiting(void) {
  char names[NAMES_BYTES];
  if (kill_at < INFINITY && !stopped_late) return true;
  if (!spool) return false;
  if (name_descendants(spool, names, sizeof names)) {
    last_seen_at = now_s();
    if (!stopped) announce_wait("using", names);
    return true;
  }
  if (stopped) return false;
  if (access(in_spool(COMMANDS_MARK), F_OK) == 0) return now_s() < last_seen_at + START_UP_S;
  if (name_descendants(NULL, names, sizeof names)) announce_wait("may-use", names);
  return true;
}

static void watch(int signals) {
  enum { SIGNALS, CONTROL, OUTPUT, SOURCE_COUNT };
  struct pollfd sources[] = {{signals, POLLIN, 0}, {control, POLLIN, 0}, {terminal ? terminal->master : -1, POLLIN, 0}};
  for (double check_at = 0; reap();) {
    if (now_s() >= time_out_at) stop("timeout", SIGTERM, false);
    if (!program && now_s() >= check_at) {
      if (!is_worth_waiting()) return;
      check_at = now_s() + CHECK_MS / 2e3;
    }
    if (now_s() >= kill_at) signal_job(SIGKILL, false);
    poll(sources, SOURCE_COUNT, program && !stopped && time_out_at == INFINITY ? -1 : CHECK_MS);
    read_signals(signals);
    if (sources[OUTPUT].revents) relay_output(terminal);
    if (sources[CONTROL].revents && !read_control()) {
      sources[CONTROL].fd = -1;
      dprintf(STDERR_FILENO, "queuescope: Queuescope has ended early. The program goes on and is still recorded; "
                             "once it has ended, `queuescope show last` stores and shows the run.\n");
    }
  }
}

/// Descendants that run on could not write to a terminal that nobody holds.
static void serve_terminal(int signals) {
  close(STDOUT_FILENO);
  struct pollfd sources[] = {{signals, POLLIN, 0}, {terminal->master, POLLIN, 0}};
  while (reap()) {
    poll(sources, 2, -1);
    struct signalfd_siginfo received;
    while (read(signals, &received, sizeof received) > 0) continue;
    relay_output(terminal);
  }
}

/// In place, since the text only gets shorter.
static void unescape(char *text) {
  if (!text) return;
  char *to = text;
  for (const char *from = text; *from; from++, to++) {
    bool is_escape = *from == '%' && from[1] && from[2];
    *to = is_escape ? strtol((char[]){from[1], from[2], 0}, NULL, 16) : *from;
    if (is_escape) from += 2;
  }
  memset(to, 0, strlen(to));
}

static void read_options(int count, char **arguments) {
  for (int option; (option = getopt(count, arguments, "+c:s:t:pi:b:x:n:a:e:")) > 0;) {
    if (option == 'c') control = atoi(optarg);
    if (option == 's') spool = optarg;
    if (option == 't') time_out_at = now_s() + atof(optarg);
    if (option == 'p') terminal = &own_terminal;
    if (option == 'i') inheritance.ignored_signals = strtoull(optarg, NULL, 10);
    if (option == 'b') inheritance.blocked_signals = strtoull(optarg, NULL, 10);
    if (option == 'x') inheritance.closed_descriptors = atoi(optarg);
    if (option == 'n') inheritance.open_file_limit = strtoull(optarg, NULL, 10);
    if (option == 'a') unescape(arguments[count - 1 - atoi(optarg)]);
    if (option == 'e') unescape(getenv(optarg));
  }
}

static void mark_spool(void) {
  FILE *mark = fopen(in_spool(SUPERVISOR_MARK), "w");
  char host[HOST_NAME_MAX + 1] = "";
  gethostname(host, sizeof host);
  if (mark) fprintf(mark, "%d %s", getpid(), host), fclose(mark);
}

/// As `saveOutcome` in spool.ts does, so that a program that outlived Queuescope still counts as complete.
static void save_success(void) {
  FILE *outcome = fopen(in_spool("outcome.json"), "w");
  if (outcome) fprintf(outcome, "{\"status\":\"complete\",\"wallNs\":%.0f}", wall_ns), fclose(outcome);
}

int main(int count, char **arguments) {
  if (count == 4 && strcmp(arguments[1], "-w") == 0) {
    return stand_in_for_queuescope(atoi(arguments[2]), atoi(arguments[3]));
  }
  read_options(count, arguments);
  if (optind == count || fcntl(control, F_SETFD, FD_CLOEXEC) < 0) return 2;
  // Orphans become this process's children, not init's.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  // Ctrl-Z stops the supervisor with the rest of its job. Any other signal is the program's business.
  sigset_t blocked;
  sigfillset(&blocked);
  if (!has_signal(inheritance.ignored_signals, SIGTSTP)) sigdelset(&blocked, SIGTSTP);
  sigprocmask(SIG_BLOCK, &blocked, NULL);
  int signals = signalfd(-1, &blocked, SFD_CLOEXEC | SFD_NONBLOCK);
  if (terminal && !open_terminal(terminal)) return dprintf(control, "error %d 0\n", errno), 2;
  if (spool) mark_spool();

  started_at = now_s();
  program = start_program(arguments + optind, &inheritance, terminal, control);
  close_descriptors_except(control, signals, terminal);
  watch(signals);

  char names[NAMES_BYTES];
  if (terminal) relay_output(terminal);
  if (spool && !exit_code && !stopped) save_success();
  if (spool) unlink(in_spool(SUPERVISOR_MARK));
  if (reap() && name_descendants(NULL, names, sizeof names)) dprintf(control, "left %s\n", names);
  close(control);
  if (terminal) serve_terminal(signals);
  return exit_code ?: stopped;
}
