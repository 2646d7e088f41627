const race = ['warning buffer-race']

/** Each built-in workload's variants, with the kinds of fault that they have on any device. */
export const variants = [
  ...['two-queues', 'one-queue', 'blocking', 'pageable', 'out-of-order'].map((variant) => [
    'double-buffer',
    variant,
    [],
  ]),
  ['double-buffer', 'no-flush', ['error missing-flush']],
  ...['set-args', 'two-kernels', 'host-round-trip'].map((variant) => ['ping-pong', variant, []]),
  ['spin-wait', 'out-of-order', race],
  ['spin-wait', 'two-queues', race],
  ['spin-wait', 'sequential', []],
  ['shared-input', 'events', []],
  ['shared-input', 'in-order', []],
  ['shared-input', 'unsynchronized', race],
  ['shared-input', 'same-out-of-order-queue', race],
  ...['ring', 'fused', 'batched'].map((variant) => ['row-cache', variant, []]),
]
