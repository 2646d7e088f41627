// The processes that the program started, also those that left its process group, as daemons and MPI ranks do.
#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "generated_names.h"
#include "supervisor.h"

enum { MOST_NAMED = 4 };

struct process {
  pid_t parent;
  char name[16];
};

static struct process read_process(pid_t pid) {
  struct process process = {0};
  char path[32], line[256] = "";
  snprintf(path, sizeof path, "/proc/%d/stat", pid);
  int file = open(path, O_RDONLY);
  if (file < 0) return process;
  // The line starts "pid (name) state parent", and the name may hold anything.
  char *name_end = read(file, line, sizeof line - 1) > 0 ? strrchr(line, ')') : NULL;
  close(file);
  if (!name_end) return process;
  process.parent = atoi(name_end + 4);
  sscanf(line, "%*d (%15[^)\r\n]", process.name);
  return process;
}

bool is_descendant(pid_t pid) {
  while (pid > 1) {
    pid = read_process(pid).parent;
    if (pid == getpid()) return true;
  }
  return false;
}

/// The id that the process knows itself by, which differs in a namespace.
static pid_t own_id_of(pid_t pid) {
  char path[32], line[256];
  snprintf(path, sizeof path, "/proc/%d/status", pid);
  FILE *status = fopen(path, "r");
  if (!status) return pid;
  while (fgets(line, sizeof line, status)) {
    if (strncmp(line, "NSpid:\t", 7) == 0) pid = atoi(strrchr(line, '\t'));
  }
  fclose(status);
  return pid;
}

/// A stream's name ends in its process's id.
static bool has_stream(const char *spool, pid_t pid) {
  char ending[32];
  snprintf(ending, sizeof ending, "-%d" STREAM_EXTENSION, own_id_of(pid));
  DIR *files = opendir(spool);
  if (!files) return false;
  struct dirent *entry;
  while ((entry = readdir(files)) && !strstr(entry->d_name, ending)) continue;
  closedir(files);
  return entry;
}

/// 0 after the last.
static pid_t next_descendant(DIR *processes, const char *spool) {
  for (struct dirent *entry; processes && (entry = readdir(processes));) {
    pid_t pid = atoi(entry->d_name);
    if (is_descendant(pid) && (!spool || has_stream(spool, pid))) return pid;
  }
  if (processes) closedir(processes);
  return 0;
}

void signal_descendants(const char *spool, int signal, pid_t spared_group) {
  DIR *processes = opendir("/proc");
  for (pid_t pid; (pid = next_descendant(processes, spool));) {
    if (getpgid(pid) != spared_group) kill(pid, signal);
  }
}

size_t name_descendants(const char *spool, char *names, size_t room) {
  DIR *processes = opendir("/proc");
  size_t count = 0;
  names[0] = 0;
  for (pid_t pid; (pid = next_descendant(processes, spool)); count++) {
    size_t used = strlen(names);
    if (count < MOST_NAMED) {
      snprintf(names + used, room - used, "%s%s (process %d)", count ? ", " : "", read_process(pid).name, pid);
    }
  }
  size_t used = strlen(names);
  if (count > MOST_NAMED) snprintf(names + used, room - used, " and %zu more", count - MOST_NAMED);
  return count;
}
