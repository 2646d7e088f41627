import { shown } from './values.ts'

const range = ['offset', 'length', 'after']

const optionsOf = {
  'cl.queue': ['outOfOrder', 'device'],
  'cl.buffer': ['access', 'allocHostPointer'],
  'cl.hostMemory': ['pinned'],
  'cl.image': ['size', 'channels', 'normalized', 'access'],
  'cl.sampler': ['normalizedCoordinates', 'addressing', 'filter'],
  'cl.svm': ['fineGrain'],
  'cl.build': ['options'],
  'cl.region': ['measured'],
  'cl.check': ['tolerance', 'mayFail'],
  run: ['args', 'global', 'after', 'local', 'offset'],
  'write or read': ['after', 'offset', 'blocking'],
  'writeRect or readRect': ['region', 'buffer', 'host', 'blocking', 'after'],
  copy: ['sourceOffset', 'targetOffset', 'length', 'after'],
  copyRect: ['region', 'source', 'target', 'after'],
  'A side of a rectangle': ['origin', 'rowPitch', 'slicePitch'],
  fill: range,
  map: ['access', 'blocking', ...range],
  unmap: ['after'],
  'writeImage or readImage': ['origin', 'region', 'blocking', 'after'],
  copyImage: ['sourceOrigin', 'targetOrigin', 'region', 'bufferOffset', 'after'],
  fillImage: ['origin', 'region', 'after'],
  copySvm: ['blocking', 'after'],
  fillSvm: ['after'],
  mapSvm: ['access', 'blocking', 'after'],
  unmapSvm: ['after'],
  replay: ['after'],
  marker: ['after'],
  barrier: ['after'],
}

/** Ignoring a misspelt `after` or `pinned` would quietly profile another program than the one that was meant. */
export function requireKnown(method: keyof typeof optionsOf, options: unknown): void {
  if (options === undefined) return
  const known = optionsOf[method]
  if (typeof options !== 'object' || options === null || Array.isArray(options))
    throw new Error(`${method} takes its options as { ${known.join(', ')} }, not as ${shown(options)}.`)
  for (const name in options) {
    if (!known.includes(name)) throw new Error(`${method} has no option "${name}". It has: ${known.join(', ')}.`)
  }
}
