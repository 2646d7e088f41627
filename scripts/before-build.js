// Stops an install that cannot build, with one line that says why.
import '../bin/node-version.js'

// To build a git dependency, npm runs "npm install" in a clone of it, and lets --global through to that. The build's
// tools are then missing, and the clone takes the place of the half-installed package.
if (process.env.npm_config_global === 'true' && process.env._PACOTE_NO_PREPARE_) {
  console.error('queuescope: npm cannot build a git URL with --global. Run "npm pack URL", and install its tarball.')
  process.exitCode = 1
}
