# Sourced just before Node starts, which resets ignored and blocked signals, raises the limit on open files and hides
# descriptors from its children. This notes them, and the environment before any shell changed it, for
# src/main/inheritance.ts. It needs Linux's /proc.

queuescope_note_inheritance() {
  # Through a child, since a shell handles some signals in its own way.
  QUEUESCOPE_INHERITED=$(exec 2>/dev/null; exec cat /proc/self/status /proc/self/limits) || return 0
  queuescope_open=
  for queuescope_item in /proc/$$/fd/*; do
    if [ -L "$queuescope_item" ]; then queuescope_open="$queuescope_open ${queuescope_item##*/}"; fi
  done
  # Those that a child does not get are the shell's own.
  QUEUESCOPE_INHERITED="$QUEUESCOPE_INHERITED
Descriptors:$(exec /bin/sh -c 'for n in $0; do if [ -L /proc/self/fd/$n ]; then printf " $n"; fi; done' "$queuescope_open")"
  export QUEUESCOPE_INHERITED

  # In pieces, since one variable holds at most 128 KiB.
  queuescope_piece=0
  for queuescope_item in $(exec 2>/dev/null; exec base64 -w 100000 </proc/$$/environ); do
    export "QUEUESCOPE_INHERITED_$queuescope_piece=$queuescope_item"
    queuescope_piece=$((queuescope_piece + 1))
  done

  # The rest is for Node alone, which puts the noted environment back.
  [ "$queuescope_piece" -gt 0 ] || return 0
  # Each of glibc's arenas reserves 64 MiB of address space, and keeps freed columns for its own thread.
  export MALLOC_ARENA_MAX=1
  # Data lives in columns, outside the heap. Left alone, the young generation grows to 128 MiB and is no quicker for it.
  export NODE_OPTIONS="--max-semi-space-size=4 ${NODE_OPTIONS:-}"
}

if [ -r /proc/$$/environ ]; then queuescope_note_inheritance; fi
