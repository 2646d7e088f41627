import type { CaptureTools } from './build.ts'

/** Says what is to outlast a crash of this process: a running supervisor, or the status of a program that has ended. */
export type Standby = (state: { supervisorPid: number } | { exitCode: number }) => void

/** For a process that the user's shell waits for. `native-capture/standby.c` has the rest. */
export async function openStandby({ library, supervisor }: CaptureTools): Promise<Standby> {
  const { default: koffi } = await import('koffi')
  const standBy = koffi.load(library).func('void queuescope_stand_by(const char *, int, int)')
  return (state) =>
    'exitCode' in state ? standBy(supervisor, 0, state.exitCode) : standBy(supervisor, state.supervisorPid, 2)
}
