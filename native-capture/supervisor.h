// The supervisor: a small program between Queuescope and the captured one. `supervisor.c` has its protocol.
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

// supervisor_start.c

/// What Queuescope was started with and Node has changed since. In a mask, bit N - 1 stands for signal N.
struct inheritance {
  uint64_t ignored_signals, blocked_signals;
  /// Bit N stands for the standard descriptor N.
  unsigned closed_descriptors;
  /// 0 leaves it as it is.
  rlim_t open_file_limit;
};
static inline bool has_signal(uint64_t mask, int signal) { return mask >> (signal - 1) & 1; }

struct terminal {
  int master, slave;
};
bool open_terminal(struct terminal *terminal);
/// Copies what is waiting to standard output, or drops it if nobody reads that any more.
void relay_output(const struct terminal *terminal);
/// `terminal` may be null. A failure to start is reported on `control`.
pid_t start_program(char **command, const struct inheritance *inheritance, const struct terminal *terminal,
                    int control);
/// So that a pipe ends when the program closes it.
void close_descriptors_except(int control, int signals, const struct terminal *terminal);

// supervisor_standby.c

/// Returns the status to exit with, which is `status` if there is no supervisor to wait for.
int stand_in_for_queuescope(pid_t supervisor, int status);

// supervisor_descendants.c

bool is_descendant(pid_t pid);
/// With a `spool` folder, both take only those that have a stream in it. `spared_group` is 0 or has had the signal.
void signal_descendants(const char *spool, int signal, pid_t spared_group);
/// Returns how many there are, and names the first few.
size_t name_descendants(const char *spool, char *names, size_t room);
