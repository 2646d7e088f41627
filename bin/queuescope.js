#!/usr/bin/env node
import './node-version.js'
import nodeModule from 'module'

nodeModule.enableCompileCache()
// Not a static import, which an old Node would fail to parse before it got to the check of its version.
import('../out/main/cli.js')
