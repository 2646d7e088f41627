#!/usr/bin/env node
// Plain old JavaScript, so that any Node gets as far as the message.
import nodeModule from 'module'

const [major, minor] = process.versions.node.split('.').map(Number)
if (major >= 24 || (major === 22 && minor >= 18)) {
  nodeModule.enableCompileCache()
  import('../out/main/cli.js')
} else {
  console.error(`queuescope: needs Node 24, or 22.18 or a later 22; this is Node ${process.versions.node}.`)
  process.exitCode = 2
}
