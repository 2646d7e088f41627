#pragma once
#include <stddef.h>
#include <stdint.h>

/// The pairs of a `process` record.
struct identity {
  char text[512];
  size_t bytes, strings;
};
struct identity describe_identity(void);
/// What to add to `now_ns` to get nanoseconds since 1970.
int64_t wall_offset_ns(void);
