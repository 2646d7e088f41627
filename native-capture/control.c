// Follows the control file, through which Queuescope pauses and resumes the recording. It is mapped, so that looking
// at it costs a call one load. src/main/record/stream/control.ts has its layout.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "identity.h"
#include "recorder.h"

enum { NOT_YET_READ = 255 };

static const struct control unread = {.state = NOT_YET_READ};
static const struct control absent = {.state = STATE_on}, gone = {.state = STATE_ended};
const struct control *control = &unread;
uint8_t noted_state = STATE_on;
static struct spin_lock state_lock;

static const struct control *map_control(void) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/" CONTROL_FILE, spool_folder());
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  // The folder is removed when the run is stored, and a program may outlast that.
  if (descriptor < 0) return access(spool_folder(), F_OK) == 0 ? &absent : &gone;
  const struct control *mapped = mmap(NULL, sizeof *mapped, PROT_READ, MAP_SHARED, descriptor, 0);
  close(descriptor);
  return mapped == MAP_FAILED ? &absent : mapped->state == STATE_ended ? &gone : mapped;
}

/// Queuescope may run on another host. The file's third word is that host's `wall_offset_ns`, to a millisecond.
static uint64_t on_own_clock(uint64_t time) {
  int64_t shift = ((const int64_t *)control)[2] - wall_offset_ns();
  return llabs(shift) < 1000000000 ? time : time + shift;
}

void note_state(void) {
  if (!spin_lock(&state_lock)) return;
  int saved_errno = errno, cancel_state;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  if (control == &unread) control = map_control();
  uint8_t state = __atomic_load_n(&control->state, __ATOMIC_ACQUIRE);
  if (state != noted_state) {
    uint64_t *head = control == &gone ? NULL : begin_record(2, NULL, 0);
    if (head) {
      head[0] = control->changed_ns ? on_own_clock(control->changed_ns) : now_ns();
      head[1] = state;
      publish_record(RECORD_state, 0);
    }
    if (control == &gone) end_stream();
    STORE(noted_state, state);
  }
  pthread_setcancelstate(cancel_state, NULL);
  errno = saved_errno;
  spin_unlock(&state_lock);
}

/// The child's stream starts afresh.
static void forget_parent(void) {
  state_lock = (struct spin_lock){0};
  noted_state = STATE_on;
  if (control->state == STATE_ended) control = &gone;
}

static __attribute__((constructor)) void start(void) { pthread_atfork(NULL, NULL, forget_parent); }
