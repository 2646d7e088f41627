#!/bin/sh
':' //; [ -d /proc/self ] && queuescope_file=$(readlink -f "$0") && . "${queuescope_file%/*}/inheritance.sh"
':' //; exec node "$0" "$@"
// A shell runs the lines above, and Node, to which they mean nothing, runs the rest.
import './node-version.js'
import nodeModule from 'module'

nodeModule.enableCompileCache()
// Not a static import, which an old Node would fail to parse before it got to the check of its version.
import('../out/main/cli.js')
