// Plain old JavaScript, so that any Node gets as far as the message.
const [major, minor] = process.versions.node.split('.').map(Number)

if (major < 24 && !(major === 22 && minor >= 18)) {
  console.error(`queuescope: needs Node 24, or 22.18 or a later 22; this is Node ${process.versions.node}.`)
  process.exit(2)
}
