// Extension functions, which programs get by name. Included by recorder.h.
#pragma once

// extensions.c

/// The parameters of `cl_khr_command_buffer`'s functions differ by its revision.
enum revision { ANY_REVISION, WITHOUT_PROPERTIES, WITH_PROPERTIES, UNKNOWN_REVISION };

/// Its wrapper takes the driver's function and the call site, and then that function's own parameters.
struct recorded_extension {
  const char *name;
  /// It is not wrapped where the platform has another.
  enum revision revision;
  void *wrapper;
};
/// Ends with a null name.
extern const struct recorded_extension recorded_extensions[];
/// `platform` is null if the program named none.
void *wrap_extension(handle platform, const char *name, void *function);
void note_unrecorded(const char *name);
/// Follows a `clSetKernelExecInfo` that succeeded.
void note_indirect_access(cl_uint name, const void *value);

// command_buffers.c

struct command_buffer {
  handle handle;
  /// Null for one whose replays are not recorded.
  handle queue;
  bool starts_at_marker;
  struct work work;
};
enum revision command_buffer_revision(handle platform);
struct command_buffer *find_command_buffer(handle buffer);
/// Returns whether its replays are timed from a marker.
bool command_buffer_created(handle buffer, cl_uint queue_count, const handle *queues);
void mark_start(struct enqueue *replay, handle queue);
/// For the reading of a replay that has such a marker.
void start_at_marker(struct reading *reading, handle marker);

// interop.c

/// What the driver tells of a memory object that another API owns. All zeros for a null one.
struct shared_object {
  size_t size;
  struct image_description image;
};
struct shared_object describe_shared_object(handle memory);
bool is_external_semaphore(const cl_properties *list);
