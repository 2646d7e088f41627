// This machine as a user without developer's tools has it. All changes to it lie in memory, in a mount namespace of
// its own, and go with that.
import { type ChildProcess, execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'

/** Writable, for the tests' own files. It lies outside `/tmp`, which may be mounted `nosuid`. */
export const dataFolder = '/opt/tests'

export const absentTools = ['node', 'nodejs', 'npm', 'npx', 'cc', 'gcc', 'clang', 'addr2line', 'readelf']

const setUp = `
  layers=$0
  mount -t tmpfs tmpfs "$layers"
  for name in etc opt usr var; do
    mkdir "$layers/$name" "$layers/$name.work"
    mount -t overlay overlay -o "lowerdir=/$name,upperdir=$layers/$name,workdir=$layers/$name.work" "/$name"
  done
  mkdir -m 755 ${dataFolder}
  for name; do rm -f "/usr/bin/$name"; done
  echo ready
  exec cat`

const nobody = ['--reuid=65534', '--regid=65534', '--clear-groups']

export interface User {
  readonly home: string
  readonly env?: Record<string, string>
  readonly userNamespaces?: 'denied'
}

export async function ended(child: ChildProcess) {
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout!), text(child.stderr!), once(child, 'close')])
  return { status, stdout, stderr }
}

/** Gives the standard output. */
export async function succeeded(child: ChildProcess): Promise<string> {
  const { status, stdout, stderr } = await ended(child)
  if (status !== 0) throw new Error(`${child.spawnargs.join(' ')} exited with ${status}: ${stderr}`)
  return stdout
}

/** `folder` is an empty one. */
export async function startScratchSystem(folder: string) {
  if (process.getuid?.() !== 0) throw new Error('The tests of the packages install them, which needs root.')
  const deny = join(folder, 'deny-user-namespaces')
  execFileSync('cc', [join(import.meta.dirname, 'deny-user-namespaces.c'), '-o', deny])
  const layers = join(folder, 'layers')
  execFileSync('mkdir', [layers])
  // It holds the namespace until its input ends, which it also does if the tests are killed.
  const holder = spawn('unshare', ['--mount', '--propagation=private', 'sh', '-ec', setUp, layers, ...absentTools], {
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  const exited = once(holder, 'exit')
  const [said] = await Promise.race([once(holder.stdout, 'data'), exited])
  if (String(said) !== 'ready\n') throw new Error('The scratch system could not be mounted.')

  const start = (words: string[], env: Record<string, string>) =>
    spawn('nsenter', [`--target=${holder.pid}`, '--mount', ...words], { env, stdio: ['ignore', 'pipe', 'pipe'] })

  return {
    /** Where a file of that system is seen from this one. */
    pathOf: (path: string) => join(`/proc/${holder.pid}/root`, path),
    asRoot: (...words: string[]) => succeeded(start(words, { PATH: '/usr/sbin:/usr/bin:/sbin:/bin' })),
    /** Each program on the way becomes the next, so the child is the command itself. */
    startAs: ({ home, env, userNamespaces }: User, ...words: string[]) =>
      start([...(userNamespaces ? [deny] : []), 'setpriv', ...nobody, 'env', `--chdir=${home}`, ...words], {
        PATH: '/usr/bin:/bin',
        HOME: home,
        TMPDIR: home,
        LANG: 'C.UTF-8',
        ...env,
      }),
    async stop() {
      holder.stdin.end()
      await exited
    },
  }
}
