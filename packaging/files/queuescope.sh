#!/bin/sh
# The `queuescope` command of the .deb and the portable archive. It may be reached through a symbolic link.
queuescope_file=$(command -p readlink -f "$0") || exit 2
queuescope_bin=${queuescope_file%/*}
. "$queuescope_bin/inheritance.sh"
exec "${queuescope_bin%/*}/node/bin/node" "$queuescope_bin/queuescope.js" "$@"
