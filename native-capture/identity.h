#pragma once
#include <stddef.h>
#include <stdint.h>

/// The pairs of a `process` record.
struct identity {
  char text[512];
  size_t bytes, strings;
};
/// `forked_from` is a pid, or 0.
struct identity describe_identity(int forked_from);
/// What to add to `now_ns` to get nanoseconds since 1970.
int64_t wall_offset_ns(void);
