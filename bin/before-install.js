// npm makes a Windows command from the first line of its script, and Windows has no /bin/sh.
import { readFileSync, writeFileSync } from 'node:fs'

const script = new URL('queuescope.js', import.meta.url)
if (process.platform === 'win32' && script.pathname.includes('/node_modules/')) {
  writeFileSync(script, readFileSync(script, 'utf8').replace('#!/bin/sh', '#!/usr/bin/env node'))
}
