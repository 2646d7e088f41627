// Call stacks. sites.c recognizes them, with the frames that native_frames.c and python_frames.c find.
#pragma once
#include "recorder.h"

/// How to get from a return address to the next, as the unwind tables of its module say.
struct step {
  /// From the stack pointer, or the frame pointer, to the caller's stack pointer. 0 if the way on is unknown.
  int32_t bytes_up;
  /// Where the caller's frame pointer is saved, from its stack pointer; 0 if it is still in its register.
  int16_t frame_pointer_at;
  bool from_frame_pointer;
  /// The frame is one of Python's interpreter, whose own frames tell more than the native ones from here on.
  bool is_interpreter;
};

/// Writes the record of frame `id`.
struct step describe_native_frame(uint64_t id, void *return_address);
bool is_readable(const void *address);

/// Looks for an interpreter whose frames can be read in the module of this name, which is empty for the program.
bool adopt_python(const char *module);

struct python_frame {
  /// Tells its place in the source from any other, and is no address.
  uint64_t key;
  const char *code;
  int instruction;
  const char *caller;
};
/// Puts `frame` before this thread's innermost frame. After a success, call `end_python_frames`.
bool begin_python_frames(struct python_frame *frame);
bool next_python_frame(struct python_frame *frame);
void end_python_frames(void);
void describe_python_frame(uint64_t id, const struct python_frame *frame);
